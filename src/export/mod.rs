//! Pictures and animations as files, written through [`output`](crate::output).
//!
//! An [`Export`] frames one shape, as `vecmorph render` does. An [`Animation`] saves any scenes or
//! images. Frames are encoded on all cores as they come, so a long animation needs no more memory
//! than a short one. SVG is written from the display lists of all frames, and Lottie from the shape itself.

mod animation;
mod budget;
mod deflate;
mod frames;
mod framing;
mod gif;
mod kind;
mod length;
mod lottie;
mod lzw;
mod palette;
mod playback;
mod png;
mod samples;
mod shaded;
mod sheet;
mod svg;
mod timeline;
pub(crate) mod video;

pub use animation::{Animation, Progress};
pub use framing::Export;
pub use kind::{Kind, is_numbered};
pub use timeline::Timeline;
