//! A track's outline as straight edges, kept for each level of detail at which the CPU draws it.

use std::sync::OnceLock;

use fearless_simd::Level;
use smallvec::SmallVec;

use crate::geom::{Affine2, Mat2, Vec2};
use crate::keyframes::Weights;
use crate::outline::{Blends, KeyedPolylines, Mesh, Polylines, Tolerance, Union, any_doubled, trace_polygon};
use crate::shape::{Paint, Part};

/// Levels of detail, each for twice the size of the one before, from a radius of one pixel.
const LEVELS: usize = 24;
/// A moving outline has the vertices of both its ends, and many of those make no difference.
const MOVING: Tolerance = Tolerance { distance: 0.12, share: 0.1, ..Tolerance::MOVING };

pub struct Flattened {
    pub keys: SmallVec<[Polylines; 2]>,
    /// Shape units for one of its own.
    pub unit: f32,
    pub doubling: Doubling,
    /// Whether its border runs twice along some line.
    pub retraces: bool,
}

/// Whether its fill has edges that lie on each other, which summed areas would get wrong.
pub enum Doubling {
    None,
    /// They move, so each blend needs its own [`Union`].
    Moving,
    /// The outline of what is filled.
    Resolved(Polylines),
}

#[derive(Default)]
pub struct Levels {
    /// Most tracks are only ever drawn at one level, which is then found with one read from memory.
    first: OnceLock<(i32, Box<Flattened>)>,
    others: OnceLock<Box<[OnceLock<Box<Flattened>>; LEVELS]>>,
}

impl Levels {
    /// For keys that fit within `radius`, drawn at `zoom` pixels to the unit. `flatten` is given a scale.
    #[inline]
    pub fn get(&self, radius: f32, zoom: f32, flatten: impl Fn(f32) -> Flattened) -> &Flattened {
        let exponent = |number: f32| (number.to_bits().wrapping_add(0x7f_ffff) >> 23) as i32 - 127;
        let size = exponent(radius.max(1e-20));
        let level = (exponent(zoom) + size).clamp(0, LEVELS as i32 - 1);
        let flatten = || Box::new(flatten(2f32.powi(level - size)));
        match self.first.get_or_init(|| (level, flatten())) {
            (own, first) if *own == level => first,
            _ => self.others.get_or_init(Box::default)[level as usize].get_or_init(flatten),
        }
    }
}

impl Flattened {
    pub fn new(parts: &[Part], mesh: Option<&Mesh>, is_transient: bool, scale: f32) -> Self {
        let (mut all, mut keys) = (KeyedPolylines::default(), SmallVec::from_elem(Polylines::default(), parts.len()));
        if !is_transient || trace_polygon(&parts[0], Mat2::IDENTITY * scale, &mut all).is_none() {
            all.flatten(parts, mesh, Blends::All, scale, Mat2::IDENTITY);
            all.simplify(if parts.len() > 1 { &MOVING } else { &Tolerance::USUAL });
        }
        let style = &parts[0].style;
        let colored = style.border == Some(Paint::PerVertex);
        keys.iter_mut().enumerate().for_each(|(key, lines)| all.copy_key(key, colored, lines));
        // Not quite an even blend, which is where symmetric morphs have their coincidences.
        let weights = (1..parts.len()).fold(Weights::ONE, |weights, _| weights.then(Weights::ONE, 0.49));
        let mut blend = Polylines::default();
        if parts.len() > 1 {
            blend.set_blend(Level::new(), &keys, &weights, &Affine2::IDENTITY);
        }
        let typical = if parts.len() > 1 { &blend } else { &keys[0] };
        let filled = || typical.rings.iter().flat_map(|ring| typical.edges(ring.points.clone()));
        let doubling = match style.fill.is_some() && mesh.is_none() && any_doubled(filled()) {
            false => Doubling::None,
            true if parts.len() > 1 => Doubling::Moving,
            true => Doubling::Resolved(Union::default().of(typical, style.fill_rule).clone()),
        };
        let bordered = || typical.rings.iter().flat_map(|ring| typical.edges(Polylines::border_edges(ring)));
        let either_way = |[a, b]: [Vec2; 2]| if a.to_array() < b.to_array() { [a, b] } else { [b, a] };
        let retraces = style.border.is_some() && any_doubled(bordered().map(either_way));
        Self { unit: scale.recip(), doubling, retraces, keys }
    }
}
