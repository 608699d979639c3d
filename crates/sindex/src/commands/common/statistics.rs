//! The statistics of a run's trials, in words.

use sindex_lab::stats::{Estimate, Steps, Trials};
use sindex_lab::{Goal, Resolved};
use sindex_report::significant;

use crate::commands::common::text::rounded;

const ERROR_DIGITS: usize = 2;

/// A line each for the goal, what was observed, the steps, and what the intervals rest on.
pub(crate) fn describe_trials(trials: Trials, settings: &Resolved) -> String {
    let sample = trials.sample_of(&settings.goal_name());
    let (name, typical) = match settings.goal {
        Goal::Risk => ("median risk", sample.median()),
        Goal::Overlap => ("mean overlap", sample.mean()),
        _ => ("mean overlap²", trials.sample_of("overlap_sq").mean()),
    };

    let mut text = String::new();
    if let Some(typical) = typical {
        text += &format!("{name} {}", with_interval(typical));
        match trials.diverged() {
            0 => text += "\n",
            diverged => text += &format!(", without the {diverged} that diverged\n"),
        }
    }

    for name in trials.observed_names() {
        let mean = trials.sample_of(name).mean();
        text.extend(mean.map(|mean| format!("mean {name} {}\n", with_interval(mean))));
    }
    if settings.is_limit() {
        return text
            + &format!(
                "Trials are repeats on {} rows, with d = {} in formulas. The errors allow for the bias of so few.\n",
                settings.n, settings.d
            );
    }

    let steps = match trials.median_steps() {
        Some(Steps::Measured(median)) => with_interval(median),
        Some(bound) => format!("at least {}", rounded(Some(bound.estimate().value))),
        None => return text,
    };
    match trials.censored() {
        0 => text += &format!("median steps {steps}\n"),
        censored => text += &format!("median steps {steps}; {censored} censored, which ended before they arrived\n"),
    }

    if trials.blocks() == 1 {
        text += "All trials share one X, so most errors leave out how much X matters; ⟦block=1⟧ draws one for each.\n";
    }
    text
}

fn with_interval(estimate: Estimate) -> String {
    let [value, low, high] = [estimate.value, estimate.low, estimate.high].map(|number| rounded(Some(number)));
    let value = match estimate.standard_error() {
        Some(error) if error > 0.0 => format!("{value} ± {} s.e.", significant(error, ERROR_DIGITS)),
        _ => value,
    };
    match (estimate.low.is_finite(), estimate.high.is_finite()) {
        (true, true) => format!("{value} (95%: {low} to {high})"),
        (true, false) => format!("{value} (95%: {low} or more)"),
        (false, true) => format!("{value} (95%: {high} or less)"),
        (false, false) => value,
    }
}
