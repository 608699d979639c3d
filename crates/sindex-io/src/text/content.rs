//! What a cell holds: a number, a word, or a sign that its value is missing.

use super::notation::{parse, parse_with_either_mark};
use super::options::TextOptions;
use crate::error::excerpt;

/// How spreadsheets, R, pandas and people write that there is no value.
const NOTHING: [&str; 12] = [
    "", "na", "n/a", "<na>", "nan", "-nan", "null", "none", "missing", "-", "?", ".",
];
/// The errors that do not end in `!` or `?`, or are not always in capitals. Most are `#N/A` in another language.
const IRREGULAR_ERRORS: &str = "#N/A #N/B #N/D #NV #I/T #YOK #Н/Д #Δ/Υ #HIÁNYZIK #NEDOSTUPNÝ #NENÍ_K_DISPOZICI \
                                #GETTING_DATA #DIV/0 #ERROR #FEHLER #DIV/0! #NAME? #NUM! #VALUE!";
/// LibreOffice writes a number after one of these, as in `Err:502`.
const NUMBERED_ERRORS: [&str; 4] = ["Err:", "Fehler:", "Errore:", "Fout:"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Content {
    Number,
    /// Nothing, a word for nothing, or a spreadsheet's mark for a failed cell.
    Missing,
    Word,
}

impl Content {
    pub(super) fn of(cell: &str) -> Self {
        match parse_with_either_mark(cell) {
            Some(value) if !value.is_nan() => Self::Number,
            _ if NOTHING.iter().any(|word| word.eq_ignore_ascii_case(cell)) => Self::Missing,
            _ if is_error(cell) || is_too_narrow(cell) => Self::Missing,
            _ => Self::Word,
        }
    }
}

/// Whether a cell is surely a spreadsheet's error, such as `#N/D`, `#DIV/0!`, `#¿NOMBRE?` or `Err:502`.
pub(super) fn is_error(cell: &str) -> bool {
    if !cell.starts_with('#') {
        let mut codes = NUMBERED_ERRORS.iter().filter_map(|error| cell.strip_prefix(error));
        return codes.any(|code| code.parse::<u16>().is_ok());
    }
    let capitals = cell.to_uppercase();
    (may_be_error(cell) && cell.ends_with(['!', '?'])) || IRREGULAR_ERRORS.split(' ').any(|error| error == capitals)
}

/// Whether a cell is `####`, or `#` and a word in capitals of any script, as an error is in every language.
pub(super) fn may_be_error(cell: &str) -> bool {
    let word = cell.strip_prefix('#').unwrap_or_default();
    let is_word = word.starts_with(|first: char| first.is_ascii_alphabetic() || !first.is_ascii());
    is_too_narrow(cell) || (is_word && !word.contains(|letter: char| letter.is_lowercase() || letter == ' '))
}

/// A number that does not fit its cell is shown as `####`, and may be saved so.
fn is_too_narrow(cell: &str) -> bool {
    cell.len() > 1 && cell.bytes().all(|byte| byte == b'#')
}

/// Whether it is the one word for a missing value that is also a usual level.
pub(super) fn is_none(cell: &str) -> bool {
    cell.eq_ignore_ascii_case("none")
}

pub(super) fn is_complex(cell: &str) -> bool {
    let number = cell
        .trim_matches(['(', ')'])
        .strip_suffix(['i', 'j'])
        .unwrap_or_default();
    number.ends_with(char::is_numeric)
        && number
            .chars()
            .all(|letter| letter.is_numeric() || "+-.eE ()ij".contains(letter))
}

/// Why a cell was not read, and what to do about it. Completes “line 3, column 2 …”.
pub(super) fn complaint(cell: &str, options: TextOptions) -> String {
    const FILL_IN: &str = "remove that row or fill the value in";
    const SAVE_PLAINLY: &str = "write the numbers with decimal points, no thousands separators and commas between";

    let problem = match Content::of(cell) {
        Content::Missing if cell.is_empty() => return format!("is empty; {FILL_IN}"),
        Content::Missing if is_error(cell) || is_too_narrow(cell) => format!("a spreadsheet's error; {FILL_IN}"),
        Content::Missing => format!("a missing value; {FILL_IN}"),
        Content::Number => match (parse(cell, '.'), parse(cell, ',')) {
            _ if cell.parse().is_ok_and(f64::is_infinite) => format!("which is not finite; {FILL_IN}"),
            (Some(one), Some(other)) => format!("which could be {one} or {other}; {SAVE_PLAINLY}"),
            _ => "whose decimal mark differs from that of other cells; use one mark throughout".into(),
        },
        Content::Word if cell.contains(char::REPLACEMENT_CHARACTER) => format!("with {}", options.undecoded_bytes()),
        Content::Word if is_complex(cell) => "which is complex; save complex data as .npy, .npz or MAT".into(),
        Content::Word => "which is not a number; correct it, or remove that row or column".into(),
    };
    format!("holds `{}`, {problem}", excerpt(cell))
}
