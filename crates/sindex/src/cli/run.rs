//! `sindex run` and `sindex sample`.

use std::path::PathBuf;

use serde_json::json;
use sindex_figures::trajectory_plot;
use sindex_lab::{FORMAT, Method, Resolved, Run, TrialResult, stats};
use sindex_report::{Format, Table};

use super::flags::SettingFlags;
use super::output::{Output, prepare_folder, shown, write_plot};
use super::progress::with_progress;

const LISTED_TRIALS: usize = 32;

/// Train on a drawn problem or a data file
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  sindex run --d 512 --out run\n  \
    sindex run --loss correlation --delta 6 --trials 16 --stop settled\n  \
    sindex run --data problem.npz --eta 0.01 --init-radius 'd^-15'")]
pub(super) struct Train {
    /// Write trajectory.csv, theta.npy, settings.json and a plot here
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    settings: SettingFlags<true>,
}

pub(super) fn describe_problem(settings: &Resolved) -> String {
    format!("{}, d = {}, n = {}", settings.link, settings.d, settings.n)
}

fn summary(run: &Run, trials: &[TrialResult]) -> String {
    let settings = run.settings();
    let pace = settings
        .eta
        .map_or_else(|| format!("time {}", shown(settings.time)), |eta| format!("η = {}", shown(Some(eta))));
    let Resolved { method, loss, geometry, engine, design, precision, .. } = settings;
    let mut table = Table::new(["trial", "overlap²", "norm", "error²", "loss", "steps", "stop"]);
    for trial in trials.iter().take(LISTED_TRIALS) {
        let numbers = [trial.overlap_sq, trial.norm, trial.error_sq, trial.loss].map(shown);
        table.push(
            [trial.trial.to_string()].into_iter().chain(numbers).chain([trial.steps.to_string(), trial.stop.clone()]),
        );
    }
    let mut text = format!(
        "{}\n{method} on the {loss} loss, {geometry}, {pace} ({engine}, {design}, {precision})\n\n{table}",
        describe_problem(settings)
    );
    if trials.len() > LISTED_TRIALS {
        text += &format!("… and {} more; --json lists all\n", trials.len() - LISTED_TRIALS);
    }
    let overlaps: Vec<f64> =
        trials.iter().filter(|trial| !trial.diverged()).filter_map(|trial| trial.overlap_sq).collect();
    if let Some(mean) = stats::mean(&overlaps).filter(|_| overlaps.len() > 1) {
        text += &format!(
            "\nmean overlap² {:.4} ± {:.4} (95%, {} trials)\n",
            mean.value,
            mean.high - mean.value,
            overlaps.len()
        );
    }
    text
}

/// What to do about each kind of failure that occurred.
pub(super) fn advice<'a>(trials: impl Iterator<Item = (&'a Resolved, &'a TrialResult)> + Clone) -> Vec<String> {
    let note = |stop: &str| {
        let (settings, _) = trials.clone().find(|(_, trial)| trial.stop == stop)?;
        let remedy = match (stop, settings.link.strip_prefix("hard:")) {
            ("diverged" | "saturated", _) if settings.method == Method::Flow => {
                "this loss does not hold ‖θ‖ in check; use --geometry sphere".into()
            }
            ("diverged", _) => "the step is too large, or the loss has no minimum; lower --eta".into(),
            ("saturated", _) => "θ lies on the link's plateau; lower --eta or --init-radius".into(),
            ("stalled", Some(level)) => {
                format!("the flow is stuck on the hard link's kinks; use the smooth link, --link smooth:{level}")
            }
            ("stalled", None) => {
                "the solver's budget is too small; raise --steps, or if the link has kinks use a smooth one".into()
            }
            _ => "the lazy design's budget ended; raise --memory or take fewer steps".to_string(),
        };
        Some(format!(
            "{} of {} trials ended as {stop}: {remedy}",
            trials.clone().filter(|(_, trial)| trial.stop == stop).count(),
            trials.clone().count()
        ))
    };
    ["diverged", "saturated", "stalled", "memory"].into_iter().filter_map(note).collect()
}

impl Train {
    pub(super) fn execute(self) -> anyhow::Result<Output> {
        let mut run = self.settings.0.resolve()?;
        if let Some(folder) = &self.out {
            run = run.recorded();
            run.check()?;
            anyhow::ensure!(
                !folder.join("sweep.json").exists(),
                "{} holds a sweep; choose another --out",
                folder.display()
            );
            prepare_folder(folder)?;
        }
        let trials = with_progress(|control| run.execute(control))?;
        if let Some(folder) = &self.out {
            run.write(folder, &trials)?;
            let plot = trajectory_plot(&describe_problem(run.settings()), &trials);
            write_plot(&plot, &folder.join("trajectory.svg"), Format::Svg)?;
            write_plot(&plot, &folder.join("trajectory.png"), Format::Png)?;
        }
        let mut output = Output::new(summary(&run, &trials), run.to_json(&trials));
        output.notes = [run.notes(), &advice(trials.iter().map(|trial| (run.settings(), trial)))].concat();
        output.failed = trials.iter().all(TrialResult::diverged);
        Ok(output)
    }
}

/// Write a drawn problem as an .npz that --data reads
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sindex sample --link hard:8 --d 64 --delta 10 --seed 1 --out problem.npz")]
#[command(mut_arg("data", |flag| flag.hide(true)), mut_arg("design", |flag| flag.hide(true)), mut_arg("trials", |flag| flag.hide(true)))]
#[command(mut_arg("labels", |flag| flag.hide(true)), mut_arg("target", |flag| flag.hide(true)))]
pub(super) struct Sample {
    /// The file to write, with X, y and theta_star
    #[arg(long, value_name = "FILE.npz")]
    out: PathBuf,
    #[command(flatten)]
    settings: SettingFlags<false>,
}

impl Sample {
    pub(super) fn execute(self) -> anyhow::Result<Output> {
        let run = self.settings.0.with("design", "stored")?.resolve()?;
        self.out.parent().map(prepare_folder).transpose()?;
        run.write_sample(&self.out)?;
        let file = self.out.display().to_string();
        let summary = format!("Wrote {file}: {}", describe_problem(run.settings()));
        Ok(Output::new(summary, json!({ "format": FORMAT, "settings": run.settings(), "file": file })))
    }
}
