//! Cutting a line into cells.

use super::number::Content;

/// A wider table is surely one whose line breaks were lost.
pub(super) const MOST_COLUMNS: usize = 1_000_000;

/// What stands between cells.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Delimiter {
    Mark(char),
    /// Any run of spaces and tabs.
    Blanks,
    /// The file has one column.
    Absent,
}

#[derive(Clone, Copy)]
pub(super) struct Cell<'a> {
    /// Without its quotes and the spaces around it.
    pub(super) text: &'a str,
    pub(super) is_quoted: bool,
}

impl Cell<'_> {
    pub(super) fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub(super) fn content(&self) -> Content {
        Content::of(self.text)
    }
}

/// The number of cells up to the last that is not empty.
pub(super) fn extent(cells: &[Cell]) -> usize {
    let last_filled = cells.iter().rposition(|cell| !cell.is_empty());
    last_filled.map_or(0, |last| last + 1)
}

impl Delimiter {
    pub(super) const COMMA: Self = Self::Mark(',');
    pub(super) const SEMICOLON: Self = Self::Mark(';');

    /// In order of preference: a comma can be part of a number, and a space can be padding.
    pub(super) const ALL: [Self; 6] = [
        Self::Mark('\t'),
        Self::SEMICOLON,
        Self::Mark('|'),
        Self::COMMA,
        Self::Blanks,
        Self::Absent,
    ];

    /// The cells, up to one more than the most that a line may have.
    pub(super) fn split(self, line: &str) -> impl Iterator<Item = Cell<'_>> {
        let mut rest = Some(if self == Self::Blanks { line.trim() } else { line });

        let cells = std::iter::from_fn(move || {
            let (cell, after) = self.first_cell(rest?);
            rest = after;
            Some(cell)
        });
        cells.take(MOST_COLUMNS + 1)
    }

    /// The cell that opens `text`, and what follows its delimiter if it has one.
    fn first_cell(self, text: &str) -> (Cell<'_>, Option<&str>) {
        let is_padding = |letter| letter == ' ' || (letter == '\t' && self == Self::Blanks);
        let text = text.trim_start_matches(is_padding);

        // A delimiter between quotes does not count.
        let quotation = quotation_length(text);
        let (end, rest) = match self.split_once(&text[quotation..]) {
            Some((unquoted, rest)) => (quotation + unquoted.len(), Some(rest)),
            None => (text.len(), None),
        };

        let whole = text[..end].trim();
        let is_quoted = quotation > 0 && quotation == whole.len();
        let text = if is_quoted {
            whole[1..quotation - 1].trim()
        } else {
            whole
        };
        (Cell { text, is_quoted }, rest)
    }

    fn split_once(self, text: &str) -> Option<(&str, &str)> {
        match self {
            Self::Mark(mark) => text.split_once(mark),
            Self::Blanks => text.split_once([' ', '\t']),
            Self::Absent => None,
        }
    }
}

/// The bytes of the quotation that opens `text`, with its quotes, or 0.
fn quotation_length(text: &str) -> usize {
    let mut rest = text;
    // A quote inside is doubled, which looks like one quotation after another.
    while let Some(inside) = rest.strip_prefix('"') {
        let Some((_, after)) = inside.split_once('"') else {
            return 0;
        };
        rest = after;
    }
    text.len() - rest.len()
}
