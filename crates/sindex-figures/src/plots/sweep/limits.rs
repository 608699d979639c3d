//! The limits at d = ∞ that are laid over a sweep's curves.

use std::path::Path;

use sindex_lab::{CellResults, Control, MeanFieldQuery, PathKind, Registry, Start};
use sindex_report::{Color, Datum, Plot, Series};

use crate::error::FigureError;
use crate::plots::sweep::layout::{Group, Horizontal, Layout};
use crate::plots::sweep::measure::Measure;
use crate::plots::trajectory::{limit_name, with_band};
use crate::reduce::group::distinct;

/// What a request says of the paths at d = ∞.
#[derive(Clone, Copy)]
pub(super) struct Overlay<'a> {
    /// Left open, those are drawn that are quick to find, unless the sweep has its own.
    pub(super) is_wanted: Option<bool>,
    pub(super) registry: &'a Registry,
    pub(super) store: Option<&'a Path>,
}

impl<'a> Overlay<'a> {
    /// The query for a `cell`'s path of this `result`, if that is to be drawn.
    pub(super) fn query(self, cell: &'a CellResults, result: &'a str) -> Option<MeanFieldQuery<'a>> {
        let query = MeanFieldQuery::new(&cell.settings, self.registry);
        let query = query.with_result(result).with_store(self.store);
        let is_wanted = || self.is_wanted.unwrap_or_else(|| query.is_usual());
        (!cell.settings.is_limit() && is_wanted()).then_some(query)
    }
}

/// Adds the limit of each curve. Returns what the caption should say of them.
pub(super) fn add_limits(
    plot: &mut Plot,
    layout: &Layout,
    groups: &[Group],
    measure: Measure,
    overlay: Overlay,
) -> Result<String, FigureError> {
    let has_own = layout.results.cells.iter().any(|cell| cell.settings.is_limit());
    match &layout.x {
        Horizontal::Step if measure.is_along_path() && (!has_own || overlay.is_wanted == Some(true)) => {
            add_paths(plot, layout, groups, measure, overlay)
        }
        Horizontal::Setting(key) if has_own && ["d", "n"].contains(&key.as_str()) => {
            Ok(add_levels(plot, layout, groups, measure))
        }
        _ => Ok(String::new()),
    }
}

/// Along d, a cell at d = ∞ is a level line.
fn add_levels(plot: &mut Plot, layout: &Layout, groups: &[Group], measure: Measure) -> String {
    for group in groups {
        let placed = layout.along_x(&group.cells);
        let ends = || placed.first().into_iter().chain(placed.last());
        for cell in group.cells.iter().filter(|cell| cell.settings.is_limit()) {
            let level = layout.shown_reading(cell, measure.of_cell(cell)).estimate();
            let line = ends().filter_map(|end| Some(layout.bars.datum(end.x, level?)));
            plot.add(Series::dashed(line).colored(group.color));
        }
    }
    plot.add(Series::dashed([]).labelled("d = ∞").colored(Color::Ink));
    " Dashed lines are the cells at d = ∞.".into()
}

fn add_paths(
    plot: &mut Plot,
    layout: &Layout,
    groups: &[Group],
    measure: Measure,
    overlay: Overlay,
) -> Result<String, FigureError> {
    let (mut names, mut remarks) = (Vec::new(), Vec::new());
    for group in groups {
        // Against steps a group is one cell.
        let cell = group.cells[0];
        // A flow's steps are its solver's, which differ from run to run.
        match (cell.settings.time, overlay.is_wanted) {
            (Some(_), Some(true)) => {
                let problem = "a flow has no common steps; use it with `sindex run`";
                return Err(FigureError::refusal("mean_field", problem));
            }
            (Some(_), _) => continue,
            (None, _) => {}
        }
        let shortest = cell.trials.iter().min_by_key(|trial| trial.steps);
        let Some((shortest, query)) = shortest.zip(overlay.query(cell, measure.key())) else {
            continue;
        };

        let path = query.follow(&cell.trials[0], shortest, &Control::new())?;
        let shown = |point: Datum| {
            let [y, low, high] = [point.y, point.low, point.high].map(|y| layout.shown_y(cell, y));
            Datum::new(layout.shown_x(cell, point.x), y).within(low.min(high), low.max(high))
        };
        let data = with_band(&path, measure.key()).filter(|point| layout.shows_step(point.x));
        plot.add(Series::dashed(data.map(shown)).colored(group.color));

        names.push(limit_name(&path));
        if path.kind != PathKind::Repeats {
            remarks.push(" The limit of one pass starts where its first trial does.".into());
        } else if cell.settings.init == Start::Random {
            remarks.push(" For a random start the mean field starts from the overlap 1/√d.".into());
        }
        remarks.extend(path.end.map(|end| format!(" A mean-field path ends early: {end}.")));
    }

    for name in distinct(names) {
        plot.add(Series::dashed([]).labelled(name).colored(Color::Ink));
    }
    Ok(distinct(remarks).concat())
}
