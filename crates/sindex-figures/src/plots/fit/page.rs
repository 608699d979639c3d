//! The HTML page of a fit.

use sindex_lab::Fitted;
use sindex_report::{Format, Section, page};

use crate::error::FigureError;
use crate::plots::fit::diagnostics::{fit_diagnostics, fit_table};
use crate::plots::fit::plot::fit_plot;

const INTRODUCTION: &str =
    "The model is y ≈ σ(⟨x, θ⟩ + c) + b, with the link σ and any intercept c and offset b given below.";

/// One HTML page with the diagnostics, the picture and θ. `source` names the data in its title.
pub fn fit_page(fitted: &Fitted, source: &str) -> Result<String, FigureError> {
    let mut diagnostics = Section::new("fit", "The fit");
    for line in fit_diagnostics(fitted) {
        diagnostics = diagnostics.with_note(line.heading, line.text);
    }
    let picture = fit_plot(fitted).render(Format::Svg)?;
    let theta = Section::new("theta", "θ").with_table(fit_table(fitted, usize::MAX));

    let sections = [(diagnostics, Some(picture)), (theta, None)];
    Ok(page(&format!("The fit of {source}"), INTRODUCTION, &sections))
}
