//! Figure 1: spherical descent on the correlation loss.

use sindex_lab::stats::{self, Estimate, MonotoneSpline};
use sindex_lab::{CellResults, Results};
use sindex_report::{Axis, Color, Datum, Plot, Series, Table, significant};

use crate::FigureError;
use crate::overlay::{link_of, spectral_curve};
use crate::panel::Panel;
use crate::reduce::{
    LogFits, Needed, TARGETS, bracketed, by_dimension, largest_gap, listed, overlaps, provenance, unit_datum,
};
use crate::reproduction::Context;

/// The overlap² from which a trial counts as escaped.
pub(crate) const ESCAPED: f64 = 0.3;

pub(crate) fn settings(results: &Results) -> String {
    let link = listed(results, |cell| cell.settings.link.clone());
    format!(
        "Link {link}, correlation loss, sphere, η = 0.1, T = 1000 ln²d steps. {}",
        provenance(results)
    )
}

fn mean_overlap(cell: &CellResults) -> Option<Estimate> {
    stats::mean(&overlaps(cell))
}

fn overlap_plot(title: &str) -> Plot {
    Plot::new(
        title,
        Axis::linear("δ = n/d"),
        Axis::linear("overlap²").between(0.0, 1.0),
    )
}

fn against_delta(cells: &[&CellResults], estimate: impl Fn(&CellResults) -> Option<Estimate>) -> Vec<Datum> {
    cells
        .iter()
        .filter_map(|cell| Some(unit_datum(cell.settings.delta, estimate(cell)?)))
        .collect()
}

/// A sentence that gives `estimate` at one δ for every d.
fn across_dimensions(results: &Results, delta: f64, estimate: impl Fn(&CellResults) -> Option<Estimate>) -> String {
    let cells = results.cells.iter().filter(|cell| cell.settings.delta == delta);
    let values: Vec<String> = cells
        .filter_map(|cell| Some(format!("{} at d = {}", bracketed(estimate(cell)?), cell.settings.d)))
        .collect();
    format!("At δ = {delta} it is {}.", values.join(", "))
}

pub(crate) fn quadratic(context: &Context) -> Result<Panel, FigureError> {
    let results = context.results("fig1a")?;
    let (mut plot, mut gaps) = (overlap_plot("Quadratic link"), Vec::new());
    for (d, color, cells) in by_dimension(&results) {
        let means = against_delta(&cells, mean_overlap);
        let deltas: Vec<f64> = means.iter().map(|mean| mean.x).collect();
        let predicted = spectral_curve(&*link_of(&cells[0].settings)?, Some(d), &deltas, |prediction| {
            prediction.overlap_sq
        })?;
        gaps.push(format!("{} for d = {d}", largest_gap(&means, &predicted)));
        plot.add(
            Series::dashed(predicted)
                .named(format!("theory, d = {d}"))
                .colored(color),
        );
        let spline = |field: fn(&Datum) -> f64| {
            MonotoneSpline::fit(&means.iter().map(|mean| (mean.x, field(mean))).collect::<Vec<_>>())
        };
        let (middle, low, high) = (spline(|mean| mean.y), spline(|mean| mean.low), spline(|mean| mean.high));
        let fine = means
            .windows(2)
            .flat_map(|pair| (0..=6).map(|i| pair[0].x + (pair[1].x - pair[0].x) * f64::from(i) / 6.0));
        plot.add(
            Series::curve(fine.map(|x| Datum::new(x, middle.at(x)).within(low.at(x), high.at(x))))
                .labelled(format!("d = {d}"))
                .colored(color),
        );
        plot.add(
            Series::points(means.iter().map(|mean| Datum::new(mean.x, mean.y)))
                .named(format!("means, d = {d}"))
                .colored(color),
        );
    }
    Ok(Panel {
        title: "Figure 1(a): overlap against δ, quadratic link".into(),
        plot: Some(plot.with(Series::dashed([]).labelled("theory").colored(Color::Ink))),
        settings: settings(&results)
            + " Dots are means; lines and bands are monotone cubic splines through them and their intervals. Dashed lines are Appendix C’s equations, averaged over samples of n labels.",
        paper: "A larger d needs a larger δ for weak recovery, so no finite δ serves every d (Theorem 3.1).".into(),
        measured: format!(
            "The mean final overlap². {} Its largest gap to the theory is {}.",
            across_dimensions(&results, 4.0, mean_overlap),
            gaps.join(", ")
        ),
        table: None,
        cells: None,
    })
}

/// Mean overlap² against δ, with a curve for each d.
pub(crate) fn overlap_curves(title: &str, results: &Results) -> (Plot, String) {
    let mut plot = overlap_plot(title);
    for (d, color, cells) in by_dimension(results) {
        plot.add(
            Series::curve(against_delta(&cells, mean_overlap))
                .labelled(format!("d = {d}"))
                .colored(color),
        );
    }
    let sentences = [2.0, 4.0, 8.0].map(|delta| across_dimensions(results, delta, mean_overlap));
    (plot, format!("The mean final overlap². {}", sentences.join(" ")))
}

pub(crate) fn truncated(context: &Context) -> Result<Panel, FigureError> {
    let results = context.results("fig1b")?;
    let (plot, measured) = overlap_curves("Truncated link min(z², 8)", &results);
    Ok(Panel {
        title: "Figure 1(b): overlap against δ, truncated link".into(),
        plot: Some(plot),
        settings: settings(&results),
        paper: "The curves of different d mostly collapse, except at small δ, which suggests a threshold that does not grow with d.".into(),
        measured,
        table: None,
        cells: None,
    })
}

pub(crate) fn escaped(context: &Context) -> Result<Panel, FigureError> {
    let results = context.results("fig1b")?;
    let share = |cell: &CellResults| {
        stats::fraction(
            overlaps(cell).iter().filter(|&&overlap| overlap >= ESCAPED).count(),
            cell.trials.len(),
        )
    };
    let mut plot = Plot::new(
        "Truncated link: trials that escaped",
        Axis::linear("δ = n/d"),
        Axis::linear("fraction with overlap² ≥ 0.3").between(0.0, 1.02),
    );
    for (d, color, cells) in by_dimension(&results) {
        plot.add(
            Series::curve(against_delta(&cells, share))
                .labelled(format!("d = {d}"))
                .colored(color),
        );
    }
    Ok(Panel {
        title: "Figure 1(b), continued: the fraction of trials that escaped".into(),
        plot: Some(plot),
        settings: "The trials of Figure 1(b), with Wilson intervals. A mean overlap hides that some trials escape and others stay near 0.".into(),
        paper: "It plots the overlap only.".into(),
        measured: format!("The fraction that ends with overlap² ≥ {ESCAPED}. {}", across_dimensions(&results, 3.0, share)),
        table: None,
        cells: None,
    })
}

pub(crate) fn stop_rule(context: &Context) -> Result<Panel, FigureError> {
    let (stopped, whole) = (context.results("fig1b")?, context.results("fig1b-every-step")?);
    let mut table = Table::new([
        "d",
        "pairs",
        "stopped early",
        "change in mean overlap²",
        "± (95%)",
        "largest change at one δ",
        "steps saved",
    ]);
    let mut all = Vec::new();
    for (d, _, cells) in by_dimension(&whole) {
        let (mut changes, mut largest, mut early, mut steps) = (Vec::new(), 0.0f64, 0, [0, 0]);
        for cell in cells {
            let twins = stopped
                .cells
                .iter()
                .filter(|twin| (twin.settings.d, twin.settings.n) == (d, cell.settings.n));
            let first = changes.len();
            for (short, long) in twins.flat_map(|twin| twin.trials.iter().zip(&cell.trials)) {
                changes.extend(short.overlap_sq.zip(long.overlap_sq).map(|(short, long)| short - long));
                early += usize::from(short.steps < long.steps);
                steps = [steps[0] + short.steps, steps[1] + long.steps];
            }
            largest = largest.max(stats::mean(&changes[first..]).map_or(0.0, |change| change.value.abs()));
        }
        let [change, width] = stats::mean(&changes)
            .map(|mean| [mean.value, mean.high - mean.value].map(|value| format!("{value:.5}")))
            .unwrap_or_default();
        let saved = 100.0 - 100.0 * steps[0] as f64 / steps[1] as f64;
        table.push([
            d.to_string(),
            changes.len().to_string(),
            early.to_string(),
            change,
            width,
            significant(largest, 2),
            format!("{saved:.0}%"),
        ]);
        all.extend(changes);
    }
    Ok(Panel {
        title: "Figure 1(b), control: what the stop rule changes".into(),
        plot: None,
        settings: "A trial of Figure 1(b) ends early once its mean overlap² over two successive 250-step windows is at least 0.3 and \
            within 0.005. Here the same trials take all T steps, and each is compared with its twin.".into(),
        paper: "Every trial takes all T steps.".into(),
        measured: format!("Over {} pairs the rule changes the mean overlap² by {}.", all.len(), stats::mean(&all).map(bracketed).unwrap_or_default()),
        table: Some(table),
        cells: None,
    })
}

/// The δ at which the mean overlap² reaches each target, against d.
fn threshold_fits(results: &Results) -> LogFits {
    let d_axis = Axis::log2("d (logarithmic)");
    let mut fits = LogFits::new(Plot::new(
        "Samples needed, quadratic link",
        d_axis,
        Axis::linear("δ needed"),
    ));
    for (index, target) in TARGETS.into_iter().enumerate() {
        let needed = |(d, _, cells): (usize, Color, Vec<&CellResults>)| {
            let (deltas, groups): (Vec<f64>, Vec<_>) =
                cells.iter().map(|cell| (cell.settings.delta, overlaps(cell))).unzip();
            (d as f64, Needed::crossing(&deltas, &groups, target))
        };
        let points: Vec<_> = by_dimension(results).into_iter().map(needed).collect();
        fits.add(
            &format!("overlap² {target}"),
            Color::Ordered(index, TARGETS.len()),
            &points,
        );
    }
    fits
}

pub(crate) fn thresholds(context: &Context) -> Result<Panel, FigureError> {
    let (plot, table, measured) = threshold_fits(&*context.results("fig1a")?).finish();
    Ok(Panel {
        title: "Figure 1(c): the δ needed against ln d, quadratic link".into(),
        plot: Some(plot),
        settings: "Where each spline of Figure 1(a) crosses a target, with intervals from resampling trials. A target outside the grid \
            is drawn as a triangle and kept out of the fit.".into(),
        paper: "The δ needed is a straight line in log d.".into(),
        measured,
        table: Some(table),
        cells: None,
    })
}
