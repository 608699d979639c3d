//! A data set from files.

use std::path::Path;

use sindex_io::{Archive, Table};
use sindex_model::vector::norm;

use sindex_model::{Matrix, Precision};

use super::annotations::{Annotations, RawAnnotations};
use super::choice::{find_chosen, find_listed};
use super::coding::{Coding, Survey, expand, names_of, prune, recode, width_of};
use super::columns::Columns;
use super::dataset::Dataset;
use super::id_column::IdColumn;
use super::identifiers::add_guessed_groups;
use super::labels::Labels;
use super::memory::FreeMemory;
use super::missing::{drop_incomplete, numbers_where};
use super::new_rows::table_of_rows;
use super::options::ReadOptions;
use super::origin::{ChosenPlaces, Origin};
use super::per_file::FileRole;
use super::roles::Roles;
use super::source::{Opened, Source};
use super::variables::{START, TEACHER, Variables};
use crate::error::DataError;

/// Where the labels of a data file are.
enum LabelsFrom<'a> {
    /// In the file itself, under the name or number that the user may have given.
    SameFile { target: Option<&'a str> },
    /// In a second file, which has been read.
    SecondFile(Box<Labels<'a>>),
}

impl Dataset {
    /// Reads X and y from `file`, or X from `file` and y from `labels`: text, `.npy`, `.npz` or MAT.
    ///
    /// `target` is the name of the labels' column or variable, or the column's number from 1. X stays in the precision
    /// that it was stored in.
    pub fn read(file: &Path, labels: Option<&Path>, target: Option<&str>) -> Result<Self, DataError> {
        Self::read_with(file, labels, target, &ReadOptions::new())
    }

    /// [`Dataset::read`] with options. One that concerns neither file is refused.
    pub fn read_with(
        file: &Path,
        labels: Option<&Path>,
        target: Option<&str>,
        options: &ReadOptions,
    ) -> Result<Self, DataError> {
        let source = |path, role| Source {
            path,
            role,
            options,
            is_among_others: labels.is_some() || options.expects_new_rows,
        };
        let mut files = Vec::new();
        let mut notes = Vec::new();

        // The labels are small, so their faults are found before the wait for X.
        let labels = match labels.map(|path| source(path, FileRole::Labels)) {
            Some(source) => LabelsFrom::SecondFile(Box::new(Labels::read(source, target, &mut files, &mut notes)?)),
            None => LabelsFrom::SameFile { target },
        };

        let source = source(file, FileRole::Data);
        let opened = source.open()?;
        files.push(source.as_read(&opened));
        if !options.expects_new_rows {
            options.check_used(&files)?;
        }

        let mut data = match opened {
            Opened::Table(table) => from_table(source, table, labels, &mut notes)?,
            Opened::Archive(archive) => from_archive(source, &archive, labels, &mut notes)?,
        };
        notes.extend(transposed_note(&data));
        data.origin.files = files;
        Ok(Self { notes, ..data })
    }
}

impl Dataset {
    /// X and y from a table in memory, whose column `target` holds the labels. Messages call it `X`.
    pub fn of_table(table: Table, target: Option<&str>, options: &ReadOptions) -> Result<Self, DataError> {
        let mut notes = Vec::new();
        let source = Source::in_memory(FileRole::Data, options);
        let data = from_table(source, table, LabelsFrom::SameFile { target }, &mut notes)?;
        Ok(Self { notes, ..data })
    }

    /// Reads X alone, from a file of any kind. Its labels are all 0.
    pub fn read_unlabelled(file: &Path, options: &ReadOptions) -> Result<Self, DataError> {
        let source = Source {
            path: file,
            role: FileRole::Data,
            options,
            is_among_others: false,
        };
        let opened = source.open()?;
        options.check_used(&[source.as_read(&opened)])?;
        let table = table_of_rows(source, opened, &Origin::default())?;

        let mut notes = table.notes().to_vec();
        let mut roles = Roles::assign(Columns { source, table: &table }, None, &options.columns)?;
        let annotations = roles.take_annotations()?;
        roles.keep_chosen()?;
        roles.check_cells(None)?;
        notes.extend(roles.left_out_note());
        notes.extend(roles.dropped_counter_note());

        let (kept, labels) = (roles.kept, vec![0.0; table.rows()]);
        let data = complete_samples(source, table, &kept, Vec::new(), labels, annotations, &mut notes)?;
        Ok(Self { notes, ..data })
    }

    /// The same with each column's mean taken off, and all divided by one number so that their variances have the mean 1.
    /// A note gives that number.
    pub fn standardized(mut self, precision: Precision) -> Result<Self, DataError> {
        let (n, d) = (self.x.n(), self.x.d());
        let (mut row, mut means, mut squares) = (vec![0.0; d], vec![0.0; d], 0.0);
        // Welford's updates keep their digits under a large mean.
        for index in 0..n {
            self.x.read_row(index, &mut row);
            for (entry, mean) in row.iter().zip(&mut means) {
                let before = entry - *mean;
                *mean += before / (index + 1) as f64;
                squares += before * (entry - *mean);
            }
        }
        let deviation = (squares / (n as f64 * d as f64)).sqrt();
        if !deviation.is_normal() {
            return Err(DataError::setting(
                "inputs",
                "all rows of the file are alike, so no teacher can tell them apart",
            ));
        }

        FreeMemory::now().check((n * d * precision.bytes()) as f64, || {
            "use a file with fewer rows".to_string()
        })?;
        let x = Matrix::from_fn(n, d, precision, |index, row| {
            self.x.read_row(index, row);
            row.iter_mut()
                .zip(&means)
                .for_each(|(entry, mean)| *entry = (*entry - mean) / deviation);
        })?;
        self.notes.push(format!(
            "the inputs are {n} rows of {d} columns, which were centred and divided by {deviation:.3e}"
        ));
        Ok(Self { x, ..self })
    }
}

/// A table with no header and its own labels has nothing but its shape to show which way it lies.
fn transposed_note(data: &Dataset) -> Option<String> {
    let (n, d) = (data.x.n(), data.x.d());
    let is_bare_table = data.origin.label_place.is_some() && data.origin.columns.is_none();

    (is_bare_table && d > n).then(|| format!("X is {n} × {d}; if each column is a sample, the file is transposed"))
}

fn from_table(
    source: Source,
    mut table: Table,
    labels: LabelsFrom,
    notes: &mut Vec<String>,
) -> Result<Dataset, DataError> {
    notes.extend_from_slice(table.notes());
    let columns = Columns { source, table: &table };
    let chosen = &source.options.columns;

    let target = match labels {
        LabelsFrom::SameFile { target } => target,
        LabelsFrom::SecondFile(_) => None,
    };
    let mut roles = Roles::assign(columns, target, chosen)?;
    let mut identifiers = roles.identifiers();
    let mut annotations = roles.take_annotations()?;

    let (labels, label, target, provenance) = match labels {
        LabelsFrom::SameFile { .. } => {
            let label = roles.take_label(notes)?;
            let target = columns.sole_name(&[label.column]);
            (Vec::new(), Some(label), target, None)
        }
        LabelsFrom::SecondFile(mut labels) => {
            labels.check_order(&identifiers)?;
            labels.check_spacers(&table)?;
            labels.check_shared_flags(&table)?;

            identifiers.extend(labels.take_identifiers(table.rows()));
            let (target, provenance) = (labels.name.clone(), labels.provenance.clone());
            let labels = labels.for_rows([table.rows(), roles.kept.len()], notes)?;
            if chosen.is_empty() {
                roles.leave_out_copy_of(&labels, notes);
            }
            (labels, None, target, provenance)
        }
    };
    roles.keep_chosen()?;
    let label_column = label.as_ref().map(|label| label.column);
    let survey = roles.survey(label_column, notes)?;
    if survey.recoded.is_empty() {
        roles.check_cells(label_column)?;
    }
    notes.extend(roles.left_out_note());
    notes.extend(roles.dropped_counter_note());
    notes.extend(roles.counters_note());

    let groups_note = add_guessed_groups(source.options, &identifiers, &mut annotations);
    let origin = Origin::of_table(&roles, label.as_ref());
    let texts = survey.left_out.iter().filter(|&&column| columns.holds_words(column));
    let id_columns = roles.left_out.iter().chain(texts).copied();
    let ids = IdColumn::among(columns, id_columns.filter(|_| source.options.codes));

    let (kept, is_recoded) = (roles.kept, !survey.recoded.is_empty());
    let codings = recode(&mut table, &kept, survey.recoded);
    if is_recoded {
        source.check_cells(&table, &[&kept[..], label_column.as_slice()].concat())?;
    }
    let labels = label_column.map_or(labels, |label| table.column(label).collect());

    let mut data = complete_samples(source, table, &kept, codings, labels, annotations, notes)?;
    let codings = std::mem::take(&mut data.origin.codings);
    Ok(Dataset {
        coded_names: (!codings.is_empty()).then(|| names_of(&codings, origin.columns.as_deref())),
        origin: Origin { codings, ..origin },
        outcomes: survey.outcomes,
        target,
        provenance,
        groups_note,
        ids,
        ..data
    })
}

/// These columns as X, with their labels, less the rows that are to be dropped.
fn complete_samples(
    source: Source,
    mut table: Table,
    columns: &[usize],
    mut codings: Vec<Coding>,
    mut labels: Vec<f64>,
    mut annotations: RawAnnotations,
    notes: &mut Vec<String>,
) -> Result<Dataset, DataError> {
    let mut is_kept = None;
    if source.options.drops_missing {
        let beside = annotations.values_mut().chain([&mut labels]).collect();
        is_kept = Some(drop_incomplete(source, &mut table, columns, beside, notes)?);
    }

    prune(&mut table, columns, &mut codings);
    if !codings.is_empty() && width_of(&codings) == 0 {
        return Err(source.error("in the rows that are left, each category has one level; fill some missing values in"));
    }

    let x = expand(source.matrix(source.select(table, columns)?)?, &codings)?;
    Ok(Dataset {
        origin: Origin {
            codings,
            ..Origin::default()
        },
        annotations: Annotations::of(annotations),
        row_numbers: is_kept.as_ref().map(|is_kept| numbers_where(is_kept, true)),
        dropped_rows: numbers_where(&is_kept.unwrap_or_default(), false),
        ..Dataset::unchecked(x, labels)
    })
}

/// X is loaded last, once everything that is small has been found to go with it.
fn from_archive(
    source: Source,
    archive: &Archive,
    labels: LabelsFrom,
    notes: &mut Vec<String>,
) -> Result<Dataset, DataError> {
    let variables = Variables { source, archive };
    let x = variables.find_x(notes)?;
    let shape @ [n, d] = variables.shape_of_x(x)?;

    // A lone array, with the number of the labels' column, is a table.
    if matches!(labels, LabelsFrom::SameFile { target: Some(target) } if is_number(target))
        && variables.hold_one_array()
    {
        return from_table(source, variables.load_unchecked(x)?.into(), labels, notes);
    }

    let mut annotations = variables.load_annotations(n)?;
    let mut labels = match labels {
        LabelsFrom::SameFile { target } => {
            let y = variables.find_labels(target, Some(x), notes)?;
            Labels::from_variable(source, &variables, y)?
        }
        LabelsFrom::SecondFile(labels) => *labels,
    };
    let identifiers = labels.take_identifiers(n);
    let (target, provenance) = (labels.name.clone(), labels.provenance.clone());
    let labels = labels.for_rows(shape, notes)?;
    let groups_note = add_guessed_groups(source.options, &identifiers, &mut annotations);

    let teacher = variables.load_teacher(TEACHER, d)?;
    let start = variables.load_parameter(START, d)?;
    if teacher.as_deref().is_some_and(|teacher| norm(teacher) == 0.0) {
        return Err(source.error("theta_star is zero, so no overlap is defined; leave it out"));
    }

    let options = source.options;
    let is_whole = [&options.columns, &options.excluded, &options.categorical]
        .iter()
        .all(|listed| listed.is_empty());
    let mut data = if is_whole && !options.drops_missing {
        let x = source.matrix(variables.load_samples(x)?)?;
        Dataset {
            annotations: Annotations::of(annotations),
            ..Dataset::unchecked(x, labels)
        }
    } else {
        part_of_matrix(source, variables.load_unchecked(x)?.into(), labels, annotations, notes)?
    };
    data.origin.variable = Some(x.name().into());
    data.target = target;
    data.provenance = provenance;
    data.groups_note = groups_note;

    if is_whole {
        return Ok(Dataset { teacher, start, ..data });
    }
    if teacher.is_some() || start.is_some() {
        notes.push(format!(
            "left out {TEACHER} and {START}, which belong to all of X's columns"
        ));
    }
    Ok(data)
}

/// The chosen columns and the complete rows of a variable, in which no column is an index.
fn part_of_matrix(
    source: Source,
    mut table: Table,
    labels: Vec<f64>,
    annotations: RawAnnotations,
    notes: &mut Vec<String>,
) -> Result<Dataset, DataError> {
    let (width, all) = (table.width(), Columns { source, table: &table });
    let mut columns = find_chosen(all, &source.options.columns)?;
    let excluded = find_listed(all, &source.options.excluded, "exclude")?;
    let is_chosen = !columns.is_empty() || !excluded.is_empty();
    if columns.is_empty() {
        columns.extend(0..width);
    }
    columns.retain(|column| !excluded.contains(column));
    source.check_cells(&table, &columns)?;

    let survey = Survey::new(all, &columns, None, notes)?;
    let codings = recode(&mut table, &columns, survey.recoded);
    let mut data = complete_samples(source, table, &columns, codings, labels, annotations, notes)?;
    data.coded_names = (!data.origin.codings.is_empty()).then(|| names_of(&data.origin.codings, None));
    data.origin.chosen = is_chosen.then_some(ChosenPlaces {
        width,
        columns,
        label: None,
    });
    Ok(data)
}

fn is_number(target: &str) -> bool {
    target.parse::<usize>().is_ok()
}
