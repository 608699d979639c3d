//! Asking for a table of theory by name, with parameters as text.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};
use sindex_formula::Formula;

use crate::theory::{Inputs, MAX_ROWS, THEORY_TABLES, TheoryTable};
use crate::{Control, LabError};

/// Splits at the commas that are outside parentheses.
fn items(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    text.split(move |c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == ',' && depth == 0
    })
}

/// The numbers of a list whose items are formulas or ranges `first:last:step`.
fn numbers(key: &'static str, text: &str, variables: &[(&str, f64)]) -> Result<Vec<f64>, LabError> {
    let mut values = Vec::new();
    for item in items(text) {
        let parts = item
            .split(':')
            .map(|part| Formula::parse(part)?.eval(variables))
            .collect::<Result<Vec<f64>, _>>();
        match parts.map_err(|error| LabError::setting(key, error))?[..] {
            [value] if value.is_finite() => values.push(value),
            [first, last, step]
                if (0.0..(MAX_ROWS - values.len().min(MAX_ROWS)) as f64).contains(&((last - first) / step))
                    && step.is_finite() =>
            {
                // Rounding keeps 0.1 + 0.2 from showing as 0.30000000000000004.
                let tidy = |value: f64| format!("{value:.13e}").parse().unwrap_or(value);
                values.extend(
                    (0..=((last - first) / step + 1e-9) as u32).map(|index| tidy(first + step * f64::from(index))),
                );
            }
            _ => {
                return Err(LabError::setting(
                    key,
                    format!(
                        "`{item}` is neither a finite number nor a range first:last:step of at most {MAX_ROWS} values"
                    ),
                ));
            }
        }
    }
    Ok(values)
}

/// The rows of a table, and remarks on them.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct TheoryRows {
    /// One row for each combination of parameters. An infinite or undefined value is null.
    pub rows: Vec<Map<String, Value>>,
    /// Why values are null.
    pub notes: Vec<String>,
}

/// A table and its parameters. Each may be a list, as in `1,2,4`, or a range, as in `0.5:4:0.5`.
#[derive(Debug, Clone)]
pub struct TheoryQuery {
    table: TheoryTable,
    given: BTreeMap<String, String>,
}

impl TheoryQuery {
    /// The table of this name, with its defaults.
    pub fn new(name: &str) -> Result<Self, LabError> {
        let table = THEORY_TABLES
            .iter()
            .find(|table| table.name.eq_ignore_ascii_case(&name.replace('_', "-")))
            .ok_or_else(|| {
                let names: Vec<&str> = THEORY_TABLES.iter().map(|table| table.name).collect();
                LabError::setting("table", format!("`{name}` is not one of {}", names.join(", ")))
            })?;
        Ok(Self {
            table: *table,
            given: BTreeMap::new(),
        })
    }

    /// The same with `link`, `student` or a parameter set.
    pub fn with(mut self, key: &str, value: impl ToString) -> Result<Self, LabError> {
        let known: Vec<&str> = ["link"]
            .into_iter()
            .chain(matches!(self.table.name, "population" | "descent").then_some("student"))
            .chain(self.table.parameters.iter().map(|&(name, _)| name))
            .collect();
        if !known.contains(&key) {
            return Err(LabError::setting(
                "table",
                format!(
                    "{} has no use for `{key}`; it takes {}",
                    self.table.name,
                    known.join(", ")
                ),
            ));
        }
        self.given.insert(key.into(), value.to_string());
        Ok(self)
    }

    /// Computes the rows.
    pub fn execute(&self, control: &Control) -> Result<TheoryRows, LabError> {
        let (mut rows, mut notes) = (Vec::new(), Vec::new());
        let default_link = if matches!(self.table.name, "optimal-spectral" | "amp") {
            "quadratic"
        } else {
            "hard:8"
        };
        for spelling in items(self.given.get("link").map_or(default_link, String::as_str)) {
            let is_family = self.table.name == "best-truncation" && !spelling.contains(':');
            let link = sindex_links::parse(&format!("{spelling}{}", if is_family { ":8" } else { "" }))
                .map_err(|error| LabError::setting("link", error))?;
            let level = link.truncation().filter(|level| level.is_finite());
            if level.is_none() && self.table.name == "phases" {
                return Err(LabError::setting(
                    "link",
                    "the phase bounds need a truncation level M; use hard:M or smooth:M",
                ));
            }
            let name = link.name();
            let family = name
                .split_once(':')
                .filter(|_| level.is_some())
                .map_or(&*name, |(family, _)| family);
            let student = self
                .given
                .get("student")
                .map_or(Ok(link.clone()), |student| sindex_links::parse(student));
            let student = student.map_err(|error| LabError::setting("student", error))?;
            let evolution = std::cell::OnceCell::new();
            let combinations = self.combinations(level)?;
            control.expect(combinations.len() as f64);
            for values in combinations {
                control.check()?;
                control.advance(1.0);
                let inputs = Inputs {
                    link: &*link,
                    student: &*student,
                    values: &values,
                    evolution: &evolution,
                };
                if inputs.noise() < 0.0 {
                    return Err(LabError::setting("noise", "a standard deviation cannot be negative"));
                }
                for found in (self.table.evaluate)(&inputs, &mut notes)? {
                    let mut columns = found.as_object().cloned().unwrap_or_default();
                    columns.extend(inputs.optional("noise").map(|noise| ("noise".into(), json!(noise))));
                    rows.push(
                        [("link".into(), json!(family)), ("M".into(), json!(level))]
                            .into_iter()
                            .chain(columns)
                            .collect(),
                    );
                }
            }
        }
        notes.dedup();
        Ok(TheoryRows { rows, notes })
    }

    /// Every combination of values. A formula may use M and the parameters before it.
    fn combinations(&self, level: Option<f64>) -> Result<Vec<Vec<(&'static str, f64)>>, LabError> {
        let mut combinations = vec![Vec::from_iter(level.map(|level| ("M", level)))];
        for &(key, default) in self.table.parameters {
            let Some(text) = self
                .given
                .get(key)
                .map(String::as_str)
                .or((!default.is_empty()).then_some(default))
            else {
                continue;
            };
            let mut longer = Vec::new();
            for earlier in &combinations {
                longer.extend(
                    numbers(key, text, earlier)?
                        .into_iter()
                        .map(|value| [&earlier[..], &[(key, value)]].concat()),
                );
                if longer.len() > MAX_ROWS {
                    return Err(LabError::setting(
                        key,
                        format!("the table would have more than {MAX_ROWS} rows; ask for fewer"),
                    ));
                }
            }
            combinations = longer;
        }
        Ok(combinations)
    }
}
