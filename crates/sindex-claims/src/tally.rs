//! What several reports come to.

use crate::evidence::verdict::{Meaning, Verdict};
use crate::report::Report;

/// The count of each verdict, and a line for each kind of violation that names its claims and says what it means.
pub fn tally(reports: &[Report]) -> String {
    let count = |verdict: Verdict| reports.iter().filter(|report| report.verdict == verdict).count();
    let ids = |meaning: Meaning| {
        let meant = reports.iter().filter(|report| report.meaning == meaning);
        meant.map(|report| report.id).collect::<Vec<_>>()
    };

    let refuted = ids(Meaning::Refuted).len();
    let mut lines = vec![format!(
        "{} hold, {} inconclusive, {} violated ({refuted} under hypotheses that are met).",
        count(Verdict::Holds),
        count(Verdict::Inconclusive),
        count(Verdict::Violated),
    )];

    for meaning in [Meaning::UnknownConstants, Meaning::OutsideHypotheses, Meaning::Refuted] {
        let ids = ids(meaning);
        if !ids.is_empty() {
            lines.push(format!("{meaning}: {}.", ids.join(", ")));
        }
    }
    if refuted == 0 {
        lines.push("None of these measurements shows the paper to be wrong, with any corrections as listed.".into());
    }
    lines.join("\n")
}
