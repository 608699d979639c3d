//! The lazy design and the chain against stored Gaussian data, by two-sample tests that reject wrong samplers.

use sindex_links::{Hard, Link};
use sindex_losses::{Correlation, Geometry, Objective, RowLoss, Squared};
use sindex_model::{Design, GaussianModel, LazyGaussian, ModelError, Precision, Stream};
use sindex_optim::{BoxedStep, FreshSamples, GradientStep, OnSphere, Optimizer, Outcome, Schedule, Stop, Trial};

use crate::case::Annealed;

const TRIALS: usize = 3000;

/// Whether Kolmogorov and Smirnov's test, at level 0.001, tells the final overlaps or norms apart.
fn differ(a: &[Outcome], b: &[Outcome]) -> bool {
    let fields: [fn(&Outcome) -> f64; 2] = [|end| end.last.overlap_sq.unwrap(), |end| end.last.norm];
    fields.into_iter().any(|field| {
        let signed = a.iter().map(|end| (end, 1.0)).chain(b.iter().map(|end| (end, -1.0)));
        let mut values: Vec<(f64, f64)> = signed.map(|(end, sign)| ((field(end) * 1e9).round(), sign)).collect();
        values.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut gap = 0.0;
        values.chunk_by(|a, b| a.0 == b.0).any(|ties| {
            gap += ties.iter().map(|(_, sign)| sign).sum::<f64>();
            gap.abs() > 1.95 * (2.0 * TRIALS as f64).sqrt()
        })
    })
}

fn labels(design: &mut dyn Design, teacher: &[f64], link: &dyn Link) -> Vec<f64> {
    let mut z = vec![0.0; design.n()];
    design.mul(teacher, &mut z).unwrap();
    z.iter().map(|&z| link.at(z)[0]).collect()
}

/// The mistake of forgetting what X answered when Xᵀ is applied.
struct Forgetful(LazyGaussian, LazyGaussian);

impl Design for Forgetful {
    fn n(&self) -> usize {
        self.0.n()
    }
    fn d(&self) -> usize {
        self.0.d()
    }
    fn mul(&mut self, v: &[f64], z: &mut [f64]) -> Result<(), ModelError> {
        self.0.mul(v, z)
    }
    fn mul_t(&mut self, w: &[f64], g: &mut [f64]) -> Result<(), ModelError> {
        self.1.mul_t(w, g)
    }
}

#[test]
fn lazy_descent_has_the_law_of_stored_descent() {
    let (link, model) = (
        Hard::new(4.0).unwrap(),
        GaussianModel::new(60, 20, 0).unwrap().with_block(1).unwrap(),
    );
    let run = |design: &mut dyn Design, trial: usize| {
        let (teacher, start) = (model.teacher(trial), model.start(trial));
        let y = labels(design, &teacher, &link);
        let optimizer = Optimizer::new(Objective::new(&link, &Correlation), 12);
        optimizer
            .descend(
                design,
                &GradientStep::new(0.1, Geometry::Sphere),
                &[Trial::new(&y, &start).with_teacher(&teacher)],
            )
            .unwrap()
            .remove(0)
    };
    let lazy = |trial: usize| LazyGaussian::new(60, 20, Precision::F32, 1 << 20, model.stream("lazy", trial)).unwrap();
    let stored: Vec<_> = (0..TRIALS)
        .map(|trial| run(&mut *model.matrix(trial, Precision::F64).unwrap().design(), trial))
        .collect();
    let others = || TRIALS..2 * TRIALS;
    assert!(!differ(
        &stored,
        &others().map(|trial| run(&mut lazy(trial), trial)).collect::<Vec<_>>()
    ));
    assert!(differ(
        &stored,
        &others()
            .map(|trial| run(&mut Forgetful(lazy(trial), lazy(trial + TRIALS)), trial))
            .collect::<Vec<_>>()
    ));
}

#[test]
fn an_ended_budget_keeps_the_path() {
    let (link, model) = (Hard::new(8.0).unwrap(), GaussianModel::new(2000, 200, 0).unwrap());
    let (teacher, start, rule) = (
        model.teacher(0),
        model.start(0),
        GradientStep::new(0.003, Geometry::Euclidean),
    );
    for subspace in [false, true] {
        let run = |directions: u64| {
            let mut design = LazyGaussian::new(
                2000,
                200,
                Precision::F64,
                directions * 2200 * 8,
                model.stream("lazy", 0),
            )
            .unwrap();
            let y = labels(&mut design, &teacher, &link);
            let (optimizer, trial) = (
                Optimizer::new(Objective::new(&link, &Squared), 300).with_record_every(1),
                Trial::new(&y, &start).with_teacher(&teacher),
            );
            if subspace {
                optimizer.subspace(&mut design, &rule, &trial).unwrap()
            } else {
                optimizer.descend(&mut design, &rule, &[trial]).unwrap().remove(0)
            }
        };
        let (short, whole) = (run(16), run(1000));
        let kept = short.path.len() - 1;
        assert!(short.stop == Stop::Memory && whole.stop == Stop::Steps && kept >= 5);
        assert_eq!(short.path[..kept], whole.path[..kept]);
    }
}

#[test]
fn subspace_takes_the_same_path_whoever_keeps_the_images() {
    let (link, model) = (Hard::new(8.0).unwrap(), GaussianModel::new(3000, 300, 0).unwrap());
    let (teacher, start) = (model.teacher(0), model.start(0));
    let rule = GradientStep::new(0.003, Geometry::Euclidean);
    let [tight, ample] = [400, 4000].map(|directions: u64| {
        let mut design = model.lazy(0, Precision::F64, directions * 3300 * 8).unwrap();
        assert_eq!(design.image_keeper().is_some(), directions == 400);
        let y = labels(&mut design, &teacher, &link);
        let optimizer = Optimizer::new(Objective::new(&link, &Squared), 2000).with_record_every(1);
        let trial = Trial::new(&y, &start).with_teacher(&teacher);
        optimizer.subspace(&mut design, &rule, &trial).unwrap()
    });
    assert!(crate::case::largest_gap(&tight, &ample) < 1e-7);
    assert!(tight.last.error_sq.unwrap() < 1e-4);
}

#[test]
fn the_chain_has_the_law_of_one_pass_sgd() {
    let link = Hard::new(4.0).unwrap();
    let cases: [(usize, &dyn RowLoss, Geometry, usize, f64, f64); 5] = [
        (8, &Correlation, Geometry::Sphere, 1, 0.0, 0.03),
        (6, &Squared, Geometry::Euclidean, 7, 0.8, 0.1),
        (5, &Squared, Geometry::Sphere, 1, 0.3, 0.02),
        (2, &Correlation, Geometry::Euclidean, 1, 0.0, 0.01),
        (1, &Squared, Geometry::Euclidean, 2, 0.5, 0.03),
    ];
    for (d, loss, geometry, batch, noise, eta) in cases {
        let (model, rule) = (
            GaussianModel::new(60, d, 0).unwrap().with_block(1).unwrap(),
            GradientStep::new(eta, geometry),
        );
        let optimizer = Optimizer::new(Objective::new(&link, loss), 60u64.div_ceil(batch as u64));
        let plain = |trial: usize| {
            let (x, teacher, mut stream) = (
                model.matrix(trial, Precision::F64).unwrap(),
                model.teacher(trial),
                model.stream("noise", trial),
            );
            let y: Vec<f64> = labels(&mut *x.design(), &teacher, &link)
                .iter()
                .map(|y| y + noise * stream.normal())
                .collect();
            let start: Vec<f64> = model.start(trial).iter().map(|entry| 0.5 * entry).collect();
            optimizer
                .sgd(
                    &x,
                    &rule,
                    Schedule::new(batch, stream),
                    &Trial::new(&y, &start).with_teacher(&teacher),
                )
                .unwrap()
        };
        let plain: Vec<Outcome> = (0..TRIALS).map(plain).collect();
        let streams: Vec<Stream> = (0..TRIALS).map(|trial| model.stream("chain", trial)).collect();
        let chain = |d: usize| {
            optimizer
                .chain(
                    &FreshSamples::new(&link, 60, d, 0.5)
                        .with_batch(batch as u64)
                        .with_noise(noise),
                    &rule,
                    &streams,
                )
                .unwrap()
        };
        assert!(!differ(&plain, &chain(d)), "d = {d}");
        // The mistake of drawing χ² with d degrees in place of d − 2.
        assert!(differ(&plain, &chain(d + 2)), "d = {d}");
    }
}

#[test]
fn the_chain_follows_a_schedule_and_weight_decay() {
    let (link, model) = (
        Hard::new(4.0).unwrap(),
        GaussianModel::new(60, 6, 0).unwrap().with_block(1).unwrap(),
    );
    let optimizer = Optimizer::new(Objective::new(&link, &Squared), 60);
    let streams: Vec<Stream> = (0..TRIALS).map(|trial| model.stream("chain", trial)).collect();
    let chain = |rule: &BoxedStep| {
        optimizer
            .chain(&FreshSamples::new(&link, 60, 6, 1.0), rule, &streams)
            .unwrap()
    };

    for (geometry, decay) in [(Geometry::Euclidean, 1.0), (Geometry::Sphere, 20.0)] {
        let rule = |decay: f64, half_life: f64| {
            let rule = Annealed {
                eta: 0.015,
                decay,
                half_life,
                step: 0,
            };
            if geometry == Geometry::Sphere {
                BoxedStep::new(OnSphere::new(rule))
            } else {
                BoxedStep::new(rule)
            }
        };
        let plain = |trial: usize| {
            let x = model.matrix(trial, Precision::F64).unwrap();
            let (teacher, start) = (model.teacher(trial), model.start(trial));
            let y = labels(&mut *x.design(), &teacher, &link);
            let schedule = Schedule::new(1, model.stream("shuffle", trial));
            optimizer
                .sgd(
                    &x,
                    &rule(decay, 20.0),
                    schedule,
                    &Trial::new(&y, &start).with_teacher(&teacher),
                )
                .unwrap()
        };
        let plain: Vec<Outcome> = (0..TRIALS).map(plain).collect();
        assert!(!differ(&plain, &chain(&rule(decay, 20.0))), "{geometry}");
        assert!(differ(&plain, &chain(&rule(0.0, 20.0))), "{geometry}, no decay");
        assert!(differ(&plain, &chain(&rule(decay, 1e9))), "{geometry}, no schedule");
    }
}
