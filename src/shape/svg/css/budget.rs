//! One bound on all the work of styling, since rules, elements, variables and `use` multiply each other.

use std::cell::Cell;

/// A step is about one test of an element against a selector.
pub const MOST_STEPS: usize = 64_000_000;

#[derive(Default)]
pub struct Budget(Cell<usize>);

impl Budget {
    /// Whether there were that many steps left. A byte of text counts as one.
    pub fn spend(&self, steps: usize) -> bool {
        self.0.set(self.0.get().saturating_add(steps));
        !self.is_spent()
    }

    pub fn is_spent(&self) -> bool {
        self.0.get() > MOST_STEPS
    }
}
