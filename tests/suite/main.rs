//! All integration tests, in one program so that they are linked once.

mod cases;
mod cli;
mod formats;
mod oracle;
mod pictures;
mod support;
mod window;
