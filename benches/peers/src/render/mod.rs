//! The render race. A frame runs from building the scene until the GPU is done; host time ends at
//! the submission.

mod cases;
mod cast;
mod crowds;
mod femtovg_peer;
mod lyon_peer;
mod ours;
mod swarm;
mod vello_peers;

use std::time::Instant;

use swarm::{SIZE, Swarm};
use vecmorph::render::Gpu;

use crate::{Args, Row, median, milliseconds};

/// A mean difference from the reference's picture, of 255, past which a picture is wrong.
const WRONG: f64 = 6.0;

trait Contestant {
    /// Builds and submits one frame.
    fn submit(&mut self, swarm: &Swarm, frame: u32);

    /// The last frame.
    fn pixels(&mut self) -> Vec<[u8; 4]>;

    fn note(&self) -> String {
        String::new()
    }
}

fn texture(gpu: &Gpu, samples: u32, usage: wgpu::TextureUsages) -> wgpu::TextureView {
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIZE[0], height: SIZE[1], depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: samples,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage,
        view_formats: &[],
    };
    gpu.device.create_texture(&descriptor).create_view(&Default::default())
}

/// A texture to draw to and read back.
struct Target {
    gpu: Gpu,
    view: wgpu::TextureView,
}

impl Target {
    fn new(gpu: &Gpu, usage: wgpu::TextureUsages) -> Self {
        Self { gpu: gpu.clone(), view: texture(gpu, 1, usage | wgpu::TextureUsages::COPY_SRC) }
    }

    fn pixels(&self) -> Vec<[u8; 4]> {
        self.gpu.read(self.view.texture()).expect("the picture can be read").pixels
    }
}

/// What every contestant is given to draw with.
struct Field {
    gpu: Gpu,
    /// These two are for those that draw on the CPU.
    threads: usize,
    holds_to_avx2: bool,
}

type Enter = fn(&Field, &Swarm) -> Box<dyn Contestant>;

const CONTESTANTS: [(&str, Enter); 7] = [
    ("vecmorph", ours::enter),
    ("vecmorph_cpu", ours::enter_cpu),
    ("lyon", lyon_peer::enter),
    ("vello", vello_peers::enter_compute),
    ("vello_gpu", vello_peers::enter_gpu),
    ("femtovg", femtovg_peer::enter),
    ("vello_cpu", vello_peers::enter_cpu),
];

pub fn race(args: &Args) -> vecmorph::Result<Vec<Row>> {
    let gpu = Gpu::new()?;
    // A software driver allocates tens of megabytes a frame. Once glibc has freed one block this large it
    // keeps such memory, so that no contestant pays for page faults by the luck of who ran before it.
    drop(std::hint::black_box(Vec::<u8>::with_capacity(31 << 20)));
    let adapter = gpu.adapter.get_info();
    eprintln!("on {} ({:?}, {})", adapter.name, adapter.backend, adapter.driver_info);
    let frames = args.frames.unwrap_or(if gpu.is_software() { 15 } else { 61 });
    let field = Field { gpu: gpu.clone(), threads: args.threads(), holds_to_avx2: args.avx2 };
    let mut rows = Vec::new();
    let mut swarms = vec![cases::swarm(10_000)];
    if !args.quick {
        swarms.extend([cases::swarm(1_000), cases::swarm(100_000), cases::knots(), cases::screens(), cases::rigs()?]);
    }
    swarms.extend(cases::sketches().into_iter().filter(|_| !args.quick));
    swarms.extend(args.icons.as_deref().map(cases::icons).transpose()?);
    swarms.extend(args.classic.as_deref().map(cases::enemies).transpose()?);
    for swarm in swarms.into_iter().filter(|swarm| args.wants_case(&swarm.name)) {
        // The largest case is there to show how our own cost grows.
        let runs = |name: &str| {
            args.wants(name)
                && (swarm.members.len() <= 10_000 || name.starts_with("vecmorph"))
                && !(args.quick && ["vello", "femtovg"].contains(&name))
        };
        let mut runners: Vec<_> = CONTESTANTS
            .iter()
            .filter(|(name, _)| runs(name))
            .map(|(name, enter)| (*name, enter(&field, &swarm), Vec::new()))
            .collect();
        // Frame 0 compiles shaders and grows buffers.
        for frame in 0..=frames {
            for (_, contestant, times) in &mut runners {
                let start = Instant::now();
                contestant.submit(&swarm, frame);
                let host = milliseconds(start);
                gpu.finish()?;
                times.extend((frame > 0).then_some((milliseconds(start), host)));
            }
        }
        let mut reference = if swarm.is_shaded() { lyon_peer::enter } else { vello_peers::enter_cpu }(&field, &swarm);
        reference.submit(&swarm, frames);
        let reference = reference.pixels();
        let true_picture = swarm.has_curves().then(|| vello_peers::true_picture(&swarm, frames));
        for (name, mut contestant, times) in runners {
            let pixels = contestant.pixels();
            if let Some(folder) = &args.pictures {
                let image = vecmorph::render::Image { size: SIZE.into(), pixels: pixels.clone() };
                image.save_png(folder.join(format!("{}-{name}.png", swarm.name)))?;
            }
            let from_true = true_picture.as_ref().map(|picture| difference(&pixels, picture));
            let from_true = from_true.map_or(String::new(), |gap| format!("{gap:.2} from true curves. "));
            let difference = difference(&pixels, &reference);
            let is_spared = swarm.cast.is_some() && ["lyon", "femtovg"].contains(&name);
            rows.push(Row {
                case: swarm.name.clone(),
                contestant: name,
                ms: median(times.iter().map(|time| time.0)),
                host_ms: Some(median(times.iter().map(|time| time.1))),
                difference: Some(difference),
                wrong: difference > WRONG,
                note: from_true + &contestant.note() + if is_spared { "with no clips or gradients" } else { "" },
            });
        }
    }
    for count in [10_000, 1_000_000].into_iter().filter(|_| !args.quick && args.wants("vecmorph_crowd")) {
        if args.wants_case(&format!("crowd-{count}")) {
            let frames = if gpu.is_software() && count > 10_000 { frames.min(5) } else { frames };
            rows.extend(crowds::race(&gpu, &cases::crowd(count), frames)?);
        }
    }
    Ok(rows)
}

/// The mean, of 255.
pub fn difference(pixels: &[[u8; 4]], reference: &[[u8; 4]]) -> f64 {
    let gaps = pixels
        .iter()
        .zip(reference)
        .flat_map(|(a, b)| (0..3).map(|channel| f64::from(a[channel].abs_diff(b[channel]))));
    gaps.sum::<f64>() / (3 * pixels.len()) as f64
}
