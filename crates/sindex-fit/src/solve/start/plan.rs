//! What each start for a folded link tries, in order.

use crate::operator::factored::Factored;
use crate::solve::vamp::{FirstBelief, Prior};

/// From this δ on the whitened prior nearly always succeeds, and it is the cheaper one.
const AMPLE_DELTA: f64 = 2.5;
/// Up to this many columns message passing can lead every start to one wrong minimum, which a random θ may miss.
const FEW_COLUMNS: usize = 30;

/// How many rows there are for each direction of θ.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rows {
    Scarce,
    Ample,
}

impl Rows {
    pub(crate) fn of(x: &Factored) -> Self {
        if x.delta() >= AMPLE_DELTA {
            Self::Ample
        } else {
            Self::Scarce
        }
    }
}

/// Where a start takes the noise, the offset and the level from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum GuessFrom {
    ExtremeLabels,
    TrimmedLabels,
    BestFit,
}

/// How a start finds its first θ.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Method {
    MessagePassing(Prior, FirstBelief),
    Random,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct StartPlan {
    pub(super) guess: GuessFrom,
    pub(super) method: Method,
}

/// The plans of all starts: an opening, and then a cycle without end.
#[derive(Debug)]
pub(super) struct Schedule {
    opening: [StartPlan; 2],
    cycle: [StartPlan; 6],
}

impl Schedule {
    pub(super) fn new(x: &Factored) -> Self {
        let (likelier_prior, other_prior) = match Rows::of(x) {
            Rows::Ample => (Prior::Whitened, Prior::Isotropic),
            Rows::Scarce => (Prior::Isotropic, Prior::Whitened),
        };
        let first = Method::MessagePassing(likelier_prior, FirstBelief::Faint);
        let likelier = Method::MessagePassing(likelier_prior, FirstBelief::Firm);
        let other = Method::MessagePassing(other_prior, FirstBelief::Firm);

        // On uncorrelated columns the priors differ little, so the isotropic one's eigenvectors can wait.
        let defers_eigenvectors = other_prior == Prior::Isotropic && x.is_isotropic();
        let second = if defers_eigenvectors { likelier } else { other };
        let random_if_few_columns = |method: Method| if x.d() <= FEW_COLUMNS { Method::Random } else { method };

        let plan = |guess: GuessFrom, method: Method| StartPlan { guess, method };
        Self {
            opening: [
                plan(GuessFrom::ExtremeLabels, first),
                plan(GuessFrom::ExtremeLabels, second),
            ],
            cycle: [
                plan(GuessFrom::BestFit, likelier),
                plan(GuessFrom::BestFit, other),
                plan(GuessFrom::TrimmedLabels, random_if_few_columns(likelier)),
                plan(GuessFrom::TrimmedLabels, other),
                plan(GuessFrom::ExtremeLabels, likelier),
                plan(GuessFrom::ExtremeLabels, random_if_few_columns(other)),
            ],
        }
    }

    /// Whether start number `index` also tries the same sign in every row, as a constant or positive column gives.
    /// Message passing takes signs to be as often one as the other, and can miss that.
    pub(super) fn tries_equal_signs(&self, index: usize) -> bool {
        index + 1 == self.opening.len()
    }

    /// The plan of start number `index`, counting from 0.
    pub(super) fn plan(&self, index: usize) -> StartPlan {
        match index.checked_sub(self.opening.len()) {
            None => self.opening[index],
            Some(after_opening) => self.cycle[after_opening % self.cycle.len()],
        }
    }
}

#[cfg(test)]
mod tests {
    use sindex_model::{GaussianModel, Precision};

    use super::*;
    use crate::progress::Progress;

    /// A letter for each of the first twelve starts on a Gaussian X: the prior's initial, or `r` for a random θ.
    fn methods(n: usize, d: usize) -> String {
        let x = GaussianModel::new(n, d, 0).unwrap().matrix(0, Precision::F64).unwrap();
        let schedule = Schedule::new(&Factored::new(&x, &Progress::new(None)).unwrap());
        let letter = |index: usize| match schedule.plan(index).method {
            Method::MessagePassing(Prior::Isotropic, _) => 'i',
            Method::MessagePassing(Prior::Whitened, _) => 'w',
            Method::Random => 'r',
        };
        (0..12).map(letter).collect()
    }

    #[test]
    fn scarce_rows_begin_with_the_isotropic_prior() {
        assert_eq!(methods(60, 40), "iwiwiwiwiwiw");
    }

    #[test]
    fn ample_uncorrelated_rows_need_no_eigenvectors_for_three_starts() {
        assert_eq!(methods(200, 40), "wwwiwiwiwiwi");
    }

    #[test]
    fn few_columns_get_a_random_start_in_three() {
        assert_eq!(methods(15, 10), "iwiwrwiriwrw");
    }
}
