//! A list of what to draw: plain data, with no GPU behind it.

mod basics;
mod instances;
mod materials;
mod resolve;
mod stage;
#[cfg(feature = "text")]
mod text;

pub use basics::Line;
#[cfg(feature = "window")]
pub(crate) use instances::Mark;
pub use instances::{Drawable, Instance, Scene};
pub use stage::Stage;

pub use crate::display::{Blend, Crowd, Member};
