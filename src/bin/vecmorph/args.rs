//! The command line.

use std::path::PathBuf;

use clap::builder::RangedU64ValueParser;
use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum};
use vecmorph::color::Color;
use vecmorph::geom::{Rect, UVec2};
use vecmorph::keyframes::{Real, even_steps};
use vecmorph::render::Backend;
use vecmorph::{Error, Result, app, limits};

use crate::joining::Joining;
use crate::posing::Posing;

/// Shapes and sounds that morph by one parameter, drawn on the GPU or without one.
///
/// SHAPE is a .toml, .svg, .svgz, Lottie or classic file, or the name of a built-in shape. With no command,
/// vecmorph opens the viewer.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub view: View,
}

#[derive(Subcommand)]
pub enum Command {
    /// Open shapes in a window, and reload them as they are saved
    View(View),
    /// Save a picture or an animation, with no window
    Render(Render),
    /// Print blended geometry as JSON
    Inspect(Inspect),
    /// Report every fault in files or folders
    Check(Check),
    /// Write an editable TOML file
    Convert(Convert),
    /// Play sounds, recordings or MIDI, or write them as WAV
    Sound(crate::sound::Args),
    /// Draw a shape or shape a sound, in a window
    Edit(Edit),
    /// Play the collage game
    Play(crate::play::Args),
    /// Print a script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Print the JSON Schema of a TOML format, for text editors
    Schema { kind: FileKind },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum FileKind {
    Shape,
    Sound,
    Level,
    Scenario,
}

#[derive(Args)]
pub struct View {
    /// Shapes to show; with none, the built-in gallery
    #[arg(value_name = "SHAPE")]
    pub shapes: Vec<PathBuf>,
    /// Fill the window with this many instances, and show the frame time
    #[arg(long, value_name = "N", value_parser = swarm_size())]
    pub swarm: Option<usize>,
    /// Fill the shapes with a WGSL file, or with plasma, fire, water, foil, nebula or halftone
    #[arg(long, value_name = "FILE.wgsl")]
    pub material: Option<PathBuf>,
    /// Show the shapes as one morph, as `render` does; --ease, --hold, --cycle and --length imply it
    #[arg(long, requires = "shapes")]
    pub join: bool,
    /// The seconds that the joined morph lasts [default: 2, and its rests]
    #[arg(long, value_name = "S", value_parser = seconds, requires = "shapes")]
    pub length: Option<f32>,
    #[command(flatten)]
    pub joining: Joining,
    #[command(flatten)]
    pub posing: Posing,
    #[command(flatten)]
    pub options: app::Options,
}

#[derive(Args)]
pub struct Render {
    /// Shapes to pass through in turn; with none, the built-in gallery
    #[arg(value_name = "SHAPE")]
    pub shapes: Vec<PathBuf>,
    /// The file to write: .png, .gif, .apng, .svg, .json or .lottie (Lottie), .mp4 or .webm; a .png named with %04d is one a frame
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// Fill the shapes with a WGSL file, or with plasma, fire, water, foil, nebula or halftone
    #[arg(long, value_name = "FILE.wgsl", requires = "shapes")]
    pub material: Option<PathBuf>,
    #[command(flatten)]
    pub when: When,
    #[command(flatten)]
    pub posing: Posing,
    /// How long it lasts; with --frames, this sets the rate [default: the shape's own length, or 60 frames]
    #[arg(long, value_name = "S", value_parser = seconds)]
    pub seconds: Option<f32>,
    #[command(flatten)]
    pub joining: Joining,
    /// Frames a second
    #[arg(long, value_name = "N", value_parser = number::<f32>, default_value = "30")]
    pub fps: f32,
    /// How many times a .gif, .apng or .svg plays; 0 is for ever
    #[arg(long = "loop", value_name = "N", default_value_t = 0)]
    pub plays: u16,
    /// Go back and forth, which doubles the frames
    #[arg(long)]
    pub bounce: bool,
    /// Put all frames in one .png, with their index in a .json beside it
    #[arg(long)]
    pub sheet: bool,
    /// In pixels [default: 512 on the longer side]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<UVec2>,
    /// The region to frame, in the shape's units
    #[arg(long, value_name = "X,Y,W,H", value_parser = region, allow_hyphen_values = true)]
    pub view: Option<Rect>,
    /// A CSS colour [default: transparent; in an .mp4, one that the shape shows against]
    #[arg(long, value_name = "COLOR")]
    pub background: Option<Color>,
    /// Fill the picture with this many instances
    #[arg(long, value_name = "N", value_parser = swarm_size())]
    pub swarm: Option<usize>,
    /// What draws the pixels [default: VECMORPH_BACKEND, or auto]
    #[arg(long, ignore_case = true)]
    pub backend: Option<Backend>,
    /// Print the back end and how long the export took, at the end
    #[arg(long)]
    pub timings: bool,
}

#[derive(Args)]
pub struct Inspect {
    /// Shapes to pass through in turn
    #[arg(value_name = "SHAPE", required = true)]
    pub shapes: Vec<PathBuf>,
    #[command(flatten)]
    pub when: When,
    #[command(flatten)]
    pub posing: Posing,
}

#[derive(Args)]
pub struct Check {
    /// Files, or folders to search
    #[arg(value_name = "PATH", required = true)]
    pub paths: Vec<PathBuf>,
}

#[derive(Args)]
pub struct Convert {
    /// Shapes to join into one; or sounds and recordings, likewise
    #[arg(value_name = "SHAPE|SOUND", required = true)]
    pub inputs: Vec<PathBuf>,
    /// The file to write
    #[arg(short, long, value_name = "OUT.toml")]
    pub output: PathBuf,
    /// The seconds that joined shapes last, for --hold and --cycle [default: 2, and the rests]
    #[arg(long, value_name = "S", value_parser = seconds)]
    pub length: Option<f32>,
    #[command(flatten)]
    pub joining: Joining,
}

#[derive(Args)]
pub struct Edit {
    /// A .toml file to edit or to make; anything else opens as a new .toml beside it
    #[arg(value_name = "FILE")]
    pub file: Option<PathBuf>,
    /// Play no sound
    #[arg(long)]
    pub mute: bool,
    /// What draws the canvas and exports [default: VECMORPH_BACKEND, or auto]
    #[arg(long, ignore_case = true)]
    pub backend: Option<Backend>,
    /// Print the canvas's back end and how long the window took to open
    #[arg(long)]
    pub timings: bool,
}

#[derive(Args)]
pub struct When {
    /// The parameter, from 0 to 1 [default: the shape's own, or 0]
    #[arg(long, value_name = "T", value_parser = number::<f32>, allow_negative_numbers = true, conflicts_with = "frames")]
    pub at: Option<f32>,
    /// Take this many values of the parameter, from 0 to 1 inclusive
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    pub frames: Option<usize>,
}

impl When {
    pub fn parameters(&self, default: f32) -> Result<Vec<f32>> {
        match self.frames {
            Some(frames @ ..=limits::FRAMES) => Ok(even_steps(frames).collect()),
            Some(frames) => Err(Error::Limit(format!("{frames} frames is past the limit of {}", limits::FRAMES))),
            None => Ok(vec![self.at.unwrap_or(default)]),
        }
    }
}

/// Exits as clap does for a command line that makes no sense.
pub fn bad_usage(command: &str, message: impl std::fmt::Display) -> ! {
    let mut cli = Cli::command();
    cli.build();
    let mut command = cli.find_subcommand(command).unwrap_or(&cli).clone();
    command.error(clap::error::ErrorKind::InvalidValue, message).exit()
}

fn swarm_size() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=1_000_000)
}

pub fn number<N: Real>(text: &str) -> Result<N, &'static str> {
    let number = text.trim().parse().ok().filter(|number: &f64| number.abs() <= limits::MAGNITUDE);
    number.map(N::nearest).ok_or("expected a number, such as 0.5")
}

fn seconds(text: &str) -> Result<f32, &'static str> {
    number(text).ok().filter(|seconds| *seconds > 0.0).ok_or("expected a number of seconds above 0, such as 2.5")
}

fn size(text: &str) -> Result<UVec2, &'static str> {
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    let side = |text: &str| {
        text.trim().parse().ok().filter(|side| *side > 0).ok_or("expected a size in pixels, such as 800x600")
    };
    Ok(UVec2::new(side(width)?, side(height)?))
}

fn region(text: &str) -> Result<Rect, &'static str> {
    let region = match text.split(',').map(number).collect::<Result<Vec<_>, _>>().as_deref() {
        Ok(&[x, y, width, height]) => Rect::new(x, y, width, height),
        _ => Rect::EMPTY,
    };
    if region.size().min_element() > 0.0 {
        Ok(region)
    } else {
        Err("expected a corner and a size above 0, such as -10,-10,20,20")
    }
}
