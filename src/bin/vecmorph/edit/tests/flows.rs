//! The main flows, through the UI.

use eframe::egui::{self, Key, Modifiers};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use vecmorph::prelude::*;
use vecmorph::shape::{Figure, PartKind};

use super::{CIRCLE, Desk, nudge};
use crate::edit::Editor;
use crate::edit::dialogs::Dialog;
use crate::edit::export::Choices;
use crate::edit::picture::Palette;

struct Session(Harness<'static, Editor>, Desk);

impl Session {
    fn new() -> Self {
        Self::at(Desk::with(include_str!("../template.toml")))
    }

    fn at(desk: Desk) -> Self {
        Self::on(desk, "art.toml")
    }

    fn on(desk: Desk, name: &str) -> Self {
        let builder =
            Harness::builder().with_size([1280.0, 720.0]).with_step_dt(1.0 / 60.0).with_accessibility_check(false);
        let mut session = Self(
            builder.build_ui_state(|ui, editor: &mut Editor| editor.show(ui), Editor::new(desk.open(name), true)),
            desk,
        );
        session.0.run_steps(3);
        session
    }

    fn figures(&self) -> Vec<Figure> {
        self.0.state().project.shape.as_ref().unwrap().points.values().cloned().collect()
    }

    fn on_screen(&self, point: [f32; 2]) -> egui::Pos2 {
        let canvas = &self.0.state().canvas;
        (canvas.area.min + canvas.camera.to_pixels(canvas.area.size()).transform_point2(point.into())).to_array().into()
    }

    fn drag_on_screen(&mut self, from: egui::Pos2, to: egui::Pos2) {
        let button = |pos, pressed| egui::Event::PointerButton {
            pos,
            button: egui::PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        };
        let moves = [from.lerp(to, 0.5), to].map(egui::Event::PointerMoved);
        for event in
            [egui::Event::PointerMoved(from), button(from, true)].into_iter().chain(moves).chain([button(to, false)])
        {
            self.0.event(event);
            self.0.step();
        }
        self.0.run_steps(2);
    }

    fn drag(&mut self, from: [f32; 2], to: [f32; 2]) {
        self.drag_on_screen(self.on_screen(from), self.on_screen(to));
    }

    /// Drags between two places in a widget, each given as shares of its size.
    fn drag_in(&mut self, label: &str, ends: [[f32; 2]; 2]) {
        let [from, to] = ends.map(|share| self.0.get_by_label(label).rect().lerp_inside(share));
        self.drag_on_screen(from, to);
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.0.key_press_modifiers(modifiers, key);
        self.0.run_steps(3);
    }

    fn click(&mut self, label: &str) {
        self.0.get_by_label(label).click();
        self.0.run_steps(3);
    }
}

#[test]
fn a_drag_is_one_step_to_undo_and_an_idle_editor_asks_for_no_frame() {
    let mut session = Session::new();
    let before = session.figures();
    session.click("Snap");
    session.drag([6.0, -6.0], [8.05, -6.95]);
    assert_eq!(session.figures()[0].parts[0].contours[0].vertices[1].at, vec2(8.0, -7.0));
    session.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(session.figures(), before);
    session.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    session.press(Modifiers::NONE, Key::ArrowRight);
    session.press(Modifiers::COMMAND, Key::S);
    assert!(session.1.read("art.toml").contains("outline = [[-6, -6], [9, -7], [6, 6], [-6, 6]]"));
    while session.0.state().pairer.is_busy() {
        session.0.step();
    }
    session.0.run_steps(60);
    assert!(!session.0.ctx.has_requested_repaint());
}

#[test]
fn a_box_selects_and_its_handles_scale_and_turn() {
    let mut session = Session::new();
    session.click("Snap");
    session.drag([-9.0, -9.0], [9.0, 9.0]);
    let frame = |session: &Session| session.0.state().canvas.frame(&session.figures()[0]).unwrap();
    let corner = frame(&session).0.max;
    session.drag(corner.into(), (corner - vec2(0.0, 8.0)).into());
    assert_eq!(session.figures()[0].parts[0].bounds(), Rect::new(-6.0, -6.0, 12.0, 4.0));
    session.drag(frame(&session).1.into(), [9.0, -4.0]);
    assert_eq!(session.figures()[0].parts[0].bounds(), Rect::new(-2.0, -10.0, 4.0, 12.0));
    session.press(Modifiers::NONE, Key::Delete);
    assert_eq!(session.figures().iter().map(|figure| figure.parts.len()).collect::<Vec<_>>(), [0, 1]);
}

#[test]
fn the_pen_starters_and_double_clicks_add_geometry() {
    let mut session = Session::new();
    (0..2).for_each(|_| session.drag([0.0, 6.0], [0.0, 6.0]));
    assert_eq!(session.figures().iter().map(Figure::vertex_count).collect::<Vec<_>>(), [5, 5]);
    session.press(Modifiers::NONE, Key::P);
    for (from, to) in
        [([-9.0, 0.0], [-9.0, 0.0]), ([0.0, -9.0], [3.0, -9.0]), ([9.0, 0.0], [9.0, 0.0]), ([-9.0, 0.0], [-9.0, 0.0])]
    {
        session.drag(from, to);
    }
    session.click("Star");
    session.drag([0.0, 0.0], [0.0, -3.0]);
    let parts = session.figures().swap_remove(0).parts;
    let summary: Vec<_> = parts.iter().map(|part| (part.kind, part.vertex_count(), part.contours[0].closed)).collect();
    assert_eq!(summary, [(PartKind::Outline, 5, true), (PartKind::Path, 3, true), (PartKind::Outline, 10, true)]);
}

#[test]
fn the_strip_captures_blends_and_moves_points_and_pins_are_saved() {
    let mut session = Session::new();
    session.press(Modifiers::NONE, Key::N);
    session.drag([6.0, 6.0], [6.0, 6.0]);
    session.drag([7.0, 0.0], [7.0, 0.0]);
    session.drag_in("Parameter strip", [[0.4, 0.5], [0.5, 0.5]]);
    session.click("Add point");
    assert!(session.figures()[1].parts[0].vertices().any(|vertex| vertex.at == vec2(6.5, 3.0)));
    session.drag_in("Parameter strip", [[0.5, 0.5], [0.255, 0.5]]);
    session.press(Modifiers::COMMAND, Key::S);
    let saved = session.1.read("art.toml");
    assert!(saved.contains("at = 0.25\n") && saved.matches("pins = { pin1 = ").count() == 2, "{saved}");
    session.click("Delete point");
    assert_eq!(session.figures().len(), 2);
}

#[test]
fn a_sound_is_added_shaped_for_one_ear_and_saved_beside_its_shape() {
    let mut session = Session::new();
    for label in ["Sound", "shot", "Left"] {
        session.click(label);
    }
    session.drag_in("Components", [[0.03, 0.3], [0.03, 0.52]]);
    session.drag_in("Loudness", [[0.9, 0.7], [0.9, 0.5]]);
    session.press(Modifiers::COMMAND, Key::S);
    let [left, right] =
        Sound::find(&Shape::load(session.1.path("art.toml")).unwrap().sound.unwrap()).unwrap().tone(0.0);
    assert_eq!([left, right].map(|side| (side.components[0].amplitude, side.loudness[1])), [(0.5, 0.5), (1.0, 0.0)]);
}

#[test]
fn an_svg_is_imported_and_a_change_on_disk_reloads_or_asks() {
    let mut session = Session::new();
    let rewrite = |session: &mut Session, width: &str| {
        let text = session.1.read("art.toml").replacen("border_width = ", &format!("border_width = {width}"), 1);
        std::fs::write(session.1.path("art.toml"), text).unwrap();
        session.0.state().touched.store(true, std::sync::atomic::Ordering::Relaxed);
        session.0.run_steps(3);
    };
    rewrite(&mut session, "1");
    assert_eq!(session.figures()[0].parts[0].style.stroke.width, 12.0);

    session.1.write("a.svg", CIRCLE);
    session.press(Modifiers::COMMAND, Key::I);
    session.0.event(egui::Event::Text(session.1.path("a.svg").display().to_string()));
    session.press(Modifiers::NONE, Key::Enter);
    rewrite(&mut session, "3");
    session.click("Keep my edits");
    session.press(Modifiers::COMMAND, Key::S);
    assert_eq!(Shape::load(session.1.path("art.toml")).unwrap().points.points().len(), 3);
}

#[test]
fn a_change_that_the_watcher_has_yet_to_tell_of_is_not_saved_over_unasked() {
    let mut session = Session::new();
    let theirs = |count: usize| format!("# Theirs, {count}\n{}", include_str!("../template.toml"));
    session.0.state_mut().watcher = Default::default();
    session.1.write("art.toml", theirs(1));
    session.press(Modifiers::COMMAND, Key::S);
    assert!(session.0.state().dialog.is_none() && **session.0.state().project.main_file().text() == theirs(1));

    session.drag([6.0, 6.0], [8.0, 8.0]);
    session.1.write("art.toml", theirs(2));
    session.press(Modifiers::COMMAND, Key::S);
    assert_eq!(session.1.read("art.toml"), theirs(2));
    session.click("Replace it with my edits");
    assert!(session.1.read("art.toml").starts_with("# Theirs, 1") && !session.0.state().project.has_unsaved_work());
}

#[test]
fn restored_work_does_not_replace_a_later_change_until_the_user_says_so() {
    let desk = Desk::with(include_str!("../template.toml"));
    nudge(&mut desk.open("art.toml"), 0, [0, 0, 0]);
    let theirs = desk.read("art.toml") + "# Later\n";
    desk.write("art.toml", &theirs);
    let mut session = Session::at(desk);
    session.0.get_by_label_contains("has changed on disk since");
    session.click("Restore it");
    assert_eq!(session.figures()[0].parts[0].contours[0].vertices[0].at, vec2(-6.0, -4.5));
    session.press(Modifiers::COMMAND, Key::S);
    assert_eq!(session.1.read("art.toml"), theirs);
    session.click("Reload it");
    assert_eq!(**session.0.state().project.main_file().text(), theirs);
}

#[test]
fn the_buttons_and_keys_that_rearrange_parts_keep_their_partners() {
    let mut session = Session::at(Desk::with(&super::partners::face(&["", ""], "")));
    session.0.get_all_by_label("Down").next().unwrap().click();
    session.0.run_steps(3);
    assert_eq!(super::partners::pairs(&session.0.state().project, 0), [(0, 0), (1, 1), (2, 2)]);
    // The part that was lowered is selected.
    session.press(Modifiers::NONE, Key::Delete);
    assert_eq!(super::partners::pairs(&session.0.state().project, 0), [(0, 0), (1, 1)]);
}

#[test]
fn the_backdrop_and_the_marks_on_it_suit_the_shape() {
    for (fill, is_pale) in [("black", true), ("white", false)] {
        let session = Session::at(Desk::with(&format!("[[point]]\npath = 'M0 0h5v5z'\nfill = '{fill}'")));
        let backdrop = session.0.state().pairer.backdrop;
        let is_pale_color = |color: Color| color.to_array()[1] > 0.5;
        assert_eq!([backdrop, Palette::on(backdrop).plain].map(is_pale_color), [is_pale, !is_pale]);
    }
}

#[test]
fn an_export_runs_beside_the_editor_can_be_cancelled_and_replaces_no_file_that_was_read() {
    let desk = Desk::with("sound = 'bell'\n[[point]]\nat = 0\nsvg = 'a.svg'\n[[point]]\nat = 1\npath = 'M0 0h5v5'");
    desk.write("a.svg", CIRCLE);
    std::fs::hard_link(desk.path("art.toml"), desk.path("art.png")).unwrap();
    let mut session = Session::at(desk);
    let start = |session: &mut Session, name: &str, frames: usize| {
        let mut choices = Choices::new(session.1.path(name).display().to_string());
        (choices.frames, choices.side_px) = (frames, 32);
        let replaces = session.1.path(name).exists();
        session.0.state_mut().dialog = Some(Dialog::Export(choices));
        session.0.run_steps(3);
        session.click(if replaces { "Replace the file that is there" } else { "Export" });
    };
    let finish = |session: &mut Session, cancels: bool| {
        while session.0.state().export.is_some() {
            session.0.query_by_label("Cancel export").filter(|_| cancels).inspect(|button| button.click());
            session.0.step();
        }
        session.0.state().status.clone()
    };
    for name in ["a.svg", "art.png"] {
        start(&mut session, name, 1);
        assert!(session.0.state().failure.as_ref().unwrap().contains("input"), "{name}");
    }
    for name in ["b.svg", "a.wav"] {
        start(&mut session, name, 1);
        assert!(finish(&mut session, false).starts_with("Exported") && session.1.path(name).exists(), "{name}");
    }
    let files = |session: &Session| std::fs::read_dir(session.1.path("")).unwrap().count();
    let before = files(&session);
    start(&mut session, "long.gif", vecmorph::limits::FRAMES / 2);
    assert!(
        finish(&mut session, true).contains("cancelled")
            && files(&session) == before
            && session.1.read("a.svg") == CIRCLE
    );
}

#[test]
fn a_sound_keeps_its_rule_of_blending_through_edits_and_saving() {
    let points = "duration = 1\n[[point]]\nat = 0\nfrequency = 110\n[[point]]\nat = 1\nfrequency = 1760\n";
    let classic = "1\n0 1 1 1 110 110 1 1 1 1 1 110 110 1 1\n1 1 1 1 1760 1760 1 1 1 1 1 1760 1760 1 1";
    for (name, text, middle_hz) in [
        ("hum.toml", points.to_owned(), 440.0),
        ("hum.toml", format!("format = 1\n{points}"), 935.0),
        ("hum.toml", format!("format = 2\nblend = 'classic'\n{points}"), 935.0),
        ("hum.txt", classic.to_owned(), 935.0),
    ] {
        let desk = Desk::with("");
        desk.write(name, &text);
        let mut session = Session::on(desk, name);
        let revision = session.0.state().project.revision;
        session.0.run_steps(3);
        assert_eq!(session.0.state().project.revision, revision);
        session.drag_in("Loudness", [[0.9, 0.7], [0.9, 0.3]]);
        session.drag_in("Parameter strip", [[0.4, 0.5], [0.5, 0.5]]);
        session.click("Add point");
        session.0.state_mut().project.save().unwrap();
        let saved = Sound::load(session.1.path("hum.toml")).unwrap();
        let [left, _] = &saved.points().points()[1].value;
        assert!((left.frequency_hz[0] * left.components[0].ratio - middle_hz).abs() < 1.0, "{text}");
        assert_eq!(saved.blending() == vecmorph::sound::Blending::Classic, middle_hz == 935.0, "{text}");
    }
}
