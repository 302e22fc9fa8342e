//! Many instances of one shape, kept from frame to frame.

use std::any::Any;
use std::ops::{Bound, Range, RangeBounds, RangeInclusive};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytemuck::{Pod, Zeroable};

use crate::color::Color;
use crate::geom::{Affine2, Vec2};
use crate::morph::Morph;

/// More changes than this between two frames are sent as one.
const MOST_CHANGES: usize = 64;

/// One instance in a [`Crowd`]. [`Member::WGSL`] is the same struct for a compute shader.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Member {
    /// Where the shape's origin is.
    pub position: Vec2,
    /// Where the shape's x axis points, and by its length the scale. Zero hides the member.
    pub axis: Vec2,
    /// From 0 to 1.
    pub parameter: f32,
    /// RGBA that multiplies every colour.
    pub tint: [u8; 4],
}

impl Member {
    /// The declaration of `Member` in WGSL. There `tint` is one word, as `pack4x8unorm` makes it.
    pub const WGSL: &str = "struct Member { position: vec2f, axis: vec2f, parameter: f32, tint: u32 }\n";

    /// At `position`, unturned and unscaled, with a parameter of 0.
    pub fn at(position: impl Into<Vec2>) -> Self {
        Self { position: position.into(), axis: Vec2::X, parameter: 0.0, tint: [u8::MAX; 4] }
    }

    /// Scales it about its origin.
    pub fn scale(self, factor: f32) -> Self {
        Self { axis: self.axis * factor, ..self }
    }

    /// Turns it clockwise about its origin.
    pub fn rotate(self, radians: f32) -> Self {
        Self { axis: Vec2::from_angle(radians).rotate(self.axis), ..self }
    }

    /// Sets its parameter.
    pub fn morph(self, parameter: f32) -> Self {
        Self { parameter, ..self }
    }

    /// Sets its tint.
    pub fn tint(self, color: Color) -> Self {
        Self { tint: color.to_bytes(), ..self }
    }

    /// From the shape's coordinates to the crowd's.
    #[inline]
    pub fn transform(&self) -> Affine2 {
        Affine2::from_cols(self.axis, self.axis.perp(), self.position)
    }
}

/// Instances of one shape that stay on the GPU, so that drawing them costs the same however many
/// there are. Only the members that are changed are sent again. Clones are the same crowd.
///
/// ```
/// use vecmorph::prelude::*;
///
/// let star = Morph::new(vecmorph::builtin::shape("star")?);
/// let stars = Crowd::new(&star, (0..1000).map(|index| Member::at([index as f32, 50.0]).scale(0.2)));
/// stars.update(10..20, |_, member| member.parameter = 1.0);
/// let mut scene = Scene::new();
/// scene.crowd(&stars).at([-30.0, 0.0]);
/// # Ok::<(), vecmorph::Error>(())
/// ```
#[derive(Clone)]
pub struct Crowd {
    morph: Morph,
    state: Arc<Mutex<State>>,
}

pub(crate) struct State {
    pub members: Vec<Member>,
    /// The least and the greatest square of a scale that a member has had.
    squared_scales: [f32; 2],
    /// Whether a member has been translucent.
    pub is_translucent: bool,
    /// What has changed since the copy was last brought up to date.
    pub changes: Vec<Range<usize>>,
    /// A back end's own copy of the members.
    pub copy: Option<Box<dyn Any + Send>>,
    /// Whether that copy was lent out, and so may have been changed.
    pub is_lent: bool,
}

impl State {
    /// The least and the greatest scale, unless all members are hidden.
    pub fn scales(&self) -> Option<RangeInclusive<f32>> {
        let [least, most] = self.squared_scales;
        (least <= most).then(|| least.sqrt()..=most.sqrt())
    }

    fn note(&mut self, changed: Range<usize>) {
        if changed.len() == self.members.len() && !self.is_lent {
            (self.squared_scales, self.is_translucent) = ([f32::MAX, 0.0], false);
        }
        for member in self.members[changed.clone()].iter().filter(|member| member.axis.length_squared().is_normal()) {
            let ([least, most], own) = (self.squared_scales, member.axis.length_squared());
            self.squared_scales = [least.min(own), most.max(own)];
            self.is_translucent |= member.tint[3] < u8::MAX;
        }
        match self.changes.last_mut() {
            Some(last) if changed.start <= last.end && last.start <= changed.end => {
                *last = last.start.min(changed.start)..last.end.max(changed.end);
            }
            _ => self.changes.push(changed),
        }
        // Sending what lies between them would undo a compute shader's work there.
        if self.changes.len() > MOST_CHANGES && !self.is_lent {
            let all = self.changes.drain(..).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
            self.changes.extend(all);
        }
    }
}

impl Crowd {
    /// `members` are drawn in order, the first lowest. Their number stays as it is.
    pub fn new(morph: &Morph, members: impl IntoIterator<Item = Member>) -> Self {
        let (members, changes) = (Vec::from_iter(members), Vec::new());
        let mut state = State {
            members,
            squared_scales: [f32::MAX, 0.0],
            is_translucent: false,
            changes,
            copy: None,
            is_lent: false,
        };
        state.note(0..state.members.len());
        Self { morph: morph.clone(), state: Arc::new(Mutex::new(state)) }
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The shape of its members.
    pub fn morph(&self) -> &Morph {
        &self.morph
    }

    /// The same members with another shape, such as one that was just reloaded.
    pub fn with_morph(&self, morph: &Morph) -> Self {
        Self { morph: morph.clone(), state: self.state.clone() }
    }

    /// How many members it has.
    pub fn len(&self) -> usize {
        self.state().members.len()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Calls `change` with the index of each member in `range`, and with that member as the host last
    /// left it. What lies past the last member is ignored.
    pub fn update(&self, range: impl RangeBounds<usize>, mut change: impl FnMut(usize, &mut Member)) {
        let mut state = self.state();
        let bound = |bound: Bound<&usize>, is_end: bool| match bound {
            Bound::Included(index) => index.saturating_add(is_end.into()),
            Bound::Excluded(index) => index.saturating_add((!is_end).into()),
            Bound::Unbounded => usize::MAX * usize::from(is_end),
        };
        let end = bound(range.end_bound(), true).min(state.members.len());
        let changed = bound(range.start_bound(), false).min(end)..end;
        changed.clone().zip(&mut state.members[changed.clone()]).for_each(|(index, member)| change(index, member));
        state.note(changed);
    }
}

impl std::fmt::Debug for Crowd {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Crowd").field("morph", &self.morph).field("len", &self.len()).finish()
    }
}
