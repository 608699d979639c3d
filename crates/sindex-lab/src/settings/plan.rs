//! Checked settings, with the things that they name.

use std::sync::{Arc, OnceLock};

use sindex_links::Link;
use sindex_losses::{Geometry, Objective, RowLoss};
use sindex_model::{GaussianModel, Inputs};
use sindex_network::Teacher;
use sindex_optim::{BoxedStep, Network, Optimizer, Step};
use sindex_theory::{IndexPosterior, TheoryError};

use super::choices::{DesignKind, EngineKind, Goal};
use super::given::{IterateObserver, Settings};
use super::keys::Resolved;
use super::laws::Laws;
use super::own_start::OwnStart;
use super::resolved::OptionsSet;
use super::start::Start;
use crate::error::LabError;
use crate::observe::{Needs, TrainingLoss, Watched};
use sindex_data::Dataset;

const BYTES_PER_GB: f64 = 1e9;
/// At d = ∞ a path is recorded in any case, to be compared with the coarse run's: so many points in each doubling.
const CHECKED_PER_DOUBLING: u64 = 4;

/// All that an engine needs to know.
#[derive(Clone)]
pub(crate) struct Plan {
    /// Its `engine`, `design`, `block` and `memory` are final only once an engine has been chosen.
    pub(crate) settings: Resolved,
    pub(crate) options_set: OptionsSet,
    pub(crate) asked: Asked,
    pub(crate) teacher: Teacher,
    /// The link of the teacher, or of its neurons. A formula in several indices has none, and this is then the student's.
    pub(crate) link: Arc<dyn Link>,
    pub(crate) student: Arc<dyn Link>,
    /// Those of the two links that came from the registry.
    pub(crate) own_links: Vec<Arc<dyn Link>>,
    pub(crate) loss: Arc<dyn RowLoss>,
    /// The loss just as it is defined, whose values are part of a digest.
    pub(crate) loss_definition: Arc<dyn RowLoss>,
    pub(crate) rule: BoxedStep,
    /// Whether the rule came from the registry.
    pub(crate) has_own_rule: bool,
    pub(crate) rule_fingerprint: Option<String>,
    /// The output weights at the start.
    pub(crate) readout: Vec<f64>,
    pub(crate) readout_rule: Option<BoxedStep>,
    pub(crate) laws: Laws,
    pub(crate) data: Option<Arc<Dataset>>,
    /// The rows of a user's on which a teacher is planted.
    pub(crate) inputs_file: Option<Arc<Dataset>>,
    /// The choices made about the data that its owner should see.
    pub(crate) notes: Vec<String>,
    /// What its owner should know of the goal.
    pub(crate) goal_note: Option<String>,
    pub(crate) observer: Option<IterateObserver>,
    /// If set, a path is thinned as it grows, to this many points after its first.
    pub(crate) most_points: Option<u64>,
    pub(crate) watched: Vec<Watched>,
    /// The steps that those must be shown besides the recorded ones.
    pub(crate) marked_steps: Vec<u64>,
    pub(crate) own_start: Option<Arc<dyn OwnStart>>,
    /// Whether the teacher's directions lie outside the space that is trained in, so that every overlap is exactly 0.
    pub(crate) hides_teacher: bool,
    /// For the optimal spectral start of several indices. It is slow to make, so all trials share it.
    pub(crate) index_posterior: Arc<OnceLock<Result<IndexPosterior, TheoryError>>>,
    /// Whether it is the coarse run of a repeat at d = ∞.
    pub(crate) is_coarse: bool,
    /// At d = ∞, what was asked for, from which it is planned on other rows.
    pub(super) given_at_limit: Option<Arc<Settings>>,
}

/// What the user asked for, of the settings that the choice of an engine changes. `None` is `auto`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Asked {
    pub(crate) engine: Option<EngineKind>,
    pub(crate) design: Option<DesignKind>,
    pub(crate) block: usize,
    /// Whether a block of several trials was given.
    pub(crate) shares_x: bool,
    /// In GB.
    pub(crate) memory: f64,
    pub(crate) is_memory_usual: bool,
    pub(crate) has_rows: bool,
}

impl Asked {
    pub(crate) fn memory_bytes(&self) -> f64 {
        BYTES_PER_GB * self.memory
    }
}

impl Resolved {
    /// Takes up to `steps` steps, and ends early where these settings say, unless that is at a risk.
    pub(crate) fn optimizer<'a>(&self, objective: Objective<'a>, steps: u64) -> Optimizer<'a> {
        let optimizer = Optimizer::new(objective, steps).with_stop(self.stop);
        match (self.goal, self.stop_overlap) {
            (Goal::OverlapSq, Some(target)) => optimizer.with_stop_overlap(target),
            (Goal::Overlap, Some(target)) => optimizer.with_stop_cosine(target),
            _ => optimizer,
        }
    }
}

impl Plan {
    pub(crate) fn objective(&self) -> Objective<'_> {
        Objective::new(&*self.student, &*self.loss)
    }

    /// Whether the rows are drawn and Gaussian, as the risk's integrals and all theory take them to be.
    pub(crate) fn has_gaussian_rows(&self) -> bool {
        self.data.is_none() && self.inputs_file.is_none() && self.laws.inputs == Inputs::Gaussian
    }

    /// With an even link on either side, nothing tells θ* from −θ*.
    pub(crate) fn is_up_to_sign(&self) -> bool {
        self.link.is_even() || self.student.is_even()
    }

    /// `None` for the single-index model.
    pub(crate) fn network(&self) -> Option<Network<'_>> {
        let mut network = self.settings.is_network().then(|| Network::new(&self.readout))?;
        if let Some(rule) = &self.readout_rule {
            network = network.with_readout_rule(rule);
        }
        if let Some(covariance) = self.laws.covariance {
            network = network.with_covariance(covariance);
        }
        Some(if self.settings.has_wide_teacher() {
            network.with_wide_teacher()
        } else {
            network
        })
    }

    pub(crate) fn optimizer(&self) -> Optimizer<'_> {
        let mut optimizer = self
            .settings
            .optimizer(self.objective(), self.settings.steps)
            .with_sign_ambiguity(self.is_up_to_sign())
            .with_record_every(self.settings.record_every)
            .with_theta_at(&self.marked_steps);
        let is_only_checked = self.settings.is_limit() && self.settings.record_every == 0;
        match (self.settings.record_per_doubling, self.most_points) {
            (Some(points), _) => optimizer = optimizer.with_log_spacing(points),
            _ if is_only_checked => optimizer = optimizer.with_log_spacing(CHECKED_PER_DOUBLING),
            (None, Some(points)) => optimizer = optimizer.with_most_points(points),
            (None, None) => {}
        }
        if let Some(network) = self.network() {
            optimizer = optimizer.with_network(network);
        }
        if self.needs().is_some() && !is_only_checked {
            optimizer = optimizer.with_recorded_theta();
        }
        optimizer
    }

    /// What must be shown along the way, to the observables and to any observer.
    pub(crate) fn needs(&self) -> Option<Needs> {
        let of_observer = self.observer.as_ref().map(|_| Needs::Entries);
        self.watched
            .iter()
            .map(|watched| watched.needs)
            .chain(of_observer)
            .max()
    }

    pub(crate) fn training_loss(&self) -> TrainingLoss<'_> {
        let (objective, geometry) = (self.objective(), self.settings.geometry);
        TrainingLoss {
            objective,
            network: self.network().map(|network| network.objective(objective)),
            geometry,
            penalty: if geometry == Geometry::Sphere {
                0.0
            } else {
                self.rule.weight_decay()
            },
        }
    }

    /// The seeded source of X, teachers and starts.
    pub(crate) fn model(&self) -> Result<GaussianModel, LabError> {
        let model = GaussianModel::new(self.settings.n, self.settings.d, self.settings.seed)?;
        let model = model.with_teachers(self.settings.block, self.settings.indices)?;
        let model = model.with_inputs(self.laws.inputs).with_prior(self.laws.prior);
        Ok(self
            .laws
            .covariance
            .map_or(model, |covariance| model.with_covariance(covariance)))
    }

    /// The neurons of a trial, each a column of every product, for arithmetic.
    pub(crate) fn width(&self) -> f64 {
        self.settings.width as f64
    }

    /// n and d, for arithmetic.
    pub(crate) fn shape(&self) -> (f64, f64) {
        (self.settings.n as f64, self.settings.d as f64)
    }

    /// The size of an entry of X.
    pub(crate) fn entry_bytes(&self) -> f64 {
        self.settings.precision.bytes() as f64
    }

    pub(crate) fn has_spectral_start(&self) -> bool {
        matches!(self.settings.init, Start::Spectral | Start::OptimalSpectral)
    }

    /// The bytes that a lazy design may take in one trial.
    pub(crate) fn lazy_budget(&self) -> f64 {
        BYTES_PER_GB * self.settings.memory.unwrap_or_default()
    }
}

impl std::fmt::Debug for Plan {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.settings.fmt(f)
    }
}
