//! Shapes and words around a rectangular frame, for the pictures that kuva's own plots cannot make.
//! Sizes are in points, from the top left corner.

use kuva::backend::svg::SvgBackend;
use kuva::render::render::{Primitive, Scene, TextAnchor};

use crate::text::{FONT_FAMILY, TEXT_SIZE, literal};

/// The room above the frame, for the title.
pub(crate) const TOP: f64 = 44.0;
/// The room to its right, for a colour bar and its numbers.
const RIGHT: f64 = 110.0;
/// The height of a line of text with its spacing.
pub(crate) const LINE: f64 = 22.0;
pub(crate) const TICK: f64 = 5.0;
const BAR_WIDTH: f64 = 16.0;
const BAR_SLICES: usize = 64;
/// A generous mean width of a character, as a share of the font's size.
const CHARACTER_WIDTH: f64 = 0.64;
/// Text is centred on a height if its baseline lies this share of its size lower.
const BASELINE_DROP: f64 = 0.35;
pub(crate) const BLACK: &str = "#111111";

pub(crate) fn width_of(text: &str) -> f64 {
    text.chars().count() as f64 * CHARACTER_WIDTH * f64::from(TEXT_SIZE)
}

/// Where the data are drawn. Its top is at [`TOP`].
#[derive(Debug, Clone, Copy)]
pub(crate) struct Frame {
    pub(crate) left: f64,
    pub(crate) width: f64,
    pub(crate) height: f64,
}

pub(crate) struct Canvas {
    scene: Scene,
    pub(crate) frame: Frame,
}

impl Canvas {
    /// With room for so many lines of text under the frame.
    pub(crate) fn new(frame: Frame, lines_below: usize) -> Self {
        let mut scene = Scene::new(
            frame.left + frame.width + RIGHT,
            TOP + frame.height + LINE * lines_below as f64,
        );
        scene.font_family = Some(FONT_FAMILY.into());
        Self { scene, frame }
    }

    pub(crate) fn into_svg(self) -> String {
        SvgBackend::new().render_scene(&self.scene)
    }

    /// The place at this share of the frame's width.
    pub(crate) fn x(&self, share: f64) -> f64 {
        self.frame.left + share * self.frame.width
    }

    /// The same for its height, from the bottom.
    pub(crate) fn y(&self, share: f64) -> f64 {
        TOP + (1.0 - share) * self.frame.height
    }

    /// `color` gives the colour at a share of the bar's height, and each tick is such a share with its label.
    pub(crate) fn color_bar(&mut self, color: impl Fn(f64) -> String, ticks: impl Iterator<Item = (f64, String)>) {
        let left = self.x(1.0) + BAR_WIDTH;
        let right = left + BAR_WIDTH;
        for slice in 0..BAR_SLICES {
            let [start, middle, end] = [0.0, 0.5, 1.0].map(|part| (slice as f64 + part) / BAR_SLICES as f64);
            let color = color(middle);
            self.rectangle((left, right), (self.y(end), self.y(start)), &color, &color);
        }

        for (share, label) in ticks {
            let y = self.y(share);
            self.line((right, y), (right + TICK, y));
            self.write(Words::new(&label, TextAnchor::Start), right + 2.0 * TICK, y);
        }
    }

    pub(crate) fn rectangle(
        &mut self,
        (left, right): (f64, f64),
        (top, bottom): (f64, f64),
        fill: &str,
        outline: &str,
    ) {
        self.scene.add(Primitive::Rect {
            x: left,
            y: top,
            width: right - left,
            height: bottom - top,
            fill: fill.into(),
            stroke: Some(outline.into()),
            stroke_width: Some(0.5),
            opacity: None,
        });
    }

    pub(crate) fn line(&mut self, (x1, y1): (f64, f64), (x2, y2): (f64, f64)) {
        self.scene.add(Primitive::Line {
            x1,
            y1,
            x2,
            y2,
            stroke: BLACK.into(),
            stroke_width: 1.0,
            stroke_dasharray: None,
        });
    }

    /// `y` is the middle of the text's height.
    pub(crate) fn write(&mut self, words: Words, x: f64, y: f64) {
        self.scene.add(Primitive::Text {
            x,
            y: y + BASELINE_DROP * f64::from(words.size),
            content: words.text,
            size: words.size,
            anchor: words.anchor,
            rotate: words.rotate,
            bold: false,
            color: Some(words.color.into()),
        });
    }
}

pub(crate) struct Words {
    pub(crate) text: String,
    pub(crate) size: u32,
    pub(crate) anchor: TextAnchor,
    pub(crate) rotate: Option<f64>,
    pub(crate) color: &'static str,
}

impl Words {
    pub(crate) fn new(text: &str, anchor: TextAnchor) -> Self {
        Self {
            text: literal(text),
            size: TEXT_SIZE,
            anchor,
            rotate: None,
            color: BLACK,
        }
    }
}
