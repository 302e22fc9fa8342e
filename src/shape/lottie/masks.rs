//! A layer's masks, and the boxes of compositions, as hidden groups that limit it.

use super::builder::{Builder, Limit, Place};
use super::clock::Clock;
use super::drawing::{draw, rectangle};
use super::json::Json;
use super::numbers::Numbers;
use super::outline::Outline;
use super::paint::Brush;
use super::primitives::Primitive;
use crate::error::Result;
use crate::geom::{Rect, Vec4};
use crate::shape::{FillRule, Matte, Property};

/// The standard deviation of a blur, for each unit of feather.
const FEATHER: f32 = 0.38;

/// How a mask is combined with those before it.
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Add,
    Subtract,
    Intersect,
    Difference,
}

struct Mask {
    mode: Mode,
    outline: Outline,
    inverted: bool,
    opacity: Numbers,
    feather: Numbers,
    expansion: Numbers,
}

impl Mask {
    fn read<'a>(clock: &Clock<'a>, json: Json<'a>) -> Option<Self> {
        let mode = match json.get("mode").text().unwrap_or("i") {
            "n" => return None,
            "a" | "l" => Mode::Add,
            "s" => Mode::Subtract,
            "i" | "d" => Mode::Intersect,
            "f" => Mode::Difference,
            _ => {
                clock.file.warn(json, "a mask of an unknown mode is left out");
                return None;
            }
        };
        let closed = json.get("cl").number() != Some(0.0);
        let mut mask = Self {
            mode,
            outline: Primitive::path(clock, json.get("pt"), closed)?.into(),
            inverted: json.get("inv").is_set(),
            opacity: Numbers::share(clock, json.get("o"), 1.0),
            feather: Numbers::number(clock, json.get("f"), 0.0),
            expansion: Numbers::number(clock, json.get("x"), 0.0),
        };
        if mask.expansion.range().0 < 0.0 {
            clock.file.warn(json, "a mask's expansion below 0 is not supported, so the mask keeps its size");
        }
        if mask.inverted && mask.opacity.is_always(1.0) {
            (mask.mode, mask.inverted) = match mode {
                Mode::Subtract => (Mode::Intersect, false),
                Mode::Intersect => (Mode::Subtract, false),
                _ => (mode, true),
            };
        }
        Some(mask)
    }

    fn expands(&self) -> bool {
        self.expansion.range().1 > 0.0
    }

    fn is_plain(&self) -> bool {
        !self.inverted && self.opacity.is_always(1.0) && self.feather.is_always(0.0) && !self.expands()
    }

    fn draw(&self, builder: &mut Builder, clock: &Clock, mut place: Place) -> Result<()> {
        if !self.is_plain() {
            place = builder.child(place)?;
        }
        if !self.opacity.is_always(1.0) {
            builder.set(place.parent, Property::Opacity, self.opacity.clone());
        }
        let (outer, first) = (place, builder.groups.len());
        if self.inverted {
            place = builder.hidden(place)?;
        }
        if !self.feather.is_always(0.0) {
            let scale = FEATHER * place.pending.matrix2.determinant().abs().sqrt();
            builder.set(place.parent, Property::Blur, self.feather.clone().map(|own| blur(own * scale)));
        }
        let fill = Brush::white();
        let rim = self.expands().then(|| Brush::rim(self.expansion.clone().map(|own| 2.0 * own)));
        draw(builder, clock, place, std::slice::from_ref(&self.outline), [Some(&fill), rim.as_ref()], 1.0)?;
        if self.inverted {
            let inside = limit(builder, first);
            everything(builder, clock, outer, &[opposite(inside)])?;
        }
        Ok(())
    }
}

/// Within what a file may hold.
pub fn blur(deviation: Vec4) -> Vec4 {
    Vec4::X * deviation.x.clamp(0.0, crate::limits::BLUR as f32)
}

/// Of the group `first`, and all that were made since.
fn limit(builder: &Builder, first: usize) -> Limit {
    Limit { matte: Matte { group: first, inverted: false }, is_solid: builder.is_solid(first..builder.groups.len()) }
}

fn opposite(limit: Limit) -> Limit {
    Limit { matte: Matte { inverted: !limit.matte.inverted, ..limit.matte }, ..limit }
}

/// Far more than the whole picture, in the coordinates of the file.
pub fn everywhere(clock: &Clock) -> Rect {
    Rect::centered(clock.file.size / 2.0, 2.0 * clock.file.size)
}

/// Fills all that is within `limits`.
fn everything(builder: &mut Builder, clock: &Clock, place: Place, limits: &[Limit]) -> Result<()> {
    let place = builder.child(Place { parent: place.parent, ..Builder::ROOT })?;
    let place = limits.iter().try_fold(place, |place, limit| builder.limited(place, *limit, true))?;
    rectangle(builder, clock, place, everywhere(clock), None)
}

/// The box of a composition.
pub fn frame(builder: &mut Builder, clock: &Clock, place: Place, rect: Rect) -> Result<Limit> {
    let place = builder.hidden(place)?;
    rectangle(builder, clock, place, rect, None)?;
    Ok(limit(builder, place.parent))
}

/// What a layer with the masks in `list` is seen within.
pub fn read<'a>(builder: &mut Builder, clock: &Clock<'a>, place: Place, list: Json<'a>) -> Result<Vec<Limit>> {
    let mut masks: Vec<_> = list.items().filter_map(|json| Mask::read(clock, json)).collect();
    if let [only] = &mut masks[..]
        && only.inverted
        && only.opacity.is_always(1.0)
    {
        (only.mode, only.inverted) = (Mode::Subtract, false);
    }
    let mut limits: Vec<Limit> = Vec::new();
    let go_together = |a: &Mask, b: &Mask| match a.mode {
        Mode::Intersect => false,
        Mode::Difference => b.mode == a.mode && a.is_plain() && b.is_plain(),
        _ => b.mode == a.mode,
    };
    for run in masks.chunk_by(go_together) {
        let cover = builder.hidden(place)?;
        if let (Mode::Difference, [_, _, ..]) = (run[0].mode, run) {
            let outlines: Vec<_> = run.iter().map(|mask| mask.outline.clone()).collect();
            let mut fill = Brush::white();
            fill.fill_rule = FillRule::EvenOdd;
            draw(builder, clock, cover, &outlines, [Some(&fill), None], 1.0)?;
        } else {
            run.iter().try_for_each(|mask| mask.draw(builder, clock, cover))?;
        }
        let own = limit(builder, cover.parent);
        match run[0].mode {
            Mode::Subtract => limits.push(opposite(own)),
            Mode::Add if !limits.is_empty() => {
                everything(builder, clock, cover, &limits)?;
                limits = vec![limit(builder, cover.parent)];
            }
            Mode::Difference if !limits.is_empty() => {
                let before = builder.hidden(place)?;
                everything(builder, clock, before, &limits)?;
                let (before, either) = (limit(builder, before.parent), builder.hidden(place)?);
                everything(builder, clock, either, &[before, opposite(own)])?;
                everything(builder, clock, either, &[own, opposite(before)])?;
                limits = vec![limit(builder, either.parent)];
            }
            _ => limits.push(own),
        }
    }
    Ok(limits)
}
