//! One label, as its likelihood over z, and what that adds to a Gaussian belief about z.

use std::f64::consts::SQRT_2;
use std::sync::Arc;

use sindex_links::normal_density;

use super::curve::Curve;
use super::panels::Interval;

/// The standard deviations of a belief that are integrated, and how many of them one panel takes.
const BELIEF_REACH: f64 = 7.5;
const BELIEF_PANEL: f64 = 3.0;
/// The same for the belief's mean. Panels are shorter, since the posterior can swing quickly between two branches.
const MEAN_REACH: f64 = 7.0;
const MEAN_PANEL: f64 = 2.0;
/// A part is cut into at most this many panels in advance. Of a longer one, each belief integrates its own stretch.
const MOST_SHARED_PANELS: f64 = 32.0;
/// A window that fades out over this many standard deviations of the belief's mean has no edge at that scale.
const SOFT_WINDOW: f64 = 40.0;
/// A likelihood has faded out this many standard deviations of the noise from the label.
const FADED: f64 = 6.0;

/// z ~ N(mean, deviation²).
#[derive(Debug, Clone, Copy)]
struct Belief {
    mean: f64,
    deviation: f64,
}

impl Belief {
    const PRIOR: Self = Self {
        mean: 0.0,
        deviation: 1.0,
    };

    fn standardised(self, z: f64) -> f64 {
        (z - self.mean) / self.deviation
    }
}

/// E[uᵏ; this label] for k = 0, 1, 2, where u is z in the standard units of a belief.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Moments {
    pub(crate) mass: f64,
    pub(crate) first: f64,
    pub(crate) second: f64,
}

impl Moments {
    /// Over parts in increasing z.
    fn over(parts: &[Part], belief: Belief) -> Self {
        let believed = Interval::around(belief.mean, BELIEF_REACH * belief.deviation);
        let first = parts.partition_point(|part| part.span.high < believed.low);

        let mut moments = Self::default();
        for part in parts[first..].iter().take_while(|part| part.span.low <= believed.high) {
            part.add_to(&mut moments, belief, believed);
        }
        moments
    }

    fn add_point(&mut self, belief: Belief, z: f64, likelihood: f64) {
        let u = belief.standardised(z);
        let mass = likelihood * normal_density(u) / belief.deviation;
        self.mass += mass;
        self.first += mass * u;
        self.second += mass * u * u;
    }

    fn add_plateau(&mut self, belief: Belief, span: Interval, likelihood: f64) {
        let [low, high] = [span.low, span.high].map(|z| belief.standardised(z));
        let [at_low, at_high] = [low, high].map(normal_density);

        // A difference of upper tails is exact only on the right, so the left is mirrored.
        let (near, far) = if low > -high { (low, high) } else { (-high, -low) };
        let mass = 0.5 * (libm::erfc(near / SQRT_2) - libm::erfc(far / SQRT_2));
        self.mass += likelihood * mass;
        self.first += likelihood * (at_low - at_high);
        self.second += likelihood * (mass + low * at_low - high * at_high);
    }
}

/// The likelihood of a noisy label on the sloped pieces.
#[derive(Debug, Clone)]
pub(super) struct Blur {
    pub(super) curve: Arc<Curve>,
    pub(super) is_even: bool,
    pub(super) label: f64,
    pub(super) noise: f64,
    /// The length of the range of labels that this one stands for.
    pub(super) width: f64,
}

impl Blur {
    /// The likelihood where the link has this value.
    pub(super) fn at_value(&self, value: f64) -> f64 {
        self.width * normal_density((value - self.label) / self.noise) / self.noise
    }

    fn link_at(&self, z: f64) -> f64 {
        self.curve.value(if self.is_even { z.abs() } else { z })
    }

    /// The nodes of a panel, each with its share of the likelihood's integral.
    fn nodes(&self, panel: Interval) -> [(f64, f64); 8] {
        panel
            .nodes()
            .map(|(z, weight)| (z, weight * self.at_value(self.link_at(z))))
    }
}

#[derive(Debug, Clone)]
enum Likelihood {
    /// All at one z, with this integral.
    Point(f64),
    Constant(f64),
    /// Smooth, with nodes that serve any belief not much narrower than the span.
    Blurred(Box<(Blur, [(f64, f64); 8])>),
}

/// A stretch of z that can give the label.
#[derive(Debug, Clone)]
pub(super) struct Part {
    span: Interval,
    likelihood: Likelihood,
}

impl Part {
    pub(super) fn point(z: f64, likelihood: f64) -> Self {
        Self {
            span: Interval::between(z, z),
            likelihood: Likelihood::Point(likelihood),
        }
    }

    pub(super) fn plateau(span: Interval, likelihood: f64) -> Self {
        Self {
            span,
            likelihood: Likelihood::Constant(likelihood),
        }
    }

    pub(super) fn blurred(span: Interval, blur: &Blur) -> Self {
        Self {
            span,
            likelihood: Likelihood::Blurred(Box::new((blur.clone(), blur.nodes(span)))),
        }
    }

    fn mirrored(&self) -> Self {
        let mut likelihood = self.likelihood.clone();
        if let Likelihood::Blurred(blurred) = &mut likelihood {
            blurred.1.iter_mut().for_each(|(z, _)| *z = -*z);
        }
        Self {
            span: self.span.mirrored(),
            likelihood,
        }
    }

    fn blur(&self) -> Option<&Blur> {
        match &self.likelihood {
            Likelihood::Blurred(blurred) => Some(&blurred.0),
            _ => None,
        }
    }

    /// The same, in parts whose nodes serve all beliefs of this standard deviation, unless those would be too many.
    fn resolved_for(&self, deviation: f64) -> Vec<Self> {
        let longest = BELIEF_PANEL * deviation;
        match self.blur() {
            Some(blur) if (1.0..MOST_SHARED_PANELS).contains(&(self.span.length() / longest)) => self
                .span
                .divided(longest)
                .map(|panel| Self::blurred(panel, blur))
                .collect(),
            _ => vec![self.clone()],
        }
    }

    /// `believed` is where the belief has any weight.
    fn add_to(&self, moments: &mut Moments, belief: Belief, believed: Interval) {
        let (blur, nodes) = match &self.likelihood {
            Likelihood::Point(likelihood) => return moments.add_point(belief, self.span.low, *likelihood),
            Likelihood::Constant(likelihood) => return moments.add_plateau(belief, self.span, *likelihood),
            Likelihood::Blurred(blurred) => &**blurred,
        };

        let mut add = |nodes: &[(f64, f64)]| nodes.iter().for_each(|&(z, share)| moments.add_point(belief, z, share));
        let longest = BELIEF_PANEL * belief.deviation;
        if self.span.length() <= longest {
            add(nodes);
        } else if let Some(shared) = self.span.overlap(believed) {
            shared.divided(longest).for_each(|panel| add(&blur.nodes(panel)));
        }
    }
}

/// An end of the stretch of one piece that can give a label.
#[derive(Debug, Clone, Copy)]
struct Edge {
    z: f64,
    /// The length of the stretch if the likelihood fades out here, and 0 if it jumps or kinks.
    softness: f64,
}

impl Edge {
    fn both_of(parts: &[Part]) -> Option<[Self; 2]> {
        let span = Interval::between(parts.first()?.span.low, parts.last()?.span.high);
        Some([span.low, span.high].map(|z| {
            let fades = parts[0]
                .blur()
                .is_some_and(|blur| (blur.link_at(z) - blur.label).abs() > FADED * blur.noise);
            let softness = if fades { span.length() } else { 0.0 };
            Self { z, softness }
        }))
    }
}

/// A label, or a node of an integral over labels. Its likelihood includes the node's weight.
#[derive(Debug, Clone)]
pub(crate) struct Label {
    pub(crate) value: f64,
    /// In increasing z.
    parts: Vec<Part>,
    /// In increasing z.
    edges: Vec<Edge>,
    is_even: bool,
}

impl Label {
    /// From the parts on each piece of the link, in increasing z on the piece. An even link's are mirrored.
    pub(super) fn new(value: f64, pieces: Vec<Vec<Part>>, is_even: bool) -> Self {
        let mut edges: Vec<Edge> = pieces
            .iter()
            .filter_map(|parts| Edge::both_of(parts))
            .flatten()
            .collect();
        let mut parts: Vec<Part> = pieces.into_iter().flatten().collect();
        if is_even {
            edges.extend(edges.clone().into_iter().map(|edge| Edge { z: -edge.z, ..edge }));
            parts.extend(parts.iter().map(Part::mirrored).collect::<Vec<_>>());
        }

        edges.sort_by(|a, b| a.z.total_cmp(&b.z));
        parts.sort_by(|a, b| a.span.low.total_cmp(&b.span.low));
        Self {
            value,
            parts,
            edges,
            is_even,
        }
    }

    /// The number of parts, to which the work on this label is proportional.
    pub(crate) fn size(&self) -> usize {
        self.parts.len()
    }

    /// The moments of z ~ N(0, 1).
    pub(crate) fn moments(&self) -> Moments {
        let mut moments = Moments::default();
        for part in &self.parts {
            part.add_to(&mut moments, Belief::PRIOR, part.span);
        }
        moments
    }

    /// E[shift²; this label], where the belief N(ω, `variance`) has ω ~ N(0, `overlap_sq`), and the shift is how many
    /// standard deviations the label moves its mean. The two arguments add up to 1.
    pub(crate) fn information(&self, overlap_sq: f64, variance: f64) -> f64 {
        let (mean_deviation, deviation) = (overlap_sq.sqrt(), variance.sqrt());
        let parts: Vec<Part> = self
            .parts
            .iter()
            .flat_map(|part| part.resolved_for(deviation))
            .collect();

        let mut sum = 0.0;
        for panel in self.panels_of_means(overlap_sq, variance) {
            for (mean, weight) in panel.nodes() {
                let Moments { mass, first, .. } = Moments::over(&parts, Belief { mean, deviation });
                if mass > 0.0 {
                    sum += weight * normal_density(mean / mean_deviation) / mean_deviation * first * (first / mass);
                }
            }
        }
        if self.is_even { 2.0 * sum } else { sum }
    }

    /// Panels that cover the means ω under which the label can occur; for an even link, those above 0.
    ///
    /// Given z, ω ~ N(qz, q(1 − q)). So panels are that narrow around each edge, and elsewhere follow the parts.
    fn panels_of_means(&self, overlap_sq: f64, variance: f64) -> Vec<Interval> {
        let deviation = (overlap_sq * variance).sqrt();
        let mut zones: Vec<Interval> = Vec::new();
        let is_sharp = |edge: &&Edge| overlap_sq * edge.softness < SOFT_WINDOW * deviation;
        for edge in self.edges.iter().filter(is_sharp) {
            let zone = Interval::around(overlap_sq * edge.z, MEAN_REACH * deviation);
            match zones.last_mut() {
                Some(last) if zone.low <= last.high => last.high = zone.high,
                _ => zones.push(zone),
            }
        }

        let starts = [f64::MIN].into_iter().chain(zones.iter().map(|zone| zone.high));
        let ends = zones.iter().map(|zone| zone.low).chain([f64::MAX]);
        let gaps: Vec<Interval> = starts.zip(ends).map(|(low, high)| Interval { low, high }).collect();

        // Far from the edges of a plateau its label tells nothing, so only blurred parts count between the zones.
        let mut panels = Vec::new();
        for part in self.parts.iter().filter(|part| part.blur().is_some()) {
            let means = Interval::between(overlap_sq * part.span.low, overlap_sq * part.span.high);
            panels.extend(gaps.iter().filter_map(|gap| gap.overlap(means)));
        }

        let counted = Interval::between(if self.is_even { 0.0 } else { f64::MIN }, f64::MAX);
        panels.retain(|panel| panel.low >= counted.low);
        let zones = zones.into_iter().filter_map(|zone| zone.overlap(counted));
        panels.extend(zones.flat_map(|zone| zone.divided(MEAN_PANEL * deviation)));
        panels
    }
}
