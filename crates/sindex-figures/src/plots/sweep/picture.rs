//! A finished picture of a sweep.

use sindex_report::{Format, HeatMap, Plot, ReportError};

/// A picture of a sweep, and what it shows.
#[derive(Debug, Clone)]
pub struct Picture {
    drawing: Drawing,
    caption: String,
}

#[derive(Debug, Clone)]
enum Drawing {
    Plot(Box<Plot>),
    HeatMap(HeatMap),
}

impl Picture {
    pub(super) fn of_plot(plot: Plot, caption: String) -> Self {
        let drawing = Drawing::Plot(Box::new(plot));
        Self { drawing, caption }
    }

    pub(super) fn of_heat_map(map: HeatMap, caption: String) -> Self {
        let drawing = Drawing::HeatMap(map);
        Self { drawing, caption }
    }

    /// The bytes of the picture.
    pub fn render(&self, format: Format) -> Result<Vec<u8>, ReportError> {
        match &self.drawing {
            Drawing::Plot(plot) => plot.render(format),
            Drawing::HeatMap(map) => map.render(format),
        }
    }

    /// What is drawn, with any fitted slopes.
    pub fn caption(&self) -> &str {
        &self.caption
    }
}
