//! How the labels of a sample were drawn, as its `.npz` file records it.

use std::path::Path;

use sindex_io::{Array, IoError, write_npz_with_texts};

use super::variables::Variables;
use crate::error::DataError;

/// The variable that marks a file as a sample, so that nobody's own `link` is taken for one.
const FORMAT_NAME: &str = "sindex_format";
/// Format 1 held X, y and θ* alone, and no mark.
const SAMPLE_FORMAT: f64 = 2.0;
const LINK_NAME: &str = "link";
const NOISE_NAME: &str = "noise";

/// y = link(⟨x, θ*⟩) + noise · ε.
#[derive(Debug, Clone)]
pub struct Provenance {
    /// As the setting `link` spells it.
    pub link: String,
    /// A standard deviation.
    pub noise: f64,
}

impl Provenance {
    /// `None` for any file but a sample's.
    pub(super) fn read(variables: &Variables) -> Result<Option<Self>, DataError> {
        let Some(format) = variables.load_scalar(FORMAT_NAME)? else {
            return Ok(None);
        };
        if format > SAMPLE_FORMAT {
            let problem = format!("has format {format}, and this program reads {SAMPLE_FORMAT}; upgrade sindex");
            return Err(variables.source.error(problem));
        }

        let link = variables.named(LINK_NAME).map(|link| variables.archive.load_text(link));
        let link = link.transpose().map_err(DataError::Read)?.flatten();
        let noise = variables.load_scalar(NOISE_NAME)?.unwrap_or(0.0);
        Ok(link.map(|link| Self { link, noise }))
    }

    /// Says that the link is used, or that the one named `asked` is another.
    pub(super) fn note(&self, asked: Option<&str>) -> Option<String> {
        let mut drawn = format!("the labels were drawn with the link {}", self.link.escape_debug());
        if self.noise > 0.0 {
            drawn += &format!(" and noise {}", self.noise);
        }

        match asked {
            None => Some(format!("{drawn}, so that link is used; ⟦link⟧ picks another")),
            Some(asked) if asked != self.link => Some(format!("{drawn}, but {asked} is used, as asked")),
            Some(_) => None,
        }
    }
}

/// Writes the arrays of a sample, with how they were drawn if that is known.
pub fn write_sample(path: &Path, arrays: &[(&str, Array)], provenance: Option<&Provenance>) -> Result<(), IoError> {
    let scalar = |name: &'static str, value: f64| Some((name, Array::new(Vec::new(), vec![value]).ok()?));
    let noise = provenance.and_then(|provenance| scalar(NOISE_NAME, provenance.noise));
    let scalars: Vec<_> = scalar(FORMAT_NAME, SAMPLE_FORMAT).into_iter().chain(noise).collect();

    let named: Vec<_> = arrays
        .iter()
        .chain(&scalars)
        .map(|(name, array)| (*name, array))
        .collect();
    let link = provenance.map(|provenance| (LINK_NAME, provenance.link.as_str()));
    write_npz_with_texts(path, &named, link.as_slice())
}
