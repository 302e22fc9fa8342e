//! When two moving bodies first touch.
//!
//! Borders that were apart can only meet where a vertex of one reaches an edge of the other. While
//! every vertex moves in a straight line that time is the root of a quadratic, so a turn is cut
//! into steps that are nearly straight.

use glam::DVec2;

use super::body::Body;
use super::outline::{Outline, Segment};
use crate::geom::{Affine2, Rect, Vec2};

/// In radians. A chord of this strays from its arc by 0.0003 of the radius.
const TURN_STEP: f32 = 0.05;
const MOST_STEPS: f32 = 1024.0;
/// Lets no vertex slip between two edges.
const SLACK: f64 = 1e-6;

/// The first touch of one moving body on another.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// The share of the step that has passed; 0 if they overlap at its start, or touch and press together.
    pub time: f32,
    /// Where they touch then.
    pub point: Vec2,
    /// Of unit length: the way in which the second body would push the first.
    pub normal: Vec2,
}

/// Scratch memory: the edges of each body, at the start and end of a step.
pub type Moving = [Vec<[Segment; 2]>; 2];

/// For outlines that start apart.
pub fn later_touch(bodies: [&Body; 2], outlines: [Outline; 2], moving: &mut Moving) -> Option<Impact> {
    let steps = (bodies[0].turn.abs().max(bodies[1].turn.abs()) / TURN_STEP).ceil().clamp(1.0, MOST_STEPS);
    // Seen from the second body, so that two that fly together sweep little ground.
    let moved = |side: usize, time: f32| {
        let (body, drift) = (bodies[side], (bodies[side].motion - bodies[1].motion) * time);
        Affine2::from_angle_translation(body.turn * time, body.position() + drift)
            * Affine2::from_translation(-body.position())
    };
    let reach = |[start, end]: &[Segment; 2]| Rect::around([start[0], start[1], end[0], end[1]]);
    (0..steps as u32).find_map(|step| {
        let times = [step, step + 1].map(|step| step as f32 / steps);
        let bounds = [0, 1].map(|side| {
            let (moves, edges) = (times.map(|time| moved(side, time)), &mut moving[side]);
            edges.clear();
            edges.extend(outlines[side].edges().map(|edge| moves.map(|by| edge.map(|end| by.transform_point2(end)))));
            edges.iter().map(reach).fold(Rect::EMPTY, Rect::union)
        });
        (0..2).for_each(|side| moving[side].retain(|edge| reach(edge).touches(bounds[1 - side])));
        let mut first: Option<Impact> = None;
        for own in &moving[0] {
            let area = reach(own);
            for theirs in moving[1].iter().filter(|theirs| reach(theirs).touches(area)) {
                for (vertex, edge, way) in [(own, theirs, 1.0), (theirs, own, -1.0)] {
                    let touches = (0..2).filter_map(|end| touch([vertex[0][end], vertex[1][end]], edge, way));
                    first = first.into_iter().chain(touches).min_by(|a, b| a.time.total_cmp(&b.time));
                }
            }
        }
        let first = first?;
        let time = times[0] + first.time / steps;
        Some(Impact { time, point: first.point + bodies[1].motion * time, ..first })
    })
}

/// When a vertex first lies on an edge, each given at the start and the end. The normal faces the
/// vertex if `way` is 1, and away if it is −1.
fn touch(vertex: Segment, edge: &[Segment; 2], way: f32) -> Option<Impact> {
    let relative = |to: [Vec2; 2]| [0, 1].map(|moment| to[moment].as_dvec2() - edge[moment][0].as_dvec2());
    let ([offset, offset_end], [along, along_end]) = (relative(vertex), relative([edge[0][1], edge[1][1]]));
    let (velocity, growth) = (offset_end - offset, along_end - along);
    let terms = [along.perp_dot(offset), along.perp_dot(velocity) + growth.perp_dot(offset), growth.perp_dot(velocity)];
    let at = |time: f64, normal: DVec2| {
        let (offset, along) = (offset + velocity * time, along + growth * time);
        let is_on_edge = (-SLACK..=1.0 + SLACK).contains(&(offset.dot(along) / along.length_squared()));
        let closing = velocity - growth * (offset.dot(along) / along.length_squared());
        let normal = (normal * -normal.dot(closing).signum()).normalize_or_zero().as_vec2() * way;
        ((0.0..=1.0).contains(&time) && is_on_edge).then(|| Impact {
            time: time as f32,
            point: vertex[0].lerp(vertex[1], time as f32),
            normal,
        })
    };
    if terms == [0.0; 3] {
        // It slides along the edge's own line, and meets one of its ends.
        let times = [offset, offset - along].map(|gap| -gap.dot(along) / velocity.dot(along));
        return at(times[0].min(times[1]), along);
    }
    kurbo::common::solve_quadratic(terms[0], terms[1], terms[2])
        .into_iter()
        .find_map(|time| at(time, (along + growth * time).perp()))
}
