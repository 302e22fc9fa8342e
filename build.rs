//! `include_dir!` does not tell cargo about the folders that it embeds.

fn main() {
    // `on_page` is an app that runs in a browser.
    println!("cargo::rustc-check-cfg=cfg(on_page)");
    let is_wasm = std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "wasm32");
    if is_wasm && std::env::var_os("CARGO_FEATURE_WINDOW").is_some() {
        println!("cargo::rustc-cfg=on_page");
    }
    for folder in ["shapes", "sounds", "levels", "shaders/effects", "examples/forts/shapes", "examples/forts/sounds"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
