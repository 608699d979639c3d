//! Finding the titles, the header and the first row.

use super::cells::{Delimiter, MOST_COLUMNS};
use super::complaint::complaint;
use super::lines::Line;
use super::names::{Model, counts_columns, is_header_of_numbers, is_header_of_words, omits_row_names};
use super::row::Row;
use crate::error::Fault;
use crate::refusal::Refusal;

/// Empty cells at the end of the first row that later rows may fill. Each takes memory in every row.
const WIDEST_MARGIN: usize = 16;
/// A single cell of text above a header is a title, and not a second header.
const FEWEST_NAMES_IN_SECOND_HEADER: usize = 2;

const NO_NUMBERS: Refusal = Refusal::new("text with no rows of numbers", "put one sample on each line");

/// What stands above the rows, and the shape that they must have.
pub(super) struct Heading {
    /// Where the data starts, as an index into the preview.
    pub(super) first_row: usize,
    pub(super) names: Option<Vec<String>>,
    /// The most cells that a row may fill.
    pub(super) width: usize,
    /// The fewest cells that a row may have.
    pub(super) extent: usize,
    /// The number of the line that the shape was taken from.
    pub(super) model_line: usize,
    pub(super) notes: Vec<String>,
}

impl Heading {
    pub(super) fn find(preview: &[Line], delimiter: Delimiter) -> Result<Self, Fault> {
        let rows = cut_into_rows(preview, delimiter)?;
        let model_at = find_model(&rows)?;
        let model = Model {
            row: &rows[model_at],
            next: rows.get(model_at + 1),
        };

        let is_header = |at: usize| {
            is_header_of_numbers(&rows[at], &rows[at + 1..]) || is_header_of_words(&rows[at], model, delimiter)
        };
        let mut heading = match (0..model_at).rfind(|&at| is_header(at)) {
            Some(header_at) => Self::with_header(preview, &rows, header_at, model, delimiter)?,
            None => Self::without_header(preview, &rows, model, delimiter),
        };

        heading.width = heading.width.min(heading.extent + WIDEST_MARGIN);
        Ok(heading)
    }

    /// No names yet, and the shape of the model.
    fn new(preview: &[Line], titles: &[Row], first_row: &Row, model: Model) -> Self {
        Self {
            first_row: preview.partition_point(|line| line.number < first_row.line.number),
            names: None,
            width: model.row.cells.len(),
            extent: model.row.extent,
            model_line: model.row.line.number,
            notes: titles_note(titles).into_iter().collect(),
        }
    }

    /// Everything above the header is a title.
    fn with_header(
        preview: &[Line],
        rows: &[Row],
        header_at: usize,
        model: Model,
        delimiter: Delimiter,
    ) -> Result<Self, Fault> {
        let titles = &rows[..header_at];
        let header = &rows[header_at];
        if let Some(above) = titles.last() {
            check_single_header(above, header)?;
        }

        let mut names = header.names();
        if omits_row_names(header, model) {
            names.insert(0, String::new());
        } else {
            check_name_count(header, model.row, delimiter)?;
        }

        let mut heading = Self::new(preview, titles, &rows[header_at + 1], model);
        heading.extent = heading.extent.max(header.extent);
        heading.set_names(names);
        if header.numbers > 0 {
            let line = header.line.number;
            heading.note(format!("took the numbers on line {line} as the names of the columns"));
        }
        Ok(heading)
    }

    /// Only words are a title here: anything else may be a damaged row, and is reported as one.
    fn without_header(preview: &[Line], rows: &[Row], model: Model, delimiter: Delimiter) -> Self {
        let titles = rows.iter().take_while(|row| row.is_words()).count();
        let mut heading = Self::new(preview, &rows[..titles], &rows[titles], model);

        if let Some(comment) = header_in_comments(&preview[..heading.first_row], model.row, delimiter) {
            heading.set_names(comment.names());
            let line = comment.line.number;
            heading.note(format!("took the comment on line {line} as the names of the columns"));
        }
        if rows.len() > 1 && model.row.numbers > 1 && counts_columns(model.row) {
            let line = heading.model_line;
            heading.note(format!("took line {line} as a sample; if it is a header, delete it"));
        }
        heading
    }

    fn set_names(&mut self, mut names: Vec<String>) {
        names.resize(self.width, String::new());
        self.names = Some(names);
    }

    fn note(&mut self, note: String) {
        self.notes.push(note);
    }
}

/// The lines that are neither comments nor only delimiters.
fn cut_into_rows(preview: &[Line], delimiter: Delimiter) -> Result<Vec<Row<'_>>, Fault> {
    let mut rows = Vec::new();

    for line in preview.iter().filter(|line| !line.is_comment()) {
        let row = Row::new(line, delimiter);
        // In a single column, an empty cell is a missing value.
        if row.extent == 0 && delimiter != Delimiter::Absent {
            continue;
        }
        if row.cells.len() > MOST_COLUMNS {
            return Err(line.fault("has more than 1,000,000 cells; save the data as .npy"));
        }
        rows.push(row);
    }
    Ok(rows)
}

/// The first row that has more than half the usual count of numbers, and is not a header.
fn find_model(rows: &[Row]) -> Result<usize, Fault> {
    let mut counts: Vec<usize> = rows.iter().map(|row| row.numbers).filter(|&count| count > 0).collect();
    counts.sort_unstable();
    let &median = counts.get(counts.len() / 2).ok_or_else(|| no_numbers(rows))?;

    let first_full = rows.iter().position(|row| 2 * row.numbers > median).unwrap_or(0);
    if is_header_of_numbers(&rows[first_full], &rows[first_full + 1..]) {
        return Ok(first_full + 1);
    }
    Ok(first_full)
}

/// The first row may be a header, so the second shows best what the cells hold in place of numbers.
fn no_numbers(rows: &[Row]) -> Fault {
    let Some(row) = rows.get(1) else {
        return NO_NUMBERS.of_file();
    };

    Fault::Cell {
        line: row.line.number,
        column: "column 1".into(),
        problem: complaint(row.cells.first().map_or("", |cell| cell.text)),
    }
}

fn titles_note(titles: &[Row]) -> Option<String> {
    match titles {
        [] => None,
        [only] => Some(format!("skipped line {} as a title", only.line.number)),
        [first, .., last] => Some(format!(
            "skipped lines {} to {} as titles",
            first.line.number, last.line.number
        )),
    }
}

/// Refuses a header that stands right under another, as a row of units does.
fn check_single_header(above: &Row, header: &Row) -> Result<(), Fault> {
    let line = header.line.number;
    let is_adjacent = above.line.number + 1 == line;
    let has_as_many_names = above.texts >= header.texts.max(FEWEST_NAMES_IN_SECOND_HEADER);

    if is_adjacent && has_as_many_names && above.extent == header.extent {
        let problem = format!("and line {line} both look like a header; keep one row of names");
        return Err(above.line.fault(problem));
    }
    Ok(())
}

fn check_name_count(header: &Row, model: &Row, delimiter: Delimiter) -> Result<(), Fault> {
    let covers_every_value = header.cells.len() >= model.extent;
    let has_cell_for_every_name = header.extent <= model.cells.len();
    if covers_every_value && has_cell_for_every_name {
        return Ok(());
    }

    let remedy = if delimiter == Delimiter::COMMA && header.extent < model.extent {
        "name every column, and if the numbers have decimal commas write them with points"
    } else {
        "give every column one name and every row one value for it"
    };
    Err(header.line.fault(format!(
        "has {} names, but line {} has {} cells; {remedy}",
        header.extent, model.line.number, model.extent
    )))
}

/// `numpy.savetxt` writes its header as a comment, with whatever delimiter was typed.
fn header_in_comments<'a>(above: &'a [Line], model: &Row, delimiter: Delimiter) -> Option<Row<'a>> {
    let as_header = |line| {
        let delimiters = std::iter::once(delimiter).chain(Delimiter::ALL);
        let mut ways_to_cut = delimiters.map(|delimiter| Row::new(line, delimiter));
        ways_to_cut.find(|row| row.is_words() && row.extent == model.extent)
    };

    // Names are shorter than a remark that happens to have as many words.
    let comments = above.iter().filter(|line| line.is_comment());
    comments.filter_map(as_header).min_by_key(|row| row.line.text.len())
}
