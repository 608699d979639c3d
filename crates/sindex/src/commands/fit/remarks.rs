//! What a fit records about its data, beside its numbers.

use serde_json::{Map, Value, json};

use crate::commands::common::remedy::{Spelling, spelled};

/// Fewer labels could share the largest value by chance.
const FEWEST_SATURATED_LABELS: usize = 3;

/// What the labels were, which rows were left out, and what the user was told.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Remarks {
    /// The name of the labels' column or variable, if it has one.
    pub target: Option<String>,
    /// The rows that were left out for a missing value, counting samples from 1.
    pub dropped_rows: Vec<usize>,
    /// The choices made in reading and fitting the data, and any advice.
    pub notes: Vec<String>,
}

impl Remarks {
    /// They are stored, so their remedies cannot be left to whoever prints them.
    pub(super) fn spell_notes(&mut self, spelling: Spelling) {
        self.notes.iter_mut().for_each(|note| *note = spelled(note, spelling));
    }

    pub(super) fn to_json(&self) -> Map<String, Value> {
        Map::from_iter([
            ("target".into(), json!(self.target)),
            ("dropped_rows".into(), json!(self.dropped_rows)),
            ("notes".into(), json!(self.notes)),
        ])
    }
}

/// Says so if several labels share the largest value.
pub(super) fn ceiling_advice(labels: &[f64]) -> Option<String> {
    let largest = labels.iter().copied().fold(f64::MIN, f64::max);
    let ties = labels.iter().filter(|&&label| label == largest).count();

    (FEWEST_SATURATED_LABELS..labels.len())
        .contains(&ties)
        .then(|| format!("{ties} labels share the largest value; if the detector saturates, use the link hard:auto"))
}
