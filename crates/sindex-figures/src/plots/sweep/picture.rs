//! A finished picture of a sweep.

use serde::Serialize;
use sindex_lab::stats::Estimate;
use sindex_report::{Appearance, Chart, Format, ReportError};

use crate::reduce::law::Law;

/// A picture of a sweep, and what it shows.
#[derive(Debug, Clone)]
pub struct Picture {
    pub(super) chart: Chart,
    pub(super) caption: String,
    pub(super) laws: Vec<LawOfCurve>,
}

/// The law that was fitted to one curve of a picture.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LawOfCurve {
    /// The curve's name, after that of its panel if there are several.
    pub curve: String,
    /// `power` for y = a·x^b, or `log` for y = a + b·ln x.
    pub law: &'static str,
    /// The exponent or the slope.
    pub b: f64,
    /// The lower end of its 95% interval.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl Picture {
    pub(super) fn new(chart: impl Into<Chart>, caption: String) -> Self {
        Self {
            chart: chart.into(),
            caption,
            laws: Vec::new(),
        }
    }

    /// A curve with too few points has no law.
    pub(super) fn with_laws(self, law: Law, coefficients: &[(String, Option<Estimate>)]) -> Self {
        let of_curve = |(curve, b): &(String, Option<Estimate>)| {
            b.map(|b| LawOfCurve {
                curve: curve.clone(),
                law: law.name(),
                b: b.value,
                low: b.low,
                high: b.high,
            })
        };
        let laws = coefficients.iter().filter_map(of_curve).collect();
        Self { laws, ..self }
    }

    pub(super) fn styled(self, appearance: &Appearance) -> Result<Self, ReportError> {
        let chart = self.chart.styled(appearance)?;
        Ok(Self { chart, ..self })
    }

    /// The bytes of the picture.
    pub fn render(&self, format: Format) -> Result<Vec<u8>, ReportError> {
        self.chart.render(format)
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

    /// Its plots or heat maps.
    pub fn chart(&self) -> &Chart {
        &self.chart
    }

    /// The laws that were fitted to its curves.
    pub fn laws(&self) -> &[LawOfCurve] {
        &self.laws
    }
}
