//! Shapes side by side in a grid.

use smallvec::SmallVec;
use vecmorph::app::NIGHT;
use vecmorph::assets::Live;
use vecmorph::builtin;
use vecmorph::prelude::*;
use vecmorph::scene::Drawable;

use super::widgets::Palette;

pub struct Exhibit {
    pub name: String,
    pub morph: Live<Morph>,
    pub spin: Spin,
    pub shows_borders: bool,
    /// What it shows well against, and the version of the shape for which that was found.
    backdrop: (Color, u64),
}

impl Exhibit {
    pub fn new(name: &str, morph: Live<Morph>) -> Self {
        let first = morph.get();
        let backdrop = (first.shape().backdrop(), first.identity());
        Self { name: name.into(), morph, spin: Spin::default(), shows_borders: false, backdrop }
    }

    pub fn fixed(name: &str, shape: Shape) -> Self {
        Self::new(name, Live::fixed(Morph::new(shape)))
    }

    /// Takes note of a shape that has been reloaded.
    pub fn refresh(&mut self) {
        let morph = self.morph.get();
        if morph.identity() != self.backdrop.1 {
            self.backdrop = (morph.shape().backdrop(), morph.identity());
        }
    }

    /// Draws it as large as fits in `frame`.
    pub fn draw(&self, scene: &mut Scene, frame: Rect, at: f32) {
        let morph = self.morph.get();
        let body = Body::new(&morph).transform(morph.view(true).fit(frame)).rotate(self.spin.angle()).morph(at);
        scene.body(&body).fade(if self.shows_borders { 0.35 } else { 1.0 });
        if self.shows_borders {
            scene.borders(&body, Palette::on(self.backdrop.0).borders);
        }
    }
}

pub fn builtin() -> Vec<Exhibit> {
    builtin::SHAPES.names().filter_map(|name| Some(Exhibit::fixed(name, builtin::shape(name).ok()?))).collect()
}

/// The backdrop that suits the most of `exhibits`. In a gallery, each of the others has a card of its own.
pub fn backdrop(exhibits: &[Exhibit]) -> Color {
    tally(exhibits).into_iter().rev().max_by_key(|(_, count)| *count).map_or(NIGHT, |(color, _)| color)
}

/// One backdrop for `exhibits` that mingle: grey, unless they agree.
pub fn shared_backdrop(exhibits: &[Exhibit]) -> Color {
    if let [(color, _)] = tally(exhibits)[..] { color } else { Color::hex(0x7c808c) }
}

/// The backdrops that `exhibits` want, each with how many do.
fn tally(exhibits: &[Exhibit]) -> SmallVec<[(Color, usize); 4]> {
    let mut tally = SmallVec::<[(Color, usize); 4]>::new();
    for Exhibit { backdrop: (wanted, _), .. } in exhibits {
        match tally.iter_mut().find(|(color, _)| color == wanted) {
            Some((_, count)) => *count += 1,
            None => tally.push((*wanted, 1)),
        }
    }
    tally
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
    let backdrop = backdrop(exhibits);
    for (index, (exhibit, cell)) in exhibits.iter().zip(cells(exhibits.len(), frame)).enumerate() {
        let side = cell.size().min_element();
        let is_hovered = hovered == Some(index);
        let Palette { ink, dim, .. } = Palette::on(exhibit.backdrop.0);
        if exhibit.backdrop.0 != backdrop {
            scene.rect(Rect::centered(cell.center(), Vec2::splat(0.96 * side)), exhibit.backdrop.0);
        }
        if is_hovered {
            scene.rect(cell.grown(-3.0), ink.faded(0.06));
        }
        let picture = Rect::centered(cell.center() - Vec2::Y * 0.06 * side, Vec2::splat(0.74 * side));
        exhibit.draw(scene, picture, at);
        let label = Text::new(&exhibit.name).size((0.11 * side).min(14.0)).align(Align::Center);
        scene.text(label.at(cell.center() + Vec2::Y * 0.4 * side).color(if is_hovered { ink } else { dim }));
    }
}
