//! A drawn problem, and two rules that are not plain descent.

use std::sync::Arc;

use sindex_links::Link;
use sindex_losses::{Objective, RowLoss};
use sindex_model::{GaussianModel, Matrix, Precision};
use sindex_optim::{Optimizer, Outcome, Step, StepClass, Trial};

pub struct Case {
    pub link: Arc<dyn Link>,
    pub x: Matrix<'static>,
    pub draws: Vec<[Vec<f64>; 3]>,
}

impl Case {
    pub fn new(link: &str, n: usize, d: usize, radius: f64, precision: Precision) -> Self {
        let (link, model) = (
            sindex_links::parse(link).unwrap(),
            GaussianModel::new(n, d, 11).unwrap(),
        );
        let x = model.matrix(0, precision).unwrap();
        let draw = |trial| {
            let mut z = vec![0.0; n];
            x.design().mul(&model.teacher(trial), &mut z).unwrap();
            let start = model.start(trial).iter().map(|entry| entry * radius).collect();
            [z.iter().map(|&z| link.at(z)[0]).collect(), start, model.teacher(trial)]
        };
        let draws = (0..d.min(5)).map(draw).collect();
        Self { link, x, draws }
    }

    pub fn trials(&self) -> Vec<Trial<'_>> {
        self.draws
            .iter()
            .map(|[y, start, teacher]| Trial::new(y, start).with_teacher(teacher))
            .collect()
    }

    pub fn optimizer<'a>(&'a self, loss: &'a dyn RowLoss, steps: u64) -> Optimizer<'a> {
        Optimizer::new(Objective::new(&*self.link, loss), steps).with_record_every(1)
    }

    pub fn row(&self, index: usize) -> Vec<f64> {
        let mut row = vec![0.0; self.x.d()];
        self.x.read_row(index, &mut row);
        row
    }
}

pub fn largest_gap(a: &Outcome, b: &Outcome) -> f64 {
    assert_eq!(a.path.len(), b.path.len());
    let gaps = a
        .path
        .iter()
        .zip(&b.path)
        .flat_map(|(a, b)| [a.overlap_sq.unwrap() - b.overlap_sq.unwrap(), a.norm - b.norm]);
    gaps.map(f64::abs).max_by(f64::total_cmp).unwrap()
}

/// Descent with weight decay, and a step that falls from 2η towards η/2.
#[derive(Clone)]
pub struct Annealed {
    pub eta: f64,
    pub decay: f64,
    pub half_life: f64,
    pub step: u64,
}

impl Step for Annealed {
    fn advance(&mut self, theta: &mut [f64], gradient: &[f64]) {
        let eta = self.eta_at(self.step);
        for (theta, gradient) in theta.iter_mut().zip(gradient) {
            *theta -= eta * (gradient + self.decay * *theta);
        }
        self.step += 1;
    }

    fn eta(&self) -> f64 {
        self.eta
    }

    fn class(&self) -> StepClass {
        StepClass::AlongGradient
    }

    fn eta_at(&self, step: u64) -> f64 {
        self.eta * (0.5 + 1.5 * (-(step as f64) / self.half_life).exp2())
    }

    fn weight_decay(&self) -> f64 {
        self.decay
    }
}

/// Heavy-ball momentum, which claims whichever class it is told to.
#[derive(Clone)]
pub struct Momentum {
    pub eta: f64,
    pub class: StepClass,
    pub velocity: Vec<f64>,
}

impl Step for Momentum {
    fn advance(&mut self, theta: &mut [f64], gradient: &[f64]) {
        self.velocity.resize(theta.len(), 0.0);
        for ((theta, velocity), gradient) in theta.iter_mut().zip(&mut self.velocity).zip(gradient) {
            *velocity = 0.9 * *velocity + gradient;
            *theta -= self.eta * *velocity;
        }
    }

    fn eta(&self) -> f64 {
        self.eta
    }

    fn class(&self) -> StepClass {
        self.class
    }
}
