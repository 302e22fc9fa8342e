//! A sound that follows a parameter, and dies away while that rests.

use super::audio::Audio;
use super::controls::Voice;
use super::model::Sound;

/// For the sound to die away once the parameter rests.
const LINGER_SECONDS: f32 = 0.8;
const FADE_SECONDS: f64 = 0.05;

/// Plays the sound of a shape. It fades out when this is dropped.
#[derive(Default)]
pub struct Follower {
    playing: Option<(Sound, Voice)>,
    last_parameter: Option<f32>,
    /// 1 while the parameter moves.
    energy: f32,
}

impl Follower {
    /// Call this every `seconds`. The sound is heard while `parameter` moves or `is_held`, and for a moment
    /// after. Says whether it is still heard.
    pub fn follow(
        &mut self,
        audio: &Audio,
        sound: Option<&Sound>,
        parameter: f32,
        is_held: bool,
        seconds: f32,
    ) -> bool {
        let moved = self.last_parameter.replace(parameter).is_some_and(|last| last != parameter);
        self.energy = if moved || is_held { 1.0 } else { self.energy - seconds / LINGER_SECONDS };
        let sound = sound.filter(|_| self.energy > 0.0);
        if let Some((_, voice)) = self.playing.take_if(|(old, _)| Some(&*old) != sound) {
            voice.fade_out(FADE_SECONDS);
        }
        if let Some(sound) = sound {
            let start = || (sound.clone(), audio.play(sound.cue().morph(parameter).held()));
            let (_, voice) = self.playing.get_or_insert_with(start);
            voice.morph(parameter);
            voice.set_volume(self.energy * self.energy);
        }
        sound.is_some()
    }
}

impl Drop for Follower {
    fn drop(&mut self) {
        self.playing.iter().for_each(|(_, voice)| voice.fade_out(FADE_SECONDS));
    }
}
