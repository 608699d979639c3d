//! The rows that a fit is made from: as they were [`given`], and [`pooled`] so that each distinct row stands once.
//!
//! A fit sees only pooled rows. So counts give what the rows written out give, and weights of 1 what none give.

pub(crate) mod given;
pub(crate) mod pooled;
pub(crate) mod pooling;
mod repeats;
