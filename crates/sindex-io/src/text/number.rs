//! One number, as people and programs spell it.

use super::failed::{is_error, is_too_narrow};

/// How spreadsheets, R, pandas and people write that there is no value.
const MISSING: [&str; 13] = [
    "", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "null", "none", "missing", "-", "?", ".",
];
/// The hyphen, and the typographer's minus.
const MINUS_SIGNS: [char; 2] = ['-', '−'];
/// Apostrophes and spaces, plain and typographic, separate thousands under either decimal mark.
const NEUTRAL_SEPARATORS: [char; 5] = ['\'', '’', ' ', '\u{a0}', '\u{202f}'];
/// Fortran writes `D` for the exponent of a double.
const EXPONENT_MARKS: [char; 4] = ['e', 'E', 'd', 'D'];
/// The digits between two thousands separators.
const GROUP_DIGITS: usize = 3;

/// What a cell holds, in any notation.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Content {
    Number,
    /// Nothing, a word for nothing, or a spreadsheet's error.
    Missing,
    Text,
}

impl Content {
    pub(super) fn of(text: &str) -> Self {
        if is_word_for_nothing(text) || is_error(text) || is_too_narrow(text) {
            return Self::Missing;
        }

        let reads_with = |mark| Reading::of(text, mark).is_some();
        if text.parse::<f64>().is_ok() || reads_with(DecimalMark::Point) || reads_with(DecimalMark::Comma) {
            return Self::Number;
        }
        Self::Text
    }
}

pub(super) fn is_word_for_nothing(text: &str) -> bool {
    MISSING.iter().any(|word| word.eq_ignore_ascii_case(text))
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum DecimalMark {
    Point,
    Comma,
}

impl DecimalMark {
    fn symbol(self) -> char {
        match self {
            Self::Point => '.',
            Self::Comma => ',',
        }
    }

    /// The other mark, which may separate thousands.
    fn other_symbol(self) -> char {
        match self {
            Self::Point => ',',
            Self::Comma => '.',
        }
    }

    fn is_separator(self, letter: char) -> bool {
        letter == self.other_symbol() || NEUTRAL_SEPARATORS.contains(&letter)
    }
}

/// A cell's value under one decimal mark.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub(super) value: f64,
    /// Whether the other mark separates thousands.
    pub(super) is_grouped: bool,
}

impl Reading {
    pub(super) fn of(text: &str, mark: DecimalMark) -> Option<Self> {
        if let Some(value) = truth_value(text) {
            let is_grouped = false;
            return Some(Self { value, is_grouped });
        }

        let (sign, unsigned) = split_sign(text);
        if !unsigned.starts_with(|first: char| first.is_ascii_digit() || first == mark.symbol()) {
            return None;
        }

        // The tail is the fraction and the exponent.
        let tail_start = unsigned.find(|letter| letter == mark.symbol() || EXPONENT_MARKS.contains(&letter));
        let tail_start = tail_start.unwrap_or(unsigned.len());
        let (whole, tail) = unsigned.split_at(tail_start);
        if tail.contains(mark.other_symbol()) || !is_well_grouped(whole, tail, mark) {
            return None;
        }

        let digits = whole.chars().filter(|&letter| !mark.is_separator(letter));
        let plain: String = digits.chain(tail.chars().map(plain_letter)).collect();
        Some(Self {
            value: sign * plain.parse::<f64>().ok()?,
            is_grouped: whole.contains(mark.other_symbol()),
        })
    }
}

/// A cell's value under each decimal mark.
#[derive(Clone, Copy)]
pub(super) struct Readings {
    pub(super) with_point: Option<Reading>,
    pub(super) with_comma: Option<Reading>,
}

impl Readings {
    pub(super) fn of(text: &str) -> Self {
        Self {
            with_point: Reading::of(text, DecimalMark::Point),
            with_comma: Reading::of(text, DecimalMark::Comma),
        }
    }
}

fn truth_value(text: &str) -> Option<f64> {
    if text.eq_ignore_ascii_case("true") {
        return Some(1.0);
    }
    text.eq_ignore_ascii_case("false").then_some(0.0)
}

fn split_sign(text: &str) -> (f64, &str) {
    match text.strip_prefix(MINUS_SIGNS) {
        Some(unsigned) => (-1.0, unsigned),
        None => (1.0, text.strip_prefix('+').unwrap_or(text)),
    }
}

/// Whether any separators in the whole part stand where those of thousands would.
fn is_well_grouped(whole: &str, tail: &str, mark: DecimalMark) -> bool {
    let is_separator = |letter| mark.is_separator(letter);
    let Some((leading, groups)) = whole.split_once(is_separator) else {
        return true;
    };

    // Nobody groups the thousands of `0,123` or `1,234e5`.
    let is_plausible = !leading.starts_with('0') && !tail.starts_with(EXPONENT_MARKS);
    let are_groups_full = groups.split(is_separator).all(|group| group.len() == GROUP_DIGITS);
    is_plausible && leading.len() <= GROUP_DIGITS && are_groups_full
}

/// A letter of a fraction or an exponent as Rust spells it.
fn plain_letter(letter: char) -> char {
    match letter {
        ',' => '.',
        '−' => '-',
        'D' | 'd' => 'e',
        _ => letter,
    }
}
