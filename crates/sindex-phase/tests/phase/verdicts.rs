//! The verdict, where it should say no.

use std::collections::BTreeMap;

use rayon::prelude::*;
use sindex_model::Stream;
use sindex_phase::{Complex, ComplexFit, Retrieval, Sensing, StopReason, Verdict};

use crate::cases::{Hidden, error, gaussian, intensities, normal, normals, patterns, phases, picture};

const DESIGNS: [&str; 10] = [
    "scarce",
    "sparse",
    "sparse signs",
    "groups",
    "hinged groups",
    "differences",
    "copies",
    "0/1",
    "sign masks",
    "partial masks",
];
const SIGNALS: [&str; 5] = ["generic", "sparse", "whole", "real", "phases"];

/// A small X that is often too poor to determine θ.
fn hard_design(kind: &str, d: usize, random: &mut Stream) -> Sensing {
    let n = 2 * d + random.index(4 * d);
    let mut matrix = |n: usize, entry: &dyn Fn(usize, usize, &mut Stream) -> Complex| {
        let entries = (0..n * d).map(|index| entry(index / d, index % d, random)).collect();
        if n.is_multiple_of(5) {
            Hidden::sensing(d, entries)
        } else {
            Sensing::complex(n, d, entries).unwrap()
        }
    };
    let unit = |random: &mut Stream| Complex::I.powu(random.index(4) as u32);
    let is_rare = |random: &mut Stream| f64::from(random.index(d) < 3);

    match kind {
        "scarce" => matrix(d + n / 5, &|_, _, random| normal(random)),
        "sparse" => matrix(n, &|_, _, random| normal(random) * is_rare(random)),
        "sparse signs" => matrix(n, &|_, _, random| unit(random) * is_rare(random)),
        "groups" => matrix(n, &|row, column, random| {
            normal(random) * f64::from(row < n % 4 || row % 2 == column % 2)
        }),
        "hinged groups" => matrix(n, &|row, column, random| {
            Complex::from(random.normal() * f64::from(column < n % 4 || row % 2 == column % 2))
        }),
        "differences" => matrix(n, &|row, column, _| match (column + d - row % d) % d {
            0 => Complex::ONE,
            gap if gap == row / d => -Complex::I.powu((n % 2 * gap) as u32),
            _ => Complex::ZERO,
        }),
        "copies" => matrix(n, &|row, column, _| {
            normal(&mut Stream::new("copy", &[(row % (2 * d - 1)) as u64, column as u64]))
        }),
        "0/1" => patterns(n, d, random),
        "sign masks" => Sensing::masks(
            n / d,
            1,
            d,
            (0..n / d * d).map(|_| unit(random).powu(1 + n as u32 % 2)).collect(),
        )
        .unwrap(),
        _ => Sensing::masks(
            n / d + 1,
            1,
            d,
            (0..(n / d + 1) * d)
                .map(|_| unit(random) * random.index(2) as f64)
                .collect(),
        )
        .unwrap(),
    }
}

fn hard_signal(kind: &str, d: usize, random: &mut Stream) -> Vec<Complex> {
    let mut theta: Vec<Complex> = match kind {
        "sparse" => (0..d)
            .map(|_| normal(random) * f64::from(random.index(d) < 2))
            .collect(),
        "whole" => (0..d)
            .map(|_| Complex::new(random.index(3) as f64 - 1.0, random.index(3) as f64 - 1.0))
            .collect(),
        "real" => (0..d).map(|_| random.normal().into()).collect(),
        "phases" => phases(d, random),
        _ => normals(d, random),
    };
    if theta.iter().all(|&entry| entry == Complex::ZERO) {
        theta[0] = Complex::ONE;
    }
    theta
}

/// The fit of a hard case, and whether it is θ*.
fn hard_case(seed: usize) -> (ComplexFit, bool) {
    let random = &mut Stream::new("hard", &[seed as u64]);
    let d = 4 + random.index(17);
    let x = hard_design(DESIGNS[seed % DESIGNS.len()], d, random);
    let mut theta = hard_signal(SIGNALS[seed / DESIGNS.len() % SIGNALS.len()], d, random);

    let is_real = random.index(4) == 0 && x.apply(&vec![Complex::ONE; d]).unwrap().iter().any(|z| z.im != 0.0);
    if is_real {
        theta
            .iter_mut()
            .for_each(|entry| *entry = (entry.re + entry.im / 2.0).into());
    }
    let retrieval = Retrieval::new()
        .with_real(is_real)
        .with_offset(random.index(8) == 0)
        .with_robust(random.index(8) == 0);
    let fit = retrieval.fit(&x, &intensities(&x, &theta)).unwrap();
    // Under masks, a pixel that none lights is outside the support.
    if DESIGNS[seed % DESIGNS.len()].ends_with("masks") {
        fit.unlit.iter().for_each(|pixel| theta[pixel - 1] = Complex::ZERO);
    }
    let is_right = error(&fit, &theta) < 1e-6;
    (fit, is_right)
}

fn check_hard_cases(count: usize) {
    let cases: Vec<(ComplexFit, bool)> = (0..count).into_par_iter().map(hard_case).collect();

    let mut tally = BTreeMap::new();
    for (fit, is_right) in &cases {
        let kind = (fit.verdict.name(), fit.stop == StopReason::Exact, *is_right);
        *tally.entry(kind).or_insert(0) += 1;
    }
    println!("(verdict, exact, right): {tally:?}");

    let is_false = |seed: &usize| cases[*seed].0.verdict == Verdict::Recovered && !cases[*seed].1;
    assert_eq!((0..count).filter(is_false).collect::<Vec<_>>(), [0; 0]);
    // The cases must be hard, and a verdict that never passes would be no verdict.
    assert!(tally[&("failed", true, false)] > count / 8 && tally[&("recovered", true, true)] > count / 8);
}

#[test]
fn no_hard_case_is_falsely_recovered() {
    check_hard_cases(150);
}

#[test]
fn nor_is_a_reflection_that_starts_seldom_find() {
    assert_eq!(hard_case(7118).0.verdict, Verdict::Failed);
}

#[test]
#[ignore = "long"]
fn nor_is_one_of_thousands() {
    check_hard_cases(10_000);
}

#[test]
fn unrelated_labels_fail() {
    for seed in 0..4 {
        let random = &mut Stream::new("unrelated", &[seed]);
        let gains: Vec<f64> = (0..120).map(|_| random.normal().exp()).collect();
        let entries: Vec<Complex> = (0..120 * 6).map(|index| normal(random) * gains[index / 6]).collect();
        let x = if seed % 2 == 0 {
            Hidden::sensing(6, entries)
        } else {
            Sensing::complex(120, 6, entries).unwrap()
        };

        // Long rows have large labels, as under any θ.
        let y: Vec<f64> = gains.iter().map(|gain| (normal(random) * gain).norm_sqr()).collect();
        assert_eq!(Retrieval::new().fit(&x, &y).unwrap().verdict, Verdict::Failed);
    }
}

#[test]
fn so_do_those_whose_longest_row_is_hit_by_chance() {
    let fit = |seed: u64| {
        let random = &mut Stream::new("longest", &[seed]);
        let gains: Vec<f64> = (0..16).map(|_| (4.0 * random.normal()).exp()).collect();
        let entries = (0..16 * 2).map(|index| normal(random) * gains[index / 2]).collect();
        let x = Sensing::complex(16, 2, entries).unwrap();
        let y: Vec<f64> = gains.iter().map(|gain| (normal(random) * gain).norm_sqr()).collect();
        Retrieval::new().with_restarts(2).fit(&x, &y).unwrap()
    };

    let lucky: Vec<ComplexFit> = (0..60)
        .map(fit)
        .filter(|fit| fit.held_out_r_squared > Some(0.9))
        .collect();
    assert!(!lucky.is_empty() && lucky.iter().all(|fit| fit.verdict == Verdict::Failed));
}

fn reason(x: &Sensing, theta: &[Complex]) -> String {
    let fit = Retrieval::new().fit(x, &intensities(x, theta)).unwrap();
    assert_eq!(fit.verdict, Verdict::Failed, "{x:?}: {fit:?}");
    fit.reason
}

#[test]
fn a_failure_names_its_cause() {
    let random = &mut Stream::new("causes", &[]);
    let masks = Sensing::masks(4, 8, 8, phases(256, random)).unwrap();
    // Masks that repeat on three pixels cannot tell where those are.
    let mut repeating = phases(8 * 16, random);
    repeating.chunks_mut(16).for_each(|mask| mask.copy_within(0..3, 5));
    let three_pixels = [normals(3, random), vec![Complex::ZERO; 13]].concat();
    let twice: Vec<Complex> = normals(60 * 4, random)
        .chunks(4)
        .flat_map(|row| [row, &row[..1]].concat())
        .collect();
    let real: Vec<Complex> = (0..10).map(|_| random.normal().into()).collect();

    let causes = [
        (
            reason(&gaussian(30, 16, random), &normals(16, random)),
            "30 usable rows cannot determine 31 real unknowns",
        ),
        (
            reason(&Sensing::masks(8, 1, 16, repeating).unwrap(), &three_pixels),
            "is not unique",
        ),
        (reason(&masks, &[Complex::ZERO; 64]), "no label is above the background"),
        (
            reason(&Sensing::complex(60, 5, twice).unwrap(), &normals(5, random)),
            "5 columns of X have only rank 4",
        ),
        (reason(&patterns(80, 10, random), &real), "fit it as real"),
    ];
    for (reason, cause) in causes {
        assert!(reason.contains(cause), "{reason}");
    }
}

#[test]
fn unlit_pixels_are_named_and_the_others_found() {
    let mut masks = phases(4 * 144, &mut Stream::new("unlit", &[]));
    let mut theta = picture(12);
    masks
        .iter_mut()
        .skip(17)
        .step_by(144)
        .for_each(|entry| *entry = Complex::ZERO);
    let x = Sensing::masks(4, 12, 12, masks).unwrap();

    let fit = Retrieval::new().fit(&x, &intensities(&x, &theta)).unwrap();
    assert_eq!((fit.verdict, &fit.unlit[..]), (Verdict::Recovered, &[18][..]));
    theta[17] = Complex::ZERO;
    assert!(error(&fit, &theta) < 1e-9);
}

#[test]
fn a_column_of_zeros_leaves_its_entry_unknown() {
    let random = &mut Stream::new("zeros", &[]);
    let entries = (0..60 * 8)
        .map(|index| normal(random) * f64::from(index % 8 != 2))
        .collect();
    let reason = reason(&Sensing::complex(60, 8, entries).unwrap(), &normals(8, random));
    assert!(
        reason.contains("on the others alone the verdict is recovered"),
        "{reason}"
    );
}

#[test]
fn a_real_x_has_a_twin_whatever_the_phases_of_its_rows() {
    let random = &mut Stream::new("twin", &[]);
    let turns = phases(80, random);
    let entries = (0..80 * 16).map(|index| turns[index / 16] * random.normal()).collect();
    let (x, theta) = (Sensing::complex(80, 16, entries).unwrap(), normals(16, random));

    let fit = Retrieval::new().fit(&x, &intensities(&x, &theta)).unwrap();
    assert!(
        fit.verdict == Verdict::Recovered && fit.conjugate_ambiguous && error(&fit, &theta) < 1e-9,
        "{fit:?}"
    );
}
