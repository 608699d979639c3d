//! A dense array of any number of axes, real or complex.

use num_complex::Complex64;

use super::array::Array;
use crate::error::Fault;

/// The entries of a [`Tensor`], in row-major order and double precision.
#[derive(Debug, Clone, PartialEq)]
pub enum Entries {
    /// Real numbers.
    Real(Vec<f64>),
    /// Complex numbers.
    Complex(Vec<Complex64>),
}

impl Entries {
    /// As complex numbers, whichever they are.
    pub fn into_complex(self) -> Vec<Complex64> {
        match self {
            Self::Real(values) => values.into_iter().map(Complex64::from).collect(),
            Self::Complex(values) => values,
        }
    }

    fn len(&self) -> usize {
        match self {
            Self::Real(values) => values.len(),
            Self::Complex(values) => values.len(),
        }
    }
}

/// What an [`Array`] cannot be: a complex matrix, or a stack of frames.
#[derive(Debug, Clone, PartialEq)]
pub struct Tensor {
    shape: Vec<usize>,
    entries: Entries,
}

impl Tensor {
    /// The tensor of this shape with these entries, the last axis running fastest.
    pub fn new(shape: Vec<usize>, entries: Entries) -> Result<Self, Fault> {
        let length = entries.len();

        let count = shape.iter().try_fold(1usize, |count, &size| count.checked_mul(size));
        if count != Some(length) {
            return Err(Fault::Shape { shape, length });
        }
        Ok(Self { shape, entries })
    }

    /// The size along each axis.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The entries.
    pub fn entries(&self) -> &Entries {
        &self.entries
    }

    /// The entries, without a copy.
    pub fn into_entries(self) -> Entries {
        self.entries
    }

    /// Refuses the first NaN or infinity, with its place. The fault calls the tensor `name`.
    pub fn check_finite(&self, name: &str) -> Result<(), Fault> {
        let (parts, parts_of_entry): (&[f64], usize) = match &self.entries {
            Entries::Real(values) => (values, 1),
            Entries::Complex(values) => (bytemuck::cast_slice(values), 2),
        };
        let Some(index) = parts.iter().position(|part| !part.is_finite()) else {
            return Ok(());
        };

        let mut rest = index / parts_of_entry;
        let mut place = Vec::new();
        for size in self.shape.iter().rev() {
            place.insert(0, (rest % size + 1).to_string());
            rest /= size;
        }
        Err(Fault::NotFinite {
            name: name.into(),
            value: parts[index],
            place: format!("({}), counting from 1", place.join(", ")),
        })
    }
}

impl From<Array> for Tensor {
    fn from(array: Array) -> Self {
        Self {
            shape: array.shape().to_vec(),
            entries: Entries::Real(array.into_values().into_f64()),
        }
    }
}
