//! The layers of a node's own parts. It has new ones wherever those change their form, as they may at an anchor.

use super::clock::{Node, Spans, Tick};
use super::history::{Anchors, History};
use super::items::{self, percent};
use super::json::{Object, still};
use super::layer::{Content, Layer, MatteMode};
use super::motion::{MOST_SAMPLES, Motion};
use super::notes::Notes;
use super::plain;
use super::transform::{self, Lengths, PERCENT_TOLERANCE};
use crate::color::Color;
use crate::error::Result;
use crate::export::samples::pairwise;
use crate::geom::{Affine2, Vec2, stretches};
use crate::keyframes::{Ease, Weights};
use crate::morph::{Leaf, Mix, Restyle};
use crate::shape::{Copies, Figure, Paint, Part, Settings, Stroke, Style, Transform, Units};

/// A large figure is sampled less often, down to this many times in a piece.
const FEWEST_SAMPLES: u32 = 16;
const SAMPLED_VERTICES: usize = 20_000;
/// The order in which players draw each copy of a repeater over the one before.
const COPIES_ABOVE: u8 = 2;

/// What a group is drawn for.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Picture,
    /// Its outlines, filled white.
    Clip,
}

/// A node's own parts at one time.
struct Shot {
    figure: Figure,
    /// The length of a pixel, in the node's units.
    px: f32,
}

#[derive(Clone, Copy)]
pub struct OwnParts<'a> {
    pub motion: &'a Motion<'a>,
    pub notes: &'a Notes,
    pub node: Node,
}

impl OwnParts<'_> {
    /// The lowest first.
    pub fn layers(&self, spans: &Spans, role: Role) -> Result<Vec<Layer>> {
        let (Self { motion, node, .. }, clock) = (*self, self.motion.clock);
        let group = motion.group(node);
        let figures = group.map_or_else(|| clock.shape.points.clone().into(), |group| group.figures.clone());
        if figures.values().all(|figure| figure.parts.is_empty()) {
            return Ok(Vec::new());
        }
        let mut anchors = motion.anchors(node, Restyle::sets);
        let paints = group.into_iter().flat_map(|group| [&group.fill, &group.border]).flatten();
        anchors.extend(paints.map(|paints| Anchors::of(node, paints)).chain([Anchors::of(node, &figures)]));
        let is_bordered =
            |part: &Part| part.style.border.is_some() || group.is_some_and(|group| group.border.is_some());
        if figures
            .values()
            .flat_map(|figure| &figure.parts)
            .any(|part| is_bordered(part) && part.style.stroke.units == Units::Px)
        {
            anchors.extend(motion.zoom_anchors(node));
        }
        let is_still = anchors.iter().all(|anchors| anchors.keys.is_still());
        let vertices = figures.values().map(Figure::vertex_count).fold(1, usize::max);
        let most = ((SAMPLED_VERTICES / vertices) as u32).clamp(FEWEST_SAMPLES, MOST_SAMPLES);
        let times = History::times(clock, anchors, spans, if is_still { 0 } else { most });
        self.notes.budget.spend(times.values().count() * vertices)?;

        let (leaf, restyle) = (Leaf::new(figures, false), group.and_then(Restyle::of));
        let shots = times.map(|&tick| {
            let at = clock.seen(node, tick);
            let mut figure = blend(&leaf, at, node != Node::Root);
            restyle.iter().for_each(|restyle| restyled(&mut figure, restyle, at));
            if role == Role::Clip {
                figure.parts.iter_mut().for_each(|part| fill_white(&mut part.style));
            }
            self.note_losses(&figure, tick);
            Shot { figure, px: (motion.zoom(node, tick) * motion.lengths.unit).max(1e-6).recip() }
        });
        let mut layers = Vec::new();
        for run in shots.runs(|a, b| pairwise(&a.figure.parts, &b.figure.parts, have_one_form)) {
            layers.extend(self.run(&run)?);
        }
        Ok(layers)
    }

    fn note_losses(&self, figure: &Figure, tick: Tick) {
        for Style { border, stroke, .. } in figure.parts.iter().map(|part| &part.style) {
            if border.as_ref().and_then(Paint::gradient).is_some_and(items::is_squashed) {
                self.notes.warn("a border's radial gradient is made round, since Lottie cannot squash it");
            }
            if border.is_some() && stroke.units == Units::Px {
                let (most, least) = stretches(self.motion.matrix(self.node, tick).matrix2);
                if least < 0.8 * most {
                    self.notes.warn("a border in pixels is stretched with its group, since Lottie has no such borders");
                }
            }
        }
    }

    /// The layers of shots that have one form. An image needs a layer of its own.
    fn run(&self, shots: &History<Shot>) -> Result<Vec<Layer>> {
        let (Self { motion, node, .. }, spans) = (*self, [shots.span()]);
        let (name, lengths) =
            (motion.group(node).and_then(|group| group.id.as_deref()), motion.lengths_in(node, &spans));
        let transform = motion.keys(node, &spans);
        let layer = |items: Vec<Object>| {
            let layer = (!items.is_empty()).then(|| Layer::new(name, shots.span(), Content::Shapes(items)))?;
            Some(Layer { carrier: motion.carrier(node), transform: transform.clone(), ..layer })
        };
        let (mut layers, mut parts) = (Vec::new(), Vec::new());
        for index in 0..shots.first().figure.parts.len() {
            let mut part = shots.map(|shot| (shot.figure.parts[index].clone(), shot.px));
            if let Some(image) = self.image(&part.map(|own| &own.0), shots, lengths) {
                layers.extend(layer(self.copies(&std::mem::take(&mut parts), shots, lengths)?));
                let outline = part.map(|(part, px)| (filled_white(part), *px));
                let matte = layer(self.items(&[outline], |_| 1.0, lengths));
                layers.extend(matte.map(|matte| Layer { matte: Some(Box::new((matte, MatteMode::Alpha))), ..image }));
                part = part.map(|(part, px)| {
                    (Part { style: Style { fill: None, ..part.style.clone() }, ..part.clone() }, *px)
                });
            }
            parts.push(part);
        }
        layers.extend(layer(self.copies(&parts, shots, lengths)?));
        Ok(layers)
    }

    fn image(&self, part: &History<&Part>, shots: &History<Shot>, lengths: Lengths) -> Option<Layer> {
        let first = part.first().style.fill.as_ref()?.image()?;
        if first.repeats || shots.most(|shot| shot.figure.copies.count) > 0.0 {
            self.notes.warn("an image that repeats or is copied is written as its mean colour");
            return None;
        }
        let images =
            part.map(|part| (part.style.fill.as_ref().and_then(Paint::image).unwrap_or(first), part.style.opacity));
        let px = shots.values().map(|shot| shot.px).fold(f32::MAX, f32::min);
        let shown_px = images.most(|own| stretches(own.0.transform.matrix2).0) / px;
        let (address, size) = (first.bitmap.to_raster_address(Vec2::splat(shown_px))?, first.bitmap.size());
        let to_unit = Affine2::from_scale(lengths.unit / size.as_vec2());
        let placements = transform::factors(&images, |own| own.0.transform * to_unit);
        Some(Layer {
            carrier: Some(self.node),
            transform: transform::keys(Object::default(), &placements, lengths),
            opacity: Some(images.number(PERCENT_TOLERANCE, |(image, opacity)| percent(image.opacity * opacity))),
            ..Layer::new(part.first().id.as_deref(), part.span(), Content::Image(address, size))
        })
    }

    /// `parts` and their copies. A repeater makes as many as are always there, and the others are written out.
    fn copies(&self, parts: &[History<(Part, f32)>], shots: &History<Shot>, lengths: Lengths) -> Result<Vec<Object>> {
        let copies = shots.map(|shot| shot.figure.copies);
        let last = copies.most(|copies| copies.count).ceil() as i32;
        let lengths = lengths.within(copies.most(|copies| copies.scale.abs().powi(last)).max(1.0));
        let own = self.items(parts, |_| 1.0, lengths);
        if last == 0 || own.is_empty() {
            return Ok(own);
        }
        let is_px = |part: &History<(Part, f32)>| {
            part.first().0.style.border.is_some() && part.first().0.style.stroke.units == Units::Px
        };
        let widths_differ = parts.iter().any(is_px) && copies.values().any(|copies| copies.scale != 1.0);
        let repeats = !widths_differ && copies.values().all(|copies| copies.scale > 0.0);
        let repeated = if repeats { copies.values().map(|copies| copies.count as i32).min().unwrap_or(0) } else { 0 };
        let placement = |copy: i32, copies: &Copies| Transform {
            rotation: copy as f32 * 360.0 * copies.spread / (copies.count + 1.0),
            scale: Vec2::splat(copies.scale.powi(copy)),
            ..Transform::default()
        };
        let mut all = Vec::new();
        for copy in (repeated + 1..=last).rev() {
            self.notes.budget.spend(own.iter().map(Object::len).sum())?;
            let scales: Vec<_> = copies.values().map(|copies| copies.scale.powi(copy).abs().max(1e-6)).collect();
            let items = if widths_differ { self.items(parts, |sample| scales[sample], lengths) } else { own.clone() };
            let keys = transform::keys(Object::item("tr"), &copies.map(|copies| placement(copy, copies)), lengths);
            let opacity = copies.number(PERCENT_TOLERANCE, |copies| percent(copies.count + 1.0 - copy as f32));
            all.push(items::group(None, items, Some(keys.with("o", opacity))));
        }
        let mut repeater = vec![items::group(None, own, None)];
        if repeated > 0 {
            let steps = copies.map(|copies| placement(1, copies));
            let step = Object::item("tr").with("a", still("[0,0]")).with("p", still("[0,0]"));
            let step = step.with("s", steps.vector(0.04 / repeated as f32, |step| (100.0 * step.scale).to_array()));
            let step = step.with("r", steps.number(0.04 / repeated as f32, |step| step.rotation));
            let item = Object::item("rp").with("c", still(repeated + 1)).with("o", still(0)).with("m", COPIES_ABOVE);
            repeater.push(item.with("tr", step.with("so", still(100)).with("eo", still(100))));
        }
        all.push(items::group(None, repeater, None));
        Ok(all)
    }

    /// The items of `parts`, each of which comes with the length of a pixel. Each sample is magnified by its `scale`.
    fn items(&self, parts: &[History<(Part, f32)>], scale: impl Fn(usize) -> f32, lengths: Lengths) -> Vec<Object> {
        let mut groups = Vec::new();
        for part in parts.iter().rev() {
            let mut sample = 0;
            let measured = part.map(|(part, px)| {
                sample += 1;
                in_units(part, px / scale(sample - 1))
            });
            let plain =
                plain::parts(&measured.map(|part| part), part.values().map(|own| own.1).fold(f32::MAX, f32::min));
            let all = (0..plain.first().len())
                .rev()
                .flat_map(|index| items::part(&plain.map(|parts| &parts[index]), lengths));
            match (all.collect::<Vec<_>>(), part.first().0.id.as_deref()) {
                (all, None) => groups.extend(all.into_iter().map(|items| (None, items))),
                (all, name) if all.len() <= 1 => groups.extend(all.into_iter().map(|items| (name, items))),
                (all, name) => {
                    groups.push((name, all.into_iter().map(|items| items::group(None, items, None)).collect()))
                }
            }
        }
        match &mut groups[..] {
            [(None, only)] => std::mem::take(only),
            _ => groups.into_iter().map(|(name, items)| items::group(name, items, None)).collect(),
        }
    }
}

/// The figure at `at`. Even on an anchor it has the parts and vertices of a whole segment, unless that is held.
fn blend(leaf: &Leaf, at: Vec2, overshoots: bool) -> Figure {
    let Leaf::Line(line) = leaf else { return leaf.mix(at).figure() };
    let (keys, [_, inner @ .., _]) = (&line.shapes[0], line.shapes[0].points()) else { return leaf.mix(at).figure() };
    let first = inner.partition_point(|point| point.at <= at.x);
    let place = if overshoots { keys.reach(at.x) } else { keys.locate(at.x) };
    let weight = place.weight + place.index as f32 - first as f32;
    match keys.points()[first].ease {
        Ease::Steps { .. } if weight.fract() == 0.0 => line.reach(at.x).figure(),
        _ if !(0.0..=1.0).contains(&weight) => line.reach(at.x).figure(),
        _ => Mix { plan: line.between(first), weights: Weights::pair(weight) }.figure(),
    }
}

/// Applies what a group changes about its parts. Paints that cross-fade each get a part.
fn restyled(figure: &mut Figure, restyle: &Restyle, at: Vec2) {
    let settings: Settings = restyle.settings.at(at);
    let paints = |leaf: &Option<Leaf>| -> Option<Vec<_>> {
        Some(blend(leaf.as_ref()?, at, true).parts.into_iter().map(|swatch| swatch.style.fill).collect())
    };
    let (fills, borders) = (paints(&restyle.fill), paints(&restyle.border));
    figure.copies = settings.copies(figure.copies);
    for mut part in std::mem::take(&mut figure.parts) {
        let Style { stroke, trim, .. } = &mut part.style;
        stroke.width = settings.border_width.unwrap_or(stroke.width);
        (stroke.dash_offset, *trim) = (settings.dash_offset.unwrap_or(stroke.dash_offset), settings.trim(*trim));
        let fills = fills.clone().unwrap_or_else(|| vec![part.style.fill.take()]);
        let borders = borders.clone().unwrap_or_else(|| vec![part.style.border.take()]);
        let painted = |fill, border, opacity: f32| {
            let style = Style { fill, border, opacity: part.style.opacity * opacity, ..part.style.clone() };
            Part { style, ..part.clone() }
        };
        figure.parts.extend(fills.into_iter().flatten().map(|fill| painted(Some(fill), None, settings.fill_opacity)));
        figure.parts.extend(borders.into_iter().flatten().map(|own| painted(None, Some(own), settings.border_opacity)));
    }
}

fn fill_white(style: &mut Style) {
    (style.fill, style.border, style.opacity) = (Some(Paint::Solid(Color::WHITE)), None, 1.0);
}

fn filled_white(part: &Part) -> Part {
    let mut part = part.clone();
    fill_white(&mut part.style);
    part
}

/// `part` with its border in the shape's units, where a pixel is `px` long.
fn in_units(part: &Part, px: f32) -> Part {
    let mut part = part.clone();
    let Stroke { width, dash, dash_offset, units, .. } = &mut part.style.stroke;
    if *units == Units::Px {
        dash.iter_mut().chain([width, dash_offset]).for_each(|length| *length *= px);
    }
    part
}

/// Whether two parts differ only in what keyframes can change.
fn have_one_form(a: &Part, b: &Part) -> bool {
    let paints = |a: &Option<Paint>, b: &Option<Paint>| match (a, b) {
        (Some(Paint::Gradient(a)), Some(Paint::Gradient(b))) => {
            (a.kind, a.spread, a.stops.len()) == (b.kind, b.spread, b.stops.len())
        }
        (Some(Paint::Image(a)), Some(Paint::Image(b))) => (&a.bitmap, a.repeats) == (&b.bitmap, b.repeats),
        (Some(Paint::Solid(_)), Some(Paint::Solid(_))) => true,
        _ => a == b,
    };
    let choices = |Style { stroke, fill_rule, trim, .. }: &Style| {
        (*fill_rule, trim.each, stroke.units, stroke.join, stroke.cap, stroke.dash.len())
    };
    (a.kind, &a.id, choices(&a.style)) == (b.kind, &b.id, choices(&b.style))
        && paints(&a.style.fill, &b.style.fill)
        && paints(&a.style.border, &b.style.border)
        && pairwise(&a.contours, &b.contours, |a, b| (a.closed, a.vertices.len()) == (b.closed, b.vertices.len()))
}
