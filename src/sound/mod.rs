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
mod bank;
mod blend;
mod build;
pub(crate) mod classic;
mod controls;
mod cue;
mod cursor;
mod curve;
#[cfg(feature = "audio-device")]
mod device;
mod effects;
pub(crate) mod files;
mod follower;
mod join;
mod kernel;
#[cfg(feature = "midi")]
pub mod midi;
mod mixer;
mod model;
mod modulation;
pub mod music;
mod noise;
#[cfg(target_arch = "wasm32")]
mod page;
mod polynomial;
mod prepared;
mod ramp;
pub(crate) mod read_toml;
#[cfg(feature = "recordings")]
mod recording;
mod scope;
mod sequencer;
mod shaper;
mod snapshot;
mod synth;
mod timeline;
mod tone;
mod wav;
mod write_toml;

pub use crate::source::pitch::{midi_hz, note_hz};
pub use audio::Audio;
pub use blend::Blending;
pub use controls::Voice;
pub use cue::Cue;
pub use curve::Curve;
#[cfg(feature = "audio-device")]
pub use device::Speaker;
pub use effects::Echo;
pub use follower::Follower;
pub use mixer::Mixer;
pub use model::{MorphPosition, Sound};
#[cfg(target_arch = "wasm32")]
pub use page::PageMixer;
#[cfg(feature = "recordings")]
pub use recording::Recording;
pub use snapshot::Partial;
pub use tone::{Band, Channel, Component, Course, Envelope, Frame, Oscillation, Tone};
pub use wav::Bits;
