//! The Hessian of a two-layer network's loss.
//!
//! A change (V, α) of W and a changes the fields by u = V·x, and the prediction by δf = Σⱼ (aⱼ·σ′ⱼ·uⱼ + αⱼ·σⱼ). So the
//! gradient in wⱼ changes by (ℓ″·δf·aⱼ·σ′ⱼ + ℓ′·(aⱼ·σ″ⱼ·uⱼ + αⱼ·σ′ⱼ))·x, and that in aⱼ by ℓ″·δf·σⱼ + ℓ′·σ′ⱼ·uⱼ.

use sindex_losses::{Geometry, NetworkObjective};
use sindex_model::vector::{axpy, project_out, scale};
use sindex_model::{Design, GroupMap, ModelError, Precision};

use crate::SymmetricOperator;

/// The Hessian in W, and in the readout if that is trained. It is applied in one pass over X.
pub struct NetworkHessian<'a> {
    design: &'a mut dyn Design,
    derivatives: Derivatives,
    trains_readout: bool,
    /// On the spheres: each neuron, and the product of its gradient with it.
    spheres: Vec<(Vec<f64>, f64)>,
}

/// What the rows give at one θ.
struct Derivatives {
    readout: Vec<f64>,
    /// σ, σ′ and σ″, neuron by neuron.
    links: Vec<[f64; 3]>,
    /// ℓ, ℓ′ and ℓ″.
    losses: Vec<[f64; 3]>,
}

impl<'a> NetworkHessian<'a> {
    /// At θ, which is W and then a. With [`Geometry::Sphere`] each neuron has length 1, and the eigenvalue 0 along it.
    pub fn new(
        design: &'a mut dyn Design,
        objective: NetworkObjective,
        labels: &[f64],
        theta: &[f64],
        geometry: Geometry,
    ) -> Result<Self, ModelError> {
        let (n, d) = (design.n(), design.d());
        let (weights, readout) = objective.layers(theta);
        ModelError::check_length("y", labels.len(), n)?;
        ModelError::check_length("θ", theta.len(), objective.width() * (d + 1))?;

        let mut fields = vec![0.0; objective.width() * n];
        design.mul(weights, &mut fields)?;
        let links = objective.neuron().link().at_each(&fields);

        let mut predictions = vec![0.0; n];
        for (links, a) in links.chunks(n).zip(readout) {
            predictions
                .iter_mut()
                .zip(links)
                .for_each(|(sum, [value, ..])| *sum += a * value);
        }
        let losses = objective.neuron().loss().at_each(&predictions, labels);

        let sphere = |(neuron, weights): (usize, &[f64])| {
            let term = |row: usize| losses[row][1] * links[neuron * n + row][1] * fields[neuron * n + row];
            (
                weights.to_vec(),
                readout[neuron] * (0..n).map(term).sum::<f64>() / n as f64,
            )
        };
        let spheres = match geometry {
            Geometry::Sphere => weights.chunks(d).enumerate().map(sphere).collect(),
            _ => Vec::new(),
        };

        Ok(Self {
            design,
            derivatives: Derivatives {
                readout: readout.to_vec(),
                links,
                losses,
            },
            trains_readout: objective.trains_readout(),
            spheres,
        })
    }

    fn apply_to_one(&mut self, v: &[f64], product: &mut [f64]) -> Result<(), ModelError> {
        let (width, d) = (self.derivatives.readout.len(), self.design.d());
        let mut tangent = v.to_vec();
        self.restrict(&mut tangent);
        // A fixed readout does not change.
        tangent.resize(width * (d + 1), 0.0);

        let (of_weights, of_readout) = tangent.split_at(width * d);
        let change = Change {
            at: &self.derivatives,
            of_readout,
        };
        let (in_weights, in_readout) = product.split_at_mut(width * d);
        let mut sums = vec![0.0; width];
        self.design.pass_groups(of_weights, &change, in_weights, &mut sums)?;
        in_readout.iter_mut().zip(sums).for_each(|(entry, sum)| *entry = sum);
        scale((self.design.n() as f64).recip(), product);

        self.restrict(product);
        for (((_, radial), tangent), product) in self.spheres.iter().zip(tangent.chunks(d)).zip(product.chunks_mut(d)) {
            axpy(-radial, tangent, product);
        }
        Ok(())
    }
}

impl SymmetricOperator for NetworkHessian<'_> {
    fn dim(&self) -> usize {
        self.derivatives.readout.len() * (self.design.d() + usize::from(self.trains_readout))
    }

    fn apply(&mut self, v: &[f64], product: &mut [f64]) -> Result<(), ModelError> {
        let dim = self.dim();
        ModelError::check_length("the input", v.len(), v.len().next_multiple_of(dim))?;
        ModelError::check_length("the output", product.len(), v.len())?;
        let mut pairs = v.chunks(dim).zip(product.chunks_mut(dim));
        pairs.try_for_each(|(v, product)| self.apply_to_one(v, product))
    }

    fn precision(&self) -> Precision {
        self.design.precision()
    }

    fn restrict(&self, v: &mut [f64]) {
        for ((neuron, _), v) in self.spheres.iter().zip(v.chunks_mut(self.design.d())) {
            project_out(neuron, v);
        }
    }
}

impl std::fmt::Debug for NetworkHessian<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("NetworkHessian")
            .field("dim", &self.dim())
            .finish_non_exhaustive()
    }
}

/// The row map from u to the change of each neuron's weight. Its sums are the change of the readout's gradient.
struct Change<'a> {
    at: &'a Derivatives,
    of_readout: &'a [f64],
}

impl GroupMap for Change<'_> {
    fn width(&self) -> usize {
        self.of_readout.len()
    }

    fn sum_count(&self) -> usize {
        self.width()
    }

    fn apply(&self, _: usize, first_row: usize, u: &mut [f64], sums: &mut [f64]) {
        let Derivatives { readout, links, losses } = self.at;
        let rows = u.len() / self.width();
        let links_of = |neuron: usize| &links[neuron * losses.len() + first_row..][..rows];

        let mut of_predictions = vec![0.0; rows];
        for (neuron, u) in u.chunks(rows).enumerate() {
            for ((change, u), [value, slope, _]) in of_predictions.iter_mut().zip(u).zip(links_of(neuron)) {
                *change += readout[neuron] * slope * u + self.of_readout[neuron] * value;
            }
        }

        for (neuron, u) in u.chunks_mut(rows).enumerate() {
            let (a, alpha) = (readout[neuron], self.of_readout[neuron]);
            for (row, (u, [value, slope, second_derivative])) in u.iter_mut().zip(links_of(neuron)).enumerate() {
                let [_, loss_slope, loss_curvature] = losses[first_row + row];
                let of_loss_slope = loss_curvature * of_predictions[row];

                sums[neuron] += of_loss_slope * value + loss_slope * slope * *u;
                *u = of_loss_slope * a * slope + loss_slope * (a * second_derivative * *u + alpha * slope);
            }
        }
    }
}
