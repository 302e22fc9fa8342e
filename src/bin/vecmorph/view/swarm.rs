//! Very many instances, each drifting and morphing at its own pace.

use std::cell::RefCell;

use vecmorph::prelude::*;

use super::gallery::Exhibit;

/// A crowd is of one shape, so several shapes take turns this often, or the last would hide the rest.
const ROUNDS: usize = 4;

pub struct Swarm {
    drifters: Vec<Drifter>,
    /// Made for the shapes that were last drawn.
    crowds: RefCell<Vec<Crowd>>,
}

struct Drifter {
    /// Both as shares of the frame.
    start: Vec2,
    velocity: Vec2,
    size: f32,
    phase: f32,
    heading: Vec2,
}

/// Rises from 0 to 1 and falls back as `phase` goes from 0 to 2, and so on.
pub fn back_and_forth(phase: f32) -> f32 {
    1.0 - (phase - 2.0 * (0.5 * phase).floor() - 1.0).abs()
}

impl Swarm {
    pub fn new(count: usize, random: &mut fastrand::Rng) -> Self {
        let drifter = |_| Drifter {
            start: vec2(random.f32(), random.f32()),
            velocity: (vec2(random.f32(), random.f32()) - 0.5) * 0.04,
            size: 1.0 + random.f32(),
            phase: 2.0 * random.f32(),
            heading: Vec2::from_angle(random.f32() * std::f32::consts::TAU),
        };
        Self { drifters: (0..count).map(drifter).collect(), crowds: RefCell::default() }
    }

    pub fn len(&self) -> usize {
        self.drifters.len()
    }

    /// `phase` moves every member's parameter, and `seconds` its position.
    pub fn draw(&self, scene: &mut Scene, exhibits: &[Exhibit], frame: Rect, phase: f32, seconds: f32) {
        let side = (frame.size().element_product() / self.len() as f32).sqrt().clamp(20.0, 100.0) * 0.7;
        let unit = Rect::centered(Vec2::ZERO, Vec2::splat(side));
        let (mut crowds, count) =
            (self.crowds.borrow_mut(), if exhibits.len() > 1 { ROUNDS * exhibits.len() } else { 1 });
        let share = |crowd: usize| &self.drifters[self.len() * crowd / count..self.len() * (crowd + 1) / count];
        if crowds.len() != count {
            let crowd =
                |index| Crowd::new(exhibits[0].pose.morph(), share(index).iter().map(|_| Member::at(Vec2::ZERO)));
            *crowds = (0..count).map(crowd).collect();
        }
        for (index, (crowd, exhibit)) in crowds.iter().zip(exhibits.iter().cycle()).enumerate() {
            let (morph, drifters) = (exhibit.pose.morph(), share(index));
            let fit = morph.view(true).fit(unit);
            crowd.update(.., |index, member| {
                let drifter = &drifters[index];
                let (share, axis) = (drifter.start + drifter.velocity * seconds, drifter.heading * drifter.size);
                let center = frame.min + frame.size() * vec2(back_and_forth(share.x), back_and_forth(share.y));
                (member.position, member.axis) = (center + axis.rotate(fit.translation), axis * fit.x_axis.x);
                member.parameter = back_and_forth(drifter.phase + phase);
            });
            exhibit.in_material(scene, |scene| _ = scene.crowd(&crowd.with_morph(morph)));
        }
    }
}
