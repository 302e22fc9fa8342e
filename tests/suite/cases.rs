//! Small inputs of the kinds that break morphing tools and vector renderers.

use vecmorph::prelude::*;

use crate::support::*;

const SQUARE: &str = "M0 0H100V100H0Z";
const BETWEEN: [f32; 7] = [0.0, 0.001, 0.25, 0.5, 0.8, 0.999, 1.0];

fn filled(paths: &[&str]) -> Morph {
    let points: Vec<_> = paths.iter().map(|path| format!("path = '{path}'\nfill = 'white'")).collect();
    through(&points.iter().map(String::as_str).collect::<Vec<_>>())
}

#[test]
fn a_hole_stays_a_hole() {
    let frame = format!("{SQUARE} M30 30V70H70V30Z");
    let morph = filled(&[&frame, &frame]);
    for at in BETWEEN {
        assert_eq!(area(&snapshot(&morph, at)), 8400.0);
    }
}

#[test]
fn an_open_line_stays_open_with_its_ends_fixed() {
    let morph = through(&["path = 'M0 0L100 0'", "path = 'M0 0L50 50L100 0'"]);
    for at in BETWEEN {
        let line = &morph.figure(at).parts[0].contours[0];
        assert!(!line.closed);
        assert_eq!([line.vertices[0].at, line.vertices.last().unwrap().at], [vec2(0.0, 0.0), vec2(100.0, 0.0)]);
    }
}

#[test]
fn a_circle_is_round_at_any_size() {
    for size in [1.0, 0.001, 100_000.0] {
        let radius = 8.0 * size;
        let circle = format!("M{radius} 0A{radius} {radius} 0 0 1 -{radius} 0A{radius} {radius} 0 0 1 {radius} 0Z");
        let morph = filled(&[&circle, &circle]);
        for (at, zoom) in [(0.0, 1.0), (0.5, 1.0), (0.5, 8.0)] {
            let image = picture(|scene| _ = scene.draw(&morph).at([80.0, 80.0]).scale(zoom / size).morph(at));
            assert_near(area(&image) / (zoom * zoom), 201.0, 2.0);
        }
    }
}

#[test]
fn a_vertex_that_is_not_finite_is_an_error_on_its_line() {
    for geometry in [
        "outline = [\n[0, 0],\n[nan, 1]]",
        "polar = [\n[0, 0],\n[1, -inf]]",
        "\n\npath = 'M0 0L1e999 1'",
        "path = '''M0 0\nL1 1\nL nan 1'''",
    ] {
        let message = Shape::from_toml(&format!("[[point]]\n{geometry}")).unwrap_err().to_string();
        assert!(message.starts_with("shape.toml:4: ") && message.contains("finite"), "{message}");
    }
}

#[test]
fn a_bow_tie_is_two_triangles() {
    assert_near(area(&snapshot(&filled(&["M0 0L100 100V0L0 100Z"]), 0.0)), 5000.0, 15.0);
}

#[test]
fn a_square_on_the_pixel_grid_covers_exactly_its_pixels() {
    for square in [SQUARE, "M0 0V100H100V0Z"] {
        let image = snapshot(&filled(&[square]), 0.0);
        for (x, y) in (0..SIDE).flat_map(|x| (0..SIDE).map(move |y| (x, y))) {
            let inside = (30..130).contains(&x) && (30..130).contains(&y);
            assert_eq!(image.pixel(x, y), [if inside { 255 } else { 0 }; 4], "{square} at {x}, {y}");
        }
    }
}

#[test]
fn a_shared_edge_leaves_no_seam_and_is_not_blended_twice() {
    for geometry in [
        "triangles = [[0, 0], [100, 0], [100, 100], [0, 0], [0, 100], [100, 100]]",
        "path = 'M0 0H100V100Z M0 0L100 100H0Z'",
        "path = 'M0 0H100V100Z M0 0V100H100Z'",
        "path = 'M0 0H33.3V100H0Z M33.3 0H100V100H33.3Z'",
        "path = 'M0 0H40C70 30 20 60 50 100H0Z M40 0H100V100H50C20 60 70 30 40 0Z'",
    ] {
        let keys = format!("{geometry}\nfill = [1, 1, 1, 0.5]");
        let morph = through(&[&keys, &keys]);
        for (at, angle) in [(0.0, 0.0), (0.5, 0.0), (0.5, 0.03)] {
            let image = picture(|scene| _ = scene.draw(&morph).at([30.0, 30.0]).rotate(angle).morph(at));
            for (x, y) in (35..125).flat_map(|x| (35..125).map(move |y| (x, y))) {
                assert!(image.pixel(x, y)[3].abs_diff(128) <= 1, "{geometry} at {x}, {y}: {:?}", image.pixel(x, y));
            }
        }
    }
}

#[test]
fn what_is_thinner_than_a_pixel_keeps_its_area() {
    for width in [0.05, 0.25, 0.5, 0.9] {
        for (keys, wanted) in [
            (format!("path = 'M0 0H100V{width}H0Z'\nfill = 'white'"), 100.0 * width),
            (format!("path = 'M0 0L100 0L0 {width}Z'\nfill = 'white'"), 50.0 * width),
            (format!("triangles = [[0, 0], [100, 0], [0, {width}]]\nfill = 'white'"), 50.0 * width),
            (
                format!(
                    "triangles = [[0, 0], [100, 0], [0, {width}], [100, 0], [0, {width}], [100, {width}]]\nfill = 'white'"
                ),
                100.0 * width,
            ),
            (format!("path = 'M0 0H100'\nborder_width = {width}"), 100.0 * width),
            (
                format!("path = 'M0 0H50V50H0ZM{width} {width}V{0}H{0}V{width}Z'\nfill = 'white'", 50.0 - width),
                4.0 * width * (50.0 - width),
            ),
        ] {
            let morph = through(&[&keys, &keys]);
            for (at, offset, angle) in [(0.0, 0.0, 0.0), (0.0, 0.3, 0.0), (0.5, 0.5, 0.0), (0.5, 0.0, 0.4)] {
                let got =
                    area(&picture(|scene| _ = scene.draw(&morph).at([30.0, 30.0 + offset]).rotate(angle).morph(at)));
                assert!((got / wanted - 1.0).abs() < 0.25, "{keys}\nat {at}, {offset}, {angle}: {got} for {wanted}");
            }
        }
    }
}

#[test]
fn a_dart_is_not_filled_as_its_hull() {
    let image = snapshot(&filled(&["M0 0L100 50L0 100L40 50Z"]), 0.0);
    assert_near(area(&image), 3000.0, 10.0);
    assert_eq!(image.pixel(50, 80)[3], 0);
}

#[test]
fn three_anchors_blend_stretch_by_stretch() {
    let morph = filled(&["M0 0H10V1H0Z", "M0 0H20V1H0Z", "M0 0H30V1H0Z"]);
    assert_eq!([0.25, 1.0].map(|at| morph.figure(at).parts[0].bounds().size().x), [15.0, 30.0]);
}

fn part_area(morph: &Morph, at: f32) -> f32 {
    area(&snapshot(morph, at))
}

#[test]
fn a_square_becomes_two_bars_with_no_pop() {
    let morph = filled(&[SQUARE, "M0 0H40V100H0ZM60 0H100V100H60Z"]);
    assert_eq!([0.0, 1.0].map(|at| part_area(&morph, at)), [10_000.0, 8000.0]);
    assert_eq!(snapshot(&morph, 0.999).pixel(80, 80)[3], 0);
    assert_gradual(&morph, 700);
}

#[test]
fn a_square_becomes_a_triangle_without_crossing_itself() {
    let morph = filled(&[SQUARE, "M50 0L100 100H0Z"]);
    assert_gradual(&morph, 400);
    for at in BETWEEN {
        // Where an outline loops, the area that it paints is not its signed area.
        assert_near(part_area(&morph, at), signed_area(&morph.figure(at).parts[0].contours[0]), 15.0);
    }
}

#[test]
fn the_same_square_from_another_corner_and_the_other_way_round_stays_still() {
    let morph = filled(&[SQUARE, "M100 100V0H0V100Z"]);
    let corners = |at| morph.figure(at).parts[0].vertices().map(|vertex| vertex.at).collect::<Vec<_>>();
    assert_eq!((corners(0.2), corners(0.2).len()), (corners(0.7), 4));
    assert_eq!(snapshot(&morph, 0.5), snapshot(&morph, 0.0));
}

#[test]
fn a_half_disc_turns_over_without_collapsing() {
    let morph = filled(&["M0 50A50 50 0 0 1 100 50Z", "M0 50A50 50 0 0 0 100 50Z"]);
    BETWEEN.into_iter().for_each(|at| assert_near(part_area(&morph, at), 3927.0, 650.0));
}

#[test]
fn an_exported_svg_has_numbers_of_bounded_precision() {
    let folder = Folder::new();
    folder.write(
        "thirds.toml",
        "[[point]]\nat = 0\npolar = [[1, 0], [1, 77], [1, 200]]\n[[point]]\nat = 1\npath = 'M0 0Q0.3333333 1e-9 1 1Z'",
    );
    for when in ["--at 0.3333333", "--frames 7"] {
        folder.run(&format!("render thirds.toml {when} -o out.svg"));
        let svg = std::fs::read_to_string(folder.path("out.svg")).unwrap();
        let longest = svg.split(|letter: char| !letter.is_ascii_digit()).map(str::len).max();
        assert!(longest <= Some(6) && svg.contains("<path"), "{svg}");
    }
}

#[test]
fn hundreds_of_layers_of_one_path_leave_no_hole_and_no_streak() {
    for (layers, size) in [(127, 50), (128, 50), (256, 50), (512, 50), (256, 125)] {
        let stack = filled(&[&format!("M0 0H{size}V{size}H0Z").repeat(layers)]);
        assert_eq!(area(&snapshot(&stack, 0.0)), (size * size) as f32, "{layers} layers");
    }
    let spiral: Vec<_> =
        (0..300 * 7).map(|index| [20.0 + 0.015 * f64::from(index), 360.0 / 7.0 * f64::from(index)]).collect();
    let image =
        picture(|scene| _ = scene.draw(&through(&[&format!("polar = {spiral:?}\nfill = 'white'")])).at([80.0, 80.0]));
    assert!((45..115).all(|x| image.pixel(x, 80)[3] == 255) && image.pixel(80, 150)[3] == 0);
}

#[test]
fn a_tiny_circle_in_a_wide_border_is_a_disc() {
    let ring = through(&["path = 'M10 0A10 10 0 0 1 -10 0A10 10 0 0 1 10 0Z'\nborder_width = 40"]);
    let image = picture(|scene| _ = scene.draw(&ring).at([80.0, 80.0]).scale(0.005));
    assert_near((area(&image) / std::f32::consts::PI).sqrt(), 20.05, 0.3);
}
