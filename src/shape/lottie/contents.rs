//! The lists of shapes in a shape layer.
//!
//! A list is read from the top. A fill or a stroke paints all the paths above it, those in groups too,
//! and what comes first is drawn last. A modifier changes the paths above it, also for their own paints.

use std::rc::Rc;

use super::builder::{Builder, Place};
use super::clock::Clock;
use super::drawing::draw;
use super::file::File;
use super::json::Json;
use super::motion::Motion;
use super::numbers::Numbers;
use super::outline::{Modifier, Outline};
use super::paint::Brush;
use super::primitives::Primitive;
use super::repeater::Repeater;
use crate::error::Result;
use crate::limits;
use crate::shape::{Blend, Property};

const MOST_REPEATERS: usize = 8;

/// What a list draws, the topmost first.
#[derive(Default)]
pub struct Contents(Vec<Item>);

enum Item {
    /// With a fill, a stroke over it, or both.
    Painted(Vec<Outline>, Box<[Option<Brush>; 2]>),
    Group {
        motion: Rc<Motion>,
        opacity: Numbers,
        blend: Blend,
        contents: Contents,
    },
    Repeated(Rc<Repeater>, Contents),
}

/// The `bm` of a layer or a shape.
pub fn blend(file: &File, json: Json) -> Blend {
    match json.get("bm").integer() {
        None | Some(0) => Blend::Normal,
        Some(1) => Blend::Multiply,
        Some(2) => Blend::Screen,
        Some(16) => Blend::Additive,
        Some(mode) => {
            let names = "overlay,darken,lighten,colour dodge,colour burn,hard light,soft light,difference,exclusion,hue,\
                         saturation,colour,luminosity,add,hard mix";
            let name = usize::try_from(mode.saturating_sub(3)).ok().and_then(|index| names.split(',').nth(index));
            let name = name.map_or_else(|| mode.to_string(), String::from);
            file.warn(json.get("bm"), &format!("the blend mode \"{name}\" is not supported, so it is drawn as normal"));
            Blend::Normal
        }
    }
}

impl Contents {
    pub fn read<'a>(clock: &Clock<'a>, list: Json<'a>) -> Result<Self> {
        Ok(Self::read_within(clock, list, &[], false)?.0)
    }

    /// Also gives the list's paths. `outer` are the modifiers below it in the lists around it, the nearest last.
    fn read_within<'a>(
        clock: &Clock<'a>,
        list: Json<'a>,
        outer: &[Modifier],
        is_merged: bool,
    ) -> Result<(Self, Vec<Outline>)> {
        let shown = list.items().filter(|json| !json.get("hd").is_set());
        let entries: Vec<_> = shown.map(|json| (json.get("ty").text().unwrap_or_default(), json)).collect();
        let (mut modifiers, mut places) = (outer.to_vec(), Vec::new());
        for (place, (kind, json)) in entries.iter().enumerate().rev() {
            if matches!(*kind, "tm" | "rd" | "pb" | "mm")
                && let Some(modifier) = Modifier::read(clock, kind, *json)
            {
                modifiers.push(modifier);
                places.push(place);
            }
        }
        clock.file.spend(modifiers.len())?;
        if modifiers.len() > limits::GROUP_DEPTH {
            return Err(clock.file.past(limits::GROUP_DEPTH, "modifiers of a path"));
        }
        // A merge takes the paths above it away from their own paints.
        let last_merge = entries.iter().rposition(|(kind, _)| *kind == "mm");

        let (mut contents, mut outlines, mut repeaters) = (Self::default(), Vec::new(), 0);
        for (place, (kind, json)) in entries.into_iter().enumerate() {
            let is_merged = is_merged || Some(place) < last_merge;
            match kind {
                "sh" | "el" | "rc" | "sr" => outlines.extend(Primitive::read(clock, kind, json).map(Outline::from)),
                "fl" | "gf" | "st" | "gs" if is_merged || outlines.is_empty() => {}
                "fl" | "gf" | "st" | "gs" => {
                    let Some(brush) = Brush::read(clock, kind, json)? else { continue };
                    clock.file.spend(8 * outlines.len())?;
                    let mut painted = outlines.clone();
                    modifiers.iter().rev().try_for_each(|modifier| modifier.apply(&mut painted, clock.file))?;
                    contents.add_paint(painted, brush, blend(clock.file, json));
                }
                "gr" => {
                    let (inner, paths) = Self::read_within(clock, json.get("it"), &modifiers, is_merged)?;
                    let transform = json.get("it").items().filter(|item| item.get("ty").text() == Some("tr")).last();
                    let transform = transform.unwrap_or(json.get("tr"));
                    let motion = Rc::new(Motion::read(clock, transform, false)?);
                    outlines.extend(paths.into_iter().map(|path| path.moved(&motion)));
                    let opacity = Numbers::share(clock, transform.get("o"), 1.0);
                    if !inner.0.is_empty() {
                        contents.0.push(Item::Group {
                            motion,
                            opacity,
                            blend: blend(clock.file, json),
                            contents: inner,
                        });
                    }
                }
                "rp" => {
                    repeaters += 1;
                    if repeaters > MOST_REPEATERS {
                        let cause = format!("this is past the limit of {MOST_REPEATERS} repeaters in one list");
                        return Err(clock.file.fault(json, cause));
                    }
                    let repeater = Rc::new(Repeater::read(clock, json)?);
                    clock.file.spend(8 * outlines.len())?;
                    for outline in &mut outlines {
                        *outline = outline.repeated(&repeater);
                        outline.check_depth(clock.file)?;
                    }
                    if !contents.0.is_empty() {
                        contents = Self(vec![Item::Repeated(repeater, contents)]);
                    }
                }
                "tm" | "rd" | "pb" | "mm" => {
                    if let Some(modifier) = places.pop_if(|own| *own == place).and_then(|_| modifiers.pop()) {
                        modifier.apply(&mut outlines, clock.file)?;
                    }
                }
                "tr" | "no" => {}
                "op" => clock.file.warn(json, "\"offset path\" is not supported, so paths keep their size"),
                "zz" => clock.file.warn(json, "\"zig zag\" is not supported, so paths stay smooth"),
                "tw" => clock.file.warn(json, "\"twist\" is not supported, so paths stay as they are"),
                _ => clock.file.warn(json, &format!("a shape of the unknown kind \"{kind:.20}\" is left out")),
            }
        }
        Ok((contents, outlines))
    }

    fn add_paint(&mut self, outlines: Vec<Outline>, brush: Brush, blend: Blend) {
        if let (Some(Item::Painted(own, brushes)), None, Blend::Normal) = (self.0.last_mut(), &brush.pen, blend)
            && brushes[0].is_none()
            && own.len() == outlines.len()
            && own.iter().zip(&outlines).all(|(a, b)| a.is_same(b))
        {
            return brushes[0] = Some(brush);
        }
        let brushes = if brush.pen.is_some() { [None, Some(brush)] } else { [Some(brush), None] };
        let item = Item::Painted(outlines, Box::new(brushes));
        self.0.push(match blend {
            Blend::Normal => item,
            _ => Item::Group { motion: Rc::default(), opacity: Numbers::ONE, blend, contents: Self(vec![item]) },
        });
    }

    /// Whether it has just one paint, so that fading that is the same as fading its picture.
    fn is_single(&self) -> bool {
        match &self.0[..] {
            [Item::Painted(outlines, brushes)] => {
                brushes.iter().flatten().count() == 1
                    && (outlines.len() == 1 || outlines.iter().all(|outline| outline.trimmer.is_none()))
            }
            [Item::Group { blend: Blend::Normal, contents, .. }] => contents.is_single(),
            _ => false,
        }
    }

    /// The alpha for its paint, if that can stand for `opacity`.
    pub fn alpha(&self, opacity: &Numbers) -> Option<f32> {
        opacity.still().map(|own| own.x.clamp(0.0, 1.0)).filter(|own| *own == 1.0 || self.is_single())
    }

    pub fn draw(&self, builder: &mut Builder, clock: &Clock, place: Place, alpha: f32) -> Result<()> {
        for item in self.0.iter().rev() {
            clock.file.spend(8)?;
            match item {
                Item::Painted(outlines, brushes) => {
                    draw(builder, clock, place, outlines, brushes.each_ref().map(Option::as_ref), alpha)?
                }
                Item::Group { motion, opacity, blend, contents } => {
                    contents.draw_group(builder, clock, place, (motion, opacity, *blend), alpha)?
                }
                Item::Repeated(repeater, contents) => {
                    for copy in repeater.copies(clock) {
                        let (motion, opacity) = copy?;
                        contents.draw_group(builder, clock, place, (&motion, &opacity, Blend::Normal), alpha)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn draw_group(
        &self,
        builder: &mut Builder,
        clock: &Clock,
        mut place: Place,
        (motion, opacity, blend): (&Motion, &Numbers, Blend),
        alpha: f32,
    ) -> Result<()> {
        if opacity.is_always(0.0) {
            return Ok(());
        }
        let own = self.alpha(opacity);
        let is_layer = own.is_none() || blend != Blend::Normal;
        if is_layer {
            place = builder.child(place)?;
            builder.groups[place.parent].blend = blend;
        }
        if own.is_none() {
            builder.set(place.parent, Property::Opacity, opacity.clone());
        }
        let place = builder.moved(place, motion, is_layer)?;
        self.draw(builder, clock, place, alpha * own.unwrap_or(1.0))
    }
}
