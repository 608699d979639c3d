//! The product with a mask, in vector instructions, which the compiler does not find for complex numbers.

use pulp::{Simd, WithSimd};

use crate::vector::Complex;

#[derive(Debug, Clone, Copy)]
pub(super) enum Direction {
    /// output = mask ⊙ input.
    Outward,
    /// output += conj(mask) ⊙ input.
    Inward,
}

/// Three slices of one length.
pub(super) struct Masking<'a> {
    pub(super) direction: Direction,
    pub(super) mask: &'a [Complex],
    pub(super) input: &'a [Complex],
    pub(super) output: &'a mut [Complex],
}

impl WithSimd for Masking<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (mask, mask_tail) = S::as_simd_c64s(self.mask);
        let (input, input_tail) = S::as_simd_c64s(self.input);
        let (output, output_tail) = S::as_mut_simd_c64s(self.output);
        let vectors = output.iter_mut().zip(mask.iter().zip(input));
        let tail = output_tail.iter_mut().zip(mask_tail.iter().zip(input_tail));

        match self.direction {
            Direction::Outward => {
                for (output, (&mask, &input)) in vectors {
                    *output = simd.mul_e_c64s(mask, input);
                }
                tail.for_each(|(output, (mask, input))| *output = mask * input);
            }
            Direction::Inward => {
                for (output, (&mask, &input)) in vectors {
                    *output = simd.conj_mul_add_e_c64s(mask, input, *output);
                }
                tail.for_each(|(output, (mask, input))| *output += mask.conj() * input);
            }
        }
    }
}
