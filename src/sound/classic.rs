//! Reads Transcend's sound files, and the files that name a pair of them.

use super::blend::Blending;
use super::model::Sound;
use super::tone::{Channel, Component};
use crate::error::Result;
use crate::limits;
use crate::source::classic::{Parsed, Tokens};
use crate::source::{Source, range};

pub fn sound_or_pair(source: &Source) -> Parsed<Sound> {
    let mut tokens = Tokens::new(source);
    let words: Vec<_> = source.text.split_whitespace().take(3).collect();
    if words.len() != 2 || words.iter().any(|word| word.parse::<f64>().is_ok()) {
        return sound(source);
    }
    let mut named = || {
        let name = tokens.file_name("a sound")?;
        let read = |file: Source| -> Result<_> { Ok(sound(&file).map_err(|mismatch| mismatch.locate(&file))?) };
        let loaded = Source::read(source.sibling(name)).and_then(read);
        loaded.map_err(|error| tokens.mismatch(format!("names a bad sound: {error}")))
    };
    Sound::pair(&named()?, &named()?).map_err(|error| tokens.mismatch(error.to_string()))
}

pub fn sound(source: &Source) -> Parsed<Sound> {
    let mut tokens = Tokens::new(source);
    let duration = tokens.number("a duration in seconds", range::SECONDS)?;
    let points = tokens.keyframes(|tokens| Ok([channel(tokens)?, channel(tokens)?]))?;
    Ok(Sound::new(duration, points).with_blending(Blending::Classic))
}

fn channel(tokens: &mut Tokens) -> Parsed<Channel> {
    let components = tokens.list("a count of components", limits::COMPONENTS, |tokens| {
        let ratio = tokens.number("a frequency ratio", range::FREQUENCY)?;
        Ok(Component::new(ratio, tokens.number("an amplitude", range::LEVEL)?))
    })?;
    Ok(Channel {
        components,
        frequency_hz: [
            tokens.number("a start frequency", range::FREQUENCY)?,
            tokens.number("an end frequency", range::FREQUENCY)?,
        ],
        loudness: [tokens.number("a start loudness", range::LEVEL)?, tokens.number("an end loudness", range::LEVEL)?],
        ..Channel::default()
    })
}
