//! Choosing the delimiter.

use super::lines::Line;
use super::row::{BLANKS, NO_DELIMITER, Row, Splitter};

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

/// The delimiter that cuts a header and most rows alike, or else the one that best cuts these lines into numbers.
pub(super) fn guess(preview: &[Line]) -> u8 {
    let cuts = DELIMITERS.map(|delimiter| Cut::new(preview, delimiter));
    let has_numbers = cuts.iter().any(|cut| cut.is_regular && cut.score > 0.0);
    let keep_better = |best: (_, f64), cut: &Cut| match cut.score > WINNING_FACTOR * best.1 {
        true => (cut.delimiter, cut.score),
        false => best,
    };

    let regular = cuts
        .iter()
        .find(|cut| cut.is_regular && (cut.score > 0.0 || !has_numbers) && cut.has_words);
    regular.map_or_else(|| cuts.iter().fold((b',', 0.0), keep_better).0, |cut| cut.delimiter)
}

/// How well one delimiter does.
struct Cut {
    delimiter: u8,
    /// The sum of the share of numbers in each line that has it. Squaring favours lines that are all numbers.
    score: f64,
    /// Whether it is a mark, and gives a row of words as many cells as it gives most lines.
    is_regular: bool,
    /// Whether most of those lines have words, which would weigh the score down.
    has_words: bool,
}

impl Cut {
    fn new(preview: &[Line], delimiter: u8) -> Self {
        let start_of = |text: &str| text[..text.floor_char_boundary(SCORED_BYTES)].into();
        let mut splitter = Splitter::new(delimiter);
        let lines = preview.iter().filter(|line| line.has_content());
        let rows: Vec<Row> = lines
            .flat_map(|line| splitter.split(line.number, start_of(&line.text)).map(std::mem::take))
            .collect();

        let cut = rows
            .iter()
            .filter(|row| row.extent > 0 && (row.len() > 1 || delimiter == NO_DELIMITER));
        let share = |row: &Row| row.numbers() as f64 / row.filled_cells().count() as f64;
        let usual = rows.get(rows.len() / 2).map_or(0, Row::len);
        let alike = || rows.iter().filter(|row| row.len() == usual);
        let has_header = alike().find(|row| row.extent > 1).is_some_and(Row::is_words);

        // Under a wrong mark, cells still hold the right one.
        let holds_other = |row: &Row| row.cells().any(|cell| cell.contains('\t'));
        Self {
            delimiter,
            score: cut.map(|row| share(row).powi(2)).sum(),
            is_regular: delimiter != BLANKS
                && has_header
                && 2 * alike().count() > rows.len().max(2)
                && !alike().any(holds_other),
            has_words: 2 * alike().filter(|row| row.words() > 0).count() > alike().count() + 1,
        }
    }
}
