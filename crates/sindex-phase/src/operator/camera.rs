//! Masks, and how their frames are taken.

use std::f64::consts::TAU;

use super::fourier::transpose;
use crate::vector::{Complex, zeros};

/// How the frames of masks are sampled: NumPy's `fft2(masks * theta, s=frame, norm="ortho")`, and then `fftshift` if
/// they are centred.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Camera {
    /// The height and the width of a frame. One that is larger than the masks is oversampled.
    pub frame: [usize; 2],
    /// Whether the frequency 0 is at the centre of a frame, and not at its first pixel.
    pub is_centred: bool,
}

impl Camera {
    pub(super) fn pixels(self) -> usize {
        self.frame[0] * self.frame[1]
    }

    /// The factor of each of `count` lines along an axis, whose tilt moves the frequency 0 to where the camera has it.
    pub(super) fn tilt(self, axis: usize, count: usize) -> Vec<Complex> {
        let size = self.frame[axis];
        let shift = if self.is_centred { size / 2 } else { 0 };
        let of_line = |line: usize| Complex::cis(TAU * (line * shift % size) as f64 / size as f64);
        (0..count).map(of_line).collect()
    }
}

/// A way in which masks are often saved otherwise than the light met them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum MaskChange {
    /// No intensity tells this from the inverse transform, or from frames that are turned by half a turn.
    Conjugate,
    Transpose,
    /// Left for right.
    Mirror,
    /// Top for bottom.
    Flip,
    /// Open for shut, in masks of 0 and one other value.
    Invert,
}

/// Masks of one size, row by row, with their camera.
pub(super) struct MaskStack {
    pub(super) height: usize,
    pub(super) width: usize,
    pub(super) entries: Vec<Complex>,
    pub(super) camera: Camera,
}

impl MaskStack {
    pub(super) fn pixels(&self) -> usize {
        self.height * self.width
    }

    /// The rows of X.
    pub(super) fn rows(&self) -> usize {
        self.entries.len() / self.pixels() * self.camera.pixels()
    }

    /// Pictures of a mask's size, each in the first corner of a frame.
    pub(super) fn padded<T: Copy + Default>(&self, pictures: &[T]) -> Vec<T> {
        let mut frames = vec![T::default(); pictures.len() / self.pixels() * self.camera.pixels()];
        for (picture, frame) in pictures
            .chunks(self.pixels())
            .zip(frames.chunks_mut(self.camera.pixels()))
        {
            for (line, slots) in picture.chunks(self.width).zip(frame.chunks_mut(self.camera.frame[1])) {
                slots[..self.width].copy_from_slice(line);
            }
        }
        frames
    }

    /// `None` if the change cannot be made, or leaves the masks as they are.
    pub(super) fn changed(&self, change: MaskChange) -> Option<Self> {
        let masks = self.entries.chunks(self.pixels());
        let entries = match change {
            MaskChange::Conjugate => self.entries.iter().map(Complex::conj).collect(),
            MaskChange::Transpose if self.height != self.width => return None,
            MaskChange::Transpose => {
                let mut entries = zeros(self.entries.len());
                for (mask, transposed) in masks.zip(entries.chunks_mut(self.pixels())) {
                    transpose(mask, self.width, transposed);
                }
                entries
            }
            // For a signal this is the conjugate again.
            MaskChange::Mirror if self.height == 1 => return None,
            MaskChange::Mirror => {
                let lines = self.entries.chunks(self.width);
                lines.flat_map(|line| line.iter().rev()).copied().collect()
            }
            MaskChange::Flip => masks
                .flat_map(|mask| mask.rchunks(self.width))
                .flatten()
                .copied()
                .collect(),
            MaskChange::Invert => self.inverted()?,
        };
        (entries != self.entries).then_some(Self { entries, ..*self })
    }

    fn inverted(&self) -> Option<Vec<Complex>> {
        let open = *self.entries.iter().find(|&&entry| entry != Complex::ZERO)?;
        let is_stencil = self
            .entries
            .iter()
            .all(|&entry| entry == open || entry == Complex::ZERO);
        (is_stencil && self.entries.contains(&Complex::ZERO))
            .then(|| self.entries.iter().map(|entry| open - entry).collect())
    }
}
