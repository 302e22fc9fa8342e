//! The work that every contestant is given: instances of a few shapes, each at its own parameter.

use vecmorph::geom::Vertex;
use vecmorph::prelude::*;
use vecmorph::shape::{Copies, Figure, FillRule, Gradient, Paint, Part, PartKind};

use super::cast::Cast;

pub const SIZE: [u32; 2] = [1280, 720];
/// Frames in which each parameter goes there and back.
pub const PERIOD: u32 = 60;
pub const MITER_LIMIT: f32 = 4.0;
pub const BACKGROUND: [u8; 4] = [16, 18, 32, 255];

/// A value in each of the figures that are blended: two, or three for a nest.
type Keys<T> = [T; 3];

/// Each takes one point, but a curve three and a close none.
#[derive(Clone, Copy, PartialEq)]
pub enum Verb {
    Move,
    Line,
    Curve,
    Close,
}

/// One part of a shape, with its vertices already paired for the peers.
pub struct Piece {
    pub verbs: Vec<Verb>,
    pub points: Vec<Keys<Vec2>>,
    /// For each point of a part that is triangles.
    shades: Vec<Keys<Color>>,
    pub fill: Keys<Color>,
    pub border: Keys<Color>,
    width_px: Keys<f32>,
    rule: FillRule,
}

pub struct Kind {
    pub morph: Morph,
    /// Of a nest: the parameter of each of its shapes, which stay as they are.
    identity: Option<f32>,
    /// The pieces in each of some equal stretches of the parameter. The peers blend in straight lines within one.
    stretches: Vec<Vec<Piece>>,
    copies: Keys<Copies>,
}

pub struct Member {
    pub kind: usize,
    pub transform: Affine2,
    /// From 0 to 2.
    pub phase: f32,
}

pub struct Swarm {
    pub name: String,
    pub kinds: Vec<Kind>,
    pub members: Vec<Member>,
    /// If it has one, that takes the place of the kinds.
    pub cast: Option<Cast>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Clip {
    #[default]
    None,
    /// The path limits the marks that follow.
    Start,
    End,
}

/// One blended part in pixels, for the peers, which need new geometry every frame.
#[derive(Default)]
pub struct Mark<'a> {
    /// None for triangles.
    pub verbs: &'a [Verb],
    pub points: &'a [Vec2],
    pub shades: &'a [[u8; 4]],
    pub fill: Option<([u8; 4], FillRule)>,
    pub border: Option<([u8; 4], f32)>,
    /// What the fill truly is, and its transform to pixels.
    pub gradient: Option<(&'a Gradient, Affine2)>,
    /// Whether its joins and caps are.
    pub is_round: bool,
    pub clip: Clip,
}

impl Mark<'_> {
    /// Each verb with its points.
    pub fn steps(&self) -> impl Iterator<Item = (Verb, &[Vec2])> {
        let mut rest = self.points;
        self.verbs.iter().map(move |verb| {
            let own;
            (own, rest) = rest.split_at([1, 1, 3, 0][*verb as usize]);
            (*verb, own)
        })
    }
}

impl Piece {
    pub fn new(parts: Keys<&Part>) -> Self {
        // A peer has one colour for a whole border.
        let color = |paint: fn(&Part) -> &Option<Paint>| {
            parts.map(|part| match paint(part) {
                Some(Paint::Solid(color)) => color.faded(part.style.opacity),
                Some(_) => {
                    part.vertices().fold(Color::TRANSPARENT, |sum, vertex| sum + vertex.border)
                        * (part.vertex_count().max(1) as f32).recip()
                }
                None => Color::TRANSPARENT,
            })
        };
        let (mut verbs, mut points, mut shades) = (Vec::new(), Vec::new(), Vec::new());
        for (index, contour) in parts[0].contours.iter().enumerate() {
            let count = contour.vertices.len();
            let vertex = |at: usize| -> Keys<Vertex> { parts.map(|part| part.contours[index].vertices[at % count]) };
            if parts[0].kind == PartKind::Triangles {
                points.extend((0..count).map(|at| vertex(at).map(|vertex| vertex.at)));
                shades.extend((0..count).map(|at| vertex(at).map(|vertex| vertex.fill)));
            } else if count > 0 {
                verbs.push(Verb::Move);
                points.push(vertex(0).map(|vertex| vertex.at));
                for (at, from, to) in (0..contour.edges().len()).map(|at| (at, vertex(at), vertex(at + 1))) {
                    if !from.iter().all(Vertex::is_straight) {
                        verbs.push(Verb::Curve);
                        points.extend([0, 1].map(|handle| [0, 1, 2].map(|key| from[key].handles(to[key].at)[handle])));
                    } else if at + 1 < count {
                        verbs.push(Verb::Line);
                    } else {
                        continue;
                    }
                    points.push(to.map(|vertex| vertex.at));
                }
                verbs.extend(contour.closed.then_some(Verb::Close));
            }
        }
        let (fill, border) = (color(|part| &part.style.fill), color(|part| &part.style.border));
        let (width_px, rule) = (parts.map(|part| part.style.stroke.width), parts[0].style.fill_rule);
        Self { verbs, points, shades, fill, border, width_px, rule }
    }
}

impl Kind {
    /// A shape of two control points, whose vertices move in straight lines.
    pub fn new(morph: Morph) -> Self {
        Self::in_stretches(morph, 1)
    }

    /// A shape of two control points, whose parts may turn or fade on their way.
    pub fn in_stretches(morph: Morph, count: u8) -> Self {
        let keys =
            |first| [first, first + 1, first + 1].map(|key| morph.figure_between(0, f32::from(key) / f32::from(count)));
        Self::of((0..count).map(keys).collect(), morph, None)
    }

    /// A nest of three shapes.
    pub fn nested(morph: Morph, identity: f32) -> Self {
        // Just short of each shape alone, where all three still have the same vertices.
        let (little, most) = (1e-5, 1.0 - 1e-5);
        let keys =
            [[little, little], [most, little], [little, most]].map(|weights| morph.figure(nest(identity, weights)));
        Self::of(vec![keys], morph, Some(identity))
    }

    fn of(stretches: Vec<Keys<Figure>>, morph: Morph, identity: Option<f32>) -> Self {
        let pieces = |keys: &Keys<Figure>| {
            (0..keys[0].parts.len()).map(|index| Piece::new(keys.each_ref().map(|key| &key.parts[index]))).collect()
        };
        let copies = stretches[0].each_ref().map(|key| key.copies);
        Self { morph, identity, stretches: stretches.iter().map(pieces).collect(), copies }
    }

    #[inline]
    pub fn parameter(&self, at: f32) -> Parameter {
        self.identity.map_or(at.into(), |identity| nest(identity, nest_weights(at)))
    }
}

fn nest(identity: f32, [far, exploded]: [f32; 2]) -> Parameter {
    Parameter::at(identity).toward(identity, far).toward(identity, exploded)
}

fn nest_weights(at: f32) -> [f32; 2] {
    [0.05 + 0.9 * at, 0.3 - 0.25 * at]
}

impl Member {
    #[inline]
    pub fn at(&self, frame: u32) -> f32 {
        let phase = self.phase + (frame % PERIOD) as f32 / (PERIOD / 2) as f32;
        (if phase < 2.0 { phase - 1.0 } else { phase - 3.0 }).abs()
    }
}

impl Swarm {
    /// Whether it has triangles with a colour at each corner, which only lyon can match.
    pub fn is_shaded(&self) -> bool {
        self.kinds.iter().flat_map(|kind| &kind.stretches[0]).any(|piece| !piece.shades.is_empty())
    }

    pub fn has_curves(&self) -> bool {
        self.cast.is_some()
            || self.kinds.iter().flat_map(|kind| &kind.stretches[0]).any(|piece| piece.verbs.contains(&Verb::Curve))
    }

    pub fn marks(&self, frame: u32, mut draw: impl FnMut(&Mark)) {
        let (mut points, mut shades) = (Vec::new(), Vec::new());
        for (index, member) in self.members.iter().enumerate() {
            if let Some(cast) = &self.cast {
                cast.marks(index, frame, member.transform, &mut points, &mut draw);
                continue;
            }
            let (kind, at) = (&self.kinds[member.kind], member.at(frame));
            let along = at * kind.stretches.len() as f32;
            let stretch = (along as usize).min(kind.stretches.len() - 1);
            let [second, third] =
                if kind.identity.is_some() { nest_weights(at) } else { [along - stretch as f32, 0.0] };
            let weights = [(1.0 - second) * (1.0 - third), second * (1.0 - third), third];
            macro_rules! blend {
                ($keys:expr) => {
                    $keys[0] * weights[0] + $keys[1] * weights[1] + $keys[2] * weights[2]
                };
            }
            let [count, scale, spread] =
                [0, 1, 2].map(|field| blend!(kind.copies.map(|own| [own.count, own.scale, own.spread][field])));
            for (placement, opacity) in (Copies { count, scale, spread }).placements() {
                let (transform, bytes) = (member.transform * placement, |color: Color| color.faded(opacity).to_bytes());
                for piece in &kind.stretches[stretch] {
                    points.clear();
                    points.extend(piece.points.iter().map(|keys| transform.transform_point2(blend!(keys))));
                    shades.clear();
                    shades.extend(piece.shades.iter().map(|keys| bytes(blend!(keys))));
                    let shown =
                        |keys: Keys<Color>| Some(bytes(blend!(keys))).filter(|color| color[3] > 0 && shades.is_empty());
                    let (fill, border) = (
                        shown(piece.fill).zip(Some(piece.rule)),
                        shown(piece.border).zip(Some(blend!(piece.width_px))),
                    );
                    draw(&Mark {
                        verbs: &piece.verbs,
                        points: &points,
                        shades: &shades,
                        fill,
                        border,
                        ..Mark::default()
                    });
                }
            }
        }
    }

    /// As [`marks`](Self::marks), with each triangle as a path of its mean colour.
    pub fn paths(&self, frame: u32, mut draw: impl FnMut(&Mark)) {
        self.marks(frame, |mark| {
            if mark.shades.is_empty() {
                draw(mark);
            }
            for (points, shades) in mark.points.chunks(3).zip(mark.shades.chunks(3)) {
                let mean = [0, 1, 2, 3]
                    .map(|channel| (shades.iter().map(|shade| u32::from(shade[channel])).sum::<u32>() / 3) as u8);
                let verbs = &[Verb::Move, Verb::Line, Verb::Line, Verb::Close];
                draw(&Mark { verbs, points, fill: Some((mean, FillRule::NonZero)), ..Mark::default() });
            }
        });
    }
}
