//! The `vecmorph` program. It uses the library's public API alone.

mod args;
mod check;
mod convert;
mod edit;
mod inspect;
mod names;
mod play;
mod render;
mod sound;
mod view;

use std::process::ExitCode;

use args::{Cli, Command};
use clap::Parser;

fn main() -> ExitCode {
    let cli = Cli::parse();
    let outcome = match cli.command.unwrap_or(Command::View(cli.view)) {
        Command::View(args) => view::run(args),
        Command::Render(args) => render::run(&args),
        Command::Inspect(args) => inspect::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Convert(args) => convert::run(&args),
        Command::Sound(args) => sound::run(&args),
        Command::Edit(args) => edit::run(&args),
        Command::Play(args) => play::run(args),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
