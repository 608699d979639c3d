//! The labels, teacher and start of each trial.

use sindex_mean_field::stratified_normals;
use sindex_model::vector::normalize;
use sindex_model::{Design, orthonormal_basis};
use sindex_optim::Trial;

use super::labels::{clean_labels, observed};
use super::start::{network_start, own_start, start};
use crate::error::LabError;
use crate::settings::{DesignKind, Plan, Start};

/// What one trial has besides X.
#[derive(Debug, Clone)]
pub(crate) struct Problem {
    /// The labels y.
    pub(crate) labels: Vec<f64>,
    /// θ*, or the teacher's directions one after another, unless a data file lacks them.
    pub(crate) teacher: Option<Vec<f64>>,
    /// Each row's indices if the teacher is hidden, and otherwise empty. The teacher is then 0.
    pub(crate) hidden_fields: Vec<f64>,
    /// θ₀, or the rows of W₀.
    start: Vec<f64>,
    /// For a rule that draws random numbers.
    seed: u64,
}

impl Problem {
    /// The problems of `trials`, which increase and share `design`.
    pub(crate) fn draw(plan: &Plan, design: &mut dyn Design, trials: &[usize]) -> Result<Vec<Self>, LabError> {
        if plan.settings.design == DesignKind::Coordinates {
            return trials
                .iter()
                .map(|&trial| Self::in_coordinates(plan, design, trial))
                .collect();
        }

        let mut problems = match &plan.data {
            None if plan.hides_teacher => {
                let problems = trials.iter().map(|&trial| Self::of_hidden_teacher(plan, trial));
                problems.collect::<Result<_, _>>()?
            }
            Some(data) => vec![Self::unstarted(data.labels().to_vec(), data.directions().map(Vec::from)); trials.len()],
            None => Self::from_teachers(plan, design, trials)?,
        };
        for (problem, &trial) in problems.iter_mut().zip(trials) {
            problem.seed = plan.model()?.stream("step rule", trial).index(usize::MAX) as u64;
            if plan.settings.is_network() && plan.data.is_some() {
                // Overlaps are taken with unit vectors, and a file's θ* may have any length.
                let directions = problem
                    .teacher
                    .iter_mut()
                    .flat_map(|teacher| teacher.chunks_mut(design.d()));
                directions.for_each(|direction| _ = normalize(direction));
            }
            if plan.settings.is_network() && plan.inputs_file.is_some() {
                problem.teacher = problem
                    .teacher
                    .as_ref()
                    .map(|teacher| orthonormal_basis(teacher, design.d()));
            }
            let (labels, teacher) = (&problem.labels, problem.teacher.as_deref());
            problem.start = match &plan.own_start {
                Some(own) => own_start(&**own, plan, design, trial, labels, teacher)?,
                None if plan.settings.is_network() => {
                    network_start(plan, design, trial, labels, teacher.unwrap_or_default())?
                }
                None => start(plan, design, trial, labels, teacher)?,
            };
        }
        Ok(problems)
    }

    fn unstarted(labels: Vec<f64>, teacher: Option<Vec<f64>>) -> Self {
        Self {
            labels,
            teacher,
            hidden_fields: Vec::new(),
            start: Vec::new(),
            seed: 0,
        }
    }

    fn from_teachers(plan: &Plan, design: &mut dyn Design, trials: &[usize]) -> Result<Vec<Self>, LabError> {
        let (Some(&first), Some(&last)) = (trials.first(), trials.last()) else {
            return Ok(Vec::new());
        };
        let spanned = plan.teachers(first..last + 1)?;
        let teachers: Vec<f64> = trials
            .iter()
            .flat_map(|trial| &spanned[trial - first])
            .copied()
            .collect();

        let problem = |(&trial, labels): (&usize, _)| {
            let teacher = spanned[trial - first].clone();
            Ok(Self::unstarted(observed(plan, trial, labels, 1)?, Some(teacher)))
        };
        trials
            .iter()
            .zip(clean_labels(plan, design, &teachers)?)
            .map(problem)
            .collect()
    }

    /// The labels do not depend on X at all, which stands for its part at right angles to the teacher.
    fn of_hidden_teacher(plan: &Plan, trial: usize) -> Result<Self, LabError> {
        let (settings, mut stream) = (&plan.settings, plan.model()?.stream("hidden teacher", trial));
        let mut z = Vec::new();
        for _ in 0..settings.indices {
            z.extend(stratified_normals(settings.n, &mut stream)?);
        }
        let (labels, teacher) = (
            observed(plan, trial, plan.teacher.labels(&z), 1)?,
            vec![0.0; settings.indices * settings.d],
        );
        Ok(Self {
            hidden_fields: z,
            ..Self::unstarted(labels, Some(teacher))
        })
    }

    /// θ* is the first axis, and the start lies in the first two. The rows of a pair share their noise.
    fn in_coordinates(plan: &Plan, design: &mut dyn Design, trial: usize) -> Result<Self, LabError> {
        let axes = design.d();
        let in_first_axes = |first: &[f64]| [first, &vec![0.0; axes - first.len()]].concat();
        let (teacher, mut z) = (in_first_axes(&[1.0]), vec![0.0; design.n()]);
        design.mul(&teacher, &mut z)?;

        let cosine = match plan.settings.init {
            Start::Overlap(cosine) => cosine,
            _ => 0.0,
        };
        let start = [cosine, (1.0 - cosine * cosine).sqrt()].map(|part| part * plan.settings.init_radius);
        Ok(Self {
            start: in_first_axes(&start),
            ..Self::unstarted(observed(plan, trial, plan.teacher.labels(&z), 2)?, Some(teacher))
        })
    }

    pub(crate) fn trial(&self) -> Trial<'_> {
        let trial = Trial::new(&self.labels, &self.start).with_seed(self.seed);
        match &self.teacher {
            Some(teacher) => trial.with_teacher(teacher),
            None => trial,
        }
    }
}
