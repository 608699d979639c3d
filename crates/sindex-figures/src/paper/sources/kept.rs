//! Costly results that are no sweep's trials, such as fits and spectra. Each is kept in a file of its own, so that a
//! figure can be redrawn, resumed and sharded.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sindex_io::write_atomically;
use sindex_lab::{Control, FORMAT};

use crate::error::FigureError;

/// A row of numbers for each trial.
pub(crate) type Rows = Vec<Vec<f64>>;

type Compute = Box<dyn Fn(&Control) -> Result<Rows, FigureError>>;

/// One piece of a figure's work.
pub(crate) struct Task {
    /// Names its file, and so must hold all that its result depends on.
    pub(crate) name: String,
    /// Nominal, on one core.
    pub(crate) seconds: f64,
    compute: Compute,
}

impl Task {
    pub(crate) fn new(
        name: String,
        seconds: f64,
        compute: impl Fn(&Control) -> Result<Rows, FigureError> + 'static,
    ) -> Self {
        Self {
            name,
            seconds,
            compute: Box::new(compute),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u32,
    program: String,
    rows: Rows,
}

/// The tasks' results in a reproduction's folder.
#[derive(Debug, Clone)]
pub(crate) struct Store {
    folder: PathBuf,
    /// The version and commit that are running. Any other may have another solver, so its results are computed again.
    program: String,
}

impl Store {
    pub(crate) fn new(reproduction: &Path, program: String) -> Self {
        Self {
            folder: reproduction.join("sweeps/kept"),
            program,
        }
    }

    /// `None` if there is no whole result of this program.
    pub(crate) fn find(&self, task: &Task) -> Option<Rows> {
        let stored: Stored = serde_json::from_slice(&std::fs::read(self.path(task)).ok()?).ok()?;
        (stored.program == self.program).then_some(stored.rows)
    }

    /// The task's result, which is computed and kept unless it is there.
    pub(crate) fn rows(&self, task: &Task, control: &Control) -> Result<Rows, FigureError> {
        if let Some(rows) = self.find(task) {
            return Ok(rows);
        }
        let stored = Stored {
            format: FORMAT,
            program: self.program.clone(),
            rows: (task.compute)(control)?,
        };
        write_atomically(&self.path(task), |out| Ok(serde_json::to_writer(out, &stored)?))?;
        Ok(stored.rows)
    }

    fn path(&self, task: &Task) -> PathBuf {
        self.folder.join(format!("{}.json", task.name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_is_reused_only_by_the_program_that_made_it() {
        let folder = tempfile::tempdir().unwrap();
        let rows = |program: &str, value: f64| {
            let task = Task::new("task".into(), 0.0, move |_| Ok(vec![vec![value]]));
            Store::new(folder.path(), program.into())
                .rows(&task, &Control::new())
                .unwrap()[0][0]
        };
        assert_eq!([rows("old", 1.0), rows("old", 2.0), rows("new", 3.0)], [1.0, 1.0, 3.0]);
    }
}
