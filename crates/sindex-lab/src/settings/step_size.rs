//! The setting `eta`: a number, or a formula in the step.

use sindex_formula::{Formula, Function};

use super::formula::Variables;
use crate::error::LabError;

const KEY: &str = "eta";
const STEP: &str = "t";
/// A schedule is tried on this many first steps, and on as many spread over the rest.
const PROBES: u64 = 1024;

/// η at each step.
#[derive(Debug, Clone)]
pub(super) struct StepSize {
    pub(super) largest: f64,
    pub(super) schedule: Option<Function>,
}

impl StepSize {
    pub(super) fn constant(eta: f64) -> Self {
        Self {
            largest: eta,
            schedule: None,
        }
    }

    /// The formula `text`, for a run of this many `steps`, which it may also use.
    pub(super) fn scheduled(text: &str, variables: Variables, steps: u64) -> Result<Self, LabError> {
        let (schedule, largest) = in_step(KEY, text, variables, steps)?;
        if largest == 0.0 {
            return Err(LabError::setting(
                KEY,
                format!("`{text}` is 0 at every step; make it positive"),
            ));
        }
        Ok(Self {
            largest,
            schedule: Some(schedule),
        })
    }
}

/// Whether `text` is a formula in the step.
pub(super) fn is_schedule(text: &str) -> bool {
    Formula::parse(text).is_ok_and(|formula| formula.variables().contains(&STEP))
}

/// The formula `text` of `key` as a function of the step, and its largest value over so many `steps`. It must not be negative.
pub(super) fn in_step(
    key: &'static str,
    text: &str,
    variables: Variables,
    steps: u64,
) -> Result<(Function, f64), LabError> {
    let known = [variables, &[("steps", steps as f64)]].concat();
    let compile = |formula: Formula| {
        // This names every variable that a misspelt one could have been.
        formula.eval(&[&known[..], &[(STEP, 0.0)]].concat())?;
        formula.with_values(&known).function_of(STEP)
    };
    let schedule = Formula::parse(text)
        .and_then(compile)
        .map_err(|error| LabError::setting(key, error))?;

    let last = steps.saturating_sub(1);
    let spread = (1..=PROBES).map(|probe| probe * last / PROBES);
    let mut largest: f64 = 0.0;
    for step in (0..=last.min(PROBES)).chain(spread) {
        let [value, ..] = schedule.at(step as f64);
        if !(value >= 0.0 && value.is_finite()) {
            let problem =
                format!("`{text}` is {value} at t = {step}; it must be finite and not negative from t = 0 on");
            return Err(LabError::setting(key, problem));
        }
        largest = largest.max(value);
    }
    Ok((schedule, largest))
}
