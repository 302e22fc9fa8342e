//! When two moving bodies first touch.
//!
//! Borders that were apart can only meet where a vertex of one reaches an edge of the other. While
//! every vertex moves in a straight line that time is the root of a quadratic, so a turn is cut
//! into steps that are nearly straight, and so is a morph.

use glam::DVec2;

use super::body::Body;
use super::outline::{Outline, Segment};
use crate::geom::{Affine2, Rect, Vec2};

/// In radians. A chord of this strays from its arc by 0.0003 of the radius.
const TURN_STEP: f32 = 0.05;
const MOST_STEPS: f32 = 1024.0;
/// The most that a vertex of a morph may stray from a straight line, as a share of its body's size.
const STRAYING: f32 = 3e-4;
/// A morph's step is halved at most this often, to get straight lines or to find where its vertices change.
const MOST_HALVINGS: u32 = 9;
/// Lets no vertex slip between two edges.
const SLACK: f64 = 1e-6;

/// The first touch of one moving body on another.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact<'a> {
    /// The share of the step that has passed; 0 if they overlap at its start, or touch and press together.
    pub time: f32,
    /// Where they touch then.
    pub point: Vec2,
    /// Of unit length: the way in which the second body would push the first.
    pub normal: Vec2,
    /// How far the first body's border moves against the second's there, in a whole step.
    pub velocity: Vec2,
    /// The first body's group that touches.
    pub group: Option<&'a str>,
    /// The second's.
    pub other_group: Option<&'a str>,
}

/// An impact, with each group as its place in the rig.
#[derive(Clone, Copy)]
pub struct Touch {
    pub time: f32,
    pub point: Vec2,
    pub normal: Vec2,
    pub named: [Option<usize>; 2],
}

/// Scratch memory: the edges of each body at the start and end of a step, with their groups.
pub type Moving = [Vec<([Segment; 2], Option<usize>)>; 2];

/// For bodies that start apart.
pub fn later_touch(bodies: [&Body; 2], moving: &mut Moving) -> Option<Touch> {
    let turns = (bodies[0].turn.abs().max(bodies[1].turn.abs()) / TURN_STEP).ceil().clamp(1.0, MOST_STEPS);
    let steps = turns.max(bodies[0].morph_steps()).max(bodies[1].morph_steps());
    let mut spans = (0..steps as u32).map(|step| [step, step + 1].map(|step| step as f32 / steps));
    if bodies.iter().any(|body| body.is_morphing()) {
        return spans.find_map(|times| morphing_touch(bodies, times, MOST_HALVINGS, moving));
    }
    bodies[0].with_outline(|own| {
        bodies[1]
            .with_outline(|theirs| spans.find_map(|times| touch_within(bodies, times, [[own; 2], [theirs; 2]], moving)))
    })
}

/// Lends a body's outlines at two times of its morph.
pub fn with_ends<T>(body: &Body, [from, to]: [f32; 2], query: impl FnOnce([Outline; 2]) -> T) -> T {
    body.morphed(from, |start| {
        start.with_outline(|start| body.morphed(to, |end| end.with_outline(|end| query([start, end]))))
    })
}

/// Whether each vertex of a morph goes straight from one end to the other, at an even pace.
fn is_straight(body: &Body, [from, to]: [f32; 2], [start, end]: [Outline; 2]) -> bool {
    let is_between = |middle: Outline| {
        let most = STRAYING * middle.bounds().size().max_element();
        let mut ways = start.points.iter().zip(end.points).zip(middle.points);
        start.corresponds(middle) && ways.all(|((start, end), middle)| start.midpoint(*end).abs_diff_eq(*middle, most))
    };
    !body.is_morphing()
        || start.corresponds(end) && body.morphed(from.midpoint(to), |body| body.with_outline(is_between))
}

fn morphing_touch(bodies: [&Body; 2], times: [f32; 2], halvings: u32, moving: &mut Moving) -> Option<Touch> {
    let mut search = |ends: [[Outline; 2]; 2]| {
        if (0..2).all(|side| is_straight(bodies[side], times, ends[side])) {
            return Some(touch_within(bodies, times, ends, moving));
        }
        // An outline whose vertices change, as at an anchor, keeps its form for this instant.
        let held = ends.map(|[start, end]| [start, if start.corresponds(end) { end } else { start }]);
        (halvings == 0).then(|| touch_within(bodies, times, held, moving).or_else(|| sudden_touch(bodies, times[1])))
    };
    with_ends(bodies[0], times, |own| with_ends(bodies[1], times, |theirs| search([own, theirs]))).unwrap_or_else(
        || {
            let halves = [[times[0], times[0].midpoint(times[1])], [times[0].midpoint(times[1]), times[1]]];
            halves.into_iter().find_map(|times| morphing_touch(bodies, times, halvings - 1, moving))
        },
    )
}

/// Finds what has appeared within the other body, as a group does on coming into its range.
fn sudden_touch(bodies: [&Body; 2], time: f32) -> Option<Touch> {
    bodies[0]
        .morphed(time, |own| bodies[1].morphed(time, |other| own.moved(time).overlap_with(&other.moved(time))))
        .map(|(touch, _)| Touch { time, ..touch })
}

/// `ends` has each body's outline at both `times`, morphed but not yet moved.
fn touch_within(bodies: [&Body; 2], times: [f32; 2], ends: [[Outline; 2]; 2], moving: &mut Moving) -> Option<Touch> {
    // Seen from the second body, so that two that fly together sweep little ground.
    let moved = |side: usize, time: f32| {
        let (body, drift) = (bodies[side], (bodies[side].motion - bodies[1].motion) * time);
        Affine2::from_angle_translation(body.turn * time, body.position() + drift)
            * Affine2::from_translation(-body.position())
    };
    let reach = |[start, end]: &[Segment; 2]| Rect::around([start[0], start[1], end[0], end[1]]);
    let bounds = [0, 1].map(|side| {
        let (moves, edges) = (times.map(|time| moved(side, time)), &mut moving[side]);
        let place = |edge: Segment, moment: usize| edge.map(|end| moves[moment].transform_point2(end));
        edges.clear();
        for ((named, start), (_, end)) in ends[side][0].groups().rev().zip(ends[side][1].groups().rev()) {
            edges.extend(start.edges().zip(end.edges()).map(|(start, end)| ([place(start, 0), place(end, 1)], named)));
        }
        edges.iter().map(|(edge, _)| reach(edge)).fold(Rect::EMPTY, Rect::union)
    });
    (0..2).for_each(|side| moving[side].retain(|(edge, _)| reach(edge).touches(bounds[1 - side])));
    let mut first: Option<Touch> = None;
    for (own, own_named) in &moving[0] {
        let area = reach(own);
        for (theirs, their_named) in moving[1].iter().filter(|(theirs, _)| reach(theirs).touches(area)) {
            for (vertex, edge, way) in [(own, theirs, 1.0), (theirs, own, -1.0)] {
                let touches = (0..2).filter_map(|end| touch([vertex[0][end], vertex[1][end]], edge, way));
                let touches = touches.map(|touch| Touch { named: [*own_named, *their_named], ..touch });
                first = first.into_iter().chain(touches).min_by(|a, b| a.time.total_cmp(&b.time));
            }
        }
    }
    let first = first?;
    let time = times[0] + first.time * (times[1] - times[0]);
    Some(Touch { time, point: first.point + bodies[1].motion * time, ..first })
}

/// When a vertex first lies on an edge, each given at the start and the end. The normal faces the
/// vertex if `way` is 1, and away if it is −1.
fn touch(vertex: Segment, edge: &[Segment; 2], way: f32) -> Option<Touch> {
    let relative = |to: [Vec2; 2]| [0, 1].map(|moment| to[moment].as_dvec2() - edge[moment][0].as_dvec2());
    let ([offset, offset_end], [along, along_end]) = (relative(vertex), relative([edge[0][1], edge[1][1]]));
    let (velocity, growth) = (offset_end - offset, along_end - along);
    let terms = [along.perp_dot(offset), along.perp_dot(velocity) + growth.perp_dot(offset), growth.perp_dot(velocity)];
    let at = |time: f64, normal: DVec2| {
        let (offset, along) = (offset + velocity * time, along + growth * time);
        let is_on_edge = (-SLACK..=1.0 + SLACK).contains(&(offset.dot(along) / along.length_squared()));
        let closing = velocity - growth * (offset.dot(along) / along.length_squared());
        let normal = (normal * -normal.dot(closing).signum()).normalize_or_zero().as_vec2() * way;
        ((0.0..=1.0).contains(&time) && is_on_edge).then(|| Touch {
            named: [None; 2],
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
