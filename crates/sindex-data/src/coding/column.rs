//! How a column of a table becomes columns of X.

use serde::{Deserialize, Serialize};
use sindex_io::Table;
use sindex_model::{Matrix, Precision};

use super::{dates, levels};
use crate::columns::Columns;
use crate::date_order::DateOrder;
use crate::error::DataError;
use crate::memory::FreeMemory;

/// How one column of a table becomes columns of X.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Coding {
    Number,
    /// Days since 1970, with the order of day and month if any cell needed one.
    Date(Option<DateOrder>),
    /// An indicator for each level but the first.
    Levels(Vec<String>),
}

/// The numbers that take the place of a column's cells.
pub(crate) struct Recoded {
    pub(crate) column: usize,
    pub(crate) numbers: Vec<f64>,
    pub(crate) coding: Coding,
}

impl Coding {
    fn width(&self) -> usize {
        match self {
            Self::Number | Self::Date(_) => 1,
            Self::Levels(levels) => levels.len().saturating_sub(1),
        }
    }

    /// The numbers of a `column` of new rows, unless it has its own. Any levels that the fit never saw go into `notes`.
    pub(crate) fn apply(
        &self,
        columns: Columns,
        column: usize,
        notes: &mut Vec<String>,
    ) -> Result<Option<Recoded>, DataError> {
        let numbers = match self {
            Self::Number => return Ok(None),
            Self::Date(order) => dates::read(columns, column, *order)?.0,
            Self::Levels(levels) => levels::places_among(levels, columns, column, notes)?,
        };
        let coding = self.clone();
        Ok(Some(Recoded {
            column,
            numbers,
            coding,
        }))
    }
}

/// Puts the numbers into the table, and returns the coding of each of the `kept` columns; or none, if all are numbers.
pub(crate) fn recode(table: &mut Table, kept: &[usize], recoded: Vec<Recoded>) -> Vec<Coding> {
    let mut codings = vec![Coding::Number; table.width()];
    for Recoded {
        column,
        numbers,
        coding,
    } in recoded
    {
        table.set_numbers(column, &numbers);
        codings[column] = coding;
    }
    let mut of_kept: Vec<Coding> = kept.iter().map(|&column| codings[column].clone()).collect();
    if of_kept.iter().all(|coding| *coding == Coding::Number) {
        of_kept.clear();
    }
    of_kept
}

/// The columns of X that these `codings` give.
pub(crate) fn width_of(codings: &[Coding]) -> usize {
    codings.iter().map(Coding::width).sum()
}

/// Those columns' names, from the `names` of the table's.
pub(crate) fn names_of(codings: &[Coding], names: Option<&[String]>) -> Vec<String> {
    let of_column = |(place, coding): (usize, &Coding)| {
        let name = names.map_or_else(|| format!("x{}", place + 1), |names| names[place].clone());
        match coding {
            Coding::Levels(levels) => levels.iter().skip(1).map(|level| format!("{name}={level}")).collect(),
            _ => vec![name],
        }
    };
    codings.iter().enumerate().flat_map(of_column).collect()
}

/// X, from a matrix with the places of levels.
pub(crate) fn expand(places: Matrix<'static>, codings: &[Coding]) -> Result<Matrix<'static>, DataError> {
    if codings.is_empty() {
        return Ok(places);
    }
    let (n, d) = (places.n(), width_of(codings));
    let remedy = || "each level of a category is a column of X; leave those with many out, with ⟦exclude⟧".into();
    FreeMemory::now().check(n as f64 * d as f64 * size_of::<f64>() as f64, remedy)?;

    let fill = |index: usize, mut row: &mut [f64]| {
        let mut cells = vec![0.0; codings.len()];
        places.read_row(index, &mut cells);
        for (coding, cell) in codings.iter().zip(cells) {
            let (own, rest) = row.split_at_mut(coding.width());
            match coding {
                Coding::Levels(_) => (1..)
                    .zip(own)
                    .for_each(|(level, entry)| *entry = f64::from(cell == f64::from(level))),
                _ => own[0] = cell,
            }
            row = rest;
        }
    };
    Ok(Matrix::from_fn(n, d, Precision::F64, fill)?)
}

/// Forgets the levels that only dropped rows had, and numbers the others anew.
pub(crate) fn prune(table: &mut Table, kept: &[usize], codings: &mut [Coding]) {
    for (&column, coding) in kept.iter().zip(codings) {
        let Coding::Levels(levels) = coding else { continue };
        let mut present: Vec<usize> = table.column(column).map(|place| place as usize).collect();
        present.sort_unstable();
        present.dedup();

        let renumbered = |place: f64| present.partition_point(|&other| other < place as usize) as f64;
        let places: Vec<f64> = table.column(column).map(renumbered).collect();
        table.set_numbers(column, &places);
        *levels = present.iter().map(|&place| levels[place].clone()).collect();
    }
}
