//! Spares most bodies of a crowd the search for their borders.

use std::ops::Range;

use super::body::{Body, Single};
use crate::keyframes::Weights;
use crate::morph::Borders;

const SLOTS: usize = 32;

/// A segment of a shape with no groups or copies, over which its weight rises evenly.
struct Segment<'a> {
    parameters: Range<f32>,
    rate: f32,
    borders: &'a Borders,
}

/// For each of some shapes, by its id, the segment that it was first seen in.
#[derive(Default)]
pub struct RecentSegments<'a>([(u64, Option<Segment<'a>>); SLOTS]);

impl<'a> RecentSegments<'a> {
    /// What [`Body::single`] gives, if that can be known without asking it.
    #[inline(always)]
    pub fn single(&mut self, body: &Body<'a>) -> Option<Single<'a>> {
        let (id, at) = (body.morph.id(), body.parameter.first());
        let slot = &mut self.0[id as usize % SLOTS];
        if slot.0 == 0 {
            *slot = (id, segment_of(body));
        }
        let Segment { parameters, rate, borders } = slot.1.as_ref()?;
        ((slot.0 == id) & (parameters.start < at) & (at < parameters.end) & body.pose.is_none())
            .then(|| (*borders, Weights::pair((at - parameters.start) * rate)))
    }
}

#[cold]
fn segment_of<'a>(body: &Body<'a>) -> Option<Segment<'a>> {
    let rig = Some(body.morph.rig()).filter(|rig| rig.is_plain)?;
    let (parameters, plan) = rig.own.linear_segment(body.parameter.first())?;
    let rate = (parameters.end - parameters.start).recip();
    (rate > 0.0 && !plan.has_copies && plan.movers.is_none()).then(|| Segment {
        parameters,
        rate,
        borders: plan.borders(),
    })
}
