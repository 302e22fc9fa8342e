//! A file's own control points, each of which stands by itself.

use toml_edit::{DocumentMut, Item, Table};
use vecmorph::keyframes::{ControlPoint, Ease, Keyframes, Real};
use vecmorph::shape::spelling::{Entry, Speller, quoted};
use vecmorph::shape::{Figure, Part};
use vecmorph::sound::{Sound, Tone};

use super::parts::{Holder, PERSONAL, Spelled, needed};
use super::values::{self, Values};
use crate::edit::file::tables::{self, List};

/// Changes the `[[point]]`s of `file` from `old` to `new`. `merge` does so for what one of them holds.
fn merge<T: PartialEq, N: Real>(
    file: &mut Table,
    values: &Values,
    [old, new]: [&[ControlPoint<T, N>]; 2],
    mut merge: impl FnMut(Table, Option<&T>, &T) -> Table,
) {
    let mut list = List::take(file, "point");
    let position = list.tables.first().and_then(|(_, table)| table.position());
    let mut own = std::mem::take(&mut list.tables);
    own.sort_by(|a, b| tables::anchor(&a.1)[0].total_cmp(&tables::anchor(&b.1)[0]));
    let mut own: Vec<_> = own.into_iter().map(Some).collect();

    type Test<T, N> = fn(&ControlPoint<T, N>, &ControlPoint<T, N>) -> bool;
    let tests: [Test<T, N>; 4] = [|a, b| a == b, |a, b| a.at == b.at, |a, b| a.value == b.value, |_, _| true];
    let mut found: Vec<Option<_>> = new.iter().map(|_| None).collect();
    for (test, (index, point)) in tests.iter().flat_map(|test| new.iter().enumerate().map(move |own| (test, own))) {
        let mut free = old.iter().zip(&mut own).filter(|(_, own)| own.is_some() && found[index].is_none());
        if let Some((old, own)) = free.find(|(old, _)| test(old, point)) {
            found[index] = own.take().map(|own| (old, own));
        }
    }

    let (mut points, mut place) = (Vec::new(), 0);
    let ease = |point: &ControlPoint<T, N>| (point.ease != Ease::Linear).then(|| quoted(&point.ease.to_string()));
    for (point, found) in new.iter().zip(found) {
        let (before, own) = found.unzip();
        let (from, mut table) = own.unwrap_or_default();
        if before.is_none_or(|before| before.at != point.at) || new.len() > 1 && !values::has(&table, "at") {
            values.put(&mut table, "at", None, &format!("{:?}", point.at));
        }
        values.update(&mut table, "ease", before.and_then(ease).as_deref(), ease(point).as_deref());
        if before.is_none_or(|before| before.value != point.value) {
            table = merge(table, before.map(|before| &before.value), &point.value);
            let position = table.position();
            tables::gather(&mut table, position);
        }
        // The user's order stands, and a new point follows the one below it.
        place = from.map_or(place, |from| from + 1);
        points.push((place, (from, table)));
    }
    points.sort_by_key(|point| point.0);
    list.tables = points.into_iter().map(|(_, point)| point).collect();
    if list.tables.iter().any(|(from, _)| from.is_none()) {
        list.tables.iter_mut().for_each(|(_, table)| tables::gather(table, position.or(Some(1))));
    }
    list.put(file);
}

pub fn of_shape(file: &mut Table, values: &Values, [before, after]: [&mut Speller; 2]) {
    let points = [before.shape(), after.shape()].map(|shape| shape.points.points());
    merge(file, values, points, |table, old: Option<&Figure>, new| {
        let mut holder = Holder::new(table);
        // Where each part has a table of its own, those before and after the change are set aside unspelt.
        let listed =
            old.filter(|old| old.parts.len() == holder.parts.tables.len() && !values::has(&holder.table, "svg"));
        let ends @ [head, tail] = listed.map_or([0, 0], |old| values::common_ends(&old.parts, &new.parts, Part::eq));
        let tables = &mut holder.parts.tables;
        let (last, first) = (tables.split_off(tables.len() - tail), Vec::from_iter(tables.drain(..head)));
        let old = old.map(|old| Spelled::without_ends(old, before, ends)).unwrap_or_default();
        let new = Spelled::without_ends(new, after, ends);
        update(values, &mut holder.table, Some(&old.own), &new.own);
        let layout = holder.merge(values, &old, &new, false);
        for (index, (new, source)) in new.parts[layout.linked..].iter().zip(layout.sources).enumerate() {
            let (table, old) = (holder.part(index), source.map(|source| &old.parts[source][PERSONAL..]));
            update(values, table, old, &new[PERSONAL..]);
            // A part with no paint gets a white border, which the model has and the text need not.
            let border = |part: &'_ [Entry]| needed(part.iter().find(|own| own.key == "border")?).map(String::from);
            let has_fill = new.iter().any(|own| own.key == "fill" && !own.is_default);
            match border(new) {
                Some(border) if has_fill && !values::has(table, "border") => values.put(table, "border", None, &border),
                None if !has_fill => values.put(table, "border", None, &quoted("transparent")),
                _ => {}
            }
        }
        holder.parts.tables.splice(..0, first);
        holder.parts.tables.extend(last);
        holder.finish()
    });
}

fn update(values: &Values, table: &mut Table, old: Option<&[Entry]>, new: &[Entry]) {
    for (column, new) in new.iter().enumerate() {
        values.update(table, new.key, old.and_then(|old| needed(old.get(column)?)), needed(new));
    }
}

/// With `is_afresh`, the points that have changed are written whole.
pub fn of_sound(file: &mut Table, values: &Values, sounds: [&Sound; 2], is_afresh: bool) {
    let spelled = |tone: &Tone| {
        let text = Sound::new(1.0, Keyframes::still(tone.clone())).to_toml().expect("one point is no pair");
        let mut document: DocumentMut = text.parse().expect("vecmorph writes valid TOML");
        let mut point = List::take(&mut document, "point").tables.swap_remove(0).1;
        point.remove("at");
        point
    };
    merge(file, values, sounds.map(|sound| sound.points().points()), |mut table, old, new| {
        if is_afresh {
            let mut kept = Table::new();
            tables::transfer(&mut table, &mut kept, &["at", "ease"]);
            tables::clear(&mut table);
            tables::transfer(&mut kept, &mut table, &["at", "ease"]);
        }
        values.merge_table(&mut table, &old.filter(|_| !is_afresh).map(spelled).unwrap_or_default(), &spelled(new));
        table
    });
    // Format 1 has only plain sine waves, and its own rule of blending.
    let is_plain = |point: &Table| point.iter().all(|(key, _)| ["components", "frequency", "loudness"].contains(&key));
    let mut channels = sounds[1].points().values().flatten();
    let format = tables::get(file, "format").and_then(Item::as_value).and_then(tables::number);
    if format == Some(1.0) && !channels.all(|own| is_plain(&spelled(&[own.clone(), own.clone()]))) {
        values.put(file, "format", None, "2");
        values.put(file, "blend", None, &quoted("classic"));
    }
    if sounds[0].duration() != sounds[1].duration() {
        tables::set(file, "duration", Item::Value(sounds[1].duration().into()));
    }
}
