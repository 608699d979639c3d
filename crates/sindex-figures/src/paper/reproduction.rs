//! Making figures into a folder.

use std::collections::BTreeSet;
use std::path::Path;

use sindex_lab::{Control, LabError, Scale};

use crate::error::FigureError;
use crate::paper::catalogue::{ids, select};
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::report::{report_outputs, write_report};
use crate::paper::sources::context::Context;
use crate::paper::sources::experiments::{Experiments, StoredSweep};

/// About the share of its cells that a search runs.
const SEARCHED_SHARE: f64 = 0.5;

/// Sweep files by name, and the folder that their figures go to.
#[derive(Debug, Clone)]
pub struct Reproduction<'a> {
    experiments: Experiments<'a>,
}

impl<'a> Reproduction<'a> {
    /// Figures at the standard scale, from the name and text of each sweep file.
    pub fn new(experiments: &'a [(&'a str, &'a str)], folder: &'a Path) -> Self {
        let experiments = Experiments {
            files: experiments,
            folder,
            scale: Scale::Standard,
        };
        Self { experiments }
    }

    /// The same at another scale.
    pub fn with_scale(mut self, scale: Scale) -> Self {
        self.experiments.scale = scale;
        self
    }

    /// The sweeps that the named figures read whole. [`make`](Self::make) reuses the trials that it finds in their
    /// folders, so they can be run ahead of it, on other machines too.
    pub fn sweeps(&self, names: &[&str]) -> Result<Vec<StoredSweep>, FigureError> {
        let experiments = experiments_of(names, |figure| figure.sweeps)?;
        experiments
            .into_iter()
            .map(|name| self.experiments.whole(name))
            .collect()
    }

    /// Each cell that the named figures' searches may run, as a sweep of its own. These too can be run ahead, though a
    /// search asks for only about half of its cells.
    pub fn search_cells(&self, names: &[&str]) -> Result<Vec<StoredSweep>, FigureError> {
        let mut cells = Vec::new();
        for name in experiments_of(names, |figure| figure.searches)? {
            cells.extend(self.experiments.single_cells(name)?);
        }
        Ok(cells)
    }

    /// Refuses a folder in which the named figures, their report or their sweeps would replace a file of the user's.
    #[doc(hidden)]
    pub fn check_folder(&self, names: &[&str]) -> Result<(), FigureError> {
        let folder = self.experiments.folder;
        report_outputs(folder).check()?;
        for figure in select(names)? {
            Panel::outputs(figure.id, folder).check()?;
        }
        for stored in self.sweeps(names)?.iter().chain(&self.search_cells(names)?) {
            stored.sweep.check_tables(&stored.folder)?;
        }
        Ok(())
    }

    /// Makes the named figures, or with no name the paper's, and returns the id and title of each panel. Finished
    /// trials are reused, and `index.html` is rewritten after each panel.
    pub fn make(&self, names: &[&str], control: &Control) -> Result<Vec<(&'static str, String)>, FigureError> {
        self.check_folder(names)?;
        let sweep_seconds = remaining_seconds(&self.sweeps(names)?)?;
        let search_seconds = remaining_seconds(&self.search_cells(names)?)?;
        control.expect(sweep_seconds + SEARCHED_SHARE * search_seconds);

        let folder = self.experiments.folder;
        let context = Context::new(self.experiments, control);
        let mut made = Vec::new();
        for figure in select(names)? {
            let panel = (figure.draw)(&context)?;
            made.push((figure.id, panel.title.clone()));

            panel.write(figure.id, folder)?;
            write_report(folder, ids())?;
        }
        Ok(made)
    }
}

/// The experiments that the named figures list under `needs`.
fn experiments_of(
    names: &[&str],
    needs: fn(&Figure) -> &'static [&'static str],
) -> Result<BTreeSet<&'static str>, FigureError> {
    Ok(select(names)?.into_iter().flat_map(needs).copied().collect())
}

fn remaining_seconds(sweeps: &[StoredSweep]) -> Result<f64, LabError> {
    let seconds = |stored: &StoredSweep| stored.sweep.remaining_seconds(&stored.folder);
    sweeps.iter().map(seconds).sum()
}
