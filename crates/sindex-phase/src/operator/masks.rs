//! Masks followed by a unitary FFT. XᴴX is diagonal, with Σ|mask|² at each pixel, so whitening scales the masks.

use pulp::Arch;

use super::camera::MaskStack;
use super::design::{Design, Factors, Field, Frame, Gram, Kernel, RowMap, Structure, empty_places, reciprocal};
use super::fourier::{Lines, Scratch, transpose};
use super::masking::{Direction, Masking};
use crate::vector::{Complex, modulus, norm, quantile, zeros};

/// A θ is taken to be as bright in dim pixels as in others, up to this ratio of their light to the median. Beyond it,
/// their light is more likely a matter of units.
const WIDEST_ILLUMINATION: f64 = 8.0;

/// The masks of U. They and the coordinates are transposed, as the FFT takes a picture.
pub(super) struct Masks {
    height: usize,
    /// The height of a frame.
    padded_height: usize,
    /// With the factor that makes the FFT unitary, and the tilt that centres it.
    masks: Vec<Complex>,
    /// What each coordinate is multiplied by to give its pixel.
    to_theta: Vec<f64>,
    columns: Lines,
    rows: Lines,
}

impl Masks {
    /// U, with a factor for each mask and one for each pixel.
    fn new(stack: &MaskStack, mask_factors: &[f64], pixel_factors: &[f64]) -> Self {
        let MaskStack {
            height, width, camera, ..
        } = *stack;
        let to_theta = transposed(pixel_factors, width);
        let (down, across) = (camera.tilt(0, height), camera.tilt(1, width));

        let mut masks = zeros(stack.entries.len());
        let pairs = stack
            .entries
            .chunks(stack.pixels())
            .zip(masks.chunks_mut(stack.pixels()));
        for ((given, mask), factor) in pairs.zip(mask_factors) {
            transpose(given, width, mask);
            let unitary = factor / (camera.pixels() as f64).sqrt();
            let tilts = across
                .iter()
                .flat_map(|across| down.iter().map(move |down| across * down));
            for ((entry, of_pixel), tilt) in mask.iter_mut().zip(&to_theta).zip(tilts) {
                *entry = *entry * unitary * of_pixel * tilt;
            }
        }
        Self {
            height,
            padded_height: camera.frame[0],
            masks,
            to_theta,
            columns: Lines::new(width, camera.frame[0]),
            rows: Lines::new(camera.frame[0], camera.frame[1]),
        }
    }
}

fn transposed<T: Copy>(frame: &[T], width: usize) -> Vec<T> {
    let mut transposed = frame.to_vec();
    transpose(frame, width, &mut transposed);
    transposed
}

/// Xθ, with nothing scaled.
pub(super) fn apply(stack: &MaskStack, theta: &[Complex]) -> Vec<Complex> {
    let (of_masks, of_pixels) = (vec![1.0; stack.entries.len() / theta.len()], vec![1.0; theta.len()]);
    let mut z = zeros(stack.rows());
    Masks::new(stack, &of_masks, &of_pixels)
        .kernel()
        .forward(&transposed(theta, stack.width), &mut z);
    z
}

/// The pixels outside `support` count as unlit.
pub(super) fn prepare(stack: &MaskStack, support: &[bool], field: Field) -> Design<'static> {
    let (masks, d) = (&stack.entries, stack.pixels());
    let balance = pixel_balance(masks, support);
    let balanced_length = |mask: &[Complex]| {
        let balanced: Vec<Complex> = mask
            .iter()
            .zip(&balance)
            .map(|(entry, factor)| entry * factor)
            .collect();
        norm(&balanced)
    };
    let lengths: Vec<f64> = masks.chunks(d).map(balanced_length).collect();
    let mask_factors: Vec<f64> = lengths.iter().copied().map(reciprocal).collect();

    let mut illumination = vec![0.0; d];
    for (mask, factor) in masks.chunks(d).zip(&mask_factors) {
        for ((light, entry), &is_in) in illumination.iter_mut().zip(mask).zip(support) {
            *light += f64::from(is_in) * (entry * factor).norm_sqr();
        }
    }
    let column_lengths: Vec<f64> = illumination.iter().map(|light| light.sqrt()).collect();
    let pixel_factors: Vec<f64> = column_lengths.iter().copied().map(reciprocal).collect();
    let variances = transposed(&prior_variances(&illumination), stack.width);

    Design {
        factors: Box::new(Masks::new(stack, &mask_factors, &pixel_factors)),
        field,
        gains: lengths
            .iter()
            .flat_map(|&length| std::iter::repeat_n(length, stack.camera.pixels()))
            .collect(),
        is_measured: variances.iter().map(|&variance| variance > 0.0).collect(),
        column_lengths,
        gram: Gram::Identity { variances },
        unlit: empty_places(&illumination),
        has_twin: false,
        structure: Structure::Masks,
        frame: Some(frame_of(stack, &illumination)),
    }
}

fn frame_of(stack: &MaskStack, illumination: &[f64]) -> Frame {
    let lit_lines = |light: &[f64], length: usize| {
        let lit = light
            .chunks(length)
            .filter(|line| line.iter().any(|&light| light > 0.0));
        lit.count().max(1) as f64
    };
    let shape = stack.camera.frame;
    Frame {
        shape,
        speckle: [
            shape[0] as f64 / lit_lines(illumination, stack.width),
            shape[1] as f64 / lit_lines(&transposed(illumination, stack.width), stack.height),
        ],
    }
}

/// What brings each pixel's strongest light to 1, so that no pixel's unit decides how long a mask is.
fn pixel_balance(masks: &[Complex], support: &[bool]) -> Vec<f64> {
    let mut strongest = vec![0.0_f64; support.len()];
    for mask in masks.chunks(support.len()) {
        for (strongest, &entry) in strongest.iter_mut().zip(mask) {
            *strongest = strongest.max(modulus(entry));
        }
    }
    let factor = |(strongest, &is_in): (f64, &bool)| f64::from(is_in) * reciprocal(strongest);
    strongest.into_iter().zip(support).map(factor).collect()
}

/// Those of the coordinates, up to a factor.
fn prior_variances(illumination: &[f64]) -> Vec<f64> {
    let median = quantile(illumination.iter().copied().filter(|&light| light > 0.0).collect(), 0.5);
    let bounded = |&light: &f64| match light {
        0.0 => 0.0,
        _ => (light / median).clamp(WIDEST_ILLUMINATION.recip(), WIDEST_ILLUMINATION),
    };
    illumination.iter().map(bounded).collect()
}

impl Factors for Masks {
    fn kernel(&self) -> Box<dyn Kernel + '_> {
        Box::new(MasksKernel {
            masks: self,
            outward: zeros(self.columns.entries()),
            inward: zeros(self.rows.entries()),
        })
    }

    fn theta(&self, coordinates: &[Complex]) -> Vec<Complex> {
        let pixels: Vec<Complex> = coordinates
            .iter()
            .zip(&self.to_theta)
            .map(|(c, factor)| c * factor)
            .collect();
        transposed(&pixels, self.height)
    }

    fn coordinates(&self, theta: &[Complex]) -> Vec<Complex> {
        let pixels = transposed(theta, theta.len() / self.height);
        pixels
            .iter()
            .zip(&self.to_theta)
            .map(|(pixel, &factor)| pixel * reciprocal(factor))
            .collect()
    }
}

struct MasksKernel<'a> {
    masks: &'a Masks,
    /// The tiles of one frame between the two stages of the FFT, and of its inverse.
    outward: Vec<Complex>,
    inward: Vec<Complex>,
}

impl<'a> MasksKernel<'a> {
    fn each_mask(&self) -> std::slice::Chunks<'a, Complex> {
        self.masks.masks.chunks(self.masks.to_theta.len())
    }

    /// The first stage: the columns of mask ⊙ c, transformed, as `outward` tiles.
    fn start_frame(&mut self, mask: &[Complex], coordinates: &[Complex]) {
        let Masks {
            columns,
            height,
            padded_height,
            ..
        } = self.masks;
        columns.each_band(&mut self.outward, &|first, tiles, Scratch { band, transform }| {
            let band = &mut band[..tiles.len()];
            let first = first / padded_height * height;
            let given = mask[first..].chunks(*height).zip(coordinates[first..].chunks(*height));
            for (column, (mask, input)) in band.chunks_mut(*padded_height).zip(given) {
                let (output, padding) = column.split_at_mut(*height);
                Arch::new().dispatch(Masking {
                    direction: Direction::Outward,
                    mask,
                    input,
                    output,
                });
                padding.fill(Complex::ZERO);
            }
            columns.transform(band, transform);
            columns.lay_down(band, tiles);
            0.0
        });
    }

    /// The last stage: the columns of the `inward` tiles, transformed back, times the mask's conjugate.
    /// They replace `pulled` for the first mask, and are added to it for the others.
    fn add_frame(&self, index: usize, mask: &[Complex], pulled: &mut [Complex]) {
        let Masks {
            columns,
            rows,
            height,
            padded_height,
            ..
        } = self.masks;
        columns.each_band(pulled, &|first, pulled, Scratch { band, transform }| {
            let band = &mut band[..pulled.len() / height * padded_height];
            columns.gather(rows, &self.inward, first / height * padded_height, band);
            columns.transform_back(band, transform);
            if index == 0 {
                pulled.fill(Complex::ZERO);
            }
            let given = mask[first..].chunks(*height).zip(band.chunks(*padded_height));
            for (output, (mask, column)) in pulled.chunks_mut(*height).zip(given) {
                Arch::new().dispatch(Masking {
                    direction: Direction::Inward,
                    mask,
                    input: &column[..*height],
                    output,
                });
            }
            0.0
        });
    }
}

impl Kernel for MasksKernel<'_> {
    fn rows(&self) -> usize {
        self.each_mask().len() * self.inward.len()
    }

    fn forward(&mut self, coordinates: &[Complex], z: &mut [Complex]) {
        let Masks { columns, rows, .. } = self.masks;
        for (mask, frame) in self.each_mask().zip(z.chunks_mut(rows.entries())) {
            self.start_frame(mask, coordinates);
            rows.each_band(frame, &|first, band, scratch| {
                rows.gather(columns, &self.outward, first, band);
                rows.transform(band, &mut scratch.transform);
                0.0
            });
        }
    }

    fn adjoint(&mut self, z: &[Complex], pulled: &mut [Complex]) {
        let rows = &self.masks.rows;
        for (index, (mask, frame)) in self.each_mask().zip(z.chunks(rows.entries())).enumerate() {
            rows.each_band(&mut self.inward, &|first, tiles, Scratch { band, transform }| {
                let band = &mut band[..tiles.len()];
                band.copy_from_slice(&frame[first..][..tiles.len()]);
                rows.transform_back(band, transform);
                rows.lay_down(band, tiles);
                0.0
            });
            self.add_frame(index, mask, pulled);
        }
    }

    /// Each band of rows is mapped while it is in cache, and Uc is never stored.
    fn pass(&mut self, coordinates: &[Complex], map: RowMap, pulled: &mut [Complex]) -> f64 {
        let Masks { columns, rows, .. } = self.masks;

        let mut sum = 0.0;
        for (index, mask) in self.each_mask().enumerate() {
            self.start_frame(mask, coordinates);
            sum += rows.each_band(&mut self.inward, &|first, tiles, Scratch { band, transform }| {
                let band = &mut band[..tiles.len()];
                rows.gather(columns, &self.outward, first, band);
                rows.transform(band, transform);
                let sum = map(index * rows.entries() + first, band);
                rows.transform_back(band, transform);
                rows.lay_down(band, tiles);
                sum
            });
            self.add_frame(index, mask, pulled);
        }
        sum
    }
}
