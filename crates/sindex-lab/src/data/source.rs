//! One file, with its name on every fault.

use std::path::Path;

use sindex_io::{Archive, Array, Contents, Reader, Table};

use crate::{LabError, available_memory};

#[derive(Clone, Copy)]
pub(super) struct Source<'a>(pub(super) &'a Path);

pub(super) enum Opened {
    /// Text, or a lone array.
    Table(Table),
    Archive(Archive),
}

impl Source<'_> {
    pub(super) fn open(self) -> Result<Opened, LabError> {
        match Reader::new()
            .with_memory(available_memory())
            .open(self.0)
            .map_err(LabError::Read)?
        {
            Contents::Table(table) => Ok(Opened::Table(table)),
            Contents::Array(array) if array.shape().contains(&0) => Err(self.fail(format!(
                "the array has shape {:?}, so it is empty; save it again",
                array.shape()
            ))),
            Contents::Array(array) => Ok(Opened::Table(array.into())),
            Contents::Archive(archive) => Ok(Opened::Archive(archive)),
            _ => Err(self.fail("this holds neither a table nor arrays")),
        }
    }

    pub(super) fn check(self, table: &Table, columns: &[usize]) -> Result<(), LabError> {
        table.check(columns).map_err(|fault| self.fail(fault))
    }

    pub(super) fn select(self, table: Table, columns: &[usize]) -> Result<Array, LabError> {
        table.into_array(columns).map_err(|fault| self.fail(fault))
    }

    pub(super) fn fail(self, problem: impl ToString) -> LabError {
        LabError::Data {
            path: self.0.into(),
            problem: problem.to_string(),
        }
    }
}

/// The first few of `items`, for a message.
pub(super) fn listed(mut items: impl ExactSizeIterator<Item = String>) -> String {
    let shown: Vec<String> = items.by_ref().take(12).collect();
    match items.len() {
        0 if shown.is_empty() => "nothing".into(),
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// Names that mean the labels when nothing is named `y`.
pub(super) fn is_label_name(name: &str) -> bool {
    ["label", "labels", "target", "intensity", "response"]
        .iter()
        .any(|known| known.eq_ignore_ascii_case(name))
}

/// The items spelled exactly as `wanted`, or failing that in another letter case.
pub(super) fn named<'a, T>(items: impl Iterator<Item = (T, &'a str)> + Clone, wanted: &str) -> Vec<T> {
    let (has_exact, lowered) = (items.clone().any(|(_, name)| name == wanted), wanted.to_lowercase());
    let matches = |name: &str| {
        if has_exact {
            name == wanted
        } else {
            name.to_lowercase() == lowered
        }
    };
    items.filter(|(_, name)| matches(name)).map(|(item, _)| item).collect()
}
