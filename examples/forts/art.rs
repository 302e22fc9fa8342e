//! The game's shapes and sounds.

use include_dir::{Dir, include_dir};
use vecmorph::builtin::{SHAPES, SOUNDS};
use vecmorph::prelude::*;
use vecmorph::source::Embedded;

static OWN_SHAPES: Dir = include_dir!("$CARGO_MANIFEST_DIR/examples/forts/shapes");
static OWN_SOUNDS: Dir = include_dir!("$CARGO_MANIFEST_DIR/examples/forts/sounds");

pub const INK: Color = Color::hex(0xfff4e6);
pub const SIDES: [Color; 2] = [Color::hex(0x6fe3ff), Color::hex(0xff6b6b)];

pub fn shape(name: &str) -> Result<Morph> {
    Shape::parse(&Embedded::find(name, &[Embedded::new(&OWN_SHAPES, ".toml"), SHAPES])?).map(Morph::new)
}

pub fn sound(name: &str) -> Result<Sound> {
    Sound::parse(&Embedded::find(name, &[Embedded::new(&OWN_SOUNDS, ".toml"), SOUNDS])?)
}

/// Those that no Lua file names.
pub struct Art {
    pub sky: Morph,
    pub joint: Morph,
    pub deposit: Morph,
    pub fire: Morph,
    pub blast: Morph,
    pub shell: Morph,
    pub repair: Morph,
    pub scrap: Morph,
}

impl Art {
    pub fn new() -> Result<Self> {
        Ok(Self {
            sky: shape("sky")?,
            joint: shape("joint")?,
            deposit: shape("deposit")?,
            fire: shape("fire")?,
            blast: shape("blast")?,
            shell: shape("shell")?,
            repair: shape("repair")?,
            scrap: shape("scrap")?,
        })
    }
}
