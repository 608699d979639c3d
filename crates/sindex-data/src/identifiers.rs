//! Columns that say which row is which. They show which rows belong together, and whether two files are in step.

use std::collections::HashSet;

use sindex_io::Key;

use super::annotations::{Annotation, RawAnnotations, numbered};
use super::options::{NO_GROUPS, ReadOptions};

/// With fewer groups, folds are few and standard errors rough, so a finer identifier is preferred.
const AMPLE_GROUPS: usize = 10;

/// A column that identifies rows.
pub(super) struct Identifier {
    /// Empty if it has none.
    pub(super) name: String,
    /// As messages name it.
    pub(super) description: String,
    pub(super) kind: Identifies,
    pub(super) keys: Vec<Option<Key>>,
    /// False if it is known not to, which spares a search of a long table.
    pub(super) may_repeat: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Identifies {
    /// A subject, a sample or the like, as `id` does.
    Thing,
    /// A row of some table, as the index of a data frame does.
    Row,
    /// Only the row's place in this file: it counts from 0 or 1.
    Place,
}

/// Groups that the user did not name.
struct GuessedGroups {
    groups: Vec<usize>,
    note: String,
    count: usize,
}

impl Identifier {
    /// Its groups, if it names several things and one of them twice. A row without a name stands alone.
    fn groups(&self) -> Option<GuessedGroups> {
        let keys = self.keys.iter().enumerate();
        let groups = numbered(keys.map(|(row, key)| key.as_ref().ok_or(row)));
        let count = groups.iter().max()? + 1;

        let note = format!(
            "took the {count} values of {} as groups, since they repeat; if the rows are independent, give ⟦groups={NO_GROUPS}⟧",
            self.description
        );
        (2..groups.len())
            .contains(&count)
            .then_some(GuessedGroups { groups, note, count })
    }

    /// Why the rows of `self` are not those of `x` in turn, if there is a sign of that.
    fn disagreement(&self, x: &Self) -> Option<String> {
        let mut pairs = self.keys.iter().zip(&x.keys).enumerate();
        let (row, own, other) = pairs.find_map(|(row, pair)| match pair {
            (Some(own), Some(other)) if own != other => Some((row, own, other)),
            _ => None,
        })?;

        let [own_keys, x_keys] = [self, x].map(|column| column.keys.iter().flatten().collect::<HashSet<&Key>>());
        if own_keys == x_keys {
            return Some("the index lists X's rows in another order; sort both files by it".into());
        }

        // A file that was numbered anew says nothing about the numbers in the other.
        let is_renumbered = self.kind == Identifies::Place || x.kind == Identifies::Place;
        let do_overlap = 2 * own_keys.intersection(&x_keys).count() > own_keys.len();
        (!is_renumbered && (self.has_name_of(x) || do_overlap)).then(|| {
            format!(
                "{} has `{own}` in row {}, where X's file has `{other}`; give both files the same rows in the same order",
                self.description,
                row + 1
            )
        })
    }

    fn has_name_of(&self, other: &Self) -> bool {
        self.name.to_lowercase() == other.name.to_lowercase()
    }
}

/// Takes the groups from an identifier that repeats, unless the options speak of groups. Returns a note if it did.
pub(super) fn add_guessed_groups(
    options: &ReadOptions,
    identifiers: &[Identifier],
    annotations: &mut RawAnnotations,
) -> Option<String> {
    let guess = options.guesses_groups().then(|| guess_groups(identifiers))??;
    let groups = guess.groups.into_iter().map(|group| group as f64);
    annotations.insert(Annotation::Groups, groups.collect());
    Some(guess.note)
}

/// The groups of the identifier that repeats. Of several, the coarsest that leaves ample groups, or else the finest.
fn guess_groups(identifiers: &[Identifier]) -> Option<GuessedGroups> {
    let of_things = identifiers
        .iter()
        .filter(|column| column.kind == Identifies::Thing && column.may_repeat);
    let (ample, few): (Vec<_>, Vec<_>) = of_things
        .filter_map(Identifier::groups)
        .partition(|guess| guess.count >= AMPLE_GROUPS);

    let coarsest = ample.into_iter().min_by_key(|guess| guess.count);
    coarsest.or_else(|| few.into_iter().max_by_key(|guess| guess.count))
}

/// Why the rows of the labels' file are not those of X's in turn, if their identifiers show that.
pub(super) fn disagreement(of_labels: &[Identifier], of_x: &[Identifier]) -> Option<String> {
    let pairs = of_labels.iter().flat_map(|own| of_x.iter().map(move |x| (own, x)));
    let pairs: Vec<_> = pairs.filter(|(own, x)| own.keys.len() == x.keys.len()).collect();

    // Where the files agree on `id`, it does not matter what index pandas gave each.
    let name_same_things = |(own, x): &(&Identifier, &Identifier)| own.kind == Identifies::Thing && own.has_name_of(x);
    let mut compared: Vec<_> = pairs.iter().copied().filter(name_same_things).collect();
    if compared.is_empty() {
        compared.extend(pairs.first());
    }
    compared.into_iter().find_map(|(own, x)| own.disagreement(x))
}
