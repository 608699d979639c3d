//! The one door from a figure to its data.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use sindex_lab::{Control, Results, Scale};

use crate::error::FigureError;
use crate::paper::panel::Panel;
use crate::paper::sources::experiments::Experiments;
use crate::paper::sources::kept::{Rows, Store, Task};

pub(crate) type Draw = fn(&Context) -> Result<Panel, FigureError>;

/// What a figure draws from. Whatever several figures share is computed on first use.
pub(crate) struct Context<'a> {
    experiments: Experiments<'a>,
    pub(crate) control: &'a Control,
    results: RefCell<HashMap<&'static str, Rc<Results>>>,
    panels: RefCell<HashMap<&'static str, Panel>>,
    store: Store,
}

impl<'a> Context<'a> {
    pub(crate) fn new(experiments: Experiments<'a>, store: Store, control: &'a Control) -> Self {
        Self {
            experiments,
            control,
            results: RefCell::default(),
            panels: RefCell::default(),
            store,
        }
    }

    pub(crate) fn scale(&self) -> Scale {
        self.experiments.scale
    }

    /// The results of a whole experiment, which has at least one cell.
    pub(crate) fn results(&self, experiment: &'static str) -> Result<Rc<Results>, FigureError> {
        if let Some(results) = self.results.borrow().get(experiment) {
            return Ok(Rc::clone(results));
        }
        let results = Rc::new(self.experiments.whole(experiment)?.execute(self.control)?);
        self.results.borrow_mut().insert(experiment, Rc::clone(&results));
        Ok(results)
    }

    /// The panel `id`, which is drawn only the first time.
    pub(crate) fn panel(&self, id: &'static str, draw: Draw) -> Result<Panel, FigureError> {
        if let Some(panel) = self.panels.borrow().get(id) {
            return Ok(panel.clone());
        }
        let panel = draw(self)?;
        self.panels.borrow_mut().insert(id, panel.clone());
        Ok(panel)
    }

    /// The result of each task.
    pub(crate) fn rows(&self, tasks: &[Task]) -> Result<Vec<Rows>, FigureError> {
        tasks.iter().map(|task| self.store.rows(task, self.control)).collect()
    }
}
