//! What figures draw from: the work that is run for them, kept so that no two figures pay for it twice.

pub(crate) mod attempts;
pub(crate) mod context;
pub(crate) mod experiments;
pub(crate) mod kept;
pub(crate) mod spectra;
