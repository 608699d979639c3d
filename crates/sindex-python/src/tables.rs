//! A data frame as a table.

use pyo3::prelude::*;
use sindex::io::{Column, Table};

use crate::arrays::Floats;
use crate::errors::value_error;

/// The attributes of `sindex._tables.Column`.
#[derive(FromPyObject)]
struct NamedColumn {
    name: String,
    words: Option<Vec<String>>,
    /// Numbers, or with `words` each row's place among them as 64-bit integers.
    values: Floats<f64>,
}

/// The attributes of `sindex._tables.Frame`.
#[derive(FromPyObject)]
pub(crate) struct Frame {
    table: Vec<NamedColumn>,
    has_names: bool,
}

impl Frame {
    /// New rows without names of their own are matched by place.
    pub(crate) fn into_new_rows(self) -> PyResult<Table> {
        let has_names = self.has_names;
        Ok(if has_names {
            self.into_table()?
        } else {
            self.into_table()?.without_names()
        })
    }

    pub(crate) fn into_table(self) -> PyResult<Table> {
        let column = |NamedColumn { name, words, values }| match words {
            None => (name, Column::Numbers(values.to_vec())),
            Some(words) => {
                let places = bytemuck::cast_slice(values.as_ref()).to_vec();
                (name, Column::Words { words, places })
            }
        };
        Table::of_columns(self.table.into_iter().map(column).collect()).map_err(value_error)
    }
}
