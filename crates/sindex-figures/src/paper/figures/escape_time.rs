//! The steps that spherical descent takes to escape from overlap 0, against d.

use std::collections::BTreeSet;

use sindex_lab::CellResults;
use sindex_lab::stats::{Estimate, Line};
use sindex_report::{Axis, Color, Datum, Plot, Series, Table, significant};

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::shared::cell_table::cell_table;
use crate::paper::shared::dimensions::wide_d_axis;
use crate::paper::shared::passage::median_steps_to_overlap;
use crate::paper::sources::context::Context;
use crate::reduce::group::group_by;
use crate::reduce::needed::Needed;
use crate::reduce::points::datum;
use crate::reduce::words::bracketed;

pub(crate) const FIGURE: Figure = Figure::new("escape-time", draw).searching(&[EXPERIMENT]);

const EXPERIMENT: &str = "escape";
/// The overlap² at which a trial is timed.
const TARGET: f64 = 0.25;

const COLUMNS: [&str; 6] = [
    "δ",
    "d measured",
    "steps/ln d, first",
    "steps/ln d, last",
    "p in (ln d)^p",
    "over budget at d",
];
const SETTINGS: &str = "Link hard:8, correlation loss, sphere, η = 0.1. The budget is 2000 steps for δ ≤ 4, \
    and some hundreds above; where half of the trials exceed it, the median is a bound. Bars end at the budget.";
const MEASURED: &str = "The table fits steps ∝ (ln d)^p to the medians within budget; p near 1 is growth like ln d. \
    Medians over budget are left out, so where there are any, p understates the growth.";

fn draw(context: &Context) -> Result<Panel, FigureError> {
    let mut cells = Vec::new();
    for cell in context.cells(EXPERIMENT)? {
        cells.push(context.run_cell(&cell)?);
    }

    let y_axis = Axis::log10("median steps to overlap² ¼");
    let mut plot = Plot::new("Steps to escape, hard:8", wide_d_axis(), y_axis);
    let mut table = Table::new(COLUMNS);
    let mut exponents = Vec::new();
    let by_delta = group_by(&cells, |cell| cell.settings.delta);
    for (index, (delta, cells)) in by_delta.iter().enumerate() {
        let times = EscapeTimes::new(*delta, cells);
        table.push(times.row());
        let exponent = times.exponent().filter(|_| times.over_budget.is_empty());
        exponents.extend(exponent.map(|p| format!("p = {} at δ = {delta}", bracketed(p))));
        times.draw(&mut plot, Color::Ordered(index, by_delta.len()));
    }
    plot.add(logarithm_for_scale(&cells));
    plot.add(Series::at_least([]).labelled("over budget").colored(Color::Ink));

    Ok(Panel {
        title: "The running time of spherical descent".into(),
        plot: Some(plot),
        settings: SETTINGS.into(),
        paper: "The running time of the spherical dynamics is its first open problem.".into(),
        measured: format!("{} {MEASURED}", describe(&exponents)),
        table: Some(table),
        cells: Some(cell_table(&cells, TARGET)),
        ..Panel::default()
    })
}

fn describe(exponents: &[String]) -> String {
    if exponents.is_empty() {
        return "At no δ are enough medians within budget to fit their growth.".into();
    }
    format!(
        "Where every median is within budget, the steps to escape grow as (ln d)^p with {}.",
        exponents.join(", ")
    )
}

fn logarithm_for_scale(cells: &[CellResults]) -> Series {
    let dimensions: BTreeSet<usize> = cells.iter().map(|cell| cell.settings.d).collect();
    let point = |d: usize| Datum::new(d as f64, 2.0 * (d as f64).ln());
    let line = Series::dotted(dimensions.into_iter().map(point));
    line.labelled("2 ln d, for scale").colored(Color::Ink)
}

/// The median steps at one δ, against d.
struct EscapeTimes {
    delta: f64,
    within_budget: Vec<Median>,
    /// What is known of the median, at each d where too many trials did not escape.
    over_budget: Vec<Datum>,
}

struct Median {
    d: f64,
    steps: Estimate,
    /// The most steps that a trial could take.
    budget: f64,
}

impl EscapeTimes {
    fn new(delta: f64, cells: &[&CellResults]) -> Self {
        let mut within_budget = Vec::new();
        let mut over_budget = Vec::new();
        for cell in cells {
            let d = cell.settings.d as f64;
            let budget = cell.settings.steps as f64;
            match median_steps_to_overlap(cell, TARGET) {
                Needed::Measured(steps) => within_budget.push(Median { d, steps, budget }),
                Needed::AtLeast(bound) | Needed::AtMost(bound) => over_budget.push(Datum::new(d, bound)),
            }
        }
        Self {
            delta,
            within_budget,
            over_budget,
        }
    }

    /// The p of steps ∝ (ln d)^p, as the slope of ln steps against ln ln d.
    fn exponent(&self) -> Option<Estimate> {
        let logarithms = |median: &Median| (median.d.ln().ln(), median.steps.map(|steps| steps.max(1.0).ln()));
        let points: Vec<_> = self.within_budget.iter().map(logarithms).collect();
        Some(Line::fit(&points)?.slope)
    }

    /// The times under [`COLUMNS`].
    fn row(&self) -> [String; 6] {
        let first = self.within_budget.first();
        let last = self.within_budget.last();
        let range = first
            .zip(last)
            .map(|(first, last)| format!("{} to {}", first.d, last.d));
        let per_log_d = |median: &Median| significant(median.steps.value / median.d.ln(), 3);
        let over_budget: Vec<String> = self.over_budget.iter().map(|bound| bound.x.to_string()).collect();
        [
            self.delta.to_string(),
            range.unwrap_or_default(),
            first.map(per_log_d).unwrap_or_default(),
            last.map(per_log_d).unwrap_or_default(),
            self.exponent().map(bracketed).unwrap_or_default(),
            over_budget.join(", "),
        ]
    }

    fn draw(self, plot: &mut Plot, color: Color) {
        let label = format!("δ = {}", self.delta);
        let cut_at_budget = |median: &Median| datum(median.d, median.steps.map(|steps| steps.min(median.budget)));
        let medians = Series::curve(self.within_budget.iter().map(cut_at_budget));
        plot.add(medians.labelled(&label).colored(color));
        plot.add(Series::at_least(self.over_budget).named(label).colored(color));
    }
}
