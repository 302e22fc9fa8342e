//! A crowd of mascots, each in its own mood. They watch the pointer, and mind where they are poked.

use vecmorph::builtin;
use vecmorph::fastrand::Rng;
use vecmorph::prelude::*;

const STAGE: Vec2 = vec2(1280.0, 720.0);
const ROWS: u8 = 6;
const MOODS: [&str; 5] = ["calm", "happy", "sad", "sleepy", "humming"];
const HOP_SECONDS: f32 = 1.4;

struct Mascot {
    pose: Pose,
    to_stage: Affine2,
    /// Until its mood changes.
    seconds_left: f32,
    /// The colour of the balloon that it holds, if any.
    balloon: Option<Color>,
}

impl Mascot {
    fn new(morph: &Morph, at: Vec2, scale: f32, random: &mut Rng) -> Result<Self> {
        let mut pose = Pose::new(morph);
        pose.go_to(MOODS[random.usize(..MOODS.len())])?;
        pose.recolor("feet", Color::oklch(0.62, 0.17, 360.0 * random.f32()))?;
        // So that they do not all blink together.
        pose.advance(4.0 + 4.0 * random.f32());
        let balloon = (random.u8(..7) == 0).then(|| Color::oklch(0.75, 0.15, 180.0 + 180.0 * random.f32()));
        let to_stage = Affine2::from_scale_angle_translation(Vec2::splat(scale), 0.0, at);
        Ok(Self { pose, to_stage, seconds_left: 10.0 * random.f32(), balloon })
    }

    fn body(&self) -> Body<'_> {
        Body::posed(&self.pose).transform(self.to_stage)
    }

    fn live(&mut self, pointer: Vec2, dt: f32, random: &mut Rng) -> Result<()> {
        self.seconds_left -= dt;
        if self.seconds_left < 0.0 {
            self.seconds_left = 4.0 + 8.0 * random.f32();
            self.pose.go_to(MOODS[random.usize(..MOODS.len())])?;
        }
        // `t` is a hop. Once it has been started, it runs to its end.
        let hop = self.pose.get("t")?;
        self.pose.set("t", if hop > 0.0 { (hop + dt / HOP_SECONDS).min(0.85) } else { 0.0 })?;
        self.pose.follow_pointer(Some(self.to_stage.inverse().transform_point2(pointer)), false);
        self.pose.advance(dt);
        Ok(())
    }

    fn poke(&mut self, group: &str) -> Result<()> {
        self.seconds_left = 5.0;
        match group {
            "body" => self.pose.go_to("happy").and_then(|()| self.pose.set("t", 0.01)),
            "sprout" | "big_leaf" | "small_leaf" => self.pose.go_to("sad"),
            _ => self.pose.go_to("humming"),
        }
    }

    fn draw(&self, scene: &mut Scene) -> Result<()> {
        if let Some(color) = self.balloon {
            let (hand, scale) = ((self.to_stage * self.pose.transform_of("hand")?).translation, self.to_stage.x_axis.x);
            let top = hand + scale * vec2(8.0, -72.0);
            scene.line(hand, top).color(Color::WHITE.faded(0.6));
            scene.disc(top, 12.0 * scale, color).stretch(1.0, 1.2);
            scene.disc(top + scale * vec2(-4.5, -6.0), 2.5 * scale, Color::WHITE.faded(0.5));
        }
        scene.body(&self.body());
        Ok(())
    }
}

/// From the back row to the front.
fn seat(random: &mut Rng) -> Result<Vec<Mascot>> {
    let (morph, mut crowd) = (Morph::new(builtin::shape("mascot")?), Vec::new());
    for row in 0..ROWS {
        let scale = 0.62 * 1.22f32.powi(row.into());
        let (gap, y) = (100.0 * scale, 500.0 * scale - 205.0);
        let count = (STAGE.x / gap) as u8;
        for place in 0..count {
            let x = STAGE.x / 2.0 + gap * (f32::from(place) - f32::from(count - 1) / 2.0 + 0.1 * (random.f32() - 0.5));
            crowd.push(Mascot::new(&morph, vec2(x, y), scale * (0.9 + 0.15 * random.f32()), random)?);
        }
    }
    Ok(crowd)
}

fn step(crowd: &mut Vec<Mascot>, hum: &Sound, tick: &mut Tick) -> Result<()> {
    if crowd.is_empty() {
        *crowd = seat(tick.random)?;
    }
    let view = Rect { min: Vec2::ZERO, max: STAGE }.fit(Rect { min: Vec2::ZERO, max: tick.input.size });
    let pointer = view.inverse().transform_point2(tick.input.pointer);
    for mascot in crowd.iter_mut().rev().filter(|_| tick.input.pressed(Key::MouseLeft)) {
        if let Some(group) = mascot.body().group_at(pointer).map(str::to_owned) {
            mascot.poke(&group)?;
            let voice = hum.cue().morph(1.0).pitch(f64::from(1.5 / mascot.to_stage.x_axis.x));
            tick.audio.play(voice.duration(0.35).pan(2.0 * pointer.x / STAGE.x - 1.0));
            break;
        }
    }
    tick.scene.background = Color::hex(0x1b1838);
    tick.scene.set_view(view);
    for mascot in crowd {
        mascot.live(pointer, tick.dt, tick.random)?;
        mascot.draw(tick.scene)?;
    }
    Ok(())
}

fn main() -> Result<()> {
    let (mut crowd, hum) = (Vec::new(), builtin::sound("hum")?);
    App::new("Mascots").run(move |tick| step(&mut crowd, &hum, tick).expect("the mascot has these names"))
}
