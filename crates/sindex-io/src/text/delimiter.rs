//! Choosing the delimiter.

use super::cells::Delimiter;
use super::lines::Line;
use super::number::Content;

/// A less preferred delimiter must score this many times higher, so that a title or a name with a number in it
/// cannot tip the choice.
const WINNING_FACTOR: f64 = 1.5;
/// The cells of a line that are scored. More would only take time.
const MOST_SCORED_CELLS: usize = 1000;

/// Removes Excel's `sep=;` line from the top, if it is there, and returns what it says.
pub(super) fn take_declared(preview: &mut Vec<Line>) -> Option<Delimiter> {
    let (key, value) = preview.first()?.text.trim_start_matches('"').split_once('=')?;
    let mark = value.chars().next()?;
    if !key.eq_ignore_ascii_case("sep") || mark.is_alphanumeric() || mark == '"' {
        return None;
    }

    preview.remove(0);
    match mark {
        ' ' => Some(Delimiter::Blanks),
        mark => Some(Delimiter::Mark(mark)),
    }
}

/// The delimiter that best cuts these lines into numbers.
pub(super) fn guess(preview: &[Line]) -> Delimiter {
    let mut best = Delimiter::COMMA;
    let mut best_score = 0.0;

    for delimiter in Delimiter::ALL {
        let lines = preview.iter().filter(|line| !line.is_comment());
        // Squaring favours lines that are all numbers over lines that are half numbers.
        let score: f64 = lines.map(|line| share_of_numbers(line, delimiter).powi(2)).sum();
        if score > WINNING_FACTOR * best_score {
            best = delimiter;
            best_score = score;
        }
    }
    best
}

/// Among the cells that are not empty. It is 0 for a delimiter that is not in the line.
fn share_of_numbers(line: &Line, delimiter: Delimiter) -> f64 {
    let mut cells = 0;
    let mut filled = 0;
    let mut numbers = 0;
    for cell in delimiter.split(&line.text).take(MOST_SCORED_CELLS) {
        cells += 1;
        filled += u32::from(!cell.is_empty());
        numbers += u32::from(cell.content() == Content::Number);
    }

    if cells == 1 && delimiter != Delimiter::Absent {
        return 0.0;
    }
    f64::from(numbers) / f64::from(filled.max(1))
}
