//! Cuts outlines down to a stretch of their length.

use crate::geom::{Contour, Vertex};

/// Chords that measure a curved edge.
const CHORDS: usize = 16;

/// A stretch of a part's outline, as shares of its length. What passes the end goes on from the start.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trim {
    /// Where it starts.
    pub start: f32,
    /// Where it ends. The two may be swapped.
    pub end: f32,
    /// Added to both.
    pub offset: f32,
    /// Whether each contour is trimmed by its own length. Otherwise they are laid end to end.
    pub each: bool,
}

impl Default for Trim {
    fn default() -> Self {
        Self::WHOLE
    }
}

/// An edge, with the length of the contours so far at the end of each of its chords.
struct Edge<'a> {
    from: &'a Vertex,
    to: &'a Vertex,
    start: f32,
    ends: [f32; CHORDS],
}

impl Edge<'_> {
    fn along(&self, length: f32) -> f32 {
        let chord = self.ends.partition_point(|end| *end < length).min(CHORDS - 1);
        let start = chord.checked_sub(1).map_or(self.start, |before| self.ends[before]);
        let within = (length - start) / (self.ends[chord] - start).max(f32::MIN_POSITIVE);
        (chord as f32 + within.clamp(0.0, 1.0)) / CHORDS as f32
    }
}

impl Trim {
    /// All of an outline.
    pub const WHOLE: Self = Self { start: 0.0, end: 1.0, offset: 0.0, each: false };

    /// The share of the length that is left.
    #[inline]
    pub fn share(self) -> f32 {
        (self.end.clamp(0.0, 1.0) - self.start.clamp(0.0, 1.0)).abs()
    }

    /// Where the stretch starts once it is offset: at least 0 and less than 1.
    pub fn first(self) -> f32 {
        (self.start.min(self.end).clamp(0.0, 1.0) + self.offset).rem_euclid(1.0).fract()
    }

    /// What is left of `contours`. Those that are cut are open.
    pub fn apply(self, contours: &[Contour]) -> Vec<Contour> {
        match self.share() {
            1.0 => contours.to_vec(),
            0.0 => Vec::new(),
            _ if self.each => contours.chunks(1).flat_map(|one| self.cut(one)).collect(),
            _ => self.cut(contours),
        }
    }

    fn cut(self, contours: &[Contour]) -> Vec<Contour> {
        let mut total = 0.0;
        let mut measure = |(from, to)| {
            let (from, to): (&Vertex, &Vertex) = (from, to);
            let (start, mut last) = (total, from.at);
            let ends = std::array::from_fn(|chord| {
                let next = from.point_along(to.at, (chord + 1) as f32 / CHORDS as f32);
                total += std::mem::replace(&mut last, next).distance(next);
                total
            });
            Edge { from, to, start, ends }
        };
        let measured: Vec<Vec<_>> =
            contours.iter().map(|contour| contour.edges().map(&mut measure).collect()).collect();
        let (from, to) = (self.first() * total, (self.first() + self.share()) * total);
        let mut left = Vec::new();
        for (contour, edges) in contours.iter().zip(&measured) {
            let (Some(first), Some(last)) = (edges.first(), edges.last()) else { continue };
            let stretches = [(from, to), (from - total, to - total)];
            if stretches.iter().any(|(from, to)| *from <= first.start && last.ends[CHORDS - 1] <= *to) {
                left.push(contour.clone());
                continue;
            }
            let [mut tail, mut head] = stretches.map(|(from, to)| stretch(edges, from, to));
            if contour.closed && contours.len() == 1 && !head.is_empty() {
                tail.pop();
                tail.append(&mut head);
            }
            let pieces = [tail, head].into_iter().filter(|vertices| vertices.len() > 1);
            left.extend(pieces.map(|vertices| Contour { vertices, closed: false, width_scale: contour.width_scale }));
        }
        left
    }
}

fn stretch(edges: &[Edge], from: f32, to: f32) -> Vec<Vertex> {
    let mut vertices = Vec::new();
    for edge in edges.iter().filter(|edge| from < edge.ends[CHORDS - 1] && edge.start < to) {
        let end = edge.along(to);
        vertices.pop();
        vertices.extend([edge.from.piece(edge.to, edge.along(from), end), edge.from.piece(edge.to, end, end)]);
    }
    vertices
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shape::path;

    fn trimmed(data: &str, [start, end, offset]: [f32; 3], each: bool) -> String {
        let contours = Trim { start, end, offset, each }.apply(&path::parse(data).unwrap());
        contours.iter().map(path::write).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_stretch_that_passes_the_end_of_a_ring_stays_in_one_piece() {
        assert_eq!(trimmed("M0 0H8V8H0Z", [0.0, 0.25, 0.875], false), "M0 4 L0 0 L4 0");
        assert_eq!(trimmed("M0 0H8", [0.5, 0.0, -0.25], false), "M6 0 L8 0 M0 0 L2 0");
    }

    #[test]
    fn contours_are_trimmed_end_to_end_or_each_by_itself() {
        assert_eq!(trimmed("M0 0H8 M0 1H8", [0.0, 0.75, 0.0], false), "M0 0 L8 0 M0 1 L4 1");
        assert_eq!(trimmed("M0 0H8 M0 1H8", [0.0, 0.75, 0.0], true), "M0 0 L6 0 M0 1 L6 1");
        assert_eq!(trimmed("M0 0H8", [0.3, 0.3, 0.0], false), "");
    }
}
