//! NumPy's arrays as the data of a complex fit.

use std::sync::Arc;

use pyo3::prelude::*;
use sindex::commands::{CommandError, FitData};
use sindex::data::{DataError, Measurements};
use sindex::io::{Entries, Tensor};
use sindex::phase::{Complex, Sensing};

use crate::annotations::Annotated;
use crate::arrays::Floats;
use crate::own::operator::{OperatorSpec, PythonOperator};
use crate::waiting::Caller;

/// The attributes of `sindex._complex.Numbers`.
#[derive(FromPyObject)]
struct Numbers {
    shape: Vec<usize>,
    is_complex: bool,
    parts: Floats<f64>,
}

impl Numbers {
    fn into_tensor(self) -> Result<Tensor, DataError> {
        let entries = match self.is_complex {
            true => Entries::Complex(
                self.parts
                    .as_ref()
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&[re, im]| Complex::new(re, im))
                    .collect(),
            ),
            false => Entries::Real(self.parts.to_vec()),
        };
        Tensor::new(self.shape, entries).map_err(|fault| DataError::setting("data", fault))
    }
}

#[derive(FromPyObject)]
enum Rows {
    Numbers(Numbers),
    Products(OperatorSpec),
}

/// The attributes of `sindex._complex.Measured`.
#[derive(FromPyObject)]
pub(crate) struct ComplexArrays {
    x: Rows,
    are_masks: bool,
    y: Numbers,
    target: Option<String>,
    columns: Option<Vec<String>>,
    annotations: Annotated<Numbers>,
    theta_star: Option<Numbers>,
    dark: Option<Numbers>,
    bad_pixels: Option<Numbers>,
}

impl ComplexArrays {
    pub(crate) fn into_data(self, caller: &Caller) -> Result<FitData, CommandError> {
        let y = self.y.into_tensor()?;
        let mut products = None;
        let mut data = match self.x {
            Rows::Numbers(masks) if self.are_masks => Measurements::of_masks(masks.into_tensor()?, y)?,
            Rows::Numbers(x) => Measurements::of_matrix(x.into_tensor()?, y)?,
            Rows::Products(spec) => {
                let x = products.insert(Sensing::operator(Arc::new(PythonOperator::new(spec, caller)))?);
                Measurements::of_shape((x.n(), x.d()), y)?
            }
        };

        if let Some(name) = self.target {
            data = data.with_target(name);
        }
        if let Some(names) = self.columns {
            data = data.with_columns(names)?;
        }
        for (annotation, values) in self.annotations.0 {
            data = data.with_annotation(annotation, values.into_tensor()?)?;
        }
        if let Some(marks) = self.bad_pixels {
            data = data.with_bad_pixels(marks.into_tensor()?)?;
        }
        if let Some(dark) = self.dark {
            data = data.with_dark(dark.into_tensor()?)?;
        }
        if let Some(teacher) = self.theta_star {
            data = data.with_teacher(teacher.into_tensor()?)?;
        }
        Ok(match products {
            Some(x) => FitData::Products(x, data),
            None => FitData::Complex(data),
        })
    }
}
