//! The setting `record_every`.

use super::budget::MAX_STEPS;
use super::formula::{Variables, evaluate};
use super::given::Settings;
use crate::error::LabError;

const KEY: &str = "record_every";
/// The points in each doubling of the steps under `log`. They lie 9% apart.
pub(crate) const USUAL_PER_DOUBLING: u64 = 8;
const MOST_PER_DOUBLING: f64 = 1e4;

/// Which steps are recorded.
pub(super) struct Spacing {
    /// 0 records none.
    pub(super) every: u64,
    pub(super) per_doubling: Option<u64>,
}

impl Settings {
    pub(super) fn spacing(&self, variables: Variables) -> Result<Spacing, LabError> {
        let text = self.text(KEY);
        let (name, points) = text
            .split_once(':')
            .map_or((text, None), |(name, points)| (name, Some(points)));
        if !name.trim().eq_ignore_ascii_case("log") {
            return Ok(Spacing {
                every: self.count(KEY, 0..=MAX_STEPS, variables)?,
                per_doubling: None,
            });
        }

        let points = points.map_or(Ok(USUAL_PER_DOUBLING as f64), |points| evaluate(KEY, points, variables))?;
        if !(1.0..=MOST_PER_DOUBLING).contains(&points) || points.fract() != 0.0 {
            let problem = format!("log:K needs a whole K from 1 to {MOST_PER_DOUBLING}, not {points}");
            return Err(LabError::setting(KEY, problem));
        }
        Ok(Spacing {
            every: 1,
            per_doubling: Some(points as u64),
        })
    }
}
