//! The main flows, through the UI.

use eframe::egui::{self, Key, Modifiers};
use egui_kittest::kittest::Queryable;
use vecmorph::prelude::*;
use vecmorph::shape::{Figure, PartKind};

use super::session::Session;
use super::{CIRCLE, Desk, SQUARE, nudge};
use crate::edit::Editor;
use crate::edit::canvas::Palette;
use crate::edit::dialogs::Dialog;
use crate::edit::export::Choices;

#[test]
fn a_drag_is_one_step_to_undo_and_an_idle_editor_asks_for_no_frame() {
    let mut session = Session::with(SQUARE);
    let before = session.figures();
    session.click("Snap");
    session.drag([6.0, -6.0], [8.05, -6.95]);
    assert_eq!(session.figures()[0].parts[0].contours[0].vertices[1].at, vec2(8.0, -7.0));
    session.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(session.figures(), before);
    session.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    session.key(Key::ArrowRight);
    session.press(Modifiers::COMMAND, Key::S);
    let moved = format!("outline = [[-6, -6], [{}, -7], [6, 6], [-6, 6]]", 8.0 + session.editor().canvas.grid_step());
    assert!(session.1.read("art.toml").contains(&moved), "{}", session.text());
    session.wait();
    session.0.run_steps(60);
    assert!(!session.0.ctx.has_requested_repaint());
}

#[test]
fn a_box_selects_and_its_handles_scale_and_turn() {
    let mut session = Session::with(SQUARE);
    session.click("Snap");
    session.drag([-9.0, -9.0], [9.0, 9.0]);
    let frame =
        |session: &Session| session.editor().canvas.frame_handles(session.editor().canvas.frame.unwrap()).unwrap();
    let corner = frame(&session).0.into_iter().fold(Vec2::MIN, Vec2::max);
    session.drag(corner, corner - vec2(0.0, 8.0));
    assert_eq!(session.figures()[0].parts[0].bounds(), Rect::new(-6.0, -6.0, 12.0, 4.0));
    session.drag(frame(&session).1[1], [9.0, -4.0]);
    assert_eq!(session.figures()[0].parts[0].bounds(), Rect::new(-2.0, -10.0, 4.0, 12.0));
    session.key(Key::Delete);
    assert_eq!(session.figures().iter().map(|figure| figure.parts.len()).collect::<Vec<_>>(), [0, 1]);
}

#[test]
fn the_pen_starters_and_double_clicks_add_geometry() {
    let mut session = Session::with(SQUARE);
    session.double_tap([0.0, 6.0]);
    assert_eq!(session.figures().iter().map(Figure::vertex_count).collect::<Vec<_>>(), [5, 5]);
    session.key(Key::P);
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
    let mut session = Session::with(SQUARE);
    session.key(Key::N);
    session.drag([6.0, 6.0], [6.0, 6.0]);
    session.drag([7.0, 0.0], [7.0, 0.0]);
    session.scrub("t", [0.4, 0.5]);
    session.click("Add keyframe");
    assert!(session.figures()[1].parts[0].vertices().any(|vertex| vertex.at == vec2(6.5, 3.0)));
    session.scrub("t", [0.5, 0.25]);
    session.press(Modifiers::COMMAND, Key::S);
    let saved = session.1.read("art.toml");
    assert!(saved.contains("at = 0.25\n") && saved.matches("pins = { pin1 = ").count() == 2, "{saved}");
    session.click("Delete keyframe");
    assert_eq!(session.figures().len(), 2);
}

#[test]
fn a_sound_is_added_shaped_for_one_ear_and_saved_beside_its_shape() {
    let mut session = Session::with(SQUARE);
    for label in ["Sound", "shot", "Side: Left"] {
        session.click(label);
    }
    session.drag_in("Components", [[0.03, 0.3], [0.03, 0.525]]);
    session.drag_in("Loudness", [[0.9, 0.7], [0.9, 0.5]]);
    session.press(Modifiers::COMMAND, Key::S);
    let [left, right] =
        Sound::find(&Shape::load(session.1.path("art.toml")).unwrap().sound.unwrap()).unwrap().tone(0.0);
    assert_eq!([left, right].map(|side| (side.components[0].amplitude, side.loudness[1])), [(0.5, 0.5), (1.0, 0.0)]);
}

#[test]
fn an_svg_is_imported_and_a_change_on_disk_reloads_or_asks() {
    let mut session = Session::with(SQUARE);
    let rewrite = |session: &mut Session, width: &str| {
        let text = session.1.read("art.toml").replacen("border_width = ", &format!("border_width = {width}"), 1);
        std::fs::write(session.1.path("art.toml"), text).unwrap();
        session.editor().watch.touched.store(true, std::sync::atomic::Ordering::Relaxed);
        session.0.run_steps(3);
    };
    rewrite(&mut session, "1");
    assert_eq!(session.figures()[0].parts[0].style.stroke.width, 12.0);

    session.1.write("a.svg", CIRCLE);
    session.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::I);
    session.0.event(egui::Event::Text(session.1.path("a.svg").display().to_string()));
    session.key(Key::Enter);
    rewrite(&mut session, "3");
    session.click("Keep my edits");
    session.press(Modifiers::COMMAND, Key::S);
    assert_eq!(Shape::load(session.1.path("art.toml")).unwrap().points.points().len(), 3);
}

#[test]
fn a_change_that_the_watcher_has_yet_to_tell_of_is_not_saved_over_unasked() {
    let mut session = Session::with(SQUARE);
    let theirs = |count: usize| format!("# Theirs, {count}\n{}", SQUARE);
    session.0.state_mut().watch.watcher = Default::default();
    session.1.write("art.toml", theirs(1));
    session.press(Modifiers::COMMAND, Key::S);
    assert!(session.editor().dialog.is_none() && **session.editor().project.main_file().text() == theirs(1));

    session.drag([6.0, 6.0], [8.0, 8.0]);
    session.1.write("art.toml", theirs(2));
    session.press(Modifiers::COMMAND, Key::S);
    assert_eq!(session.1.read("art.toml"), theirs(2));
    session.click("Replace it with my edits");
    assert!(session.1.read("art.toml").starts_with("# Theirs, 1") && !session.editor().project.has_unsaved_work());
}

#[test]
fn restored_work_does_not_replace_a_later_change_until_the_user_says_so() {
    let desk = Desk::with(SQUARE);
    nudge(&mut desk.open("art.toml"), 0, [0, 0, 0]);
    let theirs = desk.read("art.toml") + "# Later\n";
    desk.write("art.toml", &theirs);
    let mut session = Session::on(desk, "art.toml");
    session.0.get_by_label_contains("has changed on disk since");
    session.click("Restore it");
    assert_eq!(session.figures()[0].parts[0].contours[0].vertices[0].at, vec2(-6.0, -4.5));
    session.press(Modifiers::COMMAND, Key::S);
    assert_eq!(session.1.read("art.toml"), theirs);
    session.click("Reload it");
    assert_eq!(**session.editor().project.main_file().text(), theirs);
}

#[test]
fn the_buttons_and_keys_that_rearrange_parts_keep_their_partners() {
    let mut session = Session::with(&super::partners::face(&["", ""], ""));
    session.0.get_all_by_label("Down").next().unwrap().click();
    session.0.run_steps(3);
    assert_eq!(super::partners::pairs(&session.editor().project, 0), [(0, 0), (1, 1), (2, 2)]);
    // The part that was lowered is selected.
    session.key(Key::Delete);
    assert_eq!(super::partners::pairs(&session.editor().project, 0), [(0, 0), (1, 1)]);
}

#[test]
fn the_backdrop_and_the_marks_on_it_suit_the_shape() {
    for (fill, is_pale) in [("black", true), ("white", false)] {
        let session = Session::with(&format!("[[point]]\npath = 'M0 0h5v5z'\nfill = '{fill}'"));
        let backdrop = session.editor().canvas.backdrop;
        let is_pale_color = |color: Color| color.to_array()[1] > 0.5;
        assert_eq!([backdrop, Palette::on(backdrop).plain].map(is_pale_color), [is_pale, !is_pale]);
    }
}

#[test]
fn an_export_runs_beside_the_editor_can_be_cancelled_and_replaces_no_file_that_was_read() {
    let desk = Desk::with("sound = 'bell'\n[[point]]\nat = 0\nsvg = 'a.svg'\n[[point]]\nat = 1\npath = 'M0 0h5v5'");
    desk.write("a.svg", CIRCLE);
    std::fs::hard_link(desk.path("art.toml"), desk.path("art.png")).unwrap();
    let mut session = Session::on(desk, "art.toml");
    let start = |session: &mut Session, name: &str, frames: usize| {
        let mut choices = Choices::new(session.editor());
        choices.path = session.1.path(name).display().to_string();
        (choices.export.frames, choices.export.size) = (Some(frames), Some([32; 2].into()));
        let replaces = session.1.path(name).exists();
        session.0.state_mut().dialog = Some(Dialog::Export(choices.into()));
        session.0.run_steps(3);
        session.click(if replaces { "Replace the file that is there" } else { "Export" });
    };
    let finish = |session: &mut Session, cancels: bool| {
        while session.editor().export.is_some() {
            session.0.query_by_label("Cancel export").filter(|_| cancels).inspect(|button| button.click());
            session.0.step();
        }
        session.editor().status.clone()
    };
    for name in ["a.svg", "art.png"] {
        start(&mut session, name, 1);
        assert!(session.editor().failure.as_ref().unwrap().contains("input"), "{name}");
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
        let revision = session.editor().project.revision;
        session.0.run_steps(3);
        assert_eq!(session.editor().project.revision, revision);
        session.drag_in("Loudness", [[0.9, 0.7], [0.9, 0.3]]);
        session.scrub("t", [0.4, 0.5]);
        session.click("Add keyframe");
        session.0.state_mut().project.save().unwrap();
        let saved = Sound::load(session.1.path("hum.toml")).unwrap();
        let [left, _] = &saved.points().points()[1].value;
        assert!((left.frequency_hz[0] * left.components[0].ratio - middle_hz).abs() < 1.0, "{text}");
        assert_eq!(saved.blending() == vecmorph::sound::Blending::Classic, middle_hz == 935.0, "{text}");
    }
}

const TWO: &str = "[[group]]\nid = 'low'\npath = 'M0 0h20v20h-20z'\nfill = 'red'\n\n[[group]]\nid = 'high'\npath = 'M10 10h30v6h-30z'\nfill = 'blue'\n";

fn bounds(session: &Session, id: &str) -> Rect {
    let Editor { stance, .. } = session.editor();
    let group = session.editor().shape().groups.iter().position(|group| group.id.as_deref() == Some(id)).unwrap();
    let bounds = stance.bounds(session.editor().shape(), group, Affine2::IDENTITY);
    Rect { min: bounds.min.round(), max: bounds.max.round() }
}

#[test]
fn a_click_takes_the_topmost_layer_that_is_neither_locked_nor_hidden() {
    let mut session = Session::with(TWO);
    // The lower one's edge runs under this place.
    let picked = |session: &mut Session| {
        session.key(Key::Escape);
        session.tap([19.9, 13.0]);
        session.editor().selection.only().flatten()
    };
    assert_eq!(picked(&mut session), Some(1));
    session.click("Lock high");
    assert_eq!(picked(&mut session), Some(0));
    session.click("Hide low");
    assert!(picked(&mut session).is_none() && session.group("low").hidden);
}

#[test]
fn layers_are_dragged_into_order_and_into_a_parent_without_moving() {
    let mut session = Session::with(&TWO.replace("fill = 'red'", "fill = 'red'\nscale = 2\nrotation = 90"));
    let drop_on = |session: &mut Session, share| {
        session.drag_on_screen(session.rect("Layer high").center(), session.rect("Layer low").lerp_inside([0.5, share]))
    };
    drop_on(&mut session, 0.9);
    assert!(session.text().find("'high'") < session.text().find("'low'"));
    drop_on(&mut session, 0.5);
    assert_eq!((session.group("high").parent, bounds(&session, "high")), (Some(0), Rect::new(10.0, 10.0, 30.0, 6.0)));
}

#[test]
fn numbers_place_a_layer_and_buttons_line_layers_up() {
    let mut session = Session::with(&format!("{TWO}[[group]]\nid = 'far'\npath = 'M90 0h10v4h-10z'"));
    session.click("Layer low");
    [("Width", "10"), ("y", "5")].into_iter().for_each(|(name, text)| session.fill_in(name, text));
    assert_eq!(bounds(&session, "low"), Rect::new(0.0, 5.0, 10.0, 20.0));
    session.press(Modifiers::COMMAND, Key::A);
    ["Align bottom edges", "Distribute across"].into_iter().for_each(|label| session.click(label));
    assert_eq!(
        [bounds(&session, "high"), bounds(&session, "far")],
        [Rect::new(35.0, 19.0, 30.0, 6.0), Rect::new(90.0, 21.0, 10.0, 4.0)]
    );
}

#[test]
fn words_stay_words_a_line_is_continued_and_a_gradient_is_dragged() {
    let mut session = Session::with(
        "[[group]]\nid = 'line'\npath = 'M0 0 H20'\nborder = { linear = [5, 0, 15, 0], stops = [[0, 'red'], [1, 'blue']] }",
    );
    session.click("Snap");
    session.click("Layer line");
    session.drag([15.0, 0.0], [15.0, 5.0]);
    session.key(Key::P);
    [[20.0, 0.0], [20.0, 8.0]].into_iter().for_each(|at| session.tap(at));
    session.key(Key::Enter);
    session.key(Key::T);
    session.tap([2.0, -4.0]);
    session.write("Hi \"you\"");
    session.key(Key::ArrowDown);
    for wanted in ["linear = [5, 0, 15, 5]", "M0 0 L20 0 L20 8", "text = 'Hi \"you\"'", "position = [2, -3"] {
        assert!(session.text().contains(wanted), "{}", session.text());
    }
}

#[test]
fn a_line_whose_path_is_deleted_under_the_pen_becomes_a_path_of_its_own() {
    let mut session = Session::with("[[group]]\nid = 'line'\npath = 'M0 0 H20'");
    session.click("Layer line");
    session.key(Key::P);
    [[20.0, 0.0], [20.0, 8.0]].into_iter().for_each(|at| session.tap(at));
    [Key::Delete, Key::Enter].into_iter().for_each(|key| session.key(key));
    assert_eq!((session.editor().shape().groups.len(), bounds(&session, "path")), (1, Rect::new(20.0, 0.0, 0.0, 8.0)));
}

#[test]
fn an_automatic_pair_is_dragged_to_another_partner() {
    let mut session =
        Session::with("[[point]]\nat = 0\npath = 'M0 0H10V10H0Z'\n[[point]]\nat = 1\npath = 'M-3 -3H13V13H-3Z'");
    session.click("Pairs");
    session.drag([13.0, -3.0], [13.0, 13.0]);
    assert!(["pin1 = [10, 0]", "pin1 = [13, 13]"].iter().all(|pin| session.text().contains(pin)), "{}", session.text());
}

#[test]
fn the_clipboard_takes_svg_out_and_in_and_keeps_keyframes_within_the_editor() {
    let mut session = Session::with(super::groups::BY_HAND);
    session.click("Layer arm");
    session.0.event(egui::Event::Copy);
    session.0.step();
    let copied = session.editor().desktop.copied.clone().unwrap().0;
    assert!(session.0.output().platform_output.commands.contains(&egui::OutputCommand::CopyText(copied.clone())));
    session.send(egui::Event::Paste(copied.clone()));
    assert_eq!(session.group("arm-2").channels, session.group("arm").channels);
    session.send(egui::Event::Paste(copied.replace("<svg", "<svg class='theirs'")));
    assert!(!bounds(&session, "drawing").is_empty());
    session.send(egui::Event::Paste("words".into()));
    assert!(session.editor().failure.as_ref().unwrap().contains("no SVG"));
}

#[test]
fn opening_asks_about_unsaved_work_and_recent_files_are_offered() {
    let mut session = Session::with(TWO);
    session.1.write("other.toml", SQUARE);
    session.drag([5.0, 5.0], [8.0, 8.0]);
    session.press(Modifiers::COMMAND, Key::O);
    session.write(&session.1.path("other.toml").display().to_string());
    session.click("Save");
    assert!(session.1.read("art.toml").contains("position") && session.text() == SQUARE);
    session.click("File");
    session.0.get_by_label_contains("Open recent").click();
    session.0.run_steps(3);
    session.click(&session.1.path("art.toml").canonicalize().unwrap().display().to_string());
    assert!(session.text().contains("position"));
}

#[test]
fn escape_in_a_picker_the_sound_tab_and_no_fill_leave_all_else_alone() {
    let mut session = Session::with("[[point]]\npath = 'M0 0h9v9z'\nfill = 'red'\n");
    session.tap([7.0, 2.0]);
    session.click("Fill colour picker");
    session.drag_in("Hue", [[0.2, 0.5], [0.5, 0.5]]);
    assert!(session.text().contains("#00ffff"), "{}", session.text());
    session.key(Key::Escape);
    assert!(!session.editor().selection.is_empty());
    session.send(egui::Event::PointerMoved(session.on_screen([1.0, 1.0])));
    session.send(egui::Event::Zoom(2.0));
    let camera = session.editor().canvas.camera;
    ["Sound", "Shape", "Fill: None", "Fill: Solid"].into_iter().for_each(|label| session.click(label));
    assert!(session.editor().canvas.camera == camera && !session.text().contains("border"), "{}", session.text());
}

#[test]
fn a_heavy_shape_is_edited_when_the_pointer_lets_go() {
    let part =
        |index| format!("[[point.part]]\npath = 'M{} {}h1v1h-1z'\nfill = 'red'\n", 2 * (index % 25), 2 * (index / 25));
    let mut session = Session::with(&("[[point]]\n".to_owned() + &(0..600).map(part).collect::<String>()));
    session.click("Snap");
    session.press(Modifiers::COMMAND, Key::A);
    session.drag([10.0, 10.0], [10.0, 20.0]);
    session.wait();
    assert_eq!(session.figures()[0].parts[599].bounds(), Rect::new(48.0, 56.0, 1.0, 1.0));
}

#[test]
fn a_recording_becomes_the_sound_which_is_shaped_and_played() {
    let mut session = Session::with(SQUARE);
    Sound::from_toml("duration = 0.3\n[[point]]\nfrequency = 330")
        .unwrap()
        .cue()
        .save_wav(session.1.path("a.wav"), 22_050)
        .unwrap();
    session.press(Modifiers::COMMAND, Key::I);
    session.write(&session.1.path("a.wav").display().to_string());
    session.wait();
    session.0.run_steps(3);
    session.drag_in("Envelope", [[0.97, 0.3], [0.5, 0.3]]);
    session.drag_in("The component over time", [[0.5, 0.6], [0.5, 0.95]]);
    session.click("Vibrato");
    session.0.key_down(Key::H);
    session.0.run_steps(2);
    assert!(session.editor().sound.monitor.notes.keys().eq(&[69]));
    session.0.key_up(Key::H);
    session.press(Modifiers::COMMAND, Key::S);
    let [left, _] = Sound::load(session.1.path("art-sound.toml")).unwrap().points().points()[0].value.clone();
    assert!((left.frequency_hz[0] - 330.0).abs() < 1.0 && (left.envelope.release - 0.15).abs() < 0.02, "{left:?}");
    assert!(left.vibrato.is_some() && left.components[0].course.loudness.at(0.15).unwrap() < 0.1, "{left:?}");
    assert!(session.editor().sound.monitor.notes.is_empty());
}
