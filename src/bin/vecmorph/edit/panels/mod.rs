//! The panels around the canvas.

mod easing;
pub mod inspector;
pub mod layers;
mod menus;
mod paint;
mod parameters;
mod place;
mod strip;
pub mod timeline;
