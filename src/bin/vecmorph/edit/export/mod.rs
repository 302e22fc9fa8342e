//! An export, on a thread of its own so that editing goes on.

mod choices;

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::mpsc::{self, Receiver};

pub use choices::Choices;
use eframe::egui::{self, Ui};
use vecmorph::error::Diagnostic;
use vecmorph::export::{Export, Progress};
use vecmorph::output;
use vecmorph::prelude::*;
use vecmorph::source::extension;

use super::Editor;

const WAV_RATE: u32 = 48_000;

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
    /// A name that will not do is refused at once.
    pub fn start(choices: &Choices, editor: &Editor, sound: Option<Sound>, context: &egui::Context) -> Result<Self> {
        type Save = Box<dyn FnOnce(&Path, &dyn Fn(Progress) -> ControlFlow<()>) -> Result<()> + Send>;
        let path = PathBuf::from(&choices.path);
        let save: Save = if extension(&path) == "wav" {
            let sound = sound.ok_or_else(|| Diagnostic::new(&path, "there is no sound to export"))?;
            let at = editor.value(editor.shape().sound_parameter);
            Box::new(move |path, _| sound.cue().morph(at).save_wav(path, WAV_RATE))
        } else {
            editor.project.shape.as_ref().ok_or_else(|| Diagnostic::new(&path, "a sound's export must end in .wav"))?;
            let ((export, morph), swarm) = (choices.settled(editor), choices.swarm);
            let export = Export { sound, ..export };
            export.kind(&path)?;
            Box::new(move |path, progress| match swarm {
                Some(count) => crate::render::save_swarm(&export, morph, count, path, progress),
                None => export.save(&morph, path, progress),
            })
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
