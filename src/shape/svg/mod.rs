//! Reads SVG files through usvg. Each painted element becomes a part, in the file's own pixels, and each
//! element with a name or an effect a group. What groups cannot hold becomes a picture that resvg draws.
//!
//! Whatever changes the picture and cannot be drawn is named in the shape's warnings. Nothing but
//! the text itself is ever read.

mod audit;
mod cost;
mod css;
mod excerpt;
mod expansion;
mod filter;
mod fonts;
mod item;
mod paint;
mod parse;
mod part;
mod picture;
mod reader;
mod warnings;
mod xml;

pub use picture::bitmap;

use super::Shape;
use crate::error::Result;
use crate::source::Source;

pub fn shape(source: &Source) -> Result<Shape> {
    Ok(parse::with_tree(source, reader::shape)?)
}
