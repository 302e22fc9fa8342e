//! PNG's image data, compressed in bands on all cores. The bytes do not depend on how many there are.
//!
//! A band ends on a byte boundary and refers to no other, so that bands join into one zlib stream.

use std::io::{self, Write};

use flate2::Compression;
use flate2::write::ZlibEncoder;
use rayon::prelude::*;

use super::frames::Pixel;

/// On drawings, higher levels take twice the time to save a few percent.
const LEVEL: u32 = 2;
/// Smaller bands lose too much by starting afresh.
const BAND_PX: usize = 1 << 17;
const FEWEST_BAND_ROWS: usize = 32;

const FILTER_NONE: u8 = 0;
/// Each byte less the one above. It packs drawings about as well as choosing a filter for each row.
const FILTER_UP: u8 = 2;

const ZLIB_HEADER: [u8; 2] = [0x78, 0x5e];
const EMPTY_FINAL_BLOCK: [u8; 2] = [3, 0];
const ADLER_MODULUS: u64 = 65_521;

/// Some rows of a picture, filtered and compressed.
pub struct Deflated {
    blocks: Vec<u8>,
    /// The Adler-32 checksum of the bytes that went in, and their count.
    checksum: u32,
    length: u64,
}

impl Default for Deflated {
    fn default() -> Self {
        Self { blocks: Vec::new(), checksum: 1, length: 0 }
    }
}

impl Deflated {
    pub fn new<'a>(rows: impl Iterator<Item = &'a [Pixel]>) -> Self {
        let rows: Vec<_> = rows.collect();
        let band_rows = (BAND_PX / rows.first().map_or(1, |row| row.len())).max(FEWEST_BAND_ROWS);
        let band = |rows: &[&[Pixel]]| Self::band(rows).expect("writing to memory cannot fail");
        // An icon is done sooner than threads would start.
        if rows.len() <= band_rows {
            return band(&rows);
        }
        let mut all = Self::default();
        rows.par_chunks(band_rows).map(band).collect::<Vec<_>>().into_iter().for_each(|band| all.append(band));
        all
    }

    fn band(rows: &[&[Pixel]]) -> io::Result<Self> {
        let (mut zlib, mut line) = (ZlibEncoder::new(Vec::new(), Compression::new(LEVEL)), Vec::new());
        for (index, row) in rows.iter().map(|row| row.as_flattened()).enumerate() {
            line.clear();
            if let Some(above) = rows[..index].last() {
                line.push(FILTER_UP);
                line.extend(row.iter().zip(above.as_flattened()).map(|(byte, above)| byte.wrapping_sub(*above)));
            } else {
                line.push(FILTER_NONE);
                line.extend(row);
            }
            zlib.write_all(&line)?;
        }
        // Flushing pads the blocks to a byte. What finishing adds is wanted only for its checksum.
        zlib.flush()?;
        let (end, length) = (zlib.get_ref().len(), zlib.total_in());
        let stream = zlib.finish()?;
        let checksum = u32::from_be_bytes(*stream.last_chunk().expect("a zlib stream ends in its checksum"));
        Ok(Self { blocks: stream[ZLIB_HEADER.len()..end].into(), checksum, length })
    }

    /// Adds the rows that come next.
    pub fn append(&mut self, next: Self) {
        // Adler-32 is one plus the bytes' sum, and above that the sum of those sums (RFC 1950).
        let halves = |checksum: u32| (u64::from(checksum & 0xffff), u64::from(checksum >> 16));
        let ((low, high), (next_low, next_high)) = (halves(self.checksum), halves(next.checksum));
        let sum = low + ADLER_MODULUS - 1;
        let (low, high) = ((sum + next_low) % ADLER_MODULUS, (high + next_high + sum * next.length) % ADLER_MODULUS);
        self.checksum = (high << 16 | low) as u32;
        self.length += next.length;
        self.blocks.extend(next.blocks);
    }

    pub fn into_zlib(self) -> Vec<u8> {
        [&ZLIB_HEADER[..], &self.blocks, &EMPTY_FINAL_BLOCK, &self.checksum.to_be_bytes()].concat()
    }
}
