//! The setting `init`.

use serde::{Deserialize, Serialize};

use super::formula::{Variables, evaluate};
use crate::error::LabError;

const KEY: &str = "init";
pub(super) const OWN: &str = "own";

/// The direction of θ₀.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
#[non_exhaustive]
pub enum Start {
    /// Uniform.
    #[default]
    Random,
    /// Uniform among those with this cosine to θ*.
    Overlap(f64),
    /// The top eigenvector of A*.
    Spectral,
    /// The top eigenvector under the best weights for the teacher's link.
    OptimalSpectral,
    /// The data file's `theta0`.
    File,
    /// One from a [`Registry`](crate::Registry), whose name is stored in its place.
    Own,
}

impl From<Start> for String {
    fn from(start: Start) -> Self {
        match start {
            Start::Random => "random".into(),
            Start::Overlap(cosine) => format!("overlap:{cosine}"),
            Start::Spectral => "spectral".into(),
            Start::OptimalSpectral => "optimal-spectral".into(),
            Start::File => "file".into(),
            Start::Own => OWN.into(),
        }
    }
}

impl TryFrom<String> for Start {
    type Error = LabError;

    fn try_from(text: String) -> Result<Self, LabError> {
        if text == OWN {
            Ok(Self::Own)
        } else {
            Self::parse(&text, &[])
        }
    }
}

impl Start {
    /// A start by name. An overlap may be a formula in `variables`.
    pub(super) fn parse(text: &str, variables: Variables) -> Result<Self, LabError> {
        let (name, formula) = match text.split_once(':') {
            Some((name, formula)) => (name, Some(formula)),
            None => (text, None),
        };
        let name = name.trim().to_lowercase().replace('_', "-");
        let value_from = |least: f64, formula: &str| {
            let value = evaluate(KEY, formula, variables)?;
            if !(least..=1.0).contains(&value) {
                let problem = format!("in `{text}` the value must be from {least} to 1, not {value}");
                return Err(LabError::setting(KEY, problem));
            }
            Ok(value)
        };

        let start = match (name.as_str(), formula) {
            ("overlap", Some(cosine)) => Some(Self::Overlap(value_from(-1.0, cosine)?)),
            ("overlap-sq", Some(square)) => Some(Self::Overlap(value_from(0.0, square)?.sqrt())),
            (name, None) => [Self::Random, Self::Spectral, Self::OptimalSpectral, Self::File]
                .into_iter()
                .find(|&start| String::from(start) == name),
            _ => None,
        };
        start.ok_or_else(|| {
            let known = "random, spectral, optimal-spectral, overlap:X or overlap_sq:X";
            LabError::setting(KEY, format!("`{text}` is not one of {known}"))
        })
    }
}
