//! What a level is, whether it came from a TOML file or a classic folder.
//!
//! Distances are in the world's units, times in seconds and angles in radians.

pub mod classic;
mod settings;
pub mod toml;

use vecmorph::keyframes::Keyframes;
use vecmorph::prelude::*;
use vecmorph::sound::Echo;
use vecmorph::sound::music::Score;

#[derive(Clone)]
pub struct Level {
    pub name: String,
    /// The grid, which is centred on the origin.
    pub field: Rect,
    pub look: Look,
    pub ship: ShipRules,
    pub pieces: PieceRules,
    pub enemies: EnemyRules,
    pub boss: BossRules,
    pub portal: PortalRules,
    pub reward: Reward,
    pub score: Score,
    pub echoes: Vec<Echo>,
    /// How many effects sound at once.
    pub voices: usize,
}

#[derive(Clone)]
pub struct Art {
    pub morph: Morph,
    pub scale: f32,
}

#[derive(Clone)]
pub struct Look {
    pub background: Color,
    /// Under the grid. Its parameter is the share of pieces that are in the collage.
    pub backdrop: Option<Art>,
    /// Far from the boss, and near it.
    pub grid: [Color; 2],
    pub grid_width_px: f32,
    /// Weak, and strong.
    pub umbilical: [Color; 2],
    pub glow: f32,
}

#[derive(Clone)]
pub struct Gun {
    pub art: Art,
    pub sound: Option<Sound>,
    pub range: f32,
    pub speed: f32,
}

/// How fast a hostile shot of power 1 speeds up what it touches.
#[derive(Clone, Copy)]
pub struct Knock {
    pub ship: f32,
    pub piece: f32,
}

#[derive(Clone)]
pub struct Explosion {
    pub scale: f32,
    pub sound: Option<Sound>,
    /// It then fades for as long again.
    pub seconds: f32,
}

#[derive(Clone)]
pub struct ShipRules {
    pub art: Art,
    pub max_speed: f32,
    pub acceleration: f32,
    pub friction: f32,
    /// At first, and at most.
    pub turn_rate: [f32; 2],
    pub turn_acceleration: f32,
    pub can_swing: bool,
    pub gun: Gun,
    pub most_shots: usize,
}

#[derive(Clone)]
pub struct PieceRules {
    pub art: Art,
    pub sound: Option<Sound>,
    pub count: usize,
    pub link_distance: f32,
    pub friction: f32,
    pub animation_seconds: f32,
    /// What a member adds to the close and the far power, by its identity.
    pub gains: Keyframes<Vec2>,
}

#[derive(Clone)]
pub struct EnemyRules {
    pub art: Art,
    /// None comes until so many pieces have been placed in the collage.
    pub waits_for: usize,
    pub count: usize,
    pub speed: f32,
    pub shots_per_second: f32,
    pub gun: Gun,
    pub knock: Knock,
    pub explosion: Explosion,
}

/// Its pairs are for when it is calm, and when it is angry.
#[derive(Clone)]
pub struct BossRules {
    pub art: Art,
    /// As for enemies.
    pub waits_for: usize,
    pub health: f32,
    pub recovery: f32,
    pub anger_seconds: f32,
    pub speed: [f32; 2],
    pub shots_per_second: [f32; 2],
    pub gun: Gun,
    pub knock: Knock,
    pub explosion: Explosion,
    pub spark: Art,
    pub spark_seconds: f32,
}

#[derive(Clone)]
pub struct PortalRules {
    pub art: Art,
    pub sound: Option<Sound>,
    pub fade_seconds: f32,
}

/// What each shot gains while every piece is in the collage.
#[derive(Clone, Copy)]
pub struct Reward {
    pub homing: bool,
    pub second_shot: bool,
}
