//! The settings that make the student a network, and those that a network cannot have.

use sindex_losses::Geometry;
use sindex_network::Teacher;
use sindex_optim::StopRule;

use super::choices::Method;
use super::formula::{Variables, evaluate};
use super::given::Settings;
use super::keys::Resolved;
use super::readout::Readout;
use super::start::Start;
use crate::error::LabError;

pub(super) const MOST_WIDTH: u64 = 1024;

impl Settings {
    /// The `teacher` that the link names, or if `teacher_width` is above 1 a sum of so many.
    pub(super) fn widened(&self, teacher: Teacher, has_data: bool, variables: Variables) -> Result<Teacher, LabError> {
        let width = self.count("teacher_width", 1..=MOST_WIDTH, variables)?;
        let readout = self.get("teacher_readout");
        let (key, problem) = match teacher.link() {
            _ if width == 1 && readout.is_none() => return Ok(teacher),
            _ if width == 1 => (
                "teacher_readout",
                "it weighs several neurons; set `teacher_width`, or write the factor into the link",
            ),
            _ if has_data => ("teacher_width", "the data file sets the labels; leave this out"),
            None => (
                "teacher_width",
                "each of its neurons has one index; give a link in z, or leave this out",
            ),
            Some(link) => {
                let weight = |j: u64| {
                    evaluate(
                        "teacher_readout",
                        readout.unwrap_or("1"),
                        &[variables, &[("j", j as f64)]].concat(),
                    )
                };
                let readout = (1..=width).map(weight).collect::<Result<_, _>>()?;
                return Teacher::wide(link.clone(), readout)
                    .map_err(|error| LabError::setting("teacher_readout", error));
            }
        };
        Err(LabError::setting(key, problem))
    }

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
            Start::Spectral => refuse(
                "init",
                "a spectral start is one vector for one neuron; start a network from optimal-spectral, random or overlap:X",
            ),
            Start::OptimalSpectral if self.has_wide_teacher() => refuse(
                "init",
                "its weights are not known for a wide teacher; use random or overlap:X",
            ),
            Start::File => refuse(
                "init",
                "`theta0` starts a single neuron; start a network from random or overlap:X",
            ),
            Start::Overlap(_) if self.d == self.indices => refuse(
                "init",
                "the teacher's directions fill the space, so no overlap is free; raise d, or use random",
            ),
            Start::Random | Start::Overlap(_) | Start::OptimalSpectral | Start::Own => Ok(()),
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
