//! What a caption must add, so that a picture is not read as more than it shows.

use sindex_lab::stats::Estimate;
use sindex_lab::{CellResults, Results};

use crate::plots::sweep::bars::Bars;
use crate::plots::sweep::measure::Measure;

/// Sentences about the trials that gave no value, each after a space.
pub(super) fn lost_trials(results: &Results, measure: Measure) -> String {
    let (mut diverged, mut censored) = (0, 0);
    for cell in &results.cells {
        let trials = cell.statistics();
        diverged += trials.diverged();
        censored += match measure {
            Measure::Steps => trials.censored(),
            _ => cell.trials.iter().filter(|trial| trial.was_cut_short()).count(),
        };
    }

    let (finished, _) = results.progress();
    let mut sentences = String::new();
    if diverged > 0 {
        let fate = match measure {
            Measure::Success => "count as failures",
            Measure::Steps => "count as never arriving",
            _ => "are left out",
        };
        sentences += &format!(" {diverged} of {finished} trials diverged, and {fate}.");
    }
    if censored > 0 {
        sentences += &format!(" {censored} of {finished} trials are censored: they ended before they arrived.");
    }
    sentences
}

/// A sentence, after a space, for a fit in ln d.
pub(super) fn limits_left_out(results: &Results) -> &'static str {
    let has_limits = results.cells.iter().any(|cell| cell.settings.is_limit());
    if has_limits {
        " The cells at d = ∞ have no ln d, and are left out."
    } else {
        ""
    }
}

/// A sentence, after a space, if some cell at d = ∞ has no value at its end.
pub(super) fn unknown_limits(results: &Results) -> String {
    let is_unknown = |cell: &&CellResults| cell.statistics().unknown_from().is_some();
    match results.cells.iter().filter(is_unknown).count() {
        0 => String::new(),
        count => format!(
            " In {count} cells the limit at d = ∞ ends early, where it is no longer known; more rows may go further."
        ),
    }
}

/// A sentence, after a space, if some cell of several trials has too few draws of X for what `bars` show.
pub(super) fn lost_bars(results: &Results, measure: Measure, bars: Bars) -> &'static str {
    let is_open = |estimate: Estimate| estimate.low.is_infinite() && estimate.high.is_infinite();
    let lacks_interval =
        |cell: &CellResults| cell.trials.len() > 1 && measure.of_cell(cell).estimate().is_some_and(is_open);
    let has_one_x =
        |cell: &CellResults| cell.settings.block > 1 && cell.statistics().blocks() == 1 && lacks_interval(cell);
    let shares_x = |cell: &CellResults| cell.settings.block > 1 && lacks_interval(cell);
    match bars {
        Bars::StandardError if results.cells.iter().any(has_one_x) => {
            " The trials of some points share one X, so their errors leave out how much X matters; block = 1 gives each \
             its own."
        }
        Bars::Interval if results.cells.iter().any(shares_x) => {
            " Some points have too few independent trials for an interval; run more, or set block = 1 so that each has \
             its own X."
        }
        Bars::Interval if results.cells.iter().any(lacks_interval) => {
            " Some points have too few independent trials for an interval; run more."
        }
        _ => "",
    }
}
