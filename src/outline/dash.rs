//! Cuts lines into dashes.

use super::polylines::Polylines;
use crate::keyframes::mix;

/// A pattern finer than this many pixels, or than this many dashes allow, is drawn as its average.
const FINEST: f32 = 0.5;
const MOST_DASHES: f32 = 50_000.0;

/// `pattern` has the lengths of dashes and gaps in turn, in pixels. Gives the opacity that the dashes
/// are to be drawn with: 1, unless they are too fine to cut.
pub fn dash(
    lines: &Polylines,
    pattern: impl ExactSizeIterator<Item = f32> + Clone,
    offset: f32,
    dashes: &mut Polylines,
) -> f32 {
    let length = |from: usize| f64::from(lines.points[from].distance(lines.points[from + 1]));
    let all: f64 = lines.rings.iter().flat_map(Polylines::border_edges).map(length).sum();
    let period: f32 = pattern.clone().sum();
    let is_too_fine =
        !(period >= FINEST.max(all as f32 * pattern.len() as f32 / (2.0 * MOST_DASHES)) && all.is_finite());
    dashes.clear();
    for ring in &lines.rings {
        let mark = |dashes: &mut Polylines, from: usize, along: f32| {
            let color = lines.color(from).map(|color| mix(color, lines.colors[from + 1], along));
            dashes.push(mix(lines.points[from], lines.points[from + 1], along), color);
        };
        let whole = |dashes: &mut Polylines| {
            ring.points.clone().for_each(|point| mark(dashes, point, 0.0));
            dashes.end_ring(ring.closed, ring.width_scale);
        };
        if is_too_fine {
            whole(dashes);
            continue;
        }
        // Each dash as distances along the ring.
        let total = if lines.rings.len() == 1 { all } else { Polylines::border_edges(ring).map(length).sum() };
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
        let (mut from, mut passed, mut ahead) = (ring.points.start, 0.0, length(ring.points.start));
        for span in spans.skip(usize::from(wraps)) {
            let end = first.filter(|_| wraps && Some(span) == last).map_or(span.1.min(total), |first| total + first.1);
            for (distance, is_drawing) in [(span.0.max(0.0), false), (end, true)] {
                while passed + ahead < distance && (ring.closed || from + 2 < ring.points.end) {
                    from = if from + 1 == ring.points.end { ring.points.start } else { from + 1 };
                    (passed, ahead) = (passed + ahead, length(from));
                    if is_drawing {
                        mark(dashes, from, 0.0);
                    }
                }
                mark(dashes, from, ((distance - passed) / ahead.max(1e-12)) as f32);
            }
            dashes.end_ring(false, ring.width_scale);
        }
    }
    dashes.finish();
    if is_too_fine && period > 0.0 { pattern.step_by(2).sum::<f32>() / period } else { 1.0 }
}
