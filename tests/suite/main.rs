//! All integration tests, in one program so that they are linked once.

mod cases;
mod cli;
mod formats;
mod music;
mod oracle;
mod pictures;
mod sound;
mod sound_files;
mod speaker;
mod support;
mod window;
