//! Works out a draw's geometry on the CPU, in pixels: blended, dashed, widened and in perspective.

use fearless_simd::Level;

use super::list::{DisplayList, Draw, Geometry};
use super::warp::Warp;
use crate::color::Color;
use crate::geom::{Affine2, Vec2};
use crate::keyframes::{Weights, mix};
use crate::morph::{Doubling, Track, blend_dashes};
use crate::outline::{MeshTriangle, Polylines, Stroker, Union, dash};
use crate::shape::{FillRule, Units};

/// A border of more points is left to overlap itself, since its union is found again for each frame.
const MOST_UNITED: usize = 1000;

/// Scratch memory. Give it a draw with [`start`](Self::start), and then ask for its fill and border.
pub struct Tracer {
    pub simd: Level,
    /// The blended outline, before any perspective.
    placed: Polylines,
    spare: [Polylines; 2],
    stroker: Stroker,
    union: Union,
    facets: Vec<Facet>,
}

/// A border, in pixels.
pub struct Border<'a> {
    /// Its middle, with its colours.
    pub lines: &'a Polylines,
    /// What it covers, by the non-zero rule.
    pub outline: &'a Polylines,
    /// Less than 1 where dashes are too fine to cut.
    pub opacity: f32,
}

/// One triangle of a `triangles` part, in pixels.
#[derive(Clone, Copy)]
pub struct Facet {
    pub corners: [Corner; 3],
    /// The most that it may cover of a pixel.
    pub thickness: f32,
}

#[derive(Clone, Copy)]
pub struct Corner {
    pub at: Vec2,
    /// 1 without perspective.
    pub depth: f32,
    pub color: Color,
    /// Whether the edge that leaves it is on the boundary, or is shared with another triangle.
    pub is_outer: bool,
}

impl Tracer {
    pub fn new(simd: Level) -> Self {
        Self {
            simd,
            placed: Polylines::default(),
            spare: Default::default(),
            stroker: Stroker::default(),
            union: Union::default(),
            facets: Vec::new(),
        }
    }

    pub fn start(&mut self, list: &DisplayList, draw: &Draw) {
        match list.geometry(draw) {
            Geometry::Track(track) => self.place(list, draw, track, draw.transform()),
            Geometry::Line(line) => self.placed.set_line(list.line_points(line), line.closed),
        }
    }

    fn place(&mut self, list: &DisplayList, draw: &Draw, track: &Track, mut transform: Affine2) {
        let flattened = track.flattened(draw.zoom);
        transform.matrix2 *= flattened.unit;
        self.placed.set_blend(self.simd, &flattened.keys, &list.weights(draw, track), &transform);
    }

    /// The edges of the fill of an outline.
    pub fn fill(&mut self, list: &DisplayList, draw: &Draw, track: &Track) -> &Polylines {
        let ([resolved, warped], flattened) = (&mut self.spare, track.flattened(draw.zoom));
        let fill = match &flattened.doubling {
            Doubling::None => &self.placed,
            Doubling::Moving => self.union.of(&self.placed, track.first().style.fill_rule),
            Doubling::Resolved(lines) => {
                let transform = Affine2::from_mat2_translation(draw.matrix * flattened.unit, draw.translation);
                resolved.set_blend(self.simd, std::slice::from_ref(lines), &Weights::ONE, &transform);
                resolved
            }
        };
        list.warp(draw).map_or(fill, |warp| project(fill, warp, true, warped))
    }

    /// The triangles of a `triangles` part, in order. This needs no [`start`](Self::start).
    pub fn facets(&mut self, list: &DisplayList, draw: &Draw, track: &Track) -> &[Facet] {
        self.facets.clear();
        let Some(mesh) = track.mesh() else { return &[] };
        let (weights, transform, warp) = (list.weights(draw, track), draw.transform(), list.warp(draw));
        let scale = draw.matrix.determinant().abs().sqrt();
        for (triangle, keys) in mesh.triangles.chunks_exact(track.keys.len()).enumerate() {
            let MeshTriangle { corners: at, colors, thickness } = MeshTriangle::blend(keys, &weights);
            let corner = |corner: usize| Corner {
                at: transform.transform_point2(at[corner]),
                depth: 1.0,
                color: colors[corner].into(),
                is_outer: mesh.edges.twin(3 * triangle + corner).is_none(),
            };
            let facet = Facet { corners: [corner(0), corner(1), corner(2)], thickness: thickness[0] * scale };
            match warp {
                None => self.facets.push(facet),
                Some(warp) => project_facet(facet, warp, &mut self.facets),
            }
        }
        &self.facets
    }

    /// The border. Ask for the fill first.
    pub fn border(&mut self, list: &DisplayList, draw: &Draw) -> Border<'_> {
        let (stroke, warp) = (list.stroke(draw), list.warp(draw));
        let track = if let Geometry::Track(track) = list.geometry(draw) { Some(&**track) } else { None };
        let stretched = track.filter(|_| draw.is_stretched);
        if let Some(track) = stretched {
            self.place(list, draw, track, Affine2::from_scale(Vec2::splat(draw.zoom)));
        }
        let ([first, second], mut opacity) = (&mut self.spare, 1.0);
        if let Some(track) = track.filter(|track| track.first().style.is_dashed()) {
            let (weights, unit) =
                (list.weights(draw, track), if stroke.units == Units::Px { list.pixel_scale } else { draw.zoom });
            let pattern = blend_dashes(&weights, |key| &track.keys[key].style.stroke).map(|length| length * unit);
            opacity = dash(&self.placed, pattern, stroke.dash_offset * unit, first);
            std::mem::swap(&mut self.placed, first);
        }
        let retraces = track.is_some_and(|track| track.flattened(draw.zoom).retraces);
        let (lines, half_width) = match stretched {
            None => (warp.map_or(&self.placed, |warp| project(&self.placed, warp, false, second)), draw.half_width),
            Some(_) => (&self.placed, 0.5 * stroke.width * draw.zoom),
        };
        self.stroker.stroke(self.simd, lines, &stroke, half_width);
        let mut outline = self.stroker.outline();
        if (retraces || self.stroker.doubles_back) && lines.colors.is_empty() && lines.end() < MOST_UNITED {
            outline = self.union.of(outline, FillRule::NonZero);
        }
        if stretched.is_none() {
            return Border { lines: if warp.is_some() { second } else { &self.placed }, outline, opacity };
        }
        let stretch = Affine2::from_mat2_translation(draw.matrix / draw.zoom, draw.translation);
        first.set_blend(self.simd, std::slice::from_ref(&self.placed), &Weights::ONE, &stretch);
        second.set_blend(self.simd, std::slice::from_ref(outline), &Weights::ONE, &stretch);
        match warp {
            None => Border { lines: first, outline: second, opacity },
            Some(warp) => {
                let lines = project(first, warp, false, &mut self.placed);
                Border { lines, outline: project(second, warp, true, first), opacity }
            }
        }
    }
}

/// Cuts `lines` at the near plane, and puts the rest in perspective. A fill is closed along the cut.
fn project<'a>(lines: &Polylines, warp: &Warp, is_fill: bool, out: &'a mut Polylines) -> &'a Polylines {
    out.clear();
    let is_seen = |point: usize| warp.depth(lines.points[point]) >= warp.near;
    for ring in &lines.rings {
        let hidden = ring.points.clone().find(|point| !is_seen(*point));
        // Starting at a hidden point keeps a closed border in one piece.
        let start = hidden.filter(|_| ring.closed).unwrap_or(ring.points.start);
        let edges = if is_fill { ring.points.clone() } else { Polylines::border_edges(ring) };
        for from in (start..ring.points.end).chain(ring.points.start..start) {
            if is_seen(from) {
                out.push(warp.project(lines.points[from]), lines.color(from));
            }
            if edges.contains(&from) && is_seen(from) != is_seen(from + 1) {
                let (at, share) = warp.cut(lines.points[from], lines.points[from + 1]);
                out.push(at, lines.color(from).map(|color| mix(color, lines.colors[from + 1], share)));
                if is_seen(from) && !is_fill {
                    out.end_ring(false, ring.width_scale);
                }
            }
        }
        out.end_ring(ring.closed && hidden.is_none(), ring.width_scale);
    }
    out.finish()
}

/// Adds what is left of a triangle once it is cut at the near plane, in perspective.
fn project_facet(Facet { corners, thickness }: Facet, warp: &Warp, facets: &mut Vec<Facet>) {
    // The near plane leaves at most four corners.
    let (mut seen, mut count) = ([corners[0]; 4], 0);
    for (from, to) in [(0, 1), (1, 2), (2, 0)].map(|(from, to)| (corners[from], corners[to])) {
        let [is_seen, is_next_seen] = [from, to].map(|corner| warp.depth(corner.at) >= warp.near);
        let own = is_seen.then(|| Corner { at: warp.project(from.at), depth: warp.depth(from.at), ..from });
        let cut = (is_seen != is_next_seen).then(|| {
            let (at, share) = warp.cut(from.at, to.at);
            Corner { at, depth: warp.near, color: mix(from.color, to.color, share), is_outer: is_seen || from.is_outer }
        });
        for corner in own.into_iter().chain(cut) {
            (seen[count], count) = (corner, count + 1);
        }
    }
    for last in 2..count {
        let inner = |corner: Corner, is_outer: bool| Corner { is_outer: corner.is_outer && is_outer, ..corner };
        let corners = [inner(seen[0], last == 2), seen[last - 1], inner(seen[last], last + 1 == count)];
        facets.push(Facet { corners, thickness });
    }
}
