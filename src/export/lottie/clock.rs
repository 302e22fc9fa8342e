//! What each parameter is at each time of the file, and the markers that name its sections.

use std::ops::Range;

use crate::error::{Error, Result};
use crate::export::timeline::{Timeline, check_frames};
use crate::geom::Vec2;
use crate::keyframes::{Ease, mix};
use crate::limits;
use crate::shape::{Play, Property, Shape, State};

/// A time, in thousandths of a frame.
pub type Tick = u32;
/// Stretches of time, in order.
pub type Spans = [Range<Tick>];

pub const TICKS_A_FRAME: Tick = 1000;
/// The length of the section of a further parameter, and of a state.
const PARAMETER_SECONDS: f32 = 1.0;
const STATE_SECONDS: f32 = 0.5;
/// Slow at both ends, as a spring is.
const STATE_EASE: Ease = Ease::Bezier([1.0 / 3.0, 0.0, 2.0 / 3.0, 1.0]);

/// The shape itself, or one of its groups.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Node {
    Root,
    Group(usize),
}

/// Some frames that have a name.
pub struct Marker<'a> {
    pub name: &'a str,
    pub start: u32,
    pub frames: u32,
}

/// Frames after the timeline, in which some parameters go from one value to another.
struct Section<'a> {
    marker: Marker<'a>,
    moves: Vec<(usize, [f32; 2])>,
    ease: Ease,
}

pub struct Clock<'a> {
    pub shape: &'a Shape,
    pub timeline: &'a Timeline,
    /// The parameter that the timeline moves.
    swept: usize,
    /// The value of each parameter that does not move.
    resting: Vec<f32>,
    /// Where the timeline stops, starts or turns back, and where each section starts and arrives.
    corners: Vec<Tick>,
    sections: Vec<Section<'a>>,
}

pub fn in_frames(tick: Tick) -> f64 {
    f64::from(tick) / f64::from(TICKS_A_FRAME)
}

fn is_only_of(state: &State, parameter: usize) -> bool {
    matches!(state.values[..], [(only, _)] if only == parameter)
}

impl<'a> Clock<'a> {
    /// With `has_sections`, the timeline is followed by a section for each state and each other parameter.
    pub fn new(shape: &'a Shape, timeline: &'a Timeline, swept: usize, resting: Vec<f32>, has_sections: bool) -> Self {
        let at = |frame: u32| timeline.parameter_at(frame as f32);
        let heading = |frame: u32| at(frame + 1).partial_cmp(&at(frame));
        let turns = (1..timeline.parameters.len() as u32).filter(|frame| heading(frame - 1) != heading(*frame));
        let corners = turns.map(|frame| frame * TICKS_A_FRAME).collect();
        let mut clock = Self { shape, timeline, swept, resting, corners, sections: Vec::new() };
        if has_sections {
            for index in clock.unplayed().collect::<Vec<_>>() {
                let name = &shape.parameters[index].name;
                clock.add_section(name, vec![(index, [0.0, 1.0])], PARAMETER_SECONDS, Ease::Linear);
            }
            for state in shape.states.iter().filter(|state| !is_only_of(state, swept)) {
                let moves = state.values.iter().map(|(index, value)| (*index, [clock.resting[*index], *value]));
                clock.add_section(&state.name, moves.collect(), STATE_SECONDS, STATE_EASE);
            }
        }
        clock
    }

    /// The parameters that move something, and that neither the timeline nor time itself moves.
    fn unplayed(&self) -> impl Iterator<Item = usize> {
        let is_unplayed = |index: &usize| {
            let own = &self.shape.parameters[*index];
            *index != self.swept && own.play.is_none() && !self.is_state(&own.name)
        };
        (0..self.shape.parameters.len()).filter(is_unplayed).filter(|index| self.is_used(*index))
    }

    /// A state's marker wins over a parameter's of the same name.
    fn is_state(&self, name: &str) -> bool {
        self.shape.states.iter().any(|state| state.name == name)
    }

    fn is_used(&self, parameter: usize) -> bool {
        let moves_group = self.shape.groups.iter().any(|group| {
            let paints = [&group.fill, &group.border].into_iter().flatten().map(|paint| paint.is_still());
            let mut still = group.channels.iter().map(|channel| channel.keys.is_still()).chain(paints);
            let moves = !group.figures.is_still() || group.range != [0.0, 1.0] || still.any(|is_still| !is_still);
            moves && (group.parameter == parameter || group.second_parameter == Some(parameter))
        });
        moves_group || parameter == 0 && self.shape.points.points().len() > 1
    }

    /// A frame is left between two, since players differ on whether a marker's end is shown.
    fn add_section(&mut self, name: &'a str, moves: Vec<(usize, [f32; 2])>, seconds: f32, ease: Ease) {
        let (start, frames) = (self.frames() + 1, (seconds * self.timeline.fps).round().max(2.0) as u32);
        self.corners.extend([start, start + frames - 1].map(|frame| frame * TICKS_A_FRAME));
        self.sections.push(Section { marker: Marker { name, start, frames }, moves, ease });
    }

    pub fn frames(&self) -> u32 {
        let last = self.sections.last().map(|Section { marker, .. }| marker.start + marker.frames);
        last.unwrap_or(self.timeline.parameters.len() as u32)
    }

    /// Refuses too many frames, and too many laps, each of which takes keyframes of its own.
    pub fn check(&self) -> Result<()> {
        check_frames(self.frames() as usize)?;
        let (seconds, most) = (self.frames() as f32 / self.timeline.fps, limits::FRAMES);
        match self
            .shape
            .parameters
            .iter()
            .find(|own| own.play.is_some_and(|play| play != Play::Once) && seconds / own.seconds > most as f32)
        {
            Some(own) => Err(Error::Limit(format!("{:?} would play past the limit of {most} times", own.name))),
            None => Ok(()),
        }
    }

    pub fn always(&self) -> [Range<Tick>; 1] {
        std::array::from_fn(|_| 0..self.frames() * TICKS_A_FRAME)
    }

    /// The timeline, the nearest frame to each state that it passes through, and each section. States such
    /// as `wave` and `wave-end` make one marker, as they were read from one.
    pub fn markers(&self) -> Vec<Marker<'a>> {
        let (values, states) = (&self.timeline.parameters, &self.shape.states);
        let frame = |state: &State| {
            let miss = |frame: &usize| (values[*frame] - state.values[0].1).abs();
            let nearest = (0..values.len())
                .filter(|_| is_only_of(state, self.swept))
                .min_by(|a, b| miss(a).total_cmp(&miss(b)))?;
            (miss(&nearest) * values.len() as f32 <= 1.0).then_some(nearest as u32)
        };
        let named = |name: &str| states.iter().find(|state| state.name == name).and_then(frame);
        let passed = states
            .iter()
            .filter(|state| state.name.strip_suffix("-end").and_then(named).is_none())
            .filter_map(|state| {
                let (start, end) = (frame(state)?, named(&format!("{}-end", state.name)));
                Some(Marker { name: &state.name, start, frames: end.map_or(0, |end| end.saturating_sub(start)) })
            });
        let name = &self.shape.parameters[self.swept].name;
        let whole = (!self.is_state(name)).then_some(Marker { name, start: 0, frames: values.len() as u32 });
        whole.into_iter().chain(passed).chain(self.sections.iter().map(|section| Marker { ..section.marker })).collect()
    }

    /// The parameters and states that have no frames.
    pub fn left_out(&self) -> Vec<&'a str> {
        let states = self.shape.states.iter().filter(|state| !is_only_of(state, self.swept)).map(|state| &*state.name);
        let parameters = self.unplayed().map(|index| &*self.shape.parameters[index].name);
        parameters.chain(states).filter(|_| self.sections.is_empty()).collect()
    }

    /// The time that has played by `tick`. It runs backwards on the timeline's way back.
    pub fn seconds(&self, tick: Tick) -> f32 {
        let (frame, timeline) = (in_frames(tick) as f32, self.timeline);
        match frame < timeline.parameters.len() as f32 {
            true => mix(timeline.time(frame as usize), timeline.time(frame as usize + 1), frame.fract()),
            false => frame / timeline.fps,
        }
    }

    /// How many times `parameter` has run its length by itself, if it does so at `tick`.
    fn laps(&self, parameter: usize, tick: Tick) -> Option<(Play, f32)> {
        let own = &self.shape.parameters[parameter];
        let play = own.play.filter(|_| parameter != self.swept)?;
        Some((play, self.resting[parameter] + self.seconds(tick) / own.seconds))
    }

    fn value(&self, parameter: usize, tick: Tick) -> f32 {
        let frame = in_frames(tick) as f32;
        let section = self.sections[..self.sections.partition_point(|own| own.marker.start as f32 <= frame)].last();
        if let Some(Section { marker, moves, ease }) = section
            && let Some((_, [from, to])) = moves.iter().find(|(index, _)| *index == parameter)
        {
            return mix(*from, *to, ease.apply(((frame - marker.start as f32) / (marker.frames - 1) as f32).min(1.0)));
        }
        match self.laps(parameter, tick) {
            Some((Play::Once, laps)) => laps.min(1.0),
            Some((Play::Loop, laps)) => laps.fract(),
            Some((Play::Bounce, laps)) => 1.0 - (laps % 2.0 - 1.0).abs(),
            None if parameter != self.swept || section.is_some() => self.resting[parameter],
            None => self.timeline.parameter_at(frame.min(self.timeline.parameters.len() as f32)),
        }
    }

    /// The parameters of `node`. One that it lacks is its first again.
    fn parameters(&self, node: Node) -> [usize; 2] {
        let Node::Group(group) = node else { return [0; 2] };
        let group = &self.shape.groups[group];
        [group.parameter, group.second_parameter.unwrap_or(group.parameter)]
    }

    /// Counts the runs over which the parameters of `node` go one way, with no jump.
    pub fn leg(&self, node: Node, tick: Tick) -> [u32; 3] {
        let [first, second] = self.parameters(node).map(|own| self.laps(own, tick).map_or(0, |(_, laps)| laps as u32));
        [self.corners.partition_point(|corner| *corner <= tick) as u32, first, second]
    }

    /// The values that the range and the time of `node` see, which the groups around it may have remapped.
    pub fn given(&self, node: Node, tick: Tick) -> Vec2 {
        let remapped = |parameter: usize| {
            let remaps = |outer: &usize| self.shape.groups[*outer].parameter == parameter;
            let outer = self.remappers(node).filter(|outer| node != Node::Group(*outer)).find(remaps);
            outer.map_or_else(|| self.value(parameter, tick), |outer| self.seen(Node::Group(outer), tick).x)
        };
        let [first, second] = self.parameters(node);
        let x = remapped(first);
        Vec2::new(x, if second == first { x } else { remapped(second) })
    }

    /// The values that its other keys see.
    pub fn seen(&self, node: Node, tick: Tick) -> Vec2 {
        let given = self.given(node, tick);
        let Node::Group(group) = node else { return given };
        self.shape.groups[group]
            .channel(Property::Time)
            .map_or(given, |time| given.with_x(time.at(given).x.clamp(0.0, 1.0)))
    }

    /// Those of `node` and the groups around it that have a time of their own, from the inside out.
    pub fn remappers(&self, node: Node) -> impl Iterator<Item = usize> {
        let (groups, first) = (&self.shape.groups, if let Node::Group(group) = node { Some(group) } else { None });
        std::iter::successors(first, |group| groups[*group].parent)
            .filter(|group| groups[*group].channel(Property::Time).is_some())
    }
}
