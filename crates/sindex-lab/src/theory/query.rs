//! Asking for a table of theory by name, with parameters as text.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Map, Value, json};
use sindex_links::Link;
use sindex_network::Teacher;

use super::catalogue::{COMPLEX_AMP, Links, THEORY_TABLES, TheoryTable};
use super::inputs::{Evolutions, Inputs, TIME, Values};
use super::lists::{MAX_ROWS, items, numbers};
use crate::control::Control;
use crate::error::LabError;
use crate::settings::{Registry, finite_level};

type Row = Map<String, Value>;

/// The student of a teacher of several indices, unless another is given: that of Saad and Solla.
const USUAL_STUDENT: &str = "erf(z/sqrt(2))";

/// The rows of a table, and remarks on them.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct TheoryRows {
    /// One row for each combination of parameters. An infinite or undefined value is null.
    pub rows: Vec<Map<String, Value>>,
    /// Why values are null, or how to read them.
    pub notes: Vec<String>,
}

/// A table and its parameters. Each may be a list, as in `1,2,4`, or a range, as in `0.5:4:0.5`.
#[derive(Debug, Clone)]
pub struct TheoryQuery {
    table: TheoryTable,
    given: BTreeMap<String, String>,
    registry: Registry,
}

impl TheoryQuery {
    /// The table of this name, with its defaults.
    pub fn new(name: &str) -> Result<Self, LabError> {
        let spelled = name.replace('_', "-");
        let Some(&table) = THEORY_TABLES
            .iter()
            .find(|table| table.name.eq_ignore_ascii_case(&spelled))
        else {
            let names: Vec<&str> = THEORY_TABLES.iter().map(|table| table.name).collect();
            return Err(LabError::setting(
                "table",
                format!("`{name}` is not one of {}", names.join(", ")),
            ));
        };
        Ok(Self {
            table,
            given: BTreeMap::new(),
            registry: Registry::builtin(),
        })
    }

    /// The same with `link`, `student` or a parameter set. `amp` also takes `complex`, as true or false.
    pub fn with(mut self, key: &str, value: impl ToString) -> Result<Self, LabError> {
        if key == "complex" && self.table.name == COMPLEX_AMP.name {
            self.table = match value.to_string().to_lowercase().parse() {
                Ok(true) => COMPLEX_AMP,
                Ok(false) => Self::new(COMPLEX_AMP.name)?.table,
                Err(_) => return Err(LabError::setting("complex", "must be true or false")),
            };
            return Ok(self);
        }

        let mut known = vec!["link"];
        match self.table.links {
            Links::TeacherAndStudent => known.push("student"),
            Links::Networks => known.extend(["student", "readout"]),
            _ => {}
        }
        known.extend(self.table.parameters.iter().map(|&(name, _)| name));
        if !known.contains(&key) {
            let problem = format!(
                "{} has no use for `{key}`; it takes {}",
                self.table.name,
                known.join(", ")
            );
            return Err(LabError::setting("table", problem));
        }

        self.given.insert(key.into(), value.to_string());
        Ok(self)
    }

    /// The same, with `link` and `student` looked up in `registry`.
    pub fn with_registry(mut self, registry: &Registry) -> Self {
        self.registry = registry.clone();
        self
    }

    /// Computes the rows.
    pub fn execute(&self, control: &Control) -> Result<TheoryRows, LabError> {
        let notes = RefCell::default();
        let mut rows = Vec::new();
        for spelling in items(self.get("link").unwrap_or(self.table.default_link)) {
            rows.extend(self.rows_of(&self.teacher(spelling)?, &notes, control)?);
        }

        Ok(TheoryRows {
            rows: with_common_columns(rows),
            notes: notes.into_inner(),
        })
    }

    fn get(&self, key: &str) -> Option<&str> {
        self.given.get(key).map(String::as_str)
    }

    fn teacher(&self, spelling: &str) -> Result<Teacher, LabError> {
        match self.table.links {
            Links::Teachers | Links::Networks => self.registry.find_teacher(spelling),
            _ => self.link(spelling).map(Teacher::from),
        }
    }

    fn link(&self, spelling: &str) -> Result<Arc<dyn Link>, LabError> {
        let link = match self.table.links {
            // Any level names the family.
            Links::Families if !spelling.contains(':') => self.registry.find_link(&format!("{spelling}:8"))?,
            _ => self.registry.find_link(spelling)?,
        };
        if self.table.links == Links::Truncated && finite_level(&*link).is_none() {
            let problem = "the phase bounds need a truncation level M; use hard:M or smooth:M";
            return Err(LabError::setting("link", problem));
        }
        Ok(link)
    }

    fn rows_of(
        &self,
        teacher: &Teacher,
        notes: &RefCell<Vec<String>>,
        control: &Control,
    ) -> Result<Vec<Row>, LabError> {
        let student = match (self.get("student"), teacher.link()) {
            (None, Some(link)) => link.clone(),
            (given, _) => self.registry.find_link_for("student", given.unwrap_or(USUAL_STUDENT))?,
        };
        let link = teacher.link().unwrap_or(&student);
        let combinations = self.combinations(level_of(teacher))?;
        let times = self.times()?;
        control.expect(combinations.len() as f64);

        let (evolutions, law) = (Evolutions::default(), OnceCell::new());
        let mut rows = Vec::new();
        for values in combinations {
            control.check()?;
            control.advance(1.0);
            let inputs = Inputs {
                teacher,
                link: &**link,
                student: &*student,
                values,
                times: &times,
                readout: self.get("readout"),
                control,
                evolutions: &evolutions,
                law: &law,
                notes,
            };
            if inputs.noise() < 0.0 {
                return Err(LabError::setting("noise", "a standard deviation cannot be negative"));
            }
            let found = (self.table.evaluate)(&inputs)?;
            rows.extend(found.into_iter().map(|columns| labelled_row(&inputs, columns)));
        }
        Ok(rows)
    }

    /// Empty for a table that has no time.
    fn times(&self) -> Result<Vec<f64>, LabError> {
        let default = self.table.parameters.iter().find(|(key, _)| *key == TIME);
        default.map_or(Ok(Vec::new()), |&(_, default)| {
            numbers(TIME, self.get(TIME).unwrap_or(default), &[])
        })
    }

    /// Every combination of values. A formula may use M and the parameters before it.
    fn combinations(&self, level: Option<f64>) -> Result<Vec<Values>, LabError> {
        let mut combinations = vec![Values::from_iter(level.map(|level| ("M", level)))];
        for &(key, default) in self.table.parameters {
            let text = match self.get(key) {
                _ if key == TIME => continue,
                None if default.is_empty() => continue,
                given => given.unwrap_or(default),
            };

            let mut longer = Vec::new();
            for earlier in &combinations {
                let values = numbers(key, text, earlier)?;
                longer.extend(values.into_iter().map(|value| [&earlier[..], &[(key, value)]].concat()));
                if longer.len() > MAX_ROWS {
                    let problem = format!("the table would have more than {MAX_ROWS} rows; ask for fewer");
                    return Err(LabError::setting(key, problem));
                }
            }
            combinations = longer;
        }
        Ok(combinations)
    }
}

/// Networks of different sizes have different columns. Each row gets all, so that no value stands under another's name.
fn with_common_columns(mut rows: Vec<Row>) -> Vec<Row> {
    if rows.windows(2).all(|pair| pair[0].keys().eq(pair[1].keys())) {
        return rows;
    }
    // The longest row has the best order.
    let longest = rows.iter().max_by_key(|row| row.len());
    let names = longest.into_iter().chain(&rows).flat_map(Row::keys);
    let blank: Row = names.map(|name| (name.clone(), Value::Null)).collect();
    for row in &mut rows {
        let own = std::mem::replace(row, blank.clone());
        row.extend(own);
    }
    rows
}

/// A table's own columns, between the link and the noise.
fn labelled_row(inputs: &Inputs, columns: Value) -> Row {
    let (name, level) = (inputs.teacher.name(), level_of(inputs.teacher));
    let family = match name.split_once(':') {
        Some((family, _)) if level.is_some() => family,
        _ => &name,
    };

    let mut row = Row::from_iter([("link".into(), json!(family)), ("M".into(), json!(level))]);
    if let Value::Object(columns) = columns {
        row.extend(columns);
    }
    for name in ["noise", "density"] {
        row.extend(inputs.optional(name).map(|value| (name.into(), json!(value))));
    }
    row
}

fn level_of(teacher: &Teacher) -> Option<f64> {
    finite_level(&**teacher.link()?)
}
