//! The labels, teacher and start of each trial.

use sindex_model::Design;
use sindex_optim::Trial;

use super::start::start;
use crate::error::LabError;
use crate::settings::Plan;

/// What one trial has besides X.
#[derive(Debug, Clone)]
pub(crate) struct Problem {
    /// The labels y.
    pub(crate) labels: Vec<f64>,
    /// θ*, unless a data file lacks it.
    pub(crate) teacher: Option<Vec<f64>>,
    /// θ₀.
    start: Vec<f64>,
}

impl Problem {
    /// The problems of `trials`, which increase and share `design`.
    pub(crate) fn draw(plan: &Plan, design: &mut dyn Design, trials: &[usize]) -> Result<Vec<Self>, LabError> {
        let mut problems = match &plan.data {
            Some(data) => vec![Self::unstarted(data.labels.clone(), data.teacher.clone()); trials.len()],
            None => Self::from_teachers(plan, design, trials)?,
        };
        for (problem, &trial) in problems.iter_mut().zip(trials) {
            problem.start = start(plan, design, trial, &problem.labels, problem.teacher.as_deref())?;
        }
        Ok(problems)
    }

    fn unstarted(labels: Vec<f64>, teacher: Option<Vec<f64>>) -> Self {
        Self {
            labels,
            teacher,
            start: Vec::new(),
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

        let mut z = vec![0.0; design.n() * trials.len()];
        design.mul(&teachers, &mut z)?;

        let problem = |(&trial, z): (&usize, &[f64])| {
            let mut labels = vec![0.0; z.len()];
            plan.link.block(z, &mut labels, &mut vec![0.0; z.len()]);

            let (noise, mut stream) = (plan.settings.noise, model.stream("noise", trial));
            for label in &mut labels {
                // Adding 0 turns a label of −0 into 0.
                *label += if noise > 0.0 { noise * stream.normal() } else { 0.0 };
            }
            Self::unstarted(labels, Some(spanned[trial - first].clone()))
        };
        Ok(trials.iter().zip(z.chunks(design.n())).map(problem).collect())
    }

    pub(crate) fn trial(&self) -> Trial<'_> {
        let trial = Trial::new(&self.labels, &self.start);
        match &self.teacher {
            Some(teacher) => trial.with_teacher(teacher),
            None => trial,
        }
    }
}
