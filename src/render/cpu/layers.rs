//! Paints a display list into one band, with its layers.
//!
//! A layer and its matte are each drawn in a spare band, of which only the layer's tiles are touched.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::band::{Area, Band};
use super::blur::{Blur, Reduction};
use super::composite::Compositing;
use super::painter::{self, Painter};
use crate::color::Color;
use crate::display::{Blend, DisplayList, Layer, Span, Step};
use crate::geom::Vec2;

/// A display list, with the strips that each of its draws may touch.
#[derive(Default)]
pub struct Binned {
    pub list: DisplayList,
    strips: Vec<Range<u16>>,
}

impl Binned {
    pub fn new(list: DisplayList) -> Self {
        Self { list, strips: Vec::new() }
    }

    /// Call this whenever the list has changed.
    pub fn bin(&mut self) {
        self.strips.clear();
        self.strips.extend(self.list.draws.iter().map(|draw| painter::strips(&self.list, draw)));
    }
}

/// One thread's scratch memory.
pub struct Compositor {
    painter: Painter,
    blur: Blur,
    spare_bands: Vec<Band>,
    spare_lists: Vec<Binned>,
}

impl Compositor {
    pub fn new() -> Self {
        Self {
            painter: Painter::new(Level::new()),
            blur: Blur::default(),
            spare_bands: Vec::new(),
            spare_lists: Vec::new(),
        }
    }

    pub fn paint(&mut self, simd: Level, binned: &Binned, band: &mut Band) {
        self.painter.set_simd(simd);
        let [red, green, blue, alpha] = binned.list.background.to_array();
        band.clear(u32::from_le_bytes(Color::rgba(red * alpha, green * alpha, blue * alpha, alpha).to_bytes()));
        self.span(binned, binned.list.span(0..binned.list.draws.len()), band);
        dispatch!(simd, _ => band.prepare(0..band.width, band.rows.clone()));
    }

    fn span(&mut self, binned: &Binned, span: Span, band: &mut Band) {
        let (first, end) = (band.area.strips().start as u16, band.area.strips().end as u16);
        for step in span {
            match step {
                Step::Draws(draws) => {
                    let all = binned.list.draws[draws.clone()].iter().zip(&binned.strips[draws]);
                    for (draw, _) in all.filter(|(_, own)| (own.start < end) & (first < own.end)) {
                        self.painter.draw(&binned.list, draw, band);
                    }
                }
                Step::Layer { layer, content, matte } => {
                    if let Some(area) = band.area.within(layer.bounds) {
                        self.layer(binned, layer, [content, matte], area, band);
                    }
                }
            }
        }
    }

    /// A band like `other` that is clear within `area`.
    fn clear_band(&mut self, other: &Band, area: &Area) -> Band {
        let mut band = self.spare_bands.pop().unwrap_or_default();
        band.reshape(other.width, other.rows.clone());
        band.area = area.clone();
        band.clear(0);
        band
    }

    fn layer(&mut self, binned: &Binned, layer: &Layer, [content, matte]: [Span; 2], area: Area, band: &mut Band) {
        let (simd, mut picture) = (self.painter.simd, self.clear_band(band, &area));
        let sees_backdrop = !layer.is_isolated
            && (binned.list.draws[content.draws.clone()].iter().any(|draw| draw.blend != Blend::Normal)
                || content.layers.iter().any(|inner| inner.blend != Blend::Normal));
        if sees_backdrop {
            picture.copy_from(band);
        }
        if let Some(shadow) = layer.shadow {
            let reduction = Reduction::new(layer.bounds, &area, shadow.blur.hypot(layer.blur));
            self.blurred(binned, &content, &reduction, Some((shadow.offset, shadow.color)), &mut picture);
        }
        if layer.blur > 0.0 || layer.shadow.is_some() {
            let mut own = self.clear_band(band, &area);
            match layer.blur > 0.0 {
                true => {
                    self.blurred(binned, &content, &Reduction::new(layer.bounds, &area, layer.blur), None, &mut own)
                }
                false => self.span(binned, content, &mut own),
            }
            Compositing::OVER.apply(simd, &own, None, &mut picture);
            self.spare_bands.push(own);
        } else {
            self.span(binned, content, &mut picture);
        }
        let limit = layer.matte.as_ref().map(|_| {
            let mut limit = self.clear_band(band, &area);
            self.span(binned, matte, &mut limit);
            limit
        });
        Compositing::of(layer, sees_backdrop).apply(simd, &picture, limit.as_ref(), band);
        self.spare_bands.extend(limit);
        self.spare_bands.push(picture);
    }

    /// Fills the area of `out` with the blur of `content`, or with its shadow at some offset.
    #[inline(never)]
    fn blurred(
        &mut self,
        binned: &Binned,
        content: &Span,
        of: &Reduction,
        shadow: Option<(Vec2, Color)>,
        out: &mut Band,
    ) {
        let (mut excerpt, mut small) =
            (self.spare_lists.pop().unwrap_or_default(), self.spare_bands.pop().unwrap_or_default());
        binned.list.excerpt(
            content,
            of.offset + shadow.map_or(Vec2::ZERO, |(offset, _)| offset),
            of.scale,
            &mut excerpt.list,
        );
        excerpt.bin();
        small.reshape(of.width, of.rows.clone());
        self.paint(self.painter.simd, &excerpt, &mut small);
        self.blur.apply(self.painter.simd, &small, of, shadow.map(|(_, color)| color), out);
        self.spare_bands.push(small);
        self.spare_lists.push(excerpt);
    }
}
