//! The statements of “Full-Batch Gradient Descent Outperforms One-Pass SGD”, each measured.
//!
//! A verdict is about a statement's conclusion at the sizes run. Whether its hypotheses hold there is stated apart.
//!
//! ```
//! use sindex_claims::{Checker, Verdict};
//! use sindex_lab::Control;
//!
//! let reports = Checker::new().with_quick(true).check(&["eq-b.2", "lem-d.27"], &Control::new())?;
//! assert!(reports.iter().all(|report| report.verdict == Verdict::Holds));
//! # Ok::<(), sindex_lab::LabError>(())
//! ```

mod attack;
mod catalogue;
mod checker;
mod claims;
mod finding;
mod setup;

pub use catalogue::{CLAIMS, Claim, Kind};
pub use checker::{Checker, Report};
pub use finding::{Hypotheses, Verdict};
