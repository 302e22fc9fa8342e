//! Shapes side by side in a grid.

use vecmorph::assets::Live;
use vecmorph::builtin;
use vecmorph::prelude::*;

use super::widgets::{DIM, INK};

pub struct Exhibit {
    pub name: String,
    pub morph: Live<Morph>,
    pub spin: Spin,
    pub shows_borders: bool,
}

impl Exhibit {
    pub fn new(name: &str, morph: Live<Morph>) -> Self {
        Self { name: name.into(), morph, spin: Spin::default(), shows_borders: false }
    }

    pub fn fixed(name: &str, shape: Shape) -> Self {
        Self::new(name, Live::fixed(Morph::new(shape)))
    }

    /// Draws it as large as fits in `frame`.
    pub fn draw(&self, scene: &mut Scene, frame: Rect, at: f32) {
        let morph = self.morph.get();
        let body = Body::new(&morph).transform(morph.view(true).fit(frame)).rotate(self.spin.angle()).morph(at);
        scene.body(&body).fade(if self.shows_borders { 0.35 } else { 1.0 });
        if self.shows_borders {
            scene.borders(&body, Color::hex(0x5eff9e));
        }
    }
}

pub fn builtin() -> Vec<Exhibit> {
    builtin::SHAPES.names().filter_map(|name| Some(Exhibit::fixed(name, builtin::shape(name).ok()?))).collect()
}

/// The largest `count` equal cells that fill `frame` in rows.
pub fn cells(count: usize, frame: Rect) -> impl Iterator<Item = Rect> {
    let cell_size = move |columns: usize| frame.size() / vec2(columns as f32, count.div_ceil(columns) as f32);
    let side = |columns: &usize| cell_size(*columns).min_element();
    let columns = (1..=count).rev().max_by(|a, b| side(a).total_cmp(&side(b))).unwrap_or(1);
    let size = cell_size(columns);
    (0..count).map(move |index| {
        let min = frame.min + size * vec2((index % columns) as f32, (index / columns) as f32);
        Rect { min, max: min + size }
    })
}

pub fn draw(scene: &mut Scene, exhibits: &[Exhibit], frame: Rect, at: f32, hovered: Option<usize>) {
    for (index, (exhibit, cell)) in exhibits.iter().zip(cells(exhibits.len(), frame)).enumerate() {
        let side = cell.size().min_element();
        let is_hovered = hovered == Some(index);
        if is_hovered {
            scene.rect(cell.grown(-3.0), INK.faded(0.06));
        }
        let picture = Rect::centered(cell.center() - Vec2::Y * 0.06 * side, Vec2::splat(0.74 * side));
        exhibit.draw(scene, picture, at);
        let label = Text::new(&exhibit.name).size((0.11 * side).min(14.0)).align(Align::Center);
        scene.text(label.at(cell.center() + Vec2::Y * 0.4 * side).color(if is_hovered { INK } else { DIM }));
    }
}
