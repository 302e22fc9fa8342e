//! Shapes with groups and effects, joined into one.

use vecmorph::keyframes::{Ease, even_steps};
use vecmorph::prelude::*;
use vecmorph::shape::{ColorSpace, Joining, Property};

use crate::support::*;
use crate::svg::*;

const FADED: &str = "<g opacity='.5'><circle cx='22' cy='28' r='16'/><circle cx='38' cy='28' r='16' fill='red'/></g>";
const PICTURED: &str =
    "<rect x='8' y='12' width='44' height='34' fill='teal' style='filter: invert(1) drop-shadow(3px 3px 2px blue)'/>";
const PLAIN: &str = "<g id='a'><circle cx='30' cy='30' r='20' fill='gold'/></g>";
const RIG: &str = "view = [0, 0, 40, 40]\n[parameters]\nsmile = 0\n[states]\nhappy = { smile = 1 }\n\
    [[group]]\nid = 'arm'\npath = 'M0 0H15V5H0Z'\nfill = 'red'\nposition = [20, 20]\n\
    [[group.point]]\nat = 0\nrotation = 0\n[[group.point]]\nat = 1\nrotation = 180\n\
    [[group]]\nparameter = 'smile'\npath = 'M2 2H8V8H2Z'\nfill = 'blue'\n\
    [[group.point]]\nat = 0\nposition = [0, 0]\n[[group.point]]\nat = 1\nposition = [20, 0]\n";

fn drawing(body: &str) -> Shape {
    read(&document(body)).unwrap()
}

fn joined(bodies: &[&str], joining: &Joining) -> Shape {
    Shape::join_with(bodies.iter().map(|body| drawing(body)).collect(), joining).unwrap()
}

#[track_caller]
fn assert_shows(morph: &Morph, at: f32, body: &str) {
    let gap = mean_difference(&picture_at(morph, at), &our_picture(drawing(body)));
    assert!(gap < 0.15, "{gap} off at {at}: {body}");
}

#[test]
fn each_anchor_shows_its_drawing_and_nothing_pops_beside_it() {
    let bodies = [FADED, PICTURED, PLAIN];
    let shape = joined(&bodies, &Joining::default());
    for morph in [Shape::from_toml(&shape.to_toml(".".as_ref())).unwrap(), shape].map(Morph::new) {
        for (at, body) in even_steps(3).zip(bodies) {
            assert_shows(&morph, at, body);
            assert_shows(&morph, (at - 1e-4).abs(), body);
        }
        assert!(
            morph.figure(0.25).parts.iter().all(|part| part
                .style
                .fill
                .as_ref()
                .is_none_or(|fill| fill.image().is_none()))
        );
    }
}

#[test]
fn the_cross_fade_neither_dims_nor_darkens() {
    let half = "<rect width='60' height='60' fill='red' fill-opacity='.5' style='filter: invert(1)'/>";
    let morph = Morph::new(joined(&[half, &half.replace("red", "blue")], &Joining::default()));
    for at in [0.0, 0.03, 0.06, 0.09, 0.5, 0.95, 1.0] {
        assert_near(area(&picture_at(&morph, at)), 0.5 * 120.0 * 120.0, 300.0);
    }
}

#[test]
fn a_drawing_still_blends_with_the_scene_at_its_anchor() {
    let ink = "<rect width='30' height='30' fill='cyan'/><rect x='15' y='15' width='40' height='40' fill='yellow' style='mix-blend-mode: multiply'/>";
    let paper = Morph::new(Shape::filled_path("M0 0H160V160H0Z", Color::hex(0x8090a0)).unwrap());
    let over_paper = |morph: &Morph, at| {
        picture(|scene| {
            scene.draw(&paper);
            scene.draw(morph).morph(at);
        })
    };
    let (alone, morph) =
        (over_paper(&Morph::new(drawing(ink)), 0.0), Morph::new(joined(&[ink, PLAIN], &Joining::default())));
    for at in [0.0, 1e-4] {
        assert!(mean_difference(&over_paper(&morph, at), &alone) < 0.05);
    }
}

#[test]
fn drawings_with_no_layers_are_plain_control_points_in_oklab() {
    let clipped = "<clipPath id='c'><circle cx='30' cy='30' r='20'/></clipPath><rect width='30' height='60' clip-path='url(#c)'/>";
    let shape = joined(&[clipped, PLAIN], &Joining::default());
    assert_eq!((shape.points.points().len(), shape.groups.len()), (2, 0));
    assert!(shape.figures().all(|figure| figure.parts[0].style.color_space == ColorSpace::Oklab));
    assert_shows(&Morph::new(shape), 0.0, clipped);
}

#[test]
fn effects_of_groups_with_one_name_morph() {
    let card = |blur: f32, clip: f32| {
        format!(
            "<circle r='{clip}' cx='30' cy='30' fill='teal'/><clipPath id='c'><rect width='{}' height='60'/></clipPath><g id='glow' clip-path='url(#c)' filter='blur({blur}px)'><circle cx='30' cy='30' r='15' fill='red'/></g>",
            2.0 * clip
        )
    };
    let shape = joined(&[&card(1.0, 12.0), &card(3.0, 20.0)], &Joining::default());
    let glow = shape.groups.iter().find(|group| group.id.as_deref() == Some("glow")).unwrap();
    assert_eq!(glow.channel(Property::Blur).unwrap().at(Vec2::X * 0.5).x, 2.0);
    assert_shows(&Morph::new(shape), 0.5, &card(2.0, 16.0));
}

#[test]
fn a_drawing_that_overflows_stays_cut_off() {
    let morph = Morph::new(joined(&["<circle cx='30' cy='30' r='300'/>", PLAIN], &Joining::default()));
    assert_near(area(&snapshot(&morph, 0.0)), 6400.0, 1.0);
    assert!(area(&snapshot(&morph, 0.5)) <= 6401.0);
    assert_shows(&morph, 1.0, PLAIN);
}

#[test]
fn holds_easings_and_cycles_keep_the_ends_true() {
    for ease in ["ease-in-out", "steps(1)", "cubic-bezier(.3, -.5, .7, 1.5)"] {
        let joining = Joining { ease: ease.parse::<Ease>().unwrap(), hold: 1.0, cycle: true };
        let morph = Morph::new(joined(&[FADED, PICTURED], &joining));
        for (at, body) in
            [(0.0, FADED), (0.25, FADED), (0.5, PICTURED), (0.6, PICTURED), (0.75, PICTURED), (1.0, FADED)]
        {
            assert_shows(&morph, at, body);
        }
    }
    let stepped =
        Morph::new(joined(&[FADED, PICTURED], &Joining { ease: "steps(1)".parse().unwrap(), ..Joining::default() }));
    assert_shows(&stepped, 0.9, FADED);
}

#[test]
fn a_rig_plays_between_two_anchors_and_keeps_its_parameters() {
    let rig = Shape::from_toml(RIG).unwrap();
    let shape = Shape::join(vec![drawing(PLAIN), rig.clone(), drawing(FADED)]).unwrap();
    let (alone, morph) = (Morph::new(rig), Morph::new(Shape::from_toml(&shape.to_toml(".".as_ref())).unwrap()));
    for own in [0.0, 0.4, 1.0] {
        let [wanted, got] = [(&alone, own, 4.0), (&morph, (1.0 + own) / 3.0, 2.0)].map(|(morph, t, scale)| {
            let mut pose = Pose::new(morph);
            pose.go_to("happy").unwrap();
            pose.jump("t", t).unwrap();
            pose.settle();
            picture(|scene| _ = scene.draw(&pose).scale(scale))
        });
        assert!(area(&got) > 1000.0 && mean_difference(&got, &wanted) < 0.1, "at {own}");
    }
    assert_shows(&morph, 1.0, FADED);
    assert!(area(&picture_at(&morph, 1.0 / 6.0)) > 1000.0);
}

#[test]
fn a_round_gradient_goes_straight_to_a_squashed_one() {
    let glow = |transform: &str| {
        format!(
            "<radialGradient id='g' cx='0' cy='0' r='1' gradientUnits='userSpaceOnUse' gradientTransform='{transform}'><stop stop-color='red'/><stop offset='1' stop-color='red' stop-opacity='0'/></radialGradient><rect width='60' height='60' fill='url(#g)'/>"
        )
    };
    let ends = [glow("translate(20 30) scale(20)"), glow("translate(40 30) rotate(180) scale(30 10)")];
    let morph = Morph::new(joined(&[&ends[0], &ends[1]], &Joining::default()));
    assert_shows(&morph, 0.5, &glow("translate(30 30) scale(25 15)"));
}
