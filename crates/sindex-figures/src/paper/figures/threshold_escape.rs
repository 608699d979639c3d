//! A test of the gain: calibrated in small dimensions, does it predict the time to escape in large ones?

use sindex_lab::CellResults;
use sindex_report::{Axis, Color, Datum, Plot, Series, Table, significant};

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::shared::cell_table::cell_table;
use crate::paper::shared::dimensions::wide_d_axis;
use crate::paper::shared::escape::{Calibration, ESCAPES, MOST_CALIBRATED, TARGET};
use crate::paper::shared::passage::{median_steps_to_overlap, steps_in_words};
use crate::paper::sources::context::Context;
use crate::reduce::needed::Needed;
use crate::reduce::points::{Extent, datum, spaced};

pub(crate) const FIGURE: Figure = Figure::new("threshold-escape", draw).reading(&[ESCAPES]);

const COLUMNS: [&str; 8] = ["δ", "c", "d", "trials", "predicted", "measured", "ratio", "prediction"];
/// A prediction holds if the measured median is within this factor of it.
const TOLERATED_FACTOR: f64 = 1.5;
/// The pieces of a predicted line.
const PIECES: u32 = 24;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Calibration,
    Holds,
    Fails,
    Untested,
}

/// One cell beside its prediction.
struct Comparison<'a> {
    cell: &'a CellResults,
    constant: f64,
    predicted: Option<f64>,
    measured: Needed,
}

fn draw(context: &Context) -> Result<Panel, FigureError> {
    let results = context.results(ESCAPES)?;
    let calibrations = Calibration::all(context.gains()?, &results.cells);

    let y_axis = Axis::log2("median steps to overlap² ½");
    let mut plot = Plot::new("Escape predicted from the gain, hard:8", wide_d_axis(), y_axis);
    let mut comparisons = Vec::new();
    for (index, calibration) in calibrations.iter().enumerate() {
        let is_its = |cell: &&CellResults| cell.settings.delta == calibration.series.delta;
        let cells = results.cells.iter().filter(is_its);
        let of_delta: Vec<Comparison> = cells.map(|cell| Comparison::new(cell, calibration)).collect();

        add_delta(
            &mut plot,
            calibration,
            &of_delta,
            Color::Ordered(index, calibrations.len()),
        );
        comparisons.extend(of_delta);
    }
    plot.add(Series::dashed([]).labelled("theory: G(t) = c√d").colored(Color::Ink));
    plot.mark_x(MOST_CALIBRATED as f64, "c is fitted up to here");

    let mut table = Table::new(COLUMNS);
    comparisons.iter().for_each(|comparison| table.push(comparison.row()));
    let count = |verdict| comparisons.iter().filter(|it| it.verdict() == verdict).count();

    Ok(Panel {
        title: "The time to escape, predicted from the gain".into(),
        plot: Some(plot),
        settings: format!(
            "Link hard:8, correlation loss, sphere, η = 0.1, random starts. For each δ, c is the geometric mean of \
             G(median steps)/√d over d ≤ {MOST_CALIBRATED}. Bars end at the step budget."
        ),
        paper: "The running time of the spherical dynamics is its first open problem.".into(),
        measured: format!(
            "In larger dimensions the prediction is within a factor of {TOLERATED_FACTOR} of the measured median in {} \
             cells, and fails in {}; {} more could not be tested.",
            count(Verdict::Holds),
            count(Verdict::Fails),
            count(Verdict::Untested),
        ),
        table: Some(table),
        cells: Some(cell_table(&results.cells, TARGET)),
        ..Panel::default()
    })
}

fn add_delta(plot: &mut Plot, calibration: &Calibration, comparisons: &[Comparison], color: Color) {
    let label = format!("δ = {}", calibration.series.delta);
    let log_d = Extent::of(comparisons.iter().map(|it| (it.cell.settings.d as f64).ln()));
    let dimensions = spaced(log_d.low, log_d.high, PIECES).into_iter().map(f64::exp);
    let line = dimensions.filter_map(|d| Some(Datum::new(d, calibration.steps_at(d)?)));
    plot.add(Series::dashed(line).named(format!("predicted, {label}")).colored(color));

    let (mut medians, mut bounds) = (Vec::new(), Vec::new());
    for Comparison { cell, measured, .. } in comparisons {
        let (d, budget) = (cell.settings.d as f64, cell.settings.steps as f64);
        match *measured {
            Needed::Measured(steps) => medians.push(datum(d, steps.map(|steps| steps.min(budget)))),
            Needed::AtLeast(bound) | Needed::AtMost(bound) => bounds.push(Datum::new(d, bound)),
        }
    }
    plot.add(Series::points(medians).labelled(&label).colored(color));
    plot.add(Series::at_least(bounds).named(label).colored(color));
}

impl<'a> Comparison<'a> {
    fn new(cell: &'a CellResults, calibration: &Calibration) -> Self {
        Self {
            cell,
            constant: calibration.constant,
            predicted: calibration.steps_at(cell.settings.d as f64),
            measured: median_steps_to_overlap(cell, TARGET),
        }
    }

    /// Measured over predicted.
    fn ratio(&self) -> Option<Needed> {
        Some(self.measured.scaled(self.predicted?.recip()))
    }

    fn verdict(&self) -> Verdict {
        let tolerated = TOLERATED_FACTOR.recip()..=TOLERATED_FACTOR;
        match self.ratio() {
            _ if self.cell.settings.d <= MOST_CALIBRATED => Verdict::Calibration,
            Some(Needed::Measured(ratio)) if tolerated.contains(&ratio.value) => Verdict::Holds,
            Some(Needed::Measured(_)) => Verdict::Fails,
            Some(Needed::AtLeast(ratio)) if ratio > TOLERATED_FACTOR => Verdict::Fails,
            _ => Verdict::Untested,
        }
    }

    /// The comparison under [`COLUMNS`].
    fn row(&self) -> [String; 8] {
        let ratio = match self.ratio() {
            Some(Needed::Measured(ratio)) => significant(ratio.value, 3),
            _ => String::new(),
        };
        let verdict = match self.verdict() {
            Verdict::Calibration => "calibration",
            Verdict::Holds => "holds",
            Verdict::Fails => "fails",
            Verdict::Untested => "untested",
        };
        [
            self.cell.settings.delta.to_string(),
            significant(self.constant, 2),
            self.cell.settings.d.to_string(),
            self.cell.trials.len().to_string(),
            self.predicted.map_or("beyond G".into(), |steps| format!("{steps:.0}")),
            steps_in_words(self.measured),
            ratio,
            verdict.into(),
        ]
    }
}
