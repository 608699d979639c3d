//! How the labels were recorded, which a prediction must repeat.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sindex_data::{Measurements, Sensors};
use sindex_io::{Entries, Tensor};
use sindex_phase::{Camera, Complex, Detection, PhaseError, Sensing};

use crate::commands::error::CommandError;

/// The camera of a complex fit. Its fields are keys of the fit's JSON.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Recording {
    /// Whether X was masks and an FFT.
    #[serde(rename = "masks")]
    pub has_masks: bool,
    /// The shape of the labels of one mask, or of one row of X; empty for a single number.
    pub frame_shape: Vec<usize>,
    /// Whether the frames have the frequency 0 at their centre.
    pub centred: bool,
    /// What each pixel of a frame shows without light, row by row. Predictions include it.
    pub dark: Option<Vec<f64>>,
    /// The pixels that were left out, counting row by row from 1.
    pub bad_pixels: Vec<usize>,
}

impl Recording {
    pub(super) fn of(data: &Measurements, centred: bool) -> Self {
        Self {
            has_masks: data.has_masks,
            frame_shape: data.frame_shape.clone(),
            centred,
            dark: data.dark.clone(),
            bad_pixels: data.bad_pixels.iter().map(|pixel| pixel + 1).collect(),
        }
    }

    /// The X of these rows or masks, before this camera.
    pub fn sensing(&self, x: Sensors) -> Result<Sensing, PhaseError> {
        match x {
            Sensors::Matrix { n, d, entries } => match entries {
                Entries::Real(entries) => Sensing::real(n, d, entries),
                Entries::Complex(entries) => Sensing::complex(n, d, entries),
            },
            Sensors::Masks {
                count,
                height,
                width,
                entries,
            } => {
                let frame = match self.frame_shape[..] {
                    [height, width] => [height, width],
                    [length] => [1, length],
                    _ => [height, width],
                };
                let camera = Camera {
                    frame,
                    is_centred: self.centred,
                };
                Sensing::masks_with_camera(count, height, width, entries, camera)
            }
        }
    }

    /// What this camera would record for `rows` under each of the `fits`: a frame for each row, or for each mask.
    pub(in crate::commands) fn frames<'a>(
        &self,
        rows: &Sensing,
        fits: impl Iterator<Item = (&'a [Complex], Detection)>,
    ) -> Result<Tensor, CommandError> {
        let mut columns: Vec<Vec<f64>> = Vec::new();
        for (list, (theta, detection)) in fits.enumerate() {
            let label = |(row, z): (usize, &Complex)| detection.label_at(z.norm(), self.dark_at(list, row));
            columns.push(rows.apply(theta)?.iter().enumerate().map(label).collect());
        }
        let entries = (0..rows.n()).flat_map(|row| columns.iter().map(move |column| column[row]));

        let frames = rows.n() * columns.len() / self.frame_shape.iter().product::<usize>().max(1);
        let shape = [&[frames], &self.frame_shape[..]].concat();
        Tensor::new(shape, Entries::Real(entries.collect())).map_err(|fault| CommandError::option("predict", fault))
    }

    /// The dark level of a row, in the list of labels at this place.
    pub fn dark_at(&self, list: usize, row: usize) -> f64 {
        let Some(levels) = &self.dark else {
            return 0.0;
        };
        let pixel = if self.has_masks {
            row % levels.len().max(1)
        } else {
            list
        };
        levels.get(pixel).copied().unwrap_or(0.0)
    }
}

/// A list of labels, or for several `fits` a list for each row.
pub(in crate::commands) fn frames_as_json(frames: &Tensor, fits: usize) -> Value {
    match (frames.entries(), fits) {
        (Entries::Real(labels), 0 | 1) => json!(labels),
        (Entries::Real(labels), _) => labels.chunks(fits).collect(),
        _ => Value::Null,
    }
}
