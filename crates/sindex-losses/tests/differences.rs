//! Gradients and Hessian products against differences of the loss along straight lines and great circles.

use sindex_losses::{
    Correlation, CrossEntropy, Geometry, Huber, LogisticLoss, Objective, RowLoss, Squared, WrittenLoss,
    check_derivatives,
};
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
        &LogisticLoss,
        &CrossEntropy,
        &Huber::new(0.7).unwrap(),
    ] {
        assert_eq!(check_derivatives(loss), Ok(()));
    }

    let message = |loss| check_derivatives(&Written(loss)).unwrap_err().to_string();
    assert!(message(|s, y| [(s - y).powi(2), s - y, 1.0]).contains("first derivative"));
    assert!(message(|s, y| [s - y * s.ln(), 1.0 - y / s, 1.0 / (s * s)]).contains("second derivative"));
    assert!(message(|_, _| [f64::NAN; 3]).contains("not finite"));
}

fn assert_near(found: [f64; 3], expected: [f64; 3], context: &str) {
    let is_near = |(found, expected): (f64, f64)| (found - expected).abs() <= 1e-11 * expected.abs();
    assert!(
        found.into_iter().zip(expected).all(is_near),
        "{context}: {found:?}, not {expected:?}"
    );
}

#[test]
fn the_likelihood_of_a_class_keeps_its_digits_however_it_is_written() {
    let written = |text| WrittenLoss::parse(text).unwrap();
    let (entropy, margin) = (written("-y*ln(s) - (1-y)*ln(1-s)"), written("ln(1 + exp(-y*s))"));
    let spelled_out = written("-y*ln(1/(1+exp(-s))) - (1-y)*ln(1 - 1/(1+exp(-s)))");
    // With the label of the class that a negative z predicts.
    let ways: [(&str, &dyn RowLoss, f64); 7] = [
        ("logistic", &CrossEntropy, 0.0),
        ("logistic", &entropy, 0.0),
        ("1/(1+exp(-z))", &entropy, 0.0),
        ("exp(z)/(exp(z)+1)", &CrossEntropy, 0.0),
        ("linear", &spelled_out, 0.0),
        ("linear", &margin, -1.0),
        ("linear", &LogisticLoss, -1.0),
    ];
    for (name, loss, negative) in ways {
        let link = sindex_links::parse(name).unwrap();
        let objective = Objective::new(&*link, loss);
        for z in [0.5f64, 45.0, 600.0, 1e6] {
            let (least, doubt) = ((-z).exp().ln_1p(), 1.0 / (1.0 + z.exp()));
            let second = doubt * (1.0 - doubt);
            let context = format!("{name} at {z}");
            assert_near(objective.at(z, 1.0), [least, -doubt, second], &context);
            assert_near(objective.at(-z, negative), [least, doubt, second], &context);
            assert_near(objective.at(z, negative), [z + least, 1.0 - doubt, second], &context);

            let mut weight = [-z];
            let loss = objective.weigh(&mut weight, &[1.0]);
            assert_near([loss, weight[0], 0.0], [z + least, doubt - 1.0, 0.0], &context);
        }
    }
}

#[test]
fn cross_entropy_is_finite_on_any_probability() {
    let probit = sindex_links::parse("(1 + erf(z/sqrt(2)))/2").unwrap();
    let objective = Objective::new(&*probit, &CrossEntropy);
    let [s, slope, second_derivative] = probit.at(0.8);
    let expected = [-s.ln(), -slope / s, (slope / s).powi(2) - second_derivative / s];
    assert_near(objective.at(0.8, 1.0), expected, "probit");
    assert!(objective.at(50.0, 0.0).iter().all(|entry| entry.is_finite()));

    let written = WrittenLoss::parse("-y*ln(s) - ln(1-s)*(1-y)").unwrap();
    assert_eq!([written.at(0.0, 0.0)[0], written.at(1.0, 1.0)[0]], [0.0; 2]);
    assert_eq!(written.at(0.0, 1.0)[0], f64::INFINITY);
}
