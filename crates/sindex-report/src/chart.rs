//! A whole picture: one plot or heat map, or several as panels.

use serde::{Deserialize, Serialize};

use crate::appearance::{Appearance, refusal};
use crate::axis::{Axis, Span};
use crate::error::ReportError;
use crate::heat::map::HeatMap;
use crate::plot::Plot;
use crate::sheet::Sheet;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Panel {
    Plot(Plot),
    HeatMap(HeatMap),
}

impl Panel {
    pub(crate) fn title(&self) -> &str {
        match self {
            Self::Plot(plot) => &plot.title,
            Self::HeatMap(map) => &map.title,
        }
    }

    fn title_mut(&mut self) -> &mut String {
        match self {
            Self::Plot(plot) => &mut plot.title,
            Self::HeatMap(map) => &mut map.title,
        }
    }
}

/// Plots or heat maps on one sheet, in rows of up to three. A [`Plot`] or a [`HeatMap`] converts into one.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Chart {
    pub(crate) panels: Vec<Panel>,
    /// Above all panels.
    pub(crate) title: String,
    pub(crate) sheet: Sheet,
    /// Whether each panel shows the range of all.
    shares_axes: bool,
}

impl From<Plot> for Chart {
    fn from(plot: Plot) -> Self {
        Self::of(vec![Panel::Plot(plot)])
    }
}

impl From<HeatMap> for Chart {
    fn from(map: HeatMap) -> Self {
        Self::of(vec![Panel::HeatMap(map)])
    }
}

impl Chart {
    fn of(panels: Vec<Panel>) -> Self {
        Self {
            panels,
            title: String::new(),
            sheet: Sheet::default(),
            shares_axes: false,
        }
    }

    /// The panels of `charts` side by side, each under the title that comes with it.
    pub fn of_panels(charts: impl IntoIterator<Item = (String, Self)>) -> Self {
        let (mut panels, mut common_title) = (Vec::new(), String::new());
        for (title, chart) in charts {
            for mut panel in chart.panels {
                // Only a heat map's title says what its colours stand for.
                if let Panel::HeatMap(map) = &panel {
                    common_title.clone_from(&map.title);
                }
                panel.title_mut().clone_from(&title);
                panels.push(panel);
            }
        }
        Self {
            title: common_title,
            ..Self::of(panels)
        }
    }

    /// The same with one scale, and one range of values, in every panel.
    pub fn with_shared_axes(self) -> Self {
        Self {
            shares_axes: true,
            ..self
        }
    }

    /// The same with whatever `appearance` sets. A heat map has no limits or scales to set.
    pub fn styled(mut self, appearance: &Appearance) -> Result<Self, ReportError> {
        self.sheet.inches = appearance.sheet.inches.or(self.sheet.inches);
        self.sheet.font_size = appearance.sheet.font_size.or(self.sheet.font_size);
        match (&appearance.title, &mut self.panels[..]) {
            (Some(title), [panel]) => panel.title_mut().clone_from(title),
            (Some(title), _) => self.title.clone_from(title),
            (None, _) => {}
        }

        for panel in &mut self.panels {
            match panel {
                Panel::Plot(plot) => {
                    appearance.x.apply(&mut plot.x, "xlim")?;
                    appearance.y.apply(&mut plot.y, "ylim")?;
                }
                Panel::HeatMap(_) if appearance.x.changes_scale() || appearance.y.changes_scale() => {
                    return Err(refusal(
                        "plot",
                        "a heat map's cells set its limits and scales; leave those out, or give a result as y",
                    ));
                }
                Panel::HeatMap(map) => {
                    map.columns.label = appearance.x.label.clone().unwrap_or(map.columns.label.clone());
                    map.rows.label = appearance.y.label.clone().unwrap_or(map.rows.label.clone());
                }
            }
        }
        Ok(self)
    }

    /// The panels, with any shared range fixed in each.
    pub(crate) fn panels_with_shared_ranges(&self) -> Vec<Panel> {
        let mut panels = self.panels.clone();
        if !self.shares_axes {
            return panels;
        }

        let (mut plots, mut maps) = (Vec::new(), Vec::new());
        for panel in &mut panels {
            match panel {
                Panel::Plot(plot) => plots.push(plot),
                Panel::HeatMap(map) => maps.push(map),
            }
        }
        share_axis(&mut plots, |plot| &mut plot.x, Plot::x_span);
        share_axis(&mut plots, |plot| &mut plot.y, Plot::y_span);

        let range = maps
            .iter()
            .filter_map(|map| map.value_range())
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        maps.iter_mut().for_each(|map| map.color_range = range);
        panels
    }
}

/// The axis is logarithmic if that of any panel is.
fn share_axis(plots: &mut [&mut Plot], axis: fn(&mut Plot) -> &mut Axis, span: fn(&Plot) -> Span) {
    let base = plots.iter_mut().find_map(|plot| axis(plot).base);
    plots.iter_mut().for_each(|plot| axis(plot).base = base);

    let ends = plots.iter().map(|plot| span(plot)).map(|span| (span.low, span.high));
    let Some((low, high)) = ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) else {
        return;
    };
    for axis in plots.iter_mut().map(|plot| axis(plot)) {
        (axis.low, axis.high) = (Some(axis.value_at(low)), Some(axis.value_at(high)));
    }
}
