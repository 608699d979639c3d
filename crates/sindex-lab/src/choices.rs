//! Settings that are one of a few words.

use serde::{Deserialize, Serialize};

pub(crate) trait Choice: Copy + 'static {
    const WORDS: &[(&str, Self)];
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
            const WORDS: &[(&str, Self)] = &[$(($word, Self::$variant)),+];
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
    /// Where θ lives.
    Geometry {
        /// All of ℝᵈ.
        Euclidean = "euclidean",
        /// The unit sphere.
        Sphere = "sphere",
    }
}

choice! {
    /// When a trial may end early.
    StopRule {
        /// Take every step.
        Never = "never",
        /// When the gradient is negligible.
        Converged = "converged",
        /// Also when the overlap is high and steady.
        Settled = "settled",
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
    /// How X is stored and multiplied.
    Precision {
        /// Double precision.
        F64 = "f64",
        /// Single precision.
        F32 = "f32",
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

impl Loss {
    pub(crate) fn rows(self) -> &'static dyn sindex_losses::RowLoss {
        match self {
            Self::Squared => &sindex_losses::Squared,
            Self::Amplitude => &sindex_losses::Amplitude,
            Self::Correlation => &sindex_losses::Correlation,
        }
    }
}

impl From<Geometry> for sindex_losses::Geometry {
    fn from(geometry: Geometry) -> Self {
        match geometry {
            Geometry::Euclidean => Self::Euclidean,
            Geometry::Sphere => Self::Sphere,
        }
    }
}

impl From<StopRule> for sindex_optim::StopRule {
    fn from(rule: StopRule) -> Self {
        match rule {
            StopRule::Never => Self::Never,
            StopRule::Converged => Self::Converged,
            StopRule::Settled => Self::Settled,
        }
    }
}

impl From<Precision> for sindex_model::Precision {
    fn from(precision: Precision) -> Self {
        match precision {
            Precision::F64 => Self::F64,
            Precision::F32 => Self::F32,
        }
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
