//! What is raced. Every shape is fitted to a radius of about 1.

use std::f32::consts::TAU;
use std::ops::Range;
use std::path::Path;

use fastrand::Rng;
use vecmorph::Error;
use vecmorph::prelude::*;
use vecmorph::shape::Paint;
use vecmorph::source::extension;

use super::cast::Cast;
use super::swarm::{Kind, MITER_LIMIT, Member, SIZE, Swarm};

const BORDER_PX: f32 = 1.5;
const ICON_PAIRS: usize = 32;
/// Enough for the peers' pictures to follow parts that turn.
const ICON_STRETCHES: u8 = 16;

fn scatter(name: &str, count: usize, kinds: Vec<Kind>, radii: Range<f32>, mut random: Rng) -> Swarm {
    let member = |index| {
        let position = vec2(random.f32() * SIZE[0] as f32, random.f32() * SIZE[1] as f32);
        let radius = Vec2::splat(radii.start + (radii.end - radii.start) * random.f32());
        let transform = Affine2::from_scale_angle_translation(radius, random.f32() * TAU, position);
        Member { kind: index % kinds.len().max(1), transform, phase: 2.0 * random.f32() }
    };
    Swarm { name: format!("{name}-{count}"), members: (0..count).map(member).collect(), kinds, cast: None }
}

/// A translucent fill with a border. Each vertex is given at the two anchors.
fn polygon(contours: &[Vec<[Vec2; 2]>], random: &mut Rng) -> Kind {
    Kind::new(bordered(contours, BORDER_PX, random))
}

fn bordered(contours: &[Vec<[Vec2; 2]>], width_px: f32, random: &mut Rng) -> Morph {
    let [red, green, blue] = [0; 3].map(|_| random.u8(40..));
    let [fill, border] = [
        [red, green, blue, 160],
        [red / 2 + 128, green / 2 + 128, blue / 2 + 128, if width_px > 0.0 { 255 } else { 0 }],
    ]
    .map(Color::from);
    let point = |anchor: usize| {
        let contour = |contour: &Vec<[Vec2; 2]>| {
            format!("M{}Z", contour.iter().map(|at| format!("{} {} ", at[anchor].x, at[anchor].y)).collect::<String>())
        };
        let path: String = contours.iter().map(contour).collect();
        format!(
            "[[point]]\nat = {anchor}\npath = '{path}'\nfill = '{fill}'\nborder = '{border}'\nborder_width = {width_px}\nmiter_limit = {MITER_LIMIT}\n"
        )
    };
    Morph::from_toml(&format!("pairing = 'index'\n{}{}", point(0), point(1))).expect("the shape is valid")
}

fn concave_kinds(random: &mut Rng) -> Vec<Kind> {
    let kind = |vertices| {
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
        polygon(&contours, random)
    };
    [12, 16, 20, 24, 32, 40, 48, 64].map(kind).into()
}

pub fn swarm(count: usize) -> Swarm {
    let mut random = Rng::with_seed(1);
    scatter("swarm", count, concave_kinds(&mut random), 10.0..20.0, random)
}

/// The first of those shapes alone.
pub fn crowd(count: usize) -> Swarm {
    let mut random = Rng::with_seed(1);
    let kinds = concave_kinds(&mut random).into_iter().take(1).collect();
    scatter("crowd", count, kinds, 4.0..12.0, random)
}

/// Outlines of 200 vertices, which every contestant is given anew in each frame, as a sketch would give them.
pub fn sketches() -> [Swarm; 2] {
    ["sketch", "sketch-fills"].map(|name| {
        let mut random = Rng::with_seed(7);
        let kind = |_| {
            let waves =
                [0; 2].map(|_| [3..6, 7..12, 17..30].map(|lobes| (random.u8(lobes) as f32, random.f32() * TAU)));
            let vertex = |index: u8| {
                let angle = TAU * f32::from(index) / 200.0;
                let radius = |waves: [(f32, f32); 3]| {
                    0.7 + waves.iter().map(|(lobes, phase)| 0.7 / lobes * (lobes * angle + phase).sin()).sum::<f32>()
                };
                // The twist gives it overhangs, so that no point sees all of it.
                waves.map(|waves| Vec2::from_angle(angle + 0.8 * radius(waves)) * radius(waves))
            };
            Kind::new(bordered(
                &[(0..200).map(vertex).collect()],
                if name == "sketch" { BORDER_PX } else { 0.0 },
                &mut random,
            ))
        };
        scatter(name, 100, (0..16).map(kind).collect(), 40.0..120.0, random)
    })
}

/// Shapes that each cover most of the picture.
pub fn screens() -> Swarm {
    let mut random = Rng::with_seed(2);
    let mut swarm = scatter("screens", 10, concave_kinds(&mut random), 800.0..1000.0, random);
    let middle = vec2(SIZE[0] as f32, SIZE[1] as f32) / 2.0;
    swarm
        .members
        .iter_mut()
        .for_each(|member| member.transform.translation = middle.lerp(member.transform.translation, 0.2));
    swarm
}

/// Outlines that go round two or three times, and so cross themselves in ever new places.
pub fn knots() -> Swarm {
    let mut random = Rng::with_seed(3);
    let kind = |(vertices, turns): (u8, f32)| {
        let vertex = |index: u8| {
            let angle = TAU * turns * f32::from(index) / f32::from(vertices);
            [0; 2].map(|_| Vec2::from_angle(angle + 0.4 * random.f32()) * (0.5 + 0.5 * random.f32()))
        };
        polygon(&[(0..vertices).map(vertex).collect()], &mut random)
    };
    let kinds = [(5, 2.0), (7, 3.0), (9, 2.0), (11, 3.0), (15, 2.0), (17, 3.0), (21, 2.0), (25, 3.0)].map(kind).into();
    scatter("knots", 1000, kinds, 20.0..40.0, random)
}

/// The mascot, upright. Each has its own value of every parameter, and a new one in every frame.
pub fn rigs() -> Result<Swarm> {
    let (mascot, mut random) = (Morph::new(vecmorph::builtin::shape("mascot")?), Rng::with_seed(6));
    let cast = Some(Cast::new(&mascot, 1000, &mut random));
    let mut swarm = Swarm { cast, ..scatter("rigs", 1000, Vec::new(), 20.0..40.0, random) };
    for Member { transform, .. } in &mut swarm.members {
        let size = Vec2::splat(2.0 * transform.matrix2.x_axis.length());
        *transform = mascot.view(false).fit(Rect::centered(transform.translation, size));
    }
    Ok(swarm)
}

/// Random pairs of the SVG files in `folder` that have only solid fills, of three colours or more.
/// The peers are given flat lists of parts, so files with groups are passed over.
pub fn icons(folder: &Path) -> Result<Swarm> {
    let entries = std::fs::read_dir(folder).map_err(|cause| Error::Read(folder.into(), cause))?;
    let mut paths: Vec<_> =
        entries.flatten().map(|entry| entry.path()).filter(|path| extension(path) == "svg").collect();
    let mut random = Rng::with_seed(4);
    paths.sort();
    random.shuffle(&mut paths);
    let suits = |shape: &Shape| {
        let styles = shape.figures().flat_map(|figure| &figure.parts).map(|part| &part.style);
        let fills = styles.map(|style| match (&style.fill, &style.border) {
            (Some(Paint::Solid(color)), None) => Some(color.to_bytes()),
            _ => None,
        });
        let colors = fills.collect::<Option<std::collections::HashSet<_>>>();
        shape.groups.is_empty() && colors.is_some_and(|colors| colors.len() >= 3)
    };
    let shapes: Vec<_> = paths.iter().flat_map(Shape::load).filter(suits).take(2 * ICON_PAIRS).collect();
    let kinds =
        shapes.chunks_exact(2).map(|pair| Ok(Kind::in_stretches(Shape::join(pair.into())?.into(), ICON_STRETCHES)));
    fitted("icons", kinds.collect::<Result<_>>()?, 20.0..40.0, random)
}

/// The enemy of one of Transcend's levels, blended from close to far and into its explosion.
pub fn enemies(level: &Path) -> Result<Swarm> {
    let names = vecmorph::source::Source::read(level.join("enemy"))?.text;
    let morph =
        Morph::nest(names.split_whitespace().map(|name| Shape::load(level.join(name))).collect::<Result<Vec<_>>>()?)?;
    let kinds = (0..8u8).map(|index| Kind::nested(morph.clone(), (f32::from(index) + 0.5) / 8.0));
    fitted("enemies", kinds.collect(), 30.0..50.0, Rng::with_seed(5))
}

fn fitted(name: &str, kinds: Vec<Kind>, radii: Range<f32>, random: Rng) -> Result<Swarm> {
    if kinds.is_empty() {
        return Err(Error::Refused(format!("there are too few {name} in that folder")));
    }
    let mut swarm = scatter(name, 1000, kinds, radii, random);
    for member in &mut swarm.members {
        member.transform *= swarm.kinds[member.kind].morph.view(false).fit(Rect::new(-1.0, -1.0, 2.0, 2.0));
    }
    Ok(swarm)
}
