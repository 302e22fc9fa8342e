//! The camera. It circles the origin, which is wherever the selection is.

use vecmorph::prelude::*;

const GLIDE_SECONDS: f64 = 1.2;
/// In radians a second, and a pixel.
const KEY_TURN: f64 = 1.4;
const DRAG_TURN: f64 = 0.006;
const STEEPEST: f64 = 1.55;
const NEAREST: f64 = 0.1;
const FURTHEST: f64 = 1e16;

pub struct Eye {
    pub yaw: f64,
    pub pitch: f64,
    /// The distance that it is heading for.
    pub distance: f64,
    eased_distance: f64,
    /// What it looked at when the selection last changed, and the seconds since.
    glide: (DVec3, f64),
}

impl Eye {
    pub fn new(distance: f64) -> Self {
        Self { yaw: -1.9, pitch: 0.5, distance, eased_distance: distance, glide: (DVec3::ZERO, GLIDE_SECONDS) }
    }

    /// Keeps it outside a selection of this `radius`.
    pub fn steer(&mut self, input: &Input, is_dragging: bool, radius: f64, dt: f64) {
        let (across, up) = (input.axis(Key::Left, Key::Right), input.axis(Key::Down, Key::Up));
        let (tilt, push) = if input.held_any([Key::ShiftLeft, Key::ShiftRight]) { (0.0, up) } else { (up, 0.0) };
        let drag = if is_dragging { input.motion.as_dvec2() * DRAG_TURN } else { Default::default() };
        self.yaw += f64::from(across) * KEY_TURN * dt - drag.x;
        self.pitch = (self.pitch + f64::from(tilt) * KEY_TURN * dt + drag.y).clamp(-STEEPEST, STEEPEST);
        let closer = 2.5 * dt * f64::from(push + input.axis(Key::Minus, Key::Equal)) + 0.25 * f64::from(input.scroll);
        self.distance = (self.distance * (-closer).exp()).min(FURTHEST).max(NEAREST.max(1.5 * radius));
        self.eased_distance *= (self.distance / self.eased_distance).powf(1.0 - (-7.0 * dt).exp());
        self.glide.1 += dt;
    }

    /// Follows a new selection, from which the old one lies at `offset`.
    pub fn glide_from(&mut self, offset: DVec3) {
        self.glide = (offset + self.glide.0 * self.glide_left(), 0.0);
    }

    /// Shows a sphere of this radius whole.
    pub fn frame(&mut self, radius: f64) {
        self.distance = 1.1 * radius / 22.5f64.to_radians().sin();
    }

    /// The share of the way that is left. It is slow at both ends by as many powers of ten as the trip has.
    fn glide_left(&self) -> f64 {
        let steepness = 2.0 + 0.5 * (self.glide.0.length() / self.eased_distance).ln_1p();
        let progress = (self.glide.1 / GLIDE_SECONDS).min(1.0);
        0.5 - 0.5 * (steepness * (2.0 * progress - 1.0)).tanh() / steepness.tanh()
    }

    pub fn target(&self) -> DVec3 {
        self.glide.0 * self.glide_left()
    }

    pub fn camera(&self) -> Perspective {
        // It draws back on the way, to keep the nearer end of the trip in sight.
        let (target, left) = (self.target(), self.glide_left());
        let distance = self.eased_distance.hypot(3.0 * self.glide.0.length() * left * (1.0 - left));
        let away = dvec3(self.yaw.cos() * self.pitch.cos(), self.yaw.sin() * self.pitch.cos(), self.pitch.sin());
        Perspective::looking(target + away * distance, target, DVec3::Z)
    }
}
