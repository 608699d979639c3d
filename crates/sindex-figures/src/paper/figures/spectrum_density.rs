//! The histogram of A*'s eigenvalues, under its limiting density.

use sindex_lab::{Spectrum, SpectrumQuery};
use sindex_theory::{Bbp, LabelLaw};

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::sources::context::Context;
use crate::paper::sources::spectra::{BLOCK, LINK, dimension, problem};
use crate::plots::spectrum::{SpectrumField, spectrum_plot};
use crate::reduce::words::bracketed;

pub(crate) const FIGURE: Figure = Figure::new("spectrum-density", draw);

/// Far enough above the threshold for λ₁ to stand clear of the bulk.
const DELTA: f64 = 4.0;
/// Each trial gives d eigenvalues, so a few fill the histogram.
const TRIALS: usize = 4;

fn draw(context: &Context) -> Result<Panel, FigureError> {
    let d = dimension(context.scale());
    let run = problem(d, DELTA, TRIALS)?.resolve()?;
    let request = SpectrumQuery::new().with_all(true);
    let spectra = run.spectra(request, context.control)?;
    let limit = LabelLaw::new(run.link())?.bbp(DELTA)?;

    Ok(Panel {
        title: "The spectrum of A*, under its limiting density".into(),
        plot: spectrum_plot(&run, request, &spectra)?,
        settings: format!("Link {LINK}, δ = {DELTA}, d = {d}; the eigenvalues of {TRIALS} trials."),
        paper: "Appendix C: one eigenvalue leaves a bulk whose upper edge is 2ψ(λ̄).".into(),
        measured: compare(&spectra, &limit),
        ..Panel::default()
    })
}

/// A sentence that sets the extreme eigenvalues beside their limits.
fn compare(spectra: &[Spectrum], limit: &Bbp) -> String {
    let mean = |field: SpectrumField| field.mean(spectra, BLOCK).map(bracketed).unwrap_or_default();
    let first = mean(SpectrumField::Lambda1);
    let second = mean(SpectrumField::Lambda2);
    let least = mean(SpectrumField::LeastEigenvalue);
    format!(
        "λ₁ is {first} against the limit {:.3}, λ₂ is {second} against {:.3}, and the least eigenvalue is {least} \
         against {:.3}.",
        limit.lambda1, limit.lambda2, limit.lambda_min,
    )
}
