//! Plays sounds from MIDI: a file's [`Score`], or the bytes that a keyboard sends.
//!
//! ```
//! use vecmorph::sound::{Mixer, Sound, midi::Player};
//!
//! let mut mixer = Mixer::new(48_000);
//! let mut player = Player::new(mixer.audio());
//! player.set_sound(Sound::sine(440.0, 1.0).envelope(0.01, 0.2, 0.5, 0.3));
//! player.receive(&[0x90, 60, 100]); // Middle C goes down.
//! mixer.skip(4800);
//! assert!(mixer.audio().level() > 0.1);
//! ```

mod general;
mod player;
#[cfg(feature = "midi-device")]
mod port;
mod score;

pub use player::Player;
#[cfg(feature = "midi-device")]
pub use port::Port;
pub use score::Score;
