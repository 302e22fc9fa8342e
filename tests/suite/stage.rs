//! Shapes and lines in perspective.

use vecmorph::prelude::*;
use vecmorph::render::Image;
use vecmorph::scene::Stage;

use crate::support::*;

const SCREEN: Rect = Rect { min: Vec2::ZERO, max: Vec2::splat(SIDE as f32) };

/// At the origin, with a focal length of 80 pixels.
fn camera() -> Perspective {
    Perspective { position: DVec3::ZERO, near: 1.0, ..Perspective::facing(SCREEN, 80.0) }
}

fn staged(camera: Perspective, draw: impl FnOnce(&mut Stage)) -> Image {
    picture(|scene| draw(&mut scene.stage(&camera, SCREEN)))
}

fn column_width(image: &Image, x: u32) -> f32 {
    (0..SIDE).map(|y| f32::from(image.pixel(x, y)[3]) / 255.0).sum()
}

#[test]
fn a_turned_shape_is_its_projected_outline_with_a_border_of_one_width() {
    let outline = [[-30.0, -20.0], [30.0, -25.0], [8.0, 0.0], [30.0, 25.0], [-30.0, 20.0]];
    let mut random = fastrand::Rng::with_seed(1);
    for paint in ["fill = 'red'", "fill = 'red'\nborder = 'blue'\nborder_width = 3\njoin = 'round'"].repeat(10) {
        let [pitch, yaw, roll] = [1.0, 1.0, 3.0].map(|most| (2.0 * random.f64() - 1.0) * most);
        let placement = Placement::at([5.0, -3.0, 60.0]).roll(roll).pitch(pitch).yaw(yaw);
        let projected =
            outline.map(|point| camera().lens(SCREEN).project(placement.to_world(point)).unwrap().to_array());
        let [shape, flat] = [outline, projected].map(|points| through(&[&format!("outline = {points:?}\n{paint}")]));
        let (got, wanted) =
            (staged(camera(), |stage| _ = stage.draw(&shape, placement)), picture(|scene| _ = scene.draw(&flat)));
        assert!(unlike(&got, &wanted) <= 4 && area(&got) > 300.0, "{placement:?}: {}", unlike(&got, &wanted));
    }
}

#[test]
fn a_floor_is_cut_at_the_near_plane_and_its_gradient_recedes() {
    let floor = through(&[
        "path = 'M-10 -50H10V40H-10Z'\nfill = { linear = [0, 0, 0, 40], stops = [[0, 'red'], [1, 'blue']] }",
    ]);
    let placement = Placement::at([0.0, 5.0, 0.0]).pitch(std::f64::consts::FRAC_PI_2);
    let image = staged(Perspective { near: 8.0, ..camera() }, |stage| _ = stage.draw(&floor, placement));
    // It runs from a depth of 40, in row 90, to one of 8, in row 130, and is 4 times as wide as it is low.
    // The cut is a little off, since corners move for their fringes before it is made.
    assert!(image.pixel(80, 89)[3] == 0 && image.pixel(80, 90)[3] == 255);
    assert_near(column_width(&image, 80), 40.0, 2.5);
    let row = (0..SIDE).map(|x| f32::from(image.pixel(x, 110)[3]) / 255.0);
    assert_near(row.sum(), 4.0 * 30.5, 0.5);
    assert_near(image.pixel(80, 100)[2].into(), 255.0 * (400.0 / 20.5) / 40.0, 3.0);
}

#[test]
fn a_line_keeps_its_width_and_stops_at_the_near_plane() {
    let camera = Perspective { near: 20.0, ..camera() };
    let points = [dvec3(10.0, 0.0, 200.0), dvec3(10.0, 0.0, -50.0), dvec3(-10.0, 0.0, -50.0), dvec3(-10.0, 0.0, 200.0)];
    let open = staged(camera, |stage| _ = stage.polyline(points).width(3.0));
    for (x, width) in [(30, 0.0), (45, 3.0), (74, 3.0), (80, 0.0), (85, 3.0), (118, 3.0), (124, 0.0)] {
        assert_near(column_width(&open, x), width, 0.1);
    }
    let closed = staged(camera, |stage| _ = stage.polyline(points).width(3.0).closed());
    assert!(column_width(&closed, 80) > 2.9 && column_width(&closed, 124) == 0.0);
}

#[test]
fn a_picture_is_the_same_far_from_the_origin_and_markers_keep_their_size() {
    let square = through(&["path = 'M-5 -5H5V5H-5Z'\nfill = 'red'"]);
    let [near, far] = [0.0, 4.5e12].map(DVec3::splat).map(|origin| {
        staged(Perspective { position: origin, ..camera() }, |stage| {
            stage.draw(&square, Placement::at(origin + dvec3(3.0, 1.0, 20.0)).yaw(0.7));
            stage.polyline([origin + dvec3(-1e12, 9.0, 30.0), origin + dvec3(1e12, 9.0, 30.0)]);
        })
    });
    assert!(unlike(&near, &far) == 0 && area(&near) > 1000.0);
    let marked = |depth| area(&staged(camera(), |stage| _ = stage.marker(&square, [0.0, 0.0, depth])));
    assert_eq!([2.0, 1e15, -2.0].map(|depth| marked(depth).round()), [100.0, 100.0, 0.0]);
}

#[test]
fn a_curve_passes_through_its_points_at_any_zoom() {
    let circle = |angle: f64| dvec3(angle.cos(), angle.sin(), 0.0) * 1e12;
    for distance in [3e12, 1e9, 1e3] {
        let camera = Perspective::looking(circle(1.0) - DVec3::Z * distance, circle(1.0), circle(1.0));
        let image = staged(camera, |stage| _ = stage.curve(0.0..=6.3, circle).width(2.0));
        assert!(image.pixel(80, 79)[3] > 210 && image.pixel(80, 80)[3] > 210, "{distance}");
    }
}
