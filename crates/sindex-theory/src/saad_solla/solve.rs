//! Following the equations in time, by an adaptive Dormand–Prince solver.

use std::ops::ControlFlow;

use differential_equations::error::Error;
use differential_equations::interpolate::Interpolation;
use differential_equations::methods::ExplicitRungeKutta;
use differential_equations::ode::{ODE, OrdinaryNumericalMethod};
use sindex_network::{Dense, NetworkError, Overlaps};

use super::drift::Drift;
use super::problem::SaadSolla;
use crate::error::{TheoryError, require};

/// The relative and the absolute error of a step, under a product rule.
const SMOOTH_TOLERANCES: (f64, f64) = (1e-7, 1e-11);
/// Sobol points are less exact, and each that crosses a kink is a small jump in the drift.
const ROUGH_TOLERANCES: (f64, f64) = (1e-4, 1e-7);
/// The solver's attempts that [`SaadSolla::solve`] allows.
const MOST_ATTEMPTS: u64 = 100_000;
/// A state with a larger norm has blown up.
const BLOW_UP: f64 = 1e15;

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

/// The drift of the solver's state, which is the entries of M, S and a in a row.
struct System<'a> {
    drift: Drift<'a>,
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

    fn moment(&self, time: f64, state: &[f64]) -> NetworkMoment {
        let overlaps = self.unpack(state);
        NetworkMoment {
            time,
            risk: self.drift.risk(&overlaps),
            overlaps,
        }
    }
}

fn pack(overlaps: &Overlaps) -> Vec<f64> {
    let (m, s) = overlaps.parts();
    [m.entries(), s.entries(), overlaps.readout()].concat()
}

impl ODE<f64, Vec<f64>> for System<'_> {
    fn diff(&self, _: f64, state: &Vec<f64>, velocity: &mut Vec<f64>) {
        *velocity = pack(&self.drift.at(&self.unpack(state)));
    }
}

impl SaadSolla<'_> {
    /// The network at each of `times`, which increase from 0 on. The list ends early if the network blows up, or
    /// after 100,000 steps of the solver.
    pub fn solve(&self, start: &Overlaps, times: &[f64]) -> Result<Vec<NetworkMoment>, TheoryError> {
        self.solve_watched(start, times, |_| ControlFlow::Continue(()))
    }

    /// The same, showing `watch` the number of each step of the solver. A `Break` ends the list there.
    pub fn solve_watched(
        &self,
        start: &Overlaps,
        times: &[f64],
        mut watch: impl FnMut(u64) -> ControlFlow<()>,
    ) -> Result<Vec<NetworkMoment>, TheoryError> {
        self.check()?;
        let end = check_times(times)?;
        if start.indices() != self.teacher.indices() {
            let shape = NetworkError::Shape("M needs a column for each of the teacher's indices");
            return Err(TheoryError::Network(shape));
        }

        let system = System {
            drift: Drift::new(*self, start.width()),
            width: start.width(),
            indices: start.indices(),
        };
        let (relative, absolute) = if system.drift.is_smooth {
            SMOOTH_TOLERANCES
        } else {
            ROUGH_TOLERANCES
        };
        let mut solver = ExplicitRungeKutta::dopri5()
            .rtol(relative)
            .atol(absolute)
            .max_steps(usize::MAX);

        let first = pack(start);
        let (at_start, later) = times.split_at(times.partition_point(|&time| time == 0.0));
        let mut moments: Vec<NetworkMoment> = at_start.iter().map(|&time| system.moment(time, &first)).collect();
        if later.is_empty() || solver.init(&system, 0.0, end, &first).is_err() {
            return Ok(moments);
        }

        let mut attempts = 0;
        for &time in later {
            while solver.t() < time {
                attempts += 1;
                // The solver's stiffness alarm also rings on a plateau.
                let has_stepped = matches!(solver.step(&system), Ok(_) | Err(Error::Stiffness { .. }));
                let is_bounded = solver.y().iter().all(|entry| entry.abs() < BLOW_UP);
                if !has_stepped || !is_bounded || attempts > MOST_ATTEMPTS || watch(attempts).is_break() {
                    return Ok(moments);
                }
            }
            let Ok(state) = solver.interpolate(time) else {
                break;
            };
            moments.push(system.moment(time, &state));
        }
        Ok(moments)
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
