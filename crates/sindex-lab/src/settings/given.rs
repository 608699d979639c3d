//! Settings as a user gives them: text under each key.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::ops::{ControlFlow, RangeInclusive};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use super::choices::{Choice, Method};
use super::formula::{Variables, evaluate, with_numbers};
use super::keys::{KEYS, canonical, default_of};
use super::registry::Registry;
use crate::error::LabError;
use crate::point::Iterate;

/// The word that leaves a choice to the program.
pub(crate) const AUTO: &str = "auto";
/// The least value that counts as positive: a little above where doubles lose digits.
const LEAST_POSITIVE: f64 = 1e-300;

/// Values for some of the [`KEYS`]. What is left out follows the paper, or suits the problem.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Settings {
    pub(crate) values: BTreeMap<&'static str, String>,
    pub(super) registry: Arc<Registry>,
    pub(super) observer: Option<IterateObserver>,
    /// Whether the default step is the paper's on every problem.
    pub(super) keeps_papers_step: bool,
    /// Whether they are those of a coarse run at d = ∞, which may have fewer rows than a user's.
    pub(super) is_coarse: bool,
}

/// A key that is set although the method has no use for it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct IdleKey {
    pub(crate) key: &'static str,
    reason: &'static str,
}

impl From<IdleKey> for LabError {
    fn from(idle: IdleKey) -> Self {
        Self::setting(idle.key, idle.reason)
    }
}

impl Settings {
    /// No values: Figure 2 at d = 256.
    pub fn new() -> Self {
        Self::default()
    }

    /// The same with `key` set. The value is checked by [`Settings::resolve`].
    pub fn with(mut self, key: &str, value: impl ToString) -> Result<Self, LabError> {
        self.values.insert(canonical(key, &[])?, value.to_string());
        Ok(self)
    }

    /// The same, with its names looked up in `registry`.
    pub fn with_registry(mut self, registry: &Registry) -> Self {
        self.registry = Arc::new(registry.clone());
        self
    }

    /// Shows θ to `observer` at each recorded step and at the last, from the threads that run the trials. A `Break`
    /// ends that trial as `cancelled`. The engine `chain` holds no θ, so it is not used.
    pub fn with_observer(mut self, observer: impl Fn(&Iterate) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        self.observer = Some(IterateObserver(Arc::new(observer)));
        self
    }

    /// The same with the paper's step as the default, which unlike a derived one does not depend on the number of rows.
    pub(crate) fn with_papers_step(mut self) -> Self {
        self.keeps_papers_step = true;
        self
    }

    /// Where its names are looked up.
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// The value given for `key`.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.values.get(key).map(String::as_str)
    }

    /// The first of `keys` that has a value.
    pub(crate) fn first_given(&self, keys: &[&'static str]) -> Option<&'static str> {
        keys.iter().copied().find(|key| self.get(key).is_some())
    }

    pub(crate) fn idle_keys(&self) -> Result<Vec<IdleKey>, LabError> {
        let method: Method = self.choice("method")?;
        let idle = KEYS.iter().filter_map(|key| {
            let (users, reason) = key.methods?;
            let is_idle = self.get(key.name).is_some() && !users.contains(&method);
            is_idle.then_some(IdleKey { key: key.name, reason })
        });
        Ok(idle.collect())
    }

    /// The value given for `key`, or else its fixed default.
    pub(super) fn text(&self, key: &str) -> &str {
        self.get(key).or_else(|| default_of(key)).unwrap_or_default()
    }

    /// The same with the `variables` written out in the spellings of these `keys`.
    pub(super) fn written_out(&self, keys: &[&'static str], variables: Variables) -> Self {
        let mut settings = self.clone();
        for (_, spelling) in settings.values.iter_mut().filter(|(key, _)| keys.contains(key)) {
            *spelling = with_numbers(spelling, variables);
        }
        settings
    }

    /// One of `T`'s words.
    pub(super) fn choice<T: Choice>(&self, key: &'static str) -> Result<T, LabError> {
        T::parse(key, self.text(key), &[])
    }

    /// The same, with a default that follows from the other settings.
    pub(super) fn choice_or<T: Choice>(&self, key: &'static str, default: T) -> Result<T, LabError> {
        self.get(key).map_or(Ok(default), |_| self.choice(key))
    }

    /// One of `T`'s words, or `None` for `auto`.
    pub(super) fn choice_or_auto<T: Choice>(&self, key: &'static str) -> Result<Option<T>, LabError> {
        let forced = Some(self.text(key)).filter(|text| !text.trim().eq_ignore_ascii_case(AUTO));
        forced.map(|text| T::parse(key, text, &[AUTO])).transpose()
    }

    /// A finite number, from a formula.
    pub(super) fn number(&self, key: &'static str, variables: Variables) -> Result<f64, LabError> {
        evaluate(key, self.text(key), variables)
    }

    pub(super) fn positive(&self, key: &'static str, variables: Variables) -> Result<f64, LabError> {
        let value = self.number(key, variables)?;
        if value < LEAST_POSITIVE {
            let problem = format!("must be positive (at least {LEAST_POSITIVE:e}), not {value:?}");
            return Err(LabError::setting(key, problem));
        }
        Ok(value)
    }

    /// The same, with a default that is worked out only if it is needed.
    pub(super) fn positive_or(
        &self,
        key: &'static str,
        variables: Variables,
        default: impl FnOnce() -> f64,
    ) -> Result<f64, LabError> {
        self.get(key)
            .map_or_else(|| Ok(default()), |_| self.positive(key, variables))
    }

    pub(super) fn not_negative(&self, key: &'static str, variables: Variables) -> Result<f64, LabError> {
        let value = self.number(key, variables)?;
        if value < 0.0 {
            return Err(LabError::setting(key, format!("must be 0 or more, not {value}")));
        }
        // −0 would be stored with its sign.
        Ok(value.abs())
    }

    /// A whole number within `range`. A formula in the variables is rounded; a bare fraction is refused.
    pub(super) fn count(
        &self,
        key: &'static str,
        range: RangeInclusive<u64>,
        variables: Variables,
    ) -> Result<u64, LabError> {
        self.whole(key, self.number(key, variables)?, range)
    }

    /// The same, with a default that follows from the other settings.
    pub(super) fn count_or(
        &self,
        key: &'static str,
        default: f64,
        range: RangeInclusive<u64>,
        variables: Variables,
    ) -> Result<u64, LabError> {
        let value = self.get(key).map_or(Ok(default), |_| self.number(key, variables))?;
        self.whole(key, value, range)
    }

    fn whole(&self, key: &'static str, value: f64, range: RangeInclusive<u64>) -> Result<u64, LabError> {
        let (least, most) = range.into_inner();

        let is_bare = self.get(key).is_some_and(|text| text.trim().parse::<f64>().is_ok());
        let is_in_range = (least as f64..=most as f64).contains(&value.round());
        if (is_bare && value.fract() != 0.0) || !is_in_range {
            let problem = format!("must be a whole number, at least {least} and at most {most}, not {value}");
            return Err(LabError::setting(key, problem));
        }
        Ok(value.round() as u64)
    }
}

impl Hash for Settings {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.values.hash(state);
    }
}

type Observe = dyn Fn(&Iterate) -> ControlFlow<()> + Send + Sync;

/// A caller's observer. Two are equal only if they are the same one.
#[derive(Clone)]
pub(crate) struct IterateObserver(Arc<Observe>);

impl IterateObserver {
    pub(crate) fn show(&self, iterate: &Iterate) -> ControlFlow<()> {
        (self.0)(iterate)
    }
}

impl PartialEq for IterateObserver {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for IterateObserver {}

impl std::fmt::Debug for IterateObserver {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("IterateObserver")
    }
}

// It is only called, so a panic in it leaves the settings whole.
impl UnwindSafe for IterateObserver {}
impl RefUnwindSafe for IterateObserver {}
