//! The flags that every app takes.

use std::path::PathBuf;

use clap::{ArgGroup, Args, FromArgMatches};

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
    /// Run with no window, in simulated time, as fast as possible
    #[arg(long, requires = "end")]
    pub headless: bool,
    /// Stop after this much simulated time
    #[arg(long, value_name = "S", value_parser = seconds, group = "end")]
    pub seconds: Option<f64>,
    /// Print how long ticks and frames took, at the end
    #[arg(long)]
    pub timings: bool,
    /// Save the last picture of a headless run
    #[arg(long, value_name = "OUT.png", requires = "headless")]
    pub screenshot: Option<PathBuf>,
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|seconds| (0.0..1e9).contains(seconds)).ok_or("expected a number of seconds, such as 2.5")
}

impl Options {
    pub(super) fn from_command_line(title: &str) -> Self {
        let matches = Self::augment_args(clap::Command::new("app")).about(title.to_owned()).get_matches();
        Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
    }
}
