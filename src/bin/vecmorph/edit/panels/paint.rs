//! The inspector's fill, border, trim and copies.

use eframe::egui::{self, Ui};
use vecmorph::limits;
use vecmorph::prelude::*;
use vecmorph::shape::{
    Cap, FillRule, Gradient, GradientKind, Join, Paint, Part, PartKind, Spread, Stop, Stroke, Units,
};

use crate::edit::model::look::Look;
use crate::edit::model::tidy;
use crate::edit::widgets::{self, Swatches, choice, color, drag, named, number, percent, row, section};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    None,
    Solid,
    Gradient(GradientKind),
    PerVertex,
    Image,
}

/// What the controls need to know besides the look itself.
pub struct Setting<'a> {
    /// The part that the look is of.
    pub part: &'a Part,
    /// A pixel in its units.
    pub pixel: f32,
    pub swatches: Swatches<'a>,
}

pub fn show(ui: &mut Ui, Look { style, copies, spin, .. }: &mut Look, setting: &Setting) {
    let (was_filled, had_border, pixel) = (style.fill.clone(), style.border.clone(), setting.pixel);
    section(ui, "Fill", true, |ui| {
        paint(ui, "Fill", &mut style.fill, setting);
        if style.fill.is_some() && setting.part.kind != PartKind::Triangles && setting.part.vertex_count() > 4 {
            row(ui, "Rule", |ui| {
                choice(
                    ui,
                    "Rule",
                    &mut style.fill_rule,
                    &[(FillRule::NonZero, "Non-zero"), (FillRule::EvenOdd, "Even-odd")],
                )
            });
        }
    });
    section(ui, "Border", true, |ui| {
        paint(ui, "Border", &mut style.border, setting);
        if style.border.is_none() {
            return;
        } else if had_border.is_none() && style.stroke == Stroke::default() {
            style.stroke =
                Stroke { width: tidy(Vec2::X * 4.0 * pixel, pixel).x, units: Units::Shape, ..Stroke::round() };
        }
        stroke(ui, &mut style.stroke, pixel);
        row(ui, "Trim", |ui| {
            percent(ui, "Trim start", &mut style.trim.start, 0.0..=1.0);
            percent(ui, "Trim end", &mut style.trim.end, 0.0..=1.0);
            ui.label("+");
            percent(ui, "Trim offset", &mut style.trim.offset, -100.0..=100.0);
        });
        if setting.part.contours.len() > 1 {
            row(ui, "", |ui| ui.checkbox(&mut style.trim.each, "Trim each contour"));
        }
    });
    style.fill_is_current &= style.fill == was_filled;
    style.border_is_current &= style.border == had_border;
    section(ui, "Copies and spin", copies.count > 0.0 || *spin != 0.0, |ui| {
        number(ui, "Copies", &mut copies.count, 0.0..=limits::COPIES as f32, 0.05);
        number(ui, "Copy scale", &mut copies.scale, 0.0..=4.0, 0.003);
        number(ui, "Copy spread", &mut copies.spread, -16.0..=16.0, 0.005);
        number(ui, "Spin", spin, -100.0..=100.0, 0.005);
    });
}

fn stroke(ui: &mut Ui, stroke: &mut Stroke, pixel: f32) {
    let unit = if stroke.units == Units::Px { 1.0 } else { pixel };
    row(ui, "Width", |ui| {
        named(ui, "Border width", drag(&mut stroke.width, 0.0..=1e6, 0.1 * f64::from(unit)));
        choice(ui, "Units", &mut stroke.units, &[(Units::Shape, "Units"), (Units::Px, "Pixels")]);
    });
    row(ui, "Corners", |ui| {
        choice(
            ui,
            "Corners",
            &mut stroke.join,
            &[(Join::Miter, "Miter"), (Join::Round, "Round"), (Join::Bevel, "Bevel")],
        )
    });
    row(ui, "Ends", |ui| {
        choice(ui, "Ends", &mut stroke.cap, &[(Cap::Butt, "Flat"), (Cap::Round, "Round"), (Cap::Square, "Square")])
    });
    row(ui, "Dashes", |ui| {
        let shown = Vec::from_iter(stroke.dash.iter().map(f32::to_string)).join(" ");
        if let Some(text) = widgets::text_field(ui, "Dashes and gaps", &shown, 90.0, false) {
            let lengths = text.split([' ', ',']).filter(|word| !word.is_empty());
            let lengths: Option<Vec<f32>> =
                lengths.map(|word| word.parse().ok().filter(|length| (0.0..1e9).contains(length))).collect();
            stroke.dash = lengths.map_or(stroke.dash.clone(), |lengths| lengths.repeat(1 + lengths.len() % 2));
        }
        if stroke.dash.is_empty() {
            ui.weak("such as 4 2");
        } else {
            ui.label("+");
            named(ui, "Dash offset", drag(&mut stroke.dash_offset, -1e6..=1e6, unit.into()));
        }
    });
}

fn paint(ui: &mut Ui, name: &str, paint: &mut Option<Paint>, Setting { part, swatches, .. }: &Setting) {
    let mut kind = match &paint {
        None => Kind::None,
        Some(Paint::Solid(_)) => Kind::Solid,
        Some(Paint::Gradient(gradient)) => Kind::Gradient(gradient.kind),
        Some(Paint::PerVertex) => Kind::PerVertex,
        Some(Paint::Image(_)) => Kind::Image,
    };
    let (linear, radial) = (Kind::Gradient(GradientKind::Linear), Kind::Gradient(GradientKind::Radial));
    let kinds = [
        (Kind::None, "None"),
        (Kind::Solid, "Solid"),
        (linear, "Linear"),
        (radial, "Radial"),
        (Kind::PerVertex, "Vertex"),
    ];
    if choice(ui, name, &mut kind, &kinds[..4 + usize::from(name == "Border" || part.kind == PartKind::Triangles)]) {
        *paint = converted(paint.as_ref(), kind, part);
    }
    match paint {
        Some(Paint::Solid(own)) => {
            row(ui, "Colour", |ui| color(ui, &format!("{name} colour"), own, swatches));
            widgets::swatches(ui, own, swatches);
        }
        Some(Paint::Gradient(own)) => gradient(ui, name, own, swatches),
        Some(Paint::PerVertex) => _ = ui.weak("Select vertices to colour them."),
        Some(Paint::Image(image)) => {
            _ = row(ui, "Image", |ui| percent(ui, "Image opacity", &mut image.opacity, 0.0..=1.0))
        }
        None => {}
    }
}

/// A paint of another kind, with the colours of `old` where it can have them.
fn converted(old: Option<&Paint>, kind: Kind, part: &Part) -> Option<Paint> {
    let (bounds, first) = (part.bounds(), part.vertices().next().copied().unwrap_or_default());
    let like = old.or(part.style.fill.as_ref().filter(|_| kind != Kind::Solid));
    let usual = Color::from(like.map_or(Color::WHITE, |paint| paint.color_at(bounds.center(), first.fill)).to_bytes());
    match kind {
        Kind::None | Kind::Image => None,
        Kind::Solid => Some(Paint::Solid(usual)),
        Kind::PerVertex => Some(Paint::PerVertex),
        Kind::Gradient(kind) => {
            let two = || vec![Stop { offset: 0.0, color: Color::hex(0xfff3b0) }, Stop { offset: 1.0, color: usual }];
            let stops = old.and_then(Paint::gradient).map_or_else(two, |gradient| gradient.stops.clone());
            let tidy = |point| tidy(point, 0.01 * bounds.size().max_element().max(1e-6));
            let (center, half) = (bounds.center(), 0.5 * bounds.size());
            let (reach, radius) = if kind == GradientKind::Linear {
                (Vec2::Y * half, 0.0)
            } else {
                (Vec2::ZERO, tidy(half).max_element())
            };
            let (start, end, transform) = (tidy(center - reach), tidy(center + reach), Affine2::IDENTITY);
            Some(Paint::Gradient(Gradient { kind, start, end, radius, transform, spread: Spread::Pad, stops }.into()))
        }
    }
}

fn gradient(ui: &mut Ui, name: &str, gradient: &mut Gradient, swatches: Swatches) {
    let (offsets, mut removed) = (gradient.stops.iter().map(|stop| stop.offset).collect::<Vec<_>>(), None);
    for (index, stop) in gradient.stops.iter_mut().enumerate() {
        ui.horizontal(|ui| {
            let room = index.checked_sub(1).map_or(0.0, |before| offsets[before])
                ..=offsets.get(index + 1).copied().unwrap_or(1.0);
            percent(ui, &format!("{name} stop {}", index + 1), &mut stop.offset, room);
            color(ui, &format!("{name} colour {}", index + 1), &mut stop.color, swatches);
            if offsets.len() > 1 && named(ui, "Remove this stop", egui::Button::new("×").small()).clicked() {
                removed = Some(index);
            }
        });
    }
    removed.map(|index| gradient.stops.remove(index));
    ui.horizontal(|ui| {
        if ui.button("Add stop").clicked() {
            let (last, before) = (gradient.stops.len() - 1, gradient.stops[gradient.stops.len().saturating_sub(2)]);
            let color = vecmorph::keyframes::mix(before.color, gradient.stops[last].color, 0.5).to_bytes().into();
            gradient.stops.insert(last, Stop { offset: before.offset.midpoint(gradient.stops[last].offset), color });
        }
        choice(
            ui,
            "Spread",
            &mut gradient.spread,
            &[(Spread::Pad, "Pad"), (Spread::Reflect, "Reflect"), (Spread::Repeat, "Repeat")],
        );
    });
}
