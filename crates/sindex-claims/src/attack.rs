//! The optimiser that attacks “for all θ”.
//!
//! The objectives jump wherever a row crosses a kink, so it uses no derivatives: it is a (1+1) evolution strategy.

use sindex_lab::LabError;
use sindex_model::Stream;
use sindex_model::vector::{norm, normalize};

use crate::setup::{Sample, Setup, scaled, shifted};

/// The best of `starts`, then `budget` proposals from it. Returns the largest value and its point.
fn climb(
    starts: Vec<Vec<f64>>,
    budget: usize,
    mut propose: impl FnMut(&[f64], f64) -> Vec<f64>,
    objective: impl Fn(&[f64]) -> Result<f64, LabError>,
) -> Result<(f64, Vec<f64>), LabError> {
    let mut best = (f64::NEG_INFINITY, starts.first().cloned().unwrap_or_default());
    let consider = |point: Vec<f64>, best: &mut (f64, Vec<f64>)| -> Result<bool, LabError> {
        let value = objective(&point)?;
        let is_better = value > best.0;
        if value >= best.0 {
            *best = (value, point);
        }
        Ok(is_better)
    };
    starts
        .into_iter()
        .try_for_each(|start| consider(start, &mut best).map(drop))?;
    let mut reach: f64 = 0.5;
    for _ in 0..budget {
        reach *= if consider(propose(&best.1, reach), &mut best)? {
            1.4
        } else {
            0.92
        };
        // Starting afresh lets it leave a local maximum.
        reach = if reach < 1e-3 { 0.5 } else { reach.min(1.0) };
    }
    Ok(best)
}

/// The point of the annulus with these radii that is nearest to `theta`.
pub(crate) fn in_annulus(theta: &[f64], [inner, outer]: [f64; 2]) -> Vec<f64> {
    scaled(norm(theta).clamp(inner, outer) / norm(theta), theta)
}

impl Sample<'_> {
    /// Maximises over the image of `confine`. Worst cases lean on single rows, so half the moves follow one.
    pub(crate) fn attack(
        &self,
        budget: usize,
        confine: impl Fn(&[f64]) -> Vec<f64>,
        objective: impl Fn(&[f64]) -> Result<f64, LabError>,
    ) -> Result<(f64, Vec<f64>), LabError> {
        let mut stream = self.stream.clone();
        let unit_row = |index: usize| {
            let mut row = self.row(index);
            normalize(&mut row);
            row
        };
        let directions = [self.teacher.clone(), self.start.clone()]
            .into_iter()
            .chain((0..4).map(|_| unit_row(stream.index(self.x.n()))));
        let starts = directions
            .flat_map(|direction| [0.01, 0.4, 1.0, 2.5].map(|radius| confine(&scaled(radius, &direction))))
            .collect();
        let propose = |theta: &[f64], reach: f64| {
            let direction = match stream.index(10) {
                0 => scaled(norm(theta).recip(), theta),
                1..=5 => unit_row(stream.index(self.x.n())),
                _ => stream.direction(theta.len()),
            };
            confine(&shifted(theta, reach * norm(theta) * stream.normal(), &direction))
        };
        climb(starts, budget, propose, objective)
    }

    /// Maximises over unit vectors.
    pub(crate) fn attack_sphere(
        &self,
        objective: impl Fn(&[f64]) -> Result<f64, LabError>,
    ) -> Result<(f64, Vec<f64>), LabError> {
        self.attack(self.setup.budget(), |theta| in_annulus(theta, [1.0, 1.0]), objective)
    }
}

impl Setup<'_> {
    /// Maximises over a box.
    pub(crate) fn attack_box<const N: usize>(
        &self,
        sides: [[f64; 2]; N],
        objective: impl Fn([f64; N]) -> Result<f64, LabError>,
    ) -> Result<f64, LabError> {
        let mut stream: Stream = self.stream();
        let starts = (0..self.budget() / 4)
            .map(|_| (0..N).map(|_| stream.uniform()).collect())
            .collect();
        let propose = |point: &[f64], reach: f64| {
            point
                .iter()
                .map(|x| (x + 0.5 * reach * stream.normal()).clamp(0.0, 1.0))
                .collect()
        };
        let placed = |point: &[f64]| {
            self.control.check()?;
            objective(std::array::from_fn(|axis| {
                sides[axis][0] + point[axis] * (sides[axis][1] - sides[axis][0])
            }))
        };
        Ok(climb(starts, self.budget() / 2, propose, placed)?.0)
    }
}
