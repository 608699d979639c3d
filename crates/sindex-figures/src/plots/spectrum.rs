//! The picture of some spectra.

use sindex_lab::stats::{Estimate, Sample};
use sindex_lab::{HessianLaw, LabError, MatrixKind, Run, Spectrum, SpectrumQuery};
use sindex_report::{Axis, Color, Datum, Plot, Series};
use sindex_theory::{LabelLaw, TheoryError};

use crate::reduce::group::group_by;
use crate::reduce::points::{Extent, spaced, with_error};
use crate::reduce::spectral::curve;

const BINS: usize = 70;
/// The width that the histogram is given when all eigenvalues are equal.
const NARROWEST_SPECTRUM: f64 = 1e-12;
/// The straight pieces of the limiting density.
const DENSITY_SEGMENTS: u32 = 120;

/// One number of a spectrum.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum SpectrumField {
    Lambda1,
    Lambda2,
    LeastEigenvalue,
    /// One of the lowest eigenvalues, by its place from 0.
    Lowest(usize),
    OverlapSq,
    LowestOverlapSq,
    ThetaOverlapSq,
}

impl SpectrumField {
    /// Its mean over spectra, of which `block` successive trials share an X.
    pub(crate) fn mean<'a>(self, spectra: impl IntoIterator<Item = &'a Spectrum>, block: usize) -> Option<Estimate> {
        let numbered = |spectrum: &Spectrum| Some((spectrum.trial / block, self.of(spectrum)?));
        let sample = Sample::in_blocks(spectra.into_iter().filter_map(numbered));
        match self {
            Self::Lambda1 | Self::Lambda2 | Self::LeastEigenvalue | Self::Lowest(_) => sample.mean(),
            Self::OverlapSq | Self::LowestOverlapSq | Self::ThetaOverlapSq => sample.fractions().mean(),
        }
    }

    pub(crate) fn of(self, spectrum: &Spectrum) -> Option<f64> {
        match self {
            Self::Lambda1 => Some(spectrum.lambda1),
            Self::Lambda2 => spectrum.lambda2,
            Self::LeastEigenvalue => spectrum.eigenvalues.last().copied(),
            Self::Lowest(place) => spectrum.lowest.get(place).map(|pair| pair.value),
            Self::LowestOverlapSq => spectrum.lowest.first()?.overlap_sq,
            Self::OverlapSq => spectrum.overlap_sq,
            Self::ThetaOverlapSq => spectrum.theta_overlap_sq,
        }
    }
}

/// What is drawn along a run, by name.
type Followed = [(&'static str, SpectrumField); 4];

/// A Hessian's lowest eigenvector is the way out of a saddle.
const LOW_END: Followed = [
    ("lowest eigenvalue", SpectrumField::Lowest(0)),
    ("second lowest", SpectrumField::Lowest(1)),
    ("overlap² of the lowest vector", SpectrumField::LowestOverlapSq),
    ("overlap² of θ", SpectrumField::ThetaOverlapSq),
];
const HIGH_END: Followed = [
    ("λ₁", SpectrumField::Lambda1),
    ("λ₂", SpectrumField::Lambda2),
    ("overlap² of v₁", SpectrumField::OverlapSq),
    ("overlap² of θ", SpectrumField::ThetaOverlapSq),
];

/// One end of the spectrum along the run, or else the histogram of all eigenvalues; `None` if neither was asked for.
pub fn spectrum_plot(run: &Run, request: SpectrumQuery, spectra: &[Spectrum]) -> Result<Option<Plot>, LabError> {
    let title = title(run, request.matrix());
    if spectra.iter().any(|spectrum| !spectrum.path.is_empty()) {
        let has_lowest = spectra.iter().any(|spectrum| !spectrum.lowest.is_empty());
        let followed = if request.matrix() == MatrixKind::Hessian && has_lowest {
            LOW_END
        } else {
            HIGH_END
        };
        return Ok(Some(along_the_run(&title, followed, spectra, run.trials_per_draw())));
    }

    let eigenvalues = spectra.iter().flat_map(|spectrum| &spectrum.eigenvalues);
    let eigenvalues: Vec<f64> = eigenvalues.copied().collect();
    if eigenvalues.is_empty() {
        return Ok(None);
    }

    let mut plot = Plot::new(title, Axis::linear("eigenvalue"), Axis::linear("density"));
    plot.add(Series::bars(histogram(&eigenvalues)).labelled("measured"));
    if request.matrix() == MatrixKind::AStar && run.is_noiseless_model() {
        add_limit(&mut plot, run)?;
    }
    if let Some(law) = spectra.first().and_then(|spectrum| spectrum.law.as_ref()) {
        add_hessian_law(&mut plot, law, Extent::of(eigenvalues).high)?;
    }
    Ok(Some(plot))
}

fn title(run: &Run, matrix: MatrixKind) -> String {
    let settings = run.settings();
    let title = format!(
        "{}, {}, d = {}, δ = {:.3}",
        matrix.symbol(),
        settings.link,
        settings.d,
        settings.delta
    );
    // A whole δ needs no decimals.
    title.replace(".000", "")
}

/// The mean over trials of what is `followed`, against the step. It ends with the first trial that does, since those
/// that go on are no fair sample.
fn along_the_run(title: &str, followed: Followed, spectra: &[Spectrum], block: usize) -> Plot {
    let points = spectra.iter().flat_map(|spectrum| &spectrum.path);
    let mut by_step = group_by(points, |point| point.step);
    by_step.retain(|(_, points)| points.len() == spectra.len());

    let mut plot = Plot::new(title, Axis::linear("steps"), Axis::linear("eigenvalue, overlap²"));
    for (index, (name, field)) in followed.into_iter().enumerate() {
        let means = by_step.iter().filter_map(|(step, points)| {
            let mean = field.mean(points.iter().copied(), block)?;
            Some(with_error((*step)? as f64, mean))
        });
        let means: Vec<Datum> = means.collect();
        if !means.is_empty() {
            plot.add(Series::curve(means).labelled(name).colored(Color::Category(index)));
        }
    }
    plot
}

/// The centres and heights of bins whose areas sum to 1.
fn histogram(values: &[f64]) -> Vec<Datum> {
    let Extent { low, high } = Extent::of(values.iter().copied());
    let width = (high - low).max(NARROWEST_SPECTRUM) / BINS as f64;
    let height_of_one = (width * values.len() as f64).recip();

    let mut heights = [0.0; BINS];
    for value in values {
        let bin = ((value - low) / width) as usize;
        heights[bin.min(BINS - 1)] += height_of_one;
    }

    let centre = |bin: usize| low + (bin as f64 + 0.5) * width;
    (0..BINS).map(|bin| Datum::new(centre(bin), heights[bin])).collect()
}

/// Adds the limit of a Hessian's bulk, up to the `largest` eigenvalue that was found.
fn add_hessian_law(plot: &mut Plot, law: &HessianLaw, largest: f64) -> Result<(), TheoryError> {
    let density = curve(&crowded_at_low_end(law.edge(), largest), |eigenvalue| {
        law.density(eigenvalue)
    })?;
    plot.add(Series::dashed(density).labelled("d → ∞").colored(Color::Ink));
    plot.mark_x(law.edge(), "edge");
    Ok(())
}

/// A density is steep at its lower edge.
fn crowded_at_low_end(low: f64, high: f64) -> Vec<f64> {
    let shares = spaced(0.0, 1.0, DENSITY_SEGMENTS);
    shares
        .into_iter()
        .map(|share| low + (high - low) * share * share)
        .collect()
}

/// Adds the limits of A*'s bulk and top eigenvalue, if theory has them for the run's link.
fn add_limit(plot: &mut Plot, run: &Run) -> Result<(), TheoryError> {
    let delta = run.settings().delta;
    let Ok(law) = LabelLaw::new(run.link()) else {
        return Ok(());
    };
    let Some(limit) = law.bbp(delta).ok().filter(|limit| limit.lambda_min.is_finite()) else {
        return Ok(());
    };

    let eigenvalues = crowded_at_low_end(limit.lambda_min, limit.lambda2);
    let density = curve(&eigenvalues, law.density_curve(delta)?)?;

    plot.add(Series::dashed(density).labelled("d → ∞").colored(Color::Ink));
    plot.mark_x(limit.lambda1, "λ₁");
    Ok(())
}
