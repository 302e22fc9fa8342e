//! Which contour lies in which, with solids wound clockwise and holes the other way.

use super::trace::Trace;
use crate::geom::{Affine2, Contour, Rect, UVec2, Vec2, polygon};
use crate::shape::{Cap, FillRule, Join, Part};

/// Contours that lie deeper are all siblings. It bounds the time of nesting, and the recursion of pairing.
const MOST_DEPTH: usize = 256;

#[derive(Clone)]
pub struct Forest {
    /// As they are given; a trace may run the other way.
    pub contours: Vec<Contour>,
    pub traces: Vec<Trace>,
    pub roots: Vec<usize>,
    pub children: Vec<Vec<usize>>,
    /// Whether no edges cross and windings alternate, so that the fill rule makes no difference.
    pub is_plain: bool,
    pub is_dashed: bool,
    /// Whether its border has miters or flat ends, which an edge that grows from nothing would make jump.
    pub is_angular: bool,
}

impl Forest {
    /// Without a fill, contours have nothing to do with one another, and all are roots.
    pub fn new(part: &Part, to_unit: Affine2, is_filled: bool) -> Self {
        let mut traces: Vec<_> =
            part.contours.iter().enumerate().map(|(index, own)| Trace::new(index, own, to_unit)).collect();
        for (name, at) in &part.pins {
            let places = traces.iter_mut().map(|trace| (trace.nearest(to_unit.transform_point2(*at)), trace));
            if let Some(((distance, _), trace)) = places.min_by(|a, b| a.0.1.total_cmp(&b.0.1)) {
                trace.pins.push((name.clone(), distance));
            }
        }
        let mut by_size: Vec<_> = (0..traces.len()).collect();
        by_size.sort_by(|a, b| traces[*b].area.abs().total_cmp(&traces[*a].area.abs()));
        let (parents, is_too_deep) =
            if is_filled { parents(&traces, &by_size) } else { (vec![None; traces.len()], false) };
        let (mut roots, mut children) = (Vec::new(), vec![Vec::new(); traces.len()]);
        for &index in &by_size {
            parents[index].map_or(&mut roots, |parent| &mut children[parent]).push(index);
        }

        let live = || traces.iter().filter(|trace| !trace.is_gone());
        let has_crossings = is_filled && polygon::any_cross(live().map(|trace| &trace.points[..]));
        let is_free = part.style.fill.is_none() || part.style.fill_rule == FillRule::EvenOdd;
        let is_backward = live().map(|trace| trace.area).sum::<f32>() < 0.0;
        let (mut flips, mut is_plain) = (vec![false; traces.len()], !has_crossings && !is_too_deep);
        for &index in &by_size {
            let is_clockwise = |index: usize, flips: &[bool]| (traces[index].area >= 0.0) != flips[index];
            // Under the non-zero rule, contours that overlap can only be turned all together.
            flips[index] = match parents[index] {
                Some(parent) if is_free => is_clockwise(parent, &flips) == is_clockwise(index, &flips),
                Some(parent) => flips[parent],
                None if is_free || !has_crossings => traces[index].area < 0.0,
                None => is_backward,
            };
            is_plain &= parents[index].is_none_or(|parent| is_clockwise(parent, &flips) != is_clockwise(index, &flips));
        }
        for (trace, _) in traces.iter_mut().zip(flips).filter(|(_, flip)| *flip) {
            *trace = trace.flipped();
        }
        let stroke = &part.style.stroke;
        let has_flat_ends = stroke.cap != Cap::Round && traces.iter().any(|trace| !trace.closed);
        let is_angular = part.style.border.is_some() && (stroke.join != Join::Round || has_flat_ends);
        Self {
            contours: part.contours.clone(),
            traces,
            roots,
            children,
            is_dashed: part.style.is_dashed(),
            is_angular,
            is_plain: is_plain || part.style.fill.is_none(),
        }
    }

    /// Leaves out the contours that `is_settled` picks. Whatever lay in one becomes a root.
    pub fn without(&self, is_settled: impl Fn(usize) -> bool) -> Self {
        let mut forest = self.clone();
        for index in (0..self.traces.len()).filter(|index| is_settled(*index)) {
            forest.roots.append(&mut forest.children[index]);
        }
        forest.children.iter_mut().chain([&mut forest.roots]).for_each(|own| own.retain(|index| !is_settled(*index)));
        forest
    }

    /// Puts `pieces` in the place of a root and all that lies in it. Each is a solid, followed by its holes.
    pub fn replace(&mut self, root: usize, pieces: Vec<Vec<Contour>>) {
        self.roots.retain(|own| *own != root);
        self.family(root).into_iter().for_each(|member| self.traces[member].area = 0.0);
        for piece in pieces {
            let (first, to_unit) = (self.traces.len(), self.traces[root].to_unit());
            self.roots.push(first);
            self.children.push((first + 1..first + piece.len()).collect());
            self.children.resize(first + piece.len(), Vec::new());
            self.traces.extend((first..).zip(&piece).map(|(index, contour)| Trace::new(index, contour, to_unit)));
            self.contours.extend(piece);
        }
    }

    /// Every contour that has not been left out.
    pub fn members(&self) -> impl Iterator<Item = &Trace> {
        self.roots.iter().flat_map(|root| self.family(*root)).map(|index| &self.traces[index])
    }

    /// A contour and all that lie in it.
    pub fn family(&self, head: usize) -> Vec<usize> {
        let (mut family, mut next) = (vec![head], 0);
        while let Some(member) = family.get(next) {
            family.extend_from_slice(&self.children[*member]);
            next += 1;
        }
        family
    }
}

/// The contour that each lies directly in, and whether any lies past [`MOST_DEPTH`]. `by_size` has the largest first.
fn parents(traces: &[Trace], by_size: &[usize]) -> (Vec<Option<usize>>, bool) {
    // Each cell of a grid over the unit square lists the contours that reach it, and so each after its parent.
    let side = (traces.len().isqrt() as u32 / 8).clamp(1, 16);
    let cell = |point: Vec2| (point * side as f32).as_uvec2().min(UVec2::splat(side - 1));
    let mut cells = vec![Vec::<u32>::new(); (side * side) as usize];
    let (mut parents, mut is_too_deep) = (vec![None; traces.len()], false);
    for &index in by_size {
        let (trace, corner, mut depth) = (&traces[index], cell(traces[index].bounds.min), 0);
        for outer in cells[(corner.y * side + corner.x) as usize].iter().map(|outer| *outer as usize) {
            if parents[outer] == parents[index] && holds(&traces[outer], trace) {
                (parents[index], depth) = (Some(outer), depth + 1);
            }
        }
        if depth == MOST_DEPTH {
            is_too_deep = true;
            continue;
        }
        let [low, high] = [reach(trace).min, reach(trace).max].map(cell);
        for y in low.y..=high.y {
            (low.x..=high.x).for_each(|x| cells[(y * side + x) as usize].push(index as u32));
        }
    }
    (parents, is_too_deep)
}

/// Where whatever lies in `trace` must be.
fn reach(trace: &Trace) -> Rect {
    trace.bounds.grown(1e-3)
}

/// Judged by a few places, since the two may touch.
fn holds(outer: &Trace, inner: &Trace) -> bool {
    let is_inside = |share: &f64| polygon::winding(&outer.points, inner.at(share * inner.length())) != 0;
    reach(outer).holds(inner.bounds)
        && !(outer.is_gone() || inner.is_gone())
        && [0.07, 0.29, 0.47, 0.67, 0.89].into_iter().filter(is_inside).count() >= 4
}

/// A part with its solids wound clockwise and its holes the other way, if the non-zero rule then
/// gives its picture.
pub fn wound_plainly(part: &Part) -> Option<Part> {
    wound(part, |forest| forest.is_plain)
}

/// As [`wound_plainly`], but its own solids may overlap. Added to another such part, it fills their union.
pub fn wound_clockwise(part: &Part) -> Option<Part> {
    let is_clockwise = |forest: &Forest| forest.roots.iter().all(|root| forest.traces[*root].area >= 0.0);
    wound(part, |forest| forest.is_plain || part.style.fill_rule == FillRule::NonZero && is_clockwise(forest))
}

fn wound(part: &Part, is_fit: impl Fn(&Forest) -> bool) -> Option<Part> {
    let forest = Forest::new(part, part.bounds().grown(1e-9).fit(Rect::new(0.0, 0.0, 1.0, 1.0)), true);
    let mut part = is_fit(&forest).then(|| part.clone())?;
    part.contours
        .iter_mut()
        .zip(&forest.traces)
        .filter(|(_, trace)| trace.reversed)
        .for_each(|(contour, _)| contour.reverse());
    part.style.fill_rule = FillRule::NonZero;
    Some(part)
}
