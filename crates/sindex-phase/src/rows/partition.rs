//! Rows in sets.

use std::collections::HashMap;
use std::hash::Hash;

/// Each set is known by one of its rows. By default every row is a set of its own, which takes no memory.
#[derive(Debug, Clone, Default)]
pub(crate) struct Partition {
    leaders: Option<Vec<usize>>,
}

impl Partition {
    /// `leaders` has, for each row, the row that its set is known by.
    pub(crate) fn of_leaders(leaders: Vec<usize>) -> Self {
        let joins_rows = leaders.iter().enumerate().any(|(row, &leader)| leader != row);
        Self {
            leaders: joins_rows.then_some(leaders),
        }
    }

    /// Rows with equal keys are a set, known by the first of them.
    pub(crate) fn of_keys<K: Hash + Eq>(keys: impl Iterator<Item = K>) -> Self {
        let mut firsts = HashMap::new();
        let leaders = keys.enumerate().map(|(row, key)| *firsts.entry(key).or_insert(row));
        Self::of_leaders(leaders.collect())
    }

    pub(crate) fn joins_rows(&self) -> bool {
        self.leaders.is_some()
    }

    /// The set of this row.
    #[inline]
    pub(crate) fn of(&self, row: usize) -> usize {
        self.leaders.as_ref().map_or(row, |leaders| leaders[row])
    }

    /// The sets of these rows, each once, in the order in which they are met.
    pub(crate) fn among(&self, rows: impl Iterator<Item = usize>) -> Vec<usize> {
        let Some(leaders) = &self.leaders else {
            return rows.collect();
        };
        let mut is_met = vec![false; leaders.len()];
        rows.map(|row| leaders[row])
            .filter(|&set| !std::mem::replace(&mut is_met[set], true))
            .collect()
    }
}
