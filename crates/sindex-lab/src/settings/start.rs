//! The setting `init`.

use serde::{Deserialize, Serialize};

use crate::error::LabError;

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
}

impl From<Start> for String {
    fn from(start: Start) -> Self {
        match start {
            Start::Random => "random".into(),
            Start::Overlap(cosine) => format!("overlap:{cosine}"),
            Start::Spectral => "spectral".into(),
            Start::OptimalSpectral => "optimal-spectral".into(),
            Start::File => "file".into(),
        }
    }
}

impl TryFrom<String> for Start {
    type Error = LabError;

    fn try_from(text: String) -> Result<Self, LabError> {
        let spelled = text.trim().to_lowercase().replace('_', "-");
        let fraction = |text: &str| {
            text.trim()
                .parse()
                .ok()
                .filter(|value: &f64| (0.0..=1.0).contains(value))
        };

        let start = match spelled.split_once(':') {
            Some(("overlap", cosine)) => fraction(cosine).map(Self::Overlap),
            Some(("overlap-sq", square)) => fraction(square).map(f64::sqrt).map(Self::Overlap),
            _ => [Self::Random, Self::Spectral, Self::OptimalSpectral, Self::File]
                .into_iter()
                .find(|&start| String::from(start) == spelled),
        };
        start.ok_or_else(|| {
            let known = "random, spectral, optimal-spectral, overlap:X or overlap_sq:X with X from 0 to 1";
            LabError::setting("init", format!("`{text}` is not one of {known}"))
        })
    }
}
