//! The column beside a character: a button for each state, and a slider for each parameter and uniform.

use vecmorph::prelude::*;

use super::knobs::Knob;
use super::player::Player;
use super::widgets::{ACCENT, DIM, INK, PLATE, Slider, play_button};

const WIDTH: f32 = 264.0;
const MARGIN: f32 = 20.0;
const BUTTON: f32 = 28.0;
const GAP: f32 = 8.0;
const SLIDER: f32 = 46.0;
const LABEL_PX: f32 = 13.5;
const MOST_LETTERS: usize = 20;

/// Each with the index of its state, parameter or knob.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Control {
    State(usize),
    Slider(usize),
    /// Stops or starts a parameter that plays by itself.
    Play(usize),
    Knob(usize),
}

pub struct Panel {
    pub area: Rect,
    /// The smaller ones first, where they overlap.
    controls: Vec<(Control, Rect)>,
    /// How far it is scrolled, which is no further than its controls go.
    pub scroll: f32,
}

fn label(name: &str) -> Text<'_> {
    let end = name.char_indices().nth(MOST_LETTERS).map_or(name.len(), |(end, _)| end);
    Text::new(&name[..end]).size(LABEL_PX)
}

fn slider(row: Rect) -> Slider {
    Slider(Rect::new(row.min.x + GAP, row.max.y - 14.0, row.size().x - 2.0 * GAP, 2.0))
}

impl Panel {
    /// At the right of `stage`, unless the bar shows all that the shape has.
    pub fn new(player: Option<&Player>, knobs: &[Knob], stage: Rect, scroll: f32) -> Option<Self> {
        let shape = player.map(|player| player.pose.morph().shape());
        let (states, parameters) = shape.map(|shape| (&shape.states[..], &shape.parameters[..])).unwrap_or_default();
        (parameters.len() > 1 || !states.is_empty() || !knobs.is_empty()).then_some(())?;
        let area = Rect { min: stage.min.with_x(stage.max.x - WIDTH.min(0.5 * stage.size().x)), ..stage };
        let (inner, mut controls) = (area.grown(-MARGIN), Vec::new());
        let mut pen = inner.min;
        for (index, state) in states.iter().enumerate() {
            let width = label(&state.name).bounds().size().x + BUTTON;
            if pen.x > inner.min.x && pen.x + width > inner.max.x {
                pen = vec2(inner.min.x, pen.y + BUTTON + GAP);
            }
            controls.push((Control::State(index), Rect::new(pen.x, pen.y, width, BUTTON)));
            pen.x += width + GAP;
        }
        let mut top = if controls.is_empty() { pen.y } else { pen.y + BUTTON + MARGIN };
        let row = |top| Rect::new(inner.min.x - GAP, top, inner.size().x + 2.0 * GAP, SLIDER);
        let moved = player.map(|player| player.moved);
        for (index, parameter) in parameters.iter().enumerate().filter(|(index, _)| Some(*index) != moved) {
            let button = Rect::new(inner.max.x - 62.0, top, 22.0, 22.0);
            controls.extend(parameter.play.map(|_| (Control::Play(index), button)));
            controls.push((Control::Slider(index), row(top)));
            top += SLIDER;
        }
        for index in 0..knobs.len() {
            controls.push((Control::Knob(index), row(top)));
            top += SLIDER;
        }
        let scroll = scroll.min(top - inner.max.y).max(0.0);
        for (_, place) in &mut controls {
            *place = Rect { min: place.min - Vec2::Y * scroll, max: place.max - Vec2::Y * scroll };
        }
        Some(Self { area, controls, scroll })
    }

    pub fn control_at(&self, pointer: Vec2) -> Option<Control> {
        self.controls.iter().find(|(_, place)| place.contains(pointer) && self.area.contains(pointer)).map(|own| own.0)
    }

    pub fn place_of(&self, control: Control) -> Option<Rect> {
        self.controls.iter().find(|(own, _)| *own == control).map(|(_, place)| *place)
    }

    /// Where a slider is, from 0 to 1, once it is dragged to `pointer`.
    pub fn value_at(&self, control: Control, pointer: Vec2) -> Option<f32> {
        Some(slider(self.place_of(control)?).value_at(pointer))
    }

    pub fn draw(&self, scene: &mut Scene, player: Option<&Player>, knobs: &[Knob], pointer: Vec2) {
        let hovered = self.control_at(pointer);
        scene.rect(self.area, PLATE);
        for (control, place) in self.controls.iter().copied().filter(|(_, place)| place.touches(self.area)) {
            let ink = if hovered == Some(control) { INK } else { DIM };
            let (slider, y) = (slider(place), place.min.y + 11.0);
            match (control, player) {
                (Control::Knob(index), _) => {
                    let knob = &knobs[index];
                    let value = format!("{:.*}", if knob.is_whole { 0 } else { 2 }, knob.value);
                    scene.text(label(&knob.label).at([slider.0.min.x, y]).color(INK));
                    scene.text(label(&value).at([slider.0.max.x, y]).align(Align::Right).color(ink));
                    slider.draw(scene, knob.share(), []);
                }
                (_, None) => {}
                (Control::State(index), Some(player)) => {
                    let state = &player.pose.morph().shape().states[index];
                    let is_reached =
                        state.values.iter().all(|(index, value)| (player.value(*index) - value).abs() < 0.1);
                    let half = Vec2::X * 0.5 * (place.size().x - BUTTON);
                    let color = if is_reached { ACCENT } else { vecmorph::keyframes::mix(PLATE, ink, 0.25) };
                    scene.line(place.center() - half, place.center() + half).width(BUTTON).color(color);
                    let text = label(&state.name).at(place.center()).align(Align::Center);
                    scene.text(text.color(if is_reached { PLATE } else { INK }));
                }
                (Control::Slider(index), Some(player)) => {
                    scene.text(label(&player.parameters()[index].name).at([slider.0.min.x, y]).color(INK));
                    Slider::write(scene, player.value(index), vec2(slider.0.max.x, y), LABEL_PX, ink);
                    slider.draw(scene, player.value(index), []);
                }
                (Control::Play(index), Some(player)) => play_button(scene, place, !player.is_stopped(index), ink),
            }
        }
    }
}
