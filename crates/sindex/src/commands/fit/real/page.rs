//! The HTML page of a fit.

use sindex_report::{Format, Section, page};

use super::checks::Check;
use super::diagnostics::{fit_diagnostics, fit_table};
use super::fitted::Fitted;
use super::plot::fit_plot;
use crate::commands::error::CommandError;
use crate::commands::fit::text::{diagnostics_section, remarks_section};

const INTRODUCTION: &str =
    "The model is y ≈ σ(⟨x, θ⟩ + c) + b, with the link σ and any intercept c and offset b given below.";
const EFFECT: &str = "By how many of its standard deviations z moves for one standard deviation of the column.";

/// One HTML page with the diagnostics, the picture and θ. `source` names the data in its title.
pub(super) fn fit_page(fitted: &Fitted, source: &str) -> Result<String, CommandError> {
    let diagnostics = diagnostics_section(fit_diagnostics(fitted));
    let picture = fit_plot(fitted).render(Format::Svg)?;
    let theta = Section::new("theta", "θ")
        .with_note("Effect", EFFECT)
        .with_table(fit_table(fitted, usize::MAX));

    let mut sections = vec![(diagnostics, Some(picture))];
    for check in Check::of(fitted.fit.family) {
        let (title, reading) = check.words();
        let section = Section::new(title.to_lowercase(), title).with_note("How to read it", reading);
        sections.push((section, Some(check.plot(fitted).render(Format::Svg)?)));
    }
    sections.extend(remarks_section(&fitted.remarks).map(|remarks| (remarks, None)));
    sections.push((theta, None));
    Ok(page(&format!("The fit of {source}"), INTRODUCTION, &sections))
}
