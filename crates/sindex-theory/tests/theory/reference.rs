//! Every formula against independently computed tables, and against closed forms.

use std::sync::Arc;

use sindex_links::{Hard, Link, Quadratic, Smooth};
use sindex_theory::{LabelLaw, LabelPosterior, Landscape, PhaseBounds, Quadrature, best_truncation, finite_bbp};

fn rows(table: &str) -> Vec<(String, Vec<f64>)> {
    let text = std::fs::read_to_string(format!("{}/tests/reference/{table}.csv", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let row = |line: &str| {
        (
            line.to_string(),
            line.split(',').filter_map(|cell| cell.parse().ok()).collect(),
        )
    };
    let rows: Vec<_> = text.lines().skip(1).map(row).collect();
    assert!(rows.len() > 1);
    rows
}

fn link(line: &str) -> Arc<dyn Link> {
    let name = line.split(',').take(2).collect::<Vec<_>>().join(":");
    sindex_links::parse(name.trim_end_matches(":inf")).unwrap()
}

fn assert_close(line: &str, found: &[f64], expected: &[f64]) {
    assert_eq!(found.len(), expected.len());
    let is_close = |(found, expected): (&f64, &f64)| (found - expected).abs() <= 1e-10 * expected.abs().max(1.0);
    assert!(found.iter().zip(expected).all(is_close), "{line}: {found:?}");
}

#[test]
fn constants() {
    for (line, numbers) in rows("constants") {
        let law = LabelLaw::new(&*link(&line)).unwrap();
        let found = law.constants();
        assert_close(
            &line,
            &[found.c1, found.c2, law.hermite(2), law.hermite(4), found.sigma_sq],
            &numbers[1..],
        );
        assert_eq!(found.information_exponent, Some(2));
    }
}

#[test]
fn bbp() {
    for (line, numbers) in rows("bbp") {
        let found = LabelLaw::new(&*link(&line)).unwrap().bbp(numbers[1]).unwrap();
        let found = [
            found.lambda_bar,
            found.lambda_star,
            found.overlap_sq,
            found.lambda1,
            found.lambda2,
            found.lambda_min,
        ];
        assert_close(&line, &found, &numbers[2..]);
    }
}

#[test]
fn thresholds() {
    for (line, numbers) in rows("threshold") {
        assert_close(
            &line,
            &[LabelLaw::new(&*link(&line)).unwrap().threshold().unwrap().unwrap()],
            &numbers[1..],
        );
    }
    for ((line, numbers), best) in rows("best_truncation")
        .into_iter()
        .zip([best_truncation(Hard::new), best_truncation(Smooth::new)])
    {
        let (level, delta_c) = best.unwrap();
        assert_close(&line, &[(level * 1e5).round() / 1e5, delta_c], &numbers);
    }
}

#[test]
fn optimal_spectral() {
    let posterior = LabelPosterior::new(&Quadratic).unwrap();
    for (line, numbers) in rows("optimal_spectral") {
        assert_close(
            &line,
            &[posterior.optimal_overlap_sq(numbers[0]).unwrap()],
            &numbers[1..],
        );
    }
    // Truncation loses information, but no weighting of the truncated labels beats the optimal one.
    let hard = Hard::new(2.0).unwrap();
    let optimal = LabelPosterior::new(&hard).unwrap().optimal_overlap_sq(3.0).unwrap();
    assert!(
        LabelLaw::new(&hard).unwrap().bbp(3.0).unwrap().overlap_sq < optimal
            && optimal < posterior.optimal_overlap_sq(3.0).unwrap()
    );
}

#[test]
fn population_loss_and_gradient() {
    for (line, numbers) in rows("population") {
        let found = Landscape::new(&*link(&line))
            .at(numbers[1], numbers[2], &Quadrature::fine())
            .unwrap();
        assert_close(&line, &[found.loss, found.a, found.b], &numbers[3..]);
    }
}

#[test]
fn phase_bounds() {
    for (line, numbers) in rows("phase_bounds") {
        let found = PhaseBounds::new(numbers[0], numbers[1], numbers[2], numbers[3]).unwrap();
        assert_close(
            &line,
            &[found.t_angle, found.t_norm, found.eta_max, found.r_d],
            &numbers[4..],
        );
    }
}

#[test]
fn descent_follows_the_quadratic_closed_form() {
    // There A = 6r² − 2 and B = 4·⟨θ, θ*⟩.
    let (mut along, mut across) = (0.01 * 1.4f64.cos(), 0.01 * 1.4f64.sin());
    for state in Landscape::new(&Quadratic).descend(0.01, 1.4, 0.02, 120).unwrap() {
        assert!((state.norm - along.hypot(across)).abs() < 1e-4 && (state.angle - across.atan2(along)).abs() < 1e-4);
        let a = 6.0 * (along * along + across * across) - 2.0;
        (along, across) = (along * (1.0 - 0.02 * (a - 4.0)), across * (1.0 - 0.02 * a));
    }
}

#[test]
fn constant_labels_give_marchenko_pastur() {
    struct One;
    impl Link for One {
        fn at(&self, _: f64) -> [f64; 3] {
            [1.0, 0.0, 0.0]
        }
        fn range(&self) -> (f64, f64) {
            (1.0, 1.0)
        }
    }
    let law = LabelLaw::new(&One).unwrap();
    for x in [0.3f64, 1.0, 2.2] {
        let expected = 4.0 * ((2.25 - x) * (x - 0.25)).sqrt() / (std::f64::consts::TAU * x);
        assert!((2.0 * law.density(4.0, 2.0 * x).unwrap() - expected).abs() < 1e-7);
    }
    assert_eq!(law.threshold(), Ok(None));
}

#[test]
fn the_finite_prediction_meets_the_limit_and_falls_with_d() {
    let hard = Hard::new(8.0).unwrap();
    assert!(
        (finite_bbp(&hard, 1e6, 4.0).unwrap().overlap_sq - LabelLaw::new(&hard).unwrap().bbp(4.0).unwrap().overlap_sq)
            .abs()
            < 1e-3
    );
    // Plain averages over drawn labels give 0.22, 0.57 and 0.73 at d = 1024.
    for (delta, expected) in [(4.0, 0.22), (8.0, 0.57), (12.0, 0.73)] {
        assert!((finite_bbp(&Quadratic, 1024.0, delta).unwrap().overlap_sq - expected).abs() < 0.06);
    }
    assert!(finite_bbp(&Quadratic, 1e12, 4.0).unwrap().overlap_sq < 0.01);
}

#[test]
fn parameters_outside_a_domain_are_errors() {
    let law = LabelLaw::new(&Hard::new(8.0).unwrap()).unwrap();
    assert!(
        [0.0, -1.0, f64::NAN, f64::INFINITY]
            .iter()
            .all(|&delta| law.bbp(delta).is_err())
    );
    assert!(
        LabelLaw::new(&Quadratic)
            .unwrap()
            .bbp(4.0)
            .unwrap_err()
            .to_string()
            .contains("degenerates")
    );
    assert!(
        Landscape::new(&Quadratic).at(0.0, 1.0, &Quadrature::fine()).is_err()
            && PhaseBounds::new(9.0, 0.1, 8.0, 1.0).is_err()
    );
    for level in [1e-6, 300.0, 1e9] {
        let limit = LabelLaw::new(&Smooth::new(level).unwrap()).unwrap().bbp(1e4).unwrap();
        assert!(
            limit.lambda1.is_finite() && (0.0..=1.0).contains(&limit.overlap_sq),
            "{level}: {limit:?}"
        );
    }
}

#[test]
fn other_links_students_and_noise() {
    let link = |name: &str| sindex_links::parse(name).unwrap();
    let exponent = |name: &str| LabelLaw::new(&*link(name)).unwrap().constants().information_exponent;
    assert_eq!(
        ["relu", "abs", "hermite:4", "(2*z^3 - 3*z)*exp(-z^2/2)"].map(exponent),
        [1, 2, 4, 3].map(Some)
    );
    let threshold = LabelLaw::new(&*link("min(z^2, 8)"))
        .unwrap()
        .threshold()
        .unwrap()
        .unwrap();
    assert!((threshold - 0.96373952977588).abs() < 1e-10);
    // A linear student has the gradient θ − E[y·z]·θ*.
    let state = Landscape::new(&*link("sign(z)"))
        .with_student(&*link("z"))
        .at(0.7, 1.0, &Quadrature::fine())
        .unwrap();
    assert!((state.a - 1.0).abs() < 1e-10 && (state.b - (2.0 / std::f64::consts::PI).sqrt()).abs() < 1e-10);
    // For y = z + ξ with unit noise, μ − 1 = (y² − 2)/4 has variance ½, so recovery starts at δ = 2.
    let linear = link("z");
    let posterior = LabelPosterior::new(&*linear).unwrap().with_noise(1.0).unwrap();
    assert!(posterior.optimal_overlap_sq(1.99).unwrap() == 0.0 && posterior.optimal_overlap_sq(2.01).unwrap() > 0.0);
}

#[test]
fn a_jump_counts_in_any_units() {
    let (teacher, student) = (link("1e-9*sign(z)"), link("z"));
    let landscape = Landscape::new(&*teacher).with_student(&*student);
    let state = landscape.at(0.7, 1.0, &Quadrature::fine()).unwrap();
    assert!((state.b / 1e-9 - (2.0 / std::f64::consts::PI).sqrt()).abs() < 1e-10);

    assert!(Landscape::new(&*teacher).student_jumps());
    assert!(!Landscape::new(&*link("1e9*relu(z)")).student_jumps());
}

#[test]
fn the_mass_at_zero_is_left_out_between_eigenvalues_of_both_signs() {
    // With labels ±1 and δ < 1 there is a gap around the mass.
    let law = LabelLaw::new(&*link("sign(z)")).unwrap();
    assert_eq!(law.density(0.5, 0.0), Ok(0.0));
    assert!(law.density(0.5, 2.0).unwrap() > 0.05);
}
