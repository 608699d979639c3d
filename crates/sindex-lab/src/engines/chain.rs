//! `chain`: one-pass SGD on fresh samples, as a Markov chain on the student's overlaps.

use rayon::prelude::*;
use sindex_optim::{FreshSamples, Observer, Outcome};

use super::cost::{Cost, F64_BYTES, SECONDS_TO_START_JOB, risk_bytes};
use super::engine::{Block, Engine, Unfit, require, require_gradient_steps, watched};
use crate::error::LabError;
use crate::settings::{DesignKind, Plan, Start};

/// Trials that advance together, in the lanes of vector instructions.
const LANES: usize = 16;
const SECONDS_PER_SAMPLE: f64 = 3e-8;
/// It holds a few numbers for each lane, whatever d is.
const BYTES: f64 = 1e6;
/// A network's time for each neuron's link, and for each of its coordinates, in an update.
const SECONDS_PER_NEURON: f64 = 5e-8;
const SECONDS_PER_COORDINATE: f64 = 2e-9;
/// The numbers that a network holds for each neuron while its end is judged.
const JUDGED_ENTRIES: f64 = 1e5;

pub(super) struct Chain;

impl Engine for Chain {
    fn understands(&self) -> Option<&'static [&'static str]> {
        Some(&[
            "teacher_prior",
            "repeat",
            "rows",
            "rule",
            "eta_schedule",
            "weight_decay",
            "decay",
            "indices",
            "width",
            "readout",
            "eta_readout",
        ])
    }

    fn serves(&self, plan: &Plan) -> Result<(), Unfit> {
        let wants_matrix = plan.asked.design.is_some_and(|design| design != DesignKind::Fresh);

        require(
            plan.settings.passes == Some(1),
            "it runs one pass of the method sgd only",
        )?;
        require(
            plan.data.is_none(),
            "it draws its own samples, and cannot use a data file",
        )?;
        require(
            is_in_lanes(plan) || coordinates(plan) <= plan.settings.d + 1,
            "the indices, the neurons and a batch must together fit in d dimensions",
        )?;
        require(!wants_matrix, "it has no design matrix of any kind")?;
        require(!plan.has_spectral_start(), "a spectral start needs the data beforehand")?;
        require(plan.own_start.is_none(), "it holds no θ to start from")?;
        require(
            plan.needs().is_none(),
            "it holds no θ to show to a callback or an observable",
        )?;
        require_gradient_steps(plan)
    }

    fn cost(&self, plan: &Plan, trials: usize) -> Cost {
        let (mut sample_seconds, mut bytes) = (SECONDS_PER_SAMPLE, BYTES);
        if !is_in_lanes(plan) {
            let (coordinates, width) = (coordinates(plan) as f64, plan.width());
            let update_seconds = width * (SECONDS_PER_NEURON + coordinates * SECONDS_PER_COORDINATE);
            sample_seconds += plan.settings.repeat as f64 * update_seconds;

            let at_once = trials.max(plan.settings.trials).min(rayon::current_num_threads()) as f64;
            bytes += risk_bytes(plan) + at_once * F64_BYTES * (coordinates * coordinates + width * JUDGED_ENTRIES);
        }

        Cost {
            seconds: trials as f64 * plan.settings.n as f64 * sample_seconds + SECONDS_TO_START_JOB,
            bytes,
            products: 0.0,
            pass_seconds: 0.0,
        }
    }

    fn trials_per_job(&self, _plan: &Plan) -> usize {
        LANES
    }

    fn run(&self, plan: &Plan, block: Block, watch: Observer) -> Result<Vec<Outcome>, LabError> {
        let settings = &plan.settings;
        let mut samples = FreshSamples::of_teacher(&plan.teacher, settings.n as u64, settings.d, settings.init_radius)
            .with_batch(settings.batch.unwrap_or(1) as u64)
            .with_repeat(settings.repeat as u64)
            .with_noise(settings.noise);
        if let Start::Overlap(cosine) = settings.init {
            samples = samples.with_start_overlap(cosine);
        }
        if plan.hides_teacher {
            samples = samples.with_hidden_teacher();
        }

        let model = plan.model()?;
        let run_together = |trials: &[usize]| {
            let streams: Vec<_> = trials.iter().map(|&trial| model.stream("chain", trial)).collect();
            watched(plan, trials, watch, |optimizer| {
                optimizer.chain(&samples, &plan.rule, &streams)
            })
        };

        if is_in_lanes(plan) {
            return Ok(run_together(block.trials)?);
        }
        let each: Vec<Vec<Outcome>> = block.trials.par_chunks(1).map(run_together).collect::<Result<_, _>>()?;
        Ok(each.into_iter().flatten().collect())
    }
}

/// Whether a trial is only a norm and an angle.
fn is_in_lanes(plan: &Plan) -> bool {
    !plan.settings.is_network() && plan.settings.repeat == 1 && !plan.hides_teacher
}

/// The axes on which the other trials follow each neuron.
fn coordinates(plan: &Plan) -> usize {
    let settings = &plan.settings;
    settings.indices + settings.width + settings.batch.unwrap_or(1)
}
