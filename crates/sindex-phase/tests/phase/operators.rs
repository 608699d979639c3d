//! Each kind of X, against a Fourier matrix written out entry by entry.

use std::f64::consts::TAU;
use std::ops::ControlFlow;
use std::sync::Arc;

use sindex_model::Stream;
use sindex_phase::{Complex, Operator, PhaseError, Retrieval, Rows, Sensing, Verdict};

use crate::cases::{Hidden, error, gaussian, intensities, normals, phases};

fn written_out(masks: &[Complex], height: usize, width: usize) -> Vec<Complex> {
    let d = height * width;
    let entry = |index: usize| {
        let (mask, frequency, pixel) = (index / (d * d), index / d % d, index % d);
        let down = (frequency / width * (pixel / width)) as f64 / height as f64;
        let across = (frequency % width * (pixel % width)) as f64 / width as f64;
        masks[mask * d + pixel] * Complex::cis(-TAU * (down + across)) / (d as f64).sqrt()
    };
    (0..masks.len() * d).map(entry).collect()
}

#[test]
fn masks_of_any_size_are_their_matrix() {
    for (height, width) in [(1, 1), (1, 37), (29, 1), (5, 7), (3, 16)] {
        let (random, d) = (&mut Stream::new("sizes", &[]), height * width);
        let (masks, theta) = (normals(5 * d, random), normals(d, random));
        let matrix = Sensing::complex(5 * d, d, written_out(&masks, height, width)).unwrap();
        let x = Sensing::masks(5, height, width, masks).unwrap();

        let (fast, slow) = (x.apply(&theta).unwrap(), matrix.apply(&theta).unwrap());
        assert!(
            fast.iter().zip(slow).all(|(a, b)| (a - b).norm() < 1e-11),
            "{height} × {width}"
        );
        let fit = Retrieval::new().fit(&x, &intensities(&matrix, &theta)).unwrap();
        assert!(
            fit.verdict == Verdict::Recovered && error(&fit, &theta) < 1e-9,
            "{height} × {width}: {fit:?}"
        );
    }
}

#[test]
fn a_frame_of_several_uneven_bands_is_transformed_whole() {
    let (height, width) = (67, 131);
    let mut theta = vec![Complex::ZERO; height * width];
    theta[40 * width + 100] = Complex::ONE;
    let x = Sensing::masks(1, height, width, vec![Complex::ONE; theta.len()]).unwrap();

    for (frequency, z) in x.apply(&theta).unwrap().iter().enumerate() {
        let turns = (frequency / width * 40) as f64 / 67.0 + (frequency % width * 100) as f64 / 131.0;
        assert!((z * (theta.len() as f64).sqrt() - Complex::cis(-TAU * turns)).norm() < 1e-10);
    }
}

#[test]
fn the_scales_of_rows_and_columns_do_not_matter() {
    let (n, d, random) = (160, 40, &mut Stream::new("scales", &[]));
    let columns: Vec<f64> = (0..d).map(|_| 1e-40 * 10f64.powf(3.0 * random.uniform())).collect();
    let rows: Vec<f64> = (0..n).map(|_| (1.5 * random.normal()).exp()).collect();
    let scaled = |(index, entry): (usize, Complex)| entry * rows[index / d] * columns[index % d];
    let entries: Vec<Complex> = normals(n * d, random).into_iter().enumerate().map(scaled).collect();
    let theta = normals(d, random);

    for x in [
        Hidden::sensing(d, entries.clone()),
        Sensing::complex(n, d, entries).unwrap(),
    ] {
        let fit = Retrieval::new().fit(&x, &intensities(&x, &theta)).unwrap();
        assert!(
            fit.verdict == Verdict::Recovered && error(&fit, &theta) < 1e-7,
            "{fit:?}"
        );
    }
}

/// An operator whose adjoint product is spoilt.
struct Spoilt(Hidden, fn(&Hidden, &[Complex], &mut [Complex]));

impl Operator for Spoilt {
    fn shape(&self) -> (usize, usize) {
        self.0.shape()
    }

    fn forward(&self, theta: &[Complex], z: &mut [Complex]) {
        self.0.forward(theta, z);
    }

    fn adjoint(&self, z: &[Complex], theta: &mut [Complex]) {
        self.1(&self.0, z, theta);
    }
}

#[test]
fn a_wrong_adjoint_is_refused_with_its_likely_cause() {
    let refusal = |adjoint| {
        let entries = normals(40 * 8, &mut Stream::new("adjoint", &[]));
        let x = Sensing::operator(Arc::new(Spoilt(Hidden { d: 8, entries }, adjoint))).unwrap();
        Retrieval::new().fit(&x, &[1.0; 40]).unwrap_err().to_string()
    };

    let transposed = refusal(|x, z, theta| {
        x.adjoint(&z.iter().map(Complex::conj).collect::<Vec<_>>(), theta);
        theta.iter_mut().for_each(|entry| *entry = entry.conj());
    });
    assert!(transposed.contains("conjugate transpose"), "{transposed}");
    let scaled = refusal(|x, z, theta| x.adjoint(&z.iter().map(|z| z * 1.01).collect::<Vec<_>>(), theta));
    assert!(scaled.contains("a real factor"), "{scaled}");
    assert!(refusal(|_, _, theta| theta.fill(f64::NAN.into())).contains("the adjoint product holds NaN"));
}

#[test]
fn columns_of_labels_get_the_fits_that_they_would_get_alone_on_any_threads() {
    let random = &mut Stream::new("columns", &[]);
    let x = Sensing::masks(3, 64, 72, phases(3 * 64 * 72, random)).unwrap();
    let labels: Vec<Vec<f64>> = (0..2).map(|_| intensities(&x, &normals(x.d(), random))).collect();

    let together = Retrieval::new()
        .fit_rows(&x, &[&labels[0], &labels[1]], Rows::new())
        .unwrap();
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let alone = one_thread.install(|| Retrieval::new().fit(&x, &labels[1])).unwrap();
    assert!(together[1].theta == alone.theta && together[0].theta != alone.theta);
}

#[test]
fn an_observer_sees_progress_and_can_cancel() {
    let random = &mut Stream::new("cancel", &[]);
    let x = gaussian(120, 40, random);
    let observer = |share: f64| {
        if share < 0.2 {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    };

    let fit = Retrieval::new()
        .with_observer(&observer)
        .fit(&x, &intensities(&x, &normals(40, random)));
    assert_eq!(fit.unwrap_err(), PhaseError::Cancelled);
}
