//! The pictures of a complex fit.

use std::f64::consts::PI;

use sindex_figures::{Extent, spaced};
use sindex_report::{Axis, Color, Datum, Format, Plot, Raster, ReportError, Series};

use super::retrieved::Retrieved;

/// The straight pieces of the link's curve.
const LINK_SEGMENTS: u32 = 300;
/// An entry below this share of the largest has no phase to speak of.
const DARK: f64 = 1e-6;
/// More dots would add to the file, and not to the picture.
const MOST_DOTS: usize = 3000;

/// The labels against |⟨x, θ⟩| under the link, for the first fit.
pub(super) fn complex_plot(retrieved: &Retrieved) -> Plot {
    let which = if retrieved.fits.len() > 1 {
        "first column of labels"
    } else {
        "labels"
    };
    let mut plot = Plot::new(
        format!("The {which} under the fit"),
        Axis::linear("|⟨x, θ⟩|"),
        Axis::linear("y"),
    );
    plot.add(Series::cloud(retrieved.rows.iter().map(|&(size, label)| Datum::new(size, label))).labelled("rows"));

    if let Some(fit) = retrieved.fits.first() {
        let Extent { high, .. } = Extent::of(retrieved.rows.iter().map(|&(size, _)| size));
        let curve = spaced(0.0, high, LINK_SEGMENTS)
            .into_iter()
            .map(|size| Datum::new(size, fit.label_at(size)));
        plot.add(Series::fitted(curve).labelled("link").colored(Color::Ink));
    }
    plot
}

/// A part of θ that is drawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum ThetaPart {
    /// |θ|.
    Magnitude,
    /// Its angle, where it is not 0.
    Phase,
}

impl ThetaPart {
    /// Both parts.
    pub(super) const ALL: [Self; 2] = [Self::Magnitude, Self::Phase];

    /// What its picture is called.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Magnitude => "magnitude",
            Self::Phase => "phase",
        }
    }

    pub(super) fn title(self) -> String {
        format!("The {} of θ", self.name())
    }

    fn values(self, retrieved: &Retrieved) -> Vec<f64> {
        let sizes: Vec<f64> = retrieved.entries().map(|entry| entry.norm()).collect();
        if self == Self::Magnitude {
            return sizes;
        }
        let least = DARK * sizes.iter().copied().fold(0.0, f64::max);
        retrieved
            .entries()
            .zip(sizes)
            .map(|(entry, size)| if size > least { entry.arg() } else { f64::NAN })
            .collect()
    }

    /// Pixels with a colour bar for a picture or a matrix, and dots for a vector. Pixels cannot be had as PDF.
    pub(super) fn render(self, retrieved: &Retrieved, format: Format) -> Result<Vec<u8>, ReportError> {
        let values = self.values(retrieved);
        let raster = match (&retrieved.shape[..], self) {
            (&[(2..), width @ (2..)], Self::Magnitude) => Raster::grey(self.title(), width, values),
            (&[(2..), width @ (2..)], Self::Phase) => Raster::angles(self.title(), width, values),
            _ => return self.dots(&values).render(format),
        };
        match format {
            Format::Svg => raster.svg(),
            Format::Png => raster.png(),
            other => Err(ReportError::NoPixels {
                format: other.extension(),
            }),
        }
    }

    fn dots(self, values: &[f64]) -> Plot {
        let axis = match self {
            Self::Magnitude => Axis::linear("|θ|"),
            Self::Phase => Axis::linear("phase, in radians").between(-PI, PI),
        };
        let dots = (1u32..).zip(values).step_by(values.len().div_ceil(MOST_DOTS).max(1));
        Plot::new(self.title(), Axis::linear("entry"), axis).with(Series::cloud(
            dots.map(|(entry, &value)| Datum::new(entry.into(), value)),
        ))
    }
}
