//! The options of a fit, and what each asks of the reader and of the two fitters.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use sindex_data::{Annotation, DataError, Dataset, DateOrder, Measurements, ReadOptions};
use sindex_fit::{Estimator, Family, Penalty, Solver};
use sindex_io::Table;
use sindex_phase::Sensing;

use crate::commands::common::fields::{optional_word, path, word};
use crate::commands::common::keywords::Keywords;
use crate::commands::common::keywords::group::OfReading;
use crate::commands::error::CommandError;

/// Estimates θ in y ≈ σ(Xθ + c) + b, where X or θ may be complex: `sindex fit`.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[allow(
    rustdoc::broken_intra_doc_links,
    reason = "the fields' comments are the program's help"
)]
pub struct FitRequest {
    /// CSV, TSV, .xlsx, .ods, .npy, .npz or .mat, with X (one row for each sample) and y. With --masks, the frames: also a TIFF,
    /// or a folder of PNG or TIFF files
    #[cfg_attr(feature = "cli", arg(required = true))]
    #[serde(deserialize_with = "path")]
    pub file: Option<PathBuf>,

    /// The labels y, if FILE holds X alone. A complex fit takes a matrix of them, and fits each column
    #[serde(deserialize_with = "path")]
    pub labels: Option<PathBuf>,

    /// The column or variable that holds the labels [default: y, else the last column]
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub target: Option<String>,

    /// Columns to leave out of X, by name, number or range
    #[cfg_attr(feature = "cli", arg(long, value_name = "A,B", value_delimiter = ','))]
    pub exclude: Vec<String>,

    /// Columns whose values are levels, though they are numbers or many words
    #[cfg_attr(feature = "cli", arg(long, value_name = "A,B", value_delimiter = ','))]
    pub categorical: Vec<String>,

    /// day-first or month-first, for dates such as 01/02/2024
    #[cfg_attr(feature = "cli", arg(long, value_name = "ORDER"))]
    #[serde(deserialize_with = "optional_word")]
    pub dates: Option<DateOrder>,

    /// The sheet of a workbook, by name or number [default: the first that holds anything]
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub sheet: Option<String>,

    /// X is these masks (L × h × w, or L × d), each followed by a unitary FFT
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    #[serde(deserialize_with = "path")]
    pub masks: Option<PathBuf>,

    /// The frames are as a camera sees them, with the frequency 0 at their centre
    #[cfg_attr(feature = "cli", arg(long))]
    pub centred: bool,

    /// Frames taken without light, whose mean is subtracted
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    #[serde(deserialize_with = "path")]
    pub dark: Option<PathBuf>,

    /// A frame that is not 0 at each pixel to leave out
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    #[serde(deserialize_with = "path")]
    pub bad_pixels: Option<PathBuf>,

    /// θ is real, though X is complex
    #[cfg_attr(feature = "cli", arg(long, conflicts_with = "complex"))]
    pub real: bool,

    /// θ is complex, though X is real
    #[cfg_attr(feature = "cli", arg(long))]
    pub complex: bool,

    /// auto (learns the link), linear, exp, softplus, logistic, quadratic, abs, hard:M, hard:auto (finds the level),
    /// or any other link of `sindex run` [default: quadratic or auto, whichever suits the data; logistic for binomial
    /// labels; or the link of a sample]
    #[cfg_attr(feature = "cli", arg(long, allow_hyphen_values = true))]
    pub link: Option<String>,

    /// Also fit a constant inside the link, for columns that are not centred [default: true for linear, exp, softplus
    /// and logistic]
    #[cfg_attr(feature = "cli", arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true"))]
    #[cfg_attr(feature = "cli", arg(value_parser = clap::builder::BoolishValueParser::new(), hide_possible_values = true))]
    pub intercept: Option<bool>,

    /// Also fit a constant background, outside the link
    #[cfg_attr(feature = "cli", arg(long))]
    pub offset: bool,

    /// gaussian (least squares), poisson (counts) or binomial (0 or 1) [default: binomial for yes and no, poisson with
    /// an exposure, else gaussian]
    #[cfg_attr(feature = "cli", arg(long))]
    #[serde(deserialize_with = "optional_word")]
    pub family: Option<Family>,

    /// auto (a ridge for wide, collinear or separated data), none, ridge, or sparse (most entries of θ are 0)
    #[cfg_attr(feature = "cli", arg(long, default_value = "auto"))]
    #[serde(deserialize_with = "word")]
    pub penalty: Penalty,

    /// The column or variable that holds the time or size over which each count was taken
    #[cfg_attr(feature = "cli", arg(long, value_name = "COLUMN", conflicts_with = "weights"))]
    pub exposure: Option<String>,

    /// The column or variable that says how much each row weighs
    #[cfg_attr(feature = "cli", arg(long, value_name = "COLUMN"))]
    pub weights: Option<String>,

    /// The column or variable that says how many times each row was seen
    #[cfg_attr(feature = "cli", arg(long, value_name = "COLUMN"))]
    pub counts: Option<String>,

    /// The column or variable that says which rows belong together, or none [default: an id that repeats]
    #[cfg_attr(feature = "cli", arg(long, value_name = "COLUMN"))]
    pub groups: Option<String>,

    /// Find gross outliers, list their rows and leave them out
    #[cfg_attr(feature = "cli", arg(long))]
    pub robust: bool,

    /// auto, gd, spectral, optimal-spectral or amplitude-flow
    #[cfg_attr(feature = "cli", arg(long, default_value = "auto"))]
    #[serde(deserialize_with = "word")]
    pub solver: Solver,

    /// The most starts to try [default: 6 to 200, fewer for a larger X]
    #[cfg_attr(feature = "cli", arg(long, value_name = "K", value_parser = clap::value_parser!(u16).range(1..)))]
    pub restarts: Option<u16>,

    /// Seed of the starts and shuffles
    #[cfg_attr(feature = "cli", arg(long, default_value_t = 0))]
    pub seed: u64,

    /// Apply the fit to the rows of this file
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    #[serde(deserialize_with = "path")]
    pub predict: Option<PathBuf>,

    /// Write θ, the model as fit.json, fitted values, pictures, index.html and any predictions here
    #[cfg_attr(feature = "cli", arg(long, value_name = "DIR"))]
    #[serde(deserialize_with = "path")]
    pub out: Option<PathBuf>,

    /// Replace any file in the way but an input
    #[cfg_attr(feature = "cli", arg(long))]
    pub force: bool,

    /// How the files are read
    #[cfg_attr(feature = "cli", command(flatten))]
    pub reading: Keywords<OfReading>,

    /// Data in memory, in place of the files
    #[serde(skip)]
    #[cfg_attr(feature = "cli", arg(skip))]
    pub data: Option<FitData>,
}

/// The data of a fit, in memory.
#[derive(Debug)]
pub enum FitData {
    /// A real X for a real θ.
    Real(Dataset),
    /// The same as a table, whose column `target` holds the labels, and which may have words and dates.
    Table(Table),
    /// A matrix or masks, for a complex fit.
    Complex(Measurements),
    /// The same for an X that is known by its products.
    Products(Sensing, Measurements),
}

impl FitRequest {
    /// The family that was named, or else the one that the labels of `data` call for.
    pub(super) fn family_for(&self, data: &Dataset) -> Result<Family, CommandError> {
        let annotations = data.annotations();
        if annotations.exposure.is_some() {
            let is_of_counts =
                self.family.is_none_or(|family| family == Family::Poisson) && annotations.weights.is_none();
            let problem = "belongs to counts, and is their weight; leave out any other ⟦family⟧, and ⟦weights⟧";
            return is_of_counts
                .then_some(Family::Poisson)
                .ok_or(CommandError::option("exposure", problem));
        }

        // Numbers are outcomes only if no option speaks of another model.
        let labels = data.labels();
        let is_open = self.link.is_none() && data.link().is_none() && self.solver == Solver::Auto;
        let are_binary =
            labels.iter().all(|&label| label == 0.0 || label == 1.0) && labels.contains(&0.0) && labels.contains(&1.0);
        let are_outcomes = data.outcomes().is_some() || (are_binary && is_open && !self.offset);
        Ok(self.family.unwrap_or(if are_outcomes {
            Family::Binomial
        } else {
            Family::Gaussian
        }))
    }

    /// `estimator`, which has its link, with the other options.
    pub(super) fn configure<'a>(&self, estimator: Estimator<'a>, family: Family) -> Estimator<'a> {
        let mut estimator = estimator
            .with_offset(self.offset)
            .with_family(family)
            .with_penalty(self.penalty)
            .with_robust(self.robust)
            .with_solver(self.solver)
            .with_seed(self.seed);
        if let Some(fits_intercept) = self.intercept {
            estimator = estimator.with_intercept(fits_intercept);
        }
        if let Some(restarts) = self.restarts {
            estimator = estimator.with_restarts(restarts.into());
        }
        estimator
    }

    /// How its files are read. An option that concerns none of them is refused.
    pub(super) fn read_options(&self) -> Result<ReadOptions, DataError> {
        let trimmed = |names: &[String]| names.iter().map(|name| name.trim().into()).collect();
        let mut options = self
            .reading
            .fill(ReadOptions::new(), ReadOptions::with)?
            .with_coding()
            .with_excluded(trimmed(&self.exclude))
            .with_categorical(trimmed(&self.categorical))
            .with_dates(self.dates)
            .with_sheet(self.sheet.clone());
        for (annotation, column) in
            Annotation::ALL
                .into_iter()
                .zip([&self.weights, &self.counts, &self.groups, &self.exposure])
        {
            if let Some(column) = column {
                options = options.with_annotation(annotation, column);
            }
        }

        let has_columns = self.file.is_some() || matches!(self.data, Some(FitData::Table(_)));
        if let (false, Some((annotation, _))) = (has_columns, options.annotations().next()) {
            let name = annotation.name();
            let problem = format!("names a column of a file, and the data is in memory; give the {name} themselves");
            return Err(DataError::setting(name, problem));
        }
        if self.predict.is_some() {
            return Ok(options.before_new_rows());
        }
        let of_text = options
            .first_given()
            .filter(|key| !has_columns || !["columns", "drop_missing"].contains(key));
        match (&self.file, of_text.or(self.sheet.as_ref().map(|_| "sheet"))) {
            (None, Some(key)) => Err(DataError::setting(key, "the data is in memory; leave this out")),
            _ => Ok(options),
        }
    }

    /// Every file that is read.
    pub(super) fn inputs(&self) -> impl Iterator<Item = &Path> {
        [
            &self.file,
            &self.labels,
            &self.masks,
            &self.dark,
            &self.bad_pixels,
            &self.predict,
        ]
        .into_iter()
        .filter_map(Option::as_deref)
    }

    /// What the page of the fit calls its data.
    pub(super) fn data_name(&self) -> String {
        let name_of = |file: &Path| file.file_name().unwrap_or_default().to_string_lossy().into();
        self.file.as_deref().map_or("arrays".into(), name_of)
    }
}
