//! The problems whose spectra are set beside their limits.

use sindex_lab::{Control, LabError, Scale, Settings, Spectrum, SpectrumRequest};
use sindex_report::Datum;

use crate::plots::spectrum::SpectrumField;
use crate::reduce::points::datum;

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

/// The top of A*'s spectrum, on both sides of the δ at which an eigenvalue leaves the bulk.
pub(crate) struct Transition {
    pub(crate) d: usize,
    /// The trials at each of [`DELTAS`].
    spectra: Vec<Vec<Spectrum>>,
}

impl Transition {
    pub(crate) fn measure(scale: Scale, control: &Control) -> Result<Self, LabError> {
        let d = dimension(scale);
        let request = SpectrumRequest::new().with_tolerance(TOLERANCE)?;

        let mut spectra = Vec::new();
        for delta in DELTAS {
            let run = problem(d, delta, TRIALS)?.resolve()?;
            spectra.push(run.spectra(request, control)?);
        }
        Ok(Self { d, spectra })
    }

    /// The mean of `field` against δ.
    pub(crate) fn means(&self, field: SpectrumField) -> Vec<Datum> {
        let by_delta = DELTAS.into_iter().zip(&self.spectra);
        by_delta
            .filter_map(|(delta, trials)| Some(datum(delta, field.mean(trials, BLOCK)?)))
            .collect()
    }
}
