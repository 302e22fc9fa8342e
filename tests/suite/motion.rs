//! Automatic morphs move as the eye expects.

use vecmorph::geom::Contour;
use vecmorph::keyframes::Keyframes;
use vecmorph::prelude::*;
use vecmorph::render::Image;
use vecmorph::shape::{Figure, Pairing};

use crate::support::*;

const PEN: &str =
    "border = 'white'\nborder_width = 8\nborder_units = 'shape'\njoin = 'round'\ncap = 'round'\npairing = 'auto'";
const RIGHT: &str = "M20 50H80M50 20L80 50L50 80";
const DOWN: &str = "M80 50L50 80L20 50M50 80V20";
const MENU: &str = "M15 20H85M15 50H85M15 80H85";
const CROSS: &str = "M75 25L25 75M25 25L75 75";
const PLAY: &str = "M20 10L90 50L20 90Z";
const PAUSE: &str = "M20 10H42V90H20ZM58 10H80V90H58Z";
const FRAME: &str = "M0 0H100V100H0Z";
const WEIGHTS: [f32; 5] = [0.15, 0.3, 0.5, 0.7, 0.85];

fn line(data: &str) -> String {
    format!("path = '{data}'\n{PEN}")
}

fn solid(data: &str) -> String {
    format!("path = '{data}'\nfill = 'white'\nfill_rule = 'evenodd'\npairing = 'auto'")
}

fn lines(a: &str, b: &str) -> Morph {
    through(&[&line(a), &line(b)])
}

fn solids(a: &str, b: &str) -> Morph {
    through(&[&solid(a), &solid(b)])
}

fn contours(morph: &Morph, at: f32) -> Vec<Contour> {
    morph.figure(at).parts.into_iter().flat_map(|part| part.contours).collect()
}

fn is_inked(image: &Image, [x, y]: [u32; 2]) -> bool {
    image.pixel(30 + x, 30 + y)[3] > 250
}

fn svg(content: &str) -> String {
    format!("<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 100 100' fill='currentColor'>{content}</svg>")
}

/// One of each way to move.
fn every_kind() -> Vec<Morph> {
    let (ring, arcs) = ("M0 0H100V100H0ZM10 10H90V90H10Z", "M0 0H40V10H10V90H40V100H0ZM60 0H100V100H60V90H90V10H60Z");
    vec![
        lines(RIGHT, DOWN),
        lines(MENU, CROSS),
        lines(PLAY, PAUSE),
        lines(FRAME, "M0 0H100V100H0ZM25 50L45 70L75 30"),
        lines("M10 50H90M50 10V90", "M10 50L35 80L90 20"),
        lines("M10 20H90L80 85H15Z", "M5 10H40V60H5ZM55 35H95V90H60Z"),
        solids(PLAY, PAUSE),
        solids(ring, arcs),
        solids(&format!("{FRAME}M30 30L75 50L30 70Z"), &format!("{FRAME}M70 30L50 75L30 30Z")),
        through(&[&line(PLAY), &solid(PLAY)]),
        through(&[
            "path = 'M0 0H50V50Z'\nfill = 'red'\nborder = 'blue'\njoin = 'round'",
            "path = 'M0 0H50V60ZM70 70H90V90Z'\nfill = 'red'\nborder = 'blue'\njoin = 'round'",
        ]),
    ]
}

#[test]
fn what_is_turned_turns_at_its_full_size_and_collides_there() {
    let pinned = |data, tip| format!("{}\npins = {{ tip = {tip} }}", line(data));
    for morph in [lines(RIGHT, DOWN), through(&[&pinned(RIGHT, "[80, 50]"), &pinned(DOWN, "[50, 80]")])] {
        let (mut wanted, middle) = (morph.figure(0.0), Vec2::splat(50.0));
        let turn = Affine2::from_translation(middle)
            * Affine2::from_angle(45f32.to_radians())
            * Affine2::from_translation(-middle);
        wanted.parts.iter_mut().for_each(|part| part.transform(turn));
        assert!(unlike(&snapshot(&morph, 0.5), &snapshot(&Morph::new(Keyframes::still(wanted).into()), 0.0)) <= 4);
        let probe = Morph::silhouette("M-1 -1H1V1H-1Z").unwrap();
        let touches = |at: Vec2| Body::new(&morph).morph(0.5).overlaps(&Body::new(&probe).at(at));
        assert!(touches(turn.transform_point2(vec2(80.0, 50.0))) && !touches(vec2(80.0, 50.0)));
    }
}

#[test]
fn a_turn_is_within_the_bounds() {
    let bar = solids("M-50 -20H50V20H-50Z", "M-20 -50H20V50H-20Z");
    assert_near(bar.bounds().max.x, 50f32.hypot(20.0), 0.2);
}

#[test]
fn a_hole_turns_within_a_frame_that_stays() {
    let morph = solids(&format!("{FRAME}M30 30L75 50L30 70Z"), &format!("{FRAME}M70 30L50 75L30 30Z"));
    for at in WEIGHTS {
        let [frame, hole] = &contours(&morph, at)[..] else { panic!("two contours") };
        assert_eq!(frame.bounds(), Rect::new(0.0, 0.0, 100.0, 100.0));
        assert_near(signed_area(hole).abs(), 900.0, 20.0);
    }
}

#[test]
fn a_mirror_line_lasts() {
    let house = "M50 0L100 45H85V100H15V45H0ZM25 55H40V70H25ZM60 55H75V70H60Z";
    let cup = "M10 0H90L75 60H55V90H75V100H25V90H45V60H25ZM40 15H60V35H40Z";
    for morph in [solids(house, cup), lines(house, cup), lines(MENU, "M50 5V95M20 35L50 5L80 35")] {
        for at in WEIGHTS {
            let mirrored = picture(|scene| {
                scene.draw(&morph).morph(at).transform(Affine2::from_scale_angle_translation(
                    vec2(-1.0, 1.0),
                    0.0,
                    vec2(130.0, 30.0),
                ));
            });
            assert!(unlike(&snapshot(&morph, at), &mirrored) <= 6, "at {at}");
        }
    }
}

#[test]
fn the_outer_bars_of_a_menu_cross_and_the_middle_one_goes() {
    let mut sizes: Vec<_> = contours(&lines(MENU, CROSS), 0.5).iter().map(|own| own.bounds().size()).collect();
    sizes.sort_by(|a, b| a.y.total_cmp(&b.y));
    assert!(sizes[0].abs_diff_eq(vec2(35.0, 0.0), 0.1) && sizes[1].abs_diff_eq(sizes[2], 0.1), "{sizes:?}");
    assert_near(sizes[1].length(), 70.4, 0.5);
}

#[test]
fn what_becomes_two_splits() {
    for morph in [solids(PLAY, PAUSE), lines(PLAY, PAUSE)] {
        let halves = contours(&morph, 0.1);
        assert!(halves.len() >= 2 && halves.iter().all(|half| half.bounds().size().min_element() > 15.0));
    }
}

#[test]
fn strokes_keep_their_width() {
    for morph in [
        lines("M10 50H90M50 10V90", "M10 50L35 80L90 20"),
        lines(MENU, CROSS),
        lines(FRAME, &format!("{FRAME}{CROSS}")),
    ] {
        for part in WEIGHTS.into_iter().flat_map(|at| morph.figure(at).parts) {
            assert!(part.contours.iter().all(|contour| contour.width_scale * part.style.stroke.width > 7.99));
        }
    }
}

#[test]
fn what_is_shared_stays_while_a_slash_draws_on() {
    let morph = lines("M10 30H90V70H10Z", "M45 30H90V70H85M55 70H10V30H15M0 0L100 100");
    for at in WEIGHTS {
        let image = snapshot(&morph, at);
        assert!(
            [[60, 30], [90, 50], [30, 70], [10, 50], [2, 2]].into_iter().all(|place| is_inked(&image, place)),
            "at {at}"
        );
        assert!(!is_inked(&image, [98, 98]));
    }
    let [ring, arcs] = ["M0 0H100V100H0ZM10 10H90V90H10Z", "M0 0H40V10H10V90H40V100H0ZM60 0H100V100H60V90H90V10H60Z"];
    let image = snapshot(&solids(ring, arcs), 0.5);
    assert!(is_inked(&image, [43, 5]) && is_inked(&image, [5, 50]) && !is_inked(&image, [50, 5]));
    assert_near(area(&image), 3400.0, 10.0);
}

#[test]
fn an_outline_fills_in_with_no_halo() {
    let image = snapshot(&through(&[&line("M10 10H90V90H10Z"), &solid("M6 6H94V94H6Z")]), 0.5);
    assert!(is_inked(&image, [20, 50]) && image.pixel(80, 80)[3] == 0 && image.pixel(34, 80)[3] == 0);
    assert!(image.pixels.iter().filter(|pixel| (1..250).contains(&pixel[3])).count() < 250);
}

#[test]
fn eyes_go_to_eyes_and_the_mouth_to_the_mouth() {
    let part = |data: &str, fill| format!("[[point.part]]\npath = '{data}'\nfill = '{fill}'\npairing = 'auto'\n");
    let eyes = |y| part(&format!("M25 {y}h14v18h-14Z"), "brown") + &part(&format!("M61 {y}h14v18h-14Z"), "brown");
    let grin =
        part(FRAME, "gold") + &part("M20 60H80L65 88H35Z", "brown") + &part("M26 63H74L68 70H32Z", "white") + &eyes(25);
    let brows_and_mouth = part("M15 30L38 20V25ZM85 30L62 20V25ZM35 80L50 68L65 80Z", "brown");
    let image = snapshot(&through(&[&grin, &(part(FRAME, "gold") + &eyes(37) + &brows_and_mouth)]), 0.5);
    assert_eq!([[32, 40], [68, 40], [50, 76]].map(|[x, y]| image.pixel(30 + x, 30 + y)), [[165, 42, 42, 255]; 3]);
    assert_eq!(image.pixel(80, 80), [255, 215, 0, 255]);
}

#[test]
fn letters_keep_their_order_and_their_room() {
    for words in [["Design", "Ship it"], ["Go", "Stopped"]] {
        let morph = Morph::new(Shape::join(words.map(|word| Text::new(word).size(40.0).to_shape()).into()).unwrap());
        let solids =
            |at| Vec::from_iter(contours(&morph, at).iter().filter(|own| signed_area(own) > 20.0).map(Contour::bounds));
        let mut letters = solids(0.5);
        letters.sort_by(|a, b| a.min.x.total_cmp(&b.min.x));
        assert!(
            letters.len() >= 6 && letters.windows(2).all(|pair| !pair[0].grown(-0.5).touches(pair[1])),
            "{letters:?}"
        );
    }
}

#[test]
fn a_chart_keeps_its_baseline_and_its_points_their_places() {
    let chart = |seed| {
        let (mut random, count) = (fastrand::Rng::with_seed(seed), 2000);
        let top = (0..=count).map(|step| {
            vec2(step as f32 / 20.0, 30.0 + 20.0 * (step as f32 / 150.0 + seed as f32).sin() + 4.0 * random.f32())
        });
        Shape::filled(vec![Contour::through(top.chain([vec2(100.0, 80.0), vec2(0.0, 80.0)]), true)], Color::WHITE)
    };
    let morph = Morph::new(Shape::join(vec![chart(1), chart(3)]).unwrap());
    let [before, after] = [0.01, 0.99].map(|at| contours(&morph, at).remove(0).vertices);
    assert!(
        before.iter().zip(&after).all(|(a, b)| (a.at.x - b.at.x).abs() < 0.2 && (a.at.y > 79.9) == (b.at.y > 79.9))
    );
}

#[test]
fn nothing_pops_beside_an_anchor() {
    let disc = |x, fill| {
        format!(
            "[[point.part]]\npath = 'M{x} 50a30 30 0 0 0 60 0a30 30 0 0 0 -60 0Z'\nfill = '{fill}'\nid = '{fill}'\npairing = 'auto'\n"
        )
    };
    let swapped = through(&[&(disc(0, "black") + &disc(30, "gold")), &(disc(30, "gold") + &disc(0, "black"))]);
    for (index, morph) in every_kind().into_iter().chain([swapped]).enumerate() {
        for (end, near) in [(0.0, 0.0005), (1.0, 0.9995)] {
            let (on, beside) = (snapshot(&morph, end), snapshot(&morph, near));
            assert!(differences(&on, &beside).filter(|gap| *gap > 40.0).count() <= 15, "morph {index} at {end}");
        }
    }
}

#[test]
fn a_written_pairing_is_the_same_morph_and_pairs_by_index() {
    for (index, morph) in every_kind().into_iter().enumerate() {
        let mut shape = morph.shape().clone();
        let mut points = shape.points.into_points();
        points[0].ease = ["linear", "ease-in", "cubic-bezier(0.3, 1.8, 0.6, 1)"][index % 3].parse().unwrap();
        points[1].at = 0.6;
        points.push(vecmorph::keyframes::ControlPoint::new(0.95, points[0].value.clone()));
        shape.points = Keyframes::new(points).unwrap();
        let morph = Morph::new(shape);
        let written = Morph::from_toml(&morph.paired().to_toml(".".as_ref())).unwrap();
        assert!(
            written.shape().figures().flat_map(|figure| &figure.parts).all(|part| part.pairing == Some(Pairing::Index))
        );
        for at in [0.0, 0.05, 0.3, 0.45, 0.6, 0.8, 1.0] {
            assert!(unlike(&snapshot(&morph, at), &snapshot(&written, at)) <= 10, "morph {index} at {at}");
        }
    }
}

#[test]
fn a_groups_pairing_is_written_under_its_transform_and_before_its_children() {
    let morph = morph(&format!(
        "[[group]]\nid = 'arrow'\nposition = [9, 0]\n{PEN}\n[[group.point]]\nat = 0\npath = '{RIGHT}'\n[[group.point]]\nat = 1\npath = '{DOWN}'\n\
         [[group]]\nparent = 'arrow'\nclip = 'arrow'\npath = 'M40 0H60V100H40Z'\nfill = 'red'"
    ));
    let written = Morph::new(morph.paired().clone());
    assert!(written.shape().groups.len() > 2 && snapshot(&morph, 0.4).pixel(89, 80) == [255, 0, 0, 255]);
    assert!(unlike(&snapshot(&morph, 0.4), &snapshot(&written, 0.4)) <= 4);
}

#[test]
fn a_trimmed_outline_keeps_its_start() {
    let trimmed = |data| format!("{}\ntrim = [0, 0.2]", line(data));
    let morph = through(&[&trimmed("M0 0H100V100H0Z"), &trimmed("M90 90H10V10H90Z")]);
    for (at, start) in [(0.001, Vec2::ZERO), (0.999, Vec2::splat(90.0))] {
        assert!(contours(&morph, at)[0].vertices[0].at.distance(start) < 0.5);
    }
}

#[test]
fn colours_blend_in_the_space_that_is_asked_for() {
    let gradient = |color| format!("{{ linear = [0, 0, 100, 0], stops = [[0, '{color}'], [1, '{color}']] }}");
    for paints in [["'orange'".into(), "'blue'".into()], ["orange", "blue"].map(gradient)] {
        let half = |space| {
            let [a, b] =
                paints.each_ref().map(|paint: &String| format!("[[point]]\npath = '{FRAME}'\nfill = {paint}\n"));
            let morph = morph(&format!("color_space = '{space}'\n{a}at = 0\n{b}at = 1"));
            // A second instance takes the resolver's shortcut.
            picture(|scene| (0..2).for_each(|_| _ = scene.draw(&morph).morph(0.5))).pixel(50, 50)
        };
        // The second is CSS's `color-mix(in oklab, orange, blue)`.
        for (got, wanted) in [(half("srgb"), [128, 83, 128]), (half("oklab"), [125, 130, 181])] {
            assert!(got.iter().zip(wanted).all(|(got, wanted)| got.abs_diff(wanted) <= 1), "{got:?}");
        }
    }
}

#[test]
fn a_switch_never_jumps_and_arrives_exactly() {
    let icons = [MENU, CROSS, RIGHT, DOWN, PLAY].map(|data| through(&[&line(data)]));
    let shown = |switch: &Switch| picture(|scene| _ = scene.draw(switch).at([30.0, 30.0]));
    let mut switch = Switch::new(&icons[0], 0.5);
    for (target, seconds) in [(1, 0.08), (0, 0.02), (2, 0.1), (3, 0.12), (3, 2.0), (2, 0.1), (4, 0.03), (1, 2.0)] {
        let before = shown(&switch);
        switch.go_to(&icons[target]).unwrap();
        switch.advance(1e-4);
        assert!(unlike(&before, &shown(&switch)) <= 20, "towards {target}");
        switch.advance(seconds);
        assert_eq!(switch.is_at_rest(), seconds == 2.0);
        assert_eq!(unlike(&shown(&switch), &snapshot(&icons[target], 0.0)) == 0, seconds == 2.0, "towards {target}");
    }
}

#[test]
fn one_command_colours_eases_holds_and_cycles() {
    let folder = Folder::new();
    folder.write("a.svg", svg("<rect width='20' height='100'/>"));
    folder.write("b.svg", svg("<rect width='100' height='100'/>"));
    let flags = "a.svg b.svg --color #5b3df5 --ease ease-in --hold 0.3 --cycle";
    folder.run(&format!("render {flags} --seconds 1 --fps 10 --size 100 -o %04d.png"));
    folder.run(&format!("convert {flags} --length 1 -o both.toml"));
    folder.run("render both.toml --seconds 1 --fps 10 --size 100 -o c%04d.png");
    for prefix in ["", "c"] {
        let frames: Vec<_> = (0..10).map(|frame| read_png(&folder.path(&format!("{prefix}{frame:04}.png")))).collect();
        let widths: Vec<_> = frames.iter().map(|frame| (area(frame) / 100.0).round()).collect();
        assert_eq!(widths, [20.0, 20.0, 20.0, 20.0, 45.0, 100.0, 100.0, 100.0, 100.0, 75.0]);
        assert!(frames[4].pixel(5, 50) == [0x5b, 0x3d, 0xf5, 255] && !folder.path("0010.png").exists());
    }
    folder.assert_says(&format!("render {flags} --seconds 0.5 -o x.gif"), 1, "leave no time to morph");
    folder.run(&format!("view {flags} --length 1 --headless --seconds 0.6 --screenshot seen.png"));
    let seen = read_png(&folder.path("seen.png"));
    assert!(seen.pixels.iter().filter(|pixel| **pixel == [0x5b, 0x3d, 0xf5, 255]).count() > seen.pixels.len() / 5);
}

#[test]
fn an_easing_that_overshoots_carries_a_turn_past_its_end() {
    let shapes = [RIGHT, DOWN].map(|data| through(&[&line(data)]).shape().clone());
    let joining = vecmorph::shape::Joining { ease: "linear(0, 1.5, 1)".parse().unwrap(), ..Default::default() };
    let Figure { parts, .. } = Morph::new(Shape::join_with(shapes.into(), &joining).unwrap()).figure(0.5);
    let tip = Vec2::splat(50.0) + 30.0 * Vec2::from_angle(135f32.to_radians());
    assert!(parts.iter().flat_map(|part| part.vertices()).any(|vertex| vertex.at.distance(tip) < 0.1));
}

#[test]
fn a_frown_bends_into_a_smile() {
    let morph = lines("M29 66Q50 42 71 66", "M17 48Q50 87 83 48");
    for at in WEIGHTS {
        let [mouth] = &contours(&morph, at)[..] else { panic!("it has come apart at {at}") };
        let corners = [mouth.vertices[0].at, mouth.vertices[mouth.vertices.len() - 1].at];
        assert!((corners[0].y - corners[1].y).abs() < 0.5 && corners[0].distance(corners[1]) > 41.0, "{corners:?}");
    }
}
