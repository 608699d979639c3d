//! The steps of many fits under one stored X.
//!
//! Each start leaves a fold of rows out, so it is also the test on rows that it has not seen. The best start is then
//! refined on all rows, and passes if another fold's start has found it too. Lists that fail get more starts, in rounds.

mod block;
pub(crate) mod dark;
mod list;
pub(crate) mod rounds;
mod usual_noise;
