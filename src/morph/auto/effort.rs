//! The budget of automatic pairing.

/// What pairing may spend. It is counted, not timed, so that results are the same on any machine.
#[derive(Clone, Copy)]
pub struct Effort {
    /// The most samples on a contour.
    pub samples: usize,
    /// In units of roughly a microsecond.
    pub search: f32,
    /// Whether contours may leave their straight ways, which takes a third key.
    pub may_detour: bool,
}

impl Effort {
    /// For each of `parts` pairs of parts, which have `contours` contours on one side in all.
    pub fn shared(parts: usize, contours: usize) -> Self {
        // Among many parts, which overlap anyway, one part's flaws hardly show.
        let samples = (96.0 / (contours.max(1) as f32 / 6.0).max(parts as f32).sqrt()).max(14.0) as usize;
        Self { samples, search: 60_000.0 / (parts.max(1) as f32).powf(2.5), may_detour: false }
    }

    /// For each of `count` pieces that are all in plain view.
    pub fn divided(self, count: usize) -> Self {
        Self { search: self.search / count.max(1) as f32, ..self }
    }
}
