//! Data, and the manner and colour in which they are drawn.

use serde::{Deserialize, Serialize};

use crate::canvas::viridis;

/// The colours of unrelated things, in the order of their use.
const CATEGORIES: [&str; 8] = [
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7a5195", "#777777",
];
/// The share of the colour map that ordered things span. Its palest end is unreadable on white.
const READABLE_SHARE: f64 = 0.85;

/// A point, with the interval of its y if it has one.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(from = "[f64; 4]", into = "[f64; 4]")]
#[non_exhaustive]
pub struct Datum {
    /// The horizontal value.
    pub x: f64,
    /// The vertical value. A line breaks where it is NaN.
    pub y: f64,
    /// The lower end of y's interval.
    pub low: f64,
    /// The upper end of y's interval.
    pub high: f64,
}

impl Datum {
    /// An exact point.
    pub fn new(x: f64, y: f64) -> Self {
        Self { x, y, low: y, high: y }
    }

    /// The same with an interval.
    pub fn within(self, low: f64, high: f64) -> Self {
        Self { low, high, ..self }
    }
}

impl From<[f64; 4]> for Datum {
    fn from([x, y, low, high]: [f64; 4]) -> Self {
        Self { x, y, low, high }
    }
}

impl From<Datum> for [f64; 4] {
    fn from(Datum { x, y, low, high }: Datum) -> Self {
        [x, y, low, high]
    }
}

/// A colour that readers with any colour vision can tell from its neighbours.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Color {
    /// Black, for theory.
    Ink,
    /// One of a list of unrelated things.
    Category(usize),
    /// Number `.0` of `.1` ordered things, from dark to light.
    Ordered(usize, usize),
}

impl Color {
    /// Its place in its list. Markers take their shape from it, so that series differ in grey print too.
    fn index(self) -> usize {
        match self {
            Self::Ink => 0,
            Self::Category(index) | Self::Ordered(index, _) => index,
        }
    }

    fn hex(self) -> String {
        match self {
            Self::Ink => "#111111".into(),
            Self::Category(index) => CATEGORIES[index % CATEGORIES.len()].into(),
            Self::Ordered(index, count) => {
                let last = count.max(2) - 1;
                viridis(READABLE_SHARE * index as f64 / last as f64)
            }
        }
    }
}

/// How a series is drawn. Each style of data has a constructor of [`Series`].
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Style {
    Curve,
    Dashed,
    Fitted,
    Dotted,
    Points,
    Cloud,
    AtLeast,
    AtMost,
    Rings,
    Crosses,
    Bars,
    /// The marks that a chart adds for values that a logarithmic axis has no place for.
    LeftOfScale,
    BelowScale,
}

/// Data drawn in one manner.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Series {
    pub(crate) data: Vec<Datum>,
    pub(crate) style: Style,
    pub(crate) label: String,
    pub(crate) in_legend: bool,
    /// As `#rrggbb`.
    pub(crate) color: String,
    pub(crate) color_index: usize,
}

impl Series {
    pub(crate) fn new(style: Style, data: impl IntoIterator<Item = Datum>) -> Self {
        Self {
            data: data.into_iter().collect(),
            style,
            label: String::new(),
            in_legend: false,
            color: Color::Category(0).hex(),
            color_index: 0,
        }
    }

    /// Measurements joined by straight lines. A few get markers and error bars, and many a band.
    pub fn curve(data: impl IntoIterator<Item = Datum>) -> Self {
        Self::new(Style::Curve, data)
    }

    /// A dashed line, darker than its colour and above all others. It is the one look of theory.
    pub fn dashed(data: impl IntoIterator<Item = Datum>) -> Self {
        Self::new(Style::Dashed, data)
    }

    /// A thin line, for a law that was fitted to points.
    pub fn fitted(data: impl IntoIterator<Item = Datum>) -> Self {
        Self::new(Style::Fitted, data)
    }

    /// A dotted line, for an extrapolation or a guide to the eye.
    pub fn dotted(data: impl IntoIterator<Item = Datum>) -> Self {
        Self::new(Style::Dotted, data)
    }

    /// Dots with error bars.
    pub fn points(data: impl IntoIterator<Item = Datum>) -> Self {
        Self::new(Style::Points, data)
    }

    /// Many small dots.
    pub fn cloud(data: impl IntoIterator<Item = Datum>) -> Self {
        Self::new(Style::Cloud, data)
    }

    /// Lower bounds, drawn as triangles that point up.
    pub fn at_least(data: impl IntoIterator<Item = Datum>) -> Self {
        Self::new(Style::AtLeast, data)
    }

    /// Upper bounds, drawn as triangles that point down.
    pub fn at_most(data: impl IntoIterator<Item = Datum>) -> Self {
        Self::new(Style::AtMost, data)
    }

    /// Rings, which single out points of another series.
    pub fn rings(data: impl IntoIterator<Item = Datum>) -> Self {
        Self::new(Style::Rings, data)
    }

    /// Crosses along the bottom of the plot, at each x where there is no value.
    pub fn crosses(xs: impl IntoIterator<Item = f64>) -> Self {
        Self::new(Style::Crosses, xs.into_iter().map(|x| Datum::new(x, f64::NAN)))
    }

    /// A histogram, from the centres and heights of equal bins.
    pub fn bars(data: impl IntoIterator<Item = Datum>) -> Self {
        Self::new(Style::Bars, data)
    }

    /// Names the series in the legend and the table.
    pub fn labelled(self, label: impl Into<String>) -> Self {
        Self {
            in_legend: true,
            ..self.named(label)
        }
    }

    /// Names the series in the table only.
    pub fn named(self, label: impl Into<String>) -> Self {
        Self {
            label: label.into(),
            ..self
        }
    }

    /// Sets the colour.
    pub fn colored(self, color: Color) -> Self {
        Self {
            color: color.hex(),
            color_index: color.index(),
            ..self
        }
    }
}
