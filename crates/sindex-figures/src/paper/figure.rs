//! What a figure says of itself.

use sindex_lab::Scale;

use crate::error::FigureError;
use crate::paper::panel::Panel;
use crate::paper::sources::context::{Context, Draw};
use crate::paper::sources::kept::Task;

/// A figure, with the work that it needs, so that the work can be planned and shared out before anything is drawn.
pub(crate) struct Figure {
    /// Names the figure and its files.
    pub(crate) id: &'static str,
    /// The experiments that it reads.
    pub(crate) sweeps: &'static [&'static str],
    /// Its other costly work.
    pub(crate) tasks: fn(Scale) -> Vec<Task>,
    draw: Draw,
}

impl Figure {
    pub(crate) const fn new(id: &'static str, draw: Draw) -> Self {
        Self {
            id,
            sweeps: &[],
            tasks: |_| Vec::new(),
            draw,
        }
    }

    pub(crate) const fn reading(self, sweeps: &'static [&'static str]) -> Self {
        Self { sweeps, ..self }
    }

    pub(crate) const fn keeping(self, tasks: fn(Scale) -> Vec<Task>) -> Self {
        Self { tasks, ..self }
    }

    pub(crate) fn panel(&self, context: &Context) -> Result<Panel, FigureError> {
        context.panel(self.id, self.draw)
    }
}
