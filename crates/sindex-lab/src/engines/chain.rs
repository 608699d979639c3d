//! `chain`: one-pass SGD on fresh samples, as a Markov chain on θ's norm and overlap.

use sindex_optim::{FreshSamples, Observer, Outcome};

use super::cost::{Cost, SECONDS_TO_START_JOB};
use super::engine::{Block, Engine, Unfit, require, require_gradient_steps, watched};
use crate::error::LabError;
use crate::settings::{DesignKind, Plan, Start};

/// Trials that advance together, in the lanes of vector instructions.
const LANES: usize = 16;
const SECONDS_PER_SAMPLE: f64 = 3e-8;
/// It holds a few numbers for each lane, whatever d is.
const BYTES: f64 = 1e6;

pub(super) struct Chain;

impl Engine for Chain {
    fn serves(&self, plan: &Plan) -> Result<(), Unfit> {
        let wants_matrix = plan.asked.design.is_some_and(|design| design != DesignKind::Fresh);
        let has_spectral_start = matches!(plan.settings.init, Start::Spectral | Start::OptimalSpectral);

        require(
            plan.settings.passes == Some(1),
            "it runs one pass of the method sgd only",
        )?;
        require(
            plan.data.is_none(),
            "it draws its own samples, and cannot use a data file",
        )?;
        require(!wants_matrix, "it has no design matrix, stored or lazy")?;
        require(!has_spectral_start, "a spectral start needs the data beforehand")?;
        require(plan.observer.is_none(), "it holds no θ to show to a callback")?;
        require_gradient_steps(plan)
    }

    fn cost(&self, plan: &Plan, trials: usize) -> Cost {
        Cost {
            seconds: trials as f64 * plan.settings.n as f64 * SECONDS_PER_SAMPLE + SECONDS_TO_START_JOB,
            bytes: BYTES,
            products: 0.0,
            pass_seconds: 0.0,
        }
    }

    fn trials_per_job(&self, _plan: &Plan) -> usize {
        LANES
    }

    fn run(&self, plan: &Plan, block: Block, watch: Observer) -> Result<Vec<Outcome>, LabError> {
        let settings = &plan.settings;
        let mut samples = FreshSamples::new(&*plan.link, settings.n as u64, settings.d, settings.init_radius)
            .with_batch(settings.batch.unwrap_or(1) as u64)
            .with_noise(settings.noise);
        if let Start::Overlap(cosine) = settings.init {
            samples = samples.with_start_overlap(cosine);
        }

        let model = plan.model()?;
        let streams: Vec<_> = block.trials.iter().map(|&trial| model.stream("chain", trial)).collect();
        watched(plan, block.trials, watch, |optimizer| {
            Ok(optimizer.chain_with(&samples, &plan.rule, &streams)?)
        })
    }
}
