//! `vecmorph sound`: one voice, a score or a keyboard, to the sound card or to a file.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::sleep;
use std::time::Duration;

use vecmorph::sound::midi::{Player, Port, Score};
use vecmorph::sound::{Audio, Bits, Mixer, MorphPosition, Recording, Sound, Speaker, note_hz};
use vecmorph::source::{Reference, extension};
use vecmorph::{Error, Result};

use crate::args::{bad_usage, number};

/// For the last samples to leave the sound card's buffers.
const DRAIN: Duration = Duration::from_millis(150);
const POLL: Duration = Duration::from_millis(5);
/// Seconds by which a score is put off, so that its first notes are on time too.
const LEAD_IN: f64 = 0.1;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("keys").args(["midi", "midi_in"]).conflicts_with_all(["to", "note"]))]
pub struct Args {
    /// Sounds to pass through in turn: .toml or classic files, recordings, or the names of built-in sounds
    #[arg(value_name = "SOUND", required_unless_present = "keys")]
    sounds: Vec<PathBuf>,
    /// The parameter, from 0 to 1; for a pair of sounds, one or CLOSE:FAR [default: 0]
    #[arg(long, value_name = "T", value_parser = parameters, allow_hyphen_values = true)]
    at: Option<MorphPosition>,
    /// Move the parameter to this value as it sounds
    #[arg(long, value_name = "T", value_parser = parameters, allow_hyphen_values = true)]
    to: Option<MorphPosition>,
    /// Play it at this pitch: a note such as C#4, or a number of Hz
    #[arg(long, value_parser = note)]
    note: Option<f64>,
    /// Play this score; with no SOUND, on the built-in sounds that its programs choose
    #[arg(long, value_name = "FILE.mid")]
    midi: Option<PathBuf>,
    /// Play from a keyboard: a part of its port's name, a raw MIDI device, or - for standard input [default: all ports]
    #[arg(long, value_name = "PORT", num_args = 0..=1, default_missing_value = "", conflicts_with = "output")]
    midi_in: Option<String>,
    /// Frames a second in the file; a sound card plays at its own rate
    #[arg(long, value_name = "HZ", default_value_t = 48_000, value_parser = clap::value_parser!(u32).range(1..))]
    rate: u32,
    /// The file's samples: whole numbers of 16 or 24 bits, or floats of 32
    #[arg(long, value_name = "16|24|32", value_parser = bits, default_value = "32")]
    bits: Bits,
    /// Write this file instead of playing
    #[arg(short, long, value_name = "OUT.wav")]
    output: Option<PathBuf>,
}

fn parameters(text: &str) -> Result<MorphPosition, &'static str> {
    let (close, far) = text.split_once(':').unwrap_or((text, text));
    Ok(MorphPosition([number(close)?, number(far)?]))
}

fn note(text: &str) -> Result<f64, &'static str> {
    note_hz(text).or(number(text).ok().filter(|hz| *hz > 0.0)).ok_or("expected a note such as C#4, or a number of Hz")
}

fn bits(text: &str) -> Result<Bits, &'static str> {
    let is_meant = |bits: &Bits| text.trim().parse() == Ok(*bits as u32);
    [Bits::Sixteen, Bits::TwentyFour, Bits::Float].into_iter().find(is_meant).ok_or("expected 16, 24 or 32")
}

fn find(name: &Path) -> Result<Sound> {
    Sound::find(&Reference::new(Path::new(""), name))
}

/// The TOML of `names` joined, if they are recordings or several sounds.
pub fn converted(names: &[PathBuf]) -> Result<Option<String>> {
    let are_sounds = names.iter().any(|name| Recording::is_at(name)) || (names.len() > 1 && find(&names[0]).is_ok());
    if are_sounds { Ok(joined(names)?.to_toml()) } else { Ok(None) }
}

fn joined(names: &[PathBuf]) -> Result<Sound> {
    Sound::join(names.iter().map(|name| find(name)).collect::<Result<Vec<_>>>()?)
}

pub fn run(args: &Args) -> Result<()> {
    if let Some(output) = &args.output {
        if extension(output) != "wav" {
            bad_usage("sound", format!("{} must end in .wav", output.display()));
        }
        vecmorph::output::handle_signals();
    }
    if args.midi.is_none() && args.midi_in.is_none() {
        return play_one(args);
    }
    let sound = (!args.sounds.is_empty()).then(|| joined(&args.sounds)).transpose()?;
    let player = |audio: &Audio| {
        let mut player = Player::new(audio);
        sound.iter().for_each(|sound| player.set_sound(sound.clone()));
        args.at.into_iter().for_each(|MorphPosition([at, _])| player.set_morph(at));
        player
    };
    match (args.midi.as_ref().map(Score::load).transpose()?, &args.output) {
        (Some(score), Some(output)) => {
            let mut mixer = Mixer::new(args.rate);
            let mut player = player(mixer.audio());
            let seconds = player.play(&score, 0.0);
            mixer.skip(Mixer::DELAY);
            mixer.save_wav_as(output, seconds, args.bits, |_| _ = player.advance())
        }
        (Some(score), None) => {
            let speaker = Speaker::default();
            let mut player = player(speaker.audio());
            player.play(&score, speaker.audio().now() + LEAD_IN);
            wait(&speaker, || player.advance());
            Ok(())
        }
        (None, _) => {
            let (sender, messages) = mpsc::channel();
            let _port = listen(args.midi_in.as_deref().unwrap_or_default(), sender)?;
            let speaker = Speaker::default();
            let mut player = player(speaker.audio());
            loop {
                match messages.recv_timeout(POLL) {
                    Ok(bytes) => player.receive(&bytes),
                    Err(RecvTimeoutError::Timeout) => _ = player.advance(),
                    Err(RecvTimeoutError::Disconnected) => break,
                }
            }
            // Dropping the player lifts its keys.
            drop(player);
            sleep(DRAIN);
            wait(&speaker, || speaker.audio().voices() > 0);
            Ok(())
        }
    }
}

fn play_one(args: &Args) -> Result<()> {
    let at = args.at.unwrap_or_default();
    let cue = joined(&args.sounds)?.cue().morph(at).morph_to(args.to.unwrap_or(at));
    let cue = args.note.into_iter().fold(cue, |cue, note_hz| cue.note(note_hz));
    if let Some(output) = &args.output {
        return cue.save_wav_as(output, args.rate, args.bits);
    }
    let speaker = Speaker::default();
    let voice = speaker.audio().play(cue);
    wait(&speaker, || voice.is_playing());
    Ok(())
}

fn wait(speaker: &Speaker, mut goes_on: impl FnMut() -> bool) {
    while goes_on() {
        sleep(POLL);
    }
    if speaker.is_heard() {
        sleep(DRAIN);
    }
}

/// Sends on what comes from the system's ports of this name, or else from a device, a pipe or standard input until it ends.
fn listen(name: &str, messages: Sender<Vec<u8>>) -> Result<Option<Port>> {
    let mut stream: Box<dyn Read + Send> = match Path::new(name) {
        _ if name == "-" => Box::new(std::io::stdin()),
        path if path.is_file() => bad_usage(
            "sound",
            format!("{name} is a file, not a port; name sounds before --midi-in, and a score with --midi"),
        ),
        path if path.exists() && !path.is_dir() => {
            Box::new(std::fs::File::open(path).map_err(|cause| Error::Read(path.into(), cause))?)
        }
        _ => {
            let port = Port::open(name, &messages)?;
            crate::stdout::print(|out| writeln!(out, "listening to {}; Ctrl+C stops", port.names().join(", ")))?;
            return Ok(Some(port));
        }
    };
    std::thread::spawn(move || {
        let mut bytes = [0; 256];
        while let Ok(count @ 1..) = stream.read(&mut bytes) {
            _ = messages.send(bytes[..count].into());
        }
    });
    Ok(None)
}
