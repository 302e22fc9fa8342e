//! The Lottie race. All contestants draw the same whole frames on a clear picture, after a pass over them
//! that is not timed.

mod crowd;
mod ours;
mod rlottie;
mod thorvg;

use std::path::{Path, PathBuf};
use std::time::Instant;

use crowd::Tile;
use vecmorph::Error;
use vecmorph::render::{Gpu, Image};

use crate::{Args, Row, median, milliseconds};

/// A mean difference from ThorVG's picture, of 255, past which a picture is wrong.
const WRONG: f64 = 6.0;
const FILES: usize = 50;
/// Timed passes over each file's frames. It is loaded three times as often.
const PASSES: usize = 5;

/// An animation's text, and what is known of it without a player.
struct Lottie {
    path: PathBuf,
    text: String,
    frames: u32,
}

/// sRGB with premultiplied alpha.
type Pixel = [u8; 4];

/// Plays one file at a time, in a square picture.
trait Player {
    fn open(&mut self, file: &Lottie);

    fn close(&mut self);

    /// Draws or submits the frame that is this far from the first.
    fn draw(&mut self, frame: u32);

    /// The last frame.
    fn pixels(&mut self) -> Vec<Pixel>;
}

/// What every contestant is given to draw with.
struct Field {
    /// Only if a contestant needs one.
    gpu: Option<Gpu>,
    holds_to_avx2: bool,
}

impl Field {
    fn finish(&self, contestant: &str) -> vecmorph::Result<()> {
        self.gpu.as_ref().filter(|_| contestant == "vecmorph").map_or(Ok(()), Gpu::finish)
    }
}

type Enter = fn(&Field, u32) -> Box<dyn Player>;

const CONTESTANTS: [(&str, Enter); 4] = [
    ("vecmorph", ours::enter),
    ("vecmorph_cpu", ours::enter_cpu),
    ("thorvg", |_, side| Box::new(thorvg::ThorVg::new(side))),
    ("rlottie", |_, side| Box::new(rlottie::Rlottie::new(side))),
];

pub fn race(args: &Args) -> vecmorph::Result<Vec<Row>> {
    let folder = args.files.as_deref().ok_or_else(|| Error::Refused("name a folder of Lottie with --files".into()))?;
    let files = files(folder)?;
    let field = Field { gpu: args.wants("vecmorph").then(Gpu::new).transpose()?, holds_to_avx2: args.avx2 };
    // As in the render race, so that nobody pays for page faults by the luck of who ran before.
    drop(std::hint::black_box(Vec::<u8>::with_capacity(31 << 20)));
    let entrants: Vec<_> = CONTESTANTS.into_iter().filter(|(name, _)| args.wants(name)).collect();
    let few: Vec<_> = files.iter().step_by(if args.quick { 3 } else { 1 }).collect();
    let mut rows = Vec::new();
    for side in [128, 512].into_iter().filter(|side| args.wants_case(&format!("one-{side}"))) {
        rows.extend(one_at_a_time(args, &field, &entrants, &few, side)?);
    }
    if args.wants_case(crowd::CASE) {
        rows.extend(crowd::race(args, &field, &files)?);
    }
    if args.wants_case("load") {
        rows.extend(load(&field, &entrants, &few)?);
    }
    Ok(rows)
}

/// Up to [`FILES`] animations, spread evenly over those in a folder and the folders in it.
fn files(folder: &Path) -> vecmorph::Result<Vec<Lottie>> {
    let (mut waiting, mut paths) = (vec![folder.to_owned()], Vec::new());
    while let Some(folder) = waiting.pop() {
        for path in vecmorph::source::entries(&folder)? {
            if path.is_dir() && !path.is_symlink() {
                waiting.push(path);
            } else if vecmorph::source::extension(&path) == "json" {
                paths.push(path);
            }
        }
    }
    paths.sort();
    let read = |path: &PathBuf| {
        let text = std::fs::read_to_string(path).ok()?;
        let json: serde_json::Value = serde_json::from_str(&text).ok()?;
        let frames = (json["op"].as_f64()? - json["ip"].as_f64()?) as u32;
        let is_read_by_all = frames > 0 && ours::reads(path, &text) && thorvg::reads(&text) && rlottie::reads(&text);
        is_read_by_all.then(|| Lottie { path: path.clone(), text, frames })
    };
    let count = FILES.min(paths.len());
    let shares = (0..count).map(|index| &paths[index * paths.len() / count..(index + 1) * paths.len() / count]);
    let files: Vec<_> = shares.filter_map(|share| share.iter().find_map(read)).collect();
    if files.is_empty() {
        return Err(Error::Refused(format!("{}: holds no Lottie that all contestants read", folder.display())));
    }
    eprintln!("{} of {} files", files.len(), paths.len());
    Ok(files)
}

/// A file's time is the mean of its frames in its median pass. A row has the median file's.
fn one_at_a_time(
    args: &Args,
    field: &Field,
    entrants: &[(&'static str, Enter)],
    files: &[&Lottie],
    side: u32,
) -> vecmorph::Result<Vec<Row>> {
    let case = format!("one-{side}");
    let mut runners: Vec<_> = entrants.iter().map(|(name, enter)| (*name, enter(field, side), Vec::new())).collect();
    let mut reference = thorvg::ThorVg::new(side);
    for file in files {
        let count = args.frames.unwrap_or(if args.quick { 10 } else { 30 }).min(file.frames);
        // It ends in the middle, where most animations have more to show.
        let frames: Vec<_> = (1..=count).map(|index| (index + count / 2) % count * file.frames / count).collect();
        runners.iter_mut().for_each(|(_, player, _)| player.open(file));
        let mut passes = vec![Vec::new(); runners.len()];
        for pass in 0..=if args.quick { 3 } else { PASSES } {
            for ((name, player, _), passes) in runners.iter_mut().zip(&mut passes) {
                let (start, mut host) = (Instant::now(), 0.0);
                for frame in &frames {
                    let start = Instant::now();
                    player.draw(*frame);
                    host += milliseconds(start);
                    field.finish(name)?;
                }
                passes.extend((pass > 0).then_some([milliseconds(start), host].map(|all| all / f64::from(count))));
            }
        }
        reference.open(file);
        reference.draw(frames[frames.len() - 1]);
        for ((name, player, results), passes) in runners.iter_mut().zip(passes) {
            let pixels = player.pixels();
            save(args, &case, name, [side; 2], &pixels)?;
            let [ms, host] = [0, 1].map(|index| median(passes.iter().map(|pass: &[f64; 2]| pass[index])));
            results.push([ms, host, difference(&pixels, &reference.pixels())]);
        }
    }
    let row = |(contestant, _, results): (_, _, Vec<[f64; 3]>)| {
        let [ms, host, difference] = [0, 1, 2].map(|index| median(results.iter().map(|result| result[index])));
        let (mean, slowest) = results
            .iter()
            .fold((0.0, 0f64), |(mean, slowest), [ms, ..]| (mean + ms / results.len() as f64, slowest.max(*ms)));
        let note = format!("the mean file takes {mean:.3} ms, and the slowest {slowest:.3}");
        let wrong = difference > WRONG;
        Row { case: case.clone(), contestant, ms, host_ms: Some(host), difference: Some(difference), wrong, note }
    };
    Ok(runners.into_iter().map(row).collect())
}

/// From text in memory to a first frame of 128 pixels; and the memory that a file holds once all its frames
/// have been drawn. Each is the median file's.
fn load(field: &Field, entrants: &[(&'static str, Enter)], files: &[&Lottie]) -> vecmorph::Result<Vec<Row>> {
    let mut runners: Vec<_> = entrants.iter().map(|(name, enter)| (*name, enter(field, 128), Vec::new())).collect();
    for file in files {
        let mut loads = vec![Vec::new(); runners.len()];
        for pass in 0..=3 * PASSES {
            for ((name, player, _), loads) in runners.iter_mut().zip(&mut loads) {
                player.close();
                let start = Instant::now();
                player.open(file);
                player.draw(0);
                field.finish(name)?;
                loads.extend((pass > 0).then(|| milliseconds(start)));
            }
        }
        for ((name, player, results), loads) in runners.iter_mut().zip(loads) {
            // The GPU back end keeps most of a file on the device, where it is not counted.
            let frames = if *name == "vecmorph" { 0 } else { file.frames };
            // Once before, so that the buffers that all files share have grown.
            (0..frames).for_each(|frame| player.draw(frame));
            player.close();
            let before = heap_bytes();
            player.open(file);
            let loaded = heap_bytes() - before;
            (0..frames).for_each(|frame| player.draw(frame));
            results.push([median(loads.into_iter()), loaded, heap_bytes() - before]);
        }
    }
    let row = |(contestant, _, results): (_, _, Vec<[f64; 3]>)| {
        let [ms, loaded, played] = [0, 1, 2].map(|index| median(results.iter().map(|result| result[index])));
        let mut note = String::new();
        if contestant != "vecmorph" && played > 0.0 {
            note = format!("a file holds {:.0} kB when loaded, and {:.0} kB once played", loaded / 1e3, played / 1e3);
        }
        Row { case: "load".into(), contestant, ms, note, ..Row::default() }
    };
    Ok(runners.into_iter().map(row).collect())
}

/// What Rust and C++ have both taken from `malloc`, where that can be asked.
fn heap_bytes() -> f64 {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        // SAFETY: it takes nothing, and only reads the allocator's counters.
        let counters = unsafe { libc::mallinfo2() };
        (counters.uordblks + counters.hblkhd) as f64
    }
    #[cfg(not(all(target_os = "linux", target_env = "gnu")))]
    0.0
}

fn on_white([red, green, blue, alpha]: Pixel) -> Pixel {
    let [red, green, blue] = [red, green, blue].map(|channel| channel.saturating_add(u8::MAX - alpha));
    [red, green, blue, u8::MAX]
}

/// The mean, of 255, over white.
fn difference(pixels: &[Pixel], reference: &[Pixel]) -> f64 {
    let [pixels, reference] = [pixels, reference].map(|own| own.iter().copied().map(on_white).collect::<Vec<_>>());
    crate::render::difference(&pixels, &reference)
}

fn save(args: &Args, case: &str, contestant: &str, size: [u32; 2], pixels: &[Pixel]) -> vecmorph::Result<()> {
    let Some(folder) = &args.pictures else { return Ok(()) };
    let image = Image { size: size.into(), pixels: pixels.iter().copied().map(on_white).collect() };
    image.save_png(folder.join(format!("{case}-{contestant}.png")))
}
