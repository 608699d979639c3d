//! Seeded problems with a known θ.

use sindex_fit::{Estimator, Fit};
use sindex_model::vector::{dot, norm, normalize, project_out};
use sindex_model::{Matrix, Stream, error_sq};

#[derive(Clone)]
pub struct Case {
    pub rows: Vec<Vec<f64>>,
    pub theta: Vec<f64>,
    pub stream: Stream,
}

impl Case {
    pub fn gaussian(n: usize, d: usize, seed: u64) -> Self {
        let mut stream = Stream::new("case", &[n as u64, d as u64, seed]);
        let rows = (0..n).map(|_| (0..d).map(|_| stream.normal()).collect()).collect();
        Self {
            rows,
            theta: stream.direction(d),
            stream,
        }
    }

    /// Replaces each entry by `entry(row, column, value)`.
    pub fn map(mut self, entry: impl Fn(usize, usize, f64) -> f64) -> Self {
        for (i, row) in self.rows.iter_mut().enumerate() {
            row.iter_mut()
                .enumerate()
                .for_each(|(j, value)| *value = entry(i, j, *value));
        }
        self
    }

    pub fn signs(self) -> Self {
        self.map(|_, _, value| value.signum())
    }

    pub fn masks(self) -> Self {
        self.map(|_, _, value| f64::from(value > 0.0))
    }

    /// Spreads the column scales over `ratio`, and keeps each column's share of the signal.
    pub fn column_scales(mut self, ratio: f64) -> Self {
        let last = (self.theta.len() - 1) as f64;
        let scale = |column: usize| ratio.powf(-(column as f64) / last);
        self.theta
            .iter_mut()
            .enumerate()
            .for_each(|(column, entry)| *entry /= scale(column));
        self.map(|_, column, value| value * scale(column))
    }

    /// Changes the basis at random; the labels stay as they are.
    pub fn rotated(mut self) -> Self {
        let mut axes: Vec<Vec<f64>> = Vec::new();
        for _ in 0..self.theta.len() {
            let mut axis = self.stream.direction(self.theta.len());
            axes.iter()
                .chain(&axes)
                .for_each(|earlier| _ = project_out(earlier, &mut axis));
            normalize(&mut axis);
            axes.push(axis);
        }
        for vector in self.rows.iter_mut().chain([&mut self.theta]) {
            *vector = axes.iter().map(|axis| dot(axis, vector)).collect();
        }
        self
    }

    pub fn log_normal_gains(mut self) -> Self {
        let gains: Vec<f64> = self.rows.iter().map(|_| self.stream.normal().exp()).collect();
        self.map(|row, _, value| value * gains[row])
    }

    pub fn x(&self) -> Matrix<'static> {
        Matrix::from_f64(self.rows.len(), self.theta.len(), self.rows.concat()).unwrap()
    }

    /// `label(z, ε)` for each row, with a standard normal ε.
    pub fn labels(&self, label: impl Fn(f64, f64) -> f64) -> Vec<f64> {
        let mut stream = self.stream.clone();
        self.rows
            .iter()
            .map(|row| label(dot(row, &self.theta), stream.normal()))
            .collect()
    }

    /// `label(z, row, stream)` for each row.
    pub fn drawn_labels(&self, label: impl Fn(f64, &[f64], &mut Stream) -> f64) -> Vec<f64> {
        let mut stream = self.stream.clone();
        self.rows
            .iter()
            .map(|row| label(dot(row, &self.theta), row, &mut stream))
            .collect()
    }

    pub fn with_theta(self, theta: &[f64]) -> Self {
        Self {
            theta: theta.to_vec(),
            ..self
        }
    }

    pub fn fit(&self, estimator: &Estimator, label: impl Fn(f64, f64) -> f64) -> Fit {
        estimator.fit(&self.x(), &self.labels(label)).unwrap()
    }

    /// The length of `theta` for columns of variance 1, which under a learned link is 1.
    pub fn standard_length(&self, theta: &[f64]) -> f64 {
        let n = self.rows.len() as f64;
        let variance = |column: usize| {
            let mean = self.rows.iter().map(|row| row[column]).sum::<f64>() / n;
            self.rows.iter().map(|row| (row[column] - mean).powi(2)).sum::<f64>() / n
        };
        let squares = theta
            .iter()
            .enumerate()
            .map(|(column, entry)| entry * entry * variance(column));
        squares.sum::<f64>().sqrt()
    }

    /// The relative error, up to sign.
    pub fn error(&self, theta: &[f64]) -> f64 {
        error_sq(theta, &self.theta, true).sqrt() / norm(&self.theta)
    }
}

pub fn link(spelling: &str) -> Estimator<'static> {
    Estimator::parse(spelling).unwrap()
}

pub fn square(z: f64, _: f64) -> f64 {
    z * z
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// A Poisson number, from the arrivals of a unit process.
pub fn poisson(mean: f64, stream: &mut Stream) -> f64 {
    let (mut count, mut time) = (-1.0, 0.0);
    while time <= mean {
        time -= (1.0 - stream.uniform()).ln();
        count += 1.0;
    }
    count
}

pub fn bernoulli(chance: f64, stream: &mut Stream) -> f64 {
    f64::from(stream.uniform() < chance)
}

pub fn logistic(z: f64) -> f64 {
    1.0 / (1.0 + (-z).exp())
}

/// In degrees, between two lines.
pub fn angle(a: &[f64], b: &[f64]) -> f64 {
    (dot(a, b).abs() / norm(a) / norm(b)).min(1.0).acos().to_degrees()
}
