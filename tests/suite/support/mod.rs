//! What the tests share.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

use vecmorph::geom::{Contour, UVec2};
use vecmorph::prelude::*;
use vecmorph::render::{Backend, Gpu, Image, Offscreen, Render};

pub static GPU: LazyLock<Gpu> =
    LazyLock::new(|| Gpu::new().expect("these tests need an adapter; `make test` installs one"));
pub const SIDE: u32 = 160;

/// The back end that pictures are drawn with. `drivers.rs` runs their tests again on the others.
pub fn backend() -> Backend {
    if std::env::var("VECMORPH_BACKEND").is_ok_and(|name| name == "gpu") { Backend::Gpu } else { Backend::Cpu }
}

/// A target of its own on that back end.
pub fn target(size: [u32; 2]) -> Box<dyn Render + Send> {
    if backend() == Backend::Gpu {
        Box::new(Offscreen::new(&GPU, size).unwrap())
    } else {
        backend().offscreen(size).unwrap()
    }
}

/// Draws on a shared target, [`SIDE`] pixels square.
pub fn picture(draw: impl FnOnce(&mut Scene)) -> Image {
    static TARGET: LazyLock<Mutex<Box<dyn Render + Send>>> = LazyLock::new(|| Mutex::new(target([SIDE; 2])));
    let mut scene = Scene::new();
    draw(&mut scene);
    TARGET.lock().unwrap_or_else(PoisonError::into_inner).render(&scene).unwrap()
}

/// Draws `morph` at `at`, with its origin at (30, 30).
pub fn snapshot(morph: &Morph, at: f32) -> Image {
    picture(|scene| _ = scene.draw(morph).at([30.0, 30.0]).morph(at))
}

pub fn morph(toml: &str) -> Morph {
    Morph::new(Shape::from_toml(toml).unwrap())
}

/// A shape with one control point for each list of keys, evenly spaced.
pub fn through(points: &[&str]) -> Morph {
    let anchors = vecmorph::keyframes::even_steps(points.len());
    morph(&anchors.zip(points).map(|(at, keys)| format!("[[point]]\nat = {at}\n{keys}\n")).collect::<String>())
}

/// The built-in shapes whose frames allocate nothing. A trimmed outline is cut anew for each instance.
pub fn untrimmed_shapes() -> Vec<Morph> {
    use vecmorph::builtin::{SHAPES, shape};
    let names = SHAPES.names().filter(|name| !SHAPES.get(name).unwrap().text.contains("trim"));
    names.map(|name| Morph::new(shape(name).unwrap())).collect()
}

/// The sum of all alphas, in pixels.
pub fn area(image: &Image) -> f32 {
    image.pixels.iter().map(|pixel| u32::from(pixel[3])).sum::<u32>() as f32 / 255.0
}

pub fn most_alpha(image: &Image) -> u8 {
    image.pixels.iter().map(|pixel| pixel[3]).max().unwrap()
}

/// How far apart each pixel of two pictures is, out of 255, allowing for alpha.
pub fn differences<'a>(a: &'a Image, b: &'a Image) -> impl Iterator<Item = f32> + Clone + 'a {
    let premultiplied = |pixel: [u8; 4]| {
        [pixel[0], pixel[1], pixel[2], 255].map(|channel| f32::from(channel) * f32::from(pixel[3]) / 255.0)
    };
    a.pixels.iter().zip(&b.pixels).map(move |(a, b)| {
        premultiplied(*a).into_iter().zip(premultiplied(*b)).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
    })
}

/// The number of pixels that plainly differ.
pub fn unlike(a: &Image, b: &Image) -> usize {
    differences(a, b).filter(|gap| *gap > 64.0).count()
}

#[track_caller]
pub fn assert_near(got: f32, wanted: f32, tolerance: f32) {
    assert!((got - wanted).abs() <= tolerance, "{got} is not within {tolerance} of {wanted}");
}

/// Positive if clockwise.
pub fn signed_area(contour: &Contour) -> f32 {
    let points: Vec<_> = contour.flattened(0.01).map(|vertex| vertex.at).collect();
    points.iter().zip(points.iter().cycle().skip(1)).map(|(a, b)| 0.5 * a.perp_dot(*b)).sum()
}

/// The picture is the control point's just off each end, and no fortieth changes more than `most` pixels.
#[track_caller]
pub fn assert_gradual(morph: &Morph, most: usize) {
    for (end, near) in [(0.0, 1e-5), (1.0, 1.0 - 1e-5)] {
        let jump = unlike(&snapshot(morph, end), &snapshot(morph, near));
        assert!(jump <= 8, "{jump} pixels pop at {end}");
    }
    let frames: Vec<_> = vecmorph::keyframes::even_steps(41).map(|at| snapshot(morph, at)).collect();
    let worst = frames.windows(2).map(|pair| unlike(&pair[0], &pair[1])).max().unwrap();
    assert!(worst <= most, "{worst} pixels change in one step");
}

/// Reads a PNG with tiny-skia.
pub fn read_png(path: &Path) -> Image {
    from_pixmap(&tiny_skia::Pixmap::load_png(path).unwrap())
}

pub fn from_pixmap(pixmap: &tiny_skia::Pixmap) -> Image {
    let pixels = pixmap
        .pixels()
        .iter()
        .map(|pixel| pixel.demultiply())
        .map(|pixel| [pixel.red(), pixel.green(), pixel.blue(), pixel.alpha()]);
    Image { size: UVec2::new(pixmap.width(), pixmap.height()), pixels: pixels.collect() }
}

/// A temporary folder to run the program in.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    /// Waits until a file that a program is writing has `words` in it.
    #[track_caller]
    pub fn wait_to_read(&self, name: &str, words: &str) {
        wait_for(words, || std::fs::read_to_string(self.path(name)).ok().filter(|text| text.contains(words)));
    }

    /// Makes `command` run here, with no display, and with no sound server but this folder's own.
    pub fn isolate<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        let (folder, no_bus) = (self.0.path(), format!("unix:path={}", self.path("no-bus").display()));
        command.current_dir(folder).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command.env("HOME", folder).env("XDG_RUNTIME_DIR", folder).env("XDG_CONFIG_HOME", self.path(".config"));
        command.env_remove("XDG_DATA_HOME").env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
        command.env("DBUS_SESSION_BUS_ADDRESS", &no_bus).env("DBUS_SYSTEM_BUS_ADDRESS", &no_bus);
        command.env("PULSE_SERVER", format!("unix:{}", self.path("pulse-socket").display()));
        command.env("ALSA_CONFIG_PATH", self.write(".asound.conf", "pcm.!default { type pulse }"))
    }

    /// The program, with `arguments` split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_vecmorph"));
        self.isolate(&mut command).args(arguments.split_whitespace());
        command
    }

    /// Runs the program, which must succeed, and gives what it printed.
    #[track_caller]
    pub fn run(&self, arguments: &str) -> String {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        assert!(status.success(), "{arguments}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    /// Runs the program, which must exit with `code` and say `message`.
    #[track_caller]
    pub fn assert_says(&self, arguments: &str, code: i32, message: &str) {
        let output = self.command(arguments).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(code) && said.contains(message), "{arguments}: {}: {said}", output.status);
    }
}

/// A process that ends with the test.
pub struct Running(pub Child);

impl Running {
    #[cfg(unix)]
    pub fn signal(&self, name: &str) {
        assert!(Command::new("sh").args(["-c", &format!("kill -{name} {}", self.0.id())]).status().unwrap().success());
    }

    pub fn start(command: &mut Command) -> Self {
        Self(command.spawn().unwrap_or_else(|error| {
            panic!("cannot start {:?} ({error}); `make test` installs it", command.get_program())
        }))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Polls until `found` gives something. The deadline only keeps a failure from hanging.
#[track_caller]
pub fn wait_for<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(180);
    loop {
        if let Some(found) = found() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(30));
    }
}
