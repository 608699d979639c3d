//! Numbers as people and programs spell them.

use super::cells::Delimiter;
use super::lines::Line;
use crate::error::excerpt;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Content {
    Number,
    Missing,
    Text,
}

const MISSING: [&str; 13] = [
    "", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "null", "none", "missing", "-", "?", ".",
];

/// What a cell holds, in any notation.
pub(super) fn content(text: &str) -> Content {
    if MISSING.iter().any(|word| word.eq_ignore_ascii_case(text)) {
        Content::Missing
    } else if text.parse::<f64>().is_ok() || ['.', ','].iter().any(|&mark| Reading::of(text, mark).is_some()) {
        Content::Number
    } else {
        Content::Text
    }
}

/// A cell's value under one decimal mark.
#[derive(Clone, Copy)]
struct Reading {
    value: f64,
    /// Whether the other mark separates thousands.
    is_grouped: bool,
}

impl Reading {
    fn of(text: &str, mark: char) -> Option<Self> {
        let plain = |value| {
            Some(Self {
                value,
                is_grouped: false,
            })
        };
        if let Some(value) = ["false", "true"]
            .iter()
            .position(|word| word.eq_ignore_ascii_case(text))
        {
            return plain(value as f64);
        }
        let other = if mark == '.' { ',' } else { '.' };
        let unsigned = text.strip_prefix(['-', '−', '+']).unwrap_or(text);
        let sign = if text.starts_with(['-', '−']) { -1.0 } else { 1.0 };
        let (whole, tail) = unsigned.split_at(unsigned.find([mark, 'e', 'E']).unwrap_or(unsigned.len()));
        if tail.contains(other) || !unsigned.starts_with(|first: char| first.is_ascii_digit() || first == mark) {
            return None;
        }
        let separators = [other, '\'', '’', ' ', '\u{a0}', '\u{202f}'];
        if let Some((first, groups)) = whole.split_once(separators) {
            let is_regular = groups.split(separators).all(|group| group.len() == 3);
            if !is_regular || first.len() > 3 || first.starts_with('0') || tail.starts_with(['e', 'E']) {
                return None;
            }
        }
        let tail = tail.chars().map(|letter| match letter {
            ',' => '.',
            '−' => '-',
            // Fortran's exponent.
            'D' | 'd' => 'e',
            _ => letter,
        });
        let spelled: String = whole
            .chars()
            .filter(|letter| !separators.contains(letter))
            .chain(tail)
            .collect();
        Some(Self {
            value: sign * spelled.parse::<f64>().ok()?,
            is_grouped: whole.contains(other),
        })
    }
}

/// A file's way of writing numbers, learnt from the cells that can be read in only one way.
pub(super) struct Notation {
    mark: Option<char>,
    groups_thousands: bool,
    /// Semicolons suggest decimal commas, and then 1.234 may be a whole number.
    doubts_points: bool,
}

impl Notation {
    pub(super) fn of(rows: &[Line], delimiter: Delimiter) -> Self {
        let mut notation = Self {
            mark: None,
            groups_thousands: false,
            doubts_points: delimiter == Delimiter::Mark(';'),
        };
        for line in rows.iter().filter(|line| line.comment().is_none()) {
            for cell in delimiter.split(&line.text) {
                notation.learn(Reading::of(cell.text, '.'), Reading::of(cell.text, ','));
            }
        }
        notation
    }

    fn learn(&mut self, with_point: Option<Reading>, with_comma: Option<Reading>) {
        let (mark, reading) = match (with_point, with_comma) {
            (Some(reading), None) => ('.', reading),
            (None, Some(reading)) => (',', reading),
            _ => return,
        };
        self.groups_thousands |= *self.mark.get_or_insert(mark) == mark && reading.is_grouped;
    }

    /// The finite number in a cell.
    pub(super) fn read(&mut self, text: &str) -> Option<f64> {
        let quick = match self.mark {
            Some('.') => text.parse().ok(),
            Some(_) if !text.contains('.') => text.replace(',', ".").parse().ok(),
            _ => text.parse::<i32>().ok().map(f64::from),
        };
        quick
            .or_else(|| self.read_slowly(text))
            .filter(|value| value.is_finite())
    }

    fn read_slowly(&mut self, text: &str) -> Option<f64> {
        let (with_point, with_comma) = (Reading::of(text, '.'), Reading::of(text, ','));
        self.learn(with_point, with_comma);
        let reading = match (self.mark, with_point, with_comma) {
            (Some('.'), reading, _) | (Some(_), _, reading) => reading?,
            (None, Some(point), Some(comma)) if point.value == comma.value => point,
            (None, Some(point), _) if !point.is_grouped && !self.doubts_points => {
                self.mark = Some('.');
                point
            }
            _ => return None,
        };
        (self.groups_thousands || !reading.is_grouped).then_some(reading.value)
    }
}

/// Why a cell was not read, and what to do about it.
pub(super) fn complaint(text: &str) -> String {
    const FILL_IN: &str = "remove that row or fill the value in";
    let problem = match (content(text), Reading::of(text, '.'), Reading::of(text, ',')) {
        _ if text.is_empty() => return format!("is empty; {FILL_IN}"),
        (Content::Missing, ..) => format!("a missing value; {FILL_IN}"),
        _ if text.parse::<f64>().is_ok_and(|value| !value.is_finite()) => format!("which is not finite; {FILL_IN}"),
        (_, Some(point), Some(comma)) => format!(
            "which could be {} or {}; write the numbers with decimal points, no thousands separators and commas between",
            point.value, comma.value
        ),
        (Content::Number, ..) => "whose decimal mark differs from that of other cells; use one mark throughout".into(),
        _ if text
            .trim_end_matches(')')
            .strip_suffix(['i', 'j'])
            .is_some_and(ends_in_digit) =>
        {
            "which is complex; only real data is supported, so if the imaginary part is zero save the real part".into()
        }
        _ => "which is not a number; correct it, or remove that row or column".into(),
    };
    format!("holds `{}`, {problem}", excerpt(text))
}

fn ends_in_digit(text: &str) -> bool {
    text.ends_with(|last: char| last.is_ascii_digit())
}
