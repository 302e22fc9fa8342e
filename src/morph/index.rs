//! Pairs contours and vertices in the order in which they are listed.

use super::route::{Pair, Route, Station, point_seed};
use crate::keyframes::partner;
use crate::shape::Part;

pub fn pair(parts: [&Part; 2]) -> Vec<Pair> {
    let count = parts[0].contours.len().max(parts[1].contours.len());
    let pair = |index: usize| {
        let contours = parts.map(|part| part.contours.get(index));
        let present = contours.into_iter().flatten();
        let longest = present.clone().map(|contour| contour.vertices.len()).max().unwrap_or(0);
        let routes = [0, 1].map(|side| match contours[side] {
            Some(contour) => {
                let station = |entry| Station { vertex: partner(entry, longest, contour.vertices.len()), along: 0.0 };
                Route::Along { contour: index, reversed: false, stations: (0..longest).map(station).collect() }
            }
            None => Route::Seed(point_seed(parts[1 - side].contours[index].bounds().center())),
        });
        Pair { routes, closed: present.into_iter().all(|contour| contour.closed) }
    };
    (0..count).map(pair).collect()
}

/// Whether contours that would be paired are all alike in being open or closed.
pub fn can_pair([a, b]: [&Part; 2]) -> bool {
    a.contours.iter().zip(&b.contours).all(|(a, b)| a.closed == b.closed)
}
