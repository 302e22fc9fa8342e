//! Feeds gamepads into an [`Input`]. All act as one, for one player.

use gilrs::{Axis, Button, EventType, Gilrs};

use crate::input::{Input, Key};

const BUTTONS: [(Button, Key); 14] = [
    (Button::South, Key::PadSouth),
    (Button::East, Key::PadEast),
    (Button::West, Key::PadWest),
    (Button::North, Key::PadNorth),
    (Button::DPadLeft, Key::PadLeft),
    (Button::DPadRight, Key::PadRight),
    (Button::DPadUp, Key::PadUp),
    (Button::DPadDown, Key::PadDown),
    (Button::LeftTrigger, Key::PadLeftBumper),
    (Button::RightTrigger, Key::PadRightBumper),
    (Button::LeftTrigger2, Key::PadLeftTrigger),
    (Button::RightTrigger2, Key::PadRightTrigger),
    (Button::Select, Key::PadSelect),
    (Button::Start, Key::PadStart),
];

/// `None` where the system has no way to list gamepads.
pub struct Gamepads(Option<Gilrs>);

impl Gamepads {
    pub fn new() -> Self {
        Self(Gilrs::new().ok())
    }

    pub fn poll(&mut self, input: &mut Input) {
        while let Some(event) = self.0.as_mut().and_then(Gilrs::next_event) {
            match event.event {
                EventType::ButtonPressed(button, _) => press(input, button, true),
                EventType::ButtonReleased(button, _) => press(input, button, false),
                EventType::AxisChanged(axis, value, _) => tilt(input, axis, value),
                EventType::Disconnected => {
                    BUTTONS.iter().for_each(|(_, key)| input.set(*key, false));
                    (input.left_stick, input.right_stick) = Default::default();
                }
                _ => {}
            }
        }
    }
}

fn press(input: &mut Input, button: Button, down: bool) {
    BUTTONS.iter().filter(|(known, _)| *known == button).for_each(|(_, key)| input.set(*key, down));
}

fn tilt(input: &mut Input, axis: Axis, value: f32) {
    // A gamepad's y points up.
    match axis {
        Axis::LeftStickX => input.left_stick.x = value,
        Axis::LeftStickY => input.left_stick.y = -value,
        Axis::RightStickX => input.right_stick.x = value,
        Axis::RightStickY => input.right_stick.y = -value,
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn buttons_are_keys_and_up_is_up_on_the_screen() {
        let mut input = Input::default();
        press(&mut input, Button::South, true);
        tilt(&mut input, Axis::LeftStickY, 0.5);
        input.end_tick();
        assert!(input.held(Key::PadSouth) && !input.pressed(Key::PadSouth) && input.left_stick.y == -0.5);
    }
}
