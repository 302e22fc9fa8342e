//! The region that a clip or a mask lets through.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use crate::color::Color;
use crate::geom::Vec2;
use crate::shape::region::{Cutter, Region};
use crate::shape::{Paint, Part};

/// A part of a mask that lets less than this through counts as hiding what is under it.
const LEAST_SHOWN: f32 = 0.1;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum By {
    Outline,
    Alpha,
    Luminance,
}

/// Each matte's region and how much it lets through, by its group and whether its children count.
pub type Stencils = RefCell<HashMap<(usize, bool, By), Rc<Stencil>>>;

pub struct Stencil {
    pub cutter: Cutter,
    pub opacity: f32,
}

impl Stencil {
    pub fn new(parts: &[Part], by: By, tolerance: f32) -> Self {
        if by == By::Outline {
            let regions = parts.iter().map(|part| Region::new(&part.contours, part.style.fill_rule, tolerance));
            return Self { cutter: Cutter::new(Region::union(regions.collect()), tolerance), opacity: 1.0 };
        }
        let rated = parts.iter().map(|part| (part, alpha_and_share(part, by)));
        let rated: Vec<_> = rated.filter(|(_, (alpha, share))| *share >= LEAST_SHOWN || *alpha > 0.5).collect();
        let mut region = Region::union(Vec::new());
        for run in rated.chunk_by(|(_, (_, a)), (_, (_, b))| (*a < LEAST_SHOWN) == (*b < LEAST_SHOWN)) {
            let (painted, (_, share)) = (Region::painted(run.iter().map(|(part, _)| *part), tolerance), run[0].1);
            region = if share < LEAST_SHOWN { region.without(&painted) } else { Region::union(vec![region, painted]) };
        }
        let opacity = rated.iter().map(|(_, (_, share))| *share).fold(0.0, f32::max);
        Self { cutter: Cutter::new(region, tolerance), opacity }
    }
}

/// The mean alpha of a part of a mask, and the share that it lets through.
fn alpha_and_share(part: &Part, by: By) -> (f32, f32) {
    let colors: Vec<_> = match part.style.fill.as_ref().or(part.style.border.as_ref()) {
        Some(Paint::Gradient(gradient)) => gradient.stops.iter().map(|stop| stop.color).collect(),
        paint => vec![paint.map_or(Color::TRANSPARENT, |paint| paint.color_at(Vec2::ZERO, Color::WHITE))],
    };
    let each = colors.iter().map(|color| {
        let [red, green, blue, alpha] = color.to_array();
        alpha * Vec2::new(1.0, if by == By::Luminance { 0.2125 * red + 0.7154 * green + 0.0721 * blue } else { 1.0 })
    });
    (each.sum::<Vec2>() * part.style.opacity / colors.len() as f32).into()
}
