//! Making figures into a folder.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use sha2::{Digest, Sha256};
use sindex_lab::{Cell, CellResults, Control, LabError, Results, Scale, Shard, Spectrum, Sweep};

use crate::FigureError;
use crate::catalogue::select;
use crate::panel::write_report;
use crate::recovery::Attempts;

/// Sweep files by name, and the folder that their figures go to.
#[derive(Debug, Clone)]
pub struct Reproduction<'a> {
    experiments: &'a [(&'a str, &'a str)],
    folder: &'a Path,
    scale: Scale,
}

impl<'a> Reproduction<'a> {
    /// Figures at the standard scale, from the name and text of each sweep file.
    pub fn new(experiments: &'a [(&'a str, &'a str)], folder: &'a Path) -> Self {
        Self {
            experiments,
            folder,
            scale: Scale::Standard,
        }
    }

    /// The same at another scale.
    pub fn with_scale(self, scale: Scale) -> Self {
        Self { scale, ..self }
    }

    /// The experiment's sweep and its folder. An edited experiment gets a new folder.
    fn sweep(&self, name: &str) -> Result<(Sweep, PathBuf), FigureError> {
        let found = self.experiments.iter().find(|(known, _)| *known == name);
        let sweep = Sweep::parse(
            found.ok_or_else(|| FigureError::MissingExperiment(name.into()))?.1,
            self.scale,
        )?;
        let cells = sweep.cells().iter().map(|cell| cell.digest());
        let hash = cells.fold(Sha256::new(), Sha256::chain_update).finalize();
        let folder = format!(
            "sweeps/{name}-{}-{:02x}{:02x}{:02x}",
            self.scale.name(),
            hash[0],
            hash[1],
            hash[2]
        );
        Ok((sweep, self.folder.join(folder)))
    }

    /// A single cell's folder. Figures and scales that want the same trials share it.
    fn cell_folder(&self, cell: &Cell) -> PathBuf {
        self.folder.join("sweeps/cells").join(cell.digest())
    }

    /// Each cell that the named figures' searches may run, as a sweep with its experiment's name and its folder.
    /// A search runs about half of its cells.
    #[doc(hidden)]
    pub fn search_cells(&self, names: &[&str]) -> Result<Vec<(&'static str, Sweep, PathBuf)>, FigureError> {
        let searches: std::collections::BTreeSet<&str> = select(names)?
            .iter()
            .flat_map(|figure| figure.searches)
            .copied()
            .collect();
        let mut cells = Vec::new();
        for name in searches {
            cells.extend(
                self.sweep(name)?
                    .0
                    .cells()
                    .iter()
                    .map(|cell| (name, cell.alone(), self.cell_folder(cell))),
            );
        }
        Ok(cells)
    }

    /// The sweeps that the named figures need, each with its name and folder.
    #[doc(hidden)]
    pub fn sweeps(&self, names: &[&str]) -> Result<Vec<(&'static str, Sweep, PathBuf)>, FigureError> {
        let mut experiments: Vec<&str> = select(names)?
            .iter()
            .flat_map(|figure| figure.experiments)
            .copied()
            .collect();
        experiments.sort_unstable();
        experiments.dedup();
        experiments
            .into_iter()
            .map(|name| self.sweep(name).map(|(sweep, folder)| (name, sweep, folder)))
            .collect()
    }

    /// Makes the named figures, or with no name the paper's, and returns the id and title of each panel. Finished
    /// trials are reused, and `index.html` is rewritten after each panel.
    pub fn make(&self, names: &[&str], control: &Control) -> Result<Vec<(&'static str, String)>, FigureError> {
        let seconds = |sweeps: Vec<(&str, Sweep, PathBuf)>| {
            sweeps
                .iter()
                .map(|(_, sweep, folder)| sweep.remaining_seconds(folder))
                .sum::<Result<f64, _>>()
        };
        control.expect(seconds(self.sweeps(names)?)? + 0.5 * seconds(self.search_cells(names)?)?);
        let context = Context {
            reproduction: self,
            control,
            results: RefCell::default(),
            transition: OnceCell::new(),
            recovery: OnceCell::new(),
        };
        let mut made = Vec::new();
        for figure in select(names)? {
            let panel = (figure.draw)(&context)?;
            made.push((figure.id, panel.title.clone()));
            panel.write(figure.id, self.folder)?;
            write_report(self.folder)?;
        }
        Ok(made)
    }
}

/// What a figure draws from.
pub(crate) struct Context<'a> {
    reproduction: &'a Reproduction<'a>,
    pub(crate) control: &'a Control,
    results: RefCell<HashMap<String, Rc<Results>>>,
    transition: OnceCell<Vec<Vec<Spectrum>>>,
    recovery: OnceCell<Vec<Attempts>>,
}

fn cached<T>(cell: &OnceCell<T>, compute: impl FnOnce() -> Result<T, LabError>) -> Result<&T, LabError> {
    match cell.get() {
        Some(value) => Ok(value),
        None => compute().map(|value| cell.get_or_init(|| value)),
    }
}

impl Context<'_> {
    pub(crate) fn scale(&self) -> Scale {
        self.reproduction.scale
    }

    /// The cells of an experiment, none of them run yet.
    pub(crate) fn cells(&self, name: &str) -> Result<Vec<Cell>, FigureError> {
        Ok(self.reproduction.sweep(name)?.0.cells().to_vec())
    }

    /// The results of one cell.
    pub(crate) fn cell(&self, cell: &Cell) -> Result<CellResults, FigureError> {
        Ok(cell
            .alone()
            .execute(&self.reproduction.cell_folder(cell), Shard::WHOLE, self.control)?
            .cells
            .remove(0))
    }

    /// The spectra that two panels share, computed on first use.
    pub(crate) fn transition_spectra(&self) -> Result<&[Vec<Spectrum>], FigureError> {
        Ok(cached(&self.transition, || crate::theory::transition_spectra(self))?)
    }

    /// The fits that two panels share, computed on first use.
    pub(crate) fn recovery(&self) -> Result<&[Attempts], FigureError> {
        Ok(cached(&self.recovery, || crate::recovery::attempts(self))?)
    }

    /// The results of an experiment, computed on first use.
    pub(crate) fn results(&self, name: &str) -> Result<Rc<Results>, FigureError> {
        if let Some(results) = self.results.borrow().get(name) {
            return Ok(results.clone());
        }
        let (sweep, folder) = self.reproduction.sweep(name)?;
        let results = Rc::new(sweep.execute(&folder, Shard::WHOLE, self.control)?);
        self.results.borrow_mut().insert(name.into(), results.clone());
        Ok(results)
    }
}
