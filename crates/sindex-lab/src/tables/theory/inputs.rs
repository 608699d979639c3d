//! What a row of theory is computed from.

use std::cell::{OnceCell, RefCell};

use sindex_links::Link;
use sindex_theory::{LabelLaw, Landscape, StateEvolution, TheoryError};

/// Parameters by name.
pub(super) type Values = Vec<(&'static str, f64)>;

/// A link and one value of each parameter.
pub(super) struct Inputs<'a> {
    pub(super) link: &'a dyn Link,
    pub(super) student: &'a dyn Link,
    pub(super) values: Values,
    /// Slow to make, and shared by the rows of one link.
    pub(super) evolution: &'a OnceCell<Result<StateEvolution, TheoryError>>,
    pub(super) notes: &'a RefCell<Vec<String>>,
}

impl Inputs<'_> {
    pub(super) fn optional(&self, name: &str) -> Option<f64> {
        let found = self.values.iter().find(|(known, _)| *known == name);
        found.map(|&(_, value)| value)
    }

    /// A parameter that has a default.
    pub(super) fn get(&self, name: &str) -> f64 {
        self.optional(name).unwrap_or(f64::NAN)
    }

    pub(super) fn noise(&self) -> f64 {
        self.optional("noise").unwrap_or(0.0)
    }

    /// Says why a value is missing.
    pub(super) fn note(&self, note: impl Into<String>) {
        self.notes.borrow_mut().push(note.into());
    }

    pub(super) fn landscape(&self) -> Landscape<'_> {
        Landscape::new(self.link)
            .with_student(self.student)
            .with_noise(self.noise())
    }

    /// The law of the labels. Gaussian noise makes them unbounded.
    pub(super) fn bounded_law(&self) -> Result<LabelLaw, TheoryError> {
        if self.noise() > 0.0 {
            return Err(TheoryError::Unbounded);
        }
        LabelLaw::new(self.link)
    }

    pub(super) fn state_evolution(&self) -> Result<&StateEvolution, TheoryError> {
        let evolution = self.evolution.get_or_init(|| StateEvolution::new(self.link));
        evolution.as_ref().map_err(Clone::clone)
    }
}
