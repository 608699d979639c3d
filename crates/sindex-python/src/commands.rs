//! A function for each command. Its options come as a dict, which `_native.pyi` describes.

use std::path::PathBuf;

use pyo3::prelude::*;
use pythonize::depythonize;
use sindex::claims::Checker;
use sindex::commands::{
    CheckCommand, ClaimList, GrowthCommand, PlotCommand, RunCommand, SampleCommand, SpectrumCommand, SweepCommand,
    TheoryCommand,
};
use sindex::figures::PlotRequest;
use sindex::lab::{LabError, Scale, Settings, Shard};

use crate::arrays::Data;
use crate::own::observer::observer;
use crate::reply::Reply;
use crate::work::{Context, Work};

/// Points of each path that a run hands back unasked: more than a picture resolves.
const PATH_POINTS: u64 = 2000;

/// Keywords with their values, which are text since a number may be a formula.
pub(crate) type Keywords = Vec<(String, String)>;

fn settings(keywords: Keywords, context: &Context) -> Result<Settings, LabError> {
    let mut settings = Settings::new().with_registry(&context.registry);
    for (key, value) in keywords {
        settings = settings.with(&key, value)?;
    }
    Ok(settings)
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct RunOptions {
    data: Option<Data>,
    out: Option<PathBuf>,
    callback: Option<Py<PyAny>>,
    mean_field: Option<bool>,
}

#[pyfunction]
pub(crate) fn run(py: Python, work: Work, keywords: Keywords, options: RunOptions) -> PyResult<Reply> {
    work.execute(py, move |context| {
        let mut settings = settings(keywords, context)?;
        if let Some(callback) = options.callback {
            settings = settings.with_observer(observer(callback, context.caller.clone()));
        }

        let mut command = RunCommand::new(settings).with_path_points(PATH_POINTS);
        if let Some(data) = options.data {
            command = command.with_data(data.into_dataset()?);
        }
        if let Some(folder) = options.out {
            command = command.with_folder(folder);
        }
        if let Some(is_wanted) = options.mean_field {
            command = command.with_mean_field(is_wanted);
        }
        let outcome = command.execute(context.control)?;

        let thetas = outcome.run.thetas(&outcome.trials);
        let teachers = outcome.run.teachers(&outcome.trials)?;
        Reply::new(&outcome)
            .with_arrays(Vec::from_iter(thetas.map(|rows| ("theta", rows))))
            .with_arrays(Vec::from_iter(teachers.map(|rows| ("theta_star", rows))))
            .with_paths(&outcome.trials)
            .with_network_paths(&outcome.trials, outcome.run.settings())
            .with_plot(Some(outcome.plot()))
    })
}

#[pyfunction]
pub(crate) fn sample(py: Python, work: Work, keywords: Keywords, out: Option<PathBuf>) -> PyResult<Reply> {
    work.execute(py, move |context| {
        let mut command = SampleCommand::new(settings(keywords, context)?);
        if let Some(file) = out {
            command = command.with_file(file);
        }
        let outcome = command.execute()?;
        Ok(Reply::new(&outcome).with_arrays(outcome.arrays))
    })
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct SpectrumOptions {
    data: Option<Data>,
    matrix: Option<String>,
    along: Option<u64>,
    all: bool,
    tolerance: Option<f64>,
    lowest: Option<usize>,
    out: Option<PathBuf>,
}

impl SpectrumOptions {
    fn into_command(self, settings: Settings) -> Result<SpectrumCommand, LabError> {
        let mut command = SpectrumCommand::new(settings);
        if let Some(data) = self.data {
            command = command.with_data(data.into_dataset()?);
        }
        if let Some(name) = self.matrix {
            command = command.with_matrix(name);
        }
        if let Some(steps) = self.along {
            command = command.with_along(steps);
        }
        if let Some(count) = self.lowest {
            command = command.with_lowest(count);
        }
        if self.all {
            command = command.with_all_eigenvalues();
        }
        if let Some(tolerance) = self.tolerance {
            command = command.with_tolerance(tolerance);
        }
        if let Some(folder) = self.out {
            command = command.with_folder(folder);
        }
        Ok(command)
    }
}

#[pyfunction]
pub(crate) fn spectrum(py: Python, work: Work, keywords: Keywords, options: SpectrumOptions) -> PyResult<Reply> {
    work.execute(py, move |context| {
        let command = options.into_command(settings(keywords, context)?)?;
        let outcome = command.execute(context.control)?;

        let (trials, first) = (outcome.spectra.len(), &outcome.spectra[0]);
        let vectors = outcome.spectra.iter().flat_map(|spectrum| &spectrum.vector).copied();
        let lowest = outcome.spectra.iter().flat_map(|spectrum| &spectrum.lowest);
        let lowest_shape = [trials, first.lowest.len(), first.vector.len()];
        Reply::new(&outcome)
            .with_array("vector", &[trials, first.vector.len()], vectors)
            .with_array("lowest", &lowest_shape, lowest.flat_map(|pair| &pair.vector).copied())
            .with_plot(outcome.plot()?)
    })
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct GrowthOptions {
    rows: Option<String>,
    out: Option<PathBuf>,
}

#[pyfunction]
pub(crate) fn growth(py: Python, work: Work, keywords: Keywords, options: GrowthOptions) -> PyResult<Reply> {
    work.execute(py, move |context| {
        let mut command = GrowthCommand::new(settings(keywords, context)?);
        if let Some(rows) = options.rows {
            command = command.with_rows(rows);
        }
        if let Some(folder) = options.out {
            command = command.with_folder(folder);
        }
        let outcome = command.execute(context.control)?;
        Reply::new(&outcome).with_plot(Some(outcome.plot()))
    })
}

#[pyfunction]
pub(crate) fn theory(py: Python, work: Work, table: String, keywords: Keywords) -> PyResult<Reply> {
    work.execute(py, move |context| {
        let mut command = TheoryCommand::new(&table)?.with_registry(&context.registry);
        for (key, value) in keywords {
            command = command.with(&key, value)?;
        }
        let outcome = command.execute(context.control)?;
        Reply::new(&outcome).with_plot(outcome.plot())
    })
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct CheckOptions {
    claims: Vec<String>,
    quick: bool,
    link: Option<String>,
    d: Option<usize>,
    delta: Option<f64>,
    seed: u64,
}

#[pyfunction]
pub(crate) fn check(py: Python, work: Work, options: CheckOptions) -> PyResult<Reply> {
    work.execute(py, move |context| {
        let mut checker = Checker::new().with_quick(options.quick).with_seed(options.seed);
        if let Some(d) = options.d {
            checker = checker.with_d(d);
        }
        if let Some(delta) = options.delta {
            checker = checker.with_delta(delta);
        }

        let mut command = CheckCommand::new(checker)
            .with_claims(options.claims)
            .with_registry(&context.registry);
        if let Some(spelling) = options.link {
            command = command.with_link(spelling);
        }
        Ok(Reply::new(&command.execute(context.control)?))
    })
}

#[pyfunction]
pub(crate) fn list_claims(py: Python, work: Work) -> PyResult<Reply> {
    work.execute(py, |_| Ok(Reply::new(&ClaimList::default())))
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct SweepOptions {
    folder: PathBuf,
    quick: bool,
    full: bool,
    shard: Option<String>,
}

impl SweepOptions {
    fn scale(&self) -> Result<Scale, LabError> {
        match (self.quick, self.full) {
            (true, true) => Err(LabError::setting("quick", "give `quick` or `full`, not both")),
            (true, false) => Ok(Scale::Quick),
            (false, true) => Ok(Scale::Full),
            (false, false) => Ok(Scale::Standard),
        }
    }

    fn shard(&self) -> Result<Shard, LabError> {
        self.shard.as_deref().map_or(Ok(Shard::WHOLE), str::parse)
    }
}

/// `grid` is the path of a sweep file, or a dict with what such a file would hold.
#[pyfunction]
pub(crate) fn sweep(py: Python, work: Work, grid: &Bound<PyAny>, options: SweepOptions) -> PyResult<Reply> {
    let command = match grid.extract::<PathBuf>() {
        Ok(file) => SweepCommand::from_file(file),
        Err(_) => SweepCommand::from_table(depythonize(grid)?),
    };
    work.execute(py, move |context| {
        let command = command.with_scale(options.scale()?).with_registry(&context.registry);
        let outcome = command.execute(&options.folder, options.shard()?, context.control)?;
        Ok(Reply::new(&outcome))
    })
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct PlotOptions {
    x: Option<String>,
    y: Option<String>,
    group: Vec<String>,
    threshold: Option<String>,
    mean_field: Option<bool>,
    panels: Option<String>,
    fit: Option<String>,
    bars: Option<String>,
}

#[pyfunction]
pub(crate) fn plot(py: Python, work: Work, folder: PathBuf, options: PlotOptions) -> PyResult<Reply> {
    work.execute(py, move |context| {
        let mut request = PlotRequest::default();
        request.x = options.x;
        request.y = options.y;
        request.group = options.group;
        request.threshold = options.threshold;
        request.mean_field = options.mean_field;
        request.panels = options.panels;
        request.fit = options.fit;
        request.bars = options.bars;
        request.registry = context.registry.clone();

        let outcome = PlotCommand::new(folder, request).draw()?;
        Reply::new(&outcome).with_chart(outcome.picture.chart().clone())
    })
}
