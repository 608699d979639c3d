//! A real fit from start to end, and its summary.

use serde_json::{Value, json};
use sindex_data::{DataError, Dataset, NewRows, ReadOptions};
use sindex_figures::font_warning;
use sindex_fit::{Estimator, Fit, FitError, Prediction, Verdict};
use sindex_io::Outputs;
use sindex_lab::Registry;
use sindex_report::{Plot, Table, significant};

use super::diagnostics::{fit_diagnostics, fit_table};
use super::fitted::Fitted;
use super::page::fit_page;
use super::plot::fit_plot;
use crate::commands::common::context::Context;
use crate::commands::common::lookup::find_link;
use crate::commands::common::remedy::spelled;
use crate::commands::error::CommandError;
use crate::commands::fit::files::{PAGE, PLOT, PREDICTION_TABLE, THETA_TABLE};
use crate::commands::fit::request::FitRequest;
use crate::commands::fit::text::{ENTRY_DIGITS, LISTED_ROWS, headed_lines, listing};
use crate::commands::outcome::Outcome;

const LINK_ADVICE: &str = "the default link leaves much unexplained; to learn the link from the data, give ⟦link=auto⟧";

impl FitRequest {
    pub(in crate::commands::fit) fn fit_real(
        &self,
        read: impl FnOnce() -> Result<Dataset, DataError>,
        options: &ReadOptions,
        context: &Context,
    ) -> Result<RealOutcome, CommandError> {
        // Whatever can be refused is looked at before the fit, which may take long.
        let registry = context.registry();
        let asked = self
            .link
            .as_deref()
            .map(|spelling| estimator_of(registry, spelling))
            .transpose()?;
        let data = read()?;
        data.check_names()?;
        let estimator = self.configure(asked.map_or_else(|| default_estimator(registry, &data), Ok)?);
        let new_rows = self
            .predict
            .as_deref()
            .map(|file| data.read_new_rows(file, options))
            .transpose()?;
        let due = Vec::from_iter(
            new_rows
                .is_some()
                .then_some(PREDICTION_TABLE)
                .into_iter()
                .chain([THETA_TABLE]),
        );
        let outputs = self.claim(&due)?;

        let mut fitted = Fitted::of(&data, &estimator, context.control)?;
        fitted
            .remarks
            .notes
            .extend(self.notes_on(&fitted, &data, new_rows.as_ref()));
        fitted.remarks.spell_notes(context.spelling);
        fitted.fit.reason = spelled(&fitted.fit.reason, context.spelling);
        let mut outcome = RealOutcome {
            predictions: new_rows.map(|rows| predict(&fitted.fit, &rows)).transpose()?,
            file_notes: Vec::new(),
            fitted,
        };

        if let Some(mut outputs) = outputs {
            outcome.draft(&mut outputs, &self.data_name())?;
            outcome.file_notes.extend(outputs.commit()?);
        }
        Ok(outcome)
    }

    /// On the link, on the new rows, and on a better model.
    fn notes_on(&self, fitted: &Fitted, data: &Dataset, new_rows: Option<&NewRows>) -> Vec<String> {
        let mut notes = Vec::from_iter(data.link_note(self.link.is_some().then_some(&fitted.fit.link)));
        notes.extend_from_slice(new_rows.map_or(&[], NewRows::notes));
        notes.extend(fitted.advice());

        let is_link_a_guess = self.link.is_none() && data.link().is_none() && fitted.fit.link_choice.is_none();
        notes.extend((is_link_a_guess && fitted.doubts_link()).then(|| LINK_ADVICE.into()));
        notes
    }
}

fn predict(fit: &Fit, rows: &NewRows) -> Result<Prediction, FitError> {
    let mut prediction = fit.predict(rows.x())?;
    (prediction.z, prediction.y) = (rows.with_gaps(&prediction.z), rows.with_gaps(&prediction.y));
    Ok(prediction)
}

fn estimator_of<'a>(registry: &Registry, spelling: &str) -> Result<Estimator<'a>, CommandError> {
    match find_link(registry, spelling) {
        Ok(link) => Ok(Estimator::new(link)),
        // `auto` and `hard:auto` are families of links, which only the estimator reads.
        Err(error) => Estimator::parse(spelling).map_err(|_| error),
    }
}

/// A sample says how its labels were drawn, and that was with no intercept.
fn default_estimator<'a>(registry: &Registry, data: &Dataset) -> Result<Estimator<'a>, CommandError> {
    let of_sample = |link| Estimator::new(link).with_intercept(false);
    Ok(registry.find_link_of(data)?.map(of_sample).unwrap_or_default())
}

/// A real fit, and what it predicts.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct RealOutcome {
    /// θ, with its verdict and diagnostics.
    pub fitted: Fitted,
    /// The fit applied to the new rows, if there were any.
    pub predictions: Option<Prediction>,
    /// About the files that were written.
    file_notes: Vec<String>,
}

impl RealOutcome {
    /// The labels against ⟨x, θ⟩, under the link.
    pub fn plot(&self) -> Plot {
        fit_plot(&self.fitted)
    }

    fn draft(&mut self, outputs: &mut Outputs, data_name: &str) -> Result<(), CommandError> {
        let page = fit_page(&self.fitted, data_name)?;
        let plot = self.plot();
        PLOT.draft(&plot, outputs)?;
        self.file_notes.extend(font_warning(&plot));
        self.fitted.draft(outputs, self.predictions.as_ref())?;
        outputs.draft_bytes(PAGE, page.as_bytes())?;
        Ok(())
    }
}

impl Outcome for RealOutcome {
    fn summary(&self) -> String {
        let mut text = headed_lines(fit_diagnostics(&self.fitted));
        text += &listing(&fit_table(&self.fitted, LISTED_ROWS), self.fitted.fit.d, "theta");
        if let Some(predictions) = &self.predictions {
            text += &listing(&prediction_table(predictions), predictions.y.len(), "predictions");
        }
        text
    }

    fn to_json(&self) -> Value {
        let mut json = self.fitted.to_json();
        json["predictions"] = json!(self.predictions.as_ref().map(|predictions| &predictions.y));
        json
    }

    fn notes(&self) -> Vec<String> {
        [&self.fitted.remarks.notes[..], &self.file_notes].concat()
    }

    fn is_failure(&self) -> bool {
        self.fitted.fit.verdict == Verdict::Failed
    }
}

fn prediction_table(predictions: &Prediction) -> Table {
    let mut table = Table::new(["new row", "⟨x, θ⟩", "predicted y"]);
    let rows = predictions.z.iter().zip(&predictions.y).take(LISTED_ROWS);
    for (index, (&z, &y)) in rows.enumerate() {
        table.push([
            (index + 1).to_string(),
            significant(z, ENTRY_DIGITS),
            significant(y, ENTRY_DIGITS),
        ]);
    }
    table
}
