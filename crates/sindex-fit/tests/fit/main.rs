//! Real fits through the public interface.

mod calibration;
mod common;
mod laws;
mod learned_link;
mod recovery;
mod tables;
mod uniqueness;
mod verdicts;
