//! Reads TOML sound files.

use super::blend::Blending;
use super::curve::Curve;
use super::model::Sound;
use super::prepared::SHORTEST_RING;
use super::tone::{Band, Channel, Component, Course, Envelope, Oscillation, Tone};
use crate::limits;
use crate::source::range::{self, Range};
use crate::source::toml::{Table, Value};

const FILE_KEYS: &[&str] = &["format", "duration", "blend", "point"];
const POINT_KEYS: &[&str] = &["at", "ease", "left", "right"];
const CHANNEL_KEYS: &[&str] = &["components", "frequency", "loudness"];
/// What format 2 adds to a channel, besides a course.
const NEWER_KEYS: &[&str] = &["noise", "envelope", "damping", "vibrato", "tremolo", "marks", "hold"];
const COURSE_KEYS: &[&str] = &["ring", "loudness_curve", "pitch_curve"];
const SEMITONES: Range = -200.0..=200.0;
/// The pitch that noise alone is taken to have, when it is played at another note.
const NOISE_HZ: f64 = 440.0;

pub fn sound(file: Table) -> Option<Sound> {
    let missing = || match file.key_of_sound() {
        Some(key) => key.refuse("belongs in a sound, which needs a `duration` at the top of its file"),
        None => file.refuse("a sound is needed here, and that has a `duration` at the top of its file"),
    };
    let duration = file.get("duration").or_else(missing)?.number(range::SECONDS);
    file.allow(
        &[FILE_KEYS],
        &[POINT_KEYS, CHANNEL_KEYS, NEWER_KEYS, COURSE_KEYS].map(|keys| (keys, "under a [[point]]")),
    );
    let reader = Reader { duration: duration.unwrap_or(1.0), is_old: file.format()? == 1 };
    let (blending, points) = (blending(file), file.keyframes(|point| reader.tone(point)));
    Some(Sound::new(duration?, points?).with_blending(blending?))
}

fn blending(file: Table) -> Option<Blending> {
    match (file.format()?, file.get("blend")) {
        (1, None) => Some(Blending::Classic),
        (1, Some(key)) => key.refuse("needs `format = 2`; format 1 always blends by the classic rule"),
        (_, key) => key.map_or(Some(Blending::default()), |key| key.keyword()),
    }
}

/// A bad value is reported and then passed over, so that the rest is read too.
#[derive(Clone, Copy)]
struct Reader {
    /// Over which a curve without times is spread.
    duration: f64,
    is_old: bool,
}

impl Reader {
    fn newer<'a>(self, value: Value<'a>) -> Option<Value<'a>> {
        if self.is_old { value.refuse("needs `format = 2` here") } else { Some(value) }
    }

    fn tone(self, point: Table) -> Option<Tone> {
        let known = [POINT_KEYS, &["duration"], CHANNEL_KEYS, NEWER_KEYS, COURSE_KEYS];
        point.allow(&known, &[(FILE_KEYS, "at the top of the file, before any table")]);
        let duration = point.get("duration").and_then(|own| self.newer(own)?.number(range::SECONDS));
        let reader = Self { duration: duration.unwrap_or(self.duration), ..self };
        let mut shared = Channel { duration, ..Channel::sine(NOISE_HZ) };
        reader.read_over(point, &mut shared);
        let sides = ["left", "right"].map(|side| {
            let (table, mut own) = (point.get(side)?.table()?, shared.clone());
            table.allow(&[CHANNEL_KEYS, NEWER_KEYS, COURSE_KEYS], &[(&["duration"], "in the point, for both sides")]);
            reader.read_over(table, &mut own);
            Some((table, own))
        });
        let has = |table: Table, key: &str| table.get(key).is_some() || point.get(key).is_some();
        let sounds = |table: Table| has(table, "frequency") || has(table, "noise");
        let complete = |table: Table, channel: &Channel| match has(table, "frequency") {
            true => Some(channel.clone()),
            false if sounds(table) && !has(table, "components") => {
                Some(Channel { components: Vec::new(), ..channel.clone() })
            }
            false => table.refuse("`frequency` is missing"),
        };
        let channel = |side: usize| match (&sides[side], &sides[1 - side]) {
            (Some((table, own)), _) => complete(*table, own),
            // A side that nothing describes is silent, and keeps the other's pitch to blend from.
            (None, Some((table, other))) if !sounds(point) => {
                Some(Channel { loudness: [0.0; 2], ..sounds(*table).then(|| complete(*table, other))?? })
            }
            (None, _) => complete(point, &shared),
        };
        let left = channel(0);
        // With no sides, the same fault would be reported twice.
        let right = if sides.iter().all(Option::is_none) { left.clone() } else { channel(1) };
        Some([left?, right?])
    }

    /// Sets those keys of a channel that `table` gives.
    fn read_over(self, table: Table, channel: &mut Channel) {
        fn set<T>(own: &mut T, new: Option<T>) {
            new.into_iter().for_each(|new| *own = new);
        }
        let newer = |key| self.newer(table.get(key)?);
        let components = |list: Value| list.list(limits::COMPONENTS, "components", |entry| self.component(entry));
        set(&mut channel.components, table.get("components").and_then(components));
        set(&mut channel.frequency_hz, table.get("frequency").and_then(|value| glide(value, |hz| hz.frequency())));
        set(
            &mut channel.loudness,
            table.get("loudness").and_then(|value| glide(value, |own| own.number(range::LEVEL))),
        );
        set(&mut channel.noise, newer("noise").and_then(|list| self.noise(list)));
        newer("envelope").into_iter().for_each(|value| _ = envelope(value, &mut channel.envelope));
        set(&mut channel.damping, newer("damping").and_then(|value| value.number(0.0..=8.0)));
        set(&mut channel.vibrato, newer("vibrato").map(|value| oscillation(value, 0.0..=48.0)));
        set(&mut channel.tremolo, newer("tremolo").map(|value| oscillation(value, range::UNIT)));
        set(&mut channel.marks, newer("marks").and_then(marks));
        set(&mut channel.hold, newer("hold").map(|value| value.number(range::SECONDS)));
        channel.course = self.course(table, std::mem::take(&mut channel.course));
    }

    fn course(self, table: Table, usual: Course) -> Course {
        let newer = |key| self.newer(table.get(key)?);
        Course {
            ring: newer("ring").and_then(ring).or(usual.ring),
            loudness: newer("loudness_curve").and_then(|list| self.curve(list, 0.0..=1e3)).unwrap_or(usual.loudness),
            pitch: newer("pitch_curve").and_then(|list| self.curve(list, SEMITONES)).unwrap_or(usual.pitch),
        }
    }

    fn curve(self, list: Value, range: Range) -> Option<Curve> {
        const FORM: &str = "values to spread over the duration, or [seconds, value] for each corner";
        let mut entries = list.as_list().or_else(|| list.expected(FORM))?;
        let (last, is_even) = (entries.len().max(2) - 1, entries.next().is_some_and(|first| first.is_number()));
        let (mut count, mut latest) = (0, 0.0);
        let corner = |entry: Value| {
            count += 1;
            if is_even {
                return Some([self.duration * f64::from(count - 1) / last as f64, entry.number(range.clone())?]);
            }
            let [time, value] = entry.tuple(FORM)?;
            Some([rising(time, &mut latest)?, value.number(range.clone())?])
        };
        list.list(limits::CORNERS, "corners", corner).map(Curve::new)
    }

    /// The `N` entries of a short list, and the ring that may follow them.
    fn short<'a, const N: usize>(self, value: Value<'a>, form: &str) -> Option<([Value<'a>; N], Course)> {
        let Some(entries) = value.as_list().filter(|entries| entries.len() == N + 1) else {
            return Some((value.tuple(form)?, Course::default()));
        };
        let entries: Vec<_> = entries.collect();
        let course = Course { ring: Some(ring(self.newer(entries[N])?)?), ..Course::default() };
        Some((std::array::from_fn(|index| entries[index]), course))
    }

    fn component(self, value: Value) -> Option<Component> {
        let ([ratio, amplitude], phase, course) = if value.is_table() {
            let table = self.newer(value)?.table()?;
            table.allow(&[&["ratio", "amplitude", "phase"], COURSE_KEYS], &[]);
            let (numbers, course) =
                (["ratio", "amplitude"].map(|key| table.require(key)), self.course(table, Course::default()));
            ([numbers[0]?, numbers[1]?], table.get("phase").map_or(Some(0.0), |own| own.number(-1.0..=1.0))?, course)
        } else {
            let (numbers, course) = self.short(value, "[frequency ratio, amplitude], with or without a ring")?;
            (numbers, 0.0, course)
        };
        Some(Component {
            ratio: ratio.number(range::FREQUENCY)?,
            amplitude: amplitude.number(range::LEVEL)?,
            phase,
            course,
        })
    }

    fn noise(self, list: Value) -> Option<Vec<Band>> {
        // One band needs no list around it.
        let is_one = list.is_table()
            || list.as_list().and_then(|mut all| all.next()).is_some_and(|first| first.is_number() || first.is_text());
        if is_one { Some(vec![self.band(list)?]) } else { list.list(limits::BANDS, "bands", |entry| self.band(entry)) }
    }

    fn band(self, value: Value) -> Option<Band> {
        let ([low, high, amplitude], course) = if value.is_table() {
            let table = value.table()?;
            table.allow(&[&["band", "amplitude"], COURSE_KEYS], &[]);
            let (keys, course) =
                (["band", "amplitude"].map(|key| table.require(key)), self.course(table, Course::default()));
            let [low, high] = keys[0]?.tuple("[low Hz, high Hz]")?;
            ([low, high, keys[1]?], course)
        } else {
            self.short(value, "[low Hz, high Hz, amplitude], with or without a ring")?
        };
        let range_hz = [low.frequency()?, high.frequency()?];
        if range_hz[0] >= range_hz[1] {
            return high.refuse(format_args!("needs an upper edge above its lower one of {} Hz", range_hz[0]));
        }
        Some(Band { range_hz, amplitude: amplitude.number(0.0..=1e3)?, course })
    }
}

fn ring(value: Value) -> Option<f64> {
    value.number(SHORTEST_RING..=limits::MAGNITUDE)
}

/// A time that is not before the `latest`, and becomes it.
fn rising(time: Value, latest: &mut f64) -> Option<f64> {
    let seconds = time.number(range::SECONDS)?;
    match std::mem::replace(latest, seconds) {
        before if before > seconds => time.refuse(format_args!("goes back in time, from {before} to {seconds} s")),
        _ => Some(seconds),
    }
}

fn marks(list: Value) -> Option<Vec<f64>> {
    let mut latest = 0.0;
    list.list(limits::MARKS, "times", |time| rising(time, &mut latest))
}

/// Sets numbers from a table of their `keys`, or from a list of the first few in that order.
fn numbers<const N: usize>(value: Value, keys: [&str; N], own: [(&mut f64, Range); N]) -> Option<[bool; N]> {
    let given = match value.as_list() {
        Some(mut entries) if entries.len() <= N => keys.map(|_| entries.next()),
        _ if value.is_table() => {
            let table = value.table()?;
            table.allow(&[&keys], &[]);
            keys.map(|key| table.get(key))
        }
        _ => return value.expected(&format!("a table or a list of {}", keys.join(", "))),
    };
    for (given, (own, range)) in given.iter().zip(own) {
        *own = given.and_then(|given| given.number(range)).unwrap_or(*own);
    }
    Some(given.map(|given| given.is_some()))
}

fn envelope(value: Value, Envelope { attack, decay, sustain, release }: &mut Envelope) -> Option<[bool; 4]> {
    let own = [(attack, range::SECONDS), (decay, range::SECONDS), (sustain, range::UNIT), (release, range::SECONDS)];
    numbers(value, ["attack", "decay", "sustain", "release"], own)
}

fn oscillation(value: Value, depths: Range) -> Option<Oscillation> {
    let Oscillation { mut rate_hz, mut depth, mut onset } = Oscillation::default();
    let own = [(&mut rate_hz, 0.0..=40.0), (&mut depth, depths), (&mut onset, range::SECONDS)];
    match numbers(value, ["rate", "depth", "onset"], own)? {
        [true, true, _] => Some(Oscillation { rate_hz, depth, onset }),
        _ => value.refuse("needs a `rate` and a `depth`"),
    }
}

fn glide(value: Value, read: impl Fn(Value) -> Option<f64>) -> Option<[f64; 2]> {
    let [start, end] = match value.as_list() {
        Some(_) => value.tuple("one value, or [start, end]")?.map(&read),
        None => [read(value); 2],
    };
    Some([start?, end?])
}
