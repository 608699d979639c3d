//! The JSON of a complex fit as a model.

use std::path::Path;

use serde::Deserialize;
use sindex_data::{Measurements, ReadOptions};
use sindex_io::Tensor;
use sindex_phase::{Complex, Detection};

use super::model::Saved;
use crate::commands::error::CommandError;
use crate::commands::fit::Recording;

/// The keys that a prediction needs, besides the camera's.
#[derive(Deserialize)]
struct Stored {
    theta: Parts,
    theta_imag: Option<Parts>,
    shape: Vec<usize>,
    columns: Option<Vec<String>>,
    /// A single fit has these keys at the top.
    fits: Option<Vec<Labels>>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Parts {
    One(Vec<f64>),
    Several(Vec<Vec<f64>>),
}

impl Parts {
    fn in_turn(self) -> Vec<f64> {
        match self {
            Self::One(parts) => parts,
            Self::Several(lists) => lists.concat(),
        }
    }
}

#[derive(Deserialize)]
struct Labels {
    link: String,
    offset: Option<f64>,
    ceiling: Option<f64>,
}

pub(super) struct ComplexModel {
    /// Those of every θ in turn.
    entries: Vec<Complex>,
    pub(super) detections: Vec<Detection>,
    recording: Recording,
    rows: Measurements,
}

impl ComplexModel {
    pub(super) fn of(saved: &Saved) -> Result<Self, CommandError> {
        let unreadable = |cause| saved.is_no_fit(cause);
        let stored = Stored::deserialize(&saved.json).map_err(unreadable)?;
        let mut recording = Recording::deserialize(&saved.json).map_err(unreadable)?;
        let (frame, of_theta) = match stored.fits {
            Some(_) => stored.shape.split_at(stored.shape.len().saturating_sub(1)),
            None if recording.has_masks => (&stored.shape[..], &stored.shape[..]),
            None => (&[][..], &stored.shape[..]),
        };
        // The fits of release 0.1.0 do not say it.
        if recording.frame_shape.is_empty() {
            recording.frame_shape = frame.to_vec();
        }
        let fits = match stored.fits {
            Some(fits) => fits,
            None => vec![Labels::deserialize(&saved.json).map_err(unreadable)?],
        };

        let real = stored.theta.in_turn();
        let imaginary = stored.theta_imag.map_or_else(|| vec![0.0; real.len()], Parts::in_turn);
        let size = of_theta
            .iter()
            .try_fold(fits.len(), |size, &side| size.checked_mul(side));
        if real.is_empty() || size != Some(real.len()) || imaginary.len() != real.len() {
            return Err(saved.is_no_fit("its `shape` is not that of its `theta`"));
        }

        let rows = Measurements::of_saved_fit(of_theta.to_vec(), recording.has_masks);
        let detection = |fit: &Labels| Detection::of_saved(&fit.link, fit.offset, fit.ceiling);
        Ok(Self {
            entries: real
                .into_iter()
                .zip(imaginary)
                .map(|(re, im)| Complex::new(re, im))
                .collect(),
            detections: fits.iter().map(detection).collect::<Result<_, _>>()?,
            rows: stored.columns.into_iter().try_fold(rows, Measurements::with_columns)?,
            recording,
        })
    }

    /// What the camera would record for the rows or the masks of a file.
    pub(super) fn frames(&self, file: &Path, options: &ReadOptions) -> Result<Tensor, CommandError> {
        let x = self.recording.sensing(self.rows.read_new_rows(file, options)?)?;
        let fits = self.entries.chunks(self.rows.d).zip(self.detections.iter().copied());
        self.recording.frames(&x, fits)
    }
}
