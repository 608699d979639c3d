//! The search for the worst case of a statement “for all θ”.
//!
//! The objectives jump wherever a row crosses a kink, so it uses no derivatives: it is a (1+1) evolution strategy.

use std::ops::RangeInclusive;

use sindex_lab::LabError;
use sindex_model::Stream;
use sindex_model::vector::{norm, normalize};

use super::algebra::{Annulus, scaled, shifted};
use super::sample::Sample;
use super::setup::Setup;
use crate::evidence::measured::Measured;

/// What an objective returns at a point that the statement is not about.
pub(crate) const OUT_OF_SCOPE: f64 = f64::NEG_INFINITY;

/// The size of a move is relative to the point's norm, or to the box.
const FIRST_MOVE_SIZE: f64 = 0.5;
const LARGEST_MOVE_SIZE: f64 = 1.0;
/// Below this the size starts afresh, which lets the search leave a local maximum.
const SMALLEST_MOVE_SIZE: f64 = 1e-3;
/// These two balance when one move in five succeeds, as Rechenberg's rule has it.
const GROWTH_ON_SUCCESS: f64 = 1.4;
const SHRINKAGE_ON_FAILURE: f64 = 0.92;

/// A search over θ starts along θ*, the sample's start and this many of its rows.
const START_ROWS: usize = 4;
/// It tries each near the origin, inside the unit sphere, on it, and where many rows are truncated.
const START_RADII: [f64; 4] = [0.01, 0.4, 1.0, 2.5];

/// The largest value that a search met, and where.
pub(crate) struct Maximum {
    /// Nothing if the objective was NaN or out of scope everywhere.
    pub(crate) value: Measured,
    pub(crate) point: Vec<f64>,
}

/// Maximises over unit vectors.
pub(crate) fn maximise_on_sphere(
    sample: &Sample,
    objective: impl Fn(&[f64]) -> Result<f64, LabError>,
) -> Result<Maximum, LabError> {
    maximise_in_annulus(sample, Annulus::UNIT_SPHERE, sample.setup.budget(), objective)
}

pub(crate) fn maximise_in_annulus(
    sample: &Sample,
    annulus: Annulus,
    budget: usize,
    objective: impl Fn(&[f64]) -> Result<f64, LabError>,
) -> Result<Maximum, LabError> {
    maximise_confined(sample, |theta| annulus.nearest(theta), budget, objective)
}

/// Maximises over the image of `confine`, in `budget` moves.
pub(crate) fn maximise_confined(
    sample: &Sample,
    confine: impl Fn(&[f64]) -> Vec<f64>,
    budget: usize,
    objective: impl Fn(&[f64]) -> Result<f64, LabError>,
) -> Result<Maximum, LabError> {
    let mut stream = sample.stream.clone();

    let mut directions = vec![sample.teacher.clone(), sample.start.clone()];
    directions.extend((0..START_ROWS).map(|_| random_unit_row(sample, &mut stream)));
    let at_each_radius = |direction: &Vec<f64>| START_RADII.map(|radius| confine(&scaled(radius, direction)));
    let starts = directions.iter().flat_map(at_each_radius).collect();

    let propose = |theta: &[f64], size: f64| {
        let direction = random_move(sample, theta, &mut stream);
        let length = size * norm(theta) * stream.normal();
        confine(&shifted(theta, length, &direction))
    };
    climb(starts, budget, propose, objective)
}

/// Of ten moves one changes the norm, and five follow a row, since worst cases lean on single rows.
fn random_move(sample: &Sample, theta: &[f64], stream: &mut Stream) -> Vec<f64> {
    match stream.index(10) {
        0 => scaled(norm(theta).recip(), theta),
        1..=5 => random_unit_row(sample, stream),
        _ => stream.direction(theta.len()),
    }
}

fn random_unit_row(sample: &Sample, stream: &mut Stream) -> Vec<f64> {
    let mut row = sample.row(stream.index(sample.x.n()));
    normalize(&mut row);
    row
}

/// Maximises a function of a few numbers, each within its side of a box.
pub(crate) fn maximise_in_box<const N: usize>(
    setup: &Setup,
    sides: [RangeInclusive<f64>; N],
    objective: impl Fn([f64; N]) -> Result<f64, LabError>,
) -> Result<Measured, LabError> {
    // The search runs in the unit cube. That has few dimensions, so random starts cover it and fewer moves do.
    let start_count = setup.budget() / 4;
    let move_count = setup.budget() / 2;
    let mut stream = setup.stream();

    let random_point = |_| (0..N).map(|_| stream.uniform()).collect();
    let starts = (0..start_count).map(random_point).collect();

    // The size is relative to half a side.
    let propose = |point: &[f64], size: f64| {
        let moved = |share: &f64| (share + 0.5 * size * stream.normal()).clamp(0.0, 1.0);
        point.iter().map(moved).collect()
    };
    let in_cube = |point: &[f64]| {
        setup.control.check()?;
        objective(std::array::from_fn(|axis| {
            let side = &sides[axis];
            side.start() + point[axis] * (side.end() - side.start())
        }))
    };
    Ok(climb(starts, move_count, propose, in_cube)?.value)
}

/// Takes the best of `starts`, then tries `budget` moves from the best so far.
fn climb(
    starts: Vec<Vec<f64>>,
    budget: usize,
    mut propose: impl FnMut(&[f64], f64) -> Vec<f64>,
    objective: impl Fn(&[f64]) -> Result<f64, LabError>,
) -> Result<Maximum, LabError> {
    let mut best = Best {
        value: OUT_OF_SCOPE,
        point: starts.first().cloned().unwrap_or_default(),
    };
    for start in starts {
        best.consider(objective(&start)?, start);
    }

    let mut size = FIRST_MOVE_SIZE;
    for _ in 0..budget {
        let point = propose(&best.point, size);
        let value = objective(&point)?;

        size *= if value > best.value {
            GROWTH_ON_SUCCESS
        } else {
            SHRINKAGE_ON_FAILURE
        };
        size = size.min(LARGEST_MOVE_SIZE);
        if size < SMALLEST_MOVE_SIZE {
            size = FIRST_MOVE_SIZE;
        }
        best.consider(value, point);
    }
    Ok(best.into_maximum())
}

struct Best {
    value: f64,
    point: Vec<f64>,
}

impl Best {
    /// A tie moves the point too, so that the search can cross a plateau.
    fn consider(&mut self, value: f64, point: Vec<f64>) {
        if value >= self.value {
            *self = Self { value, point };
        }
    }

    fn into_maximum(self) -> Maximum {
        let value = match self.value {
            OUT_OF_SCOPE => Measured::NOTHING,
            value => value.into(),
        };
        let point = self.point;
        Maximum { value, point }
    }
}
