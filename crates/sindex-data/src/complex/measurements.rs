//! An X with one list of labels or several, and whether their shapes agree.

use num_complex::Complex64;
use sindex_io::{Entries, Tensor};

use crate::annotations::{Annotation, Annotations};
use crate::error::DataError;
use crate::origin::Origin;

/// A label such as z·z̄ is stored as complex, with an imaginary part below this share of it.
const ROUNDING: f64 = 1e-6;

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

impl Sensors {
    /// The rows and the columns of X.
    fn shape(&self) -> (usize, usize) {
        match *self {
            Self::Matrix { n, d, .. } => (n, d),
            Self::Masks {
                count, height, width, ..
            } => (count * height * width, height * width),
        }
    }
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
    /// The shape of one θ, and of its labels.
    pub(super) theta_shape: Vec<usize>,
    pub(super) label_shape: Vec<usize>,
    pub(super) origin: Origin,
    pub(super) notes: Vec<String>,
}

/// A shape as a message gives it.
fn spelled(shape: &[usize]) -> String {
    let sizes: Vec<String> = shape.iter().map(usize::to_string).collect();
    if sizes.is_empty() {
        "one number".into()
    } else {
        sizes.join(" × ")
    }
}

/// MATLAB stores a vector as a matrix, and one frame is a stack of one.
fn squeezed(shape: &[usize]) -> Vec<usize> {
    shape.iter().copied().filter(|&size| size != 1).collect()
}

fn real_entries(name: &'static str, tensor: Tensor) -> Result<Vec<f64>, DataError> {
    match tensor.into_entries() {
        Entries::Real(values) => Ok(values),
        Entries::Complex(values) if values.iter().all(|value| value.im.abs() <= ROUNDING * value.re.abs()) => {
            Ok(values.iter().map(|value| value.re).collect())
        }
        Entries::Complex(_) => Err(DataError::setting(
            name,
            "is complex, and must be real; for intensities give |z|²",
        )),
    }
}

fn check_finite(name: &'static str, tensor: &Tensor) -> Result<(), DataError> {
    tensor
        .check_finite(name)
        .map_err(|fault| DataError::setting("data", fault))
}

fn matrix_of(x: Tensor) -> Result<Sensors, DataError> {
    let &[n @ (1..), d @ (1..)] = x.shape() else {
        let problem = format!(
            "is {}, and must be a matrix with one row for each sample; masks go in ⟦masks⟧",
            spelled(x.shape())
        );
        return Err(DataError::setting("X", problem));
    };
    check_finite("X", &x)?;

    let entries = x.into_entries();
    Ok(Sensors::Matrix { n, d, entries })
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
    /// A real or complex matrix of n × d. `y` has n entries, or is n × K for K fits.
    pub fn of_matrix(x: Tensor, y: Tensor) -> Result<Self, DataError> {
        let x = matrix_of(x)?;
        let labels = Self::of_shape(x.shape(), y)?;
        Ok(Self { x: Some(x), ..labels })
    }

    /// Masks of L × h × w or L × d, each followed by a unitary FFT, and their frames in the same shape.
    pub fn of_masks(masks: Tensor, frames: Tensor) -> Result<Self, DataError> {
        let shape = masks.shape().to_vec();
        let x = stack_of(masks)?;
        if squeezed(frames.shape()) != squeezed(&shape) {
            let (frames, masks) = (spelled(frames.shape()), spelled(&shape));
            let problem = format!("is {frames}, but the masks are {masks}; give one frame for each mask, of its size");
            return Err(DataError::setting("y", problem));
        }

        let has_masks_last = matches!(shape[..], [count, height, width] if width < count.min(height));
        let note = format!(
            "took the masks as {} masks of {}; if they are counted along the last axis, make that the first",
            shape[0],
            spelled(&shape[1..])
        );
        let of_frames = Self::unchecked(x.shape(), shape[1..].to_vec(), shape, vec![real_entries("y", frames)?]);
        Ok(Self {
            x: Some(x),
            has_masks: true,
            notes: Vec::from_iter(has_masks_last.then_some(note)),
            ..of_frames
        })
    }

    fn unchecked(
        (n, d): (usize, usize),
        theta_shape: Vec<usize>,
        label_shape: Vec<usize>,
        labels: Vec<Vec<f64>>,
    ) -> Self {
        Self {
            x: None,
            n,
            d,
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

    /// The labels of an n × d matrix that is known only by its products.
    pub fn of_shape((n, d): (usize, usize), y: Tensor) -> Result<Self, DataError> {
        let columns = match *y.shape() {
            [rows, columns @ (1..)] if rows == n => columns,
            ref shape if squeezed(shape) == squeezed(&[n]) => 1,
            ref shape => {
                let remedy = match squeezed(shape)[..] {
                    [_, columns] if columns == n => "y looks transposed",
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
        let column = |column: usize| entries[column..].iter().step_by(columns).copied().collect();
        Ok(Self::unchecked(
            (n, d),
            vec![d],
            vec![n],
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
            Annotation::Groups => (&self.label_shape[..1], self.d),
            _ => (&self.theta_shape[..], 1),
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
        if shape != squeezed(&wanted) && !(is_flattened && teacher.shape().len() == 1) {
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

    /// The same with the weight 0 for each row in which a label is NaN.
    pub fn without_missing(mut self) -> Self {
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

    /// New rows of X, or new masks, to predict for. They must take the same θ.
    pub fn new_rows(&self, rows: Tensor) -> Result<Sensors, DataError> {
        if rows.shape().get(1..) != Some(&self.theta_shape) {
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

    /// The shape of θ, or for several lists of labels that of the matrix with a θ in each row.
    pub fn shape_of_all(&self) -> Vec<usize> {
        let count = Some(self.labels.len()).filter(|&count| count > 1);
        count.into_iter().chain(self.theta_shape.iter().copied()).collect()
    }
}
