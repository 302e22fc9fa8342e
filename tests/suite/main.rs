//! All integration tests, in one program so that they are linked once.

mod cases;
mod cli;
mod exports;
mod formats;
mod music;
mod oracle;
mod pairing;
mod pictures;
mod sound;
mod sound_files;
mod speaker;
mod support;
mod svg;
mod window;
