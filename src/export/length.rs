//! How long a shape takes to come round.

use crate::shape::{Group, Play, Property, Shape};

/// An animation grows to at most this many times the slowest cycle, to close the others too.
const MOST_ROUNDS: u8 = 6;
/// Nor past this. What takes longer to come round, as the hand of a clock does, does not count.
const MOST_SECONDS: f32 = 30.0;

/// The seconds after which all that moves by itself is back at its start, or has ended. The parameter that is
/// `moved` from outside does not count. If they never agree, it is the seconds of the slowest.
pub fn of_the_rest(shape: &Shape, moved: usize) -> Option<f32> {
    let playing = shape.parameters.iter().enumerate().filter(|(index, _)| *index != moved);
    let plays = playing.filter_map(|(_, own)| Some((own.play?, own.seconds)));
    let plays =
        plays.map(|(play, seconds)| (play != Play::Once, if play == Play::Bounce { 2.0 * seconds } else { seconds }));
    let speed =
        |group: &Group| group.channel(Property::Spin).map_or(group.figures.first().spin, |spin| spin.keys.first().x);
    let spins = shape.groups.iter().map(|group| speed(group).abs().recip());
    let cycles: Vec<_> =
        plays.chain(spins.map(|seconds| (true, seconds))).filter(|own| own.1 <= MOST_SECONDS).collect();
    let slowest = cycles.iter().map(|(_, seconds)| *seconds).reduce(f32::max)?;
    let closes = |length: &f32| {
        cycles.iter().all(|(repeats, seconds)| !repeats || (length / seconds - (length / seconds).round()).abs() < 1e-3)
    };
    Some(
        (1..=MOST_ROUNDS)
            .map(|rounds| slowest * f32::from(rounds))
            .filter(|length| *length <= MOST_SECONDS)
            .find(closes)
            .unwrap_or(slowest),
    )
}
