//! The viewer, used through its input.

use vecmorph::app::Script;

use super::*;

const WINDOW: Vec2 = vec2(1280.0, 720.0);

fn open(names: &[&str]) -> Script<Viewer> {
    let exhibits = names.iter().map(|name| Exhibit::fixed(name, vecmorph::builtin::shape(name).unwrap()));
    let mut script = Script::new(Viewer::new(exhibits.collect(), Posing::default(), None).unwrap());
    script.wait(0.1);
    script
}

fn value(viewer: &Viewer, name: &str) -> f32 {
    viewer.players[0].pose.get(name).unwrap()
}

fn place(viewer: &Viewer, control: Control) -> Rect {
    viewer.panel.as_ref().unwrap().place_of(control).unwrap()
}

fn index(viewer: &Viewer, name: &str) -> usize {
    viewer.players[0].parameters().iter().position(|parameter| parameter.name == name).unwrap()
}

#[test]
fn a_states_button_wins_over_the_pointer_until_that_comes_back() {
    let mut script = open(&["mascot"]);
    let happy = script.players[0].pose.morph().shape().states.iter().position(|state| state.name == "happy").unwrap();
    let button = place(&script, Control::State(happy)).center();
    script.click(button).wait(2.0);
    assert_eq!(["smile", "wave", "t"].map(|name| value(&script, name)), [1.0, 1.0, 0.0]);

    let frame = script.frame_of(0, WINDOW).unwrap();
    script.point(frame.center()).point([5.0, 300.0]).wait(2.0);
    assert_eq!(["smile", "wave", "look_x"].map(|name| value(&script, name)), [1.0, 0.0, 0.0]);
}

#[test]
fn a_slider_stops_what_plays_by_itself_and_its_button_starts_it_again() {
    let mut script = open(&["mascot"]);
    let blink = index(&script, "blink");
    let (row, button) = (place(&script, Control::Slider(blink)), place(&script, Control::Play(blink)));
    script.drag(Key::MouseLeft, row.min + 30.0, row.center()).wait(0.5);
    assert_eq!(value(&script, "blink"), 0.5);
    script.click(button.center()).wait(1.0);
    assert!((value(&script, "blink") - 0.76).abs() < 0.01);

    let look = place(&script, Control::Slider(index(&script, "look_x")));
    script.drag(Key::MouseLeft, look.center(), [1279.0, 0.0]).wait(1.0);
    assert_eq!(value(&script, "look_x"), 1.0);
}

#[test]
fn a_click_takes_a_toggle_from_the_bar() {
    let mut script = open(&["toggle"]);
    let middle = script.frame_of(0, WINDOW).unwrap().center();
    assert_eq!(script.click(middle).wait(2.0).at(), 1.0);
    assert_eq!(script.click(middle).wait(2.0).at(), 0.0);
    assert!((script.tap(Key::Space).wait(1.0).at() - 0.5).abs() < 0.02);
}

#[test]
fn in_the_gallery_shapes_follow_the_pointer_and_keep_their_own_pace() {
    let mut script = open(&["mascot", "spinner", "star"]);
    let middle = script.frame_of(0, WINDOW).unwrap().center();
    script.point(middle).wait(2.4);
    let [spinner, star] = [1, 2].map(|index| script.players[index].value(0));
    assert!(value(&script, "wave") == 1.0 && (spinner - 0.26).abs() < 0.01 && (star - 0.74).abs() < 0.01);
    assert!(script.tap(Key::Home).wait(0.5).players.iter().all(|player| player.value(0) == 0.0));
}

#[test]
fn each_uniform_has_a_slider_until_its_file_gives_a_new_value() {
    let fill = |red: f32| {
        let text = format!(
            "var<uniform> ink = vec3f({red:?}, 0.0, 0.0);\nfn material(surface: Surface) -> vec4f {{ return vec4f(ink, 1.0); }}"
        );
        Some(vecmorph::assets::Live::fixed(Material::from_wgsl(&text).unwrap()))
    };
    let square = Shape::filled_path("M0 0H9V9H0Z", Color::WHITE).unwrap();
    let mut script = Script::new(Viewer::new(vec![Exhibit::fixed("", square)], Posing::default(), None).unwrap());
    script.exhibits[0].material = fill(1.0);
    script.wait(0.1);
    let row = place(&script, Control::Knob(2));
    assert_eq!(script.knobs.all[2].label, "material.ink.b");
    script.drag(Key::MouseLeft, row.center(), [1279.0, 0.0]);
    assert_eq!(script.picture().unwrap().pixel(500, 300), [255, 0, 255, 255]);
    script.exhibits[0].material = fill(0.2);
    assert_eq!(script.wait(0.1).picture().unwrap().pixel(500, 300), [51, 0, 0, 255]);
}
