//! What no intensity can show.

use sindex_phase::ComplexFit;

use super::recording::Recording;
use crate::commands::fit::text::first_few;

/// What no label relates between one row of a transmission matrix and the next.
pub(super) fn own_to_each_row(fit: &ComplexFit) -> &'static str {
    match (fit.real, fit.conjugate_ambiguous) {
        (true, _) => "its own unknown sign",
        (false, false) => "its own unknown phase",
        (false, true) => "its own unknown phase, and its own conjugate twin",
    }
}

/// One phrase for each thing.
pub(super) fn unknowable(fits: &[ComplexFit], recording: &Recording) -> Vec<String> {
    let Some(fit) = fits.first() else {
        return Vec::new();
    };
    let [phase, twin] = match (fits.len() > 1, fit.real) {
        (false, true) => ["the sign of θ", ""],
        (true, true) => ["the sign of each row of θ", ""],
        (false, false) => [
            "the global phase of θ",
            "whether θ or its conjugate twin is meant, since X is real",
        ],
        (true, false) => [
            "the phase of each row of θ",
            "for each row, whether it or its conjugate twin is meant, since X is real",
        ],
    };
    let mut parts = vec![phase.to_string()];
    parts.extend(fit.conjugate_ambiguous.then(|| twin.into()));

    if recording.has_masks {
        let place = if recording.centred {
            "their centre"
        } else {
            "their first pixel"
        };
        parts.push(format!(
            "a shift of the frames, which only tilts θ's phase (the frequency 0 is taken to be at {place})"
        ));
    }
    match (fit.unlit.len(), recording.has_masks) {
        (0, _) => {}
        (count, true) => parts.push(format!(
            "the {count} pixels outside the masks' support, which are given as 0"
        )),
        (_, false) => parts.push(format!(
            "the entries that no row lights: {}",
            first_few(fit.unlit.iter().map(usize::to_string))
        )),
    }
    parts
}
