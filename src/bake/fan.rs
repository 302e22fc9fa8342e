//! Fills small, rounded outlines with one triangle for each edge, and no separate fringe.
//!
//! Each triangle runs from half a pixel outside its edge to a point on a short *spine* in the middle, and its
//! coverage is the distance from that edge. That is a third of the triangles of a fill with a fringe. It is right
//! where neighbouring edges are about as far from the spine, so that their distances agree where they meet.

use smallvec::SmallVec;

use super::fringe;
use super::packed::{PackedMesh, flag, role, vertex};
use crate::geom::{Rect, Vec2};
use crate::keyframes::{even_steps, mix};
use crate::outline::{KeyedPolylines, KeyedRing};

/// In mesh units. Long thin triangles cost more than they save.
const LONGEST: f32 = 256.0;
const MOST_RINGS: usize = 16;
/// The numbers of points that a spine is tried with.
const SPINES: [usize; 4] = [1, 2, 3, 5];
/// Blends at which a moving outline is looked at.
const LOOKS: usize = 5;

/// One ring, taken clockwise.
struct Fan<'a> {
    rings: &'a KeyedPolylines,
    points: SmallVec<[usize; 32]>,
    /// Each in both keys.
    spine: SmallVec<[[Vec2; 2]; 5]>,
    /// For each point, its place on the spine.
    hubs: SmallVec<[usize; 32]>,
    length: f32,
}

/// Adds fans for rings of two keys, if each can have one and none comes near another. `likeness` is the least
/// ratio between the distances of two neighbouring edges from the spine.
pub fn emit(rings: &KeyedPolylines, likeness: f32, mesh: &mut PackedMesh) -> bool {
    let bounds = |ring: &KeyedRing| {
        Rect::around(ring.points.clone().flat_map(|point| [0, 1].map(|key| rings.position(point, key))))
    };
    if rings.keys != 2 || rings.rings.len() > MOST_RINGS {
        return false;
    }
    let all: SmallVec<[Rect; MOST_RINGS]> = rings.rings.iter().map(bounds).collect();
    let is_clear = |index: usize| {
        all[index].size().max_element() <= LONGEST && !all[..index].iter().any(|other| other.touches(all[index]))
    };
    let fans =
        rings.rings.iter().enumerate().map(|(index, ring)| is_clear(index).then(|| Fan::new(rings, ring, likeness))?);
    fans.collect::<Option<SmallVec<[Fan; 2]>>>().map(|fans| fans.iter().for_each(|fan| fan.emit(mesh))).is_some()
}

impl<'a> Fan<'a> {
    fn new(rings: &'a KeyedPolylines, ring: &KeyedRing, likeness: f32) -> Option<Self> {
        let (at, points) =
            (|point| rings.blended(point, 0.5), Some(ring.points.clone()).filter(|points| points.len() > 4)?);
        let first = at(points.start);
        let area =
            points.clone().map(|point| 0.5 * (at(point) - first).perp_dot(at(ring.after(point)) - first)).sum::<f32>();
        let farthest = |from: Vec2| {
            points.clone().max_by(|a, b| at(*a).distance_squared(from).total_cmp(&at(*b).distance_squared(from)))
        };
        let head = farthest(first)?;
        let tail = farthest(at(head))?;
        let length = at(head).distance(at(tail));
        let mut fan =
            Self { rings, points: points.clone().collect(), spine: SmallVec::new(), hubs: SmallVec::new(), length };
        if area < 0.0 {
            fan.points.reverse();
        }
        let is_still = points.clone().all(|point| rings.position(point, 0) == rings.position(point, 1));
        let looks = || even_steps(if is_still { 1 } else { LOOKS });
        looks().all(|weight| fan.turns_once(weight)).then_some(())?;

        let share = |point| at(ring.before(point)).distance(at(ring.after(point)));
        let total: f32 = points.clone().map(share).sum();
        let middles = [0, 1]
            .map(|key| points.clone().map(|point| rings.position(point, key) * (share(point) / total)).sum::<Vec2>());
        // As in an ellipse of that area, the spine stops about half a width short of each end.
        let reach = (1.0 - area.abs() / (length * length)).max(0.0);
        let fits = SPINES.into_iter().any(|count| {
            let place = |step: usize| (step as f32 - 0.5 * (count - 1) as f32) / (count - 1).max(1) as f32;
            let hub = |step| [0, 1].map(|key| middles[key] + rings.edge(head, tail, key) * reach * place(step));
            fan.spine = (0..count).map(hub).collect();
            let away = |point, step: usize| at(point).distance_squared(fan.spine[step][0].midpoint(fan.spine[step][1]));
            let nearest =
                |point: &usize| (0..count).min_by(|a, b| away(*point, *a).total_cmp(&away(*point, *b))).unwrap_or(0);
            fan.hubs = fan.points.iter().map(nearest).collect();
            looks().all(|weight| fan.is_sound(weight, likeness))
        });
        fits.then_some(fan)
    }

    fn corner(&self, index: usize, weight: f32) -> Vec2 {
        self.rings.blended(self.points[index % self.points.len()], weight)
    }

    fn edge(&self, index: usize, weight: f32) -> Vec2 {
        self.corner(index + 1, weight) - self.corner(index, weight)
    }

    fn hub(&self, index: usize, weight: f32) -> Vec2 {
        let [from, to] = self.spine[self.hubs[index % self.hubs.len()]];
        mix(from, to, weight)
    }

    /// How far inside an edge its hub is.
    fn depth(&self, index: usize, weight: f32) -> f32 {
        self.edge(index, weight).normalize_or_zero().perp_dot(self.hub(index, weight) - self.corner(index, weight))
    }

    /// Whether the outline goes round just once, with no corner much sharper than a right angle.
    fn turns_once(&self, weight: f32) -> bool {
        let turns = (0..self.points.len()).map(|index| {
            let [a, b] = [index, index + 1].map(|index| self.edge(index, weight).normalize());
            let passes = i32::from(a.y < 0.0 && b.y >= 0.0 && a.perp_dot(b) > 0.0)
                - i32::from(a.y >= 0.0 && b.y < 0.0 && a.perp_dot(b) < 0.0);
            (a.dot(b) > -0.2).then_some(passes)
        });
        turns.sum::<Option<i32>>() == Some(1)
    }

    /// Whether the triangles are upright and leave no gap along the spine, and their distances agree.
    fn is_sound(&self, weight: f32, likeness: f32) -> bool {
        (0..self.points.len()).all(|index| {
            let [own, next] = [index, index + 1].map(|index| self.depth(index, weight));
            let (corner, hub) = (self.corner(index + 1, weight), self.hub(index, weight));
            let is_joined = match self.hubs[index].abs_diff(self.hubs[(index + 1) % self.hubs.len()]) {
                0 => true,
                steps => steps == 1 && (corner - hub).perp_dot(self.hub(index + 1, weight) - hub) > 0.0,
            };
            is_joined && own > 0.0 && own.min(next) + 0.5 >= likeness * (own.max(next) + 0.5)
        })
    }

    fn emit(&self, mesh: &mut PackedMesh) {
        let (count, mut first) = (self.points.len(), [0; 2]);
        let thinnest = |weight| (0..count).map(|index| self.depth(index, weight)).fold(f32::MAX, f32::min);
        let measures = [0.0, 0.5, 1.0].map(|weight| [thinnest(weight); 2]);
        for index in 0..count {
            let [before, point, after] = [count - 1, 0, 1].map(|step| self.points[(index + step) % count]);
            let shorter = self.edge(index + count - 1, 0.5).length().min(self.edge(index, 0.5).length());
            let (hub, detail) = (self.spine[self.hubs[index]], fringe::detail(measures, self.length, shorter));
            let pair = [false, true].map(|is_hub| {
                let (corner, own) = (mesh.next_corner(), |key| self.rings.position(point, key));
                mesh.push_vectors(|key| if is_hub { hub[key] } else { own(key) });
                mesh.push_vectors(|key| if is_hub { hub[key] - own(key) } else { self.rings.edge(before, point, key) });
                mesh.push_vectors(|key| self.rings.edge(point, after, key));
                mesh.texels.push(detail);
                if is_hub { vertex(corner, role::INNER) | flag::SPINE } else { vertex(corner, role::OUTER) }
            });
            if index == 0 {
                first = pair;
                mesh.begin(pair[0], pair[1]);
            } else {
                pair.into_iter().for_each(|own| mesh.push(own));
            }
        }
        first.into_iter().for_each(|own| mesh.push(own));
    }
}
