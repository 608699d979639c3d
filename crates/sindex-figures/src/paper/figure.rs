//! What a figure says of itself.

use crate::error::FigureError;
use crate::paper::panel::Panel;
use crate::paper::sources::context::Context;

type Draw = fn(&Context) -> Result<Panel, FigureError>;

/// A figure, with the work that it needs, so that the work can be planned and shared out before anything is drawn.
pub(crate) struct Figure {
    /// Names the figure and its files.
    pub(crate) id: &'static str,
    /// The experiments of which it reads every cell.
    pub(crate) sweeps: &'static [&'static str],
    /// The experiments of which it runs single cells, as it needs them.
    pub(crate) searches: &'static [&'static str],
    pub(crate) draw: Draw,
}

impl Figure {
    pub(crate) const fn new(id: &'static str, draw: Draw) -> Self {
        Self {
            id,
            sweeps: &[],
            searches: &[],
            draw,
        }
    }

    pub(crate) const fn reading(self, sweeps: &'static [&'static str]) -> Self {
        Self { sweeps, ..self }
    }

    pub(crate) const fn searching(self, searches: &'static [&'static str]) -> Self {
        Self { searches, ..self }
    }
}
