//! The second derivative of a row's loss in its field z: whether it is a function at all, and how low it goes.

use crate::objective::Objective;

/// Kinks are sought in this many cells, with |z| up to `FAR`.
const CELLS: usize = 8000;
/// Gaussian fields never pass this.
const FAR: f64 = 40.0;
/// Typical fields lie within this.
const NEAR: f64 = 3.0;
/// Halvings of a cell, after which a smooth slope has no jump left.
const HALVINGS: usize = 24;
/// The share of the slopes' size from which a jump is one.
const LEAST_JUMP: f64 = 1e-5;

impl Objective<'_> {
    /// Whether the slope in z jumps somewhere, under one of these `labels`. The Hessian then has a part that no row shows.
    pub fn has_kink(&self, labels: &[f64]) -> bool {
        // The offset keeps the ends of cells off round numbers.
        let place = |cell: usize| FAR * (2.0 * (cell as f64 + 0.37) / CELLS as f64 - 1.0);
        let z: Vec<f64> = (0..=CELLS).map(place).collect();
        labels.iter().any(|&label| self.has_kink_among(&z, label))
    }

    /// Follows the cell whose change of slope the second derivative explains least.
    fn has_kink_among(&self, z: &[f64], label: f64) -> bool {
        let nodes = self.nodes(z, label);
        let near = nodes.iter().filter(|node| node.z.abs() < NEAR);
        let typical_slope = near.map(|node| node.slope.abs()).fold(0.0, f64::max);
        let unexplained = |[left, right]: [Node; 2]| {
            let explained = (right.z - left.z) * left.curvature.midpoint(right.curvature);
            let size = typical_slope + left.slope.abs() + right.slope.abs();
            // Where there is no value there is no evidence.
            ((right.slope - left.slope - explained).abs() / size).max(0.0)
        };
        let worst = |nodes: &[Node]| {
            let cells = nodes.windows(2).map(|ends| [ends[0], ends[1]]);
            cells.max_by(|&a, &b| unexplained(a).total_cmp(&unexplained(b)))
        };

        let halved = |[left, right]: [Node; 2]| worst(&self.nodes(&[left.z, left.z.midpoint(right.z), right.z], label));
        let narrowest = (0..HALVINGS).fold(worst(&nodes), |cell, _| halved(cell?));
        narrowest.is_some_and(|cell| unexplained(cell) > LEAST_JUMP)
    }

    /// The least second derivative in z, over every pair of these `fields` and `labels`.
    pub fn least_curvature(&self, fields: &[f64], labels: &[f64]) -> f64 {
        let nodes = labels.iter().flat_map(|&label| self.nodes(fields, label));
        nodes.map(|node| node.curvature).fold(f64::INFINITY, f64::min)
    }

    fn nodes(&self, z: &[f64], label: f64) -> Vec<Node> {
        let rows = z.iter().zip(self.at_each(z, &vec![label; z.len()]));
        rows.map(|(&z, [_, slope, curvature])| Node { z, slope, curvature })
            .collect()
    }
}

#[derive(Clone, Copy)]
struct Node {
    z: f64,
    slope: f64,
    curvature: f64,
}

#[cfg(test)]
mod tests {
    use crate::{Amplitude, Correlation, Huber, Objective, RowLoss, Squared, WrittenLoss};

    #[test]
    fn only_a_jump_of_the_slope_is_a_kink() {
        let (huber, hinge) = (Huber::new(1.0).unwrap(), WrittenLoss::parse("max(0, 1 - y*s)").unwrap());
        let cases: [(&str, &dyn RowLoss, bool); 11] = [
            ("hard:8", &Correlation, true),
            ("hard:900", &Squared, true),
            ("relu", &Squared, true),
            ("quadratic", &Amplitude, true),
            ("linear", &hinge, true),
            ("smooth:8", &Correlation, false),
            ("quadratic", &huber, false),
            ("tanh(100*z)", &Squared, false),
            ("exp", &Squared, false),
            ("relu(z)^2", &Squared, false),
            ("1e-9*softplus(z)", &Squared, false),
        ];
        for (link, loss, has_kink) in cases {
            let found = Objective::new(&*sindex_links::parse(link).unwrap(), loss).has_kink(&[0.3, 2.0]);
            assert_eq!(found, has_kink, "{link}");
        }
    }
}
