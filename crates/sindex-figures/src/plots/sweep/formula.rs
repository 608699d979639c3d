//! An axis that is a formula, such as `steps/ln(d)`, to test whether curves collapse.

use sindex_formula::Formula;
use sindex_lab::stats::Estimate;
use sindex_lab::{CellResults, DesignKind};

use crate::error::FigureError;
use crate::plots::sweep::grid::coordinate;
use crate::plots::sweep::measure::Reading;

/// A formula in the settings, and in one `subject`: the setting, step or result that it rescales.
#[derive(Debug, Clone)]
pub(super) struct AxisFormula {
    pub(super) text: String,
    formula: Formula,
    subject: String,
}

/// The key of the setting that a variable stands for.
fn key_of(variable: &str) -> String {
    match variable.to_lowercase().as_str() {
        "m" => "link".into(),
        key => key.into(),
    }
}

impl AxisFormula {
    /// `None` for a plain name. `axis` is `x` or `y`, for a refusal.
    pub(super) fn parse(axis: &'static str, text: &str) -> Result<Option<Self>, FigureError> {
        let text = text.trim();
        // A hyphen between words belongs to a name, as in `init-radius`.
        let is_word = |part: &str| {
            part.starts_with(char::is_alphabetic)
                && part.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
        };
        if text.is_empty() || text.split('-').all(is_word) {
            return Ok(None);
        }

        Ok(Some(Self {
            text: text.into(),
            formula: Formula::parse(text).map_err(|error| FigureError::refusal(axis, error))?,
            subject: String::new(),
        }))
    }

    pub(super) fn subject(&self) -> &str {
        &self.subject
    }

    pub(super) fn keys(&self) -> Vec<String> {
        self.formula.variables().into_iter().map(key_of).collect()
    }

    /// Names the subject. Every other variable must be a number in some cell.
    pub(super) fn of_subject(
        self,
        axis: &'static str,
        subject: &str,
        cells: &[CellResults],
    ) -> Result<Self, FigureError> {
        let is_unknown = |key: &&String| *key != subject && cells.iter().all(|cell| coordinate(cell, key).is_none());
        if let Some(key) = self.keys().iter().find(is_unknown) {
            return Err(FigureError::refusal(
                axis,
                format!("`{key}` is not a numeric setting of this sweep, so the formula has no value"),
            ));
        }
        let subject = subject.into();
        Ok(Self { subject, ..self })
    }

    /// Its value in `cell` where the subject is `value`; NaN if there is none.
    pub(super) fn at(&self, cell: &CellResults, value: f64) -> f64 {
        let bound = |variable| match key_of(variable) {
            key if key == self.subject => Some((variable, value)),
            // At d = ∞ one pass counts its steps in the dimension that stands in, so that step/d is its time.
            key if key == "d" && self.subject.starts_with("step") && cell.settings.design == DesignKind::Fresh => {
                Some((variable, cell.settings.d as f64))
            }
            key => Some((variable, coordinate(cell, &key).filter(|value| value.is_finite())?)),
        };
        let values: Option<Vec<(&str, f64)>> = self.formula.variables().into_iter().map(bound).collect();
        values
            .and_then(|values| self.formula.eval(&values).ok())
            .unwrap_or(f64::NAN)
    }

    /// A reading of the subject, with its interval's ends taken through the formula too.
    pub(super) fn of_reading(&self, cell: &CellResults, reading: Reading) -> Reading {
        let mapped = |estimate: Estimate| match self.rises_at(cell, estimate.value) {
            true => estimate.map(|value| self.at(cell, value)),
            false => estimate.map_falling(|value| self.at(cell, value)),
        };

        match reading {
            Reading::Value(estimate) | Reading::Incomplete(estimate) if !self.at(cell, estimate.value).is_finite() => {
                Reading::Missing
            }
            Reading::Value(estimate) => Reading::Value(mapped(estimate)),
            Reading::Incomplete(estimate) => Reading::Incomplete(mapped(estimate)),
            Reading::AtLeast(bound) if self.rises_at(cell, bound) => Reading::AtLeast(self.at(cell, bound)),
            // A falling formula makes it an upper bound, which is no reading.
            Reading::AtLeast(_) | Reading::Missing => Reading::Missing,
            Reading::Diverged => Reading::Diverged,
        }
    }

    fn rises_at(&self, cell: &CellResults, value: f64) -> bool {
        let nudge = f64::EPSILON.sqrt() * value.abs().max(f64::MIN_POSITIVE.sqrt());
        self.at(cell, value + nudge) >= self.at(cell, value)
    }
}
