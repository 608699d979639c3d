//! What real and complex fits both decide, so that they decide it alike. Nothing here knows of X.

pub mod agreement;
pub mod bessel;
pub mod chance;
pub mod exactness;
pub mod noise;
pub mod outliers;
pub mod pass;
