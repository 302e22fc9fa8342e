//! Poses of the mascot. vecmorph works each out in every frame. The peers have no rigs, so they are given
//! finished paths, which they only have to place.

use fastrand::Rng;
use vecmorph::display::{DisplayList, Span, Step};
use vecmorph::prelude::*;
use vecmorph::shape::{Paint, Part};

use super::swarm::{Clip, Mark, Piece};

/// Poses are traced in the middle of a picture of this size, at their own scale.
const STAGE_PX: u32 = 1024;

enum Cue {
    Draw(Box<(Piece, Part)>, Clip),
    EndClip,
}

pub struct Cast {
    poses: Vec<(Pose, Vec<Cue>)>,
}

impl Cast {
    /// `count` poses, with every parameter at random.
    pub fn new(morph: &Morph, count: usize, random: &mut Rng) -> Self {
        let (mut scene, mut list) = (Scene::new(), DisplayList::new([STAGE_PX; 2]));
        let pose = |_| {
            let (mut pose, mut cues) = (Pose::new(morph), Vec::new());
            (0..pose.values().len()).for_each(|index| pose.jump(index, random.f32()).expect("it has that many"));
            scene.clear();
            scene.draw(&pose).at(Vec2::splat(0.5 * STAGE_PX as f32));
            scene.resolve(&mut list);
            trace(&list, list.span(0..list.draws.len()), Clip::None, &mut cues);
            (pose, cues)
        };
        Self { poses: (0..count).map(pose).collect() }
    }

    fn at(&self, member: usize, frame: u32) -> &(Pose, Vec<Cue>) {
        &self.poses[(member + (frame % super::swarm::PERIOD) as usize) % self.poses.len()]
    }

    pub fn pose(&self, member: usize, frame: u32) -> &Pose {
        &self.at(member, frame).0
    }

    pub fn marks(
        &self,
        member: usize,
        frame: u32,
        transform: Affine2,
        points: &mut Vec<Vec2>,
        draw: &mut impl FnMut(&Mark),
    ) {
        for cue in &self.at(member, frame).1 {
            let Cue::Draw(own, clip) = cue else {
                draw(&Mark { clip: Clip::End, ..Mark::default() });
                continue;
            };
            let (piece, style) = (&own.0, &own.1.style);
            points.clear();
            points.extend(piece.points.iter().map(|keys| transform.transform_point2(keys[0])));
            let shown = |color: Color| Some(color.to_bytes()).filter(|color| color[3] > 0 && *clip == Clip::None);
            draw(&Mark {
                verbs: &piece.verbs,
                points,
                fill: shown(piece.fill[0]).zip(Some(style.fill_rule)),
                gradient: style.fill.as_ref().and_then(Paint::gradient).zip(Some(transform)),
                border: shown(piece.border[0]).zip(Some(style.stroke.width * transform.matrix2.x_axis.length())),
                is_round: true,
                clip: *clip,
                ..Mark::default()
            });
        }
    }
}

fn trace(list: &DisplayList, span: Span, clip: Clip, cues: &mut Vec<Cue>) {
    for step in span {
        match step {
            Step::Draws(draws) => {
                cues.extend(list.draws[draws].iter().map(|draw| {
                    let mut part = list.part(draw);
                    part.transform(Affine2::from_translation(Vec2::splat(-0.5 * STAGE_PX as f32)) * draw.transform());
                    let mut piece = Piece::new([&part; 3]);
                    // For the peers that are spared gradients.
                    let middle =
                        part.style.fill.as_ref().and_then(Paint::gradient).map_or(Color::WHITE, |own| {
                            own.color_at(part.bounds().center().lerp(part.bounds().max, 0.25))
                        });
                    (piece.fill[0], piece.border[0]) = (Color::from(draw.fill) * middle, draw.border.into());
                    Cue::Draw(Box::new((piece, part)), clip)
                }))
            }
            Step::Layer { layer, content, matte } => {
                assert!(!layer.is_isolated && matte.draws.len() == 1, "the race knows only clips of one path");
                trace(list, matte, Clip::Start, cues);
                trace(list, content, Clip::None, cues);
                cues.push(Cue::EndClip);
            }
        }
    }
}
