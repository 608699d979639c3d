//! A whole file's way of writing numbers, learnt from the cells that can be read in only one way.

use super::cells::Delimiter;
use super::lines::Line;
use super::number::{DecimalMark, Reading, Readings};

pub(super) struct Notation {
    /// Unknown until a cell shows it.
    mark: Option<DecimalMark>,
    /// Whether a cell such as `1.234,5` has shown that the other mark separates thousands.
    groups_thousands: bool,
    /// Semicolons suggest decimal commas, and then `1.234` may be a whole number.
    doubts_points: bool,
}

impl Notation {
    pub(super) fn of(first_rows: &[Line], delimiter: Delimiter) -> Self {
        let mut notation = Self {
            mark: None,
            groups_thousands: false,
            doubts_points: delimiter == Delimiter::SEMICOLON,
        };

        for line in first_rows.iter().filter(|line| !line.is_comment()) {
            for cell in delimiter.split(&line.text) {
                notation.learn(Readings::of(cell.text));
            }
        }
        notation
    }

    /// The first cell that shows a mark decides it.
    fn learn(&mut self, readings: Readings) {
        let (mark, reading) = match (readings.with_point, readings.with_comma) {
            (Some(reading), None) => (DecimalMark::Point, reading),
            (None, Some(reading)) => (DecimalMark::Comma, reading),
            _ => return,
        };

        let file_mark = *self.mark.get_or_insert(mark);
        if mark == file_mark && reading.is_grouped {
            self.groups_thousands = true;
        }
    }

    /// The finite number in a cell.
    pub(super) fn read(&mut self, text: &str) -> Option<f64> {
        let value = self.read_plain(text).or_else(|| self.read_and_learn(text))?;
        value.is_finite().then_some(value)
    }

    /// The quick way, for nearly every cell: those that have no separators and nothing to teach.
    fn read_plain(&self, text: &str) -> Option<f64> {
        match self.mark {
            Some(DecimalMark::Point) => text.parse().ok(),
            Some(DecimalMark::Comma) if !text.contains('.') => text.replace(',', ".").parse().ok(),
            _ => text.parse::<i32>().ok().map(f64::from),
        }
    }

    fn read_and_learn(&mut self, text: &str) -> Option<f64> {
        let readings = Readings::of(text);
        self.learn(readings);

        let reading = match self.mark {
            Some(DecimalMark::Point) => readings.with_point?,
            Some(DecimalMark::Comma) => readings.with_comma?,
            None => self.settle(readings)?,
        };
        (self.groups_thousands || !reading.is_grouped).then_some(reading.value)
    }

    /// Reads a cell that suits both marks, in a file that has not yet shown its own.
    fn settle(&mut self, readings: Readings) -> Option<Reading> {
        let with_point = readings.with_point?;
        if with_point.value == readings.with_comma?.value {
            return Some(with_point);
        }

        // `1.234` is taken at its face unless there is a reason to doubt it. `1,234` never is.
        if with_point.is_grouped || self.doubts_points {
            return None;
        }
        self.mark = Some(DecimalMark::Point);
        Some(with_point)
    }
}
