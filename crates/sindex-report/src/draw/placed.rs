//! A series where it falls on the canvas.

use crate::axis::Span;
use crate::canvas::{Canvas, Frame, Pen, Point};
use crate::plot::Plot;
use crate::series::{Datum, Series, Style};

const BAND_OPACITY: f64 = 0.16;
const BAR_OPACITY: f64 = 0.45;
const ERROR_BAR: f64 = 0.7;
/// Crosses stand this far above the bottom of the frame.
const CROSS_HEIGHT: f64 = 6.0;
/// A point is drawn no farther outside the frame than this many times its size, which viewers can still cut off.
const FARTHEST: f64 = 1000.0;

/// The map from a plot's values to its frame.
#[derive(Clone, Copy)]
pub(super) struct Scales<'a> {
    pub(super) plot: &'a Plot,
    pub(super) x: Span,
    pub(super) y: Span,
    pub(super) frame: Frame,
}

impl Scales<'_> {
    pub(super) fn across(self, value: f64) -> f64 {
        self.frame.x(self.x.share(self.plot.x.place(value)))
    }

    pub(super) fn down(self, value: f64) -> f64 {
        self.frame.y(self.y.share(self.plot.y.place(value)))
    }

    /// A point on the canvas, with its interval cut to the frame. `None` if it cannot be drawn.
    fn place(self, datum: &Datum, style: Style) -> Option<Datum> {
        let frame = self.frame;
        let (x, y) = (self.across(datum.x), self.down(datum.y));
        let (x, y) = match style {
            Style::Crosses => (x, frame.bottom() - CROSS_HEIGHT),
            Style::LeftOfScale => (frame.left, y.min(frame.bottom())),
            Style::BelowScale => (x, frame.bottom()),
            _ => (x, y),
        };
        if !(x + y).is_finite() {
            return None;
        }
        let reach = frame.grown(FARTHEST * frame.width.max(frame.height));
        let point = Datum::new(x.clamp(reach.left, reach.right()), y.clamp(reach.top, reach.bottom()));

        // The interval of a single block of trials is the whole line, and is not drawn.
        let is_whole_line = datum.high == f64::INFINITY && datum.low == f64::NEG_INFINITY;
        let end = |value: f64| match self.down(value) {
            place if is_whole_line || datum.low == datum.high || place.is_nan() => point.y,
            place => place.clamp(frame.top.min(point.y), frame.bottom().max(point.y)),
        };
        Some(point.within(end(datum.low), end(datum.high)))
    }
}

/// An unbroken stretch of a series. `low` and `high` are the places of its intervals' ends.
pub(super) struct Stretch<'a> {
    pub(super) series: &'a Series,
    pub(super) points: Vec<Datum>,
    pub(super) has_band: bool,
}

impl<'a> Stretch<'a> {
    /// A series is cut wherever a point cannot be drawn.
    pub(super) fn all(scales: Scales<'a>) -> Vec<Self> {
        let mut stretches = Vec::new();
        for series in &scales.plot.series {
            let has_band = has_band(series);
            let placed: Vec<Option<Datum>> = series
                .data
                .iter()
                .map(|datum| scales.place(datum, series.style))
                .collect();
            for stretch in placed.split(Option::is_none).filter(|stretch| !stretch.is_empty()) {
                let points: Vec<Datum> = stretch.iter().flatten().copied().collect();
                let points = if series.style == Style::Bars {
                    outline_of_bars(&points, scales.frame)
                } else {
                    points
                };
                stretches.push(Self {
                    series,
                    points,
                    has_band,
                });
            }
        }
        stretches
    }

    pub(super) fn draw_band(&self, canvas: &mut Canvas) {
        if self.has_band {
            let lows = self.points.iter().map(|point| (point.x, point.low));
            let highs = self.points.iter().rev().map(|point| (point.x, point.high));
            let opacity = if self.series.style == Style::Bars {
                BAR_OPACITY
            } else {
                BAND_OPACITY
            };
            canvas.shape(
                &lows.chain(highs).collect::<Vec<Point>>(),
                Some((&self.series.color, opacity)),
                None,
            );
        }
    }

    pub(super) fn draw_line(&self, canvas: &mut Canvas) {
        if self.series.has_markers() {
            for point in self.points.iter().filter(|point| point.low != point.high) {
                canvas.line(
                    &[(point.x, point.low), (point.x, point.high)],
                    Pen::solid(&self.series.color, ERROR_BAR),
                );
            }
        }
        let points: Vec<Point> = self.points.iter().map(|point| (point.x, point.y)).collect();
        self.series.draw_line(canvas, &points);
    }

    /// A marker on the edge of the frame is drawn whole. A lone point makes no line, so it has one too.
    pub(super) fn draw_markers(&self, canvas: &mut Canvas, frame: Frame) {
        let is_marked = self.series.has_markers() || (self.points.len() == 1 && self.series.style == Style::Curve);
        for point in self.points.iter().map(|point| (point.x, point.y)) {
            if is_marked && frame.grown(ERROR_BAR).contains(point) {
                self.series.draw_marker(canvas, point);
            }
        }
    }
}

/// The band of a fitted law would hide the points that it was fitted to, whose bars say the same.
fn has_band(series: &Series) -> bool {
    series.style == Style::Bars || (series.has_intervals() && !series.has_markers() && series.style != Style::Fitted)
}

/// Bars of equal width, as one band that steps between their tops.
fn outline_of_bars(tops: &[Datum], frame: Frame) -> Vec<Datum> {
    let half_width = match tops {
        [first, second, ..] => (second.x - first.x) / 2.0,
        _ => ERROR_BAR,
    };
    let sides = |top: &Datum| {
        [-half_width, half_width].map(|side| Datum::new(top.x + side, top.y).within(frame.bottom(), top.y))
    };
    tops.iter().flat_map(sides).collect()
}
