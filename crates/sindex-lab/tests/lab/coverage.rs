//! How often each interval covers the truth, over seeded repeats of real simulations.
//!
//! `cargo xtask coverage` runs the whole study. The truth comes from other seeds, with an X for each trial.

use std::collections::BTreeMap;

use rayon::prelude::*;
use sindex_data::Dataset;
use sindex_lab::stats::{self, Estimate, Line, Quantity, Sample, Trials};
use sindex_lab::{Control, PathPoint, Run, Settings, Spectrum, SpectrumQuery, TrialResult};

const REPEATS: u64 = 400;
const LEAST_COVERAGE: f64 = 0.92;
/// For thresholds and slopes, whose intervals are not built to be wider than 95% needs.
const MOST_COVERAGE: f64 = 0.98;
/// The trials behind a truth. Its error is then a tenth of the standard error of the largest sample.
const TRUTH_TRIALS: usize = 6400;
const TRUTH_SEED: u64 = 1 << 40;
/// With blocks of 8: one block, two unequal ones, four, and eight.
const TRIAL_COUNTS: [usize; 4] = [8, 12, 32, 64];
const MOST_TRIALS: usize = 64;
/// Differences in the last digits, as between the norms of unit vectors, are not misses.
const ROUNDING: f64 = 1e-12;

/// The steps are nearly the same for all trials on one X.
const LINEAR: &str = "link=z eta=0.5 delta=4";
/// The settings whose summaries are measured, at d = 8 unless they say otherwise.
const SUMMARIES: [(&str, &str); 9] = [
    ("hard:8, rare trapped trials", "eta=2/M^2 delta=8 steps=500"),
    ("linear link", LINEAR),
    ("linear link, X decides divergence", "link=z eta=0.9 delta=4 steps=150"),
    ("tanh, noise", "link=tanh noise=0.3 eta=1 delta=6 steps=100"),
    (
        "amplitude loss",
        "link=quadratic loss=amplitude init=spectral delta=6 steps=120",
    ),
    ("sphere, d = 16", "d=16 loss=correlation delta=3 steps=60"),
    (
        "sphere, to overlap² ½",
        "loss=correlation delta=6 stop_overlap=0.5 steps=40",
    ),
    (
        "sphere, another student",
        "link=abs student=quadratic loss=correlation delta=4 steps=60",
    ),
    (
        "one-pass SGD",
        "d=16 loss=correlation method=sgd delta=12 stop_overlap=0.25",
    ),
];

/// Estimates by the name of what they estimate.
type Estimates = Vec<(String, Estimate)>;

fn settings(words: &str, seed: u64, trials: usize) -> Settings {
    let words = format!("d=8 {words} seed={seed} trials={trials}");
    let pairs = words.split(' ').filter_map(|word| word.split_once('='));
    pairs.fold(Settings::new(), |settings, (key, value)| {
        settings.with(key, value).unwrap()
    })
}

/// The trials of one seed, or with `TRUTH_SEED` so many independent ones that their statistics are the truth.
fn plan(words: &str, seed: u64, truth_trials: usize) -> Run {
    let settings = match seed {
        TRUTH_SEED => settings(&format!("{words} block=1"), seed, truth_trials),
        seed => settings(words, seed, MOST_TRIALS),
    };
    settings.resolve().unwrap()
}

struct Simulation {
    run: Run,
    trials: Vec<TrialResult>,
}

impl Simulation {
    fn of(run: Run) -> Self {
        let trials = run.execute(&Control::new()).unwrap();
        Self { run, trials }
    }

    fn new(words: &str, seed: u64) -> Self {
        Self::of(plan(words, seed, TRUTH_TRIALS))
    }

    fn first(&self, count: usize) -> Trials<'_> {
        self.run.statistics(&self.trials[..count.min(self.trials.len())])
    }
}

/// The intervals of one thing, at one setting and number of trials.
#[derive(Default)]
struct Tally {
    repeats: u32,
    covered: u32,
    /// Those with two finite ends.
    closed: u32,
}

impl Tally {
    fn coverage(&self) -> f64 {
        f64::from(self.covered) / f64::from(self.repeats)
    }
}

/// Tallies by setting, by what is estimated, and by the number of trials.
#[derive(Default)]
struct Study(BTreeMap<(String, String), BTreeMap<usize, Tally>>);

impl Study {
    /// `simulate` takes a seed, and `estimate` its result and the number of trials to use.
    fn measure<T>(
        &mut self,
        setting: &str,
        simulate: impl Fn(u64) -> T + Sync,
        estimate: impl Fn(&T, usize) -> Estimates + Sync,
    ) {
        let truth = estimate(&simulate(TRUTH_SEED), usize::MAX);
        let truth: BTreeMap<String, f64> = truth.into_iter().map(|(name, truth)| (name, truth.value)).collect();

        let repeat = |seed| {
            let simulated = simulate(seed);
            TRIAL_COUNTS.map(|count| (count, estimate(&simulated, count)))
        };
        let repeats: Vec<_> = (0..REPEATS).into_par_iter().map(repeat).collect();

        for (count, estimates) in repeats.into_iter().flatten() {
            for (name, Estimate { low, high, .. }) in estimates {
                let (truth, slack) = (truth[&name], ROUNDING * truth[&name].abs());
                let by_count = self.0.entry((setting.into(), name)).or_default();
                let tally = by_count.entry(count).or_default();
                tally.repeats += 1;
                tally.covered += u32::from(low - slack <= truth && truth <= high + slack);
                tally.closed += u32::from((high - low).is_finite());
            }
        }
    }

    fn tally(&self, setting: &str, name: &str, count: usize) -> &Tally {
        &self.0[&(setting.into(), name.into())][&count]
    }

    /// Prints each coverage, with the share of intervals that had two ends, and returns those that are off.
    fn report(&self) -> Vec<String> {
        let mut faults = Vec::new();
        println!("{:64}coverage % (closed %) with {TRIAL_COUNTS:?} trials", "");
        for ((setting, name), by_count) in &self.0 {
            print!("{setting:36}{name:28}");
            for (count, tally) in by_count {
                let closed = 100 * tally.closed / tally.repeats;
                print!("{:7.1} ({closed:3})", 100.0 * tally.coverage());

                // An open end covers for free.
                let is_exact = ["threshold", "slope", "line"].iter().any(|word| name.contains(word)) && closed >= 90;
                let is_too_wide = is_exact && tally.coverage() > MOST_COVERAGE;
                if tally.coverage() < LEAST_COVERAGE || is_too_wide {
                    faults.push(format!("{setting}, {name}, {count} trials: {:.3}", tally.coverage()));
                }
            }
            println!();
        }
        faults
    }
}

fn named<const N: usize>(estimates: [(&str, Option<Estimate>); N]) -> Estimates {
    let with_name = |(name, estimate): (&str, Option<Estimate>)| Some((name.to_string(), estimate?));
    estimates.into_iter().filter_map(with_name).collect()
}

/// Every interval of a row of summary.csv.
fn summary(simulation: &Simulation, count: usize) -> Estimates {
    let trials = simulation.first(count);
    let mut estimates = named([
        ("success", trials.share_reaching(simulation.run.settings().success)),
        ("steps mean", trials.mean_steps().map(|steps| steps.estimate())),
        ("steps median", trials.median_steps().map(|steps| steps.estimate())),
    ]);
    for &(name, field) in TrialResult::FIELDS.iter().filter(|(name, _)| *name != "steps") {
        let sample = trials.sample(Quantity::named(name), field);
        estimates.extend(named([
            (&format!("{name} mean"), sample.mean()),
            (&format!("{name} median"), sample.median()),
        ]));
    }
    estimates
}

/// One X and its labels, from many starts.
fn measure_own_data(study: &mut Study) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("problem.npz");
    let arrays = settings("delta=4", 0, 1).resolve().unwrap().sample().unwrap();
    let arrays: Vec<_> = arrays.iter().map(|(name, array)| (*name, array)).collect();
    sindex_io::write_npz(&file, &arrays).unwrap();

    let simulate = |seed: u64| {
        let trials = if seed == TRUTH_SEED { TRUTH_TRIALS } else { MOST_TRIALS };
        let words = [
            ("eta", "2/M^2".into()),
            ("steps", "300".into()),
            ("seed", seed.to_string()),
        ];
        let settings = words.iter().fold(Settings::new(), |settings, (key, value)| {
            settings.with(key, value).unwrap()
        });
        let data = Dataset::read(&file, None, None).unwrap();
        Simulation::of(settings.with("trials", trials).unwrap().resolve_on(data).unwrap())
    };
    study.measure("a user's one X", simulate, summary);
}

/// The δ at which the mean overlap² or the share of successes reaches a level.
fn measure_thresholds(study: &mut Study) {
    const DELTAS: [f64; 4] = [0.5, 1.5, 4.0, 10.0];
    let ladder =
        |words: &'static str| move |seed| DELTAS.map(|delta| Simulation::new(&format!("{words} delta={delta}"), seed));
    let crossings = |ladder: &[Simulation; 4], count: usize| {
        let crossing = |level: f64, estimate: fn(Trials) -> Option<Estimate>| {
            let estimates = ladder.iter().map(|rung| estimate(rung.first(count)).unwrap());
            let points: Vec<_> = DELTAS.into_iter().zip(estimates).collect();
            Some(stats::crossing_of_band(&points, level))
        };
        let mean_overlap = |trials: Trials| trials.sample(Quantity::OverlapSq, |trial| trial.overlap_sq).mean();
        named([
            ("threshold of a mean", crossing(0.5, mean_overlap)),
            (
                "threshold of a share",
                crossing(0.5, |trials| trials.share_reaching(0.5)),
            ),
        ])
    };
    study.measure("sphere, against δ", ladder("loss=correlation steps=20"), crossings);
    study.measure("linear link, against δ", ladder("link=z eta=0.2 steps=3"), crossings);
}

/// The first recorded step at which overlap² is ½, or else the last.
fn passage(trial: &TrialResult) -> Option<f64> {
    let has_reached = |point: &&PathPoint| point.overlap_sq >= Some(0.5);
    Some(
        trial
            .path
            .iter()
            .find(has_reached)
            .map_or(trial.steps, |point| point.step) as f64,
    )
}

/// Figure 2 in small: paths, passage times, and their line against ln d. Its trials count as independent.
fn measure_paths(study: &mut Study) {
    const DIMENSIONS: [f64; 3] = [8.0, 11.0, 16.0];
    const EARLY_POINT: usize = 10;
    let simulate = |seed| {
        DIMENSIONS.map(|d| Simulation::new(&format!("d={d} eta=2/M^2 steps=60 stop=never record_every=2"), seed))
    };
    let estimate = |runs: &[Simulation; 3], count: usize| {
        let trials = runs.each_ref().map(|run| run.first(count).independent());
        let times = trials.map(|trials| trials.sample(Quantity::Other, passage).mean().unwrap());
        let points: Vec<_> = DIMENSIONS.map(f64::ln).into_iter().zip(times).collect();
        let line = Line::fit(&points).unwrap();

        let early = |quantity, field: fn(&PathPoint) -> Option<f64>| {
            trials[2]
                .sample(quantity, |trial| field(trial.path.get(EARLY_POINT)?))
                .mean()
        };
        let log_error = |trial: &TrialResult| Some(trial.error_sq?.ln());
        named([
            (
                "path of overlap_sq",
                early(Quantity::OverlapSq, |point| point.overlap_sq),
            ),
            ("path of norm", early(Quantity::Norm, |point| point.norm)),
            (
                "path of ln error_sq",
                runs[2].first(count).sample(Quantity::Other, log_error).mean(),
            ),
            ("passage time", Some(times[2])),
            ("slope", Some(line.slope)),
            ("line", Some(line.at(points[0].0))),
        ])
    };
    study.measure("Figure 2", simulate, estimate);
}

/// Points that have no interval of their own, as with one block or one trial each, leave a slope to their scatter.
fn measure_slopes_from_scatter(study: &mut Study) {
    const DELTAS: [f64; 5] = [4.0, 4.5, 5.0, 5.5, 6.0];
    let simulate = |seed| DELTAS.map(|delta| Simulation::new(&format!("link=z eta=0.5 steps=2 delta={delta}"), seed));
    let estimate = |runs: &[Simulation; 5], count: usize| {
        let log_error = |trial: &TrialResult| Some(trial.error_sq?.ln());
        let means = runs
            .each_ref()
            .map(|run| run.first(count).sample(Quantity::Other, log_error).mean().unwrap());
        let slope = |points: [Estimate; 5]| {
            let points: Vec<_> = DELTAS.map(f64::ln).into_iter().zip(points).collect();
            Some(Line::fit(&points)?.slope)
        };
        named([
            ("slope", slope(means)),
            (
                "plain slope",
                slope(means.map(|mean| Estimate::around(mean.value, 0.0))),
            ),
        ])
    };
    study.measure("linear link, power law", simulate, estimate);
}

fn spectra(words: &str, seed: u64) -> (Run, Vec<Spectrum>) {
    let run = plan(words, seed, TRUTH_TRIALS);
    let spectra = run.spectra(SpectrumQuery::new(), &Control::new()).unwrap();
    (run, spectra)
}

fn measure_spectra(study: &mut Study) {
    let estimate = |(run, spectra): &(Run, Vec<Spectrum>), count: usize| {
        let sample = |field: fn(&Spectrum) -> Option<f64>| {
            let numbered = |spectrum: &Spectrum| Some((spectrum.trial / run.trials_per_draw(), field(spectrum)?));
            Sample::in_blocks(spectra.iter().take(count).filter_map(numbered))
        };
        named([
            ("lambda1", sample(|spectrum| Some(spectrum.lambda1)).mean()),
            ("lambda2", sample(|spectrum| spectrum.lambda2).mean()),
            (
                "overlap_sq of v1",
                sample(|spectrum| spectrum.overlap_sq).fractions().mean(),
            ),
        ])
    };
    study.measure("A*, hard:8", |seed| spectra("delta=3", seed), estimate);
    study.measure(
        "A*, quadratic, own X",
        |seed| spectra("link=quadratic delta=3 block=1", seed),
        estimate,
    );
}

/// Theorem 3.1's check resamples at least 48 independent trials at each δ.
fn measure_resampled_threshold(study: &mut Study) {
    const DELTAS: [f64; 3] = [0.5, 2.0, 7.0];
    const FEWEST: usize = 48;
    let simulate = |seed| DELTAS.map(|delta| spectra(&format!("link=quadratic delta={delta} block=1"), seed).1);
    let estimate = |ladder: &[Vec<Spectrum>; 3], count: usize| {
        let overlaps = |rung: &Vec<Spectrum>| {
            rung.iter()
                .take(count.max(FEWEST))
                .filter_map(|top| top.overlap_sq)
                .collect()
        };
        let groups = ladder.each_ref().map(overlaps);
        named([(
            "plain resampled threshold",
            Some(stats::crossing(&DELTAS, &groups, 0.5)),
        )])
    };
    study.measure("A*, 48 or 64 trials", simulate, estimate);
}

/// The change in overlap² that a stop rule makes, on pairs of trials.
fn measure_paired_change(study: &mut Study) {
    const PROBLEM: &str = "d=4 loss=correlation delta=4 steps=600";
    let simulate = |seed| ["settled", "never"].map(|rule| Simulation::new(&format!("{PROBLEM} stop={rule}"), seed));
    let estimate = |[stopped, whole]: &[Simulation; 2], count: usize| {
        let pairs = stopped.trials.iter().zip(&whole.trials).take(count);
        let changes = pairs.filter_map(|(short, long)| Some(short.overlap_sq? - long.overlap_sq?));
        named([(
            "paired change",
            Sample::independent(changes).anywhere_in(-1.0, 1.0).mean(),
        )])
    };
    study.measure("stop rule", simulate, estimate);
}

#[test]
#[ignore = "takes minutes; `cargo xtask coverage` runs it"]
fn every_interval_covers_the_truth() {
    let mut study = Study::default();
    for (name, words) in SUMMARIES {
        study.measure(name, |seed| Simulation::new(words, seed), summary);
    }
    measure_own_data(&mut study);
    measure_spectra(&mut study);
    measure_resampled_threshold(&mut study);
    measure_paired_change(&mut study);

    let faults = study.report();
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
#[ignore = "takes a minute; `cargo xtask coverage` runs it"]
fn thresholds_and_slopes_cover_no_more_than_they_need() {
    let mut study = Study::default();
    measure_thresholds(&mut study);
    measure_paths(&mut study);
    measure_slopes_from_scatter(&mut study);

    let faults = study.report();
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn intervals_of_steps_allow_for_the_shared_x() {
    let with_textbook = |simulation: &Simulation, count: usize| {
        let steps: Vec<f64> = simulation
            .trials
            .iter()
            .take(count)
            .map(|trial| trial.steps as f64)
            .collect();
        let trials = simulation.first(count);
        named([
            ("textbook", stats::mean(&steps)),
            ("mean", trials.mean_steps().map(|steps| steps.estimate())),
            ("median", trials.median_steps().map(|steps| steps.estimate())),
        ])
    };
    let mut study = Study::default();
    let words = "link=z eta=0.5 delta=8 precision=f32 steps=100";
    study.measure("linear", |seed| Simulation::new(words, seed), with_textbook);

    for count in TRIAL_COUNTS {
        let [textbook, mean, median] = ["textbook", "mean", "median"].map(|name| study.tally("linear", name, count));
        assert!(
            textbook.coverage() < 0.7,
            "{count} trials do not depend on each other here"
        );
        assert!(
            mean.coverage().min(median.coverage()) >= LEAST_COVERAGE,
            "{count} trials"
        );
    }
    // An interval without ends would cover too.
    assert!(study.tally("linear", "mean", MOST_TRIALS).closed > 300);
}
