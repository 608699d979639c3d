//! Which variables of an `.npz` or MAT file are X and y.

use sindex_io::{Archive, Array, Variable};

use super::source::{Source, is_label_name, listed, named};
use crate::LabError;

const PARAMETERS: [&str; 2] = ["theta_star", "theta0"];

pub(super) struct Variables<'a> {
    pub(super) source: Source<'a>,
    pub(super) archive: &'a Archive,
}

fn long_axes(variable: &Variable) -> usize {
    variable.shape().iter().filter(|&&size| size > 1).count()
}

/// The length of a row, a column or a one-dimensional array.
pub(super) fn vector_length(variable: &Variable) -> Option<usize> {
    (long_axes(variable) <= 1).then(|| variable.shape().iter().product())
}

impl<'a> Variables<'a> {
    pub(super) fn named(&self, name: &str) -> Option<&'a Variable> {
        match named(
            self.archive
                .variables()
                .iter()
                .map(|variable| (variable, variable.name())),
            name,
        )[..]
        {
            [variable] => Some(variable),
            _ => None,
        }
    }

    /// The one variable that fits. One that cannot be loaded counts only if no other fits, and then gives its message.
    fn only(&self, fits: impl Fn(&Variable) -> bool) -> Option<&'a Variable> {
        let is_parameter =
            |variable: &Variable| PARAMETERS.iter().any(|name| name.eq_ignore_ascii_case(variable.name()));
        let fitting = self
            .archive
            .variables()
            .iter()
            .filter(|variable| fits(variable) && !is_parameter(variable));
        let (real, others): (Vec<_>, Vec<_>) = fitting.partition(|variable| variable.is_real());
        match (&real[..], &others[..]) {
            (&[variable], _) | (&[], &[variable]) => Some(variable),
            _ => None,
        }
    }

    /// The only real array, scalars aside.
    pub(super) fn only_real(&self) -> Option<&'a Variable> {
        self.only(|variable| variable.is_real() && long_axes(variable) > 0)
    }

    fn missing(&self, what: &str, remedy: &str) -> LabError {
        let held = listed(self.archive.variables().iter().map(Variable::to_string));
        self.source.fail(format!(
            "there is no array named `{what}`; the file holds {held}; {remedy}"
        ))
    }

    /// `X`, or else the only matrix.
    pub(super) fn matrix(&self, notes: &mut Vec<String>) -> Result<&'a Variable, LabError> {
        let only = self.only(|variable| long_axes(variable) > 1);
        // In y = |Ax|², x is the signal.
        let is_signal = |x: &Variable| x.name() == "x" && long_axes(x) == 1 && only.is_some();
        if let Some(x) = self.named("X").filter(|x| !is_signal(x)) {
            return Ok(x);
        }
        let found = only
            .or_else(|| self.only(|variable| !variable.is_real()))
            .or_else(|| self.only(|_| true));
        let found = found.ok_or_else(|| self.missing("X", "save the matrix as X and the labels as y"))?;
        notes.push(format!("took {found} as X"));
        Ok(found)
    }

    pub(super) fn shape_of_matrix(&self, x: &Variable) -> Result<[usize; 2], LabError> {
        self.check_real(x)?;
        x.shape().try_into().map_err(|_| {
            self.source.fail(format!(
                "X has shape {:?}; it must be a matrix with one row for each sample",
                x.shape()
            ))
        })
    }

    /// The target, `y`, or else the only vector that could go with `x`.
    pub(super) fn labels(
        &self,
        target: Option<&str>,
        x: Option<&Variable>,
        notes: &mut Vec<String>,
    ) -> Result<&'a Variable, LabError> {
        if let Some(target) = target {
            return self
                .named(target)
                .ok_or_else(|| self.missing(target, "give one of these as --target"));
        } else if let Some(y) = self.named("y") {
            return Ok(y);
        }
        let is_vector = |variable: &Variable| long_axes(variable) == 1 && Some(variable) != x;
        let has_length = |variable: &Variable, axis: usize| {
            is_vector(variable) && x.is_none_or(|x| vector_length(variable) == x.shape().get(axis).copied())
        };
        let has_candidates = self.archive.variables().iter().any(|variable| has_length(variable, 0));
        // A vector as long as a row leads to the message that X is transposed.
        let found = self
            .only(|variable| is_label_name(variable.name()))
            .or_else(|| self.only(|variable| has_length(variable, usize::from(!has_candidates))))
            .or_else(|| self.only(|_| x.is_none()))
            .ok_or_else(|| self.missing("y", "name the labels with --target, or give them in a second file"))?;
        notes.push(format!("took {found} as the labels"));
        Ok(found)
    }

    /// The vector of this name, if there is one, with a value for each of X's `d` columns.
    pub(super) fn parameter(&self, name: &str, d: usize) -> Result<Option<Vec<f64>>, LabError> {
        let Some(variable) = self.named(name) else {
            return Ok(None);
        };
        self.check_real(variable)?;
        if vector_length(variable) != Some(d) {
            let problem = format!("{variable} needs one value for each of X's {d} columns; make the shapes agree");
            return Err(self.source.fail(problem));
        }
        Ok(Some(self.load(variable)?.into_values().into_f64()))
    }

    /// The archive refuses from the header alone, with the cause and the remedy.
    pub(super) fn check_real(&self, variable: &Variable) -> Result<(), LabError> {
        if variable.is_real() {
            Ok(())
        } else {
            self.load(variable).map(drop)
        }
    }

    pub(super) fn load(&self, variable: &Variable) -> Result<Array, LabError> {
        let array = self.archive.load(variable).map_err(LabError::Read)?;
        array
            .check_finite(variable.name())
            .map_err(|fault| self.source.fail(fault))?;
        Ok(array)
    }
}
