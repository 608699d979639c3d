//! A data set from arrays in memory.

use sindex_model::Matrix;
use sindex_model::vector::{norm, sum};

use super::dataset::Dataset;
use super::directions::are_directions;
use super::provenance::Provenance;
use crate::error::LabError;

impl Dataset {
    /// The samples `x`, one in each row, with their labels. `x` is not copied.
    pub fn new(x: Matrix<'static>, labels: Vec<f64>) -> Result<Self, LabError> {
        check_label_count(&x, labels.len())?;
        check_finite("y", &labels, |row| format!("row {row}"))?;
        check_finite_rows(&x)?;

        Ok(Self::unchecked(x, labels))
    }

    /// The same with a weight for each row, which only fits use.
    pub fn with_weights(mut self, weights: Vec<f64>) -> Result<Self, LabError> {
        if weights.len() != self.x.n() {
            let (count, n) = (weights.len(), self.x.n());
            let problem = format!("has {count} values, and X has {n} rows; give one for each");
            return Err(LabError::setting("weights", problem));
        }
        check_finite("weights", &weights, |row| format!("row {row}"))?;

        self.weights = Some(weights);
        Ok(self)
    }

    /// The same with the θ* that results are measured against.
    pub fn with_teacher(mut self, teacher: Vec<f64>) -> Result<Self, LabError> {
        if norm(&teacher) == 0.0 {
            let problem = "is zero, so no overlap is defined; leave it out";
            return Err(LabError::setting("theta_star", problem));
        }
        self.check_parameter("theta_star", &teacher)?;

        self.teacher = Some(teacher);
        Ok(self)
    }

    /// The same for a teacher of several indices, with its orthonormal directions one after another.
    pub fn with_directions(mut self, directions: Vec<f64>) -> Result<Self, LabError> {
        let d = self.x.d();
        if !are_directions(&directions, d) {
            let problem = format!("must be one vector of {d} entries, or up to eight orthonormal rows of that length");
            return Err(LabError::setting("theta_star", problem));
        }

        self.teacher = Some(directions);
        Ok(self)
    }

    /// The same with the θ₀ that runs start from.
    pub fn with_start(mut self, start: Vec<f64>) -> Result<Self, LabError> {
        self.check_parameter("theta0", &start)?;

        self.start = Some(start);
        Ok(self)
    }

    /// The same with a name for each column.
    pub fn with_columns(mut self, names: Vec<String>) -> Result<Self, LabError> {
        self.check_one_for_each_column("columns", names.len())?;

        self.origin.columns = Some(names);
        Ok(self)
    }

    /// The same with the link, as `--link` spells it, and the noise that drew the labels. Runs and fits default to it.
    pub fn drawn_with(mut self, link: impl Into<String>, noise: f64) -> Self {
        let link = link.into();
        self.provenance = Some(Provenance { link, noise });
        self
    }

    fn check_parameter(&self, name: &'static str, theta: &[f64]) -> Result<(), LabError> {
        self.check_one_for_each_column(name, theta.len())?;
        check_finite(name, theta, |entry| format!("entry {entry}"))
    }

    fn check_one_for_each_column(&self, name: &'static str, count: usize) -> Result<(), LabError> {
        let d = self.x.d();
        if count == d {
            return Ok(());
        }

        let problem = format!("has {count} entries, and X has {d} columns; make the shapes agree");
        Err(LabError::setting(name, problem))
    }
}

fn check_label_count(x: &Matrix, count: usize) -> Result<(), LabError> {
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
    Err(LabError::setting("y", problem))
}

fn check_finite_rows(x: &Matrix) -> Result<(), LabError> {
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
fn check_finite(name: &'static str, values: &[f64], describe_place: impl Fn(usize) -> String) -> Result<(), LabError> {
    let Some(index) = values.iter().position(|value| !value.is_finite()) else {
        return Ok(());
    };

    let value = values[index];
    let place = describe_place(index + 1);
    let problem = format!("holds {value} at {place} (counting from 1); remove that row or fill the value in");
    Err(LabError::setting(name, problem))
}
