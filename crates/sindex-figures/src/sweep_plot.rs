//! A sensible picture of any sweep.

use sindex_lab::{KEYS, LabError, Results, TrialResult};
use sindex_report::{Format, HeatMap, Plot, ReportError};

use crate::FigureError;
use crate::axes::{is_numeric, varying};
use crate::reduce::group_by;
use crate::sweep_layout::{Layout, named};

/// What to draw. Whatever is left out is chosen from the sweep.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct PlotRequest {
    /// A setting, or `step` for recorded paths.
    pub x: Option<String>,
    /// A result or `success`; or a second setting, for a heat map.
    pub y: Option<String>,
    /// Settings that get a curve for each value, besides those that must.
    pub group: Vec<String>,
    /// A result and a level, as in `overlap_sq=0.25`: plots the x that reaches it against ln d.
    pub threshold: Option<String>,
}

/// A picture of a sweep, and what it shows.
#[derive(Debug, Clone)]
pub struct Picture {
    drawing: Drawing,
    caption: String,
}

#[derive(Debug, Clone)]
enum Drawing {
    Plot(Box<Plot>),
    Heat(HeatMap),
}

impl Picture {
    pub(crate) fn of_map(map: HeatMap, caption: String) -> Self {
        Self {
            drawing: Drawing::Heat(map),
            caption,
        }
    }

    pub(crate) fn of(plot: Plot, caption: String) -> Self {
        Self {
            drawing: Drawing::Plot(Box::new(plot)),
            caption,
        }
    }

    /// The bytes of the picture.
    pub fn render(&self, format: Format) -> Result<Vec<u8>, ReportError> {
        match &self.drawing {
            Drawing::Plot(plot) => plot.render(format),
            Drawing::Heat(map) => map.render(format),
        }
    }

    /// What is drawn, with any fitted slopes.
    pub fn caption(&self) -> &str {
        &self.caption
    }
}

pub(crate) fn refuse<T>(key: &'static str, problem: String) -> Result<T, FigureError> {
    Err(LabError::setting(key, problem).into())
}

fn is_setting(key: &str) -> bool {
    KEYS.iter().any(|known| known.name == key)
}

impl PlotRequest {
    /// Draws the finished trials of a sweep.
    pub fn draw(&self, results: &Results) -> Result<Picture, FigureError> {
        let tidy = |name: &String| name.trim().to_lowercase().replace('-', "_");
        let trials = || results.cells.iter().flat_map(|cell| &cell.trials);
        if trials().next().is_none() {
            return refuse("plot", "the sweep has no finished trial yet; run it first".into());
        }
        let (axes, groups): (Vec<String>, Vec<String>) = (
            varying(results),
            self.group.iter().map(tidy).filter(|key| key != "label").collect(),
        );
        if let Some(key) = groups.iter().find(|key| !is_setting(key)) {
            return refuse(
                "group",
                format!("`{key}` is not a setting; this sweep varies {}", axes.join(", ")),
            );
        }
        let threshold = self.threshold.as_ref().map(|text| {
            text.split_once('=')
                .map(|(name, level)| (tidy(&name.into()), level.trim().parse::<f64>()))
        });
        let (threshold_name, level) = match threshold {
            None => (None, None),
            Some(Some((name, Ok(level)))) if level.is_finite() => (Some(name), Some(level)),
            Some(_) => {
                return refuse(
                    "threshold",
                    "write it as a result and a level, as in overlap_sq=0.25".into(),
                );
            }
        };
        let default_y = if trials().any(|trial| trial.overlap_sq.is_some()) {
            "overlap_sq"
        } else {
            "loss"
        };
        let y = threshold_name.or(self.y.as_ref().map(tidy)).unwrap_or(default_y.into());
        let free: Vec<&String> = axes
            .iter()
            .filter(|key| is_numeric(results, key) && !groups.contains(key) && **key != y)
            .collect();
        let has_paths = trials().any(|trial| !trial.path.is_empty());
        let automatic = match free.first() {
            Some(&key) if !(has_paths && key == "d") => key.clone(),
            _ => if has_paths { "step" } else { "trial" }.into(),
        };
        let x = self
            .x
            .as_ref()
            .map(tidy)
            .map_or(automatic, |x| if x == "m" { "link".into() } else { x });
        if !matches!(&*x, "step" | "trial") && !is_numeric(results, &x) {
            return refuse(
                "x",
                format!(
                    "`{x}` is not a numeric setting or `step`; this sweep varies {}",
                    axes.join(", ")
                ),
            );
        }
        let others = group_by(groups.iter().chain(&axes).filter(|&key| *key != x), |&key| key.clone())
            .into_iter()
            .map(|(key, _)| key)
            .collect();
        let layout = Layout { results, others, x, y };
        let is_result = named(TrialResult::FIELDS, &layout.y).is_some() || layout.y == "success";
        let is_plane = free.len() == 2
            && axes.len() == 2
            && self.x.is_none()
            && results.cells.iter().all(|cell| cell.label == results.cells[0].label);
        match level {
            None if !is_result && is_setting(&layout.y) => layout.heat_map(&layout.y, default_y),
            _ if !is_result => refuse(
                "y",
                format!(
                    "`{}` is not one of overlap_sq, norm, error_sq, loss, steps, success, or a setting",
                    layout.y
                ),
            ),
            Some(level) => layout.thresholds(level),
            // A few dimensions read better as curves.
            None if is_plane && layout.groups(&layout.others).len() > if free[1] == "d" { 8 } else { 3 } => {
                layout.heat_map(free[1], &layout.y)
            }
            None => layout.curves(),
        }
    }
}
