//! The chain of a network, or of a neuron that uses each batch several times.

use sindex_losses::{Geometry, NetworkObjective, Workspace};
use sindex_model::{ModelError, Precision, Stream};
use sindex_network::Dense;

use super::coordinates::Coordinates;
use super::samples::{FreshSamples, OBSERVE_EVERY, UNIT_ROWS};
use crate::engines::learner::Learner;
use crate::engines::optimizer::Optimizer;
use crate::engines::trial::Trial;
use crate::error::{OptimError, positive};
use crate::rules::{Pace, Step};
use crate::watch::{Evidence, FreshRows, Judge, Outcome};

/// Labels do not depend on the student, so this many are made at a time.
const LABELS_AT_ONCE: usize = 256;

/// Samples whose indices and labels are drawn already.
#[derive(Default)]
struct Queue {
    /// A row for each sample.
    indices: Dense,
    labels: Vec<f64>,
    taken: usize,
}

/// One trial under way.
struct Walk<'a> {
    samples: &'a FreshSamples<'a>,
    objective: NetworkObjective<'a>,
    geometry: Geometry,
    coordinates: Coordinates,
    readout: Vec<f64>,
    stream: Stream,
    queue: Queue,
    batch: Batch,
}

/// Room for the numbers of one step.
#[derive(Default)]
struct Batch {
    labels: Vec<f64>,
    fields: Vec<f64>,
    weights: Vec<f64>,
    readout_gradient: Vec<f64>,
    workspace: Workspace,
}

impl Optimizer<'_> {
    pub(super) fn wide_chain(
        &self,
        samples: &FreshSamples,
        rule: &impl Step,
        streams: &[Stream],
    ) -> Result<Vec<Outcome>, OptimError> {
        let (indices, width) = (samples.indices(), self.width());
        positive("the width", width as f64)?;
        if self.network.is_none() {
            ModelError::check_length("the list of indices of a single neuron's teacher", indices, 1)?;
        }
        let needed = ((indices + width) as u64).saturating_add(samples.batch - 1);
        if needed > samples.d as u64 {
            return Err(OptimError::NoRoom { needed });
        }

        // The same for every trial, so that a trial does not depend on which others run beside it.
        let (_, unit_labels) = samples.draw(UNIT_ROWS, &mut Stream::new("units", &[]));
        let directions = Dense::from_fn(indices, indices + width, |index, axis| f64::from(index == axis));
        let trial = Trial::new(&unit_labels, &[]).with_teacher(directions.entries());

        let run = |(index, stream): (usize, &Stream)| {
            let learner = self.learner(index, rule, &trial, Precision::F64, samples.repeat);
            self.walk(self.begin(samples, rule.geometry(), stream.clone()), learner, rule)
        };
        streams.iter().enumerate().map(run).collect()
    }

    fn begin<'a>(&'a self, samples: &'a FreshSamples, geometry: Geometry, mut stream: Stream) -> Walk<'a> {
        let (objective, readout) = match self.network {
            Some(network) => (network.objective(self.objective), network.readout.to_vec()),
            None => (NetworkObjective::new(self.objective, 1), vec![1.0]),
        };
        let radius = if geometry == Geometry::Sphere {
            1.0
        } else {
            samples.radius
        };
        Walk {
            samples,
            objective,
            geometry,
            coordinates: Coordinates::start(samples, readout.len(), radius, &mut stream),
            readout,
            stream,
            queue: Queue::default(),
            batch: Batch::default(),
        }
    }

    fn walk<S: Step>(&self, mut walk: Walk, mut learner: Learner<S>, rule: &S) -> Result<Outcome, OptimError> {
        let (criteria, samples) = (&self.criteria, walk.samples);
        let theta_of = |walk: &Walk| {
            let readout = if self.network.is_some() { &walk.readout[..] } else { &[] };
            [walk.coordinates.weights().entries(), readout].concat()
        };
        // One neuron's overlap is cheap, and is followed at every step as it is on stored rows.
        let single_target = criteria.least_overlap_sq().filter(|_| self.network.is_none());
        let first = walk.coordinates.weights();

        let mut step = 0;
        let stop = loop {
            let wants_overlaps = self.network.is_some() && criteria.wants_overlaps_of_sgd(step);
            let is_observed = step % OBSERVE_EVERY == OBSERVE_EVERY - 1;
            let is_near_target = single_target.is_some_and(|target| walk.coordinates.may_have_reached(target));
            if is_near_target || wants_overlaps || is_observed || Judge::is_due(criteria, step) {
                let point = learner.point(step, &theta_of(&walk), wants_overlaps)?;
                if let Some(stop) = learner.see(point, None, None) {
                    break stop;
                }
            }

            let count = samples.batch.min(samples.n - step * samples.batch);
            walk.step(count, Pace::of(rule, step), &mut learner);
            step += 1;
        };

        let count = if stop.is_quiet() {
            samples.judged_rows(walk.geometry)
        } else {
            0
        };
        let rows = walk.fresh_rows(count, &first);
        learner.conclude(stop, theta_of(&walk), Evidence::Fresh(rows))
    }
}

impl Walk<'_> {
    fn step(&mut self, count: u64, pace: Pace, learner: &mut Learner<impl Step>) {
        self.batch.labels.clear();
        for _ in 0..count {
            self.admit_sample();
        }
        for _ in 0..self.samples.repeat {
            self.update(pace, learner);
        }
        self.coordinates.close_batch();
    }

    fn admit_sample(&mut self) {
        if self.queue.taken == self.queue.labels.len() {
            let (indices, labels) = self.samples.draw(LABELS_AT_ONCE, &mut self.stream);
            self.queue = Queue {
                indices: indices.transposed(),
                labels,
                taken: 0,
            };
        }

        let Queue { indices, labels, taken } = &mut self.queue;
        self.coordinates.admit(indices.row(*taken), &mut self.stream);
        self.batch.labels.push(labels[*taken]);
        *taken += 1;
    }

    fn update(&mut self, pace: Pace, learner: &mut Learner<impl Step>) {
        let Batch {
            labels,
            fields,
            weights,
            readout_gradient,
            workspace,
        } = &mut self.batch;

        self.coordinates.write_fields(weights);
        let is_on_spheres = self.geometry == Geometry::Sphere;
        if is_on_spheres {
            fields.clone_from(weights);
        }
        readout_gradient.resize(self.readout.len(), 0.0);
        self.objective
            .weigh(weights, labels, &self.readout, readout_gradient, workspace);

        if is_on_spheres {
            self.coordinates.advance_on_spheres(pace, weights, fields);
        } else {
            self.coordinates.advance(pace, weights);
        }
        if self.objective.trains_readout() {
            readout_gradient.iter_mut().for_each(|sum| *sum /= labels.len() as f64);
            learner.advance_readout(&mut self.readout, readout_gradient);
            readout_gradient.fill(0.0);
        }
    }

    /// New samples, seen through the `first` weights and the present ones. Outside the teacher's span those are unrelated.
    fn fresh_rows(&mut self, count: usize, first: &Dense) -> FreshRows {
        let (indices, labels) = self.samples.draw(count, &mut self.stream);
        let mut fields = |weights: &Dense| {
            let mut x = Dense::from_slice(weights.columns(), count, indices.entries());
            self.stream.fill_normal(&mut x.entries_mut()[indices.entries().len()..]);
            weights.times(&x).entries().to_vec()
        };
        FreshRows {
            labels,
            first_z: fields(first),
            last_z: fields(&self.coordinates.weights()),
        }
    }
}
