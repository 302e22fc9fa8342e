//! Edits of layers and their keys, with no UI.

use std::collections::BTreeSet;

use fastrand::Rng;
use vecmorph::prelude::*;
use vecmorph::shape::{Group, Matte, Paint, Play, Property};

use super::{BRUSH, CIRCLE, Desk, shape, star};
use crate::edit::model::keyframes::{self, KeyEdit};
use crate::edit::model::layers::{self, Spot};
use crate::edit::model::look::Look;
use crate::edit::model::motion::{self, Motion};
use crate::edit::model::stance::Stance;
use crate::edit::model::starters::Starter;
use crate::edit::model::{self, Places, Selection, keying, parameters, values_mut, vertices};
use crate::edit::project::Project;

pub const BY_HAND: &str = r#"# A face.

[colors]
skin = '#ffd166'

[parameters]
smile = 0 # glad
wave = { play = 'bounce' }

# the head
[[group]]
id = 'head'
outline = [[-9, -9], [9, -9], [9, 9], [-9, 9]]
fill = 'skin' # warm

[[group]] # the mouth
id = 'mouth'
parent = 'head'
parameter = 'smile'
border = 'black'

[[group.point]] # flat
at = 0
path = 'M-4 4 Q0 4 4 4'

[[group.point]] # glad
at = 1
path = 'M-4 4 Q0 9 4 4'
border = 'red'

# the arm
[[group]]
id = 'arm'
parameter = 'wave'
part = [{ path = 'M9 0 H18' }, { polar = [[2, 0], [2, 120], [2, 240]], fill = 'skin' }]
origin = [9, 0]
ease = 'ease-in-out'
point = [
  { at = 0, rotation = 0 },
  { at = 1, rotation = -60 },
]
"#;

fn stance(project: &mut Project, values: &[f32], recording: Option<usize>) -> Stance {
    Stance::new(shape(project), values.into(), recording)
}

/// The lines that an edit adds and those that it takes away.
fn changes(edit: impl FnOnce(&mut Project)) -> [Vec<String>; 2] {
    let desk = Desk::with(BY_HAND);
    let mut project = desk.open("art.toml");
    edit(&mut project);
    project.commit().unwrap();
    let only = |own: &str, other: &str| {
        own.lines().filter(|line| !other.lines().any(|other| other == *line)).map(String::from).collect()
    };
    [only(project.main_file().text(), BY_HAND), only(BY_HAND, project.main_file().text())]
}

fn recolor(project: &mut Project, stance: &Stance, selection: &Selection, change: impl Fn(&mut Look)) -> Result<()> {
    let Some((_, before, _)) = Look::of_selection(shape(project), stance, selection) else {
        return Ok(());
    };
    let mut look = before.clone();
    change(&mut look);
    look.apply_to_all(&before, shape(project), stance, selection)
}

#[test]
fn moving_turning_and_recolouring_key_only_what_changed() {
    let moved = |values: &'static [f32], recording, group, motion: Motion| {
        changes(|project| {
            let stance = stance(project, values, recording);
            motion.apply(shape(project), &stance, &Selection::layer(group), 0.1).unwrap();
        })
    };
    assert_eq!(moved(&[0.0; 3], None, 0, Motion::shift(Vec2::X)), [vec!["position = [1, 0]"], vec![]]);
    let turned = moved(&[0.0, 0.0, 1.0], None, 2, Motion::turn(vec2(9.0, 0.0), -15.0));
    assert_eq!(turned, [["  { at = 1, rotation = -75 },"], ["  { at = 1, rotation = -60 },"]]);
    assert_eq!(
        moved(&[0.0, 1.0, 0.0], Some(1), 1, Motion::shift(Vec2::Y)),
        [vec!["position = [0, 0]", "position = [0, 1]"], vec![]]
    );

    let [added, gone] = changes(|project| {
        let stance = stance(project, &[0.0, 0.5, 0.0], Some(1));
        recolor(project, &stance, &Selection::layer(0), |look| look.style.fill = Some(Paint::Solid(Color::BLACK)))
            .unwrap();
    });
    assert_eq!(
        added,
        [
            "# warm",
            "parameter = \"smile\"",
            "[[group.point]]",
            "fill = \"skin\"",
            "[[group.point]]",
            "at = 0.5",
            "fill = \"#000000\""
        ]
    );
    assert_eq!(gone, ["fill = 'skin' # warm"]);
}

#[test]
fn a_second_parameter_makes_a_grid_and_a_third_is_refused() {
    let desk = Desk::with(BY_HAND);
    let mut project = desk.open("art.toml");
    let lift = |project: &mut Project, values: &[f32], recording| {
        let stance = stance(project, values, Some(recording));
        Motion::shift(Vec2::Y).apply(shape(project), &stance, &Selection::layer(2), 0.1).and_then(|()| project.commit())
    };
    lift(&mut project, &[0.0, 1.0, 0.3], 1).unwrap();
    let at = |at| project.shape.as_ref().unwrap().groups[2].transform_at(at);
    assert_eq!(
        [Vec2::X, Vec2::Y, Vec2::ONE].map(|own| (at(own).rotation, at(own).position.y)),
        [(-60.0, 0.0), (0.0, 1.0), (-60.0, 1.0)]
    );
    assert!(lift(&mut project, &[1.0, 0.0, 0.0], 0).unwrap_err().to_string().contains("Ctrl+G"));
}

#[test]
fn comments_travel_with_their_layers_and_keyframes() {
    let desk = Desk::with(BY_HAND);
    let mut project = desk.open("art.toml");
    let stance = stance(&mut project, &[0.0; 3], None);
    project.regroup(|shape| layers::move_to(shape, &stance, &[2].into(), Spot::Below(0))).unwrap();
    keyframes::edit(shape(&mut project), &[Some(2)], 1, &KeyEdit::Move { from: 1.0, to: 0.75 });
    project.commit().unwrap();
    let text = project.main_file().text();
    let places =
        ["# A face", "# the arm", "# the head", "# the mouth", "# flat", "# glad\nat = 0.75\npath = 'M-4 4 Q0 9 4 4'"]
            .map(|words| text.find(words));
    assert!(places.is_sorted() && places[0].is_some(), "{text}");
}

#[test]
fn thousands_of_copies_each_get_the_next_free_number() {
    let group = |number| Group { id: Some(format!("path-{number}")), ..Group::default() };
    let mut shape = Shape { groups: (1..=30_000).map(group).collect(), ..Shape::default() };
    let stance = Stance::new(&shape, vec![0.0], None);
    layers::duplicate(&mut shape, &stance, &(0..30_000).collect());
    assert!(shape.groups.into_iter().eq((1..=60_000).map(group)));
}

#[test]
fn a_linked_drawing_keeps_its_groups_until_one_of_them_is_edited() {
    let desk = Desk::with("[[group]]\nid = 'art'\nsvg = 'a.svg' # theirs\n");
    desk.write(
        "a.svg",
        CIRCLE.replace("<circle r='4'/>", "<g opacity='0.5'><circle r='4'/><rect width='5' height='2'/></g>"),
    );
    let mut project = desk.open("art.toml");
    let count = shape(&mut project).groups.len();
    for (group, is_linked) in [(count - 1, true), (0, false)] {
        let stance = stance(&mut project, &[0.0], None);
        Motion::shift(Vec2::X).apply(shape(&mut project), &stance, &Selection::layer(group), 0.1).unwrap();
        let made = shape(&mut project).clone();
        project.commit().unwrap();
        let text = project.main_file().text().clone();
        assert!(count > 1 && text.contains("a.svg") == is_linked && text.contains("# theirs"), "{text}");
        assert_reads_as_made(&made, shape(&mut project), &|| text.to_string());
    }
}

#[test]
fn svg_and_lottie_files_open_and_save_with_all_that_they_hold() {
    let desk = Desk::with(BY_HAND);
    let morph = Morph::new(vecmorph::builtin::shape("toggle").unwrap());
    for name in ["a.json", "b.svg"] {
        vecmorph::export::Export::default()
            .save(&morph, desk.path(name), |_| std::ops::ControlFlow::Continue(()))
            .unwrap();
        let mut project = desk.open(name);
        project.save().unwrap();
        let [source, saved] = [&desk.path(name), &project.main_file().path].map(|path| Shape::load(path).unwrap());
        assert_reads_as_made(&source, &saved, &|| name.into());
    }
}

/// Compares all that shows of the two, in a few poses.
pub fn assert_reads_as_made(made: &Shape, read: &Shape, context: &dyn Fn() -> String) {
    assert_eq!(
        (&made.parameters, made.states.len(), made.groups.len()),
        (&read.parameters, read.states.len(), read.groups.len()),
        "{}",
        context()
    );
    for values in [[0.0, 0.0], [0.3, 1.0], [1.0, 0.5], [0.5, 0.3]] {
        let values: Vec<_> = values.into_iter().cycle().take(made.parameters.len()).collect();
        let [a, b] = [made, read].map(|shape| Stance::new(shape, values.clone(), None));
        for owner in model::owners(made) {
            let context = || format!("{owner:?} at {values:?}, {}", context());
            let links = |shape: &Shape| {
                owner.map(|group| &shape.groups[group]).map(|own| (own.parent, own.clip, own.mask, own.hidden))
            };
            assert!(links(made) == links(read) && a.world(owner).abs_diff_eq(b.world(owner), 1e-2), "{}", context());
            let (own, other) = (a.rough_figure(made, owner), b.rough_figure(read, owner));
            let mut pairs = vertices::all(&own.parts).zip(vertices::all(&other.parts));
            let is_near = pairs.all(|((_, a), (_, b))| {
                a.at.abs_diff_eq(b.at, 0.01) && a.handle_offsets[0].abs_diff_eq(b.handle_offsets[0], 0.02)
            });
            assert!(
                own.parts.len() == other.parts.len() && (is_near || a.frame(made, owner).is_none()),
                "{}",
                context()
            );
            // A paint that keeps the outline's pace is blended with it, so only keyframes compare exactly.
            for part in
                (0..own.parts.len()).filter(|_| a.frame(made, owner).is_some() && b.frame(read, owner).is_some())
            {
                let [a, b] = [(made, &a), (read, &b)].map(|(shape, stance)| {
                    let Look { style, copies, .. } = Look::shown(shape, stance, &(owner, Some(vec![part]))).unwrap().0;
                    let solid = |paint: Option<Paint>| {
                        paint.map(|own| if let Paint::Solid(color) = own { color.to_bytes() } else { [0; 4] })
                    };
                    (
                        solid(style.fill),
                        solid(style.border),
                        style.stroke.width,
                        style.stroke.dash,
                        style.stroke.join,
                        style.trim,
                        copies,
                    )
                });
                assert_eq!(a, b, "part {part} of {}", context());
            }
        }
    }
}

/// Makes one edit as a step, and gives the shape as it was made.
pub fn random_edit(project: &mut Project, random: &mut Rng) -> Result<Shape> {
    let (count, groups) = (shape(project).parameters.len(), shape(project).groups.len());
    let values: Vec<_> = (0..count).map(|_| random.choice([0.0, 0.0, 0.3, 0.5, 1.0]).unwrap()).collect();
    let parameter = random.usize(..count);
    let stance = stance(project, &values, random.bool().then_some(parameter));
    let first = usize::from(groups > 0 && random.u8(..4) > 0);
    let owner = random.choice(Vec::from_iter(model::owners(shape(project)).skip(first))).unwrap();
    let (frame, spot) = (stance.nearest_frame(shape(project), owner), vec2(random.f32(), random.f32()) * 9.0);
    let parts = model::values(shape(project), owner)[frame].parts.clone();
    let part = random.choice(0..parts.len());
    let places: Places = match part.filter(|_| random.bool()) {
        Some(part) => vertices::whole_part(&parts, part),
        None => vertices::all(&parts).map(|(place, _)| place).filter(|_| random.u8(..4) == 0).collect(),
    };
    let is_editable = stance.figure(shape(project), owner).is_some();
    let selection = owner
        .filter(|_| random.bool() || !is_editable)
        .map_or(Selection::Vertices(owner, places.clone()), Selection::layer);
    let (chosen, other) = (BTreeSet::from_iter(owner), random.choice(0..groups));
    let anchor = random.choice(keyframes::anchors(shape(project), &[owner], parameter)).map_or(0.0, |(at, _)| at);
    let free = f64::from(random.u8(1..100)) / 100.0 + 0.005;
    let color = Some(Paint::Solid(Color::hex(random.u32(..1 << 24))));
    let (mut made, kind) = (None, random.u8(..26));
    let mut regroup = |project: &mut Project, edit: &dyn Fn(&mut Shape) -> Result<Vec<usize>>| {
        project.regroup(|shape| edit(shape).inspect(|_| made = Some(shape.clone()))).map(drop)
    };
    let outcome = match (kind, owner, part) {
        (0..3, ..) if is_editable => {
            let motions = [
                Motion::shift(spot),
                Motion::turn(spot, 20.0),
                Motion::stretch(Affine2::IDENTITY, spot, vec2(-1.0, 1.1)),
            ];
            motions[usize::from(kind)].apply(shape(project), &stance, &selection, 0.01)
        }
        (3, ..) => recolor(project, &stance, &selection, |look| look.style.fill.clone_from(&color)),
        (4, ..) => recolor(project, &stance, &selection, |look| {
            (look.style.fill, look.style.border) = (None, color.clone().filter(|_| spot.x < 6.0))
        }),
        (5, ..) => recolor(project, &stance, &selection, |look| {
            (look.style.stroke.width, look.copies.count) = (spot.x.round(), spot.y.round() % 2.0)
        }),
        (6, ..) => recolor(project, &stance, &selection, |look| {
            (look.style.stroke.dash, look.style.trim.end) = (vec![1.0, spot.x.ceil()], 0.5)
        }),
        (7..11, ..) => {
            let edits = [
                KeyEdit::Move { from: anchor, to: free },
                KeyEdit::Duplicate { from: anchor, to: free },
                KeyEdit::Delete(anchor),
                KeyEdit::Ease(anchor, random.choice(["linear", "ease-out"]).unwrap().parse().unwrap()),
            ];
            keyframes::edit(shape(project), &[owner], parameter, &edits[usize::from(kind - 7)]);
            Ok(())
        }
        (11, _, Some(_)) => keying::add_keyframe(shape(project), &stance, owner, parameter),
        (12, _, Some(part)) if parts[part].vertex_count() > 1 => {
            vertices::insert(values_mut(shape(project), owner), frame, [part, 0, 0], 0.4, &|_| spot.x < 5.0);
            Ok(())
        }
        (13, ..) => {
            vertices::delete(values_mut(shape(project), owner), frame, &places, &|_| spot.x < 5.0, spot.y < 5.0);
            Ok(())
        }
        (14, ..) => {
            let added = [
                star(),
                BRUSH.starter(Starter::Ellipse, Vec2::ZERO, spot),
                BRUSH.pen(&[(spot, Vec2::ZERO), (-spot, Vec2::ZERO)], false),
            ];
            model::figure_mut(shape(project), owner, frame)
                .parts
                .insert(part.unwrap_or(0), random.choice(added).unwrap());
            Ok(())
        }
        (15, _, Some(part)) => {
            vertices::pin(values_mut(shape(project), owner), [((frame, part), spot), ((0, 0), -spot)], 0.1);
            Ok(())
        }
        (16, Some(_), _) => regroup(project, &|shape| Ok(layers::delete(shape, &stance, &chosen))),
        (17, Some(_), _) => regroup(project, &|shape| Ok(layers::duplicate(shape, &stance, &chosen))),
        (18, Some(_), _) => regroup(project, &|shape| layers::wrap(shape, &stance, &chosen)),
        (19, Some(_), _) => regroup(project, &|shape| {
            layers::move_to(
                shape,
                &stance,
                &chosen,
                if spot.x < 4.0 { Spot::Inside(other) } else { Spot::Above(other.unwrap()) },
            )
        }),
        (20, _, Some(part)) => regroup(project, &|shape| Ok(layers::lift(shape, &stance, owner, frame, &[part]))),
        (21, Some(group), _) => {
            motion::set_pivot(shape(project), &stance, group, spot, 0.1);
            shape(project).groups[group].clip = other.map(|group| Matte { group, inverted: spot.x < 3.0 });
            shape(project).groups[group].channels.retain(|own| own.property != Property::Opacity);
            layers::name_linked(shape(project));
            Ok(())
        }
        (22, ..) => {
            let added = parameters::add(shape(project));
            shape(project).parameters[added].play = random.bool().then_some(Play::Loop);
            parameters::add_state(shape(project), &values);
            Ok(())
        }
        (23, ..) if parameter > 0 => {
            parameters::remove(shape(project), parameter);
            Ok(())
        }
        _ => regroup(project, &|shape| {
            Ok(layers::add(shape, &stance, vec![layers::of("star", vec![star()])], Spot::Inside(other)))
        }),
    };
    let made = made.unwrap_or_else(|| shape(project).clone());
    // The editor refuses some edits, such as those that would make a cycle, and takes them back.
    match outcome.and_then(|()| project.commit()) {
        Err(error) if matches!(error, vecmorph::Error::Refused(_)) || error.to_string().contains("leads back") => {
            project.revert();
            Ok(shape(project).clone())
        }
        outcome => outcome.map(|()| made),
    }
}
