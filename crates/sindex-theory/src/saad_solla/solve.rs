//! Following the equations in time, by an adaptive Dormand–Prince solver.

use std::fmt;
use std::ops::ControlFlow;

use differential_equations::error::Error;
use differential_equations::interpolate::Interpolation;
use differential_equations::methods::{DormandPrince, ExplicitRungeKutta, Ordinary};
use differential_equations::ode::{ODE, OrdinaryNumericalMethod};
use sindex_network::{Dense, NetworkError, Overlaps};

use super::drift::Drift;
use super::joint::Joint;
use super::problem::SaadSolla;
use super::rules::{self, Grain};
use super::symmetry::Symmetry;
use crate::error::{TheoryError, require};

/// The relative and the absolute error of a step, the second while S is not small.
const SMOOTH_TOLERANCES: (f64, f64) = (1e-7, 1e-11);
/// The coarse solution only says how far the fine one is known.
const CHECKING_TOLERANCES: (f64, f64) = (1e-5, 1e-10);
/// Each Sobol point that crosses a kink is a small jump in the drift.
const ROUGH_TOLERANCES: (f64, f64) = (1e-4, 1e-7);
const SMALL_S: f64 = 0.01;
/// The least absolute error, as a share of Q.
const ROUNDING: f64 = 1e-14;
/// The solver's attempts that [`SaadSolla::solve`] allows.
const MOST_ATTEMPTS: u64 = 100_000;
/// A state with a larger norm has blown up.
const BLOW_UP: f64 = 1e15;
/// Any two solutions part on their way there, and above this size that is taken for the cause.
const BLOWING_UP: f64 = 10.0;
/// The path is known while the two sets of rules agree on M, S and a to this share of their size, or of 1.
const MOST_DISAGREEMENT: f64 = 0.1;
/// A student has learned its teacher for good if its risk is below this share of the labels' mean square, at two looks
/// that are so many steps apart. The solver's steps cannot grow there, so it would never reach a late time.
const LEARNED_RISK: f64 = 1e-13;
const STEPS_BETWEEN_LOOKS: u64 = 32;

/// A network at one time.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct NetworkMoment {
    /// Steps over d.
    pub time: f64,
    /// M, Q and a.
    pub overlaps: Overlaps,
    /// ½·E(f − g)², without the noise.
    pub risk: f64,
}

/// A network at the times that were asked for, as far as it is known.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct NetworkPath {
    /// One for each of the first times.
    pub moments: Vec<NetworkMoment>,
    /// Why the later ones are missing, if any are.
    pub end: Option<NetworkEnd>,
}

/// Why a network's path ends early.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum NetworkEnd {
    /// The network blows up, or changes too fast for the solver.
    BlowUp,
    /// It was stopped, or has taken 100,000 steps of the solver.
    Cost,
    /// It depends on how the averages are taken, as the end of a long plateau may.
    Unresolved,
}

/// The cause.
impl fmt::Display for NetworkEnd {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(match self {
            Self::BlowUp => "the network blows up; lower eta",
            Self::Cost => "its solver would take too long",
            Self::Unresolved => {
                "two rules for its averages disagree from there on, so it is not known; a start with a larger overlap \
                 may be"
            }
        })
    }
}

/// The drift of the solver's state, which is the entries of M, S and a in a row.
struct System<'a> {
    drift: Drift<'a>,
    symmetry: &'a Symmetry,
    width: usize,
    indices: usize,
}

impl System<'_> {
    fn unpack(&self, state: &[f64]) -> Overlaps {
        let (m, rest) = state.split_at(self.width * self.indices);
        let (s, readout) = rest.split_at(self.width * self.width);
        Overlaps::from_parts(
            Dense::from_slice(self.width, self.indices, m),
            Dense::from_slice(self.width, self.width, s),
            readout.to_vec(),
        )
    }
}

fn pack(overlaps: &Overlaps) -> Vec<f64> {
    let (m, s) = overlaps.parts();
    [m.entries(), s.entries(), overlaps.readout()].concat()
}

impl ODE<f64, Vec<f64>> for System<'_> {
    fn diff(&self, _: f64, state: &Vec<f64>, velocity: &mut Vec<f64>) {
        *velocity = pack(&self.drift.at(&self.unpack(state)));
        self.symmetry.impose(velocity);
    }
}

/// The solution under one set of rules, as far as it has come.
struct Solution<'a> {
    system: System<'a>,
    solver: ExplicitRungeKutta<Ordinary, DormandPrince, f64, Vec<f64>, 5, 7, 7>,
    absolute_tolerance: f64,
    attempts: u64,
    /// The looks in a row at which it had no risk.
    looks_without_risk: u32,
}

impl<'a> Solution<'a> {
    fn new(problem: SaadSolla<'a>, start: &Overlaps, symmetry: &'a Symmetry, grain: Grain) -> Self {
        let (relative, absolute_tolerance) = match (problem.is_smooth(), grain) {
            (true, Grain::Fine) => SMOOTH_TOLERANCES,
            (true, Grain::Coarse) => CHECKING_TOLERANCES,
            (false, _) => ROUGH_TOLERANCES,
        };
        Self {
            system: System {
                drift: Drift::new(problem, start.width(), grain),
                symmetry,
                width: start.width(),
                indices: start.indices(),
            },
            solver: ExplicitRungeKutta::dopri5().rtol(relative).max_steps(usize::MAX),
            absolute_tolerance,
            attempts: 0,
            looks_without_risk: 0,
        }
    }

    fn begin(&mut self, start: &Overlaps, end: f64) -> Result<(), NetworkEnd> {
        self.scale_tolerance(start);
        let begun = self.solver.init(&self.system, 0.0, end, &pack(start));
        begun.map(drop).or(Err(NetworkEnd::BlowUp))
    }

    /// A small start grows, and a good student converges, in units of its own.
    fn scale_tolerance(&mut self, state: &Overlaps) {
        let (_, s) = state.parts();
        let outside = (0..state.width()).fold(0.0, |largest, j| s[(j, j)].max(largest));
        let rounding = ROUNDING * state.norm().powi(2).min(1.0) + f64::MIN_POSITIVE;
        self.solver.atol = (self.absolute_tolerance * (outside / SMALL_S).min(1.0) + rounding).into();
    }

    fn step(&mut self, watch: &mut impl FnMut(u64) -> ControlFlow<()>) -> Result<(), NetworkEnd> {
        self.attempts += 1;
        // The solver's stiffness alarm also rings on a plateau.
        let has_stepped = matches!(self.solver.step(&self.system), Ok(_) | Err(Error::Stiffness { .. }));
        if !has_stepped || !self.solver.y().iter().all(|entry| entry.abs() < BLOW_UP) {
            return Err(NetworkEnd::BlowUp);
        }
        if self.attempts > MOST_ATTEMPTS || watch(self.attempts).is_break() {
            return Err(NetworkEnd::Cost);
        }
        let state = self.system.unpack(self.solver.y());
        self.scale_tolerance(&state);
        if self.attempts.is_multiple_of(STEPS_BETWEEN_LOOKS) {
            let has_risk = self.system.drift.risk_share(&state) > LEARNED_RISK;
            self.looks_without_risk = if has_risk { 0 } else { self.looks_without_risk + 1 };
        }
        Ok(())
    }

    /// The state at a time that is not before its last step.
    fn at(&mut self, time: f64, watch: &mut impl FnMut(u64) -> ControlFlow<()>) -> Result<Vec<f64>, NetworkEnd> {
        while self.solver.t() < time {
            self.step(watch)?;
        }
        self.solver.interpolate(time).or(Err(NetworkEnd::BlowUp))
    }

    /// The same, if `check` has agreed with it at every step on the way. They might meet again after a plateau that
    /// both left too soon.
    fn checked_at(
        &mut self,
        time: f64,
        check: &mut Self,
        watch: &mut impl FnMut(u64) -> ControlFlow<()>,
    ) -> Result<Vec<f64>, NetworkEnd> {
        loop {
            let reached = self.solver.t().min(time);
            if reached > 0.0 {
                let (state, other) = (self.at(reached, watch)?, check.at(reached, watch)?);
                let size = state.iter().fold(1.0, |size, entry| entry.abs().max(size));
                let mut gaps = state.iter().zip(other).map(|(entry, other)| (entry - other).abs());
                if gaps.any(|gap| gap > MOST_DISAGREEMENT * size) {
                    let is_large = size > BLOWING_UP;
                    return Err(if is_large {
                        NetworkEnd::BlowUp
                    } else {
                        NetworkEnd::Unresolved
                    });
                }
                if reached == time {
                    return Ok(state);
                }
            }
            if self.looks_without_risk >= 2 {
                return Ok(self.solver.y().clone());
            }
            self.step(watch)?;
        }
    }
}

impl SaadSolla<'_> {
    /// The network at each of `times`, which increase from 0 on. The list may end early, for any [`NetworkEnd`].
    ///
    /// `watch` sees the number of each step of the solver, and a `Break` ends the list there.
    pub fn follow(
        &self,
        start: &Overlaps,
        times: &[f64],
        mut watch: impl FnMut(u64) -> ControlFlow<()>,
    ) -> Result<NetworkPath, TheoryError> {
        self.check()?;
        let last = check_times(times)?;
        if start.indices() != self.teacher.indices() {
            let shape = NetworkError::Shape("M needs a column for each of the teacher's indices");
            return Err(TheoryError::Network(shape));
        }

        let rule = rules::for_risk(start.indices() + start.width(), self.is_smooth());
        let noiseless = Joint::new(self, start.width(), rule);
        let moment = |time, overlaps| NetworkMoment {
            time,
            risk: noiseless.risk(self, &overlaps),
            overlaps,
        };
        let (at_start, later) = times.split_at(times.partition_point(|&time| time == 0.0));
        let mut moments = Vec::from_iter(at_start.iter().map(|&time| moment(time, start.clone())));

        let symmetry = Symmetry::of(start, &pack(start), self.teacher);
        let solution = |grain| Solution::new(*self, start, &symmetry, grain);
        let (mut fine, mut coarse) = (solution(Grain::Fine), solution(Grain::Coarse));
        let mut advance = || {
            fine.begin(start, last)?;
            coarse.begin(&coarse.system.drift.resolved(start), last)?;
            later.iter().try_for_each(|&time| {
                let state = fine.checked_at(time, &mut coarse, &mut watch)?;
                moments.push(moment(time, fine.system.unpack(&state)));
                Ok(())
            })
        };
        let end = if later.is_empty() { None } else { advance().err() };
        Ok(NetworkPath { moments, end })
    }
}

/// The last of them.
fn check_times(times: &[f64]) -> Result<f64, TheoryError> {
    let mut last = 0.0;
    for &time in times {
        require(
            time >= last && time.is_finite(),
            "time",
            "finite, and rising from 0",
            time,
        )?;
        last = time;
    }
    Ok(last)
}
