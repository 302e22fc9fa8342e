//! Gives each layer and matte of a frame a cell in an atlas, and sorts their draws into passes.
//!
//! The host's pass has depth 0. What a pass reads is drawn deeper, and so before it. Odd depths share
//! one atlas and even depths another, so no pass reads the texture that it draws to. Cells never
//! overlap, and so a crowd takes as many passes as its deepest member.

use glam::IVec2;

use super::draws::Encoder;
use super::place::{Area, Place, halves};
use crate::bake::packed::{Texel, need};
use crate::color::Color;
use crate::display::{BLUR_REACH, Blend, DisplayList, Layer, Span, Step};
use crate::geom::Vec2;
use crate::limits;
use crate::render::gpu::layout::{Chunk, chunk, window};
use crate::render::gpu::pass::Mode;

const TOO_MANY_LAYERS: &str =
    "the clips, masks and blurs of one picture are past the limit of what the GPU can hold; draw fewer or smaller ones";

/// A blur is kept at this many texels to a standard deviation, and stretched bilinearly. So its cost for
/// a pixel does not grow with its width.
const TEXELS_A_SIGMA: f32 = 2.5;
/// Texels around a blur, for that stretching to read.
const BLUR_MARGIN: i32 = 3;

/// Something in an atlas. The point p of the picture is at `scale` × p + `shift` there.
#[derive(Clone, Copy)]
struct Picture {
    scale: f32,
    shift: Vec2,
}

impl From<Place> for Picture {
    fn from(cell: Place) -> Self {
        Self { scale: 1.0, shift: cell.shift.as_vec2() }
    }
}

impl Encoder {
    pub fn add_span(&mut self, list: &DisplayList, span: Span) {
        for step in span {
            match step {
                Step::Draws(draws) => self.add_draws(list, draws),
                Step::Layer { layer, content, matte } => _ = self.add_layer(list, layer, content, matte),
            }
        }
    }

    fn add_span_at(&mut self, list: &DisplayList, span: Span, place: Place) {
        let outer = self.go_to(place);
        self.add_span(list, span);
        self.go_to(outer);
    }

    /// Makes `place` the present one, and gives the last.
    #[inline]
    fn go_to(&mut self, place: Place) -> Place {
        if place.depth != self.place.depth {
            std::mem::swap(&mut self.pass, &mut self.passes[self.place.depth]);
            std::mem::swap(&mut self.pass, &mut self.passes[place.depth]);
        }
        std::mem::replace(&mut self.place, place)
    }

    /// `None` if it is left out.
    fn add_layer(&mut self, list: &DisplayList, layer: &Layer, content: Span, matte: Span) -> Option<()> {
        let area = Area::of(layer.bounds).within(self.place.area)?;
        let mut place = Place { area, window: Some(self.place.window(area)), ..self.place };
        if let (Some(kind), Some(own)) = (&layer.matte, &mut place.window) {
            let cell = self.cell(place.depth + 1, area)?;
            self.add_span_at(list, matte, cell);
            let mut flags = window::MATTE
                | if kind.by_luminance { window::BY_LUMINANCE } else { 0 }
                | if kind.inverted { window::INVERTED } else { 0 };
            let mut needs = need::MATTES;
            if own.flags & window::MATTE != 0 {
                flags |= window::CHAINED | (self.draws.len() as u32) << window::OUTER_SHIFT;
                needs |= need::CHAINS;
                self.draws.push(bytemuck::cast(*own));
            }
            self.pass.needs |= needs;
            (own.to_matte, own.flags) = (halves(cell.shift - place.shift), flags);
        }
        if !layer.is_isolated {
            self.add_span_at(list, content, place);
            return Some(());
        }

        let is_plain = layer.matte.is_none() && layer.opacity >= 1.0 && layer.blend == Blend::Normal;
        let picture = match layer.shadow {
            // Nothing needs the shadow and the content as one picture.
            Some(_) if is_plain => return self.add_shadowed(list, layer, content, place),
            Some(_) => {
                let cell = self.cell(place.depth + 1, area)?;
                self.add_shadowed(list, layer, content, cell)?;
                cell.into()
            }
            None if layer.blur > 0.0 => {
                let source = self.add_source(list, layer, content, place)?;
                self.add_blur(source, layer.blur, Vec2::ZERO, false, place)?
            }
            None => {
                let cell = self.cell(place.depth + 1, area)?;
                self.add_span_at(list, content, cell);
                cell.into()
            }
        };
        self.add_picture(picture, Color::WHITE.faded(layer.opacity), layer.blend, place);
        Some(())
    }

    /// Room for `area` in the pass at `depth`.
    #[inline]
    fn cell(&mut self, depth: usize, area: Area) -> Option<Place> {
        let (most_side, other) = (self.most_side as i32, self.shelves[1 - depth % 2].used.element_product() as u64);
        let fits = |used: IVec2| {
            self.has_room
                && used.max_element() <= most_side
                && used.element_product() as u64 + other <= limits::LAYER_PX
        };
        let Some(corner) = self.shelves[depth % 2].place(area.size(), fits) else {
            (self.has_room, self.cache.refusal) = (false, Some(TOO_MANY_LAYERS));
            return None;
        };
        if self.passes.len() <= depth {
            self.passes.resize_with(depth + 1, Default::default);
        }
        self.deepest = self.deepest.max(depth);
        let place = Place { depth, shift: corner - area.min, area, window: None };
        Some(Place { window: Some(place.window(area)), ..place })
    }

    /// Draws all of a layer's content that its blur or shadow can bring to `place`, two passes ahead of the blur's end.
    fn add_source(&mut self, list: &DisplayList, layer: &Layer, content: Span, place: Place) -> Option<Place> {
        let cell = self.cell(place.depth + 3, Area::of(layer.content).within(place.area.grown(layer.reach()))?)?;
        self.add_span_at(list, content, cell);
        Some(cell)
    }

    fn add_shadowed(&mut self, list: &DisplayList, layer: &Layer, content: Span, place: Place) -> Option<()> {
        let (source, shadow) = (self.add_source(list, layer, content, place)?, layer.shadow?);
        let (sigma, cast) = (layer.blur.hypot(shadow.blur), source.area.moved(shadow.offset.as_ivec2()));
        if let Some(area) = cast.grown(BLUR_REACH * sigma + 1.0).within(place.area) {
            let silhouette = self.add_blur(source, sigma, shadow.offset, true, Place { area, ..place })?;
            self.add_picture(silhouette, shadow.color, Blend::Normal, Place { area, ..place });
        }
        if let Some(area) = source.area.grown(BLUR_REACH * layer.blur).within(place.area) {
            let picture = match layer.blur > 0.0 {
                true => self.add_blur(source, layer.blur, Vec2::ZERO, false, Place { area, ..place })?,
                false => source.into(),
            };
            self.add_picture(picture, Color::WHITE, Blend::Normal, Place { area, ..place });
        }
        Some(())
    }

    /// Blurs `source` across and then down, to be shown at `place` moved by `offset`. A silhouette is white.
    fn add_blur(
        &mut self,
        source: Place,
        sigma: f32,
        offset: Vec2,
        is_silhouette: bool,
        place: Place,
    ) -> Option<Picture> {
        let step = ((sigma / TEXELS_A_SIGMA) as i32).max(1);
        // Stretching blurs a little by itself.
        let own_sigma = if step > 1 { (sigma * sigma - (step * step) as f32 / 6.0).sqrt() } else { sigma };
        let origin = (place.area.min.as_vec2() - offset).floor().as_ivec2() - step;
        let size = (place.area.size() + step - 1) / step + BLUR_MARGIN;
        // In these cells, the picture's x and then its y too count steps from the origin.
        let rows = Area::sized(IVec2::new(0, source.area.min.y), IVec2::new(size.x, source.area.size().y));
        let across = self.cell(place.depth + 2, rows)?;
        let down = self.cell(place.depth + 1, Area::sized(IVec2::ZERO, size))?;
        for (axis, from, to) in [(0, source, across), (1, across, down)] {
            let along = IVec2::AXES[axis];
            let steps = IVec2::ONE + along * (step - 1);
            let start = from.shift + along * origin - steps * to.shift;
            let ([a, b], [c, d]) = (to.area.moved(to.shift).words(), from.area.moved(from.shift).words());
            let kind = (step as u32) << 2 | u32::from(is_silhouette) << 1 | axis as u32;
            let blur = Chunk { draw: self.draws.len() as u32, first_vertex: (BLUR_REACH * sigma).ceil() as u32 };
            self.passes[to.depth].blurs.push(blur);
            self.draws.extend([[a, b, c, d], [start.x as u32, start.y as u32, own_sigma.to_bits(), kind]]);
        }
        let scale = (step as f32).recip();
        Some(Picture { scale, shift: down.shift.as_vec2() - (origin.as_vec2() + offset) * scale })
    }

    /// Fills all of `place` with `picture`, multiplied by `color`.
    #[inline]
    fn add_picture(&mut self, picture: Picture, color: Color, blend: Blend, place: Place) {
        let outer = self.go_to(place);
        let (mut own, shift) = (place.window(place.area), picture.shift - picture.scale * place.shift.as_vec2());
        own.flags |= window::PICTURE | if blend == Blend::Additive { window::ADDITIVE } else { 0 };
        let record: Texel =
            [shift.x.to_bits(), shift.y.to_bits(), picture.scale.to_bits(), u32::from_le_bytes(color.to_bytes())];
        self.pass.set_mode(match blend {
            Blend::Normal | Blend::Additive => Mode::Over,
            Blend::Multiply => Mode::Multiply,
            Blend::Screen => Mode::Screen,
        });
        self.pass
            .chunks
            .push(Chunk { draw: self.draws.len() as u32 + 1, first_vertex: chunk::WINDOWED | chunk::PICTURE });
        self.draws.extend([bytemuck::cast(own), record]);
        let is_stretched = picture.scale != 1.0 || shift != shift.as_ivec2().as_vec2();
        self.pass.needs |= need::WINDOWS | need::PICTURES | if is_stretched { need::STRETCHES } else { 0 };
        self.go_to(outer);
    }
}
