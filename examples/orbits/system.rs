//! Bodies on fixed orbits, craft among them, and the clock.

use vecmorph::prelude::{Color, DVec3};

use crate::flight::Craft;
use crate::kepler::{GRAVITY, Orbit, State};

/// Bounds the work of one tick. If the courses need more, the clock waits for them.
const STEPS_A_TICK: usize = 4000;
/// How far ahead a craft's course is known, if there are steps to spare.
const FORECAST_SECONDS: f64 = 40.0 * 86_400.0;

#[derive(Clone)]
pub struct Body {
    pub name: String,
    pub mass: f64,
    pub radius: f64,
    pub color: Color,
    /// With its parent, which is earlier in the list. The first body has none.
    pub orbit: Option<(usize, Orbit)>,
    /// The radius of its sphere of influence.
    pub influence: f64,
    pub moons: Vec<usize>,
}

impl Body {
    pub fn mu(&self) -> f64 {
        GRAVITY * self.mass
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Object {
    Body(usize),
    Craft(usize),
}

#[derive(Clone)]
pub struct System {
    pub bodies: Vec<Body>,
    pub crafts: Vec<Craft>,
    pub time: f64,
    /// What the scenario starts by looking at.
    pub first_selected: Object,
}

impl System {
    pub fn advance(&mut self, seconds: f64) {
        let (mut goal, steps) = (self.time + seconds, STEPS_A_TICK / self.crafts.len().max(1) + 1);
        for craft in &mut self.crafts {
            for _ in 0..steps {
                let has_plans =
                    craft.known_until.is_finite() && craft.burns.last().is_some_and(|burn| burn.leg.is_none());
                if craft.known_until > goal + FORECAST_SECONDS && !has_plans {
                    break;
                }
                craft.extend(&self.bodies);
            }
            goal = goal.min(craft.known_until);
        }
        self.time = goal;
    }

    pub fn objects(&self) -> impl Iterator<Item = Object> + use<> {
        (0..self.bodies.len()).map(Object::Body).chain((0..self.crafts.len()).map(Object::Craft))
    }

    pub fn find(&self, name: &str) -> Option<Object> {
        self.objects().find(|object| self.name(*object).eq_ignore_ascii_case(name))
    }

    pub fn name(&self, object: Object) -> &str {
        match object {
            Object::Body(index) => &self.bodies[index].name,
            Object::Craft(index) => &self.crafts[index].name,
        }
    }

    pub fn radius(&self, object: Object) -> f64 {
        if let Object::Body(index) = object { self.bodies[index].radius } else { 0.0 }
    }

    /// Its parent and its orbit about that, as they are now.
    pub fn orbit(&self, object: Object) -> Option<(usize, Orbit)> {
        match object {
            Object::Body(index) => self.bodies[index].orbit,
            Object::Craft(index) => {
                let leg = self.crafts[index].legs[self.crafts[index].leg_at(self.time)];
                Some((leg.parent, leg.orbit))
            }
        }
    }

    pub fn parent(&self, object: Object) -> Option<Object> {
        self.orbit(object).map(|(parent, _)| Object::Body(parent))
    }

    pub fn children(&self, object: Object) -> impl Iterator<Item = Object> {
        self.objects().filter(move |child| self.parent(*child) == Some(object))
    }

    /// Every object with its depth, each after its parent.
    pub fn tree(&self) -> Vec<(Object, u16)> {
        let (mut tree, mut pending) = (Vec::new(), vec![(Object::Body(0), 0)]);
        while let Some((object, depth)) = pending.pop() {
            tree.push((object, depth));
            let first = pending.len();
            pending.extend(self.children(object).map(|child| (child, depth + 1)));
            pending[first..].reverse();
        }
        tree
    }

    /// Relative to its parent.
    pub fn state(&self, object: Object) -> State {
        match object {
            Object::Body(index) => {
                self.bodies[index].orbit.map(|(_, orbit)| orbit.state(self.time)).unwrap_or_default()
            }
            Object::Craft(index) => self.crafts[index].legs[self.crafts[index].leg_at(self.time)].state(self.time),
        }
    }

    /// Where `object` is, seen from `origin`. Only the orbits between the two are added up, so that no
    /// precision is lost to those that they share.
    pub fn offset(&self, object: Object, origin: Object) -> DVec3 {
        let rank = |object| if let Object::Body(index) = object { index } else { usize::MAX };
        match self.parent(object) {
            _ if object == origin => DVec3::ZERO,
            Some(parent) if rank(object) >= rank(origin) => self.state(object).position + self.offset(parent, origin),
            _ => -self.offset(origin, object),
        }
    }
}
