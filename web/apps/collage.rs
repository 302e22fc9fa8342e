//! The game of `vecmorph play` by itself, for a web page.

// The rest of the program uses more of it.
#[allow(dead_code)]
#[path = "../../src/bin/vecmorph/play/mod.rs"]
mod play;

fn main() -> vecmorph::Result<()> {
    play::run(play::Args::default()).map(drop)
}
