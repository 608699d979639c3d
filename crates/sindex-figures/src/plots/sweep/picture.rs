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

    /// What to tell a user if the font of `format` lacks some of its characters.
    pub fn font_warning(&self, format: Format) -> Option<String> {
        let svg = self.render(Format::Svg).ok()?;
        format.font_warning(&String::from_utf8_lossy(&svg))
    }

    /// What is drawn, with any fitted slopes.
    pub fn caption(&self) -> &str {
        &self.caption
    }
}
