//! Lays a material over draws that have just been listed. Scenes without materials never come here.

use super::resolver::{Mark, Resolver};
use crate::display::{Detail, DisplayList, Geometry, Span, Step, Surface};
use crate::geom::{Affine2, Rect};
use crate::keyframes::Weights;
use crate::shape::{Material, NamedParameter};

/// A material on something, before its uniforms are settled.
pub struct Laid<'a> {
    pub material: &'a Material,
    pub to_pixels: Affine2,
    pub bounds: Rect,
    pub parameter: f32,
    /// Those of the shape. A uniform with the name of one but `t` follows it.
    pub parameters: &'a [NamedParameter],
}

impl Resolver<'_> {
    /// `values` has one for each of the parameters.
    pub(super) fn surface(&self, laid: &Laid, values: &[f32]) -> Surface {
        let mut material = laid.material.clone();
        material.adopt(&self.scene.uniforms);
        material.set_each(|_, name| {
            Some(
                laid.parameters
                    .iter()
                    .zip(values)
                    .skip(1)
                    .find(|(own, _)| own.name == name)
                    .map(|(_, value)| *value)?
                    .into(),
            )
        });
        Surface {
            material,
            to_pixels: laid.to_pixels,
            bounds: laid.bounds,
            parameter: laid.parameter,
            member: self.member,
        }
    }

    /// Lays the scene's material, if it has set one, on something that has no parameters.
    #[inline]
    pub(super) fn lay_on_still(&mut self, mark: Mark, to_pixels: Affine2, bounds: Rect) {
        if let Some(material) = self.material {
            self.lay(mark, &Laid { material, to_pixels, bounds, parameter: 0.0, parameters: &[] });
        }
    }

    /// Gives the material to each draw since `mark` that has none yet, but for those of mattes.
    #[inline(never)]
    pub(super) fn lay(&mut self, mark: Mark, laid: &Laid) {
        if mark.draws == self.list.draws.len() {
            return;
        }
        let (surface, layers) = (self.surface(laid, self.skeleton.values()), std::mem::take(&mut self.list.layers));
        let span = Span { draws: mark.draws..self.list.draws.len(), layers: &layers[mark.layers..] };
        self.list.surfaces.push(surface);
        name_surface(self.list, span, self.list.surfaces.len() as u32 - 1);
        self.list.layers = layers;
    }
}

fn name_surface(list: &mut DisplayList, span: Span, surface: u32) {
    for step in span {
        match step {
            Step::Layer { content, .. } => name_surface(list, content, surface),
            Step::Draws(draws) => draws.for_each(|draw| name_in_draw(list, draw, surface)),
        }
    }
}

fn name_in_draw(list: &mut DisplayList, index: usize, mut surface: u32) {
    let draw = list.draws[index];
    let (weights, bounds) = match list.geometry(&draw) {
        Geometry::Track(track) => (list.weights(&draw, track), track.bounds),
        Geometry::Line(_) => (Weights::ONE, Rect::EMPTY),
    };
    let plain = Detail { weights, fill: None, border: None, image: None, warp: None, surface: None };
    let detail = list.detail(&draw).cloned().unwrap_or(plain);
    if detail.surface.is_some() {
        return;
    }
    // In perspective each group has a flat transform of its own.
    if detail.warp.is_some() {
        list.surfaces.push(Surface { to_pixels: draw.transform(), bounds, ..list.surfaces[surface as usize].clone() });
        surface = list.surfaces.len() as u32 - 1;
    }
    list.details.push(Detail { surface: Some(surface), ..detail });
    list.draws[index].detail = Some(list.details.len() as u32 - 1);
}
