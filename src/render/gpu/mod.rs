//! The GPU back end: meshes from lyon, blended in a wgpu vertex shader, in one draw call.
//! Clips and layers are drawn into atlases before it.

mod atlas;
mod cache;
mod crowd_table;
mod crowds;
pub mod device;
mod encode;
mod inputs;
mod layout;
mod mesh_set;
pub mod offscreen;
mod pass;
mod passes;
pub mod pipeline;
pub mod post;
pub mod renderer;
pub mod resources;
mod shelves;
