//! The editor's real window, on every driver and at any size. Its other tests are beside its code.
#![cfg(target_os = "linux")]

use std::process::Stdio;

use crate::support::*;
use crate::window::Desktop;

const RED: [u8; 4] = [255, 0, 0, 255];

fn edit_a_square(desktop: &Desktop, environment: &[(&str, &str)]) -> Running {
    desktop.folder.write("square.toml", "[[point]]\npath = 'M0 0H9V9H0Z'\nfill = 'red'");
    let mut command = desktop.folder.command("edit --mute square.toml");
    command
        .env("DISPLAY", &desktop.display)
        .env("VECMORPH_BACKEND", "gpu")
        .envs(environment.iter().copied())
        .stderr(Stdio::null());
    Running::start(&mut command)
}

#[test]
fn the_editor_draws_on_older_drivers() {
    let gles = [("WGPU_BACKEND", "gl"), ("MESA_GL_VERSION_OVERRIDE", "3.1")];
    let gl_4_1 = [("WGPU_BACKEND", "gl"), ("MESA_GL_VERSION_OVERRIDE", "4.1"), ("MESA_GLSL_VERSION_OVERRIDE", "410")];
    for environment in [&gles[..], &gl_4_1] {
        let desktop = Desktop::new();
        let _editor = edit_a_square(&desktop, environment);
        desktop.wait_to_see(&format!("the square with {environment:?}"), |image| image.pixel(500, 350) == RED);
    }
}

#[test]
fn the_editor_draws_in_a_very_wide_window_and_outlives_one_that_is_too_wide() {
    let desktop = Desktop::new();
    let _editor = edit_a_square(&desktop, &[]);
    desktop.wait_to_see("the square", |image| image.pixel(500, 350) == RED);
    desktop.tool("xdotool", "search --name vecmorph windowsize 8600 520 windowmove -- -3140 0");
    desktop.wait_to_see("the middle of a wide window", |image| image.pixel(1000, 250) == RED);
    desktop.tool("xdotool", "search --name vecmorph windowsize 32000 520 sleep 1 windowsize 1280 720 windowmove 0 0");
    desktop.wait_to_see("the square again", |image| image.pixel(500, 350) == RED);
}
