//! What to do about trials that failed.

use sindex_lab::{Method, Resolved, Start, TrialResult};
use sindex_optim::Stop;

/// The stop reasons that get advice, in the order in which it is given.
const FAILURES: [Stop; 5] = [Stop::Diverged, Stop::Saturated, Stop::Flat, Stop::Stalled, Stop::Memory];
/// A start below this radius is one that θ is meant to grow away from.
const SMALL_START: f64 = 0.5;
/// A norm that has changed by less than this share of itself is still that of the start.
const UNMOVED: f64 = 0.01;
/// Fewer steps than these are a look at the start, and nobody expects them to leave it.
const LEAST_STEPS_TO_LEAVE: u64 = 1000;

/// A note for each kind of failure among these groups of trials, each of which comes with its settings.
pub(crate) fn advice(groups: &[(&Resolved, &[TrialResult])]) -> Vec<String> {
    let failures = FAILURES.into_iter().filter_map(|stop| {
        let (settings, share) = count(groups, |_, trial| trial.stop_reason() == Some(stop))?;
        Some(format!("{share} ended as {stop}: {}", remedy(stop, settings)?))
    });
    let unmoved = count(groups, has_not_left_its_start).map(|(settings, share)| {
        let pace = if settings.method == Method::Flow {
            "⟦time⟧"
        } else {
            "⟦eta⟧"
        };
        format!("{share} never left their start: the gradient is tiny there; raise ⟦init_radius⟧ or {pace}")
    });
    failures.chain(unmoved).collect()
}

/// The settings of the first trial that `is_affected`, and how many are, in words.
fn count<'a>(
    groups: &[(&'a Resolved, &[TrialResult])],
    is_affected: impl Fn(&Resolved, &TrialResult) -> bool,
) -> Option<(&'a Resolved, String)> {
    let affected_in = |&(settings, trials): &(&Resolved, &[TrialResult])| {
        trials.iter().filter(|trial| is_affected(settings, trial)).count()
    };
    let (settings, _) = groups.iter().find(|group| affected_in(group) > 0)?;

    let affected: usize = groups.iter().map(affected_in).sum();
    let total: usize = groups.iter().map(|(_, trials)| trials.len()).sum();
    Some((settings, format!("{affected} of {total} trials")))
}

/// Whether a long run from a small start used up its steps at the norm that it began with.
fn has_not_left_its_start(settings: &Resolved, trial: &TrialResult) -> bool {
    let is_long = settings.method == Method::Flow || trial.steps >= LEAST_STEPS_TO_LEAVE;
    let is_unmoved = |norm: f64| (norm / settings.init_radius - 1.0).abs() < UNMOVED;
    trial.stop_reason() == Some(Stop::Steps)
        && is_long
        && settings.init != Start::File
        && settings.init_radius < SMALL_START
        && trial.norm.is_some_and(is_unmoved)
}

fn remedy(stop: Stop, settings: &Resolved) -> Option<String> {
    let remedy = match stop {
        Stop::Diverged | Stop::Saturated if settings.method == Method::Flow => {
            "this loss does not hold ‖θ‖ in check; use ⟦geometry=sphere⟧"
        }
        Stop::Diverged => "the step is too large, or the loss has no minimum; lower ⟦eta⟧",
        Stop::Saturated => "θ lies on the link's plateau; lower ⟦eta⟧ or ⟦init_radius⟧",
        Stop::Flat => {
            "the student has no slope at any row, so there is no gradient to follow; use a smooth ⟦student⟧, \
             or another ⟦init_radius⟧"
        }
        Stop::Stalled => return Some(remedy_for_stalling(&settings.link)),
        Stop::Memory if settings.is_limit() => {
            "the rows' coordinates have filled up; use ⟦design=fast⟧, or fewer steps"
        }
        Stop::Memory => "the lazy design's budget ended; raise ⟦memory⟧ or take fewer steps",
        _ => return None,
    };
    Some(remedy.into())
}

fn remedy_for_stalling(link: &str) -> String {
    match link.strip_prefix("hard:") {
        Some(level) => {
            format!("the flow is stuck on the hard link's kinks; use the smooth link, ⟦link=smooth:{level}⟧")
        }
        None => "the solver's budget is too small; raise ⟦steps⟧, or if the link has kinks use a smooth one".into(),
    }
}
