//! Seeded draws of the paper's model (1.1).

use std::ops::Range;

use crate::matrix::check_shape;
use crate::vector::{normalize, project_out};
use crate::{LazyGaussian, Matrix, ModelError, Precision, Stream};

/// An endless list of trials, each a Gaussian X, a unit teacher θ* and a unit start.
///
/// Trials come in blocks that share X and have orthogonal teachers, which makes their labels independent.
/// A trial depends only on n, d, the seed, the block size and its index.
#[derive(Debug, Clone, Copy)]
pub struct GaussianModel {
    n: usize,
    d: usize,
    seed: u64,
    block: usize,
}

impl GaussianModel {
    /// The model with blocks of min(16, d) trials.
    pub fn new(n: usize, d: usize, seed: u64) -> Result<Self, ModelError> {
        check_shape(n, d)?;
        Ok(Self {
            n,
            d,
            seed,
            block: d.min(16),
        })
    }

    /// The same with `block` trials to each X.
    pub fn with_block(self, block: usize) -> Result<Self, ModelError> {
        if (1..=self.d).contains(&block) {
            Ok(Self { block, ..self })
        } else {
            Err(ModelError::Block { block, d: self.d })
        }
    }

    /// The stream for `purpose` that belongs to this model and `index`.
    pub fn stream(&self, purpose: &str, index: usize) -> Stream {
        Stream::new(
            purpose,
            &[self.seed, self.n as u64, self.d as u64, self.block as u64, index as u64],
        )
    }

    /// The X of `trial` and the rest of its block. Entries are rounded to single precision, so that both
    /// precisions hold the same matrix.
    pub fn matrix(&self, trial: usize, precision: Precision) -> Result<Matrix<'static>, ModelError> {
        let stream = self.stream("design", trial / self.block);
        Matrix::from_fn(self.n, self.d, precision, |index, row| {
            stream.branch(index as u64).fill_normal(row);
            row.iter_mut().for_each(|entry| *entry = f64::from(*entry as f32));
        })
    }

    /// A lazy X of `trial` alone, within `budget` bytes. It agrees with [`GaussianModel::matrix`] in law only.
    pub fn lazy(&self, trial: usize, precision: Precision, budget: u64) -> Result<LazyGaussian, ModelError> {
        LazyGaussian::new(self.n, self.d, precision, budget, self.stream("lazy", trial))
    }

    /// The θ* of `trial`.
    pub fn teacher(&self, trial: usize) -> Vec<f64> {
        self.teachers(trial..trial.saturating_add(1)).pop().unwrap_or_default()
    }

    /// The θ* of each of `trials`; faster than one at a time.
    pub fn teachers(&self, trials: Range<usize>) -> Vec<Vec<f64>> {
        let first = trials.start - trials.start % self.block;
        let mut teachers: Vec<Vec<f64>> = Vec::new();
        for trial in first..trials.end {
            let mut teacher = self.stream("teacher", trial).direction(self.d);
            let earlier = &teachers[teachers.len() - trial % self.block..];
            for other in earlier.iter().chain(earlier) {
                project_out(other, &mut teacher);
            }
            normalize(&mut teacher);
            teachers.push(teacher);
        }
        teachers.split_off((trials.start - first).min(teachers.len()))
    }

    /// The direction of the start of `trial`.
    pub fn start(&self, trial: usize) -> Vec<f64> {
        self.stream("start", trial).direction(self.d)
    }
}
