//! Training on one problem.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};
use sindex_data::Dataset;
use sindex_figures::{NetworkQuantity, PlotFiles, network_plot, trajectory_plot, usual_results};
use sindex_io::{Outputs, write_csv};
use sindex_lab::stats::Trials;
use sindex_lab::{LabError, MeanFieldPath, MeanFieldQuery, Registry, Resolved, Run, TrialResult};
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
const LISTED_COSINES: usize = 8;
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
const OBSERVED_PLOT: PlotFiles = PlotFiles::new("observed");
const COSINES: &str = "cosines_sq";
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
        self.check_appearance(&appearance, run.settings())?;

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

        let mut outcome = RunOutcome {
            mean_field: has_mean_field.then(|| limit_of(&run, &trials, context)).transpose()?,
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
    fn check_appearance(&self, appearance: &Appearance, settings: &Resolved) -> Result<(), CommandError> {
        if self.out.is_none() && *appearance != Appearance::new() {
            let problem = "the flags of a picture need a folder to draw it in; give this too";
            return Err(CommandError::option("out", problem));
        }
        if self.out.is_some() {
            Chart::from(trajectory_plot("", settings, &["norm"], &[], None))
                .styled(appearance)?
                .render(Format::Svg)?;
        }
        Ok(())
    }

    fn has_mean_field(&self, run: &Run, registry: &Registry) -> Result<bool, LabError> {
        let settings = run.settings();
        let query = MeanFieldQuery::new(settings, registry);
        match self.mean_field {
            wanted if settings.is_limit() => Ok(wanted != Some(false)),
            Some(true) if !run.is_drawn() && settings.data.is_none() => {
                let problem = "the limit is that of drawn Gaussian data; leave this out";
                Err(LabError::setting("mean_field", problem))
            }
            Some(true) => query.check().map(|()| true),
            Some(false) => Ok(false),
            None => Ok(self.out.is_some() && run.is_drawn() && query.is_usual()),
        }
    }
}

/// The path at d = ∞, as far as the longest of the `trials` goes.
fn limit_of(run: &Run, trials: &[TrialResult], context: &Context) -> Result<MeanFieldPath, LabError> {
    if run.settings().is_limit() {
        return Ok(MeanFieldPath::of_repeats(run.settings(), trials));
    }
    let end = |trial: &TrialResult| trial.path.last().map_or(0.0, |point| point.position());
    let longest = trials.iter().max_by(|a, b| end(a).total_cmp(&end(b)));
    let query = MeanFieldQuery::new(run.settings(), context.registry());
    query.follow(&trials[0], longest.unwrap_or(&trials[0]), context.control)
}

fn outputs_of(run: &Run, folder: &Path, has_mean_field: bool) -> Outputs {
    let mut files = PLOT.added_to(run.outputs(folder)).with_files([MEAN_FIELD_FILE]);
    if !has_mean_field {
        files = files.without(MEAN_FIELD_FILE);
    }
    files = OBSERVED_PLOT.added_to(files);
    if run.observed_names().is_empty() {
        files = OBSERVED_PLOT.left_out_of(files);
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
        self.plot_along(&usual_results(&self.trials), self.mean_field.as_ref())
    }

    /// What was observed along them, if anything was.
    pub fn observed_plot(&self) -> Option<Plot> {
        let limit = self.mean_field.as_ref().filter(|limit| !limit.observed.is_empty());
        let names = self.run.observed_names();
        (!names.is_empty()).then(|| self.plot_along(&names, limit))
    }

    fn plot_along(&self, results: &[&str], limit: Option<&MeanFieldPath>) -> Plot {
        let settings = self.run.settings();
        trajectory_plot(&describe_problem(settings), settings, results, &self.trials, limit)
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
        if let Some(plot) = self.observed_plot() {
            OBSERVED_PLOT.draft_chart(&Chart::from(plot).styled(&appearance.sizes_only())?, &mut outputs)?;
        }

        self.folder_notes = outputs.commit()?;
        self.folder_notes.extend(chart.notes());
        let svg = chart.render(Format::Svg)?;
        self.folder_notes
            .extend(Format::Png.font_warning(&String::from_utf8_lossy(&svg)));
        Ok(())
    }

    /// The results in a summary's table, between the trial and its steps.
    fn listed_results(&self) -> Vec<&str> {
        let mut results = match self.run.settings().is_network() {
            true => vec!["risk", COSINES, "norm", "loss"],
            false => vec!["overlap_sq", "norm", "error_sq", "risk", "loss"],
        };
        // With an even link the sign is a coin's.
        if !self.run.settings().is_network() && !self.run.is_up_to_sign() {
            results.insert(0, "overlap");
        }
        results.extend(self.run.observed_names());
        results
    }

    fn table(&self) -> Table {
        let results = self.listed_results();
        let headings = results.iter().map(|name| name.replace("_sq", "²"));
        let mut table = Table::new(
            ["trial".into()]
                .into_iter()
                .chain(headings)
                .chain(["steps".into(), "stop".into()]),
        );

        for trial in self.trials.iter().take(LISTED_TRIALS) {
            let mut row = vec![trial.trial.to_string()];
            row.extend(results.iter().map(|name| cell_of(trial, name)));
            row.extend([trial.steps.to_string(), trial.stop.clone()]);
            table.push(row);
        }
        table
    }
}

fn cell_of(trial: &TrialResult, result: &str) -> String {
    match &trial.network {
        Some(state) if result == COSINES && !state.cosines_sq.is_empty() => {
            let listed = state
                .cosines_sq
                .iter()
                .take(LISTED_COSINES)
                .map(|&value| rounded(Some(value)));
            let more = (state.cosines_sq.len() > LISTED_COSINES).then(|| "…".into());
            Vec::from_iter(listed.chain(more)).join(", ")
        }
        _ => rounded(trial.value(result)),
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
                describe_trials(self.run.statistics(&self.trials), self.run.settings())
            );
        }
        text
    }

    fn to_json(&self) -> Value {
        let mut json = self.run.to_json(&self.trials);
        let statistics = self.run.statistics(&self.trials);
        json["censored"] = statistics.censored().into();
        if self.run.settings().is_limit() {
            json["limit"] = limit_to_json(statistics);
        }
        json
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = self.run.notes().to_vec();
        notes.extend(advice(&[(self.run.settings(), &self.trials)]));
        let of_path = || self.mean_field.as_ref().and_then(MeanFieldPath::note);
        notes.extend(self.run.statistics(&self.trials).note().or_else(of_path));
        notes.extend_from_slice(&self.folder_notes);
        notes
    }

    fn is_failure(&self) -> bool {
        self.trials.iter().all(TrialResult::diverged)
    }
}

/// The mean of each result over the repeats, with the error that allows for their bias.
fn limit_to_json(repeats: Trials) -> Value {
    let names = ["overlap_sq", "norm", "error_sq", "loss", "risk"]
        .into_iter()
        .chain(repeats.observed_names());
    let mean_of = |name: &str| {
        let mean = repeats.sample_of(name).mean();
        (
            name.to_string(),
            json!(mean.map(|mean| json!({ "mean": mean.value, "se": mean.standard_error() }))),
        )
    };
    names.map(mean_of).collect()
}

/// On a user's data the risk is unknown, and M may be.
fn has_plot_of(quantity: NetworkQuantity, run: &Run) -> bool {
    let settings = run.settings();
    match quantity {
        _ if !settings.is_network() => false,
        NetworkQuantity::Risk => run.has_risk(),
        NetworkQuantity::M | NetworkQuantity::Q if settings.has_wide_teacher() => false,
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
