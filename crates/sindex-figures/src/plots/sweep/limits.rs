//! The mean-field paths that are laid over a sweep's recorded ones.

use sindex_lab::{Control, MeanFieldPath, Start};
use sindex_report::{Color, Datum, Plot, Series};

use crate::error::FigureError;
use crate::plots::network::SAAD_SOLLA;
use crate::plots::sweep::layout::{Group, Horizontal, Layout};
use crate::plots::sweep::measure::Measure;
use crate::plots::trajectory::{MEAN_FIELD, with_band};
use crate::reduce::group::distinct;

/// Adds the limit of each curve against steps: of all if that `is_wanted`, and by default of those that have exactly
/// one. Returns what the caption should say of them.
pub(super) fn add_limits(
    plot: &mut Plot,
    layout: &Layout,
    groups: &[Group],
    measure: Measure,
    is_wanted: Option<bool>,
) -> Result<String, FigureError> {
    let Some(field) = measure.along_path().filter(|_| layout.x == Horizontal::Step) else {
        return Ok(String::new());
    };

    let (mut names, mut early_ends) = (Vec::new(), Vec::new());
    let (mut has_random_start, mut has_network) = (false, false);
    for group in groups {
        // Against steps a group is one cell.
        let (settings, trials) = (&group.cells[0].settings, &group.cells[0].trials);
        // A flow's steps are its solver's, which differ from run to run.
        if settings.time.is_some() && is_wanted == Some(true) {
            return Err(FigureError::refusal(
                "mean_field",
                "a flow has no common steps; use it with `sindex run`",
            ));
        }
        let is_limit = || settings.time.is_none() && MeanFieldPath::is_limit_of(settings, layout.registry);
        let ends = trials.iter().filter_map(|trial| trial.path.last());
        let Some(last) = ends
            .min_by_key(|point| point.step)
            .filter(|_| is_wanted.unwrap_or_else(is_limit))
        else {
            continue;
        };

        let path = MeanFieldPath::follow_trial(settings, layout.registry, &trials[0], last, &Control::new())?;
        let shown = |point: Datum| {
            let [y, low, high] = [point.y, point.low, point.high].map(|y| layout.shown_y(group.cells[0], y));
            Datum::new(layout.shown_x(group.cells[0], point.x), y).within(low.min(high), low.max(high))
        };
        let data = with_band(&path, field).map(shown);
        plot.add(Series::dashed(data).colored(group.color));
        names.push(if settings.is_network() { SAAD_SOLLA } else { MEAN_FIELD });
        has_network |= settings.is_network();
        has_random_start |= settings.init == Start::Random && !settings.is_network();
        early_ends.extend(path.end.map(|end| format!(" A mean-field path ends early: {end}.")));
    }

    for name in distinct(names) {
        plot.add(Series::dashed([]).labelled(name).colored(Color::Ink));
    }
    let remarks = [
        (
            has_random_start,
            " For a random start the mean field starts from the overlap 1/√d.",
        ),
        (
            has_network,
            " The limit of a network starts where its first trial does.",
        ),
    ];
    let remarks = remarks.into_iter().filter(|(holds, _)| *holds);
    Ok(remarks
        .map(|(_, remark)| remark.into())
        .chain(distinct(early_ends))
        .collect())
}
