//! More rows with the columns of a data set.

use std::collections::HashSet;
use std::path::Path;

use sindex_io::{Array, Table};
use sindex_model::Matrix;

use super::columns::Columns;
use super::dataset::Dataset;
use super::matching::match_columns;
use super::missing::{dropped_rows, keep_rows};
use super::options::{Header, ReadOptions};
use super::origin::Origin;
use super::per_file::FileRole;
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
    notes: Vec<String>,
}

impl NewRows {
    /// The rows that have no missing value.
    pub fn x(&self) -> &Matrix<'static> {
        &self.x
    }

    /// From a value for each row of [`NewRows::x`], one for each row of the file: NaN for the others, so none is shifted.
    pub fn with_gaps(&self, values: &[f64]) -> Vec<f64> {
        let mut known = values.iter().copied();
        let next = |&is_complete: &bool| if is_complete { known.next() } else { None }.unwrap_or(f64::NAN);
        self.is_complete.iter().map(next).collect()
    }

    /// The choices made in reading the file that its owner should see.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

impl Dataset {
    /// Reads more rows with this data set's columns, from a file of any kind, with the options that it was read with.
    ///
    /// If both files have a header, columns are matched by name. A column of labels is ignored.
    pub fn read_new_rows(&self, file: &Path, options: &ReadOptions) -> Result<NewRows, DataError> {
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

        let mut notes = table.notes().to_vec();
        notes.extend(spacers_note(&table));
        let (mut table, chosen) = self.with_columns_of_x(source, table)?;
        source.check_cells(&table, &chosen)?;

        let is_complete = table.complete_rows(&chosen);
        if let Some(rows) = dropped_rows(&is_complete) {
            keep_rows(source, &mut table, &is_complete)?;
            notes.push(format!("left the prediction empty in {rows}"));
        }
        Ok(NewRows {
            x: source.matrix(source.select(table, &chosen)?)?,
            is_complete,
            notes: notes.iter().map(|note| source.note(note)).collect(),
        })
    }

    /// The table, and the places of X's columns in it.
    fn with_columns_of_x(&self, source: Source, table: Table) -> Result<(Table, Vec<usize>), DataError> {
        let d = self.x.d();

        // A vector of d values is one sample, whichever way it lies.
        if table.names().is_none() && table.width() == 1 && table.rows() == d {
            let values = source.select(table, &[0])?.into_values();
            let row = Array::new(vec![1, d], values).map_err(|fault| source.error(fault))?;
            return Ok((row.into(), (0..d).collect()));
        }

        if table.names().is_some() {
            self.check_names()?;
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
            ("a,b,c\n5,6,7", "column 3 (`c`)"),
            ("5,6,7,8", "have 4 columns, but X has 2"),
            ("b,a\n6,NA", "line 2, column 2"),
        ] {
            let message = from_text(NAMED, text).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
