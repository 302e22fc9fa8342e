//! A slash that runs through a fill and is one outline with it. It widens from its centre line.

use crate::geom::{Affine2, Contour, Rect, Vec2, Vertex, outer};
use crate::keyframes::mix;
use crate::morph::auto::Trace;
use crate::morph::moves::piece::chained;

/// The centre line of a long, narrow band.
pub struct Slash {
    /// The end of the morph that has it.
    pub side: usize,
    center: Vec2,
    along: Vec2,
}

impl Slash {
    /// If the `gaps` of one side all lie in a band, along a straight edge that is longer than any of the other side's.
    pub fn among(gaps: [Vec<&Trace>; 2]) -> Option<Self> {
        let longest = gaps.each_ref().map(|gaps| Trace::longest_edge(gaps));
        let side = usize::from(longest[1].length() > longest[0].length());
        let along = longest[side].try_normalize()?;
        let points = gaps[side].iter().flat_map(|gap| &gap.points);
        let band = Rect::around(points.map(|point| Vec2::new(along.dot(*point), along.perp_dot(*point))));
        let is_narrow = longest[side].length() > 0.15 && band.size().x > (2.0 * band.size().y).max(0.4);
        is_narrow.then(|| Self { side, center: along.rotate(band.center()), along })
    }

    fn foot(&self, point: Vec2) -> Vec2 {
        self.center + (point - self.center).project_onto_normalized(self.along)
    }

    /// The distance along `gap` at which it is nearest to the line.
    pub fn cut(&self, gap: &Trace) -> f64 {
        let places = gap.points.windows(2).zip(gap.distances.windows(2)).map(|(ends, distances)| {
            let [from, to] = [ends[0], ends[1]].map(|end| self.along.perp_dot(end - self.center));
            let share = if from == to { 0.0 } else { (from / (from - to)).clamp(0.0, 1.0) };
            (mix(from, to, share).abs(), mix(distances[0], distances[1], f64::from(share)))
        });
        places.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0, |place| place.1)
    }

    /// Pairs `target`, a gap of the slashed side, with the way up `out` to the line, along that, and down `back`.
    /// All the ways along the line cancel, so the other side's picture is unchanged.
    pub fn pair(&self, [out, back]: [&Trace; 2], target: &Trace) -> [Contour; 2] {
        let (to_shape, cuts) = (target.to_unit().inverse(), [out, back].map(|gap| self.cut(gap)));
        let feet = [out.at(cuts[0]), back.at(cuts[1])].map(|cut| self.foot(cut));
        let (curve, last) = (target.curve(), target.curve().vertices.len() - 1);
        let mut flat = curve.clone();
        let onto_line = Affine2::from_mat2_translation(outer(self.along, self.along), self.foot(Vec2::ZERO));
        flat.transform(target.in_shape(onto_line));
        // Its ends slide to where the outline meets the line.
        let slides =
            [(0, 0), (1, last)].map(|(end, vertex)| to_shape.transform_point2(feet[end]) - flat.vertices[vertex].at);
        for (vertex, distance) in flat.vertices.iter_mut().zip(&target.vertices) {
            vertex.at += mix(slides[0], slides[1], (distance / target.length()) as f32);
        }
        let point = |vertex: Vertex| Vertex { handle_offsets: [Vec2::ZERO; 2], ..vertex };
        let (mut up, mut down) = (out.slice(0.0, cuts[0]), back.slice(cuts[1], back.length()));
        up.vertices.push(flat.vertices[0]);
        down.vertices.insert(0, point(flat.vertices[last]));
        let shrinking = |stub: Contour, end: usize| {
            let stays = Contour::new(vec![point(curve.vertices[end]); stub.vertices.len()], false);
            [stub, stays]
        };
        let mut pair = chained([shrinking(up, 0), [flat, curve.clone()], shrinking(down, last)], false);
        pair.rotate_left(1 - self.side);
        pair
    }
}
