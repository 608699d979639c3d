//! What a fit records about its data, beside its numbers.

use serde_json::{Map, Value, json};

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
    pub(super) fn to_json(&self) -> Map<String, Value> {
        Map::from_iter([
            ("target".into(), json!(self.target)),
            ("dropped_rows".into(), json!(self.dropped_rows)),
            ("notes".into(), json!(self.notes)),
        ])
    }
}
