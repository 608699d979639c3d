//! The levels of a category, and which of them a cell is.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use sindex_io::Cell;
use unicode_normalization::UnicodeNormalization;

use crate::columns::Columns;
use crate::error::DataError;
use crate::names::{is_one_of, listed};

const YES: &[&str] = &["yes", "y", "true", "t", "ja", "oui", "si", "sí", "1"];
const NO: &[&str] = &["no", "n", "false", "f", "nein", "non", "0"];
const NO_AND_YES: [&str; 2] = ["no", "yes"];
/// Shorter words that differ in letter case may be different levels, as the genotypes `Aa` and `aa` are.
const LEAST_CASELESS_LETTERS: usize = 3;

/// The levels of a column in their order, with each row's place among them, or NaN.
pub(super) struct Levels {
    pub(super) names: Vec<String>,
    pub(super) places: Vec<f64>,
}

/// Numbers come first, by value, and then words by the alphabet.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Number(i64),
    Word(String),
}

impl Levels {
    pub(super) fn of(cells: &[Cell]) -> Self {
        let spellings = || cells.iter().filter_map(spelling);
        let is_yes = |word: Cow<str>| is_one_of(&word, YES);
        let is_answer = |word: Cow<str>| is_one_of(&word, YES) || is_one_of(&word, NO);
        let has_words = cells.iter().any(|cell| matches!(cell, Cell::Word(_)));
        if has_words && spellings().all(is_answer) && spellings().any(is_yes) && !spellings().all(is_yes) {
            let place = |cell: &Cell| spelling(cell).map_or(f64::NAN, |word| f64::from(is_yes(word)));
            return Self {
                names: NO_AND_YES.map(String::from).into(),
                places: cells.iter().map(place).collect(),
            };
        }

        // Of the spellings of a level, the first in the alphabet names it, whatever the order of the rows.
        let mut known: BTreeMap<(Rank, String), Cow<str>> = BTreeMap::new();
        for (cell, word) in cells.iter().filter_map(|cell| Some((cell, spelling(cell)?))) {
            let name = known
                .entry((rank_of(cell, &word), key_of(&word)))
                .or_insert(word.clone());
            *name = word.min(name.clone());
        }
        let names: Vec<String> = known.into_values().map(String::from).collect();
        let index = index_of(&names);
        let place = |cell: &Cell| spelling(cell).and_then(|word| index.get(&key_of(&word)).copied());
        Self {
            places: cells.iter().map(|cell| place(cell).unwrap_or(f64::NAN)).collect(),
            names,
        }
    }

    /// Two levels that differ only in letter case, if there are any.
    pub(super) fn twins(&self) -> Option<&[String]> {
        let mut pairs = self.names.windows(2);
        pairs.find(|pair| pair[0].to_lowercase() == pair[1].to_lowercase())
    }
}

fn spelling<'a>(cell: &Cell<'a>) -> Option<Cow<'a, str>> {
    match *cell {
        Cell::Number(value) => Some((value + 0.0).to_string().into()),
        Cell::Word(text) | Cell::Malformed(text) | Cell::Nothing(text) => Some(text.into()),
        Cell::Missing => None,
    }
}

fn rank_of(cell: &Cell, word: &str) -> Rank {
    match *cell {
        // The bits of a float rise with its size.
        Cell::Number(value) => Rank::Number(value.abs().to_bits() as i64 * value.signum() as i64),
        _ => Rank::Word(key_of(word).to_lowercase()),
    }
}

/// What all spellings of a level share.
fn key_of(word: &str) -> String {
    let composed: String = word.nfkc().collect();
    let word = composed.split_whitespace().collect::<Vec<_>>().join(" ");
    match word.chars().filter(|letter| letter.is_alphabetic()).count() {
        LEAST_CASELESS_LETTERS.. => word.trim_end_matches('.').to_lowercase(),
        _ => word,
    }
}

fn index_of(names: &[String]) -> HashMap<String, f64> {
    let places = names.iter().enumerate();
    places.map(|(place, name)| (key_of(name), place as f64)).collect()
}

/// The place of each new row among the `names`. Another level is refused, or if missing values are dropped, is one.
pub(super) fn places_among(
    names: &[String],
    columns: Columns,
    column: usize,
    notes: &mut Vec<String>,
) -> Result<Vec<f64>, DataError> {
    let index = index_of(names);
    let place_of = |word: &str| match index.get(&key_of(word)) {
        None if names == NO_AND_YES && (is_one_of(word, YES) || is_one_of(word, NO)) => {
            Some(f64::from(is_one_of(word, YES)))
        }
        found => found.copied(),
    };
    let quoted = |name: &String| format!("`{}`", name.escape_debug());

    let (mut places, mut unseen) = (Vec::new(), Vec::new());
    for (row, cell) in columns.table.cells(column).iter().enumerate() {
        let word = spelling(cell);
        let place = word.as_deref().and_then(place_of);
        if place.is_none() && word.is_some() && !columns.source.options.drops_missing {
            let known = listed(names.iter().map(quoted));
            let problem = format!(
                "a level that the fit has not seen; it knows {known}; ⟦drop_missing⟧ leaves such predictions empty"
            );
            return Err(columns.fault_at(row, column, &problem));
        }
        unseen.extend(word.filter(|_| place.is_none()).map(String::from));
        places.push(place.unwrap_or(f64::NAN));
    }

    unseen.sort();
    unseen.dedup();
    if !unseen.is_empty() {
        let (column, unseen) = (columns.describe(column), listed(unseen.iter().map(quoted)));
        notes.push(format!(
            "{column} has levels that the fit has not seen, which count as missing: {unseen}"
        ));
    }
    Ok(places)
}
