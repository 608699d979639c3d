//! How X lay in its file, so that new rows can be matched with it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::annotations::Annotation;
use super::coding::Coding;
use super::columns::Columns;
use super::names::is_garbled;
use super::per_file::ReadFile;
use super::roles::{LabelColumn, Roles};
use crate::error::DataError;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Origin {
    /// Empty for data in memory.
    #[serde(skip)]
    pub(super) files: Vec<ReadFile>,
    /// The name of X in its archive.
    pub(super) variable: Option<String>,
    /// The names of the columns that X was made of.
    pub(super) columns: Option<Vec<String>>,
    /// How each became columns of X. It is empty if all are numbers.
    pub(super) codings: Vec<Coding>,
    /// The names of the columns of free text, which may identify the rows.
    pub(super) texts: Vec<String>,
    /// The name of the exposure's column.
    pub(super) exposure: Option<String>,
    /// What the table's first column was taken for, if it counts the rows.
    pub(super) leading_counter: Option<Counter>,
    /// How many of X's columns came before the labels, if they shared a table.
    pub(super) label_place: Option<usize>,
    /// The names of the columns that were left out. They are empty if there was no header.
    pub(super) left_out: Vec<String>,
    /// Where X's columns lay, if the user chose them.
    pub(super) chosen: Option<ChosenPlaces>,
    /// The file of X's names and what is wrong with them, if they could not be decoded.
    #[serde(skip)]
    pub(super) garbled_names: Option<(PathBuf, String)>,
}

/// What a column that goes up by one in each row is.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Counter {
    Index,
    Data,
}

/// Places in a table, from 0.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct ChosenPlaces {
    pub(super) width: usize,
    pub(super) columns: Vec<usize>,
    pub(super) label: Option<usize>,
}

impl Origin {
    /// Refuses names of X that could not be decoded.
    pub(super) fn check_names(&self) -> Result<(), DataError> {
        match self.garbled_names.clone() {
            Some((path, problem)) => Err(DataError::File { path, problem }),
            None => Ok(()),
        }
    }

    pub(super) fn of_table(roles: &Roles, label: Option<&LabelColumn>) -> Self {
        let columns = roles.columns;
        let Columns { source, table } = columns;
        let has_header = table.names().is_some();
        let is_annotated = !roles.annotating.is_empty();

        // New rows with one column fewer could lack the labels or an annotation, so their place decides nothing.
        let placed_label = label.filter(|_| !is_annotated);
        let has_own_layout =
            !source.options.columns.is_empty() || (!has_header && (is_annotated || !roles.excluded.is_empty()));
        let chosen = has_own_layout.then(|| ChosenPlaces {
            width: table.width(),
            columns: roles.kept.clone(),
            label: placed_label.map(|label| label.column),
        });
        let has_garbled_name = roles.kept.iter().any(|&column| is_garbled(columns.name(column)));
        let garbled_names = columns.garbled_names().filter(|_| has_garbled_name);
        let counter = if roles.kept.contains(&0) {
            Counter::Data
        } else {
            Counter::Index
        };

        let annotated = source.options.annotations().zip(&roles.annotating);
        let exposure = annotated
            .filter(|((annotation, _), _)| *annotation == Annotation::Exposure)
            .map(|(_, &column)| column)
            .next();

        Self {
            columns: has_header.then(|| columns.names(&roles.kept)),
            leading_counter: columns.counts_rows(0).then_some(counter),
            label_place: placed_label
                .filter(|_| roles.excluded.is_empty())
                .map(|label| label.place),
            left_out: columns.names(&[&roles.left_out[..], &roles.annotating].concat()),
            texts: columns.names(&Vec::from_iter(
                roles
                    .excluded
                    .iter()
                    .copied()
                    .filter(|&column| columns.holds_words(column)),
            )),
            exposure: exposure.and_then(|column| columns.sole_name(&[column])),
            chosen,
            garbled_names: garbled_names.map(|problem| (source.path.into(), problem.into())),
            ..Self::default()
        }
    }
}
