//! The best spectral method (Luo, Alghamdi and Lu). It depends on the link through μ(y) = E[z² | y].

use std::sync::OnceLock;

use sindex_links::Link;

use crate::error::check_delta;
use crate::labels::graph::Graph;
use crate::labels::information;
use crate::labels::label::Label;
use crate::labels::{noiseless, noisy};
use crate::solve::positive_root;
use crate::{LabelLaw, Quadrature, TheoryError};

/// The standard deviations of z whose labels are known.
const REACH: f64 = 13.0;
/// Noisy labels are tabulated this many times more densely than an integral needs, so that μ can be interpolated.
const REFINEMENT: u8 = 3;
/// Of all noiseless labels together. More would take minutes to solve for.
const MOST_PREIMAGES: usize = 4_000_000;

/// A node of an integral over the labels.
#[derive(Debug, Clone, Copy)]
struct Tabulated {
    label: f64,
    mass: f64,
    /// μ.
    second_moment: f64,
}

fn tabulate(labels: &[Label]) -> Vec<Tabulated> {
    let entry = |label: &Label| {
        let moments = label.moments();
        (moments.mass > 0.0).then(|| Tabulated {
            label: label.value,
            mass: moments.mass,
            second_moment: moments.second / moments.mass,
        })
    };
    labels.iter().filter_map(entry).collect()
}

#[derive(Debug)]
enum Table {
    /// Only the overlap needs it.
    Noiseless(OnceLock<Result<Vec<Tabulated>, TheoryError>>),
    /// In increasing order of the label.
    Noisy(Vec<Tabulated>),
}

/// What a label tells about z².
#[derive(Debug)]
pub struct LabelPosterior<'a> {
    link: &'a dyn Link,
    graph: Graph,
    table: Table,
}

impl<'a> LabelPosterior<'a> {
    /// The posterior for noiseless labels.
    pub fn new(link: &'a dyn Link) -> Result<Self, TheoryError> {
        LabelLaw::new(link)?;
        Ok(Self {
            link,
            graph: Graph::new(link, REACH)?,
            table: Table::Noiseless(OnceLock::new()),
        })
    }

    /// The posterior for labels with Gaussian noise of this standard deviation. The overlap is then accurate to about
    /// 1e-6, and μ to about 1e-3.
    pub fn with_noise(mut self, noise: f64) -> Result<Self, TheoryError> {
        noisy::check_noise(noise)?;
        self.table = if noise > 0.0 {
            Table::Noisy(tabulate(&noisy::labels(self.link, &self.graph, noise, REFINEMENT)?))
        } else {
            Table::Noiseless(OnceLock::new())
        };
        Ok(self)
    }

    /// μ(y); 1 for a label that the link cannot give.
    pub fn second_moment(&self, y: f64) -> f64 {
        match &self.table {
            Table::Noisy(table) => interpolate(table, y),
            Table::Noiseless(_) => {
                let label = noiseless::label(self.link, &self.graph, y);
                tabulate(label.as_slice())
                    .first()
                    .map_or(1.0, |entry| entry.second_moment)
            }
        }
    }

    /// The largest overlap² of any spectral method: 1/(1 + b), where E[(μ − 1)²/(1 + μ/b)] = 1/δ.
    pub fn optimal_overlap_sq(&self, delta: f64) -> Result<f64, TheoryError> {
        check_delta(delta)?;
        let moments: Vec<(f64, f64)> = self
            .table()?
            .iter()
            .map(|entry| (entry.mass, entry.second_moment))
            .collect();
        let is_informative = information::about_square(moments.iter().copied()) != 0.0;
        Ok(if is_informative {
            overlap_sq_of_moments(&moments, delta)
        } else {
            0.0
        })
    }

    fn table(&self) -> Result<&[Tabulated], TheoryError> {
        let noiseless = || {
            let rule = Quadrature::with_density(24, 1.5, REACH);
            Ok(tabulate(&noiseless::labels(
                self.link,
                &self.graph,
                &rule,
                MOST_PREIMAGES,
            )?))
        };
        match &self.table {
            Table::Noisy(table) => Ok(table),
            Table::Noiseless(table) => table.get_or_init(noiseless).as_deref().map_err(Clone::clone),
        }
    }
}

/// That overlap², from the chance and the μ of each label.
fn overlap_sq_of_moments(moments: &[(f64, f64)], delta: f64) -> f64 {
    let signal = |b: f64| {
        let term = |&(mass, moment): &(f64, f64)| mass * (moment - 1.0).powi(2) / (1.0 + moment / b);
        delta * moments.iter().map(term).sum::<f64>()
    };
    if signal(f64::INFINITY) <= 1.0 + 1e-12 {
        return 0.0;
    }
    1.0 / (1.0 + positive_root(1.0, |b| 1.0 - signal(b)))
}

/// μ on the line between the two nearest labels of the table, and beyond its ends that of the end.
fn interpolate(table: &[Tabulated], label: f64) -> f64 {
    let next = table.partition_point(|entry| entry.label < label);
    match (next.checked_sub(1).map(|index| &table[index]), table.get(next)) {
        (Some(below), Some(above)) => {
            let share = (label - below.label) / (above.label - below.label);
            below.second_moment + share * (above.second_moment - below.second_moment)
        }
        (Some(end), None) | (None, Some(end)) => end.second_moment,
        (None, None) => 1.0,
    }
}
