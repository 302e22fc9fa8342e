//! Sounds made of sine waves, which morph by a parameter as shapes do.
//!
//! A [`Sound`] is plain data. An [`Audio`] handle sends it to a [`Mixer`], which fills buffers for
//! a sound card, a WAV file or a test alike.
//!
//! ```
//! use vecmorph::sound::{Mixer, Sound};
//!
//! let hum = Sound::from_toml("
//!     duration = 1
//!     point = [{ at = 0, frequency = 'A3' }, { at = 1, frequency = 'A4' }]
//! ")?;
//! let mut mixer = Mixer::new(48_000);
//! let voice = mixer.audio().play(hum.cue().held());
//! voice.morph(0.5);
//!
//! let mut frames = [[0.0; 2]; 4800];
//! mixer.fill(&mut frames);
//! assert!(frames.iter().any(|[left, _right]| *left > 0.4));
//! # Ok::<(), vecmorph::Error>(())
//! ```

mod audio;
mod blend;
pub(crate) mod classic;
mod controls;
mod cue;
#[cfg(feature = "audio-device")]
mod device;
mod effects;
mod kernel;
mod mixer;
pub mod music;
mod polynomial;
pub(crate) mod read_toml;
mod scope;
mod synth;
mod wav;
mod write_toml;

use std::path::Path;
use std::sync::Arc;

pub use crate::source::pitch::{midi_hz, note_hz};
pub use audio::Audio;
pub use controls::Voice;
pub use cue::{Cue, Parameters};
#[cfg(feature = "audio-device")]
pub use device::Speaker;
pub use effects::Echo;
pub use mixer::Mixer;

use crate::error::{Diagnostic, Error, Result};
use crate::keyframes::Keyframes;
use crate::source::{self, Embedded, Format, Reference, Source};

/// The built-in sounds. None has the name of a shape.
pub static SOUNDS: Embedded = Embedded::new(&include_dir::include_dir!("$CARGO_MANIFEST_DIR/sounds"), ".toml");

/// One sample for the left channel and one for the right. Full scale is ±1.
pub type Frame = [f32; 2];

/// Tones anchored along a parameter, and how long they last. Clones share their data.
///
/// Its numbers are `f64`, since an `f32` frequency is audibly out of phase within seconds.
#[derive(Clone, Debug, PartialEq)]
pub struct Sound {
    duration: f64,
    /// One, or the two of a pair.
    spaces: Arc<[Keyframes<Tone, f64>]>,
    most_components: usize,
}

/// A sound at one value of its parameter: its left and right channels.
pub type Tone = [Channel; 2];

/// Sine waves that glide together, in a straight line from the sound's start to its end.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Channel {
    /// The sine waves.
    pub components: Vec<Component>,
    /// At the start and at the end.
    pub frequency_hz: [f64; 2],
    /// At the start and at the end. It multiplies every amplitude.
    pub loudness: [f64; 2],
}

/// One sine wave of a channel.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Component {
    /// Its frequency over the channel's.
    pub ratio: f64,
    /// Its peak. A negative one starts downward.
    pub amplitude: f64,
}

impl Sound {
    /// A sound that lasts `duration` seconds.
    pub fn new(duration: f64, points: Keyframes<Tone, f64>) -> Self {
        let most_components = points.values().flatten().map(|channel| channel.components.len()).max().unwrap_or(0);
        Self { duration, spaces: Arc::new([points]), most_components }
    }

    /// Two sounds, each blended by its own parameter and then mixed equally, for the mean of their
    /// durations. Neither may be a pair itself.
    pub fn pair(close: &Self, far: &Self) -> Result<Self> {
        let ([first], [second]) = (&close.spaces[..], &far.spaces[..]) else {
            return Err(Error::Refused("a pair of sounds cannot hold another pair".into()));
        };
        Ok(Self {
            duration: close.duration.midpoint(far.duration),
            spaces: Arc::new([first.clone(), second.clone()]),
            most_components: close.most_components.max(far.most_components),
        })
    }

    /// Reads a TOML or classic sound file, or a classic file that names a pair.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::parse(&Source::read(path)?)
    }

    /// Reads the sound that another file names, such as a shape's.
    pub fn find(reference: &Reference) -> Result<Self> {
        match reference {
            Reference::File(path) => Self::load(path),
            Reference::BuiltIn(name) => Self::parse(&SOUNDS.get(name)?),
        }
    }

    /// Reads TOML from memory.
    pub fn from_toml(text: &str) -> Result<Self> {
        Self::parse(&Source::new("sound.toml", text))
    }

    /// Reads text in the format that its path implies.
    pub fn parse(source: &Source) -> Result<Self> {
        match Format::of(&source.path) {
            Format::Toml => source::toml::read(source, read_toml::sound),
            Format::Svg => Err(Diagnostic::new(&source.path, "is a drawing, but a sound is needed here").into()),
            Format::Classic => Ok(classic::sound_or_pair(source).map_err(|mismatch| mismatch.locate(source))?),
        }
    }

    /// The sound as a TOML file. A pair has none, since each of its sounds is a file.
    pub fn to_toml(&self) -> Option<String> {
        (self.spaces.len() == 1).then(|| write_toml::sound(self))
    }

    /// In seconds.
    pub fn duration(&self) -> f64 {
        self.duration
    }

    /// Its control points; of a pair, the first sound's.
    pub fn points(&self) -> &Keyframes<Tone, f64> {
        &self.spaces[0]
    }

    /// The blend at `parameters`.
    pub fn tone(&self, parameters: impl Into<Parameters>) -> Tone {
        let parameters = parameters.into();
        [0, 1].map(|side| blend::Blend::new(self, parameters.0, side).to_channel())
    }

    /// Starts to say how it is to be played.
    pub fn cue(&self) -> Cue {
        Cue::new(self.clone())
    }

    fn channels(&self) -> impl Iterator<Item = &Channel> + Clone {
        self.spaces.iter().flat_map(Keyframes::values).flatten()
    }
}
