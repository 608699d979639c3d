//! Defaults that follow from the problem: the readout, the length of the start, and the size of a step.
//!
//! They come from the settings alone, so all trials of a run share them and a sweep can record them.

mod curvature;
mod normal;
mod readout;
mod start;
mod step;
mod task;

pub(super) use normal::Normal;
pub(super) use step::{Pacing, Steps, two_digits};
pub(super) use task::{Known, Task};
