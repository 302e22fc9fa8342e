//! Sorts the points of a group by the keys that they give.

use super::keys::{Inherited, given};
use crate::geom::Vec2;
use crate::keyframes::{ControlPoint, Ease, Grid, Keyed, Keyframes};
use crate::limits;
use crate::source::range;
use crate::source::toml::{Table, Value};

/// A table at an anchor. On a line the anchor's y is 0.
pub type Point<'a> = ControlPoint<Table<'a>, Vec2>;

/// A group's table and those of its points.
pub struct Points<'a> {
    pub group: Table<'a>,
    /// By rising anchor; on a grid, row by row.
    pub all: Vec<Point<'a>>,
    pub is_grid: bool,
}

/// The tables that give one key, in the same order. There is at least one, and a lone one is at 0.
#[derive(Clone)]
pub struct Track<'a>(pub Vec<Point<'a>>);

fn order(at: Vec2) -> (f32, f32) {
    (at.y, at.x)
}

impl<'a> Points<'a> {
    pub fn read(group: Table<'a>, is_grid: bool) -> Option<Self> {
        let tables = group.get("point").map_or(Some(Vec::new()), |listed| listed.tables())?;
        let anchor = |at: Value| match is_grid {
            true => at.numbers("[x, y], as the group has two parameters", range::UNIT).map(Vec2::from),
            false if at.as_list().is_some() => at.expected("one number, as the group has one `parameter`"),
            false => Some(Vec2::X * at.number(range::UNIT)? as f32),
        };
        let ease = |table: Table| table.get("ease").and_then(|ease| ease.parse::<Ease>());
        let (usual_at, usual_ease) = (group.get("at").and_then(anchor), ease(group).unwrap_or_default());
        let point = |table: &Table<'a>| {
            let at = match table.get("at") {
                None if usual_at.is_some() || tables.len() == 1 => usual_at.unwrap_or_default(),
                _ => anchor(table.require("at")?)? + Vec2::ZERO,
            };
            Some(Point { at, ease: ease(*table).unwrap_or_else(|| usual_ease.clone()), value: *table })
        };
        let mut all: Vec<_> = tables.iter().filter_map(point).collect();
        all.sort_by(|a, b| a.at.y.total_cmp(&b.at.y).then(a.at.x.total_cmp(&b.at.x)));
        (all.len() == tables.len()).then_some(Self { group, all, is_grid })
    }

    pub fn track(&self, key: &str) -> Option<Track<'a>> {
        self.track_by(|table| given(table, key))
    }

    /// The points in which `get` finds something. If the group has it too, that stands at every other anchor.
    pub fn track_by(&self, get: impl Fn(Table<'a>) -> Option<Value<'a>>) -> Option<Track<'a>> {
        let still = |table| Track(vec![Point::new(Vec2::ZERO, table)]);
        let has_default = get(self.group).is_some();
        if self.all.iter().all(|point| get(point.value).is_none()) {
            return has_default.then(|| still(self.group));
        }
        let mut track = Vec::new();
        for together in self.all.chunk_by(|a, b| a.at == b.at) {
            let mut giving = together.iter().filter_map(|point| Some((point, get(point.value)?)));
            let default = || has_default.then(|| Point { value: self.group, ..together[0].clone() });
            track.extend(giving.next().map(|(point, _)| point.clone()).or_else(default));
            if let Some((_, second)) = giving.next() {
                second.refuse::<()>("is given by an earlier point with the same `at`");
            }
        }
        if let Some(excess) = track.get(limits::CONTROL_POINTS) {
            let limit = limits::CONTROL_POINTS;
            return get(excess.value)?.refuse(format_args!("is past the limit of {limit} control points"));
        }
        Some(if let [lone] = &track[..] { still(lone.value) } else { Track(track) })
    }

    /// What `read` makes of each point of `track`. Every point is read, so that each bad one is reported.
    pub fn keyed<T>(&self, track: &Track<'a>, mut read: impl FnMut(&Point<'a>) -> Option<T>) -> Option<Keyed<T>> {
        let points = track.0.iter();
        let points =
            points.filter_map(|own| Some(ControlPoint { at: own.at, ease: own.ease.clone(), value: read(own)? }));
        let points = Some(points.collect::<Vec<_>>()).filter(|points| points.len() == track.0.len())?;
        if !self.is_grid || track.is_still() {
            let line =
                points.into_iter().map(|ControlPoint { at, ease, value }| ControlPoint { at: at.x, ease, value });
            return Keyframes::new(line.collect()).map(Keyed::Line);
        }
        let limit = limits::CONTROL_POINTS;
        let too_many =
            || self.group.refuse(format_args!("the grid's rows times its columns are past the limit of {limit}"));
        Grid::new(points).map(|grid| Keyed::Grid(grid.into())).or_else(too_many)
    }
}

impl<'a> Track<'a> {
    pub fn is_still(&self) -> bool {
        self.0.len() == 1
    }

    /// Whether the two have the same anchors, and the same easings between them.
    pub fn keeps_pace_with(&self, other: &Self) -> bool {
        let pairs = || self.0.iter().zip(&other.0);
        self.0.len() == other.0.len()
            && pairs().all(|(own, other)| own.at == other.at)
            && pairs().rev().skip(1).all(|(own, other)| own.ease == other.ease)
    }

    /// The index of its point at `at`, or else of the one that would follow.
    pub fn search(&self, at: Vec2) -> Result<usize, usize> {
        let index = self.0.partition_point(|point| order(point.at) < order(at));
        if self.0.get(index).is_some_and(|point| point.at == at) { Ok(index) } else { Err(index) }
    }

    /// What `key`, which this is the track of, is at `at`. Off the line of its points, it is the nearest's.
    pub fn inherited(&self, key: &'static str, at: Vec2) -> Option<Inherited<'a>> {
        let only = |point: &Point<'a>| Some(Inherited { key, value: given(point.value, key)?, toward: None });
        match self.search(at).map_err(|next| (next.checked_sub(1).map(|last| &self.0[last]), self.0.get(next))) {
            Ok(index) => only(&self.0[index]),
            Err((Some(from), Some(to))) if from.at.y == at.y && to.at.y == at.y => {
                let share = from.ease.apply((at.x - from.at.x) / (to.at.x - from.at.x));
                Some(Inherited { toward: Some((given(to.value, key)?, share)), ..only(from)? })
            }
            Err(_) => only(self.0.iter().min_by(|a, b| a.at.distance(at).total_cmp(&b.at.distance(at)))?),
        }
    }
}
