//! The display lists that an SVG file is made of, each with its time.

use std::sync::Arc;

use crate::display::{DisplayList, Draw, Geometry};
use crate::error::Result;
use crate::export::budget::Budget;
use crate::geom::{UVec2, stretches};
use crate::scene::Scene;
use crate::shape::Paint;

/// How closely the time is found at which a shape passes an anchor, as a share of the whole.
const ANCHOR_PRECISION: f32 = 1e-5;
/// Likewise the time at which a part or a copy fades in or out.
const FADE_PRECISION: f32 = 1.0 / 256.0;

/// How far anything may stray between two snapshots, as a share of the picture, unless they are this few frames apart.
const BEND: f32 = 0.005;
const SHORTEST_BEND: f32 = 1.0 / 32.0;

/// About as many numbers as the elements of `list` will have, found without making them. Only what is cut
/// into tiles, or into dashes in perspective, can turn out to have far more.
pub fn expected_numbers(list: &DisplayList) -> usize {
    let numbers = |draw: &Draw| {
        let (vertices, is_shaded) = match list.geometry(draw) {
            Geometry::Track(track) => (track.vertices, track.first().style.border == Some(Paint::PerVertex)),
            Geometry::Line(line) => (line.points.len(), !line.colors.is_empty()),
        };
        40 + vertices * if is_shaded { 150 } else { 6 }
    };
    40 + list.geometries.len() + 5 * list.stops.len() + list.draws.iter().map(numbers).sum::<usize>()
}

/// What is drawn at one time.
#[derive(Clone)]
pub struct Snapshot {
    /// As a share of the whole. Two snapshots at one time make a jump.
    pub time: f32,
    pub list: DisplayList,
}

/// Fills a scene with what shows at a time, in frames.
pub type Draws<'a> = &'a mut dyn FnMut(&mut Scene, f32);

/// Snapshots, in order.
pub struct Recording<'a> {
    pub snapshots: Vec<Snapshot>,
    draw: Draws<'a>,
    scene: Scene,
    size: UVec2,
    frames: f32,
    /// The time at which the last snapshot was drawn, which may not be quite the one that it was given.
    last_drawn: f32,
    budget: Budget,
}

impl<'a> Recording<'a> {
    pub fn new(size: UVec2, frames: usize, draw: Draws<'a>) -> Self {
        let (snapshots, scene, budget) = (Vec::new(), Scene::new(), Budget::svg());
        Self { snapshots, draw, scene, size, frames: frames as f32, last_drawn: -1.0, budget }
    }

    /// Adds the snapshot at `frame`. With `looks_between`, also those on either side of each change of
    /// structure since the last, which SMIL cannot interpolate across.
    pub fn add(&mut self, frame: f32, looks_between: bool) -> Result<()> {
        let next = self.resolve(frame);
        if let Some(last) = self.snapshots.last().filter(|_| looks_between) {
            self.bisect(&Snapshot { time: self.last_drawn, list: last.list.clone() }, &next)?;
        }
        self.keep(&next, next.time)
    }

    /// Adds the first snapshot again at the very end.
    pub fn close(&mut self) -> Result<()> {
        self.keep(&Snapshot { time: 1.0, list: self.snapshots[0].list.clone() }, 1.0)
    }

    fn resolve(&mut self, frame: f32) -> Snapshot {
        let mut list = DisplayList::with_origins(self.size);
        self.scene.clear();
        (self.draw)(&mut self.scene, frame);
        self.scene.resolve(&mut list);
        Snapshot { time: frame / self.frames, list }
    }

    fn keep(&mut self, snapshot: &Snapshot, time: f32) -> Result<()> {
        if snapshot.time > self.last_drawn {
            self.budget.spend(expected_numbers(&snapshot.list))?;
            self.last_drawn = snapshot.time;
            self.snapshots.push(Snapshot { time, list: snapshot.list.clone() });
        }
        Ok(())
    }

    fn bisect(&mut self, from: &Snapshot, to: &Snapshot) -> Result<()> {
        let passes_anchor = !tracks(&from.list).eq(tracks(&to.list));
        if !passes_anchor && parts(&from.list).eq(parts(&to.list)) {
            return self.follow_bend(from, to);
        }
        if to.time - from.time > if passes_anchor { ANCHOR_PRECISION } else { FADE_PRECISION } {
            let middle = self.resolve(from.time.midpoint(to.time) * self.frames);
            self.bisect(from, &middle)?;
            return self.bisect(&middle, to);
        }
        // Both sides of an anchor get one time.
        let anchor = if from.time == self.last_drawn { from.time } else { to.time };
        self.keep(from, if passes_anchor { anchor } else { from.time })?;
        self.keep(to, if passes_anchor { anchor } else { to.time })
    }

    /// Adds snapshots between two of one structure, wherever something strays from the straight way.
    fn follow_bend(&mut self, from: &Snapshot, to: &Snapshot) -> Result<()> {
        if (to.time - from.time) * self.frames < SHORTEST_BEND {
            return Ok(());
        }
        let (middle, most) =
            (self.resolve(from.time.midpoint(to.time) * self.frames), BEND * self.size.max_element() as f32);
        let strays = |((from, to), own): ((&Draw, &Draw), &Draw)| {
            let radius = if let Geometry::Track(track) = middle.list.geometry(own) { track.extent.radius } else { 0.0 };
            let bend = stretches(own.matrix - (from.matrix + to.matrix) / 2.0).0;
            own.translation.distance(from.translation.midpoint(to.translation)) + bend * radius > most
        };
        if from.list.draws.iter().zip(&to.list.draws).zip(&middle.list.draws).any(strays) {
            self.bisect(from, &middle)?;
            self.keep(&middle, middle.time)?;
            self.bisect(&middle, to)?;
        }
        Ok(())
    }
}

fn tracks(list: &DisplayList) -> impl Iterator<Item = *const crate::display::Track> {
    list.geometries.iter().filter_map(|geometry| match geometry {
        Geometry::Track(track) => (!track.is_transient).then_some(Arc::as_ptr(track)),
        Geometry::Line(_) => None,
    })
}

fn parts(list: &DisplayList) -> impl Iterator<Item = (u32, u16, u32)> {
    list.draws.iter().map(|draw| (draw.instance, draw.copy, draw.geometry))
}
