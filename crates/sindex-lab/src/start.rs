//! How θ₀ is chosen.

use serde::{Deserialize, Serialize};
use sindex_losses::Geometry;
use sindex_model::Design;
use sindex_model::vector::{norm, normalize, scale};
use sindex_spectral::{Lanczos, WeightedGram};
use sindex_theory::LabelPosterior;

use crate::problem::combined;
use crate::{LabError, Run};

/// The optimal weight 1 − 1/μ is cut off at this μ: it costs almost no overlap, and keeps Lanczos quick.
const LEAST_MOMENT: f64 = 0.01;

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
        let (name, value) = spelled.split_once(':').map_or((&*spelled, None), |(name, value)| {
            (name, value.trim().parse::<f64>().ok())
        });
        match (name, value.filter(|value| (0.0..=1.0).contains(value))) {
            ("overlap", Some(cosine)) => Ok(Self::Overlap(cosine)),
            ("overlap-sq", Some(square)) => Ok(Self::Overlap(square.sqrt())),
            _ => [Self::Random, Self::Spectral, Self::OptimalSpectral, Self::File].into_iter().find(|&start| String::from(start) == spelled).ok_or_else(|| {
                LabError::setting("init", format!("`{text}` is not one of random, spectral, optimal-spectral, overlap:X or overlap_sq:X with X from 0 to 1"))
            }),
        }
    }
}

impl Run {
    /// θ₀ of one trial.
    pub(crate) fn start(
        &self,
        design: &mut dyn Design,
        trial: usize,
        labels: &[f64],
        teacher: Option<&[f64]>,
    ) -> Result<Vec<f64>, LabError> {
        let (random, radius) = (self.model()?.start(trial), self.settings.init_radius);
        let mut start = match (self.settings.init, teacher) {
            (Start::File, _) => self.data.as_ref().and_then(|data| data.start.clone()).unwrap_or(random),
            (Start::Overlap(cosine), Some(teacher)) => {
                combined(cosine, teacher, (1.0 - cosine * cosine).sqrt(), random)
            }
            (Start::Spectral, _) => self.spectral_start(design, labels, labels.to_vec())?,
            (Start::OptimalSpectral, _) => {
                let noise = if self.settings.noise > 0.0 {
                    self.settings.noise.max(LabelPosterior::LEAST_NOISE)
                } else {
                    0.0
                };
                let posterior = LabelPosterior::new(&*self.link)?.with_noise(noise)?;
                self.spectral_start(
                    design,
                    labels,
                    labels
                        .iter()
                        .map(|&y| 1.0 - posterior.second_moment(y).max(LEAST_MOMENT).recip())
                        .collect(),
                )?
            }
            _ => random,
        };
        if norm(&start) != radius {
            normalize(&mut start);
            scale(radius, &mut start);
        }
        Ok(start)
    }

    fn spectral_start(&self, design: &mut dyn Design, labels: &[f64], weights: Vec<f64>) -> Result<Vec<f64>, LabError> {
        let vector = Lanczos::new(1)
            .with_tolerance(1e-6)
            .solve(&mut WeightedGram::new(design, weights)?)?
            .swap_remove(0)
            .vector;
        if self.is_up_to_sign() {
            return Ok(vector);
        }
        // An eigenvector has no sign, so the loss picks one.
        let opposite: Vec<f64> = vector.iter().map(|entry| -entry).collect();
        let mut loss = |theta: &[f64]| {
            self.objective()
                .gradient(design, labels, theta, Geometry::Euclidean)
                .map_or(f64::NAN, |(loss, _)| loss)
        };
        Ok(if loss(&opposite) < loss(&vector) {
            opposite
        } else {
            vector
        })
    }
}
