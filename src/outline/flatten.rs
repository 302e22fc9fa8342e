//! A part's contours as straight edges, with the same vertices in every key.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::lanes::LANES;
use super::mesh::Mesh;
use super::polylines::Polylines;
use crate::color::Color;
use crate::geom::{Mat2, Vec2, Vertex, polygon::nearest_on_segment};
use crate::keyframes::{Weights, mix};
use crate::shape::{Paint, Part, Style, Units};

/// How far a chord may lie from its curve, in pixels.
const FLATNESS: f32 = 0.06;
/// Bounds the cost of dropping vertices.
const LONGEST_RUN: usize = 40;
/// Curves are flattened more coarsely rather than into more points than this.
const MOST_POINTS: usize = 400_000;

/// Which blends of a part's keys some geometry is for.
#[derive(Clone, Copy)]
pub enum Blends {
    /// Just this one.
    One(Weights),
    /// Any of them.
    All,
}

/// Which vertices may be dropped: those within `distance` of the edge that replaces them, for all
/// of `weights`.
pub struct Tolerance {
    pub distance: f32,
    /// Nor further than this share of that edge's length, so that a small shape keeps its form.
    pub share: f32,
    pub weights: Range<f32>,
    /// Whether the vertices that stay are moved, so that edges run through the middle of what they
    /// replace. Chords alone would shrink every curve.
    pub is_centered: bool,
}

impl Tolerance {
    pub const USUAL: Self = Self { distance: 0.03, share: 0.1, weights: 0.0..1.0, is_centered: false };
    /// For a fill between two keys, whose every vertex costs meshes as well as triangles. Its edge lies
    /// within a quarter of a pixel of a curve, and on it on average.
    pub const MOVING: Self = Self { distance: 0.35, share: 0.25, weights: 0.0..1.0, is_centered: true };
    pub const MOVING_BORDER: Self = Self { distance: 0.2, share: 0.1, ..Self::MOVING };
}

#[derive(Clone)]
pub struct KeyedRing {
    pub points: Range<usize>,
    pub closed: bool,
    pub width_scales: [f32; Weights::MOST],
}

impl KeyedRing {
    #[inline]
    pub fn after(&self, point: usize) -> usize {
        if point + 1 == self.points.end { self.points.start } else { point + 1 }
    }

    #[inline]
    pub fn before(&self, point: usize) -> usize {
        (if point == self.points.start { self.points.end } else { point }) - 1
    }
}

/// Rings of points, each of which has a position and a colour in every key.
#[derive(Default)]
pub struct KeyedPolylines {
    /// Always even: a last key with no partner is repeated.
    pub keys: usize,
    pub rings: Vec<KeyedRing>,
    /// Whether the border's colours or width vary along the rings.
    pub tinted: bool,
    /// `keys` entries for each point.
    positions: Vec<Vec2>,
    colors: Vec<Color>,
    /// For each point that stays and each key: the area that its outgoing edge cuts off, along that edge's normal.
    cuts: Vec<Vec2>,
    spare: Vec<Vec2>,
    /// The ring that has a point at each place, or `None` for several.
    owners: FxHashMap<[u32; 2], Option<usize>>,
}

impl KeyedPolylines {
    pub fn reset(&mut self, keys: usize, tinted: bool) {
        (self.keys, self.tinted) = (keys, tinted);
        self.rings.clear();
        self.positions.clear();
        self.colors.clear();
    }

    pub fn reserve(&mut self, points: usize) {
        self.positions.reserve(points * self.keys);
        self.colors.reserve(points * self.keys);
    }

    pub fn len(&self) -> usize {
        self.positions.len() / self.keys
    }

    #[inline]
    pub fn position(&self, point: usize, key: usize) -> Vec2 {
        self.positions[point * self.keys + key]
    }

    /// The border's colour.
    pub fn color(&self, point: usize, key: usize) -> Color {
        self.colors[point * self.keys + key]
    }

    /// A point between the first two keys.
    #[inline]
    pub fn blended(&self, point: usize, weight: f32) -> Vec2 {
        mix(self.position(point, 0), self.position(point, 1), weight)
    }

    #[inline]
    pub fn edge(&self, from: usize, to: usize, key: usize) -> Vec2 {
        self.position(to, key) - self.position(from, key)
    }

    #[inline]
    pub fn push(&mut self, in_key: impl Fn(usize) -> (Vec2, Color)) {
        for key in 0..self.keys {
            let (position, color) = in_key(key);
            self.positions.push(position);
            self.colors.push(color);
        }
    }

    /// Makes a ring of the points pushed since the last one, if there are any.
    pub fn end_ring(&mut self, closed: bool, width_scales: [f32; Weights::MOST]) {
        let points = self.rings.last().map_or(0, |ring| ring.points.end)..self.len();
        if !points.is_empty() {
            self.rings.push(KeyedRing { points, closed, width_scales });
        }
    }

    /// Replaces it with the outline of a part, taken to pixels by `scale` and then by `distortion`, which
    /// stretches nothing by more than 1. The outline of triangles is the boundary of their `mesh`.
    pub fn flatten(&mut self, keys: &[Part], mesh: Option<&Mesh>, blends: Blends, scale: f32, distortion: Mat2) {
        let colored = keys[0].style.border == Some(Paint::PerVertex);
        let distinct = if let Blends::One(_) = blends { 1 } else { keys.len() };
        self.reset(distinct.next_multiple_of(2), colored);
        let vertices = |contour, index| {
            let mut vertices = [Vertex::default(); Weights::MOST];
            (0..distinct).for_each(|key| vertices[key] = blends.vertex(keys, key, contour, index));
            vertices
        };
        let push = |rings: &mut Self, from: &[Vertex], to: &[Vertex], step: usize, steps: usize| {
            let (along, rest) = (step as f32 / steps as f32, (steps - step) as f32 / steps as f32);
            rings.push(|key| {
                let (from, to) = (&from[key.min(distinct - 1)], &to[key.min(distinct - 1)]);
                let stays = step == 0 || from.at == to.at && from.is_straight();
                let position = if stays { from.at } else { from.point_on_edge(to.at, along, rest) };
                (distortion * position * scale, if colored { mix(from.border, to.border, along) } else { Color::WHITE })
            });
        };
        let end_ring = |rings: &mut Self, contour, closed| {
            let width_scales = std::array::from_fn(|key| blends.width_scale(keys, key, contour));
            rings.tinted |= width_scales != [1.0; Weights::MOST] && distinct > 1;
            rings.end_ring(closed, width_scales);
        };
        if let Some(mesh) = mesh {
            for ring in &mesh.boundary {
                ring.iter().map(|index| vertices(0, *index)).for_each(|vertex| push(self, &vertex, &vertex, 0, 1));
                end_ring(self, 0, true);
            }
            return;
        }
        let contours = keys[0].contours.iter().enumerate();
        let mut tolerance = FLATNESS / scale;
        let half_width = |key: &Part| {
            let Style { border, stroke, .. } = &key.style;
            border.as_ref().map_or(0.0, |_| 0.5 * stroke.width / if stroke.units == Units::Px { scale } else { 1.0 })
        };
        let half_width = keys.iter().map(half_width).fold(f32::MIN_POSITIVE, f32::max);
        let steps = |vertex: &Vertex, tolerance: f32| {
            // A border that is far wider than a curve magnifies every corner of it.
            let size = 4.0 * vertex.handle_offsets[0].length().max(vertex.handle_offsets[1].length());
            vertex.steps(tolerance * (size / half_width).clamp(1e-9, 1.0))
        };
        let steps_of = |from: &[Vertex], tolerance| {
            from[..distinct].iter().map(|vertex| steps(vertex, tolerance)).max().unwrap_or(1)
        };
        if keys[0].vertex_count() * 4096 > MOST_POINTS {
            let all = contours
                .clone()
                .flat_map(|(contour, shape)| (0..shape.vertices.len()).map(move |index| (contour, index)));
            let added: usize = all.map(|(contour, index)| steps_of(&vertices(contour, index), tolerance) - 1).sum();
            tolerance *= (added as f32 / MOST_POINTS as f32).max(1.0).powi(2);
        }
        for (contour, shape) in contours {
            let count = shape.vertices.len();
            let mut to = vertices(contour, 0);
            for index in 0..count {
                let from = std::mem::replace(&mut to, vertices(contour, (index + 1) % count));
                let steps = if index + 1 == count && !shape.closed { 1 } else { steps_of(&from, tolerance) };
                (0..steps).for_each(|step| push(self, &from, &to, step, steps));
            }
            end_ring(self, contour, shape.closed);
        }
    }

    /// Replaces its two keys with their blends at the ends of `range`.
    pub fn narrow(&mut self, range: &Range<f32>) {
        fn ends<T: Copy>(keys: &mut [T], range: &Range<f32>, mix: impl Fn(T, T, f32) -> T) {
            // Exact on the anchors, where edges of no length must stay so.
            let blends = [range.start, range.end]
                .map(|weight| if weight == 1.0 { keys[1] } else { mix(keys[0], keys[1], weight) });
            keys[..2].copy_from_slice(&blends);
        }
        self.positions.chunks_exact_mut(2).for_each(|keys| ends(keys, range, mix));
        self.colors.chunks_exact_mut(2).for_each(|keys| ends(keys, range, mix));
        self.rings.iter_mut().for_each(|ring| ends(&mut ring.width_scales, range, mix));
    }

    /// Copies one key to `lines`, with its colours if `colored`.
    pub fn copy_key(&self, key: usize, colored: bool, lines: &mut Polylines) {
        lines.clear();
        lines.points.reserve(self.len() + 2 * self.rings.len() + 2 * LANES);
        for ring in &self.rings {
            lines.points.extend(ring.points.clone().map(|point| self.position(point, key)));
            if colored {
                lines.colors.extend(ring.points.clone().map(|point| self.color(point, key)));
            }
            lines.end_ring(ring.closed, ring.width_scales[key]);
        }
        lines.finish();
    }

    /// Replaces it with `lines`, which stay still, faded to `opacity`.
    pub fn set_still(&mut self, lines: &Polylines, opacity: f32) {
        self.reset(2, !lines.colors.is_empty() || opacity < 1.0);
        for ring in &lines.rings {
            for point in ring.points.clone() {
                self.push(|_| (lines.points[point], lines.color(point).unwrap_or(Color::WHITE).faded(opacity)));
            }
            self.end_ring(ring.closed, [ring.width_scale; Weights::MOST]);
        }
    }

    /// Drops vertices that make no visible difference in any blend. Those that several rings share
    /// stay, or the seam between the rings could open.
    pub fn simplify(&mut self, tolerance: &Tolerance) {
        let colored = self.colors.iter().any(|color| *color != Color::WHITE);
        self.owners.clear();
        for index in (0..self.rings.len()).filter(|_| self.rings.len() > 1) {
            for point in self.rings[index].points.clone() {
                let owner = self.owners.entry(self.place(point)).or_insert(Some(index));
                *owner = owner.filter(|owner| *owner == index);
            }
        }
        let (keys, mut kept) = (self.keys, 0);
        self.cuts.clear();
        for index in 0..self.rings.len() {
            let KeyedRing { points, closed, .. } = self.rings[index].clone();
            let start = kept;
            let mut run = points.start;
            for point in points.clone() {
                // Earlier points have moved down the list, so the ring's first is now at `start`.
                let next = if point + 1 == points.end { start } else { point + 1 };
                let droppable = kept > start && (closed || next != start) && {
                    let same = |other| (0..keys).all(|key| self.position(point, key) == self.position(other, key));

                    same(next)
                        || !colored
                            && point - run < LONGEST_RUN
                            && !self.is_shared(point)
                            && (run..=point).all(|skipped| {
                                let neighbours = [
                                    if skipped > run { skipped - 1 } else { kept - 1 },
                                    if skipped < point { skipped + 1 } else { next },
                                ];
                                self.is_on_edge(skipped, neighbours, [kept - 1, next], tolerance)
                            })
                };
                if !droppable {
                    if tolerance.is_centered && kept > start {
                        self.add_cut(kept - 1, run..point, point);
                    }
                    self.positions.copy_within(point * keys..(point + 1) * keys, kept * keys);
                    self.colors.copy_within(point * keys..(point + 1) * keys, kept * keys);
                    (kept, run) = (kept + 1, point + 1);
                }
            }
            self.rings[index].points = start..kept;
            if tolerance.is_centered {
                self.add_cut(kept - 1, run..points.end, if closed { start } else { kept - 1 });
            }
        }
        self.positions.truncate(kept * keys);
        self.colors.truncate(kept * keys);
        if tolerance.is_centered {
            self.center();
        }
    }

    fn add_cut(&mut self, from: usize, dropped: Range<usize>, to: usize) {
        for key in 0..self.keys {
            let path = dropped.clone().chain([to]).map(|point| self.edge(from, point, key));
            let area: f32 = path.clone().zip(path.skip(1)).map(|(a, b)| 0.5 * b.perp_dot(a)).sum();
            self.cuts.push(self.edge(from, to, key).normalize_or_zero().perp() * area);
        }
    }

    /// Moves each vertex to give back what its two edges cut off.
    fn center(&mut self) {
        let mut moved = std::mem::take(&mut self.spare);
        moved.clone_from(&self.positions);
        for ring in &self.rings {
            let inner = ring
                .points
                .clone()
                .filter(|point| ring.closed || ring.before(*point) < *point && *point < ring.after(*point));
            for (point, key) in inner
                .filter(|point| !self.is_shared(*point))
                .flat_map(|point| (0..self.keys).map(move |key| (point, key)))
            {
                let (before, after) = (ring.before(point), ring.after(point));
                let length = self.edge(before, point, key).length() + self.edge(point, after, key).length();
                let cut = self.cuts[before * self.keys + key] + self.cuts[point * self.keys + key];
                moved[point * self.keys + key] += cut / length.max(1e-9);
            }
        }
        self.spare = std::mem::replace(&mut self.positions, moved);
    }

    /// Tells a point from those that are elsewhere in the first two keys.
    fn place(&self, point: usize) -> [u32; 2] {
        (self.position(point, 0) + self.position(point, 1) + 0.0).to_array().map(f32::to_bits)
    }

    fn is_shared(&self, point: usize) -> bool {
        self.owners.get(&self.place(point)).is_some_and(Option::is_none)
    }

    fn is_on_edge(&self, point: usize, neighbours: [usize; 2], [from, to]: [usize; 2], tolerance: &Tolerance) -> bool {
        let near = |at: &dyn Fn(usize) -> Vec2| {
            // A step across the edge may be the whole width of something thin.
            let chord = at(to) - at(from);
            let steps = [at(point) - at(neighbours[0]), at(neighbours[1]) - at(point)];
            let is_across = |step: Vec2| step.dot(chord) < step.perp_dot(chord).abs() - 0.01 * chord.length();
            let distance = if tolerance.is_centered && steps.into_iter().any(is_across) {
                Tolerance::USUAL.distance
            } else {
                tolerance.distance
            };
            let allowed = distance.powi(2).min(tolerance.share.powi(2) * chord.length_squared());
            at(point).distance_squared(nearest_on_segment(at(point), at(from), at(to))) <= allowed
        };
        let Range { start, end } = tolerance.weights;
        let between = |a, b, weight| near(&|point| mix(self.position(point, a), self.position(point, b), weight));
        (1..self.keys)
            .all(|b| (0..b).all(|a| [start, end, start.midpoint(end)].into_iter().all(|weight| between(a, b, weight))))
    }
}

impl Blends {
    /// A vertex in one key of the geometry, which for a single blend is that blend itself.
    #[inline]
    pub fn vertex(&self, keys: &[Part], key: usize, contour: usize, index: usize) -> Vertex {
        match self {
            Self::One(weights) => weights.blend(|key| keys[key].contours[contour].vertices[index]),
            Self::All => keys[key.min(keys.len() - 1)].contours[contour].vertices[index],
        }
    }

    fn width_scale(&self, keys: &[Part], key: usize, contour: usize) -> f32 {
        match self {
            Self::One(weights) => weights.blend(|key| keys[key].contours[contour].width_scale),
            Self::All => keys[key.min(keys.len() - 1)].contours[contour].width_scale,
        }
    }
}
