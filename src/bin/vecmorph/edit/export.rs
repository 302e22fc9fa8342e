//! An export, on a thread of its own so that editing goes on.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::mpsc::{self, Receiver};

use eframe::egui::{self, Ui};
use vecmorph::error::Diagnostic;
use vecmorph::export::{Export, Progress, is_numbered};
use vecmorph::prelude::*;
use vecmorph::render::Backend;
use vecmorph::source::extension;
use vecmorph::{limits, output};

use super::widgets::number;

const WAV_RATE: u32 = 48_000;

/// What the export dialog asks.
pub struct Choices {
    pub path: String,
    pub frames: usize,
    pub side_px: u32,
    bounces: bool,
    is_animated: bool,
}

impl Choices {
    pub fn new(path: String) -> Self {
        Self { path, frames: 60, side_px: 512, bounces: true, is_animated: false }
    }

    /// All but the path.
    pub fn show(&mut self, ui: &mut Ui) {
        ui.label("Export as .png, .svg, .gif, .apng, .json, .lottie, .mp4, .webm or .wav");
        number(ui, "Size, px", &mut self.side_px, 1..=limits::SIDE_PX, 4.0);
        number(ui, "Frames", &mut self.frames, 1..=limits::FRAMES, 0.5);
        ui.checkbox(&mut self.bounces, "Back and forth");
        ui.checkbox(
            &mut self.is_animated,
            "Animate an .svg, or make a .png a sheet (or numbered, with %04d in its name)",
        );
    }

    fn export(&self, at: f64, sound: Option<Sound>) -> Export {
        let (path, size) = (Path::new(&self.path), Some([self.side_px; 2].into()));
        let export = Export { size, sound, ..Export::default() };
        match &*extension(path) {
            "png" | "svg" if !self.is_animated => Export { at: Some(at as f32), ..export },
            kind => {
                let is_sheet = kind == "png" && !is_numbered(path);
                Export { frames: Some(self.frames), bounces: self.bounces, is_sheet, ..export }
            }
        }
    }
}

/// What the thread and the window tell each other.
#[derive(Default)]
struct Shared {
    frame: AtomicUsize,
    /// 0 until the first frame, and for a sound.
    frames: AtomicUsize,
    is_cancelled: AtomicBool,
}

/// An export that is under way.
pub struct Job {
    pub path: PathBuf,
    shared: Arc<Shared>,
    outcome: Receiver<Result<()>>,
}

impl Job {
    /// A still or a sound is taken `at` that parameter. A name that will not do is refused at once.
    pub fn start(
        choices: &Choices,
        shape: Option<&Shape>,
        sound: Option<Sound>,
        at: f64,
        backend: Backend,
        context: &egui::Context,
    ) -> Result<Self> {
        type Save = Box<dyn FnOnce(&Path, &dyn Fn(Progress) -> ControlFlow<()>) -> Result<()> + Send>;
        let path = PathBuf::from(&choices.path);
        let save: Save = if extension(&path) == "wav" {
            let sound = sound.ok_or_else(|| Diagnostic::new(&path, "there is no sound to export"))?;
            Box::new(move |path, _| sound.cue().morph(at).save_wav(path, WAV_RATE))
        } else {
            let shape = shape.ok_or_else(|| Diagnostic::new(&path, "a sound's export must end in .wav"))?;
            let (export, morph) = (Export { backend, ..choices.export(at, sound) }, Morph::new(shape.clone()));
            export.kind(&path)?;
            Box::new(move |path, progress| export.save(&morph, path, progress))
        };
        output::check(&path)?;
        let (sender, outcome) = mpsc::channel();
        let job = Self { path: path.clone(), shared: Arc::default(), outcome };
        let (shared, context) = (job.shared.clone(), context.clone());
        std::thread::spawn(move || {
            let progress = |Progress { frame, frames }| {
                // Drawing the window for every frame would slow the export down.
                context.request_repaint_after_secs(0.1);
                shared.frame.store(frame, Relaxed);
                shared.frames.store(frames, Relaxed);
                if shared.is_cancelled.load(Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            sender.send(save(&path, &progress)).map(|()| context.request_repaint())
        });
        Ok(job)
    }

    /// `None` until it has ended.
    pub fn outcome(&self) -> Option<Result<()>> {
        match self.outcome.try_recv() {
            Err(mpsc::TryRecvError::Disconnected) => Some(Err(Diagnostic::new(&self.path, "the export failed").into())),
            outcome => outcome.ok(),
        }
    }

    /// Its progress, and a button to cancel it.
    pub fn show(&self, ui: &mut Ui) {
        let [frame, frames] = [&self.shared.frame, &self.shared.frames].map(|count| count.load(Relaxed));
        ui.label(format!("Exporting {}…", self.path.display()));
        if frames > 0 {
            ui.add(egui::ProgressBar::new(frame as f32 / frames as f32).desired_width(140.0).show_percentage());
            self.shared.is_cancelled.fetch_or(ui.button("Cancel export").clicked(), Relaxed);
        }
    }
}
