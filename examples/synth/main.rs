//! An instrument: the keyboard plays notes, and the mouse morphs timbre and shape together.
//!
//! `cargo run --release --example synth`

mod keyboard;
mod scope;

use keyboard::KEYS;
use scope::Scope;
use vecmorph::builtin;
use vecmorph::prelude::*;
use vecmorph::sound::{Echo, midi_hz};

/// Built-in sounds, each with the shape that stands for it.
const PRESETS: [(&str, &str); 6] = [
    ("square", "star"),
    ("vowel", "eye"),
    ("organ", "nautilus"),
    ("bell", "gem"),
    ("pluck", "pinwheel"),
    ("pad", "bloom"),
];
const INK: Color = Color::hex(0xeef1ff);
const DIM: Color = Color::hex(0x8b92b3);
const PINK: Color = Color::hex(0xff5fa2);
const CYAN: Color = Color::hex(0x5ee6f5);
/// Everything is laid out in this, and fitted to the window.
const PAGE: Vec2 = vec2(1280.0, 720.0);
/// The pointer's place across this sets the parameter.
const STRIP: Rect = Rect { min: vec2(80.0, 478.0), max: vec2(1200.0, 480.0) };
/// The longest that a note rings on after its key is lifted.
const RING_SECONDS: f64 = 1.2;

fn camera() -> Camera {
    Camera::showing(Rect { min: Vec2::ZERO, max: PAGE })
}

struct Preset {
    name: &'static str,
    sound: Sound,
    shape: Morph,
}

struct Synth {
    presets: Vec<Preset>,
    chosen: usize,
    /// Of the lowest key.
    octave: i32,
    parameter: f32,
    /// The voice of each key that is down.
    held: [Option<Voice>; KEYS.len()],
    /// Released voices still follow the mouse.
    ringing: Vec<Voice>,
    spin: Spin,
    scope: Scope,
}

impl Synth {
    fn new() -> Result<Self> {
        let load =
            |(name, shape)| Ok(Preset { name, sound: builtin::sound(name)?, shape: builtin::shape(shape)?.into() });
        Ok(Self {
            presets: PRESETS.into_iter().map(load).collect::<Result<_>>()?,
            chosen: 0,
            octave: 3,
            parameter: 0.5,
            held: Default::default(),
            ringing: Vec::new(),
            spin: Spin::default(),
            scope: Scope::new(),
        })
    }

    fn play(&mut self, input: &Input, audio: &Audio) {
        let step = |less, more| i32::from(input.pressed(more)) - i32::from(input.pressed(less));
        self.chosen = (self.chosen as i32 + step(Key::Left, Key::Right)).rem_euclid(PRESETS.len() as i32) as usize;
        self.octave = (self.octave + step(Key::Down, Key::Up)).clamp(1, 6);
        let pointer = camera().to_world(input.size, input.pointer);
        self.parameter = ((pointer.x - STRIP.min.x) / STRIP.size().x).clamp(0.0, 1.0);

        let piano = input.by_position();
        let clicked = keyboard::key_at(pointer).filter(|_| input.held(Key::MouseLeft));
        for (semitone, (voice, key)) in self.held.iter_mut().zip(KEYS).enumerate() {
            let is_down = piano.held(key) || clicked == Some(semitone);
            if let Some(lifted) = voice.take_if(|_| !is_down || piano.pressed(key)) {
                lifted.release();
                lifted.fade_out(RING_SECONDS);
                self.ringing.push(lifted);
            }
            if is_down && voice.is_none() {
                let pitch = midi_hz(f64::from(12 * (self.octave + 1)) + semitone as f64);
                let pan = semitone as f32 / KEYS.len() as f32 - 0.5;
                let cue = self.presets[self.chosen].sound.cue().morph(self.parameter);
                *voice = Some(audio.play(cue.note(pitch).pan(pan).volume(0.7).held()));
            }
        }
        self.ringing.retain(Voice::is_playing);
        self.held.iter().flatten().chain(&self.ringing).for_each(|voice| voice.morph(self.parameter));
    }
}

impl Game for Synth {
    fn update(&mut self, tick: &mut Tick) {
        self.play(tick.input, tick.audio);
        tick.set_parameter(self.parameter);
        self.spin.advance(&self.presets[self.chosen].shape, self.parameter, tick.dt);
        self.scope.listen(tick.audio, tick.dt);
        if tick.input.pressed(Key::Escape) {
            tick.quit();
        }
    }

    fn draw(&mut self, frame: &mut Frame) {
        let (scene, view) = (&mut *frame.scene, camera().to_pixels(frame.size));
        scene.set_view(view);
        for (index, preset) in self.presets.iter().enumerate() {
            let at = vec2(240.0 + 160.0 * index as f32, 44.0);
            let is_chosen = index == self.chosen;
            scene.text(Text::new(preset.name).at(at).size(20.0).align(Align::Center).color(if is_chosen {
                INK
            } else {
                DIM
            }));
            if is_chosen {
                scene.line(at + vec2(-28.0, 20.0), at + vec2(28.0, 20.0)).width(2.0).color(PINK);
            }
        }

        let shape = &self.presets[self.chosen].shape;
        let stage = Rect::centered(vec2(250.0, 272.0), Vec2::splat(300.0 + 70.0 * self.scope.level()));
        scene.draw(shape).transform(shape.view(true).fit(stage)).rotate(self.spin.angle()).morph(self.parameter);
        self.scope.draw_waveform(scene, Rect::new(480.0, 96.0, 720.0, 160.0));
        self.scope.draw_spectrum(scene, Rect::new(480.0, 276.0, 720.0, 150.0));

        let knob = vec2(STRIP.min.x + self.parameter * STRIP.size().x, STRIP.center().y);
        scene.rect(STRIP, DIM.faded(0.4));
        scene.rect(Rect { max: vec2(knob.x, STRIP.max.y), ..STRIP }, PINK);
        scene.disc(knob, 7.0, INK);
        keyboard::draw(scene, frame.layout, self.octave, |semitone| self.held[semitone].is_some());
        let hint = "Letters play     Mouse morphs     ← → sound     ↑ ↓ octave     Esc quit";
        scene.text(Text::new(hint).at([PAGE.x / 2.0, 696.0]).size(13.0).align(Align::Center).color(DIM));
    }
}

fn main() -> Result<()> {
    let app = App::new("Synth");
    app.audio().set_echoes(&[Echo { delay_seconds: 0.23, gain: 0.22 }])?;
    app.play(&mut Synth::new()?)
}

#[cfg(test)]
mod tests {
    use vecmorph::sound::Mixer;

    use super::*;

    #[test]
    fn a_key_sounds_its_note_until_it_is_lifted_and_the_mouse_adds_harmonics() {
        let (mut synth, mut mixer, mut input) = (Synth::new().unwrap(), Mixer::new(48_000), Input::default());
        input.size = PAGE;
        let mut run = |input: &mut Input, ticks| {
            for _ in 0..ticks {
                synth.play(input, mixer.audio());
                input.end_tick();
                mixer.skip(800);
                synth.scope.listen(mixer.audio(), 1.0 / 60.0);
            }
            [220.0, 660.0].map(|frequency_hz| synth.scope.decibels_at(frequency_hz))
        };
        input.set(Key::H, true);
        assert!(matches!(run(&mut input, 200), [-20.0..0.0, ..-70.0]));
        input.move_pointer(PAGE);
        assert!(matches!(run(&mut input, 30), [-20.0..0.0, -30.0..0.0]));
        input.set(Key::H, false);
        assert!(matches!(run(&mut input, 200), [..-70.0, ..-70.0]));
    }
}
