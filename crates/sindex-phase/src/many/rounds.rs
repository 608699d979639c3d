//! Which lists get another round.

use rayon::prelude::*;
use sindex_fit::Family;
use sindex_model::Stream;

use super::block::{Block, FOLDS};
use super::dark::dim_limit;
use super::list::{List, Standing};
use crate::batch::products::BatchProducts;
use crate::conventions;
use crate::error::PhaseError;
use crate::fit::ComplexFit;
use crate::observation::model::{Model, Saturation};
use crate::problem::Candidate;
use crate::shared::Shared;
use crate::solve::start::random_point;
use crate::steps::Steps;
use crate::verdict::folds::Folds;
use crate::verdict::reason::Convention;
use crate::verdict::uniqueness::{Doubt, Solution};

/// Fewer lists would not fill the products.
const FEWEST_LISTS: usize = 8;
/// Message passing needs a few entries to average over, and a test some held-out rows. Smaller fits are quick alone.
const FEWEST_ENTRIES: usize = 4;
const FEWEST_HELD_ROWS: usize = 16;
/// With fewer rows for each real unknown, a start cannot spare a fold.
const FEWEST_ROWS_PER_UNKNOWN: f64 = 1.5;
/// The lists of one task, whose vectors stay in the second cache level if X is small.
const BLOCK_LISTS: usize = 24;
/// A bound on the bytes for each row of a list: while it is in a block with the most folds, and between rounds.
const BYTES_IN_BLOCK: f64 = 1000.0;
const BYTES_BETWEEN_ROUNDS: f64 = 48.0;
/// A list that is dim, or among lists that all fail, gets no more rounds than this.
const ROUNDS_WITHOUT_HOPE: usize = 2;
/// Held-out rows that are predicted as well as this show that a start has all but found θ.
const CLOSE_R_SQUARED: f64 = 0.9;
/// So many of the closest fits are tried under the other link.
const LINK_WITNESSES: usize = 3;

/// The most bytes that it takes besides X, the labels and the fits, on the current rayon pool.
pub(crate) fn memory(n: usize, d: usize, lists: usize) -> f64 {
    if lists < FEWEST_LISTS {
        return 0.0;
    }
    let in_blocks = lists.min(BLOCK_LISTS * rayon::current_num_threads()) as f64;
    BatchProducts::bytes(n, d) + n as f64 * (in_blocks * BYTES_IN_BLOCK + lists as f64 * BYTES_BETWEEN_ROUNDS)
}

/// The fit of each list, or `None` for one that must be fitted alone.
pub(crate) fn run(shared: &Shared, steps: &Steps) -> Result<Vec<Option<ComplexFit>>, PhaseError> {
    let count = shared.labels.len();
    let Some(parts) = shared.design.factors.stored_parts().filter(|_| can_serve(shared)) else {
        return Ok(vec![None; count]);
    };
    let mut block = Block {
        shared,
        products: &BatchProducts::new(shared.design, parts, shared.progress),
        may_reweight: !steps.has_weights && shared.model.family == Family::Gaussian,
        usual_noise: None,
        doubts: [generic_doubt(shared, false)?, generic_doubt(shared, true)?],
    };
    if block.may_reweight {
        let places = (0..count).step_by(count.div_ceil(BLOCK_LISTS));
        let mut sample: Vec<List> = places.map(|place| List::new(place, shared.model)).collect();
        block.usual_noise = block.usual_noise(&mut Vec::from_iter(&mut sample))?;
    }

    let mut lists: Vec<List> = (0..count).map(|place| List::new(place, shared.model)).collect();
    loop {
        let mut due = due_lists(&mut lists, steps.most_starts);
        if due.is_empty() {
            break;
        }
        let size = due.len().div_ceil(due.len().div_ceil(BLOCK_LISTS));
        due.par_chunks_mut(size).with_max_len(1).try_for_each(|lists| {
            block.round(lists)?;
            let finished = lists
                .iter()
                .filter(|list| list.judged().is_some() && !list.wants_starts());
            finished.for_each(|_| shared.progress.finish_fit());
            Ok::<(), PhaseError>(())
        })?;
    }

    let exact = lists.iter().filter(|list| list.is_nearly_exact()).count();
    let are_exact = exact > lists.iter().filter_map(List::judged).count();
    let convention = if are_exact {
        None
    } else {
        shared_convention(shared, steps, &lists)?
    };
    let fit_of = |list: List| {
        let is_fitted_alone = convention.is_none() && deserves_own_fit(&list, are_exact);
        match list.standing {
            Standing::Judged(judged) if !is_fitted_alone => Some(judged.fit.under(convention)),
            _ => None,
        }
    };
    Ok(lists.into_iter().map(fit_of).collect())
}

/// A list that has failed in all its rounds may only need the slower starts of a fit of its own, which spare no fold.
/// That is likely if it is predicted closely, or if the others `are_exact`.
fn deserves_own_fit(list: &List, are_exact: bool) -> bool {
    let is_close = list
        .judged()
        .is_some_and(|judged| judged.fit.held_out_r_squared > Some(CLOSE_R_SQUARED));
    list.wants_starts() && list.rounds() > ROUNDS_WITHOUT_HOPE && (is_close || are_exact)
}

fn can_serve(shared: &Shared) -> bool {
    if shared.labels.len() < FEWEST_LISTS || shared.design.rank() < FEWEST_ENTRIES || shared.model.is_robust {
        return false;
    }
    let own = shared.read(0, shared.model);
    let problem = &shared.problem(&own);
    let rows: Vec<usize> = problem.used_rows().collect();
    let folds = Folds::of_lit_rows(problem, &rows, FOLDS);

    let points = shared.points.among(rows.into_iter()).len();
    points as f64 >= FEWEST_ROWS_PER_UNKNOWN * shared.design.unknowns() as f64
        && folds.folds.len() >= FOLDS.folds
        && folds.held_rows() >= FEWEST_HELD_ROWS
        && folds.leave_enough_rows(problem)
}

/// What speaks against the uniqueness of a random θ.
fn generic_doubt(shared: &Shared, fits_offset: bool) -> Result<Option<Doubt>, PhaseError> {
    let own = shared.read(
        0,
        Model {
            fits_offset,
            saturation: Saturation::Never,
            ..shared.model
        },
    );
    let problem = &shared.problem(&own);
    let products = &mut problem.products();
    let stream = &mut Stream::new("phase verdict", &[shared.seed]);

    let candidate = Candidate::at(random_point(products, stream), problem.readings.guess);
    Solution::new(problem, &candidate).doubt(products, stream)
}

fn due_lists(lists: &mut [List], most_starts: usize) -> Vec<&mut List> {
    let limit = dim_limit(lists.iter().filter_map(|list| Some(&list.judged()?.fit)));
    let is_any_exact = lists.iter().any(List::is_nearly_exact);

    let is_due = |list: &&mut List| match &list.standing {
        Standing::Waiting => true,
        Standing::NearlyExact | Standing::Blank => false,
        Standing::Judged(judged) => {
            let has_hope = limit.map_or(is_any_exact, |limit| judged.fit.label_spread >= limit);
            list.wants_starts() && list.ends.len() < most_starts && (has_hope || list.rounds() < ROUNDS_WITHOUT_HOPE)
        }
    };
    lists.iter_mut().filter(is_due).collect()
}

/// One detector has taken all lists, so if most of the witnesses have another link, all do.
fn shared_convention(shared: &Shared, steps: &Steps, lists: &[List]) -> Result<Option<Convention>, PhaseError> {
    let mut judged: Vec<_> = lists.iter().filter_map(|list| Some((list, list.judged()?))).collect();
    let score = |fit: &ComplexFit| fit.held_out_r_squared.unwrap_or(f64::MIN);
    judged.sort_by(|a, b| score(&b.1.fit).total_cmp(&score(&a.1.fit)));

    let mut found = Vec::new();
    for (list, judged) in judged.into_iter().take(LINK_WITNESSES) {
        let own = shared.read(list.place, list.model);
        found.extend(conventions::find(
            steps,
            &shared.problem(&own),
            &judged.trained,
            &judged.reason,
        )?);
    }
    Ok(found.first().copied().filter(|_| 2 * found.len() > LINK_WITNESSES))
}
