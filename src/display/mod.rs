//! The display list: a scene worked out for one picture, as plain data that every back end reads.
//!
//! [`Scene::resolve`](crate::scene::Scene::resolve) makes one. Views, copies, blends of colour,
//! gradients and culling are all settled there, so a back end only has to turn each [`Draw`] into
//! pixels. Coordinates are the picture's pixels, from its top left corner.
//!
//! ```
//! use vecmorph::display::DisplayList;
//! use vecmorph::prelude::*;
//!
//! let mut scene = Scene::new();
//! scene.disc([20.0, 20.0], 8.0, Color::WHITE);
//! scene.disc([-90.0, 20.0], 8.0, Color::WHITE);
//! let mut list = DisplayList::new([64, 64]);
//! scene.resolve(&mut list);
//! assert_eq!((list.draws.len(), list.culled), (1, 1));
//! assert_eq!(list.part(&list.draws[0]).bounds().size().x, 2.0);
//! ```

mod crowd;
mod excerpt;
mod layer;
mod list;
mod origin;
mod surface;
pub(crate) mod trace;
mod warp;

pub(crate) use crowd::State as CrowdState;
pub use crowd::{Crowd, Member};
pub use layer::{BLUR_REACH, Layer, Matte, Span, Step};
pub use list::{CrowdDraw, Detail, DisplayList, Draw, Geometry, Line, Sampling, Shading};
pub(crate) use origin::Origin;
pub use surface::{Moment, Surface};
pub use warp::Warp;

pub use crate::morph::Track;
pub use crate::shape::Blend;
