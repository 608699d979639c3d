//! End-to-end tests of the program.

mod common;
mod durability;
mod figures;
mod manual;
mod own;
mod plot;
mod run;
mod surface;
mod sweep;
mod theory;
mod variations;
