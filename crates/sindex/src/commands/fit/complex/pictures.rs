//! The pictures of a complex fit.

use std::f64::consts::PI;

use sindex_figures::{Extent, spaced};
use sindex_phase::ComplexFit;
use sindex_report::{Axis, Color, Datum, Format, Plot, Raster, ReportError, Series};

use super::retrieved::Retrieved;
use super::shading::shaded;

/// The straight pieces of the link's curve.
const LINK_SEGMENTS: u32 = 300;
/// An entry below this share of the largest has no phase to speak of.
const DARK: f64 = 1e-6;
/// More dots would add to the file, and not to the picture.
const MOST_DOTS: usize = 3000;

/// The labels against |⟨x, θ⟩| under the link, for one fit.
pub(super) fn complex_plot(retrieved: &Retrieved) -> Plot {
    let which = match retrieved.shown() {
        Some((list, _)) if retrieved.fits.len() > 1 => format!("labels of column {}", list + 1),
        _ => "labels".into(),
    };
    let has_dark = retrieved.recording.dark.is_some();
    let mut plot = Plot::new(
        format!("The {which} under the fit"),
        Axis::linear("|⟨x, θ⟩|"),
        Axis::linear(if has_dark { "y, less its dark level" } else { "y" }),
    );
    plot.add(Series::cloud(retrieved.rows.iter().map(|&(size, label)| Datum::new(size, label))).labelled("rows"));

    if let Some((list, fit)) = retrieved.shown() {
        // The ceiling is the detector's, so it is drawn for the mean dark level.
        let dark = (0..fit.n)
            .map(|row| retrieved.recording.dark_at(list, row))
            .sum::<f64>()
            / fit.n as f64;
        let Extent { high, .. } = Extent::of(retrieved.rows.iter().map(|&(size, _)| size));
        let curve = spaced(0.0, high, LINK_SEGMENTS)
            .into_iter()
            .map(|size| Datum::new(size, fit.label_at(size, dark) - dark));
        plot.add(Series::fitted(curve).labelled("link").colored(Color::Ink));
    }
    plot
}

/// The error of each camera pixel's row of a transmission matrix, if the labels were frames.
pub(super) fn error_map(retrieved: &Retrieved) -> Option<Raster> {
    let (&[_, width], false) = (&retrieved.recording.frame_shape[..], retrieved.recording.has_masks) else {
        return None;
    };
    let errors = retrieved
        .fits
        .iter()
        .map(|fit| fit.relative_standard_error.unwrap_or(f64::NAN));
    Some(Raster::grey(
        "The relative error of each pixel's row",
        width,
        errors.collect(),
    ))
}

/// |θ|, with NaN for what is only noise: pixels with too little light, and the rows of dark pixels.
fn magnitudes(retrieved: &Retrieved) -> Vec<f64> {
    let of_fit = |fit: &ComplexFit| {
        let sizes: Vec<f64> = fit.theta.iter().map(|entry| entry.norm()).collect();
        match (fit.dark_pixel, &fit.entry_errors[..]) {
            (true, _) => vec![f64::NAN; sizes.len()],
            (false, []) => sizes,
            (false, errors) => shaded(&sizes, errors),
        }
    };
    retrieved.fits.iter().flat_map(of_fit).collect()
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
        let sizes = magnitudes(retrieved);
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
        let lines = retrieved.shape.last().map_or(0, |&width| values.len() / width.max(1));
        let raster = match (&retrieved.shape[..], self) {
            (&[.., _, width @ (2..)], Self::Magnitude) if lines > 1 => Raster::grey(self.title(), width, values),
            (&[.., _, width @ (2..)], Self::Phase) if lines > 1 => Raster::angles(self.title(), width, values),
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
