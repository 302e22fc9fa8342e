//! `include_dir!` does not tell cargo about the folders that it embeds.

fn main() {
    for folder in ["shapes", "sounds", "levels", "shaders/effects", "examples/forts/shapes", "examples/forts/sounds"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
