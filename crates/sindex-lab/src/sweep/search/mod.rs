//! `find`: a search along one setting, at each point of the other axes.
//!
//! Every value that a search may try is a cell, called a rung, so its trials are stored and resumed as any are. Which
//! of them are run follows from the outcomes so far, and is worked out again from the folder whenever it is needed.

mod range;
mod replay;
mod rungs;
mod threshold;

pub(super) use range::Find;
pub(super) use replay::{Climb, Replay};
pub(super) use rungs::{MakeCell, SearchPoint, Searches};
pub use threshold::Threshold;
