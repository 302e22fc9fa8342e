//! Saving loses nothing, and nor does a crash. Dropping a project is as good as a crash.

use std::fs;
use std::time::{Duration, SystemTime};

use vecmorph::prelude::*;

use super::{Desk, figure, nudge, shape, star};
use crate::edit::rescue::hashed_name;

const PLAIN: &str = "[[point]]\noutline = [[0, 0], [4, 0], [4, 4]]\n";
const WITH_SOUND: &str = "sound = 'hum.toml'\n[[point]]\noutline = [[0, 0], [4, 0], [4, 4]]\n";
const HUM: &str = "duration = 1\n[[point]]\nfrequency = 100\n";

fn nudged(text: &str) -> String {
    text.replace("[[0, 0]", "[[0, 1.5]")
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}# café 🦀\n{text}").replace('\n', "\r\n").encode_utf16().flat_map(bytes).collect()
}

#[test]
fn a_file_keeps_its_encoding_even_through_a_crash() {
    let encodings: [fn(&str) -> Vec<u8>; 5] = [
        |text| [b"# caf\xe9 \x80\x81\n", text.as_bytes()].concat(),
        |text| [b"\xef\xbb\xbf# \x93\xfa\x96\x7b, \xc3\xa9 and \xe9\n", text.as_bytes()].concat(),
        |text| format!("# \u{fffd} \u{10ffe9}\n{text}").into(),
        |text| utf16(text, u16::to_le_bytes),
        |text| utf16(text, u16::to_be_bytes),
    ];
    for encode in encodings {
        let desk = Desk::with("");
        desk.write("art.toml", encode(PLAIN));
        nudge(&mut desk.open("art.toml"), 0, [0, 0, 0]);
        let mut project = desk.open("art.toml");
        project.accept_offer().and_then(|()| project.save()).unwrap();
        project.save_as(&desk.path("copy.toml")).unwrap();
        for name in ["art.toml", "copy.toml"] {
            assert_eq!(fs::read(desk.path(name)).unwrap(), encode(&nudged(PLAIN)));
        }
    }
}

#[test]
fn bytes_that_no_text_can_hold_are_not_saved_over() {
    let (desk, damaged) = (Desk::with(""), [utf16(&format!("{PLAIN}#"), u16::to_le_bytes), vec![0x00, 0xd8]].concat());
    desk.write("art.toml", &damaged);
    let mut project = desk.open("art.toml");
    nudge(&mut project, 0, [0, 0, 0]);
    assert!(project.save().unwrap_err().to_string().contains("not UTF-16"));
    project.save_as(&desk.path("copy.toml")).unwrap();
    assert_eq!(fs::read(desk.path("art.toml")).unwrap(), damaged);
}

#[cfg(unix)]
#[test]
fn a_read_only_file_is_refused_and_links_are_written_through() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let desk = Desk::with(PLAIN);
    let set_mode = |mode| fs::set_permissions(desk.path("art.toml"), PermissionsExt::from_mode(mode)).unwrap();
    symlink("art.toml", desk.path("soft.toml"))
        .and(fs::hard_link(desk.path("art.toml"), desk.path("hard.toml")))
        .unwrap();
    set_mode(0o444);
    let mut project = desk.open("soft.toml");
    nudge(&mut project, 0, [0, 0, 0]);
    for outcome in [project.save(), project.save_as(&desk.path("hard.toml"))] {
        assert!(outcome.unwrap_err().to_string().contains("read-only"));
    }
    assert!(desk.read("art.toml") == PLAIN && project.has_unsaved_work());
    set_mode(0o640);
    project.save().unwrap();
    assert!(desk.path("soft.toml").is_symlink() && desk.read("hard.toml") == nudged(PLAIN));
}

#[test]
fn two_editors_on_one_file_each_keep_their_own_work() {
    let desk = Desk::with(PLAIN);
    let mut first = desk.open("art.toml");
    nudge(&mut first, 0, [0, 0, 0]);
    let [mut second, mut third] = [(); 2].map(|()| desk.open("art.toml"));
    assert!(second.offer().is_none());
    nudge(&mut second, 0, [0, 0, 1]);
    nudge(&mut third, 0, [0, 0, 2]);
    third.save().unwrap();
    let mut lost = [first, second].map(|project| project.main_file().text().clone());

    let mut found = [(); 2].map(|()| {
        let mut project = desk.open("art.toml");
        assert!(project.offer().unwrap().outdated(&project.files).is_some());
        project.accept_offer().unwrap();
        assert!(project.save().is_err());
        project.overrule_disk(&desk.path("art.toml")).and_then(|()| project.save()).unwrap();
        project.main_file().text().clone()
    });
    [&mut lost, &mut found].into_iter().for_each(|texts| texts.sort());
    assert_eq!(found, lost);
    assert_eq!(fs::read_dir(desk.path("rescues")).unwrap().count(), 0);
}

#[test]
fn work_is_offered_under_any_name_of_its_file_until_it_is_discarded() {
    let desk = Desk::with(PLAIN);
    desk.write("sub/art.toml", PLAIN);
    fs::hard_link(desk.path("art.toml"), desk.path("hard.toml")).unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink("../art.toml", desk.path("sub/soft.toml")).unwrap();
    for name in ["sub/../art.toml", "sub/../new.toml"] {
        let mut project = desk.open(name);
        figure(shape(&mut project), 0).parts.push(star());
        project.commit().unwrap();
    }
    assert!(desk.open("sub/art.toml").offer().is_none());
    for name in ["new.toml", "art.toml", "hard.toml"].into_iter().chain(cfg!(unix).then_some("sub/soft.toml")) {
        let mut project = desk.open(name);
        assert!(project.offer().unwrap().outdated(&project.files).is_none(), "{name}");
        project.decline_offer(false);
    }
    desk.open("art.toml").decline_offer(true);
    assert!(desk.open("hard.toml").offer().is_none());
}

#[test]
fn a_later_change_outlives_a_second_crash_and_a_file_that_was_not_edited_keeps_its_own() {
    let desk = Desk::with(WITH_SOUND);
    desk.write("hum.toml", HUM);
    nudge(&mut desk.open("art.toml"), 0, [0, 0, 0]);
    desk.write("art.toml", format!("{WITH_SOUND}# Later"));
    desk.write("hum.toml", HUM.replace("100", "200"));
    desk.open("art.toml").accept_offer().unwrap();
    let mut project = desk.open("art.toml");
    project.accept_offer().unwrap();
    assert!(project.save().is_err() && desk.read("art.toml").contains("Later"));
    project.overrule_disk(&desk.path("art.toml")).and_then(|()| project.save()).unwrap();
    assert!(desk.read("art.toml") == nudged(WITH_SOUND) && desk.read("hum.toml").contains("200"));
    assert_eq!(project.sound, Sound::load(desk.path("hum.toml")).ok());
}

#[test]
fn work_that_the_last_release_left_is_offered_back() {
    #[cfg(all(unix, target_pointer_width = "64"))]
    assert_eq!(hashed_name("/art/s.toml".as_ref()), "71b1865442fb3475.json");
    for (spelling, is_newer) in [("art.toml", false), ("rescues/../art.toml", true)] {
        let desk = Desk::with(PLAIN);
        let name = format!("rescues/{}", hashed_name(&desk.path(spelling)));
        desk.write(&name, serde_json::json!([nudged(PLAIN), null]).to_string());
        let older = fs::File::options().write(true).open(desk.path(if is_newer { &name } else { "art.toml" }));
        older.unwrap().set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
        assert!(desk.open("other.toml").offer().is_none());
        let mut project = desk.open("art.toml");
        project.accept_offer().unwrap();
        assert!(**project.main_file().text() == nudged(PLAIN) && project.save().is_err() == is_newer);
    }
}
