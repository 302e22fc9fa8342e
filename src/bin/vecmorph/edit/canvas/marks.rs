//! The grid, vertices and handles. They are drawn in one scene with the shape, so that they line up with it.

use vecmorph::app::NIGHT;
use vecmorph::keyframes::Keyframes;
use vecmorph::prelude::*;
use vecmorph::shape::{Figure, Part, PartKind};

use super::drag::{Drag, Grip, gradient_ends};
use super::grasp::handles;
use super::{Canvas, GRASP, Tool};
use crate::edit::Editor;
use crate::edit::model::stance::Frame;
use crate::edit::model::vertices::{self, Slot};
use crate::edit::model::{Owner, Places, Selection, still, values};
use crate::edit::widgets::{ACCENT, COOL};

/// Past this many vertices, only those near the pointer get a marker.
const MOST_MARKERS: usize = 600;
const MOST_PAIR_LINES: usize = 120;
/// A neighbouring keyframe with more parts than this is not shown.
const MOST_ONION_PARTS: usize = 500;

/// From a place on a part of this keyframe to its partner in the neighbouring one.
pub type PairLine = (Slot, Vec2, Vec2);

/// The colours of the marks.
#[derive(Clone, Copy)]
pub struct Palette {
    /// Around each dot, to set it off from the shape.
    rim: Color,
    /// Of vertices, the grid and words.
    pub plain: Color,
    selected: Color,
    handle: Color,
    pin: Color,
    pub collision: Color,
}

impl Palette {
    pub fn on(backdrop: Color) -> Self {
        let [red, green, blue, _] = backdrop.to_array();
        let pale = [NIGHT, Color::WHITE, ACCENT, COOL, Color::hex(0xffd166), Color::hex(0x5eff9e)];
        let dark = [0xffffff, 0x0d0f1c, 0xe0207a, 0x0a7ea4, 0xb86e00, 0x0a9446].map(Color::hex);
        let [rim, plain, selected, handle, pin, collision] = if red + green + blue > 2.0 { dark } else { pale };
        Self { rim, plain, selected, handle, pin, collision }
    }
}

struct Pen<'a> {
    scene: &'a mut Scene,
    palette: Palette,
    pixel: f32,
}

impl Pen<'_> {
    fn dot(&mut self, at: Vec2, radius: f32, color: Color) {
        self.scene.disc(at, (radius + 1.2) * self.pixel, self.palette.rim);
        self.scene.disc(at, radius * self.pixel, color);
    }

    fn line(&mut self, from: Vec2, to: Vec2, color: Color) {
        self.scene.line(from, to).color(color);
    }

    fn outline(&mut self, parts: &[Part], world: Affine2, color: Color) {
        let tolerance = 0.3 * self.pixel / crate::edit::model::stance::zoom(world);
        for (part, contour) in
            parts.iter().flat_map(|part| part.contours.iter().map(move |own| (part, own))).take(MOST_MARKERS)
        {
            let points: Vec<_> = contour.flattened(tolerance).map(|vertex| world.transform_point2(vertex.at)).collect();
            for ring in points.chunks(if part.kind == PartKind::Triangles { 3 } else { usize::MAX }).take(MOST_MARKERS)
            {
                self.scene.polyline(ring.iter().chain(ring.first().filter(|_| contour.closed)).copied()).color(color);
            }
        }
    }
}

fn draw_grid(scene: &mut Scene, canvas: &Canvas, palette: &Palette) {
    let (shown, step) = (canvas.shown(), canvas.grid_step());
    for axis in 0..2 {
        for index in ((shown.min[axis] / step) as i64..=(shown.max[axis] / step) as i64).take(1000) {
            let ([mut from, mut to], strength) = (
                [shown.min, shown.max],
                if index == 0 {
                    0.22
                } else if index % 5 == 0 {
                    0.08
                } else {
                    0.035
                },
            );
            (from[axis], to[axis]) = (index as f32 * step, index as f32 * step);
            scene.line(from, to).color(palette.plain.faded(strength));
        }
    }
}

impl Editor {
    /// In the shape's coordinates, if they are on show.
    pub(super) fn pair_lines(&mut self) -> Vec<PairLine> {
        let Some((owner, frame, other)) = self.pairing().filter(|_| self.canvas.options.shows_pairs) else {
            return Vec::new();
        };
        let (key, world) = ((self.project.revision, owner, frame), self.stance.world(owner));
        if self.canvas.picture.pairs.as_ref().is_none_or(|(known, _)| *known != key) {
            let figures = values(self.shape(), owner);
            let two = Keyframes::even([frame.min(other), frame.max(other)].map(|own| figures[own].clone()).into());
            let morph = Morph::new(two.expect("it has points").into());
            let [from, to] = [frame, other].map(|own| morph.figure_between(0, f32::from(own == frame.max(other))));
            let pairs = vertices::all(&from.parts)
                .zip(vertices::all(&to.parts))
                .step_by(from.vertex_count() / MOST_PAIR_LINES + 1);
            let line = |((_, from), (_, to)): ((_, &vecmorph::geom::Vertex), (_, &vecmorph::geom::Vertex))| {
                Some(((frame, vertices::nearest_edge(&figures[frame].parts, from.at)?.0[0]), from.at, to.at))
            };
            self.canvas.picture.pairs = Some((key, pairs.filter_map(line).collect()));
        }
        let lines = self.canvas.picture.pairs.iter().flat_map(|(_, lines)| lines);
        lines.map(|(slot, from, to)| (*slot, world.transform_point2(*from), world.transform_point2(*to))).collect()
    }

    pub(super) fn draw_underlay(&mut self, scene: &mut Scene) {
        let (canvas, palette) = (&self.canvas, Palette::on(self.canvas.backdrop));
        if canvas.options.shows_grid && self.timeline.preview.is_none() {
            draw_grid(scene, canvas, &palette);
        }
        if let Some(view) = self.shape().view {
            scene.polyline(view.corners()).closed().color(palette.plain.faded(0.35));
        }
        let is_wanted = (canvas.options.shows_onion || canvas.tool == Tool::Pin) && self.timeline.preview.is_none();
        let Some((owner, frame, _)) = self.pairing().filter(|_| is_wanted) else { return };
        let key = (self.project.revision, owner, frame);
        if canvas.picture.skins.as_ref().is_none_or(|(known, _)| *known != key) {
            let figures = values(self.shape(), owner);
            let beside = [frame.wrapping_sub(1), frame + 1].into_iter().filter_map(|own| figures.get(own));
            let skins = beside.filter(|own| own.parts.len() <= MOST_ONION_PARTS).map(|own| still(Figure::clone(own)));
            self.canvas.picture.skins = Some((key, skins.collect()));
        }
        for skin in self.canvas.picture.skins.iter().flat_map(|(_, skins)| skins) {
            scene.draw(skin).transform(self.stance.world(owner)).fade(0.16);
        }
    }

    pub(super) fn draw_marks(&mut self, scene: &mut Scene) {
        let (lines, canvas, shape) = (self.pair_lines(), &self.canvas, self.shape());
        let (palette, pixel) = (Palette::on(canvas.backdrop), canvas.pixel());
        let (pen, motion) = (&mut Pen { scene, palette, pixel }, canvas.drag.as_ref().and_then(|drag| drag.motion));
        // The marks of a heavy shape are left out while only its picture moves.
        let is_in_place = motion.is_none() || !canvas.picture.is_heavy();
        if let Some((owner, _, other)) = self.pairing().filter(|_| !lines.is_empty() || canvas.half_pin.is_some()) {
            pen.outline(&values(shape, owner)[other].parts, self.stance.world(owner), palette.pin);
        }
        for (_, from, to) in lines {
            pen.line(from, to, palette.pin.faded(0.7));
            pen.dot(to, 2.5, palette.pin);
        }
        match &self.selection {
            _ if !is_in_place => {}
            Selection::Vertices(owner, places) => self.draw_vertices(pen, *owner, places),
            Selection::Layers(groups) => {
                for group in groups.iter().copied().take(MOST_MARKERS / 10) {
                    let (figure, world) = (self.stance.figure(shape, Some(group)), self.stance.world(Some(group)));
                    figure.inspect(|figure| pen.outline(&figure.parts, world, palette.handle.faded(0.8)));
                }
            }
        }
        let frame = canvas
            .frame
            .map(|frame| Frame { to_world: motion.map_or(frame.to_world, |own| own.by * frame.to_world), ..frame });
        if let Some((corners, [foot, knob])) =
            frame.filter(|_| canvas.tool == Tool::Select).and_then(|own| canvas.frame_handles(own))
        {
            pen.scene.polyline(corners).closed().color(palette.handle.faded(0.6));
            pen.line(foot, knob, palette.handle.faded(0.6));
            pen.dot(knob, 4.0, palette.handle);
            corners
                .into_iter()
                .for_each(|at| _ = pen.scene.rect(Rect::centered(at, Vec2::splat(7.0 * pixel)), palette.handle));
        }
        if let (Selection::Layers(_), Some(Some(group)), true) = (&self.selection, self.selection.only(), is_in_place) {
            let pivot = self.stance.pivot(shape, group);
            for (color, width) in [(palette.rim, 3.5), (palette.pin, 1.5)] {
                Vec2::AXES.into_iter().for_each(|axis| {
                    _ = pen.scene.line(pivot - 7.0 * pixel * axis, pivot + 7.0 * pixel * axis).width(width).color(color)
                });
            }
        }
        for (_, gradient, world) in self.gradients().into_iter().filter(|_| is_in_place) {
            let [from, to] = gradient_ends(&gradient).map(|at| world.transform_point2(at));
            pen.line(from, to, palette.plain);
            for (at, stop) in [(from, gradient.stops[0]), (to, gradient.stops[gradient.stops.len() - 1])] {
                pen.dot(at, 6.0, palette.plain);
                pen.dot(at, 3.5, stop.color.opaque());
            }
        }
        draw_tool(pen, canvas);
    }

    fn draw_vertices(&self, pen: &mut Pen, owner: Owner, places: &Places) {
        let Some(figure) = self.stance.figure(self.shape(), owner) else { return };
        let (world, palette, is_sparse) =
            (self.stance.world(owner), pen.palette, figure.vertex_count() <= MOST_MARKERS);
        if is_sparse || figure.parts.len() == 1 {
            pen.outline(&figure.parts, world, palette.plain.faded(0.3));
        }
        for handle in handles(&figure.parts, places, world) {
            pen.line(handle.vertex, handle.at, palette.handle);
            pen.dot(handle.at, 3.0, palette.handle);
        }
        let placed = vertices::all(&figure.parts).map(|(place, vertex)| (place, world.transform_point2(vertex.at)));
        let distance = |at: Vec2| at.distance(self.canvas.pointer) / self.canvas.pixel();
        let is_chosen = |place: &_| {
            places.len() <= MOST_MARKERS
                && places.first() <= Some(place)
                && places.last() >= Some(place)
                && places.contains(place)
        };
        for (place, at) in
            placed.filter(|(place, at)| is_sparse || distance(*at) < 40.0 || is_chosen(place)).take(2 * MOST_MARKERS)
        {
            let is_selected = places.contains(&place);
            pen.dot(
                at,
                if is_selected || distance(at) < GRASP { 4.5 } else { 3.0 },
                if is_selected { palette.selected } else { palette.plain },
            );
        }
        let pins = figure.parts.iter().flat_map(|part| &part.pins).map(|pin| world.transform_point2(pin.1));
        for at in pins.chain(self.canvas.half_pin.map(|pin| pin.1)) {
            let head = at + vec2(7.0, -14.0) * pen.pixel;
            pen.line(at, head, palette.plain);
            pen.dot(head, 4.0, palette.pin);
        }
    }
}

/// Whatever a tool has half done.
fn draw_tool(pen: &mut Pen, canvas: &Canvas) {
    let (palette, brush) = (pen.palette, canvas.brush());
    match &canvas.drag {
        Some(Drag { grip: Grip::Box(_), start, .. }) => {
            _ = pen.scene.rect(Rect::around([*start, canvas.pointer]), palette.handle.faded(0.15))
        }
        Some(Drag { grip: Grip::Pair(_, from), .. }) => pen.line(*from, canvas.pointer, palette.plain),
        Some(Drag { grip: Grip::Draw(kind), span: Some([from, to]), .. }) => {
            pen.scene.draw(&still(Figure::new(vec![brush.starter(*kind, *from, *to)])));
        }
        _ => {}
    }
    if let Some((last, leaving)) = canvas.knots.last() {
        let ahead = canvas.drag.is_none().then_some((canvas.pointer, Vec2::ZERO));
        pen.scene.draw(&still(Figure::new(vec![
            brush.pen(&Vec::from_iter(canvas.knots.iter().copied().chain(ahead)), false),
        ])));
        pen.line(*last - *leaving, *last + *leaving, palette.handle);
        canvas.knots.iter().for_each(|knot| pen.dot(knot.0, 3.5, palette.selected));
    }
}
