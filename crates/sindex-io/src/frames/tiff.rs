//! The pages of a TIFF, as frames.

use std::io::{Read, Seek, SeekFrom};

use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::{ByteOrder, CompressionMethod, PhotometricInterpretation, PlanarConfiguration, Tag};
use tiff::{ColorType, TiffError};

use super::imagej::ImageJ;
use super::palette::{self, Colour};
use super::stack::Stack;
use super::view::View;
use crate::error::{Fault, excerpt};
use crate::refusal::Refusal;

/// The bit of a page's `NewSubfileType` that marks a thumbnail.
const THUMBNAIL: u32 = 1;
/// The `FillOrder` in which a byte's first pixel is its highest bit.
const HIGHEST_BIT_FIRST: u16 = 1;
/// The version in the header of a BigTIFF.
const BIG_TIFF: u16 = 43;

const SAVE_PLAIN: &str = "save it as grey counts of 1, 8 or 16 bits, uncompressed or with LZW or Deflate";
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

type Pages<R> = Decoder<View<R>>;

/// The program that wrote a file, where that decides what its numbers mean.
#[derive(Debug, Clone, Copy)]
enum Writer {
    /// Its lookup tables, inverted ones too, only show the counts.
    ImageJ(ImageJ),
    /// Python's tifffile stores true as 1, and says that 0 is white.
    Tifffile,
    Other,
}

/// How the numbers of a page become counts.
enum Meaning {
    Stored,
    /// Of one bit, with 0 for white, which is the light.
    Inverted,
    Palette(Vec<Colour>),
}

pub(super) fn read(name: &str, stream: impl Read + Seek, stack: &mut Stack) -> Result<(), Fault> {
    // The stack bounds the memory of a page, before it is decoded.
    let mut limits = Limits::default();
    limits.decoding_buffer_size = limits.decoding_buffer_size.max(stack.memory());
    limits.intermediate_buffer_size = limits.intermediate_buffer_size.max(stack.memory());
    let decoder = &mut Decoder::new(View::new(stream)).map_err(damaged)?.with_limits(limits);
    let writer = writer_of(decoder);

    for page in 0.. {
        let kind: Option<u32> = decoder.find_tag_unsigned(Tag::NewSubfileType).map_err(damaged)?;
        if kind.unwrap_or(0) & THUMBNAIL == 0 {
            let meaning = meaning_of(decoder, page, writer)?;
            read_page(
                &format!("page {} of {name}", page + 1),
                decoder,
                &meaning,
                writer,
                stack,
            )?;
        }
        if !decoder.more_images() {
            return match (page, writer) {
                (0, Writer::ImageJ(imagej)) => read_following_frames(name, decoder, imagej, stack),
                _ => Ok(()),
            };
        }
        decoder.next_image().map_err(damaged)?;
    }
    Ok(())
}

fn writer_of(decoder: &mut Pages<impl Read + Seek>) -> Writer {
    let mut text = |tag: Tag| decoder.get_tag_ascii_string(tag).unwrap_or_default();
    match ImageJ::of(&text(Tag::ImageDescription)) {
        Some(imagej) => Writer::ImageJ(imagej),
        None if text(Tag::Software).starts_with("tifffile") => Writer::Tifffile,
        None => Writer::Other,
    }
}

/// Also makes the decoder hand over the numbers of this page as they are stored.
fn meaning_of(decoder: &mut Pages<impl Read + Seek>, page: usize, writer: Writer) -> Result<Meaning, Fault> {
    let shown = decoder
        .find_tag_unsigned(Tag::PhotometricInterpretation)
        .map_err(damaged)?;
    let is_inverted = match shown.and_then(PhotometricInterpretation::from_u16) {
        Some(PhotometricInterpretation::WhiteIsZero) => true,
        Some(PhotometricInterpretation::RGBPalette) => false,
        _ => return Ok(Meaning::Stored),
    };
    show_as_grey(decoder, page)?;

    let bits = decoder.colortype().map_err(damaged)?.bit_depth();
    match (writer, is_inverted, bits) {
        (Writer::ImageJ(_), ..) | (Writer::Tifffile, true, 1) | (_, false, 9..) => Ok(Meaning::Stored),
        (_, true, 1) => Ok(Meaning::Inverted),
        (_, true, _) => Err(INVERTED.of_file()),
        (_, false, _) => {
            // All reds come first, in 16 bits.
            let map = decoder.get_tag_u16_vec(Tag::ColorMap).map_err(damaged)?;
            let count = map.len() / 3;
            let channel = |channel: usize, number: usize| map[channel * count + number].to_be_bytes()[0];
            let colour = |number: usize| [channel(0, number), channel(1, number), channel(2, number), u8::MAX];
            Ok(Meaning::Palette((0..count).map(colour).collect()))
        }
    }
}

/// Reads the page's tags again, as if they said that 0 is black.
fn show_as_grey(decoder: &mut Pages<impl Read + Seek>, page: usize) -> Result<(), Fault> {
    let first = decoder.ifd_pointer().ok_or_else(|| UNUSUAL.of_file())?.0;
    let mut short_at = |place: u64| {
        decoder.goto_offset_u64(place)?;
        decoder.read_short()
    };
    // The bytes of the count of the tags, of each tag, and of a tag before its value.
    let (count, each, before_value) = if short_at(2)? == BIG_TIFF {
        (8, 20, 12)
    } else {
        (2, 12, 8)
    };
    let mut entry = first + count;
    while short_at(entry)? != Tag::PhotometricInterpretation.to_u16() {
        entry += each;
    }

    let grey = PhotometricInterpretation::BlackIsZero.to_u16();
    let bytes = match decoder.byte_order() {
        ByteOrder::LittleEndian => grey.to_le_bytes(),
        ByteOrder::BigEndian => grey.to_be_bytes(),
    };
    decoder.inner().patch = Some((entry + before_value, bytes));
    decoder.seek_to_image(page).map_err(damaged)?;
    match decoder
        .find_tag_unsigned(Tag::PhotometricInterpretation)
        .map_err(damaged)?
        == Some(grey)
    {
        true => Ok(()),
        false => Err(UNUSUAL.of_file()),
    }
}

/// The frames that follow the pixels of ImageJ's only page.
fn read_following_frames(
    name: &str,
    decoder: &mut Pages<impl Read + Seek>,
    imagej: ImageJ,
    stack: &mut Stack,
) -> Result<(), Fault> {
    let compression = decoder.find_tag_unsigned(Tag::Compression).map_err(damaged)?;
    let starts: Option<Vec<u64>> = decoder.find_tag_unsigned_vec(Tag::StripOffsets).map_err(damaged)?;
    let is_plain = compression.is_none_or(|method: u16| method == CompressionMethod::None.to_u16());
    let Some(&start) = starts.iter().flatten().next().filter(|_| is_plain) else {
        return Ok(());
    };

    // Another program may have saved one frame of a stack, with the description of the whole.
    let bytes = decoder.image_buffer_layout().map_err(damaged)?.complete_len as u64;
    let held = decoder.inner().seek(SeekFrom::End(0))?.saturating_sub(start) / bytes.max(1);
    if held < 2 {
        return Ok(());
    }
    if held < imagej.frames {
        return Err(Fault::damaged(
            "TIFF",
            format!("it holds {held} of its {} frames", imagej.frames),
        ));
    }

    for frame in 1..imagej.frames {
        decoder.inner().shift = frame * bytes;
        let name = &format!("frame {} of {name}", frame + 1);
        read_page(name, decoder, &Meaning::Stored, Writer::ImageJ(imagej), stack)?;
    }
    Ok(())
}

fn read_page(
    name: &str,
    decoder: &mut Pages<impl Read + Seek>,
    meaning: &Meaning,
    writer: Writer,
    stack: &mut Stack,
) -> Result<(), Fault> {
    let colour = decoder.colortype().map_err(damaged)?;
    let bit_order = decoder.find_tag_unsigned(Tag::FillOrder).map_err(damaged)?;
    let channels = match colour {
        _ if bit_order.unwrap_or(HIGHEST_BIT_FIRST) != HIGHEST_BIT_FIRST => return Err(UNUSUAL.of_file()),
        ColorType::Gray(1 | 2 | 4) => 1,
        _ if !colour.bit_depth().is_multiple_of(8) => return Err(UNUSUAL.of_file()),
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
    let mut samples = match (decoder.read_image().map_err(damaged)?, colour.bit_depth()) {
        (DecodingResult::U8(bytes), bits @ ..8) => unpacked(&bytes, bits.into(), size[1]),
        (_, ..8) => return Err(UNUSUAL.of_file()),
        (decoded, _) => samples_of(decoded),
    };
    match (meaning, writer) {
        (Meaning::Palette(colours), _) => return palette::push(&samples, colours, stack),
        (Meaning::Inverted, _) => samples.iter_mut().for_each(|bit| *bit = 1.0 - *bit),
        (_, Writer::ImageJ(imagej)) => samples.iter_mut().for_each(|count| *count -= imagej.shift),
        _ => {}
    }
    stack.push_pixels(&samples, channels)
}

/// Pixels of fewer than 8 `bits`. Each line starts with a new byte.
fn unpacked(bytes: &[u8], bits: usize, width: usize) -> Vec<f64> {
    let pixel = |line: &[u8], column: usize| {
        let first_bit = column * bits;
        f64::from(line[first_bit / 8] << (first_bit % 8) >> (8 - bits))
    };
    let lines = bytes.chunks_exact((width * bits).div_ceil(8).max(1));
    lines
        .flat_map(|line| (0..width).map(move |column| pixel(line, column)))
        .collect()
}

/// One plane, chunk by chunk. The decoder's own way overruns its buffer, since it takes the padding off the lowest tiles
/// only in the first plane.
fn read_plane(
    decoder: &mut Pages<impl Read + Seek>,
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
