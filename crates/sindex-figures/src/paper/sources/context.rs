//! The one door from a figure to its data.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use sindex_lab::{Cell, CellResults, Control, GainSeries, LabError, Results, Scale, Shard};

use crate::error::FigureError;
use crate::paper::sources::attempts::Recovery;
use crate::paper::sources::experiments::Experiments;
use crate::paper::sources::gains::PAPERS_PROBLEM;
use crate::paper::sources::spectra::Transition;

/// What a figure draws from. Whatever several figures share is computed on first use.
pub(crate) struct Context<'a> {
    experiments: Experiments<'a>,
    pub(crate) control: &'a Control,
    results: RefCell<HashMap<&'static str, Rc<Results>>>,
    transition: OnceCell<Transition>,
    recovery: OnceCell<Recovery>,
    gains: OnceCell<Vec<GainSeries>>,
}

impl<'a> Context<'a> {
    pub(crate) fn new(experiments: Experiments<'a>, control: &'a Control) -> Self {
        Self {
            experiments,
            control,
            results: RefCell::default(),
            transition: OnceCell::new(),
            recovery: OnceCell::new(),
            gains: OnceCell::new(),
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

    /// The cells of an experiment, none of them run yet.
    pub(crate) fn cells(&self, experiment: &str) -> Result<Vec<Cell>, FigureError> {
        Ok(self.experiments.parse(experiment)?.cells().to_vec())
    }

    /// The results of one cell.
    pub(crate) fn run_cell(&self, cell: &Cell) -> Result<CellResults, LabError> {
        let folder = self.experiments.cell_folder(cell);
        let mut results = cell.alone().execute(&folder, Shard::WHOLE, self.control)?;
        Ok(results.cells.remove(0))
    }

    /// The top of A*'s spectrum against δ.
    pub(crate) fn transition(&self) -> Result<&Transition, LabError> {
        cached(&self.transition, || Transition::measure(self.scale(), self.control))
    }

    /// The gain on the paper's problem, in increasing δ.
    pub(crate) fn gains(&self) -> Result<&[GainSeries], LabError> {
        Ok(cached(&self.gains, || {
            PAPERS_PROBLEM.gains(self.scale(), self.control)
        })?)
    }

    /// Each solver's fits against δ.
    pub(crate) fn recovery(&self) -> Result<&Recovery, LabError> {
        cached(&self.recovery, || Recovery::measure(self.scale(), self.control))
    }
}

fn cached<T>(cache: &OnceCell<T>, compute: impl FnOnce() -> Result<T, LabError>) -> Result<&T, LabError> {
    if let Some(value) = cache.get() {
        return Ok(value);
    }
    let value = compute()?;
    Ok(cache.get_or_init(|| value))
}
