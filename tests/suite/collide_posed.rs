//! Bodies with groups, and bodies that morph during their step.

use fastrand::Rng;
use vecmorph::prelude::*;

use crate::support::*;

/// An arm of length 10 that swings a quarter turn about the top of a torso.
const ROBOT: &str = r#"
[parameters]
swing = { spring = 0.5 }
shield = 0
laser = 0

[[group]]
id = "torso"
path = "M-2 0 H2 V12 H-2 Z"

[[group]]
id = "arm"
parameter = "swing"
path = "M0 -1 H10 V1 H0 Z"
point = [{ at = 0, rotation = 0 }, { at = 1, rotation = -90 }]

[[group]]
parent = "arm"
path = "M10 -1 H12 V1 H10 Z"

[[group]]
id = "aura"
collides = false
path = "M-30 -30 H30 V30 H-30 Z"

[[group]]
parent = "aura"
path = "M20 20 H25 V25 Z"

[[group]]
id = "stencil"
hidden = true
path = "M-40 -40 H40 V40 H-40 Z"

[[group]]
id = "shield"
parameter = "shield"
range = [0.5, 1]
path = "M-8 0 H-6 V12 H-8 Z"

[[group]]
id = "laser"
parameter = "laser"
path = "M0 14 V34"
point = [{ at = 0, trim = [0, 0] }, { at = 1, trim = [0, 1] }]
"#;

fn robot(values: &[(&str, f32)]) -> Pose {
    let mut pose = Pose::new(&morph(ROBOT));
    values.iter().for_each(|(name, value)| pose.jump(*name, *value).unwrap());
    pose
}

fn pebble() -> Morph {
    morph("[[group]]\nid = 'pebble'\npath = 'M-0.5 -0.5 H0.5 V0.5 H-0.5 Z'")
}

#[test]
fn only_groups_that_are_shown_and_collide_have_borders() {
    let (rest, ready) = (robot(&[]), robot(&[("swing", 1.0), ("shield", 0.5), ("laser", 0.5)]));
    let [plain, rest, ready] = [Body::new(rest.morph()), Body::posed(&rest), Body::posed(&ready)];
    for (point, at_rest, when_ready) in [
        ([0.0, 6.0], Some("torso"), Some("torso")),
        ([1.0, 0.5], Some("arm"), Some("torso")),
        ([11.0, 0.0], Some("arm"), None),
        ([0.0, -11.0], None, Some("arm")),
        ([-7.0, 6.0], None, Some("shield")),
        ([24.0, 21.0], None, None),
    ] {
        assert_eq!([plain, rest, ready].map(|body| body.group_at(point)), [at_rest, at_rest, when_ready], "{point:?}");
        assert_eq!(ready.contains(point), when_ready.is_some());
    }
    let ray = |body: Body<'_>, y: f32| {
        body.cast_ray([-50.0, y], Vec2::X).map(|hit| (hit.distance, hit.group.unwrap().to_owned()))
    };
    assert_eq!([ray(rest, 20.0), ray(ready, 20.0), ray(ready, 25.0)], [None, Some((50.0, "laser".into())), None]);
    assert_eq!([rest, ready].map(|body| body.nearest_group([-20.0, 6.0])), [Some("torso"), Some("shield")]);
    assert_near(*ready.radii().end(), 24.0, 0.01);
}

#[test]
fn contacts_and_impacts_name_the_groups_of_both() {
    let (pose, pebble) = (robot(&[]), pebble());
    let (robot, pebble) = (Body::posed(&pose).at([100.0, 0.0]), Body::new(&pebble));
    let contact = pebble.at([108.0, -1.25]).contact(&robot).unwrap();
    assert_eq!((contact.group, contact.other_group), (Some("pebble"), Some("arm")));
    assert!(contact.normal.abs_diff_eq(Vec2::NEG_Y, 1e-3) && (contact.depth - 0.25).abs() < 1e-2);
    let impact = robot.impact(&pebble.at([50.0, 8.0]).moving([95.0, 0.0])).unwrap();
    assert_eq!((impact.time, impact.group, impact.velocity), (0.5, Some("torso"), vec2(-95.0, 0.0)));
    let both = [(Some("arm"), Some("pebble")), (Some("torso"), Some("pebble"))];
    assert_eq!(robot.overlapping_groups(&pebble.at([102.0, 1.0])), both);
}

#[test]
fn the_mascot_collides_just_where_it_is_drawn() {
    let mut shape = vecmorph::builtin::shape("mascot").unwrap();
    // Neither has an inside that collides.
    shape.groups.iter_mut().for_each(|group| group.hidden |= matches!(group.id.as_deref(), Some("ground" | "song")));
    let (mascot, pebble, mut random) = (Morph::new(shape), pebble(), Rng::with_seed(1));
    let (mut pose, mut broadphase) = (Pose::new(&mascot), Broadphase::new());
    for _ in 0..6 {
        (0..pose.values().len()).for_each(|parameter| pose.jump(parameter, random.f32()).unwrap());
        let body = Body::posed(&pose).at([80.0, 80.0]).rotate(6.0 * random.f32());
        let (image, (center, radius)) = (picture(|scene| _ = scene.body(&body)), body.circle());
        body.for_each_edge(|from, _| assert!(from.distance(center) <= radius));
        for _ in 0..150 {
            let [x, y] = [0; 2].map(|_| random.u32(25..135));
            let (point, alpha) = (vec2(x as f32, y as f32) + 0.5, image.pixel(x, y)[3]);
            // Pixels on an edge could be either.
            if body.nearest_point(point).unwrap().distance(point) > 2.5 {
                let bodies = [body, Body::new(&pebble).at(point)];
                assert_eq!([body.contains(point), broadphase.pairs(&bodies).len() == 1], [alpha > 0; 2], "{point}");
            }
        }
        let bodies = [body, body.at([110.0, 80.0])];
        assert_eq!(broadphase.pairs(&bodies), [[0, 1]]);
        assert_eq!(allocation_counter::measure(|| _ = broadphase.pairs(&bodies)).count_total, 0);
    }
}

#[test]
fn a_border_that_morphs_strikes_what_it_passes_and_says_how_fast() {
    let bar = |length: u8| format!("outline = [[0, -1], [{length}, -1], [{length}, 1], [0, 1]]");
    let (piston, pebble) = (through(&[&bar(10), &bar(50), &bar(10)]), pebble());
    let (pebble, piston) = (Body::new(&pebble).at([30.5, 0.0]), Body::new(&piston));
    assert_eq!(piston.impact(&pebble), None);
    // It starts and ends short of the pebble.
    let impact = piston.morphing(1.0).impact(&pebble).unwrap();
    assert_near(impact.time, 0.25, 1e-3);
    assert!(impact.velocity.abs_diff_eq(vec2(80.0, 0.0), 0.1) && impact.normal.abs_diff_eq(Vec2::NEG_X, 1e-3));
    assert_eq!(Broadphase::new().pairs(&[piston.morphing(1.0), pebble]), [[0, 1]]);
    assert_eq!(piston.morphing(0.24).impact(&pebble), None);
    let contact = piston.morph(0.255).morphing(0.01).contact(&pebble).unwrap();
    assert!(contact.velocity.abs_diff_eq(vec2(0.8, 0.0), 0.01), "{contact:?}");
}

#[test]
fn a_pose_that_advances_hits_when_stepping_it_finely_does() {
    let (mut pose, pebble, mut random, mut hits) = (robot(&[]), pebble(), Rng::with_seed(2), 0);
    pose.set("swing", 1.0).unwrap();
    for _ in 0..20 {
        let pebble = Body::new(&pebble).at(Vec2::from_angle(-0.5 - 1.3 * random.f32()) * (6.0 + 8.0 * random.f32()));
        let mut later = pose.clone();
        let first = (1..=200u8).find(|_| {
            later.advance(0.5 / 200.0);
            Body::posed(&later).overlaps(&pebble)
        });
        let impact = Body::posed(&pose).advancing(0.5).impact(&pebble);
        assert_eq!(impact.map(|impact| impact.group), first.map(|_| Some("arm")));
        if let Some((impact, step)) = impact.zip(first) {
            assert_near(200.0 * impact.time, f32::from(step) - 0.5, 0.6);
            hits += 1;
        }
    }
    assert!((5..20).contains(&hits));

    let mut pose = robot(&[]);
    let shield = morph(&ROBOT.replace("shield = 0", "shield = { play = 'once', seconds = 1 }"));
    pose.reload(&shield);
    let impact = Body::posed(&pose).advancing(1.0).impact(&Body::new(&pebble).at([-7.0, 6.0])).unwrap();
    assert!((impact.time - 0.5).abs() < 0.01 && impact.group == Some("shield"));
}
