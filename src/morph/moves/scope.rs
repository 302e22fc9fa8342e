//! What the moves of one piece may spend, and may do.

use crate::morph::auto::Effort;

#[derive(Clone, Copy)]
pub struct Scope {
    pub effort: Effort,
    /// False within something that turns already, or that has no room to.
    pub may_turn: bool,
}

impl Scope {
    pub fn without_turns(self) -> Self {
        Self { may_turn: false, ..self }
    }
}
