//! The dark boards that a sound is drawn and dragged on.

use eframe::egui::{self, Pos2, Rect, Sense, Ui};
use vecmorph::sound::{Curve, Envelope};

use crate::edit::widgets::{ACCENT, COOL, drag, named, to_egui};

/// The Hz that the boards reach from and to.
const FREQUENCIES: [f64; 2] = [20.0, 16_000.0];
pub const HEIGHT: f32 = 96.0;
const GRASP: f32 = 9.0;

pub fn share_of_hz(hz: f64) -> f64 {
    (hz / FREQUENCIES[0]).log(FREQUENCIES[1] / FREQUENCIES[0])
}

pub fn hz_of_share(share: f64) -> f64 {
    (FREQUENCIES[0] * (FREQUENCIES[1] / FREQUENCIES[0]).powf(share)).round()
}

pub fn hundredths(number: f64) -> f64 {
    (number * 100.0).round() / 100.0
}

pub fn board(ui: &mut Ui, name: &str, size: egui::Vec2) -> (egui::Response, egui::Painter) {
    let (response, painter) = ui.allocate_painter(size, Sense::click_and_drag());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, name));
    painter.rect_filled(response.rect, 4.0, ui.visuals().extreme_bg_color);
    painter.text(
        response.rect.min + egui::vec2(8.0, 5.0),
        egui::Align2::LEFT_TOP,
        name,
        egui::FontId::proportional(12.0),
        ui.visuals().text_color(),
    );
    (response, painter)
}

pub fn height_of(area: Rect, y: f32) -> f64 {
    f64::from((area.bottom() - y) / area.height()).clamp(0.0, 1.0)
}

/// The place with those shares of the way across and up.
pub fn place(area: Rect, across: f64, up: f64) -> Pos2 {
    area.lerp_inside([across as f32, 1.0 - up.clamp(0.0, 1.0) as f32])
}

fn seconds_at(area: Rect, x: f32, duration: f64) -> f64 {
    (f64::from((x - area.left()) / area.width()).clamp(0.0, 1.0) * duration * 1e3).round() / 1e3
}

/// Which of `dots` the pointer took hold of, if it is down: the nearest, if that is within `reach`.
fn held(ui: &Ui, response: &egui::Response, dots: &[Pos2], reach: f32) -> Option<(Option<usize>, Pos2)> {
    let pointer = response.interact_pointer_pos()?;
    if ui.input(|input| input.pointer.any_pressed()) {
        let nearest = (0..dots.len()).min_by(|a, b| dots[*a].distance(pointer).total_cmp(&dots[*b].distance(pointer)));
        ui.data_mut(|data| data.insert_temp(response.id, nearest.filter(|own| dots[*own].distance(pointer) <= reach)));
    }
    Some((
        ui.data(|data| data.get_temp::<Option<usize>>(response.id)).flatten().filter(|own| *own < dots.len()),
        pointer,
    ))
}

fn paint(painter: &egui::Painter, line: Vec<Pos2>, dots: &[Pos2]) {
    painter.line(line, egui::Stroke::new(2.0, to_egui(COOL)));
    dots.iter()
        .for_each(|dot| _ = painter.circle_filled(*dot, if dots.len() > 12 { 2.5 } else { 5.0 }, to_egui(ACCENT)));
}

/// A line from a start to an end, each of which can be dragged up and down.
pub fn glide(
    ui: &mut Ui,
    name: &str,
    width: f32,
    ends: &mut [f64; 2],
    to_share: fn(f64) -> f64,
    from_share: fn(f64) -> f64,
) {
    let (response, painter) = board(ui, name, egui::vec2(width, HEIGHT));
    let area = response.rect.shrink(16.0);
    if let Some(pointer) = response.interact_pointer_pos() {
        let origin = ui.input(|input| input.pointer.press_origin()).unwrap_or(pointer);
        ends[usize::from(origin.x > area.center().x)] = from_share(height_of(area, pointer.y));
    }
    let dots = [0, 1].map(|end| place(area, end as f64, to_share(ends[end])));
    paint(&painter, dots.into(), &dots);
    ui.horizontal(|ui| {
        for (end, label) in ends.iter_mut().zip(["from", "to"]) {
            let speed = 0.003 * end.abs().max(1.0);
            named(ui, &format!("{name} {label}"), drag(end, 0.0..=1e6, speed).prefix(format!("{label} ")));
        }
    });
}

/// With a dot at the end of the attack, at the end of the decay and at the start of the release.
pub fn envelope(ui: &mut Ui, width: f32, own: &mut Envelope, duration: f64) {
    let (response, painter) = board(ui, "Envelope", egui::vec2(width, HEIGHT));
    let area = response.rect.shrink2(egui::vec2(12.0, 8.0)).with_min_y(response.rect.top() + 26.0);
    let dots = |own: &Envelope| {
        let corners = [(own.attack, 1.0), (own.attack + own.decay, own.sustain), (duration - own.release, own.sustain)];
        let mut dots = corners.map(|(seconds, level)| place(area, (seconds / duration).clamp(0.0, 1.0), level));
        // With no decay it would hide under the first.
        dots[1].x = dots[1].x.max(dots[0].x + 1.5 * GRASP);
        dots
    };
    if let Some((Some(dot), pointer)) = held(ui, &response, &dots(own), f32::INFINITY) {
        let (seconds, rounded) =
            (seconds_at(area, pointer.x, duration), |seconds: f64| (seconds.max(0.0) * 1e3).round() / 1e3);
        match dot {
            0 => own.attack = seconds,
            1 => (own.decay, own.sustain) = (rounded(seconds - own.attack), hundredths(height_of(area, pointer.y))),
            _ => own.release = rounded(duration - seconds),
        }
    }
    let level = |seconds: f64| {
        own.level(seconds.min(duration - own.release)) * ((duration - seconds) / own.release.max(1e-9)).min(1.0).powi(3)
    };
    paint(
        &painter,
        (0..=200)
            .map(|step| f64::from(step) / 200.0)
            .map(|share| place(area, share, level(share * duration)))
            .collect(),
        &dots(own),
    );
    ui.horizontal(|ui| {
        let stages = [
            ("Attack", &mut own.attack, 600.0),
            ("Decay", &mut own.decay, 600.0),
            ("Sustain", &mut own.sustain, 1.0),
            ("Release", &mut own.release, 600.0),
        ];
        for (name, value, most) in stages {
            named(ui, name, drag(value, 0.0..=most, 0.002).max_decimals(3).prefix(format!("{} ", &name[..1])));
        }
    });
}

/// A loudness over time. A click adds a corner, a drag moves one, and a right click takes one away.
pub fn curve(ui: &mut Ui, name: &str, size: egui::Vec2, curve: &mut Curve, duration: f64) {
    let (response, painter) = board(ui, name, size);
    let (area, mut corners) =
        (response.rect.shrink(10.0).with_min_y(response.rect.top() + 26.0), curve.corners().to_vec());
    let top = corners.iter().map(|corner| corner[1]).fold(1.0, f64::max);
    let dots = |corners: &[[f64; 2]]| {
        Vec::from_iter(corners.iter().map(|[time, value]| place(area, (time / duration).min(1.0), value / top)))
    };
    if let Some((dot, pointer)) = held(ui, &response, &dots(&corners), GRASP) {
        let new = [seconds_at(area, pointer.x, duration), hundredths(top * height_of(area, pointer.y))];
        let is_primary = ui.input(|input| input.pointer.primary_down());
        match dot {
            Some(dot) if response.secondary_clicked() => _ = corners.remove(dot),
            Some(dot) if is_primary => {
                let (earliest, latest) = (
                    corners[..dot].last().map_or(0.0, |own| own[0]),
                    corners.get(dot + 1).map_or(f64::MAX, |own| own[0]),
                );
                corners[dot] = [new[0].clamp(earliest, latest), new[1]];
            }
            None if is_primary => {
                corners.extend((corners.is_empty() && new[0] > 0.0).then_some([0.0, 1.0]));
                let index = corners.partition_point(|corner| corner[0] <= new[0]);
                corners.insert(index, new);
                ui.data_mut(|data| data.insert_temp(response.id, Some(index)));
            }
            _ => {}
        }
        *curve = Curve::new(corners);
    }
    let (dots, end) =
        (dots(curve.corners()), |share: f64| place(area, share, curve.at(share * duration).unwrap_or(1.0) / top));
    paint(&painter, [end(0.0)].into_iter().chain(dots.iter().copied()).chain([end(1.0)]).collect(), &dots);
    response.on_hover_text("Click to add a corner, and right-click to remove one");
}
