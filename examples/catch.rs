use vecmorph::builtin;
use vecmorph::prelude::*;

/// The world's size, in units of its own. The origin is in the middle.
const WORLD: Vec2 = vec2(640.0, 360.0);

struct Catch {
    pip: Pose,
    star: Morph,
    chime: Sound,
    place: Vec2,
    stars: Vec<Vec2>,
    score: u32,
}

/// A star opens as it falls.
fn falling(star: &Morph, at: Vec2) -> Body<'_> {
    Body::new(star).at(at).scale(1.5).rotate(0.02 * at.y).morph(0.5 + at.y / WORLD.y)
}

impl Game for Catch {
    fn update(&mut self, tick: &mut Tick) {
        let way = tick.input.axis(Key::Left, Key::Right) + tick.input.left_stick.x;
        self.place.x = (self.place.x + 600.0 * way * tick.dt).clamp(-280.0, 280.0);
        self.pip.advance(tick.dt);
        if tick.index.is_multiple_of(45) {
            self.stars.push(vec2(560.0 * (tick.random.f32() - 0.5), -200.0));
        }

        let (player, mut mood) = (Body::posed(&self.pip).at(self.place), None);
        self.stars.retain_mut(|at| {
            at.y += (120.0 + 5.0 * self.score as f32) * tick.dt;
            if falling(&self.star, *at).overlaps(&player) {
                (self.score, mood) = (self.score + 1, Some("happy"));
                tick.audio.play(self.chime.cue().morph(self.score as f32 / 20.0));
                return false;
            }
            if at.y > 200.0 {
                (self.score, mood) = (0, Some("sad"));
                return false;
            }
            true
        });
        if let Some(mood) = mood {
            self.pip.go_to(mood).expect("the mascot has this state");
        }
    }

    fn draw(&mut self, frame: &mut Frame) {
        let camera = Camera::letterboxed(WORLD);
        frame.scene.set_view(camera.to_pixels(frame.size));
        frame.scene.draw(&self.pip).at(self.place);
        for at in &self.stars {
            frame.scene.body(&falling(&self.star, *at));
        }
        frame.scene.text(Text::new(&format!("{} in a row", self.score)).at([-300.0, -150.0]).size(20.0));
        frame.scene.letterbox(&camera, frame.size, Color::BLACK);
    }
}

impl Catch {
    fn new() -> Result<Self> {
        Ok(Self {
            pip: Pose::new(&Morph::new(builtin::shape("mascot")?)),
            star: Morph::new(builtin::shape("star")?),
            chime: builtin::sound("pickup")?,
            place: vec2(0.0, 130.0),
            stars: Vec::new(),
            score: 0,
        })
    }
}

fn main() -> Result<()> {
    App::new("Catch").play(&mut Catch::new()?)
}

#[test]
fn a_star_that_lands_on_pip_scores() -> Result<()> {
    let mut game = vecmorph::app::Script::new(Catch::new()?);
    game.stars.push(vec2(280.0, 0.0));
    game.hold([Key::Right], 0.5).wait(0.5);
    assert_eq!(game.score, 1);
    Ok(())
}
