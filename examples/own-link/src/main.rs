//! Learns θ* under a link and a loss that sindex does not have, on three engines, and draws `own-link.png`.

use std::error::Error;

use sindex_links::Link;
use sindex_losses::{Geometry, Objective, RowLoss};
use sindex_model::{Design, GaussianModel, Precision};
use sindex_optim::{GradientStep, Optimizer, Outcome, Trial};
use sindex_report::{Axis, Color, Datum, Format, Plot, Series};

/// σ(z) = ln(1 + z²).
struct LogIntensity;

impl Link for LogIntensity {
    fn at(&self, z: f64) -> [f64; 3] {
        let inner = 1.0 + z * z;
        [inner.ln(), 2.0 * z / inner, 2.0 * (1.0 - z * z) / (inner * inner)]
    }

    fn is_even(&self) -> bool {
        true
    }
}

/// ℓ = √(1 + r²) − 1 for the residual r, which grows only linearly for outliers.
struct PseudoHuber;

impl RowLoss for PseudoHuber {
    fn at(&self, prediction: f64, label: f64) -> [f64; 3] {
        let root = (prediction - label).hypot(1.0);
        [root - 1.0, (prediction - label) / root, root.powi(-3)]
    }
}

fn train(model: &GaussianModel, x: &mut dyn Design, in_subspace: bool) -> Result<Outcome, Box<dyn Error>> {
    let (teacher, mut labels) = (model.teacher(0), vec![0.0; x.n()]);
    x.mul(&teacher, &mut labels)?;
    labels.iter_mut().for_each(|z| *z = LogIntensity.at(*z)[0]);
    let start: Vec<f64> = model.start(0).iter().map(|entry| 1e-6 * entry).collect();
    let (trial, step) = (
        Trial::new(&labels, &start).with_teacher(&teacher),
        GradientStep::new(0.05, Geometry::Euclidean),
    );
    let optimizer = Optimizer::new(Objective::new(&LogIntensity, &PseudoHuber), 1000).with_record_every(5);
    Ok(if in_subspace {
        optimizer.subspace(x, &step, &trial)?
    } else {
        optimizer.descend(x, &step, &[trial])?.remove(0)
    })
}

fn runs() -> Result<[(&'static str, Outcome); 3], Box<dyn Error>> {
    let (small, large) = (GaussianModel::new(2000, 200, 0)?, GaussianModel::new(50_000, 5000, 0)?);
    let x = small.matrix(0, Precision::F64)?;
    Ok([
        ("plain, d = 200", train(&small, &mut *x.design(), false)?),
        ("subspace, d = 200", train(&small, &mut *x.design(), true)?),
        (
            "subspace, lazy X, d = 5000",
            train(&large, &mut large.lazy(0, Precision::F64, 1 << 30)?, true)?,
        ),
    ])
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut plot = Plot::new(
        "ln(1 + z²) under the pseudo-Huber loss",
        Axis::linear("steps"),
        Axis::log10("error²"),
    );
    for (index, (name, outcome)) in runs()?.into_iter().enumerate() {
        let path = outcome
            .path
            .iter()
            .filter_map(|point| Some(Datum::new(point.step as f64, point.error_sq?)));
        plot.add(
            if index == 1 {
                Series::dashed(path)
            } else {
                Series::curve(path)
            }
            .labelled(name)
            .colored(Color::Category(index)),
        );
    }
    Ok(std::fs::write("own-link.png", plot.render(Format::Png)?)?)
}

#[test]
fn each_engine_finds_the_teacher() -> Result<(), Box<dyn Error>> {
    for (name, outcome) in runs()? {
        assert!(
            outcome.last.error_sq.is_some_and(|error_sq| error_sq < 1e-4),
            "{name}: {:?}",
            outcome.last
        );
    }
    Ok(())
}
