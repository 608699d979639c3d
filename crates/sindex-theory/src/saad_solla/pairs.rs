//! The mean gradient, as a sum of small integrals.
//!
//! Where ℓ′ = α·f + β·y + κ, as under the squared and the correlation loss, the gradient of neuron j is a sum over the
//! other neurons and the teacher's terms. Each is a function F of x along a few orthonormal directions e, which have
//! the cosines c with the unit vector ŵⱼ. With u = ⟨ŵⱼ, x⟩ their fields are c·u + R·ξ, where R = √(I − c·cᵀ), and
//!
//! E[F·σ′(hⱼ)·x] = A·e + (E[F·σ′·u] − A·c)·ŵⱼ, with A = R⁻¹·E[F·σ′·ξ].
//!
//! Every neuron and every term meets the same rule, so no symmetry among them is broken.

use std::collections::HashMap;

use sindex_network::{Cubature, Dense, Overlaps, Term, Terms};

use super::problem::SaadSolla;
use super::rules::{Grain, Lines};

/// R⁻¹ divides by the sine of the angle to the directions, which is therefore kept above this.
const LEAST_SINE: f64 = 1e-6;
/// A neuron of length 0 has no direction, and counts as this long.
const LEAST_LENGTH: f64 = 1e-150;
/// Seen along u, a kink of F is blurred over about this many sines to each side.
const BLUR: f64 = 4.0;

/// ℓ′ = α·f + β·y + κ.
#[derive(Debug, Clone, Copy)]
struct AffineSlope {
    of_prediction: f64,
    of_label: f64,
    constant: f64,
}

impl AffineSlope {
    /// `None` for any other loss.
    fn of(slope: &dyn Fn(f64, f64) -> f64) -> Option<Self> {
        const PROBES: [f64; 7] = [-7.3e5, -31.0, -0.6, 1.3e-3, 0.45, 2.7, 9.1e5];
        const ROUNDING: f64 = 1e-12;

        let constant = slope(0.0, 0.0);
        let (of_prediction, of_label) = (slope(1.0, 0.0) - constant, slope(0.0, 1.0) - constant);
        let holds = |f: f64, y: f64| {
            let terms = [of_prediction * f, of_label * y, constant];
            let size: f64 = terms.iter().map(|term| term.abs()).sum();
            (slope(f, y) - terms.iter().sum::<f64>()).abs() <= ROUNDING * size
        };
        let is_affine = PROBES.iter().all(|&f| PROBES.iter().all(|&y| holds(f, y)));
        is_affine.then_some(Self {
            of_prediction,
            of_label,
            constant,
        })
    }
}

/// E[ℓ′·σ′(hⱼ)·x] = Σ along_indices·w* + Σ along_neurons·w, with a row for each j.
pub(super) struct MeanGradient {
    pub(super) along_indices: Dense,
    pub(super) along_neurons: Dense,
    /// E[ℓ′·σ(hⱼ)].
    pub(super) of_readout: Vec<f64>,
}

pub(super) struct Pairs<'a> {
    problem: SaadSolla<'a>,
    slope: AffineSlope,
    constant: f64,
    /// Each of the teacher's, with the rule for its ξ.
    terms: Vec<(Term, Cubature)>,
    lines: Lines,
}

/// F.
struct Partner<'a> {
    /// c.
    cosines: Vec<f64>,
    across: Across<'a>,
    /// At many points, given one field after the other.
    values: &'a dyn Fn(&[f64]) -> Vec<f64>,
}

/// Which function F is.
#[derive(PartialEq, Eq, Hash)]
enum Role {
    Constant,
    Term(usize),
    Neuron { length_bits: u64 },
}

/// How ξ is integrated.
enum Across<'a> {
    /// F is a link of one field times `scale`.
    Line {
        kinks: &'a [f64],
        scale: f64,
    },
    Product(&'a Cubature),
}

/// What one partner gives.
struct Pull {
    /// A.
    along_partner: Vec<f64>,
    /// E[F·σ′·u] − A·c.
    along_neuron: f64,
    /// E[F·σ].
    of_readout: f64,
}

impl<'a> Pairs<'a> {
    /// `None` for another loss, for repeated samples, and for a term with many indices, or with several and kinks.
    pub(super) fn new(problem: &SaadSolla<'a>, grain: Grain) -> Option<Self> {
        let slope = AffineSlope::of(problem.loss_slope).filter(|_| problem.repeat == 1)?;
        let Terms { constant, terms } = problem.teacher.terms().ok()?;
        let with_rule = |term: Term| {
            let rule = term.kinks.as_ref().and(grain.over_term(term.indices.len()))?;
            Some((term, rule))
        };
        Some(Self {
            problem: *problem,
            slope,
            constant: slope.constant + slope.of_label * constant,
            terms: terms.into_iter().map(with_rule).collect::<Option<_>>()?,
            lines: Lines::new(grain),
        })
    }

    pub(super) fn mean_gradient(&self, state: &Overlaps) -> MeanGradient {
        let (m, q, width) = (state.parts().0, state.q(), state.width());
        let lengths: Vec<f64> = (0..width).map(|j| q[j][j].sqrt().max(LEAST_LENGTH)).collect();
        let mut gradient = MeanGradient {
            along_indices: Dense::zeros(width, state.indices()),
            along_neurons: Dense::zeros(width, width),
            of_readout: vec![0.0; width],
        };

        // Neurons that can be exchanged meet the same partners, so a wide student has few different pulls.
        let mut pulls: HashMap<(Role, Vec<u64>), Pull> = HashMap::new();
        for (j, &length) in lengths.iter().enumerate() {
            let (mut along_neuron, mut of_readout) = (0.0, 0.0);
            let mut add = |role: Role, factor: f64, partner: Partner| -> Vec<f64> {
                let place = partner.cosines.iter().chain([&length]).map(|number| number.to_bits());
                let known = pulls.entry((role, place.collect()));
                let pull = known.or_insert_with(|| self.pull(length, &partner));
                along_neuron += factor * pull.along_neuron;
                of_readout += factor * pull.of_readout;
                pull.along_partner.iter().map(|entry| factor * entry).collect()
            };

            if self.constant != 0.0 {
                let values = &|fields: &[f64]| vec![1.0; fields.len()];
                add(Role::Constant, self.constant, Partner::link(0.0, &[], 1.0, values));
            }
            for (number, (term, rule)) in self.terms.iter().enumerate() {
                let cosines = term.indices.iter().map(|&index| m[(j, index)] / length).collect();
                let values = &|fields: &[f64]| term.values(fields);
                let partner = Partner::term(term, rule, cosines, values);
                let along_term = add(Role::Term(number), self.slope.of_label, partner);
                for (&index, entry) in term.indices.iter().zip(along_term) {
                    gradient.along_indices[(j, index)] = entry;
                }
            }
            for (i, &other) in lengths.iter().enumerate().filter(|_| self.slope.of_prediction != 0.0) {
                let values = &|fields: &[f64]| {
                    self.activations(fields.iter().map(|field| other * field))
                        .0
                        .row(0)
                        .to_vec()
                };
                let partner = Partner::link(q[i][j] / other / length, self.problem.student.kinks(), other, values);
                let factor = self.slope.of_prediction * state.readout()[i];
                let role = Role::Neuron {
                    length_bits: other.to_bits(),
                };
                gradient.along_neurons[(j, i)] = add(role, factor, partner)[0] / other;
            }

            gradient.along_neurons[(j, j)] += along_neuron / length;
            gradient.of_readout[j] = of_readout;
        }
        gradient
    }

    /// σ and σ′.
    fn activations(&self, fields: impl Iterator<Item = f64>) -> (Dense, Dense) {
        let fields: Vec<f64> = fields.collect();
        self.problem.activations(&Dense::from_slice(1, fields.len(), &fields))
    }

    /// On a neuron of this length.
    fn pull(&self, length: f64, partner: &Partner) -> Pull {
        let own_kinks = self.problem.student.kinks().iter().map(|kink| kink / length);
        let mut outer = Vec::new();
        let scale = length.max(partner.scale_along());
        self.lines
            .fill(own_kinks.chain(partner.cuts_along()), scale, &mut outer);

        let grid = Grid::new(&outer, partner, &self.lines);
        let values = (partner.values)(&grid.fields(&outer, partner));
        let (activations, slopes) = self.activations(outer.iter().map(|(u, _)| length * u));
        let (activations, slopes) = (activations.row(0), slopes.row(0));

        let (mut with_u, mut with_normals, mut of_readout) = (0.0, vec![0.0; partner.cosines.len()], 0.0);
        for (node, &(u, weight)) in outer.iter().enumerate() {
            let inner = grid.starts[node]..grid.starts[node + 1];
            let weighted = || inner.clone().map(|point| grid.weights[point] * values[point]);
            let mean: f64 = weighted().sum();

            of_readout += weight * activations[node] * mean;
            with_u += weight * slopes[node] * mean * u;
            for (sum, normals) in with_normals.iter_mut().zip(&grid.normals) {
                // Less its mean, F leaves no error of the rule to be divided by a small sine.
                let terms = inner
                    .clone()
                    .map(|point| grid.weights[point] * (values[point] - mean) * normals[point]);
                *sum += weight * slopes[node] * terms.sum::<f64>();
            }
        }

        let sine = partner.sine();
        let stretch = partner.along(with_normals.iter().copied()) / (sine * (1.0 + sine));
        let stretched = with_normals.iter().zip(&partner.cosines);
        let along_partner: Vec<f64> = stretched.map(|(entry, cosine)| entry + stretch * cosine).collect();
        Pull {
            along_neuron: with_u - partner.along(along_partner.iter().copied()),
            along_partner,
            of_readout,
        }
    }
}

impl<'a> Partner<'a> {
    fn link(cosine: f64, kinks: &'a [f64], scale: f64, values: &'a dyn Fn(&[f64]) -> Vec<f64>) -> Self {
        Self {
            cosines: vec![cosine],
            across: Across::Line { kinks, scale },
            values,
        }
    }

    fn term(term: &'a Term, rule: &'a Cubature, cosines: Vec<f64>, values: &'a dyn Fn(&[f64]) -> Vec<f64>) -> Self {
        match cosines[..] {
            [cosine] => Self::link(cosine, term.kinks.as_deref().unwrap_or_default(), 1.0, values),
            _ => Self {
                cosines,
                across: Across::Product(rule),
                values,
            },
        }
    }

    /// The product with c.
    fn along(&self, vector: impl Iterator<Item = f64>) -> f64 {
        self.cosines
            .iter()
            .zip(vector)
            .map(|(cosine, entry)| cosine * entry)
            .sum()
    }

    fn sine(&self) -> f64 {
        let sine_sq = 1.0 - self.along(self.cosines.iter().copied());
        sine_sq.max(LEAST_SINE * LEAST_SINE).sqrt()
    }

    /// How fast F's link varies with u.
    fn scale_along(&self) -> f64 {
        match self.across {
            Across::Line { scale, .. } => scale * self.cosines[0].abs(),
            Across::Product(_) => 0.0,
        }
    }

    /// The u at which a kink of F is still sharp after the average over ξ, and the ends of its blur.
    fn cuts_along(&self) -> Vec<f64> {
        let (cosine, sine) = (self.cosines[0], self.sine());
        match self.across {
            Across::Line { kinks, scale } if sine < cosine.abs() => {
                let cuts = |kink: &f64| [-BLUR, 0.0, BLUR].map(|side| (kink / scale + side * sine) / cosine);
                kinks.iter().flat_map(cuts).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// The nodes in ξ for each node in u, one list after the other.
struct Grid {
    /// Where each list starts, and where the last ends.
    starts: Vec<usize>,
    /// For each entry of ξ.
    normals: Vec<Vec<f64>>,
    weights: Vec<f64>,
}

impl Grid {
    fn new(outer: &[(f64, f64)], partner: &Partner, lines: &Lines) -> Self {
        let mut grid = Self {
            starts: vec![0],
            normals: vec![Vec::new(); partner.cosines.len()],
            weights: Vec::new(),
        };
        let (sine, mut line) = (partner.sine(), Vec::new());
        for &(u, _) in outer {
            match partner.across {
                Across::Line { kinks, scale } => {
                    let cuts = kinks.iter().map(|kink| (kink / scale - partner.cosines[0] * u) / sine);
                    lines.fill(cuts, scale * sine, &mut line);
                    grid.normals[0].extend(line.iter().map(|(normal, _)| normal));
                    grid.weights.extend(line.iter().map(|(_, weight)| weight));
                }
                Across::Product(rule) => {
                    for (axis, normals) in grid.normals.iter_mut().enumerate() {
                        normals.extend(rule.nodes.row(axis));
                    }
                    grid.weights.extend(&rule.weights);
                }
            }
            grid.starts.push(grid.weights.len());
        }
        grid
    }

    /// c·u + R·ξ, where R = I − c·cᵀ/(1 + sine): the first field at all points, then the second, and so on.
    fn fields(&self, outer: &[(f64, f64)], partner: &Partner) -> Vec<f64> {
        let mut along = Vec::with_capacity(self.weights.len());
        for (&(u, _), &end) in outer.iter().zip(&self.starts[1..]) {
            along.resize(end, u);
        }
        let shrinkage = (1.0 + partner.sine()).recip();
        for (normals, cosine) in self.normals.iter().zip(&partner.cosines) {
            let points = along.iter_mut().zip(normals);
            points.for_each(|(along, normal)| *along -= shrinkage * cosine * normal);
        }

        let mut fields = Vec::with_capacity(self.normals.len() * along.len());
        for (normals, cosine) in self.normals.iter().zip(&partner.cosines) {
            fields.extend(
                normals
                    .iter()
                    .zip(&along)
                    .map(|(normal, along)| normal + cosine * along),
            );
        }
        fields
    }
}
