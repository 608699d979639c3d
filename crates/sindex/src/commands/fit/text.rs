//! What the summaries and the pages of real and complex fits share.

use sindex_report::{Section, Table};

use super::remarks::Remarks;

/// Entries of θ, and predictions, in a summary.
pub(super) const LISTED_ROWS: usize = 20;
/// Rows or entries in one line.
const LISTED_ITEMS: usize = 12;
/// Characters given to the heading of each line of diagnostics.
const HEADING_WIDTH: usize = 12;
/// Significant digits of an entry of θ.
pub(super) const ENTRY_DIGITS: usize = 7;
/// Of other fitted values.
pub(super) const VALUE_DIGITS: usize = 6;
/// Of a ratio or a level that describes the data.
pub(super) const SUMMARY_DIGITS: usize = 3;
/// Of an error, which is itself known only roughly.
pub(super) const ERROR_DIGITS: usize = 2;

/// One headed line about a fit.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Diagnostic {
    /// What the line is about, such as `Verdict` or `Noise`.
    pub(super) heading: &'static str,
    /// What was found, in words for a reader.
    pub(super) text: String,
}

pub(super) fn headed_lines(diagnostics: Vec<Diagnostic>) -> String {
    diagnostics
        .iter()
        .map(|line| format!("{:HEADING_WIDTH$}{}\n", line.heading, line.text))
        .collect()
}

/// A paragraph with the first rows of `total`, which says how many are left out, and where the whole `part` is.
pub(super) fn listing(first_rows: &Table, total: usize, part: &str) -> String {
    match total.saturating_sub(LISTED_ROWS) {
        0 => format!("\n{first_rows}"),
        unlisted => format!("\n{first_rows}… and {unlisted} more; ⟦show={part}⟧\n"),
    }
}

pub(super) fn first_few(items: impl ExactSizeIterator<Item = String>) -> String {
    let unlisted = items.len().saturating_sub(LISTED_ITEMS);
    let listed = items.take(LISTED_ITEMS).collect::<Vec<_>>().join(", ");
    if unlisted == 0 {
        listed
    } else {
        format!("{listed} and {unlisted} more")
    }
}

pub(super) fn diagnostics_section(diagnostics: Vec<Diagnostic>) -> Section {
    let section = Section::new("fit", "The fit");
    diagnostics
        .into_iter()
        .fold(section, |section, line| section.with_note(line.heading, line.text))
}

/// The labels' name, the rows that were dropped and the notes, if there is any of them.
pub(super) fn remarks_section(remarks: &Remarks) -> Option<Section> {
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
