//! Paths, and the modifiers that have been applied to them, to be worked out at any time.

use std::rc::Rc;

use super::clock::Clock;
use super::file::File;
use super::json::Json;
use super::merge::Merge;
use super::motion::Motion;
use super::numbers::Numbers;
use super::pace::{Dependence, Pace};
use super::primitives::{Knot, Primitive, contour, rounded};
use super::repeater::Repeater;
use crate::error::Result;
use crate::geom::{Affine2, Contour, Vec2};
use crate::keyframes::mix;
use crate::limits;
use crate::shape::Trim;

/// Lottie's "trim paths".
pub struct Trimmer {
    /// Start, end and offset, as shares of the length.
    pub numbers: [Numbers; 3],
}

impl Trimmer {
    pub fn at(&self, at: f32, each: bool) -> Trim {
        let [start, end, offset] = self.numbers.each_ref().map(|own| own.at(at).x);
        Trim { start: start.clamp(0.0, 1.0), end: end.clamp(0.0, 1.0), offset, each }
    }
}

enum Node {
    Primitive(Primitive),
    Moved(Rc<Motion>, Rc<Node>),
    Trimmed(Rc<Trimmer>, Rc<Node>),
    Rounded(Rc<Numbers>, Rc<Node>),
    Bloated(Rc<Numbers>, Rc<Node>),
    Repeated(Rc<Repeater>, Rc<Node>),
    Merged(Merge, Vec<Rc<Node>>),
}

/// What modifiers take as one path, though it may have several contours.
#[derive(Clone)]
pub struct Outline {
    node: Rc<Node>,
    /// A trim that comes last, which a part can do by itself.
    pub trimmer: Option<Rc<Trimmer>>,
    pub is_compound: bool,
    /// How many nodes are within each other.
    depth: usize,
}

/// An item of a list of shapes that changes the paths above it.
#[derive(Clone)]
pub enum Modifier {
    /// With whether the paths are laid end to end.
    Trim(Rc<Trimmer>, bool),
    Round(Rc<Numbers>),
    Bloat(Rc<Numbers>),
    Merge(Merge),
}

impl Modifier {
    pub fn read<'a>(clock: &Clock<'a>, kind: &str, json: Json<'a>) -> Option<Self> {
        match kind {
            "tm" => {
                let offset = Numbers::number(clock, json.get("o"), 0.0).map(|degrees| degrees / 360.0);
                let numbers =
                    [Numbers::share(clock, json.get("s"), 0.0), Numbers::share(clock, json.get("e"), 1.0), offset];
                let is_whole = numbers[0].is_always(0.0) && numbers[1].is_always(1.0);
                (!is_whole).then(|| Self::Trim(Rc::new(Trimmer { numbers }), json.get("m").integer() == Some(2)))
            }
            "rd" => Some(Self::Round(Rc::new(Numbers::number(clock, json.get("r"), 0.0)))),
            "pb" => Some(Self::Bloat(Rc::new(Numbers::share(clock, json.get("a"), 0.0)))),
            _ => Some(Self::Merge(Merge::read(clock.file, json))),
        }
    }

    pub fn apply(&self, outlines: &mut Vec<Outline>, file: &File) -> Result<()> {
        file.spend(8 * outlines.len())?;
        match self {
            _ if outlines.is_empty() => {}
            Self::Merge(merge) => *outlines = vec![Outline::merged(*merge, outlines)],
            Self::Trim(_, true) => *outlines = vec![Outline::merged(Merge::Append, outlines)],
            _ => {}
        }
        for outline in outlines {
            match self {
                Self::Trim(trimmer, _) => *outline = Outline { trimmer: Some(trimmer.clone()), ..outline.cut() },
                Self::Round(radius) => *outline = outline.cut().wrapped(|node| Node::Rounded(radius.clone(), node)),
                Self::Bloat(amount) => *outline = outline.cut().wrapped(|node| Node::Bloated(amount.clone(), node)),
                Self::Merge(_) => {}
            }
            outline.check_depth(file)?;
        }
        Ok(())
    }
}

impl From<Primitive> for Outline {
    fn from(primitive: Primitive) -> Self {
        Self { node: Rc::new(Node::Primitive(primitive)), trimmer: None, is_compound: false, depth: 0 }
    }
}

impl Outline {
    fn wrapped(self, wrap: impl FnOnce(Rc<Node>) -> Node) -> Self {
        Self { node: Rc::new(wrap(self.node)), depth: self.depth + 1, ..self }
    }

    pub fn check_depth(&self, file: &File) -> Result<()> {
        if self.depth > limits::GROUP_DEPTH {
            Err(file.past(limits::GROUP_DEPTH, "modifiers of a path"))
        } else {
            Ok(())
        }
    }

    /// With its trim done to the contours.
    pub fn cut(&self) -> Self {
        let untrimmed = Self { trimmer: None, ..self.clone() };
        match self.trimmer.clone() {
            Some(trimmer) => Self { is_compound: true, ..untrimmed.wrapped(|node| Node::Trimmed(trimmer, node)) },
            None => untrimmed,
        }
    }

    pub fn merged(merge: Merge, outlines: &[Self]) -> Self {
        if let [only] = outlines {
            return only.clone();
        }
        let depth = outlines.iter().map(|outline| outline.depth).max().unwrap_or(0) + 2;
        let node = Rc::new(Node::Merged(merge, outlines.iter().map(|outline| outline.cut().node).collect()));
        Self { node, trimmer: None, is_compound: true, depth }
    }

    pub fn moved(self, motion: &Rc<Motion>) -> Self {
        self.wrapped(|node| Node::Moved(motion.clone(), node))
    }

    pub fn repeated(&self, repeater: &Rc<Repeater>) -> Self {
        Self { is_compound: true, ..self.cut().wrapped(|node| Node::Repeated(repeater.clone(), node)) }
    }

    /// How it is merged and of what, if a merge comes last.
    pub fn operands(&self) -> Option<(Merge, Vec<Self>)> {
        let (mut node, mut motions) = (&*self.node, Vec::new());
        while let Node::Moved(motion, inner) = node {
            motions.push(motion);
            node = inner;
        }
        let (Node::Merged(merge, nodes), None) = (node, &self.trimmer) else { return None };
        let operand = |node: &Rc<Node>| {
            let node = motions.iter().rfold(node.clone(), |node, motion| Rc::new(Node::Moved(Rc::clone(motion), node)));
            Self { node, ..self.clone() }
        };
        Some((*merge, nodes.iter().map(operand).collect()))
    }

    pub fn is_same(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.node, &other.node) && self.is_trimmed_like(other)
    }

    pub fn is_trimmed_like(&self, other: &Self) -> bool {
        self.trimmer.as_ref().map(Rc::as_ptr) == other.trimmer.as_ref().map(Rc::as_ptr)
    }

    /// Leaves out the [`trimmer`](Self::trimmer), as does [`trace`](Self::trace).
    pub fn pace<'a>(&'a self, pace: &mut Pace<'a>) {
        self.node.pace(pace, Dependence::Linear);
    }

    /// Adds its contours, as they are `at` a parameter.
    pub fn trace(&self, at: f32, transform: Affine2, contours: &mut Vec<Contour>, file: &File) -> Result<()> {
        self.node.trace(at, transform, contours, file)
    }
}

impl Node {
    fn pace<'a>(&'a self, pace: &mut Pace<'a>, dependence: Dependence) {
        let curved = dependence.max(Dependence::Curved);
        match self {
            Self::Primitive(primitive) => primitive.pace(pace, dependence),
            Self::Moved(motion, node) => {
                motion.pace(pace, dependence);
                node.pace(pace, dependence);
            }
            Self::Trimmed(trimmer, node) => {
                trimmer.numbers.iter().for_each(|own| own.pace(pace, curved));
                node.pace(pace, curved);
            }
            Self::Rounded(amount, node) | Self::Bloated(amount, node) => {
                amount.pace(pace, curved);
                node.pace(pace, curved);
            }
            Self::Repeated(repeater, node) => {
                repeater.pace(pace, curved);
                node.pace(pace, dependence);
            }
            Self::Merged(merge, nodes) => {
                let dependence = if *merge == Merge::Append { dependence } else { Dependence::Erratic };
                nodes.iter().for_each(|node| node.pace(pace, dependence));
            }
        }
    }

    fn contours(&self, at: f32, file: &File) -> Result<Vec<Contour>> {
        let mut contours = Vec::new();
        self.trace(at, Affine2::IDENTITY, &mut contours, file).map(|()| contours)
    }

    fn trace(&self, at: f32, transform: Affine2, contours: &mut Vec<Contour>, file: &File) -> Result<()> {
        file.spend(1)?;
        let own = match self {
            Self::Primitive(primitive) => {
                let contour = primitive.at(at, transform);
                file.spend(4 * contour.vertices.len())?;
                contours.extend(Some(contour).filter(|contour| !contour.vertices.is_empty()));
                return Ok(());
            }
            Self::Moved(motion, node) => return node.trace(at, transform * motion.at(at), contours, file),
            Self::Repeated(repeater, node) => {
                return repeater.places(at).try_for_each(|place| node.trace(at, transform * place, contours, file));
            }
            Self::Merged(Merge::Append, nodes) => {
                return nodes.iter().try_for_each(|node| node.trace(at, transform, contours, file));
            }
            Self::Merged(merge, nodes) => {
                merge.apply(nodes.iter().map(|node| node.contours(at, file)).collect::<Result<_>>()?, file)?
            }
            Self::Trimmed(trimmer, node) => trimmer.at(at, false).apply(&node.contours(at, file)?),
            Self::Rounded(radius, node) => {
                node.contours(at, file)?.iter().map(|contour| round(contour, radius.at(at).x)).collect()
            }
            Self::Bloated(amount, node) => {
                node.contours(at, file)?.iter().map(|contour| bloat(contour, amount.at(at).x)).collect()
            }
        };
        for mut contour in own {
            file.spend(4 * contour.vertices.len())?;
            contour.transform(transform);
            contours.push(contour);
        }
        Ok(())
    }
}

/// A straight edge gives no handles.
fn knots(contour: &Contour) -> Vec<Knot> {
    let mut knots: Vec<_> = contour.vertices.iter().map(|vertex| Knot { at: vertex.at, ..Knot::default() }).collect();
    for (index, (from, to)) in contour.edges().enumerate().filter(|(_, (from, _))| !from.is_straight()) {
        let [out, into] = from.handles(to.at);
        knots[index].out = out - from.at;
        knots[(index + 1) % contour.vertices.len()].into = into - to.at;
    }
    knots
}

/// Rounds the corners that have no handles.
fn round(sharp: &Contour, radius: f32) -> Contour {
    let (knots, count) = (knots(sharp), sharp.vertices.len());
    let mut round = Vec::with_capacity(2 * count);
    for (index, knot) in knots.iter().enumerate() {
        let [back, on] = [count - 1, 1].map(|step| (knots[(index + step) % count].at - knot.at) / 2.0);
        let is_end = !sharp.closed && (index == 0 || index + 1 == count);
        if is_end || knot.into.length() > 1e-4 * back.length() || knot.out.length() > 1e-4 * on.length() {
            round.push(*knot);
        } else {
            let [back, on] = [back, on].map(|way| way.clamp_length_max(radius.max(1e-6)));
            round.extend(rounded(knot.at, back, on));
        }
    }
    contour(&round, sharp.closed, &[], Affine2::IDENTITY)
}

/// Pulls vertices towards the middle by `amount`, and pushes their handles away.
fn bloat(plain: &Contour, amount: f32) -> Contour {
    let mut knots = knots(plain);
    let middle = knots.iter().map(|knot| knot.at).sum::<Vec2>() / knots.len() as f32;
    for knot in &mut knots {
        let at = mix(knot.at, middle, amount);
        let [into, out] = [knot.into, knot.out].map(|handle| mix(knot.at + handle, middle, -amount) - at);
        *knot = Knot { at, into, out };
    }
    contour(&knots, plain.closed, &[], Affine2::IDENTITY)
}
