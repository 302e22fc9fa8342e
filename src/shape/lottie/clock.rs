//! From a property's keyframes, in frames, to control points on a parameter from 0 to 1.

use kurbo::{CubicBez, ParamCurve};

use super::file::File;
use super::json::Json;
use crate::keyframes::{ControlPoint, Ease, Keyframes};
use crate::limits;

pub const HOLD: Ease = Ease::Steps { count: 1, jump_start: false, jump_end: true };

/// A value that keyframes can have.
pub trait Tween: Clone + PartialEq {
    /// The value at `weight` of the way to `next`. This one becomes the start of the way up to there.
    fn split(&mut self, next: &Self, weight: f32) -> Self;
}

/// The frames of one composition, as values of the parameter that its groups see.
#[derive(Clone, Copy)]
pub struct Clock<'a> {
    pub file: &'a File<'a>,
    /// The frame at 0.
    first: f64,
    /// From there to 1.
    frames: f64,
    /// The values of the parameter at which the composition can be seen.
    shown: [f32; 2],
}

impl<'a> Clock<'a> {
    pub fn new(file: &'a File<'a>, first: f32, end: f32) -> Self {
        Self { file, first: first.into(), frames: f64::from(end) - f64::from(first), shown: [0.0, 1.0] }
    }

    #[inline]
    pub fn at(&self, frame: f32) -> f32 {
        ((f64::from(frame) - self.first) / self.frames).clamp(-1e9, 1e9) as f32
    }

    pub fn frame(&self, at: f32) -> f32 {
        (self.first + f64::from(at) * self.frames) as f32
    }

    /// That of a composition which starts at the frame `start` of this one, and is `stretch` times as slow.
    pub fn inner(self, start: f32, stretch: f32) -> Self {
        let stretch = f64::from(stretch);
        Self { first: (self.first - f64::from(start)) / stretch, frames: self.frames / stretch, ..self }
    }

    /// For what is only drawn over a range of the parameter.
    pub fn during(self, [from, to]: [f32; 2]) -> Self {
        Self { shown: [from.max(self.shown[0]), to.min(self.shown[1])], ..self }
    }

    pub fn is_ever_shown(&self) -> bool {
        self.shown[0] < self.shown[1]
    }

    /// How far apart samples are: a frame, or half of a slow one.
    pub fn step(&self) -> f32 {
        (if self.file.frames_a_second < 45.0 { 0.5 } else { 1.0 } / self.frames) as f32
    }

    /// The `k` of a property, which is a value or a list of keyframes.
    #[inline]
    pub fn content(&self, property: Json<'a>) -> Json<'a> {
        if !property.is_object() {
            return property;
        }
        let property = self.file.slotted(property);
        if property.get("x").text().is_some() {
            self.file.warn(property.get("x"), "expressions are not run, so their properties keep their keyframes");
        }
        property.get("k")
    }

    /// Reads what [`content`](Self::content) gave, with the easings for `axis`. `read` takes a value and its keyframe.
    pub fn keyframes<T: Tween>(
        &self,
        content: Json<'a>,
        axis: usize,
        read: impl Fn(Json<'a>, Json<'a>) -> Option<T>,
    ) -> Option<Keyframes<T>> {
        let keyframes = if is_keyed(content) {
            let mut points: Vec<ControlPoint<T>> = Vec::with_capacity(content.items().count());
            let mut before = content;
            for key in content.items() {
                // Old files end on a keyframe that has its value in the one before.
                let value = read(key.get("s"), key).or_else(|| read(before.get("e"), key));
                let value = value.or_else(|| Some(points.last()?.value.clone()));
                if let Some((frame, value)) = key.get("t").number().zip(value) {
                    let at = self.at(frame).max(points.last().map_or(f32::MIN, |last| last.at));
                    let ease = ease(key, axis).unwrap_or_else(|| {
                        self.file.warn(key, "a keyframe's easing lacks a number, so it moves evenly");
                        Ease::Linear
                    });
                    points.push(ControlPoint { at, ease, value });
                }
                before = key;
            }
            self.shown_part(points).map(|keyframes| self.within_limit(keyframes, content))
        } else {
            read(content, content).map(Keyframes::still)
        };
        if keyframes.is_none() && content.exists() {
            self.file.warn_of_kind(content);
        }
        keyframes
    }

    fn within_limit<T>(&self, keyframes: Keyframes<T>, content: Json) -> Keyframes<T> {
        let (count, most) = (keyframes.points().len(), limits::CONTROL_POINTS);
        if count <= most {
            return keyframes;
        }
        self.file.warn(content, &format!("a property has more than {most} keyframes, so some are left out"));
        let is_kept =
            |index: usize| index == 0 || index * (most - 1) / (count - 1) != (index - 1) * (most - 1) / (count - 1);
        let kept = keyframes.into_points().into_iter().enumerate().filter(|(index, _)| is_kept(*index));
        Keyframes::new(kept.map(|(_, point)| point).collect()).expect("the first is kept")
    }

    /// Drops the control points that are never seen, and cuts the ways that cross 0 or 1.
    fn shown_part<T: Tween>(&self, mut points: Vec<ControlPoint<T>>) -> Option<Keyframes<T>> {
        let [from, to] = self.shown;
        points.drain(..points.partition_point(|point| point.at <= from).saturating_sub(1));
        points.truncate(points.partition_point(|point| point.at < to) + 1);
        if let [first, second, ..] = &mut points[..]
            && first.at < 0.0
        {
            *first = split(first, second, 0.0);
        }
        if let [.., before, last] = &mut points[..]
            && last.at >= 1.0
        {
            if before.ease == HOLD {
                points.pop();
            } else if last.at > 1.0 {
                *last = split(before, last, 1.0);
            }
        }
        if points.windows(2).all(|pair| pair[0].value == pair[1].value) {
            return Some(Keyframes::still(points.into_iter().next()?.value));
        }
        // Two keyframes on one frame make a jump.
        for index in (1..points.len()).rev() {
            if points[index - 1].at >= points[index].at {
                (points[index - 1].at, points[index - 1].ease) = (just_before(points[index].at), HOLD);
            }
        }
        points.last_mut()?.ease = Ease::Linear;
        Keyframes::new(points)
    }
}

#[inline]
pub fn is_keyed(content: Json) -> bool {
    content.items().next().is_some_and(|first| first.get("t").exists())
}

/// An anchor that no frame can tell from `at`, but that comes first.
pub fn just_before(at: f32) -> f32 {
    (at - 1e-6).max(0.0)
}

/// The easing that leaves a keyframe, or `None` if its handles make no sense.
pub fn ease(key: Json, axis: usize) -> Option<Ease> {
    if key.get("h").is_set() {
        return Some(HOLD);
    }
    let handle = |handle: Json| Some([handle.get("x").item(axis).number()?, handle.get("y").item(axis).number()?]);
    let (out, into) = (key.get("o"), key.get("i"));
    if !out.exists() || !into.exists() {
        return Some(Ease::Linear);
    }
    let ([x1, y1], [x2, y2]) = (handle(out)?, handle(into)?);
    Some(bezier([x1, y1, x2, y2].map(f64::from)))
}

fn bezier(handles: [f64; 4]) -> Ease {
    // Rounded, so that an f32's noise is not written to TOML.
    let [x1, y1, x2, y2] = handles.map(|number| (number.clamp(-1e3, 1e3) * 1e5 + 0.5f64.copysign(number)) as i32);
    let handles = [x1.clamp(0, 100_000), y1, x2.clamp(0, 100_000), y2].map(|number| f64::from(number) / 1e5);
    if x1 == y1 && x2 == y2 { Ease::Linear } else { Ease::Bezier(handles) }
}

/// A control point at `at`, on the way from `from` to `to`, which stays as it was.
fn split<T: Tween>(from: &mut ControlPoint<T>, to: &ControlPoint<T>, at: f32) -> ControlPoint<T> {
    let progress = (at - from.at) / (to.at - from.at);
    let value = from.value.split(&to.value, from.ease.reach(progress));
    let Ease::Bezier([x1, y1, x2, y2]) = from.ease else { return ControlPoint { at, ease: from.ease.clone(), value } };
    let curve = CubicBez::new((0.0, 0.0), (x1, y1), (x2, y2), (1.0, 1.0));
    let along = (1..32).fold(0.0, |low, halvings| {
        let middle = low + 0.5f64.powi(halvings);
        if curve.eval(middle).x <= progress.into() { middle } else { low }
    });
    let [before, after] = [0.0..along, along..1.0].map(|range| {
        let CubicBez { p0, p1, p2, p3 } = curve.subsegment(range);
        let (out, into, size) = (p1 - p0, p2 - p0, p3 - p0);
        if size.x.min(size.y.abs()) < 1e-6 {
            return Ease::Linear;
        }
        bezier([out.x / size.x, out.y / size.y, into.x / size.x, into.y / size.y])
    });
    from.ease = before;
    ControlPoint { at, ease: after, value }
}
