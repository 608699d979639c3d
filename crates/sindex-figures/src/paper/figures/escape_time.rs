//! The steps that spherical descent takes to escape from overlap 0, against d, and the law that they follow at each δ.

use sindex_lab::CellResults;
use sindex_lab::stats::{Estimate, Line};
use sindex_report::{Axis, Color, Plot, Series, Table, significant};

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::shared::cell_table::cell_table;
use crate::paper::shared::dimensions::wide_d_axis;
use crate::paper::shared::passage::{median_steps_to_overlap, quote_range};
use crate::paper::sources::context::Context;
use crate::reduce::group::group_by;
use crate::reduce::log_fits::SortedPoints;
use crate::reduce::needed::{Needed, NeededAt};
use crate::reduce::words::bracketed;

pub(crate) const FIGURE: Figure = Figure::new("escape-time", draw).reading(&[EXPERIMENT]);

const EXPERIMENT: &str = "escape";
/// The overlap² at which a trial is timed.
const TARGET: f64 = 0.5;
/// A law is tested by fitting it up to this d. It holds if it then predicts every larger run within this factor.
const MOST_FITTED_D: usize = 4096;
const TOLERATED_FACTOR: f64 = 1.5;

const COLUMNS: [&str; 7] = [
    "δ",
    "median steps",
    "b in d^b",
    "miss of d^b",
    "p in (ln d)^p",
    "miss of (ln d)^p",
    "law",
];
const SETTINGS: &str = "Link hard:8, correlation loss, sphere, η = 0.1, fast design. Bars are 95% intervals. Where half of \
    the trials exceed their budget, the median is a bound. The exponents are fitted to all medians. For its miss, a law is \
    fitted on d ≤ 4096 alone, and the largest factor between it and a larger run is taken. The law with the lesser miss is \
    named, if that is within 1.5.";

/// A law of the steps, which is a line of their logarithm against its `abscissa`.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Growth {
    PowerOfD,
    PowerOfLog,
}

impl Growth {
    const BOTH: [Self; 2] = [Self::PowerOfD, Self::PowerOfLog];

    fn abscissa(self, d: usize) -> f64 {
        let log_d = (d as f64).ln();
        if self == Self::PowerOfD { log_d } else { log_d.ln() }
    }

    fn fit<'a>(self, medians: impl IntoIterator<Item = &'a Median>) -> Option<Line> {
        let straightened = |median: &Median| (self.abscissa(median.d), median.steps.map(|steps| steps.max(1.0).ln()));
        Line::fit(&Vec::from_iter(medians.into_iter().map(straightened)))
    }

    /// The largest factor by which a fit to the small dimensions misses a larger one; `None` if there is none.
    fn miss(self, medians: &[Median]) -> Option<f64> {
        let (small, large): (Vec<&Median>, Vec<&Median>) = medians.iter().partition(|median| median.d <= MOST_FITTED_D);
        let line = self.fit(small)?;
        let factor = |median: &Median| {
            (line.at(self.abscissa(median.d)).value - median.steps.value.ln())
                .abs()
                .exp()
        };
        large.into_iter().map(factor).reduce(f64::max)
    }

    fn in_words(self, exponent: f64) -> String {
        let base = if self == Self::PowerOfD { "d" } else { "(ln d)" };
        format!("{base}^{}", significant(exponent, 2))
    }
}

struct Median {
    d: usize,
    steps: Estimate,
}

fn draw(context: &Context) -> Result<Panel, FigureError> {
    let results = context.results(EXPERIMENT)?;

    let y_axis = Axis::log10("median steps to overlap² ½");
    let mut plot = Plot::new("Steps to escape, hard:8", wide_d_axis(), y_axis);
    let mut table = Table::new(COLUMNS);
    let mut laws = Vec::new();
    let by_delta = group_by(&results.cells, |cell| cell.settings.delta);
    for (index, (delta, cells)) in by_delta.iter().enumerate() {
        let points: Vec<NeededAt> = cells.iter().copied().map(median_of).collect();
        let color = Color::Ordered(index, by_delta.len());
        SortedPoints::new(&points).draw_joined(&mut plot, &format!("δ = {delta}"), color);

        let medians = measured(&points);
        let law = law_that_holds(&medians);
        let mut row = vec![delta.to_string(), quote_range(&points)];
        for growth in Growth::BOTH {
            row.push(
                growth
                    .fit(&medians)
                    .map(|line| bracketed(line.slope))
                    .unwrap_or_default(),
            );
            row.push(
                growth
                    .miss(&medians)
                    .map(|miss| significant(miss, 3))
                    .unwrap_or_default(),
            );
        }
        row.push(law.clone().unwrap_or("none".into()));
        table.push(row);
        laws.extend(law.map(|law| format!("{law} at δ = {delta}")));
    }
    plot.add(Series::at_least([]).labelled("over budget").colored(Color::Ink));

    Ok(Panel {
        title: "The running time of spherical descent".into(),
        plot: Some(plot),
        settings: SETTINGS.into(),
        paper: "The running time of the spherical dynamics is its first open problem.".into(),
        measured: match laws.is_empty() {
            true => "At no δ does a law of the steps to escape, fitted on small d, predict larger runs.".into(),
            false => format!("The median steps to escape grow as {}.", laws.join(", ")),
        },
        table: Some(table),
        cells: Some(cell_table(&results.cells, TARGET)),
        ..Panel::default()
    })
}

fn median_of(cell: &CellResults) -> NeededAt {
    NeededAt {
        d: cell.settings.d,
        needed: median_steps_to_overlap(cell, TARGET),
    }
}

fn measured(points: &[NeededAt]) -> Vec<Median> {
    let median = |point: &NeededAt| match point.needed {
        Needed::Measured(steps) => Some(Median { d: point.d, steps }),
        Needed::AtLeast(_) | Needed::AtMost(_) => None,
    };
    points.iter().filter_map(median).collect()
}

/// The law that predicts the large dimensions best, if it does so well enough.
fn law_that_holds(medians: &[Median]) -> Option<String> {
    let misses = Growth::BOTH
        .into_iter()
        .filter_map(|growth| Some((growth, growth.miss(medians)?)));
    let (growth, miss) = misses.min_by(|a, b| a.1.total_cmp(&b.1))?;
    let exponent = growth.fit(medians)?.slope.value;
    (miss <= TOLERATED_FACTOR).then(|| growth.in_words(exponent))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_law_is_named_only_if_it_predicts_the_larger_runs() {
        let law_of = |dimensions: &[usize], steps: fn(f64) -> f64| {
            let median = |&d: &usize| Median {
                d,
                steps: Estimate::around(steps(d as f64), 1.0),
            };
            law_that_holds(&Vec::from_iter(dimensions.iter().map(median)))
        };
        let wide = [256, 1024, 4096, 1 << 20];

        assert_eq!(law_of(&wide, |d| 3.0 * d.sqrt()).unwrap(), "d^0.5");
        assert_eq!(law_of(&wide, |d| d.ln().powi(3)).unwrap(), "(ln d)^3");
        assert_eq!(law_of(&wide, |d| 100.0 + d / 100.0), None);
        assert_eq!(law_of(&wide[..3], |d| 3.0 * d.sqrt()), None);
    }
}
