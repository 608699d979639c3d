//! Seeded draws of the paper's model (1.1).

use std::ops::Range;

use crate::matrix::check_shape;
use crate::prior::{orthonormalize, stretch};
use crate::{Covariance, FastGaussian, Inputs, LazyGaussian, Matrix, ModelError, Precision, Stream, TeacherPrior};

/// An endless list of trials, each a Gaussian X, a unit teacher θ* and a unit start, unless other laws are given.
///
/// Trials come in blocks that share X and have orthogonal teachers, which makes their labels independent.
/// A trial depends only on n, d, the seed, the block size and its index.
#[derive(Debug, Clone, Copy)]
pub struct GaussianModel {
    n: usize,
    d: usize,
    seed: u64,
    block: usize,
    indices: usize,
    covariance: Option<Covariance>,
    inputs: Inputs,
    prior: TeacherPrior,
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
            indices: 1,
            covariance: None,
            inputs: Inputs::default(),
            prior: TeacherPrior::default(),
        })
    }

    /// The same with `block` trials to each X.
    pub fn with_block(self, block: usize) -> Result<Self, ModelError> {
        self.with_teachers(block, self.indices)
    }

    /// The same with `block` trials to each X, and `indices` directions in each trial's teacher.
    pub fn with_teachers(self, block: usize, indices: usize) -> Result<Self, ModelError> {
        let directions = block.saturating_mul(indices);
        if !(1..=self.d).contains(&directions) {
            let (block, d) = (directions, self.d);
            return Err(ModelError::Block { block, d });
        }
        Ok(Self { block, indices, ..self })
    }

    /// The same with this covariance in the rows of [`GaussianModel::matrix`]. A lazy X cannot have one.
    pub fn with_covariance(self, covariance: Covariance) -> Self {
        Self {
            covariance: Some(covariance),
            ..self
        }
    }

    /// The same with this law for the entries of X.
    pub fn with_inputs(self, inputs: Inputs) -> Self {
        Self { inputs, ..self }
    }

    /// The same with this law for θ*. Only under a uniform one are the teachers of a block orthogonal.
    pub fn with_prior(self, prior: TeacherPrior) -> Self {
        Self { prior, ..self }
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
        Matrix::from_fn(self.n, self.d, precision, self.rows(trial))
    }

    /// The same matrix in no memory: each row is drawn again whenever it is read.
    pub fn streamed(&self, trial: usize, precision: Precision) -> Result<Matrix<'static>, ModelError> {
        Matrix::on_demand(self.n, self.d, precision, self.rows(trial))
    }

    fn rows(&self, trial: usize) -> impl Fn(usize, &mut [f64]) + Send + Sync + use<> {
        let (stream, inputs, deviations) = (
            self.stream("design", trial / self.block),
            self.inputs,
            self.deviations(),
        );
        move |index, row| {
            inputs.fill(&mut stream.branch(index as u64), row);
            stretch(row, &deviations);
            row.iter_mut().for_each(|entry| *entry = f64::from(*entry as f32));
        }
    }

    /// Of a row's entries; empty if all are 1.
    fn deviations(&self) -> Vec<f64> {
        let variances = self.covariance.map(|covariance| covariance.variances(self.d));
        variances.into_iter().flatten().map(f64::sqrt).collect()
    }

    fn require_gaussian(&self) -> Result<(), ModelError> {
        (self.inputs == Inputs::Gaussian)
            .then_some(())
            .ok_or(ModelError::NotGaussian)
    }

    /// A lazy X of `trial` alone, within `budget` bytes. It agrees with [`GaussianModel::matrix`] in law only.
    pub fn lazy(&self, trial: usize, precision: Precision, budget: u64) -> Result<LazyGaussian, ModelError> {
        self.require_gaussian()?;
        if self.covariance.is_some() {
            return Err(ModelError::NotIsotropic);
        }
        LazyGaussian::new(self.n, self.d, precision, budget, self.stream("lazy", trial))
    }

    /// A fast X of `trial` alone. It stands in for [`GaussianModel::matrix`], covariance included.
    pub fn fast(&self, trial: usize, precision: Precision) -> Result<FastGaussian, ModelError> {
        self.require_gaussian()?;
        let x = FastGaussian::new(self.n, self.d, precision, &self.stream("fast", trial))?;
        Ok(match self.covariance {
            Some(covariance) => x.with_variances(covariance.variances(self.d)),
            None => x,
        })
    }

    /// The θ* of `trial`: its directions, one after another.
    pub fn teacher(&self, trial: usize) -> Vec<f64> {
        self.teachers(trial..trial.saturating_add(1)).pop().unwrap_or_default()
    }

    /// The θ* of each of `trials`; faster than one at a time.
    pub fn teachers(&self, trials: Range<usize>) -> Vec<Vec<f64>> {
        let together = if self.prior.is_uniform() { self.block } else { 1 };
        let first = trials.start - trials.start % together;
        // Directions are made orthonormal in the coordinates in which x is isotropic.
        let deviations = if self.prior == TeacherPrior::Unit {
            Vec::new()
        } else {
            self.deviations()
        };

        let mut directions: Vec<Vec<f64>> = Vec::new();
        for trial in first..trials.end {
            let sizes = self.prior.sizes(self.d, self.indices, self.stream("support", trial));
            for index in 0..self.indices {
                let mut direction = self
                    .stream("teacher", trial.saturating_mul(self.indices).saturating_add(index))
                    .direction(self.d);
                stretch(&mut direction, &sizes);
                stretch(&mut direction, &deviations);
                let earlier = trial % together * self.indices + index;
                orthonormalize(&directions[directions.len() - earlier..], &mut direction);
                directions.push(direction);
            }
        }
        let inverses: Vec<f64> = deviations.iter().map(|deviation| deviation.recip()).collect();
        directions
            .iter_mut()
            .for_each(|direction| stretch(direction, &inverses));

        let teachers = directions.chunks(self.indices).skip(trials.start - first);
        teachers.map(<[Vec<f64>]>::concat).collect()
    }

    /// The direction of the start of `trial`.
    pub fn start(&self, trial: usize) -> Vec<f64> {
        self.stream("start", trial).direction(self.d)
    }

    /// The directions in which the `width` neurons of `trial` start. The first is [`GaussianModel::start`].
    pub fn starts(&self, trial: usize, width: usize) -> Vec<Vec<f64>> {
        let mut stream = self.stream("start", trial);
        (0..width).map(|_| stream.direction(self.d)).collect()
    }
}
