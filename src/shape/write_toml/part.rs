//! The keys of a part.

use super::paint::{Images, color};
use crate::color::Color;
use crate::geom::Vertex;
use crate::shape::{ColorSpace, Copies, Figure, Paint, Pairing, Part, PartKind, Stroke, Trim, path};
use crate::source::toml::Keyword;
use crate::source::writer::{inline_table, key, list, numbers, quoted};

/// What the top of the file says, and what is gathered for its end.
pub struct File {
    pub pairing: Option<Pairing>,
    pub color_space: ColorSpace,
    pub images: Images,
}

/// A key with its value as TOML.
#[derive(Clone, PartialEq)]
pub struct Entry {
    /// In lower case.
    pub key: &'static str,
    /// `None` for a default that files cannot spell.
    pub text: Option<String>,
    /// Whether leaving the key out means the same.
    pub is_default: bool,
}

impl Entry {
    pub(super) fn number(key: &'static str, value: f32, default: f32) -> Self {
        Self { key, text: Some((value + 0.0).to_string()), is_default: value == default }
    }

    fn keyword<T: Keyword>(key: &'static str, value: T, default: T) -> Self {
        Self { key, text: Some(quoted(value.name())), is_default: value == default }
    }

    fn optional(key: &'static str, text: Option<String>) -> Self {
        Self { key, is_default: text.is_none(), text }
    }

    /// Its key and value, unless they go without saying.
    pub fn needed(&self) -> Option<(&'static str, &str)> {
        Some((self.key, self.text.as_deref().filter(|_| !self.is_default)?))
    }
}

/// The vertices that are drawn: all but those left over from whole triangles.
fn drawn(part: &Part) -> impl Iterator<Item = &Vertex> {
    let count = part.vertex_count();
    part.vertices().take(if part.kind == PartKind::Triangles { count - count % 3 } else { count })
}

fn per_line(part: &Part) -> usize {
    if part.kind == PartKind::Triangles { 3 } else { 1 }
}

pub fn geometry(part: &Part) -> Entry {
    let points = || list(drawn(part).map(|vertex| numbers(vertex.at.to_array())), per_line(part));
    let (key, text) = match (part.kind, &part.contours[..]) {
        (PartKind::Triangles, _) => ("triangles", points()),
        (PartKind::Outline, [_]) => ("outline", points()),
        (_, [contour]) => ("path", quoted(&path::write(contour))),
        (_, all) => ("path", format!("\"\"\"\n{}\"\"\"", all.iter().map(path::write).collect::<Vec<_>>().join("\n"))),
    };
    Entry::optional(key, Some(text))
}

/// The keys that mean something else on a group.
pub fn personal(part: &Part) -> [Entry; 2] {
    [Entry::optional("id", part.id.as_deref().map(quoted)), Entry::number("opacity", part.style.opacity, 1.0)]
}

/// The keys of a figure that are not those of its parts.
pub fn figure(figure: &Figure) -> Vec<Entry> {
    copies(figure.copies).into_iter().chain([Entry::number("spin", figure.spin, 0.0)]).collect()
}

fn copies(Copies { count, scale, spread }: Copies) -> [Entry; 3] {
    [
        Entry::number("copies", count, 0.0),
        Entry::number("copy_scale", scale, 1.0),
        Entry::number("copy_spread", spread, 1.0),
    ]
}

/// All the other keys. Every part has the same, in the same order.
pub fn style(part: &Part, file: &mut File) -> Vec<Entry> {
    let (style, stroke, usual) = (&part.style, &part.style.stroke, Stroke::default());
    let mut paint = |key, paint: &Option<Paint>, is_current, own: fn(&Vertex) -> Color| {
        let text = match paint {
            Some(Paint::Solid(solid)) if is_current && *solid == Color::BLACK => quoted("currentColor"),
            Some(Paint::PerVertex) => list(drawn(part).map(|vertex| color(own(vertex))), per_line(part)),
            _ => file.images.paint(paint.as_ref()),
        };
        Entry { key, text: Some(text), is_default: paint.is_none() }
    };
    let fill = paint("fill", &style.fill, style.fill_is_current, |vertex| vertex.fill);
    let border = paint("border", &style.border, style.border_is_current, |vertex| vertex.border);
    let is_open = matches!((part.kind, &part.contours[..]), (PartKind::Outline, [contour]) if !contour.closed);
    let pins = || inline_table(part.pins.iter().map(|(name, at)| (key(name), numbers(at.to_array()))));
    let Trim { start, end, offset, each } = style.trim;
    vec![
        Entry::optional("closed", is_open.then(|| false.to_string())),
        Entry::optional("pins", (!part.pins.is_empty()).then(pins)),
        Entry {
            key: "pairing",
            text: part.pairing.map(|own| quoted(own.name())),
            is_default: part.pairing.or(file.pairing) == file.pairing,
        },
        fill,
        border,
        Entry::keyword("fill_rule", style.fill_rule, Default::default()),
        Entry::number("border_width", stroke.width, usual.width),
        Entry::keyword("border_units", stroke.units, usual.units),
        Entry::keyword("join", stroke.join, usual.join),
        Entry::keyword("cap", stroke.cap, usual.cap),
        Entry::number("miter_limit", stroke.miter_limit.max(1.0), usual.miter_limit),
        Entry { key: "dash", text: Some(numbers(stroke.dash.iter().copied())), is_default: stroke.dash.is_empty() },
        Entry::number("dash_offset", stroke.dash_offset, usual.dash_offset),
        Entry {
            key: "trim",
            text: Some(numbers([start, end].map(|share| share.clamp(0.0, 1.0)))),
            is_default: (start, end) == (0.0, 1.0),
        },
        Entry::number("trim_offset", offset, 0.0),
        Entry { key: "trim_each", text: Some(each.to_string()), is_default: !each },
        Entry::keyword("color_space", style.color_space, file.color_space),
    ]
}
