//! Automatic correspondence.

use fastrand::Rng;
use vecmorph::prelude::*;
use vecmorph::render::Offscreen;

use crate::oracle::{jagged, path_data, pick, scattered};
use crate::support::*;

fn shifted(points: Vec<[f32; 2]>, by: [f32; 2]) -> Vec<[f32; 2]> {
    points.into_iter().map(|[x, y]| [x + by[0], y + by[1]]).collect()
}

/// A solid with up to two holes, wound at random, and perhaps an island beside it.
fn emblem(random: &mut Rng) -> String {
    let blob = |random: &mut Rng, radius: f32, center| {
        let count = random.usize(4..14);
        let outward = |point: [f32; 2]| (Vec2::from(point).clamp_length_min(0.8 * radius)).into();
        let mut points = shifted(jagged(random, count.max(7), radius).into_iter().map(outward).collect(), center);
        if random.bool() {
            points.reverse();
        }
        path_data(&points, 'L') + "Z"
    };
    let mut data = blob(random, 50.0, [45.0, 45.0]);
    for (radius, center) in [(12.0, [30.0, 45.0]), (10.0, [58.0, 50.0]), (12.0, [105.0, 105.0])] {
        data += &if random.bool() { blob(random, radius, center) } else { String::new() };
    }
    format!("path = '{data}'\nfill = 'white'\nfill_rule = 'evenodd'")
}

#[test]
fn holes_stay_in_their_solids_and_nothing_crosses() {
    for seed in 0..20 {
        let mut random = Rng::with_seed(seed);
        let morph = through(&[&emblem(&mut random), &emblem(&mut random)]);
        let ends = [0.0, 1.0].map(|at| area(&snapshot(&morph, at)));
        for at in [0.2, 0.5, 0.8] {
            let (painted, figure) = (area(&snapshot(&morph, at)), morph.figure(at));
            assert_near(painted, figure.parts[0].contours.iter().map(signed_area).sum(), 25.0);
            assert_near(painted / vecmorph::keyframes::mix(ends[0], ends[1], at), 1.0, 0.2);
        }
    }
}

#[test]
fn any_two_drawings_have_exact_ends() {
    for seed in 0..60 {
        let mut random = Rng::with_seed(seed);
        let mut drawing = || {
            let mut contour = |_| {
                let (command, count) = [('L', random.usize(2..8)), ('C', 7), ('Q', 5)][random.usize(..3)];
                path_data(&shifted(scattered(&mut random, count), [50.0; 2]), command)
                    + pick(&mut random, &["Z", "Z", ""])
            };
            let data: String = (0..1 + seed % 3).map(&mut contour).collect();
            let paint = pick(
                &mut random,
                &[
                    "fill = 'red'",
                    "fill = 'red'\nborder = 'blue'\ndash = [9, 5]\njoin = 'round'",
                    "fill = 'red'\nfill_rule = 'evenodd'",
                    "border = 'blue'\njoin = 'round'\ncap = 'round'",
                ],
            );
            format!("path = '{data}'\n{paint}")
        };
        let morph = through(&[&drawing(), &drawing()]);
        for (end, near) in [(0.0, 1e-6), (1.0, 1.0 - 1e-6)] {
            let jump = unlike(&snapshot(&morph, end), &snapshot(&morph, near));
            assert!(jump <= 25, "seed {seed}: {jump} pixels pop at {end}");
        }
    }
}

#[test]
fn thousands_of_rings_within_each_other_pair_on_a_small_stack_and_keep_their_holes() {
    let rings = |width: f32| {
        let ring = |index: u16| {
            let size = 50.0 * (f32::from(index) / 3000.0).powi(2);
            format!(
                "M{} {}h{}v{}h{}Z",
                50.0 - width * size,
                50.0 - size,
                2.0 * width * size,
                2.0 * size,
                -2.0 * width * size
            )
        };
        format!("path = '{}'\nfill = 'white'\nfill_rule = 'evenodd'", (1..=3000).map(ring).collect::<String>())
    };
    let morph = through(&[&rings(1.0), &rings(0.5)]);
    let pairing = std::thread::Builder::new().stack_size(1 << 20).spawn(move || morph.figure(0.5));
    let figure = pairing.unwrap().join().unwrap();
    let [part] = &figure.parts[..] else { panic!("{} parts", figure.parts.len()) };
    assert!(part.contours.len() >= 3000 && part.style.fill_rule == vecmorph::shape::FillRule::EvenOdd);
}

#[test]
fn corners_go_to_corners() {
    let morph = through(&["path = 'M0 0H100V60H0Z'", "path = 'M95 80L50 80L5 80L25 10L85 5Z'"]);
    let halfway = morph.figure(0.5);
    for corner in [[12.5, 5.0], [92.5, 2.5], [97.5, 70.0], [2.5, 70.0]] {
        assert!(halfway.parts[0].vertices().any(|vertex| vertex.at.abs_diff_eq(corner.into(), 1e-3)), "{corner:?}");
    }
}

#[test]
fn pins_of_one_name_meet() {
    let square = |pin| format!("path = 'M0 0H100V100H0Z'\npins = {{ tip = {pin} }}");
    let morph = through(&[&square("[30, 0]"), &square("[100, 100]")]);
    for at in [0.25, 0.5] {
        let wanted = vec2(30.0, 0.0).lerp(vec2(100.0, 100.0), at);
        assert!(morph.figure(at).parts[0].vertices().any(|vertex| vertex.at.abs_diff_eq(wanted, 1e-3)));
    }
}

#[test]
fn a_line_is_run_whichever_way_travels_less_and_opens_a_ring() {
    let line = through(&["path = 'M0 0L100 0'", "path = 'M100 10L0 10'"]);
    assert_eq!(line.figure(0.5).parts[0].bounds(), Rect::new(0.0, 5.0, 100.0, 0.0));
    let ring = through(&["path = 'M0 0H100V100H0Z'\nborder_width = 6", "path = 'M0 50H100'\nborder_width = 6"]);
    assert!(ring.figure(0.5).parts[0].contours.iter().all(|contour| !contour.closed));
    assert_gradual(&ring, 1500);
}

#[test]
fn parts_are_matched_by_id_and_then_by_their_looks() {
    let square =
        |x, fill, id| format!("[[point.part]]\npath = 'M{x} 0h20v20h-20Z'\nfill = '{fill}'\npairing = 'auto'\n{id}\n");
    let at_half = |before: [String; 2], after: [String; 2]| {
        let image = snapshot(&through(&[&before.concat(), &after.concat()]), 0.5);
        [10, 50, 90].map(|x| image.pixel(30 + x, 40))
    };
    let (red, blue, clear) = ([255, 0, 0, 255], [0, 0, 255, 255], [0; 4]);
    let unnamed = || [square(0, "red", "id = 'a'"), square(80, "blue", "")];
    assert_eq!(at_half(unnamed(), [square(80, "blue", ""), square(0, "red", "id = 'other'")]), [red, clear, blue]);
    assert_eq!(at_half(unnamed(), [square(80, "red", "id = 'a'"), square(0, "blue", "")]), [clear, blue, clear]);
}

#[test]
fn nothing_pops_where_one_shape_of_a_nest_passes_an_anchor() {
    let mut random = Rng::with_seed(3);
    let shapes =
        [0; 2].map(|_| through(&[&emblem(&mut random), &emblem(&mut random), &emblem(&mut random)]).shape().clone());
    let nest = Morph::nest(shapes).unwrap();
    let at = |own, weight| {
        picture(|scene| _ = scene.draw(&nest).at([30.0, 30.0]).morph(Parameter::at(own).toward(0.3, weight)))
    };
    for (a, b) in
        [(at(0.49999, 0.4), at(0.50001, 0.4)), (at(0.5, 0.0), at(0.5, 1e-5)), (at(0.2, 1.0), at(0.2, 0.99999))]
    {
        assert!(area(&a) > 1000.0 && unlike(&a, &b) <= 8, "{}", unlike(&a, &b));
    }
}

#[test]
fn one_word_morphs_into_another_on_baked_meshes() {
    let word = |text| format!("text = '{text}'\nfont_size = 40\nfill = 'white'");
    let morph = through(&[&word("Hello"), &word("world")]);
    assert_gradual(&morph, 400);
    let (mut target, mut scene) = (Offscreen::new(&GPU, [SIDE; 2]).unwrap(), Scene::new());
    scene.draw(&morph).at([30.0, 80.0]).morph(0.4);
    assert_eq!(target.submit(&scene).unwrap().tessellated, 0);
}
