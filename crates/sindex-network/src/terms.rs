//! What a teacher is made of: terms that share no index, and indices that play the same part.

use std::sync::Arc;

use sindex_formula::{Formula, Multivariate};
use sindex_links::Link;

use crate::cubature::Cubature;
use crate::error::NetworkError;
use crate::teacher::{INDICES, Teacher, are_equal, rounding_of};

/// The pairs of points at which two indices are tried for an interaction.
const PROBES: usize = 256;
/// Kinks are sought within this many standard deviations.
const REACH: f64 = 8.0;

/// g(z) = constant + Σ terms.
#[derive(Debug, Clone)]
pub struct Terms {
    /// What makes up for each term's value at 0.
    pub constant: f64,
    /// Every index is in one of them.
    pub terms: Vec<Term>,
}

/// A function of some of a teacher's indices.
#[derive(Debug, Clone)]
pub struct Term {
    /// Their places, from 0.
    pub indices: Vec<usize>,
    /// Where a term of one index is not analytic. `None` if a term of several may have kinks.
    pub kinks: Option<Vec<f64>>,
    form: Form,
}

#[derive(Debug, Clone)]
enum Form {
    Link(Arc<dyn Link>),
    Formula(Multivariate),
}

impl Term {
    /// `formula` with every other index at 0.
    fn of_formula(formula: &Formula, indices: Vec<usize>) -> Result<Self, NetworkError> {
        let names: Vec<&str> = indices.iter().map(|&index| INDICES[index]).collect();
        let others = INDICES.iter().filter(|name| !names.contains(name));
        let slice = formula.with_values(&Vec::from_iter(others.map(|&name| (name, 0.0))));

        let function = slice.function_of_several(&names)?;
        let kinks = match names[..] {
            [name] => Some(slice.function_of(name)?.kinks(REACH)),
            _ => function.is_smooth().then(Vec::new),
        };
        Ok(Self {
            indices,
            kinks,
            form: Form::Formula(function),
        })
    }

    /// Its values at some points. `z` holds its first index at all of them, then its second, and so on.
    pub fn values(&self, z: &[f64]) -> Vec<f64> {
        let count = z.len() / self.indices.len();
        let (mut values, mut slopes) = (vec![0.0; count], vec![0.0; count]);
        match &self.form {
            Form::Link(link) => link.block(z, &mut values, &mut slopes),
            Form::Formula(function) => {
                let (first, others) = z.split_at(count);
                let others: Vec<&[f64]> = others.chunks(count.max(1)).collect();
                function.block(first, &others, &mut values, &mut slopes);
            }
        }
        values
    }
}

impl Teacher {
    /// The teacher as a sum of as many terms as can be, no two of which share an index.
    pub fn terms(&self) -> Result<Terms, NetworkError> {
        if let Some(link) = self.link() {
            let whole = Term {
                indices: vec![0],
                kinks: Some(link.kinks().to_vec()),
                form: Form::Link(link.clone()),
            };
            return Ok(Terms {
                constant: 0.0,
                terms: vec![whole],
            });
        }

        if self.is_opaque() || self.as_wide().is_some() {
            let (name, problem) = (self.name(), "has no formula in z1 … z8; write it as one".into());
            return Err(NetworkError::Teacher { name, problem });
        }
        let formula = Formula::parse(&self.name())?;
        let groups = self.interacting_groups();
        let at_zero = self.labels(&vec![0.0; self.indices()])[0];
        let constant = -at_zero * (groups.len() - 1) as f64;
        let terms = groups.into_iter().map(|indices| Term::of_formula(&formula, indices));
        Ok(Terms {
            constant,
            terms: terms.collect::<Result<_, _>>()?,
        })
    }

    /// Whether two indices, counted from 0, can be swapped.
    pub fn is_symmetric_in(&self, one: usize, other: usize) -> bool {
        let probes = Cubature::sobol(self.indices(), PROBES, 0).nodes;
        let mut rows = probes.to_rows();
        rows.swap(one, other);

        are_equal(&self.labels_at(&probes), &self.labels(&rows.concat()))
    }

    fn interacting_groups(&self) -> Vec<Vec<usize>> {
        let probes = Cubature::sobol(2 * self.indices(), PROBES, 0).nodes;
        let labels_with_changed = |changed: &[usize]| {
            let row = |index| probes.row(index + self.indices() * usize::from(changed.contains(&index)));
            self.labels(&Vec::from_iter((0..self.indices()).map(row)).concat())
        };
        // In a sum, what a change of one index does is the same whatever the other is.
        let interact = |one: usize, other: usize| {
            let [a, b, c, d] = [&[][..], &[one], &[other], &[one, other]].map(labels_with_changed);
            let rounding = rounding_of(&a).max(rounding_of(&d));
            let is_rounding = |probe: usize| (a[probe] - b[probe] - c[probe] + d[probe]).abs() <= rounding;
            !(0..PROBES).all(is_rounding)
        };

        let mut groups: Vec<Vec<usize>> = Vec::new();
        for index in 0..self.indices() {
            let joined = groups.extract_if(.., |group| group.iter().any(|&other| interact(index, other)));
            let group = joined.flatten().chain([index]).collect();
            groups.push(group);
        }
        groups
    }
}
