//! What is settled before a program runs: its window, its options, and the files that it loads.

use std::path::Path;

use super::audio::AudioOutput;
use super::logger::log_to_stderr;
use super::options::Options;
use super::pass::{Order, Pass, PassFn};
use crate::assets::{Live, Watcher};
use crate::error::{Diagnostic, Error, Result};
use crate::geom::UVec2;
use crate::morph::Morph;
use crate::render::{Backend, Effect};
use crate::shape::Material;
use crate::sound::{Audio, Sound};
use crate::source::{Reference, Source};

/// Sets up a program and runs it.
///
/// ```no_run
/// use vecmorph::prelude::*;
///
/// fn main() -> Result<()> {
///     let mut app = App::new("Blob");
///     let blob = app.load_shape("shapes/star.toml")?;
///     app.run(move |tick| {
///         let t = 0.5 + 0.5 * tick.seconds().sin();
///         tick.scene.draw(&blob).at(tick.input.pointer).scale(8.0).morph(t);
///     })
/// }
/// ```
pub struct App {
    pub(super) title: String,
    pub(super) options: Options,
    pub(super) size: UVec2,
    pub(super) ticks_per_second: u32,
    pub(super) needs_gpu: bool,
    pub(super) audio_output: AudioOutput,
    pub(super) effects: Vec<Live<Effect>>,
    pub(super) passes: Vec<(Order, PassFn)>,
    /// Reloads files as they are saved, for as long as the app runs. Its errors are shown in the window.
    pub watcher: Watcher,
}

impl App {
    /// An app that takes its [`Options`] from the command line, and exits if they are wrong.
    pub fn new(title: &str) -> Self {
        Self::with_options(title, Options::from_command_line(title))
    }

    /// An app for a program that reads its own command line.
    pub fn with_options(title: &str, options: Options) -> Self {
        log_to_stderr();
        Self {
            title: title.into(),
            options,
            size: UVec2::new(1280, 720),
            ticks_per_second: 60,
            needs_gpu: false,
            audio_output: AudioOutput::new(),
            effects: Vec::new(),
            passes: Vec::new(),
            watcher: Watcher::default(),
        }
    }

    /// Sets the window's first size in pixels, 1280×720 unless given.
    pub fn size(self, width: u32, height: u32) -> Self {
        Self { size: UVec2::new(width, height), ..self }
    }

    /// Sets the rate of ticks, 60 a second unless given.
    pub fn ticks_per_second(self, rate: u32) -> Self {
        Self { ticks_per_second: rate.max(1), ..self }
    }

    /// Says that the app works only on the GPU back end, so that [`Frame::gpu`](super::Frame::gpu) is
    /// always there. `--backend auto` then takes wgpu even on a software adapter, `--backend cpu` is
    /// refused, and a `--headless` run has a frame after every tick.
    pub fn needs_gpu(self) -> Self {
        Self { needs_gpu: true, ..self }
    }

    /// The back end that the flag, the environment and the app's own needs ask for.
    pub(super) fn backend(&self) -> Result<Backend> {
        match self.options.backend.map_or_else(Backend::from_env, Ok)? {
            Backend::Cpu if self.needs_gpu => {
                let asked = if self.options.backend.is_some() { "--backend cpu" } else { "VECMORPH_BACKEND=cpu" };
                Err(Error::Refused(format!("this program needs the GPU back end; run it without {asked}")))
            }
            _ if self.needs_gpu => Ok(Backend::Gpu),
            asked => Ok(asked),
        }
    }

    /// Loads a shape file, and reloads it whenever it is saved. One that cannot be drawn is refused.
    pub fn load_shape(&mut self, path: impl AsRef<Path>) -> Result<Live<Morph>> {
        self.watcher.load(path.as_ref(), |path, _| {
            let morph = Morph::new(crate::document::Document::load_shape(path)?);
            morph.check().map_err(|error| Diagnostic::new(path, error))?;
            morph.shape().warnings.iter().for_each(|warning| log::warn!("{warning}"));
            morph.pair_all();
            Ok(morph)
        })
    }

    /// Loads a sound file, and reloads it whenever it is saved.
    pub fn load_sound(&mut self, path: impl AsRef<Path>) -> Result<Live<Sound>> {
        self.watcher.load(path.as_ref(), |path, _| Sound::load(path))
    }

    /// Loads a WGSL file, and reloads it whenever it is saved; or takes a built-in material by name.
    pub fn load_material(&mut self, path: impl AsRef<Path>) -> Result<Live<Material>> {
        match Reference::new(Path::new(""), path.as_ref()) {
            Reference::File(path) => self.watcher.load(&path, |path, _| Material::parse(&Source::read(path)?)),
            built_in => Material::find(&built_in).map(Live::fixed),
        }
    }

    /// Calls `record` in each frame, to draw or compute with wgpu. The app then [needs a GPU](Self::needs_gpu).
    pub fn add_pass(&mut self, order: Order, record: impl FnMut(&mut Pass) + 'static) {
        self.passes.push((order, Box::new(record)));
        self.needs_gpu = true;
    }

    /// Passes the picture through `effect`, after those added before and ahead of any `--post`.
    pub fn add_effect(&mut self, effect: Effect) {
        self.effects.push(Live::fixed(effect));
    }

    /// Adds the effect in a WGSL file, and reloads it whenever it is saved; or a built-in one by name.
    /// [`Scene::set_uniform`](crate::scene::Scene::set_uniform) sets its uniforms.
    pub fn load_effect(&mut self, path: impl AsRef<Path>) -> Result<Live<Effect>> {
        let effect = match Reference::new(Path::new(""), path.as_ref()) {
            Reference::File(path) => self.watcher.load(&path, |path, _| Effect::load(path))?,
            Reference::BuiltIn(name) => Live::fixed(crate::builtin::effect(&name)?),
        };
        self.effects.push(effect.clone());
        Ok(effect)
    }

    /// Plays sounds once the app runs. No sound card is opened until something is played.
    pub fn audio(&self) -> &Audio {
        self.audio_output.audio()
    }
}
