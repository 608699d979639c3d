//! The HTML page of a fit.

use sindex_lab::{Fitted, Remarks};
use sindex_report::{Format, Section, page};

use crate::error::FigureError;
use crate::plots::fit::diagnostics::{first_few, fit_diagnostics, fit_table};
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

    let mut sections = vec![(diagnostics, Some(picture))];
    sections.extend(remarks_section(&fitted.remarks).map(|remarks| (remarks, None)));
    sections.push((theta, None));
    Ok(page(&format!("The fit of {source}"), INTRODUCTION, &sections))
}

/// The labels' name, the rows that were dropped and the notes, if there is any of them.
pub(crate) fn remarks_section(remarks: &Remarks) -> Option<Section> {
    let target = remarks.target.iter().map(|name| ("Target", name.clone()));
    let dropped =
        (!remarks.dropped_rows.is_empty()).then(|| first_few(remarks.dropped_rows.iter().map(usize::to_string)));
    let notes = remarks.notes.iter().map(|note| ("Note", note.clone()));
    let mut lines = target
        .chain(dropped.map(|rows| ("Rows left out", rows)))
        .chain(notes)
        .peekable();

    lines.peek()?;
    let section = Section::new("notes", "The data, and notes");
    Some(lines.fold(section, |section, (heading, text)| section.with_note(heading, text)))
}
