//! The limit on how much goes into one SVG or Lottie file.

use std::cell::Cell;

use crate::error::{Error, Result};

pub struct Budget {
    format: &'static str,
    most: usize,
    unit: &'static str,
    spent: Cell<usize>,
}

impl Budget {
    /// Of the numbers in all snapshots together.
    pub fn svg() -> Self {
        Self { format: "SVG", most: 40_000_000, unit: "numbers", spent: Cell::new(0) }
    }

    /// Of the vertices that are sampled and the bytes that are copied, together.
    pub fn lottie() -> Self {
        Self { format: "Lottie", most: 20_000_000, unit: "vertices in time", spent: Cell::new(0) }
    }

    pub fn spend(&self, amount: usize) -> Result<()> {
        let Self { format, most, unit, spent } = self;
        spent.set(spent.get().saturating_add(amount));
        if spent.get() > *most {
            let advice = "ask for fewer frames or shapes, or another format";
            return Err(Error::Limit(format!("the {format} is past the limit of {most} {unit}; {advice}")));
        }
        Ok(())
    }
}
