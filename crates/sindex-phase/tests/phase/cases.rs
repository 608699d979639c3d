//! Seeded problems.

use std::f64::consts::TAU;
use std::sync::Arc;

use sindex_model::Stream;
use sindex_phase::{Complex, ComplexFit, Operator, Sensing, relative_error};

pub fn normal(random: &mut Stream) -> Complex {
    Complex::new(random.normal(), random.normal()) / 2f64.sqrt()
}

pub fn normals(count: usize, random: &mut Stream) -> Vec<Complex> {
    (0..count).map(|_| normal(random)).collect()
}

pub fn phases(count: usize, random: &mut Stream) -> Vec<Complex> {
    (0..count).map(|_| Complex::cis(TAU * random.uniform())).collect()
}

pub fn gaussian(n: usize, d: usize, random: &mut Stream) -> Sensing {
    Sensing::complex(n, d, normals(n * d, random)).unwrap()
}

pub fn patterns(n: usize, d: usize, random: &mut Stream) -> Sensing {
    Sensing::real(n, d, (0..n * d).map(|_| random.index(2) as f64).collect()).unwrap()
}

/// A smooth ring with a phase ramp, on a dim ground.
pub fn picture(side: usize) -> Vec<Complex> {
    let pixel = |index: usize| {
        let [x, y] = [index / side, index % side].map(|place| 2.0 * place as f64 / side as f64 - 1.0);
        Complex::from_polar(0.1 + (-(8.0 * (x.hypot(y) - 0.5)).powi(2)).exp(), 3.0 * x * y + x)
    };
    (0..side * side).map(pixel).collect()
}

/// A matrix that shows only its products, computed entry by entry.
pub struct Hidden {
    pub d: usize,
    pub entries: Vec<Complex>,
}

impl Hidden {
    pub fn sensing(d: usize, entries: Vec<Complex>) -> Sensing {
        Sensing::operator(Arc::new(Self { d, entries })).unwrap()
    }
}

impl Operator for Hidden {
    fn shape(&self) -> (usize, usize) {
        (self.entries.len() / self.d, self.d)
    }

    fn forward(&self, theta: &[Complex], z: &mut [Complex]) {
        for (z, row) in z.iter_mut().zip(self.entries.chunks(self.d)) {
            *z = row.iter().zip(theta).map(|(x, entry)| x * entry).sum();
        }
    }

    fn adjoint(&self, z: &[Complex], theta: &mut [Complex]) {
        theta.fill(Complex::ZERO);
        for (z, row) in z.iter().zip(self.entries.chunks(self.d)) {
            theta.iter_mut().zip(row).for_each(|(entry, x)| *entry += x.conj() * z);
        }
    }
}

pub fn intensities(x: &Sensing, theta: &[Complex]) -> Vec<f64> {
    x.apply(theta).unwrap().iter().map(Complex::norm_sqr).collect()
}

/// The relative error, up to what the fit says cannot be known.
pub fn error(fit: &ComplexFit, truth: &[Complex]) -> f64 {
    let direct = relative_error(&fit.theta, truth);
    let twin: Vec<Complex> = fit.theta.iter().map(Complex::conj).collect();
    if fit.conjugate_ambiguous {
        direct.min(relative_error(&twin, truth))
    } else {
        direct
    }
}

/// By counting the arrivals of a Poisson process.
pub fn poisson(mean: f64, random: &mut Stream) -> f64 {
    let mut time = 0.0;
    let arrivals = std::iter::repeat_with(|| {
        time -= (1.0 - random.uniform()).ln();
        time
    });
    arrivals.take_while(|&time| time < mean).count() as f64
}
