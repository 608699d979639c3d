//! Estimates of memory and time, made before any work.

use sindex_optim::Optimizer;

use crate::{DesignKind, Engine, Geometry, LabError, Method, PathPoint, Precision, Run, StopRule, TrialResult};

/// Nominal rates of one core. They only balance work and start the estimate of time left.
const BYTES_PER_SECOND: f64 = 16e9;
const SECONDS_PER_NORMAL: f64 = 3e-9;
const SECONDS_PER_ROW: f64 = 1.2e-9;
/// How much faster an entry of X is used when trials share it.
const SHARING: f64 = 4.5;

/// The memory that this process may still take, in bytes, within its container's limit.
#[doc(hidden)]
pub fn available_memory() -> u64 {
    // Where the system cannot tell, its allocator is the only check.
    let Ok(mut system) = sysinfo::System::new() else {
        return u64::MAX;
    };
    system.refresh_memory();
    // A container's use includes file cache, which is given back on demand.
    let limit = system
        .cgroup_limits()
        .map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    system.available_memory().min(limit)
}

impl Run {
    pub(crate) fn entry_bytes(&self) -> f64 {
        self.settings.precision.bytes() as f64
    }

    /// The most bytes that one job takes.
    pub fn memory(&self) -> f64 {
        let settings = &self.settings;
        let (n, d, together) = (
            settings.n as f64,
            settings.d as f64,
            settings.trials.min(settings.block) as f64,
        );
        let matrix = match settings.design {
            DesignKind::Fresh => return 1e6,
            DesignKind::Lazy => {
                // A budget too small for a dozen directions serves nothing, so those count anyway.
                let direction = (n + d) * self.entry_bytes();
                (2.0 * (self.likely_products() + 2.0) * direction)
                    .min(self.lazy_budget())
                    .max(12.0 * direction)
                    + 32.0 * (n + d)
            }
            _ if self.data.is_some() => 0.0,
            _ => n * (d + 16.0) * self.entry_bytes(),
        };
        let vectors = 8.0
            * (together + 2.0)
            * (2.0 * n
                + (8.0
                    + if settings.design == DesignKind::Stored {
                        (n / 384.0).min(64.0)
                    } else {
                        0.0
                    })
                    * d);
        let basis = match settings.engine {
            // Its basis grows no further than the design does.
            Engine::Krylov | Engine::Subspace if settings.design == DesignKind::Lazy => 0.6 * matrix,
            Engine::Krylov => together * d.min(Optimizer::KRYLOV_VECTORS as f64) * d * 8.0,
            Engine::Subspace => d.min(Optimizer::SUBSPACE_VECTORS as f64) * (n * self.entry_bytes() + d * 8.0),
            _ => 0.0,
        };
        matrix + vectors + basis
    }

    /// The bytes that all results take, with or without each θ.
    pub(crate) fn result_memory(&self, with_theta: bool) -> f64 {
        let points = self.settings.steps.checked_div(self.settings.record_every).unwrap_or(0) as f64;
        let theta = if with_theta && self.keeps_theta() {
            16.0 * self.settings.d as f64
        } else {
            0.0
        };
        self.settings.trials as f64
            * (2.0 * size_of::<TrialResult>() as f64 + 2.0 * points * size_of::<PathPoint>() as f64 + theta)
    }

    /// Refuses a run that cannot fit beside `results` bytes, and says what would.
    pub(crate) fn check_memory(&self, results: f64, available: f64) -> Result<(), LabError> {
        let needed = self.memory() + results;
        if needed <= available {
            return Ok(());
        }
        let remedy = if results > self.memory() {
            "most of it is results, so ask for fewer trials, recorded steps or eigenvalues".into()
        } else {
            let mut smaller = self.clone();
            while smaller.settings.d > 1 && smaller.memory() > 0.9 * available {
                smaller.settings.d = smaller.settings.d * 19 / 20;
                smaller.settings.n = (smaller.settings.d as f64 * self.settings.delta) as usize;
            }
            let single = if self.settings.precision == Precision::F64 {
                ", and more with precision f32"
            } else {
                ""
            };
            let budget = if self.settings.design == DesignKind::Lazy {
                " or a smaller `memory`"
            } else {
                ""
            };
            format!("at this delta, d = {} would fit{single}{budget}", smaller.settings.d)
        };
        Err(LabError::Memory {
            needed,
            available,
            remedy,
        })
    }

    pub(crate) fn lazy_budget(&self) -> f64 {
        1e9 * self.settings.memory.unwrap_or_default()
    }

    /// How many products with X, and as many with Xᵀ, a trial is likely to need.
    pub(crate) fn likely_products(&self) -> f64 {
        match (self.settings.method, self.settings.engine) {
            (Method::Flow, _) => 7.0 * self.likely_steps(),
            (_, Engine::Krylov) => self.likely_steps().min(150.0),
            (_, Engine::Subspace) => self.likely_steps().min(100.0),
            _ => self.likely_steps(),
        }
    }

    /// How many steps a trial is likely to take.
    pub(crate) fn likely_steps(&self) -> f64 {
        let settings = &self.settings;
        let likely_time = match (settings.method, settings.stop, settings.geometry) {
            (Method::Flow, ..) => return settings.steps.min(2000) as f64,
            (Method::Gd, ..) if settings.stop_overlap.is_some() && settings.loss == crate::Loss::Squared => 3.0,
            (Method::Gd, ..) if settings.stop_overlap.is_some() && settings.delta >= 5.0 => 30.0,
            (Method::Sgd, ..) | (_, StopRule::Never, _) => f64::INFINITY,
            (_, _, Geometry::Euclidean) => 12.0 - settings.init_radius.ln().min(0.0) / 6.0,
            (_, StopRule::Settled, _) if settings.delta >= 4.0 => {
                100.0 + 40.0 * settings.d as f64 / settings.delta.powi(3)
            }
            _ => f64::INFINITY,
        };
        (likely_time / settings.eta.unwrap_or(1.0))
            .min(settings.steps as f64)
            .max(1.0)
    }

    /// The likely seconds, on one core, of one pass over X.
    pub(crate) fn pass_seconds(&self) -> f64 {
        let (n, d) = (self.settings.n as f64, self.settings.d as f64);
        if self.settings.design == DesignKind::Lazy {
            let directions = self
                .likely_products()
                .min(d)
                .min(self.lazy_budget() / (2.0 * (n + d) * self.entry_bytes()));
            return (1.5 * n + 2.5 * d) * directions * self.entry_bytes() / BYTES_PER_SECOND
                + 4.0 * (n + d) * SECONDS_PER_NORMAL;
        }
        n * (d * self.entry_bytes() / BYTES_PER_SECOND + SECONDS_PER_ROW) + 3e-7
    }

    /// The likely seconds, on one core, of a job of this many trials.
    pub(crate) fn job_seconds(&self, trials: usize) -> f64 {
        let settings = &self.settings;
        let (n, d, steps, trials) = (settings.n as f64, settings.d as f64, self.likely_steps(), trials as f64);
        let pass = self.pass_seconds();
        let shared_pass = pass * (trials / SHARING).max(1.0);
        let training = match (settings.method, settings.engine) {
            (_, Engine::Chain) => trials * n * 3e-8,
            (Method::Sgd, _) => trials * steps * (1.0 + settings.batch.unwrap_or(1) as f64) * (5e-8 + 5e-10 * d),
            (Method::Flow, _) => trials * steps * 7.0 * pass,
            (_, Engine::Batched) => steps * shared_pass,
            (_, Engine::Krylov) => steps.min(150.0) * shared_pass + trials * steps.min(1e4) * 4e-7,
            (_, Engine::Subspace) => {
                trials
                    * (steps.min(100.0) * pass
                        + steps * n * (d.min(30.0) * self.entry_bytes() / BYTES_PER_SECOND + SECONDS_PER_ROW))
            }
            _ => trials * steps * pass,
        };
        f64::from(settings.design == DesignKind::Stored) * n * d * SECONDS_PER_NORMAL + training + 1e-4
    }
}
