//! The paper's title, measured: the samples that one-pass SGD and full-batch descent need, against d.

use sindex_report::{Axis, Plot};

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::shared::cell_table::cell_table;
use crate::paper::shared::dimensions::wide_d_axis;
use crate::paper::shared::passage::quote_range;
use crate::paper::shared::samples_needed::{
    ONE_PASS_COLOR, QUADRATIC_COLOR, TRUNCATED_COLOR, delta_of_one_pass, found_by,
};
use crate::paper::sources::context::Context;
use crate::reduce::log_fits::{LogFits, slope_in_log_d};
use crate::reduce::needed::NeededAt;
use crate::reduce::words::bracketed;

pub(crate) const FIGURE: Figure = Figure::new("threshold-samples", draw).reading(&[ONE_PASS, QUADRATIC, TRUNCATED]);

const ONE_PASS: &str = "threshold-sgd";
const QUADRATIC: &str = "threshold-quadratic";
const TRUNCATED: &str = "threshold-hard";
const TARGET: f64 = 0.5;
/// The truncated link's slope is also given from this d on, to show whether it levels off.
const LARGE_D: usize = 1024;

const PAPER: &str = "One-pass SGD, and full batch with the quadratic link, need δ ≳ log d. Full batch with a \
    truncated link needs only a constant δ, whose size and running time it leaves open.";
const SETTINGS: &str = "Correlation loss on the sphere. Each point is the δ at which half of the trials reach overlap² ½, \
    with its 95% interval. One-pass SGD has exactly Gaussian samples, and the best of five step sizes, chosen on other \
    seeds. Full batch runs on the fast design for up to T = 1000 ln²d steps of 0.1, and its δ is found by a search. With \
    the quadratic link the final overlap counts, which is what Theorem 3.1 is about.";

fn draw(context: &Context) -> Result<Panel, FigureError> {
    let of_one_pass = context.results(ONE_PASS)?;
    let (of_quadratic, of_truncated) = (context.results(QUADRATIC)?, context.results(TRUNCATED)?);
    let one_pass: Vec<NeededAt> = of_one_pass
        .cells
        .iter()
        .map(|cell| delta_of_one_pass(cell, TARGET))
        .collect();
    let truncated = found_by(&of_truncated.thresholds);

    let y_axis = Axis::linear("δ = n/d").with_zero();
    let mut fits = LogFits::new(Plot::new("Samples needed to reach overlap² ½", wide_d_axis(), y_axis));
    fits.add("one-pass SGD, hard:8", ONE_PASS_COLOR, &one_pass);
    fits.add(
        "full batch, quadratic",
        QUADRATIC_COLOR,
        &found_by(&of_quadratic.thresholds),
    );
    fits.add("full batch, hard:8", TRUNCATED_COLOR, &truncated);
    let summary = fits.finish();

    let cells = [&of_one_pass.cells[..], &of_quadratic.cells, &of_truncated.cells].concat();
    Ok(Panel {
        title: "The samples needed for overlap² ½".into(),
        plot: Some(summary.plot),
        settings: SETTINGS.into(),
        paper: PAPER.into(),
        measured: format!(
            "The samples for each unknown that full-batch descent on a truncated link needs go {}, and those of one-pass \
             SGD {}. {}{}",
            quote_range(&truncated),
            quote_range(&one_pass),
            summary.slopes,
            describe_large_d(&truncated),
        ),
        table: Some(summary.table),
        cells: Some(cell_table(&cells, TARGET)),
        ..Panel::default()
    })
}

fn describe_large_d(truncated: &[NeededAt]) -> String {
    let large: Vec<NeededAt> = truncated.iter().copied().filter(|point| point.d >= LARGE_D).collect();
    let sentence = |slope| format!(" From d = {LARGE_D} on, the last is {}.", bracketed(slope));
    slope_in_log_d(&large).map(sentence).unwrap_or_default()
}
