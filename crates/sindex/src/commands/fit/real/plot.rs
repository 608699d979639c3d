//! The picture of a fit.

use sindex_figures::{Extent, spaced};
use sindex_fit::Fit;
use sindex_report::{Axis, Color, Datum, Plot, Series, significant};

use super::fitted::Fitted;

/// More dots would add to the file, and not to the picture.
pub(super) const MOST_ROWS: usize = 3000;
/// The straight pieces of the link's curve.
const LINK_SEGMENTS: u32 = 300;

/// The labels against ⟨x, θ⟩, under the link. Of many rows, evenly spaced ones are drawn.
pub(super) fn fit_plot(fitted: &Fitted) -> Plot {
    let title = format!("The labels under the fit: {}", fitted.fit.verdict.name());
    let rows = drawn_rows(fitted);
    let mut plot = Plot::new(title, Axis::linear("⟨x, θ⟩"), Axis::linear("y"));
    let Extent { low, high } = Extent::of(rows.iter().map(|row| row.x));
    let link = link_series(&fitted.fit, Extent { low, high });
    plot.add(Series::cloud(rows).labelled("rows"));
    plot.add(link.colored(Color::Ink));

    // An outlier's label would leave no room for the others, so only its place is marked, unless that would too.
    let room = low - (high - low) / 2.0..=high + (high - low) / 2.0;
    let outliers = fitted
        .fitted
        .z
        .iter()
        .zip(&fitted.is_outlier)
        .filter(|(_, is_outlier)| **is_outlier);
    let places: Vec<f64> = outliers
        .map(|(&z, _)| z)
        .filter(|z| room.contains(z))
        .take(MOST_ROWS)
        .collect();
    if !places.is_empty() {
        plot.add(Series::crosses(places).labelled("outliers, whose y is not drawn"));
    }
    plot
}

fn link_series(fit: &Fit, Extent { low, high }: Extent) -> Series {
    if let Some(curve) = fit.link_curve.as_ref().filter(|curve| !curve.low.is_empty()) {
        let points = curve.z.iter().zip(&curve.value).zip(curve.low.iter().zip(&curve.high));
        let points = points.map(|((&z, &value), (&low, &high))| Datum::new(z, value).within(low, high));
        return Series::curve(points).labelled("learned link, with its 95% band");
    }

    let name = match fit.level {
        Some(level) => format!("hard:{}", significant(level, 4)),
        None if fit.spline.is_some() => "learned link".into(),
        None => fit.link.clone(),
    };
    let zs = spaced(low, high, LINK_SEGMENTS);
    Series::fitted(zs.into_iter().map(|z| Datum::new(z, fit.label_at(z)))).labelled(name)
}

fn drawn_rows(fitted: &Fitted) -> Vec<Datum> {
    let zs = &fitted.fitted.z;
    let stride = zs.len().div_ceil(MOST_ROWS).max(1);
    let rows = zs.iter().zip(&fitted.labels).zip(&fitted.is_outlier).step_by(stride);
    rows.filter(|(_, is_outlier)| !**is_outlier)
        .map(|((&z, &y), _)| Datum::new(z, y))
        .collect()
}
