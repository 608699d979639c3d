//! What a user may choose of any picture.

use crate::axis::Axis;
use crate::error::ReportError;
use crate::sheet::Sheet;

/// At 300 pixels to an inch, the largest PNG takes 300 MB.
const INCHES: std::ops::RangeInclusive<f64> = 0.5..=30.0;
const FONT_SIZES: std::ops::RangeInclusive<f64> = 3.0..=48.0;

/// The choices for one axis.
#[derive(Debug, Clone, PartialEq, Default)]
pub(crate) struct AxisChoice {
    pub(crate) label: Option<String>,
    limits: Option<(Option<f64>, Option<f64>)>,
    is_logarithmic: Option<bool>,
}

impl AxisChoice {
    pub(crate) fn changes_scale(&self) -> bool {
        self.limits.is_some() || self.is_logarithmic.is_some()
    }

    /// `key` names the limits in a refusal.
    pub(crate) fn apply(&self, axis: &mut Axis, key: &'static str) -> Result<(), ReportError> {
        match self.is_logarithmic {
            Some(true) if axis.base.is_none() => axis.base = Some(10.0),
            Some(false) => axis.base = None,
            _ => {}
        }
        if let Some((low, high)) = self.limits {
            if axis.base.is_some() && low.into_iter().chain(high).any(|end| end <= 0.0) {
                return Err(refusal(
                    key,
                    "a logarithmic axis needs limits above 0; change them, or make it linear",
                ));
            }
            (axis.low, axis.high) = (low, high);
        }
        axis.label = self.label.clone().unwrap_or(axis.label.clone());
        Ok(())
    }
}

/// Titles, sizes, limits and scales. Whatever is not set is left to the picture.
///
/// ```
/// use sindex_report::{Appearance, Axis, Chart, Datum, Format, Plot, Series};
///
/// let plot = Plot::new("", Axis::linear("δ"), Axis::linear("overlap²")).with(Series::points([Datum::new(2.0, 0.5)]));
/// let for_a_column = Appearance::new().with("size", "3.4x2.6")?.with("ylim", "0,1")?;
///
/// let svg = Chart::from(plot).styled(&for_a_column)?.render(Format::Svg)?;
/// assert!(String::from_utf8_lossy(&svg).contains(r#"width="3.4000in""#));
/// # Ok::<(), sindex_report::ReportError>(())
/// ```
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Appearance {
    pub(crate) title: Option<String>,
    pub(crate) x: AxisChoice,
    pub(crate) y: AxisChoice,
    pub(crate) sheet: Sheet,
}

pub(crate) fn refusal(key: &'static str, problem: impl Into<String>) -> ReportError {
    let problem = problem.into();
    ReportError::Appearance { key, problem }
}

impl Appearance {
    /// What can be set: the flags of `sindex plot`, and the keywords in Python.
    pub const KEYS: &[&str] = &[
        "title",
        "xlabel",
        "ylabel",
        "size",
        "font_size",
        "xlim",
        "ylim",
        "xscale",
        "yscale",
    ];

    /// Nothing is set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Its size and font size, and nothing else.
    pub fn sizes_only(&self) -> Self {
        Self {
            sheet: self.sheet,
            ..Self::default()
        }
    }

    /// Sets one of the [`KEYS`](Self::KEYS) as its flag spells it.
    ///
    /// `size` is inches, as `3.4x2.6`, and `font_size` points. Limits are `low,high`, either of which may be left
    /// empty. A scale is `linear` or `log`.
    pub fn with(mut self, key: &str, value: impl ToString) -> Result<Self, ReportError> {
        let text = value.to_string();
        match key.replace('-', "_").as_str() {
            "title" => self.title = Some(text),
            "xlabel" => self.x.label = Some(text),
            "ylabel" => self.y.label = Some(text),
            "size" => self.sheet.inches = Some(parse_size(&text)?),
            "font_size" => self.sheet.font_size = Some(parse_font_size(&text)?),
            "xlim" => self.x.limits = Some(parse_limits("xlim", &text)?),
            "ylim" => self.y.limits = Some(parse_limits("ylim", &text)?),
            "xscale" => self.x.is_logarithmic = Some(parse_is_logarithmic("xscale", &text)?),
            "yscale" => self.y.is_logarithmic = Some(parse_is_logarithmic("yscale", &text)?),
            _ => {
                return Err(refusal(
                    "plot",
                    format!("`{key}` is not one of {}", Self::KEYS.join(", ")),
                ));
            }
        }
        Ok(self)
    }
}

fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

fn parse_size(text: &str) -> Result<(f64, f64), ReportError> {
    let inches = |side: &str| number(side.trim().trim_end_matches("in")).filter(|inches| INCHES.contains(inches));
    let sides = text
        .split_once(['x', 'X', '×', ','])
        .and_then(|(width, height)| inches(width).zip(inches(height)));
    sides.ok_or_else(|| {
        refusal(
            "size",
            format!("give a width and a height from 0.5 to 30 inches, as in 3.4x2.6, not `{text}`"),
        )
    })
}

fn parse_font_size(text: &str) -> Result<f64, ReportError> {
    let points = number(text.trim().trim_end_matches("pt")).filter(|points| FONT_SIZES.contains(points));
    points.ok_or_else(|| refusal("font_size", format!("give 3 to 48 points, not `{text}`")))
}

fn parse_limits(key: &'static str, text: &str) -> Result<(Option<f64>, Option<f64>), ReportError> {
    let end = |end: &str| {
        if end.trim().is_empty() {
            Some(None)
        } else {
            number(end).map(Some)
        }
    };
    match text
        .split_once([',', ':'])
        .and_then(|(low, high)| end(low).zip(end(high)))
    {
        Some((Some(low), Some(high))) if low >= high => {
            Err(refusal(key, "give the lower limit first, and let the two differ"))
        }
        Some(limits) => Ok(limits),
        None => Err(refusal(
            key,
            format!("give two numbers, as in 0,1, or leave one of them empty; not `{text}`"),
        )),
    }
}

fn parse_is_logarithmic(key: &'static str, text: &str) -> Result<bool, ReportError> {
    match text.trim().to_lowercase().as_str() {
        "log" => Ok(true),
        "linear" => Ok(false),
        _ => Err(refusal(key, format!("must be linear or log, not `{text}`"))),
    }
}
