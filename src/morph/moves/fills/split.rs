//! Cuts a solid in two where it becomes two.

use crate::geom::{Contour, Rect};
use crate::morph::auto::{Forest, Mirror, Trace};

/// The lesser of two solids must have this share of the other's area, or else it simply grows.
const LEAST_SHARE: f32 = 0.3;
const MOST_SOLIDS: usize = 8;

fn solids_of(forest: &Forest) -> Vec<&Trace> {
    forest.roots.iter().map(|root| &forest.traces[*root]).filter(|trace| trace.area > 0.0).collect()
}

/// The forests with solids cut on the side that has fewer; `None` if no cut is called for.
pub fn solids(forests: &[Forest; 2], mirrors: &[Mirror]) -> Option<[Forest; 2]> {
    let solids = forests.each_ref().map(solids_of);
    let side = usize::from(solids[1].len() < solids[0].len());
    let (few, many) = (&solids[side], &solids[1 - side]);
    (few.len() < many.len() && many.len() <= MOST_SOLIDS && forests[side].is_plain).then_some(())?;
    let frames = solids.each_ref().map(|own| own.iter().map(|trace| trace.bounds).fold(Rect::EMPTY, Rect::union));
    let place = |side: usize, trace: &Trace| (trace.center - frames[side].center()) / frames[side].size().max_element();
    let owner = |heir: &Trace| {
        let gap = |own: &&&Trace| place(side, own).distance(place(1 - side, heir));
        few.iter().min_by(|a, b| gap(a).total_cmp(&gap(b))).map(|own| own.contour)
    };
    let (mut cut, mut spare) = (forests.clone(), many.len() - few.len());
    for solid in few {
        let mut heirs: Vec<_> = many.iter().copied().filter(|heir| owner(heir) == Some(solid.contour)).collect();
        let largest = heirs.iter().map(|heir| heir.area).fold(0.0, f32::max);
        heirs.retain(|heir| heir.area >= LEAST_SHARE * largest);
        if (2..=spare + 1).contains(&heirs.len())
            && let Some(holes) = holes(&forests[side], solid)
            && (holes.is_empty() || heirs.iter().all(|heir| !forests[1 - side].children[heir.contour].is_empty()))
            && let Some(pieces) = divided([vec![(*solid).clone()], holes].concat(), &heirs, mirrors, side)
        {
            spare -= pieces.len() - 1;
            cut[side].replace(solid.contour, pieces);
        }
    }
    (spare < many.len() - few.len()).then_some(cut)
}

/// Those of a solid that has one at most, with nothing in it.
fn holes(forest: &Forest, solid: &Trace) -> Option<Vec<Trace>> {
    let family = forest.family(solid.contour);
    (family.len() <= 2).then(|| family[1..].iter().map(|hole| forest.traces[*hole].clone()).collect())
}

/// A solid and its holes, cut across the row or the column that `heirs` stand in.
fn divided(island: Vec<Trace>, heirs: &[&Trace], mirrors: &[Mirror], side: usize) -> Option<Vec<Vec<Contour>>> {
    let axis = Rect::around(heirs.iter().map(|heir| heir.center)).size().max_position();
    let mut spans: Vec<_> = heirs.iter().map(|heir| [heir.bounds.min[axis], heir.bounds.max[axis]]).collect();
    spans.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let is_apart =
        |pair: &[[f32; 2]]| pair[0][1] - pair[1][0] < 0.3 * (pair[0][1] - pair[0][0]).min(pair[1][1] - pair[1][0]);
    spans.windows(2).all(is_apart).then_some(())?;
    let (bounds, mirror) = (island[0].bounds, mirrors.iter().find(|mirror| mirror.axis == axis));
    let total: f32 = spans.iter().map(|span| span[1] - span[0]).sum();
    let in_proportion = || {
        let (mut pieces, mut rest, mut level) = (Vec::new(), island.clone(), bounds.min[axis]);
        for span in &spans[..spans.len() - 1] {
            level += bounds.size()[axis] * (span[1] - span[0]) / total;
            let [low, high] = halves(&rest, axis, level)?;
            pieces.push(low);
            rest = high.iter().map(|contour| island[0].of(contour)).collect();
        }
        Some([pieces, vec![rest.iter().map(|trace| trace.curve().clone()).collect()]].concat())
    };
    in_proportion().or_else(|| halves(&island, axis, mirror?.at[side]).map(Vec::from))
}

/// The parts of `island` below and above `level`, if that cuts each of its contours just once.
fn halves(island: &[Trace], axis: usize, level: f32) -> Option<[Vec<Contour>; 2]> {
    let mut sides = [Vec::new(), Vec::new()];
    for trace in island {
        let [first, second] = trace.crossings(axis, level)[..] else { return None };
        let mut halves = [trace.slice(first, second), trace.slice(second, first + trace.length())];
        halves.sort_by(|a, b| a.bounds().center()[axis].total_cmp(&b.bounds().center()[axis]));
        sides.iter_mut().zip(halves).for_each(|(side, half)| side.push(Contour { closed: true, ..half }));
    }
    Some(sides)
}
