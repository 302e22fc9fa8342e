//! Reads TOML sound files.

use super::blend::Blending;
use super::model::Sound;
use super::tone::{Channel, Component, Tone};
use crate::limits;
use crate::source::range;
use crate::source::toml::{Table, Value};

const FILE_KEYS: &[&str] = &["format", "duration", "blend", "point"];
const POINT_KEYS: &[&str] = &["at", "ease", "left", "right"];
pub const CHANNEL_KEYS: &[&str] = &["components", "frequency", "loudness"];
const USUAL_LOUDNESS: f64 = 0.5;

pub fn sound(file: Table) -> Option<Sound> {
    let missing = || match file.key_of_sound() {
        Some(key) => key.refuse("belongs in a sound, which needs a `duration` at the top of its file"),
        None => file.refuse("a sound is needed here, and that has a `duration` at the top of its file"),
    };
    let duration = file.get("duration").or_else(missing)?.number(range::SECONDS);
    file.allow(&[FILE_KEYS], &[(POINT_KEYS, "under a [[point]]"), (CHANNEL_KEYS, "under a [[point]]")]);
    let (blending, points) = (blending(file), file.keyframes(tone));
    Some(Sound::new(duration?, points?).with_blending(blending?))
}

fn blending(file: Table) -> Option<Blending> {
    match (file.format()?, file.get("blend")) {
        (1, None) => Some(Blending::Classic),
        (1, Some(key)) => key.refuse("needs `format = 2`; format 1 always blends by the classic rule"),
        (_, key) => key.map_or(Some(Blending::default()), |key| key.keyword()),
    }
}

fn tone(point: Table) -> Option<Tone> {
    point.allow(&[POINT_KEYS, CHANNEL_KEYS], &[(FILE_KEYS, "at the top of the file, before any table")]);
    let shared = Keys::read(point);
    let sides = ["left", "right"].map(|side| {
        let table = point.get(side)?.table()?;
        table.allow(&[CHANNEL_KEYS], &[]);
        Some((table, Keys::read(table)))
    });
    let channel = |side: usize| match (&sides[side], &sides[1 - side]) {
        (Some((table, own)), _) => own.over(&shared, *table),
        // A side that nothing describes is silent, and keeps the other's pitch to blend from.
        (None, Some((table, other))) if point.get("frequency").is_none() => {
            other.frequency.and(other.over(&shared, *table)).map(|other| Channel { loudness: [0.0; 2], ..other })
        }
        (None, _) => shared.over(&shared, point),
    };
    let [left, right] = [0, 1].map(channel);
    Some([left?, right?])
}

/// Those of a channel's keys that one table gives. A bad one is reported, and counts as given.
struct Keys {
    components: Option<Vec<Component>>,
    frequency: Option<[f64; 2]>,
    loudness: Option<[f64; 2]>,
}

impl Keys {
    fn read(table: Table) -> Self {
        let components = |list: Value| list.list(limits::COMPONENTS, "components", component).unwrap_or_default();
        Self {
            components: table.get("components").map(components),
            frequency: table.get("frequency").map(|value| glide(value, |hz| hz.frequency())),
            loudness: table.get("loudness").map(|value| glide(value, |level| level.number(range::LEVEL))),
        }
    }

    fn over(&self, shared: &Self, table: Table) -> Option<Channel> {
        Some(Channel {
            components: self
                .components
                .clone()
                .or_else(|| shared.components.clone())
                .unwrap_or_else(|| vec![Component::PURE]),
            frequency_hz: self.frequency.or(shared.frequency).or_else(|| table.refuse("`frequency` is missing"))?,
            loudness: self.loudness.or(shared.loudness).unwrap_or([USUAL_LOUDNESS; 2]),
        })
    }
}

fn component(value: Value) -> Option<Component> {
    let [ratio, amplitude] = value.tuple("[frequency ratio, amplitude]")?;
    Some(Component { ratio: ratio.number(range::FREQUENCY)?, amplitude: amplitude.number(range::LEVEL)? })
}

fn glide(value: Value, read: impl Fn(Value) -> Option<f64>) -> [f64; 2] {
    let ends = match value.as_list() {
        Some(_) => value.tuple("one value, or [start, end]").map(|ends| ends.map(&read)),
        None => Some([read(value); 2]),
    };
    ends.unwrap_or_default().map(Option::unwrap_or_default)
}
