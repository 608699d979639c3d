//! A dense real array.

use crate::error::Fault;

/// Entries in row-major order. Single precision stays single, so that a file takes no more memory than its size.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Values {
    /// Double precision.
    F64(Vec<f64>),
    /// Single precision.
    F32(Vec<f32>),
}

impl From<Vec<f64>> for Values {
    fn from(values: Vec<f64>) -> Self {
        Self::F64(values)
    }
}

impl From<Vec<f32>> for Values {
    fn from(values: Vec<f32>) -> Self {
        Self::F32(values)
    }
}

impl Default for Values {
    fn default() -> Self {
        Self::F64(Vec::new())
    }
}

impl Values {
    /// The entries in double precision.
    pub fn into_f64(self) -> Vec<f64> {
        match self {
            Self::F64(values) => values,
            Self::F32(values) => values.into_iter().map(f64::from).collect(),
        }
    }

    fn len(&self) -> usize {
        match self {
            Self::F64(values) => values.len(),
            Self::F32(values) => values.len(),
        }
    }

    pub(super) fn get(&self, index: usize) -> Option<f64> {
        match self {
            Self::F64(values) => values.get(index).copied(),
            Self::F32(values) => values.get(index).copied().map(f64::from),
        }
    }

    /// The positions and values of the NaNs and infinities.
    pub(super) fn not_finite(&self) -> Box<dyn Iterator<Item = (usize, f64)> + '_> {
        let is_bad = |(_, value): &(usize, f64)| !value.is_finite();
        match self {
            Self::F64(values) => Box::new(values.iter().copied().enumerate().filter(is_bad)),
            Self::F32(values) => Box::new(values.iter().copied().map(f64::from).enumerate().filter(is_bad)),
        }
    }
}

/// A shape and its entries.
#[derive(Debug, Clone, PartialEq)]
pub struct Array {
    shape: Vec<usize>,
    values: Values,
}

impl Array {
    /// The array of this shape with these entries, row by row.
    pub fn new(shape: Vec<usize>, values: impl Into<Values>) -> Result<Self, Fault> {
        let values = values.into();
        let length = values.len();

        let count = shape.iter().try_fold(1usize, |count, &size| count.checked_mul(size));
        if count != Some(length) {
            return Err(Fault::Shape { shape, length });
        }
        Ok(Self { shape, values })
    }

    /// The array of one axis with these entries.
    pub fn vector(values: Vec<f64>) -> Self {
        Self {
            shape: vec![values.len()],
            values: values.into(),
        }
    }

    /// The size along each axis.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The entries.
    pub fn values(&self) -> &Values {
        &self.values
    }

    /// The entries, without a copy.
    pub fn into_values(self) -> Values {
        self.values
    }

    /// Refuses the first NaN or infinity, with its place. The fault calls the array `name`.
    pub fn check_finite(&self, name: &str) -> Result<(), Fault> {
        let Some((index, value)) = self.values.not_finite().next() else {
            return Ok(());
        };

        let place = match self.shape[..] {
            [_, width] => place_in_matrix(index, width),
            _ => format!("row {} (counting from 1)", index + 1),
        };
        Err(Fault::NotFinite {
            name: name.into(),
            value,
            place,
        })
    }
}

/// The row and column of an entry, for a message.
pub(super) fn place_in_matrix(index: usize, width: usize) -> String {
    let row = index / width + 1;
    let column = index % width + 1;
    format!("row {row}, column {column} (counting from 1)")
}
