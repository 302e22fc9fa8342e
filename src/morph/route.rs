//! The result of pairing two parts' vertices, and how it is applied to their contours.

use crate::geom::{Affine2, Contour, Mat2, Vec2};
use crate::shape::Part;

/// A place on a contour: some way along the edge that leaves a vertex.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Station {
    pub vertex: usize,
    /// At least 0 and less than 1.
    pub along: f32,
}

/// One side of a pair of contours.
#[derive(Clone, Debug)]
pub enum Route {
    /// Stations in order along a contour, including every one of its vertices. A station may repeat.
    Along { contour: usize, reversed: bool, stations: Vec<Station> },
    /// No contour: its partner grows from the point or line that this flattens it to.
    Seed(Affine2),
}

/// Two routes of equal length, whose stations are partners.
#[derive(Clone, Debug)]
pub struct Pair {
    pub routes: [Route; 2],
    pub closed: bool,
}

impl Route {
    /// Makes a contour that follows this route, or its partner, start and run as this one's source did.
    pub fn restore_start(&self, contour: &mut Contour) {
        let Self::Along { reversed, stations, .. } = self else { return };
        let source_start = if *reversed { stations.iter().map(|station| station.vertex).max().unwrap_or(0) } else { 0 };
        let start = stations.iter().position(|station| *station == Station { vertex: source_start, along: 0.0 });
        if let (Some(start), true) = (start, contour.closed) {
            contour.vertices.rotate_left((start + usize::from(*reversed)) % stations.len());
        }
        if *reversed {
            contour.reverse();
        }
    }

    /// The contour redrawn with a vertex at each station: the same curve, with other vertices.
    fn follow(&self, contours: &[Contour], closed: bool) -> Option<Contour> {
        let Self::Along { contour, reversed, stations } = self else { return None };
        let mut source = contours[*contour].clone();
        if *reversed {
            source.reverse();
        }
        Some(resampled(&source, stations, closed))
    }
}

/// The same curve as `source`, with a vertex at each of `stations`.
pub fn resampled(source: &Contour, stations: &[Station], closed: bool) -> Contour {
    let following = stations.iter().skip(1).chain(stations.first().filter(|_| closed)).map(Some).chain([None]);
    let lone_edge = source.vertices.len() == 1;
    let vertices = stations.iter().zip(following).enumerate().map(|(index, (here, next))| {
        let wraps = lone_edge && index + 1 == stations.len();
        let to = match next {
            Some(next) if next.vertex == here.vertex && next.along >= here.along && !wraps => next.along,
            Some(_) => 1.0,
            None => here.along,
        };
        let edge_end = &source.vertices[(here.vertex + 1) % source.vertices.len()];
        source.vertices[here.vertex].piece(edge_end, here.along, to)
    });
    Contour { vertices: vertices.collect(), closed, width_scale: source.width_scale }
}

/// Gives the keys on either side the same contours, with vertices paired as `pairs` says.
pub fn apply(pairs: &[Pair], sides: [&mut Vec<Part>; 2]) {
    let meeting = [sides[0][sides[0].len() - 1].clone(), sides[1][0].clone()];
    for (side, keys) in sides.into_iter().enumerate() {
        for key in keys {
            let mut sources = meeting.each_ref().map(|part| &part.contours[..]);
            sources[side] = &key.contours;
            key.contours = pairs.iter().filter_map(|pair| pair.contour(side, sources)).collect();
        }
    }
}

/// Each pair's two contours, made from `sources`.
pub fn contours(pairs: &[Pair], sources: [&[Contour]; 2]) -> Vec<[Contour; 2]> {
    pairs.iter().filter_map(|pair| Some([pair.contour(0, sources)?, pair.contour(1, sources)?])).collect()
}

impl Pair {
    fn contour(&self, side: usize, sources: [&[Contour]; 2]) -> Option<Contour> {
        match &self.routes[side] {
            Route::Seed(seed) => Some(shrunk(self.routes[1 - side].follow(sources[1 - side], self.closed)?, *seed)),
            route => route.follow(sources[side], self.closed),
        }
    }
}

/// `part` shrunk to the point that it grows from.
pub fn seed(part: &Part, point: Vec2) -> Part {
    Part {
        contours: part.contours.iter().map(|contour| shrunk(contour.clone(), point_seed(point))).collect(),
        ..part.clone()
    }
}

/// The seed that takes everything to one point.
pub fn point_seed(point: Vec2) -> Affine2 {
    Affine2::from_mat2_translation(Mat2::ZERO, point)
}

/// `contour` flattened to nothing by `seed`, its colours kept.
pub fn shrunk(mut contour: Contour, seed: Affine2) -> Contour {
    contour.transform(seed);
    Contour { width_scale: 0.0, ..contour }
}
