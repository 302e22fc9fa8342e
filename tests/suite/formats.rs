//! Reading, blending and writing shape files.

use std::path::Path;

use vecmorph::builtin;
use vecmorph::prelude::*;
use vecmorph::shape::Paint;
use vecmorph::source::Source;

use crate::support::*;

/// Two control points, listed out of order, with unequal borders and a named colour.
pub const CLASSIC: &str = "1
3  0 0 1 0 0 1  4 0 1 0 0 1  0 8 1 0 0 1
5  0 0 leaf  1 0 leaf  2 0 leaf  3 0 leaf  4 0 leaf
3 4 .5 1 6.2831853
0
3  0 0 0 0 1 1  2 0 0 0 1 1  0 4 0 0 1 1
3  0 2 leaf  10 2 leaf  20 2 leaf
1 2 1 0 0";

fn classic(text: &str) -> Result<Shape> {
    let folder = Folder::new();
    folder.write("colors/leaf", "0 1 0 .5");
    Shape::load(folder.write("thing", text))
}

#[test]
fn classic_files_are_turned_and_blended_by_the_index_rule() {
    let morph = Morph::new(classic(CLASSIC).unwrap());
    let half = morph.figure(0.5);
    let border: Vec<_> = half.parts[1].vertices().map(|vertex| vertex.at.to_array()).collect();
    assert_eq!(border, [[0.0, -1.0], [-0.5, -1.0], [-6.0, -1.0], [-11.5, -1.0], [-12.0, -1.0]]);
    assert_eq!(half.parts[1].contours[0].vertices[0].border, Color::rgba(0.0, 1.0, 0.0, 0.5));
    assert_eq!(half.parts[0].contours[0].vertices[2].fill, Color::rgb(0.5, 0.0, 0.5));
    assert_eq!(
        (half.copies.count, half.copies.scale, half.parts[1].style.stroke.width, half.spin),
        (3.0, 0.75, 2.0, 0.5)
    );
    assert_eq!(morph.figure(0.0).parts[1].vertex_count(), 3, "an anchor keeps its own vertices");
    assert_eq!(morph.figure(7.0), morph.figure(1.0));
}

#[test]
fn a_classic_file_that_is_cut_short_anywhere_is_an_error() {
    let words: Vec<_> = CLASSIC.split_whitespace().collect();
    let whole_points = [words.iter().position(|word| *word == "6.2831853").unwrap() + 1, words.len()];
    for count in 0..=words.len() {
        assert_eq!(classic(&words[..count].join(" ")).is_ok(), whole_points.contains(&count), "{count} words");
    }
    let message = classic(&CLASSIC[..CLASSIC.len() - 4]).unwrap_err().to_string();
    assert!(message.contains("thing:8: the file ends"), "{message}");
}

#[test]
fn classic_oddities_neither_crash_nor_misread() {
    assert_eq!(classic("3 0 0 leaf 1 0 leaf 0 1 leaf 0 1 0 1 1 0").unwrap().points.points()[0].value.vertex_count(), 3);
    let empty_and_single =
        Morph::new(classic("0 0 1 0 0 leaf 1 0 1 1 0\n1 3 0 0 leaf 6 0 leaf 0 6 leaf 1 2 2 leaf 1 0 1 1 0").unwrap());
    assert_eq!(
        empty_and_single.figure(0.5).parts.iter().map(|part| part.bounds().size().x).collect::<Vec<_>>(),
        [3.0, 0.0]
    );
    for (bad, cause) in [
        ("0 0 1 0 0 leaf 1 -1 1 1 0", "copies"),
        ("0 0 1 0 0 moss 1 0 1 1 0", "no colour \"moss\""),
        ("0 0 1 0 0 ../thing 1 0 1 1 0", "by its file alone"),
        ("0 99999999999", "limit"),
    ] {
        assert!(classic(bad).unwrap_err().to_string().contains(cause), "{bad}");
    }
}

#[test]
fn a_whole_count_of_copies_never_gains_an_invisible_one() {
    for (from, to) in [(3, 3), (2, 7), (0, 10)] {
        let morph = through(&[&format!("copies = {from}"), &format!("copies = {to}")]);
        for step in 0..=10 {
            let tenths: usize = 10 * from + (to - from) * step;
            assert_eq!(morph.figure(step as f32 / 10.0).copies.placements().count(), tenths.div_ceil(10) + 1);
        }
    }
}

#[test]
fn control_points_that_disagree_blend_without_a_pop() {
    let triangle = "outline = [[0, 0], [90, 10], [30, 100]]";
    let looks = [
        "fill = 'red'",
        "border = 'blue'\nborder_width = 6",
        "border = 'blue'\nborder_width = 9\njoin = 'round'\ndash = [9, 4]\nfill = 'gold'",
        "border = ['red', 'lime', 'blue']\nborder_width = 4\nborder_units = 'shape'",
        "fill = { linear = [0, 0, 90, 0], stops = [[0, 'red'], [0.3, 'lime'], [1, '#00f8']] }",
        "fill = { linear = [0, 0, 0, 90], stops = [[0, 'white'], [1, 'black']] }\nopacity = 0.5",
        "fill = { radial = [40, 40, 30], stops = [[0, 'white'], [1, 'teal']] }\nfill_rule = 'evenodd'",
        "closed = false\nborder_width = 5",
    ];
    let mut points: Vec<_> = looks.iter().map(|look| format!("{triangle}\n{look}")).collect();
    let block = |id: &str, x: u32, fill: &str| {
        format!(
            "[[point.part]]\nid = '{id}'\npath = 'M{x} 0h60v60h-60z'\nfill = '{fill}'\nborder = 'white'\nborder_width = 8\njoin = 'round'\n"
        )
    };
    points.extend([String::new(), "triangles = [[0, 0], [50, 0], [0, 50]]\nfill = ['red', 'lime', 'blue']".into()]);
    points.extend([
        block("a", 0, "red") + &block("b", 30, "blue"),
        block("b", 10, "blue") + &block("c", 0, "lime") + &block("a", 40, "red"),
    ]);
    for (a, b) in points.iter().flat_map(|a| points.iter().map(move |b| (a, b))) {
        let morph = through(&[a, b]);
        for (end, near) in [(0.0, 0.0005), (1.0, 0.9995)] {
            let wrong = unlike(&snapshot(&morph, end), &snapshot(&morph, near));
            assert!(wrong <= 10, "{wrong} pixels pop at {end} between\n{a}\nand\n{b}");
        }
    }
}

#[test]
fn easing_shapes_the_stretch_and_spin_is_integrated() {
    let morph = through(&[
        "fill = 'black'\npolar = [[2, 90]]\nease = 'steps(2)'",
        "fill = 'white'\npolar = [[4, 90]]\nspin = 1",
    ]);
    let part = &morph.figure(0.7).parts[0];
    assert_eq!(
        (part.contours[0].vertices[0].at, &part.style.fill),
        (vec2(0.0, 3.0), &Some(Paint::Solid(Color::rgb(0.5, 0.5, 0.5))))
    );
    let mut spin = Spin::default();
    spin.advance(&morph, 1.0, 0.25);
    spin.advance(&morph, 0.0, 100.0);
    assert_near(spin.angle(), std::f32::consts::FRAC_PI_2, 1e-6);
}

#[test]
fn every_fault_is_reported_with_its_line_and_a_way_out() {
    let text = "[colors]\npetal = 'pink'\n[[point]]\nat = 0\noutlin = [[0, 0]]\npath = 'M0 0'\nfill = 'petel'\n[[point]]\nat = 0\ntriangles = [[0, 0]]\ncopies = 5000\nview = [0, 0, 1, 1]";
    let message = Shape::from_toml(text).unwrap_err().to_string();
    let wanted = [
        ":5: `outlin` is an unknown key; did you mean `outline`?",
        ":7: `fill` has the unknown colour \"petel\"; did you mean \"petal\"?",
        ":9: `at` repeats",
        ":10: `triangles` has 1 vertices",
        ":11: `copies` is 5000, past the limit of 1024",
        ":12: `view` belongs at the top",
    ];
    assert!(
        message.lines().count() == wanted.len()
            && message.lines().zip(wanted).all(|(line, wanted)| line.contains(wanted)),
        "{message}"
    );
    for (text, cause) in [
        ("format = 3\nnovelty = 1", "format 2; update"),
        ("", "no [[point]]"),
        ("[[point]\n", "not valid TOML"),
        ("[[point]]\ncopies = 900\ncopy_scale = 2", "limit"),
    ] {
        let message = Shape::from_toml(text).unwrap_err().to_string();
        assert!(message.contains(cause) && message.lines().count() == 1, "{message}");
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let (clean, folder) = (builtin::SHAPES.get("star").unwrap().text, Folder::new());
    let utf16: Vec<_> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants =
        [format!("\u{feff}{clean}").into(), clean.replace('\n', "\r\n\r\n").into(), clean.to_uppercase().into(), utf16];
    for (index, bytes) in variants.into_iter().enumerate() {
        assert_eq!(
            Shape::load(folder.write("STAR.TOML", bytes)).unwrap(),
            builtin::shape("star").unwrap(),
            "variant {index}"
        );
    }
}

#[test]
fn written_toml_draws_the_same_and_keeps_awkward_text() {
    let odd = Shape::from_toml("[[point]]\nid = \"a\\\"b\\n'''\"\npins = { \"x = y\" = [0.1, 2] }\npolar = [[9, 0], [9, 100], [9, 200]]\nclosed = false").unwrap();
    let shapes =
        builtin::SHAPES.names().map(|name| builtin::shape(name).unwrap()).chain([classic(CLASSIC).unwrap(), odd]);
    for shape in shapes {
        let again = Shape::parse(&Source::new("again.toml", shape.to_toml(Path::new("")))).unwrap();
        let names = |shape: &Shape| {
            shape
                .points
                .values()
                .flat_map(|figure| figure.parts.clone())
                .map(|part| (part.id, part.pins))
                .collect::<Vec<_>>()
        };
        assert_eq!(names(&shape), names(&again));
        let [first, second] = [shape, again]
            .map(|shape| picture(|scene| _ = scene.draw(&Morph::new(shape)).at([80.0, 80.0]).scale(5.0).morph(0.4)));
        assert_eq!(unlike(&first, &second), 0);
    }
}

#[test]
fn the_backdrop_is_night_unless_the_shape_would_be_lost_on_it() {
    let (night, paper, grey) = (Color::hex(0x0d0f1c), Color::hex(0xf5f3ee), Color::hex(0x7c808c));
    for name in builtin::SHAPES.names() {
        assert_eq!(builtin::shape(name).unwrap().backdrop(), night, "{name}");
    }
    let square = |side: u32, paint: &str| format!("[[point.part]]\npath = 'M0 0h{side}v{side}H0Z'\n{paint}\n");
    let [black, gold, white] = ["black", "gold", "white"].map(|color| square(90, &format!("fill = '{color}'")));
    let (pupil, dot) = (square(30, "fill = 'black'"), square(5, "fill = 'red'"));
    for (points, wanted) in [
        (vec![String::new()], night),
        (vec![gold.clone() + &pupil], night),
        (vec![black.clone()], paper),
        (vec![square(90, "border = '#223'") + &dot], paper),
        (vec![gold, black.clone()], paper),
        (vec![white, black], grey),
    ] {
        let points: Vec<_> = points.iter().map(String::as_str).collect();
        assert_eq!(through(&points).shape().backdrop(), wanted, "{points:?}");
    }
}

/// Checks that whatever can be seen of a picture is of one colour, and that some of it is half transparent.
fn assert_fades_through(image: &vecmorph::render::Image, rgb: [u8; 3], what: &str) {
    let mut seen = image.pixels.iter().filter(|pixel| pixel[3] > 80);
    assert!(seen.clone().filter(|pixel| pixel[3] < 170).count() > 100, "{what}");
    let wrong = seen.find(|pixel| pixel.iter().zip(rgb).any(|(got, wanted)| got.abs_diff(wanted) > 6));
    assert_eq!(wrong, None, "{what}");
}

#[test]
fn transparent_has_no_hue() {
    let ramp = |stops: &str| format!("{{ linear = [0, 0, 100, 0], stops = [{stops}] }}");
    let everywhere = [
        "'A'".to_owned(),
        ramp("[0, 'A'], [1, 'A']"),
        ramp("[0, 'gold'], [1, 'A']"),
        ramp("[0, 'A'], [0.3, 'A'], [0.6, 'gold'], [1, 'A']"),
        "['A', 'A', 'A']".to_owned(),
        "['gold', 'A', 'gold']".to_owned(),
    ];
    let corners = "[[0, 0], [100, 0], [0, 100]]";
    for part in [format!("triangles = {corners}\nfill = "), format!("outline = {corners}\nborder_width = 9\nborder = ")]
    {
        for paint in &everywhere {
            let point = |color| format!("{part}{}", paint.replace('A', color));
            for (clear, other) in [("transparent", point("gold")), ("#0000", format!("{part}'gold'"))] {
                let morphs = [through(&[&point(clear), &other]), through(&[&other, &point(clear)])];
                for (morph, at) in morphs.iter().zip([0.45, 0.55]) {
                    assert_fades_through(&snapshot(morph, at), [255, 215, 0], &point(clear));
                }
            }
            if paint.contains("gold") {
                assert_fades_through(&snapshot(&through(&[&point("transparent")]), 0.0), [255, 215, 0], paint);
            }
        }
    }
}

#[test]
fn transparent_between_two_colours_has_each_one_s_hue_on_its_side() {
    let square = |fill: &str| format!("path = 'M0 0H100V100H0Z'\nfill = {fill}");
    let ramp = |middle| {
        square(&format!("{{ linear = [0, 0, 100, 0], stops = [[0, 'red'], [0.5, '{middle}'], [1, 'blue']] }}"))
    };
    let hue = |morph: &Morph, at, x: u32| snapshot(morph, at).pixel(30 + x, 80)[..3].to_vec();
    let in_space = through(&[&ramp("transparent"), &ramp("black")]);
    for at in [0.0, 1e-4] {
        assert_eq!([hue(&in_space, at, 25), hue(&in_space, at, 75)], [[255, 0, 0], [0, 0, 255]]);
    }
    assert_eq!(unlike(&snapshot(&in_space, 0.9999), &snapshot(&in_space, 1.0)), 0);
    let in_time = through(&[&square("'red'"), &square("'transparent'"), &square("'blue'")]);
    assert_eq!([hue(&in_time, 0.25, 50), hue(&in_time, 0.75, 50)], [[255, 0, 0], [0, 0, 255]]);
}

fn converted(shape: &Shape) -> Shape {
    Shape::from_toml(&shape.to_toml(Path::new(""))).unwrap()
}

#[test]
fn a_black_with_no_alpha_stays_black_in_classic_files_and_svg_gradients_also_once_converted() {
    let svg = "<svg xmlns='http://www.w3.org/2000/svg' width='100' height='100'><linearGradient id='g'>\
        <stop stop-color='white'/><stop offset='1' stop-color='transparent'/></linearGradient>\
        <path d='M0 0H100V100H0Z' fill='url(#g)'/></svg>";
    let shapes = [
        Shape::parse(&Source::new("a.svg", svg)),
        classic("3  0 0 1 1 1 1  -100 0 0 0 0 0  0 -100 1 1 1 1  0 1 0 1 1 0"),
        Shape::from_toml(
            "format = 1\n[[point]]\ntriangles = [[0, 0], [100, 0], [0, 100]]\nfill = ['white', '#00000000', 'white']",
        ),
    ];
    for shape in shapes.map(Result::unwrap) {
        for shape in [converted(&shape), shape] {
            assert_near(snapshot(&Morph::new(shape), 0.0).pixel(80, 40)[0].into(), 126.0, 4.0);
        }
    }
}

/// An icon of curves, arcs and lines in a view of its own, with some contours that end where they start.
fn random_icon(random: &mut fastrand::Rng) -> Shape {
    let mut numbers =
        |count| (0..count).map(|_| format!("{} ", random.i32(-900..900) as f32 / 100.0)).collect::<String>();
    let start = numbers(2);
    let paths = [
        format!("M{start}c{}s{}q{}l{}z", numbers(6), numbers(4), numbers(4), numbers(2)),
        format!("M{start}a3 2 20 1 0 {}C{}{start}Z", numbers(2), numbers(4)),
        format!("M{start}l{}L{start}L{start}ZM0 -0Z", numbers(4)),
    ];
    let paths = paths.map(|data| format!("<path d='{data}' stroke='#f008' fill='url(#g)'/>")).concat();
    let (side, turn) = (random.u32(10..40), random.u32(..2) * random.u32(..360));
    let svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {side} {side}'><radialGradient id='g' fx='.3'>\
         <stop stop-color='teal'/><stop offset='.7' stop-opacity='0'/></radialGradient>\
         <g transform='rotate({turn})'>{paths}<circle cx='7.3' cy='5' r='3.1'/></g></svg>"
    );
    Shape::parse(&Source::new("icon.svg", svg)).unwrap()
}

#[test]
fn converting_changes_no_number_and_so_no_morph() {
    let mut random = fastrand::Rng::with_seed(1);
    let words = Shape::from_toml("[[point]]\ntext = 'Sage 8'\nfont_size = 13.7").unwrap();
    for round in 0..150 {
        let icons = [random_icon(&mut random), random_icon(&mut random)];
        let joined = Shape::join([&icons[..], std::slice::from_ref(&words)].concat()).unwrap();
        for shape in icons.iter().chain([&joined]) {
            let again = converted(shape);
            assert!(again.points == shape.points && again.view == shape.view, "round {round}");
        }
    }
    for shape in builtin::SHAPES.names().map(|name| builtin::shape(name).unwrap()) {
        assert_eq!(converted(&shape).points, shape.points);
    }
    let plain = "M0.1 20 C3.3 -4 0 17.25 100.7 0.3 L5 5 Z";
    assert!(Shape::filled_path(plain, Color::WHITE).unwrap().to_toml(Path::new("")).contains(plain));
}
