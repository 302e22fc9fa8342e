//! Finds the stretches of line that two drawings have in the same place.

use super::ink::{Ink, Spot};
use super::piece::chained;
use crate::geom::{Affine2, Contour};
use crate::keyframes::mix;
use crate::morph::auto::{Trace, lines, overlay};

/// Lines this close are the same.
const TOLERANCE: f32 = 0.006;
const STEP: f64 = 0.012;
/// A shorter stretch is chance, and a shorter break in one is ignored.
const SHORTEST: f64 = 0.03;
/// With more contours than this, small ones are not compared.
const MOST_CONTOURS: usize = 500;

#[derive(Clone, Copy, Debug)]
pub struct Stretch {
    pub traces: [usize; 2],
    /// On each trace, by rising distance. It may pass the end of a closed one.
    pub spans: [[f64; 2]; 2],
    /// Whether the two run opposite ways.
    pub is_reversed: bool,
    /// Whether it is all of both.
    pub is_whole: bool,
}

impl Stretch {
    pub fn length(&self) -> f64 {
        self.spans[0][1] - self.spans[0][0]
    }

    /// It on both sides, with vertices that pair by index.
    pub fn paired(&self, inks: &[Ink; 2]) -> [Contour; 2] {
        let traces = [0, 1].map(|side| inks[side].traces[self.traces[side]]);
        let [a, mut b] = [0, 1].map(|side| traces[side].slice(self.spans[side][0], self.spans[side][1]));
        if self.is_reversed {
            b.reverse();
        }
        let [a, b] = [a, b].map(|line| traces[0].of(&line));
        let pair = lines::paired([&a, &b], &lines::even([&a, &b]));
        if self.is_whole && traces[0].closed { chained([pair], true) } else { pair }
    }
}

/// The share of the shorter drawing that `stretches` cover.
pub fn share(stretches: &[Stretch], inks: &[Ink; 2]) -> f64 {
    stretches.iter().map(Stretch::length).sum::<f64>() / inks[0].length.min(inks[1].length).max(1e-9)
}

/// The stretches that are too long to be chance. None overlaps another. If `is_directed`, only those
/// that run the same way count.
pub fn shared(inks: &[Ink; 2], is_directed: bool) -> Vec<Stretch> {
    let mut found: Vec<_> = (0..inks[0].traces.len()).flat_map(|trace| along(inks, trace, is_directed)).collect();
    found.sort_by(|a, b| (b.is_whole.cmp(&a.is_whole)).then(b.length().total_cmp(&a.length())));
    let mut taken = inks.each_ref().map(|ink| vec![Vec::new(); ink.traces.len()]);
    found.retain_mut(|stretch| {
        let is_free = (0..2).all(|side| {
            let trace = stretch.traces[side];
            keep_clear(&mut stretch.spans[side], &taken[side][trace], inks[side].traces[trace])
        });
        (0..2).filter(|_| is_free).for_each(|side| taken[side][stretch.traces[side]].push(stretch.spans[side]));
        is_free
    });
    let are_relatives = share(&found, inks) > 0.4;
    let is_telling = |stretch: &Stretch| {
        let traces = [0, 1].map(|side| inks[side].traces[stretch.traces[side]]);
        let covers = |side: usize| {
            let covered: f64 = taken[side][stretch.traces[side]].iter().map(|span| span[1] - span[0]).sum();
            covered > 0.4 * traces[side].length()
        };
        // The top of a chart may be far longer than its baseline.
        let spans_both = traces.iter().all(|trace| {
            trace.vertices.len() > lines::DENSE && stretch.length() > 0.9 * f64::from(trace.bounds.size().min_element())
        });
        let is_large = covers(0) || covers(1) || stretch.length() > 0.25;
        stretch.is_whole || are_relatives && is_large || covers(0) && covers(1) || spans_both
    };
    found.iter().copied().filter(is_telling).collect()
}

/// Shortens `span` a little if that clears those that are `taken`; false if it takes more.
fn keep_clear(span: &mut [f64; 2], taken: &[[f64; 2]], trace: &Trace) -> bool {
    let laps: &[f64] = if trace.closed { &[-1.0, 0.0, 1.0] } else { &[0.0] };
    let mut others = taken.iter().flat_map(|other| laps.iter().map(|lap| other.map(|end| end + lap * trace.length())));
    others.all(|[from, to]| {
        match (to - span[0], span[1] - from) {
            (..=0.0, _) | (_, ..=0.0) => return true,
            (..SHORTEST, _) => span[0] = to,
            (_, ..SHORTEST) => span[1] = from,
            _ => return false,
        }
        span[1] - span[0] > 0.5 * SHORTEST
    })
}

/// Steps along one trace that follow one of the other drawing.
#[derive(Clone, Copy)]
struct Run {
    other: usize,
    /// 1 or −1.
    way: f64,
    /// The distances along both, at its first step and at its last.
    first: [f64; 2],
    last: [f64; 2],
}

impl Run {
    /// Takes in `next`, if that goes on from it.
    fn extended(self, next: Self, other: &Trace) -> Option<Self> {
        let gap = next.first[0] - self.last[0];
        let miss = next.first[1] - (self.last[1] + self.way * gap);
        let laps = if other.closed { (miss / other.length()).round() * other.length() } else { 0.0 };
        let goes_on = (self.other, self.way) == (next.other, next.way) && gap < SHORTEST && (miss - laps).abs() < STEP;
        goes_on.then_some(Self { last: [next.last[0], next.last[1] - laps], ..self })
    }
}

fn along(inks: &[Ink; 2], index: usize, is_directed: bool) -> Vec<Stretch> {
    let (own, others) = (inks[0].traces[index], &inks[1].traces);
    let whole = |other: usize, start: f64, way: f64| {
        let start = if others[other].closed { others[other].snapped(start, 0.004) } else { 0.0 };
        let spans = [[0.0, own.length()], [start, start + others[other].length()]];
        Stretch { traces: [index, other], spans, is_reversed: way < 0.0, is_whole: true }
    };
    if own.length() < 5.0 * SHORTEST {
        let twin = others.iter().take(MOST_CONTOURS).enumerate().find_map(|(other, trace)| {
            let (start, way) = overlay(own, trace, Affine2::IDENTITY)?;
            let way = if own.closed { f64::from((own.area * trace.area).signum()) } else { way };
            (way > 0.0 || !is_directed).then(|| whole(other, start, way))
        });
        if let Some(twin) = twin {
            return vec![twin];
        }
    }
    let mut runs = runs(inks, index, is_directed);
    if let (true, [first, .., last]) = (own.closed, &mut runs[..]) {
        let lapped = |[own_distance, other]: [f64; 2]| [own_distance + own.length(), other];
        if let Some(both) =
            last.extended(Run { first: lapped(first.first), last: lapped(first.last), ..*first }, others[last.other])
        {
            *last = both;
            runs.remove(0);
        }
    }
    let stretch = |run: Run| {
        let traces = [own, others[run.other]];
        let is_all = |side: usize| (run.last[side] - run.first[side]).abs() > traces[side].length() - SHORTEST;
        if is_all(0) && is_all(1) && own.closed == traces[1].closed {
            return Some(whole(run.other, traces[1].nearest(own.points[0]).0, run.way));
        }
        let spans = between_vertices(run, traces)?;
        Some(Stretch { traces: [index, run.other], spans, is_reversed: run.way < 0.0, is_whole: false })
    };
    runs.into_iter().filter(|run| run.last[0] - run.first[0] > 0.5 * SHORTEST).filter_map(stretch).collect()
}

fn runs(inks: &[Ink; 2], index: usize, is_directed: bool) -> Vec<Run> {
    // Among dense lines, some would always be near by chance.
    let longest = inks[0].length.max(inks[1].length);
    let (tolerance, step) = (TOLERANCE.min((30.0 / (longest * longest)) as f32).max(2e-6), STEP.max(longest / 2e4));
    let mut runs: Vec<Run> = Vec::new();
    for own in inks[0].steps(index, step) {
        let run = |spot: Spot| {
            let (cosine, at) = (own.direction.dot(spot.direction), [own.distance, spot.distance]);
            let run = Run { other: spot.trace, way: cosine.signum().into(), first: at, last: at };
            let longer = runs.last().and_then(|last| last.extended(run, inks[1].traces[run.other]));
            (cosine > 0.8 || cosine < -0.8 && !is_directed).then_some((
                longer.is_none(),
                spot.size,
                longer.unwrap_or(run),
            ))
        };
        let best =
            inks[1].near(own.at, tolerance).filter_map(run).min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        if let Some((is_new, _, run)) = best {
            runs.truncate(runs.len() - usize::from(!is_new));
            runs.push(run);
        }
    }
    runs
}

/// Two curves can only part at a vertex of one of them, so a run that goes further is just a near miss.
fn between_vertices(run: Run, traces: [&Trace; 2]) -> Option<[[f64; 2]; 2]> {
    let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
    for (side, trace) in traces.into_iter().enumerate() {
        let (first, last) = (run.first[side], run.last[side]);
        let inside = trace.vertices_from(first.min(last) - 1.1 * STEP);
        for vertex in inside.take_while(|vertex| *vertex <= first.max(last) + 1.1 * STEP) {
            let share = (vertex - first) / (last - first);
            (low, high) = (low.min(share), high.max(share));
        }
    }
    let spans = [0, 1].map(|side| {
        let trace = traces[side];
        let [a, b] = [low, high].map(|share| trace.snapped(mix(run.first[side], run.last[side], share), 0.006));
        let (from, to) = (a.min(b), a.max(b));
        let laps = (from / trace.length()).floor() * trace.length();
        match trace.closed {
            true => [from - laps, (to - laps).min(from - laps + trace.length())],
            false => [from.max(0.0), to.min(trace.length())],
        }
    });
    (low < high && high.is_finite() && spans.iter().all(|span| span[1] - span[0] > SHORTEST)).then_some(spans)
}
