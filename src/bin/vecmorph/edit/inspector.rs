//! The panel of a control point's parts, paints and motion.

use eframe::egui::{self, Ui};
use vecmorph::geom::Vertex;
use vecmorph::limits;
use vecmorph::prelude::*;
use vecmorph::shape::{
    Cap, Figure, FillRule, Gradient, GradientKind, Join, Paint, Part, PartKind, Spread, Stop, Units,
};

use super::canvas::Canvas;
use super::ops::{self, Selection};
use super::widgets::{choice, color, number};

type Named<'a> = &'a [(String, Color)];

fn section(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    egui::CollapsingHeader::new(egui::RichText::new(title).strong()).default_open(true).show(ui, contents);
}

/// Gives a part and the one that it is to change places with, if that was asked for.
pub fn show(ui: &mut Ui, figure: &mut Figure, canvas: &mut Canvas, named: Named) -> Option<[usize; 2]> {
    section(ui, "Copies and spin", |ui| {
        number(ui, "Copies", &mut figure.copies.count, 0.0..=limits::COPIES as f32, 0.05);
        number(ui, "Copy scale", &mut figure.copies.scale, 0.0..=4.0, 0.003);
        number(ui, "Copy angle", &mut figure.copies.spread, -16.0..=16.0, 0.005);
        number(ui, "Spin", &mut figure.spin, -100.0..=100.0, 0.005);
    });
    let mut swap = None;
    section(ui, "Parts", |ui| swap = parts(ui, figure, &mut canvas.selection));
    let chosen = canvas.selection.first().map(|place| place[0]).or((figure.parts.len() == 1).then_some(0));
    if !canvas.selection.is_empty() {
        section(ui, "Selection", |ui| selection(ui, figure, canvas, named));
    }
    if let Some(part) = chosen.and_then(|part| figure.parts.get_mut(part)) {
        section(ui, "Fill", |ui| {
            paint(ui, part, false, named);
            if part.kind != PartKind::Triangles && part.style.fill.is_some() {
                choice(
                    ui,
                    &mut part.style.fill_rule,
                    &[(FillRule::NonZero, "Non-zero"), (FillRule::EvenOdd, "Even-odd")],
                );
            }
            number(ui, "Opacity", &mut part.style.opacity, 0.0..=1.0, 0.01);
        });
        section(ui, "Border", |ui| border(ui, part, named));
        if !part.pins.is_empty() {
            section(ui, "Pins", |ui| part.pins.retain(|(name, _)| !ui.button(format!("Remove {name}")).clicked()));
        }
    }
    swap
}

fn parts(ui: &mut Ui, figure: &Figure, selection: &mut Selection) -> Option<[usize; 2]> {
    let (count, mut chosen, mut swap) = (figure.parts.len(), None, None);
    // The top part comes first, as in other editors.
    egui::ScrollArea::vertical().max_height(130.0).show_rows(ui, 18.0, count, |ui, rows| {
        for index in rows.map(|row| count - 1 - row) {
            ui.horizontal(|ui| {
                for (label, hint, other) in [("Up", "Raise", index + 1), ("Down", "Lower", index.wrapping_sub(1))] {
                    if ui.add_enabled(other < count, egui::Button::new(label).small()).on_hover_text(hint).clicked() {
                        swap = Some([index, other]);
                    }
                }
                let part = &figure.parts[index];
                let name = part.id.clone().unwrap_or_else(|| format!("{:?} {}", part.kind, index + 1));
                let is_selected = selection.range([index, 0, 0]..[index + 1, 0, 0]).next().is_some();
                chosen = chosen.or(ui.selectable_label(is_selected, name).clicked().then_some(index));
            });
        }
    });
    if let Some(part) = chosen {
        *selection = ops::whole_part(figure, part);
    }
    swap
}

fn selection(ui: &mut Ui, figure: &mut Figure, canvas: &Canvas, named: Named) {
    let (moving, center) = (canvas.moving(figure), ops::bounds(figure, &canvas.selection).center());
    let (mut moved, mut by) = (center, None);
    if number(ui, "x", &mut moved.x, -1e9..=1e9, canvas.pixel().into())
        | number(ui, "y", &mut moved.y, -1e9..=1e9, canvas.pixel().into())
    {
        by = Some(Affine2::from_translation(moved - center));
    }
    ui.horizontal(|ui| {
        for (label, scale) in [("Mirror x", vec2(-1.0, 1.0)), ("Mirror y", vec2(1.0, -1.0))] {
            by = by.or(ui
                .button(label)
                .clicked()
                .then(|| Affine2::from_scale_angle_translation(scale, 0.0, center - center * scale)));
        }
    });
    by.inspect(|by| ops::transform(figure, &moving, *by, 0.01 * canvas.pixel()));
    let Some(&first) = moving.first().filter(|place| place[0] < figure.parts.len()) else { return };
    for (label, is_border) in [("Vertex fill", false), ("Vertex border", true)] {
        let shaded = |figure: &Figure, part: usize| {
            *[&figure.parts[part].style.fill, &figure.parts[part].style.border][usize::from(is_border)]
                == Some(Paint::PerVertex)
        };
        let Some(mut own) = shaded(figure, first[0])
            .then(|| ops::vertex_mut(figure, first).map(|vertex| *slot(vertex, is_border)))
            .flatten()
        else {
            continue;
        };
        if ui.horizontal_wrapped(|ui| (ui.label(label), color(ui, &mut own, named)).1).inner {
            moving.iter().for_each(|place| {
                ops::vertex_mut(figure, *place).into_iter().for_each(|vertex| *slot(vertex, is_border) = own)
            });
        }
    }
}

fn slot(vertex: &mut Vertex, is_border: bool) -> &mut Color {
    if is_border { &mut vertex.border } else { &mut vertex.fill }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    None,
    Solid,
    Gradient(GradientKind),
    PerVertex,
}

fn paint(ui: &mut Ui, part: &mut Part, is_border: bool, named: Named) {
    let (bounds, first) = (part.bounds(), part.vertices().next().copied().unwrap_or_default());
    let mut paint = if is_border { part.style.border.take() } else { part.style.fill.take() };
    let mut kind = match &paint {
        None => Kind::None,
        Some(Paint::Solid(_)) => Kind::Solid,
        Some(Paint::Gradient(gradient)) => Kind::Gradient(gradient.kind),
        Some(Paint::PerVertex | Paint::Image(_)) => Kind::PerVertex,
    };
    let (linear, radial) = (Kind::Gradient(GradientKind::Linear), Kind::Gradient(GradientKind::Radial));
    let kinds = [
        (Kind::None, "None"),
        (Kind::Solid, "Solid"),
        (linear, "Linear"),
        (radial, "Radial"),
        (Kind::PerVertex, "Vertex"),
    ];
    if choice(ui, &mut kind, &kinds[..4 + usize::from(is_border || part.kind == PartKind::Triangles)]) {
        let usual = paint
            .as_ref()
            .map_or(Color::WHITE, |paint| paint.color_at(bounds.center(), *slot(&mut { first }, is_border)));
        let usual = Color::from(usual.to_bytes());
        let stops = paint.as_ref().and_then(Paint::gradient).map(|gradient| gradient.stops.clone());
        let stops = stops.unwrap_or_else(|| {
            vec![Stop { offset: 0.0, color: Color::hex(0xfff3b0) }, Stop { offset: 1.0, color: usual }]
        });
        let tidy = |point| ops::tidy(point, 0.01 * bounds.size().max_element().max(1e-6));
        paint = match kind {
            Kind::None => None,
            Kind::Solid => Some(Paint::Solid(usual)),
            Kind::PerVertex => Some(Paint::PerVertex)
                .inspect(|_| part.vertices_mut().for_each(|vertex| *slot(vertex, is_border) = usual)),
            Kind::Gradient(kind) => {
                let (center, half) = (bounds.center(), 0.5 * bounds.size());
                let (reach, radius) = if kind == GradientKind::Linear {
                    (Vec2::Y * half, 0.0)
                } else {
                    (Vec2::ZERO, tidy(half).max_element())
                };
                let (start, end) = (tidy(center - reach), tidy(center + reach));
                Some(Paint::Gradient(Box::new(Gradient {
                    kind,
                    start,
                    end,
                    radius,
                    transform: Affine2::IDENTITY,
                    spread: Spread::Pad,
                    stops,
                })))
            }
        };
    }
    match &mut paint {
        Some(Paint::Solid(own)) => _ = ui.horizontal_wrapped(|ui| color(ui, own, named)),
        Some(Paint::Gradient(own)) => gradient(ui, own, 0.005 * f64::from(bounds.size().max_element()), named),
        Some(Paint::PerVertex | Paint::Image(_)) => _ = ui.weak("Select vertices to colour them."),
        None => {}
    }
    *(if is_border { &mut part.style.border } else { &mut part.style.fill }) = paint;
}

fn gradient(ui: &mut Ui, gradient: &mut Gradient, speed: f64, named: Named) {
    let (offsets, mut removed) = (gradient.stops.iter().map(|stop| stop.offset).collect::<Vec<_>>(), None);
    for (index, stop) in gradient.stops.iter_mut().enumerate() {
        ui.horizontal_wrapped(|ui| {
            let room = index.checked_sub(1).map_or(0.0, |before| offsets[before])
                ..=offsets.get(index + 1).copied().unwrap_or(1.0);
            ui.add(egui::DragValue::new(&mut stop.offset).range(room).speed(0.01));
            color(ui, &mut stop.color, named);
            removed = removed
                .or((offsets.len() > 1 && ui.small_button("×").on_hover_text("Remove this stop").clicked())
                    .then_some(index));
        });
    }
    removed.map(|index| gradient.stops.remove(index));
    if ui.button("Add stop").clicked() {
        let (last, before) = (gradient.stops.len() - 1, gradient.stops[gradient.stops.len().saturating_sub(2)]);
        let middle = vecmorph::keyframes::mix(before.color, gradient.stops[last].color, 0.5).to_bytes().into();
        gradient
            .stops
            .insert(last, Stop { offset: before.offset.midpoint(gradient.stops[last].offset), color: middle });
    }
    let (is_linear, old_end) = (gradient.kind == GradientKind::Linear, gradient.end);
    let places = [
        (if is_linear { "From" } else { "Focus" }, &mut gradient.start),
        (if is_linear { "To" } else { "Centre" }, &mut gradient.end),
    ];
    for (label, place) in places {
        ui.horizontal(|ui| {
            (
                number(ui, label, &mut place.x, -1e9..=1e9, speed),
                ui.add(egui::DragValue::new(&mut place.y).speed(speed)),
            )
        });
    }
    if !is_linear {
        gradient.start += gradient.end - old_end;
        number(ui, "Radius", &mut gradient.radius, 0.0..=1e9, speed);
    }
}

fn border(ui: &mut Ui, part: &mut Part, named: Named) {
    paint(ui, part, true, named);
    let stroke = &mut part.style.stroke;
    if part.style.border.is_some() {
        number(ui, "Width", &mut stroke.width, 0.0..=1e6, 0.05);
        choice(ui, &mut stroke.units, &[(Units::Px, "Pixels"), (Units::Shape, "Shape units")]);
        choice(ui, &mut stroke.join, &[(Join::Miter, "Miter"), (Join::Round, "Round"), (Join::Bevel, "Bevel")]);
        if part.contours.iter().any(|contour| !contour.closed) {
            choice(
                ui,
                &mut stroke.cap,
                &[(Cap::Butt, "Flat ends"), (Cap::Round, "Round ends"), (Cap::Square, "Square ends")],
            );
        }
    }
}
