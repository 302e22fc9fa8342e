//! What the canvas shows. All of it is one vecmorph scene, so that what is edited is what is drawn.

use std::sync::mpsc::{self, Receiver};

use eframe::egui;
use vecmorph::app::NIGHT;
use vecmorph::prelude::*;
use vecmorph::shape::{Figure, PartKind};

use super::canvas::{self, Canvas, Drag, GRASP, Tool};
use super::ops::{self, still};
use super::widgets::{ACCENT, COOL};

/// Past this many vertices, only those that are selected or near the pointer get a marker.
const MOST_MARKERS: usize = 600;
const MOST_PAIR_LINES: usize = 200;

/// The colours of the canvas and of the marks on it.
#[derive(Clone, Copy)]
pub struct Palette {
    backdrop: Color,
    /// Around each dot, to set it off from the shape.
    rim: Color,
    /// Of vertices, the grid and words.
    pub plain: Color,
    selected: Color,
    handle: Color,
    pin: Color,
    collision: Color,
}

impl Palette {
    pub fn on(backdrop: Color) -> Self {
        let [red, green, blue, _] = backdrop.to_array();
        let pale = [NIGHT, Color::WHITE, ACCENT, COOL, Color::hex(0xffd166), Color::hex(0x5eff9e)];
        let dark = [0xffffff, 0x0d0f1c, 0xe0207a, 0x0a7ea4, 0xb86e00, 0x0a9446].map(Color::hex);
        let [rim, plain, selected, handle, pin, collision] = if red + green + blue > 2.0 { dark } else { pale };
        Self { backdrop, rim, plain, selected, handle, pin, collision }
    }
}

/// Pairs control points on a thread of its own, so that the UI never waits for that.
#[derive(Default)]
pub struct Pairer {
    /// The last one that is ready, with the revision that it is of.
    pub morph: Option<(u64, Morph)>,
    pending: Option<Receiver<(u64, Morph)>>,
    /// Each control point alone, as of a revision.
    stills: (u64, Vec<Morph>),
    /// As of the same revision, so that it holds still during a drag.
    pub backdrop: Color,
}

impl Pairer {
    pub fn update(&mut self, shape: &Shape, revision: u64, context: &egui::Context) {
        if let Some(done) = self.pending.as_ref().and_then(|pending| pending.try_recv().ok()) {
            (self.morph, self.pending) = (Some(done), None);
        }
        if self.pending.is_none() && self.morph.as_ref().is_none_or(|(known, _)| *known != revision) {
            let ((sender, receiver), morph, context) = (mpsc::channel(), Morph::new(shape.clone()), context.clone());
            self.pending = Some(receiver);
            std::thread::spawn(move || {
                morph.pair_all();
                sender.send((revision, morph)).map(|()| context.request_repaint())
            });
        }
        if self.stills.0 != revision || self.stills.1.len() != shape.points.points().len() {
            self.stills = (revision, shape.points.values().cloned().map(still).collect());
            self.backdrop = shape.backdrop();
        }
    }

    pub fn is_busy(&self) -> bool {
        self.pending.is_some()
    }
}

/// What is on show.
pub struct Subject<'a> {
    pub shape: &'a Shape,
    /// The control point that the parameter is on, if any.
    pub point: Option<usize>,
    pub at: f32,
    pub spin: Spin,
}

pub fn compose(canvas: &Canvas, pairer: &Pairer, Subject { shape, point, at, spin }: Subject) -> Scene {
    let (mut scene, size) = (Scene::new(), canvas.area.size());
    let palette = &Palette::on(pairer.backdrop);
    scene.rect(Rect { min: Vec2::ZERO, max: size }, palette.backdrop);
    scene.set_view(canvas.camera.to_pixels(size));
    if canvas.shows_grid {
        draw_grid(&mut scene, canvas, palette);
    }
    let blended = pairer.morph.as_ref().map(|(_, morph)| morph);
    let Some(point) = point else {
        blended
            .inspect(|morph| draw_body(&mut scene, canvas, palette, Body::new(morph).rotate(spin.angle()).morph(at)));
        return scene;
    };
    let (figure, other) = (&shape.points.points()[point].value, canvas::neighbour(shape, point));
    let is_picking = canvas.half_pin.is_some();
    for skin in
        [point.wrapping_sub(1), point + 1].into_iter().filter(|_| canvas.shows_onion || canvas.tool == Tool::Pin)
    {
        pairer
            .stills
            .1
            .get(skin)
            .map(|still| scene.draw(still).fade(if is_picking && skin == other { 1.0 } else { 0.16 }));
    }
    // While it is being changed, it differs from its still.
    let kept = pairer.stills.1.get(point).filter(|still| still.shape().points.points()[0].value == *figure);
    let own = kept.cloned().unwrap_or_else(|| still(figure.clone()));
    if is_picking {
        scene.draw(&own).fade(0.16);
    } else {
        draw_body(&mut scene, canvas, palette, Body::new(&own));
    }
    if let Some(morph) = blended
        .filter(|morph| canvas.shows_pairs && other != point && morph.shape().points.points().len() > point.max(other))
    {
        let [from, to] = [0.0, 1.0].map(|weight| morph.figure_between(point.min(other), weight));
        let pairs = ops::vertices(&from).zip(ops::vertices(&to)).step_by(from.vertex_count() / MOST_PAIR_LINES + 1);
        pairs.for_each(|((_, from), (_, to))| _ = scene.line(from.at, to.at).color(palette.pin.faded(0.7)));
    }
    draw_marks(&mut scene, canvas, palette, figure);
    scene
}

fn draw_body(scene: &mut Scene, canvas: &Canvas, palette: &Palette, body: Body) {
    scene.body(&body);
    if canvas.shows_borders {
        scene.borders(&body, palette.collision);
    }
}

fn draw_grid(scene: &mut Scene, canvas: &Canvas, palette: &Palette) {
    let (shown, step) = (Rect::centered(canvas.camera.center, canvas.area.size() * canvas.pixel()), canvas.grid_step());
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

fn draw_marks(scene: &mut Scene, canvas: &Canvas, palette: &Palette, figure: &Figure) {
    let pixel = canvas.pixel();
    let dot = |scene: &mut Scene, at: Vec2, radius: f32, color| {
        scene.disc(at, (radius + 1.2) * pixel, palette.rim);
        scene.disc(at, radius * pixel, color);
    };
    for mesh in figure.parts.iter().filter(|part| part.kind == PartKind::Triangles).flat_map(|part| &part.contours) {
        for corners in mesh.vertices.chunks(3).take(MOST_MARKERS) {
            scene.polyline(corners.iter().map(|corner| corner.at)).closed().color(palette.plain.faded(0.25));
        }
    }
    for (_, _, vertex, handle) in canvas.handles(figure) {
        scene.line(vertex, handle).color(palette.handle);
        dot(scene, handle, 3.0, palette.handle);
    }
    let is_sparse = figure.vertex_count() <= MOST_MARKERS;
    for (place, vertex) in ops::vertices(figure) {
        let (is_selected, distance) = (canvas.selection.contains(&place), vertex.at.distance(canvas.pointer) / pixel);
        if is_sparse || is_selected || distance < 60.0 {
            dot(
                scene,
                vertex.at,
                if is_selected || distance < GRASP { 4.5 } else { 3.0 },
                if is_selected { palette.selected } else { palette.plain },
            );
        }
    }
    for at in figure.parts.iter().flat_map(|part| &part.pins).map(|pin| pin.1).chain(canvas.half_pin.map(|pin| pin.1)) {
        scene.line(at, at + vec2(7.0, -14.0) * pixel).width(1.5).color(palette.plain);
        dot(scene, at + vec2(7.0, -14.0) * pixel, 4.0, palette.pin);
    }
    if let Some((frame, knob)) = canvas.frame(figure).filter(|_| canvas.tool == Tool::Select) {
        scene.polyline(frame.corners()).closed().color(palette.handle.faded(0.6));
        scene.line(knob, vec2(knob.x, frame.min.y)).color(palette.handle.faded(0.6));
        dot(scene, knob, 4.0, palette.handle);
        frame
            .corners()
            .into_iter()
            .for_each(|corner| _ = scene.rect(Rect::centered(corner, Vec2::splat(7.0 * pixel)), palette.handle));
    }
    if let Some((Drag::Box, start, _)) = &canvas.drag {
        scene.rect(Rect::around([*start, canvas.pointer]), palette.handle.faded(0.15));
    }
    if let Some((last, leaving)) = canvas.knots.last() {
        let ahead = canvas.drag.is_none().then_some((canvas.pointer, Vec2::ZERO));
        scene.draw(&still(Figure::new(vec![ops::pen_part(
            &Vec::from_iter(canvas.knots.iter().copied().chain(ahead)),
            false,
        )])));
        scene.line(*last - *leaving, *last + *leaving).color(palette.handle);
        canvas.knots.iter().for_each(|knot| dot(scene, knot.0, 3.5, palette.selected));
    }
}
