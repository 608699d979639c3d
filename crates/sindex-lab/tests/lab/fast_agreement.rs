//! The fast design against Gaussian ones, in the laws of whole runs. `cargo xtask agreement` runs the long forms.

use rayon::prelude::*;
use sindex_lab::{Control, DesignKind, Spectrum, SpectrumQuery, TrialResult};
use sindex_links::{Hard, Link, Quadratic};
use sindex_losses::{Correlation, Geometry, Objective};
use sindex_model::{Design, FastGaussian, GaussianModel, Precision};
use sindex_optim::{GradientStep, Optimizer, Trial};

use crate::agreement::{Z_CRITICAL, differ_in_law, differing_reason};
use crate::own::{resolved, trials};

const SETTINGS: [&str; 17] = [
    // Figure 1(b), the first with the paper's whole T.
    "loss=correlation d=32 delta=3 steps=12000 stop=never",
    "loss=correlation d=128 delta=3 steps=2000 stop=never",
    "loss=correlation d=256 delta=2 steps=500 stop=never",
    "loss=correlation d=1024 delta=4 steps=150 stop_overlap=0.5 precision=f32",
    // Rotations of 5, 7 and 3 times a power of two, to whose parts the entries are dealt.
    "loss=correlation d=400 delta=3 steps=300 stop=never precision=f32",
    "loss=correlation d=512 n=1600 steps=200 stop_overlap=0.5 precision=f32",
    "link=quadratic loss=correlation d=600 delta=2.5 steps=100 precision=f32",
    "link=quadratic loss=correlation d=256 delta=3 steps=300",
    "link=quadratic d=64 delta=4 eta=0.03 init_radius=1 steps=400",
    "d=100 delta=5 steps=1500 stop_overlap=0.9",
    "link=relu d=300 n=200 steps=100 noise=0.3",
    "d=256 delta=4 rule=adam eta=0.003 steps=300",
    "link=z1*z2 student=quadratic width=4 d=48 delta=5 steps=300",
    "link=tanh width=3 d=256 delta=2 rule=muon steps=40",
    "method=sgd d=256 delta=5 batch=80 passes=12 eta=0.03 init_radius=1",
    "link=abs d=256 delta=4 covariance=power:1 steps=200",
    "link=smooth:3 loss=correlation method=flow d=32 delta=4 time=10",
];

/// Whether two samples differ in their law, or in the mean of their asinh, which heavy tails cannot upset.
fn differ(a: &[f64], b: &[f64]) -> bool {
    let mean_and_variance = |values: &[f64]| {
        let tamed: Vec<f64> = values.iter().map(|value| value.asinh()).collect();
        let (n, mean) = (tamed.len() as f64, tamed.iter().sum::<f64>() / tamed.len() as f64);
        (
            mean,
            tamed.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (n - 1.0) / n,
        )
    };
    let ((of_a, variance_a), (of_b, variance_b)) = (mean_and_variance(a), mean_and_variance(b));
    // Rounding alone may differ.
    (of_a - of_b).abs() > Z_CRITICAL * (variance_a + variance_b).sqrt() + 1e-6 || differ_in_law(a, b)
}

fn differences(words: &str, exact: &str, count: usize) -> Vec<String> {
    let on = |design: &str| trials(&format!("{words} engine=plain design={design} trials={count} block=1"));
    let (exact, fast) = (on(exact), on("fast"));

    let differing = TrialResult::FIELDS.iter().filter(|(_, field)| {
        let values = |trials: &[TrialResult]| -> Vec<f64> {
            trials
                .iter()
                .map(|trial| field(trial).filter(|value| value.is_finite()).unwrap_or(f64::MAX))
                .collect()
        };
        differ(&values(&exact), &values(&fast))
    });
    let faults = differing
        .map(|(name, _)| name.to_string())
        .chain(differing_reason(&exact, &fast));
    faults.map(|fault| format!("{words}: {fault}")).collect()
}

#[test]
fn short_runs_have_the_law_of_a_stored_x() {
    for words in [
        "loss=correlation d=64 delta=4 steps=60 stop=never",
        "method=sgd link=tanh width=2 d=32 delta=4 batch=16 passes=3 rule=adam covariance=spike:3",
    ] {
        assert_eq!(differences(words, "stored", 300), [""; 0]);
    }
}

#[test]
#[ignore = "takes minutes"]
fn long_runs_have_the_law_of_a_stored_x() {
    let faults: Vec<String> = SETTINGS
        .iter()
        .flat_map(|words| differences(words, "stored", 2000))
        .collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
#[ignore = "takes a minute"]
fn runs_in_65536_dimensions_have_the_law_of_a_lazy_x() {
    let words = "loss=correlation d=65536 delta=4 init=overlap:0.1 steps=20 precision=f32";
    assert_eq!(differences(words, "lazy", 48), [""; 0]);
}

/// Whether the top of a matrix's spectrum has another law than on a stored X.
fn spectra_differ(matrix: &str, words: &str, count: usize) -> bool {
    let request = SpectrumQuery::new()
        .with_matrix(matrix)
        .unwrap()
        .with_tolerance(1e-5)
        .unwrap();
    let [stored, fast] = ["stored", "fast"].map(|design| {
        let run = resolved(&format!("{words} precision=f32 design={design} trials={count} block=1"));
        run.spectra(request, &Control::new()).unwrap()
    });

    let fields: [fn(&Spectrum) -> f64; 3] = [
        |top| top.lambda1,
        |top| top.lambda2.unwrap(),
        |top| top.overlap_sq.unwrap(),
    ];
    fields.iter().any(|field| {
        let values = |spectra: &[Spectrum]| Vec::from_iter(spectra.iter().map(field));
        differ(&values(&stored), &values(&fast))
    })
}

#[test]
#[ignore = "takes a minute"]
fn spectra_have_the_law_of_a_stored_x() {
    assert!(!spectra_differ("a-star", "d=384 delta=2", 2000));
    assert!(!spectra_differ("a-star", "link=quadratic d=256 delta=3", 2000));
    assert!(!spectra_differ(
        "hessian",
        "loss=correlation d=128 delta=4 steps=30",
        2000
    ));
}

/// A trial's whole X.
fn columns_of(n: usize, d: usize, trial: usize) -> Vec<f64> {
    let identity = Vec::from_iter((0..d * d).map(|entry| f64::from(entry % (d + 1) == 0)));
    let mut x = GaussianModel::new(n, d, 0)
        .unwrap()
        .fast(trial, Precision::F64)
        .unwrap();
    let mut columns = vec![0.0; n * d];
    x.mul(&identity, &mut columns).unwrap();
    columns
}

#[test]
fn the_squared_norms_of_rows_vary_as_a_chi_squared_does() {
    const TRIALS: usize = 48;
    for (n, d) in [(1024, 256), (768, 256), (1280, 256), (1600, 512)] {
        let variance = |trial: usize| {
            let columns = columns_of(n, d, trial);
            let norm_sq = |row: usize| columns[row..].iter().step_by(n).map(|entry| entry * entry).sum::<f64>();
            (0..n).map(|row| (norm_sq(row) - d as f64).powi(2)).sum::<f64>() / n as f64
        };
        // Its error is 0.01. Three rounds give 1.11 and 1.13 at 768 and 1280 rows.
        let ratio = (0..TRIALS).map(variance).sum::<f64>() / TRIALS as f64 / (2 * d) as f64;
        assert!((ratio - 1.0).abs() < 0.065, "{n} × {d}: {ratio}");
    }
}

#[test]
fn rows_and_columns_have_one_variance_at_sizes_that_are_no_power_of_two() {
    for (n, d) in [(768, 512), (1792, 512), (1280, 768)] {
        let columns = columns_of(n, d, 0);

        // Runs of 256 rows, and of 256 columns. A Gaussian X has each mean square to 0.4%.
        let of_rows =
            (0..n / 256).map(|run| Vec::from_iter(columns.chunks(n).flat_map(|column| &column[256 * run..][..256])));
        for entries in of_rows.chain(columns.chunks(256 * n).map(Vec::from_iter)) {
            let mean_square = entries.iter().map(|&entry| entry * entry).sum::<f64>() / entries.len() as f64;
            assert!((mean_square - 1.0).abs() < 0.016, "{n} × {d}: {mean_square}");
        }
    }
}

#[test]
fn a_spectrum_gets_a_design_on_which_every_pair_converges() {
    let design = |words: &str| resolved(words).on_design_for_spectra().unwrap().settings().design;
    assert_eq!(design("d=1024"), DesignKind::Fast);
    assert_eq!(design("d=1024 delta=40"), DesignKind::Stored);
    assert_eq!(design("d=1024 design=lazy"), DesignKind::Lazy);
}

/// Spherical descent on the correlation loss, on what the lab's settings cannot ask for.
#[derive(Clone, Copy)]
struct Descent<'a> {
    link: &'a dyn Link,
    n: usize,
    d: usize,
    steps: u64,
    has_axis_as_teacher: bool,
}

impl Descent<'_> {
    /// The overlap² and the loss of each trial, on a fast design of so many `rounds` or else on a stored X.
    fn ends(self, rounds: Option<usize>, count: usize) -> [Vec<f64>; 2] {
        let model = GaussianModel::new(self.n, self.d, 0).unwrap().with_block(1).unwrap();
        let end = |trial: usize| match rounds {
            Some(rounds) => {
                let stream = model.stream("fast", trial);
                self.end(
                    &mut FastGaussian::with_rounds(self.n, self.d, Precision::F32, &stream, rounds).unwrap(),
                    model,
                    trial,
                )
            }
            None => self.end(
                &mut *model.matrix(trial, Precision::F32).unwrap().design(),
                model,
                trial,
            ),
        };
        <(Vec<f64>, Vec<f64>)>::into((0..count).into_par_iter().map(end).unzip())
    }

    fn end(self, x: &mut dyn Design, model: GaussianModel, trial: usize) -> (f64, f64) {
        let axis = (0..self.d).map(|entry| f64::from(entry == 0)).collect();
        let teacher = if self.has_axis_as_teacher {
            axis
        } else {
            model.teacher(trial)
        };
        let mut labels = vec![0.0; self.n];
        x.mul(&teacher, &mut labels).unwrap();
        labels.iter_mut().for_each(|z| *z = self.link.at(*z)[0]);

        let start = model.start(trial);
        let optimizer = Optimizer::new(Objective::new(self.link, &Correlation), self.steps);
        let trial = Trial::new(&labels, &start).with_teacher(&teacher);
        let last = optimizer
            .descend(x, &GradientStep::new(0.1, Geometry::Sphere), &[trial])
            .unwrap()[0]
            .last;
        (last.overlap_sq.unwrap(), last.loss.unwrap())
    }

    /// For each number of `rounds`, whether its trials differ from those on a stored X.
    fn rejects<const N: usize>(self, rounds: [usize; N], count: usize) -> [bool; N] {
        let stored = self.ends(None, count);
        rounds.map(|rounds| {
            stored
                .iter()
                .zip(self.ends(Some(rounds), count))
                .any(|(stored, fast)| differ(stored, &fast))
        })
    }
}

fn on_hard_link(link: &Hard, steps: u64) -> Descent<'_> {
    Descent {
        link,
        n: 512,
        d: 256,
        steps,
        has_axis_as_teacher: false,
    }
}

#[test]
fn one_round_is_rejected() {
    let link = Hard::new(8.0).unwrap();
    assert_eq!(
        on_hard_link(&link, 100).rejects([1, FastGaussian::ROUNDS], 150),
        [true, false]
    );
}

#[test]
#[ignore = "takes a minute"]
fn two_rounds_are_rejected_and_three_serve_a_teacher_along_an_axis() {
    let link = Hard::new(8.0).unwrap();
    // Two rounds show their fault where θ fills only half of its rotation, and not at d = 256.
    let descent = Descent {
        n: 384,
        d: 128,
        ..on_hard_link(&link, 1000)
    };
    assert_eq!(descent.rejects([2, FastGaussian::ROUNDS], 2000), [true, false]);

    for (link, d) in [(&link as &dyn Link, 256), (&Quadratic, 32), (&Quadratic, 256)] {
        let along_axis = Descent {
            link,
            n: 3 * d,
            d,
            steps: 200,
            has_axis_as_teacher: true,
        };
        assert_eq!(along_axis.rejects([FastGaussian::ROUNDS], 2000), [false], "{d}");
    }
}

#[test]
fn a_trial_keeps_its_x_whatever_the_rule_and_the_other_trials() {
    let first_loss = |words: &str| {
        trials(&format!(
            "d=40 design=fast init_radius=1 steps=3 record_every=1 {words}"
        ))[1]
            .path[0]
            .loss
    };
    assert_eq!(first_loss("trials=2"), first_loss("trials=5 rule=adam eta=0.1"));
    assert_ne!(first_loss("trials=2"), first_loss("trials=2 seed=1"));
}

#[test]
fn a_power_method_converges_in_single_precision() {
    let ends =
        trials("link=quadratic loss=correlation d=600 delta=2.5 design=fast engine=plain precision=f32 trials=8");
    assert!(ends.iter().all(|trial| trial.stop == "converged" && trial.steps < 2000));
}

#[test]
fn sgd_on_all_rows_is_descent() {
    for student in ["", "width=3"] {
        let theta = |words: &str| {
            trials(&format!(
                "d=20 n=90 design=fast eta=0.01 init_radius=1 {student} {words}"
            ))
            .remove(0)
            .theta
        };
        let gap = sindex_model::error_sq(
            &theta("method=sgd batch=90 passes=30"),
            &theta("steps=30 engine=plain"),
            false,
        );
        assert!(gap < 1e-24, "{student}: {gap}");
    }
}

#[test]
fn auto_takes_it_only_where_it_is_tested_and_pays() {
    use DesignKind::{Fast, Fresh, Lazy, Stored};
    let long = "loss=correlation d=65536 delta=4 steps=3000";
    for (words, design) in [
        (long, Fast),
        ("d=50000 delta=5 method=sgd batch=15625 passes=64", Fast),
        ("d=20000 rule=adam", Fast),
        ("d=20000 covariance=power:1", Fast),
        ("loss=correlation d=65536 steps=2", Lazy),
        ("loss=correlation d=1024 steps=3000", Fast),
        ("loss=correlation d=1024 steps=3000 engine=plain", Stored),
        ("loss=correlation d=1024 steps=3000 block=8", Stored),
        ("loss=correlation d=128 steps=3000", Stored),
        ("d=1024", Lazy),
        ("d=5000 method=sgd passes=2 batch=1", Stored),
        ("d=65536 method=sgd", Fresh),
        (&format!("{long} memory=2"), Lazy),
        (&format!("{long} rule=isotropic"), Lazy),
        (&format!("{long} init=spectral"), Lazy),
        (&format!("{long} delta=100"), Lazy),
    ] {
        assert_eq!(resolved(words).settings().design, design, "{words}");
    }
}
