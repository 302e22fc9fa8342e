//! Writes sounds as TOML for people to edit.

use super::model::Sound;
use super::tone::Channel;
use crate::source::toml::SOUND_FORMAT;
use crate::source::writer::Writer;

pub fn sound(sound: &Sound) -> String {
    let mut out = Writer::default();
    out.key("format", SOUND_FORMAT);
    out.key("duration", sound.duration());
    out.keyword("blend", sound.blending());
    for point in sound.points().points() {
        out.control_point(point);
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
    let components = channel.components.iter().map(|sine| format!("[{}, {}]", sine.ratio, sine.amplitude));
    out.list("components", components, 4);
    for (key, [start, end]) in [("frequency", channel.frequency_hz), ("loudness", channel.loudness)] {
        out.key(key, if start == end { start.to_string() } else { format!("[{start}, {end}]") });
    }
}
