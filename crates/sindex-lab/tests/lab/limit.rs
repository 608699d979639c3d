//! The limit d = ∞ against runs in finite dimensions, and its errors against its own scatter.

use sindex_lab::stats::{self, Estimate};
use sindex_lab::{Control, GainSeries, GainStudy, MeanFieldQuery, PathPoint, Registry, Settings, TrialResult};

/// Links and steps on which the gain is compared with real runs.
const PROBLEMS: [&str; 6] = [
    "link=hard:8 eta=0.1",
    "link=hard:8 eta=0.03",
    "link=smooth:8 eta=0.1",
    "link=smooth:8 eta=0.03",
    "link=abs eta=0.5 noise=0.3",
    "link=abs eta=0.15 noise=0.3",
];
const SMALL_OVERLAP: f64 = 0.01;
/// Two 95% intervals, joined, are widened by this to about three and a half standard errors.
const WIDENING: f64 = 1.75;

fn settings(words: &str) -> Settings {
    let pairs = words.split(' ').map(|word| word.split_once('=').unwrap());
    pairs.fold(Settings::new(), |settings, (key, value)| {
        settings.with(key, value).unwrap()
    })
}

fn trials(words: &str) -> Vec<TrialResult> {
    settings(words).resolve().unwrap().execute(&Control::new()).unwrap()
}

fn gain(words: &str, rows: usize) -> GainSeries {
    let study = GainStudy::new(&settings(words)).unwrap().with_rows(rows).unwrap();
    study.execute(&Control::new()).unwrap().remove(0)
}

fn half_width(estimate: Estimate) -> f64 {
    estimate.high - estimate.value
}

fn agree(a: Estimate, b: Estimate) -> bool {
    (a.value - b.value).abs() <= WIDENING * half_width(a).hypot(half_width(b))
}

/// The gain from pairs of runs that differ only in the sign of their small overlap.
fn measured_gain(words: &str) -> Estimate {
    let run = |start: f64| {
        trials(&format!(
            "loss=correlation precision=f32 stop=never init=overlap:{start} {words}"
        ))
    };
    let pairs = run(SMALL_OVERLAP).into_iter().zip(run(-SMALL_OVERLAP));
    let gain =
        |(up, down): (TrialResult, TrialResult)| (up.overlap.unwrap() - down.overlap.unwrap()) / (2.0 * SMALL_OVERLAP);
    stats::mean(&pairs.map(gain).collect::<Vec<_>>()).unwrap()
}

/// `power` is a relative error in the gain that the comparison must be able to see.
fn assert_gain_agrees_with(runs: &str, steps: usize, power: f64) {
    for problem in PROBLEMS {
        let problem = format!("{problem} delta=4 steps={steps}");
        let predicted = gain(&problem, 50_000).at(steps).unwrap();
        let measured = measured_gain(&format!("{problem} {runs}"));
        println!("{problem} {runs}: {predicted:.3?} against {measured:.3?}");

        assert!(agree(predicted, measured), "{problem}");
        assert!(
            !agree(predicted.map(|gain| (1.0 + power) * gain), measured),
            "{problem}"
        );
    }
}

#[test]
fn the_gain_is_that_of_real_runs() {
    assert_gain_agrees_with("design=lazy d=20000 trials=24", 4, 0.2);
    assert_gain_agrees_with("engine=plain d=512 trials=256", 3, 0.3);
}

#[test]
#[ignore = "takes minutes; `cargo xtask limit` runs it"]
fn the_gain_is_that_of_longer_runs() {
    assert_gain_agrees_with("design=lazy d=100000 trials=32", 12, 0.25);
    assert_gain_agrees_with("engine=plain d=1024 trials=512", 4, 0.2);
}

/// Studies on few rows, set against one on many.
struct Calibration {
    /// Their mean error in ln G, with the bias removed and with it left in.
    error: Estimate,
    raw_error: Estimate,
    /// The mean standard error that they state.
    stated: f64,
    /// The share of their 95% intervals that cover.
    covered: f64,
    /// The studies that reached the last step.
    whole: usize,
}

fn calibration(problem: &str, steps: usize, rows: usize, studies: usize) -> Calibration {
    let problem = format!("{problem} steps={steps}");
    let truth = gain(&format!("{problem} trials=24"), 16 * rows)
        .log_ratio(steps, 0)
        .unwrap();

    // A study that breaks down states nothing about the last step.
    let studies = (1..=studies).map(|seed| gain(&format!("{problem} seed={seed}"), rows));
    let whole: Vec<GainSeries> = studies.filter(|series| series.end.is_none()).collect();
    let count = whole.len() as f64;

    let (mut errors, mut raw_errors, mut stated, mut covered) = (Vec::new(), Vec::new(), 0.0, 0.0);
    for series in &whole {
        let (log_gain, last) = (series.log_ratio(steps, 0).unwrap(), series.table().pop().unwrap());
        errors.push(log_gain.value - truth.value);
        raw_errors.push(log_gain.value + last.bias - truth.value);
        stated += last.gain_se.unwrap() / last.gain / count;
        covered += f64::from((log_gain.low..=log_gain.high).contains(&truth.value)) / count;
    }

    let with_truth = |errors: &[f64]| {
        let mean = stats::mean(errors).unwrap();
        Estimate::around(mean.value, half_width(mean).hypot(half_width(truth)))
    };
    Calibration {
        error: with_truth(&errors),
        raw_error: with_truth(&raw_errors),
        stated,
        covered,
        whole: whole.len(),
    }
}

#[test]
fn the_bias_of_few_rows_is_seen_and_removed() {
    let found = calibration("delta=8", 80, 5200, 16);

    assert!(found.raw_error.low > 0.0, "{:?}", found.raw_error);
    assert!(
        found.error.value.abs() < found.raw_error.value / 2.0,
        "{:?}",
        found.error
    );
}

#[test]
#[ignore = "takes minutes; `cargo xtask limit` runs it"]
fn stated_errors_hold() {
    for (problem, steps, rows) in [("delta=3", 64, 4096), ("delta=6", 64, 4096), ("delta=12", 48, 4800)] {
        let found = calibration(problem, steps, rows, 400);
        println!(
            "{problem}, {steps} steps, {rows} rows, {} studies: bias {:.3?}, of which is left {:.3?}; \
             stated error {:.3}; covers {:.3}",
            found.whole, found.raw_error, found.error, found.stated, found.covered
        );

        assert!(found.error.value.abs() < found.stated);
        assert!(found.covered >= 0.92);
    }
}

/// The largest gap, over the steps and `fields`, between the mean of some trials and the limit of `of_limit`.
fn largest_gap(words: &str, of_limit: &str, fields: &[&str]) -> f64 {
    let trials = trials(&format!("{words} stop=never precision=f32 record_every=1"));
    let run = settings(&format!("{words} stop=never {of_limit}")).resolve().unwrap();
    let last = trials[0].path.last().unwrap();
    let limit = MeanFieldQuery::new(run.settings(), &Registry::builtin())
        .follow(&trials[0], &trials[0], &Control::new())
        .unwrap();
    assert_eq!(limit.points.last().unwrap().step, last.step);

    let mut largest: f64 = 0.0;
    for (_, field) in PathPoint::FIELDS.iter().filter(|(name, _)| fields.contains(name)) {
        for point in &limit.points {
            let values = trials
                .iter()
                .map(|trial| field(&trial.path[point.step as usize]).unwrap());
            let mean = values.sum::<f64>() / trials.len() as f64;
            largest = largest.max((field(point).unwrap() - mean).abs() / mean.abs().max(1.0));
        }
    }
    largest
}

#[test]
fn paths_are_those_of_real_runs() {
    let figure_1b = "loss=correlation delta=6 init=overlap:0.3 steps=60";
    let figure_2 = "init=overlap:0.3 init_radius=1e-3 steps=2500";
    let odd_and_noisy = "link=tanh student=relu noise=0.5 delta=3 init=overlap:-0.2 eta=0.3 steps=40";

    for problem in [figure_1b, figure_2, odd_and_noisy] {
        let words = format!("{problem} design=lazy d=10000 trials=4");
        let fields = ["overlap_sq", "norm", "loss"];
        let gap = largest_gap(&words, "seed=0", &fields);
        assert!(gap < 0.04, "{problem}: {gap}");

        let gap = largest_gap(&words, "delta=2", &fields);
        assert!(gap > 0.08, "{problem}, against the limit of another δ: {gap}");
    }
}

/// The share of seeds whose band, at a quarter, half, three quarters and the end of the path, meets the interval of
/// runs in a large dimension.
fn band_coverage(problem: &str, runs: &str, seeds: usize) -> f64 {
    let trials = trials(&format!(
        "{problem} {runs} design=lazy stop=never precision=f32 record_every=1"
    ));
    let (mut covered, mut ends) = (0, Vec::new());
    for seed in 0..seeds {
        let run = settings(&format!("{problem} stop=never seed={seed}"))
            .resolve()
            .unwrap();
        let limit = MeanFieldQuery::new(run.settings(), &Registry::builtin())
            .follow(&trials[0], &trials[0], &Control::new())
            .unwrap();

        let is_covered = |quarter: &usize| {
            let step = quarter * (limit.points.len() - 1) / 4;
            let measured = trials.iter().map(|trial| trial.path[step].overlap_sq.unwrap());
            let measured = stats::mean(&Vec::from_iter(measured)).unwrap();
            limit.low[step].overlap_sq <= Some(measured.high) && Some(measured.low) <= limit.high[step].overlap_sq
        };
        covered += (1..=4).filter(is_covered).count();
        ends.push(limit.points.len() - 1);
    }

    let share = covered as f64 / (4 * seeds) as f64;
    println!("{problem}: covers {share:.3}, and ends at {ends:?}");
    share
}

#[test]
#[ignore = "takes minutes; `cargo xtask limit` runs it"]
fn the_band_of_a_path_holds_real_runs() {
    for (problem, runs) in [
        ("loss=correlation init=overlap:0.1 steps=40", "d=100000 trials=16"),
        (
            "link=quadratic loss=correlation init=overlap:0.1 steps=30",
            "d=200000 trials=16",
        ),
        (
            "link=quadratic geometry=sphere eta=0.01 init=overlap:0.05 steps=700",
            "d=100000 trials=8",
        ),
    ] {
        assert!(
            band_coverage(&format!("{problem} delta=6"), runs, 6) >= 0.9,
            "{problem}"
        );
    }
}
