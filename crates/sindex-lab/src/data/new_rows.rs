//! More rows with the columns of a data set.

use std::collections::{HashMap, VecDeque};

use sindex_io::{Array, Table};

use super::Origin;
use super::columns::Columns;
use super::source::{Opened, Source};
use super::variables::Variables;
use crate::LabError;

/// A matrix of `d` columns, in the order of X's.
pub(super) fn read(source: Source, origin: &Origin, d: usize) -> Result<Array, LabError> {
    let table = match source.open()? {
        Opened::Table(table) => table,
        Opened::Archive(archive) => {
            let variables = Variables {
                source,
                archive: &archive,
            };
            let namesake = origin.variable.as_deref().and_then(|name| variables.named(name));
            let rows = namesake.map_or_else(|| variables.matrix(&mut Vec::new()), Ok)?;
            variables.load(rows)?.into()
        }
    };
    // A vector of d values is one sample, whichever way it lies.
    if table.names().is_none() && table.width() == 1 && table.rows() == d {
        return Array::new(vec![1, d], source.select(table, &[0])?.into_values()).map_err(|fault| source.fail(fault));
    }
    let columns = Columns::of(source, &table, None)?;
    let chosen = match (&origin.columns, table.names()) {
        (Some(wanted), Some(names)) => by_name(source, &columns, origin, wanted, names),
        _ => by_place(source, &columns, origin, &table, d),
    }?;
    source.select(table, &chosen)
}

fn by_name(
    source: Source,
    columns: &Columns,
    origin: &Origin,
    wanted: &[String],
    names: &[String],
) -> Result<Vec<usize>, LabError> {
    // Columns that share a name are matched in order. An unnamed index is never one of them.
    let mut unused: HashMap<&str, VecDeque<usize>> = HashMap::new();
    for &column in columns
        .kept
        .iter()
        .chain(columns.left_out.iter().filter(|&&column| !names[column].is_empty()))
    {
        unused.entry(&names[column]).or_default().push_back(column);
    }
    let mut take = |name: &String| {
        unused
            .get_mut(name.as_str())
            .and_then(VecDeque::pop_front)
            .ok_or_else(|| {
                let (name, found) = (name.escape_debug(), columns.list(&columns.kept));
                source.fail(format!(
                    "no column is named `{name}`, as one of X's is; there are {found}"
                ))
            })
    };
    let chosen = wanted.iter().map(&mut take).collect::<Result<_, _>>()?;
    let is_expected = |column: usize| {
        columns.is_named_as_label(column)
            || columns.left_out.contains(&column)
            || origin
                .label_name
                .iter()
                .chain(&origin.left_out)
                .any(|name| *name == names[column])
    };
    let mut extra: Vec<usize> = unused
        .into_values()
        .flatten()
        .filter(|&column| !is_expected(column))
        .collect();
    extra.sort_unstable();
    if !extra.is_empty() {
        return Err(source.fail(format!(
            "X has nothing to match {}; keep only X's columns",
            columns.list(&extra)
        )));
    }
    Ok(chosen)
}

fn by_place(
    source: Source,
    columns: &Columns,
    origin: &Origin,
    table: &Table,
    d: usize,
) -> Result<Vec<usize>, LabError> {
    // A grid of new points may count up as an index does.
    if table.names().is_none() && table.width() == d {
        return Ok((0..d).collect());
    }
    let mut kept = columns.kept.clone();
    let label = match columns.named_label(&mut Vec::new())? {
        Some(label) => kept.iter().position(|&column| column == label),
        // An index too short to be recognised must not pass for a feature, with a feature for the labels.
        None if columns.left_out.is_empty() && !origin.left_out.is_empty() && origin.columns.is_none() => None,
        None => origin.label_place.filter(|_| kept.len() == d + 1),
    };
    if let Some(place) = label {
        kept.remove(place);
    }
    if kept.len() == d {
        return Ok(kept);
    }
    let remedy = if table.rows() == d {
        "they look transposed, so save their .T"
    } else {
        "keep only X's columns"
    };
    Err(source.fail(format!(
        "the new rows have {} columns, but X has {d}; {remedy}",
        kept.len()
    )))
}

#[cfg(test)]
mod tests {
    use sindex_io::{Array, write_npy, write_npz};

    use crate::{Dataset, LabError};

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
