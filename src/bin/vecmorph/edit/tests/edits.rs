//! Edits, history and saving, with no UI.

use fastrand::Rng;
use vecmorph::builtin::{SHAPES, SOUNDS};
use vecmorph::prelude::*;
use vecmorph::shape::{Paint, Style};

use super::{CIRCLE, Desk, nudge, shape};
use crate::edit::file::links::Links;
use crate::edit::ops::{self, PointEdit, Selection, Starter, figure};
use crate::edit::project::{Project, SHAPE};

const BY_HAND: &str = r#"# Mine.

[colors]
petal = '#ff5fa2'

[[point]]   # the end, listed first
AT = 1
polar = [[9, 270], [9, 30], [9, 150]] # a triangle
fill = "petal"

# the start
[[point]]
at = 0

[[point.part]] # one
outline = [
  [0, 0],   # origin
  [ 4 , 0 ],
  [4, 4],
]
fill = { linear = [0, 0, 4, 4], stops = [[0, "petal"], [1, "gold"]] }

[[point.part]] # two
path = """
  M10 10 l5 0
  L15 15
  L10 18 Z"""
"#;

#[test]
fn one_moved_vertex_changes_one_line_and_an_unedited_file_no_byte() {
    let windows = format!("\u{feff}{}", BY_HAND.replace('\n', "\r\n"));
    for (text, (point, place, wanted)) in [BY_HAND, &windows].into_iter().flat_map(|text| {
        let moves = [
            (0, [0, 0, 1], "  [ 4 , 1.5 ],"),
            (1, [0, 0, 0], "polar = [[7.5, 270], [9, 30], [9, 150]] # a triangle"),
            (0, [1, 0, 2], "  L15 16.5"),
        ];
        moves.map(|change| (text, change))
    }) {
        let desk = Desk::with(text);
        let mut project = desk.open("art.toml");
        nudge(&mut project, point, place);
        project.save().unwrap();
        let saved = desk.read("art.toml");
        let changed: Vec<_> =
            saved.split('\n').zip(text.split('\n')).filter(|(a, b)| a != b).map(|(line, _)| line.trim_end()).collect();
        assert_eq!((changed, saved.lines().count()), (vec![wanted], text.lines().count()));
        project.travel(-1).and_then(|()| project.save()).unwrap();
        assert_eq!(desk.read("art.toml"), text);
    }
}

#[test]
fn comments_travel_with_their_parts_and_named_colours_stay_named() {
    let desk = Desk::with(BY_HAND);
    let mut project = desk.open("art.toml");
    project.rearrange(|shape, _| ops::swap(shape, 0, [0, 1])).unwrap();
    let mut added = ops::starter(Starter::Polygon, (3, 0.5), Vec2::ZERO, Vec2::X, 0.1);
    added.style.fill = Some(Paint::Solid(Color::hex(0xff5fa2)));
    figure(shape(&mut project), 1).parts.push(added);
    ops::insert_vertex(shape(&mut project), 0, [1, 0, 0], 0.5, Some(&Links::default()));
    project.save().unwrap();
    let saved = desk.read("art.toml");
    let places = ["# Mine.", "listed first", "# a triangle", "# the start", "# two", "# one", "# origin", "  [2, 0],"]
        .map(|words| saved.find(words));
    assert!(places.is_sorted() && places[0].is_some() && saved.matches("\"petal\"").count() == 3, "{saved}");
}

fn random_edit(project: &mut Project, random: &mut Rng) {
    let at = f64::from(random.u8(..=100)) / 100.0;
    if let Some(sound) = project.sound.as_mut().filter(|_| project.shape.is_none() || random.u8(..4) == 0) {
        let (mut points, point) = (sound.points().clone(), random.usize(..sound.points().points().len()));
        let channel = &mut points.values_mut().nth(point).unwrap()[random.usize(..2)];
        match random.u8(..5) {
            0 => channel.frequency_hz[1] = 1000.0 * at,
            1 => channel.loudness[0] = at,
            2 => _ = channel.components.pop(),
            3 => ops::edit_points(&mut points, PointEdit::Capture(at), |at| sound.tone(at)),
            _ => ops::edit_points(&mut points, PointEdit::Delete(point), |at| sound.tone(at)),
        }
        *sound = ops::with_points(sound, if random.bool() { sound.duration() } else { 0.5 + at }, points);
        return;
    }
    if project.sound.is_none() && random.u8(..30) == 0 {
        return project.add_sound("shot").unwrap();
    }
    let (shape, links) = (project.shape.as_mut().unwrap(), &project.links);
    let (morph, point, everywhere) =
        (Morph::new(shape.clone()), random.usize(..shape.points.points().len()), random.bool());
    let places: Vec<_> = ops::vertices(figure(shape, point)).map(|(place, _)| place).collect();
    let (place, spot) = (random.choice(places.clone()), vec2(random.f32(), random.f32()) * 9.0);
    let selection: Selection = match random.bool() {
        true => places.into_iter().filter(|_| random.u8(..5) == 0).collect(),
        false => ops::whole_part(figure(shape, point), place.map_or(0, |place| place[0])),
    };
    let points =
        [PointEdit::Capture(at), PointEdit::Duplicate(point, at), PointEdit::Move(point, at), PointEdit::Delete(point)];
    let starter = random.choice([Starter::Star, Starter::Ellipse, Starter::Triangle]).unwrap();
    match (random.usize(..13), place) {
        (edit @ 0..4, _) => ops::edit_points(&mut shape.points, points[edit], |at| ops::captured(&morph, at as f32)),
        (4, _) => ops::transform(
            figure(shape, point),
            &selection,
            Affine2::from_scale_angle_translation(vec2(-1.0, 1.1), 0.3, spot),
            0.01,
        ),
        (5, Some([part, contour, _])) => {
            _ = ops::insert_vertex(shape, point, [part, contour, 0], 0.4, everywhere.then_some(links))
        }
        (6, _) => _ = ops::delete(shape, point, &selection, everywhere.then_some(links)),
        (7, _) => figure(shape, point).parts.reverse(),
        (8, _) => figure(shape, point).copies.count = spot.x,
        (9, Some([part, ..])) => {
            figure(shape, point).parts[part].style =
                Style { border: Some(Paint::Solid(Color::hex(random.u32(..1 << 24)))), ..Style::default() }
        }
        (10, Some([part, ..])) => ops::pin(shape, [(point, part, spot), (0, 0, -spot)]),
        (11, _) => figure(shape, point)
            .parts
            .push(ops::pen_part(&[(spot, Vec2::X), (-spot, Vec2::ZERO), (spot.perp(), Vec2::Y)], everywhere)),
        _ => figure(shape, point).parts.push(ops::starter(starter, (4, 0.5), Vec2::ZERO, spot, 0.01)),
    }
}

#[test]
fn any_edits_read_back_as_made_undo_to_the_start_and_survive_saving() {
    let built_in = SHAPES
        .names()
        .chain(SOUNDS.names())
        .map(|name| vecmorph::source::Embedded::find(name, &[SHAPES, SOUNDS]).unwrap().text);
    let inline = "point = [{ at = 0, text = 'Hi', fill = 'red' }, { at = 1, svg = 'a.svg' }]";
    for (seed, text) in built_in.chain([BY_HAND.into(), inline.into(), "[point]\npath = 'M0 0h5v5'".into()]).enumerate()
    {
        let (desk, mut random) = (Desk::with(&text), Rng::with_seed(seed as u64));
        desk.write("a.svg", CIRCLE);
        let mut project = Project::open(Some(&desk.path("art.toml")), None).unwrap();
        for step in 0..25 {
            random_edit(&mut project, &mut random);
            let (made, sound) = (project.shape.clone(), project.sound.clone());
            project.commit().unwrap_or_else(|error| panic!("seed {seed}, step {step}: {error}"));
            assert_eq!(project.sound, sound, "seed {seed}, step {step}");
            for (made, read) in made
                .iter()
                .zip(&project.shape)
                .flat_map(|(made, read)| made.points.points().iter().zip(read.points.points()))
            {
                let pairs = ops::vertices(&made.value).zip(ops::vertices(&read.value));
                let is_near = { pairs }.all(|((_, a), (_, b))| {
                    a.at.abs_diff_eq(b.at, 0.01) && a.handle_offsets[0].abs_diff_eq(b.handle_offsets[0], 0.01)
                });
                assert!(
                    is_near
                        && (made.at, made.value.parts.len(), made.value.copies)
                            == (read.at, read.value.parts.len(), read.value.copies),
                    "seed {seed}, step {step}:\n{}",
                    project.main_file().text()
                );
            }
        }
        project.save().unwrap();
        let reopened = desk.open("art.toml");
        assert_eq!((&reopened.sound, &reopened.shape), (&project.sound, &project.shape), "seed {seed}");
        let last = project.main_file().text().clone();
        while project.can_undo() {
            project.travel(-1).unwrap();
        }
        assert_eq!(**project.main_file().text(), text);
        while project.can_redo() {
            project.travel(1).unwrap();
        }
        assert!(*project.main_file().text() == last && !project.has_unsaved_work(), "seed {seed}");
    }
}

#[test]
fn vertices_are_added_everywhere_and_welded_ones_move_together() {
    let mesh = |at| format!("[[point]]\nat = {at}\ntriangles = [[0, 0], [4, 0], [0, 4], [4, 0], [4, 4], [0, 4]]\n");
    let mut meshes = Shape::from_toml(&(mesh(0) + &mesh(1))).unwrap();
    assert_eq!(ops::welded(figure(&mut meshes, 0), &[[0, 0, 1]].into()), [[0, 0, 1], [0, 0, 3]].into());
    let counts = |shape: &Shape| shape.points.values().map(|figure| figure.vertex_count()).collect::<Vec<_>>();
    ops::insert_vertex(&mut meshes, 0, [0, 0, 0], 0.5, Some(&Links::default()));
    assert_eq!(counts(&meshes), [9, 9]);
    ops::delete(&mut meshes, 1, &[[0, 0, 4]].into(), None);
    assert_eq!(counts(&meshes), [9, 6]);
}

#[test]
fn a_source_that_is_not_toml_is_never_overwritten_and_nor_is_a_file_beside_it() {
    let desk = Desk::with("precious");
    desk.write("art.svg", CIRCLE);
    let mut project = desk.open("art.svg");
    assert!(project.save_as(&desk.path("art.svg")).is_err());
    project.save().unwrap();
    assert!(
        desk.read("art.svg") == CIRCLE
            && desk.read("art.toml") == "precious"
            && desk.read("art-2.toml").contains("path = ")
    );
}

#[test]
fn a_failed_save_keeps_the_document_and_a_crash_loses_nothing() {
    let desk = Desk::with(BY_HAND);
    let mut project = desk.open("art.toml");
    nudge(&mut project, 0, [0, 0, 0]);
    project.add_sound("bell").unwrap();
    assert!(project.main_file().text().starts_with("# Mine.\n\nsound = "), "{}", project.main_file().text());
    assert!(project.save_as(&desk.path("missing/art.toml")).unwrap_err().to_string().contains("cannot write it"));
    assert!(project.has_unsaved_work() && project.main_file().path == desk.path("art.toml"));

    let (shape, sound) = (project.shape.clone(), project.sound.clone());
    drop(project);
    let mut after_crash = desk.open("art.toml");
    assert!(after_crash.offer().is_some() && desk.read("art.toml") == BY_HAND);
    after_crash.accept_offer().and_then(|()| after_crash.save()).unwrap();
    let reopened = desk.open("art.toml");
    assert!(reopened.offer().is_none() && reopened.shape == shape && sound.is_some() && reopened.sound == sound);
}

#[test]
fn a_file_that_changed_on_disk_is_not_replaced_unasked_and_an_invalid_edit_is_taken_back() {
    let desk = Desk::with(BY_HAND);
    let mut project = desk.open("art.toml");
    nudge(&mut project, 0, [0, 0, 0]);
    std::fs::write(desk.path("art.toml"), BY_HAND.replace("Mine", "Theirs")).unwrap();
    assert!(project.save().is_err() && desk.read("art.toml").contains("Theirs"));
    project.overrule_disk(&desk.path("art.toml")).unwrap();
    project.save().unwrap();
    assert!(project.edit_text(SHAPE, |file| file.set_key(Some("colors"), "petal", "nonsense")).is_err());
    figure(shape(&mut project), 0).copies.count = 5000.0;
    assert!(
        project.commit().is_err() && !project.has_unsaved_work() && figure(shape(&mut project), 0).copies.count == 0.0
    );
}
