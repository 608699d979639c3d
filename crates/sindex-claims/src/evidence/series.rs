//! Measurements against one variable, for a claim about a rate.

/// What was measured as a variable grows. A value of the variable may occur several times.
pub(crate) struct Series<T> {
    /// Its symbol, such as `δ`.
    pub(super) variable: &'static str,
    pub(super) points: Vec<Point<T>>,
}

pub(super) struct Point<T> {
    /// The value of the variable.
    pub(super) at: f64,
    pub(super) value: T,
}

impl<T> Series<T> {
    pub(crate) fn against(variable: &'static str) -> Self {
        let points = Vec::new();
        Self { variable, points }
    }

    pub(crate) fn push(&mut self, at: f64, value: T) {
        self.points.push(Point { at, value });
    }

    pub(crate) fn values(&self) -> impl ExactSizeIterator<Item = &T> {
        self.points.iter().map(|point| &point.value)
    }

    /// One number from each measurement.
    pub(crate) fn map(&self, number: impl Fn(&T) -> f64) -> Series<f64> {
        let mut series = Series::against(self.variable);
        for point in &self.points {
            series.push(point.at, number(&point.value));
        }
        series
    }
}
