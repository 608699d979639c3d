//! A data set from a file.

use std::path::Path;

use sha2::{Digest, Sha256};
use sindex_io::{Array, Reader, Values};
use sindex_model::vector::norm;
use sindex_model::{Matrix, Precision};

use crate::{LabError, available_memory};

/// An X with its labels.
pub struct Dataset {
    pub(crate) x: Matrix<'static>,
    pub(crate) labels: Vec<f64>,
    pub(crate) teacher: Option<Vec<f64>>,
    pub(crate) start: Option<Vec<f64>>,
}

impl Dataset {
    /// A digest of the numbers, so that a sweep notices when its file has changed.
    pub(crate) fn fingerprint(&self) -> Vec<u8> {
        let (mut hash, mut row) = (Sha256::new(), vec![0.0; self.x.d()]);
        let mut absorb = |values: &[f64]| {
            hash.update(values.iter().flat_map(|value| value.to_le_bytes()).chain([0]).collect::<Vec<u8>>())
        };
        for index in 0..self.x.n() {
            self.x.read_row(index, &mut row);
            absorb(&row);
        }
        [Some(&self.labels), self.teacher.as_ref(), self.start.as_ref()]
            .into_iter()
            .for_each(|values| absorb(values.map_or(&[], |values| values)));
        hash.finalize().to_vec()
    }

    pub(crate) fn load(path: &Path, precision: Precision) -> Result<Self, LabError> {
        let fail = |problem: String| LabError::Data { path: path.into(), problem };
        let reader = Reader::new().with_memory(available_memory()).with_names(&["X", "y", "theta_star", "theta0"]);
        let mut arrays = reader.read(path).map_err(LabError::Read)?;
        let mut take = |name: &str| -> Result<Option<Array>, LabError> {
            let exact = arrays.iter().position(|(found, _)| found == name);
            let Some(at) = exact.or(arrays.iter().position(|(found, _)| found.eq_ignore_ascii_case(name))) else {
                return Ok(None);
            };
            let (_, array) = arrays.swap_remove(at);
            array.check_finite(name).map_err(|fault| fail(fault.to_string()))?;
            Ok(Some(array))
        };
        let missing = |name: &str| {
            fail(format!("there is no array named `{name}`; save the file as numpy.savez(file, X=X, y=y)"))
        };
        let x = take("X")?.ok_or_else(|| missing("X"))?;
        let &[n, d] = x.shape() else {
            return Err(fail(format!("X has shape {:?}; it must be a matrix with one row for each sample", x.shape())));
        };
        let mut vector = |name: &str, length: usize, axis: &str| -> Result<Option<Vec<f64>>, LabError> {
            let Some(array) = take(name)? else { return Ok(None) };
            let (shape, count) = (array.shape().to_vec(), array.shape().iter().product::<usize>());
            if count == length && shape.iter().filter(|&&size| size > 1).count() <= 1 {
                return Ok(Some(array.into_values().into_f64()));
            }
            let remedy =
                if name == "y" && count == d { "X looks transposed, so save X.T" } else { "make the shapes agree" };
            Err(fail(format!(
                "{name} has shape {shape:?}, but X is {n} × {d} and needs one value for each of its {length} {axis}; {remedy}"
            )))
        };
        let labels = vector("y", n, "rows")?.ok_or_else(|| missing("y"))?;
        let (teacher, start) = (vector("theta_star", d, "columns")?, vector("theta0", d, "columns")?);
        if teacher.as_deref().is_some_and(|teacher| norm(teacher) == 0.0) {
            return Err(fail("theta_star is zero, so no overlap is defined; leave it out".into()));
        }
        let x = match x.into_values() {
            Values::F64(values) if precision == Precision::F32 && values.iter().any(|value| value.abs() > 1e18) => {
                return Err(fail("X has entries too large for single precision; use precision f64".into()));
            }
            Values::F64(values) => Matrix::from_f64(n, d, values),
            Values::F32(values) => Matrix::from_f32(n, d, values),
        }?;
        let x = if x.precision() == precision { x } else { converted(&x, precision)? };
        Ok(Self { x, labels, teacher, start })
    }
}

fn converted(x: &Matrix, precision: Precision) -> Result<Matrix<'static>, LabError> {
    let (needed, available) =
        (x.n() as f64 * (x.d() + 16) as f64 * precision.bytes() as f64, available_memory() as f64);
    if needed > available {
        return Err(LabError::Memory { needed, available, remedy: "use the precision that X is saved in".into() });
    }
    Ok(Matrix::from_fn(x.n(), x.d(), precision, |index, row| x.read_row(index, row))?)
}
