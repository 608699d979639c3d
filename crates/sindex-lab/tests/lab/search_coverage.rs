//! The search for a threshold, on curves whose answer is known. `cargo xtask coverage` runs the long form.

use rayon::prelude::*;
use sindex_lab::stats::{Finding, Search, Trend, Within};
use sindex_model::Stream;

const THRESHOLD: f64 = 4.37;
const WITHIN: f64 = 0.1;

/// A share of successes against z, which is ½ at 0 and has the logistic's slope there, or nearly.
type Shape = fn(f64) -> f64;

const LOGISTIC: Shape = |z| 1.0 / (1.0 + (-z).exp());
const SHAPES: [(&str, Shape); 6] = [
    ("logistic", LOGISTIC),
    ("falling", |z| LOGISTIC(-z)),
    ("ramp", |z| (0.5 + z / 4.0).clamp(0.0, 1.0)),
    ("skewed", |z| 0.5f64.powf((-0.72 * z).exp())),
    ("ceiling at 0.8", |z| 0.8 * LOGISTIC(1.33 * z + (5.0f64 / 3.0).ln())),
    ("floor at 0.2", |z| 0.2 + 0.8 * LOGISTIC(1.33 * z + 0.6f64.ln())),
];

fn values() -> Vec<f64> {
    (0..=128).map(|step| 1.0 + 11.0 * f64::from(step) / 128.0).collect()
}

fn finished(mut search: Search, values: &[f64], seed: u64, share: impl Fn(f64) -> f64) -> Search {
    let mut stream = Stream::new("search", &[seed]);
    while search.advance(|place, _| Some(stream.uniform() < share(values[place]))) {}
    search
}

fn searched(seed: u64, trials: usize, expected: Option<Trend>, share: impl Fn(f64) -> f64) -> Search {
    let search = Search::new(&values(), Within::Absolute(WITHIN), trials).unwrap();
    finished(search.expecting(expected), &values(), seed, share)
}

/// The share of `repeats` whose interval holds the threshold, and their mean number of trials.
fn coverage_and_trials(shape: Shape, width: f64, budget: usize, repeats: u64) -> (f64, f64) {
    let repeat = |seed: u64| {
        // The threshold moves, so that it has no one place among the values.
        let threshold = THRESHOLD + 3.0 * seed as f64 / repeats as f64;
        let search = searched(seed, budget, None, |x| shape((x - threshold) / width));
        let covers = match search.finding() {
            Finding::Measured(found) => {
                assert!(search.is_cut_short() || found.high - found.low <= 2.0 * WITHIN + 1e-9);
                (found.low..found.high).contains(&threshold)
            }
            Finding::AtLeast(bound) => bound < threshold,
            Finding::AtMost(bound) => bound > threshold,
            Finding::NotMonotone | Finding::NoCrossing => false,
        };
        (f64::from(covers), search.trials() as f64)
    };
    let (covered, trials) = (0..repeats)
        .into_par_iter()
        .map(repeat)
        .reduce(|| (0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
    (covered / repeats as f64, trials / repeats as f64)
}

/// The trials that an even grid over the range needs at best: a logistic's information is 1/(width·range) a trial.
fn trials_of_even_grid(width: f64) -> f64 {
    (1.96 / WITHIN).powi(2) * width * 11.0
}

#[test]
fn its_interval_covers_with_a_third_of_the_trials_of_a_grid() {
    let (coverage, trials) = coverage_and_trials(LOGISTIC, 0.3, 2000, 200);
    assert!((0.92..=0.98).contains(&coverage), "{coverage}");
    assert!(3.0 * trials < trials_of_even_grid(0.3), "{trials}");
}

#[test]
#[ignore = "takes minutes; `cargo xtask coverage` runs it"]
fn its_interval_covers_on_every_shape_width_and_budget() {
    let mut faults = Vec::new();
    for (name, shape) in SHAPES {
        for (width, budget) in [(0.1, 4000), (0.3, 4000), (0.6, 4000), (0.3, 64), (1.0, 256)] {
            let (coverage, trials) = coverage_and_trials(shape, width, budget, 1000);
            let share = trials / trials_of_even_grid(width);
            let line = format!(
                "{name}, width {width}, budget {budget}: covers {coverage}, {trials:.0} trials, {share:.2} of a grid's"
            );
            println!("{line}");
            // From 92% to 98%, give or take the half percent to which 1000 repeats know it.
            if !(0.915..=0.985).contains(&coverage) {
                faults.push(line);
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn a_range_without_a_threshold_gives_a_bound_or_nothing() {
    for seed in 0..20 {
        let finding = |expected, share: f64| searched(seed, 512, expected, |_| share).finding();
        assert!(matches!(finding(Some(Trend::Rising), 0.05), Finding::AtLeast(bound) if bound > 11.7));
        assert!(matches!(finding(Some(Trend::Rising), 1.0), Finding::AtMost(bound) if bound < 1.3));
        assert!(matches!(finding(Some(Trend::Falling), 1.0), Finding::AtLeast(_)));
        assert_eq!(finding(None, 0.0), Finding::NoCrossing);

        let short_of_half = searched(seed, 512, None, |x| 0.35 * LOGISTIC(x - 5.0));
        assert!(!matches!(short_of_half.finding(), Finding::Measured(_)), "{seed}");
    }
}

#[test]
fn a_curve_at_one_half_throughout_gives_no_value() {
    let is_value = |&seed: &u64| {
        matches!(
            searched(seed, 256, Some(Trend::Rising), |_| 0.5).finding(),
            Finding::Measured(_)
        )
    };
    assert_eq!((0..100).into_par_iter().filter(is_value).count(), 0);
}

#[test]
fn a_curve_that_rises_and_falls_gives_no_value() {
    for seed in 0..20 {
        for (from, to) in [(3.0, 6.0), (2.0, 11.0), (8.0, 10.0)] {
            let hump = |x: f64| LOGISTIC(5.0 * (x - from)) * LOGISTIC(5.0 * (to - x));
            assert_eq!(
                searched(seed, 512, None, hump).finding(),
                Finding::NotMonotone,
                "{seed} {from}"
            );
            let valley = searched(seed, 512, Some(Trend::Rising), |x| 1.0 - hump(x));
            assert_eq!(valley.finding(), Finding::NotMonotone, "{seed} {from}");
        }
    }
}

#[test]
fn a_long_search_on_a_shallow_curve_finds_no_hump_in_its_noise() {
    let is_hump = |&seed: &u64| {
        let search = searched(seed, 3000, None, |x| LOGISTIC((x - THRESHOLD) / 3.0));
        search.finding() == Finding::NotMonotone
    };
    assert!((0..100).into_par_iter().filter(is_hump).count() <= 1);
}

#[test]
fn a_jump_between_whole_numbers_ends_the_search() {
    let values: Vec<f64> = (1..=9).map(f64::from).collect();
    let search = Search::new(&values, Within::Absolute(0.01), 500).unwrap();
    let search = finished(search, &values, 0, |x| f64::from(x >= 4.0));
    let Finding::Measured(found) = search.finding() else {
        panic!()
    };
    assert!(
        (found.low - 3.0).abs() < 0.05 && (found.high - 4.0).abs() < 0.05,
        "{found:?}"
    );
    assert!(search.trials() < 80 && !search.is_cut_short());
}

#[test]
fn units_change_nothing_and_a_relative_search_is_even_in_the_logarithm() {
    let share = |x: f64| LOGISTIC((x - THRESHOLD) / 0.3);
    let found = |map: fn(f64) -> f64, within: Within| {
        let mapped: Vec<f64> = values().into_iter().map(map).collect();
        match finished(Search::new(&mapped, within, 512).unwrap(), &values(), 3, share).finding() {
            Finding::Measured(found) => found.high,
            other => panic!("{other:?}"),
        }
    };
    let plain = found(|x| x, Within::Absolute(WITHIN));
    assert!((found(|x| 1e-9 * x, Within::Absolute(1e-9 * WITHIN)) / 1e-9 - plain).abs() < 0.02);
    assert!((found(f64::exp, Within::Relative(WITHIN.exp_m1())).ln() - plain).abs() < 0.02);
}

#[test]
fn values_that_make_no_range_are_refused() {
    for values in [&[][..], &[1.0], &[2.0, 1.0], &[1.0, f64::NAN], &[0.0, f64::INFINITY]] {
        assert!(Search::new(values, Within::Absolute(0.1), 9).is_none());
    }
    assert!(Search::new(&[0.0, 1.0], Within::Relative(0.1), 9).is_none());
}
