//! A real cpal stream, into a private PulseAudio whose output is recorded.
#![cfg(target_os = "linux")]

use std::io::{Read, Seek, SeekFrom, Write};
use std::process::{Command, Stdio};

use vecmorph::sound::Frame;

use crate::sound::amplitude;
use crate::support::*;

const TONES: &str = "duration = 600\n[[point]]\nleft = { frequency = 440, loudness = 0.5 }\nright = { frequency = 660, loudness = 0.25 }";

pub struct Server {
    _recorder: Running,
    process: Running,
}

impl Server {
    /// Serves the programs that `folder` runs. The recording is always at 48 kHz.
    pub fn start(folder: &Folder, sink: &str) -> Self {
        let socket = folder.path("pulse-socket");
        let _ = std::fs::remove_file(&socket);
        let tool = |program: &str, arguments: &str| {
            let mut command = Command::new(program);
            folder.isolate(&mut command).args(arguments.split(' ')).stdout(Stdio::null()).stderr(Stdio::null());
            command
        };
        let flags =
            "-n --daemonize=no --exit-idle-time=-1 --use-pid-file=no --realtime=no --high-priority=no --disable-shm";
        let protocol = format!("module-native-protocol-unix socket={} auth-anonymous=1", socket.display());
        let sink = format!("module-null-sink sink_name=t channels=2 norewinds=1 {sink}");
        let process = Running::start(tool("pulseaudio", flags).args(["-L", &protocol, "-L", &sink]));
        wait_for("PulseAudio", || Running::start(&mut tool("pactl", "info")).0.wait().unwrap().success().then_some(()));
        let mut record = tool("parec", "-d t.monitor --format=float32le --rate=48000 --channels=2 --latency-msec=20");
        let _recorder = Running::start(record.stdout(std::fs::File::create(folder.path("heard.f32")).unwrap()));
        Self { _recorder, process }
    }
}

/// The last tenth of a second that was recorded.
pub fn last_heard(folder: &Folder) -> Option<Vec<Frame>> {
    let (mut file, mut frames) = (std::fs::File::open(folder.path("heard.f32")).unwrap(), vec![[0.0; 2]; 4800]);
    let first = (file.metadata().unwrap().len() as usize / size_of::<Frame>()).checked_sub(frames.len())?;
    file.seek(SeekFrom::Start((first * size_of::<Frame>()) as u64)).unwrap();
    file.read_exact(bytemuck::cast_slice_mut::<Frame, u8>(&mut frames)).unwrap();
    Some(frames)
}

/// A busy machine may drop a buffer now and then, so no particular stretch is judged.
#[track_caller]
pub fn wait_to_hear(folder: &Folder, what: &str, wanted: impl Fn(&[Frame]) -> bool) {
    wait_for(what, || last_heard(folder).filter(|frames| wanted(frames)));
}

/// Whether each side holds its own tone, at its own level, and nothing else.
fn has_the_tones(frames: &[Frame]) -> bool {
    [(0, 440.0, 0.5), (1, 660.0, 0.25)].into_iter().all(|(side, frequency_hz, loudness): (usize, _, f32)| {
        let power = frames.iter().map(|frame| frame[side].powi(2)).sum::<f32>() / frames.len() as f32;
        [amplitude(frames, side, frequency_hz), (2.0 * power).sqrt()]
            .iter()
            .all(|level| (level - loudness).abs() < 0.003)
    })
}

#[test]
fn plays_at_the_rate_and_in_the_format_of_the_device() {
    for sink in ["rate=48000 format=float32le", "rate=44100 format=s16le"] {
        let folder = Folder::new();
        folder.write("tones.toml", TONES);
        let _server = Server::start(&folder, sink);
        let _player = Running::start(&mut folder.command("sound tones.toml"));
        wait_to_hear(&folder, sink, has_the_tones);
    }
}

#[test]
fn sound_returns_when_a_killed_server_is_restarted() {
    let folder = Folder::new();
    folder.write("tones.toml", TONES);
    let server = Server::start(&folder, "rate=48000");
    let mut player = folder.command("sound tones.toml");
    let _player = Running::start(player.stderr(std::fs::File::create(folder.path("said")).unwrap()));
    wait_to_hear(&folder, "the tones", has_the_tones);
    drop(server);
    folder.wait_to_read("said", "no sound device");
    let _server = Server::start(&folder, "rate=32000");
    wait_to_hear(&folder, "the tones again", has_the_tones);
    let said = std::fs::read_to_string(folder.path("said")).unwrap();
    assert_eq!(said.lines().count(), 1, "{said}");
}

#[test]
fn sound_follows_the_default_device() {
    let folder = Folder::new();
    folder.write("tones.toml", TONES);
    let _server = Server::start(&folder, "rate=48000");
    let pactl = |arguments: &str| {
        let said = folder.isolate(&mut Command::new("pactl")).args(arguments.split(' ')).output().unwrap();
        assert!(said.status.success(), "{said:?}");
        said.stdout
    };
    pactl("load-module module-null-sink sink_name=unrecorded norewinds=1");
    let _player = Running::start(&mut folder.command("sound tones.toml"));
    wait_to_hear(&folder, "the tones", has_the_tones);
    pactl("set-default-sink unrecorded");
    // The recorder may be moved along with the default, so it is put back.
    let recorders = String::from_utf8(pactl("list short source-outputs")).unwrap();
    pactl(&format!("move-source-output {} t.monitor", recorders.split('\t').next().unwrap()));
    wait_to_hear(&folder, "silence", |frames| frames.iter().all(|frame| *frame == [0.0; 2]));
    pactl("set-default-sink t");
    wait_to_hear(&folder, "the tones again", has_the_tones);
}

#[test]
fn midi_bytes_on_standard_input_are_heard() {
    let folder = Folder::new();
    folder.write("sine.toml", "duration = 1\npoint.frequency = 100");
    let _server = Server::start(&folder, "rate=48000");
    let mut player = Running::start(folder.command("sound sine.toml --midi-in -").stdin(Stdio::piped()));
    let mut keyboard = player.0.stdin.take().unwrap();
    for (bytes, wanted_hz) in
        [(&[0x90, 69, 127][..], 440.0), (&[0xe0, 0, 0], 392.0), (&[0xe0, 0, 64, 0x90, 69, 0, 81, 127], 880.0)]
    {
        keyboard.write_all(bytes).unwrap();
        wait_to_hear(&folder, "the note", |frames| (amplitude(frames, 0, wanted_hz) - 0.5).abs() < 0.01);
    }
    drop(keyboard);
    assert!(wait_for("the program to end", || player.0.try_wait().unwrap()).success());
}

#[test]
fn it_exits_with_no_server_or_a_frozen_one() {
    let folder = Folder::new();
    let said = folder.command("sound shot").output().unwrap();
    assert!(said.status.success());
    assert_eq!(
        String::from_utf8_lossy(&said.stderr),
        "warning: no sound device is answering; carrying on in silence until one does\n"
    );

    // A key is held until the server is frozen, so that the sound cannot end before it is heard.
    folder.write("sine.toml", "duration = 1\npoint.frequency = 100");
    let server = Server::start(&folder, "rate=48000");
    let mut command = folder.command("sound sine.toml --midi-in -");
    let mut player = Running::start(command.stdin(Stdio::piped()).stderr(Stdio::null()));
    let mut keyboard = player.0.stdin.take().unwrap();
    keyboard.write_all(&[0x90, 69, 127]).unwrap();
    wait_to_hear(&folder, "the note", |frames| amplitude(frames, 0, 440.0) > 0.1);
    server.process.signal("STOP");
    drop(keyboard);
    assert!(wait_for("the program to end", || player.0.try_wait().unwrap()).success());
}
