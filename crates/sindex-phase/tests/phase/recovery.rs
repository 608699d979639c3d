//! How few rows are enough.

use std::time::Instant;

use sindex_model::Stream;
use sindex_phase::{Complex, Peer, Retrieval, Sensing, Verdict, relative_error};

use crate::cases::{Hidden, error, gaussian, intensities, normals, patterns, phases, picture};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Kind {
    Gaussian,
    RealTheta,
    Patterns,
    /// The size is the picture's side, and δ the number of masks.
    Masks,
    Products,
    Outliers,
}

fn is_recovered(kind: Kind, size: usize, delta: f64, seed: u64) -> bool {
    let random = &mut Stream::new("recovery", &[seed]);
    let n = (delta * size as f64).round() as usize;
    let x = match kind {
        Kind::Gaussian | Kind::RealTheta | Kind::Outliers => gaussian(n, size, random),
        Kind::Patterns => patterns(n, size, random),
        Kind::Masks => Sensing::masks(delta as usize, size, size, phases(n * size, random)).unwrap(),
        Kind::Products => Hidden::sensing(size, normals(n * size, random)),
    };
    let theta = match kind {
        Kind::RealTheta => (0..size).map(|_| Complex::from(random.normal())).collect(),
        Kind::Masks => picture(size),
        _ => normals(size, random),
    };

    let mut y = intensities(&x, &theta);
    if kind == Kind::Outliers {
        // Slight ones, gross ones, and dead pixels.
        let reach = [3.0, 30.0, 1000.0, 0.0][seed as usize % 4] * size as f64;
        y.iter_mut()
            .step_by(20)
            .for_each(|label| *label = reach * random.uniform());
    }

    let retrieval = Retrieval::new()
        .with_real(kind == Kind::RealTheta)
        .with_robust(kind == Kind::Outliers);
    let fit = retrieval.fit(&x, &y).unwrap();
    let is_close = error(&fit, &theta) < 1e-6;
    assert!(is_close || fit.verdict != Verdict::Recovered, "{kind:?}, seed {seed}");
    fit.verdict == Verdict::Recovered
}

fn check(table: &[(Kind, usize, f64, usize, u64)]) {
    let mut misses = Vec::new();
    for &(kind, size, delta, least, trials) in table {
        let started = Instant::now();
        let recovered = (0..trials)
            .filter(|&seed| is_recovered(kind, size, delta, seed))
            .count();
        let seconds = started.elapsed().as_secs_f64() / trials as f64;
        println!("{kind:?}, size {size}, δ = {delta}: {recovered} of {trials}, {seconds:.2} s each");
        misses.extend((recovered < least).then_some(kind));
    }
    assert_eq!(misses, []);
}

#[test]
fn each_kind_of_x_needs_few_rows() {
    check(&[
        (Kind::Gaussian, 128, 2.3, 4, 4),
        (Kind::RealTheta, 128, 1.25, 4, 4),
        (Kind::Patterns, 64, 3.0, 4, 4),
        (Kind::Masks, 48, 3.0, 2, 2),
        (Kind::Products, 48, 2.6, 2, 2),
        (Kind::Outliers, 96, 3.2, 4, 4),
    ]);
}

#[test]
#[ignore = "long"]
fn the_manuals_table() {
    check(&[
        (Kind::Gaussian, 256, 2.25, 19, 20),
        (Kind::RealTheta, 256, 1.2, 19, 20),
        (Kind::Patterns, 128, 3.0, 19, 20),
        (Kind::Masks, 256, 3.0, 10, 10),
        (Kind::Outliers, 256, 3.0, 9, 10),
        (Kind::Products, 256, 2.5, 19, 20),
        (Kind::Gaussian, 1000, 2.1, 9, 10),
    ]);
}

#[test]
fn the_peers_need_more_rows() {
    let errors_at = |n: usize| {
        let random = &mut Stream::new("peers", &[]);
        let (x, theta) = (gaussian(n, 48, random), normals(48, random));
        let estimate = |peer| {
            Retrieval::new()
                .estimate_by(peer, &x, &intensities(&x, &theta))
                .unwrap()
        };
        [Peer::WirtingerFlow, Peer::Raar].map(|peer| relative_error(&estimate(peer), &theta))
    };
    assert!(errors_at(8 * 48).iter().all(|&error| error < 1e-6));
    assert!(errors_at(90).iter().all(|&error| error > 0.1));
}
