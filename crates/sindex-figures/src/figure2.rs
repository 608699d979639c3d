//! Figure 2: Euclidean descent on the squared loss, from a small start.

use sindex_lab::stats::{self, Estimate};
use sindex_lab::{CellResults, PathPoint, Results, TrialResult};
use sindex_report::{Axis, Color, Datum, Plot, Series, Table};

use crate::FigureError;
use crate::overlay::Descent;
use crate::panel::Panel;
use crate::reduce::{
    LogFits, Needed, TARGETS, bracketed, by_dimension, datum, first_passage, mean_path, provenance, unit_datum,
};
use crate::reproduction::Context;

/// Figures 2(a) and 2(b) end here: by then both curves have reached 1.
const SHOWN_STEPS: f64 = 3000.0;
const SMALLEST_ERROR: f64 = 1e-10;

type Field = sindex_lab::Field<PathPoint>;

/// −ln(error²), which rises as the others do.
const DEPTH: Field = |point| point.error_sq.map(|error| -error.max(f64::MIN_POSITIVE).ln());

pub(crate) fn settings(results: &Results) -> String {
    format!(
        "Link hard:8, squared loss, Euclidean, η = 0.1/M², start radius 1/d², δ = 10. {}",
        provenance(results)
    )
}

/// The mean step at which `field` reaches `level`; a bound if some trial never does.
fn steps_to(cell: &CellResults, level: f64, field: Field) -> Needed {
    let passages: Vec<Option<f64>> = cell
        .trials
        .iter()
        .map(|trial| first_passage(&trial.path, level, field))
        .collect();
    let steps: Vec<f64> = passages
        .iter()
        .zip(&cell.trials)
        .map(|(step, trial)| step.unwrap_or(trial.steps as f64))
        .collect();
    match stats::mean(&steps) {
        Some(mean) if passages.contains(&None) => Needed::AtLeast(mean.value),
        Some(mean) if mean.value == 0.0 => Needed::AtMost(0.0),
        Some(mean) => Needed::Measured(mean),
        None => Needed::AtLeast(0.0),
    }
}

fn in_words(needed: Needed) -> String {
    match needed {
        Needed::Measured(estimate) => bracketed(estimate),
        Needed::AtLeast(bound) => format!("more than {bound:.0}"),
        Needed::AtMost(bound) => format!("at most {bound:.0}"),
    }
}

fn passages(results: &Results, what: &str, level: f64, field: Field) -> String {
    let at = |cell: &CellResults| format!("{} at d = {}", in_words(steps_to(cell, level, field)), cell.settings.d);
    format!(
        "The mean step at which {what} reaches {level} is {}.",
        results.cells.iter().map(at).collect::<Vec<_>>().join(", ")
    )
}

/// Overlap² or norm with its predictions, and a sentence on the phases.
fn path_plot(results: &Results, of_norm: bool) -> Result<(Plot, String), FigureError> {
    let (title, label, field): (_, _, Field) = match of_norm {
        true => ("Convergence of norm", "‖θ‖", |point| point.norm),
        false => ("Convergence of direction", "overlap²", |point| point.overlap_sq),
    };
    let largest = &results.cells[results.cells.len() - 1].settings;
    let theory = Descent::new(largest)?;
    let mut plot = Plot::new(
        title,
        Axis::linear("steps").between(0.0, SHOWN_STEPS),
        Axis::linear(label).between(0.0, 1.1),
    );
    for (d, color, cells) in by_dimension(results) {
        let path = mean_path(&cells[0].trials, field)
            .into_iter()
            .filter(|&(step, _)| step <= SHOWN_STEPS);
        plot.add(
            Series::curve(path.map(|(step, mean)| unit_datum(step, mean)))
                .labelled(format!("d = {d}"))
                .colored(color),
        );
        plot.add(
            Series::dashed(theory.linear_curve(&cells[0].settings, of_norm))
                .named(format!("linear phase, d = {d}"))
                .colored(color),
        );
    }
    plot.add(Series::dashed([]).labelled("linear phase").colored(Color::Ink));
    plot.add(
        Series::dotted(theory.population_curve(largest, SHOWN_STEPS, of_norm)?)
            .labelled(format!("δ = ∞, d = {}", largest.d))
            .colored(Color::Ink),
    );
    let phases = theory.mark_phases(&mut plot, largest)?;
    Ok((
        plot,
        format!(
            "Dashed lines are power iteration under A*’s limiting spectrum; the dotted line is population descent. {phases}"
        ),
    ))
}

pub(crate) fn overlap(context: &Context) -> Result<Panel, FigureError> {
    let results = context.results("fig2")?;
    let (plot, theory) = path_plot(&results, false)?;
    Ok(Panel {
        title: "Figure 2(a): overlap against steps".into(),
        plot: Some(plot),
        settings: format!("{} {theory}", settings(&results)),
        paper: "The time to a non-trivial overlap increases with d.".into(),
        measured: passages(&results, "overlap²", 0.5, |point| point.overlap_sq),
        table: None,
        cells: None,
    })
}

pub(crate) fn norm(context: &Context) -> Result<Panel, FigureError> {
    let results = context.results("fig2")?;
    Ok(Panel {
        title: "Figure 2(b): norm against steps".into(),
        plot: Some(path_plot(&results, true)?.0),
        settings: "The trials and predictions of Figure 2(a).".into(),
        paper: "The time for the norm to grow increases with d.".into(),
        measured: passages(&results, "the norm", 0.25, |point| point.norm),
        table: None,
        cells: None,
    })
}

/// The steps to reach each target against d, with what the linear phase predicts.
pub(crate) fn step_fits(results: &Results, d_axis: Axis) -> Result<LogFits, FigureError> {
    let theory = Descent::new(&results.cells[0].settings)?;
    let mut fits = LogFits::new(Plot::new("Steps needed", d_axis, Axis::linear("steps")));
    for (index, target) in TARGETS.into_iter().enumerate() {
        let points: Vec<_> = results
            .cells
            .iter()
            .map(|cell| (cell.settings.d as f64, steps_to(cell, target, |point| point.overlap_sq)))
            .collect();
        let color = Color::Ordered(index, TARGETS.len());
        fits.add(&format!("overlap² {target}"), color, &points);
        let predicted = points
            .iter()
            .map(|&(d, _)| Datum::new(d, theory.steps_to(d as usize, target)));
        fits.plot.add(
            Series::dotted(predicted)
                .named(format!("theory, overlap² {target}"))
                .colored(color),
        );
    }
    fits.plot.add(Series::dashed([]).labelled("fit").colored(Color::Ink));
    fits.plot.add(Series::dotted([]).labelled("theory").colored(Color::Ink));
    Ok(fits)
}

pub(crate) fn steps_needed(context: &Context) -> Result<Panel, FigureError> {
    let (plot, table, measured) = step_fits(&*context.results("fig2")?, Axis::log2("d (logarithmic)"))?.finish();
    Ok(Panel {
        title: "Figure 2(c): steps needed against ln d".into(),
        plot: Some(plot),
        settings: "The mean, over the trials of Figure 2(a), of the first step at which a target is reached. Where a trial never \
            reaches it, the point is a triangle and is kept out of the fit.".into(),
        paper: "The steps needed are a straight line in log d.".into(),
        measured,
        table: Some(table),
        cells: None,
    })
}

/// The α of error² ∝ exp(−αηt), between error² 1e-5 and 1e-8.
fn decay_rate(cell: &CellResults) -> Option<Estimate> {
    let rate = |trial: &TrialResult| {
        let [early, late] = [1e5f64, 1e8].map(|depth| first_passage(&trial.path, depth.ln(), DEPTH));
        Some(1e3f64.ln() / ((late? - early?) * cell.settings.eta?))
    };
    stats::mean(&cell.values(rate))
}

pub(crate) fn error(context: &Context) -> Result<Panel, FigureError> {
    let results = context.results("fig2")?;
    let mut plot = Plot::new(
        "Strong recovery",
        Axis::linear("steps"),
        Axis::log10("error² = min ‖θ ∓ θ*‖²").between(SMALLEST_ERROR, 3.0),
    );
    let mut table = Table::new(["d", "steps to error² 1e-10", "rate α"]);
    for (d, color, cells) in by_dimension(&results) {
        let path = mean_path(&cells[0].trials, DEPTH).into_iter();
        let errors = path.map(|(step, depth)| {
            datum(
                step,
                Estimate::new((-depth.value).exp(), (-depth.high).exp(), (-depth.low).exp()),
            )
        });
        plot.add(
            Series::curve(errors.take_while(|error| error.y >= 0.9 * SMALLEST_ERROR))
                .labelled(format!("d = {d}"))
                .colored(color),
        );
        let rate = decay_rate(cells[0]).map_or("not reached".into(), bracketed);
        table.push([
            d.to_string(),
            in_words(steps_to(cells[0], -SMALLEST_ERROR.ln(), DEPTH)),
            rate,
        ]);
    }
    Ok(Panel {
        title: "Figure 2(d), not in the paper: error against steps".into(),
        plot: Some(plot),
        settings: "The trials of Figure 2(a). Curves are geometric means.".into(),
        paper:
            "Theorem 4.1: after about log d/η steps, error² falls like (1 − ηα)ᵗ with an α that does not depend on d."
                .into(),
        measured:
            "The table gives the mean step at which error² reaches 1e-10, and α as measured between 1e-5 and 1e-8."
                .into(),
        table: Some(table),
        cells: None,
    })
}
