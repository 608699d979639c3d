//! The best spectral method (Luo, Alghamdi and Lu). It depends on the link through μ(y) = E[z² | y].

use sindex_links::Link;

use crate::error::{check_delta, require};
use crate::law::Node;
use crate::solve::{bisect, bisect_positive};
use crate::{LabelLaw, TheoryError};

/// What a label tells about z².
#[derive(Debug)]
pub struct LabelPosterior<'a> {
    link: &'a dyn Link,
    law: LabelLaw,
    /// The ends of each stretch on which σ is strictly monotone.
    branches: Vec<(Node, Node)>,
    /// For each value that σ takes on a plateau: that value, its mass, and its mass times μ.
    atoms: Vec<[f64; 3]>,
    /// With label noise, instead: evenly spaced labels, each with its mass and its μ.
    noisy: Vec<[f64; 3]>,
}

impl<'a> LabelPosterior<'a> {
    /// The posterior for noiseless labels.
    pub fn new(link: &'a dyn Link) -> Result<Self, TheoryError> {
        let law = LabelLaw::new(link)?;
        // A smooth link rounds to its top value before its slope reaches zero.
        let slope = |node: &Node| if node.y == law.range.1 { 0.0 } else { link.at(node.z)[1] };
        let direction = |node: &Node| slope(node).partial_cmp(&0.0);
        let (mut branches, mut atoms) = (Vec::new(), Vec::<[f64; 3]>::new());
        for run in law.nodes.chunk_by(|a, b| direction(a) == direction(b)) {
            if slope(&run[0]) != 0.0 {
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
        Ok(Self {
            link,
            law,
            branches,
            atoms,
            noisy: Vec::new(),
        })
    }

    /// The least noise, other than none, that the quadrature resolves.
    pub const LEAST_NOISE: f64 = 0.02;

    /// The posterior for labels with Gaussian noise of this standard deviation; accurate to about 1e-3.
    pub fn with_noise(mut self, noise: f64) -> Result<Self, TheoryError> {
        const MOST_LABELS: f64 = 20_000.0;
        require(
            noise == 0.0 || (Self::LEAST_NOISE..1e100).contains(&noise),
            "the noise",
            "0, or at least 0.02",
            noise,
        )?;
        self.noisy.clear();
        if noise == 0.0 {
            return Ok(self);
        }
        let likely = || self.law.nodes.iter().filter(|node| node.z.abs() < 7.0);
        let (low, high) = likely().fold((f64::MAX, f64::MIN), |(low, high), node| {
            (low.min(node.y), high.max(node.y))
        });
        let spacing = (noise / 3.0).max((high - low) / MOST_LABELS);
        let (blur, first) = (noise.max(spacing), low - 7.0 * noise.max(spacing));
        self.noisy = (0..=((high + 7.0 * blur - first) / spacing) as u32)
            .map(|index| [first + spacing * f64::from(index), 0.0, 0.0])
            .collect();
        for node in likely() {
            let nearest = ((node.y - 7.0 * blur - first) / spacing) as usize;
            for [y, mass, moment] in self
                .noisy
                .iter_mut()
                .skip(nearest)
                .take((14.0 * blur / spacing) as usize + 2)
            {
                let share = node.weight * (-0.5 * ((*y - node.y) / blur).powi(2)).exp() * spacing
                    / (blur * std::f64::consts::TAU.sqrt());
                (*mass, *moment) = (*mass + share, *moment + share * node.z * node.z);
            }
        }
        self.noisy.retain(|[_, mass, _]| *mass > 0.0);
        self.noisy.iter_mut().for_each(|[_, mass, moment]| *moment /= *mass);
        Ok(self)
    }

    /// μ(y); 1 for a label that the link cannot give.
    pub fn second_moment(&self, y: f64) -> f64 {
        if !self.noisy.is_empty() {
            return self.noisy[self
                .noisy
                .partition_point(|label| label[0] < y)
                .min(self.noisy.len() - 1)][2];
        }
        if let Some([_, mass, moment]) = self.atoms.iter().find(|atom| atom[0] == y && atom[1] > 0.0) {
            return moment / mass;
        }
        let (mut mass, mut moment) = (0.0, 0.0);
        for (first, last) in self
            .branches
            .iter()
            .filter(|(first, last)| (first.y - y) * (last.y - y) <= 0.0)
        {
            let z = bisect(first.z, last.z, 52, |z| (self.link.at(z)[0] < y) == (first.y < last.y));
            let density = (-0.5 * z * z).exp() / self.link.at(z)[1].abs().max(1e-100);
            (mass, moment) = (mass + density, moment + density * z * z);
        }
        if mass > 0.0 { moment / mass } else { 1.0 }
    }

    /// The largest overlap² of any spectral method: 1/(1 + b), where E[(μ − 1)²/(1 + μ/b)] = 1/δ.
    pub fn optimal_overlap_sq(&self, delta: f64) -> Result<f64, TheoryError> {
        check_delta(delta)?;
        let is_invertible = |node: &Node| self.branches.len() == 1 && self.atoms.iter().all(|atom| atom[0] != node.y);
        let moment = |node: &Node| {
            if is_invertible(node) {
                node.z * node.z
            } else {
                self.second_moment(node.y)
            }
        };
        let moments: Vec<(f64, f64)> = match self.noisy.is_empty() {
            true => self.law.nodes.iter().map(|node| (node.weight, moment(node))).collect(),
            false => self.noisy.iter().map(|&[_, mass, mu]| (mass, mu)).collect(),
        };
        let signal = |b: f64| {
            delta
                * moments
                    .iter()
                    .map(|(weight, mu)| weight * (mu - 1.0).powi(2) / (1.0 + mu / b))
                    .sum::<f64>()
        };
        Ok(if signal(f64::INFINITY) <= 1.0 + 1e-12 {
            0.0
        } else {
            1.0 / (1.0 + bisect_positive(1.0, |b| signal(b) < 1.0))
        })
    }
}
