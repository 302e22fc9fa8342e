//! Shapes with their control points put in correspondence, ready to blend.
//!
//! The renderer, exports and [`Morph::figure`] all read the same correspondence, so they agree.
//! On an anchor the control point is shown untouched.

mod assign;
mod auto;
mod borders;
mod bounds;
mod flattened;
mod index;
mod join;
mod likeness;
mod merge;
mod parts;
mod plan;
mod route;
mod styles;
mod tangle;
mod track;

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

pub(crate) use borders::{Borders, EdgeGroup, LANES};
pub(crate) use flattened::Doubling;
pub(crate) use plan::{Plan, Pose};
pub(crate) use styles::{blend_dashes, blend_gradient, blend_stops, blend_stroke};
pub(crate) use tangle::{TOO_TANGLED, crowding, most_sweep_vertices};
pub use track::Track;
pub(crate) use track::{Extent, Look, unique_id};

use crate::error::{Error, Result};
use crate::geom::Rect;
use crate::keyframes::{Ease, Place, Weights};
use crate::shape::{Figure, Shape};

/// How many shapes can be nested.
const DEPTH: usize = Weights::MOST / 2;
/// Bounds the table of plans, which has an entry for each way of picking a segment of each shape.
const MOST_PLANS: usize = 1 << 18;

/// Where in a [`Morph`] to blend. For a single shape, any `f32` converts to one.
///
/// ```
/// # use vecmorph::morph::Parameter;
/// // At 0.3 of the first shape, mixed 40% of the way to 0.9 of the second.
/// let parameter = Parameter::at(0.3).toward(0.9, 0.4);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Parameter {
    at: [f32; DEPTH],
    weights: [f32; DEPTH - 1],
    nested: u8,
}

impl Parameter {
    /// The first shape's parameter.
    #[inline]
    pub fn at(parameter: f32) -> Self {
        Self { at: [parameter, 0.0, 0.0], ..Self::default() }
    }

    #[inline]
    pub(crate) fn first(&self) -> f32 {
        self.at[0]
    }

    /// Mixes the blend so far, by `weight`, to the next shape of a [nest](Morph::nest) at its own
    /// `parameter`. Shapes that the morph does not have are ignored.
    #[inline]
    pub fn toward(mut self, parameter: f32, weight: f32) -> Self {
        let next = usize::from(self.nested);
        if next < self.weights.len() {
            (self.at[next + 1], self.weights[next]) = (parameter, weight);
            self.nested += 1;
        }
        self
    }
}

impl From<f32> for Parameter {
    #[inline]
    fn from(parameter: f32) -> Self {
        Self::at(parameter)
    }
}

/// A shape, or a nest of shapes, that can be blended and drawn. Clones share their data.
///
/// ```
/// use vecmorph::prelude::*;
///
/// let bar = Morph::new(Shape::from_toml("
///     [[point]]
///     at = 0
///     outline = [[0, 0], [10, 0], [10, 1], [0, 1]]
///     [[point]]
///     at = 1
///     outline = [[0, 0], [30, 0], [30, 1], [0, 1]]
/// ")?);
/// assert_eq!(bar.figure(0.25).parts[0].bounds().size().x, 15.0);
/// # Ok::<(), vecmorph::Error>(())
/// ```
#[derive(Clone)]
pub struct Morph(Arc<Shared>);

struct Shared {
    id: u64,
    shapes: Vec<Shape>,
    /// Indexed by one digit per shape: 0 if it is left out, or else [`Segment::digit`].
    plans: Box<[OnceLock<Box<Plan>>]>,
    /// All control points of a nest on one list of vertices, if any part pairs automatically.
    whole: OnceLock<Option<Plan>>,
    bounds: OnceLock<Rect>,
    spun_bounds: OnceLock<Rect>,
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
fn digits(shape: &Shape) -> usize {
    2 * shape.points.points().len()
}

impl Morph {
    /// Control points are paired when first blended, or by [`pair_all`](Self::pair_all).
    pub fn new(shape: Shape) -> Self {
        Self::of(vec![shape])
    }

    /// Reads a TOML, SVG or classic shape file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Shape::load(path).map(Self::new)
    }

    /// Reads a shape from TOML text, such as a file that is embedded with `include_str!`.
    pub fn from_toml(text: &str) -> Result<Self> {
        Shape::from_toml(text).map(Self::new)
    }

    /// SVG path data, filled white so that it can be tinted any colour.
    pub fn silhouette(path: &str) -> Result<Self> {
        Shape::filled_path(path, crate::color::Color::WHITE).map(Self::new)
    }

    /// Up to three shapes, each blended by its own parameter and then mixed in turn, as an enemy
    /// goes from close to far to its explosion. See [`Parameter::toward`].
    pub fn nest(shapes: impl IntoIterator<Item = Shape>) -> Result<Self> {
        let shapes: Vec<_> = shapes.into_iter().collect();
        if !(1..=DEPTH).contains(&shapes.len()) {
            return Err(Error::Refused(format!("a nest takes 1 to {DEPTH} shapes, not {}", shapes.len())));
        }
        if shapes.iter().map(digits).product::<usize>() > MOST_PLANS {
            let limit = MOST_PLANS >> shapes.len();
            return Err(Error::Limit(format!(
                "the nested shapes' counts of control points multiply past the limit of {limit}"
            )));
        }
        Ok(Self::of(shapes))
    }

    fn of(shapes: Vec<Shape>) -> Self {
        let plans = (0..shapes.iter().map(digits).product()).map(|_: usize| OnceLock::new()).collect();
        Self(Arc::new(Shared {
            id: unique_id(),
            shapes,
            plans,
            whole: OnceLock::new(),
            bounds: OnceLock::new(),
            spun_bounds: OnceLock::new(),
        }))
    }

    /// The shape it was made of; of a nest, the first.
    pub fn shape(&self) -> &Shape {
        &self.0.shapes[0]
    }

    /// Pairs all neighbouring control points now, so that no frame has to.
    pub fn pair_all(&self) {
        for first in 0..self.shape().points.points().len() - 1 {
            self.plan([Some(Segment { first, between: true }), None, None]);
        }
    }

    /// Refuses a shape with a filled outline that crosses itself too often to be tessellated.
    pub fn check(&self) -> Result<()> {
        let mut parts = self.0.shapes.iter().flat_map(|shape| shape.points.values()).flat_map(|figure| &figure.parts);
        if parts.any(tangle::is_too_tangled) { Err(Error::Limit(TOO_TANGLED.into())) } else { Ok(()) }
    }

    /// The blend at `parameter`, worked out on the CPU.
    pub fn figure(&self, parameter: impl Into<Parameter>) -> Figure {
        self.pose(&parameter.into()).figure()
    }

    /// The blend of control point `first` and the next, which has the same parts and vertices at
    /// every `weight`, even 0 and 1; so it shows which vertex goes where.
    ///
    /// # Panics
    /// If there is no next.
    #[doc(hidden)]
    pub fn figure_between(&self, first: usize, weight: f32) -> Figure {
        let plan = self.plan([Some(Segment { first, between: true }), None, None]);
        Pose { plan, weights: Weights::pair(weight) }.figure()
    }

    /// The spin at `parameter`, in clockwise turns per second. See [`Spin`].
    pub fn spin(&self, parameter: impl Into<Parameter>) -> f32 {
        self.pose(&parameter.into()).spin()
    }

    /// The bounds over every parameter value, with copies and with borders in shape units.
    pub fn bounds(&self) -> Rect {
        *self.0.bounds.get_or_init(|| {
            self.0.shapes.iter().map(|shape| bounds::swept(shape, false)).fold(Rect::EMPTY, Rect::union)
        })
    }

    /// The region to frame: the file's own view, or else the bounds. With `spinning`, bounds are
    /// widened to hold every angle that the shape can spin to.
    pub fn view(&self, spinning: bool) -> Rect {
        let spins = spinning && self.shape().points.values().any(|figure| figure.spin != 0.0);
        let view = self.shape().view.unwrap_or_else(|| {
            if spins { *self.0.spun_bounds.get_or_init(|| bounds::swept(self.shape(), true)) } else { self.bounds() }
        });
        match view.size().max_element() {
            0.0 => view.grown(1.0),
            _ if view.is_empty() => Rect::new(-1.0, -1.0, 2.0, 2.0),
            _ => view,
        }
    }

    /// How far borders that are measured in pixels reach past the [`bounds`](Self::bounds).
    pub fn margin_px(&self) -> f32 {
        self.0.shapes.iter().map(bounds::margin_px).fold(0.0, f32::max)
    }

    #[inline]
    pub(crate) fn id(&self) -> u64 {
        self.0.id
    }

    /// The open range of parameters around `parameter` over which one plan's weight rises evenly,
    /// and that plan. A still shape has every parameter; an anchor, an eased segment or a nest has none.
    pub(crate) fn linear_segment(&self, parameter: f32) -> Option<(Range<f32>, &Plan)> {
        let [shape] = &self.0.shapes[..] else { return None };
        let (segment, _) = Segment::of(shape.points.locate(parameter));
        let range = match &shape.points.points()[segment.points()] {
            [_] if shape.points.points().len() == 1 => f32::NEG_INFINITY..f32::INFINITY,
            [from, to] if from.ease == Ease::Linear => from.at..to.at,
            _ => return None,
        };
        Some((range, self.plan([Some(segment), None, None])))
    }

    #[inline(always)]
    pub(crate) fn pose(&self, parameter: &Parameter) -> Pose<'_> {
        // Crowds are mostly of single shapes, whose plans have long been made.
        if let [shape] = &self.0.shapes[..] {
            let (segment, weights) = Segment::of(shape.points.locate(parameter.at[0]));
            if let Some(plan) = self.0.plans[segment.digit()].get() {
                return Pose { plan, weights };
            }
        }
        self.nested_pose(parameter)
    }

    #[inline(never)]
    fn nested_pose(&self, parameter: &Parameter) -> Pose<'_> {
        let (segment, mut weights) = Segment::of(self.0.shapes[0].points.locate(parameter.at[0]));
        let mut segments = [Some(segment), None, None];
        for (depth, shape) in self.0.shapes.iter().enumerate().skip(1) {
            let (segment, own) = Segment::of(shape.points.locate(parameter.at[depth]));
            match parameter.weights[depth - 1] {
                1.0.. => (segments, weights) = ([None; DEPTH], own),
                weight if weight > 0.0 => weights = weights.then(own, weight),
                _ => continue,
            }
            segments[depth] = Some(segment);
        }
        Pose { plan: self.plan(segments), weights }
    }

    #[inline]
    fn plan(&self, segments: [Option<Segment>; DEPTH]) -> &Plan {
        let digit_of = self.0.shapes.iter().zip(segments);
        let index =
            digit_of.fold(0, |index, (shape, segment)| index * digits(shape) + segment.map_or(0, Segment::digit));
        self.0.plans[index].get_or_init(|| Box::new(self.make_plan(segments)))
    }

    #[cold]
    fn make_plan(&self, segments: [Option<Segment>; DEPTH]) -> Plan {
        let shapes = &self.0.shapes;
        let chosen = || {
            shapes
                .iter()
                .zip(segments)
                .enumerate()
                .filter_map(|(depth, (shape, segment))| Some((depth, shape, segment?)))
        };
        let blends = chosen().map(|(_, _, segment)| segment.points().count()).sum::<usize>() > 1;
        if blends && let Some(whole) = self.whole() {
            let before = |depth| shapes[..depth].iter().map(|shape: &Shape| shape.points.points().len()).sum::<usize>();
            let keys =
                chosen().flat_map(|(depth, _, segment)| segment.points().map(move |point| before(depth) + point));
            return whole.select(&keys.collect::<Vec<_>>());
        }
        let of_shape = |(_, shape, segment): (usize, &Shape, Segment)| {
            join::chain(shape.points.points()[segment.points()].iter().map(|point| Plan::still(&point.value)))
        };
        join::chain(chosen().map(of_shape))
    }

    /// Automatic pairs that were chosen segment by segment would jump whenever one shape of a nest
    /// passed an anchor, so a nest that has any is paired once, as a whole.
    fn whole(&self) -> Option<&Plan> {
        let whole = self.0.whole.get_or_init(|| {
            let figures = self.0.shapes.iter().flat_map(|shape| shape.points.values());
            let by_index = figures.clone().zip(figures.clone().skip(1)).all(|(a, b)| parts::all_by_index(a, b));
            (self.0.shapes.len() > 1 && !by_index).then(|| join::chain(figures.map(Plan::still)))
        });
        whole.as_ref()
    }
}

impl From<Shape> for Morph {
    fn from(shape: Shape) -> Self {
        Self::new(shape)
    }
}

impl std::fmt::Debug for Morph {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("Morph").field(&self.0.id).finish()
    }
}

/// The angle that one instance has spun to. Spin is a rate that is added up here, so moving the
/// parameter changes how fast a shape turns and never makes it jump.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spin {
    turns: f32,
}

impl Spin {
    /// Spins on for `seconds` at the rate that `morph` has at `parameter`.
    pub fn advance(&mut self, morph: &Morph, parameter: impl Into<Parameter>, seconds: f32) {
        self.turns = (self.turns + morph.spin(parameter) * seconds).fract();
    }

    /// Clockwise, in radians.
    pub fn angle(self) -> f32 {
        self.turns * std::f32::consts::TAU
    }
}
