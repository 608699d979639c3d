//! Dates and times in the usual spellings, as days since 1970-01-01.

use chrono::format::{Item, Parsed, StrftimeItems, parse_and_remainder};
use chrono::{Datelike, NaiveDate, Timelike};
use sindex_io::Cell;

use crate::columns::Columns;
use crate::date_order::DateOrder;
use crate::error::DataError;

/// Spellings with one meaning. Points between numbers always follow the day.
const PLAIN: &[&str] = &[
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d.%m.%Y",
    "%d.%m.%y",
    "%d %B %Y",
    "%d. %B %Y",
    "%d-%B-%Y",
    "%d-%B-%y",
    "%d/%B/%Y",
    "%d %B %y",
    "%B %d, %Y",
    "%B %d %Y",
    "%A, %B %d, %Y",
    "%A, %d %B %Y",
    "%Y-%B-%d",
];
/// These mean the first of their month.
const MONTHS: &[&str] = &["%Y-%m", "%Y/%m", "%m/%Y", "%B %Y", "%B-%Y"];
const DAY_FIRST: &[&str] = &["%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y", "%d-%m-%y"];
const MONTH_FIRST: &[&str] = &["%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y", "%m-%d-%y"];
const TIMES: &[&str] = &["%I:%M:%S%.f %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];
const ZONES: &[&str] = &["%#z", "UTC"];
/// `%Y` also reads two digits, which are `%y`'s.
const YEARS: std::ops::RangeInclusive<i32> = 1000..=9999;
const SECONDS_PER_DAY: f64 = 86_400.0;

/// Reads cells, under each order of day and month.
pub(super) struct Calendar {
    plain: Vec<Format>,
    months: Vec<Format>,
    by_order: [Vec<Format>; 2],
    times: Vec<Format>,
    zones: Vec<Format>,
}

type Format = Vec<Item<'static>>;

impl Calendar {
    pub(super) fn new() -> Self {
        let compiled = |formats: &[&'static str]| {
            formats
                .iter()
                .map(|format| StrftimeItems::new(format).collect())
                .collect()
        };
        Self {
            plain: compiled(PLAIN),
            months: compiled(MONTHS),
            by_order: [compiled(DAY_FIRST), compiled(MONTH_FIRST)],
            times: compiled(TIMES),
            zones: compiled(ZONES),
        }
    }

    /// The days of a cell with the day first, and with the month first.
    pub(super) fn read(&self, text: &str) -> [Option<f64>; 2] {
        if !text.contains(|letter: char| letter.is_ascii_digit()) {
            return [None; 2];
        }
        let by = |formats: &[Format]| formats.iter().find_map(|format| self.by_format(text, format));
        match by(&self.plain)
            .or_else(|| self.month(text))
            .or_else(|| self.time_of_day(text))
        {
            Some(days) => [Some(days); 2],
            None => self.by_order.each_ref().map(|formats| by(formats)),
        }
    }

    fn by_format(&self, text: &str, format: &Format) -> Option<f64> {
        let (parsed, rest) = parse(text, format)?;
        let time = match rest.strip_prefix(['T', ' ', ',']) {
            Some(time) => self.time_of_day(time.trim_start())?,
            None => rest.is_empty().then_some(0.0)?,
        };
        Some(days_of(parsed.to_naive_date().ok()?)? + time)
    }

    fn month(&self, text: &str) -> Option<f64> {
        let whole = |format| parse(text, format).filter(|(_, rest)| rest.is_empty());
        self.months.iter().filter_map(whole).find_map(|(mut parsed, _)| {
            parsed.set_day(1).ok()?;
            days_of(parsed.to_naive_date().ok()?)
        })
    }

    /// As a share of a day, in universal time if it names its zone.
    fn time_of_day(&self, text: &str) -> Option<f64> {
        let (parsed, rest) = self.times.iter().find_map(|format| parse(text, format))?;
        let time = parsed.to_naive_time().ok()?;
        let mut zones = self.zones.iter().filter_map(|format| parse(rest.trim_start(), format));
        let offset = match rest {
            "" => 0,
            _ => zones.find(|(_, rest)| rest.is_empty())?.0.offset().unwrap_or(0),
        };
        let seconds = f64::from(time.num_seconds_from_midnight()) + 1e-9 * f64::from(time.nanosecond());
        Some((seconds - f64::from(offset)) / SECONDS_PER_DAY)
    }
}

fn parse<'a>(text: &'a str, format: &Format) -> Option<(Parsed, &'a str)> {
    let mut parsed = Parsed::new();
    let rest = parse_and_remainder(&mut parsed, text, format.iter()).ok()?;
    Some((parsed, rest))
}

fn days_of(date: NaiveDate) -> Option<f64> {
    YEARS.contains(&date.year()).then(|| f64::from(date.to_epoch_days()))
}

/// The days of each cell of a column, and the order of day and month if any cell depends on one.
///
/// That order is the user's, or else the only one that all cells allow, or else the `usual` one.
pub(super) fn read(
    columns: Columns,
    column: usize,
    usual: Option<DateOrder>,
) -> Result<(Vec<f64>, Option<DateOrder>), DataError> {
    let (cells, calendar) = (columns.table.cells(column), Calendar::new());
    let fault = |row: usize, problem: &str| columns.fault_at(row, column, problem);
    let reading = |(row, cell): (usize, &Cell)| match cell {
        Cell::Missing | Cell::Nothing(_) => Ok([Some(f64::NAN); 2]),
        Cell::Word(text) | Cell::Malformed(text) if calendar.read(text) != [None; 2] => Ok(calendar.read(text)),
        _ => Err(fault(row, "which is no date, as the others are; correct it")),
    };
    let readings: Vec<[Option<f64>; 2]> = cells.iter().enumerate().map(reading).collect::<Result<_, _>>()?;

    let differ = |[one, other]: &[Option<f64>; 2]| one.map(f64::to_bits) != other.map(f64::to_bits);
    let Some(first) = readings.iter().position(differ) else {
        // Where day and month are equal, either order reads them.
        return Ok((readings.iter().map(|days| days[0].unwrap_or(f64::NAN)).collect(), None));
    };
    let allows = |order: DateOrder| readings.iter().all(|days| days[order as usize].is_some());
    let shown = match (allows(DateOrder::DayFirst), allows(DateOrder::MonthFirst)) {
        (true, true) => usual,
        (false, true) => Some(DateOrder::MonthFirst),
        (_, false) => Some(DateOrder::DayFirst),
    };
    let ask = "whose day and month could be swapped; give ⟦dates=day-first⟧ or ⟦dates=month-first⟧";
    let order = columns
        .source
        .options
        .dates
        .or(shown)
        .ok_or_else(|| fault(first, ask))?;

    let problem = format!("which is no date if they are {order}; write all dates one way");
    let days = |(row, days): (usize, &[Option<f64>; 2])| days[order as usize].ok_or_else(|| fault(row, &problem));
    Ok((
        readings.iter().enumerate().map(days).collect::<Result<_, _>>()?,
        Some(order),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_gives_the_days_of_its_date() {
        let calendar = Calendar::new();
        // 2024-03-01 is 54 years after 1970, 13 of them leap years, and 60 days into its own.
        let first = f64::from(54 * 365 + 13 + 60);
        for (text, later) in [
            ("2024-03-01", 0.0),
            ("2024/3/2", 1.0),
            ("03.03.2024", 2.0),
            ("4.3.24", 3.0),
            ("5 March 2024", 4.0),
            ("06-Mar-24", 5.0),
            ("Mar 7, 2024", 6.0),
            ("Friday, March 8, 2024", 7.0),
            ("2024-03", 0.0),
            ("March 2024", 0.0),
            ("2024-03-01 06:00", 0.25),
            ("2024-03-01T12:00:00.000Z", 0.5),
            ("2024-03-01 12:00:00+06:00", 0.25),
            ("1 Mar 2024 6:00 PM", 0.75),
        ] {
            assert_eq!(calendar.read(text), [Some(first + later); 2], "{text}");
        }
        assert_eq!(calendar.read("01/03/2024"), [Some(first), Some(first - 58.0)]);
        assert_eq!(calendar.read("3/13/24"), [None, Some(first + 12.0)]);
        assert_eq!(calendar.read("18:00"), [Some(0.75); 2]);
        for text in ["2024-02-30", "1-5", "10-19", "May", "2019-20", "A1", "2024-03-01 x"] {
            assert_eq!(calendar.read(text), [None; 2], "{text}");
        }
    }
}
