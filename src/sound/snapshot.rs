//! A blend as plain data: as a control point of its own, or as the partials that sound at one time.

use super::blend::{Segment, Sines};
use super::cursor::Cursor;
use super::curve::Curve;
use super::model::{MorphPosition, Sound};
use super::modulation::{Factors, Modulation, Sums};
use super::prepared::ring_of;
use super::timeline::{Source, Timeline};
use super::tone::{Band, Channel, Component, Course, Tone};
use crate::keyframes::mix;

/// A component or a band of noise, as it sounds at one time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Partial {
    /// A band's edges, or a sine's frequency twice.
    pub range_hz: [f64; 2],
    /// With the loudness, the envelope and all curves multiplied in.
    pub amplitude: f64,
}

impl Sound {
    /// The blend at `position`.
    pub fn tone(&self, position: impl Into<MorphPosition>) -> Tone {
        let MorphPosition(parameters) = position.into();
        [0, 1].map(|side| match Timeline::new(self, side, self.locate(parameters)) {
            timeline if timeline.sources().len() == 1 => timeline.sources()[0].channel.clone(),
            timeline => captured(&timeline, &self.sines(side, parameters)),
        })
    }

    /// The components and then the bands of the left channel, at each of these `times` into the
    /// blend at `position`. Vibrato and tremolo are left out.
    pub fn partials(
        &self,
        position: impl Into<MorphPosition>,
        times: impl IntoIterator<Item = f64>,
    ) -> impl Iterator<Item = Vec<Partial>> {
        let MorphPosition(parameters) = position.into();
        let (timeline, sines) = (Timeline::new(self, 0, self.locate(parameters)), self.sines(0, parameters));
        let mut factors = Factors::new(sines.count);
        let mut cursors: Vec<_> = timeline.sources().iter().map(|_| Cursor::new(sines.count)).collect();
        times.into_iter().map(move |seconds| {
            let modulation = Modulation::new(&timeline, seconds).enveloped(seconds, false);
            modulation.write(&mut cursors, &mut factors);
            let share = (seconds / timeline.duration.max(1e-9)).min(1.0);
            let [hz, loudness] = [sines.frequency_hz, sines.loudness].map(|[start, end]| mix(start, end, share));
            let sine = |index: usize| Partial {
                range_hz: [hz * sines.ratios[index] * factors.tunings[index]; 2],
                amplitude: (loudness * sines.amplitudes[index] * factors.gains[index]).abs(),
            };
            let noise = (0..bands(&timeline)).map(|index| modulation.band(index));
            let noise = noise.map(|band| Partial { range_hz: band.range_hz, amplitude: band.amplitude });
            (0..sines.count).map(sine).chain(noise).collect()
        })
    }

    /// How far through the blend at `position` it is loudest, from 0 to 1.
    pub(super) fn loudest_share(&self, position: MorphPosition) -> f64 {
        // Closer together near the start, where attacks are.
        let shares = (1..=48).map(|step| (f64::from(step) / 48.0).powi(3));
        let duration = self.duration_at(position);
        let power = |partials: Vec<Partial>| partials.iter().map(|partial| partial.amplitude.powi(2)).sum::<f64>();
        let powers = self.partials(position, shares.clone().map(|share| share * duration)).map(power);
        shares.zip(powers).max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0.0, |(share, _)| share)
    }

    fn sines(&self, side: usize, parameters: [f64; 2]) -> Sines {
        let places = self.locate(parameters);
        let mut blends = self.members().iter().enumerate().map(|(index, member)| {
            let ends = places.points[index].map(|point| &member.prepared[point][side].sines);
            Segment::between(ends, places.weights[index], member.blending)
        });
        let close = blends.next().unwrap_or_default();
        blends.fold(close, |close, far| Segment::between([&close, &far], 0.5, self.blending()))
    }
}

fn bands(timeline: &Timeline) -> usize {
    timeline.sources().iter().map(|source| source.channel.noise.len()).max().unwrap_or(0)
}

/// A curve with a corner wherever one of those that `of` picks has one.
fn traced<'a>(
    timeline: &Timeline<'a>,
    of: impl Fn(&Source<'a>) -> Option<&'a Curve>,
    value: impl Fn(f64) -> f64,
) -> Curve {
    let mut times = Vec::new();
    for source in timeline.sources() {
        let corners = of(source).map_or(&[][..], Curve::corners);
        times.extend(corners.iter().map(|[time, _]| timeline.blend_time(source, *time)));
    }
    times.sort_by(f64::total_cmp);
    times.dedup_by(|later, earlier| *later - *earlier < 1e-9);
    // Just before each corner too, where it is a step.
    let sides = |time: f64| match [value(time - 1e-9), value(time + 1e-9)] {
        [before, after] if (before - after).abs() > 1e-3 => vec![[time, before], [time, after]],
        _ => vec![[time, value(time)]],
    };
    Curve::new(times.into_iter().flat_map(sides))
}

fn course<'a>(
    timeline: &Timeline<'a>,
    of: impl Fn(&Source<'a>) -> Option<&'a Course>,
    sums: impl Fn(&Modulation) -> Sums,
) -> Course {
    if timeline
        .sources()
        .iter()
        .all(|source| source.channel.course.ring.is_none() && of(source).is_none_or(|own| *own == Course::default()))
    {
        return Course::default();
    }
    let at = |seconds| sums(&Modulation::new(timeline, seconds).without_channel_curve());
    Course {
        ring: ring_of(at(0.0).decay()),
        loudness: traced(timeline, |source| Some(&of(source)?.loudness), |seconds| at(seconds).gain()),
        pitch: traced(timeline, |source| Some(&of(source)?.pitch), |seconds| at(seconds).semitones()),
    }
}

fn captured<'a>(timeline: &Timeline<'a>, sines: &Sines) -> Channel {
    let component = |index: usize| {
        let of = |source: &Source<'a>| Some(&source.channel.components[source.entry(index, sines.count)?].course);
        let sums = |modulation: &Modulation| modulation.sum_component(index);
        let (phase, course) = (timeline.phase(index, sines.count), course(timeline, of, sums));
        Component { ratio: sines.ratios[index], amplitude: sines.amplitudes[index], phase, course }
    };
    let band = |index: usize| {
        let sums = |modulation: &Modulation| modulation.sum_band(index, |source, _| source.prepared.sines.scale());
        let (start, range_hz) = sums(&Modulation::new(timeline, 0.0));
        let course = course(timeline, |source| Some(&source.channel.noise.get(index)?.course), |at| sums(at).0);
        Band { range_hz, amplitude: start.amplitude / sines.scale().abs().max(1e-9), course }
    };
    let shared = |of: fn(&Course) -> &Curve, usual: f64| {
        let own = |source: &Source, seconds| of(&source.channel.course).at(timeline.own_time(source, seconds));
        let value = |seconds| timeline.blend(|source| own(source, seconds).unwrap_or(usual));
        traced(timeline, |source| Some(of(&source.channel.course)), value)
    };
    let any = |has: fn(&Channel) -> bool| timeline.sources().iter().any(|source| has(source.channel));
    Channel {
        components: (0..sines.count).map(component).collect(),
        noise: (0..bands(timeline)).map(band).collect(),
        frequency_hz: sines.frequency_hz,
        loudness: sines.loudness,
        envelope: timeline.envelope(),
        course: Course { ring: None, loudness: shared(|own| &own.loudness, 1.0), pitch: shared(|own| &own.pitch, 0.0) },
        damping: 0.0,
        vibrato: timeline.oscillation(|channel| channel.vibrato),
        tremolo: timeline.oscillation(|channel| channel.tremolo),
        marks: timeline.marks().collect(),
        hold: any(|channel| channel.hold.is_some()).then(|| timeline.hold()),
        duration: any(|channel| channel.duration.is_some()).then_some(timeline.duration),
    }
}
