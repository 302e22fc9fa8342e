//! Joins shapes into one that passes through each in turn.
//!
//! What morphs is flat outlines. Groups with effects that all the shapes share stay groups around those. Where
//! outlines cannot show a shape truly, its own groups fade in as its anchor nears.

mod fade;
mod member;
mod merge;
mod timeline;

use std::path::Path;

use member::Member;
pub use timeline::Joining;
use timeline::Timeline;

use super::group::Group;
use super::model::Shape;
use super::style::ColorSpace;
use crate::error::{Error, Result};

impl Shape {
    /// Joins shapes into one that passes through each in turn, on evenly spaced anchors.
    ///
    /// A shape with several control points keeps them all, and one whose groups move with `t` plays between two
    /// anchors. Shapes that name a view are fitted to the first's. Parameters and states with one name become one.
    /// The first material that a whole shape has fills them all.
    pub fn join(shapes: Vec<Self>) -> Result<Self> {
        Self::join_with(shapes, &Joining::default())
    }

    /// As [`join`](Self::join), with an easing, a rest on each shape, or a way back to the first.
    pub fn join_with(mut shapes: Vec<Self>, joining: &Joining) -> Result<Self> {
        if shapes.is_empty() {
            return Err(Error::Refused("there are no shapes to join".into()));
        } else if !(joining.hold.is_finite() && joining.hold >= 0.0) {
            return Err(Error::Refused(format!("a hold must be a finite number of at least 0, not {}", joining.hold)));
        } else if shapes.len() == 1 && (*joining == Joining::default() || shapes[0].is_still()) {
            return Ok(shapes.remove(0));
        }
        let file = Path::new("the joined shapes");
        let material = shapes.iter().find_map(|shape| shape.material.clone());
        let (mut joined, are_svg) =
            (Self { view: shapes[0].view, material, ..Self::default() }, shapes.iter().all(|own| own.is_svg));
        let members = shapes.into_iter().map(|shape| Ok(Member::new(shape.within_limits(file)?, &mut joined)));
        let members = members.collect::<Result<Vec<_>>>()?;
        merge::merge(&members, &Timeline::new(&members, joining), &mut joined);
        // A shape's own control points would clamp the easing.
        if joining.ease.overshoots() && joined.groups.is_empty() {
            let figures = std::mem::replace(&mut joined.points, Self::default().points).into();
            joined.groups.push(Group { figures, ..Group::default() });
        }
        if are_svg {
            joined.parts_mut().for_each(|part| part.style.color_space = ColorSpace::Oklab);
        }
        joined.settled().within_limits(file)
    }
}
