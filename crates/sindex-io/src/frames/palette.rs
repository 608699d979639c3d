//! Pictures whose pixels are numbers in a table of colours.

use super::stack::Stack;
use crate::error::Fault;

/// A lookup table has at least so many colours, and no channel changes by more than this from one to the next.
const FEWEST_COLOURS: usize = 16;
const LARGEST_STEP: u8 = 32;

/// Red, green, blue and alpha.
pub(super) type Colour = [u8; 4];

/// Adds the expected frame. False colours only show the counts, which are the numbers. Any other palette holds them.
pub(super) fn push(numbers: &[f64], palette: &[Colour], stack: &mut Stack) -> Result<(), Fault> {
    if is_false_colour(palette) {
        stack.push(numbers.iter().copied());
        return Ok(());
    }

    let colours: Option<Vec<Colour>> = numbers
        .iter()
        .map(|&number| palette.get(number as usize).copied())
        .collect();
    let colours = colours.ok_or_else(|| Fault::damaged("picture", "a pixel has no colour in the palette"))?;
    let samples: Vec<f64> = colours.into_iter().flatten().map(f64::from).collect();
    stack.push_pixels(&samples, size_of::<Colour>())
}

/// Whether the colours run smoothly, as those of a lookup table do and those of a reduced photograph do not.
fn is_false_colour(palette: &[Colour]) -> bool {
    let is_grey = |&[red, green, blue, _]: &Colour| red == green && green == blue;
    let is_near = |pair: &[Colour]| {
        pair[0]
            .iter()
            .zip(pair[1])
            .all(|(one, next)| one.abs_diff(next) <= LARGEST_STEP)
    };
    palette.len() >= FEWEST_COLOURS && !palette.iter().all(is_grey) && palette.windows(2).all(is_near)
}
