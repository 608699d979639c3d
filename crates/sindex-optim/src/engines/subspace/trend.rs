//! The gradient as a polynomial in the step number, through the latest steps at which it was evaluated.

use sindex_model::vector::axpy;

/// The nodes of a forecast, which is a parabola. A node that has just been added joins them, to make a cubic.
const FORECAST_NODES: usize = 3;

/// The gradient, in coordinates, and the loss at one step.
#[derive(Clone)]
pub(super) struct Node {
    pub(super) step: u64,
    pub(super) gradient: Vec<f64>,
    pub(super) loss: f64,
}

/// Nodes in the order of their steps.
#[derive(Clone, Default)]
pub(super) struct Trend(Vec<Node>);

impl Trend {
    pub(super) fn can_forecast(&self) -> bool {
        self.0.len() >= FORECAST_NODES
    }

    /// Adds a node, which may have more coordinates than the others. If it is the newest one over again, after θ was
    /// corrected, the whole trend moves with it.
    pub(super) fn add(&mut self, node: Node) {
        for older in &mut self.0 {
            older.gradient.extend(&node.gradient[older.gradient.len()..]);
        }

        if let Some(replaced) = self.0.pop_if(|newest| newest.step == node.step) {
            for older in &mut self.0 {
                axpy(1.0, &node.gradient, &mut older.gradient);
                axpy(-1.0, &replaced.gradient, &mut older.gradient);
                older.loss += node.loss - replaced.loss;
            }
        }

        if self.0.len() > FORECAST_NODES {
            self.0.remove(0);
        }
        self.0.push(node);
    }

    /// The sum of the gradients that are forecast for `steps`.
    pub(super) fn forecast_sum(&self, steps: std::ops::Range<u64>) -> Vec<f64> {
        let nodes = &self.0[self.0.len().saturating_sub(FORECAST_NODES)..];
        gradient_of(nodes, |node| steps.clone().map(|step| weight(nodes, node, step)).sum())
    }

    /// The gradient and the loss at a step between the two newest nodes.
    pub(super) fn between(&self, step: u64) -> Node {
        let nodes = &self.0[..];
        let loss: f64 = nodes.iter().map(|node| weight(nodes, node, step) * node.loss).sum();

        // Where the loss is down to rounding, a cubic could dip below 0.
        let ends = || nodes.iter().rev().take(2).map(|node| node.loss);
        let (least, most) = (ends().fold(f64::INFINITY, f64::min), ends().fold(f64::MIN, f64::max));
        Node {
            step,
            gradient: gradient_of(nodes, |node| weight(nodes, node, step)),
            loss: loss.max(least).min(most),
        }
    }
}

/// Lagrange's weight of `node` at `step`.
fn weight(nodes: &[Node], node: &Node, step: u64) -> f64 {
    let others = nodes.iter().filter(|other| other.step != node.step);
    let factor = |other: &Node| (step as f64 - other.step as f64) / (node.step as f64 - other.step as f64);
    others.map(factor).product()
}

fn gradient_of(nodes: &[Node], weight: impl Fn(&Node) -> f64) -> Vec<f64> {
    let mut gradient = vec![0.0; nodes.first().map_or(0, |node| node.gradient.len())];
    for node in nodes {
        axpy(weight(node), &node.gradient, &mut gradient);
    }
    gradient
}
