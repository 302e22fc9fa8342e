//! Where along `t` each of the joined shapes is.

use std::ops::Range;

use super::member::{Kind, Member};
use crate::keyframes::{ControlPoint, Ease, Keyframes};

/// How joined shapes follow each other.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Joining {
    /// The easing of each morph from one shape to the next.
    pub ease: Ease,
    /// The rest on each shape, as a share of the length of one morph.
    pub hold: f32,
    /// Whether a last morph leads back to the first shape.
    pub cycle: bool,
}

/// One control point of one member; of a rig, its start or its end.
pub struct Stop {
    pub member: usize,
    pub point: usize,
    /// The anchors between which it rests.
    pub from: f32,
    pub to: f32,
    /// Of the way on to the next.
    pub ease: Ease,
}

pub struct Timeline {
    pub stops: Vec<Stop>,
    /// The stops of each member in turn, and then of the first again if there is a cycle.
    pub visits: Vec<Range<usize>>,
}

impl Timeline {
    pub fn new(members: &[Member], joining: &Joining) -> Self {
        let (mut stops, mut visits) = (Vec::new(), Vec::new());
        for (turn, member) in (0..members.len()).chain(joining.cycle.then_some(0)).enumerate() {
            let own = members[member].shape.points.points();
            let count = match members[member].kind {
                _ if turn == members.len() => 1,
                Kind::Rig { moves_with_t } => 1 + usize::from(moves_with_t),
                Kind::Flat | Kind::Drawing => own.len(),
            };
            visits.push(stops.len()..stops.len() + count);
            stops.extend((0..count).map(|point| {
                let own = own.get(point).map_or(Ease::Linear, |own| own.ease.clone());
                let is_given = joining.ease != Ease::Linear && (point + 1 == count || own == Ease::Linear);
                Stop { member, point, from: 0.0, to: 0.0, ease: if is_given { joining.ease.clone() } else { own } }
            }));
        }
        // A cycle has rested on its last shape at the start.
        let (pace, last) = (1.0 + joining.hold, stops.len() - 1);
        let length = (last as f32 * pace + if joining.cycle { 0.0 } else { joining.hold }).max(1.0);
        for (index, stop) in stops.iter_mut().enumerate() {
            let start = index as f32 * pace;
            (stop.from, stop.to) = ((start / length).min(1.0), ((start + joining.hold) / length).min(1.0));
        }
        Self { stops, visits }
    }

    pub fn all(&self) -> Range<usize> {
        0..self.stops.len()
    }

    /// What `value` gives for the index of each of `stops`, anchored there.
    pub fn keyframes<T: Clone>(&self, stops: Range<usize>, mut value: impl FnMut(usize) -> T) -> Keyframes<T> {
        let mut points = Vec::new();
        for index in stops {
            let (Stop { from, to, ease, .. }, value) = (&self.stops[index], value(index));
            points.extend((from < to).then(|| ControlPoint::new(*from, value.clone())));
            points.push(ControlPoint { at: *to, ease: ease.clone(), value });
        }
        Keyframes::new(points).expect("each member has a stop")
    }
}
