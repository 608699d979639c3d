//! How the labels were recorded, which a prediction must repeat.

use serde::{Deserialize, Serialize};
use sindex_data::{Measurements, Sensors};
use sindex_io::Entries;
use sindex_phase::{Camera, PhaseError, Sensing};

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
