//! Pairs things that stand in a row, as letters do, in their order, so that each keeps its own room.

use crate::geom::{Affine2, Rect, Vec2};
use crate::keyframes::mix;
use crate::morph::auto::{self, Forest, Trace, Way};
use crate::morph::moves::ink::{self, Ink};
use crate::morph::moves::piece::with_contours;
use crate::morph::moves::scope::Scope;
use crate::morph::route;
use crate::shape::Part;

/// Bounds the table of costs.
const MOST_CELLS: usize = 1 << 22;

/// A line of text, or a letter with its dots and accents.
#[derive(Clone)]
struct Cell<'a> {
    /// Each solid, followed by what lies in it.
    islands: Vec<Vec<&'a Trace>>,
    bounds: Rect,
}

impl<'a> Cell<'a> {
    fn of(islands: Vec<Vec<&'a Trace>>) -> Self {
        Self { bounds: islands.iter().map(|island| island[0].bounds).fold(Rect::EMPTY, Rect::union), islands }
    }

    fn traces(&self) -> impl Iterator<Item = &'a Trace> {
        self.islands.iter().flatten().copied()
    }

    /// Its lines, for `axis` 1, or its letters.
    fn divided(&self, axis: usize) -> Vec<Self> {
        let mut islands = self.islands.clone();
        islands.sort_by(|a, b| a[0].bounds.min[axis].total_cmp(&b[0].bounds.min[axis]));
        let tallest = islands.iter().map(|island| island[0].bounds.size().y).fold(0.0, f32::max);
        let mut cells: Vec<Self> = Vec::new();
        for island in islands {
            let own = island[0].bounds;
            let joins = |last: &&mut Self| {
                let overlap = last.bounds.max[axis].min(own.max[axis]) - own.min[axis];
                // Kerned letters overlap a little, and dots that are alone above a line belong to it.
                match axis {
                    0 => overlap > 0.6 * last.bounds.size().x.min(own.size().x),
                    _ => {
                        overlap > 0.0
                            || last.bounds.size().y < 0.35 * tallest
                            || own.size().y < 0.35 * tallest && overlap > -0.2 * tallest
                    }
                }
            };
            match cells.last_mut().filter(joins) {
                Some(last) => {
                    last.bounds = last.bounds.union(own);
                    last.islands.push(island);
                }
                None => cells.push(Self::of(vec![island])),
            }
        }
        cells
    }

    fn is_row(&self) -> bool {
        self.divided(0).len() >= 3 && self.bounds.size().x > 1.7 * self.bounds.size().y
    }

    /// Numbers that are the same for the same letter.
    fn looks(&self) -> [f32; 4] {
        let size = self.bounds.size().max_element();
        let (length, area) = self.traces().fold((0.0, 0.0), |sum, own| (sum.0 + own.length() as f32, sum.1 + own.area));
        let lean = (self.islands[0][0].center - self.bounds.min) / size;
        [0.2 * length / size, area / (size * size), lean.x, lean.y]
    }
}

/// `None` unless both parts are rows, or lines of rows.
pub fn ways(parts: [&Part; 2], forests: &[Forest; 2], scope: Scope) -> Option<Vec<Way>> {
    forests.iter().all(|forest| forest.roots.len() >= 2 && forest.traces.len().pow(2) <= MOST_CELLS).then_some(())?;
    let wholes = forests.each_ref().map(|forest| {
        let island = |root: &usize| forest.family(*root).into_iter().map(|own| &forest.traces[own]).collect();
        Cell::of(forest.roots.iter().map(island).collect())
    });
    let lines = wholes.each_ref().map(|whole| whole.divided(1));
    let is_text = |lines: &Vec<Cell>| {
        lines.iter().filter(|line| line.is_row()).map(|line| line.islands.len()).sum::<usize>() * 3
            > 2 * lines.iter().map(|line| line.islands.len()).sum::<usize>()
    };
    let has_letters = |lines: &Vec<Cell>| lines.iter().any(|line| line.divided(0).len() >= 2);
    (lines.iter().any(is_text) && lines.iter().all(has_letters)).then_some(())?;
    ink::mirrors(&forests.each_ref().map(|forest| Ink::new(&forest.traces))).is_empty().then_some(())?;
    let letters = forests[0].roots.len().min(forests[1].roots.len());
    let scope = Scope { effort: scope.effort.divided(letters), may_turn: false };
    let mut pairs = Vec::new();
    for [a, b] in in_order(&lines, 1, &mut pairs) {
        let letters = [lines[0][a].divided(0), lines[1][b].divided(0)];
        for couple in in_order(&letters, 0, &mut pairs) {
            pairs.extend(letter([0, 1].map(|side| &letters[side][couple[side]]), parts, scope));
        }
    }
    Some(pairs)
}

/// Pairs two letters as if they stood in one place.
fn letter(cells: [&Cell; 2], parts: [&Part; 2], scope: Scope) -> Vec<Way> {
    let to_shape = cells[0].islands[0][0].to_unit().inverse();
    let shift = to_shape.transform_vector2((cells[1].bounds.center() - cells[0].bounds.center()) * Vec2::X);
    let mut parts =
        [0, 1].map(|side| with_contours(parts[side], cells[side].traces().map(|own| own.curve().clone()).collect()));
    parts[1].transform(Affine2::from_translation(-shift));
    let to_unit = auto::to_unit(&parts);
    let forests = parts.each_ref().map(|part| Forest::new(part, to_unit, true));
    let (mut ways, halfway) =
        (super::ways::ways(parts.each_ref(), &forests, scope), Affine2::from_translation(0.5 * shift));
    for (pair, detour) in &mut ways {
        pair[1].transform(Affine2::from_translation(shift));
        *detour = detour.map(|own| halfway * own * halfway.inverse());
    }
    ways
}

/// The partners among two lists of cells along `axis`, by least edit distance. A cell that has none is
/// added to `pairs`, and shrinks into the gap between its neighbours' partners.
fn in_order(cells: &[Vec<Cell>; 2], axis: usize, pairs: &mut Vec<Way>) -> Vec<[usize; 2]> {
    let ([rows, columns], looks) =
        (cells.each_ref().map(Vec::len), cells.each_ref().map(|own| own.iter().map(Cell::looks).collect::<Vec<_>>()));
    let change = |a: usize, b: usize| {
        let unlike: f32 = looks[0][a].iter().zip(looks[1][b]).map(|(a, b)| (a - b).abs()).sum();
        let sizes = [cells[0][a].bounds.size(), cells[1][b].bounds.size()];
        let resized = (sizes[0] - sizes[1]).abs().element_sum() / (sizes[0] + sizes[1]).element_sum();
        let drift = ((a as f32 + 0.5) / rows as f32 - (b as f32 + 0.5) / columns as f32).abs();
        (20.0 * unlike).min(0.7) + 0.5 * resized + 0.2 * drift
    };
    let mut costs = vec![vec![0.0f32; columns + 1]; rows + 1];
    for (a, b) in (0..=rows).flat_map(|a| (0..=columns).map(move |b| (a, b))) {
        costs[a][b] = match (a, b) {
            (0, _) | (_, 0) => (a + b) as f32,
            _ => (costs[a - 1][b - 1] + change(a - 1, b - 1)).min(costs[a - 1][b].min(costs[a][b - 1]) + 1.0),
        };
    }
    let (mut at, mut couples) = ([rows, columns], Vec::new());
    while at != [0, 0] {
        let [a, b] = at;
        if a > 0 && b > 0 && costs[a][b] == costs[a - 1][b - 1] + change(a - 1, b - 1) {
            at = [a - 1, b - 1];
            couples.push(at);
            continue;
        }
        let side = usize::from(a == 0 || b > 0 && costs[a][b - 1] < costs[a - 1][b]);
        at[side] -= 1;
        let (others, next) = (&cells[1 - side], at[1 - side]);
        let [before, after] = [next.saturating_sub(1), next.min(others.len() - 1)].map(|index| others[index].bounds);
        let cell = &cells[side][at[side]];
        let mut gap = before.center().midpoint(after.center());
        gap[axis] = match next {
            0 => after.min[axis],
            _ if next == others.len() => before.max[axis],
            _ => mix(before.max[axis], after.min[axis], 0.5),
        };
        for trace in cell.traces() {
            let seed = route::point_seed(trace.to_unit().inverse().transform_point2(gap));
            let mut pair = [trace.curve().clone(), route::shrunk(trace.curve().clone(), seed)];
            pair.rotate_left(side);
            pairs.push((pair, None));
        }
    }
    couples.reverse();
    couples
}
