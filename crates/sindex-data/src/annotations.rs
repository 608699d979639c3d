//! What may be said of each row besides X and its label: its weight, its count, its group and its exposure.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;

use sindex_io::Key;

/// One thing that is said of every row. Only fits use them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Annotation {
    /// How much the row weighs in the loss.
    Weights,
    /// How many times the row was seen.
    Counts,
    /// Which rows belong together, in folds and in standard errors.
    Groups,
    /// The time or the size over which a count was taken.
    Exposure,
}

impl Annotation {
    /// Each of them.
    pub const ALL: [Self; 4] = [Self::Weights, Self::Counts, Self::Groups, Self::Exposure];

    /// Its flag and its keyword.
    pub fn name(self) -> &'static str {
        match self {
            Self::Weights => "weights",
            Self::Counts => "counts",
            Self::Groups => "groups",
            Self::Exposure => "exposure",
        }
    }
}

/// Annotations as they are read, with a number for each group and NaN for a missing value.
pub(super) type RawAnnotations = BTreeMap<Annotation, Vec<f64>>;

/// The annotations of a data set, with one entry for each row.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Annotations {
    /// How much each row weighs in a fit.
    pub weights: Option<Vec<f64>>,
    /// How many times each row was seen. They need not be whole.
    pub counts: Option<Vec<f64>>,
    /// The group of each row, numbered from 0 in the order of their first rows.
    pub groups: Option<Vec<usize>>,
    /// The exposure of each row's count.
    pub exposure: Option<Vec<f64>>,
}

impl Annotations {
    pub(super) fn of(raw: RawAnnotations) -> Self {
        let mut annotations = Self::default();
        annotations.extend(raw);
        annotations
    }

    pub(super) fn extend(&mut self, raw: RawAnnotations) {
        for (annotation, values) in raw {
            self.set(annotation, values);
        }
    }

    pub(super) fn set(&mut self, annotation: Annotation, values: Vec<f64>) {
        match annotation {
            Annotation::Weights => self.weights = Some(values),
            Annotation::Counts => self.counts = Some(values),
            Annotation::Exposure => self.exposure = Some(values),
            Annotation::Groups => self.groups = Some(numbered(values.into_iter().map(Key::of_number))),
        }
    }

    /// The row's weight times its count.
    pub fn share_of(&self, row: usize) -> f64 {
        let factors = self.weights.iter().chain(&self.counts);
        factors.map(|factors| factors[row]).product()
    }
}

/// Gives equal keys the same number, from 0 in the order in which they first appear.
pub(super) fn numbered<K: Hash + Eq>(keys: impl IntoIterator<Item = K>) -> Vec<usize> {
    let mut numbers = HashMap::new();
    let number_of = |key: K| {
        let next = numbers.len();
        *numbers.entry(key).or_insert(next)
    };
    keys.into_iter().map(number_of).collect()
}
