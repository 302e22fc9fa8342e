//! The inspector's position, size and angle, and its buttons that line things up.

use eframe::egui::{self, Ui};
use vecmorph::prelude::*;
use vecmorph::shape::Transform;

use crate::edit::Editor;
use crate::edit::model::Selection;
use crate::edit::model::motion::{self, Arrangement, Motion};
use crate::edit::model::stance::Frame;
use crate::edit::widgets::{drag, icon, named, pair, row};

const ARRANGEMENTS: [(Arrangement, [&str; 2]); 4] = [
    (Arrangement::Align(0.0), ["Align left edges", "Align top edges"]),
    (Arrangement::Align(0.5), ["Align centres", "Align middles"]),
    (Arrangement::Align(1.0), ["Align right edges", "Align bottom edges"]),
    (Arrangement::Distribute, ["Distribute across", "Distribute down"]),
];

fn paint_arrangement(painter: &egui::Painter, center: egui::Pos2, color: egui::Color32, axis: usize, how: Arrangement) {
    let bar = |from: [f32; 2], to: [f32; 2]| {
        let [from, to] = [from, to].map(|at| center + egui::vec2(at[axis], at[1 - axis]));
        painter.rect_filled(egui::Rect::from_two_pos(from, to), 0.0, color);
    };
    match how {
        Arrangement::Align(share) => {
            bar([12.0 * share - 6.5, -7.0], [12.0 * share - 5.5, 7.0]);
            for (top, length) in [(-4.0, 12.0), (1.0, 6.0)] {
                let start = (12.0 - length) * share - 6.0;
                bar([start, top], [start + length, top + 3.0]);
            }
        }
        Arrangement::Distribute => {
            [-6.0, -1.0, 4.0].into_iter().for_each(|start| bar([start, -5.0], [start + 2.0, 5.0]))
        }
    }
}

fn angle(ui: &mut Ui, name: &str, degrees: &mut f32) -> bool {
    named(ui, name, drag(degrees, -1e6..=1e6, 0.5).suffix("°").min_size([62.0, 0.0].into())).changed()
}

impl Editor {
    pub(super) fn show_place(&mut self, ui: &mut Ui) {
        let (pixel, mut motion) = (self.canvas.pixel(), None);
        let layer = self.selection.only().flatten().filter(|_| matches!(self.selection, Selection::Layers(_)));
        let old = layer.map(|group| self.shape().groups[group].transform_at(self.stance.at(self.shape(), layer)));
        let (frame, mut new) = (self.canvas.frame, old);
        let middle = frame.map_or(Vec2::ZERO, |frame| frame.to_world.transform_point2(frame.bounds.center()));
        let mut at = old.map_or(middle, |old| old.position + old.origin);
        if pair(ui, "Position", ["x", "y"], &mut at, pixel) {
            match &mut new {
                Some(new) => {
                    new.position = Vec2::select(at.cmpeq(new.position + new.origin), new.position, at - new.origin)
                }
                None => motion = Some(Motion::shift(at - middle)),
            }
        }
        if let Some(Frame { bounds, to_world }) = frame.filter(|frame| frame.bounds.size() != Vec2::ZERO) {
            let was = bounds.size() * old.map_or(Vec2::ONE, |old| old.scale.abs());
            let mut size = was;
            if pair(ui, "Size", ["Width", "Height"], &mut size, pixel) {
                let factors = (size / was).map(|factor| if factor.is_normal() { factor } else { 1.0 });
                new.iter_mut().for_each(|new| new.scale = (new.scale * factors * 1e5).round() / 1e5);
                motion = new.is_none().then(|| Motion::stretch(to_world, bounds.center(), factors));
            }
        }
        match &mut new {
            Some(new) => self.show_transform(ui, new),
            None => {
                let before = self.inspector.turned;
                if row(ui, "Turn by", |ui| angle(ui, "Turn by", &mut self.inspector.turned)) {
                    motion = Some(Motion::turn(middle, self.inspector.turned - before));
                }
            }
        }
        row(ui, "Mirror", |ui| {
            for (label, name, factors) in
                [("Across", "Mirror across", vec2(-1.0, 1.0)), ("Down", "Mirror down", vec2(1.0, -1.0))]
            {
                if named(ui, name, egui::Button::new(label)).clicked() {
                    motion = Some(Motion::stretch(Affine2::IDENTITY, middle, factors));
                }
            }
        });
        if let Some((group, new)) = layer.zip(new).filter(|_| new != old) {
            self.edit(|shape, stance, _| motion::set_transform(shape, stance, group, new));
        }
        if let Some(motion) = motion {
            self.move_selection(motion, 0.01 * pixel);
        }
        if layer.is_none() {
            self.show_arrangements(ui);
        }
    }

    fn show_transform(&mut self, ui: &mut Ui, transform: &mut Transform) {
        let mut scale = 100.0 * transform.scale;
        if pair(ui, "Scale, %", ["Scale x", "Scale y"], &mut scale, 0.5) {
            transform.scale = Vec2::select(scale.cmpeq(100.0 * transform.scale), transform.scale, scale / 100.0);
        }
        row(ui, "Angle, skew", |ui| {
            angle(ui, "Angle", &mut transform.rotation) | angle(ui, "Skew", &mut transform.skew.x)
        });
    }

    fn show_arrangements(&mut self, ui: &mut Ui) {
        let mut chosen = None;
        row(ui, "Align", |ui| {
            for (axis, (how, names)) in (0..2).flat_map(|axis| ARRANGEMENTS.map(|own| (axis, own))) {
                if icon(ui, names[axis], false, |painter, center, color| {
                    paint_arrangement(painter, center, color, axis, how)
                }) {
                    chosen = Some((axis, how));
                }
            }
        });
        let unit = 0.1 * self.canvas.pixel();
        chosen.inspect(|(axis, how)| {
            self.edit(|shape, stance, selection| motion::arrange(shape, stance, selection, *axis, *how, unit))
        });
    }

    pub fn move_selection(&mut self, motion: Motion, unit: f32) {
        let moving = self.moving();
        self.edit(|shape, stance, _| motion.apply(shape, stance, &moving, unit));
    }
}
