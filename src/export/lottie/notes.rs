//! What is gathered on the way through a shape: its warnings, and a count of the work.

use std::cell::RefCell;

use crate::export::budget::Budget;

pub struct Notes {
    pub budget: Budget,
    warnings: RefCell<Vec<String>>,
}

impl Notes {
    pub fn new() -> Self {
        Self { budget: Budget::lottie(), warnings: RefCell::default() }
    }

    /// Each warning is kept once.
    pub fn warn(&self, warning: &str) {
        let mut warnings = self.warnings.borrow_mut();
        if warnings.iter().all(|known| known != warning) {
            warnings.push(warning.into());
        }
    }

    pub fn into_warnings(self) -> Vec<String> {
        self.warnings.into_inner()
    }
}
