//! Shares the keys of a group's parts out between the group, its points and the parts themselves.

use std::collections::HashMap;

use super::part::{self, Entry, File};
use crate::shape::{Figure, Group};

/// Keys with their values as TOML.
pub type Lines = Vec<(&'static str, String)>;

/// What one figure adds to its point.
#[derive(Default)]
pub struct FigureLines {
    pub own: Lines,
    /// Empty if its one part is written right into it.
    pub parts: Vec<Lines>,
}

fn needed<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> impl Iterator<Item = (&'static str, String)> {
    entries.into_iter().filter_map(Entry::needed).map(|(key, text)| (key, text.into()))
}

/// The entry that they all are.
fn agreed<'a>(mut entries: impl Iterator<Item = &'a Entry>) -> Option<&'a Entry> {
    entries.next().filter(|first| entries.all(|other| other == *first))
}

/// The keys for the group itself, and those of each of its figures.
pub fn lines(group: &Group, file: &mut File) -> (Lines, Vec<FigureLines>) {
    let figures: Vec<_> = group.figures.values().collect();
    let styles: Vec<Vec<_>> = figures.iter().map(|figure| styles(group, figure, file)).collect();
    let (mut shared, mut lines) = (Lines::new(), figures.iter().map(|figure| geometry(figure)).collect::<Vec<_>>());
    for column in 0..styles.iter().flatten().next().map_or(0, Vec::len) {
        let entries: Vec<Vec<_>> =
            styles.iter().map(|parts| parts.iter().map(|part| &part[column]).collect()).collect();
        share_out(&entries, &mut shared, &mut lines);
    }
    let numbers: Vec<_> = figures.iter().map(|figure| part::figure(figure)).collect();
    for column in (0..numbers[0].len()).filter(|column| !is_replaced(group, numbers[0][*column].key)) {
        share_out(&numbers.iter().map(|figure| vec![&figure[column]]).collect::<Vec<_>>(), &mut shared, &mut lines);
    }
    for (figure, lines) in figures.iter().zip(&mut lines) {
        for (part, own) in figure.parts.iter().zip(&mut lines.parts) {
            let [id, opacity] = part::personal(part);
            own.splice(..0, needed([&id]));
            own.extend(needed([&opacity]));
        }
        match &mut lines.parts[..] {
            [] if figures.len() > 1 => lines.own.push(("part", "[]".into())),
            [only] if only.len() == 1 => _ = lines.own.splice(..0, lines.parts.remove(0)),
            _ => {}
        }
    }
    (shared, lines)
}

/// Whether one of the group's channels makes `key` of its parts count for nothing.
fn is_replaced(group: &Group, key: &str) -> bool {
    match key {
        "fill" => group.fill.is_some(),
        "border" => group.border.is_some(),
        _ => group.channels.iter().any(|channel| channel.property.name() == key),
    }
}

fn styles(group: &Group, figure: &Figure, file: &mut File) -> Vec<Vec<Entry>> {
    let style = |part| {
        let mut entries = part::style(part, file);
        entries.retain(|entry| !is_replaced(group, entry.key));
        if group.fill.is_none() && group.border.is_none() && part.style.border.is_none() {
            // With no word about either paint it would get a border.
            entries.iter_mut().filter(|entry| entry.key == "fill").for_each(|fill| fill.is_default = false);
        }
        entries
    };
    figure.parts.iter().map(style).collect()
}

/// Parts that all have one outline take it from their point.
fn geometry(figure: &Figure) -> FigureLines {
    let outlines: Vec<_> = figure.parts.iter().map(part::geometry).collect();
    match agreed(outlines.iter()).filter(|_| outlines.len() > 1) {
        Some(one) => FigureLines { own: needed([one]).collect(), parts: vec![Lines::new(); outlines.len()] },
        None => FigureLines { own: Lines::new(), parts: outlines.iter().map(|own| needed([own]).collect()).collect() },
    }
}

/// Writes one key, whose `entries` are by figure and then by part, as few times as it can.
fn share_out(entries: &[Vec<&Entry>], shared: &mut Lines, lines: &mut [FigureLines]) {
    let all = || entries.iter().flatten().copied();
    if let Some(one) = agreed(all()) {
        return shared.extend(needed([one]));
    }
    // A point that left the key out would take it from the others, so each gives even a default.
    let by_figure =
        entries.iter().map(|parts| agreed(parts.iter().copied()).and_then(|one| Some((one.key, one.text.clone()?))));
    if let Some(by_figure) = by_figure.collect::<Option<Vec<_>>>() {
        return lines.iter_mut().zip(by_figure).for_each(|(lines, line)| lines.own.push(line));
    }
    let mut counts = HashMap::new();
    all().filter_map(Entry::needed).for_each(|line| *counts.entry(line).or_insert(0) += 1);
    let (count, defaults) = (all().count(), all().filter(|entry| entry.is_default).count());
    let most = counts.into_iter().find(|(_, times)| 2 * times > count && *times > defaults + 1);
    let most = most.map(|(line, _)| line).filter(|_| all().all(|entry| entry.text.is_some()));
    shared.extend(most.map(|(key, text)| (key, text.into())));
    for (entry, own) in all().zip(lines.iter_mut().flat_map(|figure| &mut figure.parts)) {
        match most {
            Some((key, usual)) => own.extend(entry.text.clone().filter(|text| text != usual).map(|text| (key, text))),
            None => own.extend(needed([entry])),
        }
    }
}
