//! The data set itself, however it was obtained.

use std::fmt;

use sha2::{Digest, Sha256};
use sindex_model::{Matrix, Precision};

use super::annotations::Annotations;
use super::id_column::IdColumn;
use super::origin::Origin;
use super::provenance::Provenance;
use crate::error::DataError;

/// The largest entry of X in single precision. Its square is still below `f32::MAX`, which is about 3·10³⁸.
const LARGEST_SINGLE_ENTRY: f64 = 1e18;

/// An X with its labels.
pub struct Dataset {
    pub(crate) x: Matrix<'static>,
    pub(crate) labels: Vec<f64>,
    pub(crate) annotations: Annotations,
    /// The name of the labels' column or variable.
    pub(super) target: Option<String>,
    /// The number that each row had in its file, from 1, if some were dropped.
    pub(crate) row_numbers: Option<Vec<usize>>,
    /// The numbers of those that were dropped.
    pub(crate) dropped_rows: Vec<usize>,
    /// θ*, or several orthonormal directions one after another.
    pub(crate) teacher: Option<Vec<f64>>,
    pub(crate) start: Option<Vec<f64>>,
    /// How the labels were drawn, if they are a sample's.
    pub(crate) provenance: Option<Provenance>,
    pub(super) origin: Origin,
    /// The names of X's columns, if some are levels.
    pub(super) coded_names: Option<Vec<String>>,
    /// The words of the labels 0 and 1.
    pub(super) outcomes: Option<Vec<String>>,
    /// The columns that identify the rows, with a cell for each of the file's.
    pub(super) ids: Vec<IdColumn>,
    pub(super) notes: Vec<String>,
    /// Says where the groups come from, if they were guessed. It concerns only fits.
    pub(super) groups_note: Option<String>,
}

impl Dataset {
    /// X and labels that are known to go together, and nothing else.
    pub(super) fn unchecked(x: Matrix<'static>, labels: Vec<f64>) -> Self {
        Self {
            x,
            labels,
            annotations: Annotations::default(),
            target: None,
            row_numbers: None,
            dropped_rows: Vec::new(),
            teacher: None,
            start: None,
            provenance: None,
            origin: Origin::default(),
            coded_names: None,
            outcomes: None,
            ids: Vec::new(),
            notes: Vec::new(),
            groups_note: None,
        }
    }

    /// The samples, one in each row.
    pub fn x(&self) -> &Matrix<'static> {
        &self.x
    }

    /// y, one value for each row of X.
    pub fn labels(&self) -> &[f64] {
        &self.labels
    }

    /// The name of the labels' column or variable, if it has one.
    pub fn target(&self) -> Option<&str> {
        self.target.as_deref()
    }

    /// The weights, counts and groups of the rows.
    pub fn annotations(&self) -> &Annotations {
        &self.annotations
    }

    /// The number that each row had in its file, from 1, if some were dropped.
    pub fn row_numbers(&self) -> Option<&[usize]> {
        self.row_numbers.as_deref()
    }

    /// The numbers of the rows that were dropped for a missing value.
    pub fn dropped_rows(&self) -> &[usize] {
        &self.dropped_rows
    }

    /// The file's `theta0`.
    pub fn start(&self) -> Option<&[f64]> {
        self.start.as_deref()
    }

    /// How the labels were drawn, if they are a sample's.
    pub fn provenance(&self) -> Option<&Provenance> {
        self.provenance.as_ref()
    }

    /// The file's `theta_star`: one direction, or several orthonormal ones after one another.
    pub fn directions(&self) -> Option<&[f64]> {
        self.teacher.as_deref()
    }

    /// The file's `theta_star`, if that is one direction.
    pub fn teacher(&self) -> Option<&[f64]> {
        self.teacher.as_deref().filter(|teacher| teacher.len() == self.x.d())
    }

    /// The names of X's columns, if the file had a header.
    pub fn columns(&self) -> Option<&[String]> {
        self.coded_names.as_deref().or(self.origin.columns.as_deref())
    }

    /// Whether some columns were words or dates.
    pub fn is_coded(&self) -> bool {
        self.coded_names.is_some()
    }

    /// The words that the labels 0 and 1 stand for, if they were words.
    pub fn outcomes(&self) -> Option<&[String]> {
        self.outcomes.as_deref()
    }

    /// The columns that identify the rows, if it was read [with coding](crate::ReadOptions::with_coding). They still have
    /// the rows that were dropped.
    pub fn ids(&self) -> &[IdColumn] {
        &self.ids
    }

    /// The link that drew the labels, as the setting `link` spells it, if they are those of a sample.
    pub fn link(&self) -> Option<&str> {
        self.provenance.as_ref().map(|provenance| provenance.link.as_str())
    }

    /// Says that [`Dataset::link`] is used, or that the link named `asked` is another.
    pub fn link_note(&self, asked: Option<&str>) -> Option<String> {
        self.provenance.as_ref()?.note(asked)
    }

    /// Refuses names of X that could not be decoded. Only what reports or matches the names needs them.
    pub fn check_names(&self) -> Result<(), DataError> {
        self.origin.check_names()
    }

    /// The choices made in reading the files that their owner should see.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Those, and the choices that concern only a fit.
    pub fn notes_for_fit(&self) -> Vec<String> {
        self.notes.iter().chain(&self.groups_note).cloned().collect()
    }

    /// A digest of the numbers, so that a sweep notices when its file has changed. Stored sweeps depend on its bytes.
    pub fn fingerprint(&self) -> Vec<u8> {
        let mut hash = Sha256::new();

        let mut row = vec![0.0; self.x.d()];
        for index in 0..self.x.n() {
            self.x.read_row(index, &mut row);
            absorb(&mut hash, &row);
        }
        absorb(&mut hash, &self.labels);
        absorb(&mut hash, self.teacher.as_deref().unwrap_or_default());
        absorb(&mut hash, self.start.as_deref().unwrap_or_default());

        hash.finalize().to_vec()
    }

    /// The same with X in the precision of a run.
    pub fn in_precision(self, precision: Precision) -> Result<Self, DataError> {
        if self.x.precision() == precision {
            return Ok(self);
        }
        if precision == Precision::F32 && has_entry_beyond(&self.x, LARGEST_SINGLE_ENTRY) {
            let problem = "X has entries too large for single precision; use f64";
            return Err(DataError::setting("precision", problem));
        }

        Ok(Self {
            x: self.x.with_precision(precision),
            ..self
        })
    }
}

/// Shows the shape of X in place of the numbers, which may fill gigabytes.
impl fmt::Debug for Dataset {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Dataset")
            .field("n", &self.x.n())
            .field("d", &self.x.d())
            .field("columns", &self.columns())
            .field("notes", &self.notes)
            .finish_non_exhaustive()
    }
}

/// Hashes a list and a byte that ends it, so that a θ* cannot pass for an equal θ₀.
fn absorb(hash: &mut Sha256, values: &[f64]) {
    let mut bytes: Vec<u8> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
    bytes.push(0);
    hash.update(bytes);
}

fn has_entry_beyond(x: &Matrix, limit: f64) -> bool {
    let mut row = vec![0.0; x.d()];
    (0..x.n()).any(|index| {
        x.read_row(index, &mut row);
        row.iter().any(|value| value.abs() > limit)
    })
}
