//! A sheet of an `.xlsx` or `.ods` workbook, as the text that a spreadsheet would save, so that one reader finds the table.

use std::fs::File;
use std::io::BufReader;

use calamine::{Data, Ods, Reader, SheetVisible, Xlsx};
use zip::ZipArchive;

use crate::error::{Fault, excerpt};
use crate::refusal::Refusal;
use crate::text::NO_DELIMITER;

const DELIMITER: u8 = b'\t';
/// What holding a cell costs besides its letters.
const BYTES_PER_CELL: u64 = 64;
/// Numbers of this size are written without an exponent.
const PLAIN_NUMBERS: std::ops::Range<f64> = 1e-5..1e15;
const SECONDS_PER_DAY: f64 = 86_400.0;

const EMPTY: Refusal = Refusal::new("a workbook whose sheets are all empty", "save the data again");

/// The kinds of workbook.
#[derive(Clone, Copy)]
pub(super) enum Workbook {
    Excel,
    OpenDocument,
}

/// One sheet, with a line for each of its rows.
pub(super) struct Sheet {
    pub(super) text: Vec<u8>,
    pub(super) delimiter: u8,
    /// Says which sheet it is, if it was not asked for and there are others.
    pub(super) note: Option<String>,
}

/// Cells that are not empty, each after its row and its column, within a limit on memory.
struct Cells {
    found: Vec<((u32, u32), String)>,
    memory: u64,
    left: u64,
}

impl Workbook {
    /// The kind of a ZIP archive, if it is one.
    pub(super) fn of(file: &File) -> Option<Self> {
        let archive = ZipArchive::new(BufReader::new(file)).ok()?;
        let kinds = [("xl/workbook.xml", Self::Excel), ("content.xml", Self::OpenDocument)];
        let known = kinds
            .into_iter()
            .find(|(member, _)| archive.index_for_name(member).is_some());
        known.map(|(_, kind)| kind)
    }

    /// The sheet of the `wanted` name or number from 1, or else the first that is shown and holds anything.
    pub(super) fn read(self, file: &File, wanted: Option<&str>, memory: u64) -> Result<Sheet, Fault> {
        let stream = BufReader::new(file);
        match self {
            Self::Excel => {
                let damaged = |cause| Fault::damaged(".xlsx", cause);
                let mut book = Xlsx::new(stream).map_err(damaged)?;
                choose(book.sheets_metadata().to_vec(), wanted, memory, |name, cells| {
                    // Cell by cell, since one stray cell far out would make the whole range too large.
                    let mut reader = book.worksheet_cells_reader(name).map_err(damaged)?;
                    while let Some(cell) = reader.next_cell().map_err(damaged)? {
                        cells.push(cell.get_position(), &cell.get_value().clone().into())?;
                    }
                    Ok(())
                })
            }
            Self::OpenDocument => {
                let damaged = |cause| Fault::damaged(".ods", cause);
                let mut book = Ods::new(stream).map_err(damaged)?;
                choose(book.sheets_metadata().to_vec(), wanted, memory, |name, cells| {
                    let range = book.worksheet_range(name).map_err(damaged)?;
                    let (top, left) = range.start().unwrap_or_default();
                    let mut used = range.used_cells();
                    used.try_for_each(|(row, column, data)| cells.push((top + row as u32, left + column as u32), data))
                })
            }
        }
    }
}

fn choose(
    sheets: Vec<calamine::Sheet>,
    wanted: Option<&str>,
    memory: u64,
    mut gather: impl FnMut(&str, &mut Cells) -> Result<(), Fault>,
) -> Result<Sheet, Fault> {
    let sheets: Vec<_> = sheets
        .into_iter()
        .filter(|sheet| sheet.typ == calamine::SheetType::WorkSheet)
        .collect();
    let quoted = |sheet: &calamine::Sheet| format!("`{}`", excerpt(&sheet.name));
    let names = sheets.iter().map(quoted).collect::<Vec<_>>().join(", ");
    let candidates: Vec<&calamine::Sheet> = match wanted {
        None => sheets
            .iter()
            .filter(|sheet| sheet.visible == SheetVisible::Visible)
            .collect(),
        Some(wanted) => {
            let named = sheets
                .iter()
                .find(|sheet| sheet.name.to_lowercase() == wanted.to_lowercase());
            let numbered = || sheets.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
            vec![named.or_else(numbered).ok_or_else(|| Fault::NoSheet {
                name: excerpt(wanted),
                known: format!("the sheets are {names}"),
            })?]
        }
    };

    for sheet in &candidates {
        let mut cells = Cells {
            found: Vec::new(),
            memory,
            left: memory,
        };
        gather(&sheet.name, &mut cells)?;
        if !cells.found.is_empty() {
            let note = || format!("read the sheet {} of {names}; ⟦sheet⟧ picks another", quoted(sheet));
            return cells.into_sheet((candidates.len() > 1).then(note));
        }
    }
    Err(EMPTY.of_file())
}

impl Cells {
    fn push(&mut self, place: (u32, u32), data: &Data) -> Result<(), Fault> {
        let text = spelled(data).replace(['\n', '\r', '\0'], " ");
        self.spend(BYTES_PER_CELL + 2 * text.len() as u64)?;
        self.found.extend((!text.trim().is_empty()).then_some((place, text)));
        Ok(())
    }

    fn spend(&mut self, bytes: u64) -> Result<(), Fault> {
        self.left = self.left.checked_sub(bytes).ok_or_else(|| Fault::TooLarge {
            name: "the sheet".into(),
            needed: u128::from(self.memory - self.left) + u128::from(bytes),
            available: self.memory,
        })?;
        Ok(())
    }

    fn into_sheet(mut self, note: Option<String>) -> Result<Sheet, Fault> {
        self.found.sort_by_key(|(place, _)| *place);
        let width = self
            .found
            .iter()
            .map(|((_, column), _)| *column as usize + 1)
            .max()
            .unwrap_or(1);
        let height = self.found.last().map_or(0, |((row, _), _)| u64::from(*row) + 1);
        self.spend(height.saturating_mul(width as u64))?;

        let mut writer = csv::WriterBuilder::new().delimiter(DELIMITER).from_writer(Vec::new());
        let mut cells = self.found.iter().peekable();
        for row in 0..height {
            let mut record = vec![""; width];
            while let Some(((_, column), text)) = cells.next_if(|((own, _), _)| u64::from(*own) == row) {
                record[*column as usize] = text;
            }
            writer.write_record(record).map_err(std::io::Error::from)?;
        }
        Ok(Sheet {
            text: writer.into_inner().map_err(csv::IntoInnerError::into_error)?,
            delimiter: if width > 1 { DELIMITER } else { NO_DELIMITER },
            note,
        })
    }
}

fn spelled(data: &Data) -> String {
    match data {
        Data::Float(number) if *number != 0.0 && !PLAIN_NUMBERS.contains(&number.abs()) => format!("{number:e}"),
        // A time of day, or a duration, is a number of days already.
        Data::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => spelled(&Data::Float(time.as_f64())),
        Data::DateTime(time) => {
            let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
            let date = format!("{year:04}-{month:02}-{day:02}");
            match time.as_f64().fract() {
                0.0 => date,
                _ => format!("{date}T{hour:02}:{minute:02}:{second:02}.{milli:03}"),
            }
        }
        Data::DurationIso(text) => days_in(text).map_or(text.clone(), |days| spelled(&Data::Float(days))),
        other => other.to_string(),
    }
}

/// Of a duration as OpenDocument writes it: `PT12H30M00S`.
fn days_in(duration: &str) -> Option<f64> {
    let parts = duration.strip_prefix("PT")?.split_terminator(['H', 'M', 'S']);
    let &[hours, minutes, seconds] = &parts.map(|part| part.parse().ok()).collect::<Option<Vec<f64>>>()?[..] else {
        return None;
    };
    Some(((hours * 60.0 + minutes) * 60.0 + seconds) / SECONDS_PER_DAY)
}
