//! What a link provides.

/// A scalar function with two derivatives. Only [`Link::at`] is required.
pub trait Link: Send + Sync {
    /// σ(z), σ′(z) and σ″(z). On a kink, those of one side.
    fn at(&self, z: f64) -> [f64; 3];

    /// The spelling that [`parse`](crate::parse) reads, for links that have one.
    fn name(&self) -> String {
        "custom".into()
    }

    /// The points, in increasing order, where σ is not analytic. Integrals are split there.
    fn kinks(&self) -> &[f64] {
        &[]
    }

    /// Whether σ(−z) = σ(z), so that labels determine θ* only up to sign.
    fn is_even(&self) -> bool {
        false
    }

    /// The infimum and supremum of σ; infinite where it is unbounded.
    fn range(&self) -> (f64, f64) {
        (f64::NEG_INFINITY, f64::INFINITY)
    }

    /// The level M up to which σ(z) = z²: infinite for the quadratic link, `None` for links of another family.
    fn truncation(&self) -> Option<f64> {
        None
    }

    /// For a probability, the link ln(σ/(1 − σ)). A loss that takes logarithms is evaluated through it, since 1 − σ has
    /// no digits left where σ is near 1.
    fn log_odds(&self) -> Option<&dyn Link> {
        None
    }

    /// Whether a call has a fixed cost far above that of one value, as a call into an interpreter has. The engines
    /// then ask for all rows at once, through [`Link::block`] and [`Link::at_each`].
    fn is_costly_to_call(&self) -> bool {
        false
    }

    /// [`Link::at`] of each `z`.
    fn at_each(&self, z: &[f64]) -> Vec<[f64; 3]> {
        z.iter().map(|&z| self.at(z)).collect()
    }

    /// Writes σ and σ′ of each `z`, as far as the shortest slice goes.
    fn block(&self, z: &[f64], values: &mut [f64], slopes: &mut [f64]) {
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                for ((&z, value), slope) in z.iter().zip(values).zip(slopes) {
                    [*value, *slope, _] = self.at(z);
                }
            },
        );
    }
}

impl std::fmt::Debug for dyn Link + '_ {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("Link").field(&self.name()).finish()
    }
}
