//! The eigenvalues of a problem's matrices.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;
use sindex_data::Dataset;
use sindex_figures::{PlotFiles, font_warning, spectrum_plot};
use sindex_io::{IoError, Outputs, write_csv};
use sindex_lab::{Decay, DesignKind, LabError, MatrixKind, Run, Settings, Spectrum, SpectrumQuery};
use sindex_report::{Plot, Table};

use crate::commands::common::context::Context;
use crate::commands::common::fields::path;
use crate::commands::common::files::claim_folder;
use crate::commands::common::keywords::Keywords;
use crate::commands::common::keywords::group::OfTraining;
use crate::commands::common::lookup::resolve;
use crate::commands::common::text::{describe_problem, exact, rounded};
use crate::commands::error::CommandError;
use crate::commands::outcome::Outcome;

const PLOT: PlotFiles = PlotFiles::new("spectrum");
const COLUMNS: [&str; 8] = [
    "trial",
    "step",
    "lambda1",
    "lambda2",
    "gap",
    "overlap_sq",
    "residual1",
    "residual2",
];
const EIGENVALUE_COLUMNS: [&str; 2] = ["trial", "eigenvalue"];

/// Finds the top eigenpairs of A*, or of a matrix along a run: `sindex spectrum`.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[allow(
    rustdoc::broken_intra_doc_links,
    reason = "the fields' comments are the program's help"
)]
pub struct SpectrumRequest {
    /// a-star, or where training ends a-theta, b-theta, hessian or gram [default: a-star; with --along, a-theta]
    #[cfg_attr(feature = "cli", arg(long))]
    pub matrix: Option<String>,

    /// Also measure every K steps of the run
    #[cfg_attr(feature = "cli", arg(long, value_name = "K", value_parser = clap::value_parser!(u64).range(1..)))]
    pub along: Option<u64>,

    /// Also find every eigenvalue
    #[cfg_attr(feature = "cli", arg(long))]
    pub all: bool,

    /// Also find the K lowest pairs [default: 2 for the hessian, else 0]
    #[cfg_attr(feature = "cli", arg(long, value_name = "K"))]
    pub lowest: Option<usize>,

    /// The residual sought, relative to the matrix's norm [default: 1e-10; with f32, 1e-6]
    #[cfg_attr(feature = "cli", arg(long))]
    pub tolerance: Option<f64>,

    /// Write spectrum.csv here, and with --all or --along a plot
    #[cfg_attr(feature = "cli", arg(long, value_name = "DIR"))]
    #[serde(deserialize_with = "path")]
    pub out: Option<PathBuf>,

    /// Replace any file in the way but an input
    #[cfg_attr(feature = "cli", arg(long))]
    pub force: bool,

    /// The settings, by name
    #[cfg_attr(feature = "cli", command(flatten))]
    pub settings: Keywords<OfTraining>,

    /// Data in memory, in place of a drawn problem or a file
    #[serde(skip)]
    #[cfg_attr(feature = "cli", arg(skip))]
    pub data: Option<Dataset>,
}

impl SpectrumRequest {
    /// Finds the spectrum of each trial.
    pub fn execute(mut self, context: &Context) -> Result<SpectrumOutcome, CommandError> {
        let query = self.query()?;
        let mut settings = self.with_design(context.settings(&self.settings)?)?;
        if query.matrix() == MatrixKind::AStar {
            settings = settings.untrained();
        }
        let run = resolve(&settings, self.data.take())?.on_design_for_spectra()?;
        let claim = |folder| claim_folder(self.outputs(folder, &run), &[], self.force);
        let outputs = self.out.as_deref().map(claim).transpose()?;

        let spectra = run.spectra(query, context.control)?;
        let mut outcome = SpectrumOutcome {
            run,
            query,
            spectra,
            folder_notes: Vec::new(),
        };

        if let Some(mut outputs) = outputs {
            outcome.draft(&mut outputs)?;
            outcome.folder_notes.extend(outputs.commit()?);
        }
        Ok(outcome)
    }

    fn outputs(&self, folder: &Path, run: &Run) -> Outputs {
        let tables = Outputs::new(folder, "spectrum")
            .with_inputs(run.input_files())
            .with_files(["spectrum.csv", "eigenvalues.csv"]);
        let outputs = PLOT.added_to(tables);

        match (self.all, self.along) {
            (true, _) => outputs,
            (false, Some(_)) => outputs.without("eigenvalues.csv"),
            (false, None) => PLOT.left_out_of(outputs).without("eigenvalues.csv"),
        }
    }

    fn query(&self) -> Result<SpectrumQuery, LabError> {
        let mut query = SpectrumQuery::new().with_all(self.all);
        if let Some(name) = &self.matrix {
            query = query.with_matrix(name)?;
        }
        if let Some(tolerance) = self.tolerance {
            query = query.with_tolerance(tolerance)?;
        }
        if let Some(count) = self.lowest {
            query = query.with_lowest(count)?;
        }
        if let Some(steps) = self.along {
            query = query.with_along(steps);
        }
        Ok(query)
    }

    /// Left open, the design could be one that has no X to take the spectrum of.
    fn with_design(&self, settings: Settings) -> Result<Settings, LabError> {
        let is_sgd = settings
            .get("method")
            .is_some_and(|method| method.eq_ignore_ascii_case("sgd"));
        let needs_stored_x = self.all || is_sgd;
        if needs_stored_x && settings.get("design").is_none() {
            return settings.with("design", "stored");
        }
        Ok(settings)
    }
}

/// The spectrum of each trial.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SpectrumOutcome {
    /// The run whose matrices these are.
    pub run: Run,
    /// Which matrix, and how much of its spectrum.
    pub query: SpectrumQuery,
    /// One spectrum for each trial.
    pub spectra: Vec<Spectrum>,
    folder_notes: Vec<String>,
}

impl SpectrumOutcome {
    /// One end of the spectrum along the run, or else the histogram of all eigenvalues; `None` if there is neither.
    pub fn plot(&self) -> Result<Option<Plot>, CommandError> {
        Ok(spectrum_plot(&self.run, self.query, &self.spectra)?)
    }

    fn draft(&mut self, outputs: &mut Outputs) -> Result<(), CommandError> {
        if let Some(plot) = self.plot()? {
            PLOT.draft(&plot, outputs)?;
            self.folder_notes.extend(font_warning(&plot));
        }
        Ok(self.draft_tables(outputs)?)
    }

    fn draft_tables(&self, outputs: &mut Outputs) -> Result<(), IoError> {
        outputs.draft("spectrum.csv", |path| write_csv(path, self.table(exact).lines()))?;

        if self.spectra.iter().all(|spectrum| spectrum.eigenvalues.is_empty()) {
            return Ok(());
        }
        let mut eigenvalues = Table::new(EIGENVALUE_COLUMNS);
        for spectrum in &self.spectra {
            for &value in &spectrum.eigenvalues {
                eigenvalues.push([spectrum.trial.to_string(), exact(Some(value))]);
            }
        }
        outputs.draft("eigenvalues.csv", |path| write_csv(path, eigenvalues.lines()))
    }

    /// A row for each measurement, with numbers as `spell` writes them.
    fn table(&self, spell: fn(Option<f64>) -> String) -> Table {
        let lowest = self.lowest_count();
        let of_lowest_vector = (lowest > 0).then(|| "lowest_overlap_sq".into());
        let lowest_columns = (1..=lowest)
            .map(|number| format!("lowest{number}"))
            .chain(of_lowest_vector);
        let mut table = Table::new(COLUMNS.map(String::from).into_iter().chain(lowest_columns));

        for row in self.spectra.iter().flat_map(measurements) {
            let of_top = [
                row.trial.to_string(),
                step_cell(row, spell),
                spell(Some(row.lambda1)),
                spell(row.lambda2),
                spell(row.gap),
                spell(row.overlap_sq),
                spell(Some(row.residual1)),
                spell(row.residual2),
            ];
            let of_lowest = (0..lowest).map(|place| spell(row.lowest.get(place).map(|pair| pair.value)));
            let of_lowest_vector = (lowest > 0).then(|| spell(row.lowest.first().and_then(|pair| pair.overlap_sq)));
            table.push(of_top.into_iter().chain(of_lowest).chain(of_lowest_vector));
        }
        table
    }

    /// The low end of a Hessian, which tells a minimum from a saddle and shows the way out, and its largest eigenvalue.
    fn hessian_table(&self) -> Table {
        let lowest = self.lowest_count();
        let values = (1..=lowest).map(|number| format!("lowest{number}"));
        let others = ["lowest_overlap_sq", "lowest_residual", "lambda1", "theta_overlap_sq"];
        let columns = ["trial", "step"].map(String::from).into_iter().chain(values);
        let mut table = Table::new(columns.chain(others.map(String::from)));

        for row in self.spectra.iter().flat_map(measurements) {
            let pair = row.lowest.first();
            let values = (0..lowest).map(|place| row.lowest.get(place).map(|pair| pair.value));
            let others = [
                pair.and_then(|pair| pair.overlap_sq),
                pair.map(|pair| pair.residual),
                Some(row.lambda1),
                row.theta_overlap_sq,
            ];
            let place = [row.trial.to_string(), step_cell(row, rounded)];
            table.push(place.into_iter().chain(values.chain(others).map(rounded)));
        }
        table
    }

    fn lowest_count(&self) -> usize {
        let counts = self.spectra.iter().map(|spectrum| spectrum.lowest.len());
        counts.max().unwrap_or(0)
    }
}

impl Outcome for SpectrumOutcome {
    fn summary(&self) -> String {
        let matrix = self.query.matrix().symbol();
        let problem = describe_problem(self.run.settings());
        let table = match self.query.matrix() {
            MatrixKind::Hessian if self.lowest_count() > 0 => self.hessian_table(),
            _ => self.table(rounded),
        };
        format!("{matrix} for {problem}\n\n{table}")
    }

    fn to_json(&self) -> Value {
        let mut json = self.run.to_json(&self.spectra);
        json["matrix"] = self.query.matrix().to_string().into();
        json
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = self.run.notes().to_vec();
        if self.run.settings().design == DesignKind::Lazy {
            notes.push(
                "on a lazy design only the top pair is converged, and the lowest if it is shown; the next are bounds"
                    .into(),
            );
        }
        if self.query.matrix() == MatrixKind::Hessian && self.run.settings().decay == Decay::Decoupled {
            notes.push(
                "decoupled weight decay is the gradient of no penalty, so this is the Hessian of the loss alone".into(),
            );
        }
        if self.query.matrix() == MatrixKind::Hessian
            && self.spectra.iter().any(|spectrum| !spectrum.eigenvalues.is_empty())
        {
            let reason = self.run.why_no_hessian_law();
            notes.extend(reason.map(|reason| format!("no density at d = ∞ is given for this Hessian: {reason}")));
        }
        notes.extend_from_slice(&self.folder_notes);
        notes
    }
}

fn step_cell(row: &Spectrum, spell: fn(Option<f64>) -> String) -> String {
    row.step.map_or_else(|| spell(None), |step| step.to_string())
}

/// A trial's measurements along its run and at its end, each step once.
fn measurements(last: &Spectrum) -> impl Iterator<Item = &Spectrum> {
    let earlier = last.path.iter().filter(|point| point.step != last.step);
    earlier.chain([last])
}
