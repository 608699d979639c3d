//! How X lay in its file, so that new rows can be matched with it.

use std::path::PathBuf;

use super::columns::Columns;
use super::names::is_garbled;
use super::per_file::ReadFile;
use super::roles::{LabelColumn, Roles};

#[derive(Debug, Default)]
pub(super) struct Origin {
    /// Empty for data in memory.
    pub(super) files: Vec<ReadFile>,
    /// The name of X in its archive.
    pub(super) variable: Option<String>,
    /// The names of X's columns.
    pub(super) columns: Option<Vec<String>>,
    /// The name of the labels' column, if they shared a table with a header.
    pub(super) label_name: Option<String>,
    /// What the table's first column was taken for, if it counts the rows.
    pub(super) leading_counter: Option<Counter>,
    /// How many of X's columns came before the labels, if they shared a table.
    pub(super) label_place: Option<usize>,
    /// The names of the columns that were left out. They are empty if there was no header.
    pub(super) left_out: Vec<String>,
    /// Where X's columns lay, if the user chose them.
    pub(super) chosen: Option<ChosenPlaces>,
    /// The file of X's names and what is wrong with them, if they could not be decoded.
    pub(super) garbled_names: Option<(PathBuf, String)>,
}

/// What a column that goes up by one in each row is.
#[derive(Debug, Clone, Copy)]
pub(super) enum Counter {
    Index,
    Data,
}

/// Places in a table, from 0.
#[derive(Debug)]
pub(super) struct ChosenPlaces {
    pub(super) width: usize,
    pub(super) columns: Vec<usize>,
    pub(super) label: Option<usize>,
}

impl Origin {
    pub(super) fn of_table(roles: &Roles, label: Option<&LabelColumn>) -> Self {
        let columns = roles.columns;
        let Columns { source, table } = columns;
        let has_header = table.names().is_some();
        let is_annotated = !roles.annotating.is_empty();

        // New rows with one column fewer could lack the labels or an annotation, so their place decides nothing.
        let placed_label = label.filter(|_| !is_annotated);
        let has_own_layout = !source.options.columns.is_empty() || (is_annotated && !has_header);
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

        Self {
            columns: has_header.then(|| columns.names(&roles.kept)),
            label_name: label
                .filter(|_| has_header)
                .map(|label| columns.name(label.column).into()),
            leading_counter: columns.counts_rows(0).then_some(counter),
            label_place: placed_label.map(|label| label.place),
            left_out: columns.names(&[&roles.left_out[..], &roles.annotating].concat()),
            chosen,
            garbled_names: garbled_names.map(|problem| (source.path.into(), problem.into())),
            ..Self::default()
        }
    }
}
