//! What a shape file takes from elsewhere: drawings, lettering, fonts, images and its sound.

use std::collections::HashMap;
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

use toml_edit::{Document, Item, TableLike, Value};
use vecmorph::prelude::*;
use vecmorph::source::Reference;

use super::merge;
use super::tables::{anchor, get, has_any, listed, number};
use crate::edit::model::{self, Owner};

/// Which parts a file does not spell out. Changing their geometry means writing them out as paths, so only
/// an edit of that very part may do it.
#[derive(Default)]
pub struct Links {
    /// By owner and keyframe.
    figures: HashMap<(Owner, usize), FigureLinks>,
    /// The groups that are nothing but words.
    pub lettering: HashMap<usize, Lettering>,
    /// How many of the first groups come from linked drawings.
    pub grafts: usize,
}

struct FigureLinks {
    /// How many of its first parts come from `svg`.
    drawn: usize,
    /// Whether each part after those is `text`.
    is_text: Vec<bool>,
}

#[derive(Clone, PartialEq)]
pub struct Lettering {
    pub words: String,
    pub size: f32,
}

impl Links {
    /// `file` reads as `shape`.
    pub fn of(file: &dyn TableLike, shape: &Shape) -> Self {
        let groups = listed(file, "group");
        let mut links = Self { grafts: merge::drawings(shape, groups.len()).len(), ..Self::default() };
        let groups = groups.into_iter().zip(links.grafts..).map(|(table, index)| (Some(index), table));
        for (owner, table) in [(None, file)].into_iter().chain(groups) {
            let mut points = listed(table, "point");
            points.retain(|point| {
                owner.is_none() || has_any(*point, merge::GEOMETRY) || has_any(*point, &["svg", "part"])
            });
            if let Some((group, words)) =
                owner.zip(get(table, "text").and_then(Item::as_str)).filter(|_| points.is_empty())
            {
                let size = get(table, "font_size").and_then(Item::as_value).and_then(number).unwrap_or(16.0) as f32;
                links.lettering.insert(group, Lettering { words: words.into(), size });
            }
            let figures = model::figures(shape, owner);
            for (index, (at, figure)) in figures.iter().enumerate() {
                let is_there =
                    |point: &&dyn TableLike| figures.len() == 1 || *at == anchor(*point).map(|at| at as f32).into();
                let holder = points.iter().copied().find(is_there).unwrap_or(table);
                let parts = if has_any(holder, &["svg", "part"]) { listed(holder, "part") } else { vec![holder] };
                let is_text: Vec<_> = parts.into_iter().map(|part| get(part, "text").is_some()).collect();
                let drawn = figure.parts.len().saturating_sub(is_text.len());
                links.figures.insert((owner, index), FigureLinks { drawn, is_text });
            }
        }
        links
    }

    /// How many of a keyframe's first parts come from `svg`.
    pub fn drawn(&self, owner: Owner, frame: usize) -> usize {
        self.figures.get(&(owner, frame)).map_or(0, |links| links.drawn)
    }

    /// Whether a part comes from `svg` or `text`.
    pub fn has(&self, owner: Owner, frame: usize, part: usize) -> bool {
        let Some(links) = self.figures.get(&(owner, frame)) else { return false };
        part.checked_sub(links.drawn).is_none_or(|own| links.is_text.get(own) == Some(&true))
    }
}

/// The names of files in `table` and in all the tables within it.
fn file_names<'a>(table: &'a dyn TableLike, names: &mut Vec<&'a Item>) {
    names.extend(["svg", "font", "image"].into_iter().filter_map(|key| get(table, key)));
    for inner in ["group", "point", "part", "fill", "image"].into_iter().flat_map(|key| listed(table, key)) {
        file_names(inner, names);
    }
}

/// `text` with each file name in it that `rename` has another for replaced. `folder` is the one it is in.
pub fn renamed(text: &str, folder: &Path, rename: impl Fn(&Path) -> Option<String>) -> String {
    let Ok(document) = Document::parse(text) else { return text.into() };
    let is_file = |name: &str| matches!(Reference::new(folder, name.as_ref()), Reference::File(_));
    let mut names = Vec::from_iter(get(document.as_table(), "sound").filter(|name| name.as_str().is_some_and(is_file)));
    file_names(document.as_table(), &mut names);
    if let Some(images) = get(document.as_table(), "images").and_then(Item::as_table_like) {
        names.retain(|name| name.as_str().is_none_or(|name| get(images, name).is_none()));
        names.extend(images.iter().map(|(_, source)| source));
    }
    names.retain(|name| name.as_str().is_some_and(|name| !name.to_ascii_lowercase().starts_with("data:")));
    let mut changes: Vec<_> =
        names.iter().filter_map(|name| Some((name.span()?, rename(name.as_str()?.as_ref())?))).collect();
    changes.sort_by_key(|(span, _)| span.start);
    let mut text = text.to_owned();
    for (span, name) in changes.into_iter().rev() {
        text.replace_range(span, &Value::from(name).to_string());
    }
    text
}

/// What a file in the folder `to` must call the one that a file in `from` calls `name`, if that differs.
pub fn rebased(name: &Path, from: &Path, to: &Path) -> Option<String> {
    let [mut target, to] = [from, to].map(|folder| folder.join(".").canonicalize().ok()).map(Option::unwrap_or_default);
    if name.is_absolute() || target == to {
        return None;
    }
    // `..` leaves the folder that a symbolic link leads to. Links in the rest of the name stay in it.
    let mut steps = name.components().filter(|step| *step != Component::CurDir).peekable();
    while steps.next_if_eq(&Component::ParentDir).is_some() {
        target.pop();
    }
    target.extend(steps);
    let shares_root = target.components().next() == to.components().next();
    let name: PathBuf = pathdiff::diff_paths(&target, to).filter(|_| shares_root).unwrap_or(target);
    Some(name.to_string_lossy().replace(MAIN_SEPARATOR, "/"))
}
