//! Whether a line that would be skipped has the shape of a row.

use super::cells::{Cell, Delimiter, extent};
use super::failed::is_too_narrow;
use super::number::Content;

/// The cells that a row has.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub(super) delimiter: Delimiter,
    /// The fewest that it may have.
    pub(super) extent: usize,
    /// The most that it may fill.
    pub(super) width: usize,
}

impl Shape {
    pub(super) fn fits(self, cells: &[Cell]) -> bool {
        cells.len() >= self.extent && extent(cells) <= self.width
    }

    /// Whether these cells have the shape of a row, and more numbers and missing values than words.
    pub(super) fn is_like_sample(self, cells: &[Cell]) -> bool {
        let count = |content| {
            cells
                .iter()
                .filter(|cell| !cell.is_empty() && cell.content() == content)
                .count()
        };
        let values = count(Content::Number) + count(Content::Missing);

        self.fits(cells) && values > 0 && values >= count(Content::Text)
    }

    /// Whether a line that starts with `####`, or with `#` and a word in capitals, is a row and no comment.
    pub(super) fn is_failed_row(self, cells: &[Cell]) -> bool {
        let [first, others @ ..] = cells else { return false };
        let holds = |content| others.iter().any(|cell| cell.content() == content);
        if !self.fits(cells) || (holds(Content::Text) && !holds(Content::Number)) {
            return false;
        }

        // With no delimiter to show, `#END` and `#SEED 5` are likelier comments.
        let is_unlike_word = first
            .text
            .contains(|letter: char| letter == '/' || letter == '_' || !letter.is_ascii());
        matches!(self.delimiter, Delimiter::Mark(_)) || is_too_narrow(first.text) || is_unlike_word
    }
}
