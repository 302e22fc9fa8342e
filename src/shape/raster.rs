//! PNG and JPEG images. A size that is past the limit is refused before any pixel is decoded.

use std::fmt::Display;
use std::io::Cursor;

use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::bitmap::{Bitmap, Encoded, Pixels, check_size};
use crate::error::{Error, Result};
use crate::geom::UVec2;

pub const PNG: &str = "image/png";
const JPEG: &str = "image/jpeg";

pub fn decode(bytes: Vec<u8>) -> Result<Bitmap> {
    let (media_type, (size, rgba)) = match infer::get(&bytes).map(|kind| kind.mime_type()) {
        Some(PNG) => (PNG, png_pixels(&bytes)?),
        Some(JPEG) => (JPEG, jpeg_pixels(&bytes)?),
        _ => return Err(Error::Refused("the image is not a PNG or a JPEG".into())),
    };
    Bitmap::decoded(size, rgba, Some(Encoded { media_type, bytes }))
}

fn damaged(cause: impl Display) -> Error {
    Error::Refused(format!("the image is damaged: {}", cause.to_string().trim()))
}

fn png_pixels(bytes: &[u8]) -> Result<(UVec2, Vec<[u8; 4]>)> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let size = UVec2::from(decoder.read_header_info().map_err(damaged)?.size());
    check_size(size)?;
    let mut reader = decoder.read_info().map_err(damaged)?;
    let mut samples = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let frame = reader.next_frame(&mut samples).map_err(damaged)?;
    let pixels = samples[..frame.buffer_size()].chunks_exact(frame.color_type.samples());
    let rgba = pixels.map(|pixel| match *pixel {
        [grey] => [grey, grey, grey, u8::MAX],
        [grey, alpha] => [grey, grey, grey, alpha],
        _ => [pixel[0], pixel[1], pixel[2], pixel.get(3).copied().unwrap_or(u8::MAX)],
    });
    Ok((UVec2::new(frame.width, frame.height), rgba.collect()))
}

fn jpeg_headers(bytes: &[u8]) -> Result<JpegDecoder<Cursor<&[u8]>>> {
    let any_size = usize::from(u16::MAX);
    let options = DecoderOptions::default().set_max_width(any_size).set_max_height(any_size);
    let options = options.jpeg_set_out_colorspace(ColorSpace::RGBA);
    let mut decoder = JpegDecoder::new_with_options(Cursor::new(bytes), options);
    decoder.decode_headers().map_err(damaged)?;
    Ok(decoder)
}

fn jpeg_pixels(bytes: &[u8]) -> Result<(UVec2, Vec<[u8; 4]>)> {
    let mut decoder = jpeg_headers(bytes)?;
    let size = decoder.info().map_or(UVec2::ZERO, |info| UVec2::new(info.width.into(), info.height.into()));
    check_size(size)?;
    let samples = decoder.decode().map_err(damaged)?;
    let stored = samples.as_chunks().0;
    Ok(match decoder.exif().and_then(|exif| orientation(exif)) {
        Some(orientation) if stored.len() == size.element_product() as usize => upright(size, stored, orientation),
        _ => (size, stored.to_vec()),
    })
}

/// Whether a JPEG is to be shown otherwise than it is stored, as most photos from phones are.
#[cfg(feature = "svg")]
pub fn is_turned_jpeg(bytes: &[u8]) -> bool {
    jpeg_headers(bytes).is_ok_and(|decoder| decoder.exif().and_then(|exif| orientation(exif)).is_some())
}

/// Exif's orientation, from 2 to 8, unless the image is stored upright.
fn orientation(exif: &[u8]) -> Option<usize> {
    const TAG: usize = 0x112;
    let number = |start: usize, length: usize| {
        let (bytes, append) =
            (exif.get(start..)?.get(..length)?.iter(), |sum, byte: &u8| sum << 8 | usize::from(*byte));
        Some(if exif.starts_with(b"II") { bytes.rfold(0, append) } else { bytes.fold(0, append) })
    };
    let directory = number(4, 4)?;
    let mut entries = (0..number(directory, 2)?).map(|index| directory + 2 + 12 * index);
    number(entries.find(|entry| number(*entry, 2) == Some(TAG))? + 8, 2).filter(|code| (2..=8).contains(code))
}

fn upright(size: UVec2, stored: &[[u8; 4]], orientation: usize) -> (UVec2, Vec<[u8; 4]>) {
    let transposed = |pair: UVec2| if orientation > 4 { UVec2::new(pair.y, pair.x) } else { pair };
    let (shown, flips_x, flips_y) =
        (transposed(size), matches!(orientation, 2 | 3 | 7 | 8), matches!(orientation, 3 | 4 | 6 | 7));
    let pixel = |index: u32| {
        let UVec2 { x, y } = transposed(UVec2::new(index % shown.x, index / shown.x));
        let (x, y) = (if flips_x { size.x - 1 - x } else { x }, if flips_y { size.y - 1 - y } else { y });
        stored[(y * size.x + x) as usize]
    };
    (shown, (0..shown.element_product()).map(pixel).collect())
}

pub fn encode_png(pixels: &Pixels) -> Option<Vec<u8>> {
    let straight = pixels.rgba.iter().flat_map(|&[red, green, blue, alpha]| {
        let channel = |own: u8| ((u16::from(own) * 255 + u16::from(alpha / 2)) / u16::from(alpha.max(1))) as u8;
        [channel(red), channel(green), channel(blue), alpha]
    });
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, pixels.size.x, pixels.size.y);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().ok()?.write_image_data(&straight.collect::<Vec<_>>()).ok()?;
    Some(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_orientation_puts_the_first_row_and_column_where_exif_says() {
        let stored = b"abcdef".map(|letter| [letter; 4]);
        for (code, wanted) in (2..).zip(["cbafed", "fedcba", "defabc", "adbecf", "daebfc", "fcebda", "cfbead"]) {
            let (size, pixels) = upright(UVec2::new(3, 2), &stored, code);
            assert_eq!(pixels.iter().map(|pixel| char::from(pixel[0])).collect::<String>(), wanted);
            assert_eq!(size.x, if code > 4 { 2 } else { 3 });
        }
        assert_eq!(orientation(b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x08\0\0\0"), Some(8));
    }
}
