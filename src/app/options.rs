//! The flags that every app takes.

use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args, FromArgMatches};

use crate::error::{Error, Result};
use crate::output;
use crate::render::Backend;

/// The flags that every app takes. Flatten them into your own `clap` parser to add others.
#[derive(Args, Clone, Debug, Default)]
#[command(about = None, long_about = None, group = ArgGroup::new("end").multiple(true))]
#[non_exhaustive]
pub struct Options {
    /// Seed the random numbers, so that a run can be repeated
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Play no sound
    #[arg(long)]
    pub mute: bool,
    /// Save the input and the seed, to replay
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Repeat a recorded run exactly
    #[arg(long, value_name = "FILE", group = "end")]
    pub replay: Option<PathBuf>,
    /// Pass the picture through a WGSL file, or through bloom, trails, crt, ripple or kaleidoscope; may be repeated
    #[arg(long, value_name = "FILE.wgsl")]
    pub post: Vec<PathBuf>,
    /// What draws the pixels [default: VECMORPH_BACKEND, or auto]
    #[arg(long, ignore_case = true)]
    pub backend: Option<Backend>,
    /// Run with no window, in simulated time, as fast as possible
    #[arg(long, requires = "end")]
    pub headless: bool,
    /// Stop after this much simulated time
    #[arg(long, value_name = "S", value_parser = seconds, group = "end")]
    pub seconds: Option<f64>,
    /// Print the back end and how long ticks and frames took, at the end
    #[arg(long)]
    pub timings: bool,
    /// Save the last picture of a headless run
    #[arg(long, value_name = "OUT.png", requires = "headless")]
    pub screenshot: Option<PathBuf>,
    /// Record the run as an .mp4 or .webm, at 60 frames a second; its sound goes there and not to the speakers
    #[arg(long, value_name = "OUT")]
    pub video: Option<PathBuf>,
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|seconds| (0.0..1e9).contains(seconds)).ok_or("expected a number of seconds, such as 2.5")
}

impl Options {
    pub(super) fn from_command_line(title: &str) -> Self {
        let matches = Self::augment_args(clap::Command::new("app")).about(title.to_owned()).get_matches();
        Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
    }

    /// Better to learn before a run than after it that its files cannot be written.
    pub(super) fn check_outputs(&self) -> Result<()> {
        let flags = [("--record", &self.record), ("--screenshot", &self.screenshot), ("--video", &self.video)];
        let outputs: Vec<_> = flags.into_iter().filter_map(|(flag, path)| Some((flag, path.as_ref()?))).collect();
        for (index, (flag, path)) in outputs.iter().enumerate() {
            output::check(path)?;
            if let Some((other, _)) = outputs[..index].iter().find(|(_, other)| is_one_file(path, other)) {
                return Err(Error::Refused(format!("{}: {other} and {flag} need a file each", path.display())));
            }
        }
        Ok(())
    }
}

/// Whether both paths lead to the same file, which may be yet to be made.
fn is_one_file(a: &Path, b: &Path) -> bool {
    let place = |path: &Path| {
        let path = std::path::absolute(path).ok()?;
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    };
    same_file::is_same_file(a, b).unwrap_or_else(|_| place(a) == place(b))
}
