//! A complex fit from start to end, and its summary.

use serde_json::Value;
use sindex_data::{DataError, Measurements, ReadOptions};
use sindex_io::{Outputs, Tensor};
use sindex_phase::{Sensing, Verdict};
use sindex_report::{Format, Plot};

use super::diagnostics::{complex_diagnostics, complex_table};
use super::page::complex_page;
use super::pictures::{ThetaPart, complex_plot};
use super::recording::{Recording, frames_as_json};
use super::retrieved::Retrieved;
use crate::commands::common::context::Context;
use crate::commands::error::CommandError;
use crate::commands::fit::files::{PAGE, PICTURES_OF_THETA, PLOT, PREDICTION_ARRAY};
use crate::commands::fit::request::FitRequest;
use crate::commands::fit::text::{LISTED_ROWS, headed_lines, listing};
use crate::commands::outcome::Outcome;

impl FitRequest {
    /// `products` is X, if the data does not hold it.
    pub(in crate::commands::fit) fn fit_complex(
        &self,
        products: Option<Sensing>,
        read: impl FnOnce() -> Result<Measurements, DataError>,
        options: &ReadOptions,
        context: &Context,
    ) -> Result<ComplexOutcome, CommandError> {
        // Whatever can be refused is looked at before the fit, which may take long.
        let retrieval = self.retrieval()?;
        let mut data = self.with_camera(read()?)?;
        let recording = Recording::of(&data, self.centred);
        let sensing = |x| recording.sensing(x);
        let x = data.x.take().map(sensing).transpose()?.or(products);
        let x = x.ok_or_else(|| CommandError::option("X", "is missing; give its entries or its products"))?;
        let new_rows = self
            .predict
            .as_deref()
            .map(|file| data.read_new_rows(file, options))
            .transpose()?;
        let new_rows = new_rows.map(sensing).transpose()?;
        let due = pictures_of_theta()
            .map(|(name, _)| name)
            .chain(new_rows.is_some().then_some(PREDICTION_ARRAY));
        let outputs = self.claim(&Vec::from_iter(due))?;

        let mut retrieved = Retrieved::of(&x, &data, recording, &retrieval, context.control)?;
        if !self.offset {
            retrieved.note_background();
        }
        drop((x, data));
        retrieved.remarks.spell_notes(context.spelling);
        let mut outcome = ComplexOutcome {
            predictions: new_rows.map(|rows| retrieved.predict(&rows)).transpose()?,
            file_notes: Vec::new(),
            retrieved,
        };

        if let Some(mut outputs) = outputs {
            outcome.draft(&mut outputs, &self.data_name())?;
            outcome.file_notes = outputs.commit()?;
        }
        Ok(outcome)
    }
}

/// The name of each file and what it shows; none if this build has no PNG.
fn pictures_of_theta() -> impl Iterator<Item = (&'static str, ThetaPart)> {
    let pictures = PICTURES_OF_THETA.into_iter().zip(ThetaPart::ALL);
    pictures.filter(|_| Format::available().contains(&Format::Png))
}

/// Complex fits, and what they predict.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ComplexOutcome {
    /// θ, with its verdict and diagnostics.
    pub retrieved: Retrieved,
    /// The labels of the new rows, if there were any.
    pub predictions: Option<Tensor>,
    /// About the files that were written.
    file_notes: Vec<String>,
}

impl ComplexOutcome {
    /// The labels against |⟨x, θ⟩|, under the link.
    pub fn plot(&self) -> Plot {
        complex_plot(&self.retrieved)
    }

    fn draft(&self, outputs: &mut Outputs, data_name: &str) -> Result<(), CommandError> {
        PLOT.draft(&self.plot(), outputs)?;
        for (name, part) in pictures_of_theta() {
            outputs.draft_bytes(name, &part.render(&self.retrieved, Format::Png)?)?;
        }
        self.retrieved.draft(outputs, self.predictions.as_ref())?;

        let page = complex_page(&self.retrieved, data_name)?;
        Ok(outputs.draft_bytes(PAGE, page.as_bytes())?)
    }

    /// The `predictions` of the JSON.
    pub fn predictions_as_json(&self) -> Value {
        let of_frames = |frames| frames_as_json(frames, self.retrieved.fits.len());
        self.predictions.as_ref().map_or(Value::Null, of_frames)
    }
}

impl Outcome for ComplexOutcome {
    fn summary(&self) -> String {
        let retrieved = &self.retrieved;
        let mut text = headed_lines(complex_diagnostics(retrieved));

        // The first pixels of a picture tell nothing.
        text += &match (&retrieved.fits[..], &retrieved.shape[..]) {
            ([_], [_, _]) => "\n⟦show=picture⟧\n".into(),
            ([fit], _) => listing(&complex_table(retrieved, LISTED_ROWS), fit.d, "theta"),
            (fits, _) => listing(&complex_table(retrieved, LISTED_ROWS), fits.len(), "theta"),
        };
        if self.predictions.is_some() {
            text += "\n⟦show=predictions⟧\n";
        }
        text
    }

    fn to_json(&self) -> Value {
        let mut json = self.retrieved.to_json();
        json["predictions"] = self.predictions_as_json();
        json
    }

    fn notes(&self) -> Vec<String> {
        [&self.retrieved.remarks.notes[..], &self.file_notes].concat()
    }

    fn is_failure(&self) -> bool {
        self.retrieved.verdict() == Verdict::Failed
    }
}
