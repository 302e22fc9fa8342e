//! The title screen and the pause screen, which are one menu.

use std::sync::LazyLock;

use vecmorph::prelude::*;

use super::hud::Pen;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Item {
    Resume,
    Play,
    Compose,
    Level,
    Volume,
    Fullscreen,
    Quit,
}

const ITEMS: [Item; 7] =
    [Item::Resume, Item::Play, Item::Compose, Item::Level, Item::Volume, Item::Fullscreen, Item::Quit];
/// A stick counts as an arrow key past this tilt.
const TILT: f32 = 0.6;
const SHADE_WIDTH: f32 = 760.0;

/// A unit square that fades out to the right, to set the words off from the game behind them.
static SHADE: LazyLock<Morph> = LazyLock::new(|| {
    let stops = "[[0, '#ffffffd9'], [0.5, '#ffffffbf'], [0.74, '#ffffff4d'], [1, '#ffffff00']]";
    Morph::from_toml(&format!("[[point]]\npath = 'M0 0H1V1H0Z'\nfill = {{ linear = [0, 0, 1, 0], stops = {stops} }}"))
        .expect("the shape is valid")
});

pub struct Menu {
    items: &'static [Item],
    chosen: usize,
    last_tilt: Vec2,
}

impl Menu {
    pub fn new(can_resume: bool) -> Self {
        Self { items: &ITEMS[usize::from(!can_resume)..], chosen: 0, last_tilt: Vec2::ZERO }
    }

    fn row(&self, index: usize, size: Vec2) -> Rect {
        Rect::new(72.0, 0.5 * size.y - 70.0 + 42.0 * index as f32, 400.0, 42.0)
    }

    /// The item that is acted on, with −1 or 1 for a step to either side and 0 for a press.
    pub fn act(&mut self, input: &Input) -> Option<(Item, i8)> {
        let tilt = Vec2::select(input.left_stick.abs().cmpgt(Vec2::splat(TILT)), input.left_stick.signum(), Vec2::ZERO);
        let flick = Vec2::select(tilt.cmpne(std::mem::replace(&mut self.last_tilt, tilt)), tilt, Vec2::ZERO);
        let step = |less, more, flick: f32| {
            i8::from(input.pressed_any(more)) - i8::from(input.pressed_any(less)) + flick as i8
        };
        let down = step([Key::Up, Key::PadUp], [Key::Down, Key::PadDown], flick.y);
        self.chosen = (self.chosen as isize + isize::from(down)).rem_euclid(self.items.len() as isize) as usize;

        let scale = Pen::scale(input.size);
        let pointed =
            (0..self.items.len()).find(|row| self.row(*row, input.size / scale).contains(input.pointer / scale));
        let is_clicked = pointed.is_some() && input.pressed(Key::MouseLeft);
        self.chosen = pointed.filter(|_| is_clicked || input.motion != Vec2::ZERO).unwrap_or(self.chosen);

        let side = step([Key::Left, Key::PadLeft], [Key::Right, Key::PadRight], flick.x).signum();
        let is_pressed = is_clicked || input.pressed_any([Key::Enter, Key::Space, Key::PadSouth]);
        match self.items[self.chosen] {
            item if is_pressed => Some((item, 0)),
            item @ (Item::Volume | Item::Fullscreen) if side != 0 => Some((item, side)),
            _ => (side != 0).then_some((Item::Level, side)),
        }
    }

    /// `value` gives what is written after an item's name.
    pub fn draw(&self, pen: &mut Pen, title: &str, footnote: &str, value: impl Fn(Item) -> String) {
        let size = pen.size;
        pen.scene.draw(&*SHADE).transform(Affine2::from_scale(vec2(SHADE_WIDTH, size.y))).tint(pen.paper);

        pen.write(title, [94.0, 0.5 * size.y - 190.0], 76.0, Align::Left, 1.0);
        pen.write(
            "Gather the pieces. They are your music and your weapon.",
            [98.0, 0.5 * size.y - 128.0],
            16.0,
            Align::Left,
            0.7,
        );
        for (index, item) in self.items.iter().enumerate() {
            let (row, opacity) = (self.row(index, size), if index == self.chosen { 1.0 } else { 0.55 });
            let name = if *item == Item::Compose { "Calm mode".into() } else { format!("{item:?}") };
            pen.write(&name, [98.0, row.center().y], 23.0, Align::Left, opacity);
            let written = pen.write(&value(*item), [250.0, row.center().y], 18.0, Align::Left, opacity);
            if index == self.chosen {
                let steps = if matches!(item, Item::Level | Item::Volume) { "← →" } else { "" };
                pen.write(steps, [written.max.x + 16.0, row.center().y], 15.0, Align::Left, 0.55);
                pen.scene.disc([80.0, row.center().y], 4.5, pen.ink);
            }
        }
        pen.write(footnote, [98.0, size.y - 76.0], 13.0, Align::Left, 0.6);
    }
}
