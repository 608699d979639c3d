//! Gradients and Hessian products against differences of the loss along straight lines and great circles.

use sindex_losses::{Correlation, Geometry, Objective, RowLoss, Squared, check_derivatives};
use sindex_model::vector::{dot, normalize, project_out};
use sindex_model::{GaussianModel, Precision};

#[test]
fn derivatives_match_differences() {
    let model = GaussianModel::new(90, 11, 5).unwrap();
    let x = model.matrix(0, Precision::F64).unwrap();
    let mut z = vec![0.0; 90];
    x.design().mul(&model.teacher(0), &mut z).unwrap();
    let (theta, mut v) = (model.start(0), model.start(1));
    project_out(&theta, &mut v);
    normalize(&mut v);
    for name in ["quadratic", "hard:2", "smooth:1"] {
        let link = sindex_links::parse(name).unwrap();
        let y: Vec<f64> = z.iter().map(|&z| link.at(z)[0]).collect();
        for loss in [&Squared as &dyn RowLoss, &Correlation, &sindex_losses::Amplitude] {
            for geometry in [Geometry::Euclidean, Geometry::Sphere] {
                let objective = Objective::new(&*link, loss);
                let along = |t: f64| {
                    let (a, b) = if geometry == Geometry::Sphere {
                        (t.cos(), t.sin())
                    } else {
                        (1.0, t)
                    };
                    let point: Vec<f64> = theta.iter().zip(&v).map(|(theta, v)| a * theta + b * v).collect();
                    let mut z = vec![0.0; 90];
                    x.design().mul(&point, &mut z).unwrap();
                    z.iter()
                        .zip(&y)
                        .map(|(&z, &y)| loss.at(link.at(z)[0], y)[0])
                        .sum::<f64>()
                        / 90.0
                };
                let (value, gradient) = objective.gradient(&mut *x.design(), &y, &theta, geometry).unwrap();
                let product = objective
                    .hessian_product(&mut *x.design(), &y, &theta, &v, geometry)
                    .unwrap();
                let h = 1e-4;
                assert!((value - along(0.0)).abs() < 1e-13);
                assert!(
                    (dot(&gradient, &v) - (along(h) - along(-h)) / (2.0 * h)).abs() < 1e-6,
                    "{name}"
                );
                assert!(
                    (dot(&product, &v) - (along(h) - 2.0 * value + along(-h)) / (h * h)).abs() < 1e-5,
                    "{name}"
                );
                if geometry == Geometry::Sphere {
                    assert!(dot(&gradient, &theta).abs() < 1e-14 && dot(&product, &theta).abs() < 1e-14);
                }
            }
        }
    }
}

struct Written(fn(f64, f64) -> [f64; 3]);

impl RowLoss for Written {
    fn at(&self, prediction: f64, label: f64) -> [f64; 3] {
        self.0(prediction, label)
    }
}

#[test]
fn the_public_check_passes_right_derivatives_and_names_a_wrong_one() {
    let absolute = Written(|s, y| [(s - y).abs(), (s - y).signum(), 0.0]);
    let poisson = Written(|s, y| [s - y * s.ln(), 1.0 - y / s, y / (s * s)]);
    for loss in [
        &Squared as &dyn RowLoss,
        &Correlation,
        &sindex_losses::Amplitude,
        &absolute,
        &poisson,
    ] {
        assert_eq!(check_derivatives(loss), Ok(()));
    }

    let message = |loss| check_derivatives(&Written(loss)).unwrap_err().to_string();
    assert!(message(|s, y| [(s - y).powi(2), s - y, 1.0]).contains("first derivative"));
    assert!(message(|s, y| [s - y * s.ln(), 1.0 - y / s, 1.0 / (s * s)]).contains("second derivative"));
    assert!(message(|_, _| [f64::NAN; 3]).contains("not finite"));
}
