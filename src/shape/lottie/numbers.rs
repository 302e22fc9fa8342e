//! Properties of up to four numbers: amounts, points and colours.

use kurbo::{CubicBez, ParamCurve, ParamCurveArclen};

use super::clock::{Clock, HOLD, Tween, ease, is_keyed};
use super::json::Json;
use super::pace::{Dependence, Pace, Sample};
use crate::color::Color;
use crate::error::Result;
use crate::geom::{Vec2, Vec4, from_kurbo, to_kurbo, vec2};
use crate::keyframes::{ControlPoint, Ease, Keyed, Keyframes, mix};
use crate::shape::{Channel, Property};

#[derive(Clone)]
pub enum Numbers {
    Still(Vec4),
    /// The channel's property means nothing yet.
    Keyed(Channel),
    /// An x and a y, each with keyframes or easings of its own.
    Apart(Box<[Numbers; 2]>),
}

/// A keyframe's value, and the handles of the way from it to the next.
#[derive(Clone)]
struct Waypoint {
    value: Vec4,
    handles: [Vec2; 2],
}

impl PartialEq for Waypoint {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl Waypoint {
    /// Handles that lie on the chord change nothing, since a way is travelled at an even pace.
    fn is_curved(&self, next: &Self) -> bool {
        let chord = pair(next.value - self.value);
        let is_on_chord = |handle: Vec2| {
            let length = chord.length_squared();
            chord.perp_dot(handle).abs() <= 1e-4 * length && (0.0..=length).contains(&chord.dot(handle))
        };
        !is_on_chord(self.handles[0]) || !is_on_chord(-self.handles[1])
    }
}

impl Tween for Waypoint {
    fn split(&mut self, next: &Self, weight: f32) -> Self {
        if !self.is_curved(next) {
            self.handles = [Vec2::ZERO; 2];
            return Self { value: mix(self.value, next.value, weight), ..*self };
        }
        let ([out, into], start, end) = (self.handles, pair(self.value), pair(next.value));
        let curve = CubicBez::new(to_kurbo(start), to_kurbo(start + out), to_kurbo(end + into), to_kurbo(end));
        let accuracy = 1e-4 * f64::from(start.distance(end) + out.length() + into.length());
        let along = curve.inv_arclen(f64::from(weight) * curve.arclen(accuracy), accuracy);
        let [before, after] = [0.0..along, along..1.0].map(|range| {
            let CubicBez { p0, p1, p2, p3 } = curve.subsegment(range);
            [p1 - p0, p2 - p3].map(|handle| from_kurbo(handle.to_point()))
        });
        self.handles = before;
        Self { value: padded(from_kurbo(curve.eval(along))), handles: after }
    }
}

impl Sample for Vec4 {
    fn numbers(&self, numbers: &mut Vec<f32>) -> usize {
        numbers.extend(self.to_array());
        0
    }
}

#[inline]
pub fn pair(numbers: Vec4) -> Vec2 {
    vec2(numbers.x, numbers.y)
}

#[inline]
pub fn padded(point: Vec2) -> Vec4 {
    Vec4::new(point.x, point.y, 0.0, 0.0)
}

#[inline]
pub fn point(json: Json) -> Option<Vec2> {
    let mut items = json.items();
    let x = items.next().unwrap_or(json).number()?;
    Some(vec2(x, items.next().map_or(Some(x), Json::number)?))
}

impl Numbers {
    pub const ONE: Self = Self::Still(Vec4::X);

    /// One number that changes evenly, from its value at 0 to that at 1.
    pub fn ramp(number: impl Fn(f32) -> f32) -> Self {
        let ends = Keyframes::even([0.0, 1.0].map(|at| Vec4::X * number(at)).into());
        Self::of(ends.expect("there are two ends"), Vec::new())
    }

    pub fn number<'a>(clock: &Clock<'a>, property: Json<'a>, default: f32) -> Self {
        Self::read(clock, clock.content(property), 0, |json| Some(Vec4::X * json.item(0).number()?))
            .unwrap_or(Self::Still(Vec4::X * default))
    }

    /// A percentage, as a share.
    pub fn share<'a>(clock: &Clock<'a>, property: Json<'a>, default: f32) -> Self {
        Self::number(clock, property, 100.0 * default).map(|percent| percent / 100.0)
    }

    pub fn point<'a>(clock: &Clock<'a>, property: Json<'a>, default: Vec2) -> Self {
        if property.get("s").is_set() || property.get("y").is_object() {
            let axis = |key, default| Self::number(clock, property.get(key), default);
            return Self::apart([axis("x", default.x), axis("y", default.y)]);
        }
        let content = clock.content(property);
        let is_eased_apart = |key: Json| !key.get("to").exists() && ease(key, 0) != ease(key, 1);
        if is_keyed(content) && content.items().any(is_eased_apart) {
            return Self::apart([0, 1].map(|axis| {
                Self::read(clock, content, axis, |json| Some(Vec4::X * point(json)?[axis]))
                    .unwrap_or(Self::Still(Vec4::X * default[axis]))
            }));
        }
        Self::read(clock, content, 0, |json| point(json).map(padded)).unwrap_or(Self::Still(padded(default)))
    }

    /// Red, green and blue from 0 to 1. As in most players, a fourth number is no alpha.
    pub fn color<'a>(clock: &Clock<'a>, property: Json<'a>) -> Self {
        let read = |json: Json| {
            let mut numbers = json.items().map(Json::number);
            let color = Vec4::new(numbers.next()??, numbers.next()??, numbers.next()??, 0.0);
            // Old files count to 255.
            let most = color.max_element().max(numbers.next().flatten().unwrap_or(0.0));
            Some(if most >= 2.0 { color / 255.0 } else { color })
        };
        Self::read(clock, clock.content(property), 0, read).unwrap_or(Self::Still(Vec4::ZERO))
    }

    fn apart(axes: [Self; 2]) -> Self {
        match axes {
            [Self::Still(x), Self::Still(y)] => Self::Still(padded(vec2(x.x, y.x))),
            axes => Self::Apart(Box::new(axes)),
        }
    }

    #[inline]
    fn read<'a>(
        clock: &Clock<'a>,
        content: Json<'a>,
        axis: usize,
        read: impl Fn(Json) -> Option<Vec4>,
    ) -> Option<Self> {
        match read(content) {
            Some(value) => Some(Self::Still(value)),
            None if content.exists() => Self::read_keyed(clock, content, axis, &read),
            None => None,
        }
    }

    fn read_keyed<'a>(
        clock: &Clock<'a>,
        content: Json<'a>,
        axis: usize,
        read: &dyn Fn(Json) -> Option<Vec4>,
    ) -> Option<Self> {
        let way = |value: Json, key: Json| {
            Some(Waypoint {
                value: read(value)?,
                handles: ["to", "ti"].map(|name| point(key.get(name)).unwrap_or_default()),
            })
        };
        let points = clock.keyframes(content, axis, way)?.into_points();
        let mut curves = Vec::new();
        for (index, ends) in points.windows(2).enumerate() {
            if ends[0].ease != HOLD && ends[0].value.is_curved(&ends[1].value) {
                curves.resize(index, [Vec2::ZERO; 2]);
                curves.push(ends[0].value.handles);
            }
        }
        let values = points.iter().enumerate().map(|(index, point)| {
            let rests = points.get(index + 1).is_some_and(|next| next.value == point.value);
            let ease = if rests { Ease::Linear } else { point.ease.clone() };
            ControlPoint { at: point.at, ease, value: point.value.value }
        });
        Some(Self::of(Keyframes::new(values.collect())?, curves))
    }

    fn of(keys: Keyframes<Vec4>, curves: Vec<[Vec2; 2]>) -> Self {
        let first = keys.points()[0].value;
        if keys.values().all(|value| *value == first) {
            return Self::Still(first);
        }
        Self::Keyed(Channel { curves, ..Channel::new(Property::Position, keys) })
    }

    /// What `value` gives for each parameter, which depends on `inputs` alone.
    pub fn derived(clock: &Clock, inputs: &[(&Self, Dependence)], mut value: impl FnMut(f32) -> Vec4) -> Result<Self> {
        let mut pace = Pace::default();
        inputs.iter().for_each(|(input, dependence)| input.pace(&mut pace, *dependence));
        let value: &mut dyn FnMut(f32) -> Result<Vec4> = &mut |at| Ok(value(at));
        Ok(Self::of(pace.keyframes(clock, value)?, Vec::new()))
    }

    /// Changes each value. For curved ways `change` must be affine, and for numbers that are apart, the same for x and y.
    pub fn map(mut self, change: impl Fn(Vec4) -> Vec4) -> Self {
        self.change(&change);
        self
    }

    fn change(&mut self, change: &dyn Fn(Vec4) -> Vec4) {
        match self {
            Self::Still(value) => *value = change(*value),
            Self::Keyed(channel) => {
                channel.keys.values_mut().for_each(|value| *value = change(*value));
                let handles = channel.curves.as_flattened_mut().iter_mut();
                handles.for_each(|handle| *handle = pair(change(padded(*handle)) - change(Vec4::ZERO)));
            }
            Self::Apart(axes) => axes.iter_mut().for_each(|axis| axis.change(change)),
        }
    }

    #[inline]
    pub fn still(&self) -> Option<Vec4> {
        if let Self::Still(value) = self { Some(*value) } else { None }
    }

    #[inline]
    pub fn is_always(&self, number: f32) -> bool {
        self.still().is_some_and(|value| value.x == number)
    }

    pub fn at(&self, at: f32) -> Vec4 {
        match self {
            Self::Still(value) => *value,
            Self::Keyed(channel) => channel.at(Vec2::X * at),
            Self::Apart(axes) => padded(vec2(axes[0].at(at).x, axes[1].at(at).x)),
        }
    }

    pub fn point_at(&self, at: f32) -> Vec2 {
        pair(self.at(at))
    }

    pub fn color_at(&self, at: f32, alpha: f32) -> Color {
        self.at(at).with_w(alpha).clamp(Vec4::ZERO, Vec4::ONE).to_array().into()
    }

    /// The least and the most that its first number can be, with overshoot.
    pub fn range(&self) -> (f32, f32) {
        let first = self.at(0.0).x;
        let Self::Keyed(Channel { keys: Keyed::Line(line), .. }) = self else { return (first, first) };
        let reached = line.points().windows(2).flat_map(|ends| {
            let eighths = (1..=8).map(|eighth| ends[0].ease.reach(eighth as f32 / 8.0));
            eighths.map(
                |weight| if weight == 1.0 { ends[1].value.x } else { mix(ends[0].value.x, ends[1].value.x, weight) },
            )
        });
        reached.fold((first, first), |(least, most), own| (least.min(own), most.max(own)))
    }

    pub fn pace<'a>(&'a self, pace: &mut Pace<'a>, dependence: Dependence) {
        match self {
            Self::Keyed(Channel { keys: Keyed::Line(line), curves, .. }) => {
                pace.add(line.points(), if curves.is_empty() { dependence } else { dependence.max(Dependence::Curved) })
            }
            Self::Apart(axes) => axes.iter().for_each(|axis| axis.pace(pace, dependence)),
            _ => {}
        }
    }

    /// Of numbers that are not [apart](Self::Apart).
    pub fn channel(self, property: Property) -> Channel {
        match self {
            Self::Keyed(channel) => Channel { property, ..channel },
            _ => Channel::new(property, Keyed::still(self.at(0.0))),
        }
    }
}
