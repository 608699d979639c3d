//! Cutting a line into cells.

use super::lines::Line;
use super::number::{Content, content};

pub(super) const MOST_COLUMNS: usize = 1_000_000;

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

impl Delimiter {
    /// In order of preference: a comma can be part of a number, and a space can be padding.
    pub(super) const ALL: [Self; 6] = [
        Self::Mark('\t'),
        Self::Mark(';'),
        Self::Mark('|'),
        Self::Mark(','),
        Self::Blanks,
        Self::Absent,
    ];

    /// What Excel's `sep=;` line says.
    pub(super) fn declared(line: &str) -> Option<Self> {
        let (key, rest) = line.trim_start_matches('"').split_once('=')?;
        let mark = rest
            .chars()
            .next()
            .filter(|mark| !mark.is_alphanumeric() && *mark != '"')?;
        key.eq_ignore_ascii_case("sep")
            .then_some(if mark == ' ' { Self::Blanks } else { Self::Mark(mark) })
    }

    /// The one that best cuts these lines into numbers.
    pub(super) fn best_for(sample: &[Line]) -> Self {
        let mut best = (Self::Mark(','), 0.0);
        for delimiter in Self::ALL {
            let lines = sample.iter().filter(|line| line.comment().is_none());
            let score: f64 = lines.map(|line| delimiter.share_of_numbers(&line.text).powi(2)).sum();
            // A title or a name with a number in it must not tip the choice.
            if score > 1.5 * best.1 {
                best = (delimiter, score);
            }
        }
        best.0
    }

    fn share_of_numbers(self, line: &str) -> f64 {
        let (mut cells, mut filled, mut numbers) = (0, 0, 0);
        for cell in self.split(line).take(1000) {
            cells += 1;
            filled += u32::from(!cell.text.is_empty());
            numbers += u32::from(content(cell.text) == Content::Number);
        }
        if cells < 2 && self != Self::Absent {
            0.0
        } else {
            f64::from(numbers) / f64::from(filled.max(1))
        }
    }

    /// The cells, up to one more than the most that a line may have.
    pub(super) fn split(self, line: &str) -> impl Iterator<Item = Cell<'_>> {
        let mut rest = Some(if self == Self::Blanks { line.trim() } else { line });
        let cells = std::iter::from_fn(move || {
            let text = rest?.trim_start_matches(|letter| letter == ' ' || (letter == '\t' && self == Self::Blanks));
            let quoted = quoted_length(text);
            let end = match self {
                Self::Mark(mark) => text[quoted..].find(mark).map(|at| (quoted + at, mark.len_utf8())),
                Self::Blanks => text[quoted..].find([' ', '\t']).map(|at| (quoted + at, 1)),
                Self::Absent => None,
            };
            rest = end.map(|(at, length)| &text[at + length..]);
            let whole = end.map_or(text, |(at, _)| &text[..at]).trim();
            let is_quoted = quoted > 0 && quoted == whole.len();
            Some(Cell {
                text: if is_quoted { whole[1..quoted - 1].trim() } else { whole },
                is_quoted,
            })
        });
        cells.take(MOST_COLUMNS + 1)
    }
}

/// The length of the quotation that opens `text`, or 0. Inside it a quote is doubled.
fn quoted_length(text: &str) -> usize {
    let mut length = 0;
    while let Some(inside) = text[length..].strip_prefix('"') {
        let Some(close) = inside.find('"') else { return 0 };
        length += close + 2;
    }
    length
}
