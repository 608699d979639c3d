//! The size of a picture on paper.
//!
//! Everything is drawn in units in which text has the size 11. The font size then says how many points a unit is, so
//! lines and markers keep their proportion to the text.

use serde::{Deserialize, Serialize};

use crate::text::TEXT_SIZE;

pub(crate) const POINTS_PER_INCH: f64 = 72.0;

/// What the user has chosen of it.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
pub(crate) struct Sheet {
    /// The width and the height.
    pub(crate) inches: Option<(f64, f64)>,
    /// In points.
    pub(crate) font_size: Option<f64>,
}

impl Sheet {
    /// Of a given size, text is by default as large as suits a journal.
    const PRINTED_FONT_SIZE: f64 = 8.0;

    pub(crate) fn points_per_unit(self) -> f64 {
        let usual = self.inches.map_or(TEXT_SIZE.into(), |_| Self::PRINTED_FONT_SIZE);
        self.font_size.unwrap_or(usual) / f64::from(TEXT_SIZE)
    }

    /// The width and the height in units, if they were chosen.
    pub(crate) fn units(self) -> Option<(f64, f64)> {
        let per_inch = POINTS_PER_INCH / self.points_per_unit();
        self.inches.map(|(width, height)| (width * per_inch, height * per_inch))
    }
}
