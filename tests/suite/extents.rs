//! Bounds and collision borders, against geometry that is known or worked out by other means.

use fastrand::Rng;
use vecmorph::prelude::*;

use crate::oracle::{jagged, path_data};

fn still(keys: &str) -> Morph {
    Morph::from_toml(&format!("[[point]]\n{keys}")).unwrap()
}

fn edges(morph: &Morph, at: f32) -> Vec<[Vec2; 2]> {
    let mut edges = Vec::new();
    Body::new(morph).morph(at).for_each_edge(|from, to| edges.push([from, to]));
    edges
}

#[test]
fn a_circle_of_any_size_collides_within_a_thousandth_by_few_edges() {
    for radius in [1e-3_f32, 0.7, 50.0, 3e6] {
        let arc = |x| format!("A{radius} {radius} 0 0 0 {x} 0");
        let edges = edges(&still(&format!("path = 'M{radius} 0 {} {}Z'", arc(-radius), arc(radius))), 0.0);
        // A chord's ends may be as far out as the cubics that stand for the circle.
        let worst = edges.iter().map(|[from, to]| 0.5 * (from.length() + to.length()) - from.midpoint(*to).length());
        assert!(worst.fold(0.0, f32::max) <= 1.15e-3 * radius, "{radius}");
        assert!((60..=76).contains(&edges.len()), "{radius}: {}", edges.len());
    }
}

#[test]
fn corners_at_round_coordinates_collide_exactly_there() {
    let corners = [[0.0, 0.0], [37.0, 0.25], [1013.0, 7.5], [3.0, 11.0]];
    let starts = edges(&still(&format!("outline = {corners:?}")), 0.0).into_iter().map(|[from, _]| from.to_array());
    assert_eq!(starts.collect::<Vec<_>>(), corners);
}

#[test]
fn triangles_collide_by_their_boundary_and_stay_solid_when_one_turns_over() {
    let point =
        |at, tip| format!("[[point]]\nat = {at}\ntriangles = [[0, 0], [8, 0], [0, 8], [8, 0], [0, 8], {tip}]\n");
    let folding = Morph::from_toml(&(point(0, "[20, 20]") + &point(1, "[2, 2]"))).unwrap();
    let edges = edges(&folding, 0.1);
    assert_eq!(edges.len(), 4);
    assert!(edges.iter().all(|[_, to]| edges.iter().any(|[from, _]| from == to)));
    assert!(Body::new(&folding).morph(0.1).contains([9.0, 9.0]));
    let folded = Body::new(&folding).morph(0.99);
    assert!(folded.contains([3.5, 3.5]) && !folded.contains([9.0, 9.0]));
}

#[test]
fn bounds_hold_just_the_border_that_kurbo_strokes() {
    let mut random = Rng::with_seed(3);
    let joins = [("miter", kurbo::Join::Miter), ("round", kurbo::Join::Round), ("bevel", kurbo::Join::Bevel)];
    let caps = [("butt", kurbo::Cap::Butt), ("round", kurbo::Cap::Round), ("square", kurbo::Cap::Square)];
    for case in 0..90 {
        let (join, cap, width) = (joins[case % 3], caps[case / 3 % 3], 0.5 + 6.0 * random.f64());
        // Curves meet at round joins only: elsewhere a corner's last chord, which is what is drawn, decides.
        let verb = if join.0 == "round" && random.bool() { 'C' } else { 'L' };
        let path = path_data(&jagged(&mut random, 7, 50.0), verb) + if random.bool() { "Z" } else { "" };
        let bounds = still(&format!(
            "path = '{path}'\nborder = 'red'\nborder_units = 'shape'\nborder_width = {width}\njoin = '{}'\ncap = '{}'",
            join.0, cap.0
        ))
        .bounds();
        let pen = kurbo::Stroke::new(width).with_join(join.1).with_caps(cap.1).with_miter_limit(4.0);
        let outline = kurbo::stroke(kurbo::BezPath::from_svg(&path).unwrap(), &pen, &Default::default(), 1e-4);
        let expected = kurbo::Shape::bounding_box(&outline);
        let (min, max) = (vec2(expected.x0 as f32, expected.y0 as f32), vec2(expected.x1 as f32, expected.y1 as f32));
        assert!(
            bounds.min.abs_diff_eq(min, 0.1) && bounds.max.abs_diff_eq(max, 0.1),
            "{case}: {bounds:?} {expected:?}"
        );
    }
}
