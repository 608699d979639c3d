//! Training on one problem.

use std::cmp::Ordering;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;
use sindex_data::Dataset;
use sindex_figures::{NetworkQuantity, PlotFiles, add_mean_field, network_plot, trajectory_plot};
use sindex_io::{Outputs, write_csv};
use sindex_lab::{LabError, MeanFieldPath, Registry, Resolved, Run, TrialResult};
use sindex_report::{Appearance, Chart, Format, Plot, Table};

use crate::commands::common::advice::advice;
use crate::commands::common::context::Context;
use crate::commands::common::fields::path;
use crate::commands::common::files::{Contents, claim_folder};
use crate::commands::common::keywords::Keywords;
use crate::commands::common::keywords::group::{OfPicture, OfTraining};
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
/// A network's further plots.
const NETWORK_PLOTS: [(PlotFiles, NetworkQuantity); 4] = [
    (PlotFiles::new("risk"), NetworkQuantity::Risk),
    (PlotFiles::new("overlaps-m"), NetworkQuantity::M),
    (PlotFiles::new("overlaps-q"), NetworkQuantity::Q),
    (PlotFiles::new("readout"), NetworkQuantity::Readout),
];
const MEAN_FIELD_FILE: &str = "mean-field.csv";

/// Trains on a drawn problem or on data: `sindex run`.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[allow(
    rustdoc::broken_intra_doc_links,
    reason = "the fields' comments are the program's help"
)]
pub struct RunRequest {
    /// Write trajectory.csv, theta.npy, theta_star.npy, settings.json and a plot here
    #[cfg_attr(feature = "cli", arg(long, value_name = "DIR"))]
    #[serde(deserialize_with = "path")]
    pub out: Option<PathBuf>,

    /// Replace any file in the way but an input
    #[cfg_attr(feature = "cli", arg(long))]
    pub force: bool,

    /// Lay the path at d = ∞ over the trials in the plot [default: if they start from a given overlap, or are a
    /// network under one-pass sgd]
    #[cfg_attr(feature = "cli", arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", requires = "out"))]
    pub mean_field: Option<bool>,

    /// The settings, by name
    #[cfg_attr(feature = "cli", command(flatten))]
    pub settings: Keywords<OfTraining>,

    /// The look of the picture
    #[cfg_attr(feature = "cli", command(flatten))]
    pub appearance: Keywords<OfPicture>,

    /// Whether the outcome will be made into JSON, which takes far more memory than the trials themselves
    #[cfg_attr(feature = "cli", arg(from_global))]
    pub json: bool,

    /// Data in memory, in place of a drawn problem or a file
    #[serde(skip)]
    #[cfg_attr(feature = "cli", arg(skip))]
    pub data: Option<Dataset>,

    /// Record about this many points of each path, if neither `record_every` nor `out` asks for a path
    #[cfg_attr(feature = "cli", arg(skip))]
    pub path_points: Option<u64>,
}

impl RunRequest {
    /// Runs every trial.
    pub fn execute(mut self, context: &Context) -> Result<RunOutcome, CommandError> {
        let (control, registry) = (context.control, context.registry());
        let appearance = self.appearance.appearance()?;
        let mut run = resolve(&context.settings(&self.settings)?, self.data.take())?;
        let has_mean_field = self.has_mean_field(&run, registry)?;
        self.check_appearance(&appearance)?;

        let mut outputs = None;
        if let Some(folder) = &self.out {
            run = run.recorded(SAVED_POINTS);
            // A run that is refused should leave no folder behind.
            run.check_with_report()?;
            let files = outputs_of(&run, folder, has_mean_field);
            outputs = Some(claim_folder(files, &[Contents::Sweep, Contents::Fit], self.force)?);
        }

        // A path that is only handed back is no part of the settings that are reported.
        let recorded = self.path_points.map(|points| run.clone().recorded(points));
        let executed = recorded.as_ref().unwrap_or(&run);
        if self.json || recorded.is_some() {
            executed.check_with_report()?;
        }
        let trials = executed.execute(control)?;

        let ends = trials.iter().filter_map(|trial| trial.path.last());
        let latest = ends.max_by(|a, b| {
            (a.time, a.step)
                .partial_cmp(&(b.time, b.step))
                .unwrap_or(Ordering::Equal)
        });
        let follow = |last| MeanFieldPath::follow_trial(run.settings(), registry, &trials[0], last, control);
        let mut outcome = RunOutcome {
            mean_field: latest.filter(|_| has_mean_field).map(follow).transpose()?,
            run,
            trials,
            folder_notes: Vec::new(),
        };

        if let Some(outputs) = outputs {
            outcome.write(outputs, &appearance)?;
        }
        Ok(outcome)
    }

    /// Tries the look on an empty plot, so that a fault in it costs no run.
    fn check_appearance(&self, appearance: &Appearance) -> Result<(), CommandError> {
        if self.out.is_none() && *appearance != Appearance::new() {
            let problem = "the flags of a picture need a folder to draw it in; give this too";
            return Err(CommandError::option("out", problem));
        }
        if self.out.is_some() {
            Chart::from(trajectory_plot("", &[]))
                .styled(appearance)?
                .render(Format::Svg)?;
        }
        Ok(())
    }

    fn has_mean_field(&self, run: &Run, registry: &Registry) -> Result<bool, LabError> {
        let settings = run.settings();
        match self.mean_field {
            Some(true) if !run.is_drawn() && settings.data.is_none() => {
                let problem = "the limit is that of drawn Gaussian data; leave this out";
                Err(LabError::setting("mean_field", problem))
            }
            Some(true) => MeanFieldPath::check(settings, registry).map(|()| true),
            Some(false) => Ok(false),
            None => Ok(self.out.is_some() && run.is_drawn() && MeanFieldPath::is_limit_of_each(settings, registry)),
        }
    }
}

fn outputs_of(run: &Run, folder: &Path, has_mean_field: bool) -> Outputs {
    let mut files = PLOT.added_to(run.outputs(folder)).with_files([MEAN_FIELD_FILE]);
    if !has_mean_field {
        files = files.without(MEAN_FIELD_FILE);
    }
    for (plot, quantity) in NETWORK_PLOTS {
        files = plot.added_to(files);
        if !has_plot_of(quantity, run) {
            files = plot.left_out_of(files);
        }
    }
    files
}

/// The trials of a run.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct RunOutcome {
    /// The run, with every setting's final value.
    pub run: Run,
    /// How each trial ended.
    pub trials: Vec<TrialResult>,
    /// Their path at d = ∞, if it was computed.
    pub mean_field: Option<MeanFieldPath>,
    folder_notes: Vec<String>,
}

impl RunOutcome {
    /// The recorded paths; of a network, its principal cosines.
    pub fn plot(&self) -> Plot {
        if self.run.settings().is_network() {
            return self.plot_of(NetworkQuantity::Cosines);
        }
        let mut plot = trajectory_plot(&describe_problem(self.run.settings()), &self.trials);
        if let Some(path) = &self.mean_field {
            add_mean_field(&mut plot, path);
        }
        plot
    }

    /// Another picture of a network's recorded paths.
    pub fn plot_of(&self, quantity: NetworkQuantity) -> Plot {
        let title = describe_problem(self.run.settings());
        network_plot(&title, quantity, &self.trials, self.mean_field.as_ref())
    }

    fn write(&mut self, mut outputs: Outputs, appearance: &Appearance) -> Result<(), CommandError> {
        self.run.draft(&mut outputs, &self.trials)?;
        if let Some(limit) = &self.mean_field {
            outputs.draft(MEAN_FIELD_FILE, |path| write_csv(path, limit.lines()))?;
        }
        let chart = Chart::from(self.plot()).styled(appearance)?;
        PLOT.draft_chart(&chart, &mut outputs)?;
        for (files, quantity) in NETWORK_PLOTS {
            if has_plot_of(quantity, &self.run) {
                let further = Chart::from(self.plot_of(quantity)).styled(&appearance.sizes_only())?;
                files.draft_chart(&further, &mut outputs)?;
            }
        }

        self.folder_notes = outputs.commit()?;
        self.folder_notes.extend(chart.notes());
        let svg = chart.render(Format::Svg)?;
        self.folder_notes
            .extend(Format::Png.font_warning(&String::from_utf8_lossy(&svg)));
        Ok(())
    }

    fn network_table(&self) -> Table {
        let mut table = Table::new(["trial", "risk", "cosines²", "norm", "loss", "steps", "stop"]);
        for trial in self.trials.iter().take(LISTED_TRIALS) {
            let cosines_sq = trial.network.iter().flat_map(|state| &state.cosines_sq);
            let cosines_sq: Vec<String> = cosines_sq.map(|&value| rounded(Some(value))).collect();
            table.push([
                trial.trial.to_string(),
                rounded(trial.risk),
                if cosines_sq.is_empty() {
                    rounded(None)
                } else {
                    cosines_sq.join(", ")
                },
                rounded(trial.norm),
                rounded(trial.loss),
                trial.steps.to_string(),
                trial.stop.clone(),
            ]);
        }
        table
    }

    fn table(&self) -> Table {
        if self.run.settings().is_network() {
            return self.network_table();
        }

        // With an even link the sign is a coin's.
        let shows_sign = !self.run.is_up_to_sign();
        let mut columns = vec!["trial"];
        columns.extend(shows_sign.then_some("overlap"));
        columns.extend(["overlap²", "norm", "error²", "risk", "loss", "steps", "stop"]);

        let mut table = Table::new(columns);
        for trial in self.trials.iter().take(LISTED_TRIALS) {
            let mut row = vec![trial.trial.to_string()];
            row.extend(shows_sign.then(|| rounded(trial.overlap)));
            row.extend([trial.overlap_sq, trial.norm, trial.error_sq, trial.risk, trial.loss].map(rounded));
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
            text += &format!("… and {unlisted} more; ⟦show=trials⟧\n");
        }
        if self.trials.len() > 1 {
            text += &format!(
                "\n{}",
                describe_trials(self.run.statistics(&self.trials), self.run.settings().goal)
            );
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
        notes.extend(self.mean_field.as_ref().and_then(MeanFieldPath::note));
        notes.extend_from_slice(&self.folder_notes);
        notes
    }

    fn is_failure(&self) -> bool {
        self.trials.iter().all(TrialResult::diverged)
    }
}

/// On a user's data the risk is unknown, and M may be.
fn has_plot_of(quantity: NetworkQuantity, run: &Run) -> bool {
    let settings = run.settings();
    match quantity {
        _ if !settings.is_network() => false,
        NetworkQuantity::Risk => run.is_drawn(),
        NetworkQuantity::M => run.knows_teacher(),
        NetworkQuantity::Readout => settings.eta_readout > 0.0,
        _ => true,
    }
}

fn describe_training(settings: &Resolved) -> String {
    let mut pace = match (&settings.eta_schedule, settings.eta) {
        (Some(schedule), _) => format!("η = {schedule}"),
        (None, Some(eta)) => format!("η = {}", rounded(Some(eta))),
        (None, None) => format!("time {}", rounded(settings.time)),
    };
    for (name, value) in [
        ("the readout's η", settings.eta_readout),
        ("weight decay", settings.weight_decay),
    ] {
        if value > 0.0 {
            pace += &format!(", {name} = {}", rounded(Some(value)));
        }
    }
    if settings.repeat > 1 {
        pace += &format!(", each batch {} times", settings.repeat);
    }

    let computation = format!("{}, {}, {}", settings.engine, settings.design, settings.precision);
    let method = if settings.is_plain_descent() {
        settings.method.to_string()
    } else {
        format!("{} with the rule {}", settings.method, settings.rule)
    };
    let (loss, geometry) = (settings.loss_name(), settings.geometry);
    let student = match settings.is_network() {
        true => format!("{} × {}: ", settings.width, settings.student),
        false => String::new(),
    };
    format!("{student}{method} on the {loss} loss, {geometry}, {pace} ({computation})")
}
