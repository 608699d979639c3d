//! A value over a grid of two settings.

use kuva::backend::svg::SvgBackend;
use kuva::plot::Heatmap;
use kuva::render::layout::Layout;
use kuva::render::plots::Plot as Layer;
use kuva::render::render::render_multiple;

use crate::error::ReportError;
use crate::export::Format;
use crate::text::{literal, titled};

/// Coloured cells, each named by its column and row.
#[derive(Debug, Clone)]
pub struct HeatMap {
    title: String,
    columns: Categories,
    rows: Categories,
    /// Row by row.
    values: Vec<Vec<f64>>,
}

/// An axis of names.
#[derive(Debug, Clone)]
struct Categories {
    label: String,
    names: Vec<String>,
}

impl Categories {
    fn new((label, names): (String, Vec<String>)) -> Self {
        Self { label, names }
    }

    fn literal_names(&self) -> Vec<String> {
        self.names.iter().map(|name| literal(name)).collect()
    }
}

impl HeatMap {
    /// `columns` and `rows` are each an axis label and the names along it. `value(column, row)` is NaN for no value.
    pub fn new(
        title: impl Into<String>,
        columns: (String, Vec<String>),
        rows: (String, Vec<String>),
        value: impl Fn(usize, usize) -> f64,
    ) -> Self {
        let columns = Categories::new(columns);
        let rows = Categories::new(rows);
        let row_values = |row| (0..columns.names.len()).map(|column| value(column, row)).collect();
        let values = (0..rows.names.len()).map(row_values).collect();
        Self {
            title: title.into(),
            columns,
            rows,
            values,
        }
    }

    /// The bytes of the picture.
    pub fn render(&self, format: Format) -> Result<Vec<u8>, ReportError> {
        // Without a value there is no colour scale, so only the axes are drawn.
        let mut layers = Vec::new();
        let mut layout = Layout::new((0.0, 1.0), (0.0, 1.0));
        if self.values.iter().flatten().any(|value| value.is_finite()) {
            layers.push(Layer::Heatmap(Heatmap::new().with_data(self.values.clone())));
            layout = Layout::auto_from_plots(&layers);
        }

        let layout = titled(layout, &self.title, &self.columns.label, &self.rows.label)
            .with_x_categories(self.columns.literal_names())
            .with_y_categories(self.rows.literal_names())
            .with_show_grid(false);
        format.convert(SvgBackend::new().render_scene(&render_multiple(layers, layout)))
    }
}
