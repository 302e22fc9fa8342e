//! The mixer's latest output, for other threads to draw.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};

use super::tone::Frame;

/// The most frames that can be read. As many again are kept, for the mixer to write meanwhile.
pub const READABLE: usize = 8192;

pub struct Scope {
    frames: Box<[AtomicU64]>,
    written: AtomicUsize,
}

impl Scope {
    pub fn new() -> Self {
        Self { frames: (0..2 * READABLE).map(|_| AtomicU64::new(0)).collect(), written: AtomicUsize::new(0) }
    }

    fn slot(&self, start: usize, index: usize) -> &AtomicU64 {
        &self.frames[start.wrapping_add(index) % (2 * READABLE)]
    }

    pub fn write(&self, frames: &[Frame]) {
        let start = self.written.load(Relaxed);
        for (index, frame) in frames.iter().enumerate() {
            self.slot(start, index).store(bytemuck::cast(*frame), Relaxed);
        }
        self.written.store(start.wrapping_add(frames.len()), Release);
    }

    pub fn read(&self, frames: &mut [Frame]) {
        let (forgotten, known) = frames.split_at_mut(frames.len().saturating_sub(READABLE));
        forgotten.fill([0.0; 2]);
        let start = self.written.load(Acquire).wrapping_sub(known.len());
        for (index, frame) in known.iter_mut().enumerate() {
            *frame = bytemuck::cast(self.slot(start, index).load(Relaxed));
        }
    }
}
