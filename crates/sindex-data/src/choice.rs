//! The columns that a user names for X.

use super::columns::Columns;
use super::names::matching;
use crate::error::DataError;

/// Advice lists so many names, and more columns by number.
const MOST_SPELLED_NAMES: usize = 8;

/// The columns of these names, numbers from 1 and ranges, in this order. A name wins over a number.
pub(super) fn find_chosen(columns: Columns, items: &[String]) -> Result<Vec<usize>, DataError> {
    find_listed(columns, items, "columns")
}

/// The same for the option of this `key`.
pub(super) fn find_listed(columns: Columns, items: &[String], key: &str) -> Result<Vec<usize>, DataError> {
    let mut chosen = Vec::new();
    let mut is_chosen = vec![false; columns.table.width()];

    for item in items {
        for column in find_item(columns, item, key)? {
            if std::mem::replace(&mut is_chosen[column], true) {
                let column = columns.describe(column);
                return Err(columns
                    .source
                    .error(format!("⟦{key}⟧ lists {column} twice; list it once")));
            }
            chosen.push(column);
        }
    }
    Ok(chosen)
}

fn find_item(columns: Columns, item: &str, key: &str) -> Result<Vec<usize>, DataError> {
    let table = columns.table;
    let all = 0..table.width();

    let named = matching(
        all.clone().filter(|_| !item.is_empty()),
        |column| columns.name(column),
        item,
    );
    if named.len() > 1 {
        let problem = format!("{} share a name; give one's number in ⟦{key}⟧", columns.list(&named));
        return Err(columns.source.error(problem));
    }
    if !named.is_empty() {
        return Ok(named);
    }

    let (first, last) = item.split_once('-').unwrap_or((item, item));
    let numbered = |number: &str| table.numbered(number.trim().parse().ok()?);
    match (numbered(first), numbered(last)) {
        (Some(first), Some(last)) if first <= last => Ok((first..=last).collect()),
        _ => Err(columns.not_found(item, &format!("each of ⟦{key}⟧"))),
    }
}

/// What the option `columns` takes to mean the `wanted` columns, which must rise.
pub(super) fn spell_chosen(columns: Columns, wanted: &[usize]) -> Option<String> {
    // Other names would need quotes in a shell.
    let is_plain = |name: &String| name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    let names = (wanted.len() <= MOST_SPELLED_NAMES).then(|| columns.names(wanted));

    let number = |column: usize| columns.table.number_in_file(column);
    let range = |run: &[usize]| match *run {
        [first, .., last] => format!("{}-{}", number(first), number(last)),
        _ => number(run[0]).to_string(),
    };
    let ranges = wanted.chunk_by(|left, right| left + 1 == *right).map(range).collect();

    let mut spellings = names
        .filter(|names| names.iter().all(is_plain))
        .into_iter()
        .chain([ranges]);
    let is_right =
        |items: &Vec<String>| !items.is_empty() && find_chosen(columns, items).is_ok_and(|found| found == wanted);
    spellings.find(is_right).map(|items| items.join(","))
}
