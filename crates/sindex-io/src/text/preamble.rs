//! Where the table starts, in a file whose first lines were not understood.

use super::cells::Delimiter;
use super::heading::{Heading, cut_into_rows};
use super::lines::Line;
use super::options::TextOptions;
use super::row::Row;

/// More lines of bare numbers are data, and skipping them is no remedy.
const MOST_BARE_LINES: usize = 3;

/// The flags that skip what stands above the table, or mark its header.
pub(super) struct Preamble {
    /// The line of the table's first sample. The flags mend no fault after it.
    first_sample: usize,
    /// The line of its header, or else of that sample.
    start: usize,
    flags: String,
}

impl Preamble {
    /// The table is the run of like rows that holds the most numbers, with the names and units right above it.
    pub(super) fn find(preview: &[Line], delimiter: Delimiter, options: TextOptions) -> Option<Self> {
        let rows = cut_into_rows(preview, delimiter).ok()?;
        let runs = rows.chunk_by(is_alike).rev();
        let sample = &runs.max_by_key(|run| run.len() * run[0].numbers)?[0];

        let above = &rows[..rows.partition_point(|row| row.line.number < sample.line.number)];
        let (preamble, heading) = above.split_at(start_of_heading(above, sample));
        let has_words_as_names = heading.first().is_some_and(Row::is_words);
        if holds_samples(preamble, sample, !heading.is_empty())
            || (!has_words_as_names && ends_in_table(preamble, sample))
        {
            return None;
        }

        let start = heading.first().unwrap_or(sample).line.number;
        let has_numbers_as_names = !heading.is_empty() && !has_words_as_names;
        let rest = &preview[preview.partition_point(|line| line.number < start)..];
        let works = |header| Heading::find(rest, delimiter, TextOptions { header, ..options }).is_ok();

        // The flags are tried before they are recommended.
        let flags = if !has_numbers_as_names && works(options.header) {
            (!preamble.is_empty()).then(|| options.skip_to_flag(start))?
        } else {
            works(Some(true)).then(|| options.header_on_flags(start))?
        };
        Some(Self {
            first_sample: sample.line.number,
            start,
            flags,
        })
    }

    /// Adds the advice to a problem on this line, if the flags would mend it.
    pub(super) fn advise(&self, line: usize, problem: &mut String) {
        if line <= self.first_sample && !problem.contains(&self.flags) {
            *problem += &format!("; if the table starts on line {}, give {}", self.start, self.flags);
        }
    }
}

fn is_alike(one: &Row, other: &Row) -> bool {
    one.cells.len() == other.cells.len() && one.numbers == other.numbers
}

/// The rows of words right above `sample`, and above them any names that are partly numbers, such as `400,410,counts`.
fn start_of_heading(above: &[Row], sample: &Row) -> usize {
    let is_words = |row: &&Row| row.is_words() && row.cells.len() + 1 >= sample.extent && row.texts > 1;
    let start = above.len() - above.iter().rev().take_while(is_words).count();

    let is_mixed = |row: &Row| {
        row.cells.len() == sample.cells.len() && !row.starts_with_word() && row.has_word_above_number(Some(sample))
    };
    start - usize::from(above[..start].last().is_some_and(is_mixed))
}

/// Whether its last lines are a header and damaged rows, which are to be mended and not skipped.
fn ends_in_table(preamble: &[Row], sample: &Row) -> bool {
    let mut as_wide = preamble
        .iter()
        .rev()
        .take_while(|row| row.cells.len() == sample.cells.len());
    as_wide.any(|row| row.is_words() && row.extent == sample.extent)
}

/// Above a header, one line may have the shape of a sample by chance.
fn holds_samples(preamble: &[Row], sample: &Row, has_header: bool) -> bool {
    let has_shape =
        |row: &&Row| row.cells.len() == sample.cells.len() && row.starts_with_word() == sample.starts_with_word();
    let like_samples = preamble.iter().filter(has_shape).filter(|row| !row.is_words()).count();
    let bare_lines = preamble.iter().filter(|row| row.texts == 0).count();

    like_samples > usize::from(has_header) || bare_lines > MOST_BARE_LINES
}
