//! Turns a display list into the few words for each draw that the GPU needs. No GPU is involved here.

mod draws;
mod layers;
mod place;

pub use draws::{Encoder, Purpose};
