//! What a shape file takes from elsewhere: drawings, lettering, fonts and its sound.

use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

use toml_edit::{Document, Item, TableLike, Value};
use vecmorph::shape::Shape;
use vecmorph::source::Reference;

use super::merge::{anchor, spelling};

/// Which parts of each control point a file does not spell out. Changing their geometry means
/// writing them out as paths, so only an edit of that very part may do it.
#[derive(Default)]
pub struct Links(Vec<PointLinks>);

struct PointLinks {
    /// How many of its first parts come from `svg`.
    drawn: usize,
    /// Whether each part after those is `text`.
    is_text: Vec<bool>,
}

fn get<'a>(table: &'a dyn TableLike, key: &str) -> Option<&'a Item> {
    table.get(&spelling(table, key))
}

/// The tables under `key`, however they are written.
fn tables<'a>(table: &'a dyn TableLike, key: &str) -> Vec<&'a dyn TableLike> {
    match get(table, key) {
        Some(Item::ArrayOfTables(list)) => list.iter().map(|table| table as _).collect(),
        Some(Item::Value(Value::Array(list))) => {
            list.iter().filter_map(|value| Some(value.as_inline_table()? as _)).collect()
        }
        lone => lone.and_then(Item::as_table_like).into_iter().collect(),
    }
}

impl Links {
    /// `text` reads as `shape`.
    pub fn of(text: &str, shape: &Shape) -> Self {
        let Ok(document) = Document::parse(text) else { return Self::default() };
        let mut points = tables(document.as_table(), "point");
        points.sort_by(|a, b| anchor(*a).unwrap_or(0.0).total_cmp(&anchor(*b).unwrap_or(0.0)));
        let links = points.into_iter().zip(shape.points.values()).map(|(point, figure)| {
            let parts =
                if get(point, "svg").or(get(point, "part")).is_some() { tables(point, "part") } else { vec![point] };
            let is_text: Vec<_> = parts.into_iter().map(|part| get(part, "text").is_some()).collect();
            PointLinks { drawn: figure.parts.len().saturating_sub(is_text.len()), is_text }
        });
        Self(links.collect())
    }

    /// How many of a control point's first parts come from `svg`.
    pub fn drawn(&self, point: usize) -> usize {
        self.0.get(point).map_or(0, |links| links.drawn)
    }

    /// Whether a part comes from `svg` or `text`.
    pub fn has(&self, point: usize, part: usize) -> bool {
        let Some(links) = self.0.get(point) else { return false };
        part.checked_sub(links.drawn).is_none_or(|own| links.is_text.get(own) == Some(&true))
    }
}

/// `text` with each file name in it that `rename` has another for replaced. `folder` is the one it is in.
pub fn renamed(text: &str, folder: &Path, rename: impl Fn(&Path) -> Option<String>) -> String {
    let Ok(document) = Document::parse(text) else { return text.into() };
    let is_file = |name: &str| matches!(Reference::new(folder, name.as_ref()), Reference::File(_));
    let mut names = Vec::from_iter(get(document.as_table(), "sound").filter(|name| name.as_str().is_some_and(is_file)));
    for point in tables(document.as_table(), "point") {
        names.extend(get(point, "svg"));
        names.extend(tables(point, "part").into_iter().chain([point]).filter_map(|part| get(part, "font")));
    }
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
