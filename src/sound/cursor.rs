//! Remembers which straight piece of each component's curves a voice is on, so that it seldom has to search.
//! Components go in batches, one in each SIMD lane.

use super::blend::BATCH;
use super::curve::Piece;
use super::timeline::Source;

type Lanes = [f64; BATCH];

/// The present pieces of a batch of curves.
#[derive(Clone, Copy, Default)]
pub struct Pieces {
    origins: [Lanes; 2],
    slopes: Lanes,
    /// The default ones hold at no time.
    times: [Lanes; 2],
}

impl Pieces {
    #[inline(always)]
    pub fn at(&self, lane: usize, seconds: f64) -> f64 {
        self.origins[1][lane] + self.slopes[lane] * (seconds - self.origins[0][lane])
    }

    fn set(&mut self, lane: usize, Piece { origin, slope, times }: Piece) {
        (self.origins[0][lane], self.origins[1][lane], self.slopes[lane]) = (origin[0], origin[1], slope);
        (self.times[0][lane], self.times[1][lane]) = (times[0], times[1]);
    }
}

/// What one control point brings to a batch of a blend's components.
#[derive(Clone, Copy, Default)]
pub struct Batch {
    /// 1 where it has a component, and else 0.
    pub presences: Lanes,
    pub amplitudes: Lanes,
    pub decays: Lanes,
    /// Of the loudness curves, and of the pitch curves.
    pub pieces: [Pieces; 2],
}

/// Follows one control point at a time.
#[derive(Default)]
pub struct Cursor {
    pub batches: Box<[Batch]>,
    /// The address of the channel, and the count of the blend's components.
    follows: (usize, usize),
    /// Between which times all pieces hold.
    times: [f64; 2],
}

impl Cursor {
    pub fn new(components: usize) -> Self {
        Self { batches: vec![Batch::default(); components.div_ceil(BATCH)].into(), ..Self::default() }
    }

    /// Moves to a time of `source`, in a blend of `count` components.
    #[inline(always)]
    pub fn seek(&mut self, source: &Source, count: usize, seconds: f64) {
        let follows = (std::ptr::from_ref(source.channel).addr(), count);
        if std::mem::replace(&mut self.follows, follows) != follows {
            self.begin(source, count);
        }
        if !(self.times[0]..self.times[1]).contains(&seconds) {
            self.search(source, count, seconds);
        }
    }

    fn begin(&mut self, source: &Source, count: usize) {
        self.batches.fill(Batch::default());
        self.times = [0.0; 2];
        for (index, entry) in (0..count).filter_map(|index| Some((index, source.entry(index, count)?))) {
            let (batch, lane) = (&mut self.batches[index / BATCH], index % BATCH);
            (batch.presences[lane], batch.amplitudes[lane]) = (1.0, source.amplitude(entry));
            batch.decays[lane] = source.prepared.decays[0][entry];
        }
    }

    fn search(&mut self, source: &Source, count: usize, seconds: f64) {
        let mut times = [f64::MIN, f64::MAX];
        for index in 0..count {
            let lane = index % BATCH;
            for (which, pieces) in self.batches[index / BATCH].pieces.iter_mut().enumerate() {
                if !(pieces.times[0][lane]..pieces.times[1][lane]).contains(&seconds) {
                    let course = source.entry(index, count).map(|entry| &source.channel.components[entry].course);
                    let level = Piece { origin: [0.0, [1.0, 0.0][which]], slope: 0.0, times: [f64::MIN, f64::MAX] };
                    pieces.set(
                        lane,
                        course.and_then(|own| [&own.loudness, &own.pitch][which].piece(seconds)).unwrap_or(level),
                    );
                }
                times = [times[0].max(pieces.times[0][lane]), times[1].min(pieces.times[1][lane])];
            }
        }
        self.times = times;
    }
}
