//! Cuts clips and masks into the geometry of flattened parts.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::Flattener;
use crate::color::Color;
use crate::geom::{Rect, Vec2};
use crate::shape::region::{self, Cutter, FLATNESS, Region};
use crate::shape::{Paint, Part, PartKind, Trim};

/// A part of a mask that lets less than this through counts as hiding what is under it.
const LEAST_SHOWN: f32 = 0.1;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum By {
    Outline,
    Alpha,
    Luminance,
}

/// Each matte's region and how much it lets through, by its group and whether its children count.
#[derive(Default)]
pub struct Cutters(RefCell<HashMap<(usize, bool, By), Rc<Stencil>>>);

struct Stencil {
    cutter: Cutter,
    opacity: f32,
}

impl Flattener<'_> {
    fn tolerance(&self, parts: &[Part]) -> f32 {
        let bounds = || parts.iter().map(Part::bounds).fold(Rect::EMPTY, Rect::union);
        (FLATNESS * self.shape.view.unwrap_or_else(bounds).size().max_element()).max(1e-6)
    }

    pub(super) fn may_overlap(&self, index: usize) -> bool {
        let parts = self.group(index);
        region::may_overlap(parts.iter(), self.tolerance(&parts))
    }

    pub(super) fn cut(&self, index: usize, parts: &mut Vec<Part>) {
        let group = &self.shape.groups[index];
        let clip = group.clip.filter(|_| !self.shape.is_cut_at_view(group));
        let by = if group.masks_by_luminance { By::Luminance } else { By::Alpha };
        for (matte, by) in [(clip, By::Outline), (group.mask, by)] {
            let Some(matte) = matte else { continue };
            let key = (matte.group, !self.tree.holds(matte.group, index), by);
            let known = self.cutters.0.borrow().get(&key).cloned();
            let stencil = known.unwrap_or_else(|| Rc::new(self.stencil(key)));
            let pieces = std::mem::take(parts).into_iter().flat_map(|mut part| {
                part.style.opacity *= if matte.inverted { 1.0 } else { stencil.opacity };
                let has_region = part.kind != PartKind::Triangles && part.style.trim == Trim::WHOLE;
                if has_region { stencil.cutter.cut(part, matte.inverted) } else { vec![part] }
            });
            *parts = pieces.collect();
            self.cutters.0.borrow_mut().insert(key, stencil);
        }
    }

    fn stencil(&self, (index, with_children, by): (usize, bool, By)) -> Stencil {
        let parts = if with_children { self.group(index) } else { self.own_parts(index) };
        let tolerance = self.tolerance(&parts);
        if by == By::Outline {
            let regions = parts.iter().map(|part| Region::new(&part.contours, part.style.fill_rule, tolerance));
            return Stencil { cutter: Cutter::new(Region::union(regions.collect()), tolerance), opacity: 1.0 };
        }
        let rated = parts.iter().map(|part| (part, alpha_and_share(part, by)));
        let rated: Vec<_> = rated.filter(|(_, (alpha, share))| *share >= LEAST_SHOWN || *alpha > 0.5).collect();
        let mut region = Region::union(Vec::new());
        for run in rated.chunk_by(|(_, (_, a)), (_, (_, b))| (*a < LEAST_SHOWN) == (*b < LEAST_SHOWN)) {
            let (painted, (_, share)) = (Region::painted(run.iter().map(|(part, _)| *part), tolerance), run[0].1);
            region = if share < LEAST_SHOWN { region.without(&painted) } else { Region::union(vec![region, painted]) };
        }
        let opacity = rated.iter().map(|(_, (_, share))| *share).fold(0.0, f32::max);
        Stencil { cutter: Cutter::new(region, tolerance), opacity }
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
