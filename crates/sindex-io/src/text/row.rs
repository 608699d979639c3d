//! A line as cells. `csv` splits and unquotes it, once the padding that `csv` does not know is gone.

use std::io::{self, Cursor, SeekFrom};

use csv::{Position, ReaderBuilder, StringRecord};

use super::content::{Content, may_be_error};
use super::lines::{LONGEST_LINE, Line, Lines};
use crate::error::Fault;

/// A wider table is surely one whose line breaks were lost.
const MOST_COLUMNS: usize = 1_000_000;
/// A quoted cell may hold line breaks, but a quote left open this long is a mistake.
const MOST_JOINED_LINES: usize = 100;

/// As a delimiter, any run of spaces and tabs.
pub(super) const BLANKS: u8 = b' ';
/// The delimiter of a single column, since no line holds it.
pub(crate) const NO_DELIMITER: u8 = 0;

#[derive(Default)]
pub(super) struct Row {
    pub(super) line: Line,
    record: StringRecord,
    /// The number of cells up to the last that is not empty.
    pub(super) extent: usize,
}

impl Row {
    pub(super) fn len(&self) -> usize {
        self.record.len()
    }

    /// Without its quotes and the spaces around it. Past the end of the row it is empty.
    pub(super) fn cell(&self, at: usize) -> &str {
        self.record.get(at).map_or("", str::trim)
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = &str> {
        self.record.iter().map(str::trim)
    }

    pub(super) fn filled_cells(&self) -> impl Iterator<Item = &str> {
        self.cells().filter(|cell| !cell.is_empty())
    }

    pub(super) fn numerals(&self) -> impl Iterator<Item = &str> {
        self.cells().filter(|cell| Content::of(cell) == Content::Number)
    }

    pub(super) fn numbers(&self) -> usize {
        self.numerals().count()
    }

    pub(super) fn words(&self) -> usize {
        self.cells().filter(|cell| Content::of(cell) == Content::Word).count()
    }

    /// Whether it has a word and no number.
    pub(super) fn is_words(&self) -> bool {
        self.numerals().next().is_none() && self.words() > 0
    }

    pub(super) fn starts_with_word(&self) -> bool {
        Content::of(self.cell(0)) == Content::Word
    }

    /// Whether it has more than half as many numbers as `sample`.
    pub(super) fn is_full(&self, sample: &Row) -> bool {
        2 * self.numbers() > sample.numbers()
    }

    /// The words that stand where `sample` has numbers.
    pub(super) fn words_above_numbers(&self, sample: &Row) -> impl Iterator<Item = &str> {
        let pairs = self.cells().zip(sample.cells());
        pairs
            .filter(|(above, under)| Content::of(above) == Content::Word && Content::of(under) == Content::Number)
            .map(|(above, _)| above)
    }

    /// Whether it is neither empty nor a comment.
    pub(super) fn is_filled(&self) -> bool {
        self.extent > 0 && self.line.has_content()
    }

    pub(super) fn fault(&self, problem: impl ToString) -> Fault {
        Fault::on_line(self.line.number, problem)
    }
}

pub(super) struct Splitter {
    delimiter: u8,
    /// It is given one line at a time.
    csv: csv::Reader<Cursor<String>>,
    /// It is filled anew for each line, unless a caller takes it.
    row: Row,
}

impl Splitter {
    pub(super) fn new(delimiter: u8) -> Self {
        let (mut rules, row) = (ReaderBuilder::new(), Row::default());
        let csv = rules.delimiter(delimiter).flexible(true).from_reader(Cursor::default());
        Self { delimiter, csv, row }
    }

    /// The next line, joined by spaces with those that a quoted cell runs into.
    pub(super) fn next_row(&mut self, lines: &mut impl Lines) -> Result<Option<&mut Row>, Fault> {
        let Some(first) = lines.next() else { return Ok(None) };
        let mut row = first.and_then(|line| self.split(line.number, line.text))?;
        let mut lines = lines.take(MOST_JOINED_LINES);

        // A cell whose quote is open takes in the line's ending.
        while row.record.as_slice().ends_with('\n') && row.line.has_content() {
            let Some(more) = lines.next().filter(|_| row.line.text.len() <= LONGEST_LINE) else {
                return Err(row.fault("opens a quote that is not closed; close or remove it"));
            };
            let (number, joined) = (row.line.number, format!("{} {}", row.line.text, more?.text));
            row = self.split(number, joined)?;
        }
        Ok(Some(&mut self.row))
    }

    /// A comment loses its `#`, unless that may belong to a failed cell.
    pub(super) fn split(&mut self, number: usize, text: String) -> Result<&mut Row, Fault> {
        let (row, input) = (&mut self.row, self.csv.get_mut().get_mut());
        row.line = Line { number, text };
        let comment = row.line.comment().filter(|_| !may_be_error(row.line.first_word()));
        write_unpadded(comment.unwrap_or(&row.line.text), self.delimiter, input);
        if input.len() >= MOST_COLUMNS && input.bytes().filter(|&byte| byte == self.delimiter).count() >= MOST_COLUMNS {
            return Err(row.fault("has more than 1,000,000 cells; save the data as .npy"));
        }

        let rewound = self.csv.seek_raw(SeekFrom::Start(0), Position::new());
        let read = rewound.and_then(|()| self.csv.read_record(&mut row.record));
        read.map_err(io::Error::from)?;
        row.extent = (1..=row.len()).rfind(|n| !row.cell(n - 1).is_empty()).unwrap_or(0);
        Ok(row)
    }
}

/// To `csv`, each of several blanks would end a cell, and a quote after a space would be plain text.
fn write_unpadded(text: &str, delimiter: u8, out: &mut String) {
    out.clear();
    if delimiter == BLANKS {
        out.extend(text.split_ascii_whitespace().flat_map(|word| [word, " "]));
    } else {
        for (quotes_before, part) in text.split('"').enumerate() {
            let unpadded = part.trim_end_matches(' ');
            let is_padding = quotes_before % 2 == 0 && unpadded.bytes().last().is_none_or(|last| last == delimiter);
            out.extend([if is_padding { unpadded } else { part }, "\""]);
        }
    }
    out.pop();
    out.push('\n');
}
