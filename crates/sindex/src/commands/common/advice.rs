//! What to do about trials that failed.

use sindex_lab::{Method, Resolved, TrialResult};
use sindex_optim::Stop;

/// The stop reasons that get advice, in the order in which it is given.
const FAILURES: [Stop; 4] = [Stop::Diverged, Stop::Saturated, Stop::Stalled, Stop::Memory];

/// A note for each kind of failure among these groups of trials, each of which comes with its settings.
pub(crate) fn advice(groups: &[(&Resolved, &[TrialResult])]) -> Vec<String> {
    FAILURES.into_iter().filter_map(|stop| note(stop, groups)).collect()
}

/// How many trials ended with `stop`, and the remedy for the first of them.
fn note(stop: Stop, groups: &[(&Resolved, &[TrialResult])]) -> Option<String> {
    let count_failed = |trials: &[TrialResult]| trials.iter().filter(|trial| trial.stop_reason() == Some(stop)).count();

    let (settings, _) = groups.iter().find(|(_, trials)| count_failed(trials) > 0)?;
    let remedy = remedy(stop, settings)?;

    let failed: usize = groups.iter().map(|(_, trials)| count_failed(trials)).sum();
    let total: usize = groups.iter().map(|(_, trials)| trials.len()).sum();
    Some(format!("{failed} of {total} trials ended as {stop}: {remedy}"))
}

fn remedy(stop: Stop, settings: &Resolved) -> Option<String> {
    let remedy = match stop {
        Stop::Diverged | Stop::Saturated if settings.method == Method::Flow => {
            "this loss does not hold ‖θ‖ in check; use --geometry sphere"
        }
        Stop::Diverged => "the step is too large, or the loss has no minimum; lower --eta",
        Stop::Saturated => "θ lies on the link's plateau; lower --eta or --init-radius",
        Stop::Stalled => return Some(remedy_for_stalling(&settings.link)),
        Stop::Memory => "the lazy design's budget ended; raise --memory or take fewer steps",
        _ => return None,
    };
    Some(remedy.into())
}

fn remedy_for_stalling(link: &str) -> String {
    match link.strip_prefix("hard:") {
        Some(level) => {
            format!("the flow is stuck on the hard link's kinks; use the smooth link, --link smooth:{level}")
        }
        None => "the solver's budget is too small; raise --steps, or if the link has kinks use a smooth one".into(),
    }
}
