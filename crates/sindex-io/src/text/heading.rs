//! What stands above the rows: titles, the header and units.

use super::cells::{Cell, Delimiter, MOST_COLUMNS};
use super::complaint::complaint;
use super::failed::is_too_narrow;
use super::header::Places;
use super::lines::Line;
use super::names::{Model, could_omit_row_names, omits_row_names, starts_with_quoted_names};
use super::options::TextOptions;
use super::row::Row;
use super::suspicion::{Suspicion, suspicion};
use crate::error::Fault;
use crate::refusal::Refusal;

/// Empty cells at the end of the first row that later rows may fill. Each takes memory in every row.
const WIDEST_MARGIN: usize = 16;

/// Under these names a last column is optional, as LabVIEW ends a row that has no comment before it.
const OPTIONAL_NAMES: [&str; 6] = ["comment", "comments", "note", "notes", "remark", "remarks"];

const NO_NUMBERS: Refusal = Refusal::new("text with no rows of numbers", "put one sample on each line");

/// What stands above the rows, and the shape that they must have.
pub(super) struct Heading {
    /// Where the data starts, as an index into the preview.
    pub(super) first_row: usize,
    pub(super) names: Option<Vec<String>>,
    /// Whether the first column is known to name the rows, though there is no header.
    pub(super) has_row_names: bool,
    /// The most cells that a row may fill.
    pub(super) width: usize,
    /// The fewest cells that a row may have.
    pub(super) extent: usize,
    /// The number of the line that the shape was taken from.
    pub(super) model_line: usize,
    /// The number of a line that is read as a sample, and has words where names would be.
    pub(super) possible_header: Option<usize>,
    /// What is wrong with the names, if they could not be decoded.
    pub(super) garbled_names: Option<String>,
    pub(super) notes: Vec<String>,
}

/// The first lines of a file, and what is known about them.
#[derive(Clone, Copy)]
struct Top<'a> {
    preview: &'a [Line],
    rows: &'a [Row<'a>],
    delimiter: Delimiter,
    options: TextOptions,
}

impl Heading {
    pub(super) fn find(preview: &[Line], delimiter: Delimiter, options: TextOptions) -> Result<Self, Fault> {
        let rows = &cut_into_rows(preview, delimiter)?;
        let top = Top {
            preview,
            rows,
            delimiter,
            options,
        };

        let places = if top.declares_comment_as_header() {
            Some(Places::without_header(0))
        } else {
            Places::find(rows, delimiter, options)?
        };
        let places = places.ok_or_else(|| top.no_numbers())?;

        let model = Model::at(rows, places.model);
        let mut heading = match places.header {
            Some(header_at) => top.with_header(header_at, places.units, model)?,
            None => top.without_header(model)?,
        };
        heading.width = heading.width.min(heading.extent + WIDEST_MARGIN);
        Ok(heading)
    }

    /// No names yet, and the shape of the model.
    fn new(first_row: usize, titles: &[Row], model: Model) -> Self {
        Self {
            first_row,
            names: None,
            has_row_names: false,
            width: model.row.cells.len(),
            extent: model.row.extent,
            model_line: model.row.line.number,
            possible_header: None,
            garbled_names: None,
            notes: skipped_note(titles, "a title", "titles").into_iter().collect(),
        }
    }

    fn set_names(&mut self, mut names: Vec<String>, line: &Line, options: TextOptions) {
        names.resize(self.width, String::new());
        self.names = Some(names);

        if line.is_garbled {
            let problem = format!("the names on line {} hold {}", line.number, options.undecoded_bytes());
            self.note(problem.clone());
            self.garbled_names = Some(problem);
        }
    }

    fn note(&mut self, note: String) {
        self.notes.push(note);
    }
}

impl<'a> Top<'a> {
    /// Everything above the header is a title.
    fn with_header(self, header_at: usize, units: usize, model: Model) -> Result<Heading, Fault> {
        let header = &self.rows[header_at];
        let is_declared = self.options.header == Some(true);

        let mut names = header.names();
        if omits_row_names(header, model) || (is_declared && could_omit_row_names(header, self.below(model))) {
            names.insert(0, String::new());
        } else {
            self.check_name_count(header, model)?;
        }

        let first_row = self.place_of(&self.rows[header_at + units]) + 1;
        let mut heading = Heading::new(first_row, &self.rows[..header_at], model);
        heading.width = heading.width.max(header.extent);
        heading.extent = heading.extent.max(header.extent);
        if ends_in_optional_name(header) {
            heading.extent -= 1;
        }
        heading.set_names(names, header.line, self.options);

        if header.numbers > 0 && !is_declared {
            let (line, flag) = (header.line.number, self.options.header_flag(false));
            let doubt = if header.texts == 0 {
                format!("; if they are a sample, give {flag}")
            } else {
                String::new()
            };
            heading.note(format!(
                "took the numbers on line {line} as the names of the columns{doubt}"
            ));
        }
        let unit_rows = &self.rows[header_at + 1..][..units];
        heading.notes.extend(skipped_note(unit_rows, "units", "units"));
        Ok(heading)
    }

    /// Only words are a title here: anything else may be a damaged row, and is reported as one.
    fn without_header(self, model: Model) -> Result<Heading, Fault> {
        let is_title = |row: &&Row| row.is_words() && !(row.lacks_value() && row.extent == model.row.extent);
        let (titles, rows) = self.rows.split_at(self.rows.iter().take_while(is_title).count());
        let mut heading = Heading::new(self.start_of_rows(titles, &rows[0]), titles, model);

        let comment = self.header_in_comments(&rows[0], model.row);
        if let Some(comment) = comment.filter(|_| self.options.header != Some(false)) {
            heading.set_names(comment.names(), comment.line, self.options);
            let line = comment.line.number;
            heading.note(format!("took the comment on line {line} as the names of the columns"));
            return Ok(heading);
        }

        heading.has_row_names = starts_with_quoted_names(rows);
        if self.options.header.is_none() {
            self.question_first_row(&mut heading, rows)?;
        }
        Ok(heading)
    }

    /// Numbers may be names too, such as wavelengths, and only the user knows.
    fn question_first_row(self, heading: &mut Heading, rows: &[Row]) -> Result<(), Fault> {
        let line = rows[0].line;
        let as_header = self.options.header_on_flags(line.number);

        match suspicion(&rows[0], &rows[1..]) {
            Some(Suspicion::Words) => heading.possible_header = Some(line.number),
            Some(Suspicion::Regular) => heading.note(format!(
                "took line {} as a sample; if it names the columns, give {as_header}",
                line.number
            )),
            Some(Suspicion::Outlying) => {
                return Err(line.fault(format!(
                    "has numbers in order, and unlike those below; if they name the columns give {as_header}, \
                     and if they are a sample {}",
                    self.options.header_flag(false)
                )));
            }
            None => {}
        }
        Ok(())
    }

    fn place_of(self, row: &Row) -> usize {
        self.preview.partition_point(|line| line.number < row.line.number)
    }

    /// The model and the rows under it.
    fn below(self, model: Model) -> &'a [Row<'a>] {
        &self.rows[self.rows.partition_point(|row| row.line.number < model.row.line.number)..]
    }

    /// The lines between the titles and the first row may be rows that are empty or start with a failed cell. Among
    /// comments, though, `####` is a rule.
    fn start_of_rows(self, titles: &[Row], first_row: &Row) -> usize {
        let after_titles = titles.last().map_or(0, |title| self.place_of(title) + 1);
        let between = &self.preview[after_titles..self.place_of(first_row)];

        if !between.iter().any(Line::is_remark) {
            return after_titles;
        }
        let last = between
            .iter()
            .rposition(|line| line.is_remark() || is_too_narrow(line.text.trim()));
        after_titles + last.map_or(0, |last| last + 1)
    }

    /// A header was promised, the first row looks like any sample, and a comment above it has the right cells.
    fn declares_comment_as_header(self) -> bool {
        let [first, below @ ..] = self.rows else { return false };
        let is_sample = || first.numbers > 0 && suspicion(first, below).is_none();

        self.options.header == Some(true) && is_sample() && self.header_in_comments(first, first).is_some()
    }

    /// `numpy.savetxt` writes its header as a comment, with whatever delimiter was typed.
    fn header_in_comments(self, first_row: &Row, model: &Row) -> Option<Row<'a>> {
        let holds_names = |row: &Row| row.is_words() || row.has_cell("y") || self.options.header == Some(true);
        let as_header = |line| {
            let delimiters = std::iter::once(self.delimiter).chain(Delimiter::ALL);
            let mut ways_to_cut = delimiters.map(|delimiter| Row::new(line, delimiter));
            ways_to_cut.find(|row| holds_names(row) && row.extent == model.extent)
        };

        // Names are shorter than a remark that happens to have as many words.
        let comments = self.preview[..self.place_of(first_row)]
            .iter()
            .filter(|line| line.is_comment());
        comments.filter_map(as_header).min_by_key(|row| row.line.text.len())
    }

    fn check_name_count(self, header: &Row, model: Model) -> Result<(), Fault> {
        let covers_every_value = header.cells.len() >= model.row.extent;
        let has_cell_for_every_name =
            header.extent - usize::from(ends_in_optional_name(header)) <= model.row.cells.len();
        if covers_every_value && has_cell_for_every_name {
            return Ok(());
        }

        let remedy = if could_omit_row_names(header, self.below(model)) {
            let flags = self.options.header_on_flags(header.line.number);
            format!("name every column, or if the first holds row names, as R writes them, give {flags}")
        } else if self.delimiter == Delimiter::COMMA && header.extent < model.row.extent {
            "name every column, and if the numbers have decimal commas write them with points".into()
        } else {
            "give every column one name and every row one value for it".into()
        };
        Err(header.line.fault(format!(
            "has {} names, but line {} has {} cells; {remedy}",
            header.extent, model.row.line.number, model.row.extent
        )))
    }

    /// The first row may be a header, so the second shows best what the cells hold in place of numbers.
    fn no_numbers(self) -> Fault {
        let Some(row) = self.rows.get(1) else {
            return NO_NUMBERS.of_file();
        };

        Fault::Cell {
            line: row.line.number,
            column: "column 1".into(),
            problem: complaint(row.cells.first().map_or("", |cell| cell.text), self.options),
        }
    }
}

/// The lines that are neither comments nor only delimiters.
pub(super) fn cut_into_rows(preview: &[Line], delimiter: Delimiter) -> Result<Vec<Row<'_>>, Fault> {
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

fn ends_in_optional_name(header: &Row) -> bool {
    let is_optional = |last: &Cell| OPTIONAL_NAMES.iter().any(|name| name.eq_ignore_ascii_case(last.text));
    header.extent > 1 && is_optional(&header.cells[header.extent - 1])
}

fn skipped_note(rows: &[Row], one: &str, several: &str) -> Option<String> {
    match rows {
        [] => None,
        [only] => Some(format!("skipped line {} as {one}", only.line.number)),
        [first, .., last] => Some(format!(
            "skipped lines {} to {} as {several}",
            first.line.number, last.line.number
        )),
    }
}
