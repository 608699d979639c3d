//! The setting `observe`.

use std::sync::{Arc, Mutex};

use super::budget::MAX_STEPS;
use super::choices::{Method, not_one_of};
use super::formula::{Variables, evaluate, with_numbers};
use super::given::Settings;
use super::keys::{KEYS, Resolved};
use super::plan::Plan;
use super::registry::Registry;
use crate::error::LabError;
use crate::observe::{
    Correlation, CovarianceOverlap, Hessian, HessianLimit, MeanLoss, NoLimit, Observable, PopulationRisk, RowHessian,
    Watched,
};

const KEY: &str = "observe";
const SPELLINGS: [&str; 5] = ["risk", "loss", "hessian", "correlation:T", "overlap_cov"];
const MOST_OBSERVABLES: usize = 256;
/// What a trial and its rows in a table have already, besides the settings.
const TAKEN: [&str; 17] = [
    "trial",
    "step",
    "overlap",
    "overlap_sq",
    "norm",
    "error_sq",
    "risk",
    "cosines_sq",
    "coarse",
    "label",
    "loss_name",
    "max_steps",
    "stop_rule",
    "indices",
    "path",
    "theta",
    "keys",
];

impl Settings {
    /// Gives `plan` the observables that are named. One whose results it records anyway is left out.
    pub(super) fn give_observables(&self, plan: &mut Plan, variables: Variables) -> Result<(), LabError> {
        let items = list_items(self.text(KEY));
        if items.len() > MOST_OBSERVABLES {
            return Err(LabError::setting(KEY, format!("give at most {MOST_OBSERVABLES}")));
        }

        let mut names = Vec::new();
        for item in items {
            let (name, watched) = match self.registry.find_observable(&with_numbers(item, variables))? {
                Some((name, watched)) => (name, Some(checked(watched, plan)?)),
                None => self.built_in_observable(item, plan, variables)?,
            };
            if !names.contains(&name) {
                names.push(name);
                plan.watched.extend(watched);
            }
        }
        plan.marked_steps = plan.watched.iter().filter_map(|watched| watched.marked_step).collect();
        plan.settings.observe = (!names.is_empty()).then(|| names.join(","));
        Ok(())
    }

    fn built_in_observable(
        &self,
        item: &str,
        plan: &mut Plan,
        variables: Variables,
    ) -> Result<(String, Option<Watched>), LabError> {
        let (name, parameter) = item
            .split_once(':')
            .map_or((item, None), |(name, rest)| (name, Some(rest)));
        let name = name.trim().to_lowercase().replace('-', "_");
        let watched = match (name.as_str(), parameter) {
            ("correlation", Some(step)) => {
                let step = step_of_correlation(step, plan, variables)?;
                let name = format!("correlation:{step}");
                return Ok((name.clone(), Some(watching(&name, Correlation::with_step(step)))));
            }
            ("risk", None) => risk(plan)?,
            ("loss", None) => (plan.settings.method == Method::Sgd).then(|| watching(&name, MeanLoss)),
            ("hessian", None) => Some(hessian(plan, &self.registry)),
            ("overlap_cov", None) => Some(watching(&name, covariance_overlap(plan)?)),
            _ => {
                let known = SPELLINGS.into_iter().chain(self.registry.observable_names());
                return Err(not_one_of(KEY, item, known.map(String::from)));
            }
        };
        Ok((name, watched))
    }
}

/// The items between commas, of which a formula may have its own within parentheses.
fn list_items(text: &str) -> Vec<&str> {
    let mut depth = 0;
    let items = text.split(|letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        letter == ',' && depth == 0
    });
    items.map(str::trim).filter(|item| !item.is_empty()).collect()
}

fn watching(name: &str, observable: impl Observable + Clone + Sync + 'static) -> Watched {
    Watched::new(name, Arc::new(move || Box::new(observable.clone())))
}

/// Refuses a registered observable whose result would take the place of another.
fn checked(watched: Watched, plan: &Plan) -> Result<Watched, LabError> {
    let others = plan.watched.iter().filter(|other| other.results != watched.results);
    let others: Vec<&String> = others.flat_map(|other| &other.results).collect();
    let is_taken = |name: &&String| {
        TAKEN.contains(&name.as_str()) || KEYS.iter().any(|key| key.name == *name) || others.contains(name)
    };
    match watched.results.iter().find(is_taken) {
        Some(name) => Err(LabError::setting(
            KEY,
            format!("results already have a `{name}`; use another name"),
        )),
        None => Ok(watched),
    }
}

fn step_of_correlation(formula: &str, plan: &Plan, variables: Variables) -> Result<u64, LabError> {
    let step = evaluate(KEY, formula, variables)?.round();
    let problem = match plan.settings.method {
        Method::Flow => "the flow's steps are its solver's, so none can be named; use gd with a small step".into(),
        _ if !(0.0..=MAX_STEPS as f64).contains(&step) => format!("correlation:T needs a step from 0 on, not {step}"),
        _ => return Ok(step as u64),
    };
    Err(LabError::setting(KEY, problem))
}

/// `None` where the overlaps give it, as they do along every path.
fn risk(plan: &Plan) -> Result<Option<Watched>, LabError> {
    if !plan.has_gaussian_rows() {
        return Err(LabError::setting(
            KEY,
            "the risk is unknown on a data file, and on rows that are not Gaussian; leave it out",
        ));
    }
    let is_extra = plan.laws.covariance.is_some() || plan.student.is_costly_to_call();
    Ok((is_extra && !plan.settings.is_network()).then(|| watching("risk", plan.population_risk())))
}

fn hessian(plan: &mut Plan, registry: &Registry) -> Watched {
    if !plan.settings.is_limit() {
        return watching("hessian", Hessian::default());
    }
    // Only a built-in name always means the same function.
    let rows = if *registry == Registry::builtin() && plan.is_one_neuron_on_isotropic_rows() {
        row_hessian_by_name(plan)
    } else {
        plan.row_hessian()
    };
    if let Err(reason) = rows {
        plan.notes.push(format!("the Hessian has no values at d = ∞: {reason}"));
    }
    watching("hessian", HessianLimit::new(rows))
}

/// The last answer is kept, since it takes a scan of the loss and each cell of a sweep asks again.
fn row_hessian_by_name(plan: &Plan) -> Result<RowHessian, NoLimit> {
    static LAST: Mutex<Option<(String, Result<RowHessian, NoLimit>)>> = Mutex::new(None);
    let Resolved {
        loss, own_loss, noise, ..
    } = &plan.settings;
    let names = format!("{:?}", (plan.link.name(), plan.student.name(), loss, own_loss, noise));

    // No thread waits for the lock, which a forked process may never get.
    let Ok(mut last) = LAST.try_lock() else {
        return plan.row_hessian();
    };
    last.take_if(|(known, _)| *known != names);
    last.get_or_insert_with(|| (names, plan.row_hessian())).1
}

fn covariance_overlap(plan: &Plan) -> Result<CovarianceOverlap, LabError> {
    let problem = match &plan.data {
        _ if plan.settings.is_network() => {
            "overlap_cov is that of one neuron; a network's risk allows for the covariance"
        }
        Some(data) if data.teacher().is_none() => "overlap_cov needs `theta_star` in the data file",
        Some(_) => return Ok(CovarianceOverlap::OfRows),
        None if plan.inputs_file.is_some() => return Ok(CovarianceOverlap::OfRows),
        None => return Ok(CovarianceOverlap::Drawn(plan.variances())),
    };
    Err(LabError::setting(KEY, problem))
}

impl Plan {
    /// Of a drawn row's entries; empty if all are 1.
    fn variances(&self) -> Vec<f64> {
        let variances = self
            .laws
            .covariance
            .map(|covariance| covariance.variances(self.settings.d));
        variances.unwrap_or_default()
    }

    /// That of one neuron on drawn data.
    pub(crate) fn population_risk(&self) -> PopulationRisk {
        PopulationRisk {
            link: self.link.clone(),
            student: self.student.clone(),
            variances: self.variances(),
        }
    }

    fn is_one_neuron_on_isotropic_rows(&self) -> bool {
        !self.settings.is_network() && self.laws.covariance.is_none() && self.has_gaussian_rows()
    }

    pub(crate) fn row_hessian(&self) -> Result<RowHessian, NoLimit> {
        if !self.is_one_neuron_on_isotropic_rows() {
            return Err(NoLimit::NotOneNeuron);
        }
        RowHessian::new(self.objective(), &*self.link, self.settings.noise)
    }
}
