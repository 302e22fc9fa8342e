//! Asks X11 for the keyboard's layout, so that labels are right before any key is pressed.

use std::error::Error;

use winit::keyboard::PhysicalKey;
use winit::platform::scancode::PhysicalKeyExtScancode;
use x11rb::protocol::xkb::{self, ConnectionExt as _};
use x11rb::protocol::xproto::ConnectionExt as _;

use crate::input::{Key, Layout};

/// X's key codes are Linux's plus this.
const FIRST_CODE: u8 = 8;
/// The keys that type something all come within this many.
const CODES: u8 = 56;

pub fn layout() -> Result<Layout, Box<dyn Error>> {
    let (server, _) = x11rb::connect(None)?;
    server.xkb_use_extension(1, 0)?.reply()?;
    let group = u8::from(server.xkb_get_state(xkb::ID::USE_CORE_KBD.into())?.reply()?.group);
    if group > 1 {
        return Err("only the first two of a user's layouts have a fixed place in the core mapping".into());
    }
    let mapping = server.get_keyboard_mapping(FIRST_CODE, CODES)?.reply()?;
    let mut layout = Layout::default();
    // From the bottom row up, since the letters decide what punctuation on the top row means.
    for (scancode, symbols) in mapping.keysyms.chunks(mapping.keysyms_per_keycode.max(1).into()).enumerate().rev() {
        if let PhysicalKey::Code(code) = PhysicalKey::from_scancode(scancode as u32)
            && let Some(position) = Key::from_code(code)
            && let Some(symbol) = symbols.get(2 * usize::from(group))
            && let Some(plain) = xkeysym::Keysym::new(*symbol).key_char()
        {
            layout.learn(position, plain, None);
        }
    }
    Ok(layout)
}
