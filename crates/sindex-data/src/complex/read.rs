//! Measurements from files.

use std::path::{Path, PathBuf};

use sindex_io::{Array, Contents, Reader, Tensor};

use super::arrays::{Arrays, Held, Margins, Part, candidates, tensor_of};
use super::measurements::{Measurements, Sensors};
use crate::columns::Columns;
use crate::dataset::Dataset;
use crate::error::DataError;
use crate::identifiers::{add_guessed_groups, disagreement};
use crate::matching::match_columns;
use crate::memory::{available_memory, reading_error};
use crate::options::ReadOptions;
use crate::per_file::{FileRole, ReadFile};
use crate::source::Source;
use crate::variables::TEACHER;

/// Where the data of a complex fit lie.
#[derive(Debug, Clone)]
pub struct MeasurementFiles {
    data: PathBuf,
    labels: Option<PathBuf>,
    masks: Option<PathBuf>,
    target: Option<String>,
}

impl MeasurementFiles {
    /// A file with X and y, or with X alone if `labels` is another. `target` names the labels' variable or column.
    pub fn new(data: &Path, labels: Option<&Path>, target: Option<&str>) -> Self {
        Self {
            data: data.into(),
            labels: labels.map(PathBuf::from),
            masks: None,
            target: target.map(String::from),
        }
    }

    /// Takes the masks of this file as X. The data file then holds their frames.
    pub fn with_masks(mut self, masks: impl Into<PathBuf>) -> Self {
        self.masks = Some(masks.into());
        self
    }

    /// Whether X is complex or masks, so that only a complex fit will do. Only headers are read.
    pub fn are_complex(&self) -> bool {
        if self.masks.is_some() || Reader::is_complex_array(&self.data) {
            return true;
        }
        let Some(archive) = Reader::new().list(&self.data) else {
            return false;
        };
        let matrices = candidates(&archive, Part::X, self.target.as_deref().as_slice());
        !matrices.is_empty() && matrices.iter().all(|matrix| matrix.is_complex())
    }

    /// Every file that is read, the data file first.
    pub fn paths(&self) -> Vec<&Path> {
        let others = self.labels.iter().chain(&self.masks);
        [&self.data].into_iter().chain(others).map(PathBuf::as_path).collect()
    }

    /// Reads them. Rows with a missing label get the weight 0, if the options drop such rows; any others are left to
    /// [`Measurements::check_labels`], since they may lie on bad pixels.
    pub fn read(&self, options: &ReadOptions) -> Result<Measurements, DataError> {
        let is_real_table = !self.are_complex() && Reader::new().list(&self.data).is_none();
        if is_real_table && self.labels.is_none() {
            return of_real_table(Dataset::read_with(&self.data, None, self.target.as_deref(), options)?);
        }

        let mut reading = Reading::new(options);
        let mut data = reading.open(&self.data, FileRole::Data)?;
        data.taken
            .extend(options.annotations().map(|(_, name)| name.to_string()));
        data.taken.extend(self.target.clone());
        if !options.columns.is_empty() {
            return Err(DataError::setting(
                "columns",
                "a complex fit takes every column of X; save only those that it should",
            ));
        }

        let mut measurements = self.arrays(&mut data, &mut reading)?;
        measurements = annotated(measurements, &mut data, &mut reading.notes)?;
        measurements.target = reading.target;
        measurements.label_file = Some(self.labels.as_ref().unwrap_or(&self.data).clone());
        if let Some(teacher) = data.named(TEACHER)? {
            measurements = measurements.with_teacher(teacher)?;
        }
        if !options.expects_new_rows {
            options.check_used(&reading.files)?;
        }

        measurements.notes.splice(0..0, reading.notes);
        Ok(if options.drops_missing {
            measurements.without_missing()
        } else {
            measurements
        })
    }

    /// X or the masks, with the labels.
    fn arrays<'a>(&'a self, data: &mut Arrays<'a>, reading: &mut Reading<'a>) -> Result<Measurements, DataError> {
        let target = self.target.as_deref();
        match (&self.masks, &self.labels) {
            (Some(_), Some(_)) => {
                let problem =
                    "takes one data file, with every frame; put several PNG or TIFF files in a folder, and name that";
                Err(DataError::setting("masks", problem))
            }
            (Some(masks), None) => {
                let masks = reading
                    .open(masks, FileRole::Data)?
                    .take(Part::Masks, None, &mut reading.notes)?;
                Measurements::of_masks(masks, reading.labels(data, target)?)
            }
            (None, Some(labels)) => {
                let mut labels = reading.open(labels, FileRole::Labels)?;
                let y = reading.labels(&mut labels, target)?;
                let x = data.take(Part::X, None, &mut reading.notes)?;
                if let Some(problem) = disagreement(&labels.margins.identifiers, &data.margins.identifiers) {
                    return Err(labels.source.error(problem));
                }

                let rows = x.shape().first().copied();
                let of_rows = labels.margins.identifiers.into_iter();
                let of_rows = of_rows.filter(|identifier| Some(identifier.keys.len()) == rows);
                data.margins.identifiers.extend(of_rows);
                Ok(Measurements {
                    origin: std::mem::take(&mut data.margins.origin),
                    ..Measurements::of_matrix(x, y)?
                })
            }
            (None, None) => {
                let x = data.take(Part::X, None, &mut reading.notes)?;
                Measurements::of_matrix(x, reading.labels(data, target)?)
            }
        }
    }
}

/// The same with the annotations that the options name, and the groups of an identifier that repeats.
fn annotated(
    mut measurements: Measurements,
    data: &mut Arrays,
    notes: &mut Vec<String>,
) -> Result<Measurements, DataError> {
    let options = data.source.options;
    let mut columns = std::mem::take(&mut data.margins.annotations);
    if !measurements.has_masks {
        notes.extend(add_guessed_groups(options, &data.margins.identifiers, &mut columns));
    }

    for (annotation, name) in options
        .annotations()
        .filter(|(annotation, _)| !columns.contains_key(annotation))
    {
        let missing = || {
            data.source.error(format!(
                "there is no array named `{name}`; save the {} beside the data, in an .npz or MAT file",
                annotation.name()
            ))
        };
        measurements = measurements.with_annotation(annotation, data.named(name)?.ok_or_else(missing)?)?;
    }
    columns
        .into_iter()
        .try_fold(measurements, |measurements, (annotation, values)| {
            measurements.with_annotation(annotation, Array::vector(values).into())
        })
}

/// The files that have been opened, and the choices made in reading them.
struct Reading<'a> {
    options: &'a ReadOptions,
    files: Vec<ReadFile>,
    notes: Vec<String>,
    /// The name of the labels.
    target: Option<String>,
}

impl<'a> Reading<'a> {
    fn new(options: &'a ReadOptions) -> Self {
        Self {
            options,
            files: Vec::new(),
            notes: Vec::new(),
            target: None,
        }
    }

    fn open(&mut self, path: &'a Path, role: FileRole) -> Result<Arrays<'a>, DataError> {
        let options = self.options;
        let source = Source {
            path,
            role,
            options,
            is_among_others: true,
        };
        let reader = options.configure(Reader::new().with_memory(available_memory()), role);

        let held = match reader
            .among_others(role.scope())
            .open_tensor(path)
            .map_err(reading_error)?
        {
            Contents::Tensor(tensor) => Held::Tensor(tensor),
            Contents::Archive(archive) => Held::Archive(archive),
            Contents::Table(table) => Held::Table(table),
            _ => return Err(source.error("this holds neither a table nor arrays")),
        };
        let is_text = matches!(held, Held::Table(_));
        self.files.push(ReadFile { role, is_text });
        Ok(Arrays {
            source,
            held,
            taken: Vec::new(),
            last_name: None,
            margins: Margins::default(),
        })
    }

    fn labels(&mut self, arrays: &mut Arrays, target: Option<&str>) -> Result<Tensor, DataError> {
        let labels = arrays.take(Part::Labels, target, &mut self.notes)?;
        self.target = arrays.last_name.clone();
        Ok(labels)
    }
}

/// A table that holds its own labels is read as for a real fit.
fn of_real_table(data: Dataset) -> Result<Measurements, DataError> {
    let (n, d) = (data.x.n(), data.x.d());
    let mut entries = vec![0.0; n * d];
    entries
        .chunks_mut(d)
        .enumerate()
        .for_each(|(index, row)| data.x.read_row(index, row));
    let x = Array::new(vec![n, d], entries).map_err(|fault| DataError::setting("X", fault))?;

    let notes = data.notes_for_fit();
    Ok(Measurements {
        notes,
        annotations: data.annotations,
        target: data.target,
        dropped_rows: data.dropped_rows,
        row_numbers: data.row_numbers,
        origin: data.origin,
        ..Measurements::of_matrix(x.into(), Array::vector(data.labels).into())?
    })
}

impl Measurements {
    /// [`Measurements::with_dark`] from a file.
    pub fn with_dark_file(mut self, file: &Path) -> Result<Self, DataError> {
        let dark = self.read_frames(file, Part::Dark)?;
        self.with_dark(dark)
    }

    /// [`Measurements::with_bad_pixels`] from a file.
    pub fn with_bad_pixel_file(mut self, file: &Path) -> Result<Self, DataError> {
        let marks = self.read_frames(file, Part::BadPixels)?;
        self.with_bad_pixels(marks)
    }

    /// Every cell of a table is a pixel, though it may look like an index.
    fn read_frames(&mut self, file: &Path, part: Part) -> Result<Tensor, DataError> {
        let options = ReadOptions::new();
        let mut arrays = Reading::new(&options).open(file, FileRole::Data)?;
        match &arrays.held {
            Held::Table(table) => {
                // A gap may lie on a bad pixel, and no row of pixels can be dropped for it.
                let options = &ReadOptions::new().with_drop_missing();
                tensor_of(
                    Source {
                        options,
                        ..arrays.source
                    },
                    table,
                    &Vec::from_iter(0..table.width()),
                )
            }
            _ => arrays.take(part, None, &mut self.notes),
        }
    }

    /// [`Measurements::new_rows`] from a file that holds X's rows, or masks. A table's columns are matched as
    /// in a real fit.
    pub fn read_new_rows(&self, file: &Path, options: &ReadOptions) -> Result<Sensors, DataError> {
        let part = if self.has_masks { Part::Masks } else { Part::X };
        let mut arrays = Reading::new(options).open(file, FileRole::NewRows)?;
        if let (Held::Table(table), false) = (&arrays.held, self.has_masks) {
            let source = arrays.source;
            let columns = match_columns(Columns { source, table }, &self.origin, self.d)?;
            return self.new_rows(tensor_of(source, table, &columns)?);
        }
        self.new_rows(arrays.take(part, None, &mut Vec::new())?)
    }
}
