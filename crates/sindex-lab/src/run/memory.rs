//! Refusing a run that would not fit in memory.

use sindex_model::Precision;

use super::checked::Run;
use super::record::TrialResult;
use crate::engines::F64_BYTES;
use crate::error::LabError;
use crate::memory::available_memory;
use crate::point::PathPoint;
use crate::settings::DesignKind;

/// Results are held twice: as they are gathered, and as they are written out.
const COPIES: f64 = 2.0;
/// Entries of all θ together, above which those of fresh samples are not written out.
const MOST_FRESH_ENTRIES: f64 = 2e7;
/// The share of the free memory that a suggested size may take.
const HEADROOM: f64 = 0.9;

impl Run {
    /// The most bytes that one job takes.
    pub fn memory(&self) -> f64 {
        self.cost(1).bytes
    }

    /// Refuses a run that would not fit in memory.
    pub fn check(&self) -> Result<(), LabError> {
        self.check_memory(self.result_bytes_with_theta(), available_memory() as f64)
    }

    /// Whether results carry each last iterate.
    pub(super) fn keeps_theta(&self) -> bool {
        let settings = self.settings();
        settings.design != DesignKind::Fresh || settings.d as f64 * settings.trials as f64 <= MOST_FRESH_ENTRIES
    }

    /// The bytes that all results take, with their paths.
    pub(crate) fn result_bytes(&self) -> f64 {
        let settings = self.settings();
        let recorded_steps = settings.steps.checked_div(settings.record_every).unwrap_or(0);
        let points = recorded_steps.min(self.plan.most_points.unwrap_or(u64::MAX)) as f64;
        let trial_bytes = size_of::<TrialResult>() as f64 + points * size_of::<PathPoint>() as f64;
        COPIES * settings.trials as f64 * trial_bytes
    }

    pub(crate) fn result_bytes_with_theta(&self) -> f64 {
        let settings = self.settings();
        let entries = if self.keeps_theta() {
            settings.trials as f64 * settings.d as f64
        } else {
            0.0
        };
        self.result_bytes() + COPIES * F64_BYTES * entries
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
            self.smaller_size_advice(available)
        };
        Err(LabError::Memory {
            needed,
            available,
            remedy,
        })
    }

    fn smaller_size_advice(&self, available: f64) -> String {
        let mut smaller = self.clone();
        while smaller.settings().d > 1 && smaller.memory() > HEADROOM * available {
            // By a twentieth at a time.
            let settings = &mut smaller.plan.settings;
            settings.d = settings.d * 19 / 20;
            settings.n = (settings.d as f64 * settings.delta) as usize;
        }

        let mut advice = format!("at this delta, d = {} would fit", smaller.settings().d);
        if self.settings().precision == Precision::F64 {
            advice += ", and more with precision f32";
        }
        if self.settings().design == DesignKind::Lazy {
            advice += " or a smaller `memory`";
        }
        advice
    }
}
