//! The independent runs behind the gain at one δ: their size, their cost, and running them.

use rayon::prelude::*;
use sindex_mean_field::{Breakdown, GainCurve, MeanField};
use sindex_model::{Precision, Stream};

use super::series::{COARSENING, GainSeries, Repeat};
use crate::control::Control;
use crate::error::LabError;
use crate::settings::Plan;
use sindex_data::{FreeMemory, OutOfMemory};

/// With fewer, a coarse run is a handful of rows.
pub(super) const LEAST_ROWS: usize = 2000;
/// The ends of the default. The first gives G(32) to 2%, and with the second 2048 steps fit in 8 GB.
const USUAL_ROWS: (f64, f64) = (1e5, 4e5);
/// Between them, rows = (steps·δ)² over this, which keeps the bias of ln G near 0.2 on the paper's problem.
const SQUARED_LOAD_PER_ROW: f64 = 200.0;
/// The bias of a coarse run is proportional to 1/rows only while steps·δ, and the steps themselves, are within these
/// shares of its rows. It stops there.
const MOST_LOAD: f64 = 1.25;
const MOST_FILLING: f64 = 0.125;

/// What one core takes for a row in each step, and for each byte of its history.
const SECONDS_PER_ROW: f64 = 3e-8;
const SECONDS_PER_BYTE: f64 = 1.3e-10;

/// Each trial is a fine run on all rows, and a coarse one on fewer, which measures the bias.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Grain {
    Fine,
    Coarse,
}

#[derive(Clone, Copy)]
pub(super) struct Repeats<'a> {
    plan: &'a Plan,
    rows: usize,
    precision: Precision,
    may_raise_precision: bool,
}

impl<'a> Repeats<'a> {
    pub(super) fn new(plan: &'a Plan, rows: Option<usize>, is_precision_given: bool) -> Self {
        let settings = &plan.settings;
        let (least, most) = USUAL_ROWS;
        let steps = settings.steps as f64;
        let for_every_step = COARSENING as f64 * steps / MOST_FILLING;
        let usual = ((steps * settings.delta).powi(2) / SQUARED_LOAD_PER_ROW).max(for_every_step);
        Self {
            plan,
            rows: rows.unwrap_or(usual.clamp(least, most) as usize),
            precision: if is_precision_given {
                settings.precision
            } else {
                Precision::F32
            },
            may_raise_precision: !is_precision_given,
        }
    }

    pub(super) fn check(&self) -> Result<(), LabError> {
        self.limit(Grain::Fine)?.check_gain(&self.plan.rule)?;

        let (needed, steps) = (self.bytes()?, self.plan.settings.steps);
        let cause = format!(
            "{steps} steps on {} rows take that much; use fewer of either",
            self.rows
        );
        if needed > self.budget() {
            return Err(LabError::Memory(OutOfMemory {
                needed,
                available: self.budget(),
                remedy: format!("the limit is `memory`, and {cause}, or raise it"),
            }));
        }
        Ok(FreeMemory::now().check(needed, || cause)?)
    }

    pub(super) fn seconds(&self) -> f64 {
        let steps = self.reachable_steps();
        let of_grain = |grain| steps as f64 * self.step_seconds(grain, steps / 2);
        self.plan.settings.trials as f64 * (of_grain(Grain::Fine) + of_grain(Grain::Coarse))
    }

    /// Starts again in double precision, if that was left open and fits, as soon as rounding ends a run.
    pub(super) fn execute(self, control: &Control) -> Result<GainSeries, LabError> {
        let double = Self {
            precision: Precision::F64,
            may_raise_precision: false,
            ..self
        };
        let may_start_again = self.may_raise_precision && double.bytes()? <= self.budget();
        let room = self.budget().min(FreeMemory::now().bytes() as f64);
        let at_once = ((room / self.bytes()?) as usize).clamp(1, rayon::current_num_threads());

        let trials: Vec<usize> = (0..self.plan.settings.trials).collect();
        let mut done = Vec::new();
        for together in trials.chunks(at_once) {
            let repeats = together.par_iter().map(|&trial| self.repeat(trial, control));
            let repeats: Vec<Repeat> = repeats.collect::<Result<_, _>>()?;
            if may_start_again && repeats.iter().any(is_ended_by_rounding) {
                double.check()?;
                control.expect(double.seconds());
                return double.execute(control);
            }
            done.extend(repeats);
        }
        Ok(GainSeries::new(&self.plan.settings, self.rows, self.precision, &done))
    }

    fn repeat(&self, trial: usize, control: &Control) -> Result<Repeat, LabError> {
        Ok(Repeat {
            coarse: self.run(Grain::Coarse, trial, control)?,
            fine: self.run(Grain::Fine, trial, control)?,
        })
    }

    fn run(&self, grain: Grain, trial: usize, control: &Control) -> Result<GainCurve, LabError> {
        let plan = self.plan;
        let stream = Stream::new("gain", &[plan.settings.seed, trial as u64, grain as u64]);
        let watch = |step: usize| {
            control.advance(self.step_seconds(grain, step));
            control.flow()
        };

        let limit = self.limit(grain)?;
        let curve = limit.gain_watched(plan.objective(), &plan.rule, self.reachable_steps(), stream, watch)?;
        control.check().map(|()| curve)
    }

    fn limit(&self, grain: Grain) -> Result<MeanField<'a>, LabError> {
        let settings = &self.plan.settings;
        let limit = MeanField::new(&*self.plan.link, settings.delta, self.rows_of(grain))?;
        let limit = limit.with_noise(settings.noise)?.with_radius(settings.init_radius)?;
        Ok(limit.with_precision(self.precision))
    }

    fn rows_of(&self, grain: Grain) -> usize {
        match grain {
            Grain::Fine => self.rows,
            Grain::Coarse => self.rows / COARSENING,
        }
    }

    /// The steps asked for, as far as the rows can carry them.
    fn reachable_steps(&self) -> usize {
        let settings = &self.plan.settings;
        let most = self.rows_of(Grain::Coarse) as f64 * MOST_FILLING.min(MOST_LOAD / settings.delta);
        (settings.steps as usize).min(most as usize)
    }

    /// The memory of one fine run, for every step that was asked for.
    fn bytes(&self) -> Result<f64, LabError> {
        Ok(self.limit(Grain::Fine)?.bytes(self.plan.settings.steps as usize))
    }

    fn budget(&self) -> f64 {
        self.plan.asked.memory_bytes()
    }

    fn step_seconds(&self, grain: Grain, step: usize) -> f64 {
        let history_bytes = (2 * step * self.precision.bytes()) as f64;
        self.rows_of(grain) as f64 * (SECONDS_PER_ROW + SECONDS_PER_BYTE * history_bytes)
    }
}

fn is_ended_by_rounding(repeat: &Repeat) -> bool {
    [repeat.fine.breakdown, repeat.coarse.breakdown].contains(&Some(Breakdown::Rounding))
}
