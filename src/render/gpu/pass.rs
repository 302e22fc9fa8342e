//! The chunks that one render pass draws.

use std::ops::Range;

use super::layout::Chunk;

/// What a run of chunks needs a pipeline of its own for.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Mode {
    /// Covers what is under it, or adds light and no alpha.
    #[default]
    Over,
    Screen,
    /// Multiplying takes two draws: one where the backdrop is opaque, and one where it is clear.
    Multiply,
    Under,
    /// Each chunk is one direction of a blur.
    Blur,
    /// As `Over`, with one of the frame's materials.
    Material(u32),
}

#[derive(Default)]
pub struct Pass {
    pub chunks: Vec<Chunk>,
    /// Blurs touch nothing else in their pass, so they are kept apart to be drawn in one run.
    pub blurs: Vec<Chunk>,
    /// The optional parts of the shader that it uses.
    pub needs: u32,
    mode: Mode,
    /// The runs before the present one, each with the chunk after its last.
    runs: Vec<(usize, Mode)>,
}

impl Pass {
    pub fn clear(&mut self) {
        self.chunks.clear();
        self.blurs.clear();
        self.runs.clear();
        (self.needs, self.mode) = (0, Mode::Over);
    }

    /// Of the chunks that follow.
    #[inline(always)]
    pub fn set_mode(&mut self, mode: Mode) {
        if mode != self.mode {
            self.switch(mode);
        }
    }

    #[inline(never)]
    fn switch(&mut self, mode: Mode) {
        // The last run goes on if nothing has come since.
        if self.runs.pop_if(|last| *last == (self.chunks.len(), mode)).is_none() {
            self.runs.push((self.chunks.len(), self.mode));
        }
        self.mode = mode;
    }

    pub fn finish(&mut self) {
        if !self.blurs.is_empty() {
            self.set_mode(Mode::Blur);
            self.chunks.append(&mut self.blurs);
        }
        self.runs.push((self.chunks.len(), self.mode));
    }

    /// The runs of a finished pass within `chunks`. None is empty.
    pub fn runs(&self, chunks: Range<usize>) -> impl Iterator<Item = (Range<usize>, Mode)> {
        let runs = self.runs[self.runs.partition_point(|(end, _)| *end <= chunks.start)..].iter();
        runs.scan(chunks.start, move |start, (end, mode)| {
            (*start < chunks.end).then(|| (std::mem::replace(start, *end)..chunks.end.min(*end), *mode))
        })
        .filter(|(run, _)| !run.is_empty())
    }
}
