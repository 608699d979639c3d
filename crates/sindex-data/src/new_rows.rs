//! More rows with the columns of a data set.

use std::collections::HashSet;
use std::path::Path;

use serde::{Deserialize, Serialize};
use sindex_io::{Array, Cell, Table, is_caption};
use sindex_model::Matrix;

use super::coding::{expand, recode, width_of};
use super::columns::Columns;
use super::dataset::Dataset;
use super::id_column::IdColumn;
use super::matching::match_columns;
use super::missing::{dropped_rows, keep_rows};
use super::names::matching;
use super::options::{Header, ReadOptions};
use super::origin::{ChosenPlaces, Origin};
use super::per_file::FileRole;
use super::roles::Roles;
use super::source::{Opened, Source};
use super::variables::Variables;
use crate::error::DataError;

/// The rows of a file, with the columns of a data set.
#[derive(Debug)]
pub struct NewRows {
    /// The complete rows.
    x: Matrix<'static>,
    /// For each row of the file, whether it is one of those.
    is_complete: Vec<bool>,
    /// The exposure of each complete row, if the data had one and these have its column.
    exposure: Option<Vec<f64>>,
    ids: Vec<IdColumn>,
    notes: Vec<String>,
}

/// What is kept of a data set in order to read new rows: its columns' names and places, and how they were coded.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Layout {
    /// The columns that X was made of.
    width: usize,
    #[serde(flatten)]
    origin: Origin,
}

impl NewRows {
    /// The rows that have no missing value.
    pub fn x(&self) -> &Matrix<'static> {
        &self.x
    }

    /// The exposure of each of those, if the data had one and these rows have its column.
    pub fn exposure(&self) -> Option<&[f64]> {
        self.exposure.as_deref()
    }

    /// The columns that identify the rows, with a cell for each row of the file.
    pub fn ids(&self) -> &[IdColumn] {
        &self.ids
    }

    /// From a value for each row of [`NewRows::x`], one for each row of the file: `gap` for the others, so none is shifted.
    pub fn with_gaps<T: Copy>(&self, values: &[T], gap: T) -> Vec<T> {
        let mut known = values.iter().copied();
        let next = |&is_complete: &bool| if is_complete { known.next() } else { None }.unwrap_or(gap);
        self.is_complete.iter().map(next).collect()
    }

    /// The choices made in reading the file that its owner should see.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

impl Dataset {
    /// Reads more rows with this data set's columns, as its [`Layout`] does.
    pub fn read_new_rows(&self, file: &Path, options: &ReadOptions) -> Result<NewRows, DataError> {
        self.layout().read(file, options)
    }

    /// What it takes to read more rows.
    pub fn layout(&self) -> Layout {
        let codings = &self.origin.codings;
        Layout {
            width: if codings.is_empty() { self.x.d() } else { codings.len() },
            origin: self.origin.clone(),
        }
    }
}

impl Layout {
    /// That of columns of numbers with these `names`. The names x1, x2, … stand for none.
    pub fn of_names(names: &[String]) -> Self {
        let are_numbered = names
            .iter()
            .zip(1..)
            .all(|(name, number)| *name == format!("x{number}"));
        Self {
            width: names.len(),
            origin: Origin {
                columns: (!are_numbered).then(|| names.to_vec()),
                ..Origin::default()
            },
        }
    }

    /// The columns of X that it gives; none if its parts do not agree, as those of a stored one may not.
    pub fn columns_of_x(&self) -> Option<usize> {
        let Origin {
            columns,
            codings,
            chosen,
            label_place,
            ..
        } = &self.origin;
        let places_fit = |chosen: &ChosenPlaces| {
            let are_inside = chosen
                .columns
                .iter()
                .chain(&chosen.label)
                .all(|&place| place < chosen.width);
            are_inside && chosen.columns.len() == self.width
        };
        let is_sound = columns.as_ref().is_none_or(|names| names.len() == self.width)
            && [0, self.width].contains(&codings.len())
            && chosen.as_ref().is_none_or(places_fit)
            && (chosen.is_some() || label_place.is_none_or(|place| place <= self.width));
        is_sound.then(|| {
            if codings.is_empty() {
                self.width
            } else {
                width_of(codings)
            }
        })
    }

    /// Reads rows from a file of any kind.
    ///
    /// If both it and the data have a header, columns are matched by name, and any others are ignored.
    pub fn read(&self, file: &Path, options: &ReadOptions) -> Result<NewRows, DataError> {
        if !options.columns.is_empty() && self.origin.chosen.is_none() {
            let problem = "chooses X from a data file, and new rows follow that; leave this out";
            return Err(DataError::setting("columns", problem));
        }
        let source = Source {
            path: file,
            role: FileRole::NewRows,
            options,
            is_among_others: !self.origin.files.is_empty(),
        };

        let opened = source.open()?;
        options.check_used(&[&self.origin.files[..], &[source.as_read(&opened)]].concat())?;
        let table = table_of_rows(source, opened, &self.origin)?;
        self.check_top(source, &table)?;
        self.rows_in(source, table)
    }

    /// The same for a table in memory.
    pub fn take(&self, table: Table, options: &ReadOptions) -> Result<NewRows, DataError> {
        self.rows_in(Source::in_memory(FileRole::NewRows, options), table)
    }

    fn rows_in(&self, source: Source, table: Table) -> Result<NewRows, DataError> {
        let mut notes = table.notes().to_vec();
        notes.extend(spacers_note(&table));
        let (mut table, chosen) = self.with_columns_of_x(source, table)?;

        let columns = Columns { source, table: &table };
        let exposure = self.exposure_among(columns, &mut notes);
        let ids = self.ids_among(columns, &chosen)?;
        let mut recoded = Vec::new();
        for (coding, &column) in self.origin.codings.iter().zip(&chosen) {
            recoded.extend(coding.apply(columns, column, &mut notes)?);
        }
        recode(&mut table, &chosen, recoded);
        let used = [&chosen[..], exposure.as_slice()].concat();
        source.check_cells(&table, &used)?;

        let is_complete = table.complete_rows(&used);
        if let Some(rows) = dropped_rows(&is_complete) {
            keep_rows(source, &mut table, &is_complete)?;
            notes.push(format!("left the prediction empty in {rows}"));
        }
        Ok(NewRows {
            exposure: exposure.map(|column| table.column(column).collect()),
            x: expand(source.matrix(source.select(table, &chosen)?)?, &self.origin.codings)?,
            notes: notes.iter().map(|note| source.note(note)).collect(),
            is_complete,
            ids,
        })
    }

    fn exposure_among(&self, columns: Columns, notes: &mut Vec<String>) -> Option<usize> {
        let name = self.origin.exposure.as_deref()?;
        let found = matching(0..columns.table.width(), |column| columns.name(column), name).pop();
        if found.is_none() {
            notes.push(format!(
                "there is no column `{}`, so the predictions are for an exposure of 1",
                name.escape_debug()
            ));
        }
        found
    }

    /// Indices and identifiers, and the columns that were free text in the data.
    fn ids_among(&self, columns: Columns, chosen: &[usize]) -> Result<Vec<IdColumn>, DataError> {
        let mut ids = Roles::assign(columns, None, &[])?.left_out;
        let was_text = |column: &usize| {
            self.origin
                .texts
                .iter()
                .any(|name| !name.is_empty() && name == columns.name(*column))
        };
        ids.extend((0..columns.table.width()).filter(was_text));
        ids.retain(|column| !chosen.contains(column));
        ids.sort_unstable();
        ids.dedup();

        // A row of totals would get a prediction of its own.
        let is_summary = |cell: &Cell| matches!(cell, Cell::Word(word) if is_caption(word));
        for &column in ids.iter().filter(|&&column| columns.table.has_words(column)) {
            if let Some(row) = columns.table.cells(column).iter().position(is_summary) {
                return Err(columns.fault_at(row, column, "so it is a summary and no sample; delete it"));
            }
        }
        Ok(IdColumn::among(columns, ids))
    }

    fn columns(&self) -> Option<&[String]> {
        self.origin.columns.as_deref()
    }

    /// The table, and the places of X's columns in it.
    fn with_columns_of_x(&self, source: Source, table: Table) -> Result<(Table, Vec<usize>), DataError> {
        let d = self.width;

        // A vector of d values is one sample, whichever way it lies.
        if table.names().is_none() && table.width() == 1 && table.rows() == d && !table.has_words(0) {
            let values = source.select(table, &[0])?.into_values();
            let row = Array::new(vec![1, d], values).map_err(|fault| source.error(fault))?;
            return Ok((row.into(), (0..d).collect()));
        }

        if table.names().is_some() {
            self.origin.check_names()?;
        }
        let chosen = match_columns(Columns { source, table: &table }, &self.origin, d)?;
        Ok((table, chosen))
    }

    /// No count shows a row that is lost or gained at the top of this file, and it would shift every prediction.
    fn check_top(&self, source: Source, table: &Table) -> Result<(), DataError> {
        let Some(facts) = table.text_facts() else {
            return Ok(());
        };
        let (options, role) = (source.options, source.role);
        let scope = if source.is_among_others { role.scope() } else { "" };
        let are_flags_shared = self.origin.files.iter().any(|file| file.is_text);

        if are_flags_shared && let Some(lines) = options.skip.shared_with(role) {
            let has_lost_names = self.columns().is_some() && table.names().is_none();
            if facts.skipped_sample.is_some() || has_lost_names {
                return Err(source.error(format!(
                    "⟦skip={lines}⟧ may take a row or the header of this file too; \
                     say how many of its own lines to skip, as in ⟦skip={scope}0⟧"
                )));
            }
        }

        let may_be_sample = are_flags_shared && options.header.shared_with(role) == Some(Header::Present);
        let may_be_header = options.header.of(role).is_none_or(|header| header == Header::Auto);
        let is_in_doubt = match table.names() {
            Some(names) => may_be_sample && names.iter().all(|name| is_numeral(name)) && !self.has_names_among(names),
            None => may_be_header && self.has_names_in_first_row(table),
        };
        if is_in_doubt {
            return Err(source.error(format!(
                "the first row could be a sample or the names of the columns; \
                 give ⟦header={scope}true⟧ for names, or ⟦header={scope}false⟧ for a sample"
            )));
        }
        Ok(())
    }

    fn has_names_among(&self, names: &[String]) -> bool {
        let names: HashSet<&String> = names.iter().collect();
        self.columns()
            .is_some_and(|own| own.iter().all(|name| names.contains(name)))
    }

    /// Whether X's columns are named by numbers, such as wavelengths, that are all in the first row.
    fn has_names_in_first_row(&self, table: &Table) -> bool {
        let first_row = (0..table.width()).filter_map(|column| table.column(column).next());
        let first_row: HashSet<u64> = first_row.map(f64::to_bits).collect();

        let is_there = |name: &String| {
            name.parse()
                .is_ok_and(|value: f64| first_row.contains(&value.to_bits()))
        };
        self.columns().is_some_and(|own| own.iter().all(is_there))
    }
}

/// Whether a name is spelled as a number or a missing value is, in any notation.
fn is_numeral(name: &str) -> bool {
    !name.starts_with(char::is_alphabetic) || name.parse::<f64>().is_ok() || name == "NA"
}

/// The file's table, or from an archive the variable that is named as X was.
pub(super) fn table_of_rows(source: Source, opened: Opened, origin: &Origin) -> Result<Table, DataError> {
    let archive = match opened {
        Opened::Table(table) => return Ok(table),
        Opened::Archive(archive) => archive,
    };

    let archive = &archive;
    let variables = Variables { source, archive };
    let rows = match origin.variable.as_deref().and_then(|name| variables.named(name)) {
        Some(namesake) => namesake,
        None => variables.find_x(&mut Vec::new())?,
    };
    Ok(variables.load_unchecked(rows)?.into())
}

fn spacers_note(table: &Table) -> Option<String> {
    let line = table.text_facts()?.spacers.first()?.next_line;
    Some(format!(
        "empty rows, such as that above line {line}, have no place among the predictions; ⟦drop_missing⟧ gives them one"
    ))
}

#[cfg(test)]
mod tests {
    use sindex_io::{Array, write_npy, write_npz};

    use super::*;

    const NAMED: &str = ",a,y,b\n0,1.5,9,2\n1,3,8,4\n";

    fn new_rows(training: &str, write: impl FnOnce(&std::path::Path)) -> Result<Vec<[f64; 2]>, DataError> {
        let folder = tempfile::tempdir().unwrap();
        let (old, new) = (folder.path().join("old"), folder.path().join("new"));
        std::fs::write(&old, training).unwrap();
        write(&new);
        let rows = Dataset::read(&old, None, None)
            .unwrap()
            .read_new_rows(&new, &ReadOptions::new())?
            .x;
        assert_eq!(rows.d(), 2);
        let mut read = vec![[0.0; 2]; rows.n()];
        read.iter_mut()
            .enumerate()
            .for_each(|(index, row)| rows.read_row(index, row));
        Ok(read)
    }

    fn from_text(training: &str, text: &str) -> Result<Vec<[f64; 2]>, DataError> {
        new_rows(training, |path| std::fs::write(path, text).unwrap())
    }

    #[test]
    fn columns_are_matched_by_name_or_by_place() {
        for text in [
            "b,a\n6,5",
            "B,A\n6,5",
            "a,b,c\n5,6,7",
            "id,b,y,a\nq,6,NA,5",
            "a,b,y\n5,6,",
            "5,6",
            "5\n6",
            "5,0,6",
        ] {
            assert_eq!(from_text(NAMED, text).unwrap(), [[5.0, 6.0]], "{text}");
        }
        for text in ["5 6", "5,6,7", "y,p,q\n7,5,6", ",0,1\n0,5,6"] {
            assert_eq!(from_text("1.5,2,9\n3,4,8", text).unwrap(), [[5.0, 6.0]], "{text}");
        }
        assert_eq!(from_text(NAMED, "1,7\n2,7\n3,7\n4,7").unwrap()[3], [4.0, 7.0]);
    }

    #[test]
    fn one_sample_may_be_a_vector() {
        let row = Array::new(vec![2], vec![5.0, 6.0]).unwrap();
        assert_eq!(
            new_rows(NAMED, |path| write_npy(path, &row).unwrap()).unwrap(),
            [[5.0, 6.0]]
        );
        assert_eq!(
            new_rows(NAMED, |path| write_npz(path, &[("new", &row)]).unwrap()).unwrap(),
            [[5.0, 6.0]]
        );
    }

    #[test]
    fn other_columns_are_refused() {
        for (text, cause) in [
            ("a,c\n5,6", "no column is named `b`"),
            ("5,6,7,8", "have 4 columns, but X has 2"),
            ("b,a\n6,NA", "line 2, column 2"),
        ] {
            let message = from_text(NAMED, text).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
