//! A law through each curve of a sweep.

use sindex_lab::stats::Estimate;
use sindex_report::{Color, Plot, significant};

use crate::plots::sweep::marks::ReadingAt;
use crate::plots::sweep::measure::Reading;
use crate::reduce::law::{FittedLaw, Law};
use crate::reduce::log_fits::describe_coefficients;

/// Of a coefficient in a legend, and of its error.
const DIGITS: usize = 3;
const ERROR_DIGITS: usize = 2;

/// The law of one curve, and how many of its points that leaves out.
pub(super) struct CurveLaw {
    fitted: Option<FittedLaw>,
    left_out: usize,
}

impl CurveLaw {
    /// A bound is no point, and a cell that lost trials would bend the law, so both stay out.
    pub(super) fn fit(law: Law, readings: &[ReadingAt]) -> Self {
        let usable = |at: &ReadingAt| match at.reading {
            Reading::Value(estimate) if law.can_use(at.x, estimate) => Some((at.x, estimate)),
            _ => None,
        };
        let points: Vec<(f64, Estimate)> = readings.iter().filter_map(usable).collect();
        Self {
            fitted: law.fit(&points),
            left_out: readings.len() - points.len(),
        }
    }

    pub(super) fn coefficient(&self) -> Option<Estimate> {
        self.fitted.map(|fitted| fitted.line.slope)
    }

    /// Its line, with b and the half width of b's interval in the legend.
    pub(super) fn draw(&self, plot: &mut Plot, law: Law, color: Color) {
        let (Some(fitted), Some(b)) = (self.fitted, self.coefficient()) else {
            return;
        };
        let name = if law == Law::Power { "exponent" } else { "slope" };
        let error = Some(significant(b.high - b.value, ERROR_DIGITS)).filter(|error| !error.is_empty());

        let label = format!(
            "{name} {} ± {}",
            significant(b.value, DIGITS),
            error.unwrap_or("∞".into())
        );
        plot.add(fitted.series().labelled(label).colored(color));
    }
}

/// Sentences for a caption, each after a space.
pub(super) fn describe(law: Law, x: &str, coefficients: &[(String, Option<Estimate>)], laws: &[CurveLaw]) -> String {
    let mut caption = format!(" {}", describe_coefficients(law, x, coefficients));
    let left_out: usize = laws.iter().map(|law| law.left_out).sum();
    if left_out > 0 {
        caption +=
            &format!(" The fits leave out {left_out} points that are bounds, lost trials, or have no logarithm.");
    }
    caption
}
