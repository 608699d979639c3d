//! Labels y = σ(z).

use sindex_links::{Link, normal_density};

use super::graph::{Graph, Plateau};
use super::label::{Label, Part};
use super::panels::Interval;
use super::piece::{Piece, Probe};
use crate::{Quadrature, TheoryError};

/// Nodes that are less likely than this are left out.
const LEAST_MASS: f64 = 1e-17;
/// The share by which a label that was stored in single precision can miss the link's value.
const STORAGE_ROUNDING: f64 = 1e-7;
/// The share by which the labels of a saturated link differ.
const SATURATION_ROUNDING: f64 = 1e-12;

/// Each plateau's label, and the nodes of an integral over all the others.
///
/// A link whose labels would have more than `most_parts` preimages in all is refused before they are solved for.
pub(crate) fn labels(
    link: &dyn Link,
    graph: &Graph,
    rule: &Quadrature,
    most_parts: usize,
) -> Result<Vec<Label>, TheoryError> {
    let critical = graph.critical_values();
    let copies = if graph.is_even { 2.0 } else { 1.0 };

    let (mut values, mut masses, mut parts) = (Vec::new(), Vec::new(), 0);
    for piece in &graph.sloped {
        let inner = piece.inner_values;
        let crossed: Vec<f64> = critical.iter().copied().filter(|&y| inner.distance(y) == 0.0).collect();
        let cuts = preimages(link, piece, &crossed).into_iter().map(|probe| probe.z);

        let mut points = Vec::new();
        rule.visit(piece.span.low, piece.span.high, cuts, |z, weight| {
            if weight > LEAST_MASS {
                points.push(z);
                masses.push(copies * weight);
            }
        });

        for probe in Probe::each(link, &points) {
            let value = probe.value.max(inner.low).min(inner.high);
            parts += graph.sloped.iter().filter(|piece| piece.reaches(value)).count();
            values.push(value);
        }
        if parts > most_parts {
            return Err(TheoryError::TOO_MANY_BRANCHES);
        }
    }

    let solutions = values.iter().zip(all_preimages(link, graph, &values)).zip(masses);
    let sloped = solutions.map(|((&value, points), mass)| of_points(graph, value, &points, mass));
    Ok(sloped
        .chain(graph.plateaus.iter().map(|plateau| of_plateau(graph, plateau)))
        .collect())
}

/// The label `value`, up to a factor in its likelihood. `None` if the link cannot give it.
pub(crate) fn label(link: &dyn Link, graph: &Graph, value: f64) -> Option<Label> {
    let slack = STORAGE_ROUNDING * value.abs().min(graph.spread) + SATURATION_ROUNDING * value.abs();
    let miss = |plateau: &&Plateau| (plateau.level - value).abs();
    let nearest = graph.plateaus.iter().min_by(|a, b| miss(a).total_cmp(&miss(b)));
    if let Some(plateau) = nearest.filter(|plateau| miss(plateau) <= slack) {
        return Some(of_plateau(graph, plateau));
    }

    // The very end of a piece, such as a label of 0 from z², lies just outside its values.
    let miss = |values: &Interval| values.distance(value);
    let nearest = graph
        .sloped
        .iter()
        .map(|piece| piece.inner_values)
        .min_by(|a, b| miss(a).total_cmp(&miss(b)));
    let reached = nearest.filter(|values| miss(values) <= STORAGE_ROUNDING * value.abs().max(graph.spread))?;
    let value = value.max(reached.low).min(reached.high);
    Some(of_points(graph, value, &all_preimages(link, graph, &[value])[0], 1.0))
}

fn of_plateau(graph: &Graph, plateau: &Plateau) -> Label {
    let parts = plateau.spans.iter().map(|&span| vec![Part::plateau(span, 1.0)]);
    Label::new(plateau.level, parts.collect(), graph.is_even)
}

/// The likelihood at each point is proportional to 1/|σ′|, and scaled to give the label this probability.
fn of_points(graph: &Graph, value: f64, points: &[Probe], mass: f64) -> Label {
    let steepness = |point: &Probe| point.slope.abs().clamp(f64::MIN_POSITIVE, f64::MAX);
    let gentlest = points.iter().map(steepness).fold(f64::MAX, f64::min);
    let likelihood = |point: &Probe| gentlest / steepness(point);

    let copies = if graph.is_even { 2.0 } else { 1.0 };
    let total: f64 = points
        .iter()
        .map(|point| likelihood(point) * normal_density(point.z))
        .sum();
    let part = |point: &Probe| vec![Part::point(point.z, likelihood(point) * mass / (copies * total))];
    Label::new(value, points.iter().map(part).collect(), graph.is_even)
}

/// For each of `values`, the point of every sloped piece that reaches it.
fn all_preimages(link: &dyn Link, graph: &Graph, values: &[f64]) -> Vec<Vec<Probe>> {
    let mut points = vec![Vec::new(); values.len()];
    for piece in &graph.sloped {
        let is_reached = |&index: &usize| piece.reaches(values[index]);
        let indices: Vec<usize> = (0..values.len()).filter(is_reached).collect();
        let reached: Vec<f64> = indices.iter().map(|&index| values[index]).collect();
        for (index, point) in indices.into_iter().zip(preimages(link, piece, &reached)) {
            points[index].push(point);
        }
    }
    points
}

/// The points of a piece that have these values. All are bisected together, since a call of the link may be costly.
fn preimages(link: &dyn Link, piece: &Piece, values: &[f64]) -> Vec<Probe> {
    if values.is_empty() {
        return Vec::new();
    }

    let mut points = vec![piece.span.at(0.5); values.len()];
    let mut step = piece.span.length() / 4.0;
    while step > f64::EPSILON * piece.span.length() / 4.0 {
        let found = link.at_each(&points);
        for ((z, [value, ..]), &label) in points.iter_mut().zip(found).zip(values) {
            *z += if piece.is_short_of(value, label) { step } else { -step };
        }
        step /= 2.0;
    }
    Probe::each(link, &points)
}
