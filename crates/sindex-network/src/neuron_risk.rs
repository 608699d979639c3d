//! The population risk of one neuron on one index, which is an integral over a plane.
//!
//! The rule is a square grid. That is exact to many digits for a smooth link, and it is turned by an angle of irrational
//! slope, so that a kink crosses its rows at evenly spread places and their errors cancel.

use std::sync::LazyLock;

use sindex_links::Link;

use crate::dense::dot;

/// The golden ratio's inverse, which fractions approach more slowly than any other number.
const SLOPE: f64 = 0.618_033_988_749_894_9;

/// About 2500 nodes, which reach far enough for a polynomial of degree 12.
static FINE: LazyLock<Grid> = LazyLock::new(|| Grid::new(0.3, 8.5));
/// About 500.
static COARSE: LazyLock<Grid> = LazyLock::new(|| Grid::new(0.5, 6.3));

/// Nodes for two independent standard normals, with weights that sum to 1.
#[derive(Debug, Default)]
struct Grid {
    first: Vec<f64>,
    second: Vec<f64>,
    weights: Vec<f64>,
}

impl Grid {
    fn new(spacing: f64, radius: f64) -> Self {
        let (sin, cos) = SLOPE.atan().sin_cos();
        let last = (radius / spacing) as i32;
        let line = || (-last..=last).map(move |place| spacing * f64::from(place));

        let mut grid = Self::default();
        for (a, b) in line().flat_map(|a| line().map(move |b| (a, b))) {
            if a.hypot(b) <= radius {
                grid.first.push(cos * a - sin * b);
                grid.second.push(sin * a + cos * b);
                grid.weights.push((-0.5 * (a * a + b * b)).exp());
            }
        }
        let total: f64 = grid.weights.iter().sum();
        grid.weights.iter_mut().for_each(|weight| *weight /= total);
        grid
    }
}

/// ½·E(σ(⟨x, θ⟩) − g(⟨x, θ*⟩))² for a Gaussian x, without label noise.
///
/// The square itself is averaged, so its error is a share of the risk however small that is.
#[derive(Debug, Clone)]
pub struct NeuronRisk<'a> {
    student: &'a dyn Link,
    grid: &'static Grid,
    labels: Vec<f64>,
}

impl<'a> NeuronRisk<'a> {
    /// For the end of a trial. The teacher's index has the standard `deviation`, which is 1 for an isotropic x.
    pub fn fine(teacher: &dyn Link, student: &'a dyn Link, deviation: f64) -> Self {
        Self::new(teacher, student, deviation, &FINE)
    }

    /// The same at a fifth of the cost, for the many states of a path.
    pub fn coarse(teacher: &dyn Link, student: &'a dyn Link, deviation: f64) -> Self {
        Self::new(teacher, student, deviation, &COARSE)
    }

    fn new(teacher: &dyn Link, student: &'a dyn Link, deviation: f64, grid: &'static Grid) -> Self {
        let indices: Vec<f64> = grid.first.iter().map(|normal| deviation * normal).collect();
        let labels = values(teacher, &indices);
        Self { student, grid, labels }
    }

    /// The risk of the field ⟨x, θ⟩ = `along`·u + `across`·v, where u is the teacher's index over its deviation, and v
    /// is an independent standard normal.
    pub fn at(&self, along: f64, across: f64) -> f64 {
        let normals = self.grid.first.iter().zip(&self.grid.second);
        let fields: Vec<f64> = normals.map(|(u, v)| along * u + across * v).collect();

        let mut squares = values(self.student, &fields);
        for (prediction, label) in squares.iter_mut().zip(&self.labels) {
            *prediction = (*prediction - label).powi(2);
        }
        0.5 * dot(&self.grid.weights, &squares)
    }
}

fn values(link: &dyn Link, z: &[f64]) -> Vec<f64> {
    let mut values = vec![0.0; z.len()];
    link.block(z, &mut values, &mut vec![0.0; z.len()]);
    values
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use super::*;

    #[test]
    fn the_risk_is_that_of_the_closed_forms() {
        // E σ(r·u)·σ(z) for standard normals at an angle, with the errors allowed to the two rules.
        type Kernel = fn(f64, f64) -> f64;
        let cases: [(&str, Kernel, [f64; 2]); 2] = [
            (
                "quadratic",
                |r, angle| r * r * (1.0 + 2.0 * angle.cos().powi(2)),
                [1e-9, 1e-5],
            ),
            (
                "relu",
                |r, angle| r * (angle.sin() + (PI - angle) * angle.cos()) / (2.0 * PI),
                [3e-3, 5e-3],
            ),
        ];
        for (name, kernel, tolerances) in cases {
            let link = &*sindex_links::parse(name).unwrap();
            let rules = [NeuronRisk::fine(link, link, 1.0), NeuronRisk::coarse(link, link, 1.0)];
            for (r, angle) in [(0.0, 0.0), (1.0, 0.01), (0.5, 1.0), (2.0, 1.5), (1.0, PI - 0.4)] {
                let exact = 0.5 * (kernel(r * r, 0.0) + kernel(1.0, 0.0)) - kernel(r, angle);
                for (rule, tolerance) in rules.iter().zip(tolerances) {
                    let found = rule.at(r * angle.cos(), r * angle.sin());
                    assert!((found / exact - 1.0).abs() < tolerance, "{name}: {found}, not {exact}");
                }
            }
        }
    }
}
