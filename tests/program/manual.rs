//! The manual's Rust, word for word. `tests/test_manual_pages.py` checks that the two agree.

use sindex::fit::{Estimator, StopReason, Verdict};
use sindex::model::{GaussianModel, Precision, error_sq};

#[test]
fn the_fit_of_the_manual_finds_the_teacher() -> Result<(), Box<dyn std::error::Error>> {
    let model = GaussianModel::new(200, 10, 0)?;
    let (x, teacher) = (model.matrix(0, Precision::F64)?, model.teacher(0));
    let mut z = vec![0.0; 200];
    x.design().mul(&teacher, &mut z)?;
    let y: Vec<f64> = z.iter().map(|z| (z * z).min(3.0) + 0.5).collect();

    let fit = Estimator::parse("hard:auto")?.with_offset(true).fit(&x, &y)?;
    if fit.verdict == Verdict::Failed && fit.stop_reason() == StopReason::Exact {
        println!("exact, and yet: {}", fit.reason);
    }

    assert_eq!(fit.verdict, Verdict::Recovered);
    assert!(error_sq(&fit.theta, &teacher, true) < 1e-12);
    Ok(())
}
