//! The shape that tools and panels change.

use vecmorph::shape::Shape;

/// Counts the times that it is lent for changing, so that a frame need not compare a large shape to know
/// that it is as it was. A project that is only a sound has `None`.
#[derive(Default)]
pub struct WorkingShape {
    shape: Option<Shape>,
    version: u64,
    may_be_edited: bool,
}

impl std::ops::Deref for WorkingShape {
    type Target = Option<Shape>;

    fn deref(&self) -> &Option<Shape> {
        &self.shape
    }
}

impl WorkingShape {
    /// Stays the same only for as long as the shape does.
    pub fn version(&self) -> u64 {
        self.version
    }

    pub fn edit(&mut self) -> Option<&mut Shape> {
        (self.version, self.may_be_edited) = (self.version + 1, true);
        self.shape.as_mut()
    }

    /// Whether it differs from `committed`, which is what it was last reset to.
    pub fn is_edited(&mut self, committed: Option<&Shape>) -> bool {
        self.may_be_edited = self.may_be_edited && self.shape.as_ref() != committed;
        self.may_be_edited
    }

    pub fn reset(&mut self, committed: Option<&Shape>) {
        *self = Self { shape: committed.cloned(), version: self.version + 1, may_be_edited: false };
    }
}
