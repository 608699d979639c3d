//! Whether masks repeat on a θ's pixels.
//!
//! The size of a Fourier transform is the same after a shift, and after a reflection with conjugation. Masks prevent
//! both, unless at the moved pixels they are what they were, up to a phase for each mask and a factor for each pixel.

use crate::vector::{Complex, norm};

/// Numbers of size 1 agree within this, which allows for masks in single precision.
const SAME: f64 = 1e-5;

/// Whether some motion of the frame, other than none, may keep the labels of a θ with this `support`.
pub(super) fn can_move(masks: &[Complex], height: usize, support: &[bool]) -> bool {
    let (d, width) = (support.len(), support.len() / height);
    let pixels: Vec<usize> = (0..d).filter(|&pixel| support[pixel]).collect();
    let light_at = |pixel: usize| {
        let light: Vec<Complex> = masks[pixel..].iter().step_by(d).copied().collect();
        let length = norm(&light);
        light.iter().map(|entry| entry / length).collect::<Vec<Complex>>()
    };

    let keeps_labels = |shift: usize, is_reflected: bool| {
        let moved_light = |pixel: usize| {
            let moved =
                |place: usize, by: usize, size: usize| (by + if is_reflected { size - place } else { place }) % size;
            let light = light_at(
                moved(pixel / width, shift / width, height) * width + moved(pixel % width, shift % width, width),
            );
            light
                .into_iter()
                .map(|entry| if is_reflected { entry.conj() } else { entry })
                .collect::<Vec<Complex>>()
        };
        let mut pairs = pixels.iter().zip(pixels.iter().cycle().skip(1));
        pairs.all(|(&one, &next)| are_alike([light_at(one), light_at(next)], [moved_light(one), moved_light(next)]))
    };
    (0..d).any(|shift| (shift > 0 && keeps_labels(shift, false)) || keeps_labels(shift, true))
}

/// Whether two pixels are lit with the same sizes after a motion, and with the same differences of phase between them.
fn are_alike(before: [Vec<Complex>; 2], after: [Vec<Complex>; 2]) -> bool {
    let have_same_sizes = before[0]
        .iter()
        .zip(&after[0])
        .all(|(before, after)| (before.norm() - after.norm()).abs() < SAME);

    let between = |[one, next]: &[Vec<Complex>; 2], mask: usize| one[mask] * next[mask].conj();
    let around = |light: &[Vec<Complex>; 2], mask: usize| between(light, mask) * between(light, mask - 1).conj();
    let masks = before[0].len();
    // Each is a product of four entries, of about 1/√masks each.
    let tolerance = SAME / (masks * masks) as f64;
    have_same_sizes && (1..masks).all(|mask| (around(&before, mask) - around(&after, mask)).norm() < tolerance)
}
