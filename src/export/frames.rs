//! Frames on their way to an encoder, and what all encoders do with them.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver};

use super::timeline::Timeline;
use crate::error::{Error, Result};
use crate::geom::UVec2;
use crate::render::Image;

/// Of the pixels that are waiting to be encoded, unless one job has more.
const MOST_PENDING_PX: u64 = 32 << 20;

pub type Pixel = [u8; 4];

/// The frames of an animation. Each is drawn when it is asked for, and an error ends them.
pub struct Frames<'a> {
    pub size: UVec2,
    pub timeline: &'a Timeline,
    pub images: &'a mut dyn Iterator<Item = Result<Image>>,
}

/// Takes `jobs` on this thread, has other threads `encode` them meanwhile, and gives the results to
/// `write` in order. Only a few jobs, each with pictures of `size`, are held at a time.
pub fn encode_in_order<Job: Send, Encoded: Send>(
    size: UVec2,
    jobs: impl Iterator<Item = Result<Job>>,
    encode: impl Fn(Job) -> Encoded + Sync,
    mut write: impl FnMut(Encoded) -> Result<()>,
) -> Result<()> {
    let fitting = (MOST_PENDING_PX / u64::from(size.element_product())) as usize;
    let (most_pending, encode) = (fitting.clamp(1, 2 * rayon::current_num_threads()), &encode);
    let mut finish = |receiver: Receiver<Encoded>| {
        // On one of rayon's own threads, the job may be queued behind this very call.
        while rayon::yield_local() == Some(rayon::Yield::Executed) {}
        // Nothing comes if the job panicked, which the scope then passes on.
        write(receiver.recv().map_err(|_| Error::Interrupted)?)
    };
    rayon::in_place_scope(|scope| {
        let mut pending = VecDeque::new();
        for job in jobs {
            let (job, (sender, receiver)) = (job?, mpsc::channel());
            scope.spawn(move |_| _ = sender.send(encode(job)));
            pending.push_back(receiver);
            pending.drain(..pending.len().saturating_sub(most_pending)).try_for_each(&mut finish)?;
        }
        pending.into_iter().try_for_each(finish)
    })
}

/// A box of pixels.
#[derive(Clone, Copy)]
pub struct Area {
    pub corner: UVec2,
    pub size: UVec2,
}

impl Area {
    pub fn whole(size: UVec2) -> Self {
        Self { corner: UVec2::ZERO, size }
    }

    /// The smallest box, of at least one pixel, outside which `rows` equal `others`.
    pub fn of_differences<'a>(
        rows: impl Iterator<Item = &'a [Pixel]>,
        others: impl Iterator<Item = &'a [Pixel]>,
    ) -> Self {
        let (mut least, mut most) = (UVec2::MAX, UVec2::ZERO);
        for (y, (row, other)) in (0..).zip(rows.zip(others)).filter(|(_, (row, other))| row != other) {
            // Only the columns that are still outside the box need searching.
            let differs = |x: &u32| row[*x as usize] != other[*x as usize];
            let first = (0..least.x.min(row.len() as u32)).find(differs).unwrap_or(least.x);
            let last = (most.x..row.len() as u32).rfind(differs).unwrap_or(most.x);
            (least, most) = (UVec2::new(first, least.y.min(y)), UVec2::new(last, y));
        }
        Self { corner: least.min(most), size: most - least.min(most) + 1 }
    }

    /// Its part of each of its rows in `image`.
    pub fn rows(self, image: &Image) -> impl Iterator<Item = &[Pixel]> {
        let inside = rows(image).skip(self.corner.y as usize).take(self.size.y as usize);
        inside.map(move |row| &row[self.corner.x as usize..][..self.size.x as usize])
    }
}

pub fn rows(image: &Image) -> impl Iterator<Item = &[Pixel]> {
    image.pixels.chunks(image.size.x as usize)
}
