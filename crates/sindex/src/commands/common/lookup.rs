//! From what a request names to the thing itself.

use std::sync::Arc;

use sindex_data::Dataset;
use sindex_lab::{LabError, Registry, Run, Settings};
use sindex_links::Link;

use crate::commands::error::CommandError;

/// The run of these settings, on `data` if that takes the place of a drawn problem or a data file.
pub(crate) fn resolve(settings: &Settings, data: Option<Dataset>) -> Result<Run, LabError> {
    match data {
        Some(data) => settings.resolve_on(data),
        None => settings.resolve(),
    }
}

/// The link of a command that has only one, whose message therefore need not name a setting.
pub(crate) fn find_link(registry: &Registry, spelling: &str) -> Result<Arc<dyn Link>, CommandError> {
    registry.find_link(spelling).map_err(|error| match error {
        LabError::Setting { key: "link", problem } => CommandError::Link { problem },
        other => other.into(),
    })
}
