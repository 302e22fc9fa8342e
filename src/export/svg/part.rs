//! Lays out one draw as SVG elements: with its true curves, unless it is in perspective.

use std::sync::Arc;

use fearless_simd::Level;

use super::element::{Attribute, Element};
use super::recording::Snapshot;
use super::transform::{Factors, decimals_for};
use super::{gradient, image, triangles, trim};
use crate::color::Color;
use crate::display::trace::Tracer;
use crate::display::{Blend, DisplayList, Draw, Geometry, Origin, Shading, Track, Warp};
use crate::export::shaded;
use crate::geom::{Affine2, Contour, Mat2, Vec2, Vertex, outer};
use crate::outline::Polylines;
use crate::shape::{FillRule, Paint, Part, Stroke, Style, Trim, Units};

const FILL: [&str; 2] = ["fill", "fill-opacity"];
const STROKE: [&str; 2] = ["stroke", "stroke-opacity"];

pub fn track_of<'a>(list: &'a DisplayList, draw: &Draw) -> Option<&'a Arc<Track>> {
    if let Geometry::Track(track) = list.geometry(draw) { Some(track) } else { None }
}

pub fn has_px_border(list: &DisplayList, draw: &Draw) -> bool {
    track_of(list, draw).is_none_or(|track| track.border_units == Some(Units::Px))
}

pub struct Layout {
    /// The picture's shorter side.
    side_px: f32,
    tile_steps: usize,
    is_animated: bool,
    tracer: Tracer,
}

impl Layout {
    pub fn new(snapshots: &[Snapshot]) -> Self {
        let side_px = snapshots[0].list.size.min_element() as f32;
        Self {
            side_px,
            tile_steps: triangles::steps(snapshots),
            is_animated: snapshots.len() > 1,
            tracer: Tracer::new(Level::new()),
        }
    }

    /// Those of a length in pixels.
    pub fn px_decimals(&self) -> i32 {
        decimals_for(self.side_px)
    }

    /// `draw`, for a group that has its transform; or all but the stretch of `unstretched`. In
    /// perspective it is for a group that has none.
    pub fn part(
        &mut self,
        list: &DisplayList,
        draw: &Draw,
        origin: Option<&Origin>,
        unstretched: Option<Factors>,
    ) -> Element {
        let (mut part, group) = (list.part(draw), Element::new("g"));
        let id = part.id.take();
        let in_group = |matrix| Draw { matrix, translation: Vec2::ZERO, ..*draw };
        // A border in pixels must not be stretched, so then the points are.
        let (group, draw, zoom) = match unstretched {
            _ if list.warp(draw).is_some() => (group, *draw, 1.0),
            Some(factors) if has_px_border(list, draw) => (group, in_group(factors.stretch), 1.0),
            Some(factors) => (factors.stretch(group, "transform"), in_group(Mat2::IDENTITY), draw.zoom),
            None => (group, in_group(Mat2::IDENTITY), draw.zoom),
        };
        let (track, decimals) = (track_of(list, &draw).map(|track| &**track), decimals_for(self.side_px / zoom));
        let paths = Paths { list, draw: &draw, track, decimals };
        let (fill, border) = if list.warp(&draw).is_some() {
            self.tracer.start(list, &draw);
            let fill = paths
                .fill(self.tile_steps, &mut self.tracer, |tracer, track| contours_of(tracer.fill(list, &draw, track)));
            (fill, paths.traced_border(&mut self.tracer))
        } else {
            let is_line =
                |style: &Style| style.fill.is_none() && !style.is_dashed() && style.border != Some(Paint::PerVertex);
            let is_dash = self.is_animated && is_line(&part.style) && track.is_some_and(|track| track.mesh().is_none());
            let origin = origin.filter(|origin| is_dash && origin.trim.is_some());
            if let Some(Origin { track, weights, .. }) = origin {
                part.contours = track.blend(weights).contours;
            }
            part.contours.iter_mut().for_each(|contour| contour.transform(draw.transform()));
            (
                paths.fill(self.tile_steps, &mut self.tracer, |_, _| part.contours.clone()),
                paths.border(part, origin.and_then(|origin| origin.trim), list.pixel_scale / zoom),
            )
        };
        let mut group = group.holding(layers(fill, border, draw.blend));
        // On the path itself, a page's style for the id overrides its paints.
        *(if let [only] = &mut group.children[..] { &mut only.id } else { &mut group.id }) = id;
        group
    }
}

/// The fill and then the border, as one path if they can be.
fn layers(fill: Option<Element>, mut border: Vec<Element>, blend: Blend) -> Vec<Element> {
    match (fill, &mut border[..]) {
        // Each adds its light, also where the border lies on the fill.
        (fill, _) if blend == Blend::Additive => {
            let border = (!border.is_empty()).then(|| Element::new("g").holding(border));
            fill.into_iter().chain(border).map(|layer| layer.text("style", "mix-blend-mode:plus-lighter")).collect()
        }
        (Some(mut fill), [line]) if fill.tag == "path" && fill.contours == line.contours && is_unfilled(line) => {
            fill.attributes.extend(line.attributes.drain(1..));
            fill.references.append(&mut line.references);
            vec![fill]
        }
        (fill, _) => fill.into_iter().chain(border).collect(),
    }
}

fn is_unfilled(path: &Element) -> bool {
    path.attributes.first().is_some_and(|first| (first.name, &*first.pattern) == ("fill", "none"))
}

fn contours_of(lines: &Polylines) -> Vec<Contour> {
    let vertex = |point| Vertex { border: lines.color(point).unwrap_or_default(), ..Vertex::new(lines.points[point]) };
    let contours = lines.rings.iter().map(|ring| Contour {
        vertices: ring.points.clone().map(vertex).collect(),
        closed: ring.closed,
        width_scale: ring.width_scale,
    });
    contours.collect()
}

/// Makes the paths of one draw, whose transform leads to their coordinates.
struct Paths<'a> {
    list: &'a DisplayList,
    draw: &'a Draw,
    track: Option<&'a Track>,
    decimals: i32,
}

impl Paths<'_> {
    fn fill(
        &self,
        tile_steps: usize,
        tracer: &mut Tracer,
        outline: impl FnOnce(&mut Tracer, &Track) -> Vec<Contour>,
    ) -> Option<Element> {
        let (list, draw) = (self.list, self.draw);
        let track = self.track.filter(|track| track.first().style.fill.is_some())?;
        let (contours, rule) = match track.mesh() {
            _ if triangles::is_shaded(track) => {
                return Some(triangles::tiles(tracer.facets(list, draw, track), draw, tile_steps, self.decimals));
            }
            Some(_) => (triangles::contours(tracer.facets(list, draw, track)), FillRule::NonZero),
            None => (outline(tracer, track), track.first().style.fill_rule),
        };
        if let Some(sampling) = list.detail(draw).and_then(|detail| detail.image.as_ref()) {
            let opacity = Color::from(draw.fill).alpha();
            return Some(image::filled(
                Element::path(contours, self.decimals),
                rule,
                sampling,
                self.to_path(),
                opacity,
            ));
        }
        let shading = list.detail(draw).and_then(|detail| detail.fill.as_ref());
        Some(
            self.painted(Element::path(contours, self.decimals), FILL, shading, draw.fill.into())
                .keyword("fill-rule", rule),
        )
    }

    /// The border of `part`, to which a pixel of the scene is `px` long. It is yet to be given `trim`.
    fn border(&self, Part { mut contours, style, .. }: Part, trim: Option<Trim>, px: f32) -> Vec<Element> {
        if style.border.is_none() {
            return Vec::new();
        }
        if let (Some(mesh), Some(all)) = (self.track.and_then(Track::mesh), contours.first()) {
            contours = shaded::boundary(mesh, all);
        }
        let mut stroke = style.stroke;
        if stroke.units == Units::Px {
            stroke.dash.iter_mut().chain([&mut stroke.width, &mut stroke.dash_offset]).for_each(|length| *length *= px);
        }
        let Some(trim) = trim else { return self.strokes(contours, &stroke, self.draw.border.into()) };
        let dashed = trim::as_dashes(contours, &stroke, trim).into_iter();
        dashed.flat_map(|(contour, stroke)| self.strokes(vec![contour], &stroke, self.draw.border.into())).collect()
    }

    /// The border in perspective, already cut into its dashes.
    fn traced_border(&self, tracer: &mut Tracer) -> Vec<Element> {
        let (list, draw) = (self.list, self.draw);
        if draw.border[3] == 0 || draw.half_width <= 0.0 {
            return Vec::new();
        }
        let border = tracer.border(list, draw);
        let tint = Color::from(draw.border).faded(border.opacity);
        if draw.is_stretched && border.lines.colors.is_empty() {
            let outline = Element::path(contours_of(border.outline), self.decimals);
            return vec![self.painted(outline, FILL, self.border_shading(), tint)];
        }
        self.strokes(contours_of(border.lines), &Stroke { width: 2.0 * draw.half_width, ..list.stroke(draw) }, tint)
    }

    fn border_shading(&self) -> Option<&Shading> {
        self.list.detail(self.draw)?.border.as_ref()
    }

    /// An SVG path has one width and one paint, so it takes several if those vary.
    fn strokes(&self, contours: Vec<Contour>, stroke: &Stroke, tint: Color) -> Vec<Element> {
        let (is_shaded, is_even) = match self.list.geometry(self.draw) {
            Geometry::Track(track) => (
                track.first().style.border == Some(Paint::PerVertex),
                track.keys.iter().flat_map(|key| &key.contours).all(|contour| contour.width_scale == 1.0),
            ),
            Geometry::Line(line) => (!line.colors.is_empty(), true),
        };
        let line = |contours| self.painted(self.stroked(contours, stroke), STROKE, self.border_shading(), tint);
        match (is_shaded, is_even) {
            (true, _) => contours.iter().flat_map(|contour| self.shaded_edges(contour, stroke, tint)).collect(),
            (false, true) => vec![line(contours)],
            (false, false) => contours.into_iter().map(|contour| line(vec![contour])).collect(),
        }
    }

    /// A path for each edge, with a gradient of its own.
    fn shaded_edges(&self, contour: &Contour, stroke: &Stroke, tint: Color) -> Vec<Element> {
        let path = |(edge, stroke): (Contour, Stroke)| {
            let gradient = gradient::along_edge(&edge.vertices[0], &edge.vertices[1], tint, self.gradient_decimals());
            let mut path = self.stroked(vec![edge], &stroke).opacity(STROKE[1], tint.alpha());
            path.references.push((STROKE[0], gradient));
            path
        };
        shaded::edges(contour, stroke, tint.alpha()).into_iter().map(path).collect()
    }

    /// A path with no fill, whose stroke has all but its paint.
    fn stroked(&self, contours: Vec<Contour>, stroke: &Stroke) -> Element {
        let (width, decimals) =
            (stroke.width * contours.first().map_or(1.0, |contour| contour.width_scale), self.decimals + 1);
        let path = Element::path(contours, self.decimals).text("fill", "none").number("stroke-width", width, decimals);
        let path = path.keyword("stroke-linejoin", stroke.join).keyword("stroke-linecap", stroke.cap);
        let path = path.with(Attribute::new("stroke-miterlimit", "$", [stroke.miter_limit], 2).usually(4.0));
        if stroke.dash.is_empty() {
            return path;
        }
        let slots = vec!["$"; stroke.dash.len()].join(" ");
        path.with(Attribute::new("stroke-dasharray", slots, stroke.dash.iter().copied(), decimals))
            .with(Attribute::new("stroke-dashoffset", "$", [stroke.dash_offset], self.decimals).usually(0.0))
    }

    fn painted(&self, path: Element, names: [&'static str; 2], shading: Option<&Shading>, tint: Color) -> Element {
        let path = match shading {
            None if tint.to_bytes()[..3] == [0; 3] && self.is_current(names) => path.text(names[0], "currentColor"),
            None => return path.color(names, tint),
            Some(shading) => path.referring(
                names[0],
                gradient::shading(self.list, shading, self.to_path(), tint, self.gradient_decimals()),
            ),
        };
        path.opacity(names[1], tint.alpha())
    }

    /// Whether the paint with these `names` is `currentColor` in every key in which it shows.
    fn is_current(&self, names: [&str; 2]) -> bool {
        let paints = self.track.iter().flat_map(|track| &track.keys).map(|Part { style, .. }| match names == FILL {
            true => (&style.fill, style.fill_is_current),
            false => (&style.border, style.border_is_current),
        });
        let mut shown =
            paints.filter(|(paint, _)| paint.as_ref().is_some_and(|paint| paint.base_color().alpha() > 0.0));
        shown.next().is_some_and(|(_, is_current)| is_current) && shown.all(|(_, is_current)| is_current)
    }

    /// From the geometry's coordinates to the path's.
    fn to_path(&self) -> Affine2 {
        let to_path = self.draw.transform();
        match (self.list.warp(self.draw), self.track) {
            (Some(warp), Some(track)) => tangent(warp, to_path.transform_point2(track.extent.center)) * to_path,
            _ => to_path,
        }
    }

    /// They go by the size of the part and not by its zoom, so that copies of any size share a gradient.
    fn gradient_decimals(&self) -> i32 {
        let size = |track: &Track| 4.0 * track.extent.radius * self.draw.matrix.x_axis.length();
        self.track.map_or(self.decimals, |track| decimals_for(size(track)))
    }
}

/// The affine transform that is most like `warp` around `point`. SVG has no gradients in perspective.
fn tangent(warp: &Warp, point: Vec2) -> Affine2 {
    let point = if warp.depth(point) >= warp.near.max(1.0) { point } else { warp.pivot };
    let (depth, away) = (warp.depth(point), warp.project(point) - warp.pivot);
    let matrix = (Mat2::IDENTITY - outer(away, warp.slope)) / depth;
    Affine2::from_mat2_translation(matrix, warp.project(point) - matrix * point)
}
