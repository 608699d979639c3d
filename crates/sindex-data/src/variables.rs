//! Which variables of an `.npz` or MAT file are X and y.

use sindex_io::{Archive, Array, Fault, Key, Variable};
use sindex_network::Teacher;

use super::annotations::{Annotation, RawAnnotations};
use super::directions::are_directions;
use super::names::{is_label_name, is_one_of, listed, matching};
use super::source::{DROP_MISSING, Source};
use crate::error::DataError;
use crate::memory::reading_error;

/// The name of θ* in a file.
pub(super) const TEACHER: &str = "theta_star";
/// The name of θ₀ in a file.
pub(super) const START: &str = "theta0";

/// The variables of one archive.
pub(super) struct Variables<'a> {
    pub(super) source: Source<'a>,
    pub(super) archive: &'a Archive,
}

/// What a shape is, with its axes of size 1 ignored: MATLAB stores even a scalar as a matrix.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Scalar,
    Vector,
    Matrix,
}

impl Form {
    pub(super) fn of(shape: &[usize]) -> Self {
        match shape.iter().filter(|&&size| size > 1).count() {
            0 => Self::Scalar,
            1 => Self::Vector,
            _ => Self::Matrix,
        }
    }
}

fn form(variable: &Variable) -> Form {
    Form::of(variable.shape())
}

/// The length of a row, a column or a one-dimensional array.
fn vector_length(variable: &Variable) -> Option<usize> {
    (form(variable) != Form::Matrix).then(|| variable.shape().iter().product())
}

impl<'a> Variables<'a> {
    pub(super) fn named(&self, name: &str) -> Option<&'a Variable> {
        match matching(self.archive.variables().iter(), Variable::name, name)[..] {
            [variable] => Some(variable),
            _ => None,
        }
    }

    /// The one variable that fits, θ*, θ₀ and the annotations aside.
    ///
    /// One that cannot be loaded counts only if no other fits. Loading it then tells the user why.
    fn only(&self, fits: impl Fn(&Variable) -> bool) -> Option<&'a Variable> {
        let annotations = self.source.options.annotations();
        let annotations: Vec<&Variable> = annotations.filter_map(|(_, name)| self.named(name)).collect();
        let is_aside =
            |variable: &Variable| is_one_of(variable.name(), &[TEACHER, START]) || annotations.contains(&variable);
        let all = self.archive.variables().iter();
        let fitting = all.filter(|variable| fits(variable) && !is_aside(variable));

        let (loadable, others): (Vec<_>, Vec<_>) = fitting.partition(|variable| variable.is_real());
        match (&loadable[..], &others[..]) {
            (&[variable], _) | (&[], &[variable]) => Some(variable),
            _ => None,
        }
    }

    /// Whether there is just one real array, scalars aside.
    pub(super) fn hold_one_array(&self) -> bool {
        let is_array = |variable: &Variable| variable.is_real() && form(variable) != Form::Scalar;
        self.only(is_array).is_some()
    }

    /// `X`, or else the only matrix.
    pub(super) fn find_x(&self, notes: &mut Vec<String>) -> Result<&'a Variable, DataError> {
        let only_matrix = self.only(|variable| form(variable) == Form::Matrix);

        // In y = |Ax|², x is the signal.
        let is_signal = |x: &Variable| x.name() == "x" && form(x) == Form::Vector && only_matrix.is_some();
        if let Some(x) = self.named("X").filter(|x| !is_signal(x)) {
            return Ok(x);
        }

        let guess = only_matrix
            .or_else(|| self.only(|variable| !variable.is_real()))
            .or_else(|| self.only(|_| true))
            .ok_or_else(|| self.missing("X", "save the matrix as X and the labels as y"))?;
        notes.push(format!("took {guess} as X"));
        Ok(guess)
    }

    /// The target, or `y`, or else a guess. `x` is given if it lies in this file too.
    pub(super) fn find_labels(
        &self,
        target: Option<&str>,
        x: Option<&Variable>,
        notes: &mut Vec<String>,
    ) -> Result<&'a Variable, DataError> {
        if let Some(target) = target {
            let missing = || self.missing(target, "give one of these as ⟦target⟧");
            return self.named(target).ok_or_else(missing);
        }
        if let Some(y) = self.named("y") {
            return Ok(y);
        }

        let by_shape = || match x {
            Some(x) => self.only_vector_beside(x),
            None => self.only_vector_or_variable(),
        };
        let guess = self
            .only(|variable| is_label_name(variable.name()))
            .or_else(by_shape)
            .ok_or_else(|| self.missing("y", "name the labels with ⟦target⟧, or give them in a second file"))?;
        notes.push(format!("took {guess} as the labels"));
        Ok(guess)
    }

    fn only_vector_or_variable(&self) -> Option<&'a Variable> {
        self.only(|variable| form(variable) == Form::Vector)
            .or_else(|| self.only(|_| true))
    }

    /// The only vector with a value for each row of `x`.
    fn only_vector_beside(&self, x: &Variable) -> Option<&'a Variable> {
        let has_length = |variable: &Variable, length: Option<usize>| {
            variable != x && form(variable) == Form::Vector && vector_length(variable) == length
        };
        let rows = x.shape().first().copied();
        let columns = x.shape().get(1).copied();

        // If there is none, a vector as long as a row leads to the message that X is transposed.
        let mut all = self.archive.variables().iter();
        let any_fits_rows = all.any(|variable| has_length(variable, rows));
        let length = if any_fits_rows { rows } else { columns };
        self.only(|variable| has_length(variable, length))
    }

    pub(super) fn missing(&self, name: &str, remedy: &str) -> DataError {
        let held = listed(self.archive.variables().iter().map(Variable::to_string));
        let problem = format!("there is no array named `{name}`; the file holds {held}; {remedy}");
        self.source.error(problem)
    }

    /// The rows and columns of `x`, from its header.
    pub(super) fn shape_of_x(&self, x: &Variable) -> Result<[usize; 2], DataError> {
        self.check_real(x)?;

        let shape = x.shape();
        shape.try_into().map_err(|_| {
            let problem = format!("X has shape {shape:?}; it must be a matrix with one row for each sample");
            self.source.error(problem)
        })
    }

    /// The vector of this name, if there is one, with a value for each of X's `d` columns.
    pub(super) fn load_parameter(&self, name: &str, d: usize) -> Result<Option<Vec<f64>>, DataError> {
        let Some(variable) = self.named(name) else {
            return Ok(None);
        };

        self.check_real(variable)?;
        if vector_length(variable) != Some(d) {
            let problem = format!("{variable} needs one value for each of X's {d} columns; make the shapes agree");
            return Err(self.source.error(problem));
        }
        Ok(Some(self.load(variable)?.into_values().into_f64()))
    }

    /// The same, or else the orthonormal rows of a teacher with several indices.
    pub(super) fn load_teacher(&self, name: &str, d: usize) -> Result<Option<Vec<f64>>, DataError> {
        let has_rows =
            |variable: &&Variable| matches!(*variable.shape(), [2..=Teacher::MOST_INDICES, columns] if columns == d);
        let Some(variable) = self.named(name).filter(has_rows) else {
            return self.load_parameter(name, d);
        };

        self.check_real(variable)?;
        let rows = self.load(variable)?.into_values().into_f64();
        if !are_directions(&rows, d) {
            let problem = format!("{variable} needs one value for each of X's {d} columns, or else orthonormal rows");
            return Err(self.source.error(problem));
        }
        Ok(Some(rows))
    }

    /// The annotations that the options name, each with a value for each of X's `n` rows.
    pub(super) fn load_annotations(&self, n: usize) -> Result<RawAnnotations, DataError> {
        let load = |(annotation, name)| Ok((annotation, self.load_annotation(annotation, name, n)?));
        self.source.options.annotations().map(load).collect()
    }

    fn load_annotation(&self, annotation: Annotation, name: &str, n: usize) -> Result<Vec<f64>, DataError> {
        let missing = || self.missing(name, &format!("give one of these as ⟦{}⟧", annotation.name()));
        let variable = self.named(name).ok_or_else(missing)?;

        self.check_real(variable)?;
        if vector_length(variable) != Some(n) {
            let problem = format!("{variable} needs one value for each of X's {n} rows; make the shapes agree");
            return Err(self.source.error(problem));
        }

        let values = self.load_samples(variable)?.into_values().into_f64();
        if annotation == Annotation::Groups && values.iter().any(|group| group.abs() >= Key::FIRST_ROUNDED) {
            let problem = format!("{variable} has numbers too long to be told apart; number the groups from 1");
            return Err(self.source.error(problem));
        }
        Ok(values)
    }

    /// The number of this name, if there is one.
    pub(super) fn load_scalar(&self, name: &str) -> Result<Option<f64>, DataError> {
        match self.named(name).filter(|variable| form(variable) == Form::Scalar) {
            Some(variable) => Ok(self.load(variable)?.into_values().into_f64().first().copied()),
            None => Ok(None),
        }
    }

    fn check_real(&self, variable: &Variable) -> Result<(), DataError> {
        if !variable.is_real() {
            // This fails on the header alone, with the cause and the remedy.
            self.load(variable)?;
        }
        Ok(())
    }

    /// Reads a variable of which only a part will be used and checked.
    pub(super) fn load_unchecked(&self, variable: &Variable) -> Result<Array, DataError> {
        self.archive.load(variable).map_err(reading_error)
    }

    /// Reads X or y. If rows with missing values are to be dropped, the entries are still to be checked.
    pub(super) fn load_samples(&self, variable: &Variable) -> Result<Array, DataError> {
        let array = self.load_unchecked(variable)?;

        match array.check_finite(variable.name()) {
            Ok(()) => Ok(array),
            Err(fault @ Fault::NotFinite { value, .. }) if value.is_nan() => {
                if self.source.options.drops_missing {
                    return Ok(array);
                }
                Err(self.source.error(format!("{fault}; {DROP_MISSING}")))
            }
            Err(fault) => Err(self.source.error(fault)),
        }
    }

    /// Reads a variable whose entries are all finite.
    fn load(&self, variable: &Variable) -> Result<Array, DataError> {
        let array = self.load_unchecked(variable)?;
        array
            .check_finite(variable.name())
            .map_err(|fault| self.source.error(fault))?;
        Ok(array)
    }
}
