//! Telling the samples from what else stands under the heading: comments, empty rows and a footer.

use super::columns::Columns;
use super::content::may_be_error;
use super::layout::Layout;
use super::lines::Lines;
use super::row::{BLANKS, NO_DELIMITER, Row, Splitter};
use super::{header, totals};
use crate::error::Fault;
use crate::memory::table::Table;

const APPENDED: &str = "if a second array was appended, as by Octave's save -append, give each a file of its own";

/// Gathers the samples among `lines`, and notes what was skipped.
pub(super) fn read(mut lines: impl Lines, mut layout: Layout, mut columns: Columns) -> Result<Table, Fault> {
    let mut splitter = Splitter::new(layout.delimiter);
    let is_one_column = layout.delimiter == NO_DELIMITER;
    // The default names of pandas and R are `0`, `1`, … and `V1`, `V2`, ….
    let is_default = |name: &String| name.trim_start_matches('V').bytes().all(|byte| byte.is_ascii_digit());
    // Words are a footer, and empty rows a margin, unless a sample follows.
    let (mut footer_line, mut empty_rows) = (None, 0);
    let (mut last_sample_line, mut commented_sample) = (None, None);

    while let Some(row) = splitter.next_row(&mut lines)? {
        if let Some(comment) = row.line.comment().filter(|_| !is_failed_sample(row, &layout)) {
            if comment == "type: matrix" && last_sample_line.is_some() {
                return Err(row.fault(format!("starts another of Octave's variables; {APPENDED}")));
            }
            commented_sample = commented_sample.or(layout.is_like_sample(row).then_some(row.line.number));
        } else if row.extent == 0 && !(is_one_column && row.line.has_content()) {
            // A spreadsheet saves an empty row as bare delimiters, or in one column as a blank line.
            let has_begun = layout.names.is_some() || last_sample_line.is_some();
            empty_rows += usize::from(row.len() > 1 || (is_one_column && has_begun));
        } else if is_remark(row, &layout) {
            footer_line.get_or_insert(row.line.number);
        } else if let Some(line) = footer_line {
            let problem = "has words among the rows; delete it or start it with #";
            return Err(Fault::on_line(line, problem));
        } else if !layout.fits(row) {
            return Err(misfit(row, last_sample_line.is_none(), &layout));
        } else if row.cell(0) == "y" && layout.names.iter().flatten().all(is_default) {
            return Err(row.fault("is named `y`, so the table looks transposed; save it with one sample in each row"));
        } else {
            columns.push(row, std::mem::take(&mut empty_rows), &mut layout)?;
            last_sample_line = Some(row.line.number);
        }
    }

    let comment_note = |line| format!("skipped line {line} as a comment, though it looks like a sample");
    let footer_note = |line| format!("skipped the footer from line {line} on");
    layout.notes.extend(commented_sample.map(comment_note));
    layout.notes.extend(footer_line.map(footer_note));

    let table = columns.into_table(layout);
    if let Some(line) = last_sample_line.filter(|_| totals::ends_in_sums(&table)) {
        return Err(Fault::on_line(line, "holds the sums of the rows above it; delete it"));
    }
    Ok(table)
}

/// Whether a line that starts with `####`, or with `#` and a word in capitals, is a sample and no comment.
fn is_failed_sample(row: &Row, layout: &Layout) -> bool {
    let has_values = row.numbers() > 0 || row.words() <= 1;
    // With no delimiter to show, `#END` and `#SEED 5` are likelier comments.
    let is_unlike_word = row.cell(0).contains("##") || row.cell(0).contains(['/', '_']) || !row.cell(0).is_ascii();
    let has_mark = !matches!(layout.delimiter, BLANKS | NO_DELIMITER);
    may_be_error(row.line.first_word()) && layout.fits(row) && has_values && (has_mark || is_unlike_word)
}

/// Whether a row is a few words, and not a sample with bad cells.
fn is_remark(row: &Row, layout: &Layout) -> bool {
    let is_in_place = |(at, cell): (usize, &str)| cell.is_empty() || layout.has_words.get(at) == Some(&true);
    let is_sample = || (row.extent == 1 || layout.fits(row)) && row.cells().enumerate().all(is_in_place);
    let has_gaps = row.extent != layout.fewest_cells || row.cell(0).is_empty();
    let are_words = || row.is_words() && row.words() == row.filled_cells().count();
    has_gaps && !is_sample() && are_words() && (layout.delimiter == BLANKS || 2 * row.words() <= layout.fewest_cells)
}

/// A `first` sample that does not fit casts doubt on what was taken for the heading.
fn misfit(row: &Row, is_first: bool, layout: &Layout) -> Fault {
    let (cells, model, usual, options) = (row.len(), layout.model_line, layout.fewest_cells, layout.options);
    let start = model.max(row.line.number);
    let mut problem = format!("has {cells} cells, but line {model} has {usual}; give every row the same columns");
    if layout.delimiter == b',' && cells > usual {
        problem += ", and write decimal commas as points";
    }
    if is_first && layout.names.is_some() && usual > 1 && cells == usual + 1 && header::may_have_row_names(&[row]) {
        problem += "; if it starts with a row's name, as R writes them, give ";
        problem += &options.header_on(model);
    }
    if is_first {
        let skip = options.skip_to(start);
        problem += &format!("; if what is above line {start} is a title or settings, give {skip}");
    } else if layout.names.is_none() {
        problem += &format!("; {APPENDED}");
    }
    row.fault(problem)
}
