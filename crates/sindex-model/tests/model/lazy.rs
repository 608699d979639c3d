//! The lazy design is one consistent matrix, and that matrix is Gaussian.

use std::sync::Mutex;

use sindex_model::vector::{dot, norm, normalize};
use sindex_model::{Design, LazyGaussian, ModelError, Precision, Stream, error_sq};

fn times(x: &mut LazyGaussian, v: &[f64]) -> Vec<f64> {
    let mut z = vec![0.0; v.len() / x.d() * x.n()];
    x.mul(v, &mut z).unwrap();
    z
}

fn axes(d: usize) -> Vec<f64> {
    (0..d * d).map(|at| f64::from(at % (d + 1) == 0)).collect()
}

#[test]
fn every_answer_comes_from_one_matrix() {
    // Both k = d and k = n are reached, by queries that are nearly dependent and of any size.
    for (n, d, precision) in [
        (40, 12, Precision::F64),
        (9, 30, Precision::F64),
        (1, 1, Precision::F64),
        (3000, 45, Precision::F32),
    ] {
        let mut stream = Stream::new("test", &[]);
        let mut x = LazyGaussian::new(n, d, precision, 1 << 30, stream.branch(1)).unwrap();
        let (mut v, mut history) = (stream.direction(d), Vec::new());
        for round in 0..60 {
            let size = 10f64.powi(-(round % 9));
            v.iter_mut().for_each(|entry| *entry += size * stream.normal());
            let v: Vec<f64> = v.iter().map(|entry| entry * size.powi(12)).collect();
            let (u, mut back, mut fused) = (stream.direction(n), vec![0.0; d], vec![0.0; d]);
            let forward = times(&mut x, &v);
            x.mul_t(&u, &mut back).unwrap();
            x.pass(&v, &|_, _, _: &mut [f64]| 0.0, &mut fused, &mut [0.0]).unwrap();
            history.push((v, forward, u, back, fused));
        }
        let (columns, tolerance) = (
            times(&mut x, &axes(d)),
            2000.0 * precision.epsilon() * (n as f64).sqrt(),
        );
        let transposed = |u: &[f64]| columns.chunks(n).map(|column| dot(column, u)).collect::<Vec<_>>();
        let drawn = x.directions();
        for (v, forward, u, back, fused) in history {
            let expected: Vec<f64> = (0..n)
                .map(|i| (0..d).map(|j| columns[j * n + i] * v[j]).sum())
                .collect();
            assert!(error_sq(&forward, &expected, false).sqrt() < tolerance * norm(&v));
            assert!(error_sq(&back, &transposed(&u), false).sqrt() < tolerance);
            assert!(error_sq(&fused, &transposed(&expected), false).sqrt() < tolerance * norm(&expected));
            assert!((dot(&u, &forward) - dot(&back, &v)).abs() < tolerance * norm(&v));
            assert!(error_sq(&times(&mut x, &v), &forward, false).sqrt() < tolerance * norm(&v));
        }
        assert_eq!(x.directions(), drawn);
    }
}

#[test]
fn entries_are_standard_normal_after_adaptive_queries() {
    let mut moments = [0.0; 3];
    for seed in 0..4000 {
        let mut x = LazyGaussian::new(4, 3, Precision::F64, 1 << 20, Stream::new("test", &[seed])).unwrap();
        let mut v = vec![1.0, 2.0, 0.0];
        for _ in 0..2 {
            let squares: Vec<f64> = times(&mut x, &v).iter().map(|z| z * z).collect();
            x.mul_t(&squares, &mut v).unwrap();
        }
        for entry in times(&mut x, &axes(3)) {
            moments
                .iter_mut()
                .zip([1, 2, 4])
                .for_each(|(sum, power)| *sum += entry.powi(power) / 48_000.0);
        }
    }
    assert!(
        moments[0].abs() < 0.018 && (moments[1] - 1.0).abs() < 0.026 && (moments[2] - 3.0).abs() < 0.18,
        "{moments:?}"
    );
}

#[test]
fn an_ended_budget_keeps_earlier_answers() {
    let mut x = LazyGaussian::new(6, 4, Precision::F64, 160, Stream::new("test", &[])).unwrap();
    let first = times(&mut x, &axes(4)[..8]);
    assert_eq!(
        x.mul(&axes(4)[8..12], &mut [0.0; 6]),
        Err(ModelError::Exhausted { capacity: 2 })
    );
    assert_eq!(times(&mut x, &axes(4)[..8]), first);
}

#[test]
fn a_budget_beyond_the_address_space_is_not_reserved() {
    let (n, d) = (200_000, 100_000);
    let mut x = LazyGaussian::new(n, d, Precision::F64, u64::MAX, Stream::new("test", &[])).unwrap();
    let mut huge = LazyGaussian::new(1 << 24, 1 << 24, Precision::F32, u64::MAX, Stream::new("test", &[]));
    assert!(huge.as_mut().is_ok_and(|huge| huge.mul(&[], &mut []).is_ok()));

    // Enough directions to fill several segments on each side.
    let mut stream = Stream::new("test", &[1]);
    let queries: Vec<Vec<f64>> = (0..26).map(|_| stream.direction(d)).collect();
    let answers: Vec<Vec<f64>> = queries.iter().map(|v| times(&mut x, v)).collect();
    let (u, mut back) = (stream.direction(n), vec![0.0; d]);
    x.mul_t(&u, &mut back).unwrap();
    for (v, answer) in queries.iter().zip(&answers) {
        assert!((dot(&u, answer) - dot(&back, v)).abs() < 1e-10);
    }
    assert!(error_sq(&times(&mut x, &queries[25]), &answers[25], false).sqrt() < 1e-9);
}

#[test]
fn directions_that_are_kept_as_they_came_leave_one_matrix() {
    // Descent on a truncated link asks for vectors that are a few percent new, which a pass does not orthogonalise.
    let (n, d) = (60_000, 20_000);
    let mut stream = Stream::new("test", &[2]);
    let mut x = LazyGaussian::new(n, d, Precision::F32, 1 << 30, stream.branch(1)).unwrap();
    let weights = Mutex::new(vec![0.0; n]);
    let truncate = |_: usize, first: usize, z: &mut [f64]| {
        z.iter_mut().for_each(|z| *z = if z.abs() < 2.0 { *z } else { 0.0 });
        weights.lock().unwrap()[first..][..z.len()].copy_from_slice(z);
        0.0
    };
    let (mut v, mut history) = (stream.direction(d), Vec::new());
    for _ in 0..40 {
        let mut g = vec![0.0; d];
        x.pass(&v, &truncate, &mut g, &mut [0.0]).unwrap();
        history.push((v.clone(), weights.lock().unwrap().clone(), g.clone()));
        v.iter_mut().zip(g).for_each(|(v, g)| *v += 0.1 * g / n as f64);
        normalize(&mut v);
    }

    // Each answer is given again by the exact products, and X stretches each step within Marchenko and Pastur's edges.
    let drawn = x.directions();
    for pair in history.windows(2) {
        let [(v, w, g), (next, ..)] = pair else { unreachable!() };
        let (z, mut again) = (times(&mut x, v), vec![0.0; d]);
        let moved: Vec<f64> = times(&mut x, next).iter().zip(&z).map(|(a, b)| a - b).collect();
        let stretch = dot(&moved, &moved) / n as f64 / error_sq(next, v, false);
        assert!((0.17..2.5).contains(&stretch), "{stretch}");

        x.mul_t(w, &mut again).unwrap();
        assert!(error_sq(&again, g, false).sqrt() < 1e-5 * norm(g));
    }
    assert!(drawn == 80 && x.directions() == drawn, "{}", x.directions());
}
