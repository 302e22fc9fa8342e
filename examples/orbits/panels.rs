//! The panels: time, the list of objects, the selection, and its burns.

use vecmorph::egui::{self, Align2, Color32, RichText, Ui};
use vecmorph::prelude::Color;
use vecmorph::source::toml::Keyword;

use crate::scenario::TIME_UNITS;
use crate::sky::{burn_color, color_of};
use crate::system::{Object, System};
use crate::{Command, Orbits};

const AU: f64 = 149_597_870.7;
const CONTROLS: [[(&str, &str); 3]; 3] = [
    [("Arrows, drag", "orbit"), ("Click, [ ]", "select"), ("Space", "pause")],
    [("Shift + up, down; scroll", "zoom"), ("Backspace", "select the parent"), ("Comma, period", "warp")],
    [("F", "frame the children"), ("H", "hide the panels"), ("R", "restart")],
];

/// Its two largest units.
pub fn duration(seconds: f64) -> String {
    let Some([(large, size), (small, rest)]) = TIME_UNITS.array_windows().find(|[(_, size), _]| seconds >= *size)
    else {
        return format!("{} s", seconds.floor());
    };
    match [seconds / size, seconds % size / rest].map(f64::floor) {
        [whole, 0.0] => format!("{whole} {large}"),
        [whole, part] => format!("{whole} {large} {part} {small}"),
    }
}

fn length(km: f64) -> String {
    match km.abs() {
        f64::INFINITY => "infinite".into(),
        1e7.. => format!("{:.3} au", km / AU),
        1e3.. => format!("{km:.0} km"),
        _ => format!("{km:.2} km"),
    }
}

fn ink(color: Color) -> Color32 {
    let [red, green, blue, _] = color.to_bytes();
    Color32::from_rgb(red, green, blue)
}

fn facts<'a>(ui: &mut Ui, id: &str, rows: impl IntoIterator<Item = (&'a str, String)>) {
    egui::Grid::new(id).min_col_width(70.0).show(ui, |ui| {
        for (name, value) in rows {
            ui.label(name);
            ui.strong(value);
            ui.end_row();
        }
    });
}

pub fn show(ui: &mut Ui, orbits: &Orbits, commands: &mut Vec<Command>) {
    let Orbits { system, selected, .. } = orbits;
    let (context, height) = (ui.ctx(), ui.available_height());
    let panel = |title: &str, corner: Align2| {
        let frame = egui::Frame::window(ui.style()).fill(Color32::from_rgba_unmultiplied(12, 15, 30, 225));
        let title = RichText::new(title).size(14.0).strong();
        egui::Window::new(title)
            .anchor(corner, corner.to_sign() * -10.0)
            .resizable(false)
            .default_width(190.0)
            .frame(frame)
    };
    panel("Time", Align2::LEFT_TOP).show(context, |ui| time(ui, orbits, commands));
    panel("Controls", Align2::CENTER_BOTTOM).title_bar(false).show(context, |ui| {
        egui::Grid::new("controls").show(ui, |ui| {
            for row in CONTROLS {
                row.into_iter().for_each(|(keys, action)| _ = (ui.strong(keys), ui.label(action)));
                ui.end_row();
            }
        });
    });
    panel("Objects", Align2::LEFT_BOTTOM).show(context, |ui| {
        egui::ScrollArea::vertical().max_height(height - 230.0).min_scrolled_height(height - 230.0).show(ui, |ui| {
            ui.set_width(170.0);
            ui.spacing_mut().item_spacing.y = 0.0;
            for (object, depth) in system.tree() {
                ui.horizontal(|ui| {
                    ui.add_space(14.0 * f32::from(depth));
                    let name = RichText::new(system.name(object)).color(ink(color_of(system, object)));
                    commands.extend(
                        ui.selectable_label(object == *selected, name).clicked().then_some(Command::Select(object)),
                    );
                });
            }
        });
    });
    panel("Selection", Align2::RIGHT_TOP).show(context, |ui| {
        ui.heading(RichText::new(system.name(*selected)).color(ink(color_of(system, *selected))));
        facts(ui, "selection", selection(system, *selected));
        if let Object::Craft(index) = *selected {
            ui.separator();
            egui::ScrollArea::vertical()
                .max_height(height - 480.0)
                .min_scrolled_height(height - 480.0)
                .show(ui, |ui| burns(ui, system, index));
        }
    });
}

fn time(ui: &mut Ui, Orbits { system, warp, is_paused, frame_ms, .. }: &Orbits, commands: &mut Vec<Command>) {
    let rate = if *is_paused { "paused".into() } else { format!("{} a second", duration(crate::WARPS[*warp])) };
    let rows = [
        ("Elapsed", duration(system.time)),
        ("Warp", rate),
        ("Objects", format!("{} bodies, {} craft", system.bodies.len(), system.crafts.len())),
        ("Frames", frame_ms.map_or("-".into(), |ms| format!("{:.0} a second", 1000.0 / ms))),
    ];
    facts(ui, "time", rows);
    ui.horizontal(|ui| {
        let pause = if *is_paused { "Resume" } else { "Pause" };
        for (name, command) in [("Slower", Command::Slower), ("Faster", Command::Faster), (pause, Command::Pause)] {
            commands.extend(ui.button(name).clicked().then_some(command));
        }
    });
}

pub fn selection(system: &System, object: Object) -> Vec<(&'static str, String)> {
    let (state, mut rows) = (system.state(object), Vec::new());
    let (mass, influence, is_landed) = match object {
        Object::Body(index) => (system.bodies[index].mass, Some(system.bodies[index].influence), false),
        Object::Craft(index) => {
            let craft = &system.crafts[index];
            (craft.mass, None, craft.legs[craft.leg_at(system.time)].is_landed)
        }
    };
    rows.push(("Mass", if mass < 1e7 { format!("{mass:.0} kg") } else { format!("{mass:.3e} kg") }));
    rows.extend(influence.map(|_| ("Radius", length(system.radius(object)))));
    if let Some((parent, orbit)) = system.orbit(object) {
        let parent = &system.bodies[parent];
        rows.push((if is_landed { "Landed on" } else { "Parent" }, parent.name.clone()));
        rows.extend(["Position x", "Position y", "Position z"].into_iter().zip(state.position.to_array().map(length)));
        if !is_landed {
            rows.extend([
                ("Altitude", length(state.position.length() - parent.radius)),
                ("Speed", format!("{:.3} km/s", state.velocity.length())),
                ("Eccentricity", format!("{:.4}", orbit.eccentricity)),
                ("Semi-major axis", length(orbit.semi_major_axis())),
                ("Period", if orbit.period().is_finite() { duration(orbit.period()) } else { "none".into() }),
            ]);
        }
        rows.extend(influence.is_none().then(|| ("Parent's influence", length(parent.influence))));
    }
    rows.extend(influence.map(|influence| ("Sphere of influence", length(influence))));
    rows
}

fn burns(ui: &mut Ui, system: &System, craft: usize) {
    let craft = &system.crafts[craft];
    if craft.burns.is_empty() {
        ui.label("No burns are planned");
    }
    egui::Grid::new("burns").show(ui, |ui| {
        for burn in &craft.burns {
            let wait = burn.leg.map(|leg| craft.legs[leg].from - system.time);
            let is_done = wait.is_some_and(|wait| wait <= 0.0);
            ui.colored_label(ink(burn_color(burn.direction) * if is_done { 0.5 } else { 1.0 }), burn.direction.name());
            ui.label(format!("{:.3} km/s", burn.delta_v.length()));
            ui.label(match wait {
                _ if is_done => "done".into(),
                Some(wait) => format!("in {}", duration(wait)),
                None if craft.known_until.is_finite() => "pending".into(),
                None => "never reached".into(),
            });
            ui.end_row();
        }
    });
}
