//! The choice between a real fit and a complex one.

use serde_json::Value;
use sindex_data::{Dataset, MeasurementFiles};

use super::complex::outcome::ComplexOutcome;
use super::real::outcome::RealOutcome;
use super::request::{FitData, FitRequest};
use crate::commands::common::context::Context;
use crate::commands::error::CommandError;
use crate::commands::outcome::Outcome;

/// A fit, and what it predicts.
#[derive(Debug, Clone)]
#[expect(clippy::large_enum_variant, reason = "a command has one")]
pub enum FitOutcome {
    /// Of a real θ under a real X.
    Real(RealOutcome),
    /// Where either is complex.
    Complex(ComplexOutcome),
}

impl FitRequest {
    /// Fits θ. Data that the model does not explain is no error: it gets the verdict `failed`.
    pub fn execute(mut self, context: &Context) -> Result<FitOutcome, CommandError> {
        let options = self.read_options()?;
        let (labels, target) = (self.labels.as_deref(), self.target.as_deref());

        let file = match (self.data.take(), &self.file) {
            (None, Some(file)) => file,
            (Some(FitData::Real(data)), None) => {
                self.refuse_camera()?;
                return self
                    .fit_real(|| Ok(data.grouped_by_identifier(&options)), &options, context)
                    .map(FitOutcome::Real);
            }
            (Some(FitData::Table(table)), None) => {
                return self
                    .fit_real(|| Dataset::of_table(table, target, &options), &options, context)
                    .map(FitOutcome::Real);
            }
            (Some(FitData::Complex(data)), None) => {
                return self
                    .fit_complex(None, || Ok(data), &options, context)
                    .map(FitOutcome::Complex);
            }
            (Some(FitData::Products(x, data)), None) => {
                return self
                    .fit_complex(Some(x), || Ok(data), &options, context)
                    .map(FitOutcome::Complex);
            }
            _ => return Err(CommandError::option("data", "give either a file, or data in memory")),
        };

        let files = MeasurementFiles::new(file, labels, target);
        let files = self.masks.iter().fold(files, MeasurementFiles::with_masks);
        if self.complex || files.are_complex() {
            return self
                .fit_complex(None, || files.read(&options), &options, context)
                .map(FitOutcome::Complex);
        }
        self.refuse_camera()?;
        let read = || Dataset::read_with(file, labels, target, &options);
        self.fit_real(read, &options, context).map(FitOutcome::Real)
    }
}

impl FitOutcome {
    fn either(&self) -> &dyn Outcome {
        match self {
            Self::Real(outcome) => outcome,
            Self::Complex(outcome) => outcome,
        }
    }
}

impl Outcome for FitOutcome {
    fn summary(&self) -> String {
        self.either().summary()
    }

    fn to_json(&self) -> Value {
        self.either().to_json()
    }

    fn notes(&self) -> Vec<String> {
        self.either().notes()
    }

    fn is_failure(&self) -> bool {
        self.either().is_failure()
    }
}
