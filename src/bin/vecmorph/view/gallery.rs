//! Shapes side by side in a grid.

use smallvec::SmallVec;
use vecmorph::app::NIGHT;
use vecmorph::assets::Live;
use vecmorph::builtin;
use vecmorph::prelude::*;
use vecmorph::scene::Drawable;

use super::widgets::Palette;
use crate::posing::Posing;

pub struct Exhibit {
    pub name: String,
    pub file: Live<Morph>,
    /// As it is drawn.
    pub pose: Pose,
    pub shows_borders: bool,
    /// Replaces the shape's own.
    pub material: Option<Live<Material>>,
    /// What it shows well against.
    backdrop: Color,
    /// The version of the file that the pose is of.
    version: u64,
}

impl Exhibit {
    pub fn new(name: &str, file: Live<Morph>) -> Self {
        let morph = file.get();
        let (pose, backdrop, version) = (Pose::new(&morph), morph.shape().backdrop(), morph.identity());
        Self { name: name.into(), file, pose, shows_borders: false, material: None, backdrop, version }
    }

    pub fn fixed(name: &str, shape: Shape) -> Self {
        Self::new(name, Live::fixed(Morph::new(shape)))
    }

    /// Takes up a shape that has been reloaded.
    pub fn refresh(&mut self, posing: &Posing) {
        if self.file.get().identity() != self.version {
            *self = Self {
                shows_borders: self.shows_borders,
                material: self.material.take(),
                ..Self::new(&self.name, self.file.clone())
            };
            self.take(posing);
        }
    }

    fn take(&mut self, posing: &Posing) {
        if let Ok(morph) = posing.apply(self.pose.morph()) {
            self.pose = Pose::new(&morph);
        }
    }

    /// What makes it as large as fits in `frame`.
    pub fn fit(&self, frame: Rect) -> Affine2 {
        self.pose.morph().view(true).fit(frame)
    }

    pub fn in_material(&self, scene: &mut Scene, draw: impl FnOnce(&mut Scene)) {
        let Some(material) = &self.material else { return draw(scene) };
        scene.set_material(material);
        draw(scene);
        scene.clear_material();
    }

    pub fn draw(&self, scene: &mut Scene, frame: Rect) {
        let body = Body::posed(&self.pose).transform(self.fit(frame));
        self.in_material(scene, |scene| _ = scene.body(&body).fade(if self.shows_borders { 0.35 } else { 1.0 }));
        if self.shows_borders {
            scene.borders(&body, Palette::on(self.backdrop).borders);
        }
    }
}

/// Gives the command line's values to each exhibit that has those parameters. One must.
pub fn pose_all(exhibits: &mut [Exhibit], posing: &Posing) -> Result<()> {
    posing.check(exhibits.iter().map(|exhibit| exhibit.pose.morph().clone()))?;
    exhibits.iter_mut().for_each(|exhibit| exhibit.take(posing));
    Ok(())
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
    for Exhibit { backdrop: wanted, .. } in exhibits {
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

/// Where in a cell its shape goes.
pub fn picture(cell: Rect) -> Rect {
    let side = cell.size().min_element();
    Rect::centered(cell.center() - Vec2::Y * 0.06 * side, Vec2::splat(0.74 * side))
}

pub fn draw(scene: &mut Scene, exhibits: &[Exhibit], frame: Rect, hovered: Option<usize>) {
    let backdrop = backdrop(exhibits);
    for (index, (exhibit, cell)) in exhibits.iter().zip(cells(exhibits.len(), frame)).enumerate() {
        let side = cell.size().min_element();
        let is_hovered = hovered == Some(index);
        let Palette { ink, dim, .. } = Palette::on(exhibit.backdrop);
        if exhibit.backdrop != backdrop {
            scene.rect(Rect::centered(cell.center(), Vec2::splat(0.96 * side)), exhibit.backdrop);
        }
        if is_hovered {
            scene.rect(cell.grown(-3.0), ink.faded(0.06));
        }
        exhibit.draw(scene, picture(cell));
        let label = Text::new(&exhibit.name).size((0.11 * side).min(14.0)).align(Align::Center);
        scene.text(label.at(cell.center() + Vec2::Y * 0.4 * side).color(if is_hovered { ink } else { dim }));
    }
}
