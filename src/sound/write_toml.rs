//! Writes sounds as TOML for people to edit.

use super::model::Sound;
use super::tone::{Band, Channel, Component, Course, Envelope, Oscillation};
use crate::source::toml::SOUND_FORMAT;
use crate::source::writer::Writer;

pub fn sound(sound: &Sound) -> String {
    let mut out = Writer::default();
    out.key("format", SOUND_FORMAT);
    out.key("duration", sound.duration());
    out.keyword("blend", sound.blending());
    for point in sound.points().points() {
        out.control_point(point);
        point.value[0].duration.into_iter().for_each(|seconds| out.key("duration", seconds));
        match &point.value {
            [left, right] if left == right => channel(&mut out, left),
            [left, right] => {
                for (side, own) in [("left", left), ("right", right)] {
                    out.line(format_args!("\n[point.{side}]"));
                    channel(&mut out, own);
                }
            }
        }
    }
    out.0
}

fn channel(out: &mut Writer, channel: &Channel) {
    // Long lists go last, so that the few keys that are worth editing are found at once.
    let is_brief = channel.components.iter().map(component).all(|entry| entry.starts_with('['));
    if is_brief {
        out.list("components", channel.components.iter().map(component), 4);
    }
    for (key, [start, end]) in [("frequency", channel.frequency_hz), ("loudness", channel.loudness)] {
        out.key(key, if start == end { start.to_string() } else { format!("[{start}, {end}]") });
    }
    let [own, usual] =
        [channel.envelope, Envelope::default()].map(|own| [own.attack, own.decay, own.sustain, own.release]);
    let stages = ["attack", "decay", "sustain", "release"].into_iter().zip(own).zip(usual);
    let stages =
        Vec::from_iter(stages.filter(|((_, own), usual)| own != usual).map(|((key, own), _)| (key, own.to_string())));
    let oscillation = |Oscillation { rate_hz, depth, onset }| {
        let keys = [("rate", rate_hz), ("depth", depth)].into_iter().chain((onset != 0.0).then_some(("onset", onset)));
        table(keys.map(|(key, number)| (key, number.to_string())))
    };
    let optional = [
        ("envelope", (!stages.is_empty()).then(|| table(stages))),
        ("damping", (channel.damping != 0.0).then(|| channel.damping.to_string())),
        ("vibrato", channel.vibrato.map(oscillation)),
        ("tremolo", channel.tremolo.map(oscillation)),
        ("marks", (!channel.marks.is_empty()).then(|| list(&channel.marks))),
        ("hold", channel.hold.map(|seconds| seconds.to_string())),
    ];
    given(optional).chain(course(&channel.course)).for_each(|(key, value)| out.key(key, value));
    if !is_brief {
        out.list("components", channel.components.iter().map(component), 1);
    }
    if !channel.noise.is_empty() {
        out.list("noise", channel.noise.iter().map(band), 1);
    }
}

type Key = (&'static str, String);

fn given(keys: impl IntoIterator<Item = (&'static str, Option<String>)>) -> impl Iterator<Item = Key> {
    keys.into_iter().filter_map(|(key, value)| Some((key, value?)))
}

fn table(keys: impl IntoIterator<Item = Key>) -> String {
    format!("{{ {} }}", Vec::from_iter(keys.into_iter().map(|(key, value)| format!("{key} = {value}"))).join(", "))
}

fn list(entries: impl IntoIterator<Item: ToString>) -> String {
    format!("[{}]", Vec::from_iter(entries.into_iter().map(|entry| entry.to_string())).join(", "))
}

fn course(Course { ring, loudness, pitch }: &Course) -> impl Iterator<Item = Key> {
    // With no space inside a corner, a long curve is both shorter and easier to scan.
    let corner = |[time, value]: &[f64; 2]| format!("[{time},{}]", value + 0.0);
    let [loudness, pitch] =
        [loudness, pitch].map(|curve| (!curve.corners().is_empty()).then(|| list(curve.corners().iter().map(corner))));
    given([("ring", ring.map(|ring| ring.to_string())), ("loudness_curve", loudness), ("pitch_curve", pitch)])
}

fn has_curves(course: &Course) -> bool {
    !(course.loudness.corners().is_empty() && course.pitch.corners().is_empty())
}

fn component(Component { ratio, amplitude, phase, course: own }: &Component) -> String {
    if *phase == 0.0 && !has_curves(own) {
        return list([ratio, amplitude].into_iter().chain(&own.ring));
    }
    let keys =
        [("ratio", Some(ratio)), ("amplitude", Some(amplitude)), ("phase", Some(phase).filter(|own| **own != 0.0))];
    table(given(keys.map(|(key, number)| (key, number.map(f64::to_string)))).chain(course(own)))
}

fn band(Band { range_hz, amplitude, course: own }: &Band) -> String {
    if !has_curves(own) {
        return list(range_hz.iter().chain([amplitude]).chain(&own.ring));
    }
    table([("band", list(range_hz)), ("amplitude", amplitude.to_string())].into_iter().chain(course(own)))
}
