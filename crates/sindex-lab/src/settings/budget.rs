//! How many rows there are, how far a method goes on them, and in what steps.

use sindex_model::Matrix;

use super::choices::{Loss, Method};
use super::derived::Steps;
use super::formula::Variables;
use super::given::Settings;
use super::resolved::dimension_of;
use super::step_size::{StepSize, is_schedule};
use crate::error::LabError;
use sindex_data::Dataset;

/// The most rows or columns.
const MAX_SIZE: u64 = 1_000_000_000_000;
/// Below 2⁵³, so that a formula counts steps exactly.
pub(super) const MAX_STEPS: u64 = 1_000_000_000_000_000;
/// The steps of the flow's solver, unless they are given.
const USUAL_FLOW_STEPS: f64 = 1e5;

pub(super) struct Size {
    pub(super) n: usize,
    pub(super) d: usize,
    pub(super) delta: f64,
}

/// `None` marks what the method has no use for.
#[derive(Default)]
pub(super) struct Budget {
    pub(super) eta: Option<StepSize>,
    pub(super) steps: u64,
    pub(super) time: Option<f64>,
    pub(super) batch: Option<usize>,
    pub(super) passes: Option<u64>,
}

impl Size {
    fn of_shape(n: usize, d: usize) -> Self {
        Self {
            n,
            d,
            delta: n as f64 / d as f64,
        }
    }
}

impl Settings {
    /// `usual_delta` takes the place of the fixed default.
    pub(super) fn size(&self, data: Option<&Dataset>, usual_delta: Option<f64>) -> Result<Size, LabError> {
        if let Some(data) = data {
            return match self.first_given(&["d", "n", "delta"]) {
                Some(key) => Err(LabError::setting(key, "the data file sets the size; leave this out")),
                None => Ok(Size::of_shape(data.x().n(), data.x().d())),
            };
        }

        if self.is_limit() {
            return self.size_of_limit(usual_delta);
        }

        let d = self.count("d", 1..=MAX_SIZE, &[])? as usize;
        self.size_in(d, usual_delta)
    }

    /// That of an X whose rows are taken from a `file`'s. By default it takes no more than there are.
    pub(super) fn size_among(&self, file: &Matrix) -> Result<Size, LabError> {
        if self.get("d").is_some() {
            return Err(LabError::setting(
                "d",
                "the file of inputs sets it; leave this out, or choose its `columns`",
            ));
        }
        let (rows, d) = (file.n(), file.d());
        let (size, most_delta) = (self.size_in(d, None)?, rows as f64 / d as f64);
        match self.first_given(&["n", "delta"]) {
            _ if size.n <= rows => Ok(size),
            Some(key) => Err(LabError::setting(
                key,
                format!("the file of inputs has {rows} rows, so δ is at most {most_delta:.4}"),
            )),
            None => self.size_in(d, Some(most_delta)),
        }
    }

    fn size_in(&self, d: usize, usual_delta: Option<f64>) -> Result<Size, LabError> {
        let variables = &[("d", d as f64)];
        if self.get("n").is_some() {
            if self.get("delta").is_some() {
                return Err(LabError::setting("n", "give `n` or `delta`, not both"));
            }
            let n = self.count("n", 1..=MAX_SIZE, variables)? as usize;
            return Ok(Size::of_shape(n, d));
        }

        let delta = usual_delta.map_or_else(|| self.positive("delta", variables), Ok)?;
        let n = (delta * d as f64).round();
        if !(1.0..=MAX_SIZE as f64).contains(&n) {
            let problem = format!("gives n = {n:e} samples at d = {d}; n must be from 1 to 1e12, and fit in memory");
            return Err(LabError::setting("delta", problem));
        }
        Ok(Size {
            n: n as usize,
            d,
            delta,
        })
    }

    fn size_of_limit(&self, usual_delta: Option<f64>) -> Result<Size, LabError> {
        if self.get("n").is_some() {
            return Err(LabError::setting(
                "n",
                "it is infinite at d = inf; give `delta`, and if need be `rows`",
            ));
        }
        let delta = usual_delta.map_or_else(|| self.positive("delta", &[]), Ok)?;
        let n = self.rows_of_limit(delta)?;
        match dimension_of(n, delta) {
            d if d as u64 <= MAX_SIZE => Ok(Size { n, d, delta }),
            _ => Err(LabError::setting(
                "delta",
                "is too small for any rows to stand in for d = inf",
            )),
        }
    }

    /// The rows of a step of SGD. At d = ∞ a share of n is rounded up, lest a pass end on a batch of a few rows.
    pub(super) fn batch(&self, n: usize, variables: Variables) -> Result<usize, LabError> {
        let batch = self.count("batch", 1..=n as u64, variables)? as usize;
        let is_rounded_down = self.is_limit() && self.number("batch", variables)? > batch as f64;
        Ok(n.min(batch + usize::from(is_rounded_down)))
    }

    /// `None` unless it is given. There must be enough rows outside a batch to take the place of those that leave.
    pub(super) fn persistence(&self, n: usize, batch: usize, variables: Variables) -> Result<Option<f64>, LabError> {
        let Some(steps) = self
            .get("persistence")
            .map(|_| self.number("persistence", variables))
            .transpose()?
        else {
            return Ok(None);
        };
        let least = (batch as f64 / (n - batch) as f64).max(1.0);
        let problem = match steps {
            _ if batch == n => "the batch holds every row, so none can leave it; leave this out".into(),
            _ if steps < least => format!("must be at least {least:.4} at this batch, not {steps}"),
            _ => return Ok(Some(steps)),
        };
        Err(LabError::setting("persistence", problem))
    }

    /// Whether SGD is left to take its default step as often as that needs. With the correlation loss it is the paper's
    /// subject, and makes one pass over the rows that there are.
    pub(super) fn leaves_samples_open(&self, usual: &Steps) -> bool {
        let is_open = self.first_given(&["eta", "passes", "n", "delta"]).is_none();
        is_open && usual.pacing.method == Method::Sgd && usual.task.loss.kind != Loss::Correlation
    }

    pub(super) fn budget(&self, usual: &Steps, n: usize, variables: Variables) -> Result<Budget, LabError> {
        let rows = n as u64;
        let with_batch = |batch: u64| [variables, &[("batch", batch as f64)]].concat();
        Ok(match usual.pacing.method {
            Method::Gd => {
                let usual_steps = usual.count(self.get("eta").is_none()).round();
                let steps = self.count_or("steps", usual_steps, 0..=MAX_STEPS, variables)?;
                Budget {
                    eta: Some(self.step_size(&with_batch(rows), steps, || usual.eta(n))?),
                    steps,
                    ..Budget::default()
                }
            }
            Method::Flow => Budget {
                time: Some(self.positive_or("time", variables, || usual.time(n))?),
                steps: self.count_or("steps", USUAL_FLOW_STEPS, 1..=MAX_STEPS, variables)?,
                ..Budget::default()
            },
            Method::Sgd => {
                let reuses_rows = usual.task.has_fixed_rows() && self.leaves_samples_open(usual);
                let usual_passes = if reuses_rows { usual.sgd_passes(n) } else { 1.0 };

                let batch = self.batch(n, variables)? as u64;
                let passes = self.count_or("passes", usual_passes, 1..=MAX_STEPS / rows, variables)?;
                let steps = passes * rows.div_ceil(batch);
                Budget {
                    eta: Some(self.step_size(&with_batch(batch), steps, || usual.sgd_eta(n, batch as usize))?),
                    steps,
                    batch: Some(batch as usize),
                    passes: Some(passes),
                    ..Budget::default()
                }
            }
        })
    }

    fn step_size(&self, variables: Variables, steps: u64, usual: impl FnOnce() -> f64) -> Result<StepSize, LabError> {
        match self.get("eta").filter(|text| is_schedule(text)) {
            Some(text) => StepSize::scheduled(text, variables, steps),
            None => self.positive_or("eta", variables, usual).map(StepSize::constant),
        }
    }
}
