//! What a user asks to see of a sweep, and the choice of whatever they leave out.

use std::path::PathBuf;

use sindex_lab::{Registry, Results};
use sindex_report::Appearance;

use crate::error::FigureError;
use crate::plots::network::NetworkQuantity;
use crate::plots::sweep::axes::{
    Keys, automatic_horizontal, horizontal_of, is_setting, named_horizontal, tidy, trials,
};
use crate::plots::sweep::bars::Bars;
use crate::plots::sweep::formula::AxisFormula;
use crate::plots::sweep::grid::{is_numeric, varying_keys};
use crate::plots::sweep::layout::{Horizontal, Layout};
use crate::plots::sweep::limits::Overlay;
use crate::plots::sweep::measure::Measure;
use crate::plots::sweep::picture::Picture;
use crate::plots::sweep::{curves, found, heat_map, neurons, panels, thresholds};
use crate::reduce::group::distinct;
use crate::reduce::law::Law;

/// A grid of two settings that would need more curves is drawn as a heat map.
const MOST_PLANE_CURVES: usize = 3;
/// The same where each curve is a dimension, since those read well as curves.
const MOST_DIMENSION_CURVES: usize = 8;

/// What to draw. Whatever is left out is chosen from the sweep.
#[derive(Debug, Clone, Default)]
pub struct SweepView {
    /// A setting, `step` for recorded paths, or a formula in those, such as `step/ln(d)`.
    pub x: Option<String>,
    /// A result or `success`, or a formula in one and the settings; a second setting, for a heat map; or a network's `cosines_sq`, `M`, `Q` or `readouts`.
    pub y: Option<String>,
    /// Settings that get a curve for each value, besides those that must.
    pub group: Vec<String>,
    /// A result and a level, as in `overlap_sq=0.25`: plots the x that reaches it against ln d.
    pub threshold: Option<String>,
    /// The program's own links, so that theory can be laid over their curves too.
    pub registry: Registry,
    /// Whether to lay the path at d = ∞ over recorded paths. By default it is where trials start from a given overlap.
    pub mean_field: Option<bool>,
    /// A folder in which those paths are kept, so that each is computed once.
    pub limit_store: Option<PathBuf>,
    /// A setting, or `label`, that gets a panel for each value.
    pub panels: Option<String>,
    /// `power` or `log`: the law to fit to each curve.
    pub fit: Option<String>,
    /// What bars and bands show: `se`, which is the default, `interval`, `quartiles` or `none`.
    pub bars: Option<String>,
    /// Its title, size, limits and scales.
    pub appearance: Appearance,
}

/// A result, by its key, and the level that it should reach.
struct Threshold {
    key: String,
    level: f64,
}

impl SweepView {
    /// Draws the finished trials of a sweep, or the thresholds that its searches have found.
    pub fn draw(&self, results: &Results) -> Result<Picture, FigureError> {
        let picture = match self.searches_to_show(results) {
            Some(searches) => self.draw_panels(&searches, Self::draw_searches)?,
            None => self.draw_panels(results, Self::draw_panel)?,
        };
        Ok(picture.styled(&self.appearance)?)
    }

    fn draw_panels(
        &self,
        results: &Results,
        draw: fn(&Self, &Results) -> Result<Picture, FigureError>,
    ) -> Result<Picture, FigureError> {
        let Some(key) = self.panels.as_deref().map(tidy) else {
            return draw(self, results);
        };
        self.check_panels(&key, results)?;
        panels::draw(results, &key, |part| draw(self, part))
    }

    /// A cell for each search, unless the request is for their trials, or they have no axis to be drawn against.
    fn searches_to_show(&self, results: &Results) -> Option<Results> {
        let is_searched = |name: &String| results.thresholds.iter().any(|search| search.key == tidy(name));
        let asks_for_trials =
            self.threshold.is_some() || self.x.iter().any(is_searched) || !self.y.iter().all(is_searched);
        if results.thresholds.is_empty() || asks_for_trials {
            return None;
        }
        let searches = found::as_cells(results);
        let has_axis = varying_keys(&searches).iter().any(|key| is_numeric(&searches, key));
        (has_axis || self.x.is_some() || self.y.is_some()).then_some(searches)
    }

    fn draw_searches(&self, searches: &Results) -> Result<Picture, FigureError> {
        let varying = varying_keys(searches);
        let grouped = self.grouped_keys(&varying)?;
        let layout = self.layout(searches, &Keys::new(searches, varying, grouped, ""))?;

        if !matches!(layout.x, Horizontal::Setting(_)) {
            let problem = "thresholds are drawn against a numeric setting; give one, or give a result as y";
            return Err(FigureError::refusal("x", problem));
        }
        self.refuse_bars()?;
        if self.mean_field == Some(true) {
            return Err(FigureError::refusal(
                "mean_field",
                "a threshold has no path; leave this out",
            ));
        }
        found::draw(&layout, self.fit.as_deref().map(str::parse).transpose()?)
    }

    fn refuse_bars(&self) -> Result<(), FigureError> {
        let problem =
            "only curves of a result have a choice of bars, and thresholds have 95% intervals; leave this out";
        self.bars
            .as_ref()
            .map_or(Ok(()), |_| Err(FigureError::refusal("bars", problem)))
    }

    fn check_panels(&self, key: &str, results: &Results) -> Result<(), FigureError> {
        if key != "label" && !is_setting(key) {
            return Err(FigureError::refusal(
                "panels",
                format!("`{key}` is not a setting, or `label`"),
            ));
        }
        let is_on_an_axis =
            self.x.iter().chain(&self.y).any(|name| tidy(name) == key) && Measure::from_key(key, results).is_none();
        if is_on_an_axis || (self.threshold.is_some() && key == "d") {
            return Err(FigureError::refusal(
                "panels",
                "a setting that runs along an axis cannot also tell panels apart",
            ));
        }
        Ok(())
    }

    fn draw_panel(&self, results: &Results) -> Result<Picture, FigureError> {
        if trials(results).next().is_none() {
            let problem = "the sweep has no finished trial yet; run it first";
            return Err(FigureError::refusal("plot", problem));
        }

        if let Some(quantity) = self.network_quantity()? {
            self.refuse_bars()?;
            return neurons::draw(results, quantity, self.overlay());
        }

        let varying = varying_keys(results);
        let grouped = self.grouped_keys(&varying)?;
        let threshold = self.threshold.as_deref().map(Threshold::parse).transpose()?;
        let law: Option<Law> = self.fit.as_deref().map(str::parse).transpose()?;
        let y_formula = self.y_formula(results)?;
        let y_key = match (&threshold, &y_formula, &self.y) {
            (Some(threshold), ..) => threshold.key.clone(),
            (None, Some(formula), _) => formula.subject().into(),
            (None, None, Some(y)) => tidy(y),
            (None, None, None) if !results.thresholds.is_empty() => Measure::Success.key().into(),
            (None, None, None) => default_measure(results).key().into(),
        };

        let keys = Keys::new(results, varying, grouped, &y_key);
        let layout = Layout {
            y_formula,
            ..self.layout(results, &keys)?
        };
        self.check_all_is_used(&layout, &keys, &y_key)?;

        match (Measure::from_key(&y_key, results), threshold) {
            (Some(measure), Some(threshold)) => {
                thresholds::draw(layout, measure, threshold.level, law.unwrap_or_default())
            }
            (Some(measure), None) => match self.automatic_rows(&layout, &keys) {
                Some(row_key) => heat_map::draw(&layout, row_key, measure),
                None => curves::draw(&layout, measure, self.overlay(), law),
            },
            (None, None) if is_setting(&y_key) => heat_map::draw(&layout, &y_key, default_measure(results)),
            (None, threshold) => {
                let measures = Measure::listed(results);
                if threshold.is_some() {
                    return Err(FigureError::refusal(
                        "threshold",
                        format!("`{y_key}` is not one of {measures}"),
                    ));
                }
                let problem = format!("`{y_key}` is not one of {measures}, or a setting");
                Err(FigureError::refusal("y", problem))
            }
        }
    }

    fn overlay(&self) -> Overlay<'_> {
        Overlay {
            is_wanted: self.mean_field,
            registry: &self.registry,
            store: self.limit_store.as_deref(),
        }
    }

    /// The formula that y is, if it is one. Its subject is the one result that it names.
    fn y_formula(&self, results: &Results) -> Result<Option<AxisFormula>, FigureError> {
        let Some(formula) = AxisFormula::parse("y", self.y.as_deref().unwrap_or_default())? else {
            return Ok(None);
        };
        let mut named = formula.keys();
        named.retain(|key| Measure::from_key(key, results).is_some());

        let [result] = &distinct(named)[..] else {
            let measures = Measure::listed(results);
            return Err(FigureError::refusal(
                "y",
                format!("a formula must name exactly one of the results {measures}"),
            ));
        };
        formula.of_subject("y", result, &results.cells).map(Some)
    }

    fn network_quantity(&self) -> Result<Option<NetworkQuantity>, FigureError> {
        let y = self.y.as_deref().map(tidy).unwrap_or_default();
        let Some((_, quantity)) = NetworkQuantity::NAMED.into_iter().find(|(name, _)| *name == y) else {
            return Ok(None);
        };

        let is_against_steps = self.x.as_deref().is_none_or(|x| tidy(x) == "step");
        if !is_against_steps || !self.group.is_empty() || self.threshold.is_some() || self.fit.is_some() {
            let problem =
                "this is drawn against steps for one cell; leave out x, group, threshold and fit, or plot overlap_sq";
            return Err(FigureError::refusal("y", problem));
        }
        Ok(Some(quantity))
    }

    /// Refuses a part of the request that the picture would not show.
    fn check_all_is_used(&self, layout: &Layout, keys: &Keys, y_key: &str) -> Result<(), FigureError> {
        let x_key = layout.x.key();
        let is_grouped = |key: &str| keys.grouped.iter().any(|grouped| grouped == key);
        let has_threshold = self.threshold.is_some();
        let is_heat_map = !has_threshold && Measure::from_key(y_key, layout.results).is_none() && is_setting(y_key);

        if has_threshold || is_heat_map || layout.x == Horizontal::Trial {
            self.refuse_bars()?;
        }
        if has_threshold && self.y.as_deref().is_some_and(|y| tidy(y) != y_key) {
            return Err(FigureError::refusal(
                "y",
                "the threshold names the result; leave this out",
            ));
        }
        if self.mean_field == Some(true) && layout.x != Horizontal::Step {
            let problem = "the limit is a path; give `step` as x, or leave this out";
            return Err(FigureError::refusal("mean_field", problem));
        }
        if is_grouped(x_key) || (has_threshold && is_grouped("d")) {
            let problem = "a setting that runs along an axis cannot also tell curves apart; leave it out here";
            return Err(FigureError::refusal("group", problem));
        }
        if self.fit.is_some() && (is_heat_map || !matches!(layout.x, Horizontal::Setting(_))) {
            let problem =
                "a law is fitted to a result against a setting, whose points are independent; give those as y and x";
            return Err(FigureError::refusal("fit", problem));
        }
        if is_heat_map && layout.x_formula.is_some() {
            return Err(FigureError::refusal(
                "x",
                "a heat map takes a setting, and no formula; or give a result as y",
            ));
        }
        if is_heat_map && !keys.grouped.is_empty() {
            let problem = "a heat map has no curves; leave this out, or give a result as y";
            return Err(FigureError::refusal("group", problem));
        }
        if is_heat_map && (x_key == y_key || !matches!(layout.x, Horizontal::Setting(_))) {
            let problem = format!("a heat map needs a numeric setting other than {y_key} as x");
            return Err(FigureError::refusal("x", problem));
        }
        Ok(())
    }

    fn grouped_keys(&self, varying: &[String]) -> Result<Vec<String>, FigureError> {
        let mut keys: Vec<String> = self.group.iter().map(|name| tidy(name)).collect();
        // Series are always told apart.
        keys.retain(|key| key != "label");

        if let Some(key) = keys.iter().find(|key| !is_setting(key)) {
            let problem = format!("`{key}` is not a setting; this sweep varies {}", varying.join(", "));
            return Err(FigureError::refusal("group", problem));
        }
        Ok(keys)
    }

    fn layout<'a>(&'a self, results: &'a Results, keys: &Keys) -> Result<Layout<'a>, FigureError> {
        let (x, x_formula) = match (AxisFormula::parse("x", self.x.as_deref().unwrap_or_default())?, &self.x) {
            (Some(formula), _) => {
                let (x, subject) = horizontal_of(&formula, results, keys);
                (x, Some(formula.of_subject("x", &subject, &results.cells)?))
            }
            (None, Some(name)) => (named_horizontal(name, results, keys)?, None),
            (None, None) => (automatic_horizontal(results, keys), None),
        };

        let mut curve_keys = distinct(keys.grouped.iter().chain(&keys.varying).cloned());
        curve_keys.retain(|key| key != x.key());
        Ok(Layout {
            results,
            x,
            x_formula,
            y_formula: None,
            curve_keys,
            bars: self.bars.as_deref().map_or(Ok(Bars::default()), str::parse)?,
            registry: &self.registry,
        })
    }

    /// The setting along the rows of a heat map, if the sweep is a grid of two settings that is too fine for curves
    /// and the request leaves the choice open.
    fn automatic_rows<'a>(&self, layout: &Layout, keys: &'a Keys) -> Option<&'a str> {
        let [_, row_key] = &keys.free[..] else {
            return None;
        };
        let labels = distinct(layout.results.cells.iter().map(|cell| &cell.label));
        let is_plane = keys.varying.len() == 2 && labels.len() == 1;
        let asks_for_curves = self.x.is_some() || self.fit.is_some() || self.bars.is_some();
        if asks_for_curves || !layout.results.thresholds.is_empty() || layout.y_formula.is_some() || !is_plane {
            return None;
        }

        let most_curves = match row_key.as_str() {
            "d" => MOST_DIMENSION_CURVES,
            _ => MOST_PLANE_CURVES,
        };
        (layout.groups().len() > most_curves).then_some(row_key)
    }
}

impl Threshold {
    fn parse(text: &str) -> Result<Self, FigureError> {
        let refusal = || FigureError::refusal("threshold", "write it as a result and a level, as in overlap_sq=0.25");
        let (name, level) = text.split_once('=').ok_or_else(refusal)?;
        match level.trim().parse::<f64>() {
            Ok(level) if level.is_finite() => Ok(Self { key: tidy(name), level }),
            _ => Err(refusal()),
        }
    }
}

/// The overlap², or the loss where θ* is unknown.
fn default_measure(results: &Results) -> Measure<'static> {
    if trials(results).any(|trial| trial.overlap_sq.is_some()) {
        return Measure::OverlapSq;
    }
    Measure::Loss
}
