//! The texts that undo and redo go through.

use std::sync::Arc;

/// Each step holds a whole file, so past this much text the oldest are forgotten.
const MOST_BYTES: usize = 256 << 20;

/// The text of the shape and of the sound.
pub type Step = [Option<Arc<str>>; 2];

/// It always has the step that it began with.
#[derive(Clone)]
pub struct History {
    pub steps: Vec<Step>,
    pub present: usize,
}

impl History {
    pub fn new(first: Step) -> Self {
        Self { steps: vec![first], present: 0 }
    }

    /// Adds a step in place of any that were undone. False if it is the same as the present one.
    pub fn push(&mut self, step: Step) -> bool {
        if step == self.steps[self.present] {
            return false;
        }
        self.steps.truncate(self.present + 1);
        self.steps.push(step);
        while self.bytes() > MOST_BYTES && self.steps.len() > 2 {
            self.steps.remove(1);
        }
        self.present = self.steps.len() - 1;
        true
    }

    /// Steps share the text of a file that they leave alone.
    fn bytes(&self) -> usize {
        let pairs = self.steps.windows(2).flat_map(|two| two[0].iter().zip(&two[1]));
        let added = |(old, new): (&Option<Arc<str>>, &Option<Arc<str>>)| match (old, new) {
            (Some(old), Some(new)) if Arc::ptr_eq(old, new) => 0,
            _ => new.as_ref().map_or(0, |new| new.len()),
        };
        pairs.map(added).sum()
    }

    /// The index of the step that is `by` after the present one, or else of the first or the last.
    pub fn offset(&self, by: isize) -> usize {
        self.present.saturating_add_signed(by).min(self.steps.len() - 1)
    }
}

#[test]
fn a_long_history_of_a_large_file_keeps_its_start_and_its_latest_steps() {
    let large = ["a", "b"].map(|letter| Arc::<str>::from(letter.repeat(MOST_BYTES / 32)));
    let step = |shape: usize, sound: usize| [Some(large[shape % 2].clone()), Some(sound.to_string().into())];
    let mut history = History::new(step(0, 0));
    assert!((1..100).all(|sound| history.push(step(0, sound))) && history.steps.len() == 100);
    assert!((1..100).all(|shape| history.push(step(shape, 0))) && history.steps.len() <= 33);
    assert!(history.steps[0] == step(0, 0) && history.steps[history.offset(-29)] == step(70, 0));
}
