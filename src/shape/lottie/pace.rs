//! Control points for something that is worked out from several properties, each with keyframes of its own.
//!
//! Where those move in step, their keyframes and easings carry over exactly. Elsewhere the result is
//! sampled frame by frame, and the samples that straight ways make needless are dropped.

use super::clock::{Clock, HOLD, just_before};
use crate::error::Result;
use crate::keyframes::{ControlPoint, Ease, Keyframes, mix};
use crate::limits;

/// How far a straight way may miss a sample, as a share of the largest movement.
const TOLERANCE: f32 = 1e-3;

/// How a result depends on a property.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dependence {
    /// A blend of the property gives that blend of the result.
    Linear,
    /// Smoothly.
    Curved,
    /// So that one sample cannot be blended with the next.
    Erratic,
}

/// A stretch over which a property changes.
#[derive(Clone, Copy)]
struct Change<'a> {
    from: f32,
    to: f32,
    ease: &'a Ease,
    dependence: Dependence,
}

/// What happens between two neighbouring anchors.
#[derive(Clone, Copy, PartialEq)]
enum Segment<'a> {
    Flat,
    Eased(&'a Ease),
    Sampled(Dependence),
}

/// A segment, and whether it ends in a jump.
type Stretch<'a> = (Segment<'a>, bool);

/// When the properties that something depends on change.
#[derive(Default)]
pub struct Pace<'a>(Vec<Change<'a>>);

/// A result that can be compared with a blend of two others.
pub trait Sample {
    /// Adds its numbers, and gives a hash that is the same for any two samples that can be blended.
    fn numbers(&self, numbers: &mut Vec<f32>) -> usize;

    /// What it costs to make and to keep.
    fn size(&self) -> usize {
        8
    }
}

impl<'a> Pace<'a> {
    pub fn add<T: PartialEq>(&mut self, points: &'a [ControlPoint<T>], dependence: Dependence) {
        for pair in points.windows(2).filter(|pair| pair[0].value != pair[1].value) {
            self.0.push(Change { from: pair[0].at, to: pair[1].at, ease: &pair[0].ease, dependence });
        }
    }

    pub fn is_still(&self) -> bool {
        self.0.is_empty()
    }

    /// The control points of what `value` gives for each parameter.
    pub fn keyframes<T: Sample>(&self, clock: &Clock, mut value: impl FnMut(f32) -> Result<T>) -> Result<Keyframes<T>> {
        let mut point = |at: f32, ease: &Ease| -> Result<ControlPoint<T>> {
            let value = value(at)?;
            clock.file.spend(value.size())?;
            Ok(ControlPoint { at, ease: ease.clone(), value })
        };
        if self.is_still() {
            return Ok(Keyframes::still(point(0.0, &Ease::Linear)?.value));
        }
        let (anchors, segments) = self.segments(clock)?;
        let is_sampled = |index: &usize| matches!(segments[*index].0, Segment::Sampled(_));
        let sampled: f32 =
            (0..segments.len()).filter(is_sampled).map(|index| anchors[index + 1] - anchors[index]).sum();
        let room = limits::CONTROL_POINTS.saturating_sub(2 * anchors.len()).max(1);
        let step = clock.step().max(sampled / room as f32);

        let mut points = Vec::with_capacity(anchors.len());
        for (ends, (segment, jumps)) in anchors.windows(2).zip(segments) {
            let (from, end) = (ends[0], if jumps { just_before(ends[1]).max(ends[0]) } else { ends[1] });
            match segment {
                Segment::Flat => points.push(point(from, &HOLD)?),
                Segment::Eased(ease) => points.push(point(from, ease)?),
                Segment::Sampled(dependence) => {
                    let count = ((end - from) / step - 0.01).ceil().max(1.0);
                    let ats = (0..=count as usize).map(|index| mix(from, end, index as f32 / count).min(end));
                    let samples = ats.map(|at| point(at, &Ease::Linear)).collect::<Result<_>>()?;
                    points.extend(thinned(samples, dependence, clock)?);
                    points.pop();
                }
            }
            if jumps && segment != Segment::Flat {
                points.push(point(end, &HOLD)?);
            }
        }
        points.push(point(anchors[anchors.len() - 1], &Ease::Linear)?);
        Ok(Keyframes::new(points).expect("there is a last point"))
    }

    /// All anchors, and what follows each but the last.
    fn segments(&self, clock: &Clock) -> Result<(Vec<f32>, Vec<Stretch<'a>>)> {
        let mut anchors: Vec<_> = self.0.iter().flat_map(|change| [change.from, change.to]).collect();
        anchors.sort_unstable_by(f32::total_cmp);
        anchors.dedup();
        let mut segments = vec![(Segment::Flat, false); anchors.len() - 1];
        for change in &self.0 {
            let [first, end] = [change.from, change.to].map(|at| anchors.partition_point(|anchor| *anchor < at));
            if *change.ease == HOLD {
                segments[end - 1].1 = true;
                continue;
            }
            clock.file.spend(end - first)?;
            let is_exact =
                change.dependence == Dependence::Linear && (end - first == 1 || *change.ease == Ease::Linear);
            for (segment, _) in &mut segments[first..end] {
                *segment = match *segment {
                    Segment::Flat if is_exact => Segment::Eased(change.ease),
                    Segment::Eased(ease) if is_exact && ease == change.ease => Segment::Eased(ease),
                    Segment::Sampled(dependence) => Segment::Sampled(dependence.max(change.dependence)),
                    _ => Segment::Sampled(change.dependence),
                };
            }
        }
        Ok((anchors, segments))
    }
}

/// The samples that are needed, by Douglas and Peucker's method. The first and the last always are.
fn thinned<T: Sample>(
    mut samples: Vec<ControlPoint<T>>,
    dependence: Dependence,
    clock: &Clock,
) -> Result<Vec<ControlPoint<T>>> {
    let flatten = |sample: &ControlPoint<T>| {
        let mut numbers = Vec::new();
        (sample.value.numbers(&mut numbers), numbers)
    };
    let flat: Vec<_> = samples.iter().map(flatten).collect();
    let blends =
        |a: usize, b: usize| flat[a].0 == flat[b].0 && (dependence != Dependence::Erratic || flat[a].1 == flat[b].1);
    let miss = |from: usize, to: usize, weight: f32, sample: usize| {
        let ways = flat[from].1.iter().zip(&flat[to].1).zip(&flat[sample].1);
        ways.map(|((from, to), own)| (mix(*from, *to, weight) - own).abs()).fold(0.0, f32::max)
    };
    let (mut is_kept, mut start) = (vec![false; samples.len()], 0);
    for end in 0..samples.len() {
        if end + 1 < samples.len() && blends(end, end + 1) {
            continue;
        }
        samples[end].ease = HOLD;
        let tolerance = TOLERANCE * (start..=end).map(|sample| miss(start, start, 0.0, sample)).fold(0.0, f32::max);
        let mut runs = vec![(start, end)];
        while let Some((from, to)) = runs.pop() {
            (is_kept[from], is_kept[to]) = (true, true);
            clock.file.spend((to - from) * flat[from].1.len() / 64)?;
            let off = |sample: usize| (miss(from, to, (sample - from) as f32 / (to - from) as f32, sample), sample);
            if let Some((distance, worst)) = (from + 1..to).map(off).max_by(|a, b| a.0.total_cmp(&b.0))
                && distance > tolerance
            {
                runs.extend([(from, worst), (worst, to)]);
            }
        }
        start = end + 1;
    }
    Ok(samples.into_iter().zip(is_kept).filter(|(_, is_kept)| *is_kept).map(|(sample, _)| sample).collect())
}
