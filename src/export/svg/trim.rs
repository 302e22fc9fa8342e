//! A trimmed border as one long dash. Then only that dash moves, and not the path's data.

use crate::export::samples;
use crate::geom::Contour;
use crate::shape::{Stroke, Trim};

/// Players measure curves a little differently. This share of the length is spare at each end of an open
/// line, so that the next dash cannot show its cap there.
const SPARE: f32 = 0.002;

/// Each contour with the stroke that draws its share of `trim`, since dashes start afresh on each.
pub fn as_dashes(contours: Vec<Contour>, stroke: &Stroke, trim: Trim) -> Vec<(Contour, Stroke)> {
    let lengths: Vec<_> = contours.iter().map(samples::length).collect();
    let (total, is_alone, mut passed) = (lengths.iter().sum::<f32>(), trim.each || contours.len() == 1, 0.0);
    let dashed = |(contour, length): (Contour, f32)| {
        let (before, total) = if trim.each { (0.0, length) } else { (passed, total) };
        passed += length;
        let spare = if contour.closed && is_alone { 0.0 } else { SPARE * total };
        // Not wrapped, so that it moves on evenly.
        let first = trim.start.min(trim.end).clamp(0.0, 1.0) + trim.offset;
        let (dash, period) = (trim.share() * total, total + 2.0 * spare);
        // A period is added since some players take no negative offset.
        let dash_offset = before + period - first * total - 2.0 * spare * trim.offset;
        (contour, Stroke { dash: vec![dash, period - dash], dash_offset, ..stroke.clone() })
    };
    contours.into_iter().zip(lengths).map(dashed).collect()
}
