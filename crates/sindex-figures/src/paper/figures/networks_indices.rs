//! The paper's question for two indices: the samples that one-pass SGD and full-batch descent need, against d.

use sindex_lab::Registry;
use sindex_report::{Axis, Plot};
use sindex_theory::weak_recovery_threshold;

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::shared::cell_table::cell_table;
use crate::paper::shared::dimensions::paper_d_axis;
use crate::paper::shared::samples_needed::{ONE_PASS_COLOR, TRUNCATED_COLOR, delta_of_one_pass, found_by};
use crate::paper::sources::context::Context;
use crate::reduce::log_fits::LogFits;
use crate::reduce::needed::NeededAt;

pub(crate) const FIGURE: Figure = Figure::new("networks-indices", draw).reading(&[ONE_PASS, FULL_BATCH]);

const ONE_PASS: &str = "networks-indices-sgd";
const FULL_BATCH: &str = "networks-indices";
const TARGET: f64 = 0.5;

const SETTINGS: &str = "The teacher is z1·z2, cut off at ±4. The student is hard:8(h₁) − hard:8(h₂), with each neuron on \
    its sphere, under the correlation loss. The target is a mean squared principal cosine of ½. One-pass SGD: the median \
    n/d that first reaches it, at the best of five step sizes, chosen on other seeds. Full batch: the δ at which half of \
    the trials reach it within T = 1000 ln²d steps of 0.1, found by a search on the fast design.";
const PAPER: &str = "Whether full batch also saves the factor log d with several indices is its last open problem.";

fn draw(context: &Context) -> Result<Panel, FigureError> {
    let title = "Samples needed for two indices, truncated z₁z₂";
    let mut fits = LogFits::new(Plot::new(title, paper_d_axis(), Axis::linear("δ = n/d").with_zero()));

    let mut cells = context.results(ONE_PASS)?.cells.clone();
    let one_pass: Vec<NeededAt> = cells.iter().map(|cell| delta_of_one_pass(cell, TARGET)).collect();
    fits.add("one-pass SGD", ONE_PASS_COLOR, &one_pass);

    let searched = context.results(FULL_BATCH)?;
    fits.add("full batch", TRUNCATED_COLOR, &found_by(&searched.thresholds));
    cells.extend_from_slice(&searched.cells);

    let teacher = Registry::builtin().find_teacher(&cells[0].settings.link)?;
    let threshold = weak_recovery_threshold(&teacher, cells[0].settings.noise)?;
    if let Some(threshold) = threshold {
        fits.plot.mark_y(threshold, "weak-recovery threshold");
    }

    let summary = fits.finish();
    let of_threshold = threshold.map(|delta| format!(" No efficient method starts below δ = {delta:.2}."));
    Ok(Panel {
        title: "The separation with two indices".into(),
        plot: Some(summary.plot),
        settings: SETTINGS.into(),
        paper: PAPER.into(),
        measured: summary.slopes + &of_threshold.unwrap_or_default(),
        table: Some(summary.table),
        cells: Some(cell_table(&cells, TARGET)),
        ..Panel::default()
    })
}
