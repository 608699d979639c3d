//! Settings that are one of a few words.

use serde::{Deserialize, Serialize};
use sindex_losses::Geometry;
use sindex_model::Precision;
use sindex_optim::StopRule;

/// Each value displays as its word.
pub(crate) trait Choice: Copy + std::fmt::Display + 'static {
    const ALL: &[Self];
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
    /// How the steps are computed.
    Engine {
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
        /// Drawn only along the directions that are asked for.
        Lazy = "lazy",
        /// Not at all: the chain draws each sample as it is used.
        Fresh = "fresh",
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
        /// The loss's Hessian, in the run's geometry.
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
        let found = T::ALL.iter().copied().find(|choice| choice.to_string() == word);
        found.ok_or_else(|| de::Error::custom(format!("unknown word `{word}`")))
    }
}

impl Loss {
    pub(crate) fn rows(self) -> &'static dyn sindex_losses::RowLoss {
        match self {
            Self::Squared => &sindex_losses::Squared,
            Self::Amplitude => &sindex_losses::Amplitude,
            Self::Correlation => &sindex_losses::Correlation,
        }
    }
}

impl MatrixKind {
    /// The name in mathematics.
    #[doc(hidden)]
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
