//! A sweep as one result over a grid of two settings.

use std::collections::HashMap;

use sindex_lab::{CellResults, Results};
use sindex_report::{HeatCell, HeatMap};

use crate::error::FigureError;
use crate::plots::sweep::caveats::lost_trials;
use crate::plots::sweep::grid::{coordinate, is_numeric, spelled};
use crate::plots::sweep::layout::Layout;
use crate::plots::sweep::measure::{Measure, Reading};
use crate::plots::sweep::picture::Picture;
use crate::reduce::group::group_by;
use crate::reduce::words::setting_symbol;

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

    let columns = Ticks::along(results, column_key, row_key);
    let rows = Ticks::along(results, row_key, column_key);
    let heat = |column: usize, row: usize| {
        let cell = cells.get(&[columns.names[column].clone(), rows.names[row].clone()]);
        heat_cell(cell.map_or(Reading::Missing, |cell| measure.of_cell(cell)))
    };

    let across = setting_symbol(column_key);
    let up = setting_symbol(row_key);
    let title = measure.typical_name();
    let map = HeatMap::new(
        &title,
        (across.into(), columns.names.clone()),
        (up.into(), rows.names.clone()),
        heat,
    );
    let map = map.with_columns_at(&columns.positions).with_rows_at(&rows.positions);
    let caption = format!("{title} over {across} and {up}.{}", lost_trials(results, measure));
    Ok(Picture::new(map, caption))
}

fn heat_cell(reading: Reading) -> HeatCell {
    match reading {
        Reading::Value(estimate) => HeatCell::Value(estimate.value),
        Reading::Incomplete(estimate) => HeatCell::Incomplete(estimate.value),
        Reading::AtLeast(bound) => HeatCell::AtLeast(bound),
        Reading::Diverged => HeatCell::Diverged,
        Reading::Missing => HeatCell::Missing,
    }
}

/// The name of a cell's column or row.
fn name(cell: &CellResults, key: &str) -> String {
    spelled(cell, key).unwrap_or_default()
}

/// The values of one setting: numbers in increasing order, and words in that of the sweep file.
struct Ticks {
    names: Vec<String>,
    /// Empty for words.
    positions: Vec<f64>,
}

impl Ticks {
    fn along(results: &Results, key: &str, other_key: &str) -> Self {
        // A formula such as 0.1/d varies along the other axis too, so it is read where that is least.
        let mut cells: Vec<&CellResults> = results.cells.iter().collect();
        cells.sort_by_cached_key(|cell| coordinate(cell, other_key).map(f64::to_bits));
        let groups = group_by(cells, |cell| name(cell, key));

        let placed = groups.iter().map(|(name, cells)| {
            Some((
                coordinate(cells[0], key).filter(|place| place.is_finite())?,
                name.clone(),
            ))
        });
        let placed: Option<Vec<(f64, String)>> = placed.collect();
        let Some(mut placed) = placed.filter(|_| is_numeric(results, key)) else {
            return Self {
                names: groups.into_iter().map(|(name, _)| name).collect(),
                positions: Vec::new(),
            };
        };

        placed.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (positions, names) = placed.into_iter().unzip();
        Self { names, positions }
    }
}
