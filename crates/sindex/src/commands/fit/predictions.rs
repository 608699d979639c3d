//! What a real fit predicts for new rows, as a table and as JSON.

use std::iter::once;

use serde_json::{Map, Value, json};
use sindex_data::{IdColumn, NewRows};
use sindex_fit::{Band, FitError, Limits, Predictor};
use sindex_io::{IoError, Outputs, write_csv};
use sindex_lab::csv_number;
use sindex_report::{Table, significant};

use super::files::PREDICTION_TABLE;
use super::text::{ENTRY_DIGITS, LISTED_ROWS, first_few, listing};

const COLUMNS: [&str; 7] = ["z", "y", "low", "high", "mean_low", "mean_high", "outside"];
/// Significant digits of a limit in a summary.
const LIMIT_DIGITS: usize = 4;

/// One entry for each new row. Those of a row with a missing value are NaN.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Predictions {
    /// ⟨x, θ⟩.
    pub z: Vec<f64>,
    /// The mean label; for a count, at the row's exposure.
    pub y: Vec<f64>,
    /// Its 95% limits.
    pub bands: Vec<Band>,
    /// The columns that identify the rows.
    pub ids: Vec<IdColumn>,
}

impl Predictions {
    pub(in crate::commands) fn new(
        predictor: &Predictor,
        limits: Option<&Limits>,
        rows: &NewRows,
    ) -> Result<Self, FitError> {
        let mut predicted = predictor.predict(rows.x())?;
        let bands = limits
            .map(|limits| limits.at(predictor, rows.x(), rows.exposure()))
            .transpose()?;
        let exposed = predicted.y.iter_mut().zip(rows.exposure().unwrap_or_default());
        exposed.for_each(|(rate, exposure)| *rate *= exposure);
        Ok(Self {
            z: rows.with_gaps(&predicted.z, f64::NAN),
            y: rows.with_gaps(&predicted.y, f64::NAN),
            bands: rows.with_gaps(&bands.unwrap_or_default(), Band::UNKNOWN),
            ids: rows.ids().to_vec(),
        })
    }

    /// Says which rows lie outside the fitted range, if any do.
    pub(in crate::commands) fn note(&self) -> Option<String> {
        let outside: Vec<usize> = (1..=self.y.len())
            .filter(|number| self.bands[number - 1].is_outside)
            .collect();
        let (count, rows) = (outside.len(), first_few(outside.iter().map(usize::to_string)));
        (count > 0).then(|| format!("new rows whose z lies outside the range that was fitted, and are marked: {rows}"))
    }

    /// The keys of the JSON, which are null if there are no new rows.
    pub(in crate::commands) fn to_json(own: Option<&Self>) -> Map<String, Value> {
        let of_bands = |value: fn(&Band) -> Value| json!(own.map(|own| Vec::from_iter(own.bands.iter().map(value))));
        let named = |id: &IdColumn| (id.name.clone(), json!(id.cells));
        let keys = [
            ("predictions", json!(own.map(|own| &own.y))),
            ("low", of_bands(|band| json!(band.label.0))),
            ("high", of_bands(|band| json!(band.label.1))),
            ("mean_low", of_bands(|band| json!(band.mean.0))),
            ("mean_high", of_bands(|band| json!(band.mean.1))),
            ("outside", of_bands(|band| json!(band.is_outside))),
            ("z", json!(own.map(|own| &own.z))),
            ("ids", json!(own.map(|own| Map::from_iter(own.ids.iter().map(named))))),
        ];
        keys.into_iter().map(|(key, value)| (key.into(), value)).collect()
    }

    pub(in crate::commands) fn draft(&self, outputs: &mut Outputs) -> Result<(), IoError> {
        let cells = |row: usize| {
            let Band {
                label,
                mean,
                is_outside,
                ..
            } = self.bands[row];
            let numbers = [self.z[row], self.y[row], label.0, label.1, mean.0, mean.1];
            let cells = numbers.into_iter().map(|number| csv_number(Some(number)));
            (row, cells.chain([u8::from(is_outside).to_string()]).collect())
        };
        outputs.draft(PREDICTION_TABLE, |path| {
            write_csv(path, with_ids(&self.ids, &COLUMNS, (0..self.y.len()).map(cells)))
        })
    }

    /// The first rows, for a summary.
    pub(in crate::commands) fn listing(&self) -> String {
        let id = self.ids.first();
        let mut table = Table::new([
            id.map_or("new row", |id| &id.name),
            "⟨x, θ⟩",
            "predicted y",
            "95% limits",
            "",
        ]);
        for (row, band) in self.bands.iter().enumerate().take(LISTED_ROWS) {
            let [low, high] = [band.label.0, band.label.1].map(|limit| significant(limit, LIMIT_DIGITS));
            table.push([
                id.map_or_else(|| (row + 1).to_string(), |id| id.cells[row].escape_debug().to_string()),
                significant(self.z[row], ENTRY_DIGITS),
                significant(self.y[row], ENTRY_DIGITS),
                if band.label.0.is_nan() {
                    String::new()
                } else {
                    format!("{low} to {high}")
                },
                if band.is_outside { "outside" } else { "" }.into(),
            ]);
        }
        listing(&table, self.y.len(), "predictions")
    }
}

/// The lines of a table with this `header`, with the `ids` in front. Each of the `rows` comes after its place among those.
pub(super) fn with_ids(
    ids: &[IdColumn],
    header: &[&str],
    rows: impl Iterator<Item = (usize, Vec<String>)>,
) -> impl Iterator<Item = Vec<String>> {
    let distinct = |id: &IdColumn| format!("{}{}", id.name, if header.contains(&&*id.name) { "_id" } else { "" });
    let names = ids.iter().map(distinct).chain(header.iter().map(|&name| name.into()));
    let line = |(row, cells): (usize, Vec<String>)| ids.iter().map(|id| id.cells[row].clone()).chain(cells).collect();
    once(names.collect()).chain(rows.map(line))
}
