//! The sizes at which a claim is checked, and samples drawn at them.

use std::sync::Arc;

use sindex_lab::{Control, LabError};
use sindex_links::Link;
use sindex_losses::{Correlation, Geometry, Objective, Squared};
use sindex_model::vector::scale;
use sindex_model::{GaussianModel, Matrix, Precision, Stream};
use sindex_optim::{GradientStep, Optimizer, Outcome, Point, StopRule, Trial};
use sindex_spectral::{Symmetric, WeightedGram};

use crate::finding::Finding;

pub(crate) type Checked = Result<Finding, LabError>;

#[derive(Clone)]
pub(crate) struct Setup<'a> {
    pub(crate) link: Arc<dyn Link>,
    /// The link's M.
    pub(crate) level: f64,
    pub(crate) d: usize,
    pub(crate) delta: f64,
    pub(crate) seed: u64,
    pub(crate) quick: bool,
    pub(crate) control: &'a Control,
}

pub(crate) struct Sample<'a> {
    pub(crate) setup: &'a Setup<'a>,
    pub(crate) x: Matrix<'static>,
    pub(crate) labels: Vec<f64>,
    pub(crate) teacher: Vec<f64>,
    /// A unit vector.
    pub(crate) start: Vec<f64>,
    pub(crate) stream: Stream,
}

pub(crate) fn scaled(factor: f64, v: &[f64]) -> Vec<f64> {
    let mut v = v.to_vec();
    scale(factor, &mut v);
    v
}

/// a + factor·b.
pub(crate) fn shifted(a: &[f64], factor: f64, b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a + factor * b).collect()
}

/// The largest of some values; NaN if any is.
pub(crate) fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(f64::NEG_INFINITY, |most, value| {
        if value > most || value.is_nan() { value } else { most }
    })
}

pub(crate) fn smallest(values: impl IntoIterator<Item = f64>) -> f64 {
    -largest(values.into_iter().map(|value| -value))
}

/// The angle whose squared cosine is `overlap_sq`.
pub(crate) fn angle(overlap_sq: Option<f64>) -> f64 {
    overlap_sq.unwrap_or(0.0).sqrt().acos()
}

impl<'a> Setup<'a> {
    pub(crate) fn at(&self, d: usize, delta: f64) -> Self {
        Self {
            d: d.max(2),
            delta,
            ..self.clone()
        }
    }

    /// Independent samples at each size.
    pub(crate) fn repeats(&self) -> usize {
        if self.quick { 3 } else { 10 }
    }

    /// Evaluations in one search.
    pub(crate) fn budget(&self) -> usize {
        if self.quick { 500 } else { 1500 }
    }

    pub(crate) fn stream(&self) -> Stream {
        Stream::new("claims", &[self.seed])
    }

    pub(crate) fn sample(&self, index: usize) -> Result<Sample<'_>, LabError> {
        self.control.check()?;
        let model = GaussianModel::new(
            ((self.delta * self.d as f64).round() as usize).max(1),
            self.d,
            self.seed,
        )?
        .with_block(1)?;
        let (x, teacher, start) = (
            model.matrix(index, Precision::F64)?,
            model.teacher(index),
            model.start(index),
        );
        let mut sample = Sample {
            setup: self,
            x,
            labels: Vec::new(),
            teacher,
            start,
            stream: model.stream("search", index),
        };
        sample.labels = sample
            .projections(&sample.teacher)?
            .iter()
            .map(|&z| self.link.at(z)[0])
            .collect();
        Ok(sample)
    }

    /// `measure` of several samples at each of `setups`, beside the `variable` there.
    fn over<T>(
        &self,
        setups: impl Iterator<Item = (f64, Self)>,
        measure: impl Fn(&Sample) -> Result<T, LabError>,
    ) -> Result<Vec<(f64, T)>, LabError> {
        let mut found = Vec::new();
        for (variable, setup) in setups {
            for index in 0..self.repeats() {
                found.push((variable, measure(&setup.sample(index)?)?));
            }
        }
        Ok(found)
    }

    /// Samples from this δ to 16 times it.
    pub(crate) fn over_delta<T>(
        &self,
        measure: impl Fn(&Sample) -> Result<T, LabError>,
    ) -> Result<Vec<(f64, T)>, LabError> {
        self.over(
            [1.0, 2.0, 4.0, 8.0, 16.0]
                .into_iter()
                .map(|factor| (factor * self.delta, self.at(self.d, factor * self.delta))),
            measure,
        )
    }

    /// Samples from half this d to four times it.
    pub(crate) fn over_d<T>(
        &self,
        measure: impl Fn(&Sample) -> Result<T, LabError>,
    ) -> Result<Vec<(f64, T)>, LabError> {
        self.over(
            [1, 2, 4, 8]
                .into_iter()
                .map(|factor| self.at(factor * self.d / 2, self.delta))
                .map(|setup| (setup.d as f64, setup)),
            measure,
        )
    }

    /// The largest step that Appendix D allows.
    pub(crate) fn eta_max(&self) -> Result<f64, LabError> {
        Ok(sindex_theory::PhaseBounds::new(self.d as f64, 1.0, self.level, 0.1)?.eta_max)
    }
}

/// One part of each sample's measurement.
pub(crate) fn part<const N: usize>(samples: &[(f64, [f64; N])], index: usize) -> Vec<(f64, f64)> {
    samples
        .iter()
        .map(|(variable, parts)| (*variable, parts[index]))
        .collect()
}

impl Sample<'_> {
    pub(crate) fn link(&self) -> &dyn Link {
        &*self.setup.link
    }

    pub(crate) fn row(&self, index: usize) -> Vec<f64> {
        let mut row = vec![0.0; self.x.d()];
        self.x.read_row(index, &mut row);
        row
    }

    pub(crate) fn projections(&self, theta: &[f64]) -> Result<Vec<f64>, LabError> {
        self.setup.control.check()?;
        let mut z = vec![0.0; self.x.n()];
        self.x.design().mul(theta, &mut z)?;
        Ok(z)
    }

    /// Ĝ(θ), the squared loss's gradient.
    pub(crate) fn gradient(&self, theta: &[f64]) -> Result<Vec<f64>, LabError> {
        self.setup.control.check()?;
        Ok(Objective::new(self.link(), &Squared)
            .gradient(&mut *self.x.design(), &self.labels, theta, Geometry::Euclidean)?
            .1)
    }

    /// The correlation loss and its spherical gradient.
    pub(crate) fn correlation(&self, theta: &[f64]) -> Result<(f64, Vec<f64>), LabError> {
        Ok(Objective::new(self.link(), &Correlation).gradient(
            &mut *self.x.design(),
            &self.labels,
            theta,
            Geometry::Sphere,
        )?)
    }

    pub(crate) fn a_star(&self) -> Result<Symmetric, LabError> {
        Ok(Symmetric::of(&mut WeightedGram::a_star(
            &mut *self.x.design(),
            &self.labels,
        )?)?)
    }

    pub(crate) fn a_theta(&self, theta: &[f64]) -> Result<Symmetric, LabError> {
        Ok(Symmetric::of(&mut WeightedGram::a_theta(
            &mut *self.x.design(),
            self.link(),
            &self.labels,
            theta,
        )?)?)
    }

    fn run(
        &self,
        optimizer: Optimizer,
        start: &[f64],
        engine: impl FnOnce(&Optimizer, Trial) -> Result<Outcome, LabError>,
    ) -> Result<Outcome, LabError> {
        let observer = |_: usize, _: &Point, _: Option<&[f64]>| self.setup.control.flow();
        let outcome = engine(
            &optimizer.with_observer(&observer),
            Trial::new(&self.labels, start).with_teacher(&self.teacher),
        );
        self.setup.control.check().and(outcome)
    }

    /// The spherical flow of the correlation loss, up to `time`, or with none until it converges.
    pub(crate) fn flow(&self, start: &[f64], time: Option<f64>) -> Result<Outcome, LabError> {
        let rule = if time.is_some() {
            StopRule::Never
        } else {
            StopRule::Converged
        };
        let optimizer = Optimizer::new(Objective::new(self.link(), &Correlation), 20_000).with_stop(rule);
        self.run(optimizer, start, |optimizer, trial| {
            Ok(optimizer.flow(&mut *self.x.design(), Geometry::Sphere, time.unwrap_or(500.0), &trial)?)
        })
    }

    /// Descent on the squared loss, every step recorded.
    pub(crate) fn descend(&self, radius: f64, eta: f64, steps: f64) -> Result<Outcome, LabError> {
        let optimizer = Optimizer::new(Objective::new(self.link(), &Squared), steps.ceil() as u64).with_record_every(1);
        self.run(optimizer, &scaled(radius, &self.start), |optimizer, trial| {
            Ok(optimizer
                .descend(
                    &mut *self.x.design(),
                    &GradientStep::new(eta, Geometry::Euclidean),
                    &[trial],
                )?
                .swap_remove(0))
        })
    }
}
