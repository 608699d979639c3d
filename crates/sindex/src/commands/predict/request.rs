//! The options of a prediction, and its result.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};
use sindex_data::{DateOrder, ReadOptions};
use sindex_io::{Outputs, Table, Tensor, write_npy_tensor};

use super::complex::ComplexModel;
use super::model::Saved;
use crate::commands::common::context::Context;
use crate::commands::common::fields::{optional_word, path};
use crate::commands::common::files::{Contents, claim_folder};
use crate::commands::common::keywords::Keywords;
use crate::commands::common::keywords::group::OfReading;
use crate::commands::error::CommandError;
use crate::commands::fit::{PREDICTION_ARRAY, PREDICTION_TABLE, Predictions, frames_as_json};
use crate::commands::outcome::Outcome;

/// Applies a saved fit to new rows: `sindex predict`.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
pub struct PredictRequest {
    /// The fit.json of `sindex fit --out`, or its folder
    #[cfg_attr(feature = "cli", arg(required = true))]
    #[serde(deserialize_with = "path")]
    pub fit: Option<PathBuf>,

    /// The new rows, in any format that `fit` reads; for a fit of frames, new masks
    #[cfg_attr(feature = "cli", arg(required = true))]
    #[serde(deserialize_with = "path")]
    pub new: Option<PathBuf>,

    /// day-first or month-first, for dates such as 01/02/2024 (by default as in the fit's data)
    #[cfg_attr(feature = "cli", arg(long, value_name = "ORDER"))]
    #[serde(deserialize_with = "optional_word")]
    pub dates: Option<DateOrder>,

    /// The sheet of a workbook, by name or number
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub sheet: Option<String>,

    /// Write the predictions here
    #[cfg_attr(feature = "cli", arg(long, value_name = "DIR"))]
    #[serde(deserialize_with = "path")]
    pub out: Option<PathBuf>,

    /// Replace any file in the way but an input
    #[cfg_attr(feature = "cli", arg(long))]
    pub force: bool,

    /// How the new rows are read
    #[cfg_attr(feature = "cli", command(flatten))]
    pub reading: Keywords<OfReading>,

    /// The fit's JSON, in place of its file
    #[cfg_attr(feature = "cli", arg(skip))]
    pub model: Option<Value>,

    /// The new rows in memory, in place of their file
    #[serde(skip)]
    #[cfg_attr(feature = "cli", arg(skip))]
    pub rows: Option<Table>,
}

/// What a saved fit predicts.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct PredictOutcome {
    /// For each new row.
    pub predictions: Predicted,
    notes: Vec<String>,
}

/// The labels of new rows.
#[derive(Debug, Clone)]
pub enum Predicted {
    /// Those of a real fit, with their limits.
    Rows(Box<Predictions>),
    /// What the camera of so many complex fits would record.
    Frames(Tensor, usize),
}

impl PredictRequest {
    /// Reads the fit and the rows, and predicts.
    pub fn execute(mut self, context: &Context) -> Result<PredictOutcome, CommandError> {
        let saved = match (self.model.take(), &self.fit) {
            (Some(json), None) => Saved {
                path: "the fit".into(),
                json,
            },
            (None, Some(file)) => Saved::read(file)?,
            _ => return Err(CommandError::option("fit", "give either its file, or its JSON")),
        };
        saved.check_format()?;
        let options = self.reading.fill(ReadOptions::new(), ReadOptions::with)?;
        if saved.json.get("masks").is_some() {
            return self.of_complex_fit(&saved, &options);
        }
        let options = options
            .with_coding()
            .with_dates(self.dates)
            .with_sheet(self.sheet.clone());

        let model = saved.model(context.registry())?;
        let rows = match (self.rows.take(), &self.new) {
            (Some(table), None) => model.layout.take(table, &options)?,
            (None, Some(file)) => model.layout.read(file, &options)?,
            _ => return Err(CommandError::option("new", "give either a file, or rows in memory")),
        };
        let outputs = self.claim(&saved, PREDICTION_TABLE)?;

        let predictions = Predictions::new(&model.predictor, model.limits.as_ref(), &rows)?;
        let without_limits = model
            .limits
            .is_none()
            .then(|| "this fit was saved without limits; fit again to get them".into());
        let mut notes = rows.notes().to_vec();
        notes.extend([saved.note(), without_limits, predictions.note()].into_iter().flatten());
        if let Some(mut outputs) = outputs {
            predictions.draft(&mut outputs)?;
            notes.extend(outputs.commit()?);
        }
        let predictions = Predicted::Rows(Box::new(predictions));
        Ok(PredictOutcome { predictions, notes })
    }

    fn of_complex_fit(&self, saved: &Saved, options: &ReadOptions) -> Result<PredictOutcome, CommandError> {
        let Some(file) = &self.new else {
            return Err(CommandError::option("new", "must be a file for a complex fit"));
        };
        let model = ComplexModel::of(saved)?;
        let frames = model.frames(file, options)?;

        let mut notes = Vec::from_iter(saved.note());
        if let Some(mut outputs) = self.claim(saved, PREDICTION_ARRAY)? {
            outputs.draft(PREDICTION_ARRAY, |path| write_npy_tensor(path, &frames))?;
            notes.extend(outputs.commit()?);
        }
        let predictions = Predicted::Frames(frames, model.detections.len());
        Ok(PredictOutcome { predictions, notes })
    }

    fn claim(&self, saved: &Saved, file: &'static str) -> Result<Option<Outputs>, CommandError> {
        let claim = |folder: &PathBuf| {
            let inputs = self.new.iter().chain([&saved.path]);
            let outputs = Outputs::new(folder, "predict").with_inputs(inputs).with_files([file]);
            claim_folder(outputs, &[Contents::Sweep], self.force)
        };
        self.out.as_ref().map(claim).transpose()
    }
}

impl Outcome for PredictOutcome {
    fn summary(&self) -> String {
        match &self.predictions {
            Predicted::Rows(rows) => rows.listing().trim_start().into(),
            Predicted::Frames(frames, _) => {
                let sides: Vec<String> = frames.shape().iter().map(usize::to_string).collect();
                format!("{} labels are predicted\n⟦show=predictions⟧\n", sides.join(" × "))
            }
        }
    }

    fn to_json(&self) -> Value {
        match &self.predictions {
            Predicted::Rows(rows) => Predictions::to_json(Some(rows)).into(),
            Predicted::Frames(frames, fits) => json!({ "predictions": frames_as_json(frames, *fits) }),
        }
    }

    fn notes(&self) -> Vec<String> {
        self.notes.clone()
    }
}
