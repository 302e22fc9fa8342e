//! One group. Its keys are blended each by itself, so each that has changed is put in place by itself.

use std::collections::{BTreeSet, HashMap};

use toml_edit::Table;
use vecmorph::geom::Vec2;
use vecmorph::keyframes::Ease;
use vecmorph::shape::spelling::{Entry, numbers, quoted};

use super::keys::{Keys, Stop};
use super::parts::{Holder, Layout, PERSONAL, Spelled, match_up, needed};
use super::values::{self, Values};
use crate::edit::file::tables::{self, List, has_any};

struct Point {
    from: Option<usize>,
    holder: Holder,
    stop: Stop,
    /// Where it was, if it is not new.
    was: Option<Vec2>,
    had_keys: bool,
}

/// A point's index unless it is the group itself, and likewise a part's.
type Place = (Option<usize>, Option<usize>);

/// What a key is to say in one table.
struct Wanted<'a> {
    old: Option<&'a str>,
    new: &'a str,
    /// If so, it is written only where the key already is.
    is_default: bool,
}

struct Editor<'a> {
    values: &'a Values,
    old: &'a Keys,
    new: &'a Keys,
    group: Holder,
    points: Vec<Point>,
    /// For each new figure: its point, the old figure that it was, and its parts.
    figures: Vec<(Option<usize>, Option<usize>, Layout)>,
}

fn has_keys(holder: &Holder) -> bool {
    holder.is_listed || holder.table.iter().any(|(key, _)| !["at", "ease"].contains(&&*key.to_lowercase()))
}

fn ease_of(table: &Table) -> Option<Ease> {
    tables::get(table, "ease")?.as_str()?.parse().ok()
}

/// Changes `table`, which reads as `old`, to read as `new`.
pub fn merge(mut table: Table, values: &Values, old: &Keys, new: &Keys) -> Table {
    for (index, (key, text)) in new.settings.iter().enumerate() {
        values.update(&mut table, key, old.settings.get(index).and_then(|old| old.1.as_deref()), text.as_deref());
    }
    if old.settings.iter().zip(&new.settings).any(|(old, new)| old.1.is_none() && new.1.is_some()) {
        let is_late = |key: &str| new.settings.iter().all(|(own, _)| !own.eq_ignore_ascii_case(key));
        table.sort_values_by(|a, _, b, _| is_late(a).cmp(&is_late(b)));
    }
    let (mut list, usual) = (List::take(&mut table, "point"), ease_of(&table).unwrap_or_default());
    let point = |(from, table): (_, Table)| {
        let at = Vec2::from(tables::anchor(&table).map(|number| number as f32));
        let (stop, holder) = ((at, ease_of(&table).unwrap_or_else(|| usual.clone())), Holder::new(table));
        Point { from, stop, was: Some(at), had_keys: has_keys(&holder), holder }
    };
    let points = std::mem::take(&mut list.tables).into_iter().map(point).collect();
    let mut editor = Editor { values, old, new, group: Holder::new(table), points, figures: Vec::new() };
    let (is_moved, count) = (editor.move_points(), editor.points.len());
    let is_rebuilt = editor.merge_figures() || is_moved;
    let mut waiting: BTreeSet<_> = old.names().chain(new.names()).collect();
    let changed = |key: &&str| is_rebuilt || !old.agrees(new, key);
    let mut due: Vec<_> = waiting.extract_if(.., changed).collect();
    if due.iter().any(|key| ["fill", "border"].contains(key)) {
        due.extend(["fill", "border"].into_iter().filter(|key| waiting.remove(key)));
    }
    due.into_iter().for_each(|key| editor.place(key));
    if editor.points.len() != count || editor.points.iter().any(|point| point.had_keys && !has_keys(&point.holder)) {
        // The group's value of a key stands at every anchor that gives none, and those have changed.
        let is_split = |key: &&str| {
            let mut points = editor.points.iter();
            values::has(&editor.group.table, key) && points.any(|point| values::has(&point.holder.table, key))
        };
        Vec::from_iter(waiting.into_iter().filter(is_split)).into_iter().for_each(|key| editor.place(key));
    }

    let Editor { group, mut points, .. } = editor;
    points.retain(|point| !point.had_keys || has_keys(&point.holder));
    let count = points.len();
    for Point { holder: Holder { table, .. }, stop: (at, ease), was, .. } in &mut points {
        if *was != Some(*at) || old.is_grid != new.is_grid || count > 1 && !has_any(table, &["at"]) {
            values.put(table, "at", None, &if new.is_grid { numbers(at.to_array()) } else { at.x.to_string() });
        }
        let text = |ease: Ease| (ease != usual).then(|| quoted(&ease.to_string()));
        values.update(table, "ease", ease_of(table).and_then(text).as_deref(), text(ease.clone()).as_deref());
    }
    if points.iter().any(|point| point.was != Some(point.stop.0)) {
        points.sort_by(|a, b| a.stop.0.y.total_cmp(&b.stop.0.y).then(a.stop.0.x.total_cmp(&b.stop.0.x)));
    }
    list.tables = points.into_iter().map(|point| (point.from, point.holder.finish())).collect();
    let mut table = group.finish();
    list.put(&mut table);
    table
}

impl<'a> Editor<'a> {
    /// Points whose anchor or easing is gone take one that is new, and so keep their comments.
    fn move_points(&mut self) -> bool {
        let (old, new) = (self.old.stops(), self.new.stops());
        let is_gone = |point: &&mut Point| old.contains(&point.stop) && !new.contains(&point.stop);
        let fresh: Vec<_> = new.iter().filter(|stop| self.points.iter().all(|own| own.stop != **stop)).collect();
        let mut gone: Vec<_> = self.points.iter_mut().filter(is_gone).collect();
        let (mut targets, bits) = (vec![None; gone.len()], |at: Vec2| at.to_array().map(f32::to_bits));
        match_up(&mut targets, fresh.len(), |index| bits(fresh[index].0), |index| bits(gone[index].stop.0));
        match_up(&mut targets, fresh.len(), |_| (), |_| ());
        gone.iter_mut().zip(&targets).for_each(|(point, to)| _ = to.map(|to| point.stop = fresh[to].clone()));
        !gone.is_empty()
    }

    /// The point at `stop`, which is added if there is none. One that `suits` comes first.
    fn point(&mut self, stop: &Stop, suits: impl Fn(&Holder) -> bool) -> usize {
        let there = || (0..self.points.len()).filter(|index| self.points[*index].stop == *stop);
        there().find(|index| suits(&self.points[*index].holder)).or(there().next()).unwrap_or_else(|| {
            // Its anchor is written first, and filled in at the end.
            let holder = Holder::new(Table::from_iter([("at", 0)]));
            self.points.push(Point { from: None, holder, stop: stop.clone(), was: None, had_keys: true });
            self.points.len() - 1
        })
    }

    fn holder(&mut self, point: Option<usize>) -> &mut Holder {
        point.map_or(&mut self.group, |point| &mut self.points[point].holder)
    }

    /// Where the outlines of an old figure are.
    fn holder_of(&self, figure: usize) -> Option<usize> {
        let at = self.old.figures[figure].0.0;
        let is_it = |point: &Point| point.holder.has_figure() && (point.was == Some(at) || self.old.figures.len() == 1);
        self.points.iter().position(is_it)
    }

    /// True if figures or parts have come, gone or changed places.
    fn merge_figures(&mut self) -> bool {
        let (old, new) = (&*self.old.figures, &*self.new.figures);
        let holders: Vec<_> = (0..old.len()).map(|figure| self.holder_of(figure)).collect();
        let is_split = self.group.has_figure() && self.points.iter().any(|point| point.holder.has_figure());
        let mut plans = Vec::new();
        for (stop, figure) in new {
            let target = match new.len() {
                1 => holders.first().copied().flatten().filter(|_| old.len() == 1),
                _ => Some(self.point(stop, Holder::has_figure)),
            };
            let in_place =
                holders.iter().position(|holder| *holder == target).filter(|_| target.is_some() || old.len() == 1);
            let alike = || old.iter().position(|(_, old)| old.parts == figure.parts);
            let nearest = || (0..old.len()).min_by_key(|index| old[*index].0.0.distance(stop.0).to_bits());
            let source = in_place.or_else(alike).or_else(nearest);
            let copy = source.filter(|_| in_place.is_none()).map(|source| self.holder(holders[source]).clone());
            plans.push((target, source, copy));
        }
        let mut is_rebuilt = is_split || old.len() != new.len();
        for unused in
            (0..self.points.len()).map(Some).chain([None]).filter(|own| plans.iter().all(|plan| plan.0 != *own))
        {
            self.holder(unused).remove_figure();
        }
        let (values, none) = (self.values, Spelled::default());
        for ((target, source, copy), (_, figure)) in plans.into_iter().zip(new) {
            let (holder, before) = (self.holder(target), source.map_or(&none, |source| &old[source].1));
            is_rebuilt |= copy.map(|copy| holder.copy_figure(copy)).is_some();
            let was = (holder.is_listed, has_any(&holder.table, &["svg"]));
            let outlines = |a: &[Entry], b: &[Entry]| a[..PERSONAL] == b[..PERSONAL];
            let is_same = before.parts.len() == figure.parts.len()
                && before.parts.iter().zip(&figure.parts).all(|(a, b)| outlines(a, b));
            let layout = if is_same && !was.1 && (holder.has_figure() || new.len() == 1) {
                Layout { linked: 0, sources: (0..figure.parts.len()).map(Some).collect() }
            } else {
                holder.merge(values, before, figure, true)
            };
            holder.is_listed &= new.len() > 1 || !figure.parts.is_empty();
            is_rebuilt |= was != (holder.is_listed, has_any(&holder.table, &["svg"])) && !was.1;
            is_rebuilt |= layout.sources.iter().copied().ne((layout.linked..before.parts.len()).map(Some));
            self.figures.push((target, source, layout));
        }
        is_rebuilt
    }

    fn tables(&mut self) -> impl Iterator<Item = (Place, &mut Table)> {
        let points = self.points.iter_mut().enumerate().map(|(index, point)| (Some(index), &mut point.holder));
        [(None, &mut self.group)].into_iter().chain(points).flat_map(|(point, Holder { table, parts, .. })| {
            let parts = parts.tables.iter_mut().enumerate().map(move |(part, own)| ((point, Some(part)), &mut own.1));
            [((point, None), table)].into_iter().chain(parts)
        })
    }

    /// Writes `key` wherever it is wanted, and takes it out of every other table.
    fn place(&mut self, key: &'static str) {
        let of_parts = key != "opacity";
        let has = |(place, table): &(Place, &mut Table)| (of_parts || place.1.is_none()) && values::has(table, key);
        let given: BTreeSet<_> = self.tables().filter(has).map(|(place, _)| place).collect();
        let (wanted, values) = (self.wanted(key, &given), self.values);
        for (place, table) in self.tables() {
            match wanted.get(&place) {
                Some(own) if given.contains(&place) || !own.is_default => values.put(table, key, own.old, own.new),
                None if given.contains(&place) => values::remove(table, key),
                _ => {}
            }
        }
    }

    fn wanted(&mut self, key: &'static str, given: &BTreeSet<Place>) -> HashMap<Place, Wanted<'a>> {
        let (old, new) = (self.old, self.new);
        let lone = |new: &'a str, is_default| {
            let place = given.first().copied().filter(|place| given.len() == 1 && place.1.is_none());
            let old = old.uniform(key).filter(|_| place.is_some());
            HashMap::from([(place.filter(|_| old.is_some()).unwrap_or_default(), Wanted { old, new, is_default })])
        };
        if let Some(channel) = new.channel(key) {
            if let [(_, Some(text))] = channel {
                return lone(text, false);
            }
            let texts = channel.iter().filter_map(|(stop, text)| Some((stop, text.as_deref()?)));
            let wanted = texts.map(|(stop, new)| {
                let point =
                    self.point(stop, |own| values::has(&own.table, if key == "curve" { "position" } else { key }));
                let old = self.points[point].was.and_then(|was| old.at(key, was));
                ((Some(point), None), Wanted { old, new, is_default: false })
            });
            return wanted.collect();
        }
        let mut wanted = HashMap::new();
        for (index, (point, source, layout)) in self.figures.iter().enumerate() {
            let is_listed = point.map_or(&self.group, |point| &self.points[point].holder).is_listed;
            let before = source.map(|source| old.cells(key, source)).unwrap_or_default();
            let is_of_figure = new.figures[index].1.own.iter().any(|own| own.key == key);
            let cells = new.cells(key, index);
            for (part, cell) in cells.iter().skip(if is_of_figure { 0 } else { layout.linked }).enumerate() {
                let Some(text) = cell.text.as_deref() else { continue };
                let old = if is_of_figure { Some(0) } else { layout.sources[part] };
                let old = old.and_then(|old| before.get(old)?.text.as_deref());
                let place = (*point, (is_listed && !is_of_figure).then_some(part));
                // A part with no word about either paint would get a border.
                let is_bare = || key == "fill" && new.is_unpainted(index, layout.linked + part);
                wanted.insert(place, Wanted { old, new: text, is_default: needed(cell).is_none() && !is_bare() });
            }
        }
        let is_each_given = wanted.keys().all(|place| given.contains(place));
        let is_linked = self.figures.iter().any(|(.., layout)| layout.linked > 0);
        match new.uniform(key) {
            Some(text) if !is_each_given && !is_linked => lone(text, wanted.values().all(|own| own.is_default)),
            Some(_) => wanted,
            None => {
                // Whatever left the key out would take it from the points that give it, so each gives even a default.
                let is_in_parts = wanted.keys().all(|place| place.1.is_some());
                wanted.values_mut().for_each(|own| own.is_default &= is_in_parts);
                wanted
            }
        }
    }
}
