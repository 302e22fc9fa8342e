//! A craft's course: one orbit after another, as it burns, changes parent, or lands.
//!
//! It is worked out ahead of the clock in steps of its own, so no time warp changes it.

use vecmorph::geom::DVec3;
use vecmorph::source::toml::Keyword;

use crate::kepler::{Orbit, State};
use crate::system::Body;

/// Of a sphere of influence: how finely its edge is found. It is left ten times that further out, so
/// that a craft on the edge has one parent.
const EDGE: f64 = 1e-6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    Prograde,
    Retrograde,
    Normal,
    Antinormal,
    RadialIn,
    RadialOut,
    Custom,
}

impl Keyword for Direction {
    const NAMES: &[(&str, Self)] = &[
        ("prograde", Self::Prograde),
        ("retrograde", Self::Retrograde),
        ("normal", Self::Normal),
        ("antinormal", Self::Antinormal),
        ("radial in", Self::RadialIn),
        ("radial out", Self::RadialOut),
        ("custom", Self::Custom),
    ];
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum When {
    Time(f64),
    /// The first after the burn before.
    Periapsis,
    Apoapsis,
}

#[derive(Clone, Copy, Debug)]
pub struct Burn {
    pub when: When,
    pub direction: Direction,
    /// Prograde, normal and radially out, in km/s.
    pub delta_v: DVec3,
    /// The leg that it starts, once that is known.
    pub leg: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
pub struct Leg {
    pub from: f64,
    pub parent: usize,
    pub orbit: Orbit,
    /// It then stays where the leg starts.
    pub is_landed: bool,
}

impl Leg {
    pub fn state(&self, time: f64) -> State {
        if self.is_landed {
            State { velocity: DVec3::ZERO, ..self.orbit.state(self.from) }
        } else {
            self.orbit.state(time)
        }
    }
}

#[derive(Clone)]
pub struct Craft {
    pub name: String,
    pub mass: f64,
    pub burns: Vec<Burn>,
    pub legs: Vec<Leg>,
    /// The last leg holds at least until then.
    pub known_until: f64,
}

enum Event {
    Burn(usize),
    Exit,
    Landing,
    /// No other body can be reached before this.
    Look,
}

impl Craft {
    pub fn leg_at(&self, time: f64) -> usize {
        self.legs.partition_point(|leg| leg.from <= time).max(1) - 1
    }

    /// Takes the course one step further.
    pub fn extend(&mut self, bodies: &[Body]) {
        let (leg @ Leg { orbit, parent, .. }, now) = (self.legs[self.legs.len() - 1], self.known_until);
        let (home, state) = (&bodies[parent], leg.state(now));
        let mut start = |from, parent: usize, state| {
            self.legs.push(Leg {
                from,
                parent,
                orbit: Orbit::from_state(bodies[parent].mu(), state, from),
                is_landed: false,
            });
        };

        let mut clear_for = f64::INFINITY;
        for (index, moon) in home.moons.iter().map(|index| (*index, &bodies[*index])) {
            let Some((_, path)) = moon.orbit else { continue };
            if path.periapsis - moon.influence <= orbit.apoapsis()
                && orbit.periapsis <= path.apoapsis() + moon.influence
            {
                let relative = state.relative_to(path.state(now));
                let gap = relative.position.length() - moon.influence;
                if gap <= 0.0 {
                    return start(now, index, relative);
                }
                let fastest = orbit.speed_at(orbit.periapsis.max(home.radius)) + path.speed_at(path.periapsis);
                clear_for = clear_for.min(gap.max(EDGE * moon.influence) / fastest);
            }
        }

        let edge = home.influence * (1.0 + 10.0 * EDGE);
        let next =
            |anomaly, happens: bool| if happens { orbit.next_time_at(anomaly, leg.from + 1e-3) } else { f64::INFINITY };
        let burn = self.burns.iter().position(|burn| burn.leg.is_none()).map(|index| match self.burns[index].when {
            When::Time(time) => (time, Event::Burn(index)),
            When::Periapsis => (next(0.0, true), Event::Burn(index)),
            When::Apoapsis => (next(orbit.anomaly_of(f64::MAX), orbit.apoapsis().is_finite()), Event::Burn(index)),
        });
        let events = [
            (next(orbit.anomaly_of(edge), orbit.apoapsis() > edge), Event::Exit),
            (next(-orbit.anomaly_of(home.radius), orbit.periapsis < home.radius), Event::Landing),
            ((now + clear_for).max(now.next_up()), Event::Look),
        ];
        let (time, event) = burn.into_iter().chain(events).min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are three");
        self.known_until = time.max(now);
        let (time, state) = (self.known_until, orbit.state(self.known_until));
        match (event, home.orbit) {
            _ if time == f64::INFINITY => {}
            (Event::Burn(index), _) => {
                let (ahead, normal) = (state.velocity.normalize_or(DVec3::X), state.normal());
                let DVec3 { x, y, z } = self.burns[index].delta_v;
                let velocity = state.velocity + ahead * x + normal * y + ahead.cross(normal) * z;
                start(time, parent, State { velocity, ..state });
                self.burns[index].leg = Some(self.legs.len() - 1);
            }
            (Event::Exit, Some((outer, path))) => start(time, outer, state.within(path.state(time))),
            (Event::Landing, _) => {
                self.legs.push(Leg { from: time, is_landed: true, ..leg });
                self.known_until = f64::INFINITY;
            }
            (Event::Exit | Event::Look, _) => {}
        }
    }
}
