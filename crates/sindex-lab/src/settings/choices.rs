//! Settings that are one of a few words.

use serde::{Deserialize, Serialize};
use sindex_losses::Geometry;
use sindex_model::Precision;
use sindex_optim::StopRule;

use crate::error::LabError;

/// Each value displays as its word.
pub(crate) trait Choice: Copy + std::fmt::Display + 'static {
    const ALL: &[Self];

    /// The value that `text` spells, in any letter case.
    fn from_word(text: &str) -> Option<Self> {
        let is_spelled = |choice: &Self| choice.to_string().eq_ignore_ascii_case(text.trim());
        Self::ALL.iter().copied().find(is_spelled)
    }

    /// The same as the value of `key`. The message lists the words, after those that the key `also` takes.
    fn parse(key: &'static str, text: &str, also: &[&str]) -> Result<Self, LabError> {
        Self::from_word(text).ok_or_else(|| {
            let words = Self::ALL.iter().map(Self::to_string);
            not_one_of(key, text, also.iter().map(|&word| word.into()).chain(words))
        })
    }
}

pub(crate) fn not_one_of(key: &'static str, text: &str, words: impl Iterator<Item = String>) -> LabError {
    let words: Vec<String> = words.collect();
    LabError::setting(key, format!("`{}` is not one of {}", text.trim(), words.join(", ")))
}

macro_rules! choice {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $word:literal),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_doc])* #[serde(rename = $word)] $variant),+
        }

        impl Choice for $name {
            const ALL: &[Self] = &[$(Self::$variant),+];
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.pad(match self { $(Self::$variant => $word),+ })
            }
        }
    };
}

choice! {
    /// The loss of a row.
    Loss {
        /// ½(σ − y)².
        Squared = "squared",
        /// −y·σ.
        Correlation = "correlation",
        /// ½(√σ − √y)².
        Amplitude = "amplitude",
        /// A formula, another name, or one from a [`Registry`](crate::Registry). [`Resolved::loss_name`](crate::Resolved::loss_name) says which.
        Own = "own",
    }
}

choice! {
    /// The optimizer.
    Method {
        /// Full-batch gradient descent.
        Gd = "gd",
        /// Gradient flow.
        Flow = "flow",
        /// Stochastic gradient descent.
        Sgd = "sgd",
    }
}

choice! {
    /// How weight decay λ enters a step.
    Decay {
        /// As λ·θ in the gradient that the rule is given.
        Coupled = "coupled",
        /// As θ ← (1 − ηλ)·θ, beside the rule's own step.
        Decoupled = "decoupled",
    }
}

choice! {
    /// The result that `success`, `stop_overlap` and `best_of` go by.
    Goal {
        /// The squared cosine with θ*, which should be high.
        OverlapSq = "overlap_sq",
        /// The cosine with its sign, which should be high.
        Overlap = "overlap",
        /// The population risk, which should be low.
        Risk = "risk",
        /// The result of an observable, which should be above the level. [`Resolved::goal_name`](crate::Resolved::goal_name) says which.
        Observed = "observed",
    }
}

choice! {
    /// How the steps are computed.
    EngineKind {
        /// As written, one trial at a time.
        Plain = "plain",
        /// As written, a block of trials at a time.
        Batched = "batched",
        /// On a Lanczos tridiagonal matrix.
        Krylov = "krylov",
        /// In a growing subspace.
        Subspace = "subspace",
        /// One-pass SGD as a chain on the norm and the overlap.
        Chain = "chain",
    }
}

choice! {
    /// How X is held.
    DesignKind {
        /// Whole, in memory.
        Stored = "stored",
        /// The same X, of which each row is drawn again whenever it is read.
        Streamed = "streamed",
        /// Drawn only along the directions that are asked for.
        Lazy = "lazy",
        /// Not at all: the chain draws each sample as it is used.
        Fresh = "fresh",
        /// As factors with products in O(n log n), which stand in for a Gaussian X.
        Fast = "fast",
        /// At d = ∞, along the directions that a run has visited, with no vector of length d.
        Coordinates = "coordinates",
    }
}

impl DesignKind {
    /// Whether it is a matrix with rows, which the trials of a block share.
    pub(crate) fn has_rows(self) -> bool {
        matches!(self, Self::Stored | Self::Streamed)
    }
}

choice! {
    /// The matrix whose spectrum is asked for.
    MatrixKind {
        /// A* = (2/n) Σ yᵢxᵢxᵢᵀ.
        AStar = "a-star",
        /// A(θ).
        ATheta = "a-theta",
        /// B(θ) = A* − A(θ).
        BTheta = "b-theta",
        /// The Hessian of the loss with any coupled weight decay, in the run's geometry.
        Hessian = "hessian",
        /// The Gram matrix (4.9) of θ and θ*.
        Gram = "gram",
    }
}

impl Choice for Geometry {
    const ALL: &[Self] = &[Self::Euclidean, Self::Sphere];
}

impl Choice for StopRule {
    const ALL: &[Self] = &[Self::Never, Self::Converged, Self::Settled];
}

impl Choice for Precision {
    const ALL: &[Self] = &[Self::F64, Self::F32];
}

/// Stores a choice by its word, for those of crates that know nothing of files.
pub(crate) mod by_word {
    use serde::{Deserialize, Deserializer, Serializer, de};

    use super::Choice;

    pub(crate) fn serialize<T: Choice, S: Serializer>(choice: &T, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(choice)
    }

    pub(crate) fn deserialize<'a, T: Choice, D: Deserializer<'a>>(from: D) -> Result<T, D::Error> {
        let word = String::deserialize(from)?;
        T::from_word(&word).ok_or_else(|| de::Error::custom(format!("unknown word `{word}`")))
    }
}

impl MatrixKind {
    /// The name in mathematics.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::AStar => "A*",
            Self::ATheta => "A(θ)",
            Self::BTheta => "B(θ)",
            Self::Hessian => "Hessian",
            Self::Gram => "Gram matrix",
        }
    }
}
