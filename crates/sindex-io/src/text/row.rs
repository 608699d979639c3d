//! A line of the preview, cut into cells and counted.

use super::cells::{Cell, Delimiter, extent};
use super::lines::Line;
use super::number::Content;

pub(super) struct Row<'a> {
    pub(super) line: &'a Line,
    pub(super) cells: Vec<Cell<'a>>,
    /// How many cells hold a number.
    pub(super) numbers: usize,
    /// How many cells hold text that is not a missing value.
    pub(super) texts: usize,
    /// The number of cells up to the last that is not empty.
    pub(super) extent: usize,
}

impl<'a> Row<'a> {
    /// A comment is cut without its `#`.
    pub(super) fn new(line: &'a Line, delimiter: Delimiter) -> Self {
        let text = line.comment().unwrap_or(&line.text);
        let cells: Vec<Cell> = delimiter.split(text).collect();
        let count = |content| cells.iter().filter(|cell| cell.content() == content).count();

        Self {
            line,
            numbers: count(Content::Number),
            texts: count(Content::Text),
            extent: extent(&cells),
            cells,
        }
    }

    /// The text of the cells that hold a number.
    pub(super) fn numerals(&self) -> impl Iterator<Item = &str> {
        let numbers = self.cells.iter().filter(|cell| cell.content() == Content::Number);
        numbers.map(|cell| cell.text)
    }

    pub(super) fn is_words(&self) -> bool {
        self.numbers == 0 && self.texts > 0
    }

    pub(super) fn starts_with_word(&self) -> bool {
        self.cells.first().is_some_and(|first| first.content() == Content::Text)
    }

    pub(super) fn has_cell(&self, text: &str) -> bool {
        self.cells.iter().any(|cell| cell.text.eq_ignore_ascii_case(text))
    }

    /// Whether a cell says that its value is missing, as `NA` does. A dash may be mere punctuation.
    pub(super) fn lacks_value(&self) -> bool {
        let mut words = self.cells.iter().filter(|cell| cell.text.len() > 1);
        words.any(|cell| cell.content() == Content::Missing)
    }

    pub(super) fn has_fraction(&self) -> bool {
        self.numerals().any(|text| text.parse::<i64>().is_err())
    }

    /// The words that stand where the `next` row has numbers.
    pub(super) fn words_above_numbers(&self, next: &Row) -> impl Iterator<Item = &str> {
        let pairs = self.cells.iter().zip(&next.cells);
        pairs
            .filter(|(above, under)| above.content() == Content::Text && under.content() == Content::Number)
            .map(|(above, _)| above.text)
    }

    pub(super) fn has_word_above_number(&self, next: Option<&Row>) -> bool {
        next.is_some_and(|next| self.words_above_numbers(next).next().is_some())
    }

    /// The cells as names, with doubled quotes undone.
    pub(super) fn names(&self) -> Vec<String> {
        self.cells.iter().map(|cell| cell.text.replace("\"\"", "\"")).collect()
    }
}
