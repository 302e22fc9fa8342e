//! Collision queries against brute force on the CPU's blend, and against the pixels drawn.

use fastrand::Rng;
use vecmorph::geom::Contour;
use vecmorph::prelude::*;
use vecmorph::shape::{FillRule, PartKind};

use crate::oracle::{jagged, path_data, scattered};
use crate::support::*;

/// Borders are flattened to within 0.001 of a shape's radius, and these have radii of about 70.
const SLACK: f32 = 0.25;

fn random_morph(random: &mut Rng) -> Morph {
    let kind = random.u8(..5);
    let points = [0; 2].map(|_| {
        let geometry = match kind {
            0 => format!("outline = {:?}", jagged(random, 9, 50.0)),
            1 => format!(
                "path = '{}Z{}Z'\nfill_rule = 'evenodd'",
                path_data(&jagged(random, 13, 60.0), 'C'),
                path_data(&jagged(random, 6, 20.0), 'L')
            ),
            2 => format!("outline = {:?}", scattered(random, 6)),
            3 => format!("triangles = {:?}", scattered(random, 6)),
            _ => format!(
                "outline = [[8, 0], [30, -9], [50, 0], [30, 9]]\ncopies = {}\ncopy_scale = 0.9",
                1.0 + 3.0 * random.f32()
            ),
        };
        format!("{geometry}\nfill = 'white'")
    });
    through(&[&points[0], &points[1]])
}

/// A body, and the same as polygons that are worked out without it.
struct Case {
    morph: Morph,
    transform: Affine2,
    at: f32,
    regions: Vec<(Vec<Vec<Vec2>>, FillRule)>,
}

impl Case {
    fn new(random: &mut Rng) -> Self {
        let size = if random.u8(..4) == 0 { 0.08 } else { 0.4 + 0.6 * random.f32() };
        let (scale, position) = (
            vec2(if random.bool() { size } else { -0.7 * size }, size),
            45.0 + 70.0 * vec2(random.f32(), random.f32()),
        );
        Self::of(
            random_morph(random),
            Affine2::from_scale_angle_translation(scale, 6.0 * random.f32(), position),
            random.f32(),
        )
    }

    fn of(morph: Morph, transform: Affine2, at: f32) -> Self {
        let (figure, mut regions) = (morph.figure(at), Vec::new());
        for ((placement, _), part) in
            figure.copies.placements().flat_map(|copy| figure.parts.iter().map(move |part| (copy, part)))
        {
            let polygon = |contour: &Contour| {
                contour
                    .flattened(0.02)
                    .map(|vertex| (transform * placement).transform_point2(vertex.at))
                    .collect::<Vec<_>>()
            };
            let polygons: Vec<_> = part.contours.iter().map(polygon).collect();
            match part.kind {
                PartKind::Triangles => {
                    regions.extend(polygons[0].chunks(3).map(|corners| (vec![corners.to_vec()], FillRule::NonZero)))
                }
                _ => regions.push((polygons, part.style.fill_rule)),
            }
        }
        Self { morph, transform, at, regions }
    }

    fn body(&self) -> Body<'_> {
        Body::new(&self.morph).transform(self.transform).morph(self.at)
    }

    fn edges(&self) -> impl Iterator<Item = (Vec2, Vec2)> {
        let polygons = self.regions.iter().flat_map(|region| &region.0);
        polygons.flat_map(|points| points.iter().copied().zip(points.iter().copied().cycle().skip(1)))
    }

    /// Points all along its borders.
    fn samples(&self) -> impl Iterator<Item = Vec2> {
        self.edges().flat_map(|(from, to)| {
            vecmorph::keyframes::even_steps(2 + (from.distance(to) * 3.0) as usize)
                .map(move |share| from.lerp(to, share))
        })
    }

    fn distance(&self, point: Vec2) -> f32 {
        let to_edge = |(from, to): (Vec2, Vec2)| {
            point.distance(
                from.lerp(to, ((point - from).dot(to - from) / from.distance_squared(to).max(1e-12)).clamp(0.0, 1.0)),
            )
        };
        self.edges().map(to_edge).fold(f32::MAX, f32::min)
    }

    /// By the sum of the angles that its edges span.
    fn contains(&self, point: Vec2) -> bool {
        self.regions.iter().any(|(polygons, rule)| {
            let edges = polygons.iter().flat_map(|points| points.iter().zip(points.iter().cycle().skip(1)));
            let angle = |(a, b): (Vec2, Vec2)| a.perp_dot(b).atan2(a.dot(b));
            let turns =
                (edges.map(|(a, b)| angle((*a - point, *b - point))).sum::<f32>() / std::f32::consts::TAU).round();
            if *rule == FillRule::EvenOdd { turns % 2.0 != 0.0 } else { turns != 0.0 }
        })
    }

    /// `None` if they are too nearly touching to tell.
    fn overlaps(&self, other: &Self) -> Option<bool> {
        let probes =
            || [(self, other), (other, self)].into_iter().flat_map(|(a, b)| a.samples().map(move |point| (point, b)));
        if probes().any(|(point, case)| case.contains(point) && case.distance(point) > SLACK) {
            return Some(true);
        }
        probes().all(|(point, case)| case.distance(point) > SLACK).then_some(false)
    }

    fn picture(&self) -> vecmorph::render::Image {
        picture(|scene| _ = scene.body(&self.body()))
    }
}

#[test]
fn points_rays_and_radii_match_brute_force_and_the_pixels() {
    let mut random = Rng::with_seed(1);
    for _ in 0..60 {
        let case = Case::new(&mut random);
        let (body, image) = (case.body(), case.picture());
        for _ in 0..150 {
            let (x, y) = (random.u32(..SIDE), random.u32(..SIDE));
            let point = vec2(x as f32, y as f32) + 0.5;
            assert_near(body.nearest_point(point).unwrap().distance(point), case.distance(point), SLACK);
            if case.distance(point) > 1.5 {
                assert_eq!(body.contains(point), case.contains(point));
                assert_eq!(body.contains(point), image.pixel(x, y)[3] > 0);
            }
        }
        for _ in 0..10 {
            let (origin, direction) = (160.0 * vec2(random.f32(), random.f32()), Vec2::from_angle(7.0 * random.f32()));
            let hit = body.cast_ray(origin, 3.0 * direction);
            let clear = (0..hit.map_or(300, |hit| hit.distance as u32)).map(|step| origin + direction * step as f32);
            let mut sides = clear.filter(|point| case.distance(*point) > SLACK).map(|point| case.contains(point));
            assert!(sides.next().is_none_or(|first| sides.all(|side| side == first)), "the ray went through a border");
            if let Some(hit) = hit {
                assert!(
                    case.distance(hit.point) < SLACK && hit.normal.is_normalized() && hit.normal.dot(direction) <= 0.0
                );
                assert!(hit.point.abs_diff_eq(origin + direction * hit.distance, 0.01));
            }
        }
        assert_near(*body.radii().start(), case.distance(body.position()), SLACK);
        assert_near(
            *body.radii().end(),
            case.samples().map(|point| point.distance(body.position())).fold(0.0, f32::max),
            SLACK,
        );
    }
}

#[test]
fn overlaps_and_contacts_match_brute_force_and_the_pixels() {
    let (mut random, mut counts) = (Rng::with_seed(2), [0; 2]);
    for _ in 0..120 {
        let [a, b] = [0; 2].map(|_| Case::new(&mut random));
        let (overlaps, contact) = (a.body().overlaps(&b.body()), a.body().contact(&b.body()));
        assert_eq!((b.body().overlaps(&a.body()), contact.is_some()), (overlaps, overlaps));
        assert!(a.overlaps(&b).is_none_or(|wanted| wanted == overlaps));
        let share_a_pixel = a.picture().pixels.iter().zip(b.picture().pixels).any(|(a, b)| a[3] == 255 && b[3] == 255);
        assert!(overlaps || !share_a_pixel);
        if let Some(contact) = contact {
            assert!([&a, &b].iter().all(|case| case.contains(contact.point) || case.distance(contact.point) < SLACK));
            assert!(contact.normal.is_normalized() && contact.depth >= 0.0);
        }
        counts[usize::from(overlaps)] += 1;
    }
    assert!(counts[0] > 30 && counts[1] > 30, "{counts:?}");
}

#[test]
fn a_sweep_stops_at_the_first_touch_however_fast() {
    let (mut random, mut hits) = (Rng::with_seed(3), 0);
    for round in 0..150 {
        let [a, b] = [0; 2].map(|_| Case::new(&mut random));
        let motions = [Vec2::from_angle(7.0 * random.f32()) * 600.0, Vec2::from_angle(7.0 * random.f32()) * 30.0];
        let turns = [0; 2].map(|_| if round % 2 == 0 { 0.0 } else { 8.0 * random.f32() - 4.0 });
        let start = [a.body().at(a.body().position() - 0.5 * motions[0]), b.body()];
        let at = |time: f32| {
            [0, 1].map(|side| start[side].at(start[side].position() + motions[side] * time).rotate(turns[side] * time))
        };
        let [moving, other] = [0, 1].map(|side| start[side].moving(motions[side]).turning(turns[side]));
        let impact = moving.impact(&other);
        let first = (0..=2000).map(|step| step as f32 / 2000.0).find(|time| at(*time)[0].overlaps(&at(*time)[1]));
        assert!(
            first.is_none_or(|first| impact.is_some_and(|impact| impact.time <= first + 1e-3)),
            "round {round}: {first:?} {impact:?}"
        );
        if let Some(impact) = impact {
            assert!(
                at(impact.time)
                    .iter()
                    .all(|body| body.nearest_point(impact.point).unwrap().distance(impact.point) < 0.1),
                "round {round}"
            );
            assert!(
                impact.normal.is_normalized() && (round % 2 == 1 || impact.normal.dot(motions[0] - motions[1]) <= 0.0)
            );
            hits += 1;
        }
    }
    assert!(hits > 60);
}

#[test]
fn the_broad_phase_finds_the_pairs_that_trying_all_does() {
    let (mut random, mut broadphase) = (Rng::with_seed(4), Broadphase::new());
    let morphs: Vec<_> = (0..8).map(|_| random_morph(&mut random)).collect();
    for count in [0, 1, 7, 500] {
        let mut body = |index: usize| {
            let (size, place) =
                (0.02 / (1e-5 + random.f32()).powf(0.6), (vec2(random.f32(), random.f32()) - 0.5) * 200.0);
            let body = Body::new(&morphs[index % 8]).at(place).scale(size).morph(random.f32());
            match index % 20 {
                0 => body.moving(-place * random.f32()).turning(random.f32()),
                1..4 => body.layers(random.u32(..4), random.u32(..4)),
                4 => body.at([f32::NAN, 1e30]),
                _ => body,
            }
        };
        let bodies: Vec<_> = (0..count).map(&mut body).collect();
        let all = (0..count).flat_map(|a| (a + 1..count).map(move |b| [a, b]));
        let meet = |a: &Body, b: &Body| a.may_hit(b) && (a.overlaps(b) || a.impact(b).is_some());
        let wanted: Vec<_> = all.filter(|[a, b]| meet(&bodies[*a], &bodies[*b])).collect();
        assert!(broadphase.pairs(&bodies) == wanted && wanted.len() >= count / 8, "{count}");
        assert_eq!(allocation_counter::measure(|| _ = broadphase.pairs(&bodies)).count_total, 0);
    }
}

#[test]
fn a_contact_says_how_to_get_out() {
    let square = morph("[[point]]\npath = 'M-10 -10H10V10H-10Z'");
    let floor = Body::new(&square).stretch(10.0, 1.0);
    for (body, point, normal, depth) in [
        (Body::new(&square).at([5.0, -18.0]), [5.0, -10.0], [0.0, -1.0], 2.0),
        (
            Body::new(&square).at([5.0, 23.0]).rotate(std::f32::consts::FRAC_PI_4),
            [5.0, 10.0],
            [0.0, 1.0],
            200f32.sqrt() - 13.0,
        ),
        (Body::new(&square).scale(0.1).at([96.0, 0.0]), [95.0, -1.0], [1.0, 0.0], 5.0),
    ] {
        let (contact, reverse) = (body.contact(&floor).unwrap(), floor.contact(&body).unwrap());
        assert!(
            contact.point.abs_diff_eq(point.into(), 1e-3) && contact.normal.abs_diff_eq(normal.into(), 1e-3),
            "{contact:?}"
        );
        assert!(reverse.normal.abs_diff_eq(-contact.normal, 1e-3));
        assert_near(contact.depth, depth, 1e-3);
    }
    assert!(!floor.may_hit(&floor.layers(1, 0)) && floor.layers(1, 2).may_hit(&floor.layers(2, 1)));
}

fn path(data: &str) -> Morph {
    morph(&format!("[[point]]\npath = '{data}'"))
}

/// Of radius 20.
const BALL: &str = "M20 0A20 20 0 0 1 0 20A20 20 0 0 1 -20 0A20 20 0 0 1 0 -20A20 20 0 0 1 20 0Z";

#[test]
fn a_ball_gets_out_of_a_line_a_plank_or_a_corner() {
    let ball = path(BALL);
    for (wall, out) in [
        ("M-100 10H100", [0.0, -10.0]),
        ("M-100 10H100V12H-100Z", [0.0, -10.0]),
        ("M-100 -5H100V-3H-100Z", [0.0, 17.0]),
        ("M15 0H100", [-5.0, 0.0]),
        ("M-100 16H17V-100", [-3.0, -4.0]),
        ("M-5 18H5", [0.0, -2.0]),
    ] {
        let wall = path(wall);
        let (ball, wall) = (Body::new(&ball), Body::new(&wall));
        let (contact, reverse) = (ball.contact(&wall).unwrap(), wall.contact(&ball).unwrap());
        assert!((contact.normal * contact.depth).abs_diff_eq(out.into(), 0.3), "{out:?}: {contact:?}");
        assert_near(contact.depth, Vec2::from(out).length(), 0.03);
        assert_near(reverse.depth, contact.depth, 1e-3);
    }
}

#[test]
fn a_contact_parts_bodies_that_are_too_intricate_to_search() {
    let tangle = morph("[[point]]\noutline = [[1, 0], [0, 5], [-0.5, 1]]\ncopies = 110");
    let [a, b] = [Body::new(&tangle), Body::new(&tangle).at([1.0, 2.0])];
    let contact = a.contact(&b).unwrap();
    assert!(!a.at(contact.normal * contact.depth).overlaps(&b));
    // Neither reaches further than 5 from its middle.
    assert!(contact.depth < 10.1 - 5f32.sqrt(), "{contact:?}");
}

#[test]
fn moving_by_a_contact_parts_any_bodies_and_no_shorter_move_does() {
    let (mut random, mut count) = (Rng::with_seed(5), 0);
    for round in 0..300 {
        let morphs = [0; 2].map(|_| match random.u8(..6) {
            0 => path(BALL),
            1 => path("M-60 0H60"),
            2 => path("M-60 0H60V2H-60Z"),
            3 => morph(&format!("[[point]]\noutline = {:?}\nclosed = false", scattered(&mut random, 5))),
            _ => random_morph(&mut random),
        });
        let far = Vec2::splat(if round % 4 == 0 { 5000.0 } else { 0.0 });
        let [a, b] = morphs.each_ref().map(|morph| {
            let place = far + 50.0 * vec2(random.f32(), random.f32());
            Body::new(morph).at(place).rotate(7.0 * random.f32()).scale(0.2 + random.f32()).morph(random.f32())
        });
        let Some(contact) = a.contact(&b) else { continue };
        let is_stuck = |by: Vec2| a.at(a.position() + by).overlaps(&b);
        assert!(!is_stuck(contact.normal * contact.depth), "round {round}: {contact:?}");
        for turn in 0..90 {
            let length = (contact.depth - 0.05).max(0.0) * [0.99, 0.9, random.f32()][turn % 3];
            assert!(is_stuck(Vec2::from_angle(0.07 * turn as f32) * length), "round {round}: {contact:?}");
        }
        count += 1;
    }
    assert!(count > 120, "{count}");
}

#[test]
fn touching_is_an_impact_only_for_a_body_that_presses_in() {
    let (mut random, square, ball) = (Rng::with_seed(6), path("M-20 -20H20V20H-20Z"), path(BALL));
    let floors = ["M-300 20H300", "M-300 20H0H40H300V90H-300Z"].map(path);
    for round in 0..600 {
        let (angle, origin) = (if round < 12 { 0.0 } else { 7.0 * random.f32() }, Vec2::splat(500.0 * random.f32()));
        let turned = |by: [f32; 2]| Vec2::from_angle(angle).rotate(by.into());
        let floor = Body::new(&floors[round % 2]).rotate(angle).at(origin);
        let sunk = turned([0.0, [0.0, 0.01, 0.5][round % 3]]);
        let body = Body::new([&square, &ball][round / 2 % 2]).rotate(angle).at(origin + sunk);
        for motion in [[0.0, -0.1], [50.0, -50.0], [200.0, 0.0], [-3.0, 0.0]].map(turned) {
            assert_eq!(body.moving(motion).impact(&floor), None, "round {round}, by {motion}");
            assert_eq!(floor.impact(&body.moving(motion)), None, "round {round}, by {motion}");
        }
        let impact = body.moving(turned([30.0, 5.0])).impact(&floor).unwrap();
        assert!(impact.time < 1e-3 && impact.normal.abs_diff_eq(turned([0.0, -1.0]), 1e-3), "{round}: {impact:?}");
    }

    let body = Body::new(&square);
    let time =
        |body: Body, wall: &str| body.impact(&Body::new(&path(wall))).map(|impact| (impact.time * 100.0).round());
    let along = body.moving([100.0, 0.0]);
    assert_eq!(time(along, "M-99 20H70V-99"), Some(50.0), "along a floor into its wall");
    assert_eq!(time(along, "M-20 -99V20H300"), None, "out of a corner");
    assert_eq!(time(along, "M40 20H80V60H40Z"), None, "on to the next tile");
    assert_eq!(time(along, "M40 19H80V60H40Z"), Some(20.0), "into a step");
    assert_eq!(time(along, "M-300 -20H300M-300 20H300"), None, "through a gap of its own width");
    assert_eq!(time(along, "M-300 10H300"), Some(0.0), "sunk deep");
    assert_eq!(time(body.turning(0.5), "M-300 20H300"), Some(0.0), "turning a corner into the floor");
}

#[test]
fn holes_are_empty_lines_have_no_inside_and_an_outline_wins_over_triangles() {
    let dot = morph("[[point]]\npath = 'M0 0h1v1h-1Z'");
    let touches =
        |keys: &str, at: [f32; 2]| Body::new(&morph(&format!("[[point]]\n{keys}"))).overlaps(&Body::new(&dot).at(at));
    let (frame, hook) = ("path = 'M0 0H90V90H0Z M30 30V60H60V30Z'\nborder = 'transparent'", "path = 'M0 0H90V90H0'");
    let both =
        "[[point.part]]\ntriangles = [[0, 0], [90, 0], [0, 90]]\n[[point.part]]\noutline = [[0, 0], [9, 0], [0, 9]]";
    assert_eq!([touches(frame, [9.0, 9.0]), touches(frame, [45.0, 45.0])], [true, false]);
    assert_eq!(
        [touches(hook, [89.5, 9.0]), touches(hook, [45.0, 45.0]), touches(hook, [-0.5, 45.0])],
        [true, false, false]
    );
    assert_eq!([touches(both, [2.0, 2.0]), touches(both, [20.0, 20.0]), touches("", [0.0, 0.0])], [true, false, false]);
}

#[test]
fn long_outlines_that_interlock_without_touching_are_told_apart() {
    let teeth: Vec<_> = (0..3000).map(|tooth| [tooth as f32 * 0.1, (tooth % 2) as f32]).collect();
    let comb = morph(&format!("[[point]]\noutline = {teeth:?}\nclosed = false"));
    let body = Body::new(&comb);
    assert!(!body.overlaps(&body.at([0.0, 0.3])) && body.overlaps(&body.at([0.0, 0.3]).rotate(-0.00105)));
    let contact = body.at([0.1, 0.0]).contact(&body).unwrap();
    assert!(contact.depth < 1.1 && !body.at(vec2(0.1, 0.0) + contact.normal * contact.depth).overlaps(&body));
}
