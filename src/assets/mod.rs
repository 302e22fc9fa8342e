//! Values that are loaded again whenever their files are saved.
//!
//! Files are watched by path, so it makes no difference how one comes to change: by a write or a
//! rename, by a link that is pointed elsewhere, or by a folder that is deleted and made again.

mod live;
mod stamp;
mod watcher;

pub use live::Live;
pub use watcher::Watcher;
