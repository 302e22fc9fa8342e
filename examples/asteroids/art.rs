//! The game's shapes and sounds.

use vecmorph::builtin;
use vecmorph::prelude::*;

use crate::rules::Kind;

pub struct Art {
    ship: Morph,
    bullet: Morph,
    /// Each nested with the burst that it morphs into.
    rock: Morph,
    saucer: Morph,
    pub burst: Morph,
    pub flame: Morph,
    pub shot: Sound,
    pub explosion: Sound,
    pub engine: Sound,
    pub hum: Sound,
    pub fanfare: Sound,
}

impl Art {
    pub fn new() -> Result<Self> {
        let burst = Shape::from_toml(include_str!("shapes/burst.toml"))?;
        let bursting = |text| Morph::nest([Shape::from_toml(text)?, burst.clone()]);
        Ok(Self {
            ship: Morph::from_toml(include_str!("shapes/ship.toml"))?,
            bullet: Morph::from_toml(include_str!("shapes/bullet.toml"))?,
            flame: Morph::from_toml(include_str!("shapes/flame.toml"))?,
            rock: bursting(include_str!("shapes/rock.toml"))?,
            saucer: bursting(include_str!("shapes/saucer.toml"))?,
            burst: burst.into(),
            shot: builtin::sound("shot")?,
            explosion: builtin::sound("explosion")?,
            engine: builtin::sound("engine")?,
            hum: builtin::sound("vowel")?,
            fanfare: builtin::sound("pickup")?,
        })
    }

    pub fn shape(&self, kind: Kind) -> &Morph {
        match kind {
            Kind::Ship => &self.ship,
            Kind::Bullet | Kind::SaucerBullet => &self.bullet,
            Kind::Rock(_) => &self.rock,
            Kind::Saucer => &self.saucer,
        }
    }
}
