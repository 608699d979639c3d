//! Where a figure's numbers come from, in words.

use sindex_lab::{Resolved, Results};

use crate::reduce::group::{distinct, group_by};

/// The size of a sweep, and how its trials ended.
pub(crate) fn provenance(results: &Results) -> String {
    format!(
        "d = {}. Trials a point: {}. Seed {}, precision {}, engine {}, design {}. Ends: {}.",
        listed(results, |settings| if settings.is_limit() {
            "∞".into()
        } else {
            settings.d.to_string()
        }),
        listed(results, |settings| settings.trials),
        listed(results, |settings| settings.seed),
        listed(results, |settings| settings.precision),
        listed(results, |settings| settings.engine),
        listed(results, |settings| settings.design),
        stop_counts(results)
    )
}

/// The distinct values of a setting.
pub(crate) fn listed<T: ToString>(results: &Results, setting: impl Fn(&Resolved) -> T) -> String {
    let values = results.cells.iter().map(|cell| setting(&cell.settings).to_string());
    distinct(values).join(", ")
}

/// How many trials ended for each reason.
fn stop_counts(results: &Results) -> String {
    let trials = results.cells.iter().flat_map(|cell| &cell.trials);
    let counts: Vec<String> = group_by(trials, |trial| &trial.stop)
        .iter()
        .map(|(stop, trials)| format!("{} {stop}", trials.len()))
        .collect();
    counts.join(", ")
}
