//! Two-body motion, in kilometres and seconds.
//!
//! A place on an orbit is its *universal anomaly*, which is 0 at periapsis. One set of formulas in it
//! serves ellipses, parabolas and hyperbolas, and none breaks down where one turns into another.

use std::f64::consts::{PI, TAU};

use vecmorph::geom::{DQuat, DVec2, DVec3};

/// In km³ / (kg · s²).
pub const GRAVITY: f64 = 6.6743e-20;

#[derive(Clone, Copy, Debug, Default)]
pub struct State {
    pub position: DVec3,
    pub velocity: DVec3,
}

impl State {
    /// This state, as seen from whatever `frame` is relative to.
    pub fn within(self, frame: Self) -> Self {
        Self { position: self.position + frame.position, velocity: self.velocity + frame.velocity }
    }

    pub fn relative_to(self, frame: Self) -> Self {
        Self { position: self.position - frame.position, velocity: self.velocity - frame.velocity }
    }

    /// The direction about which it goes round.
    pub fn normal(self) -> DVec3 {
        let outward = self.position.normalize();
        outward.cross(self.velocity).try_normalize().unwrap_or_else(|| outward.any_orthonormal_vector())
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Orbit {
    /// The gravitational parameter.
    mu: f64,
    pub periapsis: f64,
    pub eccentricity: f64,
    /// One over the semi-major axis: 0 for a parabola, and less for a hyperbola.
    alpha: f64,
    /// Towards periapsis, and along the motion there.
    axes: [DVec3; 2],
    periapsis_time: f64,
}

/// Stumpff's functions C and S.
fn stumpff(z: f64) -> (f64, f64) {
    let root = z.abs().sqrt();
    match z {
        0.1.. => ((1.0 - root.cos()) / z, (root - root.sin()) / (z * root)),
        ..-0.1 => ((1.0 - root.cosh()) / z, (root - root.sinh()) / (z * root)),
        // The closed forms cancel here, so their series are summed.
        _ => [2.0, 3.0]
            .map(|first: f64| {
                let factors = (0..6).rev().map(|term| first + f64::from(2 * term));
                factors.fold(1.0, |rest, n| 1.0 - z * rest / ((n + 1.0) * (n + 2.0))) / (first * (first - 1.0))
            })
            .into(),
    }
}

impl Orbit {
    /// `plane` turns the x axis to periapsis. At time 0 it is `true_anomaly` radians past that.
    pub fn from_elements(mu: f64, periapsis: f64, eccentricity: f64, plane: DQuat, true_anomaly: f64) -> Self {
        let (alpha, axes) = ((1.0 - eccentricity) / periapsis, [plane * DVec3::X, plane * DVec3::Y]);
        let orbit = Self { mu, periapsis, eccentricity, alpha, axes, periapsis_time: 0.0 };
        let tangent = (0.5 * true_anomaly).tan() * (periapsis / (1.0 + eccentricity)).sqrt();
        let anomaly = 2.0 * orbit.by_kind(|root| (tangent * root).atan(), |root| (tangent * root).atanh(), tangent);
        Self { periapsis_time: -orbit.time_at(anomaly), ..orbit }
    }

    pub fn from_state(mu: f64, state @ State { position, velocity }: State, time: f64) -> Self {
        let (outward, distance) = position.normalize_and_length();
        let (alpha, rise) = (2.0 / distance - velocity.length_squared() / mu, position.dot(velocity) / mu.sqrt());
        let (latus, cosine) = (position.cross(velocity).length_squared() / mu, 1.0 - alpha * distance);
        let eccentricity = if alpha > 0.0 { cosine.hypot(rise * alpha.sqrt()) } else { (1.0 - alpha * latus).sqrt() };
        let periapsis = latus / (1.0 + eccentricity);
        let orbit = Self { mu, periapsis, eccentricity, alpha, axes: [DVec3::X, DVec3::Y], periapsis_time: 0.0 };
        let anomaly =
            orbit.by_kind(|root| (rise * root).atan2(cosine), |root| (rise * root / eccentricity).asinh(), rise);
        // The axes follow from where it is now, which holds even for a circle.
        let (DVec2 { x, y }, onward) =
            (orbit.at(anomaly).position.truncate().normalize(), state.normal().cross(outward));
        let axes = [outward * x - onward * y, outward * y + onward * x];
        Self { axes, periapsis_time: time - orbit.time_at(anomaly), ..orbit }
    }

    /// An anomaly, from the angle that an ellipse or a hyperbola has for it, given √|alpha|.
    fn by_kind(&self, ellipse: impl Fn(f64) -> f64, hyperbola: impl Fn(f64) -> f64, parabola: f64) -> f64 {
        match self.alpha.abs().sqrt() {
            0.0 => parabola,
            root if self.alpha > 0.0 => ellipse(root) / root,
            root => hyperbola(root) / root,
        }
    }

    pub fn semi_major_axis(&self) -> f64 {
        self.alpha.recip()
    }

    /// Infinite for an open orbit, as is the period.
    pub fn apoapsis(&self) -> f64 {
        2.0 / self.alpha.max(0.0) - self.periapsis
    }

    pub fn period(&self) -> f64 {
        TAU / (self.mu * self.alpha.max(0.0).powi(3)).sqrt()
    }

    pub fn speed_at(&self, distance: f64) -> f64 {
        (self.mu * (2.0 / distance - self.alpha)).max(0.0).sqrt()
    }

    pub fn at(&self, anomaly: f64) -> State {
        let (square, latus) = (anomaly * anomaly, self.periapsis * (1.0 + self.eccentricity));
        let (z, (c, s)) = (self.alpha * square, stumpff(self.alpha * square));
        let (sine, distance) = (anomaly * (1.0 - z * s), self.periapsis + self.eccentricity * square * c);
        let [x, y] = self.axes;
        State {
            position: x * (self.periapsis - square * c) + y * latus.sqrt() * sine,
            velocity: (y * latus.sqrt() * (1.0 - z * c) - x * sine) * self.mu.sqrt() / distance,
        }
    }

    fn time_at(&self, anomaly: f64) -> f64 {
        let cubic = self.eccentricity * anomaly.powi(3) * stumpff(self.alpha * anomaly * anomaly).1;
        self.periapsis_time + (self.periapsis * anomaly + cubic) / self.mu.sqrt()
    }

    /// Solves Kepler's equation.
    pub fn anomaly_at(&self, time: f64) -> f64 {
        let (mut since, period) = (time - self.periapsis_time, self.period());
        if period.is_finite() {
            since -= period * (since / period).round();
        }
        // Time is convex in the anomaly, so Newton's method falls to the root from any bound above it.
        let goal = since.abs() * self.mu.sqrt();
        let mut anomaly = (goal / self.periapsis).min((PI * PI * goal / self.eccentricity).cbrt());
        let beyond_hyperbola = |root: f64| ((goal * root.powi(3) + anomaly * root) / self.eccentricity).asinh();
        anomaly = anomaly.min(self.by_kind(|_| PI, beyond_hyperbola, anomaly));
        for _ in 0..64 {
            let (c, s) = stumpff(self.alpha * anomaly * anomaly);
            let bend = self.eccentricity * anomaly * anomaly;
            let step = (anomaly * (self.periapsis + bend * s) - goal) / (self.periapsis + bend * c);
            anomaly -= step;
            if step <= 1e-14 * anomaly {
                break;
            }
        }
        anomaly.copysign(since)
    }

    pub fn state(&self, time: f64) -> State {
        self.at(self.anomaly_at(time))
    }

    /// Where it climbs past `distance`; an apsis if it never does.
    pub fn anomaly_of(&self, distance: f64) -> f64 {
        let half = (0.5 * (distance - self.periapsis) / self.eccentricity).max(0.0).sqrt();
        2.0 * self.by_kind(|root| (half * root).min(1.0).asin(), |root| (half * root).asinh(), half)
    }

    /// The first time from `after` on at which it is at `anomaly`; infinite if there is none.
    pub fn next_time_at(&self, anomaly: f64, after: f64) -> f64 {
        match (self.time_at(anomaly), self.period()) {
            (time, period) if period.is_finite() => after + (time - after).rem_euclid(period),
            (time, _) if time >= after => time,
            _ => f64::INFINITY,
        }
    }
}
