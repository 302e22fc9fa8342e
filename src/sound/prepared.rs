//! What is worked out once from each channel, so that the audio thread only has to look it up.

use super::blend::Sines;
use super::tone::{Channel, Course, Envelope};

/// The natural logarithm of 60 dB.
const RUNG_OUT: f64 = 3.0 * std::f64::consts::LN_10;
/// Shorter rings are lengthened to this many seconds.
pub const SHORTEST_RING: f64 = 1e-4;

#[derive(Clone, Debug, PartialEq)]
pub struct Prepared {
    pub sines: Sines,
    /// The times of all its curves' corners, in order.
    pub corners: Vec<f64>,
    /// How quickly each component dies, and each band, as the square root of its rate of decay.
    /// Those are blended, since a blend of the rates themselves is nearly as short as its shorter end.
    pub decays: [Vec<f64>; 2],
}

impl Prepared {
    pub fn new(channel: &Channel) -> Self {
        let curves = channel.courses().flat_map(|course| [&course.loudness, &course.pitch]);
        let mut corners: Vec<_> = curves.flat_map(|curve| curve.corners()).map(|[time, _]| *time).collect();
        corners.sort_unstable_by(f64::total_cmp);
        corners.dedup();
        let decay = |own: &Course, ratio: f64| {
            let shared = || Some(channel.course.ring? / ratio.max(1.0).powf(channel.damping));
            own.ring.or_else(shared).map_or(0.0, |ring| (RUNG_OUT / ring.max(SHORTEST_RING)).sqrt())
        };
        let decays = [
            channel.components.iter().map(|sine| decay(&sine.course, sine.ratio)).collect(),
            channel.noise.iter().map(|band| decay(&band.course, 1.0)).collect(),
        ];
        Self { sines: channel.into(), corners, decays }
    }
}

/// The ring that one of [`Prepared::decays`] stands for.
pub fn ring_of(decay: f64) -> Option<f64> {
    (decay > 0.0).then(|| RUNG_OUT / (decay * decay))
}

/// Whether a note of this channel would go on for as long as its key is down, as an organ's does.
pub fn sustains(channel: &Channel) -> bool {
    let ([start, end], Envelope { sustain, .. }) = (channel.loudness.map(f64::abs), channel.envelope);
    let lasts = |course: &Course| course.ring.is_none() && course.loudness.at(f64::MAX).is_none_or(|last| last > 0.0);
    let sines = channel.components.iter().map(|sine| (sine.amplitude, &sine.course));
    let mut all = sines.chain(channel.noise.iter().map(|band| (band.amplitude, &band.course)));
    let is_steady = end > 0.5 * start && sustain > 0.0 && lasts(&channel.course);
    channel.hold.is_some() || (is_steady && all.any(|(amplitude, course)| amplitude != 0.0 && lasts(course)))
}
