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
    for arguments in commands.into_iter().chain(["sound pad -o films/out.wav", "convert vowel -o films/out.toml"]) {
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

#[test]
fn a_hopeless_tangle_is_refused_and_a_comb_of_as_many_vertices_is_drawn() {
    let mut random = fastrand::Rng::with_seed(1);
    let tangle: Vec<_> = (0..50_000).map(|_| [random.u16(..500), random.u16(..500)]).collect();
    let comb: Vec<_> = (0..50_000).map(|index| [f64::from(index) / 100.0, f64::from(index % 2 * 500)]).collect();
    let folder = Folder::new();
    folder.write("tangle.toml", format!("[[point]]\nfill = 'red'\noutline = {tangle:?}"));
    folder.write(
        "comb.toml",
        format!("[[point]]\nfill = 'red'\noutline = {:?}", [&comb[..], &[[500.0, 600.0], [0.0, 600.0]]].concat()),
    );
    folder.assert_says("render tangle.toml -o out.png", 1, "past the limit of how often it may cross itself");
    folder.run("render comb.toml --size 50x60 -o out.png");
    assert_eq!(read_png(&folder.path("out.png")).pixel(25, 56), [255, 0, 0, 255]);
}

#[test]
fn an_endless_list_is_refused_before_it_is_parsed() {
    let text = format!("[[point]]\noutline = [{}]", "[0, 1],".repeat(500_000));
    let allocated = allocation_counter::measure(|| {
        let said = Shape::from_toml(&text).unwrap_err().to_string();
        assert!(said.ends_with(":2: a list is past the limit of 200000 entries"), "{said}");
    });
    assert!(allocated.bytes_max < 2 * text.len() as u64);
}
