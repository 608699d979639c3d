//! The best spectral method (Luo, Alghamdi and Lu). It depends on the link through μ(y) = E[z² | y].

use sindex_links::Link;

use crate::error::check_delta;
use crate::law::Node;
use crate::solve::{bisect, bisect_positive};
use crate::{LabelLaw, TheoryError};

/// What a label tells about z².
pub struct LabelPosterior<'a> {
    link: &'a dyn Link,
    law: LabelLaw,
    /// The ends of each stretch on which σ is strictly monotone.
    branches: Vec<(Node, Node)>,
    /// For each value that σ takes on a plateau: that value, its mass, and its mass times μ.
    atoms: Vec<[f64; 3]>,
}

impl<'a> LabelPosterior<'a> {
    /// The posterior for noiseless labels.
    pub fn new(link: &'a dyn Link) -> Result<Self, TheoryError> {
        let law = LabelLaw::new(link)?;
        let direction = |node: &Node| link.at(node.z)[1].partial_cmp(&0.0);
        let (mut branches, mut atoms) = (Vec::new(), Vec::<[f64; 3]>::new());
        for run in law.nodes.chunk_by(|a, b| direction(a) == direction(b)) {
            if link.at(run[0].z)[1] != 0.0 {
                branches.push((run[0], run[run.len() - 1]));
                continue;
            }
            for node in run {
                let index = atoms.iter().position(|atom| atom[0] == node.y).unwrap_or_else(|| {
                    atoms.push([node.y, 0.0, 0.0]);
                    atoms.len() - 1
                });
                atoms[index][1] += node.weight;
                atoms[index][2] += node.weight * node.z * node.z;
            }
        }
        Ok(Self { link, law, branches, atoms })
    }

    /// μ(y); 1 for a label that the link cannot give.
    pub fn second_moment(&self, y: f64) -> f64 {
        if let Some([_, mass, moment]) = self.atoms.iter().find(|atom| atom[0] == y && atom[1] > 0.0) {
            return moment / mass;
        }
        let (mut mass, mut moment) = (0.0, 0.0);
        for (first, last) in self.branches.iter().filter(|(first, last)| (first.y - y) * (last.y - y) <= 0.0) {
            let z = bisect(first.z, last.z, 52, |z| (self.link.at(z)[0] < y) == (first.y < last.y));
            let density = (-0.5 * z * z).exp() / self.link.at(z)[1].abs().max(1e-100);
            (mass, moment) = (mass + density, moment + density * z * z);
        }
        if mass > 0.0 { moment / mass } else { 1.0 }
    }

    /// The largest overlap² of any spectral method: 1/(1 + b), where E[(μ − 1)²/(1 + μ/b)] = 1/δ.
    pub fn optimal_overlap_sq(&self, delta: f64) -> Result<f64, TheoryError> {
        check_delta(delta)?;
        let is_invertible = |node: &Node| self.branches.len() == 1 && self.link.at(node.z)[1] != 0.0;
        let moment = |node: &Node| if is_invertible(node) { node.z * node.z } else { self.second_moment(node.y) };
        let moments: Vec<(f64, f64)> = self.law.nodes.iter().map(|node| (node.weight, moment(node))).collect();
        let signal = |b: f64| {
            delta * moments.iter().map(|(weight, mu)| weight * (mu - 1.0).powi(2) / (1.0 + mu / b)).sum::<f64>()
        };
        Ok(if signal(f64::INFINITY) <= 1.0 + 1e-12 {
            0.0
        } else {
            1.0 / (1.0 + bisect_positive(1.0, |b| signal(b) < 1.0))
        })
    }
}
