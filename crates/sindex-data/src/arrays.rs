//! A data set from arrays in memory.

use sindex_io::Key;
use sindex_model::Matrix;
use sindex_model::vector::{norm, sum};

use super::annotations::{Annotation, RawAnnotations};
use super::dataset::Dataset;
use super::directions::are_directions;
use super::identifiers::{Identifier, Identifies, add_guessed_groups};
use super::names::{identifies_things, is_identifier_name};
use super::options::ReadOptions;
use super::provenance::Provenance;
use crate::error::DataError;

impl Dataset {
    /// The samples `x`, one in each row, with their labels. `x` is not copied.
    pub fn new(x: Matrix<'static>, labels: Vec<f64>) -> Result<Self, DataError> {
        check_label_count(&x, labels.len())?;
        check_finite("y", &labels, |row| format!("row {row}"))?;
        check_finite_rows(&x)?;

        Ok(Self::unchecked(x, labels))
    }

    /// The same with an annotation of each row. Rows with equal values are a group.
    pub fn with_annotation(mut self, annotation: Annotation, values: Vec<f64>) -> Result<Self, DataError> {
        if values.len() != self.x.n() {
            let (count, n) = (values.len(), self.x.n());
            let problem = format!("has {count} values, and X has {n} rows; give one for each");
            return Err(DataError::setting(annotation.name(), problem));
        }
        check_finite(annotation.name(), &values, |row| format!("row {row}"))?;

        self.annotations.set(annotation, values);
        Ok(self)
    }

    /// The same with the groups of a column of X such as `id`, if it repeats and nothing else was said of groups.
    pub fn grouped_by_identifier(mut self, options: &ReadOptions) -> Self {
        if self.annotations.groups.is_some() {
            return self;
        }

        let names = self.columns().unwrap_or_default().iter().enumerate();
        let identifiers: Vec<Identifier> = names
            .filter_map(|(column, name)| self.identifier(column, name))
            .collect();
        let mut guessed = RawAnnotations::new();
        self.groups_note = add_guessed_groups(options, &identifiers, &mut guessed);
        self.annotations.extend(guessed);
        self
    }

    fn identifier(&self, column: usize, name: &str) -> Option<Identifier> {
        if !is_identifier_name(name) {
            return None;
        }

        let mut row = vec![0.0; self.x.d()];
        let entry = |index: usize| {
            self.x.read_row(index, &mut row);
            row[column]
        };
        let values: Vec<f64> = (0..self.x.n()).map(entry).collect();
        identifies_things(name, values.iter().copied()).then(|| Identifier {
            name: name.into(),
            description: format!("`{name}`"),
            kind: Identifies::Thing,
            may_repeat: true,
            keys: values.into_iter().map(Key::of_number).collect(),
        })
    }

    /// The same with a name for the labels.
    pub fn with_target(mut self, name: impl Into<String>) -> Self {
        self.target = Some(name.into());
        self
    }

    /// The same with the θ* that results are measured against.
    pub fn with_teacher(mut self, teacher: Vec<f64>) -> Result<Self, DataError> {
        if norm(&teacher) == 0.0 {
            let problem = "is zero, so no overlap is defined; leave it out";
            return Err(DataError::setting("theta_star", problem));
        }
        self.check_parameter("theta_star", &teacher)?;

        self.teacher = Some(teacher);
        Ok(self)
    }

    /// The same for a teacher of several indices, with its orthonormal directions one after another.
    pub fn with_directions(mut self, directions: Vec<f64>) -> Result<Self, DataError> {
        let d = self.x.d();
        if !are_directions(&directions, d) {
            let problem = format!("must be one vector of {d} entries, or up to eight orthonormal rows of that length");
            return Err(DataError::setting("theta_star", problem));
        }

        self.teacher = Some(directions);
        Ok(self)
    }

    /// The same with the θ₀ that runs start from.
    pub fn with_start(mut self, start: Vec<f64>) -> Result<Self, DataError> {
        self.check_parameter("theta0", &start)?;

        self.start = Some(start);
        Ok(self)
    }

    /// The same with a name for each column.
    pub fn with_columns(mut self, names: Vec<String>) -> Result<Self, DataError> {
        self.check_one_for_each_column("columns", names.len())?;

        self.origin.columns = Some(names);
        Ok(self)
    }

    /// The same with the link, as the setting `link` spells it, and the noise that drew the labels. Runs and fits default to it.
    pub fn drawn_with(mut self, link: impl Into<String>, noise: f64) -> Self {
        let link = link.into();
        self.provenance = Some(Provenance { link, noise });
        self
    }

    fn check_parameter(&self, name: &'static str, theta: &[f64]) -> Result<(), DataError> {
        self.check_one_for_each_column(name, theta.len())?;
        check_finite(name, theta, |entry| format!("entry {entry}"))
    }

    fn check_one_for_each_column(&self, name: &'static str, count: usize) -> Result<(), DataError> {
        let d = self.x.d();
        if count == d {
            return Ok(());
        }

        let problem = format!("has {count} entries, and X has {d} columns; make the shapes agree");
        Err(DataError::setting(name, problem))
    }
}

fn check_label_count(x: &Matrix, count: usize) -> Result<(), DataError> {
    let (n, d) = (x.n(), x.d());
    if count == n {
        return Ok(());
    }

    let remedy = if count == d {
        "X looks transposed, so pass X.T"
    } else {
        "make the shapes agree"
    };
    let problem = format!("has {count} values, but X is {n} × {d} and needs one for each row; {remedy}");
    Err(DataError::setting("y", problem))
}

fn check_finite_rows(x: &Matrix) -> Result<(), DataError> {
    let mut row = vec![0.0; x.d()];
    for index in 0..x.n() {
        x.read_row(index, &mut row);
        // A sum is quicker than a search, and is finite only if every term is.
        if !sum(&row).is_finite() {
            check_finite("X", &row, |column| format!("row {}, column {column}", index + 1))?;
        }
    }
    Ok(())
}

/// `describe_place` is given the position of the first bad value, counting from 1.
fn check_finite(name: &'static str, values: &[f64], describe_place: impl Fn(usize) -> String) -> Result<(), DataError> {
    let Some(index) = values.iter().position(|value| !value.is_finite()) else {
        return Ok(());
    };

    let value = values[index];
    let place = describe_place(index + 1);
    let problem = format!("holds {value} at {place} (counting from 1); remove that row or fill the value in");
    Err(DataError::setting(name, problem))
}
