//! Choosing the delimiter.

use super::lines::Line;
use super::row::{BLANKS, NO_DELIMITER, Splitter};

/// In order of preference: a comma can be part of a number, and a space can be padding.
pub(super) const DELIMITERS: [u8; 6] = [b'\t', b';', b'|', b',', BLANKS, NO_DELIMITER];
/// A less preferred delimiter must score this many times higher, so that a title cannot tip the choice.
const WINNING_FACTOR: f64 = 1.5;
/// The bytes of a line that are scored. More would only take time.
const SCORED_BYTES: usize = 10_000;

/// Removes Excel's `sep=;` line from the top, if it is there, and returns what it says.
pub(super) fn take_declared(preview: &mut Vec<Line>) -> Option<u8> {
    let first = preview.iter().position(Line::has_content)?;
    let text = preview[first].text.trim_start_matches('"').to_ascii_lowercase();
    let is_mark = |mark: &u8| mark.is_ascii() && !mark.is_ascii_alphanumeric() && *mark != b'"';
    let mark = text.strip_prefix("sep=")?.bytes().next().filter(is_mark)?;
    preview.remove(first);
    Some(mark)
}

/// The delimiter that best cuts these lines into numbers.
pub(super) fn guess(preview: &[Line]) -> u8 {
    let scores = DELIMITERS.map(|delimiter| (delimiter, score(preview, delimiter)));
    let keep_better = |best: (_, f64), next: (_, f64)| if next.1 > WINNING_FACTOR * best.1 { next } else { best };
    scores.into_iter().fold((b',', 0.0), keep_better).0
}

/// Adds up the share of numbers in each line that has the delimiter. Squaring favours lines that are all numbers.
fn score(preview: &[Line], delimiter: u8) -> f64 {
    let start_of = |text: &str| text[..text.floor_char_boundary(SCORED_BYTES)].into();
    let mut splitter = Splitter::new(delimiter);

    let lines = preview.iter().filter(|line| line.has_content());
    let rows = lines.flat_map(|line| splitter.split(line.number, start_of(&line.text)).map(std::mem::take));
    rows.filter(|row| row.extent > 0 && (row.len() > 1 || delimiter == NO_DELIMITER))
        .map(|row| (row.numbers() as f64 / row.filled_cells().count() as f64).powi(2))
        .sum()
}
