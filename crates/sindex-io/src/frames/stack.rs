//! Frames of one size, gathered within a limit of memory.

use crate::error::{Fault, excerpt};
use crate::memory::tensor::{Entries, Tensor};
use crate::refusal::Refusal;

const COLOUR: Refusal = Refusal::new(
    "a colour picture, whose channels differ",
    "save the channel that holds the counts as a grey picture",
);
const TRANSPARENT: Refusal = Refusal::new("a picture with transparent pixels", "save it without its alpha channel");

/// A decoder's own copy of a frame, with up to four channels, is held beside the stack.
const MOST_CHANNELS: u128 = 4;

pub(super) struct Stack {
    memory: u64,
    /// The name and the size of the first frame.
    first: Option<(String, [usize; 2])>,
    frames: usize,
    counts: Vec<f64>,
}

impl Stack {
    pub(super) fn new(memory: u64) -> Self {
        Self {
            memory,
            first: None,
            frames: 0,
            counts: Vec::new(),
        }
    }

    pub(super) fn memory(&self) -> usize {
        usize::try_from(self.memory).unwrap_or(usize::MAX)
    }

    /// Makes room for a frame of this height and width, before it is decoded.
    pub(super) fn expect(&mut self, name: &str, size: [usize; 2]) -> Result<(), Fault> {
        let frame = (excerpt(name), size);
        let first = &*self.first.get_or_insert_with(|| frame.clone());
        if first.1 != size {
            let [first, other] = [first, &frame].map(|(name, [height, width])| format!("{name} is {height} × {width}"));
            return Err(Fault::FrameSizes { first, other });
        }

        let pixels = size[0] as u128 * size[1] as u128;
        let needed = (self.counts.len() as u128 + (1 + MOST_CHANNELS) * pixels) * size_of::<f64>() as u128;
        if needed > self.memory.into() {
            return Err(Fault::TooLarge {
                name: frame.0,
                needed,
                available: self.memory,
            });
        }
        Ok(())
    }

    /// Adds the expected frame, with one sample for each pixel.
    pub(super) fn push(&mut self, counts: impl Iterator<Item = f64>) {
        self.counts.extend(counts);
        self.frames += 1;
    }

    /// The same from pixels of one to four `channels`: grey or equal colours, and then perhaps an even alpha.
    pub(super) fn push_pixels(&mut self, samples: &[f64], channels: usize) -> Result<(), Fault> {
        let has_alpha = channels.is_multiple_of(2);
        let colours = channels - usize::from(has_alpha);
        let pixels = samples.chunks_exact(channels);

        if pixels
            .clone()
            .any(|pixel| pixel[1..colours].iter().any(|&colour| colour != pixel[0]))
        {
            return Err(COLOUR.of_file());
        }
        if has_alpha && pixels.clone().any(|pixel| pixel[colours] != samples[colours]) {
            return Err(TRANSPARENT.of_file());
        }
        self.push(pixels.map(|pixel| pixel[0]));
        Ok(())
    }

    pub(super) fn into_tensor(self) -> Result<Tensor, Fault> {
        let [height, width] = self.first.map_or([0; 2], |(_, size)| size);
        Tensor::new(vec![self.frames, height, width], Entries::Real(self.counts))
    }
}
