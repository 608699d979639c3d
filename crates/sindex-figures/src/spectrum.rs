//! The picture of some spectra.

use rayon::prelude::*;
use sindex_lab::{LabError, MatrixKind, Run, Spectrum, SpectrumRequest, stats};
use sindex_report::{Axis, Color, Datum, Plot, Series};
use sindex_theory::LabelLaw;

use crate::overlay::spaced;
use crate::reduce::{datum, group_by};

const BINS: usize = 70;

/// The top of the spectrum along the run, or else the histogram of all eigenvalues; `None` if neither was asked for.
pub fn spectrum_plot(run: &Run, request: SpectrumRequest, spectra: &[Spectrum]) -> Result<Option<Plot>, LabError> {
    let settings = run.settings();
    let title = format!(
        "{}, {}, d = {}, δ = {:.3}",
        request.matrix().symbol(),
        settings.link,
        settings.d,
        settings.delta
    )
    .replace(".000", "");
    let eigenvalues: Vec<f64> = spectra
        .iter()
        .flat_map(|spectrum| &spectrum.eigenvalues)
        .copied()
        .collect();
    if spectra.iter().any(|spectrum| !spectrum.path.is_empty()) {
        return Ok(Some(along(&title, spectra)));
    } else if eigenvalues.is_empty() {
        return Ok(None);
    }
    let (low, high) = eigenvalues.iter().fold((f64::MAX, f64::MIN), |(low, high), &value| {
        (low.min(value), high.max(value))
    });
    let (width, mut heights) = ((high - low).max(1e-12) / BINS as f64, [0.0; BINS]);
    for value in &eigenvalues {
        heights[(((value - low) / width) as usize).min(BINS - 1)] += (width * eigenvalues.len() as f64).recip();
    }
    let bars = heights
        .iter()
        .enumerate()
        .map(|(bin, &height)| Datum::new(low + (bin as f64 + 0.5) * width, height));
    let mut plot = Plot::new(title, Axis::linear("eigenvalue"), Axis::linear("density"))
        .with(Series::bars(bars).labelled("measured"));
    let law = LabelLaw::new(run.link())
        .ok()
        .filter(|_| request.matrix() == MatrixKind::AStar && run.is_noiseless_model());
    if let Some((limit, law)) = law
        .and_then(|law| Some((law.bbp(settings.delta).ok()?, law)))
        .filter(|(limit, _)| limit.lambda_min.is_finite())
    {
        // Points crowd towards the lower edge, where the density is steep.
        let density = |t: f64| {
            let x = limit.lambda_min + (limit.lambda2 - limit.lambda_min) * t * t;
            Ok(Datum::new(x, law.density(settings.delta, x)?))
        };
        let curve = spaced(0.0, 1.0, 120)
            .into_par_iter()
            .map(density)
            .collect::<Result<Vec<_>, LabError>>()?;
        plot.add(Series::dashed(curve).labelled("d → ∞").colored(Color::Ink));
        plot.mark_x(limit.lambda1, "λ₁");
    }
    Ok(Some(plot))
}

fn along(title: &str, spectra: &[Spectrum]) -> Plot {
    type Quantity = (&'static str, fn(&Spectrum) -> Option<f64>);
    let quantities: [Quantity; 4] = [
        ("λ₁", |point| Some(point.lambda1)),
        ("λ₂", |point| point.lambda2),
        ("overlap² of v₁", |point| point.overlap_sq),
        ("overlap² of θ", |point| point.theta_overlap_sq),
    ];
    let steps = group_by(spectra.iter().flat_map(|spectrum| &spectrum.path), |point| point.step);
    let mut plot = Plot::new(title, Axis::linear("steps"), Axis::linear("eigenvalue, overlap²"));
    for (index, (name, field)) in quantities.into_iter().enumerate() {
        let mean = |(step, points): &(Option<u64>, Vec<&Spectrum>)| {
            Some(datum(
                (*step)? as f64,
                stats::mean(&points.iter().copied().filter_map(field).collect::<Vec<_>>())?,
            ))
        };
        plot.add(
            Series::curve(steps.iter().filter_map(mean))
                .labelled(name)
                .colored(Color::Category(index)),
        );
    }
    plot
}
