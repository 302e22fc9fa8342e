//! PNG and JPEG images. A size that is past the limit is refused before any pixel is decoded.

use std::fmt::Display;
use std::io::Cursor;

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

fn jpeg_pixels(bytes: &[u8]) -> Result<(UVec2, Vec<[u8; 4]>)> {
    let any_size = usize::from(u16::MAX);
    let options = DecoderOptions::default().set_max_width(any_size).set_max_height(any_size);
    let options = options.jpeg_set_out_colorspace(ColorSpace::RGBA);
    let mut decoder = zune_jpeg::JpegDecoder::new_with_options(Cursor::new(bytes), options);
    decoder.decode_headers().map_err(damaged)?;
    let size = decoder.info().map_or(UVec2::ZERO, |info| UVec2::new(info.width.into(), info.height.into()));
    check_size(size)?;
    Ok((size, decoder.decode().map_err(damaged)?.as_chunks().0.to_vec()))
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
