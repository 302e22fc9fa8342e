//! The whole editor under egui_kittest, driven only by a pointer and keys.

use eframe::egui::{self, Event, Key, Modifiers, Pos2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use vecmorph::prelude::*;
use vecmorph::shape::{Figure, Group};

use super::Desk;
use crate::edit::desktop::Desktop;
use crate::edit::{Editor, widgets};

pub struct Session(pub Harness<'static, Editor>, pub Desk);

impl Session {
    pub fn with(text: &str) -> Self {
        Self::on(Desk::with(text), "art.toml")
    }

    pub fn on(desk: Desk, name: &str) -> Self {
        let builder = Harness::builder().with_size([1280.0, 900.0]).with_step_dt(1.0 / 60.0);
        let editor =
            Editor::new(desk.open(name), Desktop { data: Some(desk.path("data")), ..Desktop::default() }, true);
        let mut session = Self(builder.build_ui_state(|ui, editor: &mut Editor| editor.show(ui), editor), desk);
        widgets::apply_theme(&session.0.ctx);
        session.0.run_steps(3);
        session
    }

    pub fn editor(&self) -> &Editor {
        self.0.state()
    }

    pub fn figures(&self) -> Vec<Figure> {
        self.editor().shape().points.values().cloned().collect()
    }

    #[track_caller]
    pub fn group(&self, id: &str) -> &Group {
        self.editor().shape().groups.iter().find(|group| group.id.as_deref() == Some(id)).unwrap()
    }

    pub fn text(&self) -> &str {
        self.editor().project.main_file().text()
    }

    pub fn on_screen(&self, point: impl Into<Vec2>) -> Pos2 {
        let canvas = &self.editor().canvas;
        (canvas.corner + canvas.to_pixels().transform_point2(point.into())).to_array().into()
    }

    pub fn send(&mut self, event: Event) {
        self.0.event(event);
        self.0.step();
    }

    pub fn button(&mut self, pos: Pos2, pressed: bool) {
        self.send(Event::PointerButton {
            pos,
            button: egui::PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        });
    }

    fn stroke(&mut self, from: Pos2, to: Pos2) {
        self.send(Event::PointerMoved(from));
        self.button(from, true);
        [from.lerp(to, 0.5), to].into_iter().for_each(|at| self.send(Event::PointerMoved(at)));
        self.button(to, false);
    }

    /// Long enough for the next click not to be a double one.
    fn rest(&mut self) {
        self.0.run_steps(2);
        self.0.input_mut().time = Some(self.0.ctx.input(|input| input.time) + 1.0);
        self.0.step();
        self.0.input_mut().time = None;
    }

    pub fn drag_on_screen(&mut self, from: Pos2, to: Pos2) {
        self.stroke(from, to);
        self.rest();
    }

    pub fn drag(&mut self, from: impl Into<Vec2>, to: impl Into<Vec2>) {
        self.drag_on_screen(self.on_screen(from), self.on_screen(to));
    }

    pub fn tap(&mut self, at: [f32; 2]) {
        self.drag(at, at);
    }

    pub fn double_tap(&mut self, at: [f32; 2]) {
        self.stroke(self.on_screen(at), self.on_screen(at));
        self.tap(at);
    }

    #[track_caller]
    pub fn rect(&self, label: &str) -> egui::Rect {
        self.0.get_all_by_label(label).last().unwrap().rect()
    }

    /// Drags between two places in a widget, each given as shares of its size.
    #[track_caller]
    pub fn drag_in(&mut self, label: &str, [from, to]: [[f32; 2]; 2]) {
        self.drag_on_screen(self.rect(label).lerp_inside(from), self.rect(label).lerp_inside(to));
    }

    /// Drags along a parameter's strip between two of its values.
    #[track_caller]
    pub fn scrub(&mut self, parameter: &str, values: [f32; 2]) {
        let line = self.rect(&format!("Strip of {parameter}")).shrink2(egui::vec2(10.0, 0.0));
        self.drag_on_screen(line.lerp_inside([values[0], 0.5]), line.lerp_inside([values[1], 0.5]));
    }

    #[track_caller]
    pub fn click(&mut self, label: &str) {
        self.drag_in(label, [[0.5; 2]; 2]);
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.0.key_press_modifiers(modifiers, key);
        self.0.run_steps(3);
    }

    pub fn key(&mut self, key: Key) {
        self.press(Modifiers::NONE, key);
    }

    /// Into whatever has the focus, and then Enter.
    pub fn write(&mut self, text: &str) {
        self.send(Event::Text(text.into()));
        self.key(Key::Enter);
    }

    #[track_caller]
    pub fn fill_in(&mut self, label: &str, text: &str) {
        self.click(label);
        self.write(text);
    }

    pub fn wait(&mut self) {
        while self.editor().canvas.picture.is_busy()
            || self.editor().export.is_some()
            || self.editor().sound.analysis.is_some()
        {
            std::thread::sleep(std::time::Duration::from_millis(2));
            self.0.step();
        }
    }
}
