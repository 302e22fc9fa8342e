//! Lays out a figure as SVG elements.

use super::element::{Element, rounded};
use super::mesh;
use crate::color::Color;
use crate::geom::{Affine2, Contour, Rect};
use crate::morph::Morph;
use crate::shape::{Figure, Gradient, GradientKind, Paint, Part, Units};
use crate::source::toml::Keyword;

pub struct Layout {
    /// Pixels per shape unit.
    scale: f32,
    /// Of coordinates: about a twenty-thousandth of the picture.
    decimals: i32,
    /// An animation keeps every command and copy that any of its moments needs.
    is_still: bool,
    most_copies: usize,
    mesh_steps: usize,
}

fn colored(element: Element, [name, opacity]: [&'static str; 2], color: Color, fade: f32) -> Element {
    let [red, green, blue, alpha] = color.to_array();
    let channels = [red, green, blue].map(|channel| 255.0 * channel.clamp(0.0, 1.0));
    element.numbers_in(name, "rgb($,$,$)", channels.into(), 0).unusual(opacity, alpha * fade, 1.0, 3)
}

impl Layout {
    pub fn new(morph: &Morph, scale: f32, size: f32, is_still: bool) -> Self {
        let figures = morph.shape().points.values();
        let most_copies = figures.clone().map(|figure| figure.copies.count.ceil() as usize).max().unwrap_or(0);
        let vertices = figures.map(Figure::vertex_count).max().unwrap_or(0) * (most_copies + 1);
        let shades = if is_still { 30_000 } else { 2_000 };
        let mesh_steps = (shades / vertices.max(1)).isqrt().clamp(1, 16);
        Self { scale, decimals: (4.3 - size.log10()).ceil() as i32, is_still, most_copies, mesh_steps }
    }

    pub fn length(&self, number: f32) -> f64 {
        rounded(number, self.decimals)
    }

    pub fn background(&self, shown: Rect, color: Color) -> Element {
        let sides = [("x", shown.min.x), ("y", shown.min.y), ("width", shown.size().x), ("height", shown.size().y)];
        let rect =
            sides.into_iter().fold(Element::new("rect"), |rect, (name, side)| rect.number(name, side, self.decimals));
        colored(rect, ["fill", "fill-opacity"], color, 1.0)
    }

    /// A group that is spun by `turns`. The ids in it start with `prefix`.
    pub fn figure(&self, figure: &Figure, turns: f32, prefix: &str) -> Element {
        let parts: Vec<_> = figure.parts.iter().flat_map(|part| mesh::plain_parts(part, self.mesh_steps)).collect();
        let id = |part: usize, layer: usize| format!("{prefix}{}", 2 * part + layer);
        let mut children = Vec::new();
        for (index, (part, _)) in parts.iter().enumerate() {
            let paints = [&part.style.fill, &part.style.border].into_iter().enumerate();
            children.extend(
                paints.filter_map(|(layer, paint)| Some(self.gradient(paint.as_ref()?.gradient()?, id(index, layer)))),
            );
        }
        let copies = figure.copies;
        for copy in 0..=if self.is_still { copies.count.ceil() as usize } else { self.most_copies } {
            let (size, fade) = (copies.scale.powi(copy as i32), (copies.count + 1.0 - copy as f32).clamp(0.0, 1.0));
            let px = (self.scale * size.abs()).max(1e-6 * self.scale).recip();
            let paths = parts.iter().enumerate().map(|(index, (part, is_tile))| {
                let path = self.path(part, fade, px, |layer| id(index, layer));
                // Anti-aliasing would open a seam between one tile and the next.
                if *is_tile { path.text("shape-rendering", "crispEdges") } else { path }
            });
            let degrees = 360.0 * copy as f32 * copies.spread / (copies.count + 1.0);
            let turned = Element::new("g").numbers_in("transform", "rotate($)", vec![degrees], 2).usually(0.0);
            children
                .push(turned.numbers_in("transform", "scale($)", vec![size], 5).usually(1.0).holding(paths.collect()));
        }
        Element::new("g").numbers_in("transform", "rotate($)", vec![360.0 * turns], 2).usually(0.0).holding(children)
    }

    fn path(&self, part: &Part, fade: f32, px: f32, id: impl Fn(usize) -> String) -> Element {
        let (style, stroke, fade) = (&part.style, &part.style.stroke, fade * part.style.opacity);
        let painted = |path: Element, names: [&'static str; 2], paint: &Paint, layer| match paint {
            Paint::Gradient(_) => path.text(names[0], format!("url(#{})", id(layer))).unusual(names[1], fade, 1.0, 3),
            _ => colored(path, names, paint.base_color(), fade),
        };
        let (pattern, numbers) = self.data(&part.contours);
        let mut path = Element::new("path").numbers_in("d", pattern, numbers, self.decimals);
        path = match &style.fill {
            Some(fill) => keyword(painted(path, ["fill", "fill-opacity"], fill, 0), "fill-rule", style.fill_rule),
            None => path.text("fill", "none"),
        };
        let Some(border) = &style.border else { return path };
        let unit = if stroke.units == Units::Px { px } else { 1.0 };
        path = painted(path, ["stroke", "stroke-opacity"], border, 1).number(
            "stroke-width",
            stroke.width * unit,
            self.decimals + 1,
        );
        path = keyword(keyword(path, "stroke-linejoin", stroke.join), "stroke-linecap", stroke.cap);
        path = path.unusual("stroke-miterlimit", stroke.miter_limit, 4.0, 2);
        if stroke.dash.is_empty() {
            return path;
        }
        let (slots, dash) =
            (vec!["$"; stroke.dash.len()].join(" "), stroke.dash.iter().map(|length| length * unit).collect());
        path.numbers_in("stroke-dasharray", slots, dash, self.decimals + 1).unusual(
            "stroke-dashoffset",
            stroke.dash_offset * unit,
            0.0,
            self.decimals,
        )
    }

    fn data(&self, contours: &[Contour]) -> (String, Vec<f32>) {
        let (mut pattern, mut points) = (String::new(), Vec::new());
        for contour in contours.iter().filter(|contour| !contour.vertices.is_empty()) {
            pattern.push_str("M$ $");
            points.push(contour.vertices[0].at);
            for (from, to) in contour.edges() {
                let is_line = from.is_straight() && self.is_still;
                pattern.push_str(if is_line { "L$ $" } else { "C$ $ $ $ $ $" });
                points.extend(from.handles(to.at).into_iter().filter(|_| !is_line).chain([to.at]));
            }
            pattern.extend(contour.closed.then_some('Z'));
        }
        (pattern, points.into_iter().flat_map(|point| point.to_array()).collect())
    }

    fn gradient(&self, gradient: &Gradient, id: String) -> Element {
        let is_linear = gradient.kind == GradientKind::Linear;
        let Gradient { start, end, radius, transform, spread, stops, .. } =
            if is_linear { gradient.clone().simplified() } else { gradient.clone() };
        let (tag, places) = match is_linear {
            true => ("linearGradient", vec![("x1", start.x), ("y1", start.y), ("x2", end.x), ("y2", end.y)]),
            false => {
                ("radialGradient", vec![("cx", end.x), ("cy", end.y), ("r", radius), ("fx", start.x), ("fy", start.y)])
            }
        };
        let element =
            keyword(Element::new(tag).text("id", id).text("gradientUnits", "userSpaceOnUse"), "spreadMethod", spread);
        // A gradient's own units may be far larger than the shape's.
        let decimals = self.decimals + transform.matrix2.x_axis.length().max(1.0).log10().ceil() as i32;
        let element = places.into_iter().fold(element, |element, (name, place)| element.number(name, place, decimals));
        let stop = |stop: &crate::shape::Stop| {
            colored(
                Element::new("stop").number("offset", stop.offset, 4),
                ["stop-color", "stop-opacity"],
                stop.color,
                1.0,
            )
        };
        self.transformed(element, transform).holding(stops.iter().map(stop).collect())
    }

    /// SMIL cannot animate a matrix, so it is taken apart.
    fn transformed(&self, element: Element, Affine2 { matrix2, translation }: Affine2) -> Element {
        let (width, area) = (matrix2.x_axis.length().max(1e-20), matrix2.determinant());
        let skew = if area == 0.0 { 0.0 } else { (matrix2.x_axis.dot(matrix2.y_axis) / area).atan() };
        let functions = [
            ("translate($ $)", translation.to_array().into(), 0.0, self.decimals),
            ("rotate($)", vec![matrix2.x_axis.to_angle().to_degrees()], 0.0, 3),
            ("skewX($)", vec![skew.to_degrees()], 0.0, 3),
            ("scale($ $)", vec![width, area / width], 1.0, (4.0 - width.log10()).ceil() as i32),
        ];
        functions.into_iter().fold(element, |element, (pattern, numbers, usual, decimals)| {
            element.numbers_in("gradientTransform", pattern, numbers, decimals).usually(usual)
        })
    }
}

fn keyword<T: Keyword + Default>(element: Element, name: &'static str, value: T) -> Element {
    if value == T::default() { element } else { element.text(name, value.name()) }
}
