//! Why a fit has its verdict.

use std::fmt;

use serde::Serialize;
use sindex_fit::Verdict;

use super::held_out::{HeldOut, Outcome};
use super::rivals::Rival;
use super::uniqueness::Doubt;

/// Another reading of the data, under which it fits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Convention {
    /// The labels are |z|.
    Amplitudes,
    /// The labels are |z|².
    Intensities,
    /// The detector saturates.
    Saturated,
    /// The masks' phases have the other sign, or the transform is the inverse one.
    ConjugateMasks,
    /// The masks' open and shut pixels are swapped.
    InvertedMasks,
    /// The masks' rows are their columns.
    TransposedMasks,
    /// The masks' left is their right.
    MirroredMasks,
    /// The masks' top is their bottom.
    FlippedMasks,
}

impl Convention {
    fn advice(self) -> &'static str {
        match self {
            Self::Amplitudes => "as amplitudes; use the link abs",
            Self::Intensities => "as intensities; use the link quadratic",
            Self::Saturated => "as those of a detector that saturates; use the link hard:auto",
            Self::ConjugateMasks => {
                "with the conjugate masks, or with the inverse transform, which no intensity tells apart; \
                 conjugate the masks, and if the transform was the inverse one, then θ too"
            }
            Self::InvertedMasks => "with the masks' open and shut pixels swapped; invert the masks",
            Self::TransposedMasks => "with each mask transposed; transpose the masks or the frames",
            Self::MirroredMasks => "with each mask mirrored left to right; mirror the masks or the frames",
            Self::FlippedMasks => "with each mask upside down; flip the masks or the frames",
        }
    }
}

/// Why another θ may fit with as few nonzero entries.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum SparseDoubt {
    Accident {
        rows: usize,
        needed: usize,
    },
    /// It counts from 1.
    ColumnInSpan(usize),
    Rival,
}

impl fmt::Display for SparseDoubt {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Accident { rows, needed } => write!(
                out,
                "with {rows} distinct rows some support may fit by chance, and it takes {needed} to rule that out"
            ),
            Self::ColumnInSpan(column) => write!(
                out,
                "column {column} is a combination of the chosen ones, and could replace one"
            ),
            Self::Rival => write!(
                out,
                "another support gives the same labels, or this one can move unseen"
            ),
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Reason {
    Unique,
    /// Among those with at most so many nonzero entries.
    Sparsest(usize),
    Predicts(HeldOut),
    /// Exact and unique, but a rounding of the labels moves θ by this share.
    Imprecise(f64),

    NoSignal,
    TooFewRows {
        rows: usize,
        unknowns: usize,
        needed: usize,
    },
    /// However finely its frame is sampled.
    OneMask,
    DependentColumns {
        rank: usize,
        lit: usize,
    },
    /// Columns of zeros. `rest` is the reason that the lit entries alone would have.
    Unlit {
        entries: usize,
        rest: Box<Reason>,
    },
    NotUnique {
        doubt: Doubt,
        is_exact: bool,
    },
    /// A real X, and a θ that is real but for its global phase.
    RealAfterAll,
    Rival(Rival),
    NotSparsest(SparseDoubt),
    /// Not exact, and no rows can be held out.
    Untested,
    NoPrediction,
    UnrelatedMasks,
    /// It predicts, but so do other θ.
    Unconfirmed,
    OtherConvention(Convention),
    /// One list of many has failed, and hardly varies beside the others.
    Dark,
    BadPixel,
}

impl Reason {
    /// Why a fit that is not exact fails on its held-out rows, if it does.
    pub(crate) fn against(held_out: Option<HeldOut>) -> Option<Self> {
        match held_out.map_or(Outcome::TooFewRows, |held_out| held_out.outcome) {
            Outcome::Passes => None,
            Outcome::TooFewRows => Some(Self::Untested),
            Outcome::NoBetterThanChance => Some(Self::NoPrediction),
            Outcome::NoBetterWithMasks => Some(Self::UnrelatedMasks),
        }
    }

    pub(crate) fn is_failure(&self) -> bool {
        self.verdict() == Verdict::Failed
    }

    pub(crate) fn verdict(&self) -> Verdict {
        match self {
            Self::Unique | Self::Sparsest(_) => Verdict::Recovered,
            Self::Predicts(_) | Self::Imprecise(_) => Verdict::Approximate,
            _ => Verdict::Failed,
        }
    }
}

const MORE_ROWS: &str = "measure more rows or masks";

impl fmt::Display for Reason {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unique => write!(out, "the fit is exact, and no other θ gives these labels"),
            Self::Sparsest(nonzeros) => write!(
                out,
                "the fit is exact with {nonzeros} nonzero entries, and no other θ with so few gives these labels; one with more may"
            ),
            Self::NotSparsest(doubt) => write!(
                out,
                "θ fits exactly and may not be the only one so sparse: {doubt}; {MORE_ROWS}"
            ),
            Self::Predicts(HeldOut { r_squared, .. }) => write!(
                out,
                "the fit predicts rows that it has not seen, with an R² of {r_squared:.4}"
            ),
            Self::Unconfirmed => write!(
                out,
                "other starts, and fits without a few rows, end far from this θ, so it may be a local minimum; {MORE_ROWS}"
            ),
            Self::Imprecise(error) => write!(
                out,
                "the fit is exact and unique, but X is so ill conditioned that rounding moves θ by {error:.0e} of its length"
            ),
            Self::OtherConvention(convention) => write!(
                out,
                "the labels do not fit as they were given, but they do {}",
                convention.advice()
            ),
            Self::Dark => write!(
                out,
                "these labels vary too little beside the others to be fitted, so their pixel is dark or stuck"
            ),
            Self::BadPixel => write!(out, "this is a bad pixel, so it was left out"),
            Self::OneMask => write!(
                out,
                "under one mask, the light that leaves the specimen can be reflected and conjugated unseen, so \
                 a complex θ is not determined; measure a second mask"
            ),
            Self::NoSignal => write!(out, "no label is above the background, so θ is 0 or was not measured"),
            Self::TooFewRows { rows, unknowns, needed } => write!(
                out,
                "{rows} usable rows cannot determine {unknowns} real unknowns, which takes at least {needed}; {MORE_ROWS}"
            ),
            Self::DependentColumns { rank, lit } => write!(
                out,
                "{lit} columns of X have only rank {rank}, so θ is not determined; remove the dependent ones"
            ),
            Self::Unlit { entries, rest } => write!(
                out,
                "no row lights {entries} of θ's entries, so those cannot be known, and are given as 0; on the \
                 others alone the verdict is {}: {rest}",
                rest.verdict()
            ),
            Self::NotUnique { doubt, is_exact } => {
                let start = if *is_exact {
                    "θ fits exactly and may not be unique"
                } else {
                    "θ may not be determined"
                };
                let cause = match doubt {
                    Doubt::Flexible => "a part of it can turn or move without changing the labels",
                    Doubt::Unstressed => "the rows do not rule out a distant second solution",
                };
                write!(out, "{start}: {cause}; {MORE_ROWS}")
            }
            Self::RealAfterAll => write!(
                out,
                "X is real and so is the θ that fits, and then the labels hardly see an imaginary part; fit it as real"
            ),
            Self::Rival(Rival::Found(distance)) => write!(
                out,
                "θ fits exactly and is not unique: so does another, whose Xθ differs by {:.0}%; {MORE_ROWS}",
                100.0 * distance
            ),
            Self::Rival(Rival::NotRuledOut) => write!(
                out,
                "θ fits exactly and may not be unique: it or its labels have zeros or ties, and further starts could not rule out another; {MORE_ROWS}"
            ),
            Self::Untested => write!(
                out,
                "the fit is not exact, and there are too few distinct rows or groups to test it; {MORE_ROWS}"
            ),
            Self::UnrelatedMasks => write!(
                out,
                "most frames are predicted better by the other frames than by θ and their masks; \
                 check that these are the masks that were used, and in the order of the frames"
            ),
            Self::NoPrediction => write!(
                out,
                "the fit does not predict rows that it has not seen; check the link and X, or {MORE_ROWS}"
            ),
        }
    }
}
