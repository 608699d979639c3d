//! What real and complex fits share: their summary's form, and their folder.

use sindex_figures::{Diagnostic, PlotFiles};
use sindex_io::{Look, Outputs};
use sindex_report::Table;

use super::files::{Contents, claim_folder};
use crate::commands::error::CommandError;

/// Entries of θ, and predictions, in a summary.
pub(crate) const LISTED_ROWS: usize = 20;
/// Characters given to the heading of each line of diagnostics.
const HEADING_WIDTH: usize = 12;
pub(crate) const PLOT: PlotFiles = PlotFiles::new("fit");
pub(crate) const PAGE: &str = "index.html";

/// Adds the plot and the page.
pub(crate) fn with_pictures(outputs: Outputs) -> Outputs {
    PLOT.added_to(outputs).with_file(PAGE, Look::page("The fit of "))
}

pub(crate) fn claim(outputs: Outputs) -> Result<Outputs, CommandError> {
    claim_folder(outputs, &[Contents::Run, Contents::Figures])
}

pub(crate) fn headed_lines(diagnostics: Vec<Diagnostic>) -> String {
    diagnostics
        .iter()
        .map(|line| format!("{:HEADING_WIDTH$}{}\n", line.heading, line.text))
        .collect()
}

/// A paragraph with the first rows of `total`, which says how many are left out.
pub(crate) fn listing(first_rows: &Table, total: usize) -> String {
    match total.saturating_sub(LISTED_ROWS) {
        0 => format!("\n{first_rows}"),
        unlisted => format!("\n{first_rows}… and {unlisted} more; --json and --out give all\n"),
    }
}
