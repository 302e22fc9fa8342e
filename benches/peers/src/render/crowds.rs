//! A crowd that stays on the GPU while the view pans, against the same instances drawn one by one.

use std::time::Instant;

use vecmorph::prelude::*;
use vecmorph::render::{Gpu, Offscreen};

use super::swarm::{BACKGROUND, SIZE, Swarm};
use super::{WRONG, difference};
use crate::{Row, median, milliseconds};

/// `swarm` has one kind of shape.
pub fn race(gpu: &Gpu, swarm: &Swarm, frames: u32) -> Result<Vec<Row>> {
    let members = swarm.members.iter().map(|member| {
        Member { axis: member.transform.x_axis, ..Member::at(member.transform.translation) }.morph(member.at(0))
    });
    let (morph, members) = (&swarm.kinds[0].morph, members.collect::<Vec<_>>());
    let (crowd, mut rows, mut reference) = (Crowd::new(morph, members.iter().copied()), Vec::new(), Vec::new());
    // What wgpu and the driver take for any frame, with the caches as cold as they are for these.
    let (mut empty, mut empty_ms) = (Offscreen::new(gpu, SIZE)?, Vec::new());
    for contestant in ["vecmorph", "vecmorph_crowd"] {
        let (mut target, mut scene, mut times) = (Offscreen::new(gpu, SIZE)?, Scene::new(), Vec::new());
        scene.background = BACKGROUND.into();
        // Frame 0 bakes and uploads.
        for frame in 0..=frames {
            let start = Instant::now();
            scene.clear();
            scene.set_view(Affine2::from_translation(Vec2::X * frame as f32));
            match contestant {
                "vecmorph" => {
                    members.iter().for_each(|it| _ = scene.draw(morph).transform(it.transform()).morph(it.parameter))
                }
                _ => _ = scene.crowd(&crowd),
            }
            let (stats, host) = (target.submit(&scene)?, milliseconds(start));
            gpu.finish()?;
            times.push((milliseconds(start), host, stats));
            if contestant == "vecmorph" {
                let start = Instant::now();
                empty.submit(&Scene::new())?;
                empty_ms.push(milliseconds(start));
                gpu.finish()?;
            }
        }
        let (pixels, (_, first_ms, _)) = (gpu.read(target.texture())?.pixels, times.remove(0));
        if reference.is_empty() {
            reference.clone_from(&pixels);
        }
        let (difference, stats) = (difference(&pixels, &reference), times[times.len() - 1].2);
        rows.push(Row {
            case: swarm.name.clone(),
            contestant,
            ms: median(times.iter().map(|time| time.0)),
            host_ms: Some(median(times.iter().map(|time| time.1))),
            difference: Some(difference),
            wrong: difference > WRONG,
            note: format!(
                "{} bytes a frame; the first prepared in {first_ms:.0} ms; an empty one in {:.3}",
                stats.uploaded_bytes,
                median(empty_ms.iter().copied())
            ),
        });
    }
    Ok(rows)
}
