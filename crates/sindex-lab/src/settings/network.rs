//! The settings that make the student a network, and those that a network cannot have.

use sindex_losses::Geometry;
use sindex_optim::StopRule;

use super::choices::Method;
use super::given::Settings;
use super::keys::Resolved;
use super::readout::Readout;
use super::start::Start;
use crate::error::LabError;

pub(crate) const MOST_WIDTH: u64 = 256;

impl Settings {
    /// The same, for work that trains nothing. A teacher of several indices then needs no student.
    pub fn untrained(mut self) -> Self {
        let teacher = self.get("link").and_then(|link| self.registry.find_teacher(link).ok());
        if teacher.is_some_and(|teacher| teacher.indices() > 1) {
            self.values.entry("student").or_insert_with(|| "linear".into());
        }
        self
    }
}

impl Resolved {
    /// Refuses what makes no sense for a network, or is not built for one.
    pub(super) fn check_network(&self) -> Result<(), LabError> {
        let refuse = |key, problem: &str| Err(LabError::setting(key, problem));
        if self.method == Method::Flow {
            return refuse(
                "method",
                "the flow follows a single neuron; train a network by gd with a small step",
            );
        }
        if self.stop == StopRule::Settled {
            return refuse(
                "stop",
                "a network on a plateau would pass for settled; use converged, or `stop_overlap`",
            );
        }
        if self.readout == Readout::Constant(0.0) && self.eta_readout == 0.0 {
            return refuse(
                "readout",
                "a fixed readout of 0 predicts 0 for ever; set another, or `eta_readout`",
            );
        }

        match self.init {
            Start::Spectral | Start::OptimalSpectral => refuse(
                "init",
                "a spectral start is one vector for one neuron; start a network from random or overlap:X",
            ),
            Start::File => refuse(
                "init",
                "`theta0` starts a single neuron; start a network from random or overlap:X",
            ),
            Start::Overlap(_) if self.d == self.indices => refuse(
                "init",
                "the teacher's directions fill the space, so no overlap is free; raise d, or use random",
            ),
            Start::Random | Start::Overlap(_) | Start::Own => Ok(()),
        }
    }

    pub(super) fn check_weight_decay(&self) -> Result<(), LabError> {
        if self.weight_decay > 0.0 && self.geometry == Geometry::Sphere {
            let problem = "on the sphere θ has length 1; leave this out, or set `geometry` to euclidean";
            return Err(LabError::setting("weight_decay", problem));
        }
        Ok(())
    }
}
