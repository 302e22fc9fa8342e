//! Cuts clips and masks into the geometry of flattened parts.

use std::rc::Rc;

use super::Flattener;
use super::stencil::{By, Stencil};
use crate::geom::Rect;
use crate::shape::region::{self, FLATNESS};
use crate::shape::{Part, PartKind, Trim};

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
            let known = self.stencils.borrow().get(&key).cloned();
            let stencil = known.unwrap_or_else(|| Rc::new(self.stencil(key)));
            let pieces = std::mem::take(parts).into_iter().flat_map(|mut part| {
                part.style.opacity *= if matte.inverted { 1.0 } else { stencil.opacity };
                let has_region = part.kind != PartKind::Triangles && part.style.trim == Trim::WHOLE;
                if has_region { stencil.cutter.cut(part, matte.inverted) } else { vec![part] }
            });
            *parts = pieces.collect();
            self.stencils.borrow_mut().insert(key, stencil);
        }
    }

    fn stencil(&self, (index, with_children, by): (usize, bool, By)) -> Stencil {
        let parts = if with_children { self.group(index) } else { self.own_parts(index) };
        let tolerance = self.tolerance(&parts);
        Stencil::new(&parts, by, tolerance)
    }
}
