//! The work that every contestant is given: concave shapes, each instance at its own parameter.

use std::f32::consts::TAU;

use vecmorph::geom::{Affine2, Vec2, vec2};

pub const SIZE: [u32; 2] = [1280, 720];
pub const BORDER_PX: f32 = 1.5;
pub const MITER_LIMIT: f32 = 4.0;
pub const BACKGROUND: [u8; 4] = [16, 18, 32, 255];

/// A shape of radius 1.
pub struct Kind {
    /// Each vertex at the two anchors.
    pub contours: Vec<Vec<[Vec2; 2]>>,
    pub fill: [u8; 4],
    pub border: [u8; 4],
}

pub struct Member {
    pub kind: usize,
    pub transform: Affine2,
    phase: f32,
}

pub struct Swarm {
    pub kinds: Vec<Kind>,
    pub members: Vec<Member>,
}

impl Swarm {
    pub fn new(count: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        let kinds = [12, 16, 20, 24, 32, 40, 48, 64].into_iter().map(|vertices| {
            let mut lobed = |vertices: usize, radius: f32| {
                // Each anchor has its own lobes, and every vertex its own roughness.
                let lobes = [0; 2].map(|_| (random.usize(3..=(vertices / 3).clamp(3, 9)) as f32, random.f32() * TAU));
                let vertex = |index: usize| {
                    let angle = TAU * index as f32 / vertices as f32;
                    lobes.map(|(count, phase)| {
                        Vec2::from_angle(angle)
                            * radius
                            * (0.7 + 0.25 * (count * angle + phase).sin() + 0.05 * random.f32())
                    })
                };
                (0..vertices).map(vertex).collect::<Vec<_>>()
            };
            let contours = match vertices {
                40 => vec![lobed(30, 1.0), lobed(10, 0.35).into_iter().rev().collect()],
                _ => vec![lobed(vertices, 1.0)],
            };
            let [red, green, blue] = [0; 3].map(|_| random.u8(40..));
            Kind {
                contours,
                fill: [red, green, blue, 160],
                border: [red / 2 + 128, green / 2 + 128, blue / 2 + 128, 255],
            }
        });
        let kinds: Vec<_> = kinds.collect();
        let member = |index| {
            let position = vec2(random.f32() * SIZE[0] as f32, random.f32() * SIZE[1] as f32);
            let transform = Affine2::from_scale_angle_translation(
                Vec2::splat(10.0 + 10.0 * random.f32()),
                random.f32() * TAU,
                position,
            );
            Member { kind: index % kinds.len(), transform, phase: 2.0 * random.f32() }
        };
        Self { members: (0..count).map(member).collect(), kinds }
    }
}

impl Member {
    #[inline]
    pub fn parameter(&self, frame: u32) -> f32 {
        let phase = self.phase + (frame % 60) as f32 / 30.0;
        (if phase < 2.0 { phase - 1.0 } else { phase - 3.0 }).abs()
    }

    /// Its blended contours in pixels, for the peers that need a new path every frame.
    pub fn contours<'a>(
        &'a self,
        swarm: &'a Swarm,
        frame: u32,
    ) -> impl Iterator<Item = impl Iterator<Item = Vec2> + 'a> {
        let t = self.parameter(frame);
        swarm.kinds[self.kind].contours.iter().map(move |contour| {
            contour.iter().map(move |[from, to]| self.transform.transform_point2(from.lerp(*to, t)))
        })
    }
}
