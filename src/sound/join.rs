//! Joins sounds into one. Lists pair by their order, so they are put in an order in which like meets like.

use super::model::Sound;
use super::tone::{Band, Channel, Component, Course, Tone};
use crate::error::{Error, Result};
use crate::keyframes::{ControlPoint, Keyframes};
use crate::limits;

/// An entry of a channel's list.
trait Entry: Clone {
    const MOST: usize;
    const NAME: &str;
    fn list(channel: &mut Channel) -> &mut Vec<Self>;
    /// How loud it is over the whole sound, on any scale.
    fn strength(&self) -> f64;
    /// From 0 for the same pitch, to 1 for the furthest that may pair.
    fn distance(&self, other: &Self) -> f64;
    /// A partner at its own pitch, towards which it fades.
    fn silent(&self) -> Self;
}

/// The area under a loudness curve, which tells a brief partial from a lasting one.
fn mean_gain(course: &Course) -> f64 {
    let corners = course.loudness.corners();
    let area = corners.windows(2).map(|ends| (ends[1][0] - ends[0][0]) * (ends[0][1] + ends[1][1]) / 2.0).sum::<f64>();
    if corners.len() < 2 { 1.0 } else { area.abs() + 1e-6 }
}

impl Entry for Component {
    const MOST: usize = limits::COMPONENTS;
    const NAME: &str = "components";

    fn list(channel: &mut Channel) -> &mut Vec<Self> {
        &mut channel.components
    }

    fn strength(&self) -> f64 {
        self.amplitude.abs() * mean_gain(&self.course)
    }

    /// Harmonics are 1 apart, so none can meet another's neighbour.
    fn distance(&self, other: &Self) -> f64 {
        (self.ratio - other.ratio).abs() / (0.15 * self.ratio.min(other.ratio)).min(0.5)
    }

    fn silent(&self) -> Self {
        Self::new(self.ratio, 0.0)
    }
}

impl Entry for Band {
    const MOST: usize = limits::BANDS;
    const NAME: &str = "bands of noise";

    fn list(channel: &mut Channel) -> &mut Vec<Self> {
        &mut channel.noise
    }

    fn strength(&self) -> f64 {
        self.amplitude.abs() * mean_gain(&self.course)
    }

    /// Each edge may move by half of the wider band's width.
    fn distance(&self, other: &Self) -> f64 {
        let [own, other] = [self, other].map(|band| band.range_hz.map(|hz| hz.max(1.0).ln()));
        let width = (own[1] - own[0]).max(other[1] - other[0]);
        2.0 * (own[0] - other[0]).abs().max((own[1] - other[1]).abs()) / width
    }

    fn silent(&self) -> Self {
        Self::new(self.range_hz, 0.0)
    }
}

/// For each of `new`, the place among `old` of its partner. Strong and near pairs choose first.
fn partners<T: Entry>(old: &[T], new: &[T]) -> Vec<Option<usize>> {
    // As shares of the strongest, since each sound has a loudness of its own.
    let [old_strengths, new_strengths] = [old, new].map(|list| {
        let strongest = list.iter().map(T::strength).fold(f64::MIN_POSITIVE, f64::max);
        Vec::from_iter(list.iter().map(|entry| entry.strength() / strongest))
    });
    let mut pairs = Vec::new();
    for (place, index) in (0..old.len()).flat_map(|place| (0..new.len()).map(move |index| (place, index))) {
        // A faint one must not pull a strong one out of tune.
        let [a, b] = [old_strengths[place], new_strengths[index]];
        let balance = if a == b { 1.0 } else { (a.min(b) / a.max(b)).sqrt() };
        let nearness = 1.0 - old[place].distance(&new[index]) / (3.0 * balance).clamp(0.1, 1.0);
        if nearness > 0.0 {
            pairs.push(((a * b).sqrt() * nearness.powi(2), place, index));
        }
    }
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut places, mut is_taken) = (vec![None; new.len()], vec![false; old.len()]);
    for (_, place, index) in pairs {
        if places[index].is_none() && !is_taken[place] {
            (places[index], is_taken[place]) = (Some(place), true);
        }
    }
    places
}

/// Reorders the lists of one sound's channels, all alike, to follow the channels `before` them.
fn align<T: Entry>(before: &mut [&mut Channel], own: &mut [&mut Channel]) -> Result<()> {
    // A sound's own control points go on pairing as they did, so all its lists are made as long as its longest.
    let longest = own.iter_mut().map(|own| T::list(own).clone()).max_by_key(Vec::len).unwrap_or_default();
    for list in own.iter_mut().map(|own| T::list(own)) {
        list.extend(longest[list.len()..].iter().map(T::silent));
    }
    let ([earlier @ .., last], Some(first)) = (before, own.first_mut()) else { return Ok(()) };
    let (old, new) = (T::list(last), T::list(first));
    let mut places = partners(old, new);
    // A place is free again once it is silent in two control points running.
    let mut earlier = earlier.last_mut().map(|channel| T::list(channel));
    let is_silent = |list: &[T], place: usize| list.get(place).is_none_or(|entry| entry.strength() == 0.0);
    let is_free = |place: &usize| {
        is_silent(old, *place)
            && earlier.as_mut().is_none_or(|list| is_silent(list, *place))
            && !places.contains(&Some(*place))
    };
    let mut free = (0..old.len()).filter(is_free).collect::<Vec<_>>().into_iter();
    for (place, entry) in places.iter_mut().zip(new).filter(|(place, _)| place.is_none()) {
        let spare = *place.insert(free.next().unwrap_or(old.len()));
        if spare < old.len() { old[spare] = entry.silent() } else { old.push(entry.silent()) }
    }
    if old.len() > T::MOST {
        return Err(Error::Limit(format!(
            "the joined sounds need {} {}, past the limit of {}",
            old.len(),
            T::NAME,
            T::MOST
        )));
    }
    for list in own.iter_mut().map(|own| T::list(own)) {
        let entries = std::mem::replace(list, old.iter().map(T::silent).collect());
        places.iter().flatten().zip(entries).for_each(|(place, entry)| list[*place] = entry);
    }
    Ok(())
}

impl Sound {
    /// Joins sounds into one that passes through each in turn, on evenly spaced anchors. A sound with
    /// several control points keeps them all, and each keeps its duration.
    ///
    /// From one sound to the next, components meet those of nearly the same ratio, so harmonics meet
    /// harmonics. The others fade. The result blends evenly, and none of the sounds may be a pair.
    pub fn join(sounds: impl IntoIterator<Item = Self>) -> Result<Self> {
        let sounds: Vec<_> = sounds.into_iter().collect();
        match &sounds[..] {
            [] => return Err(Error::Refused("there are no sounds to join".into())),
            [only] => return Ok(only.clone()),
            _ if sounds.iter().any(Self::is_pair) => {
                return Err(Error::Refused("a pair of sounds cannot be joined".into()));
            }
            _ => {}
        }
        let duration = sounds.iter().map(Self::duration).fold(0.0, f64::max);
        let has_marks = sounds.iter().flat_map(Self::tones).flatten().any(|channel| !channel.marks.is_empty());
        let mut points: Vec<ControlPoint<Tone, f64>> = Vec::new();
        for sound in &sounds {
            let mut own = sound.points().points().to_vec();
            for channel in own.iter_mut().flat_map(|point| &mut point.value) {
                channel.duration = channel.duration.or(Some(sound.duration())).filter(|own| *own != duration);
                if has_marks && channel.marks.is_empty() && channel.envelope.attack > 0.0 {
                    channel.marks = vec![0.0, channel.envelope.attack];
                }
            }
            for side in 0..2 {
                let [mut before, mut own] = [&mut points, &mut own]
                    .map(|points| Vec::from_iter(points.iter_mut().map(|point| &mut point.value[side])));
                align::<Component>(&mut before, &mut own)?;
                align::<Band>(&mut before, &mut own)?;
            }
            points.extend(own);
        }
        if points.len() > limits::CONTROL_POINTS {
            return Err(Error::Limit(format!(
                "the joined sounds are past the limit of {} control points",
                limits::CONTROL_POINTS
            )));
        }
        let last = (points.len() - 1) as f64;
        points.iter_mut().enumerate().for_each(|(index, point)| point.at = index as f64 / last);
        Ok(Self::new(duration, Keyframes::new(points).expect("each sound has a control point")))
    }
}
