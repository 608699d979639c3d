//! A sweep as one result over a grid of two settings.

use std::collections::HashMap;

use sindex_lab::{CellResults, Results};
use sindex_report::HeatMap;

use crate::error::FigureError;
use crate::plots::sweep::grid::{coordinate, spelled};
use crate::plots::sweep::layout::Layout;
use crate::plots::sweep::measure::Measure;
use crate::plots::sweep::picture::Picture;
use crate::reduce::group::distinct;
use crate::reduce::words::symbol;

/// The layout's x runs along the columns, and `row_key` along the rows.
pub(super) fn draw(layout: &Layout, row_key: &str, measure: Measure) -> Result<Picture, FigureError> {
    let results = layout.results;
    let column_key = layout.x.key();

    let place = |cell| [name(cell, column_key), name(cell, row_key)];
    let cells: HashMap<[String; 2], &CellResults> = results.cells.iter().map(|cell| (place(cell), cell)).collect();
    if cells.len() < results.cells.len() {
        let problem =
            format!("a heat map needs one cell for each {column_key} and {row_key}, and this sweep varies more");
        return Err(FigureError::refusal("y", problem));
    }

    let columns = names_along(results, column_key);
    let rows = names_along(results, row_key);
    let value = |column: usize, row: usize| {
        let cell = cells.get(&[columns[column].clone(), rows[row].clone()]);
        let estimate = cell.and_then(|cell| measure.estimate(cell));
        estimate.map_or(f64::NAN, |estimate| estimate.value)
    };

    let across = symbol(column_key);
    let up = symbol(row_key);
    let map = HeatMap::new(
        measure.symbol(),
        (across.into(), columns.clone()),
        (up.into(), rows.clone()),
        value,
    );
    let caption = format!("{} over {across} and {up}.", measure.symbol());
    Ok(Picture::of_heat_map(map, caption))
}

/// The name of a cell's column or row.
fn name(cell: &CellResults, key: &str) -> String {
    spelled(cell, key).unwrap_or_default()
}

/// The values of `key`: numbers in increasing order, and words in that of the sweep file.
fn names_along(results: &Results, key: &str) -> Vec<String> {
    let mut cells: Vec<&CellResults> = results.cells.iter().collect();
    // Settings are not negative, so their bits are in their order.
    cells.sort_by_cached_key(|cell| coordinate(cell, key).map(f64::to_bits));
    distinct(cells.into_iter().map(|cell| name(cell, key)))
}
