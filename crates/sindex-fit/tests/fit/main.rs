//! Real fits through the public interface.

mod calibration;
mod common;
mod laws;
mod learned_link;
mod limits;
mod recovery;
mod ridge;
mod sparse;
mod tables;
mod uniqueness;
mod verdicts;
