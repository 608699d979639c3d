//! The statements of “Full-Batch Gradient Descent Outperforms One-Pass SGD”, each measured.
//!
//! A verdict is about a statement's conclusion at the sizes run. Whether its hypotheses hold there is stated apart,
//! and a report's [`Meaning`] joins the two. A claim that measured nothing is inconclusive.
//!
//! ```
//! use sindex_claims::{Checker, Verdict};
//! use sindex_lab::Control;
//!
//! let reports = Checker::new().with_quick(true).check(&["eq-b.2", "lem-d.27"], &Control::new())?;
//! let verdicts: Vec<Verdict> = reports.iter().map(|report| report.verdict).collect();
//! assert_eq!(verdicts, [Verdict::Holds, Verdict::Holds]);
//! # Ok::<(), sindex_lab::LabError>(())
//! ```
//!
//! # The source
//!
//! | Part | Its job |
//! |---|---|
//! | `evidence/` | measurements and findings |
//! | `probe/` | samples and searches |
//! | `claims/` | the measurement of each statement |
//! | `catalogue/` | their list |

mod catalogue;
mod checker;
mod claims;
mod evidence;
mod probe;
mod report;
mod tally;

pub use catalogue::claim::{Claim, Kind};
pub use catalogue::list::CLAIMS;
pub use checker::Checker;
pub use evidence::verdict::{Hypotheses, Meaning, Verdict};
pub use report::Report;
pub use tally::tally;
