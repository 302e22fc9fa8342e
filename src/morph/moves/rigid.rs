//! Tests whether one drawing is another, turned or flipped.

use std::f32::consts::{PI, TAU};

use super::ink::{self, Ink};
use super::piece::Rigid;
use super::stretches;
use crate::geom::{Affine2, Mat2, Vec2, vec2};
use crate::morph::auto::{Mirror, Trace};
use crate::morph::turn::Turn;

/// The highest rotational symmetry whose angle can be found.
const ORDERS: usize = 12;
/// How far any point, and the mean point, may be from the other drawing.
const MOST_GAP: f32 = 0.035;
const MOST_MEAN_GAP: f32 = 0.01;
/// A mean gap within this is only rounding.
const EXACT: f32 = 0.003;
/// The edges of each drawing that are compared to find a shift.
const MOST_EDGES: usize = 400;

/// What turning leaves alone, and what it only turns.
struct Moments {
    center: Vec2,
    radius: f32,
    /// The mean over the line of r·e^(ikφ), for k from 1, with r in radii.
    waves: [Vec2; ORDERS],
}

impl Moments {
    fn of(ink: &Ink) -> Self {
        let steps: Vec<_> = (0..ink.traces.len()).flat_map(|trace| ink.steps(trace, ink.length / 150.0)).collect();
        let mean = |value: &dyn Fn(Vec2) -> Vec2| {
            steps.iter().map(|step| value(step.at) * step.size).sum::<Vec2>() / ink.length as f32
        };
        let center = mean(&|at| at);
        let radius = mean(&|at| (at - center).powf(2.0)).element_sum().sqrt();
        let mut waves = [Vec2::ZERO; ORDERS];
        for step in &steps {
            let mut wave = (step.at - center) * step.size / (radius * ink.length as f32);
            let turn = wave.normalize_or_zero();
            // The first order would be zero about the centre, so it is weighted further outward.
            waves[0] += wave * (step.at.distance(center) / radius);
            for sum in &mut waves[1..] {
                wave = wave.rotate(turn);
                *sum += wave;
            }
        }
        Self { center, radius, waves }
    }
}

#[derive(Clone, Copy)]
struct Fit {
    map: Affine2,
    angle: f32,
    gap: f32,
}

/// The mean gap between the drawings once `map` has moved the first, if that is small.
fn gap(inks: &[Ink; 2], map: Affine2, reach: f32) -> Option<f32> {
    let gaps = [(0, map), (1, map.inverse())].into_iter().flat_map(|(side, map)| {
        inks[side].samples(48).map(move |point| Some(inks[1 - side].nearest(map.transform_point2(point), reach)?.size))
    });
    let (sum, count) = gaps.into_iter().try_fold((0.0, 0.0), |(sum, count), gap| Some((sum + gap?, count + 1.0)))?;
    Some(sum / count)
}

/// The angles at which the first drawing, once `flip` has reversed an axis or not, might lie on the second.
fn angles(moments: &[Moments; 2], flip: Vec2) -> impl Iterator<Item = f32> {
    let strength =
        |order: &usize| moments[0].waves[*order].length() * moments[1].waves[*order].length() / (*order + 1) as f32;
    let order = (0..ORDERS).max_by(|a, b| strength(a).total_cmp(&strength(b))).unwrap_or(0);
    let first = (moments[0].waves[order] * flip).angle_to(moments[1].waves[order]);
    (0..=order).map(move |lap| {
        let degrees = ((first + lap as f32 * TAU) / (order + 1) as f32).to_degrees();
        let round = (degrees / 5.0).round() * 5.0;
        let degrees = if (degrees - round).abs() < 1.0 { round } else { degrees };
        (180.0 - (180.0 - degrees).rem_euclid(360.0)).to_radians()
    })
}

/// The least turn that fits, or else a flip; `None` if it fits as it stands, or not at all.
fn fit(inks: &[Ink; 2]) -> Option<Fit> {
    let moments = inks.each_ref().map(Moments::of);
    let scale = moments[1].radius / moments[0].radius;
    let stretch = (inks[1].length / inks[0].length) as f32 / scale;
    ((0.6..1.7).contains(&scale) && (0.85..1.18).contains(&stretch) && moments[0].radius > 0.02).then_some(())?;
    let size = (2.5 * moments[0].radius.max(moments[1].radius)).min(1.0);
    let tried = |angle: f32, flip: Vec2| {
        let matrix = Mat2::from_angle(angle) * Mat2::from_diagonal(flip * scale);
        let map = Affine2::from_mat2_translation(matrix, moments[1].center - matrix * moments[0].center);
        let gap = gap(inks, map, (MOST_GAP * size).max(0.01))? / size.max(0.3);
        (gap < MOST_MEAN_GAP).then_some(Fit { map, angle, gap })
    };
    let turns: Vec<_> = angles(&moments, Vec2::ONE).filter_map(|angle| tried(angle, Vec2::ONE)).collect();
    let least = turns.iter().map(|fit| fit.gap).fold(f32::INFINITY, f32::min);
    let good = turns.into_iter().filter(|fit| fit.gap <= 1.3 * least + 0.5 * EXACT);
    let turn = good.min_by(|a, b| (a.angle - 1e-3).abs().total_cmp(&(b.angle - 1e-3).abs()));
    let flip = || {
        [vec2(-1.0, 1.0), vec2(1.0, -1.0)].into_iter().find_map(|flip| tried(0.0, flip).filter(|fit| fit.gap < EXACT))
    };
    let best = turn.filter(|fit| fit.gap < EXACT).or_else(flip).or(turn)?;
    let is_unmoved = tried(0.0, Vec2::ONE).is_some_and(|still| still.gap <= 2.0 * best.gap + 0.5 * EXACT);
    (!is_unmoved && (best.is_flip() || best.angle.abs() > 0.05)).then_some(best)
}

impl Fit {
    fn is_flip(&self) -> bool {
        self.map.matrix2.determinant() < 0.0
    }

    /// A smile that turns over should bend into a frown, and not spin.
    fn bends_instead(&self, inks: &[Ink; 2]) -> bool {
        let size = inks[0].bounds.size();
        let is_flat = |mirror: &Mirror| size[1 - mirror.axis] < 0.62 * size[mirror.axis];
        (self.is_flip() || self.angle.abs() > 0.9 * PI) && ink::mirrors(inks).iter().any(is_flat)
    }

    /// It turns about the point that stays in place, if that is close by, and else about its middle.
    fn rigid(&self, inks: &[Ink; 2]) -> Rigid {
        let to_unit = inks[0].traces[0].to_unit();
        if self.is_flip() {
            return Rigid::Straight(inks[0].traces[0].in_shape(self.map));
        }
        let (bounds, fixed) = (inks[0].bounds, (Mat2::IDENTITY - self.map.matrix2).inverse() * self.map.translation);
        let is_close = fixed.distance(bounds.center()) < 0.62 * bounds.size().max_element();
        let origin = if is_close { fixed } else { bounds.center() };
        let [origin, end] =
            [origin, self.map.transform_point2(origin)].map(|at| to_unit.inverse().transform_point2(at));
        Rigid::Turn(Turn { origin, angle: self.angle, shift: if is_close { Vec2::ZERO } else { end - origin } })
    }
}

fn is_closed(trace: &Trace) -> bool {
    trace.ends()[0].distance(trace.ends()[1]) < 0.01
}

/// The motion of a whole drawing, unless it is better that some of it stays.
pub fn of_whole(inks: &[Ink; 2]) -> Option<Rigid> {
    let is_one_line = matches!(&inks[0].traces[..], [only] if !is_closed(only));
    let fit = fit(inks).filter(|fit| !(is_one_line && fit.bends_instead(inks)))?;
    let still = stretches::shared(inks, false);
    let whole =
        Ink::new(still.iter().filter(|stretch| stretch.is_whole).map(|stretch| inks[0].traces[stretch.traces[0]]));
    // A frame that would end as it began has no need to turn with what is in it, though a round one may.
    let keeps = |map: Affine2, trace: &Trace| {
        (0..24).all(|step| {
            whole.nearest(map.transform_point2(trace.at(trace.length() * f64::from(step) / 24.0)), 0.01).is_some()
        })
    };
    let halfway = match fit.rigid(inks) {
        Rigid::Turn(turn) => Some(inks[0].traces[0].in_unit(turn.at(0.37))),
        Rigid::Straight(_) => None,
    };
    let is_frame = |trace: &&Trace| {
        is_closed(trace) && trace.radius > 0.1 && keeps(fit.map, trace) && !halfway.is_some_and(|map| keeps(map, trace))
    };
    let most_shared = if fit.is_flip() {
        0.55
    } else if fit.gap < EXACT {
        f64::INFINITY
    } else {
        0.35
    };
    let stays = whole.traces.iter().any(is_frame) || stretches::share(&still, inks) > most_shared;
    (!stays).then(|| fit.rigid(inks))
}

/// The motion of a piece of a drawing, if it has room for that among `still` lines.
pub fn of_piece(inks: &[Ink; 2], still: &Ink) -> Option<Rigid> {
    (!inks.iter().any(|ink| ink.traces.is_empty())).then_some(())?;
    let fit = fit(inks).filter(|fit| !fit.bends_instead(inks))?;
    let rigid = fit.rigid(inks);
    let is_clear = |weight: f32| {
        let map = match rigid {
            Rigid::Turn(turn) => inks[0].traces[0].in_unit(turn.at(weight)),
            Rigid::Straight(_) => Affine2::from_mat2_translation(
                Mat2::IDENTITY * (1.0 - weight) + fit.map.matrix2 * weight,
                fit.map.translation * weight,
            ),
        };
        inks[0].samples(64).all(|point| still.near(map.transform_point2(point), 0.015).next().is_none())
    };
    (1..8).all(|step| is_clear(step as f32 / 8.0)).then_some(rigid)
}

/// How far the second drawing is moved against the first, if they then share much more than as they stand.
pub fn shift(inks: &[Ink; 2]) -> Option<Rigid> {
    // Each edge by its chord, whichever way it runs, with its middle.
    let [before, after] = inks.each_ref().map(|ink| {
        let edges = ink.traces.iter().flat_map(|trace| trace.curve().edges().map(|edge| (edge, trace.to_unit())));
        let edges = edges.take(MOST_EDGES).map(|((from, to), to_unit)| {
            (to_unit.transform_vector2(to.at - from.at), to_unit.transform_point2(from.point_along(to.at, 0.5)))
        });
        edges.filter(|(chord, _)| chord.length() > 0.04).collect::<Vec<_>>()
    });
    let mut votes: Vec<(Vec2, f32)> = Vec::new();
    for (chord, middle) in before {
        let alike = after.iter().filter(|other| chord.abs_diff_eq(other.0, 2e-3) || chord.abs_diff_eq(-other.0, 2e-3));
        for offset in alike.map(|other| other.1 - middle).filter(|offset| offset.length() < 0.3).take(4) {
            match votes.iter_mut().find(|vote| vote.0.abs_diff_eq(offset, 4e-3)) {
                Some(vote) => vote.1 += chord.length(),
                None => votes.push((offset, chord.length())),
            }
        }
    }
    let (offset, length) = votes.into_iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
    let is_much = offset.length() > 0.01 && f64::from(length) > 0.25 * inks[0].length.min(inks[1].length);
    let is_true = |mirror: &Mirror| (mirror.at[1] - mirror.at[0] - offset[mirror.axis]).abs() < 5e-3;
    let is_better = || stretches::share(&stretches::shared(inks, false), inks) < 0.2;
    (is_much && ink::mirrors(inks).iter().all(is_true) && is_better()).then(|| {
        Rigid::Straight(Affine2::from_translation(inks[0].traces[0].to_unit().inverse().transform_vector2(offset)))
    })
}
