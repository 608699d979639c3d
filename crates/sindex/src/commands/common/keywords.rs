//! Options that a library lists and checks itself, as a request holds them: a name, and a value as text.

use std::marker::PhantomData;

use serde::Deserialize;
use sindex_report::{Appearance, ReportError};

/// Values for some of the keys of a `Group`. They are text, since a number may be a formula.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(transparent, bound = "")]
pub struct Keywords<Group> {
    given: Vec<(String, String)>,
    #[serde(skip)]
    group: PhantomData<Group>,
}

/// The groups of [`Keywords`].
pub mod group {
    /// Every setting of a run.
    #[derive(Debug, Clone, Copy, Default)]
    pub struct OfTraining;
    /// The settings that describe the data.
    #[derive(Debug, Clone, Copy, Default)]
    pub struct OfProblem;
    /// The settings that say how files are read.
    #[derive(Debug, Clone, Copy, Default)]
    pub struct OfReading;
    /// The settings of a gain.
    #[derive(Debug, Clone, Copy, Default)]
    pub struct OfGain;
    /// The parameters of the tables of theory.
    #[derive(Debug, Clone, Copy, Default)]
    pub struct OfTheory;
    /// The title, size, limits and scales of a picture.
    #[derive(Debug, Clone, Copy, Default)]
    pub struct OfPicture;
}

impl<Group> Keywords<Group> {
    /// These names and values. They are checked when the request is executed.
    pub fn new(given: impl IntoIterator<Item = (impl ToString, impl ToString)>) -> Self {
        let given = given
            .into_iter()
            .map(|(key, value)| (key.to_string(), value.to_string()));
        Self {
            given: given.collect(),
            group: PhantomData,
        }
    }

    /// Gives each to `set`, starting from `empty`.
    pub(crate) fn fill<'a, T, E>(
        &'a self,
        empty: T,
        set: impl Fn(T, &'a str, &'a str) -> Result<T, E>,
    ) -> Result<T, E> {
        self.given
            .iter()
            .try_fold(empty, |filled, (key, value)| set(filled, key, value))
    }
}

impl Keywords<group::OfPicture> {
    /// The look that they describe.
    pub fn appearance(&self) -> Result<Appearance, ReportError> {
        self.fill(Appearance::new(), Appearance::with)
    }
}
