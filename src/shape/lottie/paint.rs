//! Fills and strokes.

use super::clock::{Clock, Tween};
use super::json::Json;
use super::numbers::Numbers;
use super::pace::{Dependence, Pace, Sample};
use crate::color::Color;
use crate::error::Result;
use crate::geom::{Affine2, Vec2, Vec4};
use crate::keyframes::{Keyframes, mix};
use crate::limits;
use crate::shape::{Cap, FillRule, Gradient, GradientKind, Join, Paint, Spread, Stop, Stroke, Units};

/// A fill or a stroke.
pub struct Brush {
    colors: Colors,
    pub opacity: Numbers,
    pub fill_rule: FillRule,
    /// `None` for a fill.
    pub pen: Option<Pen>,
}

enum Colors {
    Solid(Numbers),
    Gradient(Box<Ramp>),
}

struct Ramp {
    start: Numbers,
    end: Numbers,
    /// For a radial one: how far out its focus is, and at what angle.
    highlight: Option<[Numbers; 2]>,
    /// An offset, red, green and blue for each colour; then an offset and an alpha for each opacity.
    stops: Keyframes<Vec<f32>>,
    colors: usize,
    /// Whether the opacities have offsets of their own.
    is_staggered: bool,
}

pub struct Pen {
    pub width: Numbers,
    pub dash: Vec<Numbers>,
    pub dash_offset: Numbers,
    join: Join,
    cap: Cap,
    miter_limit: f32,
}

impl Tween for Vec<f32> {
    fn split(&mut self, next: &Self, weight: f32) -> Self {
        mixed(self, next, weight)
    }
}

fn mixed(from: &[f32], to: &[f32], weight: f32) -> Vec<f32> {
    from.iter().enumerate().map(|(index, own)| mix(*own, *to.get(index).unwrap_or(own), weight)).collect()
}

impl Sample for Paint {
    fn numbers(&self, numbers: &mut Vec<f32>) -> usize {
        let Some(gradient) = self.gradient() else { return Vec4::from(self.base_color().to_array()).numbers(numbers) };
        let size = gradient.start.distance(gradient.end).max(gradient.radius).max(1e-6);
        numbers.extend([gradient.start.x, gradient.start.y, gradient.end.x, gradient.end.y, gradient.radius]);
        for stop in &gradient.stops {
            numbers.extend(stop.color.to_array().into_iter().chain([stop.offset]).map(|number| number * size));
        }
        gradient.stops.len()
    }

    fn size(&self) -> usize {
        8 + self.gradient().map_or(0, |gradient| 4 * gradient.stops.len())
    }
}

impl Brush {
    /// `None` if it never shows.
    pub fn read<'a>(clock: &Clock<'a>, kind: &str, json: Json<'a>) -> Result<Option<Self>> {
        let opacity = Numbers::share(clock, json.get("o"), 1.0);
        let pen = matches!(kind, "st" | "gs").then(|| Pen::read(clock, json));
        if opacity.is_always(0.0) || pen.as_ref().and_then(|pen| pen.width.still()).is_some_and(|width| width.x <= 0.0)
        {
            return Ok(None);
        }
        let colors = match kind {
            "fl" | "st" => Some(Colors::Solid(Numbers::color(clock, json.get("c")))),
            _ => Ramp::read(clock, json)?.map(Box::new).map(Colors::Gradient),
        };
        let is_even_odd = pen.is_none() && json.get("r").integer() == Some(2);
        let fill_rule = if is_even_odd { FillRule::EvenOdd } else { FillRule::NonZero };
        Ok(colors.map(|colors| Self { colors, opacity, fill_rule, pen }))
    }

    pub fn fill(color: Numbers, opacity: Numbers) -> Self {
        Self { colors: Colors::Solid(color), opacity, fill_rule: FillRule::NonZero, pen: None }
    }

    /// For clips and masks.
    pub fn white() -> Self {
        Self::fill(Numbers::Still(Vec4::ONE), Numbers::ONE)
    }

    /// A white stroke with round corners.
    pub fn rim(width: Numbers) -> Self {
        let dash_offset = Numbers::Still(Vec4::ZERO);
        let pen = Pen { width, dash: Vec::new(), dash_offset, join: Join::Round, cap: Cap::Round, miter_limit: 4.0 };
        Self { pen: Some(pen), ..Self::white() }
    }

    pub fn is_opaque(&self) -> bool {
        self.opacity.is_always(1.0)
            && match &self.colors {
                Colors::Solid(_) => true,
                Colors::Gradient(ramp) => ramp.stops.values().all(|own| own.len() == 4 * ramp.colors),
            }
    }

    /// Its paint, moved by `transform`, with `alpha` in place of its own opacity.
    pub fn paints(&self, clock: &Clock, transform: Affine2, alpha: f32) -> Result<Keyframes<Paint>> {
        let mut pace = Pace::default();
        match &self.colors {
            Colors::Solid(color) => color.pace(&mut pace, Dependence::Linear),
            Colors::Gradient(ramp) => {
                let dependence = if ramp.highlight.is_some() { Dependence::Curved } else { Dependence::Linear };
                let places = [&ramp.start, &ramp.end].into_iter().chain(ramp.highlight.iter().flatten());
                places.for_each(|own| own.pace(&mut pace, dependence));
                pace.add(ramp.stops.points(), if ramp.is_staggered { Dependence::Curved } else { Dependence::Linear });
            }
        }
        pace.keyframes(clock, |at| {
            Ok(match &self.colors {
                Colors::Solid(color) => Paint::Solid(color.color_at(at, alpha)),
                Colors::Gradient(ramp) => Paint::Gradient(Box::new(Gradient { transform, ..ramp.at(at, alpha) })),
            })
        })
    }
}

impl Ramp {
    fn read<'a>(clock: &Clock<'a>, json: Json<'a>) -> Result<Option<Self>> {
        let read =
            |list: Json, _| list.items().map(Json::number).collect::<Option<Vec<_>>>().filter(|own| own.len() >= 4);
        let Some(stops) = clock.keyframes(clock.content(json.get("g").get("k")), 0, read) else {
            clock.file.warn(json, "a gradient has no stops, so it is left out");
            return Ok(None);
        };
        let lengths = || stops.values().map(Vec::len);
        let colors =
            (json.get("g").get("p").number().unwrap_or(f32::MAX) as usize).clamp(1, lengths().min().unwrap_or(4) / 4);
        let is_staggered = stops.values().any(|own| {
            let (colors, alphas) = own.split_at(4 * colors);
            alphas.len() > 1 && !colors.iter().step_by(4).eq(alphas.iter().step_by(2))
        });
        let most = colors + if is_staggered { (lengths().max().unwrap_or(0) - 4 * colors) / 2 } else { 0 };
        if most > limits::STOPS {
            let cause = format!("a gradient's {most} stops are past the limit of {}", limits::STOPS);
            return Err(clock.file.fault(json, cause));
        }
        let highlight = (json.get("t").integer() == Some(2))
            .then(|| [Numbers::share(clock, json.get("h"), 0.0), Numbers::number(clock, json.get("a"), 0.0)]);
        let [start, end] = ["s", "e"].map(|key| Numbers::point(clock, json.get(key), Vec2::ZERO));
        Ok(Some(Self { start, end, highlight, stops, colors, is_staggered }))
    }

    fn at(&self, at: f32, alpha: f32) -> Gradient {
        let (place, points) = (self.stops.reach(at), self.stops.points());
        let next = &points[place.index + usize::from(place.weight != 0.0)];
        let numbers = mixed(&points[place.index].value, &next.value, place.weight);
        let (colors, alphas) = numbers.split_at(4 * self.colors);
        let (colors, alphas) = (colors.as_chunks::<4>().0, alphas.as_chunks::<2>().0);
        let stop = |[offset, red, green, blue]: [f32; 4], own: f32| {
            let [offset, red, green, blue, own] = [offset, red, green, blue, own].map(|number| number.clamp(0.0, 1.0));
            Stop { offset, color: Color::rgba(red, green, blue, own * alpha).with_hue() }
        };
        let alpha_of = |(index, color): (usize, &[f32; 4])| match alphas.get(index) {
            _ if self.is_staggered => between(alphas, color[0]).map_or(1.0, |own| own[1]),
            own => own.map_or(1.0, |own| own[1]),
        };
        let mut stops: Vec<_> = colors.iter().enumerate().map(|own| stop(*own.1, alpha_of(own))).collect();
        if self.is_staggered {
            stops.extend(alphas.iter().filter_map(|[offset, own]| Some(stop(between(colors, *offset)?, *own))));
        }
        stops.sort_by(|a, b| a.offset.total_cmp(&b.offset));

        let (start, end) = (self.start.point_at(at), self.end.point_at(at));
        let (kind, start, end, radius) = match &self.highlight {
            None => (GradientKind::Linear, start, end, 0.0),
            Some([length, angle]) => {
                let way = Vec2::from_angle(angle.at(at).x.to_radians()).rotate(end - start);
                (GradientKind::Radial, start + way * length.at(at).x.clamp(-0.99, 0.99), start, way.length())
            }
        };
        Gradient { kind, start, end, radius, transform: Affine2::IDENTITY, spread: Spread::Pad, stops }
    }
}

/// The numbers at `offset` among `stops`, which each start with their own offset.
fn between<const N: usize>(stops: &[[f32; N]], offset: f32) -> Option<[f32; N]> {
    let next = stops.iter().position(|stop| stop[0] > offset).unwrap_or(stops.len());
    let from = stops.get(next.saturating_sub(1))?;
    let to = stops.get(next).unwrap_or(from);
    let weight = if to[0] > from[0] { (offset - from[0]) / (to[0] - from[0]) } else { 0.0 };
    Some(std::array::from_fn(|index| if index == 0 { offset } else { mix(from[index], to[index], weight) }))
}

impl Pen {
    fn read<'a>(clock: &Clock<'a>, json: Json<'a>) -> Self {
        let (mut dash, mut dash_offset) = (Vec::new(), Numbers::Still(Vec4::ZERO));
        for item in json.get("d").items().take(limits::STOPS / 2) {
            let length = Numbers::number(clock, item.get("v"), 0.0);
            if item.get("n").text() == Some("o") { dash_offset = length } else { dash.push(length) }
        }
        if dash.len() % 2 == 1 {
            dash.extend_from_within(..);
        }
        let miter_limit = Numbers::number(clock, json.get("ml2"), json.get("ml").number().unwrap_or(4.0));
        Self {
            width: Numbers::number(clock, json.get("w"), 1.0),
            dash,
            dash_offset,
            join: match json.get("lj").integer() {
                Some(2) => Join::Round,
                Some(3) => Join::Bevel,
                _ => Join::Miter,
            },
            cap: match json.get("lc").integer() {
                Some(2) => Cap::Round,
                Some(3) => Cap::Square,
                _ => Cap::Butt,
            },
            miter_limit: miter_limit.at(0.0).x.max(1.0),
        }
    }

    /// With its lengths times `scale`. A width or an offset that changes is left to a channel.
    pub fn at(&self, at: f32, scale: f32) -> Stroke {
        let mut dash: Vec<_> = self.dash.iter().map(|length| length.at(at).x.max(0.0) * scale).collect();
        if dash.iter().all(|length| *length == 0.0) {
            dash.clear();
        }
        Stroke {
            width: self.width.still().map_or(1.0, |width| width.x * scale),
            units: Units::Shape,
            join: self.join,
            cap: self.cap,
            miter_limit: self.miter_limit,
            dash,
            dash_offset: self.dash_offset.still().map_or(0.0, |offset| offset.x * scale),
        }
    }
}
