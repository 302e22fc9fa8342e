//! GIF's compression. The `gif` crate's own would take most of a frame's time.

const MOST_CODES: u32 = 1 << 12;
/// Eight slots for each code, so that a search seldom looks at two.
const SLOT_BITS: u32 = 15;

/// The image data of a frame whose palette has so many `colors`, before it is cut into blocks.
pub fn compress(indices: &[u8], colors: usize) -> Vec<u8> {
    let index_bits = colors.next_power_of_two().ilog2().max(2);
    let (clear, end) = (1 << index_bits, (1 << index_bits) + 1);
    let mut out = Bits { bytes: vec![index_bits as u8], pending: 0, count: 0 };
    // A slot is 0, or holds a string's key (its prefix's code and its last index) above its own code.
    let mut slots = vec![0_u32; 1 << SLOT_BITS];
    let mut newest = end;
    out.push(clear, newest);
    let mut rest = indices;
    while let [first, tail @ ..] = rest {
        let mut code = u32::from(*first);
        let mut unknown = None;
        rest = tail;
        // The hash is of the string itself, not of its key, so that no search waits for the one before.
        let mut hash = scramble(1, *first);
        while let [index, tail @ ..] = rest {
            let key = code << 8 | u32::from(*index);
            hash = scramble(hash, *index);
            let mut at = (hash >> (u32::BITS - SLOT_BITS)) as usize;
            while slots[at] != 0 && slots[at] / MOST_CODES != key {
                at = (at + 1) % (1 << SLOT_BITS);
            }
            if slots[at] == 0 {
                unknown = Some((at, key));
                break;
            }
            (code, rest) = (slots[at] % MOST_CODES, tail);
        }
        out.push(code, newest);
        if newest + 1 == MOST_CODES {
            out.push(clear, newest);
            slots.fill(0);
            newest = end;
        } else {
            newest += 1;
            if let Some((at, key)) = unknown {
                slots[at] = key * MOST_CODES + newest;
            }
        }
    }
    out.push(end, newest);
    out.bytes.extend(&out.pending.to_le_bytes()[..out.count.div_ceil(8) as usize]);
    out.bytes
}

/// Fibonacci hashing, with an odd addend so that runs of zeros move on too.
fn scramble(hash: u32, index: u8) -> u32 {
    hash.wrapping_add(2 * u32::from(index) + 1).wrapping_mul(0x9e37_79b1)
}

/// Codes, packed from the lowest bit up.
struct Bits {
    bytes: Vec<u8>,
    pending: u64,
    count: u32,
}

impl Bits {
    /// Adds `code`, in as many bits as the `newest` code has.
    fn push(&mut self, code: u32, newest: u32) {
        self.pending |= u64::from(code) << self.count;
        self.count += newest.ilog2() + 1;
        if self.count >= u32::BITS {
            self.bytes.extend((self.pending as u32).to_le_bytes());
            (self.pending, self.count) = (self.pending >> u32::BITS, self.count - u32::BITS);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_gif_crate_reads_back_any_indices() {
        let mut random = fastrand::Rng::with_seed(1);
        // Short ones end at every place where the codes grow, and long ones fill the table.
        for length in (1..600).chain([3839, 3840, 3841, 3900, 30_000, 65_535]) {
            for (colors, longest_run) in [(1, 1), (3, 1), (5, 40), (256, 1)] {
                let run = |_| std::iter::repeat_n(random.usize(..colors) as u8, random.usize(1..=longest_run));
                let indices: Vec<_> = (0..length).flat_map(run).take(length.into()).collect();
                let buffer = super::compress(&indices, colors).into();
                let mut encoder = gif::Encoder::new(Vec::new(), length, 1, &vec![0; 3 * colors]).unwrap();
                let frame = gif::Frame { width: length, height: 1, buffer, ..Default::default() };
                encoder.write_lzw_pre_encoded_frame(&frame).unwrap();
                let (file, mut options) = (encoder.into_inner().unwrap(), gif::DecodeOptions::new());
                options.check_lzw_end_code(true);
                let mut decoder = options.read_info(&file[..]).unwrap();
                assert!(decoder.read_next_frame().unwrap().unwrap().buffer == indices, "{length} of {colors}");
            }
        }
    }
}
