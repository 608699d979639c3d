//! Figures that set the spectra and thresholds beside their theory.

use sindex_lab::{LabError, Scale, Settings, Spectrum, SpectrumRequest, stats};
use sindex_links::{Hard, Link, LinkError, Smooth};
use sindex_report::{Axis, Color, Datum, Plot, Series, significant};
use sindex_theory::{Bbp, LabelLaw, LabelPosterior, best_truncation};

use crate::overlay::{link_of, spaced, spectral_curve};
use crate::panel::Panel;
use crate::reduce::{bracketed, datum, largest_gap};
use crate::reproduction::Context;
use crate::spectrum::spectrum_plot;
use crate::{FigureError, figure1};

const DELTAS: [f64; 10] = [0.5, 0.75, 1.0, 1.25, 1.5, 2.0, 3.0, 4.0, 6.0, 10.0];

fn dimension(context: &Context) -> usize {
    match context.scale() {
        Scale::Quick => 128,
        Scale::Full => 4096,
        _ => 1024,
    }
}

fn problem(d: usize, delta: f64, trials: usize) -> Result<Settings, LabError> {
    Settings::new()
        .with("d", d)?
        .with("delta", delta)?
        .with("trials", trials)?
        .with("precision", "f32")
}

/// The top of A*'s spectrum at each of [`DELTAS`].
pub(crate) fn transition_spectra(context: &Context) -> Result<Vec<Vec<Spectrum>>, LabError> {
    let request = SpectrumRequest::new().with_tolerance(1e-5)?;
    DELTAS
        .iter()
        .map(|&delta| {
            problem(dimension(context), delta, 16)?
                .resolve()?
                .spectra(request, context.control)
        })
        .collect()
}

fn means(spectra: &[Vec<Spectrum>], field: fn(&Spectrum) -> Option<f64>) -> Vec<Datum> {
    let mean = |(&delta, trials): (&f64, &Vec<Spectrum>)| {
        Some(datum(
            delta,
            stats::mean(&trials.iter().filter_map(field).collect::<Vec<_>>())?,
        ))
    };
    DELTAS.iter().zip(spectra).filter_map(mean).collect()
}

fn hard() -> Result<std::sync::Arc<dyn Link>, LabError> {
    link_of(Settings::new().resolve()?.settings())
}

pub(crate) fn smooth_link(context: &Context) -> Result<Panel, FigureError> {
    let results = context.results("fig1b-smooth")?;
    let (mut plot, measured) = figure1::overlap_curves("Smooth link, M = 8", &results);
    let limit = spectral_curve(
        &*link_of(&results.cells[0].settings)?,
        None,
        &spaced(0.5, 12.0, 115),
        |limit| limit.overlap_sq,
    )?;
    plot.add(Series::dashed(limit).labelled("v₁(A*), d → ∞").colored(Color::Ink));
    Ok(Panel {
        title: "Figure 1(b) with the smooth link".into(),
        plot: Some(plot),
        settings: figure1::settings(&results)
            + " The dashed line is the overlap² of A*'s top eigenvector, which is not where descent ends.",
        paper: "Theorem 3.2 is about this link's flow, at δ ≥ CM⁴. The paper plots only the hard link.".into(),
        measured,
        table: None,
        cells: None,
    })
}

pub(crate) fn histogram(context: &Context) -> Result<Panel, FigureError> {
    let run = problem(dimension(context), 4.0, 4)?.resolve()?;
    let request = SpectrumRequest::new().with_all(true);
    let spectra = run.spectra(request, context.control)?;
    let limit = LabelLaw::new(run.link())
        .and_then(|law| law.bbp(4.0))
        .map_err(LabError::from)?;
    let mean = |field: fn(&Spectrum) -> Option<f64>| {
        stats::mean(&spectra.iter().filter_map(field).collect::<Vec<_>>())
            .map(bracketed)
            .unwrap_or_default()
    };
    Ok(Panel {
        title: "The spectrum of A*, under its limiting density".into(),
        plot: spectrum_plot(&run, request, &spectra)?,
        settings: format!(
            "Link hard:8, δ = 4, d = {}; the eigenvalues of 4 trials.",
            run.settings().d
        ),
        paper: "Appendix C: one eigenvalue leaves a bulk whose upper edge is 2ψ(λ̄).".into(),
        measured: format!(
            "λ₁ is {} against the limit {:.3}, λ₂ is {} against {:.3}, and the least eigenvalue is {} against {:.3}.",
            mean(|spectrum| Some(spectrum.lambda1)),
            limit.lambda1,
            mean(|spectrum| spectrum.lambda2),
            limit.lambda2,
            mean(|spectrum| spectrum.eigenvalues.last().copied()),
            limit.lambda_min,
        ),
        table: None,
        cells: None,
    })
}

type Quantity = (&'static str, fn(&Spectrum) -> Option<f64>, fn(&Bbp) -> f64);

fn transition(
    context: &Context,
    title: &str,
    y: Axis,
    quantities: &[Quantity],
    paper: &str,
) -> Result<Panel, FigureError> {
    let (spectra, link) = (context.transition_spectra()?, hard()?);
    let (mut plot, mut gaps) = (Plot::new(title, Axis::linear("δ = n/d"), y), Vec::new());
    for (index, &(name, measured, predicted)) in quantities.iter().enumerate() {
        let (points, color) = (means(spectra, measured), Color::Category(index));
        gaps.push(format!(
            "{name}: {}",
            largest_gap(&points, &spectral_curve(&*link, None, &DELTAS, predicted)?)
        ));
        plot.add(
            Series::dashed(spectral_curve(&*link, None, &spaced(0.5, 10.0, 190), predicted)?)
                .labelled(format!("{name}, d → ∞"))
                .colored(color),
        );
        plot.add(
            Series::points(points)
                .labelled(format!("{name}, d = {}", dimension(context)))
                .colored(color),
        );
    }
    if let Some(threshold) = LabelLaw::new(&*link)
        .and_then(|law| law.threshold())
        .map_err(LabError::from)?
    {
        plot.mark_x(threshold, "threshold");
    }
    Ok(Panel {
        title: title.into(),
        plot: Some(plot),
        settings: format!(
            "A* for the link hard:8 at d = {}; 16 trials a point.",
            dimension(context)
        ),
        paper: paper.into(),
        measured: format!(
            "The largest gap between a mean and its limit is, for {}.",
            gaps.join("; for ")
        ),
        table: None,
        cells: None,
    })
}

pub(crate) fn eigenvalues(context: &Context) -> Result<Panel, FigureError> {
    let quantities: [Quantity; 2] = [
        ("λ₁", |found| Some(found.lambda1), |limit| limit.lambda1),
        ("λ₂", |found| found.lambda2, |limit| limit.lambda2),
    ];
    transition(
        context,
        "The top eigenvalues of A*",
        Axis::linear("eigenvalue"),
        &quantities,
        "They tend to about 6 and 2 as δ grows (Proposition C.1).",
    )
}

pub(crate) fn eigenvector(context: &Context) -> Result<Panel, FigureError> {
    let quantities: [Quantity; 1] = [("v₁", |found| found.overlap_sq, |limit| limit.overlap_sq)];
    let paper = "The limit is (C.14), which is the squared overlap although printed without the square.";
    let mut panel = transition(
        context,
        "The top eigenvector of A*",
        Axis::linear("overlap²").between(0.0, 1.0),
        &quantities,
        paper,
    )?;
    let link = hard()?;
    let posterior = LabelPosterior::new(&*link).map_err(LabError::from)?;
    let best = spaced(0.5, 10.0, 95)
        .into_iter()
        .map(|delta| Ok(Datum::new(delta, posterior.optimal_overlap_sq(delta)?)));
    let best = Series::dotted(best.collect::<Result<Vec<_>, LabError>>()?)
        .labelled("best spectral method")
        .colored(Color::Ink);
    panel.plot = panel.plot.map(|plot| plot.with(best));
    Ok(panel)
}

pub(crate) fn gap_along_a_run(context: &Context) -> Result<Panel, FigureError> {
    let settings = problem(dimension(context) / 2, 10.0, 8)?
        .with("link", "smooth:8")?
        .with("loss", "correlation")?
        .with("steps", 60)?;
    let (run, request) = (
        settings.with("stop", "never")?.resolve()?,
        SpectrumRequest::new().with_along(2).with_tolerance(1e-4)?,
    );
    let spectra = run.spectra(request, context.control)?;
    let gaps = spectra
        .iter()
        .flat_map(|spectrum| &spectrum.path)
        .filter_map(|point| point.gap);
    let (least, most) = gaps.fold((f64::MAX, 0.0f64), |(least, most), gap| (least.min(gap), most.max(gap)));
    Ok(Panel {
        title: "The gap of A(θ) along a run".into(),
        plot: spectrum_plot(&run, request, &spectra)?,
        settings: format!(
            "Link smooth:8, correlation loss, sphere, η = 0.1, δ = 10, d = {}; 8 trials.",
            run.settings().d
        ),
        paper: "Theorem B.3: for δ ≥ CM⁴, every A(θ) has a gap and a top eigenvector near θ*.".into(),
        measured: format!("Over every trial and every second step, λ₁ − λ₂ lies between {least:.2} and {most:.2}."),
        table: None,
        cells: None,
    })
}

fn threshold_curve<L: Link>(
    plot: &mut Plot,
    name: &str,
    color: Color,
    family: fn(f64) -> Result<L, LinkError>,
) -> String {
    let threshold = |level: f64| {
        Some(Datum::new(
            level,
            LabelLaw::new(&family(level).ok()?).ok()?.threshold().ok()??,
        ))
    };
    plot.add(
        Series::curve(spaced(-1.0, 6.0, 70).into_iter().map(f64::exp2).filter_map(threshold))
            .labelled(name)
            .colored(color),
    );
    let best = best_truncation(family);
    plot.add(
        Series::points(best.map(|(level, delta)| Datum::new(level, delta)))
            .named(format!("best, {name}"))
            .colored(color),
    );
    let describe = |(level, delta): (f64, f64)| {
        format!(
            "For the {name} link δ_c is least, {delta:.3}, at M = {level:.2}, and is {} at M = 8.",
            significant(threshold(8.0).map_or(f64::NAN, |at| at.y), 4)
        )
    };
    best.map(describe).unwrap_or_default()
}

pub(crate) fn thresholds(_: &Context) -> Result<Panel, FigureError> {
    let mut plot = Plot::new(
        "Spectral threshold against truncation",
        Axis::log2("M"),
        Axis::log2("threshold δ").between(0.4, 64.0),
    );
    let sentences = [
        threshold_curve(&mut plot, "hard", Color::Category(0), Hard::new),
        threshold_curve(&mut plot, "smooth", Color::Category(1), Smooth::new),
    ];
    plot.mark_y(0.5, "best of any spectral method");
    Ok(Panel {
        title: "The spectral threshold δ_c against M".into(),
        plot: Some(plot),
        settings: "The δ at which λ* = λ̄ in Appendix C. It is computed, not simulated; dots mark the best M.".into(),
        paper: "Its theorems take M large, and its figures M = 8.".into(),
        measured: sentences.join(" "),
        table: None,
        cells: None,
    })
}
