//! `sindex run`.

use std::path::PathBuf;

use sindex_figures::trajectory_plot;
use sindex_lab::{PathPoint, Resolved, Run, TrialResult, stats};
use sindex_report::Table;

use super::Caller;
use super::advice::advice;
use super::flags::SettingFlags;
use super::output::{Output, claim_folder, shown, write_plots};

const LISTED_TRIALS: usize = 32;
/// Points of a path in a file, and for an embedding caller that did not ask for one.
const SAVED_POINTS: u64 = 50_000;
const SHOWN_POINTS: u64 = 2000;

/// Train on a drawn problem or a data file
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  sindex run --d 512 --out run\n  \
    sindex run --loss correlation --delta 6 --trials 16 --stop settled\n  \
    sindex run --data problem.npz --eta 0.01 --init-radius 'd^-15'")]
pub(super) struct RunCommand {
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
    let pace = settings.eta.map_or_else(
        || format!("time {}", shown(settings.time)),
        |eta| format!("η = {}", shown(Some(eta))),
    );
    let Resolved {
        method,
        loss,
        geometry,
        engine,
        design,
        precision,
        ..
    } = settings;
    let mut table = Table::new(["trial", "overlap²", "norm", "error²", "loss", "steps", "stop"]);
    for trial in trials.iter().take(LISTED_TRIALS) {
        let numbers = [trial.overlap_sq, trial.norm, trial.error_sq, trial.loss].map(shown);
        table.push(
            [trial.trial.to_string()]
                .into_iter()
                .chain(numbers)
                .chain([trial.steps.to_string(), trial.stop.clone()]),
        );
    }
    let mut text = format!(
        "{}\n{method} on the {loss} loss, {geometry}, {pace} ({engine}, {design}, {precision})\n\n{table}",
        describe_problem(settings)
    );
    if trials.len() > LISTED_TRIALS {
        text += &format!("… and {} more; --json lists all\n", trials.len() - LISTED_TRIALS);
    }
    let overlaps: Vec<f64> = trials
        .iter()
        .filter(|trial| !trial.diverged())
        .filter_map(|trial| trial.overlap_sq)
        .collect();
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

impl RunCommand {
    pub(super) fn execute(self, mut caller: Caller) -> anyhow::Result<Output> {
        let mut run = caller.resolve(&self.settings.0)?;
        if let Some(folder) = &self.out {
            run = run.recorded(SAVED_POINTS);
            run.check()?;
            claim_folder(folder, &[("sweep.json", "a sweep"), ("fit.json", "a fit")])?;
        }
        let trials = if caller.is_embedded {
            run.clone().recorded(SHOWN_POINTS)
        } else {
            run.clone()
        }
        .execute(caller.control)?;
        let plot = trajectory_plot(&describe_problem(run.settings()), &trials);
        if let Some(folder) = &self.out {
            run.write(folder, &trials)?;
            write_plots(&plot, &folder.join("trajectory"))?;
        }
        let mut output = Output::new(summary(&run, &trials), run.to_json(&trials));
        output.notes = [run.notes(), &advice(trials.iter().map(|trial| (run.settings(), trial)))].concat();
        output.failed = trials.iter().all(TrialResult::diverged);
        if caller.is_embedded {
            attach_paths(&mut output, &trials, run.settings().d);
            output.attach_plot(Some(&plot))?;
        }
        Ok(output)
    }
}

/// Hands over the last iterates, and the columns of `trajectory.csv`.
fn attach_paths(output: &mut Output, trials: &[TrialResult], d: usize) {
    output.attach(
        "theta",
        vec![trials.len(), d],
        trials.iter().flat_map(|trial| &trial.theta).copied(),
    );
    let points = || {
        trials
            .iter()
            .flat_map(|trial| trial.path.iter().map(|point| (trial.trial, point)))
    };
    let count = points().count();
    output.attach("trial", vec![count], points().map(|(trial, _)| trial as f64));
    output.attach("step", vec![count], points().map(|(_, point)| point.step as f64));
    for (name, field) in PathPoint::FIELDS {
        output.attach(
            name,
            vec![count],
            points().map(|(_, point)| field(point).unwrap_or(f64::NAN)),
        );
    }
    output.attach("time", vec![count], points().filter_map(|(_, point)| point.time));
}
