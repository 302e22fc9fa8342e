//! Shape files with groups and parameters, read and written.

use std::path::Path;

use fastrand::Rng;
use vecmorph::geom::Vec2;
use vecmorph::keyframes::{ControlPoint, Keyed, Keyframes};
use vecmorph::prelude::*;
use vecmorph::shape::{Channel, Figure, Follow, Group, Join, Matte, Paint, Part, Play, Property};

use crate::support::*;

const EVERYTHING: &str = include_str!("../../fuzz/seeds/toml-groups");
const BOX: &str = "path = 'M0 0 H9 V9 H0 Z'";
const WEDGE: &str = "path = 'M0 0 H9 V9 Z'";

/// Reads `text`, and checks that the shape is written so that it reads back.
#[track_caller]
fn read(text: &str) -> Shape {
    let shape = Shape::from_toml(text).unwrap();
    let written = shape.to_toml(Path::new(""));
    assert_eq!(Shape::from_toml(&written).expect(&written).groups, shape.groups, "{written}");
    shape
}

#[track_caller]
fn group(keys: &str, points: &[&str]) -> Group {
    let points: String =
        points.iter().map(|point| format!("[[group.point]]\n{}\n", point.replace("; ", "\n"))).collect();
    read(&format!("[[group]]\n{}\n{points}", keys.replace("; ", "\n"))).groups.remove(0)
}

fn parts(group: &Group) -> Vec<&Part> {
    group.figures.values().flat_map(|figure| &figure.parts).collect()
}

fn solid(name: &str) -> Option<Paint> {
    Some(Paint::Solid(name.parse().unwrap()))
}

fn anchors<T>(keyed: &Keyed<T>) -> Vec<f32> {
    keyed.points().map(|(at, ..)| at.x).collect()
}

#[test]
fn parameters_states_and_links_are_read_in_the_order_written() {
    let shape = read(EVERYTHING);
    assert_eq!(Shape::from_toml(&shape.to_toml(Path::new(""))).unwrap(), shape);
    let [t, smile, look, blink] = &shape.parameters[..] else { panic!() };
    assert_eq!((t.play, smile.default, &*look.name, blink.seconds), (Some(Play::Bounce), 0.5, "look", 4.0));
    assert_eq!((look.follow, look.spring, look.bounce), (Some(Follow::PointerX), 0.3, 0.2));
    assert_eq!((&shape.states[0].values[..], shape.sound_parameter), (&[(1, 1.0)][..], 1));
    let [eye, pupil, ring] = &shape.groups[..] else { panic!() };
    assert_eq!((eye.parameter, pupil.parent, pupil.second_parameter, ring.attach), (3, Some(0), Some(1), Some(1)));
    assert_eq!((ring.mask, ring.masks_by_luminance), (Some(Matte { group: 0, inverted: true }), true));
    assert_eq!(pupil.transform_at(Vec2::ONE).position, Vec2::new(3.0, 1.0));
    assert_eq!(ring.transform_at(Vec2::X * 0.5).rotation, 480.0);
    assert!(ring.transform_at(Vec2::X * 0.5).position.abs_diff_eq(Vec2::new(4.5, 3.75), 0.01));
}

#[test]
fn a_key_is_blended_between_just_the_points_that_give_it() {
    let arm =
        group(BOX, &["at = 0; rotation = 0; x = 4", "at = 0.5; x = 8; ease = 'step-end'", "at = 1; rotation = 720"]);
    let at = |at: f32| arm.transform_at(Vec2::X * at);
    assert_eq!([at(0.25).position.x, at(0.75).position.x, at(0.75).rotation], [6.0, 8.0, 540.0]);
    assert!(arm.figures.is_still());
}

#[test]
fn a_key_on_the_group_stands_wherever_a_point_or_a_part_gives_none() {
    let arm = group("rotation = 10", &["at = 0; x = 1", "at = 0.5; y = 1", "at = 0.5; rotation = 30", "at = 1"]);
    let turns: Vec<_> = arm.channel(Property::Rotation).unwrap().keys.values().map(|value| value.x).collect();
    assert_eq!(turns, [10.0, 30.0, 10.0]);

    let pair = group(&format!("fill = 'red'; part = [{{ {BOX} }}, {{ {WEDGE}, fill = 'none' }}]"), &[]);
    let paints: Vec<_> = parts(&pair).iter().map(|part| (part.style.fill.clone(), part.style.border.clone())).collect();
    assert_eq!(paints, [(solid("red"), None), (None, None)]);
    assert_eq!(parts(&group(BOX, &[]))[0].style.border, solid("white"));
    let twice = group(&format!("{BOX}; part = [{{ fill = 'red' }}, {{ border = 'blue' }}]"), &[]);
    assert!(parts(&twice).iter().map(|part| part.vertex_count()).eq([4, 4]));
}

#[test]
fn a_paint_is_part_of_the_figures_only_if_it_keeps_their_pace() {
    let ends = |first: &str, last: &str| [format!("at = 0; {BOX}; {first}"), format!("at = 1; {WEDGE}; {last}")];
    let [first, last] = ends("fill = 'red'; join = 'round'", "fill = 'none'");
    let together = group("", &[&first, &last]);
    assert!(parts(&together).iter().map(|part| part.style.fill.clone()).eq([solid("red"), None]));
    assert!(together.fill.is_none() && parts(&together).iter().all(|part| part.style.stroke.join == Join::Round));

    let apart = group("", &[&first, &last, "at = 0.5; fill = 'blue'"]);
    assert_eq!((anchors(&apart.figures), anchors(&apart.fill.unwrap())), (vec![0.0, 1.0], vec![0.0, 0.5, 1.0]));

    let [first, last] = ends("dash = [2, 2]", "dash = [4, 10]");
    let dashed = group("", &[&first, &format!("at = 0.25; {BOX}"), &last]);
    assert_eq!(parts(&dashed)[1].style.stroke.dash, [2.5, 4.0]);

    let own = format!("part = [{{ {BOX} }}, {{ {WEDGE}, fill = 'black' }}]");
    let kept = group(&own, &["at = 0; fill = 'red'", "at = 1; fill = 'blue'"]);
    assert!(parts(&kept).iter().map(|part| part.style.fill.clone()).eq(["red", "black", "blue", "black"].map(solid)));
}

#[test]
fn faults_get_their_line_and_the_nearest_name() {
    for (text, said) in [
        (
            "[[group]]; id = 'head'; [[group]]; parent = 'haed'",
            ":4: `parent` names the unknown group \"haed\"; did you mean \"head\"?",
        ),
        ("[[group]]; clip = 'x'", ":2: `clip` names the unknown group \"x\"; no group has an `id`"),
        (
            "[parameters]; smile = 0; [[group]]; parameter = 'smiel'",
            ":4: `parameter` names the unknown parameter \"smiel\"; did you mean \"smile\"?",
        ),
        ("[parameters]; smile = 0; [states]; glad = { smil = 1 }; [[group]]", ":4: `smil` names the unknown parameter"),
        (
            "[[group]]; id = 'a'; parent = 'b'; [[group]]; id = 'b'; parent = 'a'",
            ":6: `parent` of \"b\" leads back to itself",
        ),
        (
            "[[group]]; id = 'a'; clip = 'b'; [[group]]; id = 'b'; mask = 'a'",
            ":6: `mask` of \"b\" leads back to itself",
        ),
        ("[[group]]; id = 'a'; attach = 'a'", ":3: `attach` of \"a\" leads back to itself"),
        ("[[group]]; id = 'a'; [[group]]; id = 'a'", ":4: `id` is that of an earlier group"),
        ("[[group]]; point = [{ at = 0, x = 1 },; { at = 0, x = 2 }]", ":3: `x` is given by an earlier point"),
        ("[[group]]; point = [{ at = 0 },; { x = 2 }]", ":3: `at` is missing"),
        ("[[group]]; point = [{ at = [0, 1] }]", ":2: `at` needs one number"),
        ("[parameters]; a = 0; [[group]]; parameter = ['t', 'a']; point = [{ at = 1 }]", ":5: `at` needs [x, y]"),
        ("[[group]]; [[group.point]]; parent = 'a'", ":3: `parent` belongs right under a [[group]]"),
        ("[[point]]; rotation = 4", ":2: `rotation` belongs right under a [[group]] or a [[group.point]]"),
        ("[[group]]; rotaton = 4", ":2: `rotaton` is an unknown key; did you mean `rotation`?"),
        ("[[group]]; blur = 1e6", ":2: `blur` is 1000000, past the limit"),
        ("[[group]]; range = [1, 0]", ":2: `range` needs"),
        ("[[group]]; curve = [0, 0, 1, 1]", ":2: `curve` needs a `position`"),
        ("[[group]]; mask_type = 'alpha'", ":2: `mask_type` needs a `mask`"),
        ("format = 1; [[group]]", ":2: `group` needs `format = 2`"),
        ("[parameters]; a = { play = 'loop', seconds = 0 }; [[group]]", ":2: `seconds` needs a time above 0"),
        ("[[group]]; fill = 'rde'; part = [{ path = 'M0 0' }, { path = 'M0 0' }]", ":2: `fill` has the unknown colour"),
        ("[[group]]; path = 'M0 0'; part = [{ path = 'M0 0' }]", ":2: `path` is not drawn beside `part`"),
        ("[[group]]; path = 'M0 0'; image = 'data:,x'", ":3: `image` is a bad image"),
        (
            "[[group]]; point = [{ at = 0, text = 'a', dash = 1 }, { at = 1, text = 'b' },; { at = 0.5, dash = 2 }]",
            ":3: `dash` changes together with the group's parts",
        ),
    ] {
        let error = Shape::from_toml(&text.replace("; ", "\n")).expect_err(text).to_string();
        assert!(error.contains(said) && error.lines().count() == 1, "{text}: {error}");
    }
    let idle = Shape::from_toml("[[group]]\nfill = 'red'").unwrap().warnings;
    assert!(idle[0].to_string().contains(":2: `fill` does nothing"));
}

#[test]
fn files_past_the_limits_are_refused() {
    let many = |count: usize, line: &dyn Fn(usize) -> String| (0..count).map(line).collect::<String>();
    let long = format!("path = 'M0 0{}'\n", " l1 1".repeat(10_000));
    for text in [
        "[[group]]\n".repeat(vecmorph::limits::GROUPS + 1),
        "[[group]]\nid = '0'\n".to_owned()
            + &many(300, &|at| format!("[[group]]\nparent = '{at}'\nid = '{}'\n", at + 1)),
        "group = []\n[parameters]\n".to_owned() + &many(300, &|at| format!("p{at} = 0\n")),
        "[[group]]\n".to_owned() + &many(1100, &|at| format!("[[group.point]]\nat = {at}e-4\nx = 1\n")),
        format!("[[group]]\n{long}{}", "[[group.part]]\n".repeat(100_000)),
        "parameters.a = 0\n[[group]]\nparameter = ['t', 'a']\n".to_owned()
            + &many(40, &|at| format!("[[group.point]]\nat = [{at}e-2, {at}e-2]\nx = 1\n")),
    ] {
        let error = Shape::from_toml(&text).map(drop).unwrap_err().to_string();
        assert!(error.contains("past the limit") && error.lines().count() == 1, "{error}");
    }
}

#[test]
fn format_2_is_written_only_when_it_is_used() {
    for (keys, format) in [("", 1), ("trim = [0, 0.5]", 2), ("color_space = 'oklab'", 2), ("fill = 'currentColor'", 2)]
    {
        let shape = Shape::from_toml(&format!("[[point]]\n{BOX}\n{keys}")).unwrap();
        let written = shape.to_toml(Path::new(""));
        assert!(written.starts_with(&format!("format = {format}\n")), "{written}");
        assert_eq!(Shape::from_toml(&written).unwrap(), shape);
    }
}

#[test]
fn groups_that_are_linked_to_get_names_of_their_own() {
    let named = |id: &str| Group { id: Some(id.into()), ..Group::default() };
    let linked = Group { parent: Some(0), attach: Some(2), ..Group::default() };
    let groups = vec![Group::default(), named("a"), named("a"), named("group-1"), linked];
    let shape = read(&Shape { groups, ..Shape::default() }.to_toml(Path::new("")));
    let ids: Vec<_> = shape.groups.iter().map(|group| group.id.as_deref().unwrap_or_default()).collect();
    assert_eq!(ids, ["group-1_", "a", "a-3", "group-1", ""]);
    assert_eq!((shape.groups[4].parent, shape.groups[4].attach), (Some(0), Some(2)));
}

#[test]
fn an_image_fills_its_part_and_is_written_once() {
    let folder = Folder::new();
    folder.run("render bloom --size 8 -o photo.png");
    let tiled = "fill = { image = 'photo.png', box = [1, 2, 3, 4], transform = 'rotate(90)', repeat = true }";
    let path = folder.write("a.toml", format!("[[point]]\n{BOX}\nimage = 'photo.png'\n[[group]]\n{BOX}\n{tiled}"));
    let shape = Shape::load(&path).unwrap();
    let fills = shape.figures().map(|figure| figure.parts[0].style.fill.as_ref().unwrap().image().unwrap());
    let corners: Vec<_> = fills.map(|image| image.transform.transform_point2(Vec2::ONE).round()).collect();
    assert_eq!(corners, [Vec2::splat(9.0), Vec2::new(-6.0, 4.0)]);
    let written = shape.to_toml(path.parent().unwrap());
    assert_eq!(written.matches("photo.png").count(), 1);
    assert_eq!(Shape::load(folder.write("b.toml", written)).unwrap(), shape);
}

fn random_keys<T>(random: &mut Rng, mut value: impl FnMut(&mut Rng) -> T) -> Keyed<T> {
    let points = (0..random.usize(1..4)).map(|_| ControlPoint {
        at: f32::from(random.u8(..3)) / 2.0,
        ease: random.choice(["linear", "linear", "ease-in"]).unwrap().parse().unwrap(),
        value: value(random),
    });
    Keyframes::new(points.collect()).unwrap().into()
}

fn random_group(random: &mut Rng, stock: &[Part]) -> Group {
    let paint = |random: &mut Rng| random.choice([None, solid("red"), solid("red"), solid("blue")]).unwrap();
    let most = random.usize(1..5);
    let figure = |random: &mut Rng| {
        let parts = (0..random.usize(most.saturating_sub(2)..=most)).map(|_| random.choice(stock).unwrap().clone());
        let mut figure = Figure::new(parts.collect());
        figure.parts.iter_mut().for_each(|part| part.style.fill = paint(random));
        figure.copies.count = f32::from(random.u8(..5) == 0);
        figure
    };
    let mut group = Group { figures: random_keys(random, figure), ..Group::default() };
    group.border = (random.u8(..4) == 0).then(|| random_keys(random, paint));
    for property in [Property::Position, Property::Rotation, Property::BorderWidth, Property::Copies] {
        if random.u8(..3) == 0 {
            let value = |random: &mut Rng| Channel::value(&[random.u8(..3).into(), 4.0][..property.width()]);
            group.set(Channel::new(property, random_keys(random, value)));
        }
    }
    group
}

#[test]
fn any_group_is_written_so_that_it_draws_the_same() {
    let stock = [BOX, WEDGE, "outline = [[0, 0], [5, 0], [5, 7]]\nclosed = false\njoin = 'round'\nopacity = 0.5"]
        .map(|keys| format!("[[point.part]]\n{keys}\n"))
        .concat();
    let stock = read(&format!("pairing = 'index'\n[[point]]\n{stock}")).points.into_points().remove(0).value.parts;
    for seed in 0..150 {
        let shape = Shape { groups: vec![random_group(&mut Rng::with_seed(seed), &stock)], ..Shape::default() };
        let written = shape.to_toml(Path::new(""));
        let [made, read] = [shape, read(&written)].map(Morph::new);
        for at in [0.0, 0.3, 0.5, 1.0] {
            assert_eq!(unlike(&snapshot(&made, at), &snapshot(&read, at)), 0, "seed {seed}, at {at}:\n{written}");
        }
    }
}

#[test]
fn a_drawing_keeps_its_clips_and_lies_under_its_groups_children() {
    let folder = Folder::new();
    let clipped =
        "<clipPath id='c'><rect width='20' height='40'/></clipPath><rect clip-path='url(#c)' width='40' height='40'/>";
    folder.write("a.svg", format!("<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 40 40'>{clipped}</svg>"));
    let text = format!("[[group]]\nparent = 'art'\n{BOX}\nfill = 'red'\n[[group]]\nid = 'art'\nsvg = 'a.svg'\nx = 10");
    let image = snapshot(&Morph::load(folder.write("a.toml", text)).unwrap(), 0.0);
    assert_eq!((area(&image), image.pixel(44, 34)), (800.0, [255, 0, 0, 255]));
}

#[test]
fn too_many_tables_are_refused_before_they_are_built() {
    let most = vecmorph::limits::TOML_TABLES;
    for text in [
        "[[point.part]]\n".repeat(most + 1),
        format!("part = [{}]", "{},".repeat(most + 1)),
        "a.b.c = 1\n".repeat(most / 2 + 1),
    ] {
        let allocated = allocation_counter::measure(|| {
            let said = Shape::from_toml(&text).unwrap_err().to_string();
            assert!(said.ends_with("past the limit of 250000 tables"), "{said}");
        });
        assert!(allocated.bytes_max < 2 * text.len() as u64);
    }
    let decimals = "[[point.part]]\nopacity = 0.5\n".repeat(most) + "=";
    assert!(Shape::from_toml(&decimals).unwrap_err().to_string().contains("not valid TOML"));
}

#[test]
fn what_each_part_takes_from_its_group_is_counted() {
    let parts = format!("part = [{}]", "{},".repeat(100));
    let pins = format!("[[group]]\n{BOX}\npins.{} = [0, 0]\n{parts}", "a".repeat(1 << 20));
    let path = format!("[[group]]\npath = 'M0 0{}'\n{parts}", " ".repeat(1 << 20));
    for text in [pins, path] {
        let said = Shape::from_toml(&text).unwrap_err().to_string();
        assert!(said.ends_with("past the limit of 64 MB, counted once for each use") && said.lines().count() == 1);
    }
}

#[test]
fn colours_can_name_each_other_in_any_order() {
    let shape = read(&format!("colors = {{ a = 'red', red = 'z', z = 'lime' }}\n[[point]]\n{BOX}\nfill = 'a'"));
    assert_eq!(shape.flattened().parts[0].style.fill, Some(Paint::Solid(Color::rgb(0.0, 1.0, 0.0))));
}
