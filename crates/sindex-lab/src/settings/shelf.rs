//! Registered names of one kind, and how they are spelled.

use std::sync::Arc;

use super::choices::{Choice, Loss};
use super::resolved::DESCENT;
use super::start::Start;
use crate::error::LabError;

/// The parameter of a name that is spelled without one.
const DEFAULT_PARAMETER: f64 = 1.0;

/// Why `name` cannot be registered, if it cannot.
fn name_fault(name: &str) -> Option<&'static str> {
    let is_word =
        name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
    if !is_word {
        return Some("must start with a letter and hold only letters, digits, `-` and `_`");
    }
    has_fixed_meaning(name).then_some("is built in")
}

/// Whether theory goes by this name in stored settings, as it does by the paper's links, losses, rule and starts. A registered
/// name wins over any other built-in one.
fn has_fixed_meaning(name: &str) -> bool {
    let is_papers_link = |spelling: &str| sindex_links::parse(spelling).is_ok_and(|link| link.truncation().is_some());
    let is_start = Start::parse(name, &[]).is_ok() || name == "overlap";
    name == DESCENT
        || is_start
        || Loss::from_word(name).is_some()
        || is_papers_link(name)
        || is_papers_link(&format!("{name}:1"))
}

/// Whether a name may be followed by `:number`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Parameter {
    Taken,
    Refused,
}

/// The registered makers of one kind.
pub(super) struct Shelf<Make: ?Sized>(Vec<(String, Parameter, Arc<Make>)>);

/// A maker, with what a spelling asks of it.
pub(super) struct Found<'a, Make: ?Sized> {
    /// The spelling, tidied.
    pub(super) name: String,
    pub(super) parameter: f64,
    pub(super) make: &'a Make,
}

impl<Make: ?Sized> Shelf<Make> {
    pub(super) fn add(&mut self, name: &str, parameter: Parameter, make: Arc<Make>) {
        self.0.push((name.to_lowercase(), parameter, make));
    }

    pub(super) fn names(&self) -> Vec<&str> {
        self.0.iter().map(|(name, ..)| name.as_str()).collect()
    }

    pub(super) fn check(&self, key: &'static str) -> Result<(), LabError> {
        let names = self.names();
        for (index, name) in names.iter().enumerate() {
            let repeated = names[..index].contains(name).then_some("is given twice");
            if let Some(fault) = name_fault(name).or(repeated) {
                let problem = format!("the registered name `{name}` {fault}; register it under another");
                return Err(LabError::setting(key, problem));
            }
        }
        Ok(())
    }

    pub(super) fn find(&self, key: &'static str, spelling: &str) -> Result<Option<Found<'_, Make>>, LabError> {
        let spelling = spelling.to_lowercase();
        let (family, argument) = match spelling.split_once(':') {
            Some((family, argument)) => (family.trim(), Some(argument.trim())),
            None => (spelling.trim(), None),
        };
        let Some((_, parameter, make)) = self.0.iter().find(|(name, ..)| name == family) else {
            return Ok(None);
        };

        let (name, parameter) = match (argument, parameter) {
            (None, _) => (family.to_string(), DEFAULT_PARAMETER),
            (Some(_), Parameter::Refused) => {
                return Err(LabError::setting(
                    key,
                    format!("{family} takes no parameter; leave out the colon"),
                ));
            }
            (Some(text), Parameter::Taken) => {
                let number = text.parse().ok().filter(|number: &f64| number.is_finite());
                let problem = || format!("the parameter must be a number, not `{text}`; write it as in {family}:2");
                let number = number.ok_or_else(|| LabError::setting(key, problem()))?;
                (format!("{family}:{number}"), number)
            }
        };
        Ok(Some(Found { name, parameter, make }))
    }
}

impl<Make: ?Sized> Default for Shelf<Make> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<Make: ?Sized> Clone for Shelf<Make> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

/// Equal when they hold the very same makers.
impl<Make: ?Sized> PartialEq for Shelf<Make> {
    fn eq(&self, other: &Self) -> bool {
        let mut pairs = self.0.iter().zip(&other.0);
        self.0.len() == other.0.len() && pairs.all(|((.., make), (.., other))| Arc::ptr_eq(make, other))
    }
}

impl<Make: ?Sized> Eq for Shelf<Make> {}

impl<Make: ?Sized> std::fmt::Debug for Shelf<Make> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.names().fmt(f)
    }
}
