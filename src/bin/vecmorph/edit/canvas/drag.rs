//! A drag on the canvas. Each frame makes its edit afresh from the shape as it was at the start.
//!
//! A shape of very many parts is edited only when the pointer lets go; until then its picture is merely moved.

use eframe::egui::Modifiers;
use vecmorph::prelude::*;
use vecmorph::shape::{Gradient, GradientKind, Paint};

use crate::edit::Editor;
use crate::edit::model::keying::Aim;
use crate::edit::model::look::Look;
use crate::edit::model::motion::{self, Motion};
use crate::edit::model::stance::{Stance, inverse, zoom};
use crate::edit::model::starters::Starter;
use crate::edit::model::vertices::{self, Slot};
use crate::edit::model::{Owner, Place, Selection, figure_mut, is_only_morph, tidy};

/// The pixels that the pointer must travel before a press is a drag.
const SLACK: f32 = 3.0;
/// The degrees that a turn snaps to.
const NOTCH: f32 = 15.0;

pub enum Grip {
    /// From the place that snaps. If it comes to nothing, `clicked` is selected.
    Move {
        anchor: Vec2,
        clicked: Option<Selection>,
    },
    /// Both are in the frame's coordinates.
    Scale {
        center: Vec2,
        corner: Vec2,
    },
    Turn {
        center: Vec2,
        last: Vec2,
        degrees: f32,
    },
    Handle(Owner, (Place, usize)),
    Gradient {
        is_border: bool,
        end: usize,
    },
    Pivot(usize),
    /// The far end of the line from that place on a part.
    Pair(Slot, Vec2),
    /// It adds to this.
    Box(Selection),
    Draw(Starter),
    /// The handles of the pen's last vertex.
    Knot,
    Pan,
}

pub struct Drag {
    pub grip: Grip,
    pub start: Vec2,
    /// What it has done to the selection so far, if it moves that.
    pub motion: Option<Motion>,
    /// The ends of what is being drawn.
    pub span: Option<[Vec2; 2]>,
    is_under_way: bool,
    /// As it was at the start.
    stance: Stance,
    moving: Selection,
}

/// The two places that a gradient is dragged by.
pub fn gradient_ends(gradient: &Gradient) -> [Vec2; 2] {
    match gradient.kind {
        GradientKind::Linear => [gradient.start, gradient.end],
        GradientKind::Radial => [gradient.end, gradient.end + Vec2::X * gradient.radius],
    }
}

impl Editor {
    /// The selection, with what is welded to it.
    pub fn moving(&self) -> Selection {
        match &self.selection {
            Selection::Vertices(owner, places) if self.canvas.options.welds => Selection::Vertices(
                *owner,
                vertices::welded(&self.stance.rough_figure(self.shape(), *owner).parts, places),
            ),
            other => other.clone(),
        }
    }

    pub(super) fn start_drag(&mut self, grip: Grip) {
        let (start, stance, moving) = (self.canvas.pointer, self.stance.clone(), self.moving());
        self.canvas.drag = Some(Drag { grip, start, motion: None, span: None, is_under_way: false, stance, moving });
    }

    fn motion(&self, drag: &mut Drag, modifiers: Modifiers) -> Option<Motion> {
        let (canvas, travel) = (&self.canvas, self.canvas.pointer - drag.start);
        match &mut drag.grip {
            Grip::Move { anchor, .. } => {
                let axes = if modifiers.shift { Vec2::AXES[travel.abs().max_position()] } else { Vec2::ONE };
                Some(Motion::shift((canvas.snapped(*anchor + travel) - *anchor) * axes))
            }
            Grip::Scale { center, corner } => {
                let to_world = canvas.frame?.to_world;
                let to =
                    inverse(to_world).transform_point2(canvas.snapped(to_world.transform_point2(*corner) + travel));
                // Nothing could bring back what has been flattened.
                let nonzero =
                    |factor: f32| if factor.abs() < 1e3 { factor.abs().max(0.01).copysign(factor) } else { 1.0 };
                let factors = ((to - *center) / (*corner - *center)).map(nonzero);
                let factors = if modifiers.shift { Vec2::splat(factors.max_element()) } else { factors };
                Some(Motion::stretch(to_world, *center, factors))
            }
            Grip::Turn { center, last, degrees } => {
                let step = (std::mem::replace(last, canvas.pointer) - *center).angle_to(canvas.pointer - *center);
                *degrees += if step.is_finite() { step.to_degrees() } else { 0.0 };
                let notch = if modifiers.shift || canvas.options.snaps { NOTCH } else { 1.0 };
                Some(Motion::turn(*center, (*degrees / notch).round() * notch))
            }
            _ => None,
        }
    }

    /// Takes the drag up to where the pointer is.
    pub(super) fn follow(&mut self, modifiers: Modifiers, is_over: bool) {
        let Some(mut drag) = self.canvas.drag.take() else { return };
        let (pointer, pixel) = (self.canvas.pointer, self.canvas.pixel());
        drag.is_under_way |= pointer.distance(drag.start) >= SLACK * pixel || matches!(drag.grip, Grip::Pivot(_));
        if drag.is_under_way {
            drag.motion = self.motion(&mut drag, modifiers);
            let (area, to) = (Rect::around([drag.start, pointer]), self.canvas.snapped(pointer));
            match &drag.grip {
                Grip::Box(kept) if is_over || !self.canvas.picture.is_heavy() => self.select_in(area, kept.clone()),
                Grip::Draw(kind) => drag.span = Some(span(*kind, [self.canvas.snapped(drag.start), to], modifiers)),
                Grip::Knot => self.canvas.knots.last_mut().into_iter().for_each(|(at, leaving)| *leaving = to - *at),
                Grip::Pan | Grip::Pair(..) | Grip::Box(_) => {}
                _ if is_over || !self.canvas.picture.is_heavy() => {
                    self.project.revert();
                    self.edit(|shape, _, _| apply(shape, &drag, to, pixel));
                }
                _ => {}
            }
            if let Some(motion) = drag.motion.filter(|_| self.canvas.picture.is_heavy()) {
                self.canvas.picture.lift(&drag.stance, &drag.moving, motion);
            }
        }
        match (drag.grip, drag.span) {
            (grip, _) if !is_over => self.canvas.drag = Some(Drag { grip, ..drag }),
            (Grip::Move { clicked: Some(clicked), .. }, _) if !drag.is_under_way => self.selection = clicked,
            (Grip::Draw(kind), Some(ends)) => self.add_starter(kind, ends),
            (Grip::Pair(slot, from), _) if drag.is_under_way => self.pin_to_neighbour(slot, from),
            (Grip::Pivot(_), _) => _ = self.canvas.cancel(),
            _ => {}
        }
    }

    fn select_in(&mut self, area: Rect, mut kept: Selection) {
        let (shape, stance) = (self.shape(), &self.stance);
        match &mut kept {
            Selection::Layers(_) if is_only_morph(shape) => {
                kept = Selection::Vertices(None, stance.vertices_in(shape, None, area))
            }
            Selection::Layers(groups) => {
                let free = stance.layers_in(shape, area).filter(|group| !self.layers.is_locked(shape, Some(*group)));
                groups.extend(stance.roots(&free.collect()))
            }
            Selection::Vertices(owner, places) => places.append(&mut stance.vertices_in(shape, *owner, area)),
        }
        self.selection = kept;
    }
}

/// The corners, or the centre and the tip, of what is being drawn.
fn span(kind: Starter, [from, to]: [Vec2; 2], modifiers: Modifiers) -> [Vec2; 2] {
    if !matches!(kind, Starter::Rectangle | Starter::Ellipse) {
        return [from, to];
    }
    let reach = if modifiers.shift { (to - from).signum() * (to - from).abs().max_element() } else { to - from };
    [if modifiers.alt { from - reach } else { from }, from + reach]
}

fn apply(shape: &mut Shape, Drag { grip, stance, moving, motion, .. }: &Drag, to: Vec2, pixel: f32) -> Result<()> {
    let local = |world: Affine2| tidy(inverse(world).transform_point2(to), pixel / zoom(world));
    match (grip, motion) {
        (_, Some(motion)) => motion.apply(shape, stance, moving, pixel)?,
        (Grip::Pivot(group), _) => motion::set_pivot(shape, stance, *group, to, pixel),
        (Grip::Handle(owner, (place, end)), _) => {
            let frame = Aim::new(shape, stance, *owner)?.figure(shape, *owner)?;
            vertices::move_handle(
                &mut figure_mut(shape, *owner, frame).parts,
                *place,
                *end,
                local(stance.world(*owner)),
            );
        }
        (Grip::Gradient { is_border, end }, _) => {
            let Some((target, before, _)) = Look::of_selection(shape, stance, moving) else { return Ok(()) };
            let mut look = before.clone();
            if let Some(Paint::Gradient(own)) = if *is_border { &mut look.style.border } else { &mut look.style.fill } {
                let to = local(stance.world(target.0) * own.transform);
                match (own.kind, end) {
                    (GradientKind::Linear, 0) => own.start = to,
                    (GradientKind::Linear, _) => own.end = to,
                    (GradientKind::Radial, 0) => (own.start, own.end) = (to + (own.start - own.end), to),
                    (GradientKind::Radial, _) => own.radius = tidy(Vec2::X * own.end.distance(to), 0.1 * pixel).x,
                }
            }
            look.apply(&before, shape, stance, &target)?;
        }
        _ => {}
    }
    Ok(())
}
