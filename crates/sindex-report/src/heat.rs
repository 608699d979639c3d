//! A value over a grid of two settings.

use kuva::backend::svg::SvgBackend;
use kuva::plot::Heatmap;
use kuva::render::layout::Layout;
use kuva::render::plots::Plot as Layer;
use kuva::render::render::render_multiple;

use crate::draw::{literal, styled};
use crate::{Format, ReportError};

/// Coloured cells, each named by its column and row.
#[derive(Debug, Clone)]
pub struct HeatMap {
    title: String,
    columns: (String, Vec<String>),
    rows: (String, Vec<String>),
    values: Vec<Vec<f64>>,
}

impl HeatMap {
    /// `columns` and `rows` are each an axis label and the names along it. `value(column, row)` is NaN for no value.
    pub fn new(
        title: impl Into<String>,
        columns: (String, Vec<String>),
        rows: (String, Vec<String>),
        value: impl Fn(usize, usize) -> f64,
    ) -> Self {
        let values = (0..rows.1.len())
            .map(|row| (0..columns.1.len()).map(|column| value(column, row)).collect())
            .collect();
        Self {
            title: title.into(),
            columns,
            rows,
            values,
        }
    }

    /// The bytes of the picture.
    pub fn render(&self, format: Format) -> Result<Vec<u8>, ReportError> {
        let names = |names: &[String]| names.iter().map(|name| literal(name)).collect::<Vec<_>>();
        let has_values = self.values.iter().flatten().any(|value| value.is_finite());
        let layers = Vec::from_iter(has_values.then(|| Layer::Heatmap(Heatmap::new().with_data(self.values.clone()))));
        let layout = if has_values {
            Layout::auto_from_plots(&layers)
        } else {
            Layout::new((0.0, 1.0), (0.0, 1.0))
        };
        let layout = styled(layout, &self.title, &self.columns.0, &self.rows.0)
            .with_x_categories(names(&self.columns.1))
            .with_y_categories(names(&self.rows.1));
        format.convert(SvgBackend::new().render_scene(&render_multiple(layers, layout.with_show_grid(false))))
    }
}
