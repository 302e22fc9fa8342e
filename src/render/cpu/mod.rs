//! The CPU back end, which scan-converts blended outlines with no triangles in between.
//!
//! The picture is cut into bands of rows. A thread takes a band, and paints every draw that touches
//! it, in order. No pixel depends on where the bands meet, and so none on the number of threads.

mod band;
mod blur;
mod cells;
mod column;
mod composite;
mod facet;
mod fill;
mod layers;
mod paint;
mod painter;
mod rasterizer;
mod sampler;
mod tiles;
mod workers;

pub use fearless_simd::Level as Simd;
pub use rasterizer::Rasterizer;
