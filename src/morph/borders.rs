//! A plan's collision borders: its own contours, flattened alike in every key.

use std::array::from_fn;
use std::sync::Arc;

use glam::Vec3;

use super::track::Track;
use crate::geom::{Mat2, Rect, Vec2, polygon};
use crate::keyframes::{Weights, mix};
use crate::outline::{Blends, KeyedPolylines, Mesh};
use crate::shape::FillRule;

/// Curves are flattened as if the shape were drawn with this radius, which keeps chords within 0.1% of it.
const RADIUS_PX: f32 = 60.0;

/// Two indices of points.
pub type Edge = [u32; 2];

/// A blend of up to two keys is measured in this many intervals.
const INTERVALS: usize = 32;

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
    circles: Vec<Vec3>,
    /// For each interval of a blend of up to two keys: the radii about the blended centre of a circle that holds it,
    /// and of one that is all inside it.
    radii: Vec<[f32; 2]>,
}

impl Borders {
    /// Of `tracks` with so many `keys`, which fit within `radius`.
    pub fn new(tracks: &[Arc<Track>], keys: usize, radius: f32) -> Self {
        let mut builder = Builder { keys: vec![Vec::new(); keys], borders: Self::default() };
        let has_outline = tracks.iter().any(|track| track.mesh().is_none() && track.vertices > 0);
        for track in tracks {
            match track.mesh() {
                None => builder.add_outline(track, radius),
                Some(mesh) if !has_outline => builder.add_mesh(track, mesh),
                Some(_) => {}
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
        let borders = Self {
            count: keys[0].len(),
            circles: keys.iter().map(|points| circle(points.iter().copied())).collect(),
            is_one_region: matches!(&borders.regions[..], [(loops, _)] if *loops == borders.edges),
            points: keys.concat(),
            ..borders
        };
        let intervals = [0, 1, INTERVALS].get(keys.len()).filter(|_| borders.count > 0).copied().unwrap_or(0);
        Self { radii: (0..intervals).map(|index| borders.measure(index, intervals)).collect(), ..borders }
    }

    fn measure(&self, interval: usize, intervals: usize) -> [f32; 2] {
        let last = self.circles.len() - 1;
        let way =
            |point: usize| [0, last].map(|key| self.points[key * self.count + point] - self.circles[key].truncate());
        let at =
            |point: usize, share: f32| mix(way(point)[0], way(point)[1], (interval as f32 + share) / intervals as f32);
        let most =
            |length: &dyn Fn(usize) -> Vec2| (0..self.count).map(|point| length(point).length()).fold(0.0, f32::max);
        let outer = most(&|point| at(point, 0.0)).max(most(&|point| at(point, 1.0)));
        let clearance = |(edges, rule): &(Vec<Edge>, FillRule)| {
            let edges = edges.iter().map(|edge| edge.map(|end| at(end as usize, 0.5)));
            let is_inside = rule.covers(edges.clone().map(|[from, to]| polygon::crossing(from, to, Vec2::ZERO)).sum());
            let gaps = edges.map(|[from, to]| polygon::nearest_on_segment(Vec2::ZERO, from, to).length());
            is_inside.then(|| gaps.fold(f32::MAX, f32::min))
        };
        // No edge comes nearer within the interval than its ends can travel.
        let travel = most(&|point| at(point, 0.5) - at(point, 0.0));
        [outer, self.regions.iter().filter_map(clearance).fold(0.0, f32::max) - travel]
    }

    /// The centre of one blend, the radius of a circle that holds it, and that of one that is all inside it.
    /// The first is NaN if there are no borders, and the second 0 or less if there is no such circle.
    #[inline(always)]
    pub fn circles(&self, weights: &Weights) -> (Vec2, [f32; 2]) {
        let circle = weights.blend(|key| self.circles[key]);
        let interval = ((weights.second() * INTERVALS as f32) as usize).min(INTERVALS - 1);
        let unmeasured = || [if self.count == 0 { f32::NAN } else { circle.z }, 0.0];
        (circle.truncate(), self.radii.get(interval).copied().unwrap_or_else(unmeasured))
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

    fn add_outline(&mut self, track: &Track, radius: f32) {
        // With so few significant bits, round coordinates come back from pixels exactly.
        let scale = f32::from_bits(((RADIUS_PX / radius.max(1e-20)).to_bits() + 0xffff) & !0xffff);
        let (mut lines, offset) = (KeyedPolylines::default(), self.len());
        lines.flatten(&track.keys, None, Blends::All, scale, Mat2::IDENTITY);
        for (key, points) in self.keys.iter_mut().enumerate() {
            points.extend((0..lines.len()).map(|point| lines.position(point, key) / scale));
        }
        let (style, mut loops) = (&track.first().style, Vec::new());
        for ring in &lines.rings {
            let edges = ring.points.clone().map(|point| [point, ring.after(point)].map(|end| offset + end as u32));
            // A lone point is an edge of no length.
            let count = (ring.points.len() - usize::from(!ring.closed)).max(1);
            self.add_border(edges.clone().take(count));
            if ring.closed || style.fill.is_some() {
                loops.extend(edges);
            }
        }
        self.borders.regions.extend((!loops.is_empty()).then_some((loops, style.fill_rule)));
    }

    fn add_mesh(&mut self, track: &Track, mesh: &Mesh) {
        // The point that each vertex of the part is welded into.
        let mut welded = vec![None; track.vertices];
        for (source, first) in mesh.sources.iter().zip(&mesh.edges.vertices) {
            welded[*source] = Some(*welded[*first as usize].get_or_insert_with(|| {
                let places = track.keys.iter().map(|key| key.contours[0].vertices[*first as usize].at);
                self.keys.iter_mut().zip(places).for_each(|(points, at)| points.push(at));
                self.len() - 1
            }));
        }
        let around = |ring: &[usize]| -> Vec<Edge> {
            let points = ring.iter().filter_map(|vertex| welded[*vertex]);
            points.clone().zip(points.cycle().skip(1)).map(Edge::from).collect()
        };
        mesh.boundary.iter().for_each(|ring| self.add_border(around(ring)));
        // Each is a region of its own, since one that turns over would cancel those under it.
        self.borders.regions.extend(mesh.sources.chunks(3).map(|triangle| (around(triangle), FillRule::NonZero)));
    }

    fn add_border(&mut self, edges: impl IntoIterator<Item = Edge>) {
        self.borders.starts.push(self.borders.edges.len());
        self.borders.edges.extend(edges);
    }
}
