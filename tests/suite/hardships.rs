//! When the machine lets the program down.

use std::process::Stdio;

use vecmorph::prelude::*;
use vecmorph::render::{Gpu, Offscreen};

use crate::support::*;

#[test]
fn a_lost_device_is_an_error() {
    let (gpu, mut scene) = (Gpu::new().unwrap(), Scene::new());
    let mut target = Offscreen::new(&gpu, [16, 16]).unwrap();
    scene.disc([8.0, 8.0], 5.0, Color::WHITE);
    assert_eq!(target.render(&scene).unwrap().pixel(8, 8), [255; 4]);
    gpu.device.destroy();
    for _ in 0..2 {
        let said = target.render(&scene).unwrap_err().to_string();
        assert!(said.starts_with("the GPU stopped: "), "{said}");
    }
}

#[test]
fn closed_pipes_change_no_exit_status() {
    let folder = Folder::new();
    for (command, code) in
        [("inspect star --frames 999", 0), ("completions zsh", 0), ("check star", 0), ("check nothing", 1)]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let status = folder.command(command).stderr(Stdio::from(writer.try_clone().unwrap())).stdout(writer).status();
        assert_eq!(status.unwrap().code(), Some(code), "{command}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_write_that_fails_half_way_leaves_the_old_file_and_nothing_else() {
    let commands = [
        "render --size 400 -o films/out.png",
        "render bloom -o films/out.gif",
        "render bloom --frames 9 -o films/out.svg",
    ];
    for arguments in commands.into_iter().chain(["sound pad -o films/out.wav", "convert explosion -o films/out.toml"]) {
        let (folder, name) = (Folder::new(), arguments.rsplit(' ').next().unwrap());
        folder.write(name, "old");
        // A limit on the size of files fails a write just as a full disk does.
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", "trap '' XFSZ; ulimit -f 2; exec \"$@\"", "sh", env!("CARGO_BIN_EXE_vecmorph")]);
        let output = folder
            .isolate(&mut shell)
            .env("MESA_SHADER_CACHE_DISABLE", "true")
            .args(arguments.split(' '))
            .output()
            .unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(1) && said.contains("cannot write it: File too large"),
            "{arguments}: {said}"
        );
        assert_eq!(std::fs::read(folder.path(name)).unwrap(), b"old");
        assert_eq!(std::fs::read_dir(folder.path("films")).unwrap().count(), 1);
    }
}
