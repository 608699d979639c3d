//! More rows with the columns of a data set.

use std::collections::{HashMap, VecDeque};
use std::path::Path;

use sindex_io::{Array, Table};
use sindex_model::Matrix;

use super::columns::Columns;
use super::dataset::{Dataset, Origin};
use super::roles::Roles;
use super::source::{Opened, Source};
use super::variables::Variables;
use crate::error::LabError;

impl Dataset {
    /// Reads more rows with this data set's columns, from a file of any kind.
    ///
    /// If both files have a header, columns are matched by name. A column of labels is ignored.
    pub fn read_new_rows(&self, file: &Path) -> Result<Matrix<'static>, LabError> {
        let source = Source::new(file);
        let table = open_rows(source, &self.origin)?;
        let has_header = table.names().is_some();
        let d = self.x.d();

        // A vector of d values is one sample, whichever way it lies.
        if !has_header && table.width() == 1 && table.rows() == d {
            let values = source.select(table, &[0])?.into_values();
            let row = Array::new(vec![1, d], values).map_err(|fault| source.error(fault))?;
            return source.matrix(row);
        }

        let roles = Roles::assign(Columns { source, table: &table }, None)?;
        let chosen = match self.columns() {
            Some(wanted) if has_header => match_by_name(&roles, &self.origin, wanted)?,
            _ => match_by_place(&roles, &self.origin, d)?,
        };
        source.matrix(source.select(table, &chosen)?)
    }
}

/// The file's table, or from an archive the variable that is named as X was.
fn open_rows(source: Source, origin: &Origin) -> Result<Table, LabError> {
    let archive = match source.open()? {
        Opened::Table(table) => return Ok(table),
        Opened::Archive(archive) => archive,
    };

    let archive = &archive;
    let variables = Variables { source, archive };
    let rows = match origin.variable.as_deref().and_then(|name| variables.named(name)) {
        Some(namesake) => namesake,
        None => variables.find_x(&mut Vec::new())?,
    };
    Ok(variables.load(rows)?.into())
}

/// The columns with the `wanted` names, in that order.
fn match_by_name(roles: &Roles, origin: &Origin, wanted: &[String]) -> Result<Vec<usize>, LabError> {
    let columns = roles.columns;

    // Columns that share a name are matched in order. An unnamed index is never one of them.
    let mut unmatched: HashMap<&str, VecDeque<usize>> = HashMap::new();
    let has_name = |&&column: &&usize| !columns.name(column).is_empty();
    for &column in roles.kept.iter().chain(roles.left_out.iter().filter(has_name)) {
        unmatched.entry(columns.name(column)).or_default().push_back(column);
    }

    let mut chosen = Vec::new();
    for name in wanted {
        let Some(column) = unmatched.get_mut(name.as_str()).and_then(VecDeque::pop_front) else {
            return Err(columns.source.error(format!(
                "no column is named `{}`, as one of X's is; there are {}",
                name.escape_debug(),
                columns.list(&roles.kept)
            )));
        };
        chosen.push(column);
    }

    check_no_extra_features(roles, origin, unmatched.into_values().flatten().collect())?;
    Ok(chosen)
}

/// Only labels, indices and remarks may be left unmatched.
fn check_no_extra_features(roles: &Roles, origin: &Origin, mut unmatched: Vec<usize>) -> Result<(), LabError> {
    let columns = roles.columns;
    let is_no_feature = |column: usize| columns.has_label_name(column) || roles.left_out.contains(&column);
    let was_no_feature = |column: usize| {
        let mut names = origin.label_name.iter().chain(&origin.left_out);
        names.any(|name| name == columns.name(column))
    };

    unmatched.retain(|&column| !is_no_feature(column) && !was_no_feature(column));
    if unmatched.is_empty() {
        return Ok(());
    }

    unmatched.sort_unstable();
    let extra = columns.list(&unmatched);
    let problem = format!("X has nothing to match {extra}; keep only X's columns");
    Err(columns.source.error(problem))
}

/// The `d` columns of data, in the file's order.
fn match_by_place(roles: &Roles, origin: &Origin, d: usize) -> Result<Vec<usize>, LabError> {
    let Columns { source, table } = roles.columns;

    // A grid of new points may count up as an index does.
    if table.names().is_none() && table.width() == d {
        return Ok((0..d).collect());
    }

    let mut chosen = roles.kept.clone();
    if let Some(place) = place_of_labels(roles, origin, d)? {
        chosen.remove(place);
    }
    let count = chosen.len();
    if count == d {
        return Ok(chosen);
    }

    let remedy = if table.rows() == d {
        "they look transposed, so save their .T"
    } else {
        "keep only X's columns"
    };
    Err(source.error(format!("the new rows have {count} columns, but X has {d}; {remedy}")))
}

/// Which of the kept columns holds labels: one that is named so, or else a spare one where the data set had them.
fn place_of_labels(roles: &Roles, origin: &Origin, d: usize) -> Result<Option<usize>, LabError> {
    if let Some(label) = roles.marked_label(&mut Vec::new())? {
        return Ok(roles.kept.iter().position(|&column| column == label));
    }

    // An index too short to be recognised must not pass for a feature, with a feature for the labels.
    let had_bare_index = origin.columns.is_none() && !origin.left_out.is_empty();
    if had_bare_index && roles.left_out.is_empty() {
        return Ok(None);
    }

    let has_spare_column = roles.kept.len() == d + 1;
    Ok(origin.label_place.filter(|_| has_spare_column))
}

#[cfg(test)]
mod tests {
    use sindex_io::{Array, write_npy, write_npz};

    use super::*;

    const NAMED: &str = ",a,y,b\n0,1.5,9,2\n1,3,8,4\n";

    fn new_rows(training: &str, write: impl FnOnce(&std::path::Path)) -> Result<Vec<[f64; 2]>, LabError> {
        let folder = tempfile::tempdir().unwrap();
        let (old, new) = (folder.path().join("old"), folder.path().join("new"));
        std::fs::write(&old, training).unwrap();
        write(&new);
        let rows = Dataset::read(&old, None, None).unwrap().read_new_rows(&new)?;
        assert_eq!(rows.d(), 2);
        let mut read = vec![[0.0; 2]; rows.n()];
        read.iter_mut()
            .enumerate()
            .for_each(|(index, row)| rows.read_row(index, row));
        Ok(read)
    }

    fn from_text(training: &str, text: &str) -> Result<Vec<[f64; 2]>, LabError> {
        new_rows(training, |path| std::fs::write(path, text).unwrap())
    }

    #[test]
    fn columns_are_matched_by_name_or_by_place() {
        for text in ["b,a\n6,5", "id,b,y,a\nq,6,NA,5", "a,b,y\n5,6,", "5,6", "5\n6", "5,0,6"] {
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
