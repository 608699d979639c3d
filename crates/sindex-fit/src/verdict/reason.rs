//! Every reason for a verdict, and its words. Columns count from 0 here, and from 1 in the words.

use std::fmt;

use crate::common::agreement::Agreement;
use crate::common::pass::Scores;
use crate::verdict::grade::Verdict;

const ADVICE: &str = "add rows, or check the link, the offset and the labels";

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Reason {
    ExactAndUnique,
    ExactAndSparsest { nonzeros: usize },
    Predicts(Scores),
    HasTrend { scores: Scores, p_value: f64 },
    Significant(Comparison, Agreement),

    Hopeless(Defect),
    NotUnique(Ambiguity),
    ExactButNotUnique(Ambiguity),
    DoesNotPredict(Scores),
    TooFewToHoldOut(Scores),
    NoSparseFit,
    SingleGroup,
    SingleStart,
    StartsDisagree { agreement: Agreement, r_squared: f64 },
    NoBetterThanChance(Comparison),
    NoBetterThanConstant(Scores),
}

/// A verdict before rows are held out.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Standing {
    Settled(Reason),
    /// With what the test on shuffled labels says, if it applies.
    Open(Option<Reason>),
}

impl Standing {
    /// The best R² on shuffled labels, if they were fitted.
    pub(crate) fn shuffled_r_squared(self) -> Option<f64> {
        match self {
            Self::Open(Some(Reason::Significant(comparison, _) | Reason::NoBetterThanChance(comparison))) => {
                Some(comparison.shuffled_r_squared)
            }
            _ => None,
        }
    }
}

/// Why no fit at all could determine θ.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Defect {
    TooFewRows { n: usize, unknowns: usize },
    ZeroColumn { column: usize, rank: usize, d: usize },
    DependentColumns { rank: usize, d: usize },
    DependentWithIntercept { rank: usize, d: usize },
    ConstantColumns,
    EqualLabels,
}

impl Defect {
    /// Whether no choice among the columns, and no penalty, could mend it.
    pub(crate) fn is_of_labels(self) -> bool {
        matches!(self, Self::EqualLabels | Self::ConstantColumns)
    }
}

/// Why another θ may fit as well as the one found.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ambiguity {
    TooManySaturated {
        rows: usize,
        rank: usize,
        d: usize,
    },
    MayBeAccident {
        unknowns: usize,
        rows: usize,
        needed: usize,
    },
    FullLeverage {
        number: usize,
    },
    SeparateRows(RowGroup, RowGroup),
    JoinedByZeros,
    OtherOffset,
    ThinColumn {
        column: usize,
        rows: usize,
    },
    Separated {
        rows: usize,
    },
    RivalSigns,
    TwoLabelValues,
    FlatDirection,
    OnSupport {
        nonzeros: usize,
    },
    ColumnInSpan {
        column: usize,
    },
    RivalSupport,
}

impl Ambiguity {
    pub(super) fn is_separation(self) -> bool {
        matches!(self, Self::Separated { .. })
    }
}

/// Some rows, named by the first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct RowGroup {
    pub(super) first_number: usize,
    pub(super) others: usize,
}

/// A fit beside the best one to shuffled labels.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Comparison {
    pub(super) r_squared: f64,
    pub(super) shuffled_r_squared: f64,
}

impl Reason {
    pub(crate) fn verdict(self) -> Verdict {
        match self {
            Self::ExactAndUnique | Self::ExactAndSparsest { .. } => Verdict::Recovered,
            Self::Predicts(_) | Self::HasTrend { .. } | Self::Significant(..) => Verdict::Approximate,
            _ => Verdict::Failed,
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::ExactAndUnique => f.write_str("the fit is exact, and these rows determine θ"),
            Self::ExactAndSparsest { nonzeros } => write!(
                f,
                "the fit is exact with {nonzeros} entries that are not 0, and is unique among θ with no more than that; \
                 one with more may fit too"
            ),
            Self::Significant(comparison, Agreement { starts, agreeing }) => {
                write!(f, "{comparison}, and {agreeing} of {starts} restarts agree")
            }
            Self::Predicts(scores) => write!(f, "the fit predicts rows that it has not seen: {scores}"),
            Self::DoesNotPredict(scores) => write!(
                f,
                "the fit does not predict rows that it has not seen clearly better than chance: {scores}; {ADVICE}"
            ),
            Self::HasTrend { scores, p_value } => write!(
                f,
                "the labels depend on X, with p = {p_value:.1e} against a constant: {scores}"
            ),
            Self::TooFewToHoldOut(scores) => {
                write!(f, "so few rows cannot tell this fit from chance: {scores}; add some")
            }
            Self::NoSparseFit => write!(f, "no θ with few entries was found that explains the labels; {ADVICE}"),
            Self::SingleGroup => f.write_str(
                "all rows are of one group or have one x, so none can be held out; add others, or check the groups",
            ),
            Self::ExactButNotUnique(ambiguity) => write!(f, "θ fits exactly, and may not be unique: {ambiguity}"),
            Self::Hopeless(defect) => defect.fmt(f),
            Self::NotUnique(ambiguity) => ambiguity.fmt(f),
            Self::SingleStart => {
                f.write_str("an inexact fit from a single start cannot be judged; allow more restarts")
            }
            Self::StartsDisagree { agreement, r_squared } => write!(
                f,
                "only {} of {} restarts ended at the best fit (R² = {r_squared:.3}); {ADVICE}",
                agreement.agreeing, agreement.starts
            ),
            Self::NoBetterThanChance(comparison) => {
                write!(f, "the fit is not clearly better than chance: {comparison}; {ADVICE}")
            }
            Self::NoBetterThanConstant(scores) => write!(
                f,
                "the fit explains the labels no better than their mean: {scores}; {ADVICE}"
            ),
        }
    }
}

impl fmt::Display for Defect {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::TooFewRows { n, unknowns } => write!(
                f,
                "{n} distinct rows are too few for {unknowns} unknowns; add rows, or if X is transposed turn it round"
            ),
            Self::ZeroColumn { column, rank, d } => write!(
                f,
                "X has rank {rank} with {d} columns: column {} is zero; leave it out",
                column + 1
            ),
            Self::DependentColumns { rank, d } => write!(
                f,
                "X has rank {rank} with {d} columns; leave out columns that are combinations of others"
            ),
            Self::DependentWithIntercept { rank, d } => write!(
                f,
                "X and the intercept have rank {rank} with {d} columns; leave out any constant column, \
                 one of each set of dummies, and columns that are combinations of others"
            ),
            Self::ConstantColumns => f.write_str("no column of X varies; check which columns it holds"),
            Self::EqualLabels => f.write_str("the labels are all equal; check which column holds them"),
        }
    }
}

impl fmt::Display for Ambiguity {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::TooManySaturated { rows, rank, d } => write!(
                f,
                "the {rows} unsaturated rows have rank {rank}, below the {d} columns; add rows of lower intensity"
            ),
            Self::MayBeAccident { unknowns, rows, needed } => write!(
                f,
                "an exact fit of {unknowns} unknowns to {rows} distinct unsaturated rows may be an accident; \
                 it takes {needed} to rule that out"
            ),
            Self::FullLeverage { number } => write!(
                f,
                "row {number} has leverage 1: it alone sees one direction of θ, whose sign is then free; \
                 add rows that see it"
            ),
            Self::SeparateRows(some, others) => write!(
                f,
                "the columns are not connected through shared rows: {some} see other directions than {others}, \
                 so each group's sign is free; add rows that mix them"
            ),
            Self::JoinedByZeros => f.write_str(
                "some rows are tied to the others only through columns where θ is zero, so their sign is free; \
                 add rows that mix the groups",
            ),
            Self::OtherOffset => {
                f.write_str("these rows do not rule out another θ with another offset; add rows, or fit no offset")
            }
            Self::ThinColumn { column, rows } => write!(
                f,
                "labels often tie, and the {rows} rows that see column {} could agree on another entry of θ; \
                 add rows that see it",
                column + 1
            ),
            Self::Separated { rows } => write!(
                f,
                "the labels are perfectly separated: a plane in X decides {rows} of them, so θ grows without bound \
                 and has no estimate; leave out the columns that separate them, or add rows"
            ),
            Self::OnSupport { nonzeros } => write!(
                f,
                "the rows do not determine θ on the {nonzeros} columns that it was given; add rows"
            ),
            Self::ColumnInSpan { column } => write!(
                f,
                "column {} is a combination of those that θ uses, and could stand in for one; leave it out",
                column + 1
            ),
            Self::RivalSupport => f.write_str("a θ on other columns, and no more of them, fits as exactly; add rows"),
            Self::RivalSigns => f.write_str("another θ, with other signs of ⟨x, θ⟩, fits as exactly; add rows"),
            Self::TwoLabelValues => {
                f.write_str("the labels take at most two values, which a different θ may give too; use other rows")
            }
            Self::FlatDirection => {
                f.write_str("some change of the unknowns leaves every prediction as it is; check the link, or add rows")
            }
        }
    }
}

impl fmt::Display for RowGroup {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "row {} and {} more", self.first_number, self.others)
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "R² is {:.4}, against {:.4} on shuffled labels",
            self.r_squared, self.shuffled_r_squared
        )
    }
}

impl fmt::Display for Scores {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "R² is {:.4}, and {:.4} on held-out rows",
            self.r_squared, self.held_out_r_squared
        )
    }
}
