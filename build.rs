//! `include_dir!` does not tell cargo about the folders that it embeds.

fn main() {
    println!("cargo::rerun-if-changed=shapes");
    println!("cargo::rerun-if-changed=sounds");
}
