//! Cuts the rings of one moment into dashes.

use super::rings::Rings;
use crate::keyframes::mix;

/// A pattern finer than this many pixels, or than this many dashes allow, is drawn as its average.
const FINEST: f32 = 0.5;
const MOST_DASHES: f32 = 50_000.0;

/// `pattern` has the lengths of dashes and gaps in turn.
pub fn cut(rings: &Rings, pattern: impl ExactSizeIterator<Item = f32> + Clone, offset: f32, dashes: &mut Rings) {
    let edges = |ring: &super::rings::Ring| ring.points.start..ring.points.end - usize::from(!ring.closed);
    let lengths =
        rings.rings.iter().flat_map(|ring| edges(ring).map(move |from| rings.edge(from, ring.after(from), 0).length()));
    let period: f32 = pattern.clone().sum();
    let too_fine = period < FINEST.max(lengths.sum::<f32>() * pattern.len() as f32 / (2.0 * MOST_DASHES));
    let ink = if too_fine && period > 0.0 { pattern.clone().step_by(2).sum::<f32>() / period } else { 1.0 };
    dashes.reset(rings.keys, rings.tinted || too_fine);
    for ring in &rings.rings {
        let mark = |dashes: &mut Rings, from: usize, along: f32| {
            let to = ring.after(from);
            let color = mix(rings.color(from, 0), rings.color(to, 0), along).faded(ink);
            dashes.push(|_| (mix(rings.position(from, 0), rings.position(to, 0), along), color));
        };
        let whole = |dashes: &mut Rings| {
            ring.points.clone().for_each(|point| mark(dashes, point, 0.0));
            dashes.end_ring(ring.closed, ring.girth);
        };
        if too_fine {
            whole(dashes);
            continue;
        }
        // Each dash as distances along the ring.
        let total: f64 = edges(ring).map(|from| f64::from(rings.edge(from, ring.after(from), 0).length())).sum();
        let mut cuts = pattern.clone().cycle().scan(-f64::from(offset.rem_euclid(period)), |distance, length| {
            Some(std::mem::replace(distance, *distance + f64::from(length)))
        });
        let spans = std::iter::from_fn(move || cuts.next().zip(cuts.next()));
        let spans = spans.take_while(|span| span.0 < total).filter(|span| span.1 > 0.0 || span.0 == 0.0);
        let (first, last) = (spans.clone().next(), spans.clone().last());
        // A dash that runs through the start of a closed ring is one dash, with a join there.
        let wraps = ring.closed && first.is_some_and(|span| span.0 <= 0.0) && last.is_some_and(|span| span.1 >= total);
        if wraps && first == last {
            whole(dashes);
            continue;
        }
        let (mut from, mut passed) = (ring.points.start, 0.0);
        for span in spans.skip(usize::from(wraps)) {
            let end = first.filter(|_| wraps && Some(span) == last).map_or(span.1.min(total), |first| total + first.1);
            for (distance, drawing) in [(span.0.max(0.0), false), (end, true)] {
                let length = |from| f64::from(rings.edge(from, ring.after(from), 0).length());
                while passed + length(from) < distance && (ring.closed || from + 2 < ring.points.end) {
                    (passed, from) = (passed + length(from), ring.after(from));
                    if drawing {
                        mark(dashes, from, 0.0);
                    }
                }
                mark(dashes, from, ((distance - passed) / length(from).max(1e-12)) as f32);
            }
            dashes.end_ring(false, ring.girth);
        }
    }
}
