//! The labels, teacher and start of each trial.

use sindex_model::Design;
use sindex_model::vector::normalize;
use sindex_optim::Trial;

use super::start::{network_start, start};
use crate::error::LabError;
use crate::settings::Plan;

/// What one trial has besides X.
#[derive(Debug, Clone)]
pub(crate) struct Problem {
    /// The labels y.
    pub(crate) labels: Vec<f64>,
    /// θ*, or the teacher's directions one after another, unless a data file lacks them.
    pub(crate) teacher: Option<Vec<f64>>,
    /// θ₀, or the rows of W₀.
    start: Vec<f64>,
    /// For a rule that draws random numbers.
    seed: u64,
}

impl Problem {
    /// The problems of `trials`, which increase and share `design`.
    pub(crate) fn draw(plan: &Plan, design: &mut dyn Design, trials: &[usize]) -> Result<Vec<Self>, LabError> {
        let mut problems = match &plan.data {
            Some(data) => vec![Self::unstarted(data.labels().to_vec(), data.directions().map(Vec::from)); trials.len()],
            None => Self::from_teachers(plan, design, trials)?,
        };
        for (problem, &trial) in problems.iter_mut().zip(trials) {
            problem.seed = plan.model()?.stream("step rule", trial).index(usize::MAX) as u64;
            problem.start = if plan.settings.is_network() {
                // Overlaps are taken with unit vectors, and a file's θ* may have any length.
                let directions = problem
                    .teacher
                    .iter_mut()
                    .flat_map(|teacher| teacher.chunks_mut(design.d()));
                directions.for_each(|direction| _ = normalize(direction));
                network_start(plan, trial, problem.teacher.as_deref().unwrap_or_default())?
            } else {
                start(plan, design, trial, &problem.labels, problem.teacher.as_deref())?
            };
        }
        Ok(problems)
    }

    fn unstarted(labels: Vec<f64>, teacher: Option<Vec<f64>>) -> Self {
        Self {
            labels,
            teacher,
            start: Vec::new(),
            seed: 0,
        }
    }

    fn from_teachers(plan: &Plan, design: &mut dyn Design, trials: &[usize]) -> Result<Vec<Self>, LabError> {
        let (Some(&first), Some(&last)) = (trials.first(), trials.last()) else {
            return Ok(Vec::new());
        };
        let model = plan.model()?;
        let spanned = model.teachers(first..last + 1);
        let teachers: Vec<f64> = trials
            .iter()
            .flat_map(|trial| &spanned[trial - first])
            .copied()
            .collect();

        let entries = design.n() * plan.settings.indices;
        let mut z = vec![0.0; entries * trials.len()];
        design.mul(&teachers, &mut z)?;

        let problem = |(&trial, z): (&usize, &[f64])| {
            let mut labels = plan.teacher.labels(z);

            let (noise, mut stream) = (plan.settings.noise, model.stream("noise", trial));
            for label in &mut labels {
                // Adding 0 turns a label of −0 into 0.
                *label += if noise > 0.0 { noise * stream.normal() } else { 0.0 };
            }
            Self::unstarted(labels, Some(spanned[trial - first].clone()))
        };
        Ok(trials.iter().zip(z.chunks(entries)).map(problem).collect())
    }

    pub(crate) fn trial(&self) -> Trial<'_> {
        let trial = Trial::new(&self.labels, &self.start).with_seed(self.seed);
        match &self.teacher {
            Some(teacher) => trial.with_teacher(teacher),
            None => trial,
        }
    }
}
