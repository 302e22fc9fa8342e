//! The collision race: all overlapping pairs among outlines that move and morph every frame. An
//! outline that is wholly inside another counts.

use std::collections::BTreeSet;
use std::f32::consts::TAU;
use std::time::Instant;

use parry2d::bounding_volume::{Aabb, BoundingVolume};
use parry2d::math::{Pose, Vector};
use parry2d::partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace};
use parry2d::shape::Polyline;
use parry2d::utils::{point_in_poly2d, segments_intersection2d};
use vecmorph::prelude::*;

use crate::{Args, Row, median, milliseconds};

const VERTICES: usize = 16;
/// A pair that is this close to just touching, as a share of the field's side, is left to rounding.
const GRAZING: f32 = 1e-6;

struct Mover {
    kind: usize,
    start: Vec2,
    velocity: Vec2,
    radius: f32,
    heading: Vec2,
    phase: f32,
}

struct Field {
    /// Each vertex at the two anchors.
    kinds: Vec<[[Vec2; 2]; VERTICES]>,
    morphs: Vec<Morph>,
    movers: Vec<Mover>,
    side: f32,
}

impl Field {
    /// Mixed radii run from 1 to 100, with the same area in each doubling of size.
    fn new(count: usize, is_mixed: bool) -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        let mut vertex = |index: usize| {
            [0; 2].map(|_| Vec2::from_angle(TAU * index as f32 / VERTICES as f32) * (0.5 + 0.5 * random.f32()))
        };
        let kinds: Vec<[_; VERTICES]> = (0..8).map(|_| std::array::from_fn(&mut vertex)).collect();
        let morph = |kind: &[[Vec2; 2]; VERTICES]| {
            let point =
                |at: usize| format!("[[point]]\nat = {at}\noutline = {:?}\n", kind.map(|ends| ends[at].to_array()));
            Morph::new(Shape::from_toml(&(point(0) + &point(1))).expect("the shape is valid"))
        };
        let radii: Vec<_> =
            (0..count).map(|_| if is_mixed { (1e-4 + random.f32()).sqrt().recip() } else { 1.0 }).collect();
        // Their bounding circles would cover a quarter of the field.
        let side = (radii.iter().map(|radius| 2.0 * TAU * radius * radius).sum::<f32>()).sqrt();
        let mover = |radius| Mover {
            kind: random.usize(..kinds.len()),
            start: vec2(random.f32(), random.f32()) * side,
            velocity: Vec2::from_angle(random.f32() * TAU) * 0.1,
            radius,
            heading: Vec2::from_angle(random.f32() * TAU),
            phase: random.f32(),
        };
        Self { morphs: kinds.iter().map(morph).collect(), movers: radii.into_iter().map(mover).collect(), kinds, side }
    }
}

impl Mover {
    #[inline]
    fn at(&self, frame: u32) -> (Affine2, f32) {
        let (axis, phase) = (self.heading * self.radius, self.phase + frame as f32 / 128.0);
        (Affine2::from_cols(axis, axis.perp(), self.start + self.velocity * frame as f32), (phase - 1.0).abs())
    }

    #[inline]
    fn body<'a>(&self, field: &'a Field, frame: u32) -> Body<'a> {
        let (transform, parameter) = self.at(frame);
        Body::new(&field.morphs[self.kind]).transform(transform).morph(parameter)
    }
}

/// parry has no morphing shape, so there are several ways to use it. Each is timed, and the best counts.
#[derive(Default)]
struct Parry {
    refits: bool,
    builds_polylines: bool,
    bvh: Bvh,
    workspace: BvhWorkspace,
    outlines: Vec<[Vector; VERTICES]>,
    boxes: Vec<Aabb>,
    pairs: Vec<[usize; 2]>,
}

impl Parry {
    fn run(&mut self, field: &Field, frame: u32) {
        self.outlines.clear();
        self.outlines.extend(field.movers.iter().map(|mover| {
            let (transform, parameter) = mover.at(frame);
            field.kinds[mover.kind]
                .map(|[from, to]| transform.transform_point2(from + (to - from) * parameter).to_array().into())
        }));
        self.boxes.clear();
        self.boxes.extend(self.outlines.iter().map(|outline| Aabb::from_points(outline.iter().copied())));
        if self.refits && frame > 0 {
            (0..)
                .zip(&self.boxes)
                .for_each(|(index, bounds)| _ = self.bvh.insert_or_update_partially(*bounds, index, 0.0));
            self.bvh.refit(&mut self.workspace);
        } else {
            self.bvh = Bvh::from_leaves(BvhBuildStrategy::Binned, &self.boxes);
        }
        self.pairs.clear();
        let Self { outlines, boxes, pairs, builds_polylines, .. } = self;
        self.bvh.traverse_bvtt_single_tree::<false>(&mut self.workspace, &mut |a, b| {
            let (a, b) = (a.min(b) as usize, a.max(b) as usize);
            let near = |own: usize, other: usize| {
                let (outline, reach) = (&outlines[own], boxes[other]);
                let edges = (0..VERTICES).map(|index| (outline[index], outline[(index + 1) % VERTICES]));
                edges.filter(move |(from, to)| Aabb::new(from.min(*to), from.max(*to)).intersects(&reach))
            };
            let crosses = if *builds_polylines {
                let line = |own: usize| {
                    Polyline::new(outlines[own].iter().cycle().take(VERTICES + 1).copied().collect(), None)
                };
                let gap = parry2d::query::intersection_test(&Pose::IDENTITY, &line(a), &Pose::IDENTITY, &line(b));
                gap.is_ok_and(|outcome| outcome.intersecting)
            } else {
                let (mut theirs, mut count) = ([(Vector::ZERO, Vector::ZERO); VERTICES], 0);
                near(b, a).for_each(|edge| (theirs[count], count) = (edge, count + 1));
                near(a, b).any(|(p, q)| {
                    theirs[..count].iter().any(|(r, s)| segments_intersection2d(p, q, *r, *s, 0.0).is_some())
                })
            };
            let holds = |outer: usize, inner: usize| {
                boxes[outer].contains(&boxes[inner]) && point_in_poly2d(outlines[inner][0], &outlines[outer])
            };
            if crosses || holds(a, b) || holds(b, a) {
                pairs.push([a, b]);
            }
        });
    }
}

/// Whether some vertex of one lies on the other's border, to within rounding.
fn grazes(bodies: [Body; 2], tolerance: f32) -> bool {
    let mut is_close = false;
    for (own, other) in [(0, 1), (1, 0)] {
        bodies[own].for_each_edge(|from, _| {
            is_close |= bodies[other].nearest_point(from).is_some_and(|nearest| nearest.distance(from) < tolerance)
        });
    }
    is_close
}

pub fn race(args: &Args) -> Vec<Row> {
    let mut rows = Vec::new();
    let counts = if args.quick { &[10_000][..] } else { &[1_000, 10_000, 100_000] };
    for (count, is_mixed) in counts.iter().flat_map(|count| [(*count, false), (*count, true)]) {
        let (field, mut broadphase, mut bodies) = (Field::new(count, is_mixed), Broadphase::new(), Vec::new());
        let ways = [
            ("refitted tree, segments", true, false),
            ("rebuilt tree, segments", false, false),
            ("refitted tree, polylines", true, true),
        ];
        let mut parries = ways.map(|(name, refits, builds_polylines)| {
            (name, Parry { refits, builds_polylines, ..Parry::default() }, Vec::new())
        });
        let (mut times, mut found, mut disputed, mut unexplained) = (Vec::new(), 0, 0, 0);
        for frame in 0..41 {
            let start = Instant::now();
            bodies.clear();
            bodies.extend(field.movers.iter().map(|mover| mover.body(&field, frame)));
            let pairs = broadphase.pairs(&bodies);
            times.push(milliseconds(start));
            found += pairs.len();
            for (_, parry, times) in parries.iter_mut().filter(|_| args.wants("parry")) {
                let start = Instant::now();
                parry.run(&field, frame);
                times.push(milliseconds(start));
            }
            let (ours, theirs): (BTreeSet<_>, BTreeSet<_>) =
                (pairs.iter().collect(), parries[0].1.pairs.iter().collect());
            for pair in ours.symmetric_difference(&theirs).filter(|_| args.wants("parry")) {
                disputed += 1;
                unexplained += usize::from(!grazes(pair.map(|index| bodies[index]), GRAZING * field.side));
            }
        }
        let case = format!("{}-{count}", if is_mixed { "mixed" } else { "equal" });
        let note = format!("{} pairs a frame", found / times.len());
        rows.push(Row {
            case: case.clone(),
            contestant: "vecmorph",
            ms: median(times.into_iter()),
            note,
            ..Row::default()
        });
        let timed = parries
            .iter()
            .filter(|_| args.wants("parry"))
            .map(|(name, _, times)| (name, median(times.iter().copied())));
        if let Some((name, ms)) = timed.clone().min_by(|a, b| a.1.total_cmp(&b.1)) {
            let (_, with_polylines) = timed.last().unwrap_or((name, ms));
            let note = format!(
                "{name} (with its own polylines {with_polylines:.2} ms); of {found} pairs, {disputed} disputed, {unexplained} of them not by rounding"
            );
            rows.push(Row { case, contestant: "parry", ms, wrong: unexplained > 0, note, ..Row::default() });
        }
    }
    rows
}
