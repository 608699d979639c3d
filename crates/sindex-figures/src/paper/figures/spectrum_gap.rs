//! The gap of A(θ) along a run of spherical descent.

use sindex_lab::SpectrumQuery;

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::sources::context::Context;
use crate::paper::sources::spectra::{dimension, problem};
use crate::plots::spectrum::spectrum_plot;
use crate::reduce::points::Extent;

pub(crate) const FIGURE: Figure = Figure::new("spectrum-gap", draw);

/// Theorem B.3 is about the smooth link.
const LINK: &str = "smooth:8";
const DELTA: f64 = 10.0;
const TRIALS: usize = 8;
/// Enough for a trial to escape and settle at this δ.
const STEPS: u64 = 60;
const STEPS_BETWEEN_SPECTRA: u64 = 2;
/// The residual sought, relative to the matrix's norm. The gap is quoted to two decimals.
const TOLERANCE: f64 = 1e-4;

fn draw(context: &Context) -> Result<Panel, FigureError> {
    // A trial costs many spectra here, so d is half that of the other figures.
    let d = dimension(context.scale()) / 2;
    let run = problem(d, DELTA, TRIALS)?
        .with("link", LINK)?
        .with("loss", "correlation")?
        .with("steps", STEPS)?
        .with("stop", "never")?
        .resolve()?;
    let request = SpectrumQuery::new()
        .with_along(STEPS_BETWEEN_SPECTRA)
        .with_tolerance(TOLERANCE)?;
    let spectra = run.spectra(request, context.control)?;

    let points = spectra.iter().flat_map(|spectrum| &spectrum.path);
    let Extent { low, high } = Extent::of(points.filter_map(|point| point.gap));
    Ok(Panel {
        title: "The gap of A(θ) along a run".into(),
        plot: spectrum_plot(&run, request, &spectra)?,
        settings: format!("Link {LINK}, correlation loss, sphere, η = 0.1, δ = {DELTA}, d = {d}; {TRIALS} trials."),
        paper: "Theorem B.3: for δ ≥ CM⁴, every A(θ) has a gap and a top eigenvector near θ*.".into(),
        measured: format!("Over every trial and every second step, λ₁ − λ₂ lies between {low:.2} and {high:.2}."),
        ..Panel::default()
    })
}
