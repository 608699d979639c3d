//! d = ∞: the rows that stand in for it, its defaults, and what it cannot have.
//!
//! A repeat is a run with n = `rows` and d = n/δ, which is the d that formulas see. A second run on fewer rows goes
//! with it, and shows the bias.

use sindex_losses::Geometry;

use super::choices::Method;
use super::formula::Variables;
use super::given::Settings;
use super::plan::Plan;
use super::resolved::INFINITE;
use super::start::Start;
use crate::error::LabError;

/// A repeat has this many times the rows of its coarse run.
pub(crate) const COARSENING: usize = 4;
/// Just under 2¹⁸, which suits the fast design, and a multiple of the usual batches per pass.
const USUAL_ROWS: usize = 15 << 14;
/// Above this δ there are more rows, so that d stays above 16,000; but at most so many times more.
const LARGE_DELTA: f64 = 15.0;
const MOST_ROW_FACTOR: usize = 16;
const LEAST_ROWS: u64 = 2000;
const MOST_ROWS: u64 = 1_000_000_000_000;
/// The least d of a coarse run.
const LEAST_DIMENSION: usize = 16;
/// Where they differ from those of a finite d.
const DEFAULTS: [(&str, &str); 3] = [("trials", "8"), ("precision", "f32"), ("block", "1")];

pub(crate) fn usual_rows(delta: f64) -> usize {
    let factor = ((delta / LARGE_DELTA).ceil() as usize).min(MOST_ROW_FACTOR);
    USUAL_ROWS * factor.next_power_of_two()
}

impl Settings {
    /// Whether d is infinite.
    pub(super) fn is_limit(&self) -> bool {
        let spelled = self.text("d").trim().trim_start_matches('+').to_lowercase();
        [INFINITE, "infinity", "∞"].contains(&spelled.as_str())
    }

    /// The same with the defaults of d = ∞.
    pub(super) fn with_defaults_of_limit(&self) -> Self {
        let mut settings = self.clone();
        for (key, default) in DEFAULTS {
            settings.values.entry(key).or_insert_with(|| default.into());
        }
        settings
    }

    /// The rows that stand in for d = ∞ at this δ.
    pub(super) fn rows_of_limit(&self, delta: f64) -> Result<usize, LabError> {
        let variables: Variables = &[("delta", delta)];
        let least = if self.is_coarse { 1 } else { LEAST_ROWS };
        let rows = self.count_or("rows", usual_rows(delta) as f64, least..=MOST_ROWS, variables)?;
        let needed = (delta * (COARSENING * LEAST_DIMENSION) as f64).ceil();
        if !self.is_coarse && (rows as f64) < needed {
            return Err(LabError::setting(
                "rows",
                format!("δ = {delta} needs at least {needed}"),
            ));
        }
        Ok(rows as usize)
    }
}

impl Plan {
    /// Whether the overlap is held at exactly 0. At d = ∞ an even teacher does not pull on a start that has none.
    pub(super) fn should_hide_teacher(&self) -> bool {
        let has_no_overlap = matches!(self.settings.init, Start::Random | Start::Overlap(0.0));
        self.settings.is_limit() && has_no_overlap && self.teacher.is_even()
    }

    /// Refuses what has no limit, and notes a default that is not that of a finite d.
    pub(super) fn check_limit(&mut self, given: &Settings) -> Result<(), LabError> {
        let settings = &self.settings;
        if settings.covariance.is_some() {
            let problem = "the variances have no law at d = ∞; leave this out, or give a finite d";
            return Err(LabError::setting("covariance", problem));
        }
        if settings.init == Start::Spectral && (self.link.range().1.is_infinite() || settings.noise > 0.0) {
            let problem =
                "under unbounded labels the top eigenvector of A* has no overlap at d = ∞; use optimal-spectral";
            return Err(LabError::setting("init", problem));
        }

        let is_usually_tiny =
            settings.init == Start::Random && !settings.is_network() && settings.method != Method::Sgd;
        if is_usually_tiny && settings.geometry != Geometry::Sphere && given.get("init_radius").is_none() {
            self.notes.push(format!(
                "at d = ∞ the start has length {}, since 1/d² is 0; set ⟦init_radius⟧ to compare with a finite d",
                settings.init_radius
            ));
        }
        Ok(())
    }
}
