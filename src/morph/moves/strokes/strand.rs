//! A line that is still to be paired, and the halves into which a mirror divides such lines.

use crate::geom::{Contour, Vec2, Vertex};
use crate::morph::auto::{Mirror, Trace, overlay};

/// A point this near to a mirror line is on it.
const ON_MIRROR: f32 = 0.008;

/// What the lines are drawn with.
#[derive(Clone, Copy)]
pub struct Pen {
    /// In the unit square.
    pub width: f32,
    /// Whether it leaves no mark of where a line is cut or joined.
    pub is_round: bool,
    /// Whether a line of no length still shows.
    pub has_caps: bool,
    /// Whether lines can be in separate parts without darkening where they meet.
    pub is_opaque: bool,
}

#[derive(Clone)]
pub struct Strand {
    /// Clockwise, if it is closed.
    pub line: Trace,
    /// Its mirror image, which does whatever it does. The two start and run alike.
    pub twin: Option<Trace>,
    /// Whether each end goes on in a line that stays still.
    pub is_anchored: [bool; 2],
    /// Whether each end goes on in its twin.
    pub is_mirrored: [bool; 2],
    /// Whether it lies along the mirror, and so is its own twin.
    pub is_axial: bool,
    /// Whether the edge at each end is half of a cut across a ring, and so is not in the drawing.
    pub has_chords: [bool; 2],
}

impl Strand {
    pub fn new(line: Trace, is_anchored: [bool; 2]) -> Self {
        let line = if line.closed && line.area < 0.0 { line.flipped() } else { line };
        Self { line, twin: None, is_anchored, is_mirrored: [false; 2], is_axial: false, has_chords: [false; 2] }
    }

    pub fn is_straight(&self) -> bool {
        self.line.length() < 1.002 * f64::from(self.line.ends()[0].distance(self.line.ends()[1])) + 1e-6
    }

    /// An open one, run the other way.
    pub fn reversed(&self) -> Self {
        let (line, twin) = (self.line.flipped(), self.twin.as_ref().map(Trace::flipped));
        let [is_anchored, is_mirrored, has_chords] =
            [self.is_anchored, self.is_mirrored, self.has_chords].map(|[a, b]| [b, a]);
        Self { line, twin, is_anchored, is_mirrored, has_chords, ..*self }
    }

    /// What the piece between two shares of its length keeps of `is_anchored` and of `is_mirrored`.
    pub fn joins_within(&self, shares: [f64; 2]) -> [[bool; 2]; 2] {
        [self.is_anchored, self.is_mirrored].map(|ends| [0, 1].map(|end| ends[end] && shares[end] == end as f64))
    }

    /// The piece between two shares of its length.
    pub fn cut(&self, shares: [f64; 2]) -> Self {
        let piece = |line: &Trace| {
            let [from, to] = shares.map(|share| line.snapped(share * line.length(), 2e-3));
            line.of(&line.slice(from, to))
        };
        let [is_anchored, is_mirrored] = self.joins_within(shares);
        let (line, twin) = (piece(&self.line), self.twin.as_ref().map(piece));
        Self { line, twin, is_anchored, is_mirrored, ..*self }
    }

    /// Whether it is closed, by itself or with its twin.
    pub fn is_ring(&self) -> bool {
        self.line.closed || self.is_mirrored == [true; 2] && !self.is_axial
    }

    /// A piece of a ring that goes on from where it is cut to the middle of the cut, and so is a ring too.
    pub fn segment(&self, shares: [f64; 2]) -> Self {
        let mut piece = self.cut(shares);
        piece.has_chords = piece.is_mirrored.map(|is_mirrored| !is_mirrored);
        let ([first, last], cut) = (self.line.ends(), piece.line.ends()[usize::from(piece.has_chords[1])]);
        let on_mirror = first + (cut - first).project_onto(last - first);
        let has_chords = piece.has_chords;
        for line in [&mut piece.line].into_iter().chain(&mut piece.twin) {
            let middle = if self.line.closed { line.ends()[0].midpoint(line.ends()[1]) } else { on_mirror };
            let (mut curve, at) = (line.curve().clone(), line.to_unit().inverse().transform_point2(middle));
            let added = Vertex { at, handle_offsets: [Vec2::ZERO; 2], ..curve.vertices[0] };
            curve.vertices.splice(..0, has_chords[0].then_some(added));
            curve.vertices.extend(has_chords[1].then_some(added));
            *line = line.of(&curve);
        }
        Self { is_mirrored: [!self.line.closed; 2], ..piece }
    }

    /// Makes `other` its twin, if that is its image.
    fn take_twin(&mut self, other: &Self, mirror: Mirror, side: usize) -> bool {
        let Some((start, way)) = overlay(&self.line, &other.line, mirror.reflection(side)) else { return false };
        let mut curve = other.line.curve().clone();
        if curve.closed {
            let start = other.line.snapped(start, 4e-3);
            curve = other.line.slice(start, start + other.line.length());
        }
        if way < 0.0 {
            curve.reverse();
        }
        if other.line.closed {
            curve.vertices.pop();
            curve = Contour::new(curve.vertices, true);
        }
        self.twin = Some(other.line.of(&curve));
        true
    }

    /// Its pieces between the places where it meets the mirror.
    fn divided(&self, mirror: Mirror, side: usize) -> Vec<Self> {
        let is_on = |point: Vec2| mirror.offset(side, point).abs() < ON_MIRROR;
        let is_axial = |line: &Trace| is_on(line.bounds.min) && is_on(line.bounds.max);
        let (line, length) = (&self.line, self.line.length());
        let mut cuts = if is_axial(line) { Vec::new() } else { line.crossings(mirror.axis, mirror.at[side]) };
        match line.closed {
            true => cuts.extend(cuts.first().map(|first| first + length)),
            false => {
                cuts.retain(|cut| (0.01..length - 0.01).contains(cut));
                cuts = [&[0.0][..], &cuts, &[length]].concat();
            }
        }
        let pieces = cuts.windows(2).map(|ends| self.cut([ends[0] / length, ends[1] / length]));
        let pieces = pieces.chain(cuts.is_empty().then(|| self.clone()));
        let marked = |mut piece: Self| {
            piece.is_axial = is_axial(&piece.line);
            piece.is_mirrored = piece.line.ends().map(|end| is_on(end) && !piece.line.closed);
            piece.twin = piece.is_axial.then(|| piece.line.clone());
            piece
        };
        pieces.map(marked).collect()
    }
}

/// One strand for each two that are images in `mirror`, cut at it where that is needed. If the
/// drawing `is_exact`, its two sides may be made of different lines; one side then stands for both.
pub fn halved(strands: &[Strand], mirror: Mirror, side: usize, is_exact: bool) -> Vec<Strand> {
    let offset = |strand: &Strand| mirror.offset(side, strand.line.center);
    let couple_up = |mut single: Vec<Strand>, done: &mut Vec<Strand>| {
        single.sort_by(|a, b| offset(a).total_cmp(&offset(b)));
        let mut left = Vec::new();
        while let Some(mut own) = single.pop() {
            if own.twin.is_none()
                && let Some(twin) =
                    single.iter().position(|other| !other.is_axial && own.take_twin(other, mirror, side))
            {
                single.remove(twin);
            }
            if own.twin.is_some() { &mut *done } else { &mut left }.push(own);
        }
        left
    };
    let mut done = Vec::new();
    let whole = couple_up(strands.to_vec(), &mut done);
    for strand in done.iter_mut().filter(|strand| !strand.line.closed) {
        strand.is_mirrored = strand.line.ends().map(|end| mirror.offset(side, end).abs() < ON_MIRROR);
    }
    let mut odd = couple_up(whole.iter().flat_map(|strand| strand.divided(mirror, side)).collect(), &mut done);
    let length = |is_right: bool| {
        odd.iter().filter(|own| (offset(own) > 0.0) == is_right).map(|own| own.line.length()).sum::<f64>()
    };
    if is_exact && (length(true) - length(false)).abs() <= 0.15 * length(true) {
        odd.retain(|strand| offset(strand) > 0.0);
        for strand in &mut odd {
            let mut curve = strand.line.curve().clone();
            curve.transform(strand.line.in_shape(mirror.reflection(side)));
            strand.twin = Some(strand.line.of(&curve));
        }
    }
    [done, odd].concat()
}
