//! Best times and settings, kept from one run to the next.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use vecmorph::error::Diagnostic;
use vecmorph::prelude::*;
use vecmorph::source::Source;
use vecmorph::{Error, output};

const FORMAT: u32 = 1;
pub const FULL_VOLUME: u8 = 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Saved {
    format: u32,
    pub volume: u8,
    pub fullscreen: bool,
    /// Of each level that has been won, by its id.
    pub best_seconds: BTreeMap<String, f32>,
}

impl Default for Saved {
    fn default() -> Self {
        Self { format: FORMAT, volume: FULL_VOLUME, fullscreen: false, best_seconds: BTreeMap::new() }
    }
}

/// With no file, it lasts for this run alone.
#[derive(Default)]
pub struct Progress {
    file: Option<PathBuf>,
    pub saved: Saved,
}

fn read(file: &Path) -> Result<Saved> {
    if !file.exists() {
        return Ok(Saved::default());
    }
    let fault = |error: serde_json::Error| Diagnostic { line: Some(error.line()), ..Diagnostic::new(file, error) };
    match serde_json::from_str::<Saved>(&Source::read(file)?.text).map_err(fault)? {
        saved if saved.format > FORMAT => {
            Err(Diagnostic::new(file, "is from a newer vecmorph; update this one").into())
        }
        saved => Ok(Saved { volume: saved.volume.min(FULL_VOLUME), ..saved }),
    }
}

impl Progress {
    pub fn usual_file() -> Option<PathBuf> {
        dirs::data_dir().map(|folder| folder.join("vecmorph").join("progress.json"))
    }

    /// A file that cannot be read is reported, and is never written over.
    pub fn open(file: Option<PathBuf>) -> Self {
        let saved = file.as_deref().and_then(|file| read(file).inspect_err(|error| log::warn!("{error}")).ok());
        Self { file, saved: saved.unwrap_or_default() }
    }

    /// Changes it here and in the file as that is now, since another game may have saved meanwhile.
    pub fn change(&mut self, change: impl Fn(&mut Saved)) -> Result<()> {
        change(&mut self.saved);
        let Some(file) = &self.file else { return Ok(()) };
        let mut saved = read(file)?;
        change(&mut saved);
        let folder = file.parent().unwrap_or(file);
        std::fs::create_dir_all(folder).map_err(|cause| Error::Write(folder.into(), cause))?;
        output::write_back(file, &serde_json::to_vec_pretty(&saved).expect("its keys are text"))
    }

    pub fn record_win(&mut self, id: &str, seconds: f32) -> Result<()> {
        self.change(|saved| {
            let best = saved.best_seconds.entry(id.into()).or_insert(seconds);
            *best = best.min(seconds);
        })
    }
}
