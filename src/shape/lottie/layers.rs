//! Compositions and their layers. Each layer becomes a group, which has its name.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::builder::{Builder, Place};
use super::clock::Clock;
use super::contents::{Contents, blend};
use super::drawing::rectangle;
use super::images::Images;
use super::json::Json;
use super::motion::Motion;
use super::numbers::Numbers;
use super::{effects, masks};
use crate::color::Color;
use crate::error::Result;
use crate::geom::{Affine2, Rect, Vec4};
use crate::limits;
use crate::shape::{Group, ImagePaint, Matte, Paint, Property};

const PRECOMPOSITION: i32 = 0;
const SOLID: i32 = 1;
const IMAGE: i32 = 2;
const NULL: i32 = 3;
const SHAPES: i32 = 4;

pub struct Reader<'a> {
    pub builder: Builder<'a>,
    pub images: Images,
    assets: FxHashMap<&'a str, Json<'a>>,
    /// The precompositions that are being read, by their offsets.
    open: Vec<usize>,
}

struct Layer<'a> {
    json: Json<'a>,
    group: usize,
    effects: Vec<Json<'a>>,
    /// The indices of other layers.
    parent: Option<usize>,
    matte: Option<usize>,
    /// Within its transform, once that is known.
    inside: Option<Place>,
}

impl<'a> Reader<'a> {
    pub fn new(clock: &Clock<'a>) -> Self {
        let assets = clock.file.root.get("assets").items().filter_map(|asset| Some((asset.get("id").text()?, asset)));
        Self {
            builder: Builder::new(clock.file),
            images: Images::default(),
            assets: assets.collect(),
            open: Vec::new(),
        }
    }

    pub fn composition(&mut self, clock: &Clock<'a>, place: Place, list: Json<'a>) -> Result<()> {
        clock.file.spend(list.size())?;
        let mut layers = self.layers(clock, place, list)?;
        for index in 0..layers.len() {
            self.place(clock, place, &mut layers, index, 0)?;
        }
        let mut is_matte = vec![false; layers.len()];
        layers.iter().filter_map(|layer| layer.matte).for_each(|matte| is_matte[matte] = true);
        let mut made: Vec<Range<usize>> = Vec::with_capacity(layers.len());
        for (layer, is_matte) in layers.iter().zip(is_matte) {
            let first = self.builder.groups.len();
            if is_matte || !self.builder.groups[layer.group].hidden {
                self.draw(clock, place, layer)?;
            }
            made.push(first..self.builder.groups.len());
        }
        for layer in &layers {
            let (Some(matte), Some(mode)) = (layer.matte, layer.json.get("tt").integer()) else { continue };
            let groups = made[matte].clone().chain([layers[matte].group]);
            clock.file.spend(made[matte].len())?;
            let is_solid = mode <= 2 && layers[matte].matte.is_none() && self.builder.is_solid(groups);
            let (group, matte) =
                (&mut self.builder.groups[layer.group], Matte { group: layers[matte].group, inverted: mode % 2 == 0 });
            *(if is_solid { &mut group.clip } else { &mut group.mask }) = Some(matte);
            group.masks_by_luminance = mode > 2;
        }
        Ok(())
    }

    /// The layers from the top, each with an empty group.
    fn layers(&mut self, clock: &Clock<'a>, place: Place, list: Json<'a>) -> Result<Vec<Layer<'a>>> {
        let list: Vec<_> = list.items().collect();
        let numbered =
            list.iter().enumerate().rev().filter_map(|(index, json)| Some((json.get("ind").integer()?, index)));
        let numbered: FxHashMap<_, _> = numbered.collect();
        let mut layers = Vec::with_capacity(list.len());
        for (index, json) in list.into_iter().enumerate().rev() {
            let other = |key| numbered.get(&json.get(key).integer()?).copied().filter(|other| *other != index);
            let has_matte = matches!(json.get("tt").integer(), Some(1..=4));
            let matte = if json.get("tp").exists() { other("tp") } else { index.checked_sub(1) }.filter(|_| has_matte);
            if has_matte && matte.is_none() {
                clock.file.warn(json.get("tt"), "a layer's matte is missing, so the layer is drawn whole");
            }
            let hidden = json.get("hd").is_set() || json.get("td").is_set();
            let group = self.builder.add(place, Group { hidden, ..Group::default() })?.parent;
            layers.push(Layer {
                json,
                group,
                effects: effects::supported(clock, json),
                parent: other("parent"),
                matte,
                inside: None,
            });
        }
        layers.reverse();
        layers.iter().for_each(|layer| self.builder.name(layer.group, layer.json.get("nm").text().unwrap_or_default()));
        Ok(layers)
    }

    /// Gives a layer its transform, after those of its parents, and gives the place within that.
    fn place(
        &mut self,
        clock: &Clock<'a>,
        around: Place,
        layers: &mut [Layer<'a>],
        index: usize,
        depth: usize,
    ) -> Result<Place> {
        let Layer { json, group, parent, inside, .. } = layers[index];
        if let Some(inside) = inside {
            return Ok(inside);
        }
        if depth > limits::GROUP_DEPTH {
            let cause = format!("a layer's parents lead back to it, or are past the limit of {}", limits::GROUP_DEPTH);
            return Err(clock.file.fault(json.get("parent"), cause));
        }
        let outside = parent.map_or(Ok(around), |parent| self.place(clock, around, layers, parent, depth + 1))?;
        let transform = json.get("ks");
        let is_tilted = |key| Numbers::number(clock, transform.get(key), 0.0).range() != (0.0, 0.0);
        if json.get("ddd").is_set() && ["rx", "ry", "or"].into_iter().any(is_tilted) {
            clock.file.warn(json, "turning in 3D is not supported, so layers stay flat");
        }
        let motion = Motion::read(clock, transform, json.get("ao").is_set())?;
        let mut own = Place { parent: group, carrier: outside.carrier, ..outside };
        if layers[index].effects.is_empty() {
            self.builder.carry(group, outside.carrier);
            own.carrier = group;
        } else {
            // Effects need groups between the layer's and its drawings, so a group beside those carries them.
            own = self.builder.child(own)?;
        }
        let inside = self.builder.moved(own, &motion, true)?;
        layers[index].inside = Some(inside);
        Ok(inside)
    }

    fn draw(&mut self, clock: &Clock<'a>, around: Place, layer: &Layer<'a>) -> Result<()> {
        let Layer { json, group, inside: Some(mut place), .. } = *layer else { return Ok(()) };
        let kind = json.get("ty").integer().unwrap_or(-1);
        let [start, end] =
            [("ip", f32::MIN), ("op", f32::MAX)].map(|(key, never)| clock.at(json.get(key).number().unwrap_or(never)));
        let range = [start.min(end).max(0.0), start.max(end).min(1.0)];
        let clock = &clock.during(range);
        if kind == NULL || !clock.is_ever_shown() {
            return Ok(());
        }
        let opacity = Numbers::share(clock, json.get("ks").get("o"), 1.0);
        if opacity.is_always(0.0) {
            return Ok(());
        }
        let contents = if kind == SHAPES { Contents::read(clock, json.get("shapes"))? } else { Contents::default() };
        let alpha = contents.alpha(&opacity).filter(|alpha| *alpha == 1.0 || layer.effects.is_empty());
        if alpha.is_none() {
            self.builder.set(group, Property::Opacity, opacity);
        }
        (self.builder.groups[group].range, self.builder.groups[group].blend) = (range, blend(clock.file, json));

        if !layer.effects.is_empty() {
            // A shape layer's effects come after its transform, and the others' before it.
            let mut inner = Place { parent: group, ..if kind == SHAPES { around } else { place } };
            for effect in layer.effects.iter().rev() {
                inner = effects::apply(&mut self.builder, clock, inner, *effect)?;
            }
            place.parent = inner.parent;
        }
        let mut limits = masks::read(&mut self.builder, clock, place, json.get("masksProperties"))?;
        if let (PRECOMPOSITION, Some(rect)) = (kind, size(json, ["w", "h"])) {
            limits.push(masks::frame(&mut self.builder, clock, place, rect)?);
        }
        let mut is_fresh = layer.matte.is_none() && layer.effects.is_empty();
        for limit in limits {
            place = self.builder.limited(place, limit, std::mem::replace(&mut is_fresh, true))?;
        }
        match kind {
            SHAPES => contents.draw(&mut self.builder, clock, place, alpha.unwrap_or(1.0)),
            PRECOMPOSITION => self.precomposition(clock, place, json),
            SOLID => self.solid(clock, place, json),
            IMAGE => self.image(clock, place, json),
            _ => {
                let kinds = [(5, "text"), (6, "audio"), (9, "video"), (13, "camera"), (14, "light"), (15, "data")];
                let name = kinds.into_iter().find(|(own, _)| *own == kind).map_or("unknown", |(_, name)| name);
                clock.file.warn(json, &format!("{name} layers are not supported, and are left out"));
                Ok(())
            }
        }
    }

    fn asset(&self, clock: &Clock, layer: Json) -> Option<Json<'a>> {
        let asset = layer.get("refId").text().and_then(|id| self.assets.get(id)).copied();
        if asset.is_none() {
            clock.file.warn(layer, "a layer's `refId` names no asset, so the layer is left out");
        }
        asset
    }

    fn solid(&mut self, clock: &Clock, place: Place, json: Json) -> Result<()> {
        let hex = json
            .get("sc")
            .text()
            .map(|text| text.trim_start_matches('#'))
            .filter(|digits| matches!(digits.len(), 3 | 6 | 8));
        let color = hex.and_then(|digits| csscolorparser::parse(digits).ok());
        let Some((rect, color)) = size(json, ["sw", "sh"]).zip(color) else {
            clock.file.warn(json, "a solid layer has no size or no colour, so it is left out");
            return Ok(());
        };
        rectangle(&mut self.builder, clock, place, rect, Some(Paint::Solid(Color::rgb(color.r, color.g, color.b))))
    }

    fn image(&mut self, clock: &Clock<'a>, place: Place, json: Json<'a>) -> Result<()> {
        let Some(asset) = self.asset(clock, json) else { return Ok(()) };
        let Some(bitmap) = self.images.get(clock.file, asset)? else { return Ok(()) };
        let own = Rect { min: Default::default(), max: bitmap.size().as_vec2() };
        let fit = size(asset, ["w", "h"]).map_or(Affine2::IDENTITY, |rect| own.fit(rect));
        let image = ImagePaint { bitmap, transform: Affine2::from_scale(own.max), repeats: false, opacity: 1.0 };
        let place = Place { pending: place.pending * fit, ..place };
        rectangle(&mut self.builder, clock, place, own, Some(Paint::Image(Box::new(image))))
    }

    fn precomposition(&mut self, clock: &Clock<'a>, mut place: Place, json: Json<'a>) -> Result<()> {
        // The oldest files have the layers in place.
        let own = Some(json).filter(|json| json.get("layers").is_list());
        let Some(asset) = own.or_else(|| self.asset(clock, json)) else { return Ok(()) };
        if self.open.contains(&asset.offset()) {
            return Err(clock.file.fault(json.get("refId"), "a precomposition holds itself"));
        }
        if self.open.len() >= limits::LAYER_DEPTH {
            let cause = format!("precompositions are nested past the limit of {}", limits::LAYER_DEPTH);
            return Err(clock.file.fault(json.get("refId"), cause));
        }
        let (start, stretch) = (json.get("st").number().unwrap_or(0.0), json.get("sr").number().unwrap_or(1.0));
        let frames = match json.get("tm") {
            remap if remap.is_object() => {
                Some(Numbers::number(clock, remap, 0.0).map(|own| own * clock.file.frames_a_second))
            }
            _ if stretch > 1e-6 => None,
            _ => Some(Numbers::ramp(|at| if stretch < -1e-6 { (clock.frame(at) - start) / stretch } else { 0.0 })),
        };
        let inner = match frames {
            None => clock.inner(start, stretch),
            Some(frames) => {
                let (first, last) = frames.range();
                // The last frame is kept short of 1, where a layer that ends on it would still be drawn.
                let inner = Clock::new(clock.file, first.floor(), (last.floor() + 1.0).max(last.next_up()));
                place = self.builder.child(place)?;
                self.builder.set(place.parent, Property::Time, frames.map(|own| Vec4::X * inner.at(own.x)));
                inner
            }
        };
        self.open.push(asset.offset());
        self.composition(&inner, place, asset.get("layers"))?;
        self.open.pop();
        Ok(())
    }
}

/// The box at the origin that has the width and height under `keys`.
pub fn size(json: Json, keys: [&str; 2]) -> Option<Rect> {
    let [width, height] = keys.map(|key| json.get(key).number().filter(|length| *length > 0.0));
    Some(Rect::new(0.0, 0.0, width?, height?))
}
