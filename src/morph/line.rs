//! Figures along one parameter, or a nest of such, paired as they are needed.

use std::ops::Range;
use std::sync::OnceLock;

use super::parameter::{DEPTH, Parameter};
use super::plan::{LazyPlan, Mix, Plan};
use super::{join, parts, segment};
use crate::keyframes::{Ease, Keyframes, Place, Weights};
use crate::shape::Figure;

pub struct Line {
    /// One, unless it is a nest.
    pub shapes: Vec<Keyframes<Figure>>,
    /// Indexed by one digit per shape: 0 if it is left out, or else [`Segment::digit`].
    plans: Box<[LazyPlan]>,
    /// All control points of a nest on one list of vertices, if any part pairs automatically.
    whole: OnceLock<Option<Box<Plan>>>,
    /// For each segment, the plans that carry on from its start and from its end.
    overshoots: OnceLock<Box<[[LazyPlan; 2]]>>,
    /// Whether the borders' widths are set from outside.
    has_free_width: bool,
    /// Whether each part must stay one track, since a group's keys restyle it.
    pub keeps_parts: bool,
}

/// One control point, or two neighbours.
#[derive(Clone, Copy)]
struct Segment {
    first: usize,
    between: bool,
}

impl Segment {
    #[inline]
    fn of(place: Place) -> (Self, Weights) {
        let between = place.weight > 0.0;
        (Self { first: place.index, between }, if between { Weights::pair(place.weight) } else { Weights::ONE })
    }

    #[inline]
    fn digit(self) -> usize {
        2 * self.first + usize::from(self.between) + 1
    }

    fn points(self) -> std::ops::RangeInclusive<usize> {
        self.first..=self.first + usize::from(self.between)
    }
}

#[inline]
pub fn digits(shape: &Keyframes<Figure>) -> usize {
    2 * shape.points().len()
}

impl Line {
    pub fn new(shapes: Vec<Keyframes<Figure>>, has_free_width: bool) -> Self {
        let plans = (0..shapes.iter().map(digits).product()).map(|_: usize| OnceLock::new()).collect();
        Self { shapes, plans, whole: OnceLock::new(), overshoots: OnceLock::new(), has_free_width, keeps_parts: false }
    }

    /// One that pairs other figures in the same way.
    pub fn with_figures(&self, figures: Keyframes<Figure>) -> Self {
        Self { keeps_parts: self.keeps_parts, ..Self::new(vec![figures], false) }
    }

    pub fn pair_all(&self) {
        (0..self.shapes[0].points().len() - 1).for_each(|first| _ = self.between(first));
    }

    /// The plan of control point `first` and the next.
    #[inline]
    pub fn between(&self, first: usize) -> &Plan {
        self.of_first(Segment { first, between: true })
    }

    #[inline(always)]
    fn of_first(&self, segment: Segment) -> &Plan {
        match (self.shapes.len(), self.plans[segment.digit()].get()) {
            (1, Some(plan)) => plan,
            _ => self.plan([Some(segment), None, None]),
        }
    }

    /// The blend at `parameter` as a group has it, with overshoot.
    #[inline(always)]
    pub fn reach(&self, parameter: f32) -> Mix<'_> {
        // Most groups have one control point, whose plan is the second of two.
        if let [_, only] = &self.plans[..]
            && let Some(plan) = only.get()
        {
            return Mix { plan, weights: Weights::ONE };
        }
        let place = self.shapes[0].reach(parameter);
        if !(0.0..1.0).contains(&place.weight) {
            return self.overshoot(place);
        }
        let (segment, weights) = Segment::of(place);
        Mix { plan: self.of_first(segment), weights }
    }

    #[inline(never)]
    fn overshoot(&self, Place { index, weight }: Place) -> Mix<'_> {
        let plans =
            self.overshoots.get_or_init(|| self.shapes[0].points().iter().map(|_| Default::default()).collect());
        let (start, end): (f32, _) = if weight > 0.0 { (1.0, 1) } else { (-1.0, 0) };
        let plan = plans[index][end]
            .get_or_init(|| Box::new(self.between(index).overshot(end).with_free_width(self.has_free_width)));
        Mix { plan, weights: Weights::pair((weight - start).clamp(0.0, 1.0)) }
    }

    /// The open range of parameters around `parameter` over which one plan's weight rises evenly,
    /// and that plan. A still shape has every parameter; an anchor, an eased segment or a nest has none.
    pub fn linear_segment(&self, parameter: f32) -> Option<(Range<f32>, &Plan)> {
        let [shape] = &self.shapes[..] else { return None };
        let (segment, _) = Segment::of(shape.locate(parameter));
        let range = match &shape.points()[segment.points()] {
            [_] if shape.points().len() == 1 => f32::NEG_INFINITY..f32::INFINITY,
            [from, to] if from.ease == Ease::Linear => from.at..to.at,
            _ => return None,
        };
        Some((range, self.plan([Some(segment), None, None])))
    }

    #[inline(always)]
    pub fn mix(&self, parameter: &Parameter) -> Mix<'_> {
        // Crowds are mostly of single shapes, whose plans have long been made.
        if let [shape] = &self.shapes[..] {
            let (segment, weights) = Segment::of(shape.locate(parameter.at[0]));
            if let Some(plan) = self.plans[segment.digit()].get() {
                return Mix { plan, weights };
            }
        }
        self.nested_mix(parameter)
    }

    #[inline(never)]
    fn nested_mix(&self, parameter: &Parameter) -> Mix<'_> {
        let (segment, mut weights) = Segment::of(self.shapes[0].locate(parameter.at[0]));
        let mut segments = [Some(segment), None, None];
        for (depth, shape) in self.shapes.iter().enumerate().skip(1) {
            let (segment, own) = Segment::of(shape.locate(parameter.at[depth]));
            match parameter.weights[depth - 1] {
                1.0.. => (segments, weights) = ([None; DEPTH], own),
                weight if weight > 0.0 => weights = weights.then(own, weight),
                _ => continue,
            }
            segments[depth] = Some(segment);
        }
        Mix { plan: self.plan(segments), weights }
    }

    #[inline]
    fn plan(&self, segments: [Option<Segment>; DEPTH]) -> &Plan {
        let digit_of = self.shapes.iter().zip(segments);
        let index =
            digit_of.fold(0, |index, (shape, segment)| index * digits(shape) + segment.map_or(0, Segment::digit));
        self.plans[index].get_or_init(|| Box::new(self.make_plan(segments).with_free_width(self.has_free_width)))
    }

    #[cold]
    fn make_plan(&self, segments: [Option<Segment>; DEPTH]) -> Plan {
        let shapes = &self.shapes;
        let chosen = || {
            shapes
                .iter()
                .zip(segments)
                .enumerate()
                .filter_map(|(depth, (shape, segment))| Some((depth, shape, segment?)))
        };
        let blends = chosen().map(|(_, _, segment)| segment.points().count()).sum::<usize>() > 1;
        if blends && let Some(whole) = self.whole() {
            let before =
                |depth| shapes[..depth].iter().map(|shape: &Keyframes<Figure>| shape.points().len()).sum::<usize>();
            let keys =
                chosen().flat_map(|(depth, _, segment)| segment.points().map(move |point| before(depth) + point));
            return whole.select(&keys.collect::<Vec<_>>());
        }
        if let ([shape], [Some(Segment { first, between: true }), ..], false) =
            (&shapes[..], segments, self.keeps_parts)
        {
            return segment::plan([first, first + 1].map(|point| &shape.points()[point].value));
        }
        let of_shape = |(_, shape, segment): (usize, &Keyframes<Figure>, Segment)| {
            join::chain(shape.points()[segment.points()].iter().map(|point| Plan::still(&point.value)))
        };
        join::chain(chosen().map(of_shape))
    }

    /// Automatic pairs that were chosen segment by segment would jump whenever one shape of a nest
    /// passed an anchor, so a nest that has any is paired once, as a whole.
    fn whole(&self) -> Option<&Plan> {
        let whole = self.whole.get_or_init(|| {
            let figures = self.shapes.iter().flat_map(|shape| shape.values());
            let by_index = figures.clone().zip(figures.clone().skip(1)).all(|(a, b)| parts::all_by_index(a, b));
            (self.shapes.len() > 1 && !by_index).then(|| Box::new(join::chain(figures.map(Plan::still))))
        });
        whole.as_deref()
    }
}
