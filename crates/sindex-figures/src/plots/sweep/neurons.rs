//! The directions or neurons of one cell of a sweep, against steps.

use sindex_lab::{CellResults, Control, MeanFieldPath, Registry, Results};

use crate::error::FigureError;
use crate::plots::network::{NetworkQuantity, network_plot};
use crate::plots::sweep::picture::Picture;

/// Draws the last cell that has a network's path: in a study of several d, that is the largest.
pub(super) fn draw(
    results: &Results,
    quantity: NetworkQuantity,
    registry: &Registry,
    mean_field: Option<bool>,
) -> Result<Picture, FigureError> {
    let has_path = |cell: &&CellResults| cell.trials.first().is_some_and(|trial| !trial.network_path.is_empty());
    let Some(CellResults { settings, trials, .. }) = results.cells.iter().rfind(has_path) else {
        let problem = "this is part of a network's path; the sweep needs a network and record_every";
        return Err(FigureError::refusal("y", problem));
    };

    let is_wanted = mean_field.unwrap_or_else(|| MeanFieldPath::is_limit_of_each(settings, registry));
    let follow = |last| MeanFieldPath::follow_trial(settings, registry, &trials[0], last, &Control::new());
    let limit = trials[0].path.last().filter(|_| is_wanted).map(follow).transpose()?;

    let title = format!(
        "{}, width {}, d = {}, n = {}",
        settings.link, settings.width, settings.d, settings.n
    );
    let caption = match results.cells.len() {
        1 => format!("{title}."),
        cells => format!("{title}: of the {cells} cells, the last that has a network's path."),
    };
    Ok(Picture::new(
        network_plot(&title, quantity, trials, limit.as_ref()),
        caption,
    ))
}
