//! The sound race: 256 voices of 16 gliding sines, on one thread. Every voice is mono, since
//! `adsynt2` is; vecmorph alone also pans, sums buses and runs its limiter.

use std::error::Error;
use std::fmt::Write;
use std::process::Command;
use std::time::Instant;

use fundsp::prelude32::{AudioNode, BufferVec, F32x, Sine};
use vecmorph::keyframes::{Keyframes, mix};
use vecmorph::sound::{Blending, Channel, Component, Curve, Mixer, Sound};

use crate::{Args, Row, median, milliseconds};

const RATE: f64 = 48_000.0;
const VOICES: usize = 256;
const COMPONENTS: usize = 16;
const FRAMES: usize = 96_000;
const SECONDS: f64 = FRAMES as f64 / RATE;
/// A difference from vecmorph's waveform, in dB, past which a contestant has played something else.
const WRONG: f64 = -15.0;
/// Envelopes have their corners at the ends of this many equal steps, so that Csound can play them from tables.
const STEPS: usize = 10;

/// A voice's two control points.
type Voice = [Channel; 2];
/// The parameter at the start and at the end.
type Sweep = [f64; 2];
/// Gives the milliseconds taken, and the samples.
type Contestant = fn(&[Voice], Sweep) -> Result<(f64, Vec<f32>), Box<dyn Error>>;

fn voices() -> Vec<Voice> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut channel = |_| {
        let component = |index| Component::new(index as f64 + 1.0 + 0.1 * random.f64(), random.f64() / 16.0);
        Channel {
            components: (0..COMPONENTS).map(component).collect(),
            frequency_hz: [0; 2].map(|_| 200.0 + 400.0 * random.f64()),
            loudness: [0; 2].map(|_| 0.02 + 0.05 * random.f64()),
            ..Channel::default()
        }
    };
    (0..VOICES).map(|_| [0; 2].map(&mut channel)).collect()
}

/// Gives each component of each control point an attack, a decay, a sustain and a release of its own.
fn enveloped(mut voices: Vec<Voice>) -> Vec<Voice> {
    let mut random = fastrand::Rng::with_seed(2);
    for component in voices.iter_mut().flatten().flat_map(|channel| &mut channel.components) {
        let [peak, settled, released] = [1..3, 3..7, 7..STEPS].map(|steps| random.usize(steps));
        let sustain = 0.2 + 0.6 * random.f64();
        let corners = [(0, 0.0), (peak, 1.0), (settled, sustain), (released, sustain), (STEPS, 0.0)];
        component.course.loudness =
            Curve::new(corners.map(|(step, level)| [SECONDS * step as f64 / STEPS as f64, level]));
    }
    voices
}

/// The amplitude of each component at each step of its envelope, with the parameter `at`. The peers
/// are given these ready made, while vecmorph blends them as it plays.
fn envelope_table([a, b]: &Voice, at: f64) -> Option<Vec<Vec<f64>>> {
    let row = |step: usize| {
        let level =
            |sine: &Component| Some(sine.amplitude * sine.course.loudness.at(SECONDS * step as f64 / STEPS as f64)?);
        a.components.iter().zip(&b.components).map(|(a, b)| Some(mix(level(a)?, level(b)?, at))).collect()
    };
    (0..=STEPS).map(row).collect()
}

fn ours(voices: &[Voice], [from, to]: Sweep) -> Result<(f64, Vec<f32>), Box<dyn Error>> {
    let (mut mixer, mut frames) = (Mixer::new(RATE as u32), vec![[0.0; 2]; FRAMES + Mixer::DELAY]);
    for voice in voices {
        let points = Keyframes::even(voice.iter().map(|channel| [channel.clone(), channel.clone()]).collect());
        // The peers blend every number in a straight line.
        let sound = Sound::new(SECONDS, points.ok_or("no points")?).with_blending(Blending::Classic);
        mixer.audio().play(sound.cue().morph(from).morph_to(to));
    }
    let start = Instant::now();
    frames.chunks_mut(480).for_each(|buffer| mixer.fill(buffer));
    // The peers advance a phase after they use it, which puts them one frame behind.
    Ok((milliseconds(start), frames[Mixer::DELAY - 1..].iter().map(|frame| frame[0]).collect()))
}

/// Its oscillators are driven directly, a block at a time, which is quicker than any graph of them.
fn fundsp(voices: &[Voice], [from, to]: Sweep) -> Result<(f64, Vec<f32>), Box<dyn Error>> {
    const BLOCK: usize = fundsp::MAX_BUFFER_SIZE;
    let mut sine = Sine::<f32>::with_phase(0.0);
    sine.set_sample_rate(RATE);
    let (mut sines, mut samples) = (vec![sine; VOICES * COMPONENTS], Vec::with_capacity(FRAMES));
    let [mut input, mut output, mut sum] = [0; 3].map(|_| BufferVec::new(1));
    let tables: Vec<_> = voices.iter().map(|voice| envelope_table(voice, from)).collect();
    let start = Instant::now();
    for block in 0..FRAMES / BLOCK {
        let progress = (block as f64 + 0.5) * BLOCK as f64 / FRAMES as f64;
        let at = mix(from, to, progress);
        let glide = |a: [f64; 2], b: [f64; 2]| mix(mix(a[0], a[1], progress), mix(b[0], b[1], progress), at);
        sum.clear();
        let (step, share) = ((progress * STEPS as f64) as usize, (progress * STEPS as f64).fract());
        for (([a, b], table), sines) in voices.iter().zip(&tables).zip(sines.chunks_mut(COMPONENTS)) {
            let (frequency, loudness) = (glide(a.frequency_hz, b.frequency_hz), glide(a.loudness, b.loudness));
            for (index, ((a, b), sine)) in a.components.iter().zip(&b.components).zip(sines).enumerate() {
                input.channel_mut(0).fill(F32x::splat((frequency * mix(a.ratio, b.ratio, at)) as f32));
                sine.process(BLOCK, &input.buffer_ref(), &mut output.buffer_mut());
                let amplitude = match table {
                    Some(table) => mix(table[step][index], table[step + 1][index], share),
                    None => mix(a.amplitude, b.amplitude, at),
                };
                let level = F32x::splat((loudness * amplitude) as f32);
                sum.channel_mut(0).iter_mut().zip(output.channel(0)).for_each(|(sum, sine)| *sum += *sine * level);
            }
        }
        samples.extend_from_slice(sum.channel_f32(0));
    }
    Ok((milliseconds(start), samples))
}

/// Csound times itself, so that starting up is not counted. Its frequencies step every 256 frames.
fn csound(voices: &[Voice], [from, to]: Sweep) -> Result<(f64, Vec<f32>), Box<dyn Error>> {
    let blend = "ftmorf kat, iratios, iratio\n ftmorf kat, iamplitudes, iamplitude";
    let follow = format!("ftmorf kprogress * {STEPS}, p4 + 4, iamplitude");
    let (at_start, every_block) = match envelope_table(&voices[0], from) {
        Some(_) => (blend, follow.as_str()),
        None if from == to => (blend, ""),
        None => ("", blend),
    };
    let mut text = format!(
        "<CsoundSynthesizer>\n<CsInstruments>
         sr = {RATE}\n ksmps = 256\n nchnls = 1\n 0dbfs = 1
         gisine ftgen 1, 0, 4096, 10, 1
         instr 1
           iratios ftgen 0, 0, 2, -2, p4, p4 + 1
           iamplitudes ftgen 0, 0, 2, -2, p4 + 2, p4 + 3
           iratio ftgen 0, 0, {COMPONENTS}, -2, 0
           iamplitude ftgen 0, 0, {COMPONENTS}, -2, 0
           kblock init 0
           kprogress = (kblock + 0.5) * ksmps / {FRAMES}
           kat = {from} + ({to} - {from}) * kprogress
           if kblock == 0 then\n {at_start}\n endif\n {every_block}
           kblock += 1
           kfrequency = (p5 + (p6 - p5) * kprogress) * (1 - kat) + (p9 + (p10 - p9) * kprogress) * kat
           kloudness = (p7 + (p8 - p7) * kprogress) * (1 - kat) + (p11 + (p12 - p11) * kprogress) * kat
           asound adsynt2 kloudness, kfrequency, gisine, iratio, iamplitude, {COMPONENTS}, 0
           out asound
         endin
         instr 2
           inow rtclock
           prints \"clock %.6f\\n\", inow
         endin
         </CsInstruments>\n<CsScore>\n"
    );
    for (index, voice) in voices.iter().enumerate() {
        let first_table = 1000 + (6 + STEPS) * index;
        for (table, channel) in voice.iter().cycle().take(4).enumerate() {
            let value = |sine: &Component| format!(" {}", if table < 2 { sine.ratio } else { sine.amplitude });
            let values: String = channel.components.iter().map(value).collect();
            writeln!(text, "f {} 0 {COMPONENTS} -2{values}", first_table + table)?;
        }
        if let Some(rows) = envelope_table(voice, from) {
            let list =
                |numbers: &mut dyn Iterator<Item = f64>| numbers.map(|number| format!(" {number}")).collect::<String>();
            let numbers = first_table + 5..first_table + 5 + rows.len();
            writeln!(
                text,
                "f {} 0 -{} -2{}",
                first_table + 4,
                rows.len(),
                list(&mut numbers.clone().map(|table| table as f64))
            )?;
            for (table, row) in numbers.zip(rows) {
                writeln!(text, "f {table} 0 {COMPONENTS} -2{}", list(&mut row.into_iter()))?;
            }
        }
        let glides = voice.iter().flat_map(|channel| [channel.frequency_hz, channel.loudness]).flatten();
        writeln!(text, "i 1 0 {SECONDS} {first_table}{}", glides.map(|end| format!(" {end}")).collect::<String>())?;
    }
    writeln!(text, "i 2 0 0\ni 2 {SECONDS} 0\n</CsScore>\n</CsoundSynthesizer>")?;

    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("race.csd"), text)?;
    let arguments = ["-d", "-m0", "-W", "-f", "-o", "race.wav", "race.csd"];
    let run = Command::new("csound").args(arguments).current_dir(&folder).output();
    let run = run.map_err(|error| format!("cannot run csound ({error}); on Debian, install csound"))?;
    let said = String::from_utf8_lossy(&run.stderr);
    let clocks: Vec<f64> = said.lines().filter_map(|line| line.split_once("clock ")?.1.parse().ok()).collect();
    let [start, end] = clocks[..] else { return Err(format!("csound failed: {said}").into()) };
    let samples = hound::WavReader::open(folder.path().join("race.wav"))?.into_samples().collect::<Result<_, _>>()?;
    Ok((1000.0 * (end - start), samples))
}

pub fn race(args: &Args) -> Result<Vec<Row>, Box<dyn Error>> {
    let everyone: [(_, Contestant); 3] = [("vecmorph", ours), ("fundsp", fundsp), ("csound", csound)];
    let mut rows = Vec::new();
    for (case, voices, sweep) in [
        ("voices-256-still", voices(), [0.3, 0.3]),
        ("voices-256-moving", voices(), [0.0, 1.0]),
        ("voices-256-envelopes", enveloped(voices()), [0.3, 0.3]),
    ] {
        let mut field: Vec<_> = everyone.iter().filter(|(name, _)| args.wants(name)).map(|own| (own, vec![])).collect();
        for _ in 0..if args.quick { 5 } else { 15 } {
            for ((_, play), runs) in &mut field {
                runs.push(play(&voices, sweep)?);
            }
        }
        let (_, reference) = ours(&voices, sweep)?;
        for ((contestant, _), runs) in field {
            // The peers have no fades.
            let pairs = reference.iter().zip(&runs[0].1).take(FRAMES - 1000).skip(1000);
            let power =
                |of: fn((&f32, &f32)) -> f32| pairs.clone().map(|pair| f64::from(of(pair)).powi(2)).sum::<f64>();
            let difference = 10.0 * (power(|(ours, theirs)| ours - theirs) / power(|(ours, _)| *ours)).log10();
            let ms = median(runs.iter().map(|run| run.0));
            rows.push(Row {
                case: case.into(),
                contestant,
                ms,
                difference: Some(difference).filter(|decibels| decibels.is_finite()),
                wrong: difference.is_nan() || difference > WRONG,
                note: format!("{:.3} ns a component and frame", 1e6 * ms / (VOICES * COMPONENTS * FRAMES) as f64),
                ..Row::default()
            });
        }
    }
    Ok(rows)
}
