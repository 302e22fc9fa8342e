//! The pieces: carrying them, which of them make up the collage, and the power that gives.

use std::f32::consts::TAU;

use vecmorph::fastrand::Rng;
use vecmorph::prelude::*;

use super::ship::Ship;
use super::{DT, Event, Spot};
use crate::play::level::Level;

/// Between the grid's lines, on whose crossings pieces are dropped.
pub const CELL: f32 = 10.0;
const LIFT_SECONDS: f32 = 0.2;
const GLIDE_ACCELERATION: f32 = 1200.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Power {
    pub close: f32,
    pub far: f32,
    pub symmetry: f32,
}

impl Default for Power {
    fn default() -> Self {
        Self { close: 0.0, far: 0.0, symmetry: 1.0 }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Motion {
    #[default]
    Loose,
    /// To the ship, at this speed.
    Rising(f32),
    Riding,
    /// To a crossing, at this speed.
    Landing(Vec2, f32),
}

#[derive(Clone, Default)]
pub struct Piece {
    pub spot: Spot,
    /// From 0 to 1. It decides the piece's looks, its gains and its part.
    pub identity: f32,
    /// The member that it hangs on, or the origin; `None` if it is not in the collage.
    pub link: Option<Vec2>,
    /// Away from the origin.
    pub knock_speed: f32,
    /// How fast shots are adding to that.
    pub knock_rate: f32,
    /// Rises to 1 while it is carried, and falls back after.
    pub lift: f32,
    is_animated: bool,
    motion: Motion,
}

#[derive(Clone, Default)]
pub struct Collage {
    pub pieces: Vec<Piece>,
    pub power: Power,
    /// Through the animation's round trip, from 0 to 1.
    phase: f32,
}

/// A random point on a random side.
pub fn on_edge(area: Rect, random: &mut Rng) -> Vec2 {
    let side = random.usize(..4);
    area.corners()[side].lerp(area.corners()[(side + 1) % 4], random.f32())
}

/// Where a piece lands if it is dropped `at`.
pub fn nearest_crossing(level: &Level, at: Vec2) -> Vec2 {
    let last = (level.field.max / CELL).floor();
    (at / CELL).round().clamp(-last, last) * CELL
}

impl Piece {
    pub fn is_member(&self) -> bool {
        self.link.is_some()
    }

    pub fn is_carried(&self) -> bool {
        matches!(self.motion, Motion::Rising(_) | Motion::Riding)
    }

    fn travel(&mut self, level: &Level, ship: &Ship) {
        let knock_rate = std::mem::take(&mut self.knock_rate);
        if self.is_carried() && (ship.knock_speed > 0.0 || knock_rate > level.pieces.friction) {
            self.motion = Motion::Loose;
        }
        self.lift = (self.lift + if self.is_carried() { DT } else { -DT } / LIFT_SECONDS).clamp(0.0, 1.0);
        self.knock_speed = (self.knock_speed + (knock_rate - level.pieces.friction) * DT).max(0.0);
        let at = &mut self.spot.at;
        let mut glide = |to: Vec2, speed: f32| {
            let speed = speed + GLIDE_ACCELERATION * DT;
            *at = at.move_towards(to, speed * DT);
            (*at != to).then_some(speed)
        };
        self.motion = match self.motion {
            Motion::Rising(speed) => glide(ship.spot.at, speed).map_or(Motion::Riding, Motion::Rising),
            Motion::Landing(to, speed) => glide(to, speed).map_or(Motion::Loose, |speed| Motion::Landing(to, speed)),
            Motion::Riding => {
                *at = ship.spot.at;
                Motion::Riding
            }
            Motion::Loose => {
                *at = (*at + at.normalize_or(Vec2::NEG_Y) * self.knock_speed * DT)
                    .clamp(level.field.min, level.field.max);
                Motion::Loose
            }
        };
    }
}

impl Collage {
    pub fn fit(&mut self, level: &Level, random: &mut Rng) {
        self.pieces.resize_with(level.pieces.count, || Piece {
            spot: Spot::new(on_edge(level.field, random), random.f32() * TAU),
            identity: random.f32(),
            ..Piece::default()
        });
    }

    pub fn members(&self) -> impl Iterator<Item = &Piece> + Clone {
        self.pieces.iter().filter(|piece| piece.is_member())
    }

    /// How many members lie on the grid.
    pub fn placed(&self) -> usize {
        self.members().filter(|piece| piece.motion == Motion::Loose).count()
    }

    pub fn is_complete(&self) -> bool {
        self.pieces.iter().all(Piece::is_member)
    }

    pub fn carried(&self) -> Option<usize> {
        self.pieces.iter().position(Piece::is_carried)
    }

    /// How far a piece is from its first shape to its second.
    pub fn weight(&self, piece: usize) -> f32 {
        if self.pieces[piece].is_animated { 1.0 - (2.0 * self.phase - 1.0).abs() } else { 0.0 }
    }

    fn parameter(&self, piece: usize) -> Parameter {
        let identity = self.pieces[piece].identity;
        Parameter::at(identity).toward(identity, self.weight(piece))
    }

    pub fn body<'a>(&self, level: &'a Level, piece: usize) -> Body<'a> {
        self.pieces[piece].spot.body(&level.pieces.art, self.parameter(piece))
    }

    /// The piece that the ship would pick up.
    pub fn within_reach(&self, level: &Level, ship: &Ship) -> Option<usize> {
        let gap =
            |piece: usize| self.pieces[piece].spot.at.distance(ship.spot.at) - self.body(level, piece).radii().end();
        let (piece, gap) =
            (0..self.pieces.len()).map(|piece| (piece, gap(piece))).min_by(|a, b| a.1.total_cmp(&b.1))?;
        (gap <= 2.0 * ship.radius(level)).then_some(piece)
    }

    pub fn pick_up_or_drop(&mut self, level: &Level, ship: &Ship) -> Option<Event> {
        if let Some(piece) = self.carried() {
            self.pieces[piece].motion = Motion::Landing(nearest_crossing(level, ship.spot.at), 0.0);
            return Some(Event::Dropped);
        }
        let piece = self.within_reach(level, ship)?;
        self.pieces[piece].motion = Motion::Rising(0.0);
        Some(Event::PickedUp)
    }

    /// Gives what shots have cost the player, if anything.
    pub fn step(&mut self, level: &Level, ship: &Ship) -> Option<Event> {
        let (was_carrying, placed) = (self.carried().is_some(), self.placed());
        let is_struck = self.members().any(|piece| piece.knock_speed > 0.0);
        for index in 0..self.pieces.len() {
            let parameter = self.parameter(index);
            let piece = &mut self.pieces[index];
            piece.spot.settle();
            piece.spot.spin(&level.pieces.art, parameter);
            piece.travel(level, ship);
        }
        self.link(level.pieces.link_distance);
        self.power = self.weigh(level);

        self.phase += DT / level.pieces.animation_seconds;
        if self.phase >= 1.0 || !self.pieces.iter().any(|piece| piece.is_animated) {
            self.phase = 0.0;
            self.pieces.iter_mut().for_each(|piece| piece.is_animated = piece.is_member());
        }
        match self.placed() {
            left if is_struck && left < placed => Some(Event::LostMembers { are_all: left == 0 }),
            _ => (was_carrying && self.carried().is_none()).then_some(Event::LostPiece),
        }
    }

    fn link(&mut self, distance: f32) {
        self.pieces.iter_mut().for_each(|piece| piece.link = None);
        let mut reached = std::collections::VecDeque::from([Vec2::ZERO]);
        while let Some(from) = reached.pop_front() {
            for piece in self.pieces.iter_mut().filter(|piece| !piece.is_member()) {
                if piece.spot.at.distance(from) <= distance {
                    piece.link = Some(from);
                    reached.push_back(piece.spot.at);
                }
            }
        }
    }

    fn weigh(&self, level: &Level) -> Power {
        let gain = |piece: &Piece| {
            let (from, to, weight) = level.pieces.gains.neighbours(piece.identity);
            from.lerp(*to, weight)
        };
        let gains = self.members().map(gain).sum::<Vec2>().min(Vec2::ONE);
        let mean = self.members().map(|piece| piece.spot.at).sum::<Vec2>() / self.members().count().max(1) as f32;
        Power { close: gains.x, far: gains.y, symmetry: 0.25 + 0.75 * (-0.05 * mean.length()).exp() }
    }
}
