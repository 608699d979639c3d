//! Operators against their definitions, and Lanczos against a dense solver.

use sindex_links::{Link, Smooth};
use sindex_losses::{Correlation, Geometry, Objective, Squared};
use sindex_model::vector::dot;
use sindex_model::{GaussianModel, Matrix, Precision, error_sq};
use sindex_spectral::{Lanczos, Symmetric, SymmetricOperator, WeightedGram};

fn problem(n: usize, d: usize, link: &dyn Link) -> (GaussianModel, Matrix<'static>, Vec<f64>) {
    let model = GaussianModel::new(n, d, 4).unwrap();
    let (x, mut z) = (model.matrix(0, Precision::F64).unwrap(), vec![0.0; n]);
    x.design().mul(&model.teacher(0), &mut z).unwrap();
    (model, x, z.iter().map(|&z| link.at(z)[0]).collect())
}

#[test]
fn lanczos_matches_the_dense_solver() {
    // Tiny, rank one, fewer rows than columns, at the transition, above it; then negated, where the largest is least.
    for (n, d, sign) in [
        (9, 1, 1.0),
        (20, 2, 1.0),
        (1, 90, 1.0),
        (40, 100, 1.0),
        (550, 300, 1.0),
        (2000, 200, 1.0),
        (700, 500, -1.0),
    ] {
        let (_, x, y) = problem(n, d, &Smooth::new(8.0).unwrap());
        let mut design = x.design();
        let mut operator = WeightedGram::new(&mut *design, y.iter().map(|y| sign * y)).unwrap();
        let dense = Symmetric::of(&mut operator).unwrap().eigenpairs().unwrap();
        let pairs = Lanczos::new(2).solve(&mut operator).unwrap();
        assert_eq!(pairs.len(), d.min(2));
        let scale = dense[0].value.abs().max(dense[d - 1].value.abs());
        for (found, expected) in pairs.iter().zip(&dense) {
            assert!(
                (found.value - expected.value).abs() < 1e-10 * scale && found.residual < 2e-10 * scale,
                "n = {n}: {}",
                found.residual
            );
        }
        assert!(error_sq(&pairs[0].vector, &dense[0].vector, true) < 1e-8, "n = {n}");
    }
}

#[test]
fn operators_match_their_definitions() {
    let link = Smooth::new(1.0).unwrap();
    let (model, x, y) = problem(60, 7, &link);
    let (theta, v, mut design) = (model.start(0), model.start(1), x.design());
    let times = |operator: Result<WeightedGram, _>, v: &[f64]| {
        let mut product = vec![0.0; 7];
        Result::<_, sindex_model::ModelError>::unwrap(operator)
            .apply(v, &mut product)
            .unwrap();
        product
    };
    let (_, gradient) = Objective::new(&link, &Correlation)
        .gradient(&mut *design, &y, &theta, Geometry::Euclidean)
        .unwrap();
    let a = times(WeightedGram::a_theta(&mut *design, &link, &y, &theta), &theta);
    let b = times(WeightedGram::b_theta(&mut *design, &link, &y, &theta), &theta);
    let a_star = times(WeightedGram::a_star(&mut *design, &y), &theta);
    assert!((0..7).all(|j| (a[j] + gradient[j]).abs() < 1e-13 && (a[j] + b[j] - a_star[j]).abs() < 1e-13));
    assert!(dot(&b, &theta) > 0.01);
    let objective = Objective::new(&link, &Squared);
    for geometry in [Geometry::Euclidean, Geometry::Sphere] {
        let expected = objective
            .hessian_product(&mut *design, &y, &theta, &v, geometry)
            .unwrap();
        assert!(
            error_sq(
                &times(WeightedGram::hessian(&mut *design, objective, &y, &theta, geometry), &v),
                &expected,
                false
            ) < 1e-26
        );
    }
    // At θ* the residuals vanish, so the Hessian is the Gram matrix.
    let teacher = model.teacher(0);
    let expected = objective
        .hessian_product(&mut *design, &y, &teacher, &v, Geometry::Euclidean)
        .unwrap();
    assert!(
        error_sq(
            &times(WeightedGram::gram(&mut *design, &link, &teacher, &teacher), &v),
            &expected,
            false
        ) < 1e-26
    );
}
