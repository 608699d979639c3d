//! What is known of the camera: its dark level and its bad pixels.

use sindex_io::Tensor;

use super::measurements::Measurements;
use super::shapes::{check_finite, real_entries, spelled, squeezed};
use crate::error::DataError;

impl Measurements {
    /// The same with the mean of these frames, which were taken without light, as each pixel's dark level. One frame
    /// will do, or one number for all pixels. Bad pixels must be given first, and may then be NaN.
    pub fn with_dark(mut self, dark: Tensor) -> Result<Self, DataError> {
        let (shape, frame) = (squeezed(dark.shape()), squeezed(&self.frame_shape));
        let pixels = self.frame_pixels();
        if !(shape.is_empty() || shape == frame || (shape[0] > 0 && shape[1..] == frame)) {
            return Err(self.mismatch("dark", &dark, "give one frame of that size, or a stack of them"));
        }

        let values = real_entries("dark", dark)?;
        let mean_at = |pixel: usize| {
            let readings = values[pixel % values.len()..].iter().step_by(pixels);
            readings.clone().sum::<f64>() / readings.len() as f64
        };
        let mut levels: Vec<f64> = (0..pixels).map(mean_at).collect();
        for &pixel in &self.bad_pixels {
            if !levels[pixel].is_finite() {
                levels[pixel] = 0.0;
            }
        }
        if let Some(pixel) = levels.iter().position(|level| !level.is_finite()) {
            let problem = format!(
                "is not finite in pixel {} (counting from 1); mark it in ⟦bad_pixels⟧",
                pixel + 1
            );
            return Err(DataError::setting("dark", problem));
        }

        self.dark = Some(levels);
        Ok(self)
    }

    /// The same without the pixels at which this frame is not 0. Their labels may be anything.
    pub fn with_bad_pixels(mut self, marks: Tensor) -> Result<Self, DataError> {
        if squeezed(marks.shape()) != squeezed(&self.frame_shape) {
            let remedy = "give one frame of that size, which is 0 at each good pixel";
            return Err(self.mismatch("bad_pixels", &marks, remedy));
        }
        check_finite("bad_pixels", &marks)?;
        let marks = real_entries("bad_pixels", marks)?;
        let bad: Vec<usize> = (0..marks.len()).filter(|&pixel| marks[pixel] != 0.0).collect();

        // A map of the good pixels is as usual as one of the bad. Behind a transmission matrix, most may be unwanted.
        let (count, pixels) = (bad.len(), marks.len());
        if count == pixels || (self.has_masks && 2 * count > pixels) {
            let problem = format!(
                "marks {count} of {pixels} pixels as bad; it must be 0 at each good pixel, so invert it, or use ⟦weights⟧"
            );
            return Err(DataError::setting("bad_pixels", problem));
        }
        if count > 0 {
            self.notes.push(format!("left out {count} bad pixels of {pixels}"));
        }
        self.leave_out_pixels(&bad);
        Ok(self)
    }

    /// Under masks their rows get the weight 0. Otherwise each is a list of labels, which becomes 0.
    pub(super) fn leave_out_pixels(&mut self, pixels: &[usize]) {
        let frame = self.frame_pixels();
        for &pixel in pixels {
            if self.has_masks {
                let weights = self.annotations.weights.get_or_insert_with(|| vec![1.0; self.n]);
                weights[pixel..]
                    .iter_mut()
                    .step_by(frame)
                    .for_each(|weight| *weight = 0.0);
            } else {
                self.labels[pixel].fill(0.0);
            }
        }
        self.bad_pixels.extend(pixels);
        self.bad_pixels.sort_unstable();
        self.bad_pixels.dedup();
    }

    fn mismatch(&self, key: &'static str, given: &Tensor, remedy: &str) -> DataError {
        let (given, frame) = (spelled(given.shape()), spelled(&self.frame_shape));
        DataError::setting(key, format!("is {given}, but a frame is {frame}; {remedy}"))
    }
}
