//! All that a group says, in our spelling and key by key.

use std::rc::Rc;

use vecmorph::geom::Vec2;
use vecmorph::keyframes::{Ease, Keyed};
use vecmorph::shape::spelling::{Entry, Speller};

use super::geometry::is_like;
use super::parts::{PERSONAL, Spelled};

/// An anchor, and the easing from there on.
pub type Stop = (Vec2, Ease);

/// A key's values at each of its stops, or just one value if it has no other.
type Signature<'a> = Vec<(Option<(Vec2, Option<&'a Ease>)>, Vec<Option<&'a str>>)>;

/// A key's value at each of its stops. Only `curve` lacks some.
type Channel = Vec<(Stop, Option<String>)>;

/// The default is that of a table with nothing in it.
#[derive(Default)]
pub struct Keys {
    pub settings: Vec<(&'static str, Option<String>)>,
    pub is_grid: bool,
    pub figures: Rc<[(Stop, Spelled)]>,
    channels: Vec<(&'static str, Channel)>,
}

fn stops<T, U>(keyed: &Keyed<T>, mut value: impl FnMut(&T) -> U) -> Vec<(Stop, U)> {
    keyed.points().map(|(at, ease, own)| ((at, ease.clone()), value(own))).collect()
}

impl Keys {
    pub fn of(speller: &mut Speller, index: usize) -> Self {
        let figures = stops(&speller.shape().groups[index].figures, |figure| Spelled::of(figure, speller));
        Self::with_figures(speller, index, figures.into())
    }

    /// For a group whose figures are already spelt.
    pub fn with_figures(speller: &mut Speller, index: usize, figures: Rc<[(Stop, Spelled)]>) -> Self {
        let group = &speller.shape().groups[index];
        Self {
            settings: speller.settings(index),
            is_grid: group.second_parameter.is_some(),
            figures,
            channels: speller.channels(index).into_iter().map(|(key, own)| (key, stops(&own, Clone::clone))).collect(),
        }
    }

    /// The keys that may stand on the group, in its points or in its parts.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        let figures = || self.figures.iter().map(|(_, figure)| figure);
        let of_parts = figures().flat_map(|figure| &figure.parts).take(1).flat_map(|part| &part[PERSONAL..]);
        let entries = of_parts.chain(figures().take(1).flat_map(|figure| &figure.own));
        entries.map(|entry| entry.key).chain(self.channels.iter().map(|(key, _)| *key))
    }

    /// Those of every key that has more than one.
    pub fn stops(&self) -> Vec<Stop> {
        let of_figures = self.figures.iter().map(|(stop, _)| stop).filter(|_| self.figures.len() > 1);
        let moving = self.channels.iter().filter(|(_, own)| own.len() > 1);
        let mut stops = Vec::new();
        for stop in of_figures.chain(moving.flat_map(|(_, own)| own).map(|(stop, _)| stop)) {
            if !stops.contains(stop) {
                stops.push(stop.clone());
            }
        }
        stops
    }

    pub fn channel(&self, key: &str) -> Option<&[(Stop, Option<String>)]> {
        self.channels.iter().find(|(own, _)| *own == key).map(|(_, channel)| &channel[..])
    }

    /// What a figure, or else each of its parts, has for a key that is no channel.
    pub fn cells(&self, key: &str, figure: usize) -> Vec<&Entry> {
        let Spelled { own, parts } = &self.figures[figure].1;
        let of_parts = parts.iter().map(|part| &part[PERSONAL..]);
        let cells = [&own[..]].into_iter().chain(of_parts).filter_map(|own| own.iter().find(|entry| entry.key == key));
        if self.channel(key).is_some() { Vec::new() } else { cells.collect() }
    }

    pub fn is_unpainted(&self, figure: usize, part: usize) -> bool {
        let paints = ["fill", "border"];
        paints.iter().all(|key| self.channel(key).is_none())
            && self.figures[figure].1.parts[part].iter().all(|own| own.is_default || !paints.contains(&own.key))
    }

    /// The one value that a key has everywhere.
    pub fn uniform(&self, key: &str) -> Option<&str> {
        let [(None, values)] = &self.signature(key, false)[..] else { return None };
        values[0]
    }

    /// The value of a key's channel at one of its anchors, or else that of the only part there.
    pub fn at(&self, key: &str, at: Vec2) -> Option<&str> {
        let signature = self.signature(key, false);
        let (_, values) = signature.iter().find(|(stop, _)| stop.is_some_and(|stop| stop.0 == at))?;
        values.first().copied().flatten().filter(|_| values.len() == 1)
    }

    /// Whether `key` has the same values, anchors and easings in both.
    pub fn agrees(&self, other: &Self, key: &str) -> bool {
        let is_of_figures = self.channel(key).or(other.channel(key)).is_none();
        is_of_figures && Rc::ptr_eq(&self.figures, &other.figures)
            || self.signature(key, true) == other.signature(key, true)
    }

    /// With `is_exact`, keys differ by their easings too, and a channel that stays level keeps its stops.
    fn signature(&self, key: &str, is_exact: bool) -> Signature<'_> {
        let mut all: Signature = Vec::new();
        match self.channel(key) {
            Some(channel) => all.extend(
                channel.iter().map(|((at, ease), own)| (Some((*at, is_exact.then_some(ease))), vec![own.as_deref()])),
            ),
            None => {
                for (index, ((at, ease), _)) in self.figures.iter().enumerate() {
                    let mut values: Vec<_> =
                        self.cells(key, index).into_iter().map(|own| own.text.as_deref()).collect();
                    if values.iter().all(|value| *value == values[0]) {
                        values.truncate(1);
                    }
                    all.extend((!values.is_empty()).then_some((Some((*at, is_exact.then_some(ease))), values)));
                }
            }
        }
        let is_level = all.iter().all(|(_, values)| values.len() == 1 && *values == all[0].1);
        if is_level && (all.len() == 1 || !is_exact || self.channel(key).is_none()) {
            all.truncate(1);
            all.iter_mut().for_each(|(stop, _)| *stop = None);
        }
        all
    }

    /// Whether the two draw the same, but for rounding.
    pub fn is_like(&self, other: &Self) -> bool {
        let alike = |a: &Option<&str>, b: &Option<&str>| a == b || a.zip(*b).is_some_and(|(a, b)| is_like(a, b));
        let is_key_alike = |key| {
            let (own, other) = (self.signature(key, false), other.signature(key, false));
            let mut pairs = own.iter().zip(&other);
            own.len() == other.len()
                && pairs.all(|(a, b)| {
                    a.0 == b.0 && a.1.len() == b.1.len() && a.1.iter().zip(&b.1).all(|(a, b)| alike(a, b))
                })
        };
        // An image with no box follows its outline, and a pairing that is not given follows the file.
        let has_image =
            self.cells("fill", 0).iter().any(|own| own.text.as_ref().is_some_and(|own| own.contains("image")));
        let mut names =
            self.names().chain(other.names()).filter(|key| *key != "pairing" && (*key != "fill" || !has_image));
        let outlines = |keys: &'_ Self| -> Vec<Option<String>> {
            let parts = keys.figures.iter().flat_map(|(_, figure)| &figure.parts);
            parts.flat_map(|part| &part[..PERSONAL]).map(|own| own.text.clone()).collect()
        };
        let (own, others) = (outlines(self), outlines(other));
        self.settings == other.settings
            && own.len() == others.len()
            && own.iter().zip(&others).all(|(a, b)| alike(&a.as_deref(), &b.as_deref()))
            && names.all(is_key_alike)
    }
}
