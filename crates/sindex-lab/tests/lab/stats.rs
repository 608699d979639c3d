//! Statistics against published tables and their own coverage.

use sindex_lab::stats::{Estimate, Line, MonotoneSpline, bootstrap, fraction, mean, median};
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
