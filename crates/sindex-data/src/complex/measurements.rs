//! An X with one list of labels or several, and whether their shapes agree.

use std::path::PathBuf;

use num_complex::Complex64;
use sindex_io::{Entries, Tensor};

use super::shapes::{check_finite, real_entries, spelled, squeezed};
use crate::annotations::{Annotation, Annotations};
use crate::error::DataError;
use crate::origin::Origin;
use crate::source::DROP_MISSING;

/// What θ is seen through. Its entries are finite.
#[derive(Debug)]
pub enum Sensors {
    /// A matrix, with a row for each sample.
    #[allow(missing_docs)]
    Matrix { n: usize, d: usize, entries: Entries },
    /// Masks, each followed by a unitary FFT.
    #[allow(missing_docs)]
    Masks {
        count: usize,
        height: usize,
        width: usize,
        entries: Vec<Complex64>,
    },
}

/// The data of a complex fit.
#[derive(Debug)]
#[non_exhaustive]
pub struct Measurements {
    /// `None` if X is known only by its products.
    pub x: Option<Sensors>,
    /// The rows of X.
    pub n: usize,
    /// Its columns.
    pub d: usize,
    /// One list for each θ.
    pub labels: Vec<Vec<f64>>,
    /// The weights, counts and groups of the rows.
    pub annotations: Annotations,
    /// The name of the labels' column or variable.
    pub target: Option<String>,
    /// The rows that lack a label, from 1.
    pub dropped_rows: Vec<usize>,
    /// The number that each row had in its table, if those were taken out and not just given the weight 0.
    pub row_numbers: Option<Vec<usize>>,
    /// θ* for each list of labels in turn.
    pub teacher: Option<Vec<Complex64>>,
    /// Whether X is masks.
    pub has_masks: bool,
    /// The shape of the labels of one mask, or of one row of X; empty for a single number.
    pub frame_shape: Vec<usize>,
    /// What each pixel of such a frame shows without light.
    pub dark: Option<Vec<f64>>,
    /// Its pixels that are left out, from 0 and in order.
    pub bad_pixels: Vec<usize>,
    /// The file of the labels.
    pub(super) label_file: Option<PathBuf>,
    /// The shape of one θ, and of its labels.
    pub(super) theta_shape: Vec<usize>,
    pub(super) label_shape: Vec<usize>,
    pub(super) origin: Origin,
    pub(super) notes: Vec<String>,
}

/// `x` is n × d, or a stack of n patterns.
fn matrix_of(x: Tensor) -> Result<Sensors, DataError> {
    let (n, d) = match *x.shape() {
        [n @ (1..), d @ (1..)] => (n, d),
        [n @ (1..), height @ (1..), width @ (1..)] => (n, height * width),
        _ => return Err(not_a_matrix(&x)),
    };
    check_finite("X", &x)?;

    let entries = x.into_entries();
    Ok(Sensors::Matrix { n, d, entries })
}

fn not_a_matrix(x: &Tensor) -> DataError {
    let problem = format!(
        "is {}, and must be a matrix with one row for each sample; masks go in ⟦masks⟧",
        spelled(x.shape())
    );
    DataError::setting("X", problem)
}

/// The shape of one of the `frames`, if there is one for each of the `masks`, and it is at least as large.
fn frame_shape(masks: &[usize], frames: &[usize]) -> Option<Vec<usize>> {
    let mask = &masks[1..];
    if squeezed(frames) == squeezed(masks) {
        return Some(mask.to_vec());
    }
    let frames = if frames.len() > masks.len() {
        squeezed(frames)
    } else {
        frames.to_vec()
    };
    let (count, frame) = frames.split_at(frames.len().checked_sub(mask.len())?);
    let is_large_enough = frame.iter().zip(mask).all(|(frame, mask)| frame >= mask);
    (count.iter().product::<usize>() == masks[0] && is_large_enough).then(|| frame.to_vec())
}

fn stack_of(masks: Tensor) -> Result<Sensors, DataError> {
    let (count, height, width) = match *masks.shape() {
        [count @ (1..), height @ (1..), width @ (1..)] => (count, height, width),
        [count @ (1..), length @ (1..)] => (count, 1, length),
        _ => {
            let problem = format!(
                "is {}, and must be masks × height × width, or masks × length",
                spelled(masks.shape())
            );
            return Err(DataError::setting("masks", problem));
        }
    };
    check_finite("masks", &masks)?;
    Ok(Sensors::Masks {
        count,
        height,
        width,
        entries: masks.into_entries().into_complex(),
    })
}

impl Measurements {
    /// A real or complex matrix of n × d, or n patterns of d pixels. `y` has n entries, or is n × K or n × h × w for a fit
    /// of each pixel.
    pub fn of_matrix(x: Tensor, y: Tensor) -> Result<Self, DataError> {
        let n = x.shape().first().copied().unwrap_or(0);
        let d = x.shape().iter().skip(1).product();
        // Patterns outnumber their pixels, and masks do not.
        if x.shape().len() > 2 && n <= d {
            return Err(not_a_matrix(&x));
        }
        let x = matrix_of(x)?;
        let labels = Self::of_shape((n, d), y)?;
        Ok(Self { x: Some(x), ..labels })
    }

    /// Masks of L × h × w or L × d, each followed by a unitary FFT, and a frame for each. Larger frames are oversampled.
    pub fn of_masks(masks: Tensor, frames: Tensor) -> Result<Self, DataError> {
        let shape = masks.shape().to_vec();
        let x = stack_of(masks)?;
        let Some(frame_shape) = frame_shape(&shape, frames.shape()) else {
            let (frames, masks) = (spelled(frames.shape()), spelled(&shape));
            let problem =
                format!("is {frames}, but the masks are {masks}; give one frame for each mask, of its size or larger");
            return Err(DataError::setting("y", problem));
        };

        let has_masks_last = matches!(shape[..], [count, height, width] if width < count.min(height));
        let note = format!(
            "took the masks as {} masks of {}; if they are counted along the last axis, make that the first",
            shape[0],
            spelled(&shape[1..])
        );
        let label_shape = [&shape[..1], &frame_shape].concat();
        let of_frames = Self::unchecked(
            shape[1..].to_vec(),
            label_shape,
            frame_shape,
            vec![real_entries("y", frames)?],
        );
        Ok(Self {
            x: Some(x),
            has_masks: true,
            notes: Vec::from_iter(has_masks_last.then_some(note)),
            ..of_frames
        })
    }

    fn unchecked(
        theta_shape: Vec<usize>,
        label_shape: Vec<usize>,
        frame_shape: Vec<usize>,
        labels: Vec<Vec<f64>>,
    ) -> Self {
        Self {
            x: None,
            n: label_shape.iter().product(),
            d: theta_shape.iter().product(),
            frame_shape,
            dark: None,
            bad_pixels: Vec::new(),
            label_file: None,
            theta_shape,
            label_shape,
            labels,
            annotations: Annotations::default(),
            target: None,
            dropped_rows: Vec::new(),
            row_numbers: None,
            teacher: None,
            has_masks: false,
            origin: Origin::default(),
            notes: Vec::new(),
        }
    }

    /// No rows, but what a saved fit knows of them, so that new ones can be read.
    pub fn of_saved_fit(theta_shape: Vec<usize>, has_masks: bool) -> Self {
        Self {
            has_masks,
            ..Self::unchecked(theta_shape, vec![0], Vec::new(), Vec::new())
        }
    }

    /// The labels of an n × d matrix that is known only by its products.
    pub fn of_shape((n, d): (usize, usize), y: Tensor) -> Result<Self, DataError> {
        let frame_shape = match *y.shape() {
            ref shape if squeezed(shape) == squeezed(&[n]) => Vec::new(),
            [rows, columns @ (1..)] if rows == n => vec![columns],
            [rows, height @ (1..), width @ (1..)] if rows == n => vec![height, width],
            ref shape => {
                let remedy = match squeezed(shape)[..] {
                    [_, columns] if columns == n => "y looks transposed",
                    [_, _, last] if last == n => "count the frames along the first axis",
                    [rows, ..] if rows == d => "X looks transposed",
                    _ => "make the shapes agree",
                };
                let problem = format!(
                    "is {}, but X is {n} × {d} and needs {n} rows of labels; {remedy}",
                    spelled(shape)
                );
                return Err(DataError::setting("y", problem));
            }
        };

        let entries = real_entries("y", y)?;
        let columns: usize = frame_shape.iter().product();
        let column = |column: usize| entries[column..].iter().step_by(columns).copied().collect();
        Ok(Self::unchecked(
            vec![d],
            vec![n],
            frame_shape,
            (0..columns).map(column).collect(),
        ))
    }

    /// The same with an annotation of each row.
    ///
    /// Under masks, the weights or counts of one frame serve for all, as for dead pixels, and one group may be given
    /// for each mask.
    pub fn with_annotation(mut self, annotation: Annotation, values: Tensor) -> Result<Self, DataError> {
        let (name, n) = (annotation.name(), self.n);
        let shape = squeezed(values.shape());
        let (short_shape, repeats) = match annotation {
            Annotation::Groups => (&self.label_shape[..1], self.frame_pixels()),
            _ => (&self.frame_shape[..], 1),
        };

        let repeats = if shape == squeezed(&self.label_shape) {
            1
        } else if self.has_masks && shape == squeezed(short_shape) {
            repeats
        } else {
            let (values, labels) = (spelled(values.shape()), spelled(&self.label_shape));
            let problem = format!("is {values}, but the labels are {labels}; make the shapes agree");
            return Err(DataError::setting(name, problem));
        };
        check_finite(name, &values)?;

        let values = real_entries(name, values)?;
        let spread = values.into_iter().flat_map(|value| std::iter::repeat_n(value, repeats));
        self.annotations.set(annotation, spread.cycle().take(n).collect());
        Ok(self)
    }

    /// The same with a name for the labels.
    pub fn with_target(mut self, name: impl Into<String>) -> Self {
        self.target = Some(name.into());
        self
    }

    /// The same with a name for each column of X, by which those of new rows are found.
    pub fn with_columns(mut self, names: Vec<String>) -> Result<Self, DataError> {
        if names.len() != self.d {
            let (count, d) = (names.len(), self.d);
            let problem = format!("has {count} entries, and X has {d} columns; make the shapes agree");
            return Err(DataError::setting("columns", problem));
        }
        self.origin.columns = Some(names);
        Ok(self)
    }

    /// The names of X's columns, if it has any.
    pub fn columns(&self) -> Option<&[String]> {
        self.origin.columns.as_deref()
    }

    /// The same with the θ* that the fit is measured against, in the shape that θ will have. The fit does not see it.
    pub fn with_teacher(mut self, teacher: Tensor) -> Result<Self, DataError> {
        let (shape, wanted) = (squeezed(teacher.shape()), self.shape_of_all());
        // An array of one axis is NumPy's, and lies row by row. A column or a row may be MATLAB's, which does not.
        let is_flattened = self.labels.len() == 1 && shape == [self.d];
        let has_a_row_each = self.labels.len() > 1 && shape == squeezed(&[self.labels.len(), self.d]);
        if shape != squeezed(&wanted) && !has_a_row_each && !(is_flattened && teacher.shape().len() == 1) {
            let remedy = match is_flattened {
                true => "save it in that shape, since a picture can be flattened by rows or, as x(:) does, by columns",
                false => "make the shapes agree",
            };
            let problem = format!(
                "is {}, but θ is {}; {remedy}",
                spelled(teacher.shape()),
                spelled(&wanted)
            );
            return Err(DataError::setting("theta_star", problem));
        }
        check_finite("theta_star", &teacher)?;

        self.teacher = Some(teacher.into_entries().into_complex());
        Ok(self)
    }

    /// The same with the weight 0 for each row in which a label is NaN. One of several lists that has no label at all is
    /// a bad pixel.
    pub fn without_missing(mut self) -> Self {
        let is_empty = |list: &usize| self.labels[*list].iter().all(|label| label.is_nan());
        let empty: Vec<usize> = (0..self.labels.len()).filter(is_empty).collect();
        if (1..self.labels.len()).contains(&empty.len()) {
            self.notes
                .push(format!("left out {} pixels that have no label", empty.len()));
            self.leave_out_pixels(&empty);
        }

        let is_missing = |row: &usize| self.labels.iter().any(|labels| labels[*row].is_nan());
        let missing: Vec<usize> = (0..self.n).filter(is_missing).collect();
        if !missing.is_empty() {
            let weights = self.annotations.weights.get_or_insert_with(|| vec![1.0; self.n]);
            missing.iter().for_each(|&row| weights[row] = 0.0);
            self.notes
                .push(format!("left out {} rows with a missing label", missing.len()));
            self.dropped_rows = missing.iter().map(|row| row + 1).collect();
        }
        self
    }

    /// Refuses the first label that is not finite, unless its row has no weight.
    pub fn check_labels(&self) -> Result<(), DataError> {
        let is_used = |row: usize| self.annotations.share_of(row) > 0.0;
        let is_faulty = |labels: &Vec<f64>| (0..self.n).any(|row| !labels[row].is_finite() && is_used(row));
        if !self.labels.iter().any(is_faulty) {
            return Ok(());
        }

        let as_given = (0..self.n).flat_map(|row| {
            self.labels
                .iter()
                .map(move |labels| if is_used(row) { labels[row] } else { 0.0 })
        });
        let shape = [&self.label_shape[..1], &self.frame_shape].concat();
        let checked = Tensor::new(shape, Entries::Real(as_given.collect())).and_then(|labels| labels.check_finite("y"));
        checked.map_err(|fault| match &self.label_file {
            Some(path) => DataError::File {
                path: path.clone(),
                problem: format!("{fault}; {DROP_MISSING}"),
            },
            None => DataError::setting(
                "data",
                format!("{fault}; give such rows the weight 0, or such pixels as ⟦bad_pixels⟧"),
            ),
        })
    }

    pub(super) fn frame_pixels(&self) -> usize {
        self.frame_shape.iter().product()
    }

    /// New rows of X, or new masks, to predict for. They must take the same θ.
    pub fn new_rows(&self, rows: Tensor) -> Result<Sensors, DataError> {
        let are_patterns = matches!(*rows.shape(), [_, height, width] if !self.has_masks && height * width == self.d);
        if rows.shape().get(1..) != Some(&self.theta_shape) && !are_patterns {
            let (rows, theta) = (spelled(rows.shape()), spelled(&self.theta_shape));
            return Err(DataError::setting(
                "predict",
                format!("is {rows}, and must be some number × {theta}"),
            ));
        }
        if self.has_masks {
            stack_of(rows)
        } else {
            matrix_of(rows)
        }
    }

    /// The choices made in reading the data that its owner should see.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The shape of θ, or for several lists of labels that of a frame with a θ in each pixel.
    pub fn shape_of_all(&self) -> Vec<usize> {
        let lists = if self.has_masks { &[][..] } else { &self.frame_shape };
        [lists, &self.theta_shape].concat()
    }
}
