//! Watched files are reloaded.
