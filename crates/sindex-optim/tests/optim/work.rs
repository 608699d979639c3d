//! How much work each engine does, counted from outside, so that a slowdown shows without a clock.
//!
//! The expected counts are a snapshot. One that falls is welcome, and should be written down here.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use sindex_links::Link;
use sindex_losses::{Correlation, Geometry, Objective, Squared};
use sindex_model::{Design, ModelError, Precision, RowMap, Stream, error_sq};
use sindex_optim::{FreshSamples, GradientStep, Optimizer, Outcome, Schedule, StopRule};

use crate::case::Case;

/// Counts how often X is read, and the products that those readings serve.
struct CountingDesign<'a> {
    design: Box<dyn Design + 'a>,
    readings: usize,
    products: usize,
}

impl CountingDesign<'_> {
    fn count(&mut self, products: usize) -> &mut dyn Design {
        self.readings += 1;
        self.products += products;
        &mut *self.design
    }
}

impl Design for CountingDesign<'_> {
    fn n(&self) -> usize {
        self.design.n()
    }

    fn d(&self) -> usize {
        self.design.d()
    }

    fn mul(&mut self, v: &[f64], z: &mut [f64]) -> Result<(), ModelError> {
        self.count(v.len() / self.d()).mul(v, z)
    }

    fn mul_t(&mut self, w: &[f64], g: &mut [f64]) -> Result<(), ModelError> {
        self.count(w.len() / self.n()).mul_t(w, g)
    }

    fn pass(&mut self, v: &[f64], f: &dyn RowMap, g: &mut [f64], sums: &mut [f64]) -> Result<(), ModelError> {
        self.count(2 * sums.len()).pass(v, f, g, sums)
    }
}

/// Counts the calls to a link, and the values that they ask for.
struct CountingLink {
    link: Arc<dyn Link>,
    is_costly: bool,
    calls: AtomicUsize,
    values: AtomicUsize,
}

impl CountingLink {
    fn new(case: &Case, is_costly: bool) -> Self {
        Self {
            link: case.link.clone(),
            is_costly,
            calls: 0.into(),
            values: 0.into(),
        }
    }

    fn count(&self, values: usize) -> &dyn Link {
        self.calls.fetch_add(1, Relaxed);
        self.values.fetch_add(values, Relaxed);
        &*self.link
    }
}

impl Link for CountingLink {
    fn at(&self, z: f64) -> [f64; 3] {
        self.count(1).at(z)
    }

    fn at_each(&self, z: &[f64]) -> Vec<[f64; 3]> {
        self.count(z.len()).at_each(z)
    }

    fn block(&self, z: &[f64], values: &mut [f64], slopes: &mut [f64]) {
        self.count(z.len()).block(z, values, slopes);
    }

    fn range(&self) -> (f64, f64) {
        self.link.range()
    }

    fn is_costly_to_call(&self) -> bool {
        self.is_costly
    }
}

/// Readings of X, products with X or Xᵀ, and the largest basis.
fn work(case: &Case, run: impl FnOnce(&mut dyn Design) -> Vec<Outcome>) -> [usize; 3] {
    let mut design = CountingDesign {
        design: case.x.design(),
        readings: 0,
        products: 0,
    };
    let basis = run(&mut design).iter().map(|outcome| outcome.basis_size).max().unwrap();
    [design.readings, design.products, basis]
}

/// An adaptive engine's counts move a little with the rounding of each kind of processor.
fn assert_near(found: [usize; 3], expected: [usize; 3]) {
    let is_near = |(found, expected): (&usize, usize)| found.abs_diff(expected) <= expected / 10;
    assert!(
        found.iter().zip(expected).all(is_near),
        "{found:?} where {expected:?} were expected"
    );
}

#[test]
fn plain_and_batched_read_x_once_a_step() {
    let case = Case::new("hard:8", 400, 40, 1e-3, Precision::F64);
    let optimizer = case.optimizer(&Squared, 99).with_stop(StopRule::Never);
    let (rule, trials) = (GradientStep::new(0.01, Geometry::Euclidean), case.trials());

    // Each trial's end is judged with one more product.
    assert_eq!(
        work(&case, |x| optimizer.descend(x, &rule, &trials[..1]).unwrap()),
        [101, 201, 0]
    );
    assert_eq!(
        work(&case, |x| optimizer.descend(x, &rule, &trials).unwrap()),
        [105, 1005, 0]
    );
}

#[test]
fn krylov_needs_few_vectors_for_many_steps() {
    let case = Case::new("quadratic", 2400, 400, 1.0, Precision::F64);
    let (optimizer, rule) = (
        case.optimizer(&Correlation, 30_000),
        GradientStep::new(0.1, Geometry::Sphere),
    );
    assert_near(
        work(&case, |x| optimizer.krylov(x, &rule, &case.trials()).unwrap()),
        [35, 330, 35],
    );
}

#[test]
fn subspace_needs_few_products_for_figure_2() {
    let case = Case::new("hard:8", 4000, 400, 1e-5, Precision::F64);
    let (optimizer, rule) = (
        case.optimizer(&Squared, 20_000),
        GradientStep::new(0.1 / 64.0, Geometry::Euclidean),
    );
    assert_near(
        work(&case, |x| {
            vec![optimizer.subspace(x, &rule, &case.trials()[0]).unwrap()]
        }),
        [132, 132, 65],
    );
}

#[test]
fn the_flow_needs_few_gradients() {
    let case = Case::new("smooth:8", 400, 40, 1e-3, Precision::F64);
    let (optimizer, trial) = (case.optimizer(&Squared, 100_000), case.trials()[0]);
    assert_near(
        work(&case, |x| {
            vec![optimizer.flow(x, Geometry::Euclidean, 5.0, &trial).unwrap()]
        }),
        [2118, 4235, 0],
    );
}

#[test]
fn sgd_and_the_chain_evaluate_each_sample_once() {
    let case = Case::new("hard:8", 400, 40, 1.0, Precision::F64);
    let (rule, stream) = (GradientStep::new(0.001, Geometry::Sphere), Stream::new("test", &[]));

    let link = CountingLink::new(&case, false);
    let optimizer = Optimizer::new(Objective::new(&link, &Squared), 400);
    optimizer
        .sgd(&case.x, &rule, Schedule::new(1, stream.clone()), &case.trials()[0])
        .unwrap();
    // The judge takes all rows again for the losses of θ = 0 and of each end, and to see whether the last is flat.
    assert_eq!(link.values.swap(0, Relaxed), 5 * 400);

    // The chain's judge takes a fixed number of rows, however long the run.
    let [short, long] = [400, 1000].map(|n| {
        let samples = FreshSamples::new(&*case.link, n, 1_000_000, 1.0);
        let optimizer = Optimizer::new(Objective::new(&link, &Squared), n);
        optimizer.chain(&samples, &rule, &vec![stream.clone(); 32]).unwrap();
        link.values.swap(0, Relaxed)
    });
    assert_eq!((short, long - short), (32 * (400 + 2048), 32 * 600));
}

#[test]
fn a_costly_link_is_called_for_all_rows_at_once_and_learns_the_same() {
    let case = Case::new("hard:8", 3000, 100, 0.1, Precision::F64);
    let (rule, trial) = (GradientStep::new(0.003, Geometry::Euclidean), case.trials()[0]);
    let schedule = || Schedule::new(300, Stream::new("test", &[]));
    let engines: [&dyn Fn(Optimizer) -> Outcome; 3] = [
        &|optimizer| {
            optimizer
                .descend(&mut *case.x.design(), &rule, &[trial])
                .unwrap()
                .remove(0)
        },
        &|optimizer| optimizer.sgd(&case.x, &rule, schedule(), &trial).unwrap(),
        &|optimizer| optimizer.subspace(&mut *case.x.design(), &rule, &trial).unwrap(),
    ];
    for engine in engines {
        let [(cheap, cheap_calls), (costly, calls)] = [false, true].map(|is_costly| {
            let link = CountingLink::new(&case, is_costly);
            (
                engine(Optimizer::new(Objective::new(&link, &Squared), 500)),
                link.calls.into_inner(),
            )
        });
        // `subspace` takes some of its steps again.
        assert!(
            calls < 2 * 500 && cheap_calls > 15 * 500,
            "{calls} and {cheap_calls} calls"
        );
        assert!(error_sq(&costly.theta, &cheap.theta, false) < 1e-16);
    }
}

#[test]
fn subspace_evaluates_few_of_the_gradients_of_small_steps() {
    let case = Case::new("hard:8", 4000, 400, 1e-5, Precision::F32);
    let link = CountingLink::new(&case, false);
    let optimizer = Optimizer::new(Objective::new(&link, &Squared), 6000).with_stop(StopRule::Never);
    let rule = GradientStep::new(0.1 / 64.0, Geometry::Euclidean);
    optimizer
        .subspace(&mut *case.x.design(), &rule, &case.trials()[0])
        .unwrap();

    let gradients = link.values.into_inner() / 4000;
    assert!((300..1500).contains(&gradients), "{gradients}");
}
