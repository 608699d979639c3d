//! Statistics against published tables and their own coverage.

use sindex_lab::stats::{Estimate, Line, MonotoneSpline, Sample, bootstrap, crossing_of_band, fraction, mean, median};
use sindex_model::Stream;

#[test]
fn intervals_match_tables() {
    let estimate = mean(&[1.0, 2.0, 3.0, 4.0, 5.0]).unwrap();
    assert!((estimate.high - 3.0 - 2.776445 * 0.5f64.sqrt()).abs() < 1e-5);
    let wilson = fraction(8, 10).unwrap();
    assert!((wilson.low - 0.4902).abs() < 1e-4 && (wilson.high - 0.9433).abs() < 1e-4);
    assert_eq!(
        median(&(1..=20).map(f64::from).collect::<Vec<_>>()),
        Some(Estimate::new(10.5, 6.0, 15.0))
    );
    assert_eq!((mean(&[]), median(&[]), fraction(0, 0)), (None, None, None));
}

#[test]
fn intervals_cover_about_95_percent() {
    let mut stream = Stream::new("coverage", &[]);
    let (mut slopes, mut means) = (0, 0);
    for _ in 0..400 {
        let points: Vec<_> = (0..6)
            .map(f64::from)
            .map(|x| (x, Estimate::around(2.0 * x + stream.normal(), 0.0)))
            .collect();
        let slope = Line::fit(&points).unwrap().slope;
        slopes += usize::from((slope.low..slope.high).contains(&2.0));
        let estimate = bootstrap(&[(0..40).map(|_| stream.normal()).collect()], |groups| {
            groups[0].iter().sum::<f64>()
        });
        means += usize::from((estimate.low..estimate.high).contains(&0.0));
    }
    assert!(
        (364..=393).contains(&slopes) && (360..=393).contains(&means),
        "{slopes} {means}"
    );
}

#[test]
fn a_crossing_is_never_invented() {
    let spline = MonotoneSpline::fit(&[(1.0, 0.1), (2.0, 0.2), (3.0, 0.3), (4.0, 0.5), (5.0, 0.3)]);
    assert!((spline.crossing(0.15) - 1.5).abs() < 1e-9);
    assert_eq!(
        (spline.crossing(0.05), spline.crossing(0.45)),
        (f64::NEG_INFINITY, f64::INFINITY)
    );
}

#[test]
fn a_share_of_none_has_its_exact_bound_at_any_size() {
    for count in [10, 1000, 1_000_000] {
        let share = Sample::independent(vec![0.0; count]).fractions().mean().unwrap();
        let exact = 1.0 - 0.025f64.powf(1.0 / count as f64);
        assert!(
            share.low == 0.0 && (share.high / exact - 1.0).abs() < 1e-4,
            "{count}: {share:?}"
        );
    }
}

#[test]
fn awkward_samples_have_intervals_that_hold_their_value() {
    let awkward: [&[f64]; 5] = [
        &[1.0],
        &[2.0; 9],
        &[1e-300, 2e-300],
        &[1e300, -1e300, 0.0],
        &[0.0, 1e-18, 1e15],
    ];
    for values in awkward {
        let sample = Sample::in_blocks(values.iter().enumerate().map(|(index, &value)| (index / 2, value)));
        for estimate in [sample.mean(), sample.median()].map(Option::unwrap) {
            assert!(
                estimate.low <= estimate.value && estimate.value <= estimate.high,
                "{values:?}"
            );
        }
    }
    assert_eq!(Sample::independent([]).mean(), None);
}

#[test]
fn standard_errors_are_the_scatter_of_their_estimates() {
    let mut stream = Stream::new("standard errors", &[]);
    for shared in [0.0, 1.0] {
        let mut sample = || {
            let offsets: Vec<f64> = (0..16).map(|_| shared * stream.normal()).collect();
            Sample::in_blocks((0..64).map(|trial| (trial / 4, offsets[trial / 4] + stream.normal())))
        };
        let samples: Vec<Sample> = (0..1000).map(|_| sample()).collect();

        for statistic in [Sample::mean, Sample::median] {
            let estimates = || samples.iter().map(|sample| statistic(sample).unwrap());
            let squares: f64 = estimates().map(|estimate| estimate.value.powi(2)).sum();
            let stated: f64 = estimates()
                .map(|estimate| estimate.standard_error().unwrap().powi(2))
                .sum();
            assert!(
                (0.9..1.2).contains(&(stated / squares).sqrt()),
                "{shared}: {stated} {squares}"
            );
        }
    }
}

#[test]
fn slopes_and_crossings_of_means_cover_about_95_percent() {
    let mut stream = Stream::new("slopes of means", &[]);
    let (mut slopes, mut crossings) = (0, 0);
    for _ in 0..1000 {
        let mut point = |x: f64| {
            (
                x,
                Sample::independent((0..12).map(|_| x + stream.normal()))
                    .mean()
                    .unwrap(),
            )
        };
        let points = [0.0, 2.0, 4.0, 6.0].map(&mut point);

        let (slope, crossing) = (Line::fit(&points).unwrap().slope, crossing_of_band(&points, 2.8));
        slopes += usize::from((slope.low..slope.high).contains(&1.0));
        crossings += usize::from((crossing.low..crossing.high).contains(&2.8));
    }
    assert!(
        [slopes, crossings].iter().all(|covered| (920..=980).contains(covered)),
        "{slopes} {crossings}"
    );
}
