//! Values that a logarithmic axis has no place for. They are marked on its edge, named in the legend, and counted.

use crate::axis::Axis;
use crate::chart::{Chart, Panel};
use crate::plot::Plot;
use crate::series::{Color, Datum, Series, Style};

/// Each axis by its name, with the style of the marks on its edge.
const EDGES: [(&str, Style); 2] = [("x", Style::LeftOfScale), ("y", Style::BelowScale)];

impl Plot {
    /// The data of `series` that lie beyond this edge. An empty bin of a histogram is drawn as nothing on any axis.
    fn beyond<'a>(&'a self, edge: Style, series: &'a Series) -> impl Iterator<Item = Datum> {
        let is_beyond = move |datum: &&Datum| match edge {
            Style::LeftOfScale => is_off(&self.x, datum.x) && (!datum.y.is_nan() || series.style == Style::Crosses),
            _ => is_off(&self.y, datum.y) && series.style != Style::Bars,
        };
        // A cross has no height of its own, and stands at the bottom.
        let bare = |datum: &Datum| Datum::new(datum.x, datum.y.max(f64::NEG_INFINITY));
        series.data.iter().filter(is_beyond).map(bare)
    }

    /// A ring repeats a point of another series.
    fn count_beyond(&self, edge: Style) -> usize {
        let counted = self.series.iter().filter(|series| series.style != Style::Rings);
        counted.map(|series| self.beyond(edge, series).count()).sum()
    }

    fn marks_beyond(&self, edge: Style) -> Vec<Series> {
        let marks_of = |series: &Series| Series {
            color: series.color.clone(),
            color_index: series.color_index,
            ..Series::new(edge, self.beyond(edge, series))
        };
        self.series.iter().map(marks_of).collect()
    }
}

fn is_off(axis: &Axis, value: f64) -> bool {
    axis.base.is_some() && value <= 0.0
}

impl Chart {
    /// What to tell a user of values that a logarithmic axis cannot show.
    ///
    /// ```
    /// use sindex_report::{Axis, Chart, Datum, Plot, Series};
    ///
    /// let errors = Series::points([Datum::new(1.0, 0.1), Datum::new(2.0, 0.0)]);
    /// let chart = Chart::from(Plot::new("", Axis::linear("δ"), Axis::log10("error")).with(errors));
    /// assert!(chart.notes()[0].starts_with("1 point has y ≤ 0"));
    /// ```
    pub fn notes(&self) -> Vec<String> {
        let panels = self.panels_with_shared_ranges();
        let note = |(name, edge)| {
            let points = match count_beyond(&panels, edge) {
                0 => return None,
                1 => "1 point has".into(),
                count => format!("{count} points have"),
            };
            Some(format!(
                "{points} {name} ≤ 0, which a logarithmic axis can only mark on its edge; \
                 set `{name}scale` to linear to see where"
            ))
        };
        EDGES.into_iter().filter_map(note).collect()
    }
}

fn count_beyond(panels: &[Panel], edge: Style) -> usize {
    let count = |panel: &Panel| match panel {
        Panel::Plot(plot) => plot.count_beyond(edge),
        Panel::HeatMap(_) => 0,
    };
    panels.iter().map(count).sum()
}

/// Every panel gets the entry of the legend, so that they can still share one.
pub(crate) fn mark(panels: &mut [Panel]) {
    let is_used = |&(_, edge): &(&str, Style)| count_beyond(panels, edge) > 0;
    let edges: Vec<(&str, Style)> = EDGES.into_iter().filter(is_used).collect();

    for panel in panels {
        let Panel::Plot(plot) = panel else {
            continue;
        };
        let mut added = Vec::new();
        for &(name, edge) in &edges {
            added.extend(plot.marks_beyond(edge));
            let key = Series::new(edge, []).colored(Color::Ink);
            added.push(key.labelled(format!("{name} ≤ 0, off the scale")));
        }
        plot.series.extend(added);
    }
}
