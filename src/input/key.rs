//! Keys and buttons, and sets of them.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

macro_rules! keys {
    ($($key:ident $(= $code:ident)?),*; $($button:ident: $doc:literal,)*) => {
        /// A button of a mouse or gamepad, or a key.
        ///
        /// `Key::A` is the key that types A on the user's layout, so a hint can name it. Layouts with no
        /// Latin letters have them where a US keyboard does. For keys that are chosen for where they
        /// lie, such as WASD, see [`Input::by_position`](super::Input::by_position).
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Key {
            $(#[doc = concat!("The ", stringify!($key), " key.")] $key,)*
            $(#[doc = $doc] $button,)*
        }

        impl Key {
            const ALL: &[(Self, &str)] = &[$((Self::$key, stringify!($key)),)* $((Self::$button, stringify!($button)),)*];

            #[cfg(feature = "window")]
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

keys! {
    A = KeyA, B = KeyB, C = KeyC, D = KeyD, E = KeyE, F = KeyF, G = KeyG, H = KeyH, I = KeyI, J = KeyJ, K = KeyK,
    L = KeyL, M = KeyM, N = KeyN, O = KeyO, P = KeyP, Q = KeyQ, R = KeyR, S = KeyS, T = KeyT, U = KeyU, V = KeyV,
    W = KeyW, X = KeyX, Y = KeyY, Z = KeyZ, Digit0, Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7,
    Digit8, Digit9, F1, F2, F3, F4, F5, F6, F7, F8, F9, F10, F11, F12, Left = ArrowLeft, Right = ArrowRight,
    Up = ArrowUp, Down = ArrowDown, Space, Enter, Escape, Tab, Backspace, Delete, Home, End, PageUp, PageDown,
    Minus, Equal, BracketLeft, BracketRight, Backslash, Semicolon, Quote, Backquote, Comma, Period, Slash,
    ShiftLeft, ShiftRight, ControlLeft, ControlRight, AltLeft, AltRight, SuperLeft, SuperRight;
    MouseLeft: "The main mouse button.",
    MouseMiddle: "The wheel, pressed.",
    MouseRight: "The menu button.",
    PadSouth: "A gamepad's lower face button: A, or the cross.",
    PadEast: "Its right face button.",
    PadWest: "Its left face button.",
    PadNorth: "Its upper face button.",
    PadLeft: "Left on its direction pad.",
    PadRight: "Right on its direction pad.",
    PadUp: "Up on its direction pad.",
    PadDown: "Down on its direction pad.",
    PadLeftBumper: "Its left bumper.",
    PadRightBumper: "Its right bumper.",
    PadLeftTrigger: "Its left trigger.",
    PadRightTrigger: "Its right trigger.",
    PadSelect: "Its select or back button.",
    PadStart: "Its start or menu button.",
}

impl Key {
    /// Its name, as in code and in recordings.
    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    pub(super) fn all() -> impl Iterator<Item = Self> {
        Self::ALL.iter().map(|(key, _)| *key)
    }
}

/// One bit for each key.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Keys(pub u128);

const _: () = assert!(Key::ALL.len() <= u128::BITS as usize);

impl Keys {
    pub fn of(keys: impl IntoIterator<Item = Key>) -> Self {
        Self(keys.into_iter().fold(0, |bits, key| bits | 1 << key as u32))
    }

    pub fn has(self, key: Key) -> bool {
        self.0 & Self::of([key]).0 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Key> {
        Key::all().filter(move |key| self.has(*key))
    }
}

impl Serialize for Keys {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl<'de> Deserialize<'de> for Keys {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(Self::of)
    }
}
