//! Which key is where on the user's keyboard.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::key::{Key, Keys};

/// What the keys from [`Key::A`] to [`Key::Digit9`], and from [`Key::Minus`] on, type on a US keyboard.
const US: [(Key, &str); 2] = [(Key::A, "abcdefghijklmnopqrstuvwxyz0123456789"), (Key::Minus, "-=[]\\;'`,./")];

/// Greek, Hebrew and Bulgarian have punctuation where a US keyboard has these letters. Their users
/// still call those keys Q and W.
const PUNCTUATION_AMONG_OTHER_SCRIPTS: [(Key, char); 4] = [(Key::Q, ';'), (Key::Q, '/'), (Key::Q, ','), (Key::W, '\'')];

/// How the user's keyboard differs from a US one, as far as that is known. A *position* is named by
/// the [`Key`] that a US keyboard has there.
///
/// ```
/// use vecmorph::input::{Key, Layout};
///
/// let mut azerty = Layout::default();
/// azerty.learn(Key::W, 'z', None);
/// assert_eq!(azerty.label(Key::W), "Z");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Layout(BTreeMap<Key, Keycap>);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Keycap {
    /// With no modifier.
    types: char,
    means: Keys,
}

fn us_keys() -> impl Iterator<Item = (Key, char)> {
    US.into_iter().flat_map(|(first, characters)| Key::all().skip(first as usize).zip(characters.chars()))
}

fn us_character(key: Key) -> Option<char> {
    us_keys().find(|(known, _)| *known == key).map(|(_, character)| character)
}

fn key_named(character: char) -> Option<Key> {
    // Whoever is told to zoom with − and = reaches for +, which shares that key on a US keyboard.
    let character = if character == '+' { '=' } else { character.to_ascii_lowercase() };
    us_keys().find(|(_, known)| *known == character).map(|(key, _)| key)
}

/// Whether it lies past the Latin blocks of Unicode, leaving out general punctuation and symbols.
fn is_of_another_script(character: char) -> bool {
    matches!(character, '\u{370}'..'\u{1e00}' | '\u{2c80}'..)
}

impl Layout {
    /// What to call the key at `position` in a hint. Pressing the key of that name always counts as
    /// `position` in [`Input::by_position`](super::Input::by_position).
    pub fn label(&self, position: Key) -> Cow<'static, str> {
        let Some(us) = us_character(position) else { return position.name().into() };
        let bears_us_name = |keycap: &Keycap| {
            is_of_another_script(keycap.types) || us.is_ascii_alphanumeric() && keycap.means.has(position)
        };
        let character = self.0.get(&position).filter(|keycap| !bears_us_name(keycap)).map_or(us, |keycap| keycap.types);
        // The capital of ß is two letters.
        let capital = character.to_uppercase();
        if capital.len() == 1 { capital.to_string() } else { character.to_string() }.into()
    }

    /// Notes that the key at `position` types `plain` with no modifier, and that with the modifiers
    /// that are down it has just typed `modified`. Call it before the key is [set](super::Input::set).
    pub fn learn(&mut self, position: Key, plain: char, modified: Option<char>) {
        let Some(us) = us_character(position) else { return };
        let types = plain.to_lowercase().next().unwrap_or(plain);
        if self.0.get(&position).is_some_and(|known| known.types != types) {
            // The user has switched layouts.
            self.0.clear();
        }
        let keycap = Keycap { types, means: self.meaning(position, us, types, modified) };
        if keycap == (Keycap { types: us, means: Keys::of([position]) }) {
            self.0.remove(&position);
        } else {
            self.0.insert(position, keycap);
        }
    }

    fn meaning(&self, position: Key, us: char, plain: char, modified: Option<char>) -> Keys {
        let has_moved_letters = self.0.values().any(|keycap| keycap.types.is_ascii_alphabetic());
        let is_foreign = is_of_another_script(plain)
            || !has_moved_letters && PUNCTUATION_AMONG_OTHER_SCRIPTS.contains(&(position, plain));
        let named = key_named(plain);
        match modified.and_then(key_named).filter(|modified| Some(*modified) != named) {
            _ if is_foreign && us.is_ascii_alphabetic() => Keys::of([position]),
            // Such as AltGr+8 for a German [.
            Some(modified) => Keys::of([modified]),
            // A French digit needs Shift, but nobody holds that to choose a tool.
            None if us.is_ascii_digit() && !plain.is_ascii_alphanumeric() => {
                Keys::of(named.into_iter().chain([position]))
            }
            // The letter of this position is somewhere else.
            None if us.is_ascii_alphabetic() => Keys::of(named),
            None => Keys::of([named.unwrap_or(position)]),
        }
    }

    /// The keys that those at `positions` are named as.
    pub(super) fn names(&self, positions: Keys) -> Keys {
        let moved = self.0.iter().filter(|(position, _)| positions.has(**position));
        Keys(moved.fold(positions.0 & !self.known().0, |names, (_, keycap)| names | keycap.means.0))
    }

    /// `positions`, and each position of unknown label whose US name is that of a key among them.
    pub(super) fn with_stand_ins(&self, positions: Keys) -> Keys {
        Keys(positions.0 | self.names(positions).0 & !self.known().0)
    }

    fn known(&self) -> Keys {
        Keys::of(self.0.keys().copied())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::Input;

    /// The positions that type something, row by row, and what they type with no modifier.
    const POSITIONS: &str = "1234567890-= qwertyuiop[] asdfghjkl;' zxcvbnm,./";
    const FRENCH: &str = "&é\"'(-è_çà)= azertyuiop^$ qsdfghjklmù wxcvbn,;:!";
    const GERMAN: &str = "1234567890ß´ qwertzuiopü+ asdfghjklöä yxcvbnm,.-";
    const DVORAK: &str = "1234567890[] ',.pyfgcrl/= aoeuidhtns- ;qjkxbmwvz";
    const BEPO: &str = "\"«»()@+-/*=% bépoè^vdljzw auie,ctsrnm àyx.k'qghf";
    const RUSSIAN: &str = "1234567890-= йцукенгшщзхъ фывапролджэ ячсмитьбю.";
    const GREEK: &str = "1234567890-= ;ςερτυθιοπ[] ασδφγηξκλ´' ζχψωβνμ,./";
    const HEBREW: &str = "1234567890-= /'קראטוןםפ][ שדגכעיחלךף, זסבהנמצתץ.";

    fn keys(layout: &str) -> impl Iterator<Item = (Key, char)> {
        POSITIONS.chars().zip(layout.chars()).filter_map(|(us, plain)| Some((key_named(us)?, plain)))
    }

    fn press(mut input: Input, position: Key, plain: char, modified: char) -> Input {
        input.layout.learn(position, plain, Some(modified));
        input.set(position, true);
        input
    }

    fn known(layout: &str) -> Input {
        let mut input = Input::default();
        keys(layout).for_each(|(position, plain)| input.layout.learn(position, plain, None));
        input
    }

    #[test]
    fn each_letter_is_one_key_which_types_it_or_else_is_in_its_us_position() {
        let latin = [POSITIONS, FRENCH, GERMAN, DVORAK, BEPO].map(|layout| (layout, layout));
        for (layout, letters) in latin.into_iter().chain([RUSSIAN, GREEK, HEBREW].map(|layout| (layout, POSITIONS))) {
            for start in [Input::default(), known(layout)] {
                for ((position, plain), (_, letter)) in keys(layout).zip(keys(letters)) {
                    let input = press(start.clone(), position, plain, plain);
                    let pressed: String = ('a'..='z').filter(|name| input.pressed(key_named(*name).unwrap())).collect();
                    assert_eq!(pressed, letter.to_string().replace(|it: char| !it.is_ascii_lowercase(), ""), "{plain}");
                }
            }
        }
        assert_eq!(known(POSITIONS), Input::default());
    }

    #[test]
    fn a_label_names_a_key_that_works_however_little_is_known() {
        let mut random = fastrand::Rng::with_seed(1);
        for layout in [FRENCH, GERMAN, DVORAK, BEPO].repeat(5) {
            let (mut start, share) = (Input::default(), random.f32());
            keys(layout).filter(|_| random.f32() < share).for_each(|(at, plain)| start.layout.learn(at, plain, None));
            for (wanted, _) in keys(POSITIONS) {
                let label = start.layout.label(wanted).to_lowercase();
                for (position, plain) in keys(layout).filter(|(_, plain)| label == plain.to_string()) {
                    assert!(press(start.clone(), position, plain, plain).by_position().pressed(wanted), "{label}");
                }
            }
        }
        let labels =
            |layout| [Key::A, Key::W, Key::Digit6, Key::Minus].map(|at| known(layout).layout.label(at)).concat();
        assert_eq!([FRENCH, GERMAN, RUSSIAN, HEBREW].map(labels), ["QZ6)", "AW6ß", "AW6-", "AW6-"]);
    }

    #[test]
    fn digits_and_punctuation_are_found_with_or_without_modifiers() {
        for (position, plain, modified, wanted) in [
            (Key::Digit1, '&', '&', &[Key::Digit1][..]),
            (Key::Digit6, '-', '-', &[Key::Digit6, Key::Minus]),
            (Key::Digit6, '-', '6', &[Key::Digit6]),
            (Key::Comma, ';', '.', &[Key::Period]),
            (Key::Digit8, '8', '[', &[Key::BracketLeft]),
            (Key::BracketRight, '+', '+', &[Key::Equal]),
            (Key::Comma, ',', '<', &[Key::Comma]),
            (Key::Comma, 'б', 'б', &[Key::Comma]),
        ] {
            let input = press(Input::default(), position, plain, modified);
            assert_eq!(input.changes().map(|(key, _)| key).collect::<Vec<_>>(), wanted, "{modified}");
        }
    }

    #[test]
    fn a_switch_of_layouts_is_followed() {
        let input = press(known(FRENCH), Key::Q, 'q', 'q');
        assert!(input.pressed(Key::Q) && input.layout == Layout::default());
    }
}
