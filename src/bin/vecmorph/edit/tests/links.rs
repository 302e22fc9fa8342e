//! What a shape takes from other files stays there, through edits and moves.

use vecmorph::prelude::*;
use vecmorph::shape::Paint;

use super::{CIRCLE, Desk, add_sound, figure, insert, nudge, shape, star};
use crate::edit::model::keyframes::{self, KeyEdit};
use crate::edit::project::Project;

const LINKED: &str = "sound = 'hum.toml' # its sound

[[point]]
at = 0
outline = [[0, 0], [4, 0], [4, 4], [0, 4]]

[[point]]
at = 0.5
# from the designer
SVG = 'logo.svg' # keep in step

[[point]]
at = 1
text = 'Hi' # a greeting
font = 'fonts/own.ttf'
fill = 'red'
";

fn desk(text: &str) -> Desk {
    let desk = Desk::with(text);
    desk.write("logo.svg", CIRCLE);
    desk.write("fonts/own.ttf", Font::builtin().bytes());
    desk.write("hum.toml", "duration = 1\n[[point]]\nfrequency = 100\n");
    desk
}

fn text(project: &Project) -> &str {
    project.main_file().text()
}

#[test]
fn untouched_points_stay_as_written_whatever_befalls_their_files() {
    let inline =
        "point = [\n  {at=0, outline=[[0, 0], [4, 0], [4, 4]]}, # mine\n  {at=1,svg='logo.svg'}, # theirs\n]\n";
    let redrawn = CIRCLE.replace("9 9", "20 20").replace("<circle", "<rect width='2' height='3' fill='red'/><circle");
    for original in [LINKED, inline] {
        let desk = desk(original);
        let mut project = desk.open("art.toml");
        desk.write("logo.svg", &redrawn);
        nudge(&mut project, 0, [0, 0, 0]);
        let nudged = original.replace("[[0, 0]", "[[0, 1.5]");
        let tail = |text: &str| text[text.find("[4, 4]").unwrap()..].split_once('\n').unwrap().1.to_owned();
        assert!(text(&project).contains("[[0, 1.5]") && tail(text(&project)) == tail(&nudged), "{}", text(&project));
        assert_eq!(figure(shape(&mut project), 1).parts.len(), 2);

        desk.write("logo.svg", "<svg");
        figure(shape(&mut project), 0).spin = 1.0;
        assert!(project.commit().unwrap_err().to_string().contains("logo.svg") && project.refresh().is_err());
        project.save().unwrap();
        assert_eq!(tail(&desk.read("art.toml")), tail(&nudged));
        desk.write("logo.svg", CIRCLE);
        assert!(project.refresh().unwrap() && figure(shape(&mut project), 1).parts.len() == 1);
    }
}

#[test]
fn a_link_lasts_until_its_own_geometry_is_edited_and_its_comments_for_longer() {
    let desk = desk(LINKED);
    let mut project = desk.open("art.toml");
    desk.write("logo.svg", CIRCLE.replace("r='4'", "r='3'"));
    keyframes::edit(shape(&mut project), &[None], 0, &KeyEdit::Move { from: 0.5, to: 0.25 });
    figure(shape(&mut project), 1).parts.push(star());
    figure(shape(&mut project), 2).parts[0].style.fill = Some(Paint::Solid(Color::BLACK));
    project.commit().unwrap();
    nudge(&mut project, 1, [1, 0, 0]);
    assert!(
        LINKED
            .lines()
            .filter(|line| line.contains('\'') && !line.contains("red"))
            .all(|line| text(&project).contains(line)),
        "{}",
        text(&project)
    );

    nudge(&mut project, 2, [0, 0, 0]);
    assert!(text(&project).contains("logo.svg") && !text(&project).contains("own.ttf"), "{}", text(&project));
    nudge(&mut project, 1, [0, 0, 0]);
    assert!(!text(&project).contains("logo.svg") && figure(shape(&mut project), 1).parts.len() == 2);
    assert!(
        ["# from the designer", "# keep in step", "# a greeting"]
            .iter()
            .all(|comment| text(&project).contains(comment))
    );
    assert_eq!(shape(&mut project).view, Some(Rect::new(0.0, 0.0, 9.0, 9.0)));
}

#[test]
fn editing_one_drawing_leaves_the_next_linked_and_the_picture_as_it_was() {
    let desk = desk("[[point]]\nat = 0\nsvg = 'logo.svg'\n[[point]]\nat = 1\nsvg = 'big.svg'\n");
    desk.write("big.svg", CIRCLE.replace("9 9", "90 180").replace("r='4'", "r='40'"));
    let mut project = desk.open("art.toml");
    let framed = |project: &mut Project| {
        let to_unit = shape(project).view.unwrap().fit(Rect::new(0.0, 0.0, 1.0, 1.0));
        [0, 1].map(|point| to_unit.transform_point2(figure(shape(project), point).parts[0].bounds().max))
    };
    let before = framed(&mut project);
    insert(&mut project, 0, [0, 0, 0]);
    project.commit().unwrap();
    assert!(
        text(&project).ends_with("at = 1\nsvg = 'big.svg'\n") && !text(&project).contains("logo"),
        "{}",
        text(&project)
    );
    assert!(framed(&mut project).iter().zip(before).all(|(after, before)| after.abs_diff_eq(before, 1e-3)));
}

#[test]
fn saving_elsewhere_rebases_every_path_in_every_step() {
    let desk = desk(LINKED);
    // A file of the same name there must not be taken for it.
    desk.write("other/logo.svg", "<svg");
    let mut project = desk.open("art.toml");
    nudge(&mut project, 0, [0, 0, 0]);
    assert!(project.save_as(&desk.path("fonts/../hum.toml")).is_err());
    project.save_as(&desk.path("other/copy.toml")).unwrap();
    assert_eq!(desk.open("other/copy.toml").shape.as_ref().unwrap().points, shape(&mut project).points);
    project.travel(-1).and_then(|()| project.save()).unwrap();
    let names = ["hum.toml", "logo.svg", "fonts/own.ttf"];
    let rebased = names
        .iter()
        .fold(LINKED.to_owned(), |text, name| text.replace(&format!("'{name}'"), &format!("\"../{name}\"")));
    assert!(desk.read("other/copy.toml") == rebased && project.can_redo() && desk.read("art.toml") == LINKED);
    project.save_as(&desk.path("fonts/third.toml")).unwrap();
    assert_eq!(desk.read("fonts/third.toml"), rebased.replace("../fonts/", ""));
}

#[test]
fn a_new_sound_moves_with_its_shape_and_a_changed_link_is_followed() {
    let desk = desk("[[point]]\npath = 'M0 0h5v5'");
    let mut project = desk.open("art.toml");
    add_sound(&mut project, "bell");
    project.commit().unwrap();
    nudge(&mut project, 0, [0, 0, 0]);
    project.save_as(&desk.path("fonts/bird.toml")).unwrap();
    project.travel(-1).and_then(|()| project.save()).unwrap();
    assert!(desk.path("fonts/bird-sound.toml").exists() && !desk.path("art-sound.toml").exists());

    let hum = desk.read("hum.toml");
    desk.write("fonts/bird.toml", text(&project).replace("bird-sound", "../hum"));
    project.refresh().unwrap();
    nudge(&mut project, 0, [0, 0, 0]);
    project.travel(-1).and_then(|()| project.save()).unwrap();
    assert!(desk.read("hum.toml") == hum && project.sound == Sound::from_toml(&hum).ok());
}
