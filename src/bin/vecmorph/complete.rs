//! `vecmorph completions` and `vecmorph schema`: what shells and text editors complete from.

use clap::CommandFactory;
use vecmorph::Result;

use crate::args::{Cli, FileKind};
use crate::stdout;

pub fn completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "vecmorph", &mut script);
    stdout::print(|out| out.write_all(&script))
}

pub fn schema(kind: FileKind) -> Result<()> {
    let schema = match kind {
        FileKind::Shape => include_str!("../../../schemas/shape.json"),
        FileKind::Sound => include_str!("../../../schemas/sound.json"),
        FileKind::Level => include_str!("../../../schemas/level.json"),
        FileKind::Scenario => include_str!("../../../schemas/scenario.json"),
    };
    stdout::print(|out| out.write_all(schema.as_bytes()))
}
