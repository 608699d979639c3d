//! The separation in the paper's title: the samples that one-pass SGD and full-batch descent need, against d.

use sindex_lab::CellResults;
use sindex_report::{Axis, Plot};
use sindex_theory::LabelLaw;

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::shared::cell_table::cell_table;
use crate::paper::shared::dimensions::wide_d_axis;
use crate::paper::shared::link::built_in_link;
use crate::paper::shared::samples_needed::{
    FULL_BATCH_COLORS, ONE_PASS, ONE_PASS_COLOR, QUADRATIC, full_batch_delta, one_pass_deltas,
};
use crate::paper::sources::context::Context;
use crate::paper::sources::ladder::Ladder;
use crate::reduce::group::group_by;
use crate::reduce::log_fits::LogFits;

pub(crate) const QUARTER: Figure = Figure::new("separation-quarter", |context| draw(context, 0.25, "¼"))
    .reading(&[ONE_PASS])
    .searching(&FULL_BATCH);
pub(crate) const HALF: Figure = Figure::new("separation-half", |context| draw(context, 0.5, "½"))
    .reading(&[ONE_PASS])
    .searching(&FULL_BATCH);

const FULL_BATCH: [&str; 2] = [QUADRATIC, "separation-truncated"];

const PAPER: &str = "One-pass SGD, and full batch with the quadratic link, need δ ≳ log d. Full batch with a \
    truncated link needs only a constant δ. It plots no SGD.";

/// The panel for the overlap² `target`, which is written as `fraction`.
fn draw(context: &Context, target: f64, fraction: &str) -> Result<Panel, FigureError> {
    let title = format!("Samples needed to reach overlap² {fraction}");
    let mut fits = LogFits::new(Plot::new(title, wide_d_axis(), Axis::linear("δ = n/d").with_zero()));

    let mut cells = add_one_pass(&mut fits, context, target)?;
    cells.extend(add_full_batch(&mut fits, context, target)?);
    if let Some(threshold) = cells.first().and_then(spectral_threshold) {
        fits.plot.mark_y(threshold, "spectral threshold, hard:8");
    }

    let summary = fits.finish();
    Ok(Panel {
        title: format!("The separation: samples needed for overlap² {fraction}"),
        plot: Some(summary.plot),
        settings: describe(fraction),
        paper: PAPER.into(),
        measured: summary.slopes,
        table: Some(summary.table),
        cells: Some(cell_table(&cells, target)),
        ..Panel::default()
    })
}

/// Adds the series of one-pass SGD, and returns its cells.
fn add_one_pass(fits: &mut LogFits, context: &Context, target: f64) -> Result<Vec<CellResults>, FigureError> {
    let (points, cells) = one_pass_deltas(context, target)?;
    fits.add("one-pass SGD, hard:8", ONE_PASS_COLOR, &points);
    Ok(cells)
}

/// Adds a series for each link of full-batch descent, and returns the cells that were run.
fn add_full_batch(fits: &mut LogFits, context: &Context, target: f64) -> Result<Vec<CellResults>, FigureError> {
    let mut ladders = Vec::new();
    for experiment in FULL_BATCH {
        ladders.extend(Ladder::all(context, experiment)?);
    }
    let by_link = group_by(ladders, |ladder| ladder.link.clone());

    let mut tried = Vec::new();
    for ((link, ladders), color) in by_link.into_iter().zip(FULL_BATCH_COLORS) {
        let mut points = Vec::new();
        for mut ladder in ladders {
            points.push(full_batch_delta(&mut ladder, target)?);
            tried.extend(ladder.into_tried());
        }
        fits.add(&format!("full batch, {link}"), color, &points);
    }
    Ok(tried)
}

/// The δ above which A*'s top eigenvector overlaps θ*, if the cell's link has one.
fn spectral_threshold(cell: &CellResults) -> Option<f64> {
    let link = built_in_link(&cell.settings.link).ok()?;
    LabelLaw::new(&*link).ok()?.threshold().ok()?
}

fn describe(fraction: &str) -> String {
    format!(
        "Correlation loss on the sphere. One-pass SGD: the median n/d at which overlap² first reaches {fraction}, at \
         the best of seven step sizes, chosen on other seeds. Full batch, η = 0.1: with a truncated link, the δ at \
         which half of the trials reach it; with the quadratic link, the δ at which the mean final overlap² does. δ is \
         found by bisection. Where trials get fewer steps than T = 1000 ln²d, a trapped one is censored: the point is \
         then an upper bound, drawn as a triangle and kept out of the fit."
    )
}
