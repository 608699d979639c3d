//! The thresholds that a sweep's searches have found, against another setting.

use sindex_lab::{CellResults, Results, Threshold};
use sindex_report::Plot;

use crate::error::FigureError;
use crate::plots::sweep::curves::{x_axis_for_law, y_axis_for_law};
use crate::plots::sweep::layout::{Layout, Placed};
use crate::plots::sweep::picture::Picture;
use crate::reduce::group::distinct;
use crate::reduce::law::Law;
use crate::reduce::log_fits::{LogFits, SortedPoints};
use crate::reduce::needed::Needed;
use crate::reduce::points::Extent;
use crate::reduce::words::setting_symbol;

/// `results` with one cell for each search, so that they can be laid out as any cells are.
pub(super) fn as_cells(results: &Results) -> Results {
    let mut points = results.clone();
    points.cells = results.thresholds.iter().map(|search| search.point.clone()).collect();
    points
}

/// `layout` is of [`as_cells`].
pub(super) fn draw(layout: &Layout, law: Option<Law>) -> Result<Picture, FigureError> {
    let searches: Vec<&Threshold> = layout
        .results
        .cells
        .iter()
        .filter_map(|cell| search_of(layout, cell))
        .collect();
    let [key] = distinct(searches.iter().map(|search| search.key.as_str()))[..] else {
        let problem = "the series search different settings; give `label` as panels";
        return Err(FigureError::refusal("plot", problem));
    };
    let symbol = if key == "link" { "M" } else { setting_symbol(key) };

    let groups = layout.groups();
    let found = |placed: Placed| Some((placed.x, Needed::found_by(search_of(layout, placed.cell)?)?));
    let curves: Vec<Vec<(f64, Needed)>> = groups
        .iter()
        .map(|group| layout.along_x(&group.cells).into_iter().filter_map(found).collect())
        .collect();
    let points = || curves.iter().flatten();
    if points().next().is_none() {
        let problem = format!("no search has found a threshold or a bound yet; give {key} as x and success as y");
        return Err(FigureError::refusal("plot", problem));
    }

    let title = format!("The {symbol} at which half of the trials succeed");
    let x_axis = x_axis_for_law(layout, Extent::of(points().map(|&(x, _)| x)), law);
    let y_axis = y_axis_for_law("", symbol, Extent::of(points().map(|(_, needed)| needed.value())), law);
    let mut fits = LogFits::new(Plot::new(&title, x_axis, y_axis)).against(layout.x_symbol());
    for (group, curve) in groups.iter().zip(&curves) {
        let sorted = SortedPoints::of(curve.iter().copied());
        fits.add_sorted(group.name_or_measured(), group.color, sorted, law);
    }
    let summary = fits.finish();

    let mut caption = format!("{title}; bars are 95% intervals.");
    match searches.len() - points().count() {
        0 => {}
        lacking => {
            caption += &format!(
                " {lacking} of {} searches are unfinished or found no threshold.",
                searches.len()
            )
        }
    }
    Ok(match law {
        Some(law) => {
            Picture::new(summary.plot, format!("{caption} {}", summary.slopes)).with_laws(law, &summary.coefficients)
        }
        None => Picture::new(summary.plot, caption),
    })
}

/// A panel of one series has dropped its cells' labels.
fn search_of<'a>(layout: &Layout<'a>, cell: &CellResults) -> Option<&'a Threshold> {
    let is_its = |search: &&Threshold| {
        let point = &search.point;
        point.given == cell.given
            && point.settings == cell.settings
            && (cell.label.is_none() || point.label == cell.label)
    };
    layout.results.thresholds.iter().find(is_its)
}
