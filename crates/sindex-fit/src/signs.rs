//! For few columns, a proof that θ is the only exact fit: every sign pattern of one basis of rows is tried.

use sindex_model::vector::{axpy, dot, normalize, project_out};

use crate::FitError;
use crate::determine::Informative;
use crate::problem::rms;
use crate::scaled::{Products, times};

pub(crate) const MOST_COLUMNS: usize = 20;

/// Some d informative rows that are far from dependent, each with the θ that is 1 on it and 0 on the others.
fn dual_basis(rows: &Informative) -> Result<Vec<(usize, Vec<f64>)>, FitError> {
    let (x, mut design) = (&rows.problem.x, rows.problem.x.design());
    let (mut axes, mut duals) = (Vec::<Vec<f64>>::new(), Vec::<(usize, Vec<f64>)>::new());
    let read = |index: usize| {
        let mut row = vec![0.0; x.d()];
        x.read_row(index, rows.mask[index], &mut row);
        row
    };
    // The squared distance of each row from the span of those chosen.
    let mut distances: Vec<f64> = (0..x.n()).map(read).map(|row| dot(&row, &row)).collect();
    for _ in 0..x.d() {
        let farthest = rows
            .rows()
            .max_by(|&a, &b| distances[a].total_cmp(&distances[b]))
            .unwrap_or(0);
        let (row, mut axis) = (read(farthest), read(farthest));
        axes.iter()
            .chain(&axes)
            .for_each(|earlier| _ = project_out(earlier, &mut axis));
        let length = normalize(&mut axis);
        distances
            .iter_mut()
            .zip(design.forward(&axis)?)
            .for_each(|(distance, along)| *distance -= along * along);
        let dual = times(&axis, &[length.recip()]);
        duals
            .iter_mut()
            .for_each(|(_, earlier)| axpy(-dot(&row, earlier), &dual, earlier));
        duals.push((farthest, dual));
        axes.push(axis);
    }
    Ok(duals)
}

/// Whether a θ other than ± the fitted one gives each informative row the same |z|, within `tolerance`.
pub(crate) fn has_rival(rows: &Informative, z: &[f64], tolerance: f64) -> Result<bool, FitError> {
    let (x, slack) = (&rows.problem.x, tolerance * rms(z));
    // What flipping one row of the basis subtracts from θ. The first keeps its sign, as −θ is no rival.
    let flips = dual_basis(rows)?
        .into_iter()
        .filter(|(row, _)| z[*row].abs() > slack)
        .skip(1);
    let flips: Vec<Vec<f64>> = flips.map(|(row, dual)| times(&dual, &[2.0 * z[row]])).collect();
    let chosen = |pattern: u32| (0..flips.len()).filter(move |flip| pattern >> flip & 1 == 1);
    let is_broken = |index: usize, change: f64| ((z[index] - change).abs() - z[index].abs()).abs() > slack;
    // Rows that refuted an earlier pattern refute nearly all later ones, without a pass over X.
    let (mut witnesses, mut row) = (Vec::<(usize, Vec<f64>)>::new(), vec![0.0; x.d()]);
    for pattern in 1..1u32 << flips.len() {
        if witnesses
            .iter()
            .any(|(index, effects)| is_broken(*index, chosen(pattern).map(|flip| effects[flip]).sum()))
        {
            continue;
        }
        rows.problem.watch.check()?;
        let mut change = vec![0.0; x.d()];
        chosen(pattern).for_each(|flip| axpy(1.0, &flips[flip], &mut change));
        let changes = x.design().forward(&change)?;
        let Some(witness) = rows.rows().find(|&index| is_broken(index, changes[index])) else {
            return Ok(true);
        };
        x.read_row(witness, 1.0, &mut row);
        witnesses.push((witness, flips.iter().map(|flip| dot(flip, &row)).collect()));
    }
    Ok(false)
}
