//! Reading Lottie. Each animation is 100 pixels square and 100 frames long.

use std::io::Write;
use std::path::Path;

use serde_json::{Value, json};
use vecmorph::prelude::*;
use vecmorph::render::Image;
use vecmorph::shape::{Play, Property};
use vecmorph::source::Source;

use crate::support::*;

const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

/// `object` with the members of `more`.
fn with(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}

fn still(value: impl Into<Value>) -> Value {
    json!({"a": 0, "k": value.into()})
}

/// From frame 0 to frame 100.
fn going(from: impl Into<Value>, to: impl Into<Value>) -> Value {
    json!({"a": 1, "k": [{"t": 0, "s": from.into()}, {"t": 100, "s": to.into()}]})
}

fn polygon(points: &[[i32; 2]], closed: bool) -> Value {
    json!({"c": closed, "v": points, "i": vec![[0, 0]; points.len()], "o": vec![[0, 0]; points.len()]})
}

fn corners([left, top, right, bottom]: [i32; 4]) -> Value {
    polygon(&[[left, top], [right, top], [right, bottom], [left, bottom]], true)
}

fn block(sides: [i32; 4]) -> Value {
    json!({"ty": "sh", "ks": still(corners(sides))})
}

fn line(y: i32) -> Value {
    json!({"ty": "sh", "ks": still(polygon(&[[0, y], [100, y]], false))})
}

fn fill(color: [u8; 4]) -> Value {
    json!({"ty": "fl", "c": still(color.map(|channel| channel / 255)), "o": still(100)})
}

fn stroke(width: i32) -> Value {
    with(fill(BLUE), json!({"ty": "st", "w": still(width), "lc": 1, "lj": 1, "ml": 4}))
}

fn group(mut items: Vec<Value>, transform: Value) -> Value {
    items.push(with(json!({"ty": "tr"}), transform));
    json!({"ty": "gr", "it": items})
}

fn layer(shapes: impl Into<Value>) -> Value {
    json!({"ty": 4, "ip": 0, "op": 100, "ks": {}, "shapes": shapes.into()})
}

fn red_block(sides: [i32; 4]) -> Value {
    layer([block(sides), fill(RED)])
}

/// A square of 10 pixels around the origin.
fn dot(transform: Value) -> Value {
    with(red_block([-5, -5, 5, 5]), json!({"ks": transform}))
}

fn file(layers: impl Into<Value>) -> Value {
    json!({"v": "5.7.0", "fr": 50, "ip": 0, "op": 100, "w": 100, "h": 100, "layers": layers.into()})
}

fn parse(file: &Value) -> vecmorph::Result<Shape> {
    Shape::parse(&Source::new("test.json", serde_json::to_string_pretty(file).unwrap()))
}

/// Also checks that it has no warnings, and that it draws the same once it is converted.
fn frame(file: &Value, frame: i32) -> Image {
    let shape = parse(file).unwrap();
    assert_eq!(shape.warnings, []);
    let [own, converted] = [shape.clone(), Shape::from_toml(&shape.to_toml(Path::new(""))).unwrap()]
        .map(|shape| picture(|scene| _ = scene.draw(&Morph::new(shape)).morph(frame as f32 / 100.0)));
    assert_eq!(unlike(&own, &converted), 0);
    own
}

/// The left, top, right and bottom of the pixels that are at least half covered.
fn ink(image: &Image) -> [i32; 4] {
    let covered =
        (0..SIDE * SIDE).map(|index| (index % SIDE, index / SIDE)).filter(|(x, y)| image.pixel(*x, *y)[3] > 127);
    covered.map(|(x, y)| (x as i32, y as i32)).fold([999, 999, 0, 0], |[left, top, right, bottom], (x, y)| {
        [left.min(x), top.min(y), right.max(x + 1), bottom.max(y + 1)]
    })
}

fn middle(file: &Value, at: i32) -> [i32; 2] {
    let [left, top, right, bottom] = ink(&frame(file, at));
    [(left + right) / 2, (top + bottom) / 2]
}

fn assert_area(file: &Value, at: i32, wanted: f32) {
    assert_near(area(&frame(file, at)), wanted, 0.01 * wanted + 1.0);
}

fn assert_refused(file: &Value, cause: &str) {
    let message = parse(file).expect_err(cause).to_string();
    assert!(message.starts_with("test.json") && message.contains(cause), "{message}");
}

#[test]
fn time_plays_for_the_animations_seconds_and_markers_are_states() {
    let markers =
        json!([{"cm": "open", "tm": 30, "dr": 20}, {"cm": "rest", "tm": 110, "dr": 0}, {"cm": "Rest", "tm": 50}]);
    let named = with(red_block([0, 0, 9, 9]), json!({"nm": "eye", "op": 110}));
    let shape = parse(&with(file([named.clone(), named]), json!({"ip": 10, "op": 110, "markers": markers}))).unwrap();
    assert_eq!((shape.parameters[0].play, shape.parameters[0].seconds), (Some(Play::Loop), 2.0));
    let states: Vec<_> = shape.states.iter().map(|state| (state.name.as_str(), state.values[0].1)).collect();
    assert_eq!(states, [("open", 0.2), ("open-end", 0.4), ("rest", 1.0)]);
    assert_eq!(shape.groups.iter().filter_map(|group| group.id.as_deref()).collect::<Vec<_>>(), ["eye 2", "eye"]);
}

#[test]
fn layers_show_from_their_first_frame_until_their_last_and_within_the_box() {
    let brief = file([with(red_block([0, 0, 10, 10]), json!({"ip": 20, "op": 40}))]);
    assert_eq!([19, 20, 39, 40].map(|at| area(&frame(&brief, at))), [0.0, 100.0, 100.0, 0.0]);
    assert_eq!(ink(&frame(&file([red_block([90, 90, 150, 150])]), 100)), [90, 90, 100, 100]);
    let solid = json!({"ty": 1, "sc": "#0000ff", "sw": 30, "sh": 20, "ip": 0, "op": 100, "ks": {}});
    let image =
        frame(&file([red_block([0, 0, 10, 10]), solid, with(red_block([0, 0, 99, 99]), json!({"hd": true}))]), 0);
    assert_eq!((image.pixel(5, 5), image.pixel(15, 5), area(&image)), (RED, BLUE, 600.0));
}

#[test]
fn every_kind_of_keyframe_is_followed() {
    let moving = |keys: Value| file([dot(json!({"p": {"a": 1, "k": keys}}))]);
    let (start, end) = (json!({"t": 0, "s": [10, 10]}), json!({"t": 100, "s": [90, 90]}));
    let leaving = |more| moving(json!([with(start.clone(), more), end]));
    assert_eq!(middle(&leaving(json!({"h": 1})), 100), [10, 10]);
    assert_eq!(middle(&leaving(json!({"o": {"x": 0.42, "y": 0}, "i": {"x": 1, "y": 1}})), 50), [35, 35]);
    let apart = json!({"o": {"x": [0.42, 0], "y": [0, 0]}, "i": {"x": [1, 1], "y": [1, 1]}});
    assert_eq!(middle(&leaving(apart), 50), [35, 50]);
    assert_eq!(middle(&leaving(json!({"to": [80, 0], "ti": [0, -80]})), 50), [80, 20]);
    let jump = moving(json!([start, {"t": 50, "s": [60, 10]}, {"t": 50, "s": [10, 60]}, end]));
    assert_eq!([49, 50].map(|at| middle(&jump, at)), [[59, 10], [10, 60]]);
    let split = file([dot(json!({"p": {"s": true, "x": still(30), "y": going([10], [90])}}))]);
    assert_eq!(middle(&split, 25), [30, 30]);
    let overshoot = json!([{"t": 0, "s": [corners([0, 0, 10, 10])], "o": {"x": 0.5, "y": 2}, "i": {"x": 0.5, "y": 2}},
        {"t": 100, "s": [corners([0, 0, 50, 10])]}]);
    assert_area(&file([layer([json!({"ty": "sh", "ks": {"a": 1, "k": overshoot}}), fill(RED)])]), 50, 750.0);
}

#[test]
fn keyframes_outside_the_animation_keep_their_way_within_it() {
    let key = json!({"t": -100, "s": [10, 10], "to": [80, 0], "ti": [0, -80], "o": {"x": 0.6, "y": 0}, "i": {"x": 0.3, "y": 1}});
    let long = with(dot(json!({"p": {"a": 1, "k": [key, {"t": 300, "s": [90, 90]}]}})), json!({"ip": -100, "op": 300}));
    let (part, whole) = (file([long.clone()]), with(file([long]), json!({"ip": -100, "op": 300})));
    for at in [0, 20, 60, 100] {
        assert!(unlike(&frame(&part, at), &frame(&whole, 25 + at / 4)) < 4, "frame {at}");
    }
}

#[test]
fn old_files_have_end_values_bytes_for_colours_and_closed_beside_the_path() {
    let open = |size| with(corners([10, 10, size, size]), json!({"c": null}));
    let path =
        json!({"ty": "sh", "closed": true, "ks": {"k": [{"t": 0, "s": [open(30)], "e": [open(70)]}, {"t": 100}]}});
    let old = file([layer([path, with(stroke(2), json!({"c": {"k": [0, 51, 255, 255]}}))])]);
    let image = frame(&with(old, json!({"v": "4.0.0"})), 50);
    assert_eq!((ink(&image), image.pixel(9, 30)), ([9, 9, 51, 51], [0, 51, 255, 255]));
}

#[test]
fn transforms_are_the_same_however_they_are_folded() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..300 {
        // Each transform once with keyframes on some of its properties, and once as it is half way.
        let mut transform = || {
            let (mut keyed, mut half_way, mut matrix) = (json!({}), json!({}), Affine2::IDENTITY);
            for (key, usual, reach) in
                [("p", 0.0, 20.0), ("r", 0.0, 90.0), ("sk", 0.0, 30.0), ("s", 100.0, 50.0), ("a", 0.0, 9.0)]
            {
                let kind = random.u8(..5);
                let mut pair = || Vec2::new(random.f32() - 0.5, random.f32() - 0.5) * 2.0 * reach;
                let (value, change) = (if kind == 0 { Vec2::ZERO } else { pair() } + usual, pair() / 2.0);
                let [from, to] = [value - change, value + change];
                keyed[key] = match kind {
                    2 => going(from.to_array(), to.to_array()),
                    3 if key != "r" && key != "sk" => json!({"s": true, "x": going(from.x, to.x), "y": still(value.y)}),
                    4 if key != "r" && key != "sk" => {
                        json!({"s": true, "x": going(from.x, to.x), "y": going(from.y, to.y)})
                    }
                    _ => still(value.to_array()),
                };
                half_way[key] = still(value.to_array());
                matrix *= match key {
                    "p" => Affine2::from_translation(value),
                    "r" => Affine2::from_angle(value.x.to_radians()),
                    "sk" => Affine2::from_cols_array(&[1.0, 0.0, -value.x.to_radians().tan(), 1.0, 0.0, 0.0]),
                    "s" => Affine2::from_scale(value / 100.0),
                    _ => Affine2::from_translation(-value),
                };
            }
            ([keyed, half_way], matrix)
        };
        let [(of_parent, a), (of_layer, b), (of_group, c)] = [(); 3].map(|()| transform());
        let wanted = [[0.0, 0.0], [9.0, 0.0], [9.0, 7.0]].map(|at| (a * b * c).transform_point2(at.into()));
        for form in 0..2 {
            let shapes = [group(vec![block([0, 0, 9, 7]), fill(RED)], of_group[form].clone())];
            let child = with(layer(shapes), json!({"parent": 7, "ks": of_layer[form]}));
            let parent = json!({"ty": 3, "ind": 7, "ip": 0, "op": 1, "ks": with(of_parent[form].clone(), json!({"o": still(0)}))});
            let layers = file([parent, child]);
            let figure = Morph::new(parse(&layers).unwrap()).figure(0.5);
            let is_near = |(own, wanted): (&vecmorph::geom::Vertex, Vec2)| own.at.distance(wanted) < 0.02;
            assert!(figure.parts.len() == 1 && figure.parts[0].vertices().zip(wanted).all(is_near), "{layers}");
        }
    }
}

#[test]
fn what_never_changes_is_folded_away_and_an_opaque_matte_is_a_clip() {
    let moved = |item| group(vec![item, fill(RED)], json!({"p": still([5, 5]), "r": still(10)}));
    let path = json!({"ty": "sh", "ks": going([corners([0, 0, 9, 9])], [corners([0, 0, 50, 9])])});
    let matte = with(layer([path, fill(RED)]), json!({"td": 1}));
    let matted = with(layer([moved(block([0, 0, 9, 9])), moved(block([9, 9, 20, 20]))]), json!({"tt": 1}));
    let shape = parse(&file([matte, matted])).unwrap();
    // The composition, its box, and the two layers.
    assert_eq!(shape.groups.len(), 4);
    assert!(shape.groups.iter().all(|group| group.channels.is_empty() && group.mask.is_none()));
    assert_eq!(shape.groups[3].figures.values().count(), 2);
}

#[test]
fn a_layer_can_face_along_its_way() {
    let arrow = with(red_block([0, -1, 20, 1]), json!({"ao": 1, "ks": {"p": going([50, 10], [50, 70])}}));
    assert_eq!(ink(&frame(&file([arrow]), 50)), [49, 40, 51, 60]);
}

#[test]
fn precompositions_are_clipped_delayed_stretched_and_remapped() {
    let assets = json!({"assets": [{"id": "inner", "layers": [dot(json!({"p": going([0, 20], [100, 20])}))]}]});
    let using = |more| {
        let layer = json!({"ty": 0, "refId": "inner", "w": 60, "h": 60, "ip": 0, "op": 100, "ks": {}});
        with(file([with(layer, more)]), assets.clone())
    };
    assert_eq!(ink(&frame(&using(json!({})), 60)), [55, 15, 60, 25]);
    assert_eq!(middle(&using(json!({"st": 20, "sr": 2})), 80), [30, 20]);
    assert_eq!(middle(&using(json!({"st": 100, "sr": -1})), 80), [20, 20]);
    assert_eq!(middle(&using(json!({"st": 33, "tm": going([1.0], [0.2])})), 50), [30, 20]);
    assert_eq!(middle(&using(json!({"tm": still(0.8)})), 5), [40, 20]);
}

#[test]
fn a_paint_covers_the_paths_above_it_and_the_first_is_on_top() {
    let inner = group(vec![block([0, 0, 10, 10])], json!({"p": going([0, 0], [80, 0])}));
    let image = frame(&file([layer([inner, fill(BLUE), block([0, 0, 50, 20]), fill(RED), block([0, 0, 99, 99])])]), 50);
    assert_eq!((image.pixel(45, 5), image.pixel(5, 5), area(&image)), (BLUE, RED, 1000.0));
    let ring = [block([0, 0, 30, 30]), block([10, 10, 20, 20]), with(fill(RED), json!({"r": 2}))];
    assert_area(&file([layer(ring)]), 0, 800.0);
    let faded = group(vec![block([10, 10, 30, 30]), stroke(10), fill(RED)], json!({"o": still(50)}));
    let [red, _, blue, alpha] = frame(&file([layer([faded])]), 0).pixel(12, 20);
    assert!(red < 3 && blue > 252 && alpha.abs_diff(128) < 2);
    let squashed = group(vec![line(10), stroke(4)], json!({"s": still([50, 300])}));
    assert_eq!(ink(&frame(&file([layer([squashed])]), 0)), [0, 24, 50, 36]);
}

#[test]
fn paths_of_one_fill_keep_their_own_keyframes() {
    let eased = json!([{"t": 0, "s": [corners([0, 0, 10, 10])], "o": {"x": 0.42, "y": 0}, "i": {"x": 1, "y": 1}},
        {"t": 100, "s": [corners([0, 0, 90, 10])]}]);
    let held = json!([{"t": 0, "s": [corners([0, 20, 10, 30])], "h": 1}, {"t": 50, "s": [corners([0, 20, 20, 30])]}]);
    let [eased, held] = [eased, held].map(|keys| json!({"ty": "sh", "ks": {"a": 1, "k": keys}}));
    let both = file([layer([eased, held, fill(RED)])]);
    [(49, 444.0), (50, 552.0)].into_iter().for_each(|(at, wanted)| assert_area(&both, at, wanted));
    assert!(parse(&both).unwrap().figures().count() < 50);
}

#[test]
fn rectangles_ellipses_stars_and_rounded_corners_have_their_areas() {
    let (pi, center) = (std::f32::consts::PI, still([50, 50]));
    let star =
        json!({"ty": "sr", "p": center, "pt": still(4), "r": still(0), "or": still(40), "ir": still(10), "sy": 1});
    for (shapes, wanted) in [
        (vec![json!({"ty": "el", "p": center, "s": going([0, 0], [80, 40])})], 200.0 * pi),
        (vec![json!({"ty": "rc", "p": center, "s": still([40, 40]), "r": going(0, 20)})], 1200.0 + 100.0 * pi),
        (vec![block([30, 30, 70, 70]), json!({"ty": "rd", "r": still(10)})], 1200.0 + 100.0 * pi),
        (vec![with(star.clone(), json!({"sy": 2}))], 3200.0),
        (vec![star], 800.0 * 2f32.sqrt()),
    ] {
        assert_area(&file([layer([shapes, vec![fill(RED)]].concat())]), 50, wanted);
    }
}

#[test]
fn gradients_have_their_colours_and_opacities() {
    let stops = json!({"p": 2, "k": still([0.0, 1.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.5, 1.0, 1.0, 0.0])});
    let gradient =
        json!({"ty": "gf", "t": 1, "s": still([0.5, 0.5]), "e": going([60.5, 0.5], [100.5, 0.5]), "g": stops});
    for (kind, [x, y]) in [(1, [60, 70]), (2, [36, 48])] {
        let image = frame(&file([layer([block([0, 0, 100, 100]), with(gradient.clone(), json!({"t": kind}))])]), 50);
        assert!(image.pixel(x, y).iter().zip([64, 0, 191, 128]).all(|(own, wanted)| own.abs_diff(wanted) < 4));
    }
}

#[test]
fn trims_and_dashes_cut_strokes() {
    let trim = |mode| json!({"ty": "tm", "s": still(0), "e": going(0, 100), "o": still(0), "m": mode});
    let drawn = |shapes: Vec<Value>| frame(&file([layer(shapes)]), 25);
    assert_eq!(ink(&drawn(vec![line(10), line(20), trim(1), stroke(2)])), [0, 9, 25, 21]);
    assert_eq!(ink(&drawn(vec![line(10), line(20), stroke(2), trim(2)])), [0, 9, 50, 11]);
    assert_eq!(ink(&drawn(vec![group(vec![line(10), stroke(2)], json!({})), trim(1)])), [0, 9, 25, 11]);
    let half = json!({"ty": "tm", "s": still(0), "e": still(80), "o": still(72), "m": 1});
    assert_eq!(ink(&drawn(vec![line(10), half, trim(1), stroke(2)])), [20, 9, 40, 11]);
    let ring = json!({"ty": "el", "p": still([50, 50]), "s": still([80, 80]), "d": 3});
    assert_eq!(ink(&drawn(vec![ring, trim(1), stroke(2)])), [9, 9, 50, 50]);
    let dashes =
        json!({"d": [{"n": "d", "v": going(0, 80)}, {"n": "g", "v": still(100)}, {"n": "o", "v": still(-10)}]});
    assert_eq!(ink(&drawn(vec![line(10), with(stroke(2), dashes)])), [10, 9, 30, 11]);
}

#[test]
fn repeaters_copy_what_is_above_them() {
    let step = json!({"p": still([20, 0]), "so": still(100), "eo": still(100)});
    let repeater = json!({"ty": "rp", "c": going(0, 6), "o": still(1), "tr": step});
    for shapes in [[block([0, 0, 10, 10]), fill(RED), repeater.clone()], [block([0, 0, 10, 10]), repeater, fill(RED)]] {
        let image = frame(&file([layer(shapes)]), 50);
        assert_eq!((ink(&image), area(&image)), ([20, 0, 70, 10], 300.0));
    }
    let fading = json!({"ty": "rp", "c": still(2), "tr": {"a": still([50, 50]), "r": still(180), "so": still(100), "eo": still(0)}});
    assert_near(
        frame(&file([layer([block([0, 0, 10, 10]), fill(RED), fading])]), 0).pixel(95, 95)[3].into(),
        127.5,
        1.0,
    );
}

#[test]
fn merges_combine_paths() {
    for (mode, wanted) in [(1, 700.0), (2, 700.0), (3, 300.0), (4, 100.0), (5, 600.0)] {
        let moving = json!({"ty": "sh", "ks": going([corners([0, 0, 20, 20])], [corners([20, 20, 40, 40])])});
        for second in [moving, block([10, 10, 30, 30])] {
            let shapes = [block([0, 0, 20, 20]), second, json!({"ty": "mm", "mm": mode}), fill(RED)];
            assert_area(&file([layer(shapes)]), 50, wanted);
        }
    }
}

#[test]
fn masks_are_combined_in_order() {
    let mask = |mode: &str, sides| json!({"mode": mode, "pt": still(corners(sides)), "o": still(100)});
    let (first, second) = ([0, 0, 20, 20], [10, 10, 30, 30]);
    for (masks, wanted) in [
        (vec![mask("a", first), mask("a", second), mask("n", [0, 0, 99, 99])], 700.0),
        (vec![mask("a", first), mask("s", second)], 300.0),
        (vec![mask("a", first), mask("i", second)], 100.0),
        (vec![mask("a", first), mask("f", second)], 600.0),
        (vec![mask("f", first), mask("f", second)], 600.0),
        (vec![mask("s", first), mask("a", second)], 1300.0),
        (vec![with(mask("a", first), json!({"inv": true}))], 1200.0),
        (vec![with(mask("a", first), json!({"inv": true, "o": still(50)}))], 600.0),
        (vec![with(mask("a", second), json!({"o": going(0, 100)}))], 200.0),
        (vec![with(mask("a", second), json!({"x": still(2)}))], 572.6),
    ] {
        assert_area(&file([with(red_block([0, 0, 40, 40]), json!({"masksProperties": masks}))]), 50, wanted);
    }
}

#[test]
fn mattes_limit_by_alpha_or_by_luminance() {
    let matte = with(red_block([0, 0, 20, 40]), json!({"td": 1, "ind": 5, "op": 60}));
    let under = |mode| with(layer([block([0, 0, 50, 40]), fill(BLUE)]), json!({"tt": mode}));
    for (mode, at, wanted) in
        [(1, 0, 800.0), (2, 0, 1200.0), (3, 0, 170.0), (4, 0, 1830.0), (1, 60, 0.0), (2, 60, 2000.0)]
    {
        assert_area(&file([matte.clone(), under(mode)]), at, wanted);
    }
    let faint = with(matte, json!({"ks": {"o": still(25)}}));
    assert_area(&file([with(under(1), json!({"tp": 5})), faint]), 0, 200.0);
    assert_area(&file([with(layer([line(10), stroke(4)]), json!({"td": 1})), under(1)]), 0, 200.0);
}

#[test]
fn blend_modes_and_effects_are_drawn() {
    let over_blue =
        |more| frame(&file([with(red_block([0, 0, 20, 20]), more), layer([block([0, 0, 9, 9]), fill(BLUE)])]), 0);
    assert_eq!([1, 2].map(|mode| over_blue(json!({"bm": mode})).pixel(5, 5)), [[0, 0, 0, 255], [255, 0, 255, 255]]);
    let effect = |kind, values: Vec<Value>| {
        let values: Vec<_> = values.into_iter().map(|value| json!({"v": still(value)})).collect();
        over_blue(json!({"ef": [{"ty": kind, "ef": values}], "ks": {"p": still([40, 40])}}))
    };
    assert_eq!(effect(25, vec![json!([0, 0, 1]), json!(255), json!(90), json!(10), json!(0)]).pixel(65, 50), BLUE);
    assert_eq!(effect(21, vec![json!(0), json!(0), json!([0, 0, 1])]).pixel(50, 50), BLUE);
    assert_near(effect(29, vec![json!(10)]).pixel(62, 50)[3].into(), 52.0, 8.0);
}

#[test]
fn what_is_left_out_is_named_once_with_its_line() {
    let wiggled = dot(json!({"p": with(still([50, 50]), json!({"x": "wiggle(2, 9)"})), "r": still("much")}));
    let layers = [
        wiggled.clone(),
        with(wiggled, json!({"bm": 3, "ef": [{"ty": 20, "nm": "Tint"}, {"ty": 5, "mn": "ADBE Slider Control"}]})),
        json!({"ty": 5, "ip": 0, "op": 100}),
        layer([json!({"ty": "zz"})]),
    ];
    let (text, shape) = (serde_json::to_string_pretty(&file(layers.clone())).unwrap(), parse(&file(layers)).unwrap());
    let line = |cause| {
        let warning = shape.warnings.iter().find(|warning| warning.cause.contains(cause)).expect(cause);
        text.lines().nth(warning.line.unwrap() - 1).unwrap()
    };
    assert!(line("expressions").contains("wiggle") && line("wrong kind").contains("much"));
    assert!(line("overlay").contains("bm"));
    assert!(["zig zag", "Tint", "text layers"].into_iter().all(|cause| line(cause).trim() == "{"));
    assert_eq!(shape.warnings.len(), 6);
}

#[test]
fn a_number_in_quotes_is_read_and_other_text_in_its_place_is_named() {
    let from = |first: &str| file([with(dot(json!({})), json!({ "ip": first }))]);
    assert_eq!(frame(&from(" 0 "), 0).pixels, frame(&file([dot(json!({}))]), 0).pixels);
    assert!(parse(&from("n/a")).unwrap().warnings[0].cause.contains("wrong kind"));
}

#[test]
fn a_slot_replaces_a_property() {
    let themed = with(fill(RED), json!({"c": with(still([1, 0, 0]), json!({"sid": "accent"}))}));
    let slots = json!({"slots": {"accept": {"p": still([0, 1, 0])}, "accent": {"p": still([0, 0, 1])}}});
    assert_eq!(frame(&with(file([layer([block([0, 0, 9, 9]), themed])]), slots), 0).pixel(4, 4), BLUE);
}

#[test]
fn a_long_list_of_keyframes_is_thinned_to_what_a_file_can_hold() {
    let keys: Vec<_> = (0..3000).map(|key| json!({"t": f64::from(key) / 30.0, "s": [key]})).collect();
    let shape = parse(&file([dot(json!({"r": {"a": 1, "k": keys}}))])).unwrap();
    let keys = &shape.groups.iter().find_map(|group| group.channel(Property::Rotation)).unwrap().keys;
    assert_eq!((keys.values().count(), keys.values().last().unwrap().x, shape.warnings.len()), (1024, 2999.0, 1));
}

fn blue_png() -> Vec<u8> {
    let mut pixmap = tiny_skia::Pixmap::new(2, 2).unwrap();
    pixmap.fill(tiny_skia::Color::from_rgba8(0, 0, 255, 255));
    pixmap.encode_png().unwrap()
}

fn with_image(folder: &str, name: &str) -> Value {
    let assets = json!({"assets": [{"id": "picture", "w": 40, "h": 40, "u": folder, "p": name}]});
    with(file([json!({"ty": 2, "refId": "picture", "ip": 0, "op": 100, "ks": {}})]), assets)
}

#[test]
fn images_come_from_the_file_or_its_own_folder_and_from_nowhere_else() {
    let address = vecmorph::shape::Bitmap::decode(blue_png()).unwrap().to_address().unwrap();
    let image = frame(&with_image("", &address), 0);
    assert_eq!((ink(&image), image.pixel(20, 20)), ([0, 0, 40, 40], BLUE));

    let folder = Folder::new();
    let (inside, outside) = (folder.write("own/images/a.png", blue_png()), folder.write("b.png", blue_png()));
    let load = |place, name| Shape::load(folder.write("own/a.json", with_image(place, name).to_string())).unwrap();
    assert_eq!([load("images/", "a.png").includes, load("/images/", "a.png").includes], [[inside.clone()], [inside]]);
    let mut refused = vec![("../", "b.png"), ("", outside.to_str().unwrap()), ("https://example.invalid/", "a.png")];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, folder.path("own/link.png")).unwrap();
        std::os::unix::fs::symlink(folder.path(""), folder.path("own/up")).unwrap();
        refused.extend([("", "link.png"), ("up/", "b.png")]);
    }
    for (place, name) in refused {
        let shape = load(place, name);
        let cause = &shape.warnings[0].cause;
        assert!(shape.includes.is_empty() && (cause.contains("outside") || cause.contains("address")), "{cause}");
    }
}

fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = rawzip::ZipArchiveWriter::new(Vec::new());
    for (name, bytes) in members {
        let file = archive.new_file(*name).compression_method(rawzip::CompressionMethod::DEFLATE);
        let (mut entry, config) = file.start().unwrap();
        let mut writer = config.wrap(flate2::write::DeflateEncoder::new(&mut entry, flate2::Compression::fast()));
        writer.write_all(bytes).unwrap();
        let (encoder, descriptor) = writer.finish().unwrap();
        encoder.finish().unwrap();
        entry.finish(descriptor).unwrap();
    }
    archive.finish().unwrap()
}

#[test]
fn archives_are_unpacked_within_limits() {
    let load = |name, bytes| Shape::parse(&Source::from_bytes(name, bytes)?);
    let (plain, pictured) = (file([red_block([0, 0, 9, 9])]).to_string(), with_image("/i/", "b.png").to_string());
    let mut sticker = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    sticker.write_all(plain.as_bytes()).unwrap();
    let shape = load("a.json", plain.clone().into()).unwrap();
    assert_eq!(load("a.TGS", sticker.finish().unwrap()).unwrap(), shape);
    assert_eq!(load("a.lottie", zip(&[("animations/data.json", plain.as_bytes())])).unwrap(), shape);

    let manifest = br#"{"animations": [{"id": "one"}, {"id": "two"}], "initial": {"animation": "two"}}"#;
    let members: [(_, &[u8]); 4] = [
        ("manifest.json", manifest),
        ("a/one.json", plain.as_bytes()),
        ("a/two.json", pictured.as_bytes()),
        ("i/b.png", &blue_png()),
    ];
    assert_eq!(snapshot(&Morph::new(load("a.lottie", zip(&members)).unwrap()), 0.0).pixel(60, 60), BLUE);

    let whole = zip(&members);
    for (bytes, cause) in [
        (zip(&[("a/a.json", &vec![b' '; 17 << 20])]), "limit of 16 MB"),
        (zip(&[("notes.txt", b"")]), "no animation"),
        (whole[..whole.len() / 2].to_vec(), "damaged"),
    ] {
        let message = load("a.lottie", bytes).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn files_that_multiply_or_lead_back_to_themselves_are_refused() {
    let using = |id: usize| json!({"ty": 0, "refId": id.to_string(), "ip": 0, "op": 100});
    let nested = |levels: usize, uses: usize| {
        let assets: Vec<_> =
            (0..levels).map(|id| json!({"id": id.to_string(), "layers": vec![using(id + 1); uses]})).collect();
        with(file([using(0)]), json!({"assets": assets}))
    };
    assert_refused(&with(file([using(0)]), json!({"assets": [{"id": "0", "layers": [using(0)]}]})), "holds itself");
    assert_refused(&nested(40, 1), "nested past the limit");
    assert_refused(&nested(12, 10), "limit of 65536 groups");
    let child = |own: i32, parent: i32| json!({"ty": 3, "ind": own, "parent": parent});
    assert_refused(&file([child(1, 2), child(2, 1)]), "lead back");
    let repeated = |count: i32, times| {
        [vec![block([0, 0, 9, 9]), fill(RED)], vec![json!({"ty": "rp", "c": still(count)}); times]].concat()
    };
    assert_refused(&file([layer(repeated(5000, 1))]), "5000 copies");
    assert_refused(&file([layer(repeated(1000, 3))]), "past the limit");
    assert_refused(&file([layer([(0..70).fold(json!({}), |inner, _| group(vec![inner], json!({})))])]), "128 deep");
    let huge = |inner| group(vec![inner, fill(RED)], json!({"s": still([1e9, 1e9])}));
    assert_refused(&file([layer([huge(huge(block([0, 0, 9, 9])))])]), "past the limit of 1e9");
    assert_refused(&with(file(json!([])), json!({"fr": 0})), "`fr`");
}

#[test]
fn the_program_takes_lottie_and_passes_over_other_json() {
    let folder = Folder::new();
    folder.write("art/a.json", format!("\u{feff}{}\r\n", file([dot(json!({"p": going([0, 0], [99, 99])}))])));
    folder.run("render art/a.json --frames 2 --sheet --size 16x16 -o art/sheet.png");
    assert!(folder.run("check art").contains("checked 1 file"));
    folder.assert_says("check art/sheet.json", 1, "sprite sheet's index");
    folder.write("cut.json", "{\n\"layers\": [\n{,");
    folder.assert_says("check cut.json", 1, "cut.json:3: not valid JSON");
    folder.run("convert art/a.json -o a.toml");
    let [own, converted] = ["art/a.json", "a.toml"].map(|name| folder.run(&format!("inspect {name} --at 0.3")));
    assert_eq!(own, converted);
}
