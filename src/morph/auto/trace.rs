//! A contour as a fine polyline, whose places are named by their distance along it.

use crate::geom::{Affine2, Contour, Rect, Vec2, polygon};
use crate::keyframes::mix;
use crate::morph::route::{Route, Station, resampled};

/// In the unit square that both parts are fitted to.
const FLATNESS: f32 = 1.5e-3;
/// A sharper turn than this many radians is a corner.
const CORNER: f32 = 0.4;
/// Every edge counts as at least this long, so that each vertex has a distance of its own.
const LEAST_EDGE: f64 = 1e-8;
/// Distances this close are the same place.
pub const SAME: f64 = 1e-10;

#[derive(Clone)]
pub struct Trace {
    pub contour: usize,
    pub reversed: bool,
    pub closed: bool,
    /// A closed trace repeats its first point at the end.
    pub points: Vec<Vec2>,
    /// Of each point.
    pub distances: Vec<f64>,
    stations: Vec<Station>,
    /// The distances of the contour's own vertices.
    pub vertices: Vec<f64>,
    /// Distances and clockwise turns, the sharpest first.
    corners: Vec<(f64, f32)>,
    pub bounds: Rect,
    /// Positive if clockwise.
    pub area: f32,
    /// The mean of its line, and the root mean square distance from that.
    pub center: Vec2,
    pub radius: f32,
    /// Names and distances.
    pub pins: Vec<(String, f64)>,
    source: (Contour, Affine2),
}

/// A place that alignment can match.
#[derive(Clone, Copy)]
pub struct Sample {
    pub distance: f64,
    pub at: Vec2,
    /// 0 unless it is a corner.
    pub turn: f32,
}

impl Trace {
    pub fn new(index: usize, contour: &Contour, to_unit: Affine2) -> Self {
        let mut unit = contour.clone();
        unit.transform(to_unit);
        let (mut points, mut stations) = (Vec::new(), Vec::new());
        for (vertex, (from, to)) in unit.edges().enumerate() {
            let steps = from.steps(FLATNESS);
            for along in (0..steps).map(|step| step as f32 / steps as f32) {
                points.push(from.point_on_edge(to.at, along, 1.0 - along));
                stations.push(Station { vertex, along });
            }
        }
        let last = if unit.closed { 0 } else { unit.vertices.len() - 1 };
        for _ in 0..1 + usize::from(points.is_empty()) {
            points.push(unit.vertices[last].at);
            stations.push(Station { vertex: last, along: 0.0 });
        }
        let mut distances = vec![0.0];
        let (mut sum, mut squares) = (Vec2::ZERO, 0.0);
        for pair in points.windows(2) {
            let (length, middle) =
                (f64::from(pair[0].distance(pair[1])).max(LEAST_EDGE), pair[0].midpoint(pair[1]) - points[0]);
            distances.push(distances[distances.len() - 1] + length);
            sum += middle * length as f32;
            squares += (middle.length_squared() + (length * length) as f32 / 12.0) * length as f32;
        }
        let length = distances[distances.len() - 1] as f32;
        let own = stations.iter().zip(&distances).take(stations.len() - usize::from(unit.closed));
        let vertices: Vec<_> = own.filter(|(station, _)| station.along == 0.0).map(|(_, distance)| *distance).collect();
        Self {
            contour: index,
            reversed: false,
            closed: unit.closed,
            corners: corners(&unit, &vertices),
            bounds: Rect::around(points.iter().copied()),
            area: polygon::area(points.iter().copied()),
            center: points[0] + sum / length,
            radius: (squares / length - (sum / length).length_squared()).max(1e-12).sqrt(),
            pins: Vec::new(),
            source: (contour.clone(), to_unit),
            points,
            distances,
            stations,
            vertices,
        }
    }

    /// The same line, run the other way.
    pub fn flipped(&self) -> Self {
        let (mut contour, to_unit) = self.source.clone();
        contour.reverse();
        let mut flipped = Self { reversed: !self.reversed, ..Self::new(self.contour, &contour, to_unit) };
        flipped.pins = self.pins.iter().map(|(name, at)| (name.clone(), flipped.nearest(self.at(*at)).0)).collect();
        flipped
    }

    /// Another contour, in the same unit square.
    pub fn of(&self, contour: &Contour) -> Self {
        Self::new(self.contour, contour, self.source.1)
    }

    /// If `is_cut`, the same places as those of an open line, which alignment then cannot start elsewhere.
    pub fn opened(&self, is_cut: bool) -> Self {
        Self { closed: self.closed && !is_cut, ..self.clone() }
    }

    /// The curve that it follows, in the shape's coordinates.
    pub fn curve(&self) -> &Contour {
        &self.source.0
    }

    pub fn to_unit(&self) -> Affine2 {
        self.source.1
    }

    /// `map`, which acts in the unit square, as it acts in the shape's coordinates.
    pub fn in_shape(&self, map: Affine2) -> Affine2 {
        self.to_unit().inverse() * map * self.to_unit()
    }

    /// The opposite of [`in_shape`](Self::in_shape).
    pub fn in_unit(&self, map: Affine2) -> Affine2 {
        self.to_unit() * map * self.to_unit().inverse()
    }

    /// Its first point and its last.
    pub fn ends(&self) -> [Vec2; 2] {
        [self.points[0], self.points[self.points.len() - 1]]
    }

    /// The way along it that stops at each of `distances`.
    pub fn route(&self, distances: impl Iterator<Item = f64>) -> Route {
        let stations = distances.map(|distance| self.station(distance)).collect();
        Route::Along { contour: self.contour, reversed: self.reversed, stations }
    }

    /// Its curve with a vertex at each of `distances`, which must leave out none of those that it has.
    pub fn through(&self, distances: impl Iterator<Item = f64>, closed: bool) -> Contour {
        resampled(self.curve(), &Vec::from_iter(distances.map(|distance| self.station(distance))), closed)
    }

    /// The distances of its vertices from `from` on, for up to two laps.
    pub fn vertices_from(&self, from: f64) -> impl Iterator<Item = f64> {
        let lap = if self.closed { (from / self.length()).floor() } else { 0.0 };
        let laps = (0..if self.closed { 3 } else { 1 }).map(move |more| (lap + f64::from(more)) * self.length());
        laps.flat_map(move |start| {
            let first = self.vertices.partition_point(|vertex| start + vertex < from);
            self.vertices[first..].iter().map(move |vertex| start + vertex)
        })
    }

    /// The open piece of its curve between two distances.
    pub fn slice(&self, from: f64, to: f64) -> Contour {
        let inner = self.vertices_from(from + SAME).take_while(|vertex| *vertex < to - SAME);
        self.through([from].into_iter().chain(inner).chain([to.max(from)]), false)
    }

    /// The distance of the nearest vertex within `slack` of `distance`, or else `distance`.
    pub fn snapped(&self, distance: f64, slack: f64) -> f64 {
        let near = self.vertices_from(distance - slack).take_while(|vertex| *vertex <= distance + slack);
        near.min_by(|a, b| (a - distance).abs().total_cmp(&(b - distance).abs())).unwrap_or(distance)
    }

    /// The distances at which its coordinate `axis` passes `level`. Where it runs along that line for a
    /// while, both ends count.
    pub fn crossings(&self, axis: usize, level: f32) -> Vec<f64> {
        let side = |point: Vec2| Some(point[axis] - level).filter(|gap| gap.abs() > 5e-4).map_or(0.0, f32::signum);
        let pieces = self.points.windows(2).zip(self.distances.windows(2));
        let crossings = pieces.filter(|(ends, _)| side(ends[0]) != side(ends[1])).map(|(ends, distances)| {
            let share = match [side(ends[0]), side(ends[1])] {
                [0.0, _] => 0.0,
                [_, 0.0] => 1.0,
                _ => (level - ends[0][axis]) / (ends[1][axis] - ends[0][axis]),
            };
            let distance = mix(distances[0], distances[1], f64::from(share));
            if self.closed && distance > self.length() - SAME { 0.0 } else { distance }
        });
        let mut crossings: Vec<_> = crossings.collect();
        crossings.sort_by(f64::total_cmp);
        crossings.dedup_by(|next, kept| *next - *kept < 3e-3);
        if let (true, [first, .., last]) = (self.closed, &crossings[..]) {
            crossings.truncate(crossings.len() - usize::from(first + self.length() - last < 3e-3));
        }
        crossings
    }

    /// The longest straight step that any of `traces` takes.
    pub fn longest_edge(traces: &[&Self]) -> Vec2 {
        let edges = traces.iter().flat_map(|trace| trace.points.windows(2)).map(|ends| ends[1] - ends[0]);
        edges.max_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or_default()
    }

    /// The direction of its length, if it is the outline of a long, straight bar.
    pub fn bar(&self) -> Option<Vec2> {
        let (along, length) = Self::longest_edge(&[self]).normalize_and_length();
        let width =
            self.points.iter().map(|point| along.perp_dot(*point - self.center).abs()).fold(0.0, f32::max) * 2.0;
        (length > 4.0 * width && f64::from(length) > 0.3 * self.length()).then_some(along)
    }

    /// The distances of its corners, the sharpest first.
    pub fn corners(&self) -> impl Iterator<Item = f64> {
        self.corners.iter().map(|corner| corner.0)
    }

    pub fn length(&self) -> f64 {
        self.distances[self.distances.len() - 1]
    }

    /// Whether it has already shrunk to nothing, in an earlier pairing of a nest.
    pub fn is_gone(&self) -> bool {
        self.source.0.width_scale == 0.0
    }

    /// The piece that holds `distance`, which may have gone round a closed trace, and the share of it.
    fn locate(&self, distance: f64) -> (usize, f32) {
        let laps = if self.closed { ((distance + SAME) / self.length()).floor() } else { 0.0 };
        let distance = distance - laps * self.length();
        let piece = self.distances.partition_point(|start| *start <= distance + SAME).clamp(1, self.points.len()) - 1;
        let past = distance - self.distances[piece];
        match self.distances.get(piece + 1) {
            Some(end) if past > SAME => (piece, (past / (end - self.distances[piece])) as f32),
            _ => (piece, 0.0),
        }
    }

    pub fn at(&self, distance: f64) -> Vec2 {
        let (piece, share) = self.locate(distance);
        mix(self.points[piece], self.points[(piece + 1).min(self.points.len() - 1)], share)
    }

    pub fn station(&self, distance: f64) -> Station {
        let (piece, share) = self.locate(distance);
        let start = self.stations[piece];
        let end = self.stations.get(piece + 1).map(|next| next.along).filter(|along| *along > 0.0).unwrap_or(1.0);
        Station { along: mix(start.along, end, share).min(1f32.next_down()), ..start }
    }

    /// The distance along it of the place nearest to `point`, and the square of how far off that is.
    pub fn nearest(&self, point: Vec2) -> (f64, f32) {
        let places = self.points.windows(2).zip(&self.distances).map(|(ends, start)| {
            let nearest = polygon::nearest_on_segment(point, ends[0], ends[1]);
            (start + f64::from(nearest.distance(ends[0])), nearest.distance_squared(point))
        });
        let (distance, gap) = places.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
        // A pin on a vertex is on it exactly, whatever the rounding.
        let vertex =
            self.vertices.iter().chain([&self.length()]).copied().find(|vertex| (vertex - distance).abs() < 1e-5);
        (vertex.map_or(distance, |vertex| if self.closed { vertex % self.length() } else { vertex }), gap)
    }

    /// About `count` steps, which land on its pins and sharpest corners. A closed trace goes round
    /// from its first pin or sharpest corner back to the same place.
    pub fn samples(&self, count: usize) -> Vec<Sample> {
        let (length, step) = (self.length(), self.length() / count as f64);
        let ends = [0.0, length].into_iter().filter(|_| !self.closed);
        let mut stops: Vec<(f64, f32)> = Vec::new();
        let marks = ends.chain(self.pins.iter().map(|pin| pin.1)).take(count).map(|distance| (distance, 0.0));
        for (distance, turn) in marks.chain(self.corners.iter().copied().take(count * 2 / 3)) {
            let near = if turn == 0.0 { SAME } else { 0.05 * step };
            if stops.iter().all(|stop| (stop.0 - distance).abs() > near) {
                stops.push((distance, turn));
            }
        }
        if self.closed {
            let first = stops.first().copied().unwrap_or_default();
            stops.iter_mut().filter(|stop| stop.0 < first.0).for_each(|stop| stop.0 += length);
            stops.extend(stops.is_empty().then_some(first).into_iter().chain([(first.0 + length, first.1)]));
        }
        stops.sort_by(|a, b| a.0.total_cmp(&b.0));
        let between = stops.windows(2).flat_map(|ends| {
            // Off a half, so that equal sides are divided alike whatever their rounding.
            let steps = (((ends[1].0 - ends[0].0) / step + 0.487) as usize).max(1);
            (0..steps).map(move |index| {
                (mix(ends[0].0, ends[1].0, index as f64 / steps as f64), if index == 0 { ends[0].1 } else { 0.0 })
            })
        });
        between
            .chain(stops.last().copied())
            .map(|(distance, turn)| Sample { distance, at: self.at(distance), turn })
            .collect()
    }
}

fn corners(contour: &Contour, distances: &[f64]) -> Vec<(f64, f32)> {
    // The directions in which each edge leaves and arrives.
    let directions = contour.edges().zip(distances).filter_map(|((from, to), distance)| {
        let [first, second] = from.handles(to.at);
        let along = |candidates: [Vec2; 3]| candidates.into_iter().find(|vector| vector.length_squared() > 1e-10);
        let chord = to.at - from.at;
        Some((
            *distance,
            along([first - from.at, second - from.at, chord])?,
            along([to.at - second, to.at - first, chord])?,
        ))
    });
    let directions: Vec<_> = directions.collect();
    let turns = (usize::from(!contour.closed)..directions.len()).map(|edge| {
        let (distance, leaving, _) = directions[edge];
        (distance, directions[(edge + directions.len() - 1) % directions.len()].2.angle_to(leaving))
    });
    let mut corners: Vec<_> = turns.filter(|(_, turn)| turn.abs() > CORNER).collect();
    corners.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    corners
}
