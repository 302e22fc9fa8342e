//! The game's command line.

use std::path::PathBuf;

use clap::builder::RangedU64ValueParser;
use vecmorph::app;

#[derive(clap::Args, Default)]
pub struct Args {
    /// A level, or a folder of them, in TOML or Transcend's format [default: the built-in campaign]
    #[arg(value_name = "LEVELS_DIR")]
    pub levels: Option<PathBuf>,
    /// Watch the game play itself
    #[arg(long)]
    pub autopilot: bool,
    /// Compose, with no enemies
    #[arg(long, conflicts_with = "autopilot")]
    pub calm: bool,
    /// Start at this level, counted from 1
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    pub level: Option<usize>,
    /// Write the built-in campaign to a new folder, to edit, instead of playing
    #[arg(long, value_name = "DIR", exclusive = true)]
    pub copy_levels: Option<PathBuf>,
    #[command(flatten)]
    pub options: app::Options,
}
