//! The single-index model with an unknown link: a penalised spline inside profiled Gauss-Newton on the sphere.
//!
//! | File | Its job |
//! |---|---|
//! | `white` | X with uncorrelated columns, and the way back to θ |
//! | `working` | the labels as a problem of weighted least squares, for any family |
//! | `smoother` | the spline along one index, with its penalty chosen by REML |
//! | `index` | steps of the direction, with the spline profiled out |
//! | `starts`, `search` | the first directions, and the race between them |
//! | `evidence` | whether the link bends at all |
//! | `errors`, `band` | the uncertainty of θ, and of the link |
//!
//! The columns are whitened, and dependent directions dropped. Five starts then race for a few steps: least squares,
//! both ends of the principal Hessian directions, sliced average variance estimation, and the outer product of
//! gradients. A free direction can chase a few rows, so the link stays straight unless a curve clearly improves the
//! REML score. A curve whose gain rests on few rows must also win an inner cross-validation.

pub(crate) mod band;
pub(crate) mod errors;
pub(crate) mod evidence;
mod index;
pub(crate) mod search;
pub(crate) mod smoother;
mod starts;
pub(crate) mod white;
mod working;
