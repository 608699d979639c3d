//! What a command works with, besides its request.

use std::ops::ControlFlow;

use sindex_lab::{Control, Iterate, LabError, Registry, Settings};

use super::keywords::Keywords;
use super::remedy::{Remedy, Spelling};

/// What the caller of a command brings to it.
#[derive(Debug, Clone)]
pub struct Context<'a> {
    pub(crate) control: &'a Control,
    /// None yet, with the registry and any observer.
    blank_settings: Settings,
    pub(crate) spelling: Spelling,
}

impl<'a> Context<'a> {
    /// Work that `control` watches, with the built-in links, losses and rules.
    pub fn new(control: &'a Control) -> Self {
        Self {
            control,
            blank_settings: Settings::new(),
            spelling: Remedy::as_field,
        }
    }

    /// Looks links, losses and rules up in `registry`.
    pub fn with_registry(mut self, registry: &Registry) -> Self {
        self.blank_settings = self.blank_settings.with_registry(registry);
        self
    }

    /// Shows the iterates of a run to `observer`, as [`Settings::with_observer`] does.
    pub fn with_observer(mut self, observer: impl Fn(&Iterate) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        self.blank_settings = self.blank_settings.with_observer(observer);
        self
    }

    /// Sets how remedies are spelled in the notes that a result stores.
    pub fn with_spelling(self, spelling: Spelling) -> Self {
        Self { spelling, ..self }
    }

    pub(crate) fn registry(&self) -> &Registry {
        self.blank_settings.registry()
    }

    pub(crate) fn settings<Group>(&self, keywords: &Keywords<Group>) -> Result<Settings, LabError> {
        keywords.fill(self.blank_settings.clone(), Settings::with)
    }
}
