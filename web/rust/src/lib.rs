//! What the scripts in `web/src` call.

#![forbid(unsafe_code)]

#[cfg(feature = "full")]
mod export;
mod files;
#[cfg(feature = "player")]
mod player;
#[cfg(feature = "sound")]
mod sound;
