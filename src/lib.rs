#![cfg_attr(feature = "window", doc = include_str!("../README.md"))]
#![cfg_attr(not(feature = "window"), doc = env!("CARGO_PKG_DESCRIPTION"))]
#![forbid(unsafe_code)]
#![warn(missing_docs, clippy::print_stderr, clippy::print_stdout)]
// Features switch whole modules off, which leaves some shared helpers idle. The program uses them all.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[cfg(feature = "window")]
pub mod app;
#[cfg(feature = "window")]
pub mod assets;
#[cfg(feature = "gpu")]
mod bake;
pub mod builtin;
pub mod camera;
pub mod collide;
pub mod color;
pub mod display;
#[cfg(feature = "sound")]
pub mod document;
pub mod error;
#[cfg(feature = "export")]
pub mod export;
pub mod geom;
pub mod input;
pub mod keyframes;
pub mod limits;
pub mod morph;
mod outline;
pub mod output;
#[cfg(on_page)]
mod page;
pub mod render;
pub mod scene;
pub mod shape;
#[cfg(feature = "sound")]
pub mod sound;
pub mod source;
#[cfg(feature = "text")]
pub mod text;

#[cfg(feature = "egui")]
pub use egui;
pub use error::{Error, Result};
pub use fastrand;
#[cfg(feature = "gpu")]
pub use wgpu;

#[cfg(all(doctest, feature = "window"))]
#[doc = include_str!("../docs/guides/icons.md")]
#[doc = include_str!("../docs/guides/character.md")]
#[doc = include_str!("../docs/guides/sketch.md")]
#[doc = include_str!("../docs/guides/sound.md")]
#[doc = include_str!("../docs/effects.md")]
#[doc = include_str!("../docs/library.md")]
#[doc = include_str!("../docs/sounds.md")]
struct Manual;

/// What most programs need.
pub mod prelude {
    #[cfg(feature = "window")]
    pub use crate::app::{App, Frame, Game, Tick};
    pub use crate::camera::{Camera, Perspective, Placement};
    pub use crate::collide::{Body, Broadphase};
    pub use crate::color::Color;
    pub use crate::error::Result;
    pub use crate::geom::{Affine2, DVec3, Rect, Vec2, dvec3, vec2};
    pub use crate::input::{Input, Key};
    pub use crate::morph::{Morph, Parameter, Pose, Spin, Switch};
    #[cfg(feature = "gpu")]
    pub use crate::render::Effect;
    pub use crate::scene::{Blend, Crowd, Member, Scene};
    pub use crate::shape::{Bitmap, Material, Paint, Part, Shape};
    #[cfg(feature = "sound")]
    pub use crate::sound::{Audio, Sound, Voice};
    #[cfg(feature = "text")]
    pub use crate::text::{Align, Font, Text};
}
