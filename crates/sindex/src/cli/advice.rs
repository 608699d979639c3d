//! What to do about trials that failed.

use sindex_lab::{Method, Resolved, TrialResult};

/// What to do about each kind of failure that occurred.
pub(super) fn advice<'a>(trials: impl Iterator<Item = (&'a Resolved, &'a TrialResult)> + Clone) -> Vec<String> {
    let note = |stop: &str| {
        let (settings, _) = trials.clone().find(|(_, trial)| trial.stop == stop)?;
        let remedy = match (stop, settings.link.strip_prefix("hard:")) {
            ("diverged" | "saturated", _) if settings.method == Method::Flow => {
                "this loss does not hold ‖θ‖ in check; use --geometry sphere".into()
            }
            ("diverged", _) => "the step is too large, or the loss has no minimum; lower --eta".into(),
            ("saturated", _) => "θ lies on the link's plateau; lower --eta or --init-radius".into(),
            ("stalled", Some(level)) => {
                format!("the flow is stuck on the hard link's kinks; use the smooth link, --link smooth:{level}")
            }
            ("stalled", None) => {
                "the solver's budget is too small; raise --steps, or if the link has kinks use a smooth one".into()
            }
            _ => "the lazy design's budget ended; raise --memory or take fewer steps".to_string(),
        };
        Some(format!(
            "{} of {} trials ended as {stop}: {remedy}",
            trials.clone().filter(|(_, trial)| trial.stop == stop).count(),
            trials.clone().count()
        ))
    };
    ["diverged", "saturated", "stalled", "memory"]
        .into_iter()
        .filter_map(note)
        .collect()
}
