//! Exported SVG files, played by a small SMIL evaluator, drawn by resvg and held against the rasteriser.

use std::ops::ControlFlow;

use resvg::usvg::roxmltree::{Document, Node};
use vecmorph::builtin;
use vecmorph::export::{Animation, Export, Timeline};
use vecmorph::keyframes::mix;
use vecmorph::prelude::*;
use vecmorph::render::Image;

use crate::export_samples::{GROUND, PAGE, assert_alike, builtins, framed, group, on_ground, samples, turning_icon};
use crate::support::*;
use crate::svg::resvg_picture;

/// The text around the numbers of a value, and those numbers.
fn split(value: &str) -> (Vec<&str>, Vec<f32>) {
    let is_numeric = |letter: char| letter.is_ascii_digit() || ".-".contains(letter);
    let chunks = value.as_bytes().chunk_by(|a, b| is_numeric(*a as char) == is_numeric(*b as char));
    let (mut texts, mut numbers) = (vec![""], Vec::new());
    for chunk in chunks.map(|chunk| str::from_utf8(chunk).unwrap()) {
        if chunk.starts_with(is_numeric) {
            numbers.push(chunk.parse().unwrap());
            texts.push("");
        } else {
            *texts.last_mut().unwrap() = chunk;
        }
    }
    (texts, numbers)
}

/// What an animation gives at a `share` of its length. It checks what SMIL demands of it.
fn value_at(animation: Node, share: f32) -> String {
    let list = |name| animation.attribute(name).unwrap_or("0;1").split(';');
    let (values, times): (Vec<_>, Vec<f32>) =
        (list("values").collect(), list("keyTimes").map(|time| time.parse().unwrap()).collect());
    assert!(values.len() == times.len() && times[0] == 0.0 && times.is_sorted(), "{times:?}");
    let index = times.partition_point(|time| *time <= share) - 1;
    if animation.attribute("calcMode") == Some("discrete") {
        return values[index].into();
    }
    assert_eq!(times.last(), Some(&1.0));
    let ((texts, from), (next_texts, to)) = (split(values[index]), split(values[index + 1]));
    assert_eq!(texts, next_texts);
    let weight = (share - times[index]) / (times[index + 1] - times[index]);
    let numbers = from.iter().zip(to).map(|(from, to)| mix(*from, to, weight).to_string()).chain([String::new()]);
    texts.iter().zip(numbers).map(|(text, number)| format!("{text}{number}")).collect()
}

/// `node` as it is at a `share` of the animation, with nothing left to animate.
fn frozen(node: Node, share: f32) -> String {
    let mut attributes: std::collections::BTreeMap<_, _> =
        node.attributes().map(|attribute| (attribute.name(), attribute.value().to_string())).collect();
    let mut children = String::new();
    for child in node.children().filter(Node::is_element) {
        let Some(name) = child.attribute("attributeName") else {
            children += &frozen(child, share);
            continue;
        };
        let (own, value) = (attributes.entry(name).or_default(), value_at(child, share));
        *own = match (child.attribute("type"), child.attribute("additive")) {
            (Some(function), Some("sum")) => format!("{own} {function}({value})"),
            (Some(function), _) => format!("{function}({value})"),
            _ => value,
        };
    }
    let attributes: String = attributes.iter().map(|(name, value)| format!(" {name}='{value}'")).collect();
    let tag = node.tag_name().name();
    let namespace = if tag == "svg" { " xmlns='http://www.w3.org/2000/svg'" } else { "" };
    format!("<{tag}{namespace}{attributes}>{children}</{tag}>")
}

fn played(svg: &Document, share: f32) -> Image {
    resvg_picture(&frozen(svg.root_element(), share))
}

fn exported(morph: &Morph, export: Export) -> String {
    let folder = Folder::new();
    on_ground(morph, export).save(morph, folder.path("out.svg"), |_| ControlFlow::Continue(())).unwrap();
    std::fs::read_to_string(folder.path("out.svg")).unwrap()
}

/// Plays a morph of so many `frames` forwards, and looks at some `times`, in frames.
#[track_caller]
fn assert_plays(name: &str, morph: &Morph, frames: usize, times: &[f32], most_unlike: usize, most_mean: f32) {
    let (text, timeline) =
        (exported(morph, Export { frames: Some(frames), ..Export::default() }), Timeline::forward(frames));
    let svg = Document::parse(&text).unwrap();
    for &time in times {
        let wanted = framed(morph, &timeline, time);
        assert_alike(&played(&svg, time / frames as f32), &wanted, most_unlike, most_mean, format!("{name} at {time}"));
    }
}

#[test]
fn each_built_in_shape_is_drawn_as_the_rasteriser_draws_it() {
    for (name, morph) in builtins() {
        let got = resvg_picture(&exported(&morph, Export { at: Some(0.6), ..Export::default() }));
        assert_alike(&got, &framed(&morph, &Timeline::still(0.6), 0.0), 60, 1.5, format!("{name} still"));
    }
}

#[test]
fn each_built_in_shape_plays_as_the_rasteriser_draws_it() {
    for (name, morph) in builtins() {
        // Dashes drift a little, since each renderer measures a curve by its own chords.
        assert_plays(name, &morph, 30, &[0.0, 6.3, 14.4, 14.6, 23.0, 29.5], 130, 2.0);
    }
}

const SQUARE: &str = "path = 'M-9 -9H9V9H-9Z'\nfill = 'red'";
const WEDGE: &str = "path = 'M0 -9L9 9H-9Z'\nfill = 'gold'\nborder = 'white'\nborder_width = 3";
const LENS: &str = "path = 'M-9 0Q0 -9 9 0Q0 9 -9 0Z'\nfill = 'teal'";

#[test]
fn what_happens_between_two_frames_is_followed() {
    let times: Vec<_> = (0..24).map(|step| step as f32 / 12.0).collect();
    let with = |keys: &str| format!("path = 'M-1 -3H1V-9H-1Z'\nfill = 'white'\n{keys}");
    for (name, morph) in [
        ("anchors", through(&[SQUARE, WEDGE, LENS, SQUARE, LENS])),
        ("steps", through(&[&format!("{SQUARE}\nease = 'step-end'"), &format!("{LENS}\nease = 'step-end'"), WEDGE])),
        ("spin", through(&[&with("spin = 50"), &with("spin = 50\ncopies = 0.001")])),
        ("spread", through(&[&with("copies = 4\ncopy_spread = 0.1"), &with("copies = 4")])),
        (
            "arm",
            morph(&group(
                "path = 'M0 -1H9V1H0Z'; fill = 'red'",
                &["at = 0; rotation = 0", "at = 0.3; rotation = 200; x = 4", "at = 1; rotation = 0; x = 0"],
            )),
        ),
        ("turn", turning_icon()),
        ("fade", through(&[&format!("{SQUARE}\nopacity = 0"), SQUARE])),
    ] {
        assert_plays(name, &morph, 2, &times, 10, 2.5);
    }
}

#[test]
fn a_plain_morph_is_one_path_with_two_keyframes_though_its_ends_have_other_vertices() {
    let text = exported(&through(&[SQUARE, LENS]), Export { frames: Some(20), ..Export::default() });
    let svg = Document::parse(&text).unwrap();
    assert_eq!(svg.descendants().filter(|node| node.has_tag_name("path")).count(), 1, "{text}");
    // The third holds the last frame.
    let times: Vec<_> = svg.descendants().filter_map(|node| node.attribute("keyTimes")).collect();
    assert_eq!(times, ["0;0.95;1"; 2]);
}

#[test]
fn a_looping_spin_ends_where_it_began() {
    let wheel = morph("[[point]]\npath = 'M-1 0H1V-10H-1Z'\nfill = 'red'\nspin = 0.6\ncopies = 2");
    for bounces in [false, true] {
        let text = exported(&wheel, Export { frames: Some(20), bounces, ..Export::default() });
        let svg = Document::parse(&text).unwrap();
        let [first, later, last] = [0.0, 0.2, 0.99999].map(|share| played(&svg, share));
        assert!(unlike(&first, &last) == 0 && unlike(&first, &later) > 1000);
    }
}

/// Draws one kind of thing, at a time from 0 to 1.
type Sketch = Box<dyn Fn(&mut Scene, f32)>;

fn sketches() -> Vec<(&'static str, Sketch)> {
    let load = |name| builtin::shape(name).unwrap();
    let [star, bloom, ship, nautilus] = ["star", "bloom", "ship", "nautilus"].map(|name| Morph::new(load(name)));
    let nest = Morph::nest([load("heart"), load("moon")]).unwrap();
    let framed = |units| {
        let border = format!("border = 'white'\nborder_width = 3\nborder_units = '{units}'\ndash = [7, 4]");
        morph(&format!("[[point]]\n{LENS}\n{border}"))
    };
    let (in_px, in_units, wedge) = (framed("px"), framed("shape"), through(&[WEDGE]));
    let (tilted, coin) = ([star.clone(), ship.clone(), in_px.clone(), in_units.clone()], wedge.clone());
    vec![
        (
            "instances",
            Box::new(move |scene, time| {
                scene.draw(&star).at([30.0 + 40.0 * time, 40.0]).scale(3.0).rotate(5.0 * time).morph(time);
                scene.draw(&bloom).at([110.0, 50.0]).scale(3.0).morph(1.0 - time).tint(Color::hex(0x80ffc0));
                scene.draw(&ship).at([50.0, 110.0]).scale(2.0 + time).morph(time).fade(1.0 - 0.5 * time);
                scene.draw(&nautilus).at([115.0, 115.0]).scale(2.0).morph(0.5).rotate(-time);
            }),
        ),
        (
            "nest",
            Box::new(move |scene, time| {
                scene.draw(&nest).at([80.0, 80.0]).scale(6.0).morph(Parameter::at(0.3).toward(0.6, 0.1 + 0.8 * time));
            }),
        ),
        (
            "stretches",
            Box::new(move |scene, time| {
                scene.draw(&in_px).at([50.0, 40.0]).stretch(4.0, 1.0 + 5.0 * time).rotate(0.3);
                scene.draw(&in_units).transform(Affine2::from_cols_array(&[3.0, 1.0, 2.0 * time, -2.0, 110.0, 110.0]));
                scene.draw(&coin).at([40.0, 120.0]).stretch(3.0 - 7.0 * time, 3.0);
                scene.rect(Rect::new(90.0, 10.0, 2.0 + 60.0 * time, 12.0), Color::WHITE);
            }),
        ),
        (
            "text",
            Box::new(|scene, time| {
                scene
                    .text(Text::new("Score 120").size(30.0).at([10.0, 30.0 + 80.0 * time]).color(Color::hex(0xffcc00)));
            }),
        ),
        (
            "lines",
            Box::new(|scene, time| {
                let wave =
                    |step: u8| vec2(10.0 + 7.0 * f32::from(step), 50.0 + 20.0 * (0.4 * f32::from(step) + time).sin());
                scene
                    .shaded_line((0..20).map(|step| (wave(step), Color::hex(0xff8040).faded(f32::from(step) / 20.0))))
                    .width(4.0);
                scene
                    .polyline([vec2(20.0, 140.0), vec2(60.0, 90.0 + 20.0 * time), vec2(100.0, 140.0)])
                    .width(6.0)
                    .closed();
                scene.polyline([vec2(120.0, 90.0), vec2(150.0, 90.0), Vec2::NAN, vec2(130.0, 120.0)]).width(12.0);
            }),
        ),
        (
            "light",
            Box::new(move |scene, time| {
                scene.disc([60.0, 60.0], 40.0, Color::hex(0x804000));
                scene.disc([70.0 + 40.0 * time, 80.0], 40.0, Color::hex(0x7060c0)).additive();
                scene.draw(&wedge).at([80.0, 100.0]).scale(4.0).fade(0.4).additive();
            }),
        ),
        (
            "perspective",
            Box::new(move |scene, time| {
                let camera = Perspective::looking([0.0, -40.0, -90.0], [0.0; 3], [0.0, -1.0, 0.0]);
                let mut stage = scene.stage(&camera, PAGE);
                for (shape, [x, y]) in tilted.iter().zip([[-20.0, -20.0], [20.0, -20.0], [-20.0, 20.0], [20.0, 20.0]]) {
                    stage
                        .draw(shape, Placement::at([x, y, 0.0]).yaw(0.7 + 0.1 * f64::from(time)))
                        .scale(1.8)
                        .morph(0.4);
                }
            }),
        ),
    ]
}

fn grounded(sketch: &Sketch, time: f32) -> impl FnOnce(&mut Scene) {
    move |scene| {
        scene.background = GROUND;
        sketch(scene, time);
    }
}

fn saved(frames: usize, draw: impl FnMut(&mut Scene, usize)) -> vecmorph::Result<String> {
    let (folder, animation) = (Folder::new(), Animation::new([SIDE; 2], Timeline::forward(frames)));
    animation.save_scenes(folder.path("out.svg"), draw, |_| ControlFlow::Continue(()))?;
    Ok(std::fs::read_to_string(folder.path("out.svg")).unwrap())
}

#[test]
fn a_still_holds_all_that_a_scene_can() {
    let folder = Folder::new();
    for (name, sketch) in sketches() {
        let mut scene = Scene::new();
        grounded(&sketch, 0.7)(&mut scene);
        scene.save_svg(folder.path("out.svg"), [SIDE; 2]).unwrap();
        let (got, wanted) = (std::fs::read_to_string(folder.path("out.svg")).unwrap(), picture(grounded(&sketch, 0.7)));
        assert!(unlike(&wanted, &picture(|scene| scene.background = GROUND)) > 500, "{name}");
        assert_alike(&resvg_picture(&got), &wanted, 30, 1.0, format!("{name} still"));
    }
}

#[test]
fn scenes_play_as_the_rasteriser_draws_them() {
    for (name, sketch) in sketches() {
        let text = saved(21, |scene, frame| grounded(&sketch, frame as f32 / 20.0)(scene)).unwrap();
        let svg = Document::parse(&text).unwrap();
        for frame in [0.0, 1.0, 4.5, 8.3, 13.0, 16.7, 20.0] {
            let (got, wanted) = (played(&svg, (frame + 1e-3) / 21.0), picture(grounded(&sketch, frame / 20.0)));
            assert_alike(&got, &wanted, 60, 1.5, format!("{name} at {frame}"));
        }
    }
}

#[test]
fn what_jumps_or_is_replaced_does_not_slide() {
    let draw = |scene: &mut Scene, frame: usize| {
        scene.background = if frame < 9 { Color::TRANSPARENT } else { GROUND };
        scene.disc([(140.0 + frame as f32) % 144.0 + 8.0, 30.0], 8.0, Color::WHITE);
        scene.text(Text::new(if frame < 4 { "1" } else { "8 0" }).size(60.0).align(Align::Center).at([80.0, 80.0]));
    };
    let text = saved(10, draw).unwrap();
    let svg = Document::parse(&text).unwrap();
    for frame in [3.0, 3.5, 3.99, 4.0, 9.5] {
        let wanted = picture(|scene| draw(scene, frame as usize));
        assert_alike(&played(&svg, frame / 10.0), &wanted, 5, 0.5, frame);
    }
}

#[test]
fn the_gallery_and_a_swarm_are_saved_as_any_other_format() {
    let folder = Folder::new();
    for (name, arguments) in [("gallery", "--at 0.4"), ("swarm", "star heart --swarm 12 --at 0.4")] {
        for kind in ["png", "svg"] {
            folder.run(&format!("render {arguments} --size 160 --background #123 -o out.{kind}"));
        }
        let got = resvg_picture(&std::fs::read_to_string(folder.path("out.svg")).unwrap());
        assert_alike(&got, &read_png(&folder.path("out.png")), 100, 3.0, name);
    }
    folder.run("render --frames 3 -o out.svg");
    assert!(std::fs::read_to_string(folder.path("out.svg")).unwrap().contains("<animate"));
}

#[test]
fn a_file_that_would_be_too_large_is_refused_before_most_of_it_is_drawn() {
    let (star, mut drawn) = (Morph::new(builtin::shape("star").unwrap()), 0);
    let outcome = saved(10_000, |scene, _| {
        drawn += 1;
        (0..2000).for_each(|_| _ = scene.draw(&star).morph(0.5));
    });
    assert!(matches!(outcome, Err(vecmorph::Error::Limit(_))) && drawn < 300, "{drawn}");
}

#[test]
fn groups_and_their_layers_are_drawn_and_played_as_the_rasteriser_draws_them() {
    for (name, morph) in samples() {
        let got = resvg_picture(&exported(&morph, Export { at: Some(0.6), ..Export::default() }));
        assert_alike(&got, &framed(&morph, &Timeline::still(0.6), 0.0), 30, 1.5, format!("{name} still"));
        assert_plays(name, &morph, 31, &[0.01, 7.0, 16.0, 29.0], 40, 1.5);
    }
}

#[test]
fn a_line_that_draws_itself_keeps_one_still_path() {
    let line = morph(
        "[[group]]\npath = 'M0 0Q9 -9 9 0T20 0L20 9L0 9'\nborder = 'white'\ncap = 'round'\nborder_width = 9
        [[group.point]]\nat = 0\ntrim = [0, 0]\n[[group.point]]\nat = 1\ntrim = [0, 1]",
    );
    let text = exported(&line, Export { frames: Some(200), ..Export::default() });
    assert!(text.matches("<path").count() == 1 && text.len() < 1200, "{text}");
    assert_plays("line", &line, 31, &[0.0, 1.0, 20.0, 30.0], 10, 0.5);
}

#[test]
fn ids_and_current_color_are_kept_and_no_id_is_used_twice() {
    let face = morph(
        r#"[[group]]
        id = 'a<b & "c"'
        clip = 'eye'
        [[group.part]]
        id = 'lid'
        path = 'M0 0H9V9Z'
        fill = 'currentColor'
        [[group]]
        id = 'eye'
        path = 'M0 0H9V5H0Z'
        fill = 'black'
        [[group]]
        id = 'pupil'
        parent = 'eye'
        path = 'M1 1H2V2Z'
        fill = { linear = [1, 1, 2, 2], stops = [[0, 'red'], [1, 'blue']] }"#,
    );
    let text = saved(3, |scene, frame| {
        (1..3).for_each(|row| _ = scene.draw(&face).at([frame as f32, 50.0 * row as f32]).scale(4.0));
    });
    let text = text.unwrap();
    let svg = Document::parse(&text).unwrap();
    let mut ids: Vec<_> = svg.descendants().filter_map(|node| node.attribute("id")).collect();
    let by_id = |id| svg.descendants().find(|node| node.attribute("id") == Some(id)).expect(id);
    assert_eq!(by_id("lid").attribute("fill"), Some("currentColor"));
    assert!(by_id("lid").ancestors().any(|outer| outer == by_id("a<b & \"c\"")));
    assert!(by_id("pupil-2").parent() == Some(by_id("eye-2")) && by_id("eye").parent() == Some(svg.root_element()));
    assert_eq!(text.matches("currentColor").count(), 2);
    ids.sort_unstable();
    assert!(ids.windows(2).all(|pair| pair[0] != pair[1]), "{ids:?}");

    // Another file on the same page must not take this one's gradient.
    let other = exported(&Morph::new(builtin::shape("star").unwrap()), Export::default());
    let other = Document::parse(&other).unwrap();
    assert!(other.descendants().filter_map(|node| node.attribute("id")).map(|id| ids.contains(&id)).eq([false]));
}
