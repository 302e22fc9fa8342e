//! The sine waves of one side of a voice, kept up with its parameter without allocating.

use super::blend::{Blending, Segment, Sines, padded};
use super::model::{Places, Sound};

/// A frame at which a bank knows its channel.
#[derive(Clone, Copy)]
pub enum When {
    /// The last of the span before.
    Before,
    First,
    Last,
}

/// Blends one side of a sound into memory of its own.
#[derive(Default)]
struct Interpolator {
    side: usize,
    /// For each sound of a pair: a segment, the control points that it joins, and its blend.
    members: [(Segment, Option<[usize; 2]>, Sines); 2],
    pair: Segment,
}

impl Interpolator {
    #[inline(always)]
    fn blend(&mut self, sound: &Sound, places: Places, out: &mut Sines) {
        for (index, (member, (segment, joined, blend))) in sound.members().iter().zip(&mut self.members).enumerate() {
            let points = places.points[index];
            if joined.replace(points) != Some(points) {
                segment.join(points.map(|point| &member.prepared[point][self.side].sines), member.blending);
            }
            segment.blend(places.weights[index], if sound.is_pair() { blend } else { &mut *out });
        }
        if sound.is_pair() {
            self.pair.join([&self.members[0].2, &self.members[1].2], sound.blending());
            self.pair.blend(0.5, out);
        }
    }
}

/// An oscillator bank. The default one is for the unused side of a mono voice.
#[derive(Default)]
pub struct Bank {
    interpolator: Interpolator,
    channels: [Sines; 3],
    /// In cycles, for each component, at the last frame made.
    pub phases: Box<[f64]>,
}

impl Bank {
    pub fn new(sound: &Sound, side: usize) -> Self {
        let (most, channel) = (sound.traits().components, Sines::with_capacity);
        let paired = if sound.is_pair() { most } else { 0 };
        let members = [most, paired].map(|components| (Segment::with_capacity(components), None, channel(paired)));
        Self {
            interpolator: Interpolator { side, members, pair: Segment::with_capacity(paired) },
            channels: [most; 3].map(channel),
            phases: vec![0.0; padded(most)].into(),
        }
    }

    pub fn channel(&self, when: When) -> &Sines {
        &self.channels[when as usize]
    }

    /// Starts afresh, at rest at `places`.
    pub fn reset(&mut self, sound: &Sound, places: Places) {
        self.phases.fill(0.0);
        self.channels[1..].iter_mut().for_each(|channel| self.interpolator.blend(sound, places, channel));
    }

    /// Moves on to a span whose first and last frames are at `places`.
    #[inline(always)]
    pub fn advance(&mut self, sound: &Sound, places: [Places; 2]) {
        let [before, first, last] = &mut self.channels;
        std::mem::swap(before, last);
        self.interpolator.blend(sound, places[0], first);
        self.interpolator.blend(sound, places[1], last);
        if sound.blending() == Blending::Classic {
            return;
        }
        // An amplitude changes sign at full size. Half a cycle of phase undoes that, so the wave goes on unbroken.
        let ends = first.amplitudes.iter_mut().zip(&last.amplitudes);
        ends.for_each(|(first, last)| *first = if *first * last < 0.0 { -*first } else { *first });
        for ((before, first), phase) in before.amplitudes.iter_mut().zip(&first.amplitudes).zip(&mut self.phases) {
            (*before, *phase) = if *before * first < 0.0 { (-*before, *phase + 0.5) } else { (*before, *phase) };
        }
    }

    /// The most by which a sample can differ between the span before and this one, phases being equal.
    pub fn jump(&self) -> f64 {
        let [before, first, _] = &self.channels;
        let level = |sines: &Sines, index: usize, end: usize| {
            sines.amplitudes.get(index).map_or(0.0, |amplitude| amplitude * sines.loudness[end])
        };
        let change = |index, end| (level(before, index, end) - level(first, index, end)).abs();
        let count = before.count.max(first.count);
        (0..count).map(|index| change(index, 0).max(change(index, 1))).sum()
    }

    /// Whether this span has another count of components than the one before.
    pub fn is_recounted(&self) -> bool {
        self.channels[0].count != self.channels[1].count
    }

    /// Gives each component the phase of the one that the classic rule had at its place in the list before.
    pub fn spread_phases(&mut self) {
        let [old, new] = [0, 1].map(|when| self.channels[when].count);
        for step in 0..new {
            let index = if new > old { new - 1 - step } else { step };
            self.phases[index] = self.phases[index * old.saturating_sub(1) / (new - 1).max(1)];
        }
    }
}
