//! A panel for each value of a setting.

use sindex_lab::{CellResults, Results};
use sindex_report::Chart;

use crate::error::FigureError;
use crate::plots::sweep::grid::{spelled, varying_keys};
use crate::plots::sweep::picture::Picture;
use crate::reduce::group::group_by;
use crate::reduce::words::setting_symbol;

/// More would be too small to read on one sheet.
const MOST_PANELS: usize = 12;

/// Has `draw` draw the cells of each value of `key`, which may be `label` for the series, on common axes.
pub(super) fn draw(
    results: &Results,
    key: &str,
    draw: impl Fn(&Results) -> Result<Picture, FigureError>,
) -> Result<Picture, FigureError> {
    let title_of = |cell: &CellResults| match key {
        "label" => cell.label.clone(),
        _ => Some(format!("{} = {}", setting_symbol(key), spelled(cell, key)?)),
    };
    let groups = group_by(&results.cells, |cell| title_of(cell));
    if groups.len() < 2 {
        let problem = format!(
            "`{key}` has only one value here; this sweep varies {}",
            varying_keys(results).join(", ")
        );
        return Err(FigureError::refusal("panels", problem));
    }
    if groups.len() > MOST_PANELS {
        let problem = format!(
            "{key} has {} values, and {MOST_PANELS} panels fit; give it as y for a heat map",
            groups.len()
        );
        return Err(FigureError::refusal("panels", problem));
    }

    let mut part = results.clone();
    let (mut charts, mut captions, mut laws) = (Vec::new(), Vec::new(), Vec::new());
    for (title, cells) in groups {
        let title = title.unwrap_or_else(|| format!("no {key}"));
        part.cells = cells.into_iter().cloned().collect();
        if key == "label" {
            // The title says it, so the legend need not.
            part.cells.iter_mut().for_each(|cell| cell.label = None);
        }

        let mut picture = draw(&part)?;
        picture
            .laws
            .iter_mut()
            .for_each(|law| law.curve = format!("{title}, {}", law.curve));
        laws.extend(picture.laws);
        captions.push(format!("{title}: {}", picture.caption));
        charts.push((title, picture.chart));
    }

    Ok(Picture {
        chart: Chart::of_panels(charts).with_shared_axes(),
        caption: captions.join("\n"),
        laws,
    })
}
