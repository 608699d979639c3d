//! Tables of a sweep file that stand where none of their keys could take effect.

use super::scale::Scale;
use super::tree::{Item, Table};
use crate::error::LabError;
use crate::settings::canonical;

/// The keys of a sweep file that are no settings.
pub(super) const STRUCTURE_KEYS: &[&str] = &["series", "label", "best_of", "find", "within", "quick", "full"];

/// The tables around a key.
#[derive(Debug, Clone, Copy, Default)]
struct Place {
    in_scale: bool,
    in_series: bool,
}

/// Refuses what would be dropped without a word. Values of the wrong type are left to the grid.
pub(super) fn check(file: &Table, scale: Scale) -> Result<(), LabError> {
    check_table(file, Place::default())?;
    check_overrides_are_used(file, scale)
}

/// Looks into every table, also those that this scale does not read.
fn check_table(table: &Table, place: Place) -> Result<(), LabError> {
    for item in table {
        match canonical(&item.name, STRUCTURE_KEYS).map_err(|error| item.locate(error))? {
            key @ ("quick" | "full") => {
                if place.in_scale {
                    return Err(item.refusal(key, "cannot stand inside [quick] or [full]; move it out"));
                }
                if let Some(overrides) = item.value.as_table() {
                    check_table(
                        overrides,
                        Place {
                            in_scale: true,
                            ..place
                        },
                    )?;
                }
            }
            "series" => {
                let tables = item.value.as_tables();
                if place.in_series {
                    return Err(item.refusal("series", "a series can have no series inside it; move it out"));
                }
                if tables.as_ref().is_some_and(Vec::is_empty) {
                    return Err(item.refusal("series", "the list is empty; give a [[series]] or leave this out"));
                }

                // A series of a scale may have its own table for that scale.
                let inside = Place {
                    in_scale: false,
                    in_series: true,
                };
                for series in tables.into_iter().flatten() {
                    check_table(series, inside)?;
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// A series is laid over the file's `[quick]` or `[full]`, so a key that every series sets would not be overridden.
fn check_overrides_are_used(file: &Table, scale: Scale) -> Result<(), LabError> {
    let Some(overrides) = overrides_in(file, scale) else {
        return Ok(());
    };
    let series = find(overrides, "series").or(find(file, "series"));
    let Some(series) = series.and_then(|item| item.value.as_tables()) else {
        return Ok(());
    };

    for item in overrides {
        let key = canonical(&item.name, STRUCTURE_KEYS)?;
        let is_hidden_by =
            |series: &&Table| sets(series, key) && !overrides_in(series, scale).is_some_and(|own| sets(own, key));
        if series.iter().all(is_hidden_by) {
            let problem = format!(
                "every series sets this, so its value under [{scale}] would have no effect; \
                 write {scale} = {{ {key} = … }} in each series"
            );
            return Err(item.refusal(key, &problem));
        }
    }
    Ok(())
}

fn overrides_in(table: &Table, scale: Scale) -> Option<&Table> {
    find(table, scale.name())?.value.as_table()
}

/// `n` and `delta` set the same thing.
fn sets(table: &Table, key: &str) -> bool {
    match key {
        "n" | "delta" => find(table, "n").or(find(table, "delta")).is_some(),
        key => find(table, key).is_some(),
    }
}

fn find<'a>(table: &'a Table, key: &str) -> Option<&'a Item> {
    let has_key = |item: &&Item| canonical(&item.name, STRUCTURE_KEYS).is_ok_and(|name| name == key);
    table.iter().find(has_key)
}
