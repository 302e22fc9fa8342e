//! Edits, history and saving, with no UI.

use fastrand::Rng;
use vecmorph::builtin::{SHAPES, SOUNDS};
use vecmorph::keyframes::{ControlPoint, Keyframes};
use vecmorph::prelude::*;

use super::groups::{assert_reads_as_made, random_edit};
use super::{CIRCLE, Desk, add_sound, figure, figures, insert, nudge, shape, star, swap};
use crate::edit::model::vertices;
use crate::edit::project::{Project, SHAPE};
use crate::edit::sound::with_points;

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
    swap(&mut project, 0, [0, 1]);
    figure(shape(&mut project), 1).parts.push(star());
    insert(&mut project, 0, [1, 0, 0]);
    project.save().unwrap();
    let saved = desk.read("art.toml");
    let places = ["# Mine.", "listed first", "# a triangle", "# the start", "# two", "# one", "# origin", "  [2, 0],"]
        .map(|words| saved.find(words));
    assert!(places.is_sorted() && places[0].is_some() && saved.matches("\"petal\"").count() == 3, "{saved}");
}

fn edit_sound(sound: &mut Sound, random: &mut Rng) {
    let (at, mut points) = (f64::from(random.u8(..=100)) / 100.0, sound.points().points().to_vec());
    let point = random.usize(..points.len());
    let channel = &mut points[point].value[random.usize(..2)];
    match random.u8(..5) {
        0 => channel.frequency_hz[1] = 1.0 + 1000.0 * at,
        1 => channel.loudness[0] = at,
        2 => _ = channel.components.pop(),
        3 => points.push(ControlPoint::new(at, sound.tone(at))),
        _ => _ = (points.len() > 1).then(|| points.remove(point)),
    }
    *sound =
        with_points(sound, if random.bool() { sound.duration() } else { 0.5 + at }, Keyframes::new(points).unwrap());
}

#[test]
fn any_edits_read_back_as_made_undo_to_the_start_and_survive_saving() {
    let built_in = SHAPES
        .names()
        .chain(SOUNDS.names())
        .map(|name| vecmorph::source::Embedded::find(name, &[SHAPES, SOUNDS]).unwrap().text);
    let inline = "point = [{ at = 0, text = 'Hi', fill = 'red' }, { at = 1, svg = 'a.svg' }]";
    let own = [
        BY_HAND,
        inline,
        "[point]\npath = 'M0 0h5v5'",
        "",
        super::groups::BY_HAND,
        include_str!("../../../../../fuzz/seeds/toml-groups"),
    ];
    for (seed, text) in own.into_iter().cycle().take(3 * own.len()).map(String::from).chain(built_in).enumerate() {
        let (desk, mut random) = (Desk::with(&text), Rng::with_seed(seed as u64));
        desk.write("a.svg", CIRCLE);
        let mut project = Project::open(Some(&desk.path("art.toml")), None).unwrap();
        for step in 0..if seed < 3 * own.len() { 30 } else { 8 } {
            let before = project.main_file().text().clone();
            let context = |project: &Project| {
                format!("seed {seed}, step {step}:\n{before}\n--- became\n{}", project.main_file().text())
            };
            match &mut project.sound {
                Some(sound) if project.shape.is_none() || random.u8(..8) == 0 => edit_sound(sound, &mut random),
                None if random.u8(..40) == 0 && !before.is_empty() => add_sound(&mut project, "shot"),
                _ => {
                    let made = random_edit(&mut project, &mut random)
                        .unwrap_or_else(|error| panic!("{error}, {}", context(&project)));
                    assert_reads_as_made(&made, project.shape.as_ref().unwrap(), &|| context(&project));
                }
            }
            let sound = project.sound.clone();
            project.commit().unwrap_or_else(|error| panic!("{error}, {}", context(&project)));
            let spelled = |sound: &Option<Sound>| sound.as_ref().and_then(Sound::to_toml);
            assert_eq!(spelled(&project.sound), spelled(&sound), "seed {seed}, step {step}");
        }
        project.save().unwrap();
        let reopened = desk.open("art.toml");
        assert_eq!((&reopened.sound, &*reopened.shape), (&project.sound, &*project.shape), "seed {seed}");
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
    assert_eq!(vertices::welded(&figure(&mut meshes, 0).parts, &[[0, 0, 1]].into()), [[0, 0, 1], [0, 0, 3]].into());
    let counts = |shape: &Shape| shape.points.values().map(|figure| figure.vertex_count()).collect::<Vec<_>>();
    vertices::insert(figures(&mut meshes), 0, [0, 0, 0], 0.5, &|_| true);
    assert_eq!(counts(&meshes), [9, 9]);
    vertices::delete(figures(&mut meshes), 1, &[[0, 0, 4]].into(), &|_| false, false);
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
    add_sound(&mut project, "bell");
    assert!(project.main_file().text().starts_with("# Mine.\n\nsound = "), "{}", project.main_file().text());
    assert!(project.save_as(&desk.path("missing/art.toml")).unwrap_err().to_string().contains("cannot write it"));
    assert!(project.has_unsaved_work() && project.main_file().path == desk.path("art.toml"));

    let (shape, sound) = (project.shape.clone(), project.sound.clone());
    drop(project);
    let mut after_crash = desk.open("art.toml");
    assert!(after_crash.offer().is_some() && desk.read("art.toml") == BY_HAND);
    after_crash.accept_offer().and_then(|()| after_crash.save()).unwrap();
    let reopened = desk.open("art.toml");
    assert!(reopened.offer().is_none() && *reopened.shape == shape && sound.is_some() && reopened.sound == sound);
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
