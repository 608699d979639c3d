//! Training on one problem.

use std::path::PathBuf;

use serde_json::Value;
use sindex_figures::{PlotFiles, font_warning, trajectory_plot};
use sindex_lab::{Control, Dataset, Resolved, Run, Settings, TrialResult};
use sindex_report::{Plot, Table};

use crate::commands::common::advice::advice;
use crate::commands::common::files::{Contents, claim_folder, commit};
use crate::commands::common::lookup::resolve;
use crate::commands::common::statistics::describe_trials;
use crate::commands::common::text::{describe_problem, rounded};
use crate::commands::error::CommandError;
use crate::commands::outcome::Outcome;

/// Trials in a summary: about a screenful.
const LISTED_TRIALS: usize = 32;
/// Points of a path in a file: every step of a run of the default length.
const SAVED_POINTS: u64 = 50_000;
const PLOT: PlotFiles = PlotFiles::new("trajectory");

/// Trains on a drawn problem or on data: `sindex run`.
#[derive(Debug)]
#[non_exhaustive]
pub struct RunCommand {
    settings: Settings,
    data: Option<Dataset>,
    folder: Option<PathBuf>,
    path_points: Option<u64>,
    /// Whether the outcome will be made into JSON, which takes far more memory than the trials themselves.
    pub(crate) is_for_json: bool,
}

impl RunCommand {
    /// The run of these settings, which also carry any registry and observer.
    pub fn new(settings: Settings) -> Self {
        Self {
            settings,
            data: None,
            folder: None,
            path_points: None,
            is_for_json: false,
        }
    }

    /// Trains on data in memory.
    pub fn with_data(mut self, data: Dataset) -> Self {
        self.data = Some(data);
        self
    }

    /// Also writes `trajectory.csv`, `theta.npy`, `theta_star.npy`, `settings.json` and a plot to `folder`.
    pub fn with_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folder = Some(folder.into());
        self
    }

    /// Records about this many points of each trial's path, if neither `record_every` nor a folder asks for a path.
    pub fn with_path_points(mut self, points: u64) -> Self {
        self.path_points = Some(points);
        self
    }

    /// Runs every trial.
    pub fn execute(self, control: &Control) -> Result<RunOutcome, CommandError> {
        let mut run = resolve(&self.settings, self.data)?;
        let mut outputs = None;
        if let Some(folder) = &self.folder {
            run = run.recorded(SAVED_POINTS);
            // A run that is refused should leave no folder behind.
            run.check_with_report()?;
            let files = PLOT.added_to(run.outputs(folder));
            outputs = Some(claim_folder(files, &[Contents::Sweep, Contents::Fit])?);
        }

        // A path that is only handed back is no part of the settings that are reported.
        let recorded = self.path_points.map(|points| run.clone().recorded(points));
        let executed = recorded.as_ref().unwrap_or(&run);
        if self.is_for_json || recorded.is_some() {
            executed.check_with_report()?;
        }
        let trials = executed.execute(control)?;
        let mut outcome = RunOutcome {
            run,
            trials,
            folder_notes: Vec::new(),
        };

        if let Some(mut outputs) = outputs {
            outcome.run.draft(&mut outputs, &outcome.trials)?;
            let plot = outcome.plot();
            PLOT.draft(&plot, &mut outputs)?;
            outcome.folder_notes = commit(outputs)?;
            outcome.folder_notes.extend(font_warning(&plot));
        }
        Ok(outcome)
    }
}

/// The trials of a run.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct RunOutcome {
    /// The run, with every setting's final value.
    pub run: Run,
    /// How each trial ended.
    pub trials: Vec<TrialResult>,
    folder_notes: Vec<String>,
}

impl RunOutcome {
    /// The recorded paths.
    pub fn plot(&self) -> Plot {
        trajectory_plot(&describe_problem(self.run.settings()), &self.trials)
    }

    fn table(&self) -> Table {
        // With an even link the sign is a coin's.
        let shows_sign = !self.run.is_up_to_sign();
        let mut columns = vec!["trial"];
        columns.extend(shows_sign.then_some("overlap"));
        columns.extend(["overlap²", "norm", "error²", "loss", "steps", "stop"]);

        let mut table = Table::new(columns);
        for trial in self.trials.iter().take(LISTED_TRIALS) {
            let mut row = vec![trial.trial.to_string()];
            row.extend(shows_sign.then(|| rounded(trial.overlap)));
            row.extend([trial.overlap_sq, trial.norm, trial.error_sq, trial.loss].map(rounded));
            row.extend([trial.steps.to_string(), trial.stop.clone()]);
            table.push(row);
        }
        table
    }
}

impl Outcome for RunOutcome {
    fn summary(&self) -> String {
        let problem = describe_problem(self.run.settings());
        let training = describe_training(self.run.settings());
        let mut text = format!("{problem}\n{training}\n\n{}", self.table());

        let unlisted = self.trials.len().saturating_sub(LISTED_TRIALS);
        if unlisted > 0 {
            text += &format!("… and {unlisted} more; --json lists all\n");
        }
        if self.trials.len() > 1 {
            text += &format!("\n{}", describe_trials(self.run.statistics(&self.trials)));
        }
        text
    }

    fn to_json(&self) -> Value {
        let mut json = self.run.to_json(&self.trials);
        json["censored"] = self.run.statistics(&self.trials).censored().into();
        json
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = self.run.notes().to_vec();
        notes.extend(advice(&[(self.run.settings(), &self.trials)]));
        notes.extend_from_slice(&self.folder_notes);
        notes
    }

    fn is_failure(&self) -> bool {
        self.trials.iter().all(TrialResult::diverged)
    }
}

fn describe_training(settings: &Resolved) -> String {
    let pace = match settings.eta {
        Some(eta) => format!("η = {}", rounded(Some(eta))),
        None => format!("time {}", rounded(settings.time)),
    };
    let computation = format!("{}, {}, {}", settings.engine, settings.design, settings.precision);
    let method = if settings.is_plain_descent() {
        settings.method.to_string()
    } else {
        format!("{} with the rule {}", settings.method, settings.rule)
    };
    let (loss, geometry) = (settings.loss_name(), settings.geometry);
    format!("{method} on the {loss} loss, {geometry}, {pace} ({computation})")
}
