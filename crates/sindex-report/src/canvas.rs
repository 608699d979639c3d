//! Shapes and words, drawn through kuva's scene. Places are from the top left corner.

use kuva::backend::svg::SvgBackend;
use kuva::render::render::{PathData, Primitive, Scene, TextAnchor, build_path};

use crate::sheet::POINTS_PER_INCH;
use crate::text::{FONT_FAMILY, TEXT_SIZE, literal};

pub(crate) const BLACK: &str = "#111111";
pub(crate) const WHITE: &str = "#ffffff";
/// The length of a tick, and the usual gap between two things.
pub(crate) const TICK: f64 = 3.5;
/// The width of a colour bar, and of the gap before it.
pub(crate) const BAR_WIDTH: f64 = 10.0;
const BAR_SLICES: usize = 64;
/// Text is centred on a height if its baseline lies this share of its size lower.
const BASELINE_DROP: f64 = 0.35;

pub(crate) type Point = (f64, f64);

/// A rectangle.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Frame {
    pub(crate) left: f64,
    pub(crate) top: f64,
    pub(crate) width: f64,
    pub(crate) height: f64,
}

impl Frame {
    pub(crate) fn between((left, top): Point, (right, bottom): Point) -> Self {
        Self {
            left,
            top,
            width: right - left,
            height: bottom - top,
        }
    }

    /// The place at this share of the width.
    pub(crate) fn x(self, share: f64) -> f64 {
        self.left + share * self.width
    }

    /// The same for the height, from the bottom.
    pub(crate) fn y(self, share: f64) -> f64 {
        self.top + (1.0 - share) * self.height
    }

    pub(crate) fn right(self) -> f64 {
        self.left + self.width
    }

    pub(crate) fn bottom(self) -> f64 {
        self.top + self.height
    }

    pub(crate) fn grown(self, margin: f64) -> Self {
        Self::between(
            (self.left - margin, self.top - margin),
            (self.right() + margin, self.bottom() + margin),
        )
    }

    pub(crate) fn contains(self, (x, y): Point) -> bool {
        (self.left..=self.right()).contains(&x) && (self.top..=self.bottom()).contains(&y)
    }

    pub(crate) fn corners(self) -> [Point; 4] {
        [
            (self.left, self.top),
            (self.right(), self.top),
            (self.right(), self.bottom()),
            (self.left, self.bottom()),
        ]
    }
}

/// How a line is drawn.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pen<'a> {
    pub(crate) color: &'a str,
    pub(crate) width: f64,
    pub(crate) dashes: Option<&'static str>,
}

impl<'a> Pen<'a> {
    /// That of axes and ticks.
    pub(crate) const AXIS: Self = Self::solid(BLACK, 0.7);

    pub(crate) const fn solid(color: &'a str, width: f64) -> Self {
        Self {
            color,
            width,
            dashes: None,
        }
    }
}

pub(crate) struct Words<'a> {
    pub(crate) text: &'a str,
    pub(crate) size: u32,
    pub(crate) anchor: TextAnchor,
    pub(crate) is_upright: bool,
    pub(crate) color: &'a str,
}

impl<'a> Words<'a> {
    pub(crate) fn new(text: &'a str, anchor: TextAnchor) -> Self {
        Self {
            text,
            size: TEXT_SIZE,
            anchor,
            is_upright: false,
            color: BLACK,
        }
    }

    pub(crate) fn sized(self, size: u32) -> Self {
        Self { size, ..self }
    }

    /// Turned to read from the bottom up.
    pub(crate) fn upright(self) -> Self {
        Self {
            is_upright: true,
            ..self
        }
    }
}

pub(crate) struct Canvas {
    scene: Scene,
}

impl Canvas {
    pub(crate) fn new(width: f64, height: f64) -> Self {
        let mut scene = Scene::new(width, height);
        scene.font_family = Some(FONT_FAMILY.into());
        Self { scene }
    }

    /// The SVG states its size in inches, so that every program prints it alike.
    pub(crate) fn into_svg(self, points_per_unit: f64) -> String {
        let Scene { width, height, .. } = self.scene;
        let [across, down] = [width, height].map(|units| units * points_per_unit / POINTS_PER_INCH);
        let size = format!(r#" width="{across:.4}in" height="{down:.4}in" viewBox="0 0 {width:.3} {height:.3}""#);

        let mut svg = SvgBackend::new().render_scene(&self.scene);
        if let (Some(start), Some(end)) = (svg.find(" width="), svg.find(" font-family=")) {
            svg.replace_range(start..end, &size);
        }
        svg
    }

    /// Whatever `draw` draws is cut off at `frame`.
    pub(crate) fn within(&mut self, frame: Frame, draw: impl FnOnce(&mut Self)) {
        let id = format!("frame{}", self.scene.defs.len());
        let Frame {
            left: x,
            top: y,
            width,
            height,
        } = frame;
        let rectangle = format!(r#"<rect x="{x:.2}" y="{y:.2}" width="{width:.2}" height="{height:.2}"/>"#);
        self.scene
            .defs
            .push(format!(r#"<clipPath id="{id}">{rectangle}</clipPath>"#));

        self.scene.add(Primitive::ClipStart {
            x,
            y,
            width,
            height,
            id,
        });
        draw(self);
        self.scene.add(Primitive::ClipEnd);
    }

    pub(crate) fn line(&mut self, points: &[Point], pen: Pen) {
        self.scene.add(Primitive::PolyLine {
            points: points.to_vec(),
            stroke: pen.color.into(),
            stroke_width: pen.width,
            stroke_dasharray: pen.dashes.map(String::from),
        });
    }

    /// A closed shape. It has an outline if `pen` is given.
    pub(crate) fn shape(&mut self, corners: &[Point], fill: Option<(&str, f64)>, pen: Option<Pen>) {
        self.scene.add(Primitive::Path(Box::new(PathData {
            d: build_path(corners) + "Z",
            fill: fill.map(|(color, _)| color.into()),
            opacity: fill.map(|(_, opacity)| opacity).filter(|&opacity| opacity < 1.0),
            stroke: pen.map_or("none", |pen| pen.color).into(),
            stroke_width: pen.map_or(0.0, |pen| pen.width),
            stroke_dasharray: None,
        })));
    }

    /// A disc, or with a pen a ring.
    pub(crate) fn circle(&mut self, (cx, cy): Point, radius: f64, fill: &str, pen: Option<Pen>) {
        self.scene.add(Primitive::Circle {
            cx,
            cy,
            r: radius,
            fill: fill.into(),
            fill_opacity: None,
            stroke: pen.map(|pen| pen.color.into()),
            stroke_width: pen.map(|pen| pen.width),
        });
    }

    /// The point is at the middle of the text's height.
    pub(crate) fn write(&mut self, words: Words, (x, y): Point) {
        let drop = BASELINE_DROP * f64::from(words.size);
        let (x, y) = if words.is_upright { (x + drop, y) } else { (x, y + drop) };
        self.scene.add(Primitive::Text {
            x,
            y,
            content: literal(words.text),
            size: words.size,
            anchor: words.anchor,
            rotate: words.is_upright.then_some(-90.0),
            bold: false,
            color: Some(words.color.into()),
        });
    }

    /// A bar to the right of `frame`. `color` gives the colour at a share of its height, and each tick is such a share
    /// with its label.
    pub(crate) fn color_bar(&mut self, frame: Frame, color: impl Fn(f64) -> String, ticks: &[(f64, String)]) {
        let (left, right) = (frame.right() + BAR_WIDTH, frame.right() + 2.0 * BAR_WIDTH);
        for slice in 0..BAR_SLICES {
            let [start, middle, end] = [0.0, 0.5, 1.0].map(|part| (slice as f64 + part) / BAR_SLICES as f64);
            let color = color(middle);
            let corners = Frame::between((left, frame.y(end)), (right, frame.y(start))).corners();
            self.shape(&corners, Some((&color, 1.0)), Some(Pen::solid(&color, 0.5)));
        }
        self.shape(
            &Frame::between((left, frame.top), (right, frame.bottom())).corners(),
            None,
            Some(Pen::AXIS),
        );

        for (share, label) in ticks {
            let y = frame.y(*share);
            self.line(&[(right, y), (right + TICK, y)], Pen::AXIS);
            self.write(Words::new(label, TextAnchor::Start), (right + 2.0 * TICK, y));
        }
    }
}
