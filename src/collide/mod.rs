//! Collision by the very borders that are drawn, at their present blend, with copies and holes.
//!
//! Every outline of a shape is a border, drawn or not, and has no width. A closed one has an inside
//! even with no fill. A `triangles` part collides only if its shape or group has no outline.
//!
//! A group collides where its pose puts it, as far as it is trimmed, unless it is hidden, out of its range or
//! says `collides = false`. Clips, masks and opacity make no difference. A query names a group by its id, or
//! else by that of its nearest ancestor that has one.
//!
//! ```
//! use vecmorph::collide::{Body, Broadphase};
//! use vecmorph::prelude::*;
//!
//! let square = Morph::new(Shape::from_toml("[[point]]\npath = 'M-1 -1H1V1H-1Z'")?);
//! let wall = Body::new(&square).stretch(1.0, 50.0);
//! let bullet = Body::new(&square).at([-102.0, 0.0]).moving([200.0, 0.0]);
//! assert!(wall.contains([0.5, 40.0]) && !bullet.overlaps(&wall));
//! assert_eq!(bullet.impact(&wall).map(|impact| impact.time), Some(0.5));
//! assert_eq!(Broadphase::new().pairs(&[wall, bullet]), [[0, 1]]);
//! # Ok::<(), vecmorph::Error>(())
//! ```

mod body;
mod broad;
mod circle;
mod contact;
mod outline;
mod overlap;
mod patch;
mod query;
mod recent;
mod separate;
mod sweep;

pub use body::Body;
pub use broad::Broadphase;
pub use contact::Contact;
pub use query::RayHit;
pub use sweep::Impact;
