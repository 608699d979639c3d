//! Tables of what the mathematics predicts.

use serde::Deserialize;
use serde_json::{Map, Value};
use sindex_figures::theory_plot;
use sindex_lab::{TheoryQuery, TheoryRows};
use sindex_report::{Plot, Table, significant};

use crate::commands::common::context::Context;
use crate::commands::common::keywords::Keywords;
use crate::commands::common::keywords::group::OfTheory;
use crate::commands::common::text::NO_VALUE;
use crate::commands::error::CommandError;
use crate::commands::outcome::Outcome;

/// Significant digits in a summary: more than of a measurement, since these values have no sampling error.
const DIGITS: usize = 8;
/// Characters given to each name when a single row is listed downwards.
const NAME_WIDTH: usize = 21;

/// Computes one of the [`THEORY_TABLES`](sindex_lab::THEORY_TABLES): `sindex theory`.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
pub struct TheoryRequest {
    /// The table to compute
    pub table: String,

    /// Its link and its parameters, by name
    #[cfg_attr(feature = "cli", command(flatten))]
    pub parameters: Keywords<OfTheory>,
}

impl TheoryRequest {
    /// Computes a row for each combination of parameters.
    pub fn execute(self, context: &Context) -> Result<TheoryOutcome, CommandError> {
        let defaults = TheoryQuery::new(&self.table)?.with_registry(context.registry());
        let query = self.parameters.fill(defaults, TheoryQuery::with)?;
        Ok(TheoryOutcome {
            table: query.execute(context.control)?,
            name: self.table,
        })
    }
}

/// A table of theory.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct TheoryOutcome {
    /// The table's name.
    pub name: String,
    /// Its rows.
    pub table: TheoryRows,
}

impl TheoryOutcome {
    /// The main result against an input that varies; `None` if there is none, or too many curves.
    pub fn plot(&self) -> Option<Plot> {
        theory_plot(&self.name, &self.table)
    }
}

impl Outcome for TheoryOutcome {
    fn summary(&self) -> String {
        match self.table.rows.as_slice() {
            [row] => list_downwards(row),
            rows => tabulate(rows).to_string(),
        }
    }

    /// An object for a single row, and otherwise an array of them.
    fn to_json(&self) -> Value {
        match self.table.rows.as_slice() {
            [row] => row.clone().into(),
            rows => rows.into(),
        }
    }

    fn notes(&self) -> Vec<String> {
        self.table.notes.clone()
    }
}

fn list_downwards(row: &Map<String, Value>) -> String {
    let line = |(name, value)| format!("{name:NAME_WIDTH$}{}\n", spell(value));
    row.iter().map(line).collect()
}

fn tabulate(rows: &[Map<String, Value>]) -> Table {
    let names = rows.first().into_iter().flat_map(Map::keys);
    let mut table = Table::new(names);
    for row in rows {
        table.push(row.values().map(spell));
    }
    table
}

fn spell(value: &Value) -> String {
    if let Some(number) = value.as_f64() {
        return significant(number, DIGITS);
    }
    match value {
        Value::Null => NO_VALUE.into(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
