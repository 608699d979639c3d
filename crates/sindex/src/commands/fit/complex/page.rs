//! The HTML page of a complex fit.

use sindex_report::{Format, Section, page};

use super::diagnostics::{complex_diagnostics, complex_table};
use super::pictures::{ThetaPart, complex_plot, error_map};
use super::retrieved::Retrieved;
use crate::commands::error::CommandError;
use crate::commands::fit::text::{diagnostics_section, remarks_section};

const INTRODUCTION: &str = "The model is y ≈ σ(|⟨x, θ⟩|) + b, with the link σ and any offset b given below.";

/// One HTML page with the diagnostics, and θ's magnitude and phase. `source` names the data in its title.
pub(super) fn complex_page(retrieved: &Retrieved, source: &str) -> Result<String, CommandError> {
    let diagnostics = diagnostics_section(complex_diagnostics(retrieved));
    let mut sections = vec![(diagnostics, Some(complex_plot(retrieved).render(Format::Svg)?))];
    sections.extend(remarks_section(&retrieved.remarks).map(|remarks| (remarks, None)));

    for part in ThetaPart::ALL {
        sections.push((
            Section::new(part.name(), part.title()),
            Some(part.render(retrieved, Format::Svg)?),
        ));
    }
    if let Some(map) = error_map(retrieved) {
        sections.push((Section::new("errors", "The error at each pixel"), Some(map.svg()?)));
    }
    if retrieved.fits.len() > 1 {
        let columns = Section::new("columns", "Each column of labels").with_table(complex_table(retrieved, usize::MAX));
        sections.push((columns, None));
    }
    Ok(page(&format!("The fit of {source}"), INTRODUCTION, &sections))
}
