//! Feeds a window's key events into an [`Input`].

use winit::event::KeyEvent;
use winit::keyboard::{Key as Logical, KeyLocation, ModifiersState, NamedKey, PhysicalKey};

use crate::input::{Input, Key};

/// Gives the key that went down, if one did.
pub fn feed(input: &mut Input, event: &KeyEvent, modifiers: ModifiersState) -> Option<Key> {
    let is_down = event.state.is_pressed();
    // Ctrl+Z comes with the text "z". Windows takes Ctrl+Alt for AltGr, which does type.
    let is_shortcut = modifiers.super_key() || modifiers.control_key() && !modifiers.alt_key();
    let text = event.text.iter().filter(|_| is_down && !is_shortcut);
    input.text.extend(text.flat_map(|text| text.chars()).filter(|character| !character.is_control()));

    #[cfg(not(on_page))]
    let plain = winit::platform::modifier_supplement::KeyEventExtModifierSupplement::key_without_modifiers(event);
    // A browser does not say what a key types without its modifiers.
    #[cfg(on_page)]
    let plain = match &event.logical_key {
        Logical::Character(_) if !modifiers.is_empty() => Logical::Dead(None),
        Logical::Character(text) => Logical::Character(text.to_lowercase().into()),
        named => named.clone(),
    };
    let position = position(event, &plain).filter(|_| !event.repeat)?;
    if let Some(plain) = character(&plain).filter(|_| is_down) {
        input.layout.learn(position, plain, character(&event.logical_key));
    }
    input.set(position, is_down);
    is_down.then_some(position)
}

fn character(key: &Logical) -> Option<char> {
    match key {
        Logical::Character(text) => text.chars().next(),
        _ => None,
    }
}

/// Keys that people move, as to where Caps Lock is, count as being in their usual position.
fn position(event: &KeyEvent, plain: &Logical) -> Option<Key> {
    match (plain, event.physical_key) {
        (Logical::Named(NamedKey::Escape), _) => Some(Key::Escape),
        (Logical::Named(NamedKey::Backspace), _) => Some(Key::Backspace),
        (Logical::Named(NamedKey::Enter), _) => Some(Key::Enter),
        (Logical::Named(NamedKey::Control), _) if event.location != KeyLocation::Right => Some(Key::ControlLeft),
        (_, PhysicalKey::Code(code)) => Key::from_code(code),
        (_, PhysicalKey::Unidentified(_)) => None,
    }
}
