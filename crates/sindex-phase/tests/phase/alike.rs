//! Real and complex fits decide alike.
//!
//! A real X whose rows are turned by random phases is complex, and has the same labels under a real θ.

use sindex_fit::{Estimator, Verdict};
use sindex_model::{Matrix, Stream};
use sindex_phase::{Complex, Retrieval, Sensing};

use crate::cases::{phases, poisson};

const ROWS: usize = 400;
const ENTRIES: usize = 6;

/// The verdict, the power of the noise, and the outliers.
type Decisions = (Verdict, u32, Vec<usize>);

/// Of both fits, on the labels that `measure` makes of each row's intensity, whose mean is 1.
fn decisions(is_robust: bool, measure: fn(usize, f64, &mut Stream) -> f64) -> [Decisions; 2] {
    let random = &mut Stream::new("alike", &[]);
    let entries: Vec<f64> = (0..ROWS * ENTRIES).map(|_| random.normal()).collect();
    let intensity = |row: &[f64]| row.iter().sum::<f64>().powi(2) / ENTRIES as f64;
    let labels = entries.chunks(ENTRIES).enumerate();
    let labels: Vec<f64> = labels.map(|(row, x)| measure(row, intensity(x), random)).collect();

    let turns = phases(ROWS, random);
    let turned = entries
        .iter()
        .enumerate()
        .map(|(index, entry)| turns[index / ENTRIES] * entry);
    let turned = Sensing::complex(ROWS, ENTRIES, turned.collect::<Vec<Complex>>()).unwrap();
    let complex = Retrieval::new().with_real(true).with_robust(is_robust);
    let complex = complex.fit(&turned, &labels).unwrap();

    let real = Estimator::parse("quadratic").unwrap().with_robust(is_robust);
    let real = real
        .fit(&Matrix::from_f64(ROWS, ENTRIES, entries).unwrap(), &labels)
        .unwrap();
    [
        (real.verdict, real.noise_power, real.outliers),
        (complex.verdict, complex.noise_power, complex.outliers),
    ]
}

#[test]
fn the_same_labels_get_the_same_decisions() {
    use Verdict::{Approximate, Failed, Recovered};
    type Case = (bool, fn(usize, f64, &mut Stream) -> f64, Decisions);
    let cases: [Case; 9] = [
        (false, |_, y, _| f64::from(y as f32), (Recovered, 0, vec![])),
        (
            false,
            |_, y, random| y + 1e-4 * random.normal(),
            (Approximate, 0, vec![]),
        ),
        (
            false,
            |_, y, random| y + 0.5 * random.normal(),
            (Approximate, 0, vec![]),
        ),
        (
            false,
            |_, y, random| poisson(50.0 * y, random),
            (Approximate, 1, vec![]),
        ),
        (
            false,
            |_, y, random| y * (1.0 + 0.1 * random.normal()),
            (Approximate, 2, vec![]),
        ),
        // A growth too slight to be sure of.
        (
            false,
            |_, y, random| y + 0.05 * (1.0 + 0.12 * y) * random.normal(),
            (Approximate, 0, vec![]),
        ),
        (false, |_, _, random| random.uniform(), (Failed, 0, vec![])),
        (true, |row, y, _| y + f64::from(row == 7), (Recovered, 0, vec![8])),
        // Four deviations are noise, and seven are not.
        (
            true,
            |row, y, random| {
                y + 0.05
                    * match row {
                        7 => 4.0,
                        20 => 7.0,
                        _ => random.normal(),
                    }
            },
            (Approximate, 0, vec![21]),
        ),
    ];
    for (index, (is_robust, measure, expected)) in cases.into_iter().enumerate() {
        assert_eq!(
            decisions(is_robust, measure),
            [expected.clone(), expected],
            "case {index}"
        );
    }
}
