//! Labels y = σ(z) + noise·ε, with a standard normal ε.
//!
//! Nodes are as close as the noise only near the values at which the link turns, jumps or is flat. So their number
//! grows with the logarithm of the ratio of the link to its noise, in whatever units both are.

use std::sync::Arc;

use sindex_links::Link;

use super::curve::Curve;
use super::graph::Graph;
use super::label::{Blur, Label, Part};
use super::panels::Interval;
use super::piece::Piece;
use crate::TheoryError;
use crate::error::require;

/// The standard deviations of the noise that are integrated, and how many of them one panel takes.
const NOISE_REACH: f64 = 6.5;
const NOISE_PANEL: f64 = 3.3;
/// The longest stretch of z that one panel takes.
const LONGEST_PANEL: f64 = 1.5;
/// Over a panel of labels, the link's slope may vary by this factor.
const MOST_SLOPE_RATIO: f64 = 3.0;
/// Over a panel of z, the link may leave its chord by this share of the noise.
const MOST_SAG: f64 = 0.05;
/// A narrower stretch of z is as good as a point.
const NARROWEST_WINDOW: f64 = 1e-8;
/// Noise below these shares of a label, and of the labels' spread, is lost in rounding and is raised to them.
const LEAST_SHARE_OF_LABEL: f64 = 1e-10;
const LEAST_SHARE_OF_SPREAD: f64 = 1e-12;
/// Nodes that are less likely than this are left out.
const LEAST_MASS: f64 = 1e-13;
/// The probabilities of all nodes must add up to 1 within this.
const MASS_TOLERANCE: f64 = 1e-4;
/// The parts of all labels together. More would take over 200 MB.
const MOST_PARTS: usize = 1_000_000;

pub(crate) fn check_noise(noise: f64) -> Result<(), TheoryError> {
    require((0.0..1e100).contains(&noise), "the noise", "from 0 to 1e100", noise)
}

/// The nodes of an integral over all labels, in increasing order. Each panel is cut into `refinement` equal ones.
pub(crate) fn labels(link: &dyn Link, graph: &Graph, noise: f64, refinement: u8) -> Result<Vec<Label>, TheoryError> {
    let channel = Channel::new(link, graph, noise)?;
    let panels = channel.all_labels().halved_while(|panel| channel.is_too_wide(panel));
    let refined = (panels.into_iter()).flat_map(|panel| panel.divided(panel.length() / f64::from(refinement)));

    let (mut labels, mut total_mass, mut parts) = (Vec::new(), 0.0, 0);
    for (value, width) in refined.flat_map(Interval::nodes) {
        let label = channel.label(value, width);
        let mass = label.moments().mass;
        total_mass += mass;
        if mass > LEAST_MASS {
            parts += label.size();
            labels.push(label);
        }
        if parts > MOST_PARTS {
            return Err(TheoryError::TOO_MANY_BRANCHES);
        }
    }

    if (total_mass - 1.0).abs() < MASS_TOLERANCE {
        Ok(labels)
    } else {
        Err(TheoryError::Unresolved {
            problem: "varies too quickly for the law of its noisy labels to be integrated; use a smoother one",
        })
    }
}

/// A link with its noise.
struct Channel<'a> {
    graph: &'a Graph,
    curve: Arc<Curve>,
    noise: f64,
    /// The values at which the link turns, jumps or is flat.
    critical: Vec<f64>,
}

impl<'a> Channel<'a> {
    fn new(link: &dyn Link, graph: &'a Graph, noise: f64) -> Result<Self, TheoryError> {
        let mut critical = graph.critical_values();
        critical.extend(graph.plateaus.iter().map(|plateau| plateau.level));
        Ok(Self {
            graph,
            curve: Arc::new(Curve::new(link, graph, noise)?),
            noise: noise.max(LEAST_SHARE_OF_SPREAD * graph.spread),
            critical,
        })
    }

    fn noise_at(&self, label: f64) -> f64 {
        self.noise.max(LEAST_SHARE_OF_LABEL * label.abs())
    }

    /// The values of the link that can give this label.
    fn near(&self, label: f64) -> Interval {
        Interval::around(label, NOISE_REACH * self.noise_at(label))
    }

    fn all_labels(&self) -> Interval {
        let ends = (self.graph.sloped.iter()).flat_map(|piece| [piece.values.low, piece.values.high]);
        let values = ends.chain(self.critical.iter().copied());
        let (low, high) = values.fold((f64::MAX, f64::MIN), |(low, high), y| (low.min(y), high.max(y)));
        Interval::between(self.near(low).low, self.near(high).high)
    }

    /// Whether what a label tells changes too much over a panel of labels.
    fn is_too_wide(&self, labels: Interval) -> bool {
        let noise = self.noise_at(labels.at(0.5));
        if labels.length() <= NOISE_PANEL * noise {
            return false;
        }

        let clearance = (NOISE_REACH * noise).max(labels.length() / 2.0);
        let is_uneven = |window: Interval| {
            let steepness = self.curve.steepness_over(window);
            let is_bent = steepness.high > MOST_SLOPE_RATIO * steepness.low && window.length() > NARROWEST_WINDOW;
            is_bent || window.length() > LONGEST_PANEL
        };
        let mut windows = (self.graph.sloped.iter()).filter_map(|piece| self.curve.preimage(piece, labels));
        self.critical.iter().any(|&value| labels.distance(value) < clearance) || windows.any(is_uneven)
    }

    /// The label `value`, standing for a range of this `width`.
    fn label(&self, value: f64, width: f64) -> Label {
        let blur = Blur {
            curve: self.curve.clone(),
            is_even: self.graph.is_even,
            label: value,
            noise: self.noise_at(value),
            width,
        };

        let mut pieces: Vec<Vec<Part>> = self
            .graph
            .sloped
            .iter()
            .map(|piece| self.parts_on(piece, &blur))
            .collect();
        for plateau in &self.graph.plateaus {
            if self.near(value).distance(plateau.level) == 0.0 {
                let likelihood = blur.at_value(plateau.level);
                pieces.extend(plateau.spans.iter().map(|&span| vec![Part::plateau(span, likelihood)]));
            }
        }
        Label::new(value, pieces, self.graph.is_even)
    }

    fn parts_on(&self, piece: &Piece, blur: &Blur) -> Vec<Part> {
        let near = self.near(blur.label);
        let Some(window) = self.curve.preimage(piece, near) else {
            return Vec::new();
        };
        let is_inside = piece.values.low < near.low && near.high < piece.values.high;
        if is_inside && window.length() < NARROWEST_WINDOW {
            let z = window.at(0.5);
            return vec![Part::point(z, blur.width / self.curve.steepness(z))];
        }

        let most_sag = MOST_SAG * blur.noise.min(self.graph.spread);
        let is_too_long = |panel: Interval| {
            let [first, last] = [panel.low, panel.high].map(|z| self.curve.value(z));
            let sag = |share: f64| (self.curve.value(panel.at(share)) - first - share * (last - first)).abs();
            let allowed = most_sag.max(MOST_SAG * (last - first).abs().min(blur.noise));
            let is_bent = [0.25, 0.5, 0.75].into_iter().any(|share| sag(share) > allowed);
            let is_steep = (last - first).abs() > NOISE_PANEL * blur.noise;
            panel.length() > LONGEST_PANEL || (panel.length() > NARROWEST_WINDOW / 10.0 && (is_bent || is_steep))
        };
        let panels = window.halved_while(is_too_long);
        panels.into_iter().map(|panel| Part::blurred(panel, blur)).collect()
    }
}
