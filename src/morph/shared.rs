//! A shape that is ready to be blended and drawn.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::leaf::Leaf;
use super::line::digits;
use super::parameter::{DEPTH, Parameter};
use super::plan::Mix;
use super::rig::Rig;
use super::skeleton::Skeleton;
use super::tangle::TOO_TANGLED;
use super::track::unique_id;
use super::{bounds, paired, tangle};
use crate::error::{Error, Result};
use crate::geom::Rect;
use crate::keyframes::Weights;
use crate::shape::{Figure, Shape};

/// Bounds the table of plans, which has an entry for each way of picking a segment of each shape.
const MOST_PLANS: usize = 1 << 18;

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
    rig: OnceLock<Rig>,
    paired: OnceLock<Box<Shape>>,
    bounds: OnceLock<Rect>,
    spun_bounds: OnceLock<Rect>,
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
        if shapes.iter().map(|shape| digits(&shape.points)).product::<usize>() > MOST_PLANS {
            let limit = MOST_PLANS >> shapes.len();
            return Err(Error::Limit(format!(
                "the nested shapes' counts of control points multiply past the limit of {limit}"
            )));
        }
        Ok(Self::of(shapes))
    }

    fn of(shapes: Vec<Shape>) -> Self {
        Self(Arc::new(Shared {
            id: unique_id(),
            shapes,
            rig: OnceLock::new(),
            paired: OnceLock::new(),
            bounds: OnceLock::new(),
            spun_bounds: OnceLock::new(),
        }))
    }

    /// The shape it was made of; of a nest, the first.
    pub fn shape(&self) -> &Shape {
        &self.0.shapes[0]
    }

    /// The same morph with its pairing written out: wherever parts or vertices had to be matched, each
    /// segment is one or more groups with a `range`, whose figures have one structure and pair by index.
    /// Turns are those groups' rotations. Of a nest, it is the first shape's.
    pub fn paired(&self) -> &Shape {
        self.0.paired.get_or_init(|| Box::new(paired::shape(self.shape(), self.rig())))
    }

    /// Whether it has neighbouring control points whose pairing is left to their geometry, with no pins.
    pub fn pairs_automatically(&self) -> bool {
        paired::is_automatic(self.shape())
    }

    /// Pairs all neighbouring control points now, so that no frame has to.
    pub fn pair_all(&self) {
        self.rig().own.pair_all();
        self.rig().nodes.iter().flat_map(|node| &node.leaf).for_each(Leaf::pair_all);
    }

    /// Refuses a shape with a filled outline that crosses itself too often to be tessellated.
    pub fn check(&self) -> Result<()> {
        let mut parts = self.0.shapes.iter().flat_map(Shape::figures).flat_map(|figure| &figure.parts);
        if parts.any(tangle::is_too_tangled) { Err(Error::Limit(TOO_TANGLED.into())) } else { Ok(()) }
    }

    /// The blend at `parameter`, worked out on the CPU, with any other parameters at their defaults. Groups
    /// give the parts that can be seen, with their transforms, opacity and copies applied, but not their clips.
    pub fn figure(&self, parameter: impl Into<Parameter>) -> Figure {
        let (parameter, mut skeleton) = (parameter.into(), Skeleton::default());
        skeleton.start(self.rig(), parameter.first(), None);
        skeleton.figure(self.rig(), &parameter)
    }

    /// The blend of control point `first` and the next, which has the same parts and vertices at
    /// every `weight`, even 0 and 1; so it shows which vertex goes where.
    ///
    /// # Panics
    /// If there is no next.
    #[doc(hidden)]
    pub fn figure_between(&self, first: usize, weight: f32) -> Figure {
        Mix { plan: self.rig().own.between(first), weights: Weights::pair(weight) }.figure()
    }

    /// The spin at `parameter`, in clockwise turns per second. See [`Spin`].
    pub fn spin(&self, parameter: impl Into<Parameter>) -> f32 {
        self.pose(&parameter.into()).spin()
    }

    /// The bounds over every parameter value, with copies and with borders in shape units.
    pub fn bounds(&self) -> Rect {
        *self.0.bounds.get_or_init(|| bounds::of_rig(self.rig(), false))
    }

    pub(crate) fn has_materials(&self) -> bool {
        self.rig().has_materials
    }

    /// Of the node at `place` and its descendants, in its own coordinates, along its own parameter.
    pub(crate) fn group_bounds(&self, place: usize) -> Rect {
        bounds::of_group(self.rig(), place)
    }

    /// The region to frame: the file's own view, or else the bounds. With `spinning`, bounds are
    /// widened to hold every angle that the shape can spin to.
    pub fn view(&self, spinning: bool) -> Rect {
        let spins = spinning && self.shape().points.values().any(|figure| figure.spin != 0.0);
        let view = self.shape().view.unwrap_or_else(|| {
            if spins { *self.0.spun_bounds.get_or_init(|| bounds::of_rig(self.rig(), true)) } else { self.bounds() }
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

    /// Its groups, which are made ready when they are first asked for.
    #[inline(always)]
    pub(crate) fn rig(&self) -> &Rig {
        self.0.rig.get_or_init(|| self.make_rig())
    }

    #[cold]
    fn make_rig(&self) -> Rig {
        Rig::new(self.shape(), self.0.shapes[1..].iter().map(|shape| shape.points.clone()).collect())
    }

    /// The blend of its own control points, without its groups.
    #[inline(always)]
    pub(crate) fn pose(&self, parameter: &Parameter) -> Mix<'_> {
        self.rig().own.mix(parameter)
    }

    /// How many stretches of `t` it takes to follow its motion.
    pub(crate) fn segments(&self) -> usize {
        let rig = self.rig();
        (rig.own.shapes[0].points().len() - 1).max(if rig.nodes.is_empty() { 0 } else { 4 })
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
