//! A fit's JSON as a model.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;
use sindex_data::{DataError, Layout};
use sindex_fit::{Limits, Predictor, Spline};
use sindex_lab::{FORMAT, Registry};

use crate::commands::common::lookup::find_link;
use crate::commands::error::CommandError;
use crate::commands::fit::JSON;

/// The keys that a prediction needs. The fits of release 0.1.0 have no `layout` and no `limits`.
#[derive(Deserialize)]
struct Stored {
    theta: Vec<f64>,
    columns: Vec<String>,
    link: String,
    spline: Option<Spline>,
    intercept: Option<f64>,
    offset: Option<f64>,
    layout: Option<Layout>,
    limits: Option<Limits>,
}

/// A real fit, ready to predict.
pub(super) struct Model {
    pub(super) predictor: Predictor,
    pub(super) layout: Layout,
    pub(super) limits: Option<Limits>,
}

/// The JSON of a fit, and what messages call it.
pub(super) struct Saved {
    pub(super) path: PathBuf,
    pub(super) json: Value,
}

impl Saved {
    /// From its file, or from the folder that holds it.
    pub(super) fn read(path: &Path) -> Result<Self, CommandError> {
        let path = if path.is_dir() { path.join(JSON) } else { path.into() };
        let mut saved = Self {
            path,
            json: Value::Null,
        };
        let bytes = std::fs::read(&saved.path).map_err(|cause| saved.error(cause))?;
        saved.json = serde_json::from_slice(&bytes).map_err(|cause| saved.is_no_fit(cause))?;
        Ok(saved)
    }

    pub(super) fn check_format(&self) -> Result<(), CommandError> {
        match self.json["format"].as_u64() {
            Some(format) if format > FORMAT.into() => Err(self.error(format!(
                "has format {format}, and this program reads {FORMAT}; upgrade sindex"
            ))),
            _ if self.json.get("theta").is_none() => Err(self.is_no_fit("it has no `theta`")),
            _ => Ok(()),
        }
    }

    /// Says so if the fit's own verdict was against it.
    pub(super) fn note(&self) -> Option<String> {
        (self.json["verdict"] == "failed")
            .then(|| "the verdict on this fit is `failed`, so do not rely on its predictions".into())
    }

    pub(super) fn model(&self, registry: &Registry) -> Result<Model, CommandError> {
        let stored = Stored::deserialize(&self.json).map_err(|cause| self.is_no_fit(cause))?;
        let layout = stored.layout.unwrap_or_else(|| Layout::of_names(&stored.columns));
        if layout.columns_of_x() != Some(stored.theta.len()) {
            return Err(self.is_no_fit("its columns are not those of its `theta`"));
        }

        let predictor = match stored.spline {
            Some(spline) => Predictor::of_spline(spline, stored.theta),
            None => Predictor::new(find_link(registry, &stored.link)?, stored.theta),
        };
        Ok(Model {
            predictor: predictor
                .with_intercept(stored.intercept.unwrap_or(0.0))
                .with_offset(stored.offset.unwrap_or(0.0)),
            layout,
            limits: stored.limits,
        })
    }

    pub(super) fn is_no_fit(&self, cause: impl std::fmt::Display) -> CommandError {
        self.error(format!(
            "this is not a fit ({cause}); give the {JSON} that a fit wrote, and then the new rows"
        ))
    }

    fn error(&self, problem: impl ToString) -> CommandError {
        let (path, problem) = (self.path.clone(), problem.to_string());
        DataError::File { path, problem }.into()
    }
}
