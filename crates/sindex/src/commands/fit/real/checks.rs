//! The plots by which a statistician checks a fit.

use sindex_figures::PlotFiles;
use sindex_fit::Family;
use sindex_fit::common::chance::{NORMAL_QUANTILE, normal_quantile};
use sindex_report::{Axis, Color, Datum, Plot, Series};

use super::fitted::Fitted;
use super::plot::MOST_ROWS;
use crate::commands::fit::files::{CALIBRATION_PLOT, QUANTILE_PLOT, RESIDUAL_PLOT};

/// Rows are averaged in so many runs of like fitted values, each with at least so many rows.
const MOST_RUNS: usize = 10;
const LEAST_RUN_ROWS: usize = 10;

#[derive(Clone, Copy)]
pub(super) enum Check {
    Residuals,
    Quantiles,
    Calibration,
}

/// A row that the fit kept.
#[derive(Clone, Copy)]
struct Row {
    fitted: f64,
    label: f64,
    /// Standardised.
    residual: f64,
    weight: f64,
}

impl Check {
    /// The residuals of outcomes lie on two lines, and show nothing.
    pub(super) fn of(family: Family) -> &'static [Self] {
        match family {
            Family::Binomial => &[Self::Calibration],
            _ => &[Self::Residuals, Self::Quantiles],
        }
    }

    pub(super) fn files(self) -> PlotFiles {
        match self {
            Self::Residuals => RESIDUAL_PLOT,
            Self::Quantiles => QUANTILE_PLOT,
            Self::Calibration => CALIBRATION_PLOT,
        }
    }

    /// Its title, and how to read it.
    pub(super) fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Residuals => (
                "Residuals",
                "Their means should be 0 throughout. A curve asks for another link, and a funnel for weights or another family.",
            ),
            Self::Quantiles => (
                "Quantiles",
                "Normal noise lies on the line. Points that leave it at the ends are heavy tails or outliers. Small counts lie in steps.",
            ),
            Self::Calibration => (
                "Calibration",
                "Among rows with like fitted chances, the share of 1s should be that chance, within its bar.",
            ),
        }
    }

    pub(super) fn plot(self, fitted: &Fitted) -> Plot {
        let mut rows = kept_rows(fitted);
        let plot = |x: &str, y: &str| Plot::new(self.words().0, Axis::linear(x), Axis::linear(y));
        match self {
            Self::Residuals => {
                let mut plot = plot("fitted value", "standardised residual");
                let dots = rows.iter().map(|row| Datum::new(row.fitted, row.residual));
                plot.add(Series::cloud(thinned(dots)).labelled("rows"));
                plot.add(
                    Series::points(runs(&rows).map(mean_residual))
                        .labelled("means, with 95% bars")
                        .colored(Color::Ink),
                );
                plot.mark_y(0.0, "");
                plot
            }
            Self::Quantiles => {
                rows.sort_by(|a, b| a.residual.total_cmp(&b.residual));
                let expected = |rank: usize| normal_quantile((rank as f64 + 0.5) / rows.len() as f64);
                let dots = thinned(
                    rows.iter()
                        .enumerate()
                        .map(|(rank, row)| Datum::new(expected(rank), row.residual)),
                );
                let line = dots
                    .first()
                    .into_iter()
                    .chain(dots.last())
                    .map(|dot| Datum::new(dot.x, dot.x));
                let line = Series::dashed(line).labelled("normal noise").colored(Color::Ink);
                plot("normal quantile", "standardised residual")
                    .with(Series::cloud(dots).labelled("rows"))
                    .with(line)
            }
            Self::Calibration => {
                let line = Series::dashed([0.0, 1.0].map(|chance| Datum::new(chance, chance)));
                plot("fitted chance", "share of 1s")
                    .with(Series::points(runs(&rows).map(share_of_ones)).labelled("runs of rows, with 95% bars"))
                    .with(line.labelled("calibrated").colored(Color::Ink))
            }
        }
    }
}

/// In the order of their fitted values.
fn kept_rows(fitted: &Fitted) -> Vec<Row> {
    let residuals = fitted.standardised_residuals();
    let row = |index: usize| Row {
        fitted: fitted.fitted.y[index],
        label: fitted.labels[index],
        residual: if residuals[index].is_nan() {
            0.0
        } else {
            residuals[index]
        },
        weight: fitted.annotations.share_of(index),
    };
    let all = (0..residuals.len()).filter(|&index| !fitted.is_outlier[index]).map(row);
    let mut rows: Vec<Row> = all
        .filter(|row| row.weight > 0.0 && (row.fitted + row.residual).is_finite())
        .collect();
    rows.sort_by(|a, b| a.fitted.total_cmp(&b.fitted));
    rows
}

/// Evenly spaced ones, and the last.
fn thinned(dots: impl ExactSizeIterator<Item = Datum>) -> Vec<Datum> {
    let (count, stride) = (dots.len(), dots.len() / MOST_ROWS + 1);
    let kept = dots
        .enumerate()
        .filter(|(index, _)| index % stride == 0 || index + 1 == count);
    kept.map(|(_, dot)| dot).collect()
}

fn runs(rows: &[Row]) -> impl Iterator<Item = &[Row]> {
    let count = (rows.len() / LEAST_RUN_ROWS).clamp(1, MOST_RUNS).min(rows.len());
    (0..count).map(move |run| &rows[run * rows.len() / count..(run + 1) * rows.len() / count])
}

fn mean_residual(run: &[Row]) -> Datum {
    let count = run.len() as f64;
    let mean_of = |value: &dyn Fn(&Row) -> f64| run.iter().map(value).sum::<f64>() / count;
    let mean = mean_of(&|row| row.residual);
    let reach = NORMAL_QUANTILE * (mean_of(&|row| (row.residual - mean).powi(2)) / (count - 1.0).max(1.0)).sqrt();
    Datum::new(mean_of(&|row| row.fitted), mean).within(mean - reach, mean + reach)
}

/// With Wilson's interval.
fn share_of_ones(run: &[Row]) -> Datum {
    let trials: f64 = run.iter().map(|row| row.weight).sum();
    let mean_of = |value: fn(&Row) -> f64| run.iter().map(|row| row.weight * value(row)).sum::<f64>() / trials;
    let (share, extra) = (mean_of(|row| row.label), NORMAL_QUANTILE.powi(2) / trials);

    let centre = (share + extra / 2.0) / (1.0 + extra);
    let reach = (extra * (share * (1.0 - share) + extra / 4.0)).sqrt() / (1.0 + extra);
    Datum::new(mean_of(|row| row.fitted), share).within(centre - reach, centre + reach)
}
