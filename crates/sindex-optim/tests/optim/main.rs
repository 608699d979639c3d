//! The engines against closed forms, dense solvers and each other.

mod case;
mod engines;
mod in_law;
mod rules;
mod work;
