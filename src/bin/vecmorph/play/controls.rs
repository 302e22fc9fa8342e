//! What the keys and the gamepad ask of the ship.

use vecmorph::prelude::*;

/// Each axis is from −1 to 1.
#[derive(Clone, Copy, Default)]
pub struct Controls {
    pub thrust: f32,
    /// To the right.
    pub strafe: f32,
    /// Clockwise.
    pub turn: f32,
    pub fires: bool,
    pub grabs: bool,
    pub swings: bool,
}

impl From<&Input> for Controls {
    fn from(input: &Input) -> Self {
        let axis = |pairs: [[Key; 2]; 2], stick: f32| {
            (pairs.iter().map(|[less, more]| input.axis(*less, *more)).sum::<f32>() + stick).clamp(-1.0, 1.0)
        };
        Self {
            thrust: axis([[Key::Down, Key::Up], [Key::PadDown, Key::PadUp]], -input.left_stick.y),
            strafe: axis([[Key::S, Key::F], [Key::PadLeftBumper, Key::PadRightBumper]], input.right_stick.x),
            turn: axis([[Key::Left, Key::Right], [Key::PadLeft, Key::PadRight]], input.left_stick.x),
            fires: input.pressed_any([Key::Space, Key::PadSouth, Key::PadRightTrigger]),
            grabs: input.pressed_any([Key::D, Key::PadWest]),
            swings: input.held_any([Key::A, Key::PadLeftTrigger]),
        }
    }
}
