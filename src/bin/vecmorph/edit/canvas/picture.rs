//! The shape itself on the canvas. Whatever is slow to make ready is made so on a thread, and the last
//! picture stays until then.

use std::sync::mpsc::{self, Receiver};

use eframe::egui;
use vecmorph::keyframes::Keyframes;
use vecmorph::prelude::*;
use vecmorph::render::Rasterizer;
use vecmorph::shape::{Figure, Group};

use super::marks::{PairLine, Palette};
use crate::edit::Editor;
use crate::edit::model::motion::Motion;
use crate::edit::model::stance::Stance;
use crate::edit::model::{self, Owner, Places, Selection, keyframes, still, vertices};
use crate::edit::working::WorkingShape;

/// A shape with more parts than this is not made anew in each frame of a drag.
const HEAVY_PARTS: usize = 500;
/// This many vertices are paired within a frame.
const QUICK_VERTICES: usize = 300;

/// A revision, a layer and one of its keyframes.
type Key = (u64, Owner, usize);

#[derive(Default)]
pub struct Picture {
    /// Of the shape as it is now.
    latest: Option<Morph>,
    /// The version of the working shape that it was last compared with.
    version: u64,
    is_heavy: bool,
    /// The last one that was made ready, and whether that is the latest.
    ready: Option<(Morph, bool)>,
    pending: Option<Receiver<Morph>>,
    is_behind: bool,
    lift: Option<Lift>,
    preparer: Preparer,
    pub(super) skins: Option<(Key, Vec<Morph>)>,
    pub(super) pairs: Option<(Key, Vec<PairLine>)>,
}

/// A heavy shape, in two while some of it is dragged.
struct Lift {
    of: Selection,
    motion: Motion,
    /// What stays and what moves.
    halves: Option<[Morph; 2]>,
    pending: Receiver<[Morph; 2]>,
    /// The parts that only some vertices of move, those vertices, and the way to the shape's coordinates.
    bent: (Figure, Places, Affine2),
}

/// Draws a morph once on a thread, just as the canvas will, so that its outlines are flattened before a frame needs them.
#[derive(Clone, Default)]
struct Preparer {
    values: Vec<f32>,
    /// The view and the size, if drawing on the CPU.
    raster: Option<(Affine2, Vec2)>,
    context: egui::Context,
}

fn posed(morph: &Morph, values: &[f32]) -> Pose {
    let mut pose = Pose::new(morph);
    // An older morph may have fewer parameters.
    values.iter().enumerate().for_each(|(index, value)| _ = pose.jump(index, *value));
    pose
}

impl Preparer {
    fn spawn<T: Send + 'static>(&self, make: impl FnOnce(&Self) -> T + Send + 'static) -> Receiver<T> {
        let ((sender, receiver), preparer) = (mpsc::channel(), self.clone());
        std::thread::spawn(move || sender.send(make(&preparer)).map(|()| preparer.context.request_repaint()).is_ok());
        receiver
    }

    fn warm_up(&self, morph: Morph) -> Morph {
        let mut scene = Scene::new();
        scene.set_view(self.raster.unwrap_or_default().0);
        scene.draw(&posed(&morph, &self.values));
        match self.raster {
            Some((_, size)) => _ = Rasterizer::new(size.as_uvec2()).and_then(|mut target| target.render(&scene)),
            None => scene.resolve(&mut Default::default()),
        }
        morph
    }
}

/// Whether drawing `shape` now would take little pairing.
fn is_quick(shape: &Shape, stance: &Stance) -> bool {
    let cost = |owner| {
        let figures = model::values(shape, owner);
        let is_plain = figures.windows(2).all(|two| keyframes::pairs_plainly(two[0], two[1]));
        if is_plain || stance.frame(shape, owner).is_some() {
            0
        } else {
            figures.iter().map(|own| own.vertex_count()).sum()
        }
    };
    model::owners(shape).map(cost).sum::<usize>() <= QUICK_VERTICES
}

/// What stays of `shape` as `selection` moves, and what moves whole.
fn halves(shape: &Shape, stance: &Stance, selection: &Selection) -> [Shape; 2] {
    let mut rest = shape.clone();
    let moving = match selection {
        Selection::Layers(groups) => {
            let mut moving = Shape { points: Shape::default().points, ..shape.clone() };
            moving.groups.iter_mut().for_each(|group| group.hidden = true);
            for root in stance.roots(groups) {
                rest.groups[root].hidden = true;
                stance.family(root).iter().for_each(|own| moving.groups[*own].hidden = shape.groups[*own].hidden);
                for outer in std::iter::successors(shape.groups[root].parent, |own| shape.groups[*own].parent) {
                    let own = &mut moving.groups[outer];
                    (own.hidden, own.clip, own.mask, own.figures) = (false, None, None, Group::default().figures);
                }
            }
            moving
        }
        Selection::Vertices(owner, places) => {
            let mut left = stance.rough_figure(shape, *owner).into_owned();
            let (touched, mut whole, mut indices) =
                (vertices::parts_of(places), Figure { parts: Vec::new(), ..left }, 0..);
            left.parts.retain(|part| {
                let index = indices.next().unwrap_or_default();
                whole.parts.extend(vertices::is_whole(part, index, places).then(|| part.clone()));
                touched.binary_search(&index).is_err()
            });
            match owner {
                Some(group) => rest.groups[*group].figures = Keyframes::still(left).into(),
                None => rest.points = Keyframes::still(left),
            }
            whole.parts.iter_mut().for_each(|part| part.transform(stance.world(*owner)));
            Keyframes::still(whole).into()
        }
    };
    [rest, moving]
}

fn bent(shape: &Shape, stance: &Stance, selection: &Selection) -> (Figure, Places, Affine2) {
    let Selection::Vertices(owner, places) = selection else { return Default::default() };
    let (figure, mut bent, mut taken) = (stance.rough_figure(shape, *owner), Figure::default(), Places::new());
    for index in
        vertices::parts_of(places).into_iter().filter(|own| !vertices::is_whole(&figure.parts[*own], *own, places))
    {
        taken.extend(
            places
                .range([index, 0, 0]..[index + 1, 0, 0])
                .map(|[_, contour, vertex]| [bent.parts.len(), *contour, *vertex]),
        );
        bent.parts.push(figure.parts[index].clone());
    }
    (bent, taken, stance.world(*owner))
}

impl Picture {
    pub fn is_heavy(&self) -> bool {
        self.is_heavy
    }

    /// Whether what it shows is out of date.
    pub fn is_behind(&self) -> bool {
        self.is_behind
    }

    /// Whether a thread is at work for it.
    #[cfg(test)]
    pub fn is_busy(&self) -> bool {
        self.pending.is_some() || self.lift.as_ref().is_some_and(|lift| lift.halves.is_none())
    }

    pub fn view(&self) -> Rect {
        self.ready.as_ref().map_or(super::BLANK_VIEW, |(morph, _)| morph.view(false))
    }

    /// Shows `selection` moved, without making the whole shape anew.
    pub fn lift(&mut self, stance: &Stance, selection: &Selection, motion: Motion) {
        let Some(morph) = self.latest.clone() else { return };
        match &mut self.lift {
            Some(lift) if lift.of == *selection && self.ready.as_ref().is_some_and(|(_, is_latest)| *is_latest) => {
                lift.motion = motion
            }
            Some(lift) if lift.of == *selection && lift.halves.is_none() => lift.motion = motion,
            _ => {
                let (bent, of, stance, selection) =
                    (bent(morph.shape(), stance, selection), selection.clone(), stance.clone(), selection.clone());
                let make = move |preparer: &Preparer| {
                    halves(morph.shape(), &stance, &selection).map(|half| preparer.warm_up(Morph::new(half)))
                };
                self.lift = Some(Lift { of, motion, halves: None, pending: self.preparer.spawn(make), bent });
            }
        }
    }

    /// The morph to draw, which may be out of date.
    fn update(&mut self, working: &WorkingShape, stance: &Stance, is_dragging: bool) -> Option<Morph> {
        let shape = working.as_ref()?;
        let is_compared = std::mem::replace(&mut self.version, working.version()) == working.version();
        if !is_compared && self.latest.as_ref().is_none_or(|latest| latest.shape() != shape) {
            self.is_heavy = shape.figures().map(|figure| figure.parts.len()).sum::<usize>() > HEAVY_PARTS;
            self.latest = Some(Morph::new(shape.clone()));
            self.ready.iter_mut().for_each(|(_, is_latest)| *is_latest = false);
        }
        let latest = self.latest.clone()?;
        if let Some(done) = self.pending.as_ref().and_then(|pending| pending.try_recv().ok()) {
            let is_latest = std::ptr::eq(done.shape(), latest.shape());
            (self.ready, self.pending) = (Some((done, is_latest)), None);
        }
        let is_ready = self.ready.as_ref().is_some_and(|(_, is_latest)| *is_latest);
        let is_quick = !self.is_heavy && !is_ready && is_quick(shape, stance);
        if !is_ready && self.pending.is_none() && !(is_quick && is_dragging) {
            let (morph, is_heavy) = (latest.clone(), self.is_heavy);
            self.pending = Some(self.preparer.spawn(move |preparer| {
                morph.pair_all();
                if is_heavy { preparer.warm_up(morph) } else { morph }
            }));
        }
        self.is_behind = !is_ready && !is_quick;
        self.lift.take_if(|_| !is_dragging && !self.is_behind);
        if is_quick { Some(latest) } else { self.ready.as_ref().map(|(morph, _)| morph.clone()) }
    }
}

impl Editor {
    pub(super) fn draw_picture(&mut self, scene: &mut Scene, context: &egui::Context) {
        let (canvas, scale) = (&mut self.canvas, context.pixels_per_point());
        let raster = (Affine2::from_scale(Vec2::splat(scale)) * scene.view(), canvas.size() * scale);
        let (raster, values) = (canvas.viewport.is_on_cpu().then_some(raster), self.stance.values.clone());
        canvas.picture.preparer = Preparer { values, raster, context: context.clone() };
        let Some(morph) = canvas.picture.update(&self.project.shape, &self.stance, canvas.drag.is_some()) else {
            return;
        };
        let pose = match &mut self.timeline.preview {
            Some(preview) => {
                preview.pose.reload(&morph);
                scene.moment.time = context.input(|input| input.time as f32);
                preview.pose.clone()
            }
            None => posed(&morph, &self.stance.values),
        };
        canvas
            .picture
            .lift
            .iter_mut()
            .for_each(|lift| lift.halves = lift.halves.take().or_else(|| lift.pending.try_recv().ok()));
        if let Some(Lift { halves: Some([rest, moving]), motion, bent: (figure, places, world), .. }) =
            &canvas.picture.lift
        {
            scene.draw(&posed(rest, &self.stance.values));
            scene.draw(&posed(moving, &self.stance.values)).transform(motion.by);
            let mut figure = figure.clone();
            vertices::transform(&mut figure.parts, places, motion.within(*world), 1e-6);
            scene.draw(&still(figure)).transform(*world);
            return;
        }
        scene.draw(&pose).fade(if canvas.half_pin.is_some() { 0.25 } else { 1.0 });
        if canvas.options.shows_borders {
            scene.borders(&Body::posed(&pose), Palette::on(canvas.backdrop).collision);
        }
    }
}
