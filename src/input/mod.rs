//! What the user is doing, as plain data that a test can script.

mod key;
mod layout;

pub use key::Key;
use key::Keys;
pub use layout::Layout;
use serde::{Deserialize, Serialize};

use crate::geom::Vec2;

/// The state of keyboard, mouse and gamepad for one tick.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Input {
    /// Where the pointer is, in pixels from the top left corner.
    pub pointer: Vec2,
    /// How far it has moved since the last tick.
    pub motion: Vec2,
    /// Lines scrolled since the last tick; positive is up, away from the user.
    pub scroll: f32,
    /// The window's size in pixels.
    pub size: Vec2,
    /// What was typed since the last tick, in the user's own layout.
    pub text: String,
    /// Files that were dropped on the window since the last tick. A recording of the input leaves them out.
    #[serde(skip)]
    pub dropped: Vec<std::path::PathBuf>,
    /// A gamepad's sticks, each from −1 to 1 with y down.
    pub left_stick: Vec2,
    /// As `left_stick`.
    pub right_stick: Vec2,
    /// What is known of the user's keyboard.
    pub layout: Layout,
    /// The display's pixels for each of the window's, if there is a display. Panels are laid out to fit them.
    pub(crate) display_scale: Option<f32>,
    /// These three hold positions, so that a key is let up whatever it has come to mean.
    held: Keys,
    pressed: Keys,
    released: Keys,
}

impl Input {
    /// Whether `key` is down, or was at any time since the last tick.
    pub fn held(&self, key: Key) -> bool {
        self.layout.names(Keys(self.held.0 | self.pressed.0)).has(key)
    }

    /// Whether `key` went down since the last tick.
    pub fn pressed(&self, key: Key) -> bool {
        self.layout.names(self.pressed).has(key)
    }

    /// Whether any of `keys` is [held](Self::held).
    pub fn held_any(&self, keys: impl IntoIterator<Item = Key>) -> bool {
        keys.into_iter().any(|key| self.held(key))
    }

    /// Whether any of `keys` was [pressed](Self::pressed).
    pub fn pressed_any(&self, keys: impl IntoIterator<Item = Key>) -> bool {
        keys.into_iter().any(|key| self.pressed(key))
    }

    /// Whether `key` went up since the last tick.
    pub fn released(&self, key: Key) -> bool {
        self.layout.names(self.released).has(key)
    }

    /// −1 while only `negative` is held, 1 while only `positive` is, and otherwise 0.
    pub fn axis(&self, negative: Key, positive: Key) -> f32 {
        f32::from(i8::from(self.held(positive)) - i8::from(self.held(negative)))
    }

    /// The same input, with each key named by its position on a US keyboard. This suits keys that are
    /// chosen for where they lie, such as WASD or a piano's rows. Hints name them with [`Layout::label`].
    ///
    /// Most desktops tell what a key types only as it is pressed. Until then a position keeps its US
    /// label, and the user's key of that name stands in for it.
    pub fn by_position(&self) -> Self {
        let [held, pressed, released] =
            [self.held, self.pressed, self.released].map(|positions| self.layout.with_stand_ins(positions));
        Self {
            held,
            pressed,
            released,
            layout: Layout::default(),
            text: self.text.clone(),
            dropped: self.dropped.clone(),
            ..*self
        }
    }

    /// Puts a button, or the key at a position, down or lets it up. Repeats change nothing.
    pub fn set(&mut self, key: Key, down: bool) {
        let changed = Keys::of([key]).0 & if down { !self.held.0 } else { self.held.0 };
        self.held.0 ^= changed;
        *(if down { &mut self.pressed.0 } else { &mut self.released.0 }) |= changed;
    }

    /// Lets every key up, as when the window loses the focus.
    pub fn release_all(&mut self) {
        self.released.0 |= std::mem::take(&mut self.held).0;
        (self.left_stick, self.right_stick) = Default::default();
    }

    /// Moves the pointer.
    pub fn move_pointer(&mut self, to: Vec2) {
        self.motion += to - std::mem::replace(&mut self.pointer, to);
    }

    /// Forgets what happened since the last tick, keeping what is held.
    pub fn end_tick(&mut self) {
        (self.motion, self.scroll, self.pressed, self.released) = Default::default();
        self.text.clear();
        self.dropped.clear();
    }

    /// Each key that went down or up since the last tick, with whether it went down.
    pub fn changes(&self) -> impl Iterator<Item = (Key, bool)> {
        self.layout.names(Keys(self.pressed.0 | self.released.0)).iter().flat_map(|key| {
            // One that did both did last whatever left it as it is.
            let last = self.layout.names(self.held).has(key);
            [(key, !last), (key, last)].into_iter().skip(usize::from(!(self.pressed(key) && self.released(key))))
        })
    }

    /// Hides the presses that an overlay has taken. Releases stay, so that nothing sticks.
    #[cfg(feature = "egui")]
    pub(crate) fn withhold(&mut self, mouse: bool, keyboard: bool) {
        let buttons = Keys::of([Key::MouseLeft, Key::MouseMiddle, Key::MouseRight]).0;
        let typing = Keys::of([Key::MouseLeft]).0 - 1;
        let kept = !(if mouse { buttons } else { 0 } | if keyboard { typing } else { 0 });
        (self.held.0, self.pressed.0) = (self.held.0 & kept, self.pressed.0 & kept);
        self.scroll = if mouse { 0.0 } else { self.scroll };
        self.text.retain(|_| !keyboard);
    }
}
