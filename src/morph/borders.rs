//! A plan's collision borders: its own contours, flattened alike in every key.

use std::array::from_fn;

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::plan::{Plan, Track};
use crate::geom::{Rect, Vec2};
use crate::keyframes::Weights;
use crate::shape::FillRule;

/// How far a chord may lie from its curve, as a share of the shape's radius.
const FLATNESS: f32 = 1e-3;

/// Two indices of points.
pub type Edge = [u32; 2];

pub const LANES: usize = 16;
/// Edges of one border, by coordinate: the x and y of their starts, and then of their ends.
pub type EdgeGroup = [[f32; LANES]; 4];

#[derive(Default)]
pub struct Borders {
    /// All points of the first key, then all of the next, and so on.
    pub points: Vec<Vec2>,
    /// In each key.
    pub count: usize,
    pub edges: Vec<Edge>,
    /// The first edge of each border. The edges of one border are joined.
    pub starts: Vec<usize>,
    /// The same edges in groups, each in every key and with a circle around it. A short one is
    /// filled up with edges of no length.
    pub groups: Vec<(EdgeGroup, Vec3)>,
    /// Whether each group starts a border.
    pub group_is_first: Vec<bool>,
    /// The inside is the union of these, each given by the loops around it.
    pub regions: Vec<(Vec<Edge>, FillRule)>,
    /// Whether there is one region, whose loops are the borders.
    pub is_one_region: bool,
    /// The centre and radius of a circle around each key.
    pub circles: Vec<Vec3>,
}

impl Borders {
    pub fn new(plan: &Plan) -> Self {
        let mut builder = Builder { keys: vec![Vec::new(); plan.motions.len()], borders: Self::default() };
        let has_outline = plan.tracks.iter().any(|track| !track.mesh().is_some() && track.vertices > 0);
        for track in &plan.tracks {
            match track.mesh().is_some() {
                false => builder.add_outline(track, FLATNESS * plan.extent.radius),
                true if !has_outline => builder.add_mesh(track),
                true => {}
            }
        }
        let Builder { keys, mut borders } = builder;
        for (start, end) in borders.starts.iter().zip(borders.starts.iter().skip(1).chain([&borders.edges.len()])) {
            for (index, edges) in borders.edges[*start..*end].chunks(LANES).enumerate() {
                let end = |lane: usize, end: usize| edges.get(lane).map_or(edges[0][0], |edge| edge[end]) as usize;
                let group = |points: &Vec<Vec2>| {
                    let ends = edges.iter().flatten().map(|end| points[*end as usize]);
                    (from_fn(|row| from_fn(|lane| points[end(lane, row / 2)][row % 2])), circle(ends))
                };
                borders.groups.extend(keys.iter().map(group));
                borders.group_is_first.push(index == 0);
            }
        }
        Self {
            count: keys[0].len(),
            circles: keys.iter().map(|points| circle(points.iter().copied())).collect(),
            is_one_region: matches!(&borders.regions[..], [(loops, _)] if *loops == borders.edges),
            points: keys.concat(),
            ..borders
        }
    }

    /// The points of one blend.
    #[inline]
    pub fn blend(&self, weights: &Weights, points: &mut Vec<Vec2>) {
        let (start, first) = (points.len(), &self.points[..self.count]);
        points.extend_from_slice(first);
        for (key, share) in weights.shares().iter().enumerate().skip(1) {
            for ((point, own), first) in points[start..].iter_mut().zip(&self.points[key * self.count..]).zip(first) {
                *point += (*own - *first) * *share;
            }
        }
    }
}

fn circle(points: impl Iterator<Item = Vec2> + Clone) -> Vec3 {
    let center =
        Some(Rect::around(points.clone())).filter(|bounds| !bounds.is_empty()).map_or(Vec2::ZERO, Rect::center);
    center.extend(points.map(|point| point.distance(center)).fold(0.0, f32::max))
}

struct Builder {
    keys: Vec<Vec<Vec2>>,
    borders: Borders,
}

impl Builder {
    fn len(&self) -> u32 {
        self.keys[0].len() as u32
    }

    fn add_outline(&mut self, track: &Track, tolerance: f32) {
        let (style, mut loops) = (&track.first().style, Vec::new());
        for (index, contour) in track.first().contours.iter().enumerate() {
            let (first, count) = (self.len(), contour.vertices.len());
            for vertex in 0..count {
                let ends = |key: usize| {
                    [vertex, (vertex + 1) % count].map(|end| track.keys[key].contours[index].vertices[end])
                };
                let is_last = vertex + 1 == count && !contour.closed;
                let steps = (0..track.keys.len())
                    .map(|key| ends(key)[0].steps(tolerance))
                    .max()
                    .filter(|_| !is_last)
                    .unwrap_or(1);
                for (key, points) in self.keys.iter_mut().enumerate() {
                    let ([from, to], shares) = (ends(key), (0..steps).map(|step| step as f32 / steps as f32));
                    points.extend(shares.map(|along| from.point_on_edge(to.at, along, 1.0 - along)));
                }
            }
            let last = self.len() - 1;
            let open = (first..last).map(|point| [point, point + 1]);
            self.borders.starts.push(self.borders.edges.len());
            self.borders.edges.extend(open.clone().chain((contour.closed || first == last).then_some([last, first])));
            if contour.closed || style.fill.is_some() {
                loops.extend(open.chain([[last, first]]));
            }
        }
        self.borders.regions.extend((!loops.is_empty()).then_some((loops, style.fill_rule)));
    }

    fn add_mesh(&mut self, track: &Track) {
        let (mut welded, mut uses) = (FxHashMap::default(), FxHashMap::<Edge, u32>::default());
        let first_region = self.borders.regions.len();
        for triangle in 0..track.vertices / 3 {
            let [a, b, c] = [0, 1, 2].map(|corner| {
                let places = track.keys.iter().map(|key| key.contours[0].vertices[3 * triangle + corner].at);
                let bits: Vec<_> = places.clone().map(|at| (at + 0.0).to_array().map(f32::to_bits)).collect();
                *welded.entry(bits).or_insert_with(|| {
                    self.keys.iter_mut().zip(places).for_each(|(points, at)| points.push(at));
                    self.keys[0].len() as u32 - 1
                })
            });
            let sides = vec![[a, b], [b, c], [c, a]];
            sides.iter().for_each(|[from, to]| *uses.entry([*from.min(to), *from.max(to)]).or_default() += 1);
            self.borders.regions.push((sides, FillRule::NonZero));
        }
        let Borders { edges, starts, regions, .. } = &mut self.borders;
        for (sides, _) in &regions[first_region..] {
            let before = edges.len();
            edges.extend(sides.iter().filter(|[from, to]| uses[&[*from.min(to), *from.max(to)]] == 1));
            starts.extend((edges.len() > before).then_some(before));
        }
    }
}
