//! All integration tests, in one program so that they are linked once.

mod apps;
mod cases;
mod cli;
mod collide;
mod css;
mod docs;
mod exports;
mod formats;
mod hardships;
mod music;
mod oracle;
mod pairing;
mod pictures;
mod play;
mod reloading;
mod schemas;
mod sound;
mod sound_files;
mod speaker;
mod stage;
mod support;
mod svg;
mod text;
mod window;
mod writing;
