//! `sindex fit`.

use std::path::PathBuf;

use serde_json::json;
use sindex_figures::{fit_diagnostics, fit_page, fit_plot, fit_table};
use sindex_fit::{Estimator, Prediction, Solver, Verdict};
use sindex_lab::{Dataset, Fitted};
use sindex_report::{Table, significant};

use super::Caller;
use super::output::{Output, claim_folder, write_file, write_plots};

const LISTED: usize = 20;

/// Estimate θ from your own X and y
#[derive(clap::Args)]
#[command(
    after_help = "The exit status is 1 if the verdict is `failed`.\n\nExamples:\n  sindex fit intensities.csv --out fit\n  \
    sindex fit X.npy y.npy --link hard:auto --offset\n  sindex fit train.csv --target counts --predict new.csv"
)]
pub(super) struct FitCommand {
    /// CSV, TSV, .npy, .npz or .mat, with a real X (one row for each sample) and y
    file: PathBuf,
    /// The labels y, if FILE holds X alone
    labels: Option<PathBuf>,
    /// The column or variable that holds the labels [default: y, else the last column]
    #[arg(long, value_name = "NAME")]
    target: Option<String>,
    /// quadratic, abs, hard:M, hard:auto (finds the level), smooth:M, or any other link of `sindex run`
    #[arg(long, default_value = "quadratic", allow_hyphen_values = true)]
    link: String,
    /// Also fit a constant background
    #[arg(long)]
    offset: bool,
    /// auto, gd, spectral, optimal-spectral or amplitude-flow
    #[arg(long, default_value = "auto")]
    solver: Solver,
    /// The most starts to try [default: 6 to 200, fewer for a larger X]
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u16).range(1..))]
    restarts: Option<u16>,
    /// Seed of the starts and shuffles
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Apply the fit to the rows of this file
    #[arg(long, value_name = "FILE")]
    predict: Option<PathBuf>,
    /// Write theta.csv, theta.npy, fit.json, a plot, index.html and any predictions.csv here
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

fn summary(fitted: &Fitted, predictions: Option<&Prediction>) -> String {
    let rest = |count: usize| match count.saturating_sub(LISTED) {
        0 => String::new(),
        more => format!("… and {more} more; --json and --out give all\n"),
    };
    let mut text: String = fit_diagnostics(fitted)
        .iter()
        .map(|line| format!("{:12}{}\n", line.heading, line.text))
        .collect();
    text += &format!("\n{}{}", fit_table(fitted, LISTED), rest(fitted.fit.d));
    if let Some(Prediction { z, y, .. }) = predictions {
        let mut table = Table::new(["new row", "⟨x, θ⟩", "predicted y"]);
        for (row, (&z, &y)) in z.iter().zip(y).take(LISTED).enumerate() {
            table.push([(row + 1).to_string(), significant(z, 7), significant(y, 7)]);
        }
        text += &format!("\n{table}{}", rest(z.len()));
    }
    text
}

impl FitCommand {
    pub(super) fn execute(self, caller: Caller) -> anyhow::Result<Output> {
        let estimator = Estimator::parse(&self.link)?
            .with_offset(self.offset)
            .with_solver(self.solver)
            .with_seed(self.seed);
        let estimator = self
            .restarts
            .map(usize::from)
            .into_iter()
            .fold(estimator, Estimator::with_restarts);
        let read = || Dataset::read(&self.file, self.labels.as_deref(), self.target.as_deref());
        let data = caller.data.map_or_else(read, Ok)?;
        let new_rows = self
            .predict
            .as_deref()
            .map(|file| data.read_new_rows(file))
            .transpose()?;
        let others = [("settings.json", "a run"), ("sections", "the report of some figures")];
        self.out.iter().try_for_each(|folder| claim_folder(folder, &others))?;
        let fitted = data.fit(&estimator, caller.control)?;
        let predictions = new_rows.map(|rows| fitted.fit.predict(&rows)).transpose()?;
        if let Some(folder) = &self.out {
            fitted.write(folder, predictions.as_ref())?;
            write_plots(&fit_plot(&fitted), &folder.join("fit"))?;
            let name = self.file.file_name().unwrap_or_default().to_string_lossy();
            write_file(&folder.join("index.html"), fit_page(&fitted, &name)?.as_bytes())?;
        }
        let mut json = fitted.to_json();
        json["predictions"] = json!(predictions.as_ref().map(|predictions| &predictions.y));
        let mut output = Output::new(summary(&fitted, predictions.as_ref()), json);
        output.notes = [data.notes(), &fitted.advice()].concat();
        let is_stale = predictions.is_none() && self.out.is_some_and(|folder| folder.join("predictions.csv").exists());
        output
            .notes
            .extend(is_stale.then(|| "predictions.csv is from an earlier fit; --predict renews it".into()));
        output.failed = fitted.fit.verdict == Verdict::Failed;
        if caller.is_embedded {
            output.attach_plot(Some(&fit_plot(&fitted)))?;
        }
        Ok(output)
    }
}
