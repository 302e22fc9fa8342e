//! The GPU back end: meshes from lyon, blended in a wgpu vertex shader, in one draw call.

mod atlas;
mod cache;
mod crowd_table;
mod crowds;
pub mod device;
mod encode;
mod layout;
mod mesh_set;
pub mod offscreen;
pub mod pipeline;
pub mod post;
pub mod renderer;
pub mod resources;
