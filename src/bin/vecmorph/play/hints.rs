//! Teaches the game as it is played: each hint shows while it applies, until it has been acted on.

use super::level::Level;
use super::world::{DT, Event, World};

const FADE_SECONDS: f32 = 0.35;
/// For a hint that no one act settles.
const READING_SECONDS: f32 = 7.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hint {
    Fly,
    Seek,
    PickUp,
    Carry,
    Drop,
    Fire,
    Balance,
    Gather,
    Hunt,
    Portal,
    Swing,
    Homing,
    SecondShot,
    Compose,
}

use Hint::*;

/// What a level adds is taught wherever it is first met. The rest is for the first level.
const EXTRAS: [Hint; 4] = [Homing, SecondShot, Swing, Compose];
const BASICS: [Hint; 10] = [Portal, Fly, Drop, Carry, PickUp, Seek, Fire, Balance, Hunt, Gather];

impl Hint {
    /// Its words for a keyboard or a gamepad.
    pub fn words(self, on_pad: bool) -> &'static str {
        let either = |keys, pad| if on_pad { pad } else { keys };
        match self {
            Fly => either(
                "↑ ↓ fly, ← → turn, and S and F slide sideways",
                "The left stick flies, and the right one slides sideways",
            ),
            Seek => "Follow a small arrow to a piece at the grid's edge",
            PickUp => either("D picks the piece up", "The left button picks the piece up"),
            Carry => "Carry it down the umbilical to the centre",
            Drop => either("D drops it into the collage", "The left button drops it into the collage"),
            Fire => either(
                "The collage is your music and your power. Space fires",
                "The collage is your music and your power. The lower button fires",
            ),
            Balance => "A lopsided collage weakens your shots. Spread the pieces round the centre",
            Gather => "Each piece makes your shots stronger. Gather more",
            Hunt => "Follow the red arrow, and keep the boss under fire: it heals when left alone",
            Portal => "Fly into the portal",
            Swing => either(
                "Hold A to swing round the centre on the umbilical",
                "Hold the left trigger to swing on the umbilical",
            ),
            Homing => "While the collage is complete, your shots seek their targets",
            SecondShot => "While the collage is complete, a second shot guards the umbilical",
            Compose => either(
                "Pieces play as the cursor crosses them. W saves the loop as a WAV file",
                "Pieces play as the cursor crosses them. The upper button saves the loop",
            ),
        }
    }

    fn applies(self, world: &World, level: &Level) -> bool {
        let (collage, power) = (&world.collage, world.collage.power);
        let carried = collage.carried().map(|piece| &collage.pieces[piece]);
        let (is_armed, has_boss) = (collage.members().any(|piece| !piece.is_carried()), world.boss.is_some());
        match self {
            Fly => true,
            Seek => !is_armed,
            PickUp => carried.is_none() && collage.within_reach(level, &world.ship).is_some(),
            Carry => carried.is_some(),
            Drop => carried.is_some_and(|piece| piece.is_member()),
            Fire | Gather => is_armed && has_boss,
            Balance => has_boss && power.symmetry < 0.6 && carried.is_none() && collage.members().count() > 1,
            Hunt => has_boss && power.close + power.far > 1.2,
            Portal => world.portal.is_some(),
            Swing => level.ship.can_swing && is_armed,
            Homing => has_boss && level.reward.homing && collage.is_complete(),
            SecondShot => has_boss && level.reward.second_shot && collage.is_complete(),
            Compose => is_armed && !has_boss && world.portal.is_none(),
        }
    }

    fn is_acted_on(self, world: &World, shown_seconds: f32) -> bool {
        match self {
            Fly => world.ship.spot.at.length() > 20.0,
            Seek | PickUp => world.events.contains(&Event::PickedUp),
            Carry | Drop => world.events.contains(&Event::Dropped) && world.collage.members().next().is_some(),
            Fire => shown_seconds > 0.0 && !world.ship_shots.is_empty(),
            Portal => world.is_won,
            _ => shown_seconds > READING_SECONDS,
        }
    }
}

#[derive(Default)]
pub struct Hints {
    learnt: Vec<Hint>,
    pub shown: Option<Hint>,
    pub opacity: f32,
    shown_seconds: f32,
}

impl Hints {
    pub fn follow(&mut self, world: &World, level: &Level, teaches_basics: bool) {
        let unlearnt =
            || BASICS.into_iter().filter(|_| teaches_basics).chain(EXTRAS).filter(|hint| !self.learnt.contains(hint));
        let shown_for = |hint| if self.shown == Some(hint) { self.shown_seconds } else { 0.0 };
        let learnt: Vec<_> = unlearnt().filter(|hint| hint.is_acted_on(world, shown_for(*hint))).collect();
        let wanted = unlearnt().find(|hint| world.fade > 0.7 && hint.applies(world, level));
        self.learnt.extend(learnt);
        self.shown_seconds += DT;
        self.opacity = (self.opacity + if wanted == self.shown { DT } else { -DT } / FADE_SECONDS).clamp(0.0, 1.0);
        if self.opacity == 0.0 || self.shown.is_none() {
            (self.shown, self.opacity, self.shown_seconds) = (wanted, 0.0, 0.0);
        }
    }
}
