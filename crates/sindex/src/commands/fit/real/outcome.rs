//! A real fit from start to end, and its summary.

use serde_json::Value;
use sindex_data::{DataError, Dataset, NewRows, ReadOptions};
use sindex_figures::font_warning;
use sindex_fit::{Estimator, Family, Penalty, Solver, Verdict};
use sindex_io::Outputs;
use sindex_lab::Registry;
use sindex_report::Plot;

use super::checks::Check;
use super::diagnostics::{fit_diagnostics, fit_table};
use super::fitted::Fitted;
use super::page::fit_page;
use super::plot::fit_plot;
use crate::commands::common::context::Context;
use crate::commands::common::lookup::find_link;
use crate::commands::common::remedy::spelled;
use crate::commands::error::CommandError;
use crate::commands::fit::files::{FITTED_TABLE, PAGE, PLOT, PREDICTION_TABLE, THETA_TABLE};
use crate::commands::fit::predictions::Predictions;
use crate::commands::fit::request::FitRequest;
use crate::commands::fit::text::{LISTED_ROWS, headed_lines, listing};
use crate::commands::outcome::Outcome;

const LINK_ADVICE: &str = "the default link leaves much unexplained; to learn the link from the data, give ⟦link=auto⟧";
const RIDGE_ADVICE: &str = "a penalised θ has no standard errors; ⟦penalty=none⟧ gives the plain fit";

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
        let family = self.family_for(&data)?;
        let estimator = self.configure(
            asked.map_or_else(|| self.default_estimator(registry, &data, family), Ok)?,
            family,
        );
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
                .chain([THETA_TABLE, FITTED_TABLE]),
        );
        let outputs = self.claim_with_plots(
            &due,
            &Vec::from_iter(Check::of(family).iter().map(|check| check.files())),
        )?;

        let mut fitted = Fitted::of(&data, &estimator, context.control)?;
        let predict = |rows| Predictions::new(&fitted.fit.predictor(), Some(&fitted.fit.limits), rows);
        let predictions = new_rows.as_ref().map(predict).transpose()?;
        let notes = self.notes_on(&fitted, &data, new_rows.as_ref());
        fitted.remarks.notes.extend(
            notes
                .into_iter()
                .chain(predictions.as_ref().and_then(Predictions::note)),
        );
        fitted.remarks.spell_notes(context.spelling);
        fitted.fit.reason = spelled(&fitted.fit.reason, context.spelling);
        let mut outcome = RealOutcome {
            predictions,
            file_notes: Vec::new(),
            fitted,
        };

        if let Some(mut outputs) = outputs {
            outcome.draft(&mut outputs, &self.data_name())?;
            outcome.file_notes.extend(outputs.commit()?);
        }
        Ok(outcome)
    }

    /// A sample says how its labels were drawn, and that was with no intercept. Words and dates measure no intensities.
    fn default_estimator<'a>(
        &self,
        registry: &Registry,
        data: &Dataset,
        family: Family,
    ) -> Result<Estimator<'a>, CommandError> {
        if let Some(link) = registry.find_link_of(data)? {
            return Ok(Estimator::new(link).with_intercept(false));
        }
        let means_intensities = self.offset || self.intercept == Some(false) || self.solver != Solver::Auto;
        let is_table = data.is_coded() && family != Family::Binomial && !means_intensities;
        Ok(if is_table {
            Estimator::learning()
        } else {
            Estimator::default()
        })
    }

    /// On the link, on the new rows, and on a better model.
    fn notes_on(&self, fitted: &Fitted, data: &Dataset, new_rows: Option<&NewRows>) -> Vec<String> {
        let mut notes = Vec::from_iter(data.link_note(self.link.is_some().then_some(&fitted.fit.link)));
        notes.extend_from_slice(new_rows.map_or(&[], NewRows::notes));
        notes.extend(fitted.advice());
        notes.extend(
            (self.penalty == Penalty::Auto && fitted.fit.penalty == Penalty::Ridge).then(|| RIDGE_ADVICE.into()),
        );

        let is_link_a_guess = self.link.is_none()
            && data.link().is_none()
            && fitted.fit.link_choice.is_none()
            && fitted.fit.spline.is_none();
        notes.extend((is_link_a_guess && fitted.doubts_link()).then(|| LINK_ADVICE.into()));
        notes
    }
}

fn estimator_of<'a>(registry: &Registry, spelling: &str) -> Result<Estimator<'a>, CommandError> {
    match find_link(registry, spelling) {
        Ok(link) => Ok(Estimator::new(link)),
        // `auto` and `hard:auto` are families of links, which only the estimator reads.
        Err(error) => Estimator::parse(spelling).map_err(|_| error),
    }
}

/// A real fit, and what it predicts.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct RealOutcome {
    /// θ, with its verdict and diagnostics.
    pub fitted: Fitted,
    /// The fit applied to the new rows, if there were any.
    pub predictions: Option<Predictions>,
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
        for check in Check::of(self.fitted.fit.family) {
            check.files().draft(&check.plot(&self.fitted), outputs)?;
        }
        self.predictions
            .iter()
            .try_for_each(|predictions| predictions.draft(outputs))?;
        self.fitted.draft(outputs)?;
        outputs.draft_bytes(PAGE, page.as_bytes())?;
        Ok(())
    }
}

impl Outcome for RealOutcome {
    fn summary(&self) -> String {
        let mut text = headed_lines(fit_diagnostics(&self.fitted));
        text += &listing(&fit_table(&self.fitted, LISTED_ROWS), self.fitted.fit.d, "theta");
        text.extend(self.predictions.as_ref().map(Predictions::listing));
        text
    }

    fn to_json(&self) -> Value {
        let mut json = self.fitted.to_json();
        json.extend(Predictions::to_json(self.predictions.as_ref()));
        json.into()
    }

    fn notes(&self) -> Vec<String> {
        [&self.fitted.remarks.notes[..], &self.file_notes].concat()
    }

    fn is_failure(&self) -> bool {
        self.fitted.fit.verdict == Verdict::Failed
    }
}
