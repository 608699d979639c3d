//! Products against plain loops, and the rules that make them reproducible.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sindex_model::vector::{dot, norm};
use sindex_model::{Basis, GaussianModel, LazyGaussian, Matrix, Precision, Stream, error_sq, overlap_sq};

fn normals(length: usize, size: f64) -> Vec<f64> {
    let mut stream = Stream::new("test", &[length as u64]);
    (0..length).map(|_| size * stream.normal()).collect()
}

fn rows(x: &Matrix) -> Vec<Vec<f64>> {
    let read = |i| {
        let mut row = vec![0.0; x.d()];
        x.read_row(i, &mut row);
        row
    };
    (0..x.n()).map(read).collect()
}

fn pass(x: &Matrix, v: &[f64]) -> (Vec<f64>, Vec<f64>) {
    let weigh = |_: usize, first: usize, z: &mut [f64]| {
        z.iter_mut()
            .enumerate()
            .for_each(|(i, z)| *z *= ((first + i) % 5) as f64);
        z.len() as f64
    };
    let (mut g, mut sums) = (vec![0.0; v.len()], vec![0.0; v.len() / x.d()]);
    x.design().pass(v, &weigh, &mut g, &mut sums).unwrap();
    (g, sums)
}

fn assert_close(found: &[f64], expected: &[f64], precision: Precision) {
    let difference: Vec<f64> = found.iter().zip(expected).map(|(a, b)| a - b).collect();
    assert!(norm(&difference) <= 200.0 * precision.epsilon() * norm(expected));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn products_match_loops(n in 2..4000usize, d in 1..150usize, count in 1..8usize, single: bool, size in -150..30) {
        let precision = if single { Precision::F32 } else { Precision::F64 };
        let x = GaussianModel::new(n, d, 1).unwrap().matrix(0, precision).unwrap();
        let (rows, v) = (rows(&x), normals(d * count, 10f64.powi(size)));
        let (g, sums) = pass(&x, &v);
        prop_assert_eq!(sums, vec![n as f64; count]);
        for (v, g) in v.chunks(d).zip(g.chunks(d)) {
            let z: Vec<f64> = rows.iter().map(|row| row.iter().zip(v).map(|(x, v)| x * v).sum()).collect();
            let w: Vec<f64> = z.iter().enumerate().map(|(i, z)| z * (i % 5) as f64).collect();
            let expected: Vec<f64> = (0..d).map(|j| rows.iter().zip(&w).map(|(row, w)| row[j] * w).sum()).collect();
            let (mut found_z, mut found_g) = (vec![0.0; n], vec![0.0; d]);
            x.design().mul(v, &mut found_z).unwrap();
            x.design().mul_t(&w, &mut found_g).unwrap();
            assert_close(&found_z, &z, precision);
            assert_close(&found_g, &expected, precision);
            assert_close(g, &expected, precision);
            prop_assert_eq!(&pass(&x, v).0[..], g, "a vector's bytes depend on its neighbours");
        }
    }
}

#[test]
fn threads_change_no_bit() {
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            pass(
                &GaussianModel::new(5000, 300, 1)
                    .unwrap()
                    .matrix(0, Precision::F32)
                    .unwrap(),
                &normals(900, 1.0),
            )
        })
    };
    assert_eq!(on(1), on(2));
    assert_eq!(on(1), on(5));
}

#[test]
fn weights_of_any_spread_survive_single_precision() {
    let x = Matrix::from_f32(1000, 1, vec![1.0; 1000]).unwrap();
    let w: Vec<f64> = (0..1000).map(|i| if i < 500 { 1e-80 } else { 1e80 }).collect();
    let mut g = [0.0];
    x.design().mul_t(&w, &mut g).unwrap();
    assert!((g[0] / 5e82 - 1.0).abs() < 1e-4);
}

#[test]
fn wrong_shapes_are_errors() {
    assert!(Matrix::from_f64(2, 2, vec![1.0; 3]).is_err());
    assert!(GaussianModel::new(4, 0, 0).is_err());
    assert!(
        GaussianModel::new(usize::MAX, 1 << 40, 0)
            .unwrap()
            .matrix(0, Precision::F64)
            .is_err()
    );
    assert!(
        Matrix::from_f64(2, 2, vec![1.0; 4])
            .unwrap()
            .design()
            .mul(&[1.0; 3], &mut [0.0; 2])
            .is_err()
    );
}

#[test]
fn draws_are_gaussian_and_paired() {
    let model = GaussianModel::new(2000, 50, 3).unwrap();
    let entries = rows(&model.matrix(0, Precision::F64).unwrap()).concat();
    assert_eq!(entries, rows(&model.matrix(15, Precision::F32).unwrap()).concat());
    assert_ne!(entries, rows(&model.matrix(16, Precision::F64).unwrap()).concat());
    for (power, expected, deviation) in [(1, 0.0, 1.0), (2, 1.0, 1.42), (4, 3.0, 9.8)] {
        let mean = entries.iter().map(|x| x.powi(power)).sum::<f64>() / 1e5;
        assert!((mean - expected).abs() < 4.0 * deviation / 1e5f64.sqrt());
    }
    let teachers = model.teachers(0..20);
    assert_eq!(teachers[18], model.teacher(18));
    assert!(dot(&teachers[3], &teachers[15]).abs() < 1e-15 && (norm(&teachers[15]) - 1.0).abs() < 1e-15);
}

#[test]
fn a_basis_stays_orthonormal_under_cancellation() {
    let mut basis = Basis::new(5000, 30, Precision::F64).unwrap();
    let mut kept: Vec<Vec<f64>> = Vec::new();
    for k in 0..30 {
        let original: Vec<f64> = Stream::new("test", &[k])
            .direction(5000)
            .iter()
            .map(|x| 1.0 + 1e-7 * x)
            .collect();
        let mut v = original.clone();
        let coordinates = basis.orthogonalize(&mut v).unwrap();
        let mut rebuilt = v.clone();
        basis.add_to(&coordinates, &mut rebuilt).unwrap();
        assert_close(&rebuilt, &original, Precision::F64);
        sindex_model::vector::normalize(&mut v);
        assert!(kept.iter().all(|other| dot(other, &v).abs() < 1e-14));
        basis.push(&v).unwrap();
        kept.push(v);
    }
    assert!(basis.push(&kept[0]).is_err());
}

#[test]
fn metrics_ignore_scale_and_sign_as_stated() {
    assert!((overlap_sq(&[-3e-200, 4e-200], &[1.0, 0.0]) - 0.36).abs() < 1e-15);
    assert_eq!(error_sq(&[-1.0, 2.0], &[1.0, 0.0], true), 4.0);
    assert_eq!(error_sq(&[-1.0, 2.0], &[1.0, 0.0], false), 8.0);
}

#[test]
fn order_and_stored_precision_change_no_bit() {
    let (n, d) = (901, 37);
    let entry = |row: usize, column: usize| ((row * 31 + column * column) as f32).sin();
    let rows: Vec<f32> = (0..n * d).map(|at| entry(at / d, at % d)).collect();
    let columns: Vec<f64> = (0..n * d).map(|at| entry(at % n, at / n).into()).collect();
    let v: Vec<f64> = (0..2 * d).map(|at| (at as f64).cos()).collect();
    for precision in [Precision::F64, Precision::F32] {
        let products = |x: Matrix| {
            let (x, mut z, mut g, mut row) = (x.with_precision(precision), vec![0.0; 2 * n], v.clone(), vec![0.0; d]);
            x.design().mul(&v, &mut z).unwrap();
            x.design().mul_t(&z, &mut g).unwrap();
            x.read_row(n - 1, &mut row);
            (z, g, row)
        };
        let fill = |row: usize, to: &mut [f64]| (0..d).for_each(|column| to[column] = entry(row, column).into());
        let native = products(Matrix::from_fn(n, d, precision, fill).unwrap());
        assert_eq!(native, products(Matrix::from_f32(n, d, &rows).unwrap()));
        assert_eq!(native, products(Matrix::from_f64(d, n, &columns).unwrap().transposed()));
    }
}

#[test]
fn products_of_no_vectors_are_empty() {
    let x = Matrix::from_f64(3, 2, vec![1.0; 6]).unwrap();
    let lazy = LazyGaussian::new(3, 2, Precision::F64, 1 << 20, Stream::new("test", &[])).unwrap();
    let leave = |_: usize, _: usize, _: &mut [f64]| 0.0;
    for mut design in [x.design(), x.design_in(Precision::F32), Box::new(lazy)] {
        assert_eq!(design.mul(&[], &mut []), Ok(()));
        assert_eq!(design.mul_t(&[], &mut []), Ok(()));
        assert_eq!(design.pass(&[], &leave, &mut [], &mut []), Ok(()));
        assert_eq!(design.pass_whole(&[], &leave, &mut [], &mut []), Ok(()));
        assert!(design.mul_t(&[], &mut [0.0; 2]).is_err());
    }
}
