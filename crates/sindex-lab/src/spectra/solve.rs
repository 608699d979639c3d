//! Spectra of a run's matrices: of A*, or of a matrix at the iterate along and after training.

use std::sync::{Mutex, PoisonError};

use sindex_model::{Design, ModelError, overlap_sq};
use sindex_network::Overlaps;
use sindex_optim::Point;
use sindex_spectral::{Eigenpair, Lanczos, SpectralError, Symmetric, SymmetricOperator, WeightedGram};

use super::query::{LowPair, Spectrum, SpectrumQuery};
use crate::control::Control;
use crate::engines::{Block, F64_BYTES, Samples};
use crate::error::LabError;
use crate::observe::{HessianLaw, NoLimit, share_along};
use crate::problem::{Problem, Source};
use crate::run::{Job, Run, run_jobs};
use crate::settings::{DesignKind, EngineKind, MatrixKind};
use sindex_data::FreeMemory;

/// The products that Lanczos usually needs. They stand in for the steps of a run that trains nothing.
const LANCZOS_PRODUCTS: u64 = 100;
/// Matrices of order d that a dense solver holds.
const DENSE_COPIES: f64 = 3.0;
/// The low pairs that take as much as the rest of a measurement.
const PAIRS_PER_RECORD: f64 = 3.0;
/// What an eigenvalue takes as a number, a JSON value and text.
const EIGENVALUE_BYTES: f64 = 200.0;

impl Run {
    /// The spectrum of each trial.
    pub fn spectra(&self, request: SpectrumQuery, control: &Control) -> Result<Vec<Spectrum>, LabError> {
        let run = self.for_spectra(request)?;
        let free = FreeMemory::for_dense_algebra();
        run.check_memory(free, |run| run.spectrum_bytes(request) + run.spectra_bytes(request))?;
        let room = free.bytes() as f64 - run.spectra_bytes(request);

        let mut spectra = run_jobs(run.spectrum_jobs(request), room, control, |job| {
            let source = Source::new(&run.plan, job.trials[0])?;
            let mut design = source.design()?;
            let problems = Problem::draw(&run.plan, &mut *design, &job.trials)?;

            let mut spectra = Vec::new();
            for (problem, &trial) in problems.iter().zip(&job.trials) {
                let subject = Subject {
                    run: &run,
                    request,
                    problem,
                    trial,
                    control,
                };
                spectra.push(match request.matrix() {
                    MatrixKind::AStar => subject.measure(&mut *design, None)?,
                    _ => subject.train_and_measure(&source, &mut *design)?,
                });
                control.advance(job.seconds / job.trials.len() as f64);
            }
            Ok(spectra)
        })?;
        spectra.sort_by_key(|spectrum| spectrum.trial);
        Ok(spectra)
    }

    /// Why its Hessian has no law at d = ∞, if it has none.
    pub fn why_no_hessian_law(&self) -> Option<NoLimit> {
        self.plan.row_hessian().err()
    }

    /// This run as it is trained for `request`, if it can serve it.
    fn for_spectra(&self, request: SpectrumQuery) -> Result<Self, LabError> {
        self.require_finite(
            "`theory bbp` has the limits of A*, and a run with ⟦observe=hessian⟧ those of the Hessian",
        )?;
        if self.settings().observe.is_some() {
            return Err(LabError::setting(
                "observe",
                "a spectrum records nothing else; leave this out, or use `run`",
            ));
        }
        let mut run = self.clone();
        let settings = &mut run.plan.settings;
        if settings.design == DesignKind::Fresh {
            let problem = "one-pass sgd keeps no X to take a spectrum of; set the design to stored";
            return Err(LabError::setting("method", problem));
        }
        if settings.design == DesignKind::Lazy && request.wants_all {
            let problem = "every eigenvalue needs all of X; set the design to stored";
            return Err(LabError::setting("design", problem));
        }

        if settings.is_network() && !matches!(request.matrix(), MatrixKind::AStar | MatrixKind::Hessian) {
            let problem = format!(
                "{} belongs to a single neuron; a network has hessian and a-star",
                request.matrix()
            );
            return Err(LabError::setting("matrix", problem));
        }

        if request.matrix() == MatrixKind::AStar {
            settings.steps = LANCZOS_PRODUCTS;
            settings.engine = EngineKind::Plain;
        }
        if request.along.is_some() {
            // It holds θ at every step.
            settings.engine = EngineKind::Plain;
        }
        Ok(run)
    }

    /// The vectors that an iterative spectrum holds.
    fn spectrum_vectors(&self, request: SpectrumQuery) -> f64 {
        let iterates = request.along.map_or(0, |every| self.settings().steps / every);
        Lanczos::VECTORS as f64 + iterates as f64
    }

    /// The order of the matrix, less any readout.
    fn order(&self, request: SpectrumQuery) -> f64 {
        let neurons = if request.matrix() == MatrixKind::Hessian {
            self.plan.width()
        } else {
            1.0
        };
        neurons * self.settings().d as f64
    }

    /// What a spectrum adds to the memory of a job.
    fn spectrum_bytes(&self, request: SpectrumQuery) -> f64 {
        let order = self.order(request);
        let dense_vectors = if request.wants_all { DENSE_COPIES * order } else { 0.0 };
        F64_BYTES * order * (self.spectrum_vectors(request) + dense_vectors)
    }

    /// What the spectra of all trials take, up to their table and plot.
    fn spectra_bytes(&self, request: SpectrumQuery) -> f64 {
        let iterates = request.along.map_or(0, |every| self.settings().steps / every);
        let eigenvalues = if request.wants_all { self.order(request) } else { 0.0 };
        let lowest = request.lowest_count() as f64;
        let of_trial = Self::JSON_BYTES * (1.0 + iterates as f64) * (1.0 + lowest / PAIRS_PER_RECORD)
            + EIGENVALUE_BYTES * eigenvalues;
        self.result_bytes_with_theta() + self.settings().trials as f64 * of_trial
    }

    /// The run's jobs, with the time and memory of their spectra.
    fn spectrum_jobs(&self, request: SpectrumQuery) -> Vec<Job> {
        let vectors = self.spectrum_vectors(request);
        let extra_bytes = self.spectrum_bytes(request);

        let cost = self.cost(1);
        let training_seconds = if request.matrix() == MatrixKind::AStar {
            0.0
        } else {
            cost.seconds
        };
        let mut jobs = self.jobs(0);
        for job in &mut jobs {
            job.memory += extra_bytes;
            job.seconds = job.trials.len() as f64 * (cost.pass_seconds * vectors + training_seconds);
        }
        jobs
    }
}

/// θ after some steps.
struct Snapshot {
    step: u64,
    theta: Vec<f64>,
}

/// What is found of one matrix.
struct Solved {
    /// The top two pairs.
    top: Vec<Eigenpair>,
    lowest: Vec<Eigenpair>,
    /// Every eigenvalue, if that was asked for.
    eigenvalues: Vec<f64>,
}

/// One trial whose spectra are wanted.
#[derive(Clone, Copy)]
struct Subject<'a> {
    run: &'a Run,
    request: SpectrumQuery,
    problem: &'a Problem,
    trial: usize,
    control: &'a Control,
}

impl Subject<'_> {
    fn train_and_measure(&self, source: &Source, design: &mut dyn Design) -> Result<Spectrum, LabError> {
        let (along, last) = self.train(source, design)?;

        let on_the_way = Self {
            request: self.request.with_all(false),
            ..*self
        };
        let mut path = Vec::new();
        for snapshot in &along {
            let mut spectrum = on_the_way.measure(design, Some(snapshot))?;
            spectrum.vector = Vec::new();
            spectrum.lowest.iter_mut().for_each(|pair| pair.vector = Vec::new());
            path.push(spectrum);
        }

        Ok(Spectrum {
            path,
            ..self.measure(design, Some(&last))?
        })
    }

    /// The iterates that were asked for along the run, and the last.
    fn train(&self, source: &Source, design: &mut dyn Design) -> Result<(Vec<Snapshot>, Snapshot), LabError> {
        let along = Mutex::new(Vec::new());
        let watch = |_: usize, &Point { step, .. }: &Point, theta: Option<&[f64]>| {
            if let (Some(theta), Some(every)) = (theta, self.request.along)
                && step.is_multiple_of(every)
            {
                let theta = theta.to_vec();
                along
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .push(Snapshot { step, theta });
            }
            self.control.flow()
        };

        let block = Block {
            trials: &[self.trial],
            samples: Some(Samples {
                source,
                design,
                problems: std::slice::from_ref(self.problem),
            }),
        };
        let end = self.run.engine().run(&self.run.plan, block, &watch)?.swap_remove(0);
        let last = Snapshot {
            step: end.last.step,
            theta: end.theta,
        };
        Ok((along.into_inner().unwrap_or_else(PoisonError::into_inner), last))
    }

    fn measure(&self, design: &mut dyn Design, iterate: Option<&Snapshot>) -> Result<Spectrum, LabError> {
        let theta = iterate.map_or(&[][..], |iterate| &iterate.theta);
        let solved = self.solve(&mut self.control.guard(design), theta);
        // A cancelled solver fails with another error.
        self.control.check()?;
        let Solved {
            mut top,
            lowest,
            eigenvalues,
        } = solved?;
        let first = top.remove(0);
        let second = top.pop();

        let low_pair = |pair: Eigenpair| LowPair {
            value: pair.value,
            overlap_sq: self.share_along_teacher(&pair.vector),
            residual: pair.residual,
            vector: pair.vector,
        };
        Ok(Spectrum {
            trial: self.trial,
            step: iterate.map(|iterate| iterate.step),
            lambda1: first.value,
            lambda2: second.as_ref().map(|second| second.value),
            gap: second.as_ref().map(|second| first.value - second.value),
            overlap_sq: self.share_along_teacher(&first.vector),
            residual1: first.residual,
            residual2: second.map(|second| second.residual),
            theta_overlap_sq: iterate.and_then(|_| self.overlap_sq_of_student(theta)),
            lowest: lowest.into_iter().map(low_pair).collect(),
            eigenvalues,
            path: Vec::new(),
            law: self.law(design, theta)?,
            vector: first.vector,
        })
    }

    /// Of a unit vector, which may have a part for each neuron.
    fn share_along_teacher(&self, vector: &[f64]) -> Option<f64> {
        let (teacher, d) = (self.problem.teacher.as_deref()?, self.run.settings().d);
        let width = self.run.plan.network().map_or(0, |_| self.run.settings().width);
        Some(share_along(teacher, vector, width * d, width))
    }

    fn overlap_sq_of_student(&self, theta: &[f64]) -> Option<f64> {
        let (teacher, plan) = (self.problem.teacher.as_deref()?, &self.run.plan);
        let Some(network) = plan.network() else {
            return Some(overlap_sq(theta, teacher));
        };
        let (weights, readout) = network.objective(plan.objective()).layers(theta);
        Overlaps::of(weights, readout, teacher).ok()?.overlap_sq()
    }

    fn lanczos(&self, count: usize) -> Lanczos {
        let mut lanczos = Lanczos::new(count);
        if let Some(tolerance) = self.request.tolerance {
            lanczos = lanczos.with_tolerance(tolerance);
        }
        if self.run.settings().design == DesignKind::Lazy {
            // λ₂ lies at the bulk's edge, and at a lazy design's sizes would take thousands of products.
            lanczos = lanczos.waiting_for(1);
        }
        lanczos
    }

    fn solve(&self, design: &mut dyn Design, theta: &[f64]) -> Result<Solved, LabError> {
        let matrix = &mut *self.operator(design, theta)?;
        let top = self.lanczos(2).solve(matrix)?;
        let lowest = match self.request.lowest_count() {
            0 => Vec::new(),
            count => match self.lanczos(count).solve_lowest(matrix, top[0].value) {
                // The top pairs have used up a lazy design's budget, and they are worth having alone.
                Err(SpectralError::Model(ModelError::Exhausted { .. })) if self.request.lowest.is_none() => Vec::new(),
                lowest => lowest?,
            },
        };

        let eigenvalues = if self.request.wants_all {
            Symmetric::of(matrix)?.eigenvalues()?
        } else {
            Vec::new()
        };
        Ok(Solved {
            top,
            lowest,
            eigenvalues,
        })
    }

    fn operator<'a>(
        &self,
        design: &'a mut dyn Design,
        theta: &[f64],
    ) -> Result<Box<dyn SymmetricOperator + 'a>, ModelError> {
        let (loss, labels) = (self.run.plan.training_loss(), &self.problem.labels);
        let (link, teacher) = (loss.objective.link(), self.problem.teacher.as_deref());
        Ok(Box::new(match self.request.matrix() {
            MatrixKind::AStar => WeightedGram::a_star(design, labels)?,
            MatrixKind::ATheta => WeightedGram::a_theta(design, link, labels, theta)?,
            MatrixKind::BTheta => WeightedGram::b_theta(design, link, labels, theta)?,
            MatrixKind::Gram => WeightedGram::gram(design, link, theta, teacher.unwrap_or(theta))?,
            MatrixKind::Hessian => return loss.hessian(design, labels, theta),
        }))
    }

    /// The law at d = ∞ of the Hessian's eigenvalues, if they are all asked for. The first trial's rows give it.
    fn law(&self, design: &mut dyn Design, theta: &[f64]) -> Result<Option<HessianLaw>, LabError> {
        let plan = &self.run.plan;
        let is_wanted = self.request.wants_all && self.request.matrix() == MatrixKind::Hessian && self.trial == 0;
        let Some(Ok(rows)) = is_wanted.then(|| plan.row_hessian()) else {
            return Ok(None);
        };
        let mut fields = vec![0.0; design.n()];
        design.mul(theta, &mut fields)?;
        let (labels, delta) = (&self.problem.labels, plan.settings.delta);
        Ok(rows.law(plan.training_loss(), &fields, labels, &[], delta).ok())
    }
}
