//! Reads Lottie animations. Time becomes the parameter `t`, and layers become groups.
//!
//! Keyframes and their easings carry over as they are wherever a shape can hold them. Whatever is not
//! drawn is named in the shape's warnings. Expressions are never run, and no address is opened.

mod builder;
mod clock;
mod contents;
mod drawing;
mod effects;
mod file;
mod images;
mod json;
mod layers;
mod masks;
mod merge;
mod motion;
mod numbers;
mod outline;
mod pace;
mod paint;
mod parser;
mod primitives;
mod repeater;

use builder::Builder;
use clock::Clock;
use file::File;
use json::Json;
use layers::Reader;
use parser::Document;

use super::{Blend, NamedParameter, Play, Shape, State};
use crate::error::Result;
use crate::limits;
use crate::source::Source;

pub fn shape(source: &Source) -> Result<Shape> {
    let document = Document::parse(source)?;
    let root = Json::root(&document);
    let file = File::new(source, root);
    if !root.get("layers").is_list() {
        let what = if root.get("frames").exists() { "this is a sprite sheet's index" } else { "this has no `layers`" };
        return Err(file.fault(root, format!("{what}, so it is not a Lottie animation")));
    }
    let view = layers::size(root, ["w", "h"])
        .ok_or_else(|| file.fault(root.get("w"), "`w` and `h` must be numbers above 0"))?;
    if file.frames_a_second <= 0.0 {
        return Err(file.fault(root.get("fr"), "`fr`, the frames a second, must be a number above 0"));
    }
    let first = root.get("ip").number().unwrap_or(0.0);
    let end = root.get("op").number().filter(|end| *end >= first);
    let end = end
        .ok_or_else(|| file.fault(root.get("op"), "`op`, the frame that it ends on, must be a number from `ip` on"))?;
    let end = if end == first { (first + 1.0).max(first.next_up()) } else { end };

    let clock = Clock::new(&file, first, end);
    let mut reader = Reader::new(&clock);
    let frame = masks::frame(&mut reader.builder, &clock, Builder::ROOT, view)?;
    let place = reader.builder.limited(Builder::ROOT, frame, true)?;
    reader.composition(&clock, place, root.get("layers"))?;
    // Blend modes see the animation's own picture, and not what it is drawn over.
    reader.builder.groups[0].isolated = reader.builder.groups.iter().any(|group| group.blend != Blend::Normal);

    let seconds = ((end - first) / file.frames_a_second).clamp(1e-3, limits::MAGNITUDE as f32);
    Ok(Shape {
        groups: reader.builder.finish()?,
        parameters: vec![NamedParameter { play: Some(Play::Loop), seconds, ..NamedParameter::new("t") }],
        states: states(&clock),
        view: Some(view),
        includes: reader.images.files,
        warnings: file.warnings(),
        ..Shape::default()
    })
}

/// A state for the start of each marker, and one for the end of each that lasts.
fn states(clock: &Clock) -> Vec<State> {
    let mut states: Vec<State> = Vec::new();
    for marker in clock.file.root.get("markers").items() {
        let name = marker.get("cm").text().map(str::trim).filter(|name| !name.is_empty());
        let (Some(name), Some(start)) = (name, marker.get("tm").number()) else { continue };
        let end = marker
            .get("dr")
            .number()
            .filter(|frames| *frames > 0.0)
            .map(|frames| (format!("{name}-end"), start + frames));
        for (name, frame) in [(name.to_owned(), start)].into_iter().chain(end) {
            if states.len() == limits::PARAMETERS {
                clock
                    .file
                    .warn(marker, &format!("markers past the limit of {} states are left out", limits::PARAMETERS));
                return states;
            } else if states.iter().any(|state| state.name.to_lowercase() == name.to_lowercase()) {
                clock.file.warn(marker, "a marker with the name of an earlier one is left out");
            } else {
                states.push(State { name, values: vec![(0, clock.at(frame).clamp(0.0, 1.0))] });
            }
        }
    }
    states
}
