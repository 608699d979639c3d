//! What the user says about how the files are read.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sindex_io::{Encoding, Reader};

use super::annotations::Annotation;
use super::date_order::DateOrder;
use super::per_file::{FileRole, PerFile, ReadFile};
use crate::error::DataError;

/// The word that leaves the header to the reader.
const AUTO: &str = "auto";
/// The word that stands for the groups' column when there are to be none, not even those of an identifier.
pub(super) const NO_GROUPS: &str = "none";

/// How data files are read. At the defaults, each file speaks for itself.
///
/// ```
/// use sindex_data::{Dataset, ReadOptions};
///
/// let folder = tempfile::tempdir()?;
/// let file = folder.path().join("table.csv");
/// std::fs::write(&file, "day,400,410,counts\nMon,1,0,4\nTue,NA,1,9\nWed,3,1,49\n")?;
///
/// let options = ReadOptions::new().with_header(true).with_columns(["400", "410"]).with_drop_missing();
/// assert_eq!(Dataset::read_with(&file, None, None, &options)?.labels(), [4.0, 49.0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ReadOptions {
    pub(super) encoding: PerFile<Encoding>,
    pub(super) skip: PerFile<usize>,
    pub(super) header: PerFile<Header>,
    /// Empty if the reader finds X's columns.
    pub(super) columns: Vec<String>,
    pub(super) drops_missing: bool,
    /// The column or variable that holds each annotation.
    annotations: BTreeMap<Annotation, String>,
    /// Whether words and dates become numbers, as they do for a fit.
    pub(super) codes: bool,
    /// Columns of the data file that are no part of X, and those whose values are levels.
    pub(super) excluded: Vec<String>,
    pub(super) categorical: Vec<String>,
    pub(super) dates: Option<DateOrder>,
    sheet: Option<String>,
    /// Whether a file of new rows will be read with the same options.
    pub(super) expects_new_rows: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Header {
    Auto,
    Present,
    Absent,
}

impl fmt::Display for Header {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Auto => AUTO,
            Self::Present => "true",
            Self::Absent => "false",
        })
    }
}

impl From<bool> for Header {
    fn from(is_present: bool) -> Self {
        if is_present { Self::Present } else { Self::Absent }
    }
}

impl ReadOptions {
    /// The options' names among the settings of a run.
    pub const KEYS: &[&str] = &["encoding", "skip", "header", "columns", "drop_missing"];

    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads text in this encoding, and not as UTF-8.
    pub fn with_encoding(mut self, encoding: Encoding) -> Self {
        self.encoding.shared = Some(encoding);
        self
    }

    /// Skips this many lines at the top of each text file.
    pub fn with_skip(mut self, lines: usize) -> Self {
        self.skip.shared = (lines > 0).then_some(lines);
        self
    }

    /// Says whether the first row of each text file names its columns.
    pub fn with_header(mut self, has_header: bool) -> Self {
        self.header.shared = Some(has_header.into());
        self
    }

    /// Takes these columns as X, in this order. Each is a name, a number from 1, or a range such as `2-7`.
    pub fn with_columns(mut self, columns: impl IntoIterator<Item = impl ToString>) -> Self {
        self.columns = columns
            .into_iter()
            .map(|column| column.to_string().trim().into())
            .collect();
        self
    }

    /// Turns words into indicators of their levels and dates into days, and leaves free text out, where all would be refused.
    pub fn with_coding(mut self) -> Self {
        self.codes = true;
        self
    }

    /// Leaves these columns out of X. They are given as to [`ReadOptions::with_columns`].
    pub fn with_excluded(self, excluded: Vec<String>) -> Self {
        Self { excluded, ..self }
    }

    /// Takes the values of these columns as levels, be they numbers or many words.
    pub fn with_categorical(self, categorical: Vec<String>) -> Self {
        Self {
            categorical,
            ..self.with_coding()
        }
    }

    /// Says whether the day or the month comes first in a date such as 01/02/2024.
    pub fn with_dates(self, dates: Option<DateOrder>) -> Self {
        Self { dates, ..self }
    }

    /// Reads the sheet of this name or number from the data file, if that is a workbook.
    pub fn with_sheet(self, sheet: Option<String>) -> Self {
        Self { sheet, ..self }
    }

    /// Leaves out each row that has a missing value in X or y, where it would be refused.
    pub fn with_drop_missing(mut self) -> Self {
        self.drops_missing = true;
        self
    }

    /// Takes an annotation of each row from this column or variable of the data file.
    ///
    /// Groups may be numbers or words. Unless they are given, or are `none`, an identifier that repeats gives them.
    pub fn with_annotation(mut self, annotation: Annotation, column: impl ToString) -> Self {
        self.annotations.insert(annotation, column.to_string().trim().into());
        self
    }

    /// Each annotation that is to be read, with the name of its column or variable.
    pub fn annotations(&self) -> impl Iterator<Item = (Annotation, &str)> {
        let named = self
            .annotations
            .iter()
            .map(|(&annotation, name)| (annotation, name.as_str()));
        named.filter(|&named| named != (Annotation::Groups, NO_GROUPS))
    }

    pub(super) fn guesses_groups(&self) -> bool {
        !self.annotations.contains_key(&Annotation::Groups)
    }

    /// Sets one of the [`KEYS`](Self::KEYS) as its flag spells it. That can single out a file, as `labels:2` does.
    pub fn with(mut self, key: &str, value: impl ToString) -> Result<Self, DataError> {
        let text = value.to_string();

        match key.replace('-', "_").as_str() {
            "encoding" => self.encoding = PerFile::parse("encoding", &text, parse_encoding)?,
            "skip" => self.skip = PerFile::parse("skip", &text, parse_lines)?.without_default(0),
            "header" => self.header = PerFile::parse("header", &text, parse_header)?.without_default(Header::Auto),
            "columns" => self = self.with_columns(text.split(',')),
            "drop_missing" => {
                let problem = || DataError::setting("drop_missing", format!("must be true or false, not `{text}`"));
                self.drops_missing = parse_truth(&text).ok_or_else(problem)?;
            }
            _ => {
                let problem = format!("`{key}` is not one of {}", Self::KEYS.join(", "));
                return Err(DataError::setting("data", problem));
            }
        }
        Ok(self)
    }

    /// Says that [`Dataset::read_new_rows`](crate::Dataset::read_new_rows) will follow, so an option that
    /// only the new rows need is not refused before.
    pub fn before_new_rows(mut self) -> Self {
        self.expects_new_rows = true;
        self
    }

    /// The first key that is not at its default.
    pub fn first_given(&self) -> Option<&'static str> {
        let stored = serde_json::to_value(self.stored()).unwrap_or_default();
        Self::KEYS.iter().copied().find(|&key| !stored[key].is_null())
    }

    /// Adds what concerns one file to its reader.
    pub(super) fn configure(&self, mut reader: Reader, role: FileRole) -> Reader {
        if let Some(encoding) = self.encoding.of(role) {
            reader = reader.with_encoding(encoding);
        }
        if let Some(header @ (Header::Present | Header::Absent)) = self.header.of(role) {
            reader = reader.with_header(header == Header::Present);
        }
        if self.drops_missing {
            reader = reader.with_empty_rows();
        }
        // A file of labels is never coded.
        if self.codes && role != FileRole::Labels {
            reader = reader.with_captions();
        }
        if let Some(sheet) = self
            .sheet
            .as_ref()
            .filter(|_| role == FileRole::Data || !self.expects_new_rows)
        {
            reader = reader.with_sheet(sheet);
        }
        reader.with_skip(self.skip.of(role).unwrap_or(0))
    }

    /// Refuses an option for text that concerned none of the `files`.
    pub(super) fn check_used(&self, files: &[ReadFile]) -> Result<(), DataError> {
        self.encoding.check_used("encoding", files)?;
        self.skip.check_used("skip", files)?;
        self.header.check_used("header", files)
    }

    /// The remedies that exempt one file from the `skip` and `header` that all share.
    pub(super) fn exemption(&self, role: FileRole) -> Option<String> {
        let scope = role.scope();
        let skip = self.skip.shared_with(role).map(|_| format!("⟦skip={scope}0⟧"));
        let header = self.header.shared_with(role).map(|_| format!("⟦header={scope}{AUTO}⟧"));

        skip.into_iter()
            .chain(header)
            .reduce(|skip, header| format!("{skip} {header}"))
    }

    /// The options as a run's settings record them.
    pub fn stored(&self) -> StoredOptions {
        // A plain `3` or `true` is stored as JSON's own.
        let typed = |text: String| serde_json::from_str(&text).unwrap_or(Value::String(text));

        StoredOptions {
            encoding: self.encoding.spelled(),
            skip: self.skip.spelled().map(typed),
            header: self.header.spelled().map(typed),
            columns: (!self.columns.is_empty()).then(|| self.columns.join(",")),
            drop_missing: self.drops_missing.then_some(true),
        }
    }
}

/// The options among a run's settings. Each is null at its default.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct StoredOptions {
    encoding: Option<String>,
    skip: Option<Value>,
    header: Option<Value>,
    columns: Option<String>,
    drop_missing: Option<bool>,
}

fn parse_encoding(text: &str) -> Result<Encoding, String> {
    text.parse().map_err(|fault: sindex_io::Fault| fault.to_string())
}

fn parse_lines(text: &str) -> Result<usize, String> {
    text.parse()
        .map_err(|_| format!("must be a whole number of lines, not `{text}`"))
}

fn parse_header(text: &str) -> Result<Header, String> {
    if text.eq_ignore_ascii_case(AUTO) {
        return Ok(Header::Auto);
    }
    let header = parse_truth(text).map(Header::from);
    header.ok_or_else(|| format!("must be true, false or {AUTO}, not `{text}`; `skip` passes over lines above it"))
}

fn parse_truth(text: &str) -> Option<bool> {
    text.trim().to_lowercase().parse().ok()
}
