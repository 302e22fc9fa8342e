//! Races vecmorph against other libraries. Contestants do equal work, take turns frame by frame in
//! one run, and have their outputs compared.

mod collide;
#[cfg(feature = "lottie")]
mod lottie;
mod render;
mod sound;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};
use serde::Serialize;

#[derive(Parser)]
struct Args {
    race: Race,
    /// End within a minute, with only the raced cases
    #[arg(long)]
    quick: bool,
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
    /// Run only the contestants with these names
    #[arg(long, value_delimiter = ',')]
    only: Vec<String>,
    /// Run only the render or Lottie cases whose names start with this
    #[arg(long, default_value = "")]
    case: String,
    /// Also race the morphing of this folder's multi-colour SVG icons
    #[arg(long, value_name = "DIR")]
    icons: Option<PathBuf>,
    /// Also race the enemy of this level of Transcend's
    #[arg(long, value_name = "DIR")]
    classic: Option<PathBuf>,
    /// The folder of the Lottie race's files; those in it are searched too
    #[arg(long, value_name = "DIR")]
    files: Option<PathBuf>,
    /// How many threads draw, for those that draw on the CPU [default: every core, up to 8]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Hold those that draw on the CPU to AVX2
    #[arg(long)]
    avx2: bool,
    /// How many frames to time
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    frames: Option<u32>,
    /// Save each contestant's last frame in this folder
    #[arg(long, value_name = "DIR")]
    pictures: Option<PathBuf>,
}

impl Args {
    /// A name that ends in 00 is a whole one, so that `swarm-1000` is not also `swarm-10000`.
    fn wants_case(&self, name: &str) -> bool {
        if self.case.ends_with("00") { name == self.case } else { name.starts_with(&self.case) }
    }

    /// vello_cpu's default leaves a core free, and stops at 8 as more do not help it.
    fn threads(&self) -> usize {
        self.threads.unwrap_or(std::thread::available_parallelism().map_or(1, |cores| cores.get().min(8)))
    }

    fn wants(&self, contestant: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|name| name == contestant)
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum Race {
    Render,
    #[cfg(feature = "lottie")]
    Lottie,
    Sound,
    Collide,
}

/// The medians of one contestant in one case.
#[derive(Default, Serialize)]
struct Row {
    case: String,
    contestant: &'static str,
    ms: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    host_ms: Option<f64>,
    /// How far its output is from the reference's.
    #[serde(skip_serializing_if = "Option::is_none")]
    difference: Option<f64>,
    /// Whether its output is too far off for its time to count.
    wrong: bool,
    #[serde(skip_serializing_if = "String::is_empty")]
    note: String,
}

fn median(samples: impl Iterator<Item = f64>) -> f64 {
    let mut samples: Vec<_> = samples.collect();
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

fn milliseconds(since: std::time::Instant) -> f64 {
    1000.0 * since.elapsed().as_secs_f64()
}

fn print_table(rows: &[Row]) {
    println!(
        "{:<22}{:<14}{:>10}{:>8}{:>10}{:>8}{:>12}",
        "case", "contestant", "ms", "ratio", "host ms", "ratio", "difference"
    );
    for row in rows {
        // A rasteriser on the CPU is held against ours on the CPU.
        let is_on_cpu = row.contestant.ends_with("_cpu") || ["thorvg", "rlottie"].contains(&row.contestant);
        let rival = if is_on_cpu { "vecmorph_cpu" } else { "vecmorph" };
        let ours = rows.iter().find(|other| other.case == row.case && other.contestant == rival).unwrap_or(row);
        // Their host time is all of their time, and is held against ours on the GPU.
        let of_gpu = rows.iter().find(|other| other.case == row.case && other.contestant == "vecmorph");
        let host_rival = of_gpu.filter(|_| !row.contestant.ends_with("_cpu")).unwrap_or(ours);
        let cell = |value: Option<f64>, digits: usize| value.map_or(String::new(), |value| format!("{value:.digits$}"));
        let (host, host_ratio) =
            (cell(row.host_ms, 3), cell(row.host_ms.zip(host_rival.host_ms).map(|(theirs, ours)| theirs / ours), 1));
        let verdict = if row.wrong { "WRONG OUTPUT " } else { "" };
        let Row { case, contestant, ms, note, .. } = row;
        println!(
            "{case:<22}{contestant:<14}{ms:>10.3}{:>8.2}{host:>10}{host_ratio:>8}{:>12}  {verdict}{note}",
            ms / ours.ms,
            cell(row.difference, 2)
        );
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let args = Args::parse();
    let rows = match args.race {
        Race::Render => render::race(&args)?,
        #[cfg(feature = "lottie")]
        Race::Lottie => lottie::race(&args)?,
        Race::Sound => sound::race(&args)?,
        Race::Collide => collide::race(&args),
    };
    if args.json {
        println!("{}", serde_json::to_string_pretty(&rows)?);
    } else {
        print_table(&rows);
    }
    Ok(())
}
