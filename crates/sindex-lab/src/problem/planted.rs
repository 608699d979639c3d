//! A teacher that is planted on a user's rows.

use std::sync::Arc;

use sindex_data::Dataset;
use sindex_model::vector::{axpy, dot, norm, scale};
use sindex_model::{Matrix, TeacherPrior};

use crate::error::LabError;
use crate::settings::{DesignKind, Plan};

/// An index whose deviation is below this share of a usual one is the rounding of single precision.
const LEAST_DEVIATION: f64 = 1e-6;

/// The X of the block that holds `trial`: n of the `file`'s rows, none of them twice.
pub(super) fn rows_from(file: &Arc<Dataset>, plan: &Plan, trial: usize) -> Result<Matrix<'static>, LabError> {
    let settings = &plan.settings;
    let mut order: Vec<usize> = (0..file.x().n()).collect();
    plan.model()?
        .stream("design", trial / settings.block)
        .shuffle(&mut order);

    let file = file.clone();
    let read = move |index: usize, row: &mut [f64]| file.x().read_row(order[index], row);
    Ok(match settings.design {
        DesignKind::Streamed => Matrix::on_demand(settings.n, settings.d, settings.precision, read)?,
        _ => Matrix::from_fn(settings.n, settings.d, settings.precision, read)?,
    })
}

impl Plan {
    /// The θ* of each of `trials`, unless the labels are a user's.
    pub(crate) fn teachers(&self, trials: std::ops::Range<usize>) -> Result<Vec<Vec<f64>>, LabError> {
        let mut teachers = self.model()?.teachers(trials);
        if let Some(file) = self
            .inputs_file
            .as_ref()
            .filter(|_| self.laws.prior != TeacherPrior::Unit)
        {
            teachers.iter_mut().try_for_each(|teacher| whiten(file.x(), teacher))?;
        }
        Ok(teachers)
    }
}

/// Gram and Schmidt's steps on the `directions`, after which their indices over the rows of `x` are uncorrelated and have the
/// variance 1.
fn whiten(x: &Matrix, directions: &mut [f64]) -> Result<(), LabError> {
    let (n, d) = (x.n(), x.d());
    let mut indices = vec![0.0; directions.len() / d * n];
    x.design().mul(directions, &mut indices)?;

    let mut done: Vec<(&[f64], &[f64])> = Vec::new();
    for (direction, index) in directions.chunks_mut(d).zip(indices.chunks_mut(n)) {
        for (earlier_direction, earlier_index) in &done {
            let covariance = dot(earlier_index, index) / n as f64;
            axpy(-covariance, earlier_index, index);
            axpy(-covariance, earlier_direction, direction);
        }
        let deviation = norm(index) / (n as f64).sqrt();
        if deviation < LEAST_DEVIATION {
            let problem = "the file's rows do not vary along a direction of the teacher; leave out its constant `columns`, \
                           or use a teacher with fewer indices or more entries";
            return Err(LabError::setting("inputs", problem));
        }
        scale(deviation.recip(), index);
        scale(deviation.recip(), direction);
        done.push((direction, index));
    }
    Ok(())
}
