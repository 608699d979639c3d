//! Making figures into a folder.

use std::collections::BTreeSet;
use std::path::Path;

use sindex_io::Replace;
use sindex_lab::{Control, LabError, Scale, Shard};

use crate::error::FigureError;
use crate::paper::catalogue::{ids, select};
use crate::paper::panel::Panel;
use crate::paper::report::{report_outputs, write_report};
use crate::paper::sources::context::Context;
use crate::paper::sources::experiments::{Experiments, StoredSweep};
use crate::paper::sources::kept::{Store, Task};

/// Sweep files by name, and the folder that their figures go to.
#[derive(Debug, Clone)]
pub struct Reproduction<'a> {
    experiments: Experiments<'a>,
    commit: Option<&'a str>,
}

impl<'a> Reproduction<'a> {
    /// Figures at the standard scale, from the name and text of each sweep file.
    pub fn new(experiments: &'a [(&'a str, &'a str)], folder: &'a Path) -> Self {
        let experiments = Experiments {
            files: experiments,
            folder,
            scale: Scale::Standard,
            replace: Replace::Own,
        };
        Self {
            experiments,
            commit: None,
        }
    }

    /// The same at another scale.
    pub fn with_scale(mut self, scale: Scale) -> Self {
        self.experiments.scale = scale;
        self
    }

    /// Sets what its files may take the place of.
    pub fn replacing(mut self, replace: Replace) -> Self {
        self.experiments.replace = replace;
        self
    }

    /// Has each panel record the commit that this program was built from.
    pub fn with_commit(self, commit: Option<&'a str>) -> Self {
        Self { commit, ..self }
    }

    /// The sweeps that the named figures read. [`make`](Self::make) reuses the trials that it finds in their
    /// folders, so they can be run ahead of it, on other machines too.
    pub fn sweeps(&self, names: &[&str]) -> Result<Vec<StoredSweep>, FigureError> {
        let experiments: BTreeSet<&str> = select(names)?
            .into_iter()
            .flat_map(|figure| figure.sweeps)
            .copied()
            .collect();
        experiments
            .into_iter()
            .map(|name| self.experiments.whole(name))
            .collect()
    }

    /// For each task of the named figures, whether the folder has its result. A task is a batch of fits or of spectra.
    pub fn finished_tasks(&self, names: &[&str]) -> Result<Vec<bool>, FigureError> {
        let store = self.store();
        Ok(self
            .tasks(names)?
            .iter()
            .map(|task| store.find(task).is_some())
            .collect())
    }

    /// Computes those of the tasks that fall to `shard`, ahead of [`make`](Self::make).
    pub fn execute_tasks(&self, names: &[&str], shard: Shard, control: &Control) -> Result<(), FigureError> {
        let store = self.store();
        for (_, task) in self
            .tasks(names)?
            .iter()
            .enumerate()
            .filter(|&(number, _)| shard.is_dealt(number))
        {
            store.rows(task, control)?;
        }
        Ok(())
    }

    /// Refuses a folder in which the named figures, their report or their sweeps would replace a file of the user's.
    pub fn check_folder(&self, names: &[&str]) -> Result<(), FigureError> {
        let Experiments { folder, replace, .. } = self.experiments;
        report_outputs(folder, replace).check()?;
        for figure in select(names)? {
            Panel::outputs(figure.id, folder, replace).check()?;
        }
        for stored in self.sweeps(names)? {
            stored.sweep.check_tables(&stored.folder)?;
        }
        Ok(())
    }

    /// Makes the named figures, or with no name the paper's, and returns the id and title of each panel. Finished
    /// trials are reused, and `index.html` is rewritten after each panel.
    pub fn make(&self, names: &[&str], control: &Control) -> Result<Vec<(&'static str, String)>, FigureError> {
        self.check_folder(names)?;
        let sweep_seconds = remaining_seconds(&self.sweeps(names)?)?;
        let (store, tasks) = (self.store(), self.tasks(names)?);
        let missing = tasks.iter().filter(|task| store.find(task).is_none());
        control.expect(sweep_seconds + missing.map(|task| task.seconds).sum::<f64>());

        let Experiments { folder, replace, .. } = self.experiments;
        let context = Context::new(self.experiments, store, control);
        let mut made = Vec::new();
        for figure in select(names)? {
            let panel = figure.panel(&context)?;
            made.push((figure.id, panel.title.clone()));

            panel.write(
                figure.id,
                &self.origin(figure.id),
                Panel::outputs(figure.id, folder, replace),
            )?;
            write_report(folder, replace, ids())?;
        }
        Ok(made)
    }

    fn tasks(&self, names: &[&str]) -> Result<Vec<Task>, FigureError> {
        let mut seen = BTreeSet::new();
        let all = select(names)?
            .into_iter()
            .flat_map(|figure| (figure.tasks)(self.experiments.scale));
        Ok(all.filter(|task| seen.insert(task.name.clone())).collect())
    }

    fn store(&self) -> Store {
        Store::new(self.experiments.folder, self.program())
    }

    fn program(&self) -> String {
        let commit = self.commit.map(|commit| format!(", commit {commit}"));
        format!("sindex {}{}", env!("CARGO_PKG_VERSION"), commit.unwrap_or_default())
    }

    /// The command that makes a panel, and the program that ran it.
    fn origin(&self, id: &str) -> String {
        let flag = match self.experiments.scale {
            Scale::Standard => String::new(),
            scale => format!(" --{scale}"),
        };
        format!("`sindex reproduce {id}{flag}`, with {}.", self.program())
    }
}

fn remaining_seconds(sweeps: &[StoredSweep]) -> Result<f64, LabError> {
    let seconds = |stored: &StoredSweep| stored.sweep.remaining_seconds(&stored.folder);
    sweeps.iter().map(seconds).sum()
}
