//! Finds where a recorded note starts, peaks and ends.

use super::spectrum::Signal;
use super::spline::rounded;
use crate::sound::curve::Curve;
use crate::sound::tone::Channel;

const STEP_SECONDS: f64 = 0.001;
/// The level is the highest sample in this many steps, which is a period of the lowest notes.
const PERIOD_STEPS: usize = 25;

/// Gives `channel` its marks, a curve that keeps it silent outside the note, and a hold if the note sustains.
pub fn mark(signal: &Signal, channel: &mut Channel) {
    let (frames, end) = (signal.frames_in(STEP_SECONDS), signal.seconds());
    let peak = |samples: &[f32]| samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak));
    let peaks: Vec<_> = signal.samples.chunks(frames).map(peak).collect();
    let (loudest, time) =
        (peak(&peaks), |step: usize| rounded((step * frames) as f64 / f64::from(signal.rate), 0.0005));
    let first_above = |share: f32| peaks.iter().position(|own| *own >= share * loudest).unwrap_or(0);
    let [start, onset, risen] = [0.001, 0.05, 0.7].map(first_above);
    let faded = peaks.iter().rposition(|own| *own >= 0.1 * loudest).unwrap_or(0).max(risen + 1);
    // An attack takes some time, however short, or another's would have nothing to line up with.
    channel.marks = [onset, risen + 1, faded + 1].map(|step| time(step).min(end)).into();

    let level = |step: usize| peak(&peaks[step.saturating_sub(PERIOD_STEPS)..step.min(peaks.len())]);
    let [early, late] = [0.3, 0.7].map(|share| risen + (share * (faded - risen) as f64) as usize);
    let sustains = time(faded) - time(risen) > 0.25 && level(late) > 0.7 * level(early) && level(late) > 0.3 * loudest;
    channel.hold = sustains.then(|| time(early.midpoint(late)));

    // Narrow bands start to ring a little before their cause.
    let opening = (start > 1).then(|| [[time(start - 1), 0.0], [time(start), 1.0]]);
    let closing = [[rounded(end - 0.002, 0.00005).max(0.5 * end), 1.0], [end, 0.0]];
    channel.course.loudness = Curve::new(opening.into_iter().flatten().chain(closing));
}
