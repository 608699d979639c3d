//! The pages of a TIFF, as frames.

use std::io::{Read, Seek};

use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::{PhotometricInterpretation, PlanarConfiguration, Tag};
use tiff::{ColorType, TiffError};

use super::stack::Stack;
use crate::error::{Fault, excerpt};
use crate::refusal::Refusal;

/// The bit of a page's `NewSubfileType` that marks a thumbnail.
const THUMBNAIL: u32 = 1;

const SAVE_PLAIN: &str = "save it as grey counts of 8 or 16 bits, uncompressed or with LZW or Deflate";
const INVERTED: Refusal = Refusal::new(
    "a TIFF in which 0 is white, so it is unclear whether its numbers are counts",
    "save it with 0 as black",
);
const UNUSUAL: Refusal = Refusal::new("a TIFF whose pixels or compression are not read", SAVE_PLAIN);

fn damaged(error: TiffError) -> Fault {
    match error {
        TiffError::UnsupportedError(_) => UNUSUAL.of_file(),
        other => Fault::damaged("TIFF", excerpt(&other.to_string())),
    }
}

pub(super) fn read(name: &str, stream: impl Read + Seek, stack: &mut Stack) -> Result<(), Fault> {
    // The stack bounds the memory of a page, before it is decoded.
    let mut limits = Limits::default();
    limits.decoding_buffer_size = limits.decoding_buffer_size.max(stack.memory());
    let mut decoder = Decoder::new(stream).map_err(damaged)?.with_limits(limits);

    for page in 1.. {
        let kind: Option<u32> = decoder.find_tag_unsigned(Tag::NewSubfileType).map_err(damaged)?;
        if kind.unwrap_or(0) & THUMBNAIL == 0 {
            read_page(&format!("page {page} of {name}"), &mut decoder, stack)?;
        }
        if !decoder.more_images() {
            break;
        }
        decoder.next_image().map_err(damaged)?;
    }
    Ok(())
}

fn read_page(name: &str, decoder: &mut Decoder<impl Read + Seek>, stack: &mut Stack) -> Result<(), Fault> {
    let meaning = decoder
        .find_tag_unsigned(Tag::PhotometricInterpretation)
        .map_err(damaged)?;
    if meaning == Some(PhotometricInterpretation::WhiteIsZero.to_u16()) {
        return Err(INVERTED.of_file());
    }
    let channels = match decoder.colortype().map_err(damaged)? {
        colour if !colour.bit_depth().is_multiple_of(8) => return Err(UNUSUAL.of_file()),
        ColorType::Gray(_) => 1,
        ColorType::GrayA(_) => 2,
        ColorType::RGB(_) => 3,
        ColorType::RGBA(_) => 4,
        _ => return Err(UNUSUAL.of_file()),
    };

    let (width, height) = decoder.dimensions().map_err(damaged)?;
    let size = [height as usize, width as usize];
    let layout = decoder.find_tag_unsigned(Tag::PlanarConfiguration).map_err(damaged)?;

    // Python's tifffile saves a stack of three or four frames as the planes of one colour page.
    if layout == Some(PlanarConfiguration::Planar.to_u16()) && channels > 1 {
        let planes = decoder.get_tag_unsigned(Tag::SamplesPerPixel).map_err(damaged)?;
        for plane in 0..planes {
            stack.expect(name, size)?;
            stack.push(read_plane(decoder, plane, size)?.into_iter());
        }
        return Ok(());
    }

    stack.expect(name, size)?;
    stack.push_pixels(&samples_of(decoder.read_image().map_err(damaged)?), channels)
}

/// One plane, chunk by chunk. The decoder's own way overruns its buffer, since it takes the padding off the lowest tiles
/// only in the first plane.
fn read_plane(
    decoder: &mut Decoder<impl Read + Seek>,
    plane: usize,
    [height, width]: [usize; 2],
) -> Result<Vec<f64>, Fault> {
    let (chunk_width, chunk_height) = decoder.chunk_dimensions();
    let (chunk_width, chunk_height) = (chunk_width as usize, chunk_height as usize);
    let across = width.div_ceil(chunk_width);
    let chunks = across * height.div_ceil(chunk_height);

    let mut counts = vec![0.0; height * width];
    for chunk in 0..chunks {
        let index = u32::try_from(plane * chunks + chunk).map_err(|_| UNUSUAL.of_file())?;
        let samples = samples_of(decoder.read_chunk(index).map_err(damaged)?);

        let (top, left) = (chunk / across * chunk_height, chunk % across * chunk_width);
        let lines = samples.chunks_exact(chunk_width.min(width - left));
        for (row, line) in counts.chunks_mut(width).skip(top).zip(lines) {
            row[left..][..line.len()].copy_from_slice(line);
        }
    }
    Ok(counts)
}

fn samples_of(decoded: DecodingResult) -> Vec<f64> {
    fn widened<T: Into<f64>>(samples: Vec<T>) -> Vec<f64> {
        samples.into_iter().map(T::into).collect()
    }

    match decoded {
        DecodingResult::U8(samples) => widened(samples),
        DecodingResult::U16(samples) => widened(samples),
        DecodingResult::U32(samples) => widened(samples),
        DecodingResult::I8(samples) => widened(samples),
        DecodingResult::I16(samples) => widened(samples),
        DecodingResult::I32(samples) => widened(samples),
        DecodingResult::F16(samples) => widened(samples),
        DecodingResult::F32(samples) => widened(samples),
        DecodingResult::F64(samples) => samples,
        DecodingResult::U64(samples) => samples.into_iter().map(|sample| sample as f64).collect(),
        DecodingResult::I64(samples) => samples.into_iter().map(|sample| sample as f64).collect(),
    }
}
