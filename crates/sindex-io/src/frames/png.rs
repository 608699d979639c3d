//! A PNG frame.

use std::io::Read;

use png::{BitDepth, ColorType, Decoder, Info, Transformations};

use super::palette::{self, Colour};
use super::stack::Stack;
use crate::error::Fault;
use crate::refusal::Refusal;

const ANIMATED: Refusal = Refusal::new(
    "an animated PNG",
    "save its frames in a folder, or as the pages of a TIFF",
);

fn damaged(detail: impl ToString) -> Fault {
    Fault::damaged("PNG", detail)
}

pub(super) fn read(name: &str, stream: impl Read, stack: &mut Stack) -> Result<(), Fault> {
    let mut decoder = Decoder::new(stream);
    let header = decoder.read_header_info().map_err(damaged)?;
    stack.expect(name, [header.height as usize, header.width as usize])?;

    // Expanding looks a palette up, and also stretches greys of fewer than 8 bits to 255, which is undone.
    let stretch = match header.color_type {
        ColorType::Grayscale if (header.bit_depth as u8) < 8 => u8::MAX / ((1 << header.bit_depth as u8) - 1),
        _ => 1,
    };
    // Only a palette of this size can be a lookup table, whose numbers are needed.
    let keeps_numbers = (header.color_type, header.bit_depth) == (ColorType::Indexed, BitDepth::Eight);
    if !keeps_numbers {
        decoder.set_transformations(Transformations::EXPAND);
    }
    let mut reader = decoder.read_info().map_err(damaged)?;
    if reader.info().is_animated() {
        return Err(ANIMATED.of_file());
    }

    let mut bytes = vec![0; reader.output_buffer_size()];
    let frame = reader.next_frame(&mut bytes).map_err(damaged)?;
    reader.finish().map_err(damaged)?;
    let samples: Vec<f64> = match frame.bit_depth {
        BitDepth::Sixteen => bytes
            .as_chunks()
            .0
            .iter()
            .map(|&pair| u16::from_be_bytes(pair).into())
            .collect(),
        _ => bytes.iter().map(|byte| (byte / stretch).into()).collect(),
    };
    match keeps_numbers {
        true => palette::push(&samples, &palette_of(reader.info()), stack),
        false => stack.push_pixels(&samples, frame.color_type.samples()),
    }
}

fn palette_of(info: &Info) -> Vec<Colour> {
    let alphas = info
        .trns
        .as_deref()
        .unwrap_or_default()
        .iter()
        .copied()
        .chain(std::iter::repeat(u8::MAX));
    let colours = info.palette.as_deref().unwrap_or_default().as_chunks().0.iter();
    colours
        .zip(alphas)
        .map(|(&[red, green, blue], alpha)| [red, green, blue, alpha])
        .collect()
}
