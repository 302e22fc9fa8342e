//! Groups on named parameters, and the poses that move them.

use vecmorph::prelude::*;

use crate::support::*;

const ARM: &str = "
[parameters]
wave = { spring = 0.5 }
reach = { spring = 0.5, bounce = 0.6 }
tick = { play = 'bounce', seconds = 2 }
look = { default = 0.5, follow = 'pointer.x' }
on = { follow = 'toggle' }

[states]
hello = { wave = 1, look = 0 }

[[group]]
id = 'arm'
parameter = 'wave'
origin = [40, 40]
path = 'M40 38H100V42H40Z'
fill = 'red'
point = [{ at = 0, rotation = 0 }, { at = 1, rotation = 90 }]

[[group]]
id = 'hand'
parent = 'arm'
parameter = 'reach'
position = [100, 40]
fill = 'blue'
point = [{ at = 0, path = 'M0 -5H10V5H0Z' }, { at = 1, path = 'M0 -5H30V5H0Z', pairing = 'index' }]
";

fn posed(pose: &Pose) -> vecmorph::render::Image {
    picture(|scene| _ = scene.draw(pose))
}

#[test]
fn an_arm_turns_about_its_shoulder_at_its_full_length() {
    let mut pose = Pose::new(&morph(ARM));
    let straight = area(&posed(&pose));
    pose.jump("wave", 0.5).unwrap();
    assert_near(area(&posed(&pose)), straight, 4.0);
    let hand = pose.transform_of("hand").unwrap().translation;
    assert!(hand.distance(40.0 + Vec2::splat(60.0 / 2f32.sqrt())) < 1e-3, "{hand}");
    assert_eq!(posed(&pose).pixel(hand.x as u32 + 3, hand.y as u32 + 3), [0, 0, 255, 255]);
    assert!(pose.morph().bounds().contains(vec2(40.0, 129.9)) && !pose.morph().bounds().contains(vec2(40.0, 132.0)));
}

#[test]
fn a_spring_settles_in_its_time_whatever_the_step_and_keeps_its_velocity() {
    let after = |steps: usize, seconds: f32| {
        let mut pose = Pose::new(&morph(ARM));
        pose.go_to("Hello").unwrap();
        (0..steps).for_each(|_| pose.advance(seconds / steps as f32));
        pose
    };
    assert_near(after(1, 0.1).get("wave").unwrap(), after(50, 0.1).get("wave").unwrap(), 1e-4);
    assert_near(after(30, 0.5).get("wave").unwrap(), 1.0, 1.1e-3);
    let mut turned = after(1, 0.05);
    let before = turned.get("wave").unwrap();
    turned.set("wave", 0.0).unwrap();
    turned.advance(0.005);
    assert!(turned.get("wave").unwrap() > before && turned.get("look").unwrap() == 0.0);
}

#[test]
fn a_spring_that_bounces_carries_an_outline_past_its_anchor() {
    let mut pose = Pose::new(&morph(ARM));
    pose.set("reach", 1.0).unwrap();
    pose.advance(0.075);
    let reach = pose.get("reach").unwrap();
    assert!(reach > 1.2, "{reach}");
    assert_near(area(&posed(&pose)), 240.0 + 100.0 + 200.0 * reach, 3.0);
}

#[test]
fn parameters_play_and_follow_the_pointer() {
    let mut pose = Pose::new(&morph(ARM));
    pose.advance(2.5);
    assert_eq!((pose.get("tick").unwrap(), pose.is_at_rest()), (0.75, false));
    let view = pose.morph().view(true);
    for is_down in [true, true, false] {
        pose.follow_pointer(Some(view.min + 0.25 * view.size()), is_down);
    }
    pose.follow_pointer(Some(view.max + 9.0), true);
    assert_eq!([pose.get("look").unwrap(), pose.get("on").unwrap()], [1.0, 1.0]);
    pose.follow_pointer(None, false);
    assert_eq!(pose.get("look").unwrap(), 0.5);
}

#[test]
fn a_group_is_recoloured_by_name_and_names_outlive_a_reload() {
    let mut pose = Pose::new(&morph(ARM));
    pose.recolor("arm", Color::hex(0x00ff00)).unwrap();
    pose.jump("reach", 1.0).unwrap();
    pose.reload(&morph(&ARM.replace("[parameters]", "[parameters]\nother = 1")));
    assert_eq!([posed(&pose).pixel(60, 40), posed(&pose).pixel(125, 40)], [[0, 255, 0, 255], [0, 0, 255, 255]]);
    let errors = [pose.set("wvae", 1.0), pose.go_to("helo"), pose.recolor("hnad", Color::WHITE)];
    for (error, nearest) in errors.into_iter().zip(["\"wave\"?", "\"hello\"?", "\"hand\"?"]) {
        assert!(error.unwrap_err().to_string().ends_with(nearest));
    }
}

#[test]
fn an_outline_follows_two_parameters_and_a_missing_corner_adds_both_changes() {
    let mut pose = Pose::new(&morph(
        "parameters = { wide = 0, tall = 0 }
        [[group]]
        parameter = ['wide', 'tall']
        fill = 'red'
        point = [
            { at = [0, 0], outline = [[0, 0], [10, 0], [10, 10], [0, 10]] },
            { at = [1, 0], outline = [[0, 0], [50, 0], [50, 10], [0, 10]] },
            { at = [0, 1], outline = [[0, 0], [10, 0], [10, 90], [0, 90]] },
        ]",
    ));
    for (wide, tall) in [(0.0, 0.0), (0.5, 0.0), (0.0, 0.25), (0.25, 0.75), (1.0, 1.0)] {
        pose.set("wide", wide).and_then(|()| pose.set("tall", tall)).unwrap();
        assert_near(area(&posed(&pose)), (10.0 + 40.0 * wide) * (10.0 + 80.0 * tall), 2.0);
    }
}

#[test]
fn each_key_keeps_its_own_anchors() {
    let line = morph(
        "[[group]]
        path = 'M0 0H100'
        border_units = 'shape'
        point = [
            { at = 0, trim = [0, 0], border_width = 2 }, { at = 0.5, trim = [0, 1] }, { at = 1, border_width = 10 },
            { at = 0.25, border = 'red' }, { at = 0.75, border = 'blue' },
        ]",
    );
    for (at, length, color) in
        [(0.25, 50.0, [255, 0, 0, 255]), (0.5, 100.0, [128, 0, 128, 255]), (1.0, 100.0, [0, 0, 255, 255])]
    {
        assert_near(area(&snapshot(&line, at)), length * (2.0 + 8.0 * at), 3.0);
        assert_eq!(snapshot(&line, at).pixel(40, 30), color);
        assert_near(line.figure(at).parts[0].bounds().size().x, length, 1e-3);
    }
    assert_eq!(area(&snapshot(&line, 0.0)), 0.0);
}

#[test]
fn ranges_remapped_time_and_attachments_are_followed() {
    let shape = morph(
        "[[group]]
        id = 'backwards'
        point = [{ at = 0, time = 1 }, { at = 1, time = 0 }]
        [[group]]
        id = 'slider'
        parent = 'backwards'
        range = [0.5, 1]
        outline = [[0, 0], [1, 0], [1, 1]]
        point = [{ at = 0, position = [0, 0] }, { at = 1, position = [100, 0] }]
        [[group]]
        attach = 'slider'
        outline = [[0, 5], [1, 5], [1, 6]]",
    );
    let lefts = |at: f32| shape.figure(at).parts.iter().map(|part| part.bounds().min.x).collect::<Vec<_>>();
    assert_eq!([lefts(0.0), lefts(0.25), lefts(0.75)], [vec![100.0, 100.0], vec![75.0, 75.0], vec![25.0]]);
}

#[test]
fn a_crowd_and_a_stage_draw_groups_too() {
    let slider =
        morph("[[group]]\npath = 'M0 0H20V20H0Z'\nfill = 'red'\npoint = [{ at = 0, x = 0 }, { at = 1, x = 64 }]");
    let crowd = Crowd::new(&slider, [Member::at([30.0, 30.0]).morph(0.5)]);
    assert_eq!(unlike(&picture(|scene| _ = scene.crowd(&crowd)), &snapshot(&slider, 0.5)), 0);
    let camera = Perspective::looking([0.0, 0.0, -200.0], [0.0; 3], [0.0, -1.0, 0.0]);
    let seen = |morph: &Morph, at: f32, x: f64| {
        picture(|scene| {
            _ = scene
                .stage(&camera, Rect::new(0.0, 0.0, 160.0, 160.0))
                .draw(morph, Placement::at([x, 0.0, 0.0]))
                .morph(at)
        })
    };
    assert!(area(&seen(&slider, 0.5, 0.0)) > 50.0 && unlike(&seen(&slider, 0.5, 0.0), &seen(&slider, 0.0, 32.0)) == 0);
}
