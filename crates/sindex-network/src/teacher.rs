//! What labels the samples.

use std::sync::Arc;

use sindex_formula::{Formula, Multivariate};
use sindex_links::{Link, LinkError};

use crate::cubature::Cubature;
use crate::dense::Dense;
use crate::error::NetworkError;

pub(crate) const INDICES: [&str; Teacher::MOST_INDICES] = ["z1", "z2", "z3", "z4", "z5", "z6", "z7", "z8"];
/// The points at which a formula is tried.
const PROBES: usize = 512;
/// The power of a tail is found from the largest 128 of so many labels, to about a tenth.
const TAIL_PROBES: usize = 1 << 14;
const TAIL_LABELS: usize = 128;
const LEAST_TAIL_POWER: f64 = 2.3;
/// A smaller share of the labels is their rounding.
const ROUNDING: f64 = 1e-13;

/// A function g(z₁, …, z_k) of a sample's projections on k orthonormal directions.
#[derive(Debug, Clone)]
pub struct Teacher(Form);

#[derive(Debug, Clone)]
enum Form {
    Link(Arc<dyn Link>),
    Formula {
        name: String,
        indices: usize,
        function: Arc<Multivariate>,
    },
    Function {
        name: String,
        indices: usize,
        labels: Labeller,
    },
    Wide {
        link: Arc<dyn Link>,
        readout: Vec<f64>,
    },
}

type Labels = dyn Fn(&[f64]) -> Vec<f64> + Send + Sync;

#[derive(Clone)]
struct Labeller(Arc<Labels>);

impl std::fmt::Debug for Labeller {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("Labeller")
    }
}

impl From<Arc<dyn Link>> for Teacher {
    fn from(link: Arc<dyn Link>) -> Self {
        Self(Form::Link(link))
    }
}

impl Teacher {
    /// The largest k of a formula or a function.
    pub const MOST_INDICES: usize = 8;

    /// Σ aⱼ·σ(zⱼ), with an index for each entry of the `readout` a. Its [name](Teacher::name) is that of its link.
    pub fn wide(link: Arc<dyn Link>, readout: Vec<f64>) -> Result<Self, NetworkError> {
        if readout.iter().all(|&weight| weight == 0.0) || !readout.iter().all(|weight| weight.is_finite()) {
            let problem = "needs output weights that are finite, and not all 0".into();
            return Err(NetworkError::Teacher {
                name: link.name(),
                problem,
            });
        }
        Ok(Self(Form::Wide { link, readout }))
    }

    /// The link and the readout of a wide teacher.
    pub fn as_wide(&self) -> Option<(&Arc<dyn Link>, &[f64])> {
        match &self.0 {
            Form::Wide { link, readout } => Some((link, readout)),
            _ => None,
        }
    }

    /// The link of each of its terms, if it has one index or is wide.
    pub fn unit_link(&self) -> Option<&Arc<dyn Link>> {
        self.link().or(self.as_wide().map(|(link, _)| link))
    }

    /// A formula in z1 … zk, such as `z1*z2`, or any link that [`sindex_links::parse`] reads.
    pub fn parse(text: &str) -> Result<Self, NetworkError> {
        match sindex_links::parse(text) {
            Err(LinkError::SeveralIndices(formula)) => Self::of_formula(formula),
            link => Ok(link?.into()),
        }
    }

    /// A function of two or more `indices`, which gets and gives what [`Teacher::labels`] does.
    pub fn of_function(
        name: &str,
        indices: usize,
        labels: impl Fn(&[f64]) -> Vec<f64> + Send + Sync + 'static,
    ) -> Result<Self, NetworkError> {
        let name = name.into();
        if !(2..=Self::MOST_INDICES).contains(&indices) {
            let problem = format!(
                "must have from 2 to {} indices; one index is a link",
                Self::MOST_INDICES
            );
            return Err(NetworkError::Teacher { name, problem });
        }
        let labels = Labeller(Arc::new(labels));
        let teacher = Self(Form::Function { name, indices, labels });
        teacher.check_values()?;
        Ok(teacher)
    }

    fn of_formula(name: String) -> Result<Self, NetworkError> {
        let formula = Formula::parse(&name)?;
        let function = Arc::new(formula.function_of_several(&INDICES)?);

        let used = formula.variables();
        let indices = used.len();
        if let Some(skipped) = INDICES[..indices].iter().find(|index| !used.contains(index)) {
            let problem = format!("skips {skipped}; number its indices from z1 without a gap");
            return Err(NetworkError::Teacher { name, problem });
        }

        let teacher = Self(Form::Formula {
            name,
            indices,
            function,
        });
        teacher.check_values()?;
        Ok(teacher)
    }

    fn check_values(&self) -> Result<(), NetworkError> {
        let refuse = |problem: String| {
            let name = self.name();
            Err(NetworkError::Teacher { name, problem })
        };

        // A pole at a single point does no harm, since no sample lies there.
        let probes = Cubature::sobol(self.indices(), PROBES, 0).nodes;
        let labels = self.labels_at(&probes);

        if let Some(probe) = labels.iter().position(|label| !label.is_finite()) {
            let z = probes.transposed().row(probe).to_vec();
            return refuse(format!(
                "is not finite at z = {z:.2?}, and a Gaussian z may lie there; guard it, as in sqrt(abs(z1*z2))"
            ));
        }
        if labels.iter().all(|&label| label == labels[0]) {
            return refuse("is constant; use a formula that depends on its indices".into());
        }
        Ok(())
    }

    /// The spelling that [`Teacher::parse`] reads.
    pub fn name(&self) -> String {
        match &self.0 {
            Form::Link(link) | Form::Wide { link, .. } => link.name(),
            Form::Formula { name, .. } | Form::Function { name, .. } => name.clone(),
        }
    }

    /// k.
    pub fn indices(&self) -> usize {
        match self.0 {
            Form::Link(_) => 1,
            Form::Wide { ref readout, .. } => readout.len(),
            Form::Formula { indices, .. } | Form::Function { indices, .. } => indices,
        }
    }

    /// The link of a teacher with one index.
    pub fn link(&self) -> Option<&Arc<dyn Link>> {
        match &self.0 {
            Form::Link(link) => Some(link),
            Form::Formula { .. } | Form::Function { .. } | Form::Wide { .. } => None,
        }
    }

    /// Whether its labels have a finite variance, as those of z1/z2 have not. Only one with a pole at 0 is doubted, and
    /// then Hill's estimate of the power of its tail must be clearly above 2.
    pub fn has_variance(&self) -> bool {
        if self.unit_link().is_some() || self.labels(&vec![0.0; self.indices()])[0].is_finite() {
            return true;
        }
        let labels = self.labels_at(&Cubature::sobol(self.indices(), TAIL_PROBES, 0).nodes);
        let mut logs: Vec<f64> = labels.iter().map(|label| label.abs().ln()).collect();
        logs.sort_by(|a, b| b.total_cmp(a));
        let excess: f64 = logs[..TAIL_LABELS].iter().map(|log| log - logs[TAIL_LABELS]).sum();
        LEAST_TAIL_POWER * excess < TAIL_LABELS as f64
    }

    /// Whether it is known to have no kinks.
    pub fn is_smooth(&self) -> bool {
        match &self.0 {
            Form::Link(link) | Form::Wide { link, .. } => link.kinks().is_empty(),
            Form::Formula { function, .. } => function.is_smooth(),
            Form::Function { .. } => false,
        }
    }

    /// Whether it is a function whose values are all that is known of it.
    pub fn is_opaque(&self) -> bool {
        matches!(self.0, Form::Function { .. })
    }

    /// Whether g(−z) = g(z).
    pub fn is_even(&self) -> bool {
        if let Some(link) = self.unit_link() {
            return link.is_even();
        }
        let probes = Cubature::sobol(self.indices(), PROBES, 0).nodes;
        let mirrored: Vec<f64> = probes.entries().iter().map(|z| -z).collect();
        are_equal(&self.labels_at(&probes), &self.labels(&mirrored))
    }

    /// The labels of some samples. `z` holds z₁ of all of them, then z₂ of all, and so on.
    pub fn labels(&self, z: &[f64]) -> Vec<f64> {
        let count = z.len() / self.indices();
        let (mut labels, mut slopes) = (vec![0.0; count], vec![0.0; count]);
        match &self.0 {
            Form::Link(link) => link.block(z, &mut labels, &mut slopes),
            Form::Formula { function, .. } => {
                let (first, others) = z.split_at(count);
                let others: Vec<&[f64]> = others.chunks(count.max(1)).collect();
                function.block(first, &others, &mut labels, &mut slopes);
            }
            Form::Wide { link, readout } => {
                let mut values = vec![0.0; count];
                for (index, weight) in z.chunks(count.max(1)).zip(readout) {
                    link.block(index, &mut values, &mut slopes);
                    labels
                        .iter_mut()
                        .zip(&values)
                        .for_each(|(label, value)| *label += weight * value);
                }
            }
            Form::Function { labels: of, .. } => {
                labels = of.0(z);
                labels.resize(count, f64::NAN);
            }
        }
        labels
    }

    /// The labels of the columns of `points`, whose first rows are the indices. It must have a row for each.
    pub fn labels_at(&self, points: &Dense) -> Vec<f64> {
        self.labels(&points.entries()[..self.indices() * points.columns()])
    }
}

/// Whether two lists of labels differ by rounding at most.
pub(crate) fn are_equal(labels: &[f64], others: &[f64]) -> bool {
    let rounding = rounding_of(labels);
    let mut pairs = labels.iter().zip(others);
    pairs.all(|(label, other)| (label - other).abs() <= rounding)
}

pub(crate) fn rounding_of(labels: &[f64]) -> f64 {
    ROUNDING * labels.iter().fold(0.0, |size, label| label.abs().max(size))
}
