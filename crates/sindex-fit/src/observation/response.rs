//! The model of a label: y ≈ min(σ(z), M) + b, where the level M and the offset b may be unknown.

use std::sync::Arc;

use sindex_links::Link;

use crate::observation::inversion::invert;
use crate::observation::link::{BatchedLink, Tangent};
use crate::observation::shape::{Shape, Slopes};

/// Labels within this share of a link's range from its top say only that |z| is large.
pub(super) const PLATEAU: f64 = 1e-3;

/// Enough to find a z to all digits.
const BISECTIONS: usize = 64;

/// The unknowns besides θ.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Extras {
    /// b; zero unless it is fitted.
    pub(crate) offset: f64,
    /// M; infinite unless it is fitted.
    pub(crate) level: f64,
}

impl Extras {
    /// The values that leave the link as it is.
    pub(crate) const NONE: Self = Self {
        offset: 0.0,
        level: f64::INFINITY,
    };

    fn clips(self, value: f64) -> bool {
        value > self.level
    }

    /// The label where σ(z) = `value`.
    fn label(self, value: f64) -> f64 {
        let clipped = if self.clips(value) { self.level } else { value };
        clipped + self.offset
    }
}

/// The least and greatest value of a folded link, without the offset.
#[derive(Debug, Clone, Copy)]
pub(super) struct ValueRange {
    pub(super) bottom: f64,
    pub(super) top: f64,
}

/// A link, and which of the [`Extras`] are fitted.
#[derive(Debug, Clone)]
pub(crate) struct Response {
    link: BatchedLink,
    pub(crate) shape: Shape,
    /// Whether the link is a straight line.
    pub(crate) is_straight: bool,
    pub(crate) fits_offset: bool,
    pub(crate) fits_level: bool,
}

impl Response {
    pub(crate) fn new(link: Arc<dyn Link>) -> Self {
        let link = BatchedLink::new(link);
        let slopes = Slopes::of(&link);
        Self {
            shape: slopes.shape(link.is_even()),
            is_straight: slopes.are_equal(),
            link,
            fits_offset: false,
            fits_level: false,
        }
    }

    pub(crate) fn link_name(&self) -> String {
        self.link.name()
    }

    /// Whether z and −z give the same label.
    pub(crate) fn is_even(&self) -> bool {
        self.link.is_even()
    }

    /// The infimum and the supremum of the link.
    pub(crate) fn limits(&self) -> (f64, f64) {
        self.link.limits()
    }

    /// The same with a link that is never clipped.
    pub(crate) fn without_level(&self) -> Self {
        Self {
            fits_level: false,
            ..self.clone()
        }
    }

    /// How many unknowns there are besides θ.
    pub(crate) fn fitted_extras(&self) -> usize {
        usize::from(self.fits_offset) + usize::from(self.fits_level)
    }

    /// The predicted label at a single z. For several, use [`Self::labels`].
    pub(crate) fn label_at(&self, z: f64, extras: Extras) -> f64 {
        extras.label(self.link.value_at(z))
    }

    pub(crate) fn label_at_zero(&self, extras: Extras) -> f64 {
        extras.label(self.link.value_at_zero())
    }

    /// The predicted label at each z.
    pub(crate) fn labels(&self, z: &[f64], extras: Extras) -> Vec<f64> {
        self.link.map(z, |tangent| extras.label(tangent.value))
    }

    /// The derivative in z of each predicted label.
    pub(crate) fn slopes(&self, z: &[f64], extras: Extras) -> Vec<f64> {
        let slope = |Tangent { value, slope }| if extras.clips(value) { 0.0 } else { slope };
        self.link.map(z, slope)
    }

    /// How far the label at each z is from that at 0.
    pub(crate) fn signals(&self, z: &[f64], extras: Extras) -> Vec<f64> {
        let at_zero = self.link.value_at_zero();
        self.link
            .map(z, |tangent| (tangent.value.min(extras.level) - at_zero).abs())
    }

    /// For each fitted extra, the derivative of each predicted label. The offset comes first.
    pub(crate) fn extra_columns(&self, z: &[f64], extras: Extras) -> Vec<Vec<f64>> {
        let mut columns = Vec::new();
        if self.fits_offset {
            columns.push(vec![1.0; z.len()]);
        }
        if self.fits_level {
            columns.push(self.link.map(z, |tangent| f64::from(extras.clips(tangent.value))));
        }
        columns
    }

    /// The extras after a `step` that has an entry for each of [`Self::extra_columns`].
    pub(crate) fn moved(&self, extras: Extras, step: &[f64]) -> Extras {
        let offset_step = step.first().filter(|_| self.fits_offset);
        let level_step = step.last().filter(|_| self.fits_level);
        Extras {
            offset: extras.offset + offset_step.unwrap_or(&0.0),
            level: extras.level + level_step.unwrap_or(&0.0),
        }
    }

    /// Whether the label at each z lies on a plateau, and so does not pin z down.
    pub(crate) fn saturation(&self, z: &[f64], extras: Extras) -> Vec<bool> {
        if self.shape != Shape::Folded {
            return self.link.map(z, |tangent| tangent.slope == 0.0);
        }
        let ValueRange { bottom, top } = self.range(extras);
        self.link.map(z, |Tangent { value, slope }| {
            let is_near_top = value - bottom >= (1.0 - PLATEAU) * (top - bottom);
            let is_flat_above_bottom = slope == 0.0 && value > bottom;
            is_near_top || is_flat_above_bottom
        })
    }

    /// The least |z| at which a folded link reaches each of `values`.
    pub(crate) fn amplitudes(&self, values: &[f64]) -> Vec<f64> {
        invert(&self.link, values)
    }

    /// The z at which a monotone link is nearest to `value`, by bisection within ± `reach`.
    pub(crate) fn z_at(&self, value: f64, reach: f64) -> f64 {
        let rises = self.link.value_at(reach) > self.link.value_at(-reach);
        let (mut low, mut high) = (-reach, reach);
        for _ in 0..BISECTIONS {
            // Halving on the scale of asinh serves a z of any size.
            let middle = low.asinh().midpoint(high.asinh()).sinh();
            if (self.link.value_at(middle) < value) == rises {
                low = middle;
            } else {
                high = middle;
            }
        }
        high
    }

    pub(super) fn range(&self, extras: Extras) -> ValueRange {
        ValueRange {
            bottom: self.link.value_at_zero(),
            top: self.limits().1.min(extras.level),
        }
    }
}
