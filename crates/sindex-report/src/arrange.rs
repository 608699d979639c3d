//! Laying a chart out on its sheet. A legend goes inside its frame if it covers nothing there, and otherwise under it.

use crate::appearance::refusal;
use crate::canvas::{Canvas, Frame, TICK, TextAnchor, Words};
use crate::chart::{Chart, Panel};
use crate::draw::legend::Legend;
use crate::draw::panel::PlotPanel;
use crate::error::ReportError;
use crate::export::Format;
use crate::heat::picture::HeatPanel;
use crate::off_scale;
use crate::plot::Plot;
use crate::text::{LINE, TITLE_SIZE, width_of, wrapped};

/// The width and height of a lone panel, and of one of several, where no size is given. At the width of a journal's
/// column, the text of a lone one has 8 points.
const LONE_PANEL: (f64, f64) = (340.0, 250.0);
const ONE_OF_SEVERAL: (f64, f64) = (250.0, 205.0);
/// A panel grows up to this width to hold a long label.
const WIDEST_PANEL: f64 = 900.0;
const MOST_COLUMNS: usize = 3;
const MARGIN: f64 = 3.0;
/// A smaller frame shows nothing.
const LEAST_FRAME: f64 = 25.0;

impl Plot {
    /// The bytes of the picture.
    pub fn render(&self, format: Format) -> Result<Vec<u8>, ReportError> {
        Chart::from(self.clone()).render(format)
    }
}

impl Chart {
    /// The bytes of the picture. It fails if the size leaves no room for the data.
    pub fn render(&self, format: Format) -> Result<Vec<u8>, ReportError> {
        let mut panels = self.panels_with_shared_ranges();
        off_scale::mark(&mut panels);
        let svg = Arrangement::new(self, &panels)
            .draw()?
            .into_svg(self.sheet.points_per_unit());
        format.convert(svg)
    }
}

/// The panels in a grid of equal cells.
struct Arrangement<'a> {
    panels: &'a [Panel],
    columns: usize,
    rows: usize,
    width: f64,
    /// `None` if the sheet may grow to keep the frames' size.
    fixed_height: Option<f64>,
    title: Vec<String>,
    /// One legend under all panels, if theirs are the same.
    shared_legend: Option<Legend<'a>>,
    /// What each cell keeps for its title, for the names of marks, and for a legend under the frame.
    title_height: f64,
    names_height: f64,
    legend_height: f64,
}

impl<'a> Arrangement<'a> {
    fn new(chart: &Chart, panels: &'a [Panel]) -> Self {
        let count = panels.len().max(1);
        let rows = count.div_ceil(MOST_COLUMNS);
        let columns = count.div_ceil(rows);
        let legends: Vec<Legend> = plots(panels).map(|(_, plot)| Legend::of(plot)).collect();

        let longest_label = legends.iter().map(Legend::width).fold(0.0, f64::max);
        let usual_width = columns as f64 * usual_size(panels).0.max(longest_label.min(WIDEST_PANEL) + 2.0 * MARGIN);
        let size = chart.sheet.units();
        let width = size.map_or(usual_width, |(width, _)| width);

        let is_shared = legends.len() > 1 && legends.iter().all(|legend| legend.says_the_same_as(&legends[0]));
        let mut arrangement = Self {
            panels,
            columns,
            rows,
            width,
            fixed_height: size.map(|(_, height)| height),
            title: wrapped(&chart.title, TITLE_SIZE, width),
            shared_legend: is_shared.then(|| legends[0].across(width - 2.0 * MARGIN)),
            title_height: 0.0,
            names_height: 0.0,
            legend_height: 0.0,
        };
        arrangement.make_room();
        arrangement
    }

    /// A legend that moves out shrinks the frames of a fixed sheet, which may push another out. So this repeats.
    fn make_room(&mut self) {
        let title_lines = self.panels.iter().map(|panel| self.title_lines(panel).len());
        self.title_height = LINE * title_lines.max().unwrap_or(0) as f64;
        self.names_height = self
            .plot_panels()
            .map(|(_, panel)| panel.names_height())
            .fold(0.0, f64::max);

        while self.shared_legend.is_none() {
            let outside = self
                .plot_panels()
                .filter(|(_, panel)| panel.room_for_legend().is_none());
            let needed = outside
                .map(|(plot, _)| self.legend_under(plot).height())
                .fold(0.0, f64::max);
            if needed <= self.legend_height {
                break;
            }
            self.legend_height = needed;
        }
    }

    fn cell_width(&self) -> f64 {
        (self.width - 2.0 * MARGIN) / self.columns as f64
    }

    fn title_lines(&self, panel: &Panel) -> Vec<String> {
        wrapped(panel.title(), TITLE_SIZE, self.cell_width())
    }

    fn legend_under(&self, plot: &'a Plot) -> Legend<'a> {
        Legend::of(plot).across(self.cell_width())
    }

    /// The room above the cells, and below them.
    fn margins(&self) -> (f64, f64) {
        let shared = self.shared_legend.as_ref().map_or(0.0, Legend::height);
        (MARGIN + (LINE + TICK) * self.title.len() as f64, MARGIN + shared)
    }

    fn height(&self) -> f64 {
        let (above, below) = self.margins();
        let cell =
            usual_size(self.panels).1 + self.names_height + self.legend_height + (self.title_height - LINE).max(0.0);
        self.fixed_height.unwrap_or(above + self.rows as f64 * cell + below)
    }

    fn cell(&self, index: usize) -> Frame {
        let (above, below) = self.margins();
        let height = (self.height() - above - below) / self.rows as f64;
        Frame {
            left: MARGIN + self.cell_width() * (index % self.columns) as f64,
            top: above + height * (index / self.columns) as f64,
            width: self.cell_width(),
            height,
        }
    }

    /// A cell without its title and legend.
    fn area(&self, index: usize) -> Frame {
        let cell = self.cell(index);
        Frame::between(
            (cell.left, cell.top + self.title_height + MARGIN),
            (cell.right(), cell.bottom() - self.legend_height),
        )
    }

    fn plot_panels(&self) -> impl Iterator<Item = (&'a Plot, PlotPanel<'a>)> {
        plots(self.panels).map(|(index, plot)| (plot, PlotPanel::new(plot, self.area(index), self.names_height)))
    }

    fn draw(&self) -> Result<Canvas, ReportError> {
        let mut canvas = Canvas::new(self.width, self.height());
        write_title(&mut canvas, &self.title, self.width / 2.0, MARGIN);

        for (index, panel) in self.panels.iter().enumerate() {
            let frame = match panel {
                Panel::Plot(plot) => self.draw_plot(&mut canvas, plot, self.area(index))?,
                Panel::HeatMap(map) => {
                    let panel = HeatPanel::new(map, self.area(index));
                    check_size(panel.frame)?;
                    panel.draw(&mut canvas);
                    panel.frame
                }
            };

            // A title is centred on the frame, as far as its cell allows.
            let (cell, lines) = (self.cell(index), self.title_lines(panel));
            let half_width = lines
                .iter()
                .map(|line| width_of(line, TITLE_SIZE) / 2.0)
                .fold(0.0, f64::max);
            write_title(
                &mut canvas,
                &lines,
                frame.x(0.5).min(cell.right() - half_width).max(cell.left + half_width),
                cell.top,
            );
        }

        if let Some(legend) = &self.shared_legend {
            legend.draw(
                &mut canvas,
                (
                    (self.width - legend.width()) / 2.0,
                    self.height() - MARGIN - legend.height(),
                ),
            );
        }
        Ok(canvas)
    }

    /// Returns its frame.
    fn draw_plot(&self, canvas: &mut Canvas, plot: &'a Plot, area: Frame) -> Result<Frame, ReportError> {
        let panel = PlotPanel::new(plot, area, self.names_height);
        check_size(panel.frame())?;
        panel.draw(canvas);

        if self.shared_legend.is_none() && !Legend::of(plot).is_empty() {
            let (legend, corner) = panel.room_for_legend().unwrap_or_else(|| {
                let legend = self.legend_under(plot);
                let left = (panel.frame().x(0.5) - legend.width() / 2.0).min(area.right() - legend.width());
                (legend, (left.max(area.left), area.bottom()))
            });
            legend.draw(canvas, corner);
        }
        Ok(panel.frame())
    }
}

fn plots(panels: &[Panel]) -> impl Iterator<Item = (usize, &Plot)> {
    panels.iter().enumerate().filter_map(|(index, panel)| match panel {
        Panel::Plot(plot) => Some((index, plot)),
        Panel::HeatMap(_) => None,
    })
}

fn usual_size(panels: &[Panel]) -> (f64, f64) {
    if panels.len() > 1 { ONE_OF_SEVERAL } else { LONE_PANEL }
}

fn check_size(frame: Frame) -> Result<(), ReportError> {
    if frame.width.min(frame.height) < LEAST_FRAME {
        return Err(refusal(
            "size",
            "the words leave no room for the data; give a larger size, a smaller font or shorter labels",
        ));
    }
    Ok(())
}

fn write_title(canvas: &mut Canvas, lines: &[String], centre: f64, top: f64) {
    for (index, line) in lines.iter().enumerate() {
        canvas.write(
            Words::new(line, TextAnchor::Middle).sized(TITLE_SIZE),
            (centre, top + LINE * (index as f64 + 0.5)),
        );
    }
}
