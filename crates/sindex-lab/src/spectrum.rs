//! Spectra of a run's matrices: of A*, or of a matrix at the iterate along and after training.

use std::sync::{Mutex, PoisonError};

use serde::Serialize;
use sindex_model::{Design, overlap_sq};
use sindex_optim::Point;
use sindex_spectral::{Lanczos, Symmetric, WeightedGram};

use crate::problem::Source;
use crate::schedule::run_jobs;
use crate::{Control, DesignKind, Engine, LabError, MatrixKind, Problem, Run, Settings, available_memory};

/// Which spectra to compute.
#[derive(Debug, Clone, Copy, Default)]
pub struct SpectrumRequest {
    matrix: Option<MatrixKind>,
    along: Option<u64>,
    whole: bool,
    tolerance: Option<f64>,
}

impl SpectrumRequest {
    /// The top two eigenpairs of A*.
    pub fn new() -> Self {
        Self::default()
    }

    /// Another matrix, by name. All but `a-star` are taken where training ends.
    pub fn with_matrix(self, name: &str) -> Result<Self, LabError> {
        Ok(Self {
            matrix: Settings([("matrix", name.replace('_', "-"))].into()).choice("matrix")?,
            ..self
        })
    }

    /// Also every `steps` steps along the run. The matrix is then A(θ) by default.
    pub fn with_along(self, steps: u64) -> Self {
        Self {
            along: Some(steps.max(1)),
            ..self
        }
    }

    /// Sets whether every eigenvalue is found too, by a dense solver.
    pub fn with_all(self, all: bool) -> Self {
        Self { whole: all, ..self }
    }

    /// Sets the residual sought, relative to the matrix's norm.
    pub fn with_tolerance(self, tolerance: f64) -> Result<Self, LabError> {
        if !(1e-15..1.0).contains(&tolerance) {
            return Err(LabError::setting(
                "tolerance",
                format!("must be from 1e-15 to below 1, not {tolerance}"),
            ));
        }
        Ok(Self {
            tolerance: Some(tolerance),
            ..self
        })
    }

    /// The matrix that is meant.
    pub fn matrix(&self) -> MatrixKind {
        self.matrix.unwrap_or(if self.along.is_some() {
            MatrixKind::ATheta
        } else {
            MatrixKind::AStar
        })
    }
}

/// The top of one matrix's spectrum.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Spectrum {
    /// The trial's index.
    pub trial: usize,
    /// The step of the iterate, for a matrix that depends on it.
    pub step: Option<u64>,
    /// The largest eigenvalue.
    pub lambda1: f64,
    /// The second largest, if d > 1.
    pub lambda2: Option<f64>,
    /// λ₁ − λ₂.
    pub gap: Option<f64>,
    /// The squared overlap of the top eigenvector with θ*.
    pub overlap_sq: Option<f64>,
    /// ‖Av₁ − λ₁v₁‖.
    pub residual1: f64,
    /// ‖Av₂ − λ₂v₂‖.
    pub residual2: Option<f64>,
    /// The squared overlap of the iterate with θ*.
    pub theta_overlap_sq: Option<f64>,
    /// Every eigenvalue from the largest, if asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub eigenvalues: Vec<f64>,
    /// The spectra along the run, if asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub path: Vec<Spectrum>,
    /// The top eigenvector; empty along the run.
    #[serde(skip)]
    pub vector: Vec<f64>,
}

impl Run {
    /// The spectrum of each trial.
    pub fn spectra(&self, request: SpectrumRequest, control: &Control) -> Result<Vec<Spectrum>, LabError> {
        let mut run = self.clone();
        if run.settings.engine == Engine::Chain {
            return Err(LabError::setting(
                "method",
                "one-pass sgd keeps no X to take a spectrum of; set the design to stored",
            ));
        } else if request.whole && run.settings.design == DesignKind::Lazy {
            return Err(LabError::setting(
                "design",
                "every eigenvalue needs all of X; set the design to stored",
            ));
        } else if request.matrix() == MatrixKind::AStar {
            // Nothing is trained, and the estimates should count Lanczos's products.
            run.settings.steps = 100;
        }
        // Only the plain engine holds θ at every step.
        if request.along.is_some() || request.matrix() == MatrixKind::AStar {
            run.settings.engine = Engine::Plain;
        }
        let (d, is_static) = (run.settings.d as f64, request.matrix() == MatrixKind::AStar);
        let vectors = Lanczos::VECTORS as f64 + request.along.map_or(0, |every| run.settings.steps / every) as f64;
        let extra = 8.0 * d * (vectors + if request.whole { 3.0 * d } else { 0.0 });
        run.check_memory(extra + run.result_memory(true), available_memory() as f64)?;
        let mut jobs = run.jobs(0);
        for job in &mut jobs {
            job.memory += extra;
            job.seconds = job.trials.len() as f64
                * (run.pass_seconds() * vectors + if is_static { 0.0 } else { run.job_seconds(1) });
        }
        let found = Mutex::new(Vec::new());
        run_jobs(jobs, control, |job| {
            let source = run.source(job.trials[0])?;
            let mut design = source.design()?;
            for (problem, &trial) in run.problems(&mut *design, &job.trials)?.iter().zip(&job.trials) {
                let subject = Subject {
                    run: &run,
                    request,
                    problem,
                    trial,
                    control,
                };
                let spectrum = if is_static {
                    subject.measure(&mut *design, None)?
                } else {
                    subject.train_and_measure(&source, &mut *design)?
                };
                found.lock().unwrap_or_else(PoisonError::into_inner).push(spectrum);
                control.advance(job.seconds / job.trials.len() as f64);
            }
            Ok(())
        })?;
        let mut found = found.into_inner().unwrap_or_else(PoisonError::into_inner);
        found.sort_by_key(|spectrum: &Spectrum| spectrum.trial);
        Ok(found)
    }
}

#[derive(Clone, Copy)]
struct Subject<'a> {
    run: &'a Run,
    request: SpectrumRequest,
    problem: &'a Problem,
    trial: usize,
    control: &'a Control,
}

impl Subject<'_> {
    fn train_and_measure(&self, source: &Source, design: &mut dyn Design) -> Result<Spectrum, LabError> {
        let iterates = Mutex::new(Vec::new());
        let observer = |_: usize, point: &Point, theta: Option<&[f64]>| {
            if let Some(theta) =
                theta.filter(|_| self.request.along.is_some_and(|every| point.step.is_multiple_of(every)))
            {
                iterates
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .push((point.step, theta.to_vec()));
            }
            self.control.flow()
        };
        let optimizer = self.run.optimizer().with_observer(&observer);
        let end = self
            .run
            .drive(
                &optimizer,
                source,
                design,
                std::slice::from_ref(self.problem),
                self.trial,
            )?
            .swap_remove(0);
        let on_the_way = Self {
            request: SpectrumRequest {
                whole: false,
                ..self.request
            },
            ..*self
        };
        let mut path = Vec::new();
        for (step, theta) in iterates.into_inner().unwrap_or_else(PoisonError::into_inner) {
            path.push(Spectrum {
                vector: Vec::new(),
                ..on_the_way.measure(design, Some((step, &theta)))?
            });
        }
        Ok(Spectrum {
            path,
            ..self.measure(design, Some((end.last.step, &end.theta)))?
        })
    }

    fn measure(&self, design: &mut dyn Design, iterate: Option<(u64, &[f64])>) -> Result<Spectrum, LabError> {
        let (objective, labels, teacher) = (
            self.run.objective(),
            &self.problem.labels,
            self.problem.teacher.as_deref(),
        );
        let (theta, link) = (iterate.map_or(&[][..], |(_, theta)| theta), objective.link());
        let mut design = self.control.guard(design);
        let design = &mut design;
        let mut operator = match self.request.matrix() {
            MatrixKind::AStar => WeightedGram::a_star(design, labels),
            MatrixKind::ATheta => WeightedGram::a_theta(design, link, labels, theta),
            MatrixKind::BTheta => WeightedGram::b_theta(design, link, labels, theta),
            MatrixKind::Hessian => WeightedGram::hessian(design, objective, labels, theta, self.run.settings.geometry),
            MatrixKind::Gram => WeightedGram::gram(design, link, theta, teacher.unwrap_or(theta)),
        };
        let solve = |operator: &mut WeightedGram| -> Result<_, LabError> {
            let lanczos = self
                .request
                .tolerance
                .map_or(Lanczos::new(2), |tolerance| Lanczos::new(2).with_tolerance(tolerance));
            // λ₂ lies at the bulk's edge, and at a lazy design's sizes would take thousands of products.
            let lanczos = if self.run.settings.design == DesignKind::Lazy {
                lanczos.waiting_for(1)
            } else {
                lanczos
            };
            Ok((
                lanczos.solve(operator)?,
                if self.request.whole {
                    Symmetric::of(operator)?.eigenvalues()?
                } else {
                    Vec::new()
                },
            ))
        };
        let solved = operator.as_mut().map_err(|error| error.clone().into()).and_then(solve);
        self.control.check()?;
        let (mut pairs, eigenvalues) = solved?;
        let (first, second) = (pairs.remove(0), pairs.pop());
        Ok(Spectrum {
            trial: self.trial,
            step: iterate.map(|(step, _)| step),
            lambda1: first.value,
            lambda2: second.as_ref().map(|second| second.value),
            gap: second.as_ref().map(|second| first.value - second.value),
            overlap_sq: teacher.map(|teacher| overlap_sq(&first.vector, teacher)),
            residual1: first.residual,
            residual2: second.map(|second| second.residual),
            theta_overlap_sq: iterate.and(teacher).map(|teacher| overlap_sq(theta, teacher)),
            eigenvalues,
            path: Vec::new(),
            vector: first.vector,
        })
    }
}
