//! The population flow under a covariance Σ, which one pass follows as its steps get small.
//!
//! M and Q no longer close, so W itself is followed. With an orthonormal basis E of Σ^½·[W*; W], the fields are
//! combinations of the normals ξ = E·Σ^−½·x, and a neuron's gradient E[x·g] is Σ^½·Eᵀ·E[ξ·g].

use std::ops::ControlFlow;

use differential_equations::error::Error;
use differential_equations::interpolate::Interpolation;
use differential_equations::methods::ExplicitRungeKutta;
use differential_equations::ode::{ODE, OrdinaryNumericalMethod};
use sindex_network::{Cubature, Dense};

use super::problem::SaadSolla;
use super::solve::NetworkEnd;
use crate::error::{TheoryError, require};

/// Each also counts with its mirror image.
const POINTS: usize = 1 << 12;
/// The relative and the absolute error of a step, well below that of the averages.
const TOLERANCES: (f64, f64) = (1e-4, 1e-8);
/// A direction with a smaller share of its length outside the earlier ones adds none.
const DEPENDENT_SHARE: f64 = 1e-9;

/// Where the flow starts, for rows whose independent entries have these `variances`.
#[derive(Debug, Clone, Copy)]
pub struct FlowStart<'a> {
    /// The diagonal of Σ.
    pub variances: &'a [f64],
    /// The teacher's directions, one after another.
    pub directions: &'a [f64],
    /// The rows of W, one for each entry of the readout.
    pub weights: &'a [f64],
    /// The output weights, which stay as they are.
    pub readout: &'a [f64],
}

/// W at the times that were asked for, as far as it is known.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct FlowPath {
    /// Its rows at each of the first times.
    pub weights: Vec<Vec<f64>>,
    /// Why the later ones are missing, if any are.
    pub end: Option<NetworkEnd>,
}

impl SaadSolla<'_> {
    /// The flow at these rising `times`, which are steps over d. Without the noise of the steps, the batch plays no part.
    /// `watch` sees how many steps the solver has taken, and may end it.
    pub fn follow_population(
        &self,
        start: FlowStart,
        times: &[f64],
        mut watch: impl FnMut(u64) -> ControlFlow<()>,
    ) -> Result<FlowPath, TheoryError> {
        self.check()?;
        let (d, indices, width) = (start.variances.len(), self.teacher.indices(), start.readout.len());
        let has_shapes = d > 0 && start.directions.len() == indices * d && start.weights.len() == width * d;
        require(
            has_shapes,
            "each direction and neuron",
            "as long as the variances",
            d as f64,
        )?;

        // The mirror images keep a neuron that has no overlap from gaining one by the error of the rule.
        let axes = indices + width + usize::from(self.noise > 0.0);
        let flow = Flow {
            problem: self,
            start,
            roots: start.variances.iter().map(|variance| variance.sqrt()).collect(),
            rule: Cubature::sobol(axes, POINTS, 0).reflected(0..indices),
        };
        let mut solver = ExplicitRungeKutta::dopri5()
            .rtol(TOLERANCES.0)
            .atol(TOLERANCES.1)
            .max_steps(usize::MAX);
        let (first, last) = (start.weights.to_vec(), times.last().copied().unwrap_or(0.0));
        let has_begun = solver.init(&flow, 0.0, last, &first).is_ok();

        let mut attempts = 0;
        let mut at = |time: f64| {
            if time <= 0.0 {
                return Ok(first.clone());
            }
            while solver.t() < time {
                attempts += 1;
                let has_stepped = has_begun && matches!(solver.step(&flow), Ok(_) | Err(Error::Stiffness { .. }));
                if !has_stepped || !solver.y().iter().all(|entry| entry.is_finite()) {
                    return Err(NetworkEnd::BlowUp);
                }
                if watch(attempts).is_break() {
                    return Err(NetworkEnd::Cost);
                }
            }
            solver.interpolate(time).or(Err(NetworkEnd::BlowUp))
        };
        let mut end = None;
        let weights = times
            .iter()
            .map_while(|&time| at(time).map_err(|cause| end = Some(cause)).ok());
        Ok(FlowPath {
            weights: weights.collect(),
            end,
        })
    }
}

struct Flow<'a> {
    problem: &'a SaadSolla<'a>,
    start: FlowStart<'a>,
    /// The diagonal of Σ^½.
    roots: Vec<f64>,
    /// Its axes are the indices, the neurons, and the noise if it has one more.
    rule: Cubature,
}

impl Flow<'_> {
    /// A row for each neuron.
    fn gradient(&self, weights: &[f64]) -> Dense {
        let (problem, nodes, readout) = (self.problem, &self.rule.nodes, self.start.readout);
        let (d, indices) = (self.roots.len(), problem.teacher.indices());

        // The noise's axis gets a row of zeros.
        let mut stacked = [self.start.directions, weights].concat();
        stacked.resize(nodes.rows() * d, 0.0);
        let mut whitened = Dense::from_slice(nodes.rows(), d, &stacked);
        whitened.scale_columns(&self.roots);
        let basis = orthonormal_rows(&whitened);
        let variables = whitened.times_transposed(&basis).times(nodes);

        let mut labels = problem.teacher.labels_at(&variables);
        let noisy = labels.iter_mut().zip(nodes.row(nodes.rows() - 1));
        noisy.for_each(|(label, normal)| *label += problem.noise * normal);

        let fields = &variables.entries()[indices * labels.len()..][..readout.len() * labels.len()];
        let (values, slopes) = problem.activations(&Dense::from_slice(readout.len(), labels.len(), fields));
        let misses = values
            .weighted_sum(readout)
            .into_iter()
            .zip(labels)
            .zip(&self.rule.weights);
        let pulls: Vec<f64> = misses
            .map(|((prediction, label), weight)| weight * (problem.loss_slope)(prediction, label))
            .collect();
        let terms = Dense::from_fn(readout.len(), pulls.len(), |neuron, node| {
            readout[neuron] * slopes[(neuron, node)] * pulls[node]
        });

        let mut gradient = terms.times_transposed(nodes).times(&basis);
        gradient.scale_columns(&self.roots);
        gradient
    }
}

impl ODE<f64, Vec<f64>> for Flow<'_> {
    fn diff(&self, _: f64, weights: &Vec<f64>, velocity: &mut Vec<f64>) {
        let (problem, gradient) = (self.problem, self.gradient(weights));
        velocity.clear();
        for (index, neuron) in weights.chunks(self.roots.len()).enumerate() {
            let gradient = gradient.row(index);
            let shrinkage = match problem.is_on_spheres {
                true => -dot(gradient, neuron) / dot(neuron, neuron),
                false => problem.weight_decay,
            };
            let entries = gradient.iter().zip(neuron);
            velocity.extend(entries.map(|(slope, entry)| -problem.rate * (slope + shrinkage * entry)));
        }
    }
}

/// Gram and Schmidt's basis, with a row of zeros for each row that adds no direction.
fn orthonormal_rows(rows: &Dense) -> Dense {
    let mut basis = Dense::zeros(rows.rows(), rows.columns());
    for index in 0..rows.rows() {
        let row = rows.row(index);
        let inside = basis.weighted_sum(&basis.times_vector(row));
        let rest: Vec<f64> = row.iter().zip(inside).map(|(entry, inside)| entry - inside).collect();

        let length = dot(&rest, &rest).sqrt();
        if length > DEPENDENT_SHARE * dot(row, row).sqrt() {
            let entries = basis.row_mut(index).iter_mut().zip(rest);
            entries.for_each(|(entry, rest)| *entry = rest / length);
        }
    }
    basis
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
