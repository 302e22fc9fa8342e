//! The manual's two walk-throughs, from an empty file to Lottie.

use eframe::egui::{Event, Key, Modifiers};
use vecmorph::prelude::*;
use vecmorph::render::{Image, Rasterizer};

use super::Desk;
use super::session::Session;

const VIEW: Rect = Rect { min: Vec2::splat(-100.0), max: Vec2::splat(100.0) };

fn draw(session: &mut Session, tool: Key, corners: [[f32; 2]; 2], name: &str, color: &str) {
    session.key(tool);
    session.drag(corners[0], corners[1]);
    rename(session, name);
    session.fill_in("Fill colour", color);
}

fn rename(session: &mut Session, name: &str) {
    session.key(Key::F2);
    session.write(name);
}

fn add_parameter(session: &mut Session, name: &str, settings: &[&str]) {
    session.click("New parameter");
    session.write(name);
    settings.iter().for_each(|label| session.click(label));
    session.key(Key::Escape);
}

/// Exports Lottie, and reads that back.
fn export(session: &mut Session, name: &str) -> Shape {
    session.press(Modifiers::COMMAND, Key::S);
    session.press(Modifiers::COMMAND, Key::E);
    ["Format", "Format: Lottie", "Export"].into_iter().for_each(|label| session.click(label));
    session.wait();
    assert_eq!(session.editor().failure, None);
    Shape::load(session.1.path(name)).unwrap()
}

/// One pixel to the unit, over [`VIEW`].
fn picture(shape: &Shape, values: &[(&str, f32)]) -> Image {
    let (mut pose, mut scene) = (Pose::new(&Morph::new(shape.clone())), Scene::new());
    values.iter().for_each(|(name, value)| pose.jump(*name, *value).unwrap());
    scene.draw(&pose).at(-VIEW.min);
    Rasterizer::new(VIEW.size().as_uvec2()).unwrap().render(&scene).unwrap()
}

fn colors<const N: usize>(image: &Image, places: [[i32; 2]; N]) -> [String; N] {
    places.map(|[x, y]| Color::from(image.pixel((x + 100) as u32, (y + 100) as u32)).to_string())
}

#[test]
fn a_face_is_made_that_smiles_blinks_looks_around_and_waves() {
    let session = &mut Session::on(Desk::with(""), "face.toml");
    draw(session, Key::O, [[-40.0, -40.0], [40.0, 40.0]], "head", "#ffd166");
    draw(session, Key::O, [[-28.0, -22.0], [-6.0, 2.0]], "eye", "white");
    draw(session, Key::O, [[-22.0, -15.0], [-12.0, -5.0]], "pupil", "black");
    session.drag_on_screen(session.rect("Layer pupil").center(), session.rect("Layer eye").center());
    session.press(Modifiers::COMMAND, Key::M);

    add_parameter(session, "across", &["Pointer: x"]);
    add_parameter(session, "down", &["Pointer: y"]);
    for (name, ends) in [("across", [[-25.0, -10.0], [-9.0, -10.0]]), ("down", [[-17.0, -18.0], [-17.0, -2.0]])] {
        session.click(&format!("Record {name}"));
        session.drag([-17.0, -10.0], ends[1]);
        session.scrub(name, [0.2, 0.0]);
        session.drag([-17.0, -10.0], ends[0]);
    }
    add_parameter(session, "blink", &["Plays: Loop"]);
    ["Layer eye", "Record blink"].into_iter().for_each(|label| session.click(label));
    session.fill_in("Scale y", "5");
    session.scrub("blink", [0.5, 0.95]);
    session.scrub("blink", [0.0, 0.9]);
    session.click("Record blink");
    session.press(Modifiers::COMMAND, Key::D);
    session.drag([-17.0, -19.0], [17.0, -19.0]);

    session.key(Key::Escape);
    session.key(Key::P);
    session.tap([-16.0, 16.0]);
    session.drag([0.0, 16.0], [8.0, 16.0]);
    session.tap([16.0, 16.0]);
    session.key(Key::Enter);
    rename(session, "mouth");
    session.fill_in("Border colour", "black");
    session.fill_in("Border width", "4");
    add_parameter(session, "smile", &[]);
    session.click("Record smile");
    session.double_tap([8.0, 16.0]);
    session.drag([0.0, 16.0], [0.0, 27.0]);
    session.click("New state");
    session.write("happy");
    session.click("Record smile");
    (0..2).for_each(|_| session.key(Key::Escape));

    draw(session, Key::R, [[36.0, 6.0], [72.0, 16.0]], "arm", "#ff8f5e");
    session.key(Key::Y);
    session.tap([38.0, 11.0]);
    add_parameter(session, "wave", &["Plays: Bounce"]);
    session.click("Record wave");
    session.fill_in("Angle", "-90");
    session.scrub("wave", [0.3, 0.5]);
    ["Easing…", "Ease both"].into_iter().for_each(|label| session.click(label));
    session.key(Key::Escape);
    session.click("Record wave");

    let lottie = export(session, "face.json");
    let face = Shape::load(session.1.path("face.toml")).unwrap();
    let [skin, white, black, arm, none] = ["#ffd166", "#ffffff", "#000000", "#ff8f5e", "#00000000"];
    // The middle of each eye, the mouth's two places, and the hand's.
    let places = [[-17, -10], [17, -10], [0, 16], [0, 27], [68, 11], [43, -19]];
    let seen = |values: &[(&str, f32)]| colors(&picture(&face, values), places);
    assert_eq!(seen(&[]), [black, black, black, skin, arm, none], "{}", session.text());
    assert_eq!(seen(&[("smile", 1.0), ("across", 0.0)]), [white, white, skin, black, arm, none]);
    assert_eq!(seen(&[("wave", 1.0), ("down", 1.0)])[..5], [white, white, black, skin, none]);
    assert_eq!(colors(&picture(&face, &[("wave", 1.0), ("blink", 0.95)]), [[38, -20], [-17, -14]]), [arm, skin]);
    assert_eq!(colors(&picture(&face, &[("across", 1.0), ("down", 1.0)]), [[-11, -4], [-7, 0]]), [black, skin]);
    assert_eq!((&*face.states[0].name, session.text().matches("path =").count()), ("happy", 7), "{}", session.text());
    assert!(lottie.groups.iter().any(|group| group.clip.or(group.mask).is_some()) && !lottie.is_still());

    session.key(Key::Space);
    session.send(Event::PointerMoved(session.on_screen([-90.0, 0.0])));
    session.0.run_steps(20);
    assert!(session.editor().value(1) == 0.0 && session.editor().value(5) > 0.2);
}

#[test]
fn a_spinner_is_made() {
    let session = &mut Session::on(Desk::with(""), "spinner.toml");
    // A stray drag on the empty canvas changes nothing.
    session.drag([-9.0, -9.0], [9.0, 9.0]);
    session.key(Key::O);
    session.drag([-40.0, -40.0], [40.0, 40.0]);
    ["Border: Solid", "Fill: None"].into_iter().for_each(|label| session.click(label));
    session.fill_in("Border width", "10");
    session.fill_in("Trim end", "10");
    ["Settings of t", "Plays: Loop"].into_iter().for_each(|label| session.click(label));
    session.key(Key::Escape);
    session.click("Record t");
    session.fill_in("Trim end", "75");
    session.fill_in("Value of t", "1");
    session.fill_in("Angle", "360");

    let lottie = export(session, "spinner.json");
    let ink = |shape: &Shape, at: f32| {
        let figure = Morph::new(shape.clone()).figure(at);
        let points: Vec<_> =
            figure.parts.iter().flat_map(|part| &part.contours).flat_map(|own| own.flattened(0.01)).collect();
        points.windows(2).map(|pair| pair[0].at.distance(pair[1].at)).sum::<f32>()
    };
    let spinner = Shape::load(session.1.path("spinner.toml")).unwrap();
    assert_eq!(
        colors(&picture(&spinner, &[("t", 0.25)]), [[0, 40], [0, -40]]),
        ["#ffffff", "#00000000"],
        "{}",
        session.text()
    );
    assert!(
        [&spinner, &lottie]
            .map(|shape| ink(shape, 0.5) / ink(shape, 0.0))
            .iter()
            .all(|ratio| (ratio - 7.5).abs() < 0.3)
    );
}
