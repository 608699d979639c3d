//! The fast design is one fixed matrix, whose entries and spectrum are those of a Gaussian one.

use sindex_model::vector::{dot, norm};
use sindex_model::{Covariance, Design, FastGaussian, GaussianModel, ModelError, Precision, Stream};

const PRECISIONS: [(Precision, f64); 2] = [(Precision::F64, 1e-12), (Precision::F32, 2e-5)];

fn fast(n: usize, d: usize, precision: Precision, seed: u64) -> FastGaussian {
    GaussianModel::new(n, d, seed).unwrap().fast(0, precision).unwrap()
}

fn times(x: &mut FastGaussian, v: &[f64]) -> Vec<f64> {
    let mut z = vec![f64::NAN; v.len() / x.d() * x.n()];
    x.mul(v, &mut z).unwrap();
    z
}

fn transposed_times(x: &mut FastGaussian, w: &[f64]) -> Vec<f64> {
    let mut g = vec![f64::NAN; w.len() / x.n() * x.d()];
    x.mul_t(w, &mut g).unwrap();
    g
}

/// One after another.
fn columns(x: &mut FastGaussian) -> Vec<f64> {
    let d = x.d();
    times(
        x,
        &(0..d * d)
            .map(|entry| f64::from(entry / d == entry % d))
            .collect::<Vec<_>>(),
    )
}

fn assert_near(found: &[f64], expected: &[f64], tolerance: f64) {
    let gaps: Vec<f64> = found
        .iter()
        .zip(expected)
        .map(|(found, expected)| found - expected)
        .collect();
    assert!(
        norm(&gaps) <= tolerance * norm(expected),
        "{} of {}",
        norm(&gaps),
        norm(expected)
    );
}

#[test]
fn the_transpose_and_the_pass_belong_to_the_same_matrix_in_every_shape() {
    // Each odd factor, rows fewer than columns, several blocks, and a length that threads share.
    let shapes = [
        (1, 1),
        (3, 700),
        (700, 3),
        (1100, 300),
        (1700, 1500),
        (40_000, 9000),
        (600_000, 70_000),
    ];
    for ((n, d), (precision, tolerance)) in shapes.into_iter().flat_map(|shape| PRECISIONS.map(|of| (shape, of))) {
        let (x, mut stream) = (&mut fast(n, d, precision, 1), Stream::new("vectors", &[]));
        let (v, w) = (stream.direction(d), stream.direction(n));
        let z = times(x, &v);
        let gap = dot(&z, &w) - dot(&v, &transposed_times(x, &w));
        assert!(gap.abs() < 10.0 * tolerance, "{n} × {d} {precision}: {gap}");

        let weigh = |_: usize, first: usize, z: &mut [f64]| {
            z.iter_mut().zip(&w[first..]).for_each(|(z, w)| *z *= w);
            z.len() as f64
        };
        let (mut g, mut rows) = (vec![0.0; d], [0.0]);
        x.pass(&v, &weigh, &mut g, &mut rows).unwrap();
        let weighted: Vec<f64> = z.iter().zip(&w).map(|(z, w)| z * w).collect();
        assert_near(&g, &transposed_times(x, &weighted), tolerance);
        assert_eq!((rows[0], times(x, &v)), (n as f64, z));
    }
}

#[test]
fn products_are_those_of_its_entries_at_any_scale_and_in_both_precisions() {
    let (n, d) = (4000, 40);
    let entries = columns(&mut fast(n, d, Precision::F64, 2));
    for (precision, tolerance) in PRECISIONS {
        for size in [1.0, 1e-200, 1e140] {
            // Parts of the vector differ in size by more than one unit of single precision spans.
            let entry = |(row, entry): (usize, f64)| size * entry * if row < 2000 { 1e-12 } else { 1.0 };
            let w: Vec<f64> = Stream::new("w", &[])
                .direction(n)
                .into_iter()
                .enumerate()
                .map(entry)
                .collect();
            let expected: Vec<f64> = entries.chunks(n).map(|column| dot(column, &w)).collect();
            assert_near(
                &transposed_times(&mut fast(n, d, precision, 2), &w),
                &expected,
                tolerance,
            );
        }
        assert_eq!(times(&mut fast(n, d, precision, 2), &[0.0; 40]), vec![0.0; n]);
    }
}

#[test]
fn entries_and_spectrum_have_the_moments_of_a_gaussian_matrix() {
    for (n, d) in [(1024, 256), (700, 300), (200, 500)] {
        let x = &mut fast(n, d, Precision::F64, 3);
        let (entries, count) = (columns(x), (n * d) as f64);
        // The variances of z, z² and z⁴ are 1, 2 and 96.
        for (power, moment, variance) in [(1, 0.0, 1.0), (2, 1.0, 2.0), (4, 3.0, 96.0)] {
            let mean = entries.iter().map(|entry| entry.powi(power)).sum::<f64>() / count;
            assert!(
                (mean - moment).abs() < 4.5 * (variance / count).sqrt(),
                "{n} × {d}, power {power}: {mean}"
            );
        }

        // E tr (XᵀX)² = n·d·(n + d + 1).
        let trace = norm(&transposed_times(x, &entries)).powi(2);
        assert!((trace / count / (n + d + 1) as f64 - 1.0).abs() < 0.03, "{n} × {d}");
    }
}

#[test]
fn a_covariance_scales_the_columns() {
    let model = GaussianModel::new(300, 5, 0).unwrap();
    let plain = columns(&mut model.fast(0, Precision::F64).unwrap());
    let spiked = &mut model
        .with_covariance(Covariance::Spike(8.0))
        .fast(0, Precision::F64)
        .unwrap();

    let expected: Vec<f64> = plain
        .iter()
        .enumerate()
        .map(|(at, entry)| if at < 300 { 3.0 * entry } else { *entry })
        .collect();
    assert_near(&columns(spiked), &expected, 1e-12);
    let products: Vec<f64> = expected.chunks(300).map(|column| dot(column, &plain[..300])).collect();
    assert_near(&transposed_times(spiked, &plain[..300]), &products, 1e-12);
}

#[test]
fn threads_change_no_bit() {
    let v = Stream::new("v", &[]).direction(150_000);
    let pass = |threads: usize| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let (mut g, mut sum) = (vec![0.0; v.len()], [0.0]);
        let square = |_: usize, _: usize, z: &mut [f64]| dot(z, z);
        pool.install(|| fast(600_000, v.len(), Precision::F32, 0).pass(&v, &square, &mut g, &mut sum))
            .unwrap();
        (g, sum)
    };
    assert!(pass(1) == pass(3));
}

#[test]
fn impossible_shapes_are_refused() {
    let new = |n: usize, d: usize| FastGaussian::new(n, d, Precision::F32, &Stream::new("", &[])).unwrap_err();
    assert!(matches!(new(0, 4), ModelError::Empty { .. }));
    assert!(matches!(new(usize::MAX, 4), ModelError::OutOfMemory { .. }));
    assert!(matches!(new(1 << 60, 4), ModelError::OutOfMemory { .. }));
    assert!(fast(8, 4, Precision::F64, 0).mul(&[1.0; 3], &mut [0.0; 8]).is_err());
}
