//! The `vecmorph` program. It uses the library's public API alone.
#![warn(clippy::print_stderr, clippy::print_stdout)]

mod args;
mod check;
mod complete;
mod convert;
mod edit;
mod inspect;
mod joining;
mod names;
mod play;
mod posing;
mod render;
mod reporter;
mod sound;
mod stdout;
mod view;

use std::process::ExitCode;

use args::{Cli, Command};
use clap::Parser;

fn main() -> ExitCode {
    vecmorph::app::log_to_stderr();
    let cli = Cli::parse();
    let command = cli.command.unwrap_or(Command::View(cli.view));
    if matches!(command, Command::View(_) | Command::Edit(_) | Command::Play(_)) {
        // A software GPU allocates tens of megabytes a frame. Once glibc has freed one block this large, it
        // keeps such memory, which spares `view` a third of each frame in page faults.
        drop(std::hint::black_box(Vec::<u8>::with_capacity(31 << 20)));
    }
    let outcome = match command {
        Command::View(args) => view::run(args),
        Command::Render(args) => render::run(&args),
        Command::Inspect(args) => inspect::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Convert(args) => convert::run(&args),
        Command::Sound(args) => sound::run(&args),
        Command::Edit(args) => edit::run(&args),
        Command::Play(args) => play::run(args)
            .and_then(|won| won.map_or(Ok(()), |won| stdout::print(|out| writeln!(out, "levels won: {won}")))),
        Command::Completions { shell } => complete::completions(shell),
        Command::Schema { kind } => complete::schema(kind),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            log::error!("{error}");
            ExitCode::FAILURE
        }
    }
}
