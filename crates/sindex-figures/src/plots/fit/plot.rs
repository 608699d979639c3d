//! The picture of a fit.

use sindex_lab::Fitted;
use sindex_report::{Axis, Color, Datum, Plot, Series, significant};

use crate::reduce::points::{Extent, spaced};

/// More dots would add to the file, and not to the picture.
const MOST_ROWS: usize = 3000;
/// The straight pieces of the link's curve.
const LINK_SEGMENTS: u32 = 300;

/// The labels against ⟨x, θ⟩, under the link. Of many rows, evenly spaced ones are drawn.
pub fn fit_plot(fitted: &Fitted) -> Plot {
    let fit = &fitted.fit;
    let rows = drawn_rows(fitted);

    let Extent { low, high } = Extent::of(rows.iter().map(|row| row.x));
    let zs = spaced(low, high, LINK_SEGMENTS);
    let link = Series::dashed(zs.into_iter().map(|z| Datum::new(z, fit.label_at(z))));
    let link_name = match fit.level {
        Some(level) => format!("hard:{}", significant(level, 4)),
        None => fit.link.clone(),
    };

    let title = format!("The labels under the fit: {}", fit.verdict.name());
    Plot::new(title, Axis::linear("⟨x, θ⟩"), Axis::linear("y"))
        .with(Series::cloud(rows).labelled("rows"))
        .with(link.labelled(link_name).colored(Color::Ink))
}

fn drawn_rows(fitted: &Fitted) -> Vec<Datum> {
    let zs = &fitted.fitted.z;
    let stride = zs.len().div_ceil(MOST_ROWS).max(1);
    let rows = zs.iter().zip(&fitted.labels).step_by(stride);
    rows.map(|(&z, &y)| Datum::new(z, y)).collect()
}
