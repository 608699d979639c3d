//! End-to-end tests of the program.

mod common;
mod figures;
mod run;
mod sweep;
mod theory;
