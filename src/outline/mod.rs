//! Turns a part's contours into straight edges: flattening, dashing, stroking, and the boundary of a
//! mesh of triangles.
//!
//! Both rasterisers, collision and SVG export get their geometry here, so they agree.

mod dash;
mod flatten;
pub mod half_edges;
mod lanes;
mod mesh;
mod polygon;
mod polylines;
mod stroke;
mod union;

pub use dash::dash;
pub use flatten::{Blends, KeyedPolylines, KeyedRing, Tolerance};
pub use lanes::{LANES, Points, WHOLE_NUMBERS, rounded_product};
pub use mesh::{Mesh, MeshTriangle};
pub use polygon::trace_polygon;
pub use polylines::Polylines;
pub use stroke::Stroker;
pub use union::{Union, any_doubled, lyon_rule};
