//! Links by name.

use std::sync::Arc;

use crate::{Hard, Link, Quadratic, Smooth};

/// Why a link could not be made.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum LinkError {
    #[error("unknown link `{0}`; use quadratic, hard:M or smooth:M")]
    Unknown(String),
    #[error("the truncation level M must be a positive number, not `{0}`; write it as in hard:8")]
    Level(String),
}

/// The link spelled `quadratic`, `hard:M` or `smooth:M`, in any letter case.
pub fn parse(text: &str) -> Result<Arc<dyn Link>, LinkError> {
    let lowercase = text.trim().to_lowercase();
    let (family, argument) = lowercase.split_once(':').unwrap_or((&lowercase, ""));
    let level = || argument.trim().parse::<f64>().map_err(|_| LinkError::Level(argument.into()));
    Ok(match (family.trim(), argument) {
        ("quadratic", "") => Arc::new(Quadratic),
        ("hard", _) => Arc::new(Hard::new(level()?)?),
        ("smooth", _) => Arc::new(Smooth::new(level()?)?),
        _ => return Err(LinkError::Unknown(text.into())),
    })
}
