//! Reading levels of both formats.

use std::path::PathBuf;

use super::*;
use crate::play::campaign;

const SHAPE: &str = "0  0  3  1 0 1 1 1 1  0 2 1 1 1 1  -1 0 1 1 1 1  1 0 1 1 0";
const SOUND: &str = "0.5  0  1 1 1 220 220 0.1 0  1 1 1 220 220 0.1 0";

/// Writes only the files that a classic level must have.
pub fn write_classic(folder: &Path) {
    std::fs::create_dir_all(folder.join("colors")).unwrap();
    let groups = [
        ("ship portal firstSculpturePiece secondSculpturePiece shape", SHAPE),
        ("enemy boss", "shape shape shape"),
        ("shipBullet enemyBullet bossBullet bossDamage", "shape\r\nshape\r\n"),
        ("shipBulletSound enemyBulletSound bossBulletSound enemyExplosionSound bossExplosionSound", "beep beep"),
        ("beep", SOUND),
        ("sculpturePiecePowerupSpace", "2  0 0 .3  1 .3 0"),
        ("reverbFilters", ""),
    ];
    for (names, text) in groups {
        names.split(' ').for_each(|name| std::fs::write(folder.join(name), text).unwrap());
    }
}

fn classic_with(files: &[(&str, Option<&str>)]) -> Result<Level> {
    let folder = tempfile::tempdir().unwrap();
    write_classic(folder.path());
    for (name, text) in files {
        let path = folder.path().join(name);
        text.map_or_else(|| std::fs::remove_file(&path), |text| std::fs::write(&path, text)).unwrap();
    }
    campaign::load(folder.path(), &mut Vec::new())
}

#[track_caller]
fn assert_faults(level: Result<Level>, wanted: &[&str]) {
    let said = level.err().expect("it should not load").to_string();
    assert!(wanted.iter().all(|fault| said.contains(fault)) && said.lines().count() == wanted.len(), "{said}");
}

#[test]
fn a_classic_level_has_transcends_defaults() {
    let level = classic_with(&[]).unwrap();
    let (ship, boss) = (&level.ship, &level.boss);
    assert_eq!([ship.max_speed, ship.acceleration, ship.gun.range, ship.gun.speed], [40.0, 10.0, 30.0, 20.0]);
    assert_eq!(
        [boss.health, boss.recovery, boss.art.scale, boss.speed[1], boss.knock.ship],
        [400.0, 40.0, 3.0, 30.0, 0.5]
    );
    assert_eq!([ship.most_shots, level.enemies.count, level.pieces.count, level.voices], [3, 10, 10, 2]);
    assert_eq!((level.field.max, level.look.glow, level.score.part_seconds), (Vec2::splat(100.0), 0.0, 10.0));
}

#[test]
fn classic_settings_are_read_as_people_save_them() {
    let level = classic_with(&[
        ("gridSizeX", Some("\u{feff}260 wide\r\n")),
        ("backgroundColor", Some("sky 0 0 0 1")),
        ("colors/sky", Some("0 .5 1 1")),
        ("reverbFilters", Some(".5 0.25\n\n")),
        ("musicNotePitches", Some("110\n220")),
    ]);
    let level = level.unwrap();
    assert_eq!((level.field.max.x, level.look.background), (130.0, Color::rgb(0.0, 0.5, 1.0)));
    assert_eq!(
        (level.echoes[0].delay_seconds, level.echoes[0].gain, level.score.pitches_hz),
        (0.5, 0.25, vec![110.0, 220.0])
    );
}

#[test]
fn every_bad_file_of_a_classic_level_is_named_and_no_name_leads_out_of_it() {
    let level = classic_with(&[
        ("portal", None),
        ("enemy", Some("shape lost shape")),
        ("boss", Some("shape\n../shape shape")),
        ("bossDamage", Some("shape /etc/shape")),
        ("shipBullet", Some("shape mine.toml")),
        ("backgroundColor", Some("../ship")),
        ("numberOfEnemies", Some("2.5")),
        ("bossMaxHealth", Some("0")),
        ("reverbFilters", Some("0 0.5")),
    ]);
    let faults = [
        "portal: is missing",
        "lost: is missing",
        "boss:2: a file of the level must be named by its file alone",
        "bossDamage:1: a file of the level must be named by its file alone",
        "shipBullet:1: \"mine.toml\" is not a classic file",
        "backgroundColor:1: a colour must be named by its file alone",
        "numberOfEnemies: must be a whole number",
        "bossMaxHealth:1: ",
        "reverbFilters:1: ",
    ];
    assert_faults(level, &faults);
}

#[test]
fn every_fault_of_a_toml_level_is_named_with_its_line() {
    let text = level_text("boss.helth = 3\nenemy.count = 1e7\nmusic.pitches = ['H2']\nreward = 4");
    let line = |key: &str| format!("my.toml:{}: ", text.lines().position(|line| line.starts_with(key)).unwrap() + 1);
    let faults = [
        line("boss.helth") + "`helth` is an unknown key; did you mean `health`?",
        line("enemy.count") + "`count` is 10000000, past the limit of 10000",
        line("music") + "`pitches` needs a number of Hz",
        line("reward") + "`reward` needs a table",
        "`portal.shape` is missing".into(),
    ];
    assert_faults(read_level(&text.replace("portal.shape", "#")), &faults.each_ref().map(String::as_str));
    assert_faults(read_level(RING), &["`kind = \"level\"`"]);
}

#[test]
fn a_folder_plays_in_order_and_a_level_reloads_as_any_of_its_files_is_saved() {
    let (folder, mut watcher) = (tempfile::tempdir().unwrap(), vecmorph::assets::Watcher::default());
    let path = |name| -> PathBuf { folder.path().join::<&str>(name) };
    ["002", "unused"].into_iter().for_each(|name| write_classic(&path(name)));
    for (name, text) in [("ring.toml", RING.into()), ("10.toml", level_text("")), ("1 First.TOML", level_text(""))] {
        std::fs::write(path(name), text).unwrap();
    }
    let levels = campaign::at(folder.path(), &mut watcher).unwrap();
    assert_eq!(
        levels.iter().map(|entry| entry.level.get().name.clone()).collect::<Vec<_>>(),
        ["1 First", "Level 002", "10"]
    );

    let is_seen = |_| {
        std::fs::write(path("002/numberOfEnemies"), "7").unwrap();
        std::fs::write(path("ring.toml"), RING.replace('2', "5")).unwrap();
        std::thread::sleep(std::time::Duration::from_millis(150));
        levels[1].level.get().enemies.count == 7 && levels[0].level.get().ship.art.morph.bounds().max.x > 4.0
    };
    assert!((0..200).any(is_seen));
}

#[test]
fn the_level_in_the_manual_is_valid() {
    let example = include_str!("../../../../../docs/levels.md").split("```").nth(1).unwrap();
    assert_eq!(read_level(example.trim_start_matches("toml")).unwrap().pieces.count, 6);
}
