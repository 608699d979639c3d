//! `sindex spectrum`.

use std::path::{Path, PathBuf};

use sindex_figures::spectrum_plot;
use sindex_io::write_csv;
use sindex_lab::{LabError, Spectrum, SpectrumRequest};
use sindex_report::Table;

use super::Caller;
use super::flags::SettingFlags;
use super::output::{Output, prepare_folder, shown, write_plots};
use super::run::describe_problem;

/// Find the top eigenpairs of A*, or of a matrix along a run
#[derive(clap::Args)]
#[command(
    after_help = "The training flags matter only for a matrix that depends on θ.\n\nExamples:\n  \
    sindex spectrum --d 1024 --delta 4 --trials 4\n  sindex spectrum --d 512 --all --out spectrum\n  \
    sindex spectrum --link smooth:8 --loss correlation --steps 60 --along 5"
)]
pub(super) struct SpectrumCommand {
    /// a-star, or where training ends a-theta, b-theta, hessian or gram [default: a-star; with --along, a-theta]
    #[arg(long)]
    matrix: Option<String>,
    /// Also measure every K steps of the run
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u64).range(1..))]
    along: Option<u64>,
    /// Also find every eigenvalue
    #[arg(long)]
    all: bool,
    /// The residual sought, relative to the matrix's norm [default: 1e-10; with f32, 1e-6]
    #[arg(long)]
    tolerance: Option<f64>,
    /// Write spectrum.csv here, and with --all or --along a plot
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    settings: SettingFlags<true>,
}

fn table(spectra: &[Spectrum], number: fn(Option<f64>) -> String) -> Table {
    let mut table = Table::new([
        "trial",
        "step",
        "lambda1",
        "lambda2",
        "gap",
        "overlap_sq",
        "residual1",
        "residual2",
    ]);
    for row in spectra
        .iter()
        .flat_map(|end| end.path.iter().filter(|point| point.step != end.step).chain([end]))
    {
        let numbers = [
            Some(row.lambda1),
            row.lambda2,
            row.gap,
            row.overlap_sq,
            Some(row.residual1),
            row.residual2,
        ]
        .map(number);
        table.push(
            [
                row.trial.to_string(),
                row.step.map_or_else(|| number(None), |step| step.to_string()),
            ]
            .into_iter()
            .chain(numbers),
        );
    }
    table
}

fn write_tables(folder: &Path, spectra: &[Spectrum]) -> Result<(), sindex_io::IoError> {
    write_csv(
        &folder.join("spectrum.csv"),
        table(spectra, |value| {
            value.map(|value| format!("{value:?}")).unwrap_or_default()
        })
        .lines(),
    )?;
    let mut rows = spectra
        .iter()
        .flat_map(|one| {
            one.eigenvalues
                .iter()
                .map(|value| [one.trial.to_string(), format!("{value:?}")])
        })
        .peekable();
    if rows.peek().is_some() {
        write_csv(
            &folder.join("eigenvalues.csv"),
            [["trial", "eigenvalue"].map(String::from)].into_iter().chain(rows),
        )?;
    }
    Ok(())
}

impl SpectrumCommand {
    pub(super) fn execute(self, mut caller: Caller) -> anyhow::Result<Output> {
        let mut request = self
            .matrix
            .iter()
            .try_fold(SpectrumRequest::new(), |request, name| request.with_matrix(name))?;
        request = self
            .tolerance
            .into_iter()
            .try_fold(request, SpectrumRequest::with_tolerance)?;
        request = self
            .along
            .into_iter()
            .fold(request.with_all(self.all), SpectrumRequest::with_along);
        let settings = self.settings.0;
        let needs_rows = self.all
            || settings
                .get("method")
                .is_some_and(|method| method.eq_ignore_ascii_case("sgd"));
        let is_left_open = settings.get("design").is_none();
        let run = caller.resolve(&if needs_rows && is_left_open {
            settings.with("design", "stored")?
        } else {
            settings
        })?;
        self.out.as_deref().map(prepare_folder).transpose()?;
        let spectra = run.spectra(request, caller.control)?;
        let is_drawn = self.out.is_some() || caller.is_embedded;
        let plot = is_drawn
            .then(|| spectrum_plot(&run, request, &spectra))
            .transpose()?
            .flatten();
        if let Some(folder) = &self.out {
            write_tables(folder, &spectra).map_err(LabError::writing)?;
            plot.iter()
                .try_for_each(|plot| write_plots(plot, &folder.join("spectrum")))?;
        }
        let mut json = run.to_json(&spectra);
        json["matrix"] = request.matrix().to_string().into();
        let mut output = Output::new(
            format!(
                "{} for {}\n\n{}",
                request.matrix().symbol(),
                describe_problem(run.settings()),
                table(&spectra, shown)
            ),
            json,
        );
        output.notes.extend_from_slice(run.notes());
        output
            .notes
            .extend((self.all && !is_drawn).then(|| "--json or --out gives every eigenvalue".into()));
        let is_lazy = run.settings().design == sindex_lab::DesignKind::Lazy;
        output.notes.extend(
            is_lazy.then(|| "on a lazy design only the top pair is converged; lambda2 is a lower bound".into()),
        );
        if caller.is_embedded {
            let vectors = spectra.iter().flat_map(|spectrum| &spectrum.vector).copied();
            output.attach("vector", vec![spectra.len(), run.settings().d], vectors);
            output.attach_plot(plot.as_ref())?;
        }
        Ok(output)
    }
}
