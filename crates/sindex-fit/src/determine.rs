//! Whether the rows that fit θ also rule out every other θ.

use sindex_model::Stream;
use sindex_model::vector::{axpy, dot};

use crate::FitError;
use crate::gram::Gram;
use crate::inverse::Inverse;
use crate::problem::{Candidate, Problem, rms};
use crate::response::Shape;
use crate::scaled::{Products, times};
use crate::signs::{MOST_COLUMNS, has_rival};

/// An exact fit counts only if chance would give one less often than once in 2 to this power.
const SAFETY_BITS: f64 = 30.0;
const MOST_REFINEMENTS: usize = 8;

/// The rows whose labels pin z down: neither saturated nor zero.
pub(crate) struct Informative<'a> {
    pub(crate) problem: &'a Problem<'a>,
    /// 1 for such a row, else 0.
    pub(crate) mask: Vec<f64>,
    pub(crate) saturated: usize,
    /// The inverse of their Gram matrix, unless that is the problem's own.
    inverse: Option<Inverse>,
}

type Obstacle = Result<Option<String>, FitError>;

impl<'a> Informative<'a> {
    pub(crate) fn new(problem: &'a Problem<'a>, fit: &Candidate) -> Result<Self, FitError> {
        let (mut mask, mut saturated) = (Vec::new(), 0);
        for (&z, &scale) in fit.z.iter().zip(&problem.x.rows) {
            let is_saturated = scale > 0.0 && problem.response.is_saturated(z, fit.extras);
            mask.push(f64::from(scale > 0.0 && !is_saturated));
            saturated += usize::from(is_saturated);
        }
        let inverse = (saturated > 0).then(|| Gram::new(&problem.x, &mask, &[], &problem.watch)?.inverse());
        Ok(Self {
            problem,
            inverse: inverse.transpose()?,
            mask,
            saturated,
        })
    }

    pub(crate) fn inverse(&self) -> &Inverse {
        self.inverse.as_ref().unwrap_or(&self.problem.inverse)
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.mask.len()).filter(|&index| self.mask[index] > 0.0)
    }

    /// What keeps these rows from determining θ, noise aside. `misfit` is given for an exact fit.
    pub(crate) fn obstacle(&self, fit: &Candidate, misfit: Option<f64>) -> Obstacle {
        let (x, shape) = (&self.problem.x, self.problem.response.shape);
        if self.inverse().rank() < x.d() {
            let (count, rank, d) = (self.rows().count(), self.inverse().rank(), x.d());
            return Ok(Some(format!(
                "the {count} unsaturated rows have rank {rank}, below the {d} columns; add rows of lower intensity"
            )));
        } else if let Some(reason) = misfit.map(|misfit| self.accident(fit, misfit)).transpose()?.flatten() {
            return Ok(Some(reason));
        } else if shape == Shape::Monotone {
            return Ok(None);
        }
        let tolerance = (100.0 * misfit.unwrap_or(0.0)).max(1e-8);
        if let Some(reason) = self
            .separate_rows(tolerance)?
            .or_else(|| self.separate_columns(fit, tolerance))
        {
            return Ok(Some(reason));
        } else if misfit.is_none() || shape != Shape::Folded {
            return Ok(None);
        }
        let z = times(&fit.z, &x.rows);
        Ok(if x.d() <= MOST_COLUMNS {
            has_rival(self, &z, tolerance)?
                .then(|| "another θ, with other signs of ⟨x, θ⟩, fits as exactly; add rows".into())
        } else {
            // On a ±1 design, a θ with one or two nonzero entries can have them moved or swapped.
            (self.distinct_sizes(&z, tolerance) <= 2)
                .then(|| "the labels take at most two values, which a different θ may give too; use other rows".into())
        })
    }

    /// How many different |values| the informative rows have.
    fn distinct_sizes(&self, values: &[f64], tolerance: f64) -> usize {
        let mut sizes: Vec<f64> = self.rows().map(|index| values[index].abs()).collect();
        let gap = tolerance * rms(&sizes);
        sizes.sort_by(f64::total_cmp);
        sizes.dedup_by(|a, b| *a - *b <= gap);
        sizes.len()
    }

    /// Each of the 2ᵐ sign patterns of m rows meets each spare row with a chance of about `misfit`.
    fn accident(&self, fit: &Candidate, misfit: f64) -> Obstacle {
        let Problem { x, response, .. } = self.problem;
        // A multiple of another row adds nothing, and has the same projection in size.
        let probe = x
            .design()
            .forward(&Stream::new("distinct rows", &[]).direction(x.d()))?;
        let rows = if x.d() == 1 {
            self.rows().count()
        } else {
            self.distinct_sizes(&probe, 1e-12)
        };
        let unknowns = fit.theta.len() + usize::from(response.fits_offset);
        let bits = -misfit.clamp(1e-12, 0.1).log2();
        let needed = unknowns + (((unknowns as f64 + SAFETY_BITS) / (bits - 1.0)).ceil() as usize).max(2);
        Ok((rows < needed).then(|| {
            format!(
                "an exact fit of {unknowns} unknowns to {rows} distinct unsaturated rows may be an accident; \
                 it takes {needed} to rule that out"
            )
        }))
    }

    /// H·v, where H projects on the range of the informative rows.
    fn project(&self, v: &[f64]) -> Result<Vec<f64>, FitError> {
        self.problem.watch.check()?;
        let mut design = self.problem.x.design();
        let mut theta = self.inverse().solve(&design.backward(&times(v, &self.mask))?);
        for _ in 0..MOST_REFINEMENTS {
            let (rest, _) = design.through(&theta, |index, z| (self.mask[index] * (v[index] - z), 0.0))?;
            let correction = self.inverse().solve(&rest);
            axpy(1.0, &correction, &mut theta);
            // This is the squared change of H·v, and what is left is of the order of its square.
            if dot(&rest, &correction) < 1e-11 * dot(v, v).min(1.0) {
                break;
            }
        }
        Ok(times(&design.forward(&theta)?, &self.mask))
    }

    /// Rows that H does not tie to the others can change sign together. That covers rows of leverage 1 and groups of
    /// columns that share no row, also when copies of rows or a change of basis hide them.
    fn separate_rows(&self, tolerance: f64) -> Obstacle {
        let Some(first) = self.rows().next() else {
            return Ok(None);
        };
        let (mut stream, mut is_reached) = (Stream::new("linked rows", &[]), vec![false; self.mask.len()]);
        let (total, mut reached) = (self.rows().count(), 1);
        is_reached[first] = true;
        while reached < total {
            let weights: Vec<f64> = is_reached
                .iter()
                .map(|&is| if is { 1.0 + stream.uniform() } else { 0.0 })
                .collect();
            let pulls = self.project(&weights)?;
            // Entries of H shrink as rows are added, and the projection's rounding error does not.
            let (before, least) = (reached, (tolerance / (total as f64).sqrt()).max(1e-9));
            is_reached
                .iter_mut()
                .zip(pulls)
                .for_each(|(is, pull)| *is |= pull.abs() > least);
            reached = is_reached.iter().filter(|&&is| is).count();
            if reached == before {
                return self.describe_separation(&is_reached).map(Some);
            }
        }
        Ok(None)
    }

    fn describe_separation(&self, is_reached: &[bool]) -> Result<String, FitError> {
        let mut probe = vec![0.0; self.mask.len()];
        Stream::new("leverage", &[]).fill_normal(&mut probe);
        let projected = self.project(&probe)?;
        if let Some(row) = self
            .rows()
            .find(|&index| (probe[index] - projected[index]).abs() < 1e-8)
        {
            return Ok(format!(
                "row {} has leverage 1: it alone sees one direction of θ, whose sign is then free; add rows that see it",
                row + 1
            ));
        }
        let (inside, outside): (Vec<usize>, Vec<usize>) = self.rows().partition(|&index| is_reached[index]);
        Ok(format!(
            "the columns are not connected through shared rows: row {} and {} more see other directions than row {} and \
             {} more, so each group's sign is free; add rows that mix them",
            inside[0] + 1,
            inside.len() - 1,
            outside[0] + 1,
            outside.len() - 1
        ))
    }

    /// A column whose entry of θ is zero connects nothing.
    fn separate_columns(&self, fit: &Candidate, tolerance: f64) -> Option<String> {
        let (x, least) = (&self.problem.x, tolerance * rms(&fit.theta));
        let support: Vec<usize> = (0..x.d()).filter(|&column| fit.theta[column].abs() > least).collect();
        let (mut group, mut groups, mut row) = (Vec::from_iter(0..x.d()), support.len(), vec![0.0; x.d()]);
        for index in self.rows() {
            if groups <= 1 {
                break;
            }
            x.read_row(index, 1.0, &mut row);
            let mut met: Vec<usize> = support
                .iter()
                .filter(|&&column| row[column] != 0.0)
                .map(|&column| group[column])
                .collect();
            met.sort_unstable();
            met.dedup();
            if met.len() > 1 {
                group
                    .iter_mut()
                    .filter(|group| met.binary_search(group).is_ok())
                    .for_each(|group| *group = met[0]);
                groups -= met.len() - 1;
            }
        }
        let apart = support.iter().find(|&&column| group[column] != group[support[0]])?;
        Some(format!(
            "columns {} and {} are connected only through columns where θ is zero, so their relative sign is free; add \
             rows that mix them",
            support[0] + 1,
            apart + 1
        ))
    }
}
