//! The directions or neurons of one cell of a sweep, against steps.

use sindex_lab::{CellResults, Control, Results};

use crate::error::FigureError;
use crate::plots::network::{NetworkQuantity, network_plot};
use crate::plots::sweep::limits::Overlay;
use crate::plots::sweep::picture::Picture;

/// Draws the last cell that has a network's path: in a study of several d, that is the largest.
pub(super) fn draw(results: &Results, quantity: NetworkQuantity, overlay: Overlay) -> Result<Picture, FigureError> {
    let has_path = |cell: &&CellResults| cell.trials.first().is_some_and(|trial| !trial.network_path.is_empty());
    let Some(cell @ CellResults { settings, trials, .. }) = results.cells.iter().rfind(has_path) else {
        let problem = "this is part of a network's path; the sweep needs a network and record_every";
        return Err(FigureError::refusal("y", problem));
    };

    if settings.has_wide_teacher() && matches!(quantity, NetworkQuantity::M | NetworkQuantity::Q) {
        return Err(FigureError::refusal(
            "y",
            "M and Q are not kept under a wide teacher; plot cosines_sq",
        ));
    }

    let query = overlay.query(cell, "overlap_sq");
    let limit = query.map(|query| query.follow(&trials[0], &trials[0], &Control::new()));
    let limit = limit.transpose()?;

    let title = format!(
        "{}, width {}, {}",
        settings.link,
        settings.width,
        settings.size_in_words()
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
