//! A data set from arrays in memory.

use sindex_model::Matrix;
use sindex_model::vector::{norm, sum};

use super::{Dataset, Origin};
use crate::LabError;

fn check_finite(name: &'static str, values: &[f64], place: impl Fn(usize) -> String) -> Result<(), LabError> {
    let Some(at) = values.iter().position(|value| !value.is_finite()) else {
        return Ok(());
    };
    let problem = format!(
        "holds {} at {} (counting from 1); remove that row or fill the value in",
        values[at],
        place(at + 1)
    );
    Err(LabError::setting(name, problem))
}

impl Dataset {
    /// The samples `x`, one in each row, with their labels. `x` is not copied.
    pub fn new(x: Matrix<'static>, labels: Vec<f64>) -> Result<Self, LabError> {
        let (n, d, count) = (x.n(), x.d(), labels.len());
        if count != n {
            let remedy = if count == d {
                "X looks transposed, so pass X.T"
            } else {
                "make the shapes agree"
            };
            let problem = format!("has {count} values, but X is {n} × {d} and needs one for each row; {remedy}");
            return Err(LabError::setting("y", problem));
        }
        check_finite("y", &labels, |row| format!("row {row}"))?;
        let mut row = vec![0.0; d];
        for index in 0..n {
            x.read_row(index, &mut row);
            if !sum(&row).is_finite() {
                check_finite("X", &row, |column| format!("row {}, column {column}", index + 1))?;
            }
        }
        Ok(Self {
            x,
            labels,
            teacher: None,
            start: None,
            origin: Origin::default(),
            notes: Vec::new(),
        })
    }

    fn check_width(&self, name: &'static str, count: usize) -> Result<(), LabError> {
        let problem = || {
            format!(
                "has {count} entries, and X has {} columns; make the shapes agree",
                self.x.d()
            )
        };
        if count == self.x.d() {
            Ok(())
        } else {
            Err(LabError::setting(name, problem()))
        }
    }

    fn checked(&self, name: &'static str, theta: Vec<f64>) -> Result<Option<Vec<f64>>, LabError> {
        self.check_width(name, theta.len())?;
        check_finite(name, &theta, |entry| format!("entry {entry}")).map(|()| Some(theta))
    }

    /// The same with the θ* that results are measured against.
    pub fn with_teacher(self, teacher: Vec<f64>) -> Result<Self, LabError> {
        if norm(&teacher) == 0.0 {
            return Err(LabError::setting(
                "theta_star",
                "is zero, so no overlap is defined; leave it out",
            ));
        }
        Ok(Self {
            teacher: self.checked("theta_star", teacher)?,
            ..self
        })
    }

    /// The same with the θ₀ that runs start from.
    pub fn with_start(self, start: Vec<f64>) -> Result<Self, LabError> {
        Ok(Self {
            start: self.checked("theta0", start)?,
            ..self
        })
    }

    /// The same with a name for each column.
    pub fn with_columns(mut self, names: Vec<String>) -> Result<Self, LabError> {
        self.check_width("columns", names.len())?;
        self.origin.columns = Some(names);
        Ok(self)
    }
}
