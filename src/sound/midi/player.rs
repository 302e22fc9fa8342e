//! Turns MIDI messages into voices.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::Relaxed;

use midly::MidiMessage;
use midly::live::LiveEvent;
use midly::stream::MidiStream;

use super::general::{self, DRUM_CHANNEL, Library};
use super::score::{Event, Score};
use crate::sound::audio::Audio;
use crate::sound::controls::Voice;
use crate::sound::mixer::MOST_WAITING;
use crate::sound::model::Sound;
use crate::source::pitch::midi_hz;

/// How long before its time a score's note is sent to the mixer, in seconds.
const LOOKAHEAD: f64 = 0.25;

/// The numbers of the controllers that are followed.
mod controller {
    pub const WHEEL: u8 = 1;
    pub const DATA: u8 = 6;
    pub const VOLUME: u8 = 7;
    pub const PAN: u8 = 10;
    pub const EXPRESSION: u8 = 11;
    pub const PEDAL: u8 = 64;
    pub const UNREGISTERED: [u8; 2] = [99, 98];
    pub const REGISTERED: [u8; 2] = [101, 100];
    pub const SILENCE: u8 = 120;
    pub const RESET: u8 = 121;
    pub const ALL_UP: u8 = 123;
}

/// What one of the sixteen channels has been told.
#[derive(Clone, Copy)]
struct Knobs {
    program: u8,
    wheel: Option<f64>,
    /// From −1 to 1, and its reach in semitones.
    bend: f64,
    bend_range: f64,
    volume: f32,
    expression: f32,
    pan: f32,
    pedal: bool,
    /// The registered parameter that data goes to. The first is the range of the bend.
    selected: [u8; 2],
}

impl Knobs {
    const USUAL: Self = Self {
        program: 0,
        wheel: None,
        bend: 0.0,
        bend_range: 2.0,
        volume: 1.0,
        expression: 1.0,
        pan: 0.0,
        pedal: false,
        selected: [127; 2],
    };

    fn turn(&mut self, number: u8, value: u8) {
        use controller::*;
        match number {
            WHEEL => self.wheel = Some(f64::from(value) / 127.0),
            DATA if self.selected == [0; 2] => self.bend_range = value.into(),
            VOLUME => self.volume = (f32::from(value) / 100.0).powi(2),
            PAN => self.pan = ((f32::from(value) - 64.0) / 63.0).max(-1.0),
            EXPRESSION => self.expression = (f32::from(value) / 127.0).powi(2),
            PEDAL => self.pedal = value >= 64,
            RESET => {
                let Self { program, bend_range, volume, pan, .. } = *self;
                *self = Self { program, bend_range, volume, pan, ..Self::USUAL };
            }
            _ if UNREGISTERED.contains(&number) => self.selected = Self::USUAL.selected,
            _ if REGISTERED.contains(&number) => self.selected[usize::from(number == REGISTERED[1])] = value,
            _ => {}
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Down,
    /// Its key is up, but the pedal is down.
    Sustained,
    Released,
    /// A drum, which runs its course.
    Struck,
    /// A hi-hat, which the next one stops.
    Hat,
}

/// How a note sounds with no knob turned.
#[derive(Clone, Copy)]
struct Stroke {
    gain: f32,
    morph: f64,
    pitch: f64,
    is_drum: bool,
}

impl Stroke {
    /// Its parameter, pitch and volume.
    fn under(self, knobs: &Knobs) -> (f64, f64, f32) {
        let morph = knobs.wheel.filter(|_| !self.is_drum).unwrap_or(self.morph);
        (morph, self.pitch * (knobs.bend * knobs.bend_range / 12.0).exp2(), self.gain * knobs.volume * knobs.expression)
    }
}

struct Note {
    channel: usize,
    key: u8,
    start: f64,
    state: State,
    stroke: Stroke,
    voice: Voice,
}

impl Note {
    fn follow(&self, knobs: &Knobs) {
        let (morph, pitch, volume) = self.stroke.under(knobs);
        self.voice.morph(morph);
        self.voice.set_pitch(pitch);
        self.voice.set_volume(volume);
        self.voice.set_pan(knobs.pan);
    }
}

/// An instrument of sixteen channels. It follows velocity, the sustain pedal, pitch bend, volume and
/// pan, and the modulation wheel is its parameter.
///
/// Channel 10 plays the built-in drums. The others play the built-in sound that is nearest to their
/// General MIDI program, until it is [given one](Self::set_sound).
pub struct Player {
    audio: Audio,
    sound: Option<Sound>,
    morph: Option<f64>,
    library: Library,
    stream: MidiStream,
    knobs: [Knobs; 16],
    notes: Vec<Note>,
    /// What is left of the score, on the mixer's clock.
    events: VecDeque<Event>,
    /// Knobs that it has read ahead, which sounding notes follow once their time comes.
    turns: VecDeque<(f64, usize, Knobs)>,
}

impl Player {
    /// One that plays through `audio`.
    pub fn new(audio: &Audio) -> Self {
        Self {
            audio: audio.clone(),
            sound: None,
            morph: None,
            library: Library::default(),
            stream: MidiStream::new(),
            knobs: [Knobs::USUAL; 16],
            notes: Vec::new(),
            events: VecDeque::new(),
            turns: VecDeque::new(),
        }
    }

    /// Has this sound play all new notes but the drums.
    pub fn set_sound(&mut self, sound: Sound) {
        self.sound = Some(sound);
    }

    /// Sets the parameter of every channel, until its wheel moves.
    pub fn set_morph(&mut self, parameter: f64) {
        self.morph = Some(parameter);
        self.knobs.iter_mut().for_each(|knobs| knobs.wheel = None);
        for note in self.notes.iter_mut().filter(|note| !note.stroke.is_drum) {
            note.stroke.morph = parameter;
            note.voice.morph(parameter);
        }
    }

    /// Where a modulation wheel is, if one has moved since [`set_morph`](Self::set_morph).
    pub fn wheel(&self) -> Option<f64> {
        self.knobs.iter().find_map(|knobs| knobs.wheel)
    }

    /// The keys that are down or sustained, where 60 is middle C.
    pub fn keys(&self) -> impl Iterator<Item = u8> {
        self.notes.iter().filter(|note| matches!(note.state, State::Down | State::Sustained)).map(|note| note.key)
    }

    /// Plays these bytes at once. They may hold several messages, or a part of one.
    pub fn receive(&mut self, bytes: &[u8]) {
        let (mut events, seconds) = (Vec::new(), self.audio.now());
        self.stream.feed(bytes, |event| {
            if let LiveEvent::Midi { channel, message } = event {
                events.push(Event { seconds, channel: channel.as_int().into(), message });
            }
        });
        events.into_iter().for_each(|event| self.handle(event));
        self.advance();
    }

    /// Starts a score in place of any other, when the mixer's [clock](Audio::now) reads `start`.
    /// Gives the seconds from then until its last note has died away.
    pub fn play(&mut self, score: &Score, start: f64) -> f64 {
        let (now, end) = (self.audio.now(), score.seconds());
        let all_up = |seconds| {
            let turn = |number: u8| MidiMessage::Controller { controller: number.into(), value: 0.into() };
            let messages = [controller::PEDAL, controller::ALL_UP].map(turn);
            (0..16).flat_map(move |channel| messages.map(|message| Event { seconds, channel, message }))
        };
        all_up(now).for_each(|event| self.handle(event));
        self.knobs = [Knobs::USUAL; 16];
        let events = score.events.iter().copied().chain(all_up(end));
        self.events = events.map(|event| Event { seconds: start + event.seconds, ..event }).collect();
        self.advance();

        let (mut programs, mut last) = ([0; 16], end);
        for Event { seconds, channel, message } in &score.events {
            match message {
                MidiMessage::ProgramChange { program } => programs[*channel] = program.as_int(),
                MidiMessage::NoteOn { key, .. } => {
                    let (sound, stroke) = self.patch(*channel, programs[*channel], key.as_int());
                    last = last.max(if stroke.is_drum {
                        seconds + sound.duration_at(stroke.morph)
                    } else {
                        end + sound.longest_release()
                    });
                }
                _ => {}
            }
        }
        last
    }

    /// Goes on with the score. Call it every few milliseconds, or at each tick of an app: notes start
    /// and stop on their exact frames, and knobs turn when it is next called. False once all is silent.
    pub fn advance(&mut self) -> bool {
        let now = self.audio.now();
        while let Some(event) = self.events.pop_front_if(|event| event.seconds < now + LOOKAHEAD) {
            self.handle(event);
        }
        self.notes.retain(|note| note.voice.is_playing());
        while let Some((seconds, channel, knobs)) = self.turns.pop_front_if(|(seconds, ..)| *seconds <= now) {
            let sounding = self.notes.iter().filter(|note| note.channel == channel && note.start <= seconds);
            sounding.for_each(|note| note.follow(&knobs));
        }
        !(self.events.is_empty() && self.notes.is_empty())
    }

    fn patch(&mut self, channel: usize, program: u8, key: u8) -> (&Sound, Stroke) {
        let is_drum = channel == DRUM_CHANNEL;
        let ((name, own), pitch) = if is_drum { general::drum(key) } else { (general::instrument(program), 1.0) };
        let (sound, own) = match &self.sound {
            Some(sound) if !is_drum => (sound, 0.0),
            _ => (self.library.get(name), own),
        };
        (sound, Stroke { gain: 1.0, morph: self.morph.filter(|_| !is_drum).unwrap_or(own), pitch, is_drum })
    }

    /// Moves the notes of an event's channel that `is_meant` picks to a new state.
    fn set(&mut self, event: Event, state: State, is_meant: impl Fn(&Note) -> bool) {
        for note in self.notes.iter_mut().filter(|note| note.channel == event.channel && is_meant(note)) {
            note.state = state;
            if state == State::Released {
                note.voice.release_at(event.seconds);
            }
        }
    }

    fn handle(&mut self, event: Event) {
        let before = self.knobs[event.channel];
        let lifted = if before.pedal { State::Sustained } else { State::Released };
        match event.message {
            MidiMessage::NoteOn { key, vel } if vel > 0 => return self.strike(event, key.as_int(), vel.as_int()),
            MidiMessage::NoteOn { key, .. } | MidiMessage::NoteOff { key, .. } => {
                // Where notes of one key overlap, each lift ends the oldest.
                let is_meant =
                    |note: &Note| note.channel == event.channel && note.key == key && note.state == State::Down;
                let oldest = self.notes.iter().find(|note| is_meant(note)).map(|note| note.start);
                return self.set(event, lifted, |note| is_meant(note) && Some(note.start) == oldest);
            }
            MidiMessage::Controller { controller, value } => match controller.as_int() {
                controller::SILENCE => self.set(event, State::Released, |note| note.state != State::Released),
                // Every change of mode lifts the keys too.
                controller::ALL_UP.. => self.set(event, lifted, |note| note.state == State::Down),
                number => self.knobs[event.channel].turn(number, value.as_int()),
            },
            MidiMessage::PitchBend { bend } => self.knobs[event.channel].bend = bend.as_f64(),
            MidiMessage::ProgramChange { program } => return self.knobs[event.channel].program = program.as_int(),
            _ => return,
        }
        if before.pedal && !self.knobs[event.channel].pedal {
            self.set(event, State::Released, |note| note.state == State::Sustained);
        }
        // A keyboard's turn comes before those that were read ahead.
        let place = self.turns.partition_point(|(seconds, ..)| *seconds <= event.seconds);
        self.turns.insert(place, (event.seconds, event.channel, self.knobs[event.channel]));
    }

    fn strike(&mut self, event: Event, key: u8, velocity: u8) {
        // The mixer would refuse it, and each event looks through all the notes.
        if self.notes.len() >= MOST_WAITING {
            self.audio.0.dropped.fetch_add(1, Relaxed);
            return;
        }
        let (Event { seconds: start, channel, .. }, knobs) = (event, self.knobs[event.channel]);
        let (sound, stroke) = self.patch(channel, knobs.program, key);
        let stroke = Stroke { gain: (f32::from(velocity) / 127.0).powi(2), ..stroke };
        let (morph, pitch, volume) = stroke.under(&knobs);
        let cue = sound.cue().start_at(start).morph(morph).pitch(pitch).volume(volume).pan(knobs.pan);
        let (cue, state) = match key {
            _ if !stroke.is_drum => (cue.note(midi_hz(key.into())).keyed(), State::Down),
            42 | 44 | 46 => (cue.keyed(), State::Hat),
            _ => (cue, State::Struck),
        };
        let is_stopped =
            |old: &Note| (old.state, old.key) == (State::Sustained, key) || [old.state, state] == [State::Hat; 2];
        self.set(event, State::Released, is_stopped);
        self.notes.push(Note { channel, key, start, state, stroke, voice: self.audio.play(cue) });
    }
}
