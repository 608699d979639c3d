//! The gain where it is known exactly, and where it must give up.

use sindex_links::{Hard, Link, Quadratic, parse};
use sindex_losses::{Correlation, Geometry, Objective};
use sindex_mean_field::{Breakdown, GainCurve, MeanField, MeanFieldError};
use sindex_model::{Precision, Stream};
use sindex_optim::GradientStep;

fn gain(limit: MeanField, student: &dyn Link, steps: usize) -> Result<GainCurve, MeanFieldError> {
    let rule = GradientStep::new(0.1, Geometry::Sphere);
    limit.gain(
        Objective::new(student, &Correlation),
        &rule,
        steps,
        Stream::new("test", &[0]),
    )
}

#[test]
fn the_first_step_is_that_of_the_moments() {
    // With y = z² + noise, ⟨θ*, A*θ*⟩ = 6, ⟨θ, A*θ⟩ = 2, and the rest of A*θ has squared length 4·E[y²]/δ.
    for (delta, noise) in [(1.0, 0.0), (1.0, 3.0), (8.0, 0.0)] {
        let limit = MeanField::new(&Quadratic, delta, 400_000).unwrap();
        let found = gain(limit.with_noise(noise).unwrap(), &Quadratic, 1).unwrap().gains[1];

        let exact = 1.4 / (1.0_f64 + 0.04 * (3.0 + noise * noise) / delta).sqrt();
        assert!((found / exact - 1.0).abs() < 0.005, "{found} against {exact}");
    }
}

#[test]
fn single_precision_ends_before_it_parts_from_double() {
    let link = Hard::new(8.0).unwrap();
    let limit = MeanField::new(&link, 6.0, 100_000).unwrap();
    let single = gain(limit, &Quadratic, 64).unwrap();
    let double = gain(limit.with_precision(Precision::F64), &Quadratic, 64).unwrap();

    assert_eq!((single.breakdown, double.breakdown), (Some(Breakdown::Rounding), None));
    assert!(single.gains.len() > 16);
    for (single, double) in single.gains.iter().zip(&double.gains) {
        assert!((single / double - 1.0).abs() < 0.03);
    }
}

#[test]
fn unbounded_labels_end_on_one_row() {
    let curve = gain(MeanField::new(&Quadratic, 6.0, 20_000).unwrap(), &Quadratic, 64).unwrap();

    assert_eq!(curve.breakdown, Some(Breakdown::OneRow));
}

#[test]
fn a_link_that_is_not_even_is_refused() {
    let link = parse("relu").unwrap();
    let refusal = gain(MeanField::new(&*link, 6.0, 100).unwrap(), &*link, 1);

    assert_eq!(refusal, Err(MeanFieldError::NotEven { link: "relu".into() }));
}
