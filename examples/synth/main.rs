//! An instrument: the keyboard plays notes, and the mouse morphs timbre and shape together.
//!
//! A MIDI keyboard plays it too, and its modulation wheel morphs. Drop a recording on the window to
//! play that, another to morph between the two, or a MIDI file to hear it.
//!
//! `cargo run --release --example synth`

mod keyboard;
mod partials;
mod scope;

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, channel};
use std::thread::JoinHandle;

use keyboard::KEYS;
use scope::Scope;
use vecmorph::builtin;
use vecmorph::prelude::*;
use vecmorph::sound::Echo;
use vecmorph::sound::midi::{Player, Score};

/// Built-in sounds, each with the shape that stands for it.
const PRESETS: [(&str, &str); 9] = [
    ("square", "star"),
    ("keys", "moon"),
    ("pluck", "pinwheel"),
    ("strings", "waves"),
    ("vowel", "eye"),
    ("organ", "nautilus"),
    ("bell", "gem"),
    ("bass", "knot"),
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
/// That of the computer's keys, from 1 to 127.
const VELOCITY: u8 = 108;

fn camera() -> Camera {
    Camera::showing(Rect { min: Vec2::ZERO, max: PAGE })
}

struct Preset {
    name: &'static str,
    sound: Sound,
    shape: Morph,
}

/// What a dropped file holds.
enum Dropped {
    Sound(Sound),
    Score(Score),
}

impl Dropped {
    fn load(path: PathBuf) -> Result<Self> {
        match vecmorph::source::extension(&path).as_str() {
            "mid" | "midi" => Score::load(path).map(Self::Score),
            _ => Sound::load(path).map(Self::Sound),
        }
    }
}

struct Synth {
    presets: Vec<Preset>,
    chosen: usize,
    /// Of the lowest key.
    octave: u8,
    parameter: f32,
    pointer: Option<Vec2>,
    player: Player,
    messages: Receiver<Vec<u8>>,
    /// The note of each of the computer's keys that is down.
    held: [Option<u8>; KEYS.len()],
    /// The notes that are down, and the seconds since the latest of them began.
    sounding: (Vec<u8>, f32),
    /// Analysing a recording takes too long for a tick.
    loading: Vec<JoinHandle<Result<Dropped>>>,
    last_dropped: Option<Sound>,
    status: String,
    spin: Spin,
    scope: Scope,
}

impl Synth {
    fn new(audio: &Audio, messages: Receiver<Vec<u8>>) -> Result<Self> {
        let load =
            |(name, shape)| Ok(Preset { name, sound: builtin::sound(name)?, shape: builtin::shape(shape)?.into() });
        let mut synth = Self {
            presets: PRESETS.into_iter().map(load).collect::<Result<_>>()?,
            chosen: 0,
            octave: 3,
            parameter: 0.5,
            pointer: None,
            player: Player::new(audio),
            messages,
            held: Default::default(),
            sounding: (Vec::new(), f32::MAX),
            loading: Vec::new(),
            last_dropped: None,
            status: if cfg!(feature = "recordings") { "Drop one or two recordings here, or a MIDI file" } else { "" }
                .into(),
            spin: Spin::default(),
            scope: Scope::new(),
        };
        synth.choose(0);
        Ok(synth)
    }

    fn choose(&mut self, preset: usize) {
        self.chosen = preset % self.presets.len();
        self.player.set_sound(self.presets[self.chosen].sound.clone());
    }

    fn take(&mut self, dropped: Dropped, audio: &Audio) -> Result<&'static str> {
        match dropped {
            Dropped::Score(score) => {
                self.player.play(&score, audio.now() + 0.1);
                Ok("Playing the score")
            }
            Dropped::Sound(new) => {
                let old = self.last_dropped.replace(new.clone());
                let hint =
                    if old.is_some() { "The mouse morphs the last two sounds" } else { "Drop another to morph them" };
                let (sound, shape) = (Sound::join(old.into_iter().chain([new]))?, builtin::shape("jellyfish")?.into());
                self.presets.truncate(PRESETS.len());
                self.presets.push(Preset { name: "yours", sound, shape });
                self.choose(PRESETS.len());
                Ok(hint)
            }
        }
    }

    fn load(&mut self, input: &Input, audio: &Audio) {
        for path in input.dropped.iter().cloned() {
            self.status = format!("Reading {}", path.display());
            self.loading.push(std::thread::spawn(|| Dropped::load(path)));
        }
        if self.loading.first().is_some_and(JoinHandle::is_finished) {
            let dropped = self.loading.remove(0).join().expect("loading does not panic");
            let outcome = dropped.and_then(|dropped| self.take(dropped, audio));
            self.status = outcome.map_or_else(|error| error.to_string().lines().take(1).collect(), String::from);
        }
    }

    fn play(&mut self, input: &Input, seconds: f32) {
        let step = |less, more| i8::from(input.pressed(more)) - i8::from(input.pressed(less));
        self.choose((self.chosen + self.presets.len()).saturating_add_signed(step(Key::Left, Key::Right).into()));
        self.octave = self.octave.saturating_add_signed(step(Key::Down, Key::Up)).clamp(1, 6);
        let pointer = camera().to_world(input.size, input.pointer);
        if self.pointer.replace(pointer) != Some(pointer) {
            self.parameter = ((pointer.x - STRIP.min.x) / STRIP.size().x).clamp(0.0, 1.0);
            self.player.set_morph(self.parameter.into());
        }

        // The computer's keys speak MIDI too.
        let piano = input.by_position();
        let clicked = keyboard::key_at(pointer).filter(|_| input.held(Key::MouseLeft));
        for (semitone, (note, key)) in self.held.iter_mut().zip(KEYS).enumerate() {
            let is_down = piano.held(key) || clicked == Some(semitone);
            if let Some(lifted) = note.take_if(|_| !is_down || piano.pressed(key)) {
                self.player.receive(&[0x80, lifted, 0]);
            }
            if is_down && note.is_none() {
                self.player.receive(&[0x90, *note.insert(12 * (self.octave + 1) + semitone as u8), VELOCITY]);
            }
        }
        if input.pressed(Key::Space) || input.released(Key::Space) {
            self.player.receive(&[0xb0, 64, if input.released(Key::Space) { 0 } else { 127 }]);
        }
        self.messages.try_iter().for_each(|bytes| self.player.receive(&bytes));
        self.player.advance();
        self.parameter = self.player.wheel().map_or(self.parameter, |wheel| wheel as f32);

        let (keys, (before, age)) = (Vec::from_iter(self.player.keys()), &self.sounding);
        let age = if keys.iter().all(|key| before.contains(key)) { age + seconds } else { 0.0 };
        self.sounding = (keys, age);
    }
}

impl Game for Synth {
    fn update(&mut self, tick: &mut Tick) {
        self.load(tick.input, tick.audio);
        self.play(tick.input, tick.dt);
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
            let at = vec2(PAGE.x / 2.0 + 114.0 * (index as f32 - (self.presets.len() - 1) as f32 / 2.0), 44.0);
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
        let stage = Rect::centered(vec2(235.0, 255.0), Vec2::splat(270.0 + 60.0 * self.scope.level()));
        scene.draw(shape).transform(shape.view(true).fit(stage)).rotate(self.spin.angle()).morph(self.parameter);
        let sound = &self.presets[self.chosen].sound;
        partials::draw(scene, Rect::new(480.0, 86.0, 720.0, 250.0), sound, self.parameter, self.sounding.1);
        self.scope.draw_waveform(scene, Rect::new(480.0, 348.0, 234.0, 84.0));
        self.scope.draw_spectrum(scene, Rect::new(726.0, 348.0, 474.0, 84.0));
        scene.text(Text::new(&self.status).at([STRIP.min.x, 460.0]).size(13.0).color(DIM));

        let knob = vec2(STRIP.min.x + self.parameter * STRIP.size().x, STRIP.center().y);
        scene.rect(STRIP, DIM.faded(0.4));
        scene.rect(Rect { max: vec2(knob.x, STRIP.max.y), ..STRIP }, PINK);
        scene.disc(knob, 7.0, INK);
        let is_down = |semitone| self.sounding.0.contains(&(12 * (self.octave + 1) + semitone as u8));
        keyboard::draw(scene, frame.layout, self.octave, is_down);
        let hint = "Letters play     Space sustains     Mouse morphs     ← → sound     ↑ ↓ octave     Esc quit";
        scene.text(Text::new(hint).at([PAGE.x / 2.0, 696.0]).size(13.0).align(Align::Center).color(DIM));
    }
}

fn main() -> Result<()> {
    let app = App::new("Synth");
    app.audio().set_echoes(&[Echo { delay_seconds: 0.23, gain: 0.22 }])?;
    let (sender, messages) = channel();
    let mut synth = Synth::new(app.audio(), messages)?;
    #[cfg(feature = "midi-device")]
    let _port = vecmorph::sound::midi::Port::open("", &sender)
        .inspect(|port| synth.status += &format!(". MIDI: {}", port.names().join(", ")));
    drop(sender);
    app.play(&mut synth)
}

#[cfg(test)]
mod tests {
    use vecmorph::sound::Mixer;

    use super::*;

    #[test]
    fn a_key_sounds_its_note_until_it_is_lifted_and_the_mouse_adds_harmonics() {
        let (mut mixer, mut input) = (Mixer::new(48_000), Input::default());
        let mut synth = Synth::new(mixer.audio(), channel().1).unwrap();
        input.size = PAGE;
        let mut run = |input: &mut Input, ticks| {
            for _ in 0..ticks {
                synth.play(input, 1.0 / 60.0);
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

    #[test]
    fn two_dropped_recordings_are_played_and_morphed_by_midi() {
        let (folder, mut mixer, (keyboard, messages)) = (tempfile::tempdir().unwrap(), Mixer::new(48_000), channel());
        let (mut synth, mut input) = (Synth::new(mixer.audio(), messages).unwrap(), Input::default());
        input.size = PAGE;
        for (name, third) in [("a.wav", 0.0), ("b.wav", 0.5)] {
            let sound = Sound::sine(300.0, 0.4).components([[1.0, 1.0], [3.0, third]]);
            sound.cue().save_wav(input.dropped.push_mut(folder.path().join(name)), 16_000).unwrap();
        }
        while !(input.dropped.is_empty() && synth.loading.is_empty()) {
            synth.load(&input, mixer.audio());
            synth.play(&input, 0.0);
            input.end_tick();
        }
        let heard = [vec![0x90, 57, 127], vec![0xb0, 1, 127]].map(|bytes| {
            keyboard.send(bytes).unwrap();
            synth.play(&input, 0.0);
            mixer.skip(9600);
            synth.scope.listen(mixer.audio(), 1.0);
            [220.0, 660.0].map(|frequency_hz| synth.scope.decibels_at(frequency_hz))
        });
        assert!(
            matches!(heard, [[-10.0..0.0, ..-55.0], [-10.0..0.0, -16.0..0.0]]) && synth.parameter == 1.0,
            "{heard:?}"
        );
    }
}
