//! One piece of a morph: a part whose keys pair by index, and how it turns meanwhile.

use crate::geom::{Affine2, Contour, Mat2};
use crate::keyframes::{Weights, mix};
use crate::morph::turn::Turn;
use crate::morph::{parts, styles, track};
use crate::shape::{FillRule, Paint, Pairing, Part, PartKind, Stroke, Trim};

#[derive(Clone, Debug)]
pub struct Move {
    /// Each with its weight, from 0 to 1. All have the same contours, vertices and kinds of paint.
    pub keys: Vec<(f32, Part)>,
    /// The keys are as they would be without it.
    pub turn: Option<Turn>,
}

impl Move {
    /// From a track of two keys.
    pub fn straight(track: Vec<Part>) -> Self {
        Self { keys: [0.0, 1.0].into_iter().zip(track).collect(), turn: None }
    }

    /// Paints `pairs` as `parts` are. That takes more than one move if a paint has to cross-fade.
    pub fn painted(parts: [&Part; 2], pairs: Vec<[Contour; 2]>, rule: Option<FillRule>) -> Vec<Self> {
        if pairs.is_empty() {
            return Vec::new();
        }
        let mut keys = parts.map(|part| with_contours(part, Vec::new()));
        pairs.into_iter().for_each(|pair| keys.iter_mut().zip(pair).for_each(|(key, own)| key.contours.push(own)));
        keys.iter_mut().for_each(|key| key.style.fill_rule = rule.unwrap_or(key.style.fill_rule));
        let moves =
            |[before, after]: [Part; 2]| styles::reconcile(vec![before], vec![after]).into_iter().map(Self::straight);
        let [before, after] = keys.each_ref().map(|key| &key.style.stroke);
        let are_lines = keys.iter().all(|key| key.style.fill.is_none() && styles::is_opaque(key));
        if !are_lines || before.units != after.units || styles::are_alike(&keys[0], &keys[1]) {
            return moves(keys).collect();
        }
        // Opaque lines with unlike caps or joins are drawn with both for a while, so that they never pale.
        let drawn_as = |side: usize| {
            let (mut own, Stroke { cap, join, .. }) = (keys.clone(), keys[side].style.stroke.clone());
            own.iter_mut().for_each(|key| (key.style.stroke.cap, key.style.stroke.join) = (cap, join));
            moves(own).map(move |mut own| {
                own.fade(1 - side, 0.4);
                own
            })
        };
        (0..2).flat_map(drawn_as).collect()
    }

    /// The part at `weight`, before it is turned.
    fn key_at(&self, weight: f32) -> Part {
        let next = self.keys.partition_point(|key| key.0 <= weight).clamp(1, self.keys.len() - 1);
        let keys = &self.keys[next - 1..=next];
        track::blend_parts(|key| &keys[key].1, &Weights::pair((weight - keys[0].0) / (keys[1].0 - keys[0].0)))
    }

    /// The part at `weight`, in its place.
    pub fn at(&self, weight: f32) -> Part {
        let mut part = self.key_at(weight);
        self.turn.inspect(|turn| part.transform(turn.at(weight)));
        part
    }

    /// Its key at `weight`, which is added if there is none.
    pub fn key(&mut self, weight: f32) -> &mut Part {
        let index = self.keys.partition_point(|key| key.0 < weight);
        if self.keys[index].0 != weight {
            self.keys.insert(index, (weight, self.key_at(weight)));
        }
        &mut self.keys[index].1
    }

    /// Changes the key at one end, `side`, in a way that has worn off within `share` of the morph.
    pub fn change_end(&mut self, side: usize, share: f32, change: impl FnOnce(&mut Part)) {
        self.key(mix(side as f32, 1.0 - side as f32, share));
        change(self.key(side as f32));
    }

    /// Fades it out towards one end, over `share` of the morph.
    pub fn fade(&mut self, side: usize, share: f32) {
        self.change_end(side, share, |_| ());
        for (weight, key) in &mut self.keys {
            key.style.opacity *= ((*weight - side as f32).abs() / share).min(1.0);
        }
    }

    /// Takes in the contours of `other`, as holes where they lie on its own. A hole cannot have a
    /// transform of its own, so it gets enough keys to follow its turn.
    pub fn punch(&mut self, other: &Self) {
        let steps = other.turn.map_or(1.0, |turn| (turn.angle.abs() / 15f32.to_radians() - 0.01).ceil().max(1.0));
        let key = |step| {
            let weight = step as f32 / steps;
            let mut part = self.at(weight);
            part.contours.extend(other.at(weight).contours);
            part.style.fill_rule = FillRule::EvenOdd;
            (weight, part)
        };
        self.keys = (0..=steps as usize).map(key).collect();
    }
}

/// A path that is painted as `part` is.
pub fn with_contours(part: &Part, contours: Vec<Contour>) -> Part {
    let (style, id) = (part.style.clone(), part.id.clone());
    Part { kind: PartKind::Path, contours, style, id, pins: Vec::new(), pairing: Some(Pairing::Auto) }
}

/// A motion that lays one drawing on the other, in the shape's coordinates.
#[derive(Clone, Copy, Debug)]
pub enum Rigid {
    Turn(Turn),
    /// A flip or a shift, which vertices can follow in straight lines.
    Straight(Affine2),
}

/// The moves that `arrange` finds once `rigid` has been taken out of `sides`, with that put back.
pub fn under(rigid: Rigid, mut sides: [Vec<Part>; 2], arrange: impl FnOnce([Vec<Part>; 2]) -> Vec<Move>) -> Vec<Move> {
    match rigid {
        Rigid::Turn(turn) => sides[1].iter_mut().for_each(|part| part.transform(turn.at(1.0).inverse())),
        Rigid::Straight(map) => sides[0].iter_mut().for_each(|part| part.transform(map)),
    }
    let mut moves = arrange(sides);
    for own in &mut moves {
        match rigid {
            Rigid::Turn(turn) => own.turn = Some(turn),
            Rigid::Straight(map) => {
                let back = map.inverse();
                own.keys[0].1.transform(back);
                for (weight, key) in own.keys.iter_mut().skip(1) {
                    let map = Affine2::from_mat2_translation(
                        mix(back.matrix2, Mat2::IDENTITY, *weight),
                        back.translation * (1.0 - *weight),
                    );
                    key.contours.iter_mut().for_each(|contour| contour.transform(map));
                }
            }
        }
    }
    moves
}

/// Joins open pairs end to end into one.
pub fn chained(pairs: impl IntoIterator<Item = [Contour; 2]>, closed: bool) -> [Contour; 2] {
    let mut whole = [0; 2].map(|_| Contour::new(Vec::new(), closed));
    for pair in pairs {
        for (whole, next) in whole.iter_mut().zip(pair) {
            whole.vertices.pop();
            whole.vertices.extend(next.vertices);
        }
    }
    whole.iter_mut().filter(|own| closed && own.vertices.len() > 1).for_each(|own| _ = own.vertices.pop());
    whole
}

/// Whether its contours can be cut, joined and turned with no change to its picture.
pub fn is_free(part: &Part) -> bool {
    let style = &part.style;
    let has_vertex_colors = [&style.fill, &style.border].contains(&&Some(Paint::PerVertex));
    !(parts::is_listed(part)
        || has_vertex_colors
        || style.is_dashed()
        || style.trim != Trim::WHOLE
        || part.contours.is_empty())
}
