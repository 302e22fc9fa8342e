//! Very many instances, each drifting and morphing at its own pace.

use vecmorph::prelude::*;

use super::gallery::Exhibit;

pub struct Swarm(Vec<Member>);

struct Member {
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
        let member = |_| Member {
            start: vec2(random.f32(), random.f32()),
            velocity: (vec2(random.f32(), random.f32()) - 0.5) * 0.04,
            size: 1.0 + random.f32(),
            phase: 2.0 * random.f32(),
            heading: Vec2::from_angle(random.f32() * std::f32::consts::TAU),
        };
        Self((0..count).map(member).collect())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// `phase` moves every member's parameter, and `seconds` its position.
    pub fn draw(&self, scene: &mut Scene, exhibits: &[Exhibit], frame: Rect, phase: f32, seconds: f32) {
        let side = (frame.size().element_product() / self.0.len() as f32).sqrt().clamp(20.0, 100.0) * 0.7;
        let unit = Rect::centered(Vec2::ZERO, Vec2::splat(side));
        let kinds: smallvec::SmallVec<[_; 16]> = exhibits
            .iter()
            .map(|exhibit| exhibit.morph.get())
            .map(|morph| (morph.view(true).fit(unit), morph))
            .collect();
        for (member, (fit, morph)) in self.0.iter().zip(kinds.iter().cycle()) {
            let share = member.start + member.velocity * seconds;
            let position = frame.min + frame.size() * vec2(back_and_forth(share.x), back_and_forth(share.y));
            let axis = member.heading * member.size;
            scene
                .draw(morph)
                .transform(Affine2::from_cols(axis, axis.perp(), position) * *fit)
                .morph(back_and_forth(member.phase + phase));
        }
    }
}
