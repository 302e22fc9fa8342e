//! What the user is doing, as plain data that a test can script.

use crate::geom::Vec2;

macro_rules! keys {
    ($($key:ident $(= $code:ident)?),*) => {
        /// A mouse button, or a key by where it is on a US keyboard.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Key {
            $(#[doc = concat!("The ", stringify!($key), " key.")] $key,)*
            /// The main mouse button.
            MouseLeft,
            /// The wheel, pressed.
            MouseMiddle,
            /// The menu button.
            MouseRight,
        }

        #[cfg(feature = "window")]
        impl Key {
            pub(crate) fn from_code(code: winit::keyboard::KeyCode) -> Option<Self> {
                use winit::keyboard::KeyCode;
                match code {
                    $(keys!(@code $key $($code)?) => Some(Self::$key),)*
                    _ => None,
                }
            }
        }
    };
    (@code $key:ident) => { KeyCode::$key };
    (@code $key:ident $code:ident) => { KeyCode::$code };
}

keys!(
    A = KeyA,
    B = KeyB,
    C = KeyC,
    D = KeyD,
    E = KeyE,
    F = KeyF,
    G = KeyG,
    H = KeyH,
    I = KeyI,
    J = KeyJ,
    K = KeyK,
    L = KeyL,
    M = KeyM,
    N = KeyN,
    O = KeyO,
    P = KeyP,
    Q = KeyQ,
    R = KeyR,
    S = KeyS,
    T = KeyT,
    U = KeyU,
    V = KeyV,
    W = KeyW,
    X = KeyX,
    Y = KeyY,
    Z = KeyZ,
    Digit0,
    Digit1,
    Digit2,
    Digit3,
    Digit4,
    Digit5,
    Digit6,
    Digit7,
    Digit8,
    Digit9,
    F1,
    F2,
    F3,
    F4,
    F5,
    F6,
    F7,
    F8,
    F9,
    F10,
    F11,
    F12,
    Left = ArrowLeft,
    Right = ArrowRight,
    Up = ArrowUp,
    Down = ArrowDown,
    Space,
    Enter,
    Escape,
    Tab,
    Backspace,
    Delete,
    Home,
    End,
    PageUp,
    PageDown,
    Minus,
    Equal,
    BracketLeft,
    BracketRight,
    Backslash,
    Semicolon,
    Quote,
    Backquote,
    Comma,
    Period,
    Slash,
    ShiftLeft,
    ShiftRight,
    ControlLeft,
    ControlRight,
    AltLeft,
    AltRight
);

impl Key {
    fn bit(self) -> u128 {
        1 << self as u32
    }
}

/// The state of keyboard and mouse for one tick.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Input {
    /// Where the pointer is, in pixels from the top left corner.
    pub pointer: Vec2,
    /// How far it has moved since the last tick.
    pub motion: Vec2,
    /// Lines scrolled since the last tick; positive is up, away from the user.
    pub scroll: f32,
    /// The window's size in pixels.
    pub size: Vec2,
    held: u128,
    pressed: u128,
    released: u128,
}

impl Input {
    /// Whether `key` is down, or was at any time since the last tick.
    pub fn held(&self, key: Key) -> bool {
        (self.held | self.pressed) & key.bit() != 0
    }

    /// Whether `key` went down since the last tick.
    pub fn pressed(&self, key: Key) -> bool {
        self.pressed & key.bit() != 0
    }

    /// Whether `key` went up since the last tick.
    pub fn released(&self, key: Key) -> bool {
        self.released & key.bit() != 0
    }

    /// −1 while only `negative` is held, 1 while only `positive` is, and otherwise 0.
    pub fn axis(&self, negative: Key, positive: Key) -> f32 {
        f32::from(i8::from(self.held(positive)) - i8::from(self.held(negative)))
    }

    /// Puts `key` down or lets it up. Repeats change nothing.
    pub fn set(&mut self, key: Key, down: bool) {
        let changed = key.bit() & if down { !self.held } else { self.held };
        self.held ^= changed;
        *(if down { &mut self.pressed } else { &mut self.released }) |= changed;
    }

    /// Lets every key up, as when the window loses the focus.
    pub fn release_all(&mut self) {
        self.released |= std::mem::take(&mut self.held);
    }

    /// Moves the pointer.
    pub fn move_pointer(&mut self, to: Vec2) {
        self.motion += to - std::mem::replace(&mut self.pointer, to);
    }

    /// Forgets what happened since the last tick, keeping what is held.
    pub fn end_tick(&mut self) {
        *self = Self { pointer: self.pointer, size: self.size, held: self.held, ..Self::default() };
    }
}
