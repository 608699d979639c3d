//! All of `sindex`, and three names more: `own-link run --link bump:8 --loss log-cosh --rule clipped --eta 0.1`.

use sindex::model::vector::{axpy, norm};
use sindex::optim::{Step, StepClass};
use sindex::{Registry, links::Link, losses::RowLoss};

/// σ(z) = M·(1 − exp(−z²/M)): z² near 0, and never above the level M.
struct Bump(f64);

impl Link for Bump {
    fn at(&self, z: f64) -> [f64; 3] {
        let (level, fall) = (self.0, (-z * z / self.0).exp());
        [level * (1.0 - fall), 2.0 * z * fall, (2.0 - 4.0 * z * z / level) * fall]
    }
    fn is_even(&self) -> bool {
        true
    }
    fn range(&self) -> (f64, f64) {
        (0.0, self.0)
    }
}

/// ℓ = ln cosh(s − y), which grows only linearly for outliers.
struct LogCosh;

impl RowLoss for LogCosh {
    fn at(&self, prediction: f64, label: f64) -> [f64; 3] {
        let (size, slope) = ((prediction - label).abs(), (prediction - label).tanh());
        [size - slope.abs().ln_1p(), slope, 1.0 - slope * slope]
    }
}

/// Descent with step η, on a gradient that is cut to length 1.
#[derive(Clone)]
struct Clipped(f64);

impl Step for Clipped {
    fn advance(&mut self, theta: &mut [f64], gradient: &[f64]) {
        axpy(-self.eta() / norm(gradient).max(1.0), gradient, theta);
    }
    fn eta(&self) -> f64 {
        self.0
    }
    fn class(&self) -> StepClass {
        StepClass::Isotropic
    }
}

fn main() -> std::process::ExitCode {
    let registry = Registry::builtin()
        .link("bump", Bump)
        .loss("log-cosh", |_| LogCosh)
        .rule("clipped", Clipped);
    sindex::cli::main_with(registry, std::env::args_os())
}

#[cfg(test)]
mod tests;
