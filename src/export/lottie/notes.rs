//! What is gathered on the way through a shape: its warnings, and a count of the work.

use std::cell::{Cell, RefCell};

use crate::error::{Error, Result};

/// Of the vertices that are sampled and the bytes that are copied, together.
const MOST_WORK: usize = 20_000_000;

#[derive(Default)]
pub struct Notes {
    warnings: RefCell<Vec<String>>,
    work: Cell<usize>,
}

impl Notes {
    /// Each warning is kept once.
    pub fn warn(&self, warning: &str) {
        let mut warnings = self.warnings.borrow_mut();
        if warnings.iter().all(|known| known != warning) {
            warnings.push(warning.into());
        }
    }

    pub fn spend(&self, work: usize) -> Result<()> {
        self.work.set(self.work.get().saturating_add(work));
        if self.work.get() > MOST_WORK {
            let advice = "ask for fewer frames or shapes, or another format";
            return Err(Error::Limit(format!(
                "the Lottie is past the limit of {MOST_WORK} vertices in time; {advice}"
            )));
        }
        Ok(())
    }

    pub fn into_warnings(self) -> Vec<String> {
        self.warnings.into_inner()
    }
}
