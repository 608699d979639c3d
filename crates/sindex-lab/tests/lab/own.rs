//! Copies of built-in parts under other names, so that results can be compared with the originals'.

use sindex_lab::{Control, Registry, Run, Settings, TrialResult};
use sindex_links::Hard;
use sindex_losses::Squared;
use sindex_optim::{Step, StepClass};

/// Descent with a step of `factor`·η, under any claim of class.
#[derive(Clone)]
pub struct Scaled {
    pub eta: f64,
    pub factor: f64,
    pub class: StepClass,
}

impl Step for Scaled {
    fn advance(&mut self, theta: &mut [f64], gradient: &[f64]) {
        sindex_model::vector::axpy(-self.factor * self.eta, gradient, theta);
    }

    fn eta(&self) -> f64 {
        self.eta
    }

    fn class(&self) -> StepClass {
        self.class
    }
}

pub fn registry() -> Registry {
    let descent = |class| {
        move |eta| Scaled {
            eta,
            factor: 1.0,
            class,
        }
    };
    let scaled = |class| move |eta, factor| Scaled { eta, factor, class };
    Registry::builtin()
        .link("Capped", |level| Hard::new(level).unwrap())
        .loss("l2", |_| Squared)
        .rule("silent", descent(StepClass::Anything))
        .rule("isotropic", descent(StepClass::Isotropic))
        .rule("along", descent(StepClass::AlongGradient))
        .rule_with_parameter("scaled", scaled(StepClass::Anything))
        .rule_with_parameter("liar", scaled(StepClass::AlongGradient))
}

/// Settings from words such as `d=8 link=capped:4`.
pub fn settings(words: &str) -> Settings {
    let pairs = words.split_whitespace().map(|pair| pair.split_once('=').unwrap());
    pairs.fold(Settings::new().with_registry(&registry()), |all, (key, value)| {
        all.with(key, value).unwrap()
    })
}

pub fn resolved(words: &str) -> Run {
    settings(words).resolve().unwrap()
}

pub fn trials(words: &str) -> Vec<TrialResult> {
    resolved(words).execute(&Control::new()).unwrap()
}
