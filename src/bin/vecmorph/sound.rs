//! `vecmorph sound`: one voice, to the sound card or to a file.

use std::thread::sleep;
use std::time::Duration;

use vecmorph::Result;
use vecmorph::builtin::SOUNDS;
use vecmorph::sound::{Sound, Speaker};
use vecmorph::source::extension;

use crate::{args, names};

/// For the last samples to leave the sound card's buffers.
const DRAIN: Duration = Duration::from_millis(150);

pub fn run(args: &args::Sound) -> Result<()> {
    if let Some(output) = args.output.as_ref().filter(|output| extension(output) != "wav") {
        args::bad_usage("sound", format!("{} must end in .wav", output.display()));
    }
    let sound = Sound::parse(&names::source(&args.sound, &[SOUNDS])?)?;
    let cue = sound.cue().morph(args.at).morph_to(args.to.unwrap_or(args.at));
    if let Some(output) = &args.output {
        vecmorph::output::handle_signals();
        return cue.save_wav(output, args.rate);
    }
    let speaker = Speaker::default();
    let voice = speaker.audio().play(cue);
    while voice.is_playing() {
        sleep(Duration::from_millis(10));
    }
    if speaker.is_heard() {
        sleep(DRAIN);
    }
    Ok(())
}
