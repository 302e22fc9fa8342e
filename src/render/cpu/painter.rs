//! Paints one draw into a band.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::band::{Band, TILE};
use super::facet::Triangle;
use super::fill::Filler;
use super::paint::{Brush, Gradient, Paint, Ramp, ShadedBorder};
use super::sampler::Sampler;
use crate::color::Color;
use crate::display::trace::{Facet, Tracer};
use crate::display::{Blend, DisplayList, Draw, Geometry};
use crate::geom::Rect;
use crate::shape::FillRule;

/// One thread's scratch memory.
pub struct Painter {
    pub simd: Level,
    tracer: Tracer,
    filler: Filler,
    ramps: Vec<Ramp>,
    shaded: ShadedBorder,
    triangles: Vec<Triangle>,
}

/// The strips that `draw` may touch.
#[inline]
pub fn strips(list: &DisplayList, draw: &Draw) -> Range<u16> {
    let (top, bottom) = match list.geometry(draw) {
        Geometry::Track(_) if list.warp(draw).is_some() => (0.0, f32::MAX),
        Geometry::Track(track) => {
            let Rect { min, max } = draw.bounds(track);
            (min.y - 1.0, max.y + 1.0)
        }
        Geometry::Line(line) => {
            let points = list.points[line.points.clone()].iter().copied();
            let bounds = Rect::around(points.filter(|point| point.is_finite())).grown(1.5 * draw.half_width + 1.0);
            (bounds.min.y, bounds.max.y)
        }
    };
    (top / TILE as f32) as u16..(bottom / TILE as f32 + 1.0) as u16
}

impl Painter {
    pub fn new(simd: Level) -> Self {
        Self {
            simd,
            tracer: Tracer::new(simd),
            filler: Filler::new(),
            ramps: Vec::new(),
            shaded: ShadedBorder::default(),
            triangles: Vec::new(),
        }
    }

    pub fn set_simd(&mut self, simd: Level) {
        (self.simd, self.tracer.simd) = (simd, simd);
    }

    pub fn draw(&mut self, list: &DisplayList, draw: &Draw, band: &mut Band) {
        let Self { simd, tracer, filler, ramps, shaded, triangles } = self;
        let (simd, detail, is_additive) = (*simd, list.detail(draw), draw.blend == Blend::Additive);
        let (has_border, mut is_started) = (draw.border[3] > 0 && draw.half_width > 0.0, false);
        if let (Geometry::Track(track), 1..) = (list.geometry(draw), draw.fill[3]) {
            let shading = detail.and_then(|detail| detail.fill.as_ref());
            let gradient = shading.map(|shading| Gradient::new(list, draw, shading, draw.fill.into(), ramps));
            let sampler = detail.and_then(|detail| detail.image.as_ref()).map(|image| Sampler::new(list, draw, image));
            if track.is_mesh {
                match sampler {
                    Some(_) => paint_mesh(simd, draw, tracer.facets(list, draw, track), sampler, triangles, band),
                    None => paint_mesh(simd, draw, tracer.facets(list, draw, track), gradient, triangles, band),
                }
            } else {
                tracer.start(list, draw);
                let (lines, rule) = (tracer.fill(list, draw, track), track.first().style.fill_rule);
                match (gradient, sampler) {
                    (Some(paint), _) => filler.fill(simd, lines, rule, &mut Brush { paint, is_additive }, band),
                    (_, Some(paint)) => filler.fill(simd, lines, rule, &mut Brush { paint, is_additive }, band),
                    _ => filler.fill(simd, lines, rule, &mut Brush { paint: draw.fill, is_additive }, band),
                }
                is_started = true;
            }
        }
        if !has_border {
            return;
        }
        if !is_started {
            tracer.start(list, draw);
        }
        let (border, rule) = (tracer.border(list, draw), FillRule::NonZero);
        let tint = Color::from(draw.border).faded(border.opacity);
        if let Some(shading) = detail.and_then(|detail| detail.border.as_ref()) {
            let paint = Gradient::new(list, draw, shading, tint, ramps);
            filler.fill(simd, border.outline, rule, &mut Brush { paint, is_additive }, band);
        } else if border.lines.colors.is_empty() {
            filler.fill(simd, border.outline, rule, &mut Brush { paint: tint.to_bytes(), is_additive }, band);
        } else {
            shaded.set(border.lines, tint, draw.half_width, 2.0 * draw.half_width * list.stroke(draw).reach());
            filler.fill(simd, border.outline, rule, &mut Brush { paint: shaded, is_additive }, band);
        }
    }
}

#[inline(never)]
fn paint_mesh(
    simd: Level,
    draw: &Draw,
    facets: &[Facet],
    shader: Option<impl Paint>,
    triangles: &mut Vec<Triangle>,
    band: &mut Band,
) {
    let (is_additive, tint) = (draw.blend == Blend::Additive, Color::from(draw.fill));
    let shader = shader.map(|paint| Brush { paint, is_additive });
    let area = band.area.rect();
    dispatch!(simd, simd => {
        // Setting all of them up first lets their square roots and divisions overlap.
        triangles.clear();
        for facet in facets {
            triangles.extend(Triangle::new(facet, tint, area));
        }
        for triangle in triangles.iter() {
            match &shader {
                Some(brush) => triangle.paint(simd, brush, band),
                None => triangle.paint(simd, &Brush { paint: triangle.colors, is_additive }, band),
            }
        }
    });
}
