//! Crowds look like their members drawn one by one, and cost the host nothing for each.

use fastrand::Rng;
use vecmorph::prelude::*;
use vecmorph::render::{Image, Offscreen};

use crate::support::*;

fn scattered(random: &mut Rng, scales: std::ops::Range<f32>) -> Vec<Member> {
    let member = |index: u8| {
        let cell = vec2((index % 3).into(), (index / 3).into());
        let scale = scales.start + (scales.end - scales.start) * random.f32();
        let tint = if index % 4 == 1 { Color::rgba(1.0, 0.6, 0.8, 0.7) } else { Color::WHITE };
        Member::at(5.0 + 62.0 * cell).scale(scale).rotate(7.0 * random.f32()).morph(1.2 * random.f32() - 0.1).tint(tint)
    };
    (0..9).map(member).collect()
}

fn one_by_one(scene: &mut Scene, morph: &Morph, members: &[Member], blend: Blend) {
    for member in members {
        scene.draw(morph).transform(member.transform()).morph(member.parameter).tint(member.tint.into()).blend(blend);
    }
}

/// On a control point, a member has the rougher outline of a moving shape and an instance does not.
#[track_caller]
fn assert_alike(got: &Image, wanted: &Image, what: &str) {
    let mean = differences(got, wanted).sum::<f32>() / area(wanted).max(1.0);
    let drawn = wanted.pixels.iter().filter(|pixel| pixel[3] > 0).count();
    assert!(drawn > 300 && unlike(got, wanted) <= 12 && mean < 6.0, "{what}: {}, {mean}", unlike(got, wanted));
}

#[test]
fn a_crowd_of_any_built_in_shape_is_its_members() {
    for (seed, name) in (0..).zip(vecmorph::builtin::SHAPES.names()) {
        let morph = Morph::new(vecmorph::builtin::shape(name).unwrap());
        let members = scattered(&mut Rng::with_seed(seed), 1.2..2.6);
        let view = Affine2::from_scale_angle_translation(Vec2::splat(0.9), 0.1, vec2(24.0, 9.0));
        // Added light shows where a thin border overlaps itself. A crowd decides whether to prevent that for
        // each power of two of scale, and an instance for its own scale.
        let mut parts = morph.shape().figures().flat_map(|figure| &figure.parts);
        let has_scaled_border = parts.any(|part| part.style.stroke.units == vecmorph::shape::Units::Shape);
        let blend = if seed % 5 == 4 && !has_scaled_border { Blend::Additive } else { Blend::Normal };
        let got = picture(|scene| _ = scene.crowd(&Crowd::new(&morph, members.clone())).transform(view).blend(blend));
        let wanted = picture(|scene| {
            scene.set_view(view);
            one_by_one(scene, &morph, &members, blend);
        });
        assert_alike(&got, &wanted, name);
    }
}

#[test]
fn dashes_in_pixels_and_stretched_borders_keep_their_look() {
    let members = scattered(&mut Rng::with_seed(1), 0.7..2.0);
    for keys in ["dash = [5, 3]\nborder_width = 2", "border_units = 'shape'\nborder_width = 3"] {
        let morph =
            through(&[&format!("path = 'M-9 -9H9V9H-9Z'\n{keys}"), &format!("path = 'M0 -12L9 9H-9Z'\n{keys}")]);
        let [got, wanted] = [true, false].map(|is_crowd| {
            picture(|scene| {
                scene.set_view(Affine2::from_scale_angle_translation(vec2(1.0, 0.5), 0.0, Vec2::splat(16.0)));
                if is_crowd {
                    _ = scene.crowd(&Crowd::new(&morph, members.clone()))
                } else {
                    one_by_one(scene, &morph, &members, Blend::Normal)
                }
            })
        });
        assert_alike(&got, &wanted, keys);
    }
}

#[test]
fn a_crowd_keeps_its_place_in_the_order_and_shows_its_changes() {
    let square = Morph::silhouette("M0 0H40V40H0Z").unwrap();
    let crowd =
        Crowd::new(&square, [Member::at([10.0, 10.0]).tint(Color::hex(0x00ff00)), Member::at([0.0; 2]).scale(0.0)]);
    let diagonal = || {
        let image = picture(|scene| {
            scene.rect(Rect::new(0.0, 0.0, 60.0, 60.0), Color::hex(0xff0000));
            scene.crowd(&crowd);
            scene.rect(Rect::new(20.0, 20.0, 60.0, 60.0), Color::hex(0x0000ff));
            scene.start_hud();
            scene.crowd(&crowd).at([20.0, 20.0]).tint(Color::rgb(1.0, 0.6, 1.0));
            scene.crowd(&Crowd::new(&square, []));
        });
        [5, 15, 25, 35].map(|at| Color::from(image.pixel(at, at)).to_string())
    };
    assert_eq!(diagonal(), ["#ff0000", "#00ff00", "#0000ff", "#009900"]);
    crowd.update(1..99, |_, member| *member = Member::at([0.0; 2]).scale(0.2));
    assert_eq!(diagonal(), ["#ffffff", "#00ff00", "#ff99ff", "#009900"]);
}

#[test]
fn only_the_members_that_change_are_sent() {
    let star = Morph::new(vecmorph::builtin::shape("star").unwrap());
    let crowd = Crowd::new(&star, (0..5000).map(|index| Member::at([index as f32 * 30.0, 9.0])));
    let (mut renderer, mut scene) = (Offscreen::new(&GPU, [64, 64]).unwrap().renderer, Scene::new());
    let mut frame = |pan: f32| {
        scene.clear();
        scene.crowd(&crowd).at([pan, 0.0]);
        renderer.prepare(&scene, [64, 64]).unwrap().uploaded_bytes
    };
    assert!(frame(0.0) > 5000 * size_of::<Member>());
    assert_eq!(frame(-300.0), 0);
    crowd.update(7..10, |_, member| member.parameter = 1.0);
    crowd.update(4000..=4000, |_, member| member.parameter = 1.0);
    assert_eq!([frame(-300.0), frame(-300.0)], [4 * size_of::<Member>(), 0]);
}
