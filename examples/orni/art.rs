//! The game's shapes, sounds and colours.

use vecmorph::builtin;
use vecmorph::prelude::*;

pub const INK: Color = Color::hex(0xeafff4);
pub const DIM: Color = Color::hex(0x7f9c96);
pub const PLAYERS: [Color; 2] = [Color::hex(0x5cf2ff), Color::hex(0xffc857)];

pub struct Art {
    pub ship: Morph,
    pub flame: Morph,
    pub pentagon: Morph,
    pub cruiser: Morph,
    pub logo: Morph,
    pub shot: Sound,
    pub explosion: Sound,
    pub engine: Sound,
    pub bell: Sound,
    pub drum: Sound,
    pub pad: Sound,
    pub warp: Sound,
}

impl Art {
    pub fn new() -> Result<Self> {
        Ok(Self {
            ship: Morph::from_toml(include_str!("shapes/ship.toml"))?,
            flame: Morph::from_toml(include_str!("shapes/flame.toml"))?,
            pentagon: Morph::from_toml(include_str!("shapes/pentagon.toml"))?,
            cruiser: Morph::from_toml(include_str!("shapes/cruiser.toml"))?,
            logo: Morph::from_toml(include_str!("shapes/logo.toml"))?,
            shot: builtin::sound("shot")?,
            explosion: builtin::sound("explosion")?,
            engine: builtin::sound("engine")?,
            bell: builtin::sound("bell")?,
            drum: builtin::sound("drum")?,
            pad: builtin::sound("pad")?,
            warp: builtin::sound("warp")?,
        })
    }
}
