//! Shapes with their control points put in correspondence, ready to blend.
//!
//! The renderer, exports and [`Morph::figure`] all read the same correspondence, so they agree.
//! On an anchor the control point is shown untouched.

mod assign;
mod auto;
mod borders;
mod bounds;
mod flattened;
mod ids;
mod index;
mod join;
mod leaf;
mod likeness;
mod line;
mod merge;
mod moves;
mod node;
mod paired;
mod parameter;
mod parts;
mod plan;
mod pose;
mod rig;
mod route;
mod segment;
mod shared;
mod skeleton;
mod spring;
mod styles;
mod switch;
mod tangle;
mod track;
mod turn;

pub(crate) use borders::{Borders, EdgeGroup, LANES};
pub(crate) use flattened::Doubling;
#[cfg(feature = "export")]
pub(crate) use ids::UniqueIds;
pub(crate) use leaf::Leaf;
#[cfg(feature = "export")]
pub(crate) use node::Restyle;
pub(crate) use node::{Effects, Node, Source};
pub use parameter::Parameter;
pub(crate) use plan::{Mix, Plan};
pub use pose::{ParameterName, Pose};
pub(crate) use rig::Rig;
pub use shared::{Morph, Spin};
pub(crate) use skeleton::{Piece, Skeleton};
#[cfg(feature = "export")]
pub(crate) use styles::is_one_color;
pub(crate) use styles::{blend_dashes, blend_gradient, blend_image, blend_stops, blend_stroke};
pub use switch::Switch;
pub(crate) use tangle::{TOO_TANGLED, crowding, most_sweep_vertices};
pub use track::Track;
pub(crate) use track::{Extent, Look, unique_id};
