//! A control for Figure 1(b): what its stop rule changes, on the same trials run to the end.

use sindex_lab::stats::{Estimate, Sample};
use sindex_lab::{CellResults, Results};
use sindex_report::{Table, significant};

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::shared::dimensions::by_dimension;
use crate::paper::sources::context::Context;
use crate::reduce::words::bracketed;

pub(crate) const FIGURE: Figure = Figure::new("fig1b-stop-rule", draw).reading(&[STOPPED, WHOLE]);

const STOPPED: &str = "fig1b";
const WHOLE: &str = "fig1b-every-step";

const COLUMNS: [&str; 7] = [
    "d",
    "pairs",
    "stopped early",
    "change in mean overlap²",
    "± (95%)",
    "largest change at one δ",
    "steps saved",
];
const SETTINGS: &str = "A trial of Figure 1(b) ends early once its mean overlap² over two successive 250-step \
    windows is at least 0.3 and within 0.005. Here the same trials take all T steps, and each is compared with its \
    twin.";

fn draw(context: &Context) -> Result<Panel, FigureError> {
    let stopped = context.results(STOPPED)?;
    let whole = context.results(WHOLE)?;

    let mut table = Table::new(COLUMNS);
    let mut changes = Vec::new();
    for dimension in by_dimension(&whole) {
        let mut comparison = Comparison::default();
        for cell in dimension.cells {
            comparison.add(cell, &stopped);
        }
        table.push(comparison.row(dimension.d));
        changes.extend(comparison.changes);
    }

    let pairs = changes.len();
    let change = mean_change(&changes).map(bracketed).unwrap_or_default();
    Ok(Panel {
        title: "Figure 1(b), control: what the stop rule changes".into(),
        settings: SETTINGS.into(),
        paper: "Every trial takes all T steps.".into(),
        measured: format!("Over {pairs} pairs the rule changes the mean overlap² by {change}."),
        table: Some(table),
        ..Panel::default()
    })
}

fn mean_change(changes: &[f64]) -> Option<Estimate> {
    Sample::independent(changes.iter().copied())
        .anywhere_in(-1.0, 1.0)
        .mean()
}

/// The trials of one dimension with the stop rule, against their twins without it.
#[derive(Default)]
struct Comparison {
    /// For each pair, the overlap² with the rule less that without.
    changes: Vec<f64>,
    /// The largest size of the mean change in one cell.
    largest_change: f64,
    stopped_early: usize,
    steps_with_rule: u64,
    steps_without_rule: u64,
}

impl Comparison {
    /// Adds a cell whose trials took every step, and its twin among `stopped`.
    fn add(&mut self, whole: &CellResults, stopped: &Results) {
        let is_twin = |cell: &&CellResults| cell.settings.d == whole.settings.d && cell.settings.n == whole.settings.n;
        let twins = stopped.cells.iter().filter(is_twin);

        let mut changes = Vec::new();
        for (short, long) in twins.flat_map(|twin| twin.trials.iter().zip(&whole.trials)) {
            if let (Some(with_rule), Some(without_rule)) = (short.overlap_sq, long.overlap_sq) {
                changes.push(with_rule - without_rule);
            }
            self.stopped_early += usize::from(short.steps < long.steps);
            self.steps_with_rule += short.steps;
            self.steps_without_rule += long.steps;
        }

        if let Some(mean) = mean_change(&changes) {
            self.largest_change = self.largest_change.max(mean.value.abs());
        }
        self.changes.extend(changes);
    }

    /// The comparison under [`COLUMNS`].
    fn row(&self, d: usize) -> [String; 7] {
        let mean = mean_change(&self.changes).map(Estimate::with_usual_interval);
        let change = mean.map(|mean| format!("{:.5}", mean.value));
        let half_width = mean.map(|mean| format!("{:.5}", (mean.high - mean.value).max(mean.value - mean.low)));
        let percent_saved = 100.0 - 100.0 * self.steps_with_rule as f64 / self.steps_without_rule as f64;
        [
            d.to_string(),
            self.changes.len().to_string(),
            self.stopped_early.to_string(),
            change.unwrap_or_default(),
            half_width.unwrap_or_default(),
            significant(self.largest_change, 2),
            format!("{percent_saved:.0}%"),
        ]
    }
}
