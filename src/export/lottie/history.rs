//! A value, sampled through time. Time is cut wherever a control point is passed, so that each piece is smooth.

use std::ops::Range;

use super::clock::{Clock, Node, Spans, TICKS_A_FRAME, Tick};
use crate::geom::Vec2;
use crate::keyframes::{Ease, Keyed};
use crate::shape::Property;

/// The fewest samples inside a piece.
const FEWEST_SAMPLES: u32 = 6;

/// The anchors and easings of one key of a node.
pub struct Anchors {
    pub node: Node,
    pub keys: Keyed<()>,
    /// Whether they are those of the node's time, which does not see itself.
    is_time: bool,
}

impl Anchors {
    pub fn of<T>(node: Node, keys: &Keyed<T>) -> Self {
        Self { node, keys: keys.map(|_| ()), is_time: false }
    }

    /// How many anchors have been passed along each axis and how many corners of the easing, and that easing.
    fn phase(&self, clock: &Clock, tick: Tick) -> ([usize; 3], &Ease) {
        let at = if self.is_time { clock.given(self.node, tick) } else { clock.seen(self.node, tick) };
        let Keyed::Line(line) = &self.keys else {
            let passed =
                |axis| self.keys.points().filter(|(anchor, ..): &(Vec2, _, _)| anchor[axis] <= at[axis]).count();
            return ([passed(0), passed(1), 0], &Ease::Linear);
        };
        let passed = line.points().partition_point(|point| point.at <= at.x);
        let Some([from, to]) = line.points().get(passed.wrapping_sub(1)..=passed) else {
            return ([passed, 0, 0], &Ease::Linear);
        };
        let progress = f64::from((at.x - from.at) / (to.at - from.at));
        match &from.ease {
            Ease::Steps { count, .. } => {
                ([passed, usize::from(progress > 0.0), (progress * f64::from(*count)) as usize], &Ease::Linear)
            }
            Ease::Stops(stops) => ([passed, 0, stops.partition_point(|stop| stop[0] <= progress)], &Ease::Linear),
            smooth => ([passed, 0, 0], smooth),
        }
    }
}

/// Cuts `spans` wherever `phase` changes. It is looked at once a frame, and more closely where it has changed.
pub fn cut<P: PartialEq>(spans: &Spans, phase: impl Fn(Tick) -> P) -> Vec<Range<Tick>> {
    let mut pieces = Vec::new();
    for span in spans {
        let (mut start, mut known, mut own) = (span.start, span.start, phase(span.start));
        while known + 1 < span.end {
            let mut next = (known + 1).next_multiple_of(TICKS_A_FRAME).min(span.end - 1);
            if phase(next) != own {
                while known + 1 < next {
                    let middle = known.midpoint(next);
                    *(if phase(middle) == own { &mut known } else { &mut next }) = middle;
                }
                pieces.push(start..next);
                (start, own) = (next, phase(next));
            }
            known = next;
        }
        pieces.push(start..span.end);
    }
    pieces
}

/// A span of time in which no anchor is passed.
#[derive(Clone)]
pub struct Piece<T> {
    pub span: Range<Tick>,
    /// Each easing that starts here, after the time at which it ends. The longest is first.
    pub eases: Vec<(Tick, Ease)>,
    /// In order, from the first tick to the last.
    pub samples: Vec<(Tick, T)>,
}

/// At least one piece, in order.
#[derive(Clone)]
pub struct History<T>(pub Vec<Piece<T>>);

impl History<Tick> {
    /// The times at which to sample, within `spans`, something that follows `anchors`. A piece has
    /// about `most` at most.
    pub fn times(clock: &Clock, mut anchors: Vec<Anchors>, spans: &Spans, most: u32) -> Self {
        anchors.retain(|anchors| !anchors.keys.is_still());
        let mut remappers: Vec<_> = anchors.iter().flat_map(|anchors| clock.remappers(anchors.node)).collect();
        remappers.sort_unstable();
        remappers.dedup();
        anchors.extend(remappers.into_iter().filter_map(|group| {
            let time = clock.shape.groups[group].channel(Property::Time)?;
            Some(Anchors { is_time: true, ..Anchors::of(Node::Group(group), &time.keys) })
        }));
        let mut eases = Vec::new();
        for own in &anchors {
            let pieces = cut(spans, |tick| (clock.leg(own.node, tick), own.phase(clock, tick).0));
            eases.extend(pieces.into_iter().map(|piece| (piece.start, piece.end, own.phase(clock, piece.start).1)));
        }
        eases.extend(spans.iter().map(|span| (span.start, span.end, &Ease::Linear)));
        eases.sort_by_key(|(start, end, _)| (*start, std::cmp::Reverse(*end)));
        eases.dedup();
        let starts: Vec<_> = eases.chunk_by(|a, b| a.0 == b.0).collect();
        let piece = |(index, own): (usize, &&[(Tick, Tick, &Ease)])| {
            let span = own[0].0..starts.get(index + 1).map_or(Tick::MAX, |next| next[0].0).min(own[own.len() - 1].1);
            let samples = sample_times(&span, most).into_iter().map(|tick| (tick, tick)).collect();
            Piece { span, eases: own.iter().map(|(_, end, ease)| (*end, (*ease).clone())).collect(), samples }
        };
        Self(starts.iter().enumerate().map(piece).collect())
    }
}

/// Whole frames if there are enough, since those are what is mostly shown.
fn sample_times(span: &Range<Tick>, most: u32) -> Vec<Tick> {
    let (first, last) = (span.start, span.end - 1);
    let frames = (last - first) / TICKS_A_FRAME;
    let (step, start) = match frames {
        _ if most == 0 => (Tick::MAX, last),
        0..FEWEST_SAMPLES => (((last - first) / FEWEST_SAMPLES).max(1), first),
        _ => (frames.div_ceil(most) * TICKS_A_FRAME, first.next_multiple_of(TICKS_A_FRAME)),
    };
    let mut ticks: Vec<_> = [first].into_iter().chain((start..last).step_by(step as usize)).chain([last]).collect();
    ticks.dedup();
    ticks
}

impl<T> History<T> {
    pub fn map<'a, U>(&'a self, mut change: impl FnMut(&'a T) -> U) -> History<U> {
        let piece = |piece: &'a Piece<T>| Piece {
            span: piece.span.clone(),
            eases: piece.eases.clone(),
            samples: piece.samples.iter().map(|(tick, value)| (*tick, change(value))).collect(),
        };
        History(self.0.iter().map(piece).collect())
    }

    pub fn values(&self) -> impl Iterator<Item = &T> + Clone {
        self.0.iter().flat_map(|piece| &piece.samples).map(|(_, value)| value)
    }

    pub fn first(&self) -> &T {
        &self.0[0].samples[0].1
    }

    /// The largest `measure` of any value, and at least 0.
    pub fn most(&self, measure: impl Fn(&T) -> f32) -> f32 {
        self.values().map(measure).fold(0.0, f32::max)
    }

    pub fn span(&self) -> Range<Tick> {
        self.0[0].span.start..self.0[self.0.len() - 1].span.end
    }

    /// Its unbroken runs of pieces whose first values `agree`.
    pub fn runs(self, agree: impl Fn(&T, &T) -> bool) -> Vec<Self> {
        let mut runs: Vec<Self> = Vec::new();
        for piece in self.0 {
            match runs.last_mut() {
                Some(run) if run.span().end == piece.span.start && agree(run.first(), &piece.samples[0].1) => {
                    run.0.push(piece);
                }
                _ => runs.push(Self(vec![piece])),
            }
        }
        runs
    }
}
