use vecmorph::prelude::*;

struct Walk {
    star: Morph,
    from: Vec2,
    to: Vec2,
}

impl Game for Walk {
    fn update(&mut self, tick: &mut Tick) {
        self.from = self.to;
        self.to.x += 200.0 * tick.dt * (tick.input.axis(Key::Left, Key::Right) + tick.input.left_stick.x);
    }

    fn draw(&mut self, frame: &mut Frame) {
        let camera = Camera::letterboxed([320.0, 180.0]);
        frame.scene.set_view(camera.to_pixels(frame.size));
        frame.scene.draw(&self.star).at(self.from.lerp(self.to, frame.between)).morph(1.0);
        frame.scene.letterbox(&camera, frame.size, Color::BLACK);
    }
}

fn main() -> Result<()> {
    let star = vecmorph::builtin::shape("star")?.into();
    App::new("Walk").ticks_per_second(30).play(&mut Walk { star, from: Vec2::ZERO, to: Vec2::ZERO })
}
