//! The statistics of a run's trials, in words.

use sindex_lab::stats::{Estimate, Quantity, Steps, Trials};

use crate::commands::common::text::rounded;

/// A line each for the overlap², the steps, and what the intervals rest on.
pub(crate) fn describe_trials(trials: Trials) -> String {
    let overlaps = trials.sample(Quantity::OverlapSq, |trial| trial.overlap_sq);
    let mut text = String::new();
    if let Some(mean) = overlaps.mean() {
        text += &format!("mean overlap² {}", with_interval(mean));
        match trials.diverged() {
            0 => text += "\n",
            diverged => text += &format!(", without the {diverged} that diverged\n"),
        }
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
        text += "All trials share one X, which most intervals cannot rest on; --block 1 draws one for each.\n";
    }
    text
}

fn with_interval(estimate: Estimate) -> String {
    let [value, low, high] = [estimate.value, estimate.low, estimate.high].map(|number| rounded(Some(number)));
    match (estimate.low.is_finite(), estimate.high.is_finite()) {
        (true, true) => format!("{value} (95%: {low} to {high})"),
        (true, false) => format!("{value} (95%: {low} or more)"),
        (false, true) => format!("{value} (95%: {high} or less)"),
        (false, false) => value,
    }
}
