//! Gives every contour a motion, and then looks for better ones wherever the in-betweens have flaws.

use std::mem::discriminant;
use std::rc::Rc;

use fastrand::Rng;

use super::align::{Aligner, Alignment, Options, Side};
use super::effort::Effort;
use super::flaws::{Backdrop, Judge, Node, Verdict};
use super::mirror::{Half, Kind, Symmetry};
use super::motion::{Course, Motion};
use super::nest::Forest;
use super::trace::Trace;
use crate::geom::{Affine2, Mat2, Rect, Vec2, outer, polygon, vec2};
use crate::keyframes::mix;
use crate::morph::assign::{NEVER, assign};

/// With more contours than this, the first arrangement stands.
const MOST_JUDGED: usize = 160;
/// Straight ways look best and are the cheapest to draw, so they get this many tries first.
const STRAIGHT_TRIES: f32 = 16.0;
/// The most by which a change that is taken may be for the worse.
const MOST_WORSENING: f32 = 1.5;

/// A motion for every contour, each before those that lie in it.
pub fn arrange(
    forests: &[Forest; 2],
    is_filled: bool,
    effort: Effort,
    backdrop: Option<&Backdrop>,
    symmetry: Option<&Symmetry>,
) -> (Vec<Rc<Motion>>, Verdict) {
    let contours = forests.iter().map(|forest| forest.traces.len()).sum::<usize>();
    let mut search = Search {
        forests,
        judge: Judge::new(forests, is_filled, backdrop, symmetry),
        symmetry,
        has_backdrop: backdrop.is_some(),
        is_filled,
        is_judged: contours <= MOST_JUDGED && effort.search > 200.0,
        effort,
        aligner: Aligner::default(),
        random: Rng::with_seed(0),
    };
    let mut best = search.place_group(None, [&forests[0].roots, &forests[1].roots], 0.0);
    let mut verdict = search.judge.verdict(&best);
    let (mut tries, mut last_gain) = (0.0, 0.0);
    // What is changed may be a little worse than the best so far, which lets it out of a dead end.
    let (mut current, mut judged) = (best.clone(), verdict.clone());
    while search.is_judged
        && search.effort.search > 0.0
        && verdict.flaw() > 0.0
        && tries - last_gain < verdict.patience() * if effort.may_detour { 3.0 } else { 1.0 }
        && let Some(path) = judged.pick_culprit(&mut search.random)
    {
        // The usual options look best, so the first tries stay close to them.
        tries += 1.0;
        let (mut changed, temperature) = (current.clone(), f32::min(0.25 + tries / 24.0, 1.0));
        match effort.may_detour && tries > STRAIGHT_TRIES && search.random.f32() < 0.6 {
            true => search.divert(&mut changed, &path),
            false => search.change(None, &mut changed, &path, temperature),
        }
        let new = search.judge.verdict(&changed);
        search.effort.search -= new.work;
        let worsening = if effort.may_detour {
            MOST_WORSENING * ((tries - last_gain) / 60.0).min(1.0) * search.random.f32().powi(2)
        } else {
            0.0
        };
        if new.total < verdict.total || new.flaw() == 0.0 && effort.may_detour {
            last_gain = if new.total < 0.97 * verdict.total { tries } else { last_gain };
            (best, verdict) = (changed.clone(), new.clone());
        }
        if new.total < judged.total + worsening {
            (current, judged) = (changed, new);
        }
    }
    let mut motions = Vec::new();
    best.reverse();
    while let Some(node) = best.pop() {
        let twin = symmetry.and_then(|symmetry| symmetry.twin_course(&node.motion, forests));
        let detour = symmetry.zip(node.motion.detour).map(|(symmetry, detour)| symmetry.twin_detour(detour));
        motions.push(node.motion);
        motions.extend(twin.map(|course| Rc::new(Motion::new(course, detour, forests, false))));
        best.extend(node.children.into_iter().rev());
    }
    (motions, verdict)
}

struct Search<'a> {
    forests: &'a [Forest; 2],
    judge: Judge<'a>,
    /// Of two twins only one is arranged, and the other mirrors it.
    symmetry: Option<&'a Symmetry>,
    has_backdrop: bool,
    is_filled: bool,
    is_judged: bool,
    effort: Effort,
    aligner: Aligner,
    random: Rng,
}

impl Search<'_> {
    /// Evenly spread from −1 to 1.
    fn spread(&mut self) -> f32 {
        2.0 * self.random.f32() - 1.0
    }

    fn kind(&self, side: usize, contour: usize) -> Kind {
        self.symmetry.map_or(Kind::Free, |symmetry| symmetry.kinds[side][contour])
    }

    fn motion(&mut self, course: Course, detour: Option<Affine2>) -> Rc<Motion> {
        let motion = Motion::new(course, detour, self.forests, self.is_judged);
        self.effort.search -= 15.0 + 0.25 * motion.path.len() as f32;
        Rc::new(motion)
    }

    /// Tries something else for the node that `path` leads to. `temperature`, from 0 to 1, says how unusual.
    fn change(&mut self, parent: Option<&Motion>, group: &mut Vec<Node>, path: &[usize], temperature: f32) {
        if let [index, rest @ ..] = path
            && !rest.is_empty()
        {
            let Node { motion, children } = &mut group[*index];
            return self.change(Some(motion), children, rest, temperature);
        }
        let (old, roll) = (group.remove(path[0]), self.random.f32());
        // The largest solid always has a partner, or else one drawing would shrink as the other grew.
        let traces = &self.forests[0].traces;
        let is_body = |own: usize| {
            self.forests[0].roots.iter().all(|root| traces[*root].area <= traces[own].area) || group.is_empty()
        };
        match &old.motion.course {
            _ if roll < 0.08 && !group.is_empty() => {
                let mut members = [Vec::new(), Vec::new()];
                for node in group.iter().chain([&old]) {
                    node.motion.heads().for_each(|(side, head)| members[side].push(head));
                }
                *group = self.place_group(parent, [&members[0], &members[1]], temperature);
            }
            Course::Alone { side, head, .. } => {
                let node = self.place_alone(parent, group, *side, *head, temperature);
                group.push(node);
            }
            Course::Becomes { from, to, .. }
                if roll < 0.25 * temperature
                    && to.pins.is_empty()
                    && (parent.is_some() || self.has_backdrop || !is_body(*from)) =>
            {
                for (side, head) in [(0, *from), (1, to.contour)] {
                    let node = self.place_alone(parent, group, side, head, temperature);
                    group.push(node);
                }
            }
            Course::Becomes { from, to, .. } => {
                let motion = self.align(parent, [*from, to.contour], temperature);
                let children = if self.random.bool() { old.children } else { self.place_children(&motion) };
                group.push(Node { motion, children });
            }
        }
    }

    /// Has the node that `path` leads to shrink, swell or step aside half way, with all that lies in it or without.
    fn divert(&mut self, group: &mut [Node], path: &[usize]) {
        let node = path[1..].iter().fold(&mut group[path[0]], |node, child| &mut node.children[*child]);
        let (center, reach) = (node.motion.center(), self.random.f32());
        let mut shift = vec2(self.spread(), self.spread()) * 0.08 * reach;
        let scale = match node.motion.course {
            Course::Alone { .. } if self.random.f32() < 0.5 => {
                Vec2::splat(self.random.f32() * f32::from(self.random.bool()))
            }
            _ => (vec2(self.spread(), self.spread()) * 0.3 * reach - 0.1 * reach).exp(),
        };
        let is_centered = node.motion.heads().any(|(side, head)| matches!(self.kind(side, head), Kind::Centered(_)));
        self.symmetry.filter(|_| is_centered).inspect(|symmetry| shift[symmetry.mirror.axis] = 0.0);
        let step = Affine2::from_scale_angle_translation(scale, 0.0, center + shift - scale * center);
        let (mut waiting, takes_children) = (vec![node], self.random.bool());
        while let Some(Node { motion, children }) = waiting.pop() {
            let detour = step * motion.detour.unwrap_or_default();
            // Only what has no partner may vanish early, and nothing may swell much.
            let sizes = vec2(detour.matrix2.x_axis.x, detour.matrix2.y_axis.y);
            let least = if matches!(motion.course, Course::Alone { .. }) { 0.0 } else { 0.45 };
            if sizes.min_element() >= least && sizes.max_element() < 1.35 {
                *motion = self.motion(motion.course.clone(), Some(detour));
            }
            waiting.extend(children.iter_mut().filter(|_| takes_children));
        }
    }

    fn place_children(&mut self, parent: &Motion) -> Vec<Node> {
        let (Course::Becomes { from, to, .. }, forests) = (&parent.course, self.forests) else { return Vec::new() };
        self.place_group(Some(parent), [&forests[0].children[*from], &forests[1].children[to.contour]], 0.0)
    }

    fn place_group(&mut self, parent: Option<&Motion>, members: [&[usize]; 2], temperature: f32) -> Vec<Node> {
        let leaders = [0, 1].map(|side| {
            Vec::from_iter(members[side].iter().copied().filter(|own| self.kind(side, *own) != Kind::Follower))
        });
        let members = [&leaders[0][..], &leaders[1]];
        let (mut group, mut is_taken) = (Vec::new(), members.map(|members| vec![false; members.len()]));
        for [a, b] in self.partners(parent, members, temperature) {
            let motion = self.align(parent, [members[0][a], members[1][b]], 0.0);
            (is_taken[0][a], is_taken[1][b]) = (true, true);
            group.push(Node { children: self.place_children(&motion), motion });
        }
        for side in 0..2 {
            for (head, _) in members[side].iter().zip(&is_taken[side]).filter(|(_, is_taken)| !**is_taken) {
                let node = self.place_alone(parent, &group, side, *head, 0.0);
                group.push(node);
            }
        }
        group
    }

    /// Partners by place and size, as indices into `members`.
    fn partners(&mut self, parent: Option<&Motion>, members: [&[usize]; 2], temperature: f32) -> Vec<[usize; 2]> {
        let traces =
            [0, 1].map(|side| members[side].iter().map(|index| &self.forests[side].traces[*index]).collect::<Vec<_>>());
        // Places are compared half way, and in the frame that each side fills.
        let frames =
            traces.each_ref().map(|traces| traces.iter().map(|trace| trace.bounds).fold(Rect::EMPTY, Rect::union));
        let mut places = [0, 1].map(|side| {
            let place = |trace: &&Trace| {
                let shift =
                    if self.has_backdrop { Vec2::ZERO } else { frames[1 - side].center() - frames[side].center() };
                let carried = parent.map_or_else(|| trace.center + shift, |parent| parent.carry(side, trace.center));
                trace.center.midpoint(carried) + vec2(self.spread(), self.spread()) * 0.25 * temperature
            };
            traces[side].iter().map(place).enumerate().collect::<Vec<_>>()
        });
        let (known, is_filled, forests) = (places.clone(), self.is_filled, self.forests);
        let size = |trace: &Trace| {
            if is_filled {
                trace.area.abs().sqrt() + 0.05 * trace.length() as f32
            } else {
                0.25 * trace.length() as f32
            }
        };
        let cost = |a: usize, b: usize| {
            let (from, to) = (traces[0][a], traces[1][b]);
            let is_pinned = from.pins.iter().any(|pin| to.pins.iter().any(|other| other.0 == pin.0));
            // Cutting a ring open would move its dashes.
            let cuts_dashes = from.closed != to.closed && forests[usize::from(to.closed)].is_dashed;
            let turns_inside_out = (parent.is_some() || self.has_backdrop) && (from.area < 0.0) != (to.area < 0.0);
            let breaks_symmetry = discriminant(&self.kind(0, from.contour)) != discriminant(&self.kind(1, to.contour));
            if from.is_gone() || to.is_gone() || cuts_dashes || turns_inside_out || breaks_symmetry {
                return NEVER;
            }
            // Whatever is left over shrinks away, so the large ones gain most from a partner.
            let (sizes, gap) = ([size(from), size(to)], known[0][a].1.distance_squared(known[1][b].1));
            let unlike = 0.3 * f32::from(from.closed != to.closed);
            (gap + unlike) * (sizes[0] + sizes[1]) - 2.0 * sizes[0] * sizes[1] - 100.0 * f32::from(is_pinned)
        };
        let [before, after] = &mut places;
        let mut pairs = assign([before, after], &cost);
        pairs.sort_unstable();
        pairs
    }

    fn align(&mut self, parent: Option<&Motion>, [from, to]: [usize; 2], temperature: f32) -> Rc<Motion> {
        let (a, b, usual) = (&self.forests[0].traces[from], &self.forests[1].traces[to], Options::default());
        let is_angular = self.forests.iter().any(|forest| forest.is_angular);
        let options = Options {
            travel: usual.travel * (3.0 * temperature * self.spread()).exp(),
            corners: usual.corners * (1.0 + temperature * self.spread()),
            collapse: if is_angular { 100.0 } else { usual.collapse * (1.0 + temperature * self.spread()) },
            shrink: 0.3 * temperature * self.spread(),
            turn: 1.2 * temperature * self.spread().powi(3),
            rank: (3.0 * temperature * self.random.f32().powi(3)) as usize,
            smoothing: usual.smoothing * (1.0 + temperature * self.spread()),
        };
        // Following its solid keeps a hole from escaping.
        let following = if temperature == 0.0 { 0.7 } else { (0.7 + self.spread()).clamp(0.0, 1.0) };
        let squareness = temperature * self.random.f32();
        let vertices = a.vertices.len().max(b.vertices.len());
        let count =
            ((40.0 * a.length().max(b.length()).sqrt()) as usize).clamp(16, 40 + vertices).min(self.effort.samples);
        // A contour that is its own mirror image is aligned from the top of the mirror to the bottom.
        let halves = match (self.kind(0, from), self.kind(1, to)) {
            (Kind::Centered(top), Kind::Centered(other)) => Some([Half::new(a, top), Half::new(b, other)]),
            _ => None,
        };
        let count = if halves.is_some() { count * 2 / 3 } else { count };
        let side = |sampled, index: usize| {
            let (samples, trace) = (Trace::samples(sampled, count), [a, b][index]);
            let size = trace.bounds.size().max(Vec2::splat(0.5 * trace.radius));
            let scale = mix(Vec2::splat(trace.radius), 0.5 * size, squareness).recip();
            let place = |at: Vec2| match parent {
                Some(parent) => {
                    let halfway = at.midpoint(parent.carry(index, at)) - a.center.midpoint(b.center);
                    mix((at - trace.center) * scale, halfway * 3.0 / (a.radius + b.radius), following)
                }
                None => (at - trace.center) * scale,
            };
            Side { trace: sampled, places: samples.iter().map(|sample| place(sample.at)).collect(), samples }
        };
        self.effort.search -= 20.0 + (count * count) as f32 * (0.01 + count as f32 / 8000.0);
        if let Some(halves) = &halves {
            let half = self.aligner.align([&side(&halves[0].line, 0), &side(&halves[1].line, 1)], options);
            let alignment = Alignment { knots: Half::whole_knots(halves, &half.knots), ..half };
            return self.motion(Course::Becomes { from, to: Rc::new(b.clone()), alignment }, None);
        }
        // The way that a line runs matters to a fill only if it encloses something.
        let is_free = (!self.is_filled || b.area.abs() < 1e-6) && (!a.closed || !b.closed || b.pins.len() > 2);
        let (first, flipped) = (side(a, 0), is_free.then(|| b.flipped()));
        let tried = [Some(b), flipped.as_ref()]
            .into_iter()
            .flatten()
            .map(|to| (self.aligner.align([&first, &side(to, 1)], options), to));
        let (alignment, to) = tried.min_by(|a, b| a.0.cost.total_cmp(&b.0.cost)).expect("one way was tried");
        self.motion(Course::Becomes { from, to: Rc::new(to.clone()), alignment }, None)
    }

    /// Finds a place for a contour with no partner to shrink to, clear of its solid's edge and its siblings.
    fn place_alone(
        &mut self,
        parent: Option<&Motion>,
        siblings: &[Node],
        side: usize,
        head: usize,
        temperature: f32,
    ) -> Node {
        let trace = &self.forests[side].traces[head];
        let carried = parent.map_or(trace.center, |parent| parent.carry(side, trace.center));
        let enclosure: Vec<_> = parent.iter().flat_map(|parent| &parent.path).map(|ends| ends[1 - side]).collect();
        let frame = self.forests.iter().flat_map(|forest| &forest.traces).take(MOST_JUDGED).map(|trace| trace.bounds);
        let frame = frame.fold(Rect::EMPTY, Rect::union).grown(-0.02);
        // A bar is drawn on from its middle at full width, as a line is.
        let bar = trace
            .bar()
            .filter(|_| self.is_filled && self.effort.may_detour && self.forests[side].children[head].is_empty());
        let onto = |line: Vec2| outer(line, line);
        let mut best: Option<(f32, Rc<Motion>)> = None;
        for attempt in 0..if self.is_judged { 6 } else { 1 } {
            let reach = if temperature > 0.0 { self.random.f32() * 0.5 * temperature } else { 0.04 * attempt as f32 };
            let mut points = std::iter::repeat_with(|| carried + vec2(self.spread(), self.spread()) * reach);
            let is_inside = |point: &Vec2| {
                if enclosure.is_empty() { frame.contains(*point) } else { polygon::winding(&enclosure, *point) != 0 }
            };
            let point = points.by_ref().take(8).find(is_inside).unwrap_or(carried);
            let point = self.symmetry.map_or(point, |symmetry| symmetry.seed(side, head, point));
            let matrix = match bar {
                Some(along) if attempt == 0 && temperature == 0.0 => onto(along.perp()),
                Some(along) if self.random.bool() => onto(along) * self.random.f32().sqrt(),
                // Closing to a line, as an eye does, loses area evenly where shrinking to a point sags.
                _ if self.is_filled && self.random.f32() < temperature - 0.4 => {
                    onto(Vec2::AXES[self.random.usize(..2)]) * self.random.f32()
                }
                _ => Mat2::ZERO,
            };
            let seed = Affine2::from_mat2_translation(matrix, point - matrix * trace.center);
            let motion = self.motion(Course::Alone { side, head, seed }, None);
            let flaw = if self.is_judged { self.judge.clashes(&motion, parent, siblings) } else { 0.0 };
            if best.as_ref().is_none_or(|best| flaw < best.0) {
                best = Some((flaw, motion));
            }
            if flaw == 0.0 {
                break;
            }
        }
        Node { motion: best.expect("one place was tried").1, children: Vec::new() }
    }
}
