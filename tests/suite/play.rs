//! `vecmorph play`, as a program.

use crate::sound::{amplitude, worst_click};
use crate::support::*;

/// One piece that is always in the collage, and a boss that fills the grid and dies of one shot.
fn write_level(folder: &Folder) {
    folder.write("ring.toml", "[[point]]\npath = 'M2 0A2 2 0 0 1 -2 0A2 2 0 0 1 2 0Z'");
    let level = "kind = 'level'\nbackground = '#0000ff'\nglow = 0\nechoes = [[0.25, 0.5]]
        music = { pitches = ['A4'], note_lengths = [0.5], part_time = 1 }
        ship = { shape = 'ring.toml', shot.shape = 'ring.toml' }
        piece = { shape = 'ring.toml', count = 1, link_distance = 500 }
        enemy = { shape = 'ring.toml', shot.shape = 'ring.toml', count = 0 }
        portal = { shape = 'ring.toml', scale = 100 }
        [boss]\nshape = 'ring.toml'\nscale = 100\nhealth = 0.001\nexplosion.time = 0.1
        shot.shape = 'ring.toml'\nspark.shape = 'ring.toml'";
    folder.write("mine.toml", level);
}

#[test]
fn a_headless_run_counts_its_wins_and_leaves_saved_progress_alone() {
    let folder = Folder::new();
    let progress = folder.write(".local/share/vecmorph/progress.json", "not read");
    let output = folder.command("play --autopilot --seed 1 --headless --seconds 60").output().unwrap();
    assert_eq!((&output.stdout[..], &output.stderr[..]), (&b"levels won: 1\n"[..], &b""[..]));
    assert_eq!(folder.run("play --seed 1 --headless --seconds 60"), "levels won: 0\n");
    assert_eq!(std::fs::read_to_string(progress).unwrap(), "not read");
    folder.assert_says("play --level 9 --headless --seconds 1", 2, "from 1 to 4");
    folder.assert_says("play . --headless --seconds 1", 1, "holds no level");
}

#[test]
fn a_copy_of_the_campaign_is_valid_plays_alike_and_is_never_written_over() {
    let folder = Folder::new();
    folder.run("play --copy-levels mine");
    folder.assert_says("play --copy-levels mine", 1, "cannot write");
    folder.run("check mine");
    for (levels, picture) in [("", "a.png"), ("mine", "b.png")] {
        folder.run(&format!(
            "play {levels} --autopilot --level 2 --seed 4 --headless --seconds 20 --screenshot {picture}"
        ));
    }
    assert!(read_png(&folder.path("a.png")) == read_png(&folder.path("b.png")));
    std::fs::remove_file(folder.path("mine/frost/boss.toml")).unwrap();
    folder.assert_says("check mine", 1, "frost/boss.toml: no such file");
    folder.write("001/shipBullet", "close far");
    folder.assert_says("check 001", 1, "portal: is missing");
}

#[test]
fn calm_mode_saves_a_loop_with_no_seam_under_a_new_name() {
    let folder = Folder::new();
    write_level(&folder);
    folder.write("collage-1.wav", "mine");
    let header = r#"{"vecmorph_replay":1,"seed":7,"ticks_per_second":60}"#;
    folder.write("keys.jsonl", format!("{header}\n[5,{{\"pressed\":[\"W\"]}}]\n[9,null]\n"));
    folder.run("play mine.toml --calm --headless --replay keys.jsonl");
    let samples: Vec<f32> = hound::WavReader::open(folder.path("collage-2.wav")).unwrap().samples().flatten().collect();
    let frames = samples.as_chunks::<2>().0;
    assert_eq!((frames.len(), std::fs::read(folder.path("collage-1.wav")).unwrap().len()), (48_000, 4));
    assert!(amplitude(frames, 0, 440.0) + amplitude(frames, 1, 440.0) > 0.1);
    assert!(worst_click(&frames.repeat(2)) <= 1.01 * worst_click(frames));
}

#[cfg(target_os = "linux")]
#[test]
fn real_keys_win_a_level_whose_time_is_saved_and_the_replay_wins_it_too() {
    let desktop = crate::window::Desktop::new();
    let folder = &desktop.folder;
    write_level(folder);
    let mut game =
        Running::start(folder.command("play mine.toml --mute --record a.jsonl").env("DISPLAY", &desktop.display));
    let is_playing = |image: &vecmorph::render::Image| image.pixel(4, 4)[2] == 255;
    desktop.wait_to_see("the level", is_playing);
    desktop.focus();
    desktop.tool("xdotool", "key p");
    desktop.wait_to_see("the pause screen", |image| !is_playing(image));
    desktop.tool("xdotool", "key Return");
    desktop.wait_to_see("the level again", is_playing);
    desktop.tool("xdotool", "key Up space");
    folder.wait_to_read(".local/share/vecmorph/progress.json", "mine.toml");
    desktop.tool("xdotool", "key q");
    assert!(wait_for("the game to quit", || game.0.try_wait().unwrap()).success());
    assert_eq!(folder.run("play mine.toml --headless --replay a.jsonl"), "levels won: 1\n");
}
