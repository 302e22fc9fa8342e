//! Turns a history of numbers into a Lottie property with few keyframes.
//!
//! The shape's own easings are tried first, and they fit whatever Lottie blends as we do. Anything
//! else, such as a spin or a colour in Oklab, gets an easing that is fitted to it, or more keyframes.

use super::clock::{Tick, in_frames};
use super::history::History;
use super::json::{Object, list, still};
use crate::export::samples::rounded;
use crate::geom::{Mat2, Vec2, outer};
use crate::keyframes::{Ease, mix};

/// Fewer samples between two keyframes would fit any easing.
const FEWEST_TO_FIT: usize = 4;
/// The share of the tolerance that joining two ways may use, since those errors add up.
const MERGE_SLACK: f32 = 0.1;

type Sample<'a> = (Tick, &'a [f32]);

struct Keyframe<'a> {
    tick: Tick,
    numbers: &'a [f32],
    /// `None` holds the numbers until the next.
    ease: Option<Ease>,
}

struct Fitter<'a> {
    tolerance: f32,
    keyframes: Vec<Keyframe<'a>>,
    /// Where the last keyframe leads, if it is not held.
    target: Option<Sample<'a>>,
}

impl<T> History<T> {
    /// A property of one number, which is never further off than `tolerance`.
    pub fn number(&self, tolerance: f32, number: impl Fn(&T) -> f32) -> Object {
        self.property(tolerance, |value| vec![number(value)], |numbers| numbers[0].to_string())
    }

    /// One of a list of numbers.
    pub fn vector<N: IntoIterator<Item = f32>>(&self, tolerance: f32, numbers: impl Fn(&T) -> N) -> Object {
        self.property(tolerance, |value| numbers(value).into_iter().collect(), |numbers| list(numbers))
    }

    /// One whose value `write` makes of the rounded numbers.
    pub fn property(
        &self,
        tolerance: f32,
        numbers: impl Fn(&T) -> Vec<f32>,
        write: impl Fn(&[f64]) -> String,
    ) -> Object {
        let (history, decimals) = (self.map(numbers), (-tolerance.log10()).ceil().clamp(0.0, 12.0) as i32);
        let write = |numbers: &[f32]| write(&numbers.iter().map(|own| rounded(*own, decimals)).collect::<Vec<_>>());
        let keyframes = Fitter { tolerance, keyframes: Vec::new(), target: None }.fit(&history);
        if let [only] = &keyframes[..] {
            return still(write(only.numbers));
        }
        let keyframe = |(index, Keyframe { tick, numbers, ease }): (usize, &Keyframe)| {
            let value = write(numbers);
            let value = if value.starts_with('[') { value } else { list([value]) };
            let keyframe = Object::default().with("t", in_frames(*tick)).with("s", value);
            let handle =
                |x: f64, y: f64| Object::default().with("x", rounded(x as f32, 4)).with("y", rounded(y as f32, 4));
            match ease {
                Some(Ease::Bezier([x1, y1, x2, y2])) => {
                    keyframe.with("o", handle(*x1, *y1)).with("i", handle(*x2, *y2))
                }
                Some(_) => keyframe.with("o", handle(0.0, 0.0)).with("i", handle(1.0, 1.0)),
                None if index + 1 == keyframes.len() => keyframe,
                None => keyframe.with("h", 1),
            }
        };
        Object::default().with("a", 1).with("k", list(keyframes.iter().enumerate().map(keyframe)))
    }
}

impl<'a> Fitter<'a> {
    fn fit(mut self, History(pieces): &'a History<Vec<f32>>) -> Vec<Keyframe<'a>> {
        let mut start = 0;
        while let Some(piece) = pieces.get(start) {
            let samples = |end: usize| -> Vec<Sample> {
                let samples = pieces[start..end].iter().flat_map(|piece| &piece.samples);
                samples.map(|(tick, numbers)| (*tick, &numbers[..])).collect()
            };
            let eased = piece.eases.iter().find_map(|(until, ease)| {
                let end = pieces.partition_point(|piece| piece.span.start < *until);
                let samples = samples(end);
                let ease = [ease.clone(), reversed(ease)].into_iter().find(|ease| self.follows(&samples, ease))?;
                self.add(&samples, ease);
                Some(end)
            });
            start = eased.unwrap_or_else(|| {
                self.approximate(&samples(start + 1));
                start + 1
            });
        }
        // The last sample is a tick short of the end.
        let end = pieces[pieces.len() - 1].span.end;
        self.keyframes.extend(self.target.map(|(_, numbers)| Keyframe { tick: end, numbers, ease: None }));
        // A property has its first value before its first keyframe anyway.
        if let [Keyframe { numbers, ease: None, .. }, next, ..] = &self.keyframes[..]
            && self.agree(numbers, next.numbers)
        {
            self.keyframes.remove(0);
        }
        self.keyframes
    }

    fn agree(&self, a: &[f32], b: &[f32]) -> bool {
        a.iter().zip(b).all(|(a, b)| (a - b).abs() <= self.tolerance)
    }

    fn follows(&self, samples: &[Sample], ease: &Ease) -> bool {
        misses(samples, ease).all(|miss| miss <= self.tolerance)
    }

    fn approximate(&mut self, samples: &[Sample<'a>]) {
        let eases = [Ease::Linear].into_iter().chain(fitted(samples));
        if let Some(ease) = eases.into_iter().find(|ease| samples.len() <= 2 || self.follows(samples, ease)) {
            return self.add(samples, ease);
        }
        let worst = misses(samples, &Ease::Linear).enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
        let worst = worst.map_or(1, |(index, _)| index).clamp(1, samples.len() - 2);
        self.approximate(&samples[..=worst]);
        self.approximate(&samples[worst..]);
    }

    /// Adds the way from the first of `samples` to the last.
    fn add(&mut self, samples: &[Sample<'a>], ease: Ease) {
        let ((tick, numbers), to) = (samples[0], samples[samples.len() - 1]);
        if let (Some(target), Some(last)) = (self.target, self.keyframes.last())
            && (target.0 + 1 >= tick && ease == Ease::Linear && last.ease == Some(Ease::Linear))
        {
            // A control point that lies on a straight way needs no keyframe.
            let way = [&[(last.tick, last.numbers), target], samples].concat();
            if misses(&way, &ease).all(|miss| miss <= MERGE_SLACK * self.tolerance) {
                self.target = Some(to);
                return;
            }
        }
        if let Some((arrival, target)) = self.target.take()
            && (arrival + 1 < tick || !self.agree(target, numbers))
        {
            self.keyframes.push(Keyframe { tick: arrival, numbers: target, ease: None });
        }
        let is_held = |last: &Keyframe| last.ease.is_none() && self.agree(last.numbers, numbers);
        let has_rested = self.keyframes.last().is_some_and(is_held);
        if !samples.iter().all(|sample| self.agree(sample.1, numbers)) {
            // A parameter that turns back on an anchor rests there for a tick.
            let tick = self.keyframes.pop_if(|last| has_rested && last.tick + 1 == tick).map_or(tick, |last| last.tick);
            self.keyframes.push(Keyframe { tick, numbers, ease: Some(ease) });
            self.target = Some(to);
        } else if !has_rested {
            self.keyframes.push(Keyframe { tick, numbers, ease: None });
        }
    }
}

/// How far each sample is through the time of all.
fn progress(samples: &[Sample]) -> impl Iterator<Item = f32> {
    let (first, last) = (samples[0].0, samples[samples.len() - 1].0);
    samples.iter().map(move |(tick, _)| (tick - first) as f32 / (last - first).max(1) as f32)
}

/// How far each sample is from the way from the first to the last.
fn misses(samples: &[Sample], ease: &Ease) -> impl Iterator<Item = f32> {
    let (from, to) = (samples[0].1, samples[samples.len() - 1].1);
    samples.iter().zip(progress(samples)).map(move |((_, numbers), progress)| {
        let weight = ease.reach(progress);
        let on_way = from.iter().zip(to).map(|(from, to)| mix(*from, *to, weight));
        on_way.zip(*numbers).map(|(wanted, own)| (wanted - own).abs()).fold(0.0, f32::max)
    })
}

/// The easing of the way back.
fn reversed(ease: &Ease) -> Ease {
    let Ease::Bezier([x1, y1, x2, y2]) = ease else { return Ease::Linear };
    Ease::Bezier([x2, y2, x1, y1].map(|own| 1.0 - own))
}

/// The cubic easing that is nearest by least squares. With its handles at thirds of the time, it is
/// linear in their heights.
fn fitted(samples: &[Sample]) -> Option<Ease> {
    let (from, to) = (samples[0].1, samples[samples.len() - 1].1);
    let along = |numbers: &[f32]| -> f32 {
        numbers.iter().zip(from).zip(to).map(|((own, from), to)| (own - from) * (to - from)).sum()
    };
    let (mut normal, mut sum, length) = (Mat2::ZERO, Vec2::ZERO, along(to));
    for ((_, numbers), time) in samples.iter().zip(progress(samples)) {
        let basis = 3.0 * time * (1.0 - time) * Vec2::new(1.0 - time, time);
        normal += outer(basis, basis);
        sum += basis * (along(numbers) / length - time.powi(3));
    }
    let heights = (normal.inverse() * sum).as_dvec2();
    let is_sound = samples.len() >= FEWEST_TO_FIT + 2 && heights.abs().cmplt([4.0; 2].into()).all();
    is_sound.then_some(Ease::Bezier([1.0 / 3.0, heights.x, 2.0 / 3.0, heights.y]))
}
