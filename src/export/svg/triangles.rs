//! The fill of a `triangles` part. SVG has no colours per vertex, so those become small flat tiles.

use glam::Vec3;

use super::element::Element;
use super::recording::Snapshot;
use crate::color::Color;
use crate::display::trace::{Corner, Facet};
use crate::display::{Draw, Geometry, Track};
use crate::geom::{Contour, Vec2};
use crate::shape::Paint;

/// The tiles of a still, and of each and of all the snapshots of an animation, unless it has more triangles.
const STILL_TILES: usize = 10_000;
const SNAPSHOT_TILES: usize = 700;
const ANIMATION_TILES: usize = 400_000;

pub fn is_shaded(track: &Track) -> bool {
    track.mesh().is_some() && track.first().style.fill == Some(Paint::PerVertex)
}

/// How many steps each side of a shaded triangle is cut into.
pub fn steps(snapshots: &[Snapshot]) -> usize {
    let triangles = |Snapshot { list, .. }: &Snapshot| -> usize {
        let count = |draw| match list.geometry(draw) {
            Geometry::Track(track) if is_shaded(track) => track.vertices / 3,
            _ => 0,
        };
        list.draws.iter().map(count).sum()
    };
    let tiles = if snapshots.len() == 1 { STILL_TILES } else { SNAPSHOT_TILES.min(ANIMATION_TILES / snapshots.len()) };
    (tiles / snapshots.iter().map(triangles).fold(1, usize::max)).isqrt().clamp(1, 16)
}

/// All triangles, wound one way so that the non-zero rule fills them without seams.
pub fn contours(facets: &[Facet]) -> Vec<Contour> {
    let contour = |facet: &Facet| {
        let [a, b, c] = facet.corners.map(|corner| corner.at);
        Contour::through(if (b - a).perp_dot(c - a) < 0.0 { [a, c, b] } else { [a, b, c] }, true)
    };
    facets.iter().map(contour).collect()
}

/// A group of tiles.
pub fn tiles(facets: &[Facet], draw: &Draw, steps: usize, decimals: i32) -> Element {
    let mut tiles = Vec::new();
    for facet in facets {
        let tile = |shares: [Vec3; 3]| {
            let [a, b, c] = facet.corners.map(|corner| corner.at);
            let place = |shares: Vec3| -> Vec2 { a * shares.x + b * shares.y + c * shares.z };
            let color = color_at(&facet.corners, shares.iter().sum()) * Color::from(draw.fill);
            Element::path(vec![Contour::through(shares.map(place), true)], decimals)
                .color(["fill", "fill-opacity"], color)
        };
        tiles.extend(subdivision(steps).map(tile));
    }
    // Anti-aliasing would open a seam between one tile and the next.
    Element::new("g").text("shape-rendering", "crispEdges").holding(tiles)
}

/// The colour where the corners have these shares on the screen. In perspective the nearer count for more.
fn color_at([a, b, c]: &[Corner; 3], shares: Vec3) -> Color {
    let shares = shares / Vec3::new(a.depth, b.depth, c.depth);
    (a.color * shares.x + b.color * shares.y + c.color * shares.z) * shares.element_sum().recip()
}

/// The small triangles of a large one, in barycentric coordinates.
fn subdivision(steps: usize) -> impl Iterator<Item = [Vec3; 3]> {
    let shares = move |(u, v): (usize, usize)| Vec3::new((steps - u - v) as f32, u as f32, v as f32) / steps as f32;
    let cells = (0..steps).flat_map(move |u| (0..steps - u).map(move |v| (u, v)));
    cells.flat_map(move |(u, v)| {
        let upside_down = (u + v + 1 < steps).then_some([(u + 1, v), (u + 1, v + 1), (u, v + 1)]);
        [[(u, v), (u + 1, v), (u, v + 1)]].into_iter().chain(upside_down).map(move |corners| corners.map(shares))
    })
}
