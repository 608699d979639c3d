//! The problems whose spectra are set beside their limits.

use sindex_lab::stats::Sample;
use sindex_lab::{LabError, Scale, Settings, Spectrum, SpectrumQuery};
use sindex_report::Datum;

use crate::error::FigureError;
use crate::paper::sources::context::Context;
use crate::paper::sources::kept::{Rows, Task};
use crate::plots::spectrum::SpectrumField;
use crate::reduce::points::with_error;

/// The paper's link.
pub(crate) const LINK: &str = "hard:8";
/// Closest together near the threshold.
pub(crate) const DELTAS: [f64; 10] = [0.5, 0.75, 1.0, 1.25, 1.5, 2.0, 3.0, 4.0, 6.0, 10.0];
pub(crate) const TRIALS: usize = 16;
/// Each trial has its own X, on which the edge of the bulk depends.
pub(crate) const BLOCK: usize = 1;
/// The residual sought, relative to the matrix's norm: far below the scatter between trials.
const TOLERANCE: f64 = 1e-5;

/// The d at which spectra are measured.
pub(crate) fn dimension(scale: Scale) -> usize {
    match scale {
        Scale::Quick => 128,
        Scale::Full => 4096,
        _ => 1024,
    }
}

/// A problem with the paper's link, in single precision.
pub(crate) fn problem(d: usize, delta: f64, trials: usize) -> Result<Settings, LabError> {
    Settings::new()
        .with("link", LINK)?
        .with("d", d)?
        .with("delta", delta)?
        .with("trials", trials)?
        .with("design", "stored")?
        .with("block", BLOCK)?
        .with("precision", "f32")
}

/// What is kept of each spectrum.
const KEPT: [SpectrumField; 3] = [SpectrumField::Lambda1, SpectrumField::Lambda2, SpectrumField::OverlapSq];
/// The typical seconds of a spectrum, over the entries of X. It only paces the progress bar.
const SECONDS_PER_ENTRY: f64 = 3e-8;

/// The top of A*'s spectrum, on both sides of the δ at which an eigenvalue leaves the bulk.
pub(crate) struct Transition {
    pub(crate) d: usize,
    /// The [`KEPT`] numbers of the trials at each of [`DELTAS`].
    spectra: Vec<Rows>,
}

impl Transition {
    pub(crate) fn tasks(scale: Scale) -> Vec<Task> {
        let d = dimension(scale);
        let task = |delta: f64| {
            let seconds = SECONDS_PER_ENTRY * delta * (d * d * TRIALS) as f64;
            Task::new(format!("spectra-{d}-{delta}-{TRIALS}"), seconds, move |control| {
                let request = SpectrumQuery::new().with_tolerance(TOLERANCE)?;
                let spectra = problem(d, delta, TRIALS)?.resolve()?.spectra(request, control)?;
                let row = |spectrum: &Spectrum| KEPT.iter().map_while(|field| field.of(spectrum)).collect();
                Ok(spectra.iter().map(row).collect())
            })
        };
        DELTAS.map(task).into()
    }

    pub(crate) fn measure(context: &Context) -> Result<Self, FigureError> {
        Ok(Self {
            d: dimension(context.scale()),
            spectra: context.rows(&Self::tasks(context.scale()))?,
        })
    }

    /// The mean of `field` against δ.
    pub(crate) fn means(&self, field: SpectrumField) -> Vec<Datum> {
        let mean = |(delta, trials): (f64, &Rows)| {
            let column = KEPT.iter().position(|&kept| kept == field)?;
            let values = trials.iter().filter_map(|row| row.get(column).copied());
            Some(with_error(delta, Sample::independent(values).mean()?))
        };
        DELTAS.into_iter().zip(&self.spectra).filter_map(mean).collect()
    }
}
