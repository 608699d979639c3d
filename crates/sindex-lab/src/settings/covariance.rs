//! The setting `covariance`.

use sindex_model::Covariance;

use super::formula::{Variables, evaluate};
use super::given::Settings;
use crate::error::LabError;

const KEY: &str = "covariance";
/// With a steeper law the last variances leave the range of single precision.
const MOST_EXPONENT: f64 = 8.0;
/// Beside a stronger spike the other entries are lost in its rounding.
const MOST_STRENGTH: f64 = 1e12;

impl Settings {
    /// `None` for the identity.
    pub(super) fn covariance(&self, variables: Variables) -> Result<Option<Covariance>, LabError> {
        let Some(text) = self.get(KEY) else {
            return Ok(None);
        };
        let (name, formula) = text.split_once(':').unwrap_or((text, ""));
        let value_to = |most: f64| {
            let value = evaluate(KEY, formula, variables)?;
            if !(0.0..=most).contains(&value) {
                let problem = format!("in `{text}` the value must be from 0 to {most}, not {value}");
                return Err(LabError::setting(KEY, problem));
            }
            Ok(Some(value).filter(|&value| value > 0.0))
        };

        match (name.trim().to_lowercase().as_str(), formula.is_empty()) {
            ("identity", true) => Ok(None),
            ("power", false) => Ok(value_to(MOST_EXPONENT)?.map(Covariance::Power)),
            ("spike", false) => Ok(value_to(MOST_STRENGTH)?.map(Covariance::Spike)),
            _ => {
                let problem = format!("`{text}` is not one of identity, power:α or spike:λ, as in power:1");
                Err(LabError::setting(KEY, problem))
            }
        }
    }
}
