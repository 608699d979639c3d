//! What a row of theory is computed from.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use sindex_links::Link;
use sindex_network::Teacher;
use sindex_theory::{LabelLaw, Landscape, StateEvolution, TheoryError};

use crate::control::Control;

/// The parameter whose values make one path, and so are not combined with the others.
pub(super) const TIME: &str = "time";

/// Parameters by name.
pub(super) type Values = Vec<(&'static str, f64)>;

/// The state evolutions of one link, each with its noise and density. They are slow to make, so rows share them.
pub(super) type Evolutions = RefCell<Vec<([f64; 2], Rc<StateEvolution>)>>;

/// Each takes a few MB, so those of further noises are made anew for each row.
const MOST_KEPT_EVOLUTIONS: usize = 32;

/// A link and one value of each parameter.
pub(super) struct Inputs<'a> {
    pub(super) teacher: &'a Teacher,
    /// The teacher's link. A teacher of several indices has none, and this is then the student's.
    pub(super) link: &'a dyn Link,
    pub(super) student: &'a dyn Link,
    pub(super) values: Values,
    pub(super) times: &'a [f64],
    /// As `--readout` spells it.
    pub(super) readout: Option<&'a str>,
    pub(super) control: &'a Control,
    pub(super) evolutions: &'a Evolutions,
    /// Of the link's labels, which rows share too.
    pub(super) law: &'a OnceCell<Result<LabelLaw, TheoryError>>,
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

    /// Says, once for the whole table, why a value is missing or how to read it.
    pub(super) fn note(&self, note: impl Into<String>) {
        let (note, mut notes) = (note.into(), self.notes.borrow_mut());
        if !notes.contains(&note) {
            notes.push(note);
        }
    }

    pub(super) fn landscape(&self) -> Landscape<'_> {
        let landscape = Landscape::new(self.link)
            .with_student(self.student)
            .with_noise(self.noise());
        if landscape.student_jumps() {
            self.note(
                "the student jumps, and no row's gradient sees a jump: these values are those that descent follows, \
                 not the gradient of the population loss; use a continuous student, such as tanh",
            );
        }
        landscape
    }

    /// The law of the labels. Gaussian noise makes them unbounded.
    pub(super) fn bounded_law(&self) -> Result<&LabelLaw, TheoryError> {
        if self.noise() > 0.0 {
            return Err(TheoryError::Unbounded);
        }
        let law = self.law.get_or_init(|| LabelLaw::new(self.link));
        law.as_ref().map_err(TheoryError::clone)
    }

    pub(super) fn state_evolution(&self) -> Result<Rc<StateEvolution>, TheoryError> {
        let mut kept = self.evolutions.borrow_mut();
        let wanted @ [noise, density] = [self.noise(), self.optional("density").unwrap_or(1.0)];
        if let Some((_, evolution)) = kept.iter().find(|(known, _)| *known == wanted) {
            return Ok(evolution.clone());
        }

        let evolution = Rc::new(StateEvolution::noisy(self.link, noise)?.with_density(density)?);
        if kept.len() < MOST_KEPT_EVOLUTIONS {
            kept.push((wanted, evolution.clone()));
        }
        Ok(evolution)
    }
}
