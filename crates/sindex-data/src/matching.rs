//! Which columns of a table of new rows are those of X.

use std::collections::{HashMap, HashSet, VecDeque};

use super::columns::Columns;
use super::origin::{ChosenPlaces, Counter, Origin};
use super::roles::Roles;
use crate::error::DataError;

/// The `d` columns of X, in its order: by name if both tables have a header, and otherwise by place.
pub(super) fn match_columns(columns: Columns, origin: &Origin, d: usize) -> Result<Vec<usize>, DataError> {
    let mut roles = Roles::assign(columns, None, &[])?;
    if let Some(counter) = origin.leading_counter
        && columns.table.names().is_none()
        && columns.counts_rows(0)
    {
        settle_counter(&mut roles, counter);
    }

    match (&origin.columns, &origin.chosen) {
        (Some(wanted), _) if columns.table.names().is_some() => match_by_name(&roles, wanted),
        (_, Some(chosen)) => match_chosen(columns, chosen),
        _ => match_by_place(&roles, origin, d),
    }
}

/// A first column that counts the new rows is what it was in the data, wherever its count begins.
fn settle_counter(roles: &mut Roles, counter: Counter) {
    roles.kept.retain(|&column| column != 0);
    roles.left_out.retain(|&column| column != 0);
    match counter {
        Counter::Data => roles.kept.insert(0, 0),
        Counter::Index => roles.left_out.insert(0, 0),
    }
}

/// The new rows are laid out as the data's table was, with or without its labels, or else hold X's columns alone.
fn match_chosen(columns: Columns, chosen: &ChosenPlaces) -> Result<Vec<usize>, DataError> {
    let (width, d) = (columns.table.width(), chosen.columns.len());
    let places = chosen.columns.iter().copied();

    match chosen.label {
        _ if width == chosen.width => Ok(places.collect()),
        Some(label) if width + 1 == chosen.width => {
            Ok(places.map(|place| place - usize::from(place > label)).collect())
        }
        _ if width == d => Ok((0..d).collect()),
        _ => Err(columns.source.error(format!(
            "the new rows have {width} columns, but the data has {}, of which X is {d}; give them one or the other",
            chosen.width
        ))),
    }
}

/// The columns with the `wanted` names, in that order. Any others are ignored.
fn match_by_name(roles: &Roles, wanted: &[String]) -> Result<Vec<usize>, DataError> {
    let columns = roles.columns;

    let key = if may_ignore_case(columns.table.names().unwrap_or_default(), wanted) {
        str::to_uppercase
    } else {
        str::to_string
    };

    // Columns that share a name are matched in order. An unnamed index is never one of them.
    let mut unmatched: HashMap<String, VecDeque<usize>> = HashMap::new();
    let has_name = |&&column: &&usize| !columns.name(column).is_empty();
    for &column in roles.kept.iter().chain(roles.left_out.iter().filter(has_name)) {
        unmatched
            .entry(key(columns.name(column)))
            .or_default()
            .push_back(column);
    }

    let mut chosen = Vec::new();
    for name in wanted {
        let Some(column) = unmatched.get_mut(&key(name)).and_then(VecDeque::pop_front) else {
            if columns.garbled_names().is_some() {
                return Err(columns.not_found(name, "the column"));
            }
            return Err(columns.source.error(format!(
                "no column is named `{}`, as one of X's is; there are {}",
                name.escape_debug(),
                columns.list(&roles.kept)
            )));
        };
        chosen.push(column);
    }

    Ok(chosen)
}

/// Whether letter case tells no two names apart, in either table, and none of X's from the labels' `y`.
fn may_ignore_case(names: &[String], wanted: &[String]) -> bool {
    let are_distinct = |names: &[String]| {
        let mut seen = HashSet::new();
        names.iter().all(|name| seen.insert(name.to_uppercase()))
    };
    are_distinct(names) && are_distinct(wanted) && !wanted.iter().any(|name| name.eq_ignore_ascii_case("y"))
}

/// The `d` columns of data, in the file's order.
fn match_by_place(roles: &Roles, origin: &Origin, d: usize) -> Result<Vec<usize>, DataError> {
    let Columns { source, table } = roles.columns;

    // A grid of new points may count up as an index does.
    if table.names().is_none() && table.width() == d {
        return Ok((0..d).collect());
    }

    let mut chosen = roles.kept.clone();
    if let Some(place) = place_of_labels(roles, origin, d)? {
        chosen.remove(place);
    }
    let count = chosen.len();
    if count == d {
        return Ok(chosen);
    }

    let remedy = if table.rows() == d {
        "they look transposed, so save their .T"
    } else {
        "keep only X's columns"
    };
    Err(source.error(format!("the new rows have {count} columns, but X has {d}; {remedy}")))
}

/// Which of the kept columns holds labels: one that is named so, or else a spare one where the data set had them.
fn place_of_labels(roles: &Roles, origin: &Origin, d: usize) -> Result<Option<usize>, DataError> {
    if let Some(label) = roles.marked_label(&mut Vec::new())? {
        return Ok(roles.kept.iter().position(|&column| column == label));
    }

    // An index too short to be recognised must not pass for a feature, with a feature for the labels.
    let had_bare_index = origin.columns.is_none() && !origin.left_out.is_empty();
    if had_bare_index && roles.left_out.is_empty() {
        return Ok(None);
    }

    let has_spare_column = roles.kept.len() == d + 1;
    Ok(origin.label_place.filter(|_| has_spare_column))
}
