//! Keeps parts morphing into the same partners while other parts come, go and change places.
//!
//! Parts without an `id` are partnered by their order or their looks, and an edit can upset either.
//! Partners that it would separate are given one id, in every control point that they run through.

use std::cell::{LazyCell, OnceCell};
use std::collections::{BTreeSet, HashMap};

use vecmorph::geom::Contour;
use vecmorph::keyframes::{ControlPoint, Keyframes};
use vecmorph::prelude::*;
use vecmorph::shape::{Figure, Paint, Pairing, Part, PartKind};

/// For each part of each control point, its index before an edit. Parts past a list's end are new.
pub type Origins = Vec<Vec<usize>>;

/// The index of a part in one control point, and of one in the next.
type Pair = (usize, usize);

/// Those of an edit that moves no part.
pub fn in_place(figures: &[&Figure]) -> Origins {
    figures.iter().map(|figure| (0..figure.parts.len()).collect()).collect()
}

/// Whether a figure has parts partnered by their looks, in place of their order.
fn goes_by_looks(figure: &Figure) -> bool {
    figure.parts.iter().any(|part| part.pairing == Some(Pairing::Auto))
}

/// Whether an edit that moved no part could still change partners: by adding a part, or by
/// changing how they are chosen, as a pin can.
pub fn may_be_upset(old: &[&Figure], new: &[&Figure]) -> bool {
    let mut figures = old.iter().zip(new);
    old.len() > 1
        && old.len() == new.len()
        && figures.clone().all(|(old, new)| old.parts.len() <= new.parts.len())
        && figures.any(|(old, new)| old.parts.len() < new.parts.len() || goes_by_looks(old) != goes_by_looks(new))
}

/// A part with its index and its side in a vertex colour that is not drawn, where a blend carries them.
fn marked(part: &Part, index: usize, side: usize, keeps_looks: bool) -> Part {
    // Where only order and ids count, any geometry will do, and this kind pairs at once.
    let contours = vec![Contour::through([Vec2::ZERO, Vec2::X, Vec2::Y], true)];
    let plain = Part { kind: PartKind::Outline, contours, id: part.id.clone(), ..Part::default() };
    let mut part = if keeps_looks { part.clone() } else { plain };
    let first = part.vertices().next().copied().unwrap_or_default();
    part.style
        .fill
        .iter_mut()
        .filter(|fill| **fill == Paint::PerVertex)
        .for_each(|fill| *fill = Paint::Solid(first.fill));
    part.vertices_mut().for_each(|vertex| vertex.fill = Color::rgb(index as f32, side as f32, 0.0));
    part
}

/// Which parts of one control point become which of the next. The morph itself is asked.
fn pairs(figures: [&Figure; 2]) -> BTreeSet<Pair> {
    let by_looks = figures.into_iter().any(goes_by_looks);
    let points = [0, 1].map(|side| {
        let parts = figures[side].parts.iter().enumerate().map(|(index, part)| marked(part, index, side, by_looks));
        ControlPoint::new(side as f32, Figure::new(parts.collect()))
    });
    let morph = Morph::new(Keyframes::new(points.into()).expect("it has points").into());
    let [before, after] = [0.0, 1.0].map(|side| {
        let contours = morph.figure_between(0, side).parts.into_iter().flat_map(|part| part.contours);
        contours.map(move |contour| {
            let [index, own_side, ..] = contour.vertices.first()?.fill.to_array();
            (own_side.round() == side).then_some(index.round() as usize)
        })
    });
    before.zip(after).filter_map(|(before, after)| before.zip(after)).collect()
}

/// Pairs in which each part has no other partner, as the contours of a drawing's part may have.
struct Couples {
    forward: HashMap<usize, usize>,
    back: HashMap<usize, usize>,
}

impl Couples {
    fn among(pairs: &BTreeSet<Pair>) -> Self {
        let mut counts: HashMap<_, usize> = HashMap::new();
        pairs.iter().flat_map(|(a, b)| [(0, a), (1, b)]).for_each(|end| *counts.entry(end).or_default() += 1);
        let sole = pairs.iter().filter(|(a, b)| counts[&(0, a)] + counts[&(1, b)] == 2);
        Self { forward: sole.clone().copied().collect(), back: sole.map(|(a, b)| (*b, *a)).collect() }
    }
}

/// A part and its partners to either side, each as the indices of a control point and a part.
fn chain(couples: &[Couples], start: (usize, usize)) -> Vec<(usize, usize)> {
    let before = |&(point, part): &(usize, usize)| Some((point.checked_sub(1)?, *couples[point - 1].back.get(&part)?));
    let after = |&(point, part): &(usize, usize)| Some((point + 1, *couples.get(point)?.forward.get(&part)?));
    std::iter::successors(std::iter::successors(Some(start), before).last(), after).collect()
}

/// For each of some parts, itself and all that it morphs into, as the indices of a control point and a part.
pub fn of(figures: &[&Figure], point: usize, parts: &[usize]) -> Vec<Vec<(usize, usize)>> {
    let couples = Vec::from_iter(figures.windows(2).map(|two| Couples::among(&pairs([two[0], two[1]]))));
    parts.iter().map(|part| chain(&couples, (point, *part))).collect()
}

/// Gives ids to the parts of `new` that need them to keep the partners that they had in `old`. The
/// first `drawn` parts of a control point come from a linked file, and can be given none; so this is
/// false if some partners could not be kept.
pub fn keep(old: &[&Figure], mut new: Vec<&mut Figure>, origins: &Origins, drawn: impl Fn(usize) -> usize) -> bool {
    let segments = || 0..old.len() - 1;
    let places: Vec<HashMap<_, _>> = origins.iter().map(|parts| parts.iter().copied().zip(0..).collect()).collect();
    // Pairing by looks takes time, so no segment is asked before it has to be.
    let known: Vec<_> = segments().map(|_| OnceCell::new()).collect();
    let wanted = |first: usize| -> &BTreeSet<Pair> {
        let moved = |(a, b)| Some((*places[first].get(&a)?, *places[first + 1].get(&b)?));
        known[first].get_or_init(|| pairs([old[first], old[first + 1]]).into_iter().filter_map(moved).collect())
    };
    let couples = LazyCell::new(|| Vec::from_iter(segments().map(wanted).map(Couples::among)));
    // An edit of a linked drawing writes it out, and then its parts can be named like any others.
    let is_linked = |point: usize| new[point].parts.starts_with(&old[point].parts[..drawn(point)]);
    let linked: Vec<_> = (0..origins.len()).map(|point| if is_linked(point) { drawn(point) } else { 0 }).collect();
    // Ids change how the remaining parts are partnered, so look again after each round of them.
    loop {
        let (mut separated, mut strays, mut is_kept) = (Vec::new(), Vec::new(), true);
        for first in segments().filter(|&first| old[first] != new[first] || old[first + 1] != new[first + 1]) {
            let figures = [0, 1].map(|side| &*new[first + side]);
            let found = pairs(figures);
            let can_be_named =
                |side: usize, part: usize| part >= linked[first + side] || figures[side].parts[part].id.is_some();
            for &(a, b) in wanted(first).difference(&found).filter(|(a, _)| couples[first].forward.contains_key(a)) {
                is_kept = false;
                separated.extend((can_be_named(0, a) && can_be_named(1, b)).then_some((first, a)));
            }
            // A new part may take any that is free. Where looks decide, ids do not keep parts apart.
            let are_old = |(a, b): &&Pair| *a < origins[first].len() && *b < origins[first + 1].len();
            if !figures.into_iter().any(goes_by_looks) {
                strays.extend(
                    found.difference(wanted(first)).filter(are_old).flat_map(|(a, b)| [(first, *a), (first + 1, *b)]),
                );
            }
        }
        let mut name_chains =
            |starts: Vec<_>| name(&mut new, starts.into_iter().map(|start| chain(&couples, start)), &linked);
        if !name_chains(separated) && !name_chains(strays) {
            return is_kept;
        }
    }
}

/// Gives the parts of each chain one id that no other part has. True if that changed any.
fn name(figures: &mut [&mut Figure], chains: impl Iterator<Item = Vec<(usize, usize)>>, linked: &[usize]) -> bool {
    let mut uses: HashMap<String, usize> = HashMap::new();
    let ids = figures.iter().flat_map(|figure| &figure.parts).filter_map(|part| part.id.clone());
    ids.for_each(|id| *uses.entry(id).or_default() += 1);
    let (mut fresh, mut is_changed) = ((1..).map(|number| format!("part{number}")), false);
    for mut chain in chains {
        let can_change = |(point, part): &(usize, usize)| *part >= linked[*point];
        chain.sort_by_key(can_change);
        let own: Vec<_> = chain.iter().filter_map(|(point, part)| figures[*point].parts[*part].id.clone()).collect();
        let is_only_here = |id: &&String| own.iter().filter(|other| other == id).count() == uses[*id];
        let id = own.iter().find(is_only_here).cloned().or_else(|| fresh.find(|id| !uses.contains_key(id)));
        let id = id.expect("some number is free");
        for (point, part) in chain.into_iter().filter(can_change) {
            let former = figures[point].parts[part].id.replace(id.clone());
            is_changed |= former.as_ref() != Some(&id);
            *uses.entry(id.clone()).or_default() += 1;
            former.map(|former| uses.entry(former).and_modify(|count| *count -= 1));
        }
    }
    is_changed
}
