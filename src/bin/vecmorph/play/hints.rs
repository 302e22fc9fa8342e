//! Teaches the game as it is played: each hint shows while it applies, until it has been acted on.
//! News of a setback or of a new foe comes first, on any level and as often as it happens.

use super::level::Level;
use super::world::{DT, Event, World};

const FADE_SECONDS: f32 = 0.35;
/// For a hint that no one act settles.
const READING_SECONDS: f32 = 7.0;
const NEWS_SECONDS: f32 = 5.0;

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
    LostPiece,
    LostMember,
    LostCollage,
    Harmless,
    Enemies,
    Boss,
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
            Gather => "Each piece makes your shots stronger. Follow the small arrows, and gather more",
            Hunt => "Follow the red arrow, and keep the boss under fire: it heals when left alone",
            LostPiece => "A shot knocked the piece off your ship. Fly back and pick it up",
            LostMember => "A piece was shot out of the collage. Carry it back, and shoot what did it",
            LostCollage => "The collage is gone, so your shots are harmless. Carry a piece to the centre",
            Harmless => "Your shots are harmless until a piece lies at the centre",
            Enemies => either(
                "Your collage plays, and powers your shots. Enemies are coming for it: Space fires",
                "Your collage plays, and powers your shots. Enemies are coming for it: the lower button fires",
            ),
            Boss => "The boss has come, and your shots can hurt it now. Follow the red arrow",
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
            Fire => is_armed && has_boss,
            Gather => is_armed && has_boss && carried.is_none() && !collage.is_complete(),
            Balance => has_boss && power.symmetry < 0.6 && carried.is_none() && collage.members().count() > 1,
            Hunt => world.seen_boss().is_some() && power.close + power.far > 1.2,
            Portal => world.portal.is_some(),
            Swing => level.ship.can_swing && is_armed,
            Homing => has_boss && level.reward.homing && collage.is_complete(),
            SecondShot => has_boss && level.reward.second_shot && collage.is_complete(),
            Compose => is_armed && !has_boss && world.portal.is_none(),
            LostPiece => carried.is_none(),
            LostCollage | Harmless => !is_armed,
            LostMember | Enemies | Boss => has_boss,
        }
    }

    fn news_of(event: &Event) -> Option<Self> {
        Some(match *event {
            Event::LostPiece => LostPiece,
            Event::LostMembers { are_all: true } => LostCollage,
            Event::LostMembers { are_all: false } => LostMember,
            Event::ShipFired { at: [0.0, 0.0], .. } => Harmless,
            Event::EnemiesCame => Enemies,
            Event::BossCame => Boss,
            _ => return None,
        })
    }

    fn is_acted_on(self, world: &World, shown_seconds: f32) -> bool {
        match self {
            Fly => world.ship.spot.at.length() > 20.0,
            Seek | PickUp => world.events.contains(&Event::PickedUp),
            Carry | Drop => world.events.contains(&Event::Dropped) && world.collage.members().next().is_some(),
            Fire => world.ship_shots.iter().any(|shot| shot.power() > 0.0),
            Portal => world.is_won,
            Gather => world.seen_boss().is_some() && shown_seconds > READING_SECONDS,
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
    /// With the seconds that it has left.
    news: Option<(Hint, f32)>,
}

impl Hints {
    pub fn follow(&mut self, world: &World, level: &Level, teaches_basics: bool) {
        let unlearnt =
            || BASICS.into_iter().filter(|_| teaches_basics).chain(EXTRAS).filter(|hint| !self.learnt.contains(hint));
        let shown_for = |hint| if self.shown == Some(hint) { self.shown_seconds } else { 0.0 };
        let learnt: Vec<_> = unlearnt().filter(|hint| hint.is_acted_on(world, shown_for(*hint))).collect();
        let fresh = world.events.iter().find_map(Hint::news_of).map(|hint| (hint, NEWS_SECONDS));
        let news = fresh.or(self.news).filter(|(hint, seconds)| *seconds > 0.0 && hint.applies(world, level));
        let lesson = unlearnt().find(|hint| hint.applies(world, level));
        let wanted = news.map(|(hint, _)| hint).or(lesson).filter(|_| world.fade > 0.7);
        // Nothing else can be done without a collage, so that news stays until there is one again.
        self.news = news.map(|(hint, seconds)| (hint, if hint == LostCollage { seconds } else { seconds - DT }));
        self.learnt.extend(learnt);
        self.shown_seconds += DT;
        self.opacity = (self.opacity + if wanted == self.shown { DT } else { -DT } / FADE_SECONDS).clamp(0.0, 1.0);
        if self.opacity == 0.0 || self.shown.is_none() {
            (self.shown, self.opacity, self.shown_seconds) = (wanted, 0.0, 0.0);
        }
    }
}
