//! A grid of small animations, each at its own time.
//!
//! The peers have no way to draw one file at many times, so each of their threads has a player for each
//! file. It takes rows of the grid as they come, and copies each emoji from its player into the picture.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread::Scope;
use std::time::Instant;

use vecmorph::prelude::*;

use super::ours::{Target, clear_scene, morph};
use super::rlottie::Rlottie;
use super::thorvg::ThorVg;
use super::{Field, Lottie, Pixel, Player, WRONG, difference, save};
use crate::{Args, Row, median, milliseconds};

pub const CASE: &str = "crowd-1000";
const SIDE: usize = 48;
const COLUMNS: usize = 40;
const ROWS: usize = 25;
const SIZE: [u32; 2] = [(COLUMNS * SIDE) as u32, (ROWS * SIDE) as u32];
/// Frames that are not timed. In these each file is drawn at nearly all of its times.
const WARM_UP: u32 = 20;

/// A player that draws into memory of its own.
pub trait Tile: Player {
    fn new(side: u32) -> Self;

    fn buffer(&self) -> &[u32];

    fn pixel(word: u32) -> Pixel;
}

/// Which file a cell of the grid has, and which of its frames.
fn member(files: &[Lottie], cell: usize, frame: u32) -> (usize, u32) {
    let file = cell % files.len();
    (file, (fastrand::Rng::with_seed(cell as u64).u32(..1 << 20) + frame) % files[file].frames)
}

trait Contestant {
    fn draw(&mut self, frame: u32);

    fn pixels(&mut self) -> Vec<Pixel>;
}

struct Ours<'a> {
    files: &'a [Lottie],
    morphs: Vec<Morph>,
    target: Target,
    scene: Scene,
}

impl<'a> Ours<'a> {
    fn new(files: &'a [Lottie], target: Target) -> Self {
        Self { files, morphs: files.iter().map(morph).collect(), target, scene: clear_scene() }
    }
}

impl Contestant for Ours<'_> {
    fn draw(&mut self, frame: u32) {
        self.scene.clear();
        for cell in 0..COLUMNS * ROWS {
            let (file, frame) = member(self.files, cell, frame);
            let [x, y, side] = [cell % COLUMNS, cell / COLUMNS, 1].map(|cells| (cells * SIDE) as f32);
            let (morph, at) = (&self.morphs[file], frame as f32 / self.files[file].frames as f32);
            self.scene.draw(morph).transform(morph.view(false).fit(Rect::new(x, y, side, side))).morph(at);
        }
        self.target.draw(&self.scene);
    }

    fn pixels(&mut self) -> Vec<Pixel> {
        self.target.pixels()
    }
}

/// A row of the grid: its index, the frame to draw, and its pixels.
type Band = (usize, u32, Vec<u32>);

struct Peer {
    bands: Vec<Band>,
    waiting: Sender<Band>,
    drawn: Receiver<Band>,
    pixel: fn(u32) -> Pixel,
}

impl Peer {
    fn new<'a, T: Tile>(scope: &'a Scope<'a, '_>, files: &'a [Lottie], threads: usize) -> Self {
        let ((waiting, queue), (done, drawn)) = (channel::<Band>(), channel());
        let queue = Arc::new(Mutex::new(queue));
        for (queue, done) in std::iter::repeat_n((queue, done), threads) {
            scope.spawn(move || {
                let mut players: Vec<_> = files.iter().map(|_| T::new(SIDE as u32)).collect();
                players.iter_mut().zip(files).for_each(|(player, file)| player.open(file));
                let next = || queue.lock().ok()?.recv().ok();
                while let Some((row, frame, mut pixels)) = next() {
                    for column in 0..COLUMNS {
                        let (file, frame) = member(files, row * COLUMNS + column, frame);
                        players[file].draw(frame);
                        for (line, own) in pixels.chunks_mut(COLUMNS * SIDE).zip(players[file].buffer().chunks(SIDE)) {
                            line[column * SIDE..][..SIDE].copy_from_slice(own);
                        }
                    }
                    _ = done.send((row, frame, pixels));
                }
            });
        }
        let bands = (0..ROWS).map(|row| (row, 0, vec![0; COLUMNS * SIDE * SIDE])).collect();
        Self { bands, waiting, drawn, pixel: T::pixel }
    }
}

impl Contestant for Peer {
    fn draw(&mut self, frame: u32) {
        for (row, _, pixels) in self.bands.drain(..) {
            self.waiting.send((row, frame, pixels)).expect("the threads are running");
        }
        self.bands.extend(self.drawn.iter().take(ROWS));
    }

    fn pixels(&mut self) -> Vec<Pixel> {
        self.bands.sort_by_key(|(row, ..)| *row);
        self.bands.iter().flat_map(|(.., pixels)| pixels).copied().map(self.pixel).collect()
    }
}

pub fn race(args: &Args, field: &Field, files: &[Lottie]) -> vecmorph::Result<Vec<Row>> {
    let (threads, last) = (args.threads(), WARM_UP + args.frames.unwrap_or(15));
    std::thread::scope(|scope| {
        let enter = |name| -> Box<dyn Contestant> {
            match name {
                "vecmorph" => Box::new(Ours::new(files, Target::gpu(field, SIZE))),
                "vecmorph_cpu" => Box::new(Ours::new(files, Target::cpu(field, SIZE, threads))),
                "thorvg" => Box::new(Peer::new::<ThorVg>(scope, files, threads)),
                _ => Box::new(Peer::new::<Rlottie>(scope, files, threads)),
            }
        };
        let names = super::CONTESTANTS.into_iter().map(|(name, _)| name).filter(|name| args.wants(name));
        let mut runners: Vec<_> = names.map(|name| (name, enter(name), Vec::new())).collect();
        for frame in 0..=last {
            for (name, contestant, times) in &mut runners {
                let start = Instant::now();
                contestant.draw(frame);
                let host = milliseconds(start);
                field.finish(name)?;
                times.extend((frame > WARM_UP).then_some([milliseconds(start), host]));
            }
        }
        let mut reference = enter("thorvg");
        reference.draw(last);
        let (reference, mut rows) = (reference.pixels(), Vec::new());
        for (contestant, mut runner, times) in runners {
            let pixels = runner.pixels();
            save(args, CASE, contestant, SIZE, &pixels)?;
            let [ms, host] = [0, 1].map(|index| median(times.iter().map(|time: &[f64; 2]| time[index])));
            let (difference, case) = (difference(&pixels, &reference), CASE.into());
            let note = if contestant == "vecmorph" { String::new() } else { format!("on {threads} threads") };
            let wrong = difference > WRONG;
            rows.push(Row { case, contestant, ms, host_ms: Some(host), difference: Some(difference), wrong, note });
        }
        Ok(rows)
    })
}
