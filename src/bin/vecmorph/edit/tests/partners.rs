//! Parts keep their partners when others are reordered, deleted or added.

use fastrand::Rng;
use vecmorph::prelude::*;
use vecmorph::shape::{Paint, Part};

use super::{Desk, figure, figures, insert, shape, swap};
use crate::edit::model::{Places, vertices};
use crate::edit::project::Project;

/// A control point for each of `keys`, of three parts that are told apart by how red they are.
/// Each part gets its point's keys, with `#` as its number.
pub fn face(keys: &[&str], top: &str) -> String {
    let mut text = format!("{top}\n");
    for (point, own) in keys.iter().enumerate() {
        text += &format!("[[point]]\nat = {}\n", point as f32 / (keys.len() - 1) as f32);
        for part in 0..3 {
            // The first is large, so that by looks it would take another's partner.
            let (x, size, keys) = (6 * part, if part == 0 { 5 } else { 2 }, own.replace('#', &part.to_string()));
            let outline = format!("[[{x}, {point}], [{}, {point}], [{x}, {}]]", x + size, point + size);
            text += &format!(
                "[[point.part]] # {point}.{part}\noutline = {outline}\nfill = '#{part:02}{point:02}00'\n{keys}\n"
            );
        }
    }
    text
}

fn number(part: &Part) -> u8 {
    if let Some(Paint::Solid(color)) = part.style.fill { color.to_bytes()[0] } else { panic!("it has no fill") }
}

/// The numbers of the parts that morph into one another after control point `first`.
pub fn pairs(project: &Project, first: usize) -> Vec<(u8, u8)> {
    let morph = Morph::new(project.shape.clone().unwrap());
    let [before, after] = [0.0, 1.0].map(|weight| morph.figure_between(first, weight).parts);
    let is_whole = |part: &Part| part.bounds().size().min_element() > 0.0;
    let both = before.iter().zip(&after).filter(|(a, b)| is_whole(a) && is_whole(b));
    std::collections::BTreeSet::from_iter(both.map(|(a, b)| (number(a), number(b)))).into_iter().collect()
}

fn delete(project: &mut Project, point: usize, part: usize) -> bool {
    let places = vertices::whole_part(&figure(shape(project), point).parts, part);
    delete_vertices(project, point, &places)
}

fn delete_vertices(project: &mut Project, point: usize, places: &Places) -> bool {
    project.rearrange(None, |shape, _| vertices::delete(figures(shape), point, places, &|_| true, false)).unwrap()
}

#[test]
fn no_run_of_rearrangements_changes_a_partner() {
    let texts = [
        face(&["", "", "", ""], ""),
        face(&["id = 'p#'", "", "", "id = 'q#'"], ""),
        face(&["id = 'eye'"; 4], ""),
        face(&["", "", "", ""], "pairing = 'index'"),
        face(&["", "", "", ""], "pairing = 'auto'"),
    ];
    for (seed, text) in texts.iter().cycle().take(15).enumerate() {
        let (desk, mut random) = (Desk::with(text), Rng::with_seed(seed as u64));
        let mut project = desk.open("art.toml");
        let mut wanted = [0, 1, 2].map(|first| pairs(&project, first));
        assert_eq!(wanted[1], [(0, 0), (1, 1), (2, 2)]);
        for step in 0..6 {
            let point = random.usize(..4);
            let parts = &mut figure(shape(&mut project), point).parts;
            let [a, b] = [(); 2].map(|()| random.usize(..parts.len()));
            match random.u8(..3) {
                0 if parts.len() > 1 => {
                    let gone = number(&parts[a]);
                    wanted[point.saturating_sub(1)..(point + 1).min(3)]
                        .iter_mut()
                        .for_each(|pairs| pairs.retain(|pair| pair.0 != gone));
                    delete(&mut project, point, a);
                }
                1 => {
                    let mut copy = Part { id: None, ..parts[a].clone() };
                    copy.style.fill = Some(Paint::Solid(Color::hex(0x090000)));
                    copy.transform(Affine2::from_translation(vec2(0.0, 0.5)));
                    parts.push(copy);
                    project.commit().unwrap();
                }
                _ => swap(&mut project, point, [a, b]),
            }
            for (first, wanted) in wanted.iter().enumerate() {
                // A new part may take one that is free, and so may any where looks decide.
                let is_free = |pair: &(u8, u8)| {
                    let may_take = pair.0 == 9 || pair.1 == 9 || text.contains("auto");
                    may_take && !wanted.iter().any(|old| old.0 == pair.0 || old.1 == pair.1) && pair.0 != pair.1
                        || *pair == (9, 9)
                };
                let found: Vec<_> = pairs(&project, first).into_iter().filter(|pair| !is_free(pair)).collect();
                assert_eq!(found, *wanted, "seed {seed}, step {step}:\n{}", project.main_file().text());
            }
        }
    }
}

#[test]
fn only_parts_that_need_an_id_get_one_and_a_new_part_takes_a_free_partner() {
    let text = face(&["", ""], "");
    let desk = Desk::with(&text);
    let mut project = desk.open("art.toml");
    swap(&mut project, 0, [1, 2]);
    let saved = project.main_file().text().clone();
    let added: Vec<_> = saved.lines().filter(|line| !text.contains(line)).collect();
    assert_eq!(added, ["id = \"part1\"", "id = \"part2\"", "id = \"part2\"", "id = \"part1\""]);
    assert!(saved.contains("# 0.2\noutline = [[12, 0]"), "{saved}");
    project.travel(-1).unwrap();
    assert_eq!(**project.main_file().text(), text);

    let mouth = figure(shape(&mut project), 0).parts[0].clone();
    delete(&mut project, 0, 0);
    figure(shape(&mut project), 0).parts.push(mouth);
    project.commit().unwrap();
    assert_eq!(pairs(&project, 0), [(0, 0), (1, 1), (2, 2)]);
}

#[test]
fn vertices_are_inserted_and_deleted_in_partners_wherever_they_are_listed() {
    let desk = Desk::with(&face(&["", ""], ""));
    let mut project = desk.open("art.toml");
    swap(&mut project, 0, [0, 2]);
    let counts = |project: &mut Project| Vec::from_iter(figure(shape(project), 1).parts.iter().map(Part::vertex_count));
    insert(&mut project, 0, [0, 0, 0]);
    assert_eq!(counts(&mut project), [3, 3, 4]);
    delete_vertices(&mut project, 0, &[[2, 0, 0], [2, 0, 1]].into());
    assert_eq!((counts(&mut project), pairs(&project, 0)), (vec![3, 4], vec![(1, 1), (2, 2)]));
}

#[test]
fn a_linked_drawing_stays_linked_and_lends_its_ids() {
    for has_ids in [true, false] {
        let literal = face(&["", ""], "pairing = 'index'");
        let desk =
            Desk::with(&format!("{}[[point]]\nat = 1\nsvg = 'a.svg'", &literal[..literal.rfind("[[point]]").unwrap()]));
        let id = |part| if has_ids { format!("id='p{part}'") } else { String::new() };
        let parts: String =
            (0..3).map(|part| format!("<path {} d='M{part} 0h1v1z' fill='#0{part}0000'/>", id(part))).collect();
        desk.write("a.svg", format!("<svg viewBox='0 0 9 9' xmlns='http://www.w3.org/2000/svg'>{parts}</svg>"));
        let mut project = desk.open("art.toml");
        assert_eq!(delete(&mut project, 0, 0), has_ids);
        assert_eq!(pairs(&project, 0) == [(1, 1), (2, 2)], has_ids);
        assert!(project.main_file().text().contains("at = 1\nsvg = 'a.svg'"));
    }
}
