//! The X, labels, teachers and starts of some trials.

use std::sync::Arc;

use sindex_io::Array;
use sindex_model::vector::normalize;
use sindex_model::{Design, GaussianModel, Matrix, Precision};

use crate::data::Dataset;
use crate::{DesignKind, LabError, Run, available_memory};

/// Where a job's X comes from.
pub(crate) enum Source {
    File(Arc<Dataset>),
    Drawn(Matrix<'static>),
    /// Each design made from it is the same matrix only if it is asked the same products.
    Lazy {
        model: GaussianModel,
        trial: usize,
        precision: Precision,
        budget: u64,
    },
}

impl Source {
    pub(crate) fn design(&self) -> Result<Box<dyn Design + '_>, LabError> {
        Ok(match *self {
            Self::Lazy {
                model,
                trial,
                precision,
                budget,
            } => Box::new(model.lazy(trial, precision, budget)?),
            _ => self.matrix()?.design(),
        })
    }

    pub(crate) fn matrix(&self) -> Result<&Matrix<'static>, LabError> {
        match self {
            Self::File(data) => Ok(&data.x),
            Self::Drawn(x) => Ok(x),
            Self::Lazy { .. } => Err(LabError::setting("design", "a lazy design has no rows; use stored")),
        }
    }
}

/// What one trial has besides X.
#[derive(Debug, Clone)]
pub(crate) struct Problem {
    /// The labels y.
    pub labels: Vec<f64>,
    /// θ*, unless a data file lacks it.
    pub teacher: Option<Vec<f64>>,
    /// θ₀.
    pub start: Vec<f64>,
}

impl Problem {
    pub(crate) fn trial(&self) -> sindex_optim::Trial<'_> {
        let trial = sindex_optim::Trial::new(&self.labels, &self.start);
        self.teacher
            .as_ref()
            .map_or(trial, |teacher| trial.with_teacher(teacher))
    }
}

impl Run {
    pub(crate) fn model(&self) -> Result<GaussianModel, LabError> {
        Ok(
            GaussianModel::new(self.settings.n, self.settings.d, self.settings.seed)?
                .with_block(self.settings.block)?,
        )
    }

    pub(crate) fn source(&self, trial: usize) -> Result<Source, LabError> {
        Ok(match &self.data {
            Some(data) => Source::File(data.clone()),
            None if self.settings.design == DesignKind::Lazy => Source::Lazy {
                model: self.model()?,
                trial,
                precision: self.settings.precision,
                budget: self.lazy_budget() as u64,
            },
            None => Source::Drawn(self.model()?.matrix(trial, self.settings.precision)?),
        })
    }

    /// The problems of `trials`, which increase and share `design`.
    pub(crate) fn problems(&self, design: &mut dyn Design, trials: &[usize]) -> Result<Vec<Problem>, LabError> {
        let model = self.model()?;
        let (first, last) = (
            trials.first().map_or(0, |&first| first),
            trials.last().map_or(0, |&last| last),
        );
        let (labels, teachers): (Vec<Vec<f64>>, Vec<Option<Vec<f64>>>) = match &self.data {
            Some(data) => trials
                .iter()
                .map(|_| (data.labels.clone(), data.teacher.clone()))
                .unzip(),
            None => {
                let all = model.teachers(first..last + 1);
                let teachers: Vec<f64> = trials.iter().flat_map(|trial| &all[trial - first]).copied().collect();
                let mut z = vec![0.0; design.n() * trials.len()];
                design.mul(&teachers, &mut z)?;
                let labels = z.chunks(design.n()).zip(trials).map(|(z, &trial)| {
                    let (mut stream, noise) = (model.stream("noise", trial), self.settings.noise);
                    z.iter()
                        .map(|&z| self.link.at(z)[0] + if noise > 0.0 { noise * stream.normal() } else { 0.0 })
                        .collect()
                });
                labels
                    .zip(teachers.chunks(design.d()).map(|teacher| Some(teacher.to_vec())))
                    .unzip()
            }
        };
        let problem = |((&trial, labels), teacher): ((&usize, Vec<f64>), Option<Vec<f64>>)| {
            let start = self.start(design, trial, &labels, teacher.as_deref())?;
            Ok(Problem { labels, teacher, start })
        };
        trials.iter().zip(labels).zip(teachers).map(problem).collect()
    }

    /// The first trial's `X`, `y` and `theta_star`, as the setting `data` reads them.
    pub fn sample(&self) -> Result<Vec<(&'static str, Array)>, LabError> {
        let (n, d) = (self.settings.n, self.settings.d);
        self.check_memory(
            0.0,
            available_memory() as f64 * self.memory() / (self.memory() + 8.0 * n as f64 * d as f64),
        )?;
        let source = self.source(0)?;
        let (x, mut rows) = (source.matrix()?, vec![0.0; n * d]);
        rows.chunks_mut(d)
            .enumerate()
            .for_each(|(index, row)| x.read_row(index, row));
        let mut arrays = vec![("X", vec![n, d], rows)];
        for problem in self.problems(&mut *x.design(), &[0])? {
            arrays.push(("y", vec![n], problem.labels));
            arrays.extend(problem.teacher.map(|teacher| ("theta_star", vec![d], teacher)));
        }
        Ok(arrays
            .into_iter()
            .filter_map(|(name, shape, values)| Some((name, Array::new(shape, values).ok()?)))
            .collect())
    }
}

/// `along`·θ̂* + `across`·e, where e is the unit part of `other` that is orthogonal to the teacher θ*.
pub(crate) fn combined(along: f64, teacher: &[f64], across: f64, mut other: Vec<f64>) -> Vec<f64> {
    let mut direction = teacher.to_vec();
    normalize(&mut direction);
    sindex_model::vector::project_out(&direction, &mut other);
    normalize(&mut other);
    other
        .iter()
        .zip(direction)
        .map(|(other, direction)| along * direction + across * other)
        .collect()
}
