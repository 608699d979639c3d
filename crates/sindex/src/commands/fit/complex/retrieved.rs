//! The fits of complex measurements, and the files that hold them.

use serde_json::{Map, Value, json};
use sindex_data::{FreeMemory, Measurements};
use sindex_io::{Entries, Fault, Outputs, Tensor, write_npy_tensor};
use sindex_lab::{Control, FORMAT, write_json};
use sindex_phase::{Complex, ComplexFit, Dark, Retrieval, Rows, Sensing, Verdict, relative_error};

use super::recording::Recording;
use super::unknowable::{own_to_each_row, unknowable};
use crate::commands::error::CommandError;
use crate::commands::fit::files::{JSON, PREDICTION_ARRAY, THETA_ARRAY};
use crate::commands::fit::remarks::{Remarks, ceiling_advice};

/// So many rows of the first fit are kept, to be drawn.
const ROWS_KEPT: usize = 3000;

/// A fit for each list of labels.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Retrieved {
    /// One fit, or one for each column of a matrix of labels.
    pub fits: Vec<ComplexFit>,
    /// The shape of θ: d, or a picture's height and width, or for several fits a frame's shape and then d.
    pub shape: Vec<usize>,
    /// Whether X was masks, and how the labels were recorded.
    pub recording: Recording,
    /// For each fit ‖θ − θ*‖/‖θ*‖, up to what cannot be known, if the data holds θ*.
    pub relative_errors: Option<Vec<f64>>,
    /// |⟨x, θ⟩| and the label of evenly spaced rows of the [shown](Self::shown) fit, less their dark level and
    /// without outliers.
    pub rows: Vec<(f64, f64)>,
    /// The names of X's columns, if it had any.
    pub columns: Option<Vec<String>>,
    /// The name of the labels, the rows that were dropped, and the notes, which end in the advice.
    pub remarks: Remarks,
}

impl Retrieved {
    /// Estimates θ for each list of labels, on the threads of the current rayon pool.
    pub(super) fn of(
        x: &Sensing,
        data: &Measurements,
        recording: Recording,
        retrieval: &Retrieval,
        control: &Control,
    ) -> Result<Self, CommandError> {
        let needed = Retrieval::memory(x, data.labels.len());
        FreeMemory::for_dense_algebra().check(needed, || "use fewer rows, columns or threads".into())?;

        let labels: Vec<&[f64]> = data.labels.iter().map(Vec::as_slice).collect();
        // Under masks each row has its dark level, and otherwise each list does.
        let of_rows = data
            .dark
            .as_ref()
            .filter(|_| data.has_masks)
            .map(|frame| frame.repeat(data.n / frame.len()));
        let dark = of_rows
            .as_deref()
            .map(Dark::OfRows)
            .or(data.dark.as_deref().map(Dark::OfLists));
        let rows = dark.into_iter().fold(rows_of(data), Rows::with_dark);
        let mut fits = control.following(|observer| retrieval.with_observer(observer).fit_rows(x, &labels, rows))??;
        if !data.has_masks {
            data.bad_pixels
                .iter()
                .for_each(|&pixel| fits[pixel].fail_as_bad_pixel());
        }

        let errors = |teacher: &Vec<Complex>| {
            fits.iter()
                .zip(teacher.chunks(data.d))
                .map(|(fit, truth)| error_of(data, fit, truth))
                .collect()
        };
        let shown = shown_place(&fits);
        let may_be_clipped = fits[shown].link == "quadratic" && fits[shown].held_out_r_squared.is_some();
        let advice = Vec::from_iter(
            may_be_clipped
                .then(|| ceiling_advice(&used_labels(data, &fits)))
                .flatten(),
        );
        Ok(Self {
            shape: data.shape_of_all(),
            relative_errors: data.teacher.as_ref().map(errors),
            rows: some_rows(x, data, &recording, shown, &fits[shown])?,
            recording,
            columns: data.columns().map(<[String]>::to_vec),
            remarks: Remarks {
                target: data.target.clone(),
                dropped_rows: data.dropped_rows.clone(),
                notes: [data.notes(), &advice].concat(),
            },
            fits: fits.into_iter().map(|fit| numbered_as_in_file(data, fit)).collect(),
        })
    }

    /// Says so if a background was fitted, which nobody has asked for.
    pub(super) fn note_background(&mut self) {
        let counted = self.fits.iter().filter(|fit| !fit.dark_pixel);
        let note = match (counted.filter(|fit| fit.offset.is_some()).count(), self.fits.len()) {
            (0, _) => return,
            (_, 1) => "the residuals showed a constant background, so it was fitted as the offset".into(),
            (count, _) => format!(
                "the residuals of {count} columns showed a constant background, so it was fitted as their offset"
            ),
        };
        self.remarks.notes.push(note);
    }
}

/// The first fit that is not of a dark pixel.
fn shown_place(fits: &[ComplexFit]) -> usize {
    fits.iter().position(|fit| !fit.dark_pixel).unwrap_or(0)
}

/// Those of all fits, without the rows of weight 0 and the dark pixels, either of which may be stuck at the top.
fn used_labels(data: &Measurements, fits: &[ComplexFit]) -> Vec<f64> {
    let rows: Vec<usize> = (0..data.n)
        .filter(|&row| data.annotations.share_of(row) > 0.0)
        .collect();
    let lists = data.labels.iter().zip(fits).filter(|(_, fit)| !fit.dark_pixel);
    lists
        .flat_map(|(labels, _)| rows.iter().map(|&row| labels[row]))
        .collect()
}

fn numbered_as_in_file(data: &Measurements, mut fit: ComplexFit) -> ComplexFit {
    if let Some(numbers) = &data.row_numbers {
        fit.outliers
            .iter_mut()
            .for_each(|number| *number = numbers[*number - 1]);
    }
    fit
}

fn rows_of(data: &Measurements) -> Rows<'_> {
    let annotations = &data.annotations;
    let mut rows = Rows::new();
    if let Some(weights) = &annotations.weights {
        rows = rows.with_weights(weights);
    }
    if let Some(counts) = &annotations.counts {
        rows = rows.with_counts(counts);
    }
    if let Some(groups) = &annotations.groups {
        rows = rows.with_groups(groups);
    }
    rows
}

fn some_rows(
    x: &Sensing,
    data: &Measurements,
    recording: &Recording,
    list: usize,
    fit: &ComplexFit,
) -> Result<Vec<(f64, f64)>, CommandError> {
    let z = x.apply(&fit.theta)?;
    let has_weight = |row: usize| data.annotations.share_of(row) > 0.0;
    let is_fitted = |&row: &usize| has_weight(row) && fit.outliers.binary_search(&(row + 1)).is_err();

    let rows = (0..z.len()).step_by(z.len().div_ceil(ROWS_KEPT)).filter(is_fitted);
    Ok(rows
        .map(|row| (z[row].norm(), data.labels[list][row] - recording.dark_at(list, row)))
        .collect())
}

/// Under masks, on their support.
fn error_of(data: &Measurements, fit: &ComplexFit, truth: &[Complex]) -> f64 {
    let truth = &mut truth.to_vec();
    if data.has_masks {
        fit.unlit.iter().for_each(|pixel| truth[pixel - 1] = Complex::ZERO);
    }
    let direct = relative_error(&fit.theta, truth);
    if !fit.conjugate_ambiguous {
        return direct;
    }
    let twin: Vec<Complex> = fit.theta.iter().map(Complex::conj).collect();
    direct.min(relative_error(&twin, truth))
}

impl Retrieved {
    /// The place of the fit that the plot shows, and the fit.
    pub fn shown(&self) -> Option<(usize, &ComplexFit)> {
        self.fits.iter().enumerate().nth(shown_place(&self.fits))
    }

    /// The worst of the fits' verdicts. A dark or bad pixel fails only itself.
    pub fn verdict(&self) -> Verdict {
        let is_given = |verdict: &Verdict| self.fits.iter().any(|fit| fit.verdict == *verdict && !fit.dark_pixel);
        [Verdict::Failed, Verdict::Approximate]
            .into_iter()
            .find(is_given)
            .unwrap_or(Verdict::Recovered)
    }

    fn count(&self, verdict: Verdict) -> usize {
        self.fits.iter().filter(|fit| fit.verdict == verdict).count()
    }

    /// The reason of a single fit; or how many have each verdict, and the reason of the first that has the worst.
    pub fn reason(&self) -> String {
        let verdict = self.verdict();
        match (1..)
            .zip(&self.fits)
            .find(|(_, fit)| fit.verdict == verdict && !fit.dark_pixel)
        {
            Some((column, fit)) if self.fits.len() > 1 => {
                let [recovered, approximate, failed] =
                    [Verdict::Recovered, Verdict::Approximate, Verdict::Failed].map(|verdict| self.count(verdict));
                let columns = self.fits.len();
                let dark = match self.fits.iter().filter(|fit| fit.dark_pixel).count() {
                    0 => String::new(),
                    count => format!(" ({count} as dark or bad pixels, which fail only themselves)"),
                };
                format!(
                    "of {columns} columns of labels, {recovered} are recovered, {approximate} approximate and \
                     {failed} failed{dark}; in column {column}, {}; each row of θ has {}",
                    fit.reason,
                    own_to_each_row(fit)
                )
            }
            found => found.map(|(_, fit)| fit.reason.clone()).unwrap_or_default(),
        }
    }

    /// Whether θ was taken to be real.
    pub fn is_real(&self) -> bool {
        self.fits.iter().all(|fit| fit.real)
    }

    /// The entries of every θ in turn.
    pub fn entries(&self) -> impl Iterator<Item = Complex> {
        self.fits.iter().flat_map(|fit| fit.theta.iter().copied())
    }

    /// θ in its shape.
    pub fn theta(&self) -> Result<Tensor, Fault> {
        let entries = match self.is_real() {
            true => Entries::Real(self.entries().map(|entry| entry.re).collect()),
            false => Entries::Complex(self.entries().collect()),
        };
        Tensor::new(self.shape.clone(), entries)
    }

    /// What the camera would record for `rows`.
    pub fn predict(&self, rows: &Sensing) -> Result<Tensor, CommandError> {
        let fits = self.fits.iter().map(|fit| (&fit.theta[..], fit.detection()));
        self.recording.frames(rows, fits)
    }

    /// The fits as one JSON value.
    pub fn to_json(&self) -> Value {
        let part = |of_entry: fn(&Complex) -> f64| match &self.fits[..] {
            [fit] => fit.theta.iter().map(of_entry).collect(),
            fits => fits
                .iter()
                .map(|fit| fit.theta.iter().map(of_entry).collect::<Value>())
                .collect::<Value>(),
        };

        let mut object = Map::from_iter([
            ("format".into(), json!(FORMAT)),
            ("theta".into(), part(|entry| entry.re)),
        ]);
        object.insert(
            "theta_imag".into(),
            if self.is_real() {
                Value::Null
            } else {
                part(|entry| entry.im)
            },
        );
        object.extend(self.diagnostics());
        Value::Object(object)
    }

    /// The keys of [`Retrieved::to_json`] that follow θ.
    pub fn diagnostics(&self) -> Map<String, Value> {
        let of_fit = |(index, fit): (usize, &ComplexFit)| {
            let mut fields = json!(fit);
            fields["relative_error"] = json!(self.relative_errors.as_ref().map(|errors| errors[index]));
            fields
        };
        let mut fits: Vec<Value> = self.fits.iter().enumerate().map(of_fit).collect();

        let fields = match fits.len() {
            1 => fits.remove(0),
            _ => {
                let mut all = json!({ "verdict": self.verdict(), "reason": self.reason() });
                all["fits"] = Value::Array(fits);
                all
            }
        };
        let mut object = Map::from_iter([("shape".into(), json!(self.shape))]);
        let after = json!({ "unknowable": unknowable(&self.fits, &self.recording) });
        for part in [json!(self.recording), json!({ "columns": self.columns }), fields, after] {
            if let Value::Object(keys) = part {
                object.extend(keys);
            }
        }
        object.extend(self.remarks.to_json());
        object
    }

    /// Drafts θ, the JSON and any predictions.
    pub(super) fn draft(&self, outputs: &mut Outputs, predictions: Option<&Tensor>) -> Result<(), CommandError> {
        let theta = self.theta().map_err(|fault| CommandError::option("out", fault))?;
        outputs.draft(THETA_ARRAY, |path| write_npy_tensor(path, &theta))?;
        if let Some(predictions) = predictions {
            outputs.draft(PREDICTION_ARRAY, |path| write_npy_tensor(path, predictions))?;
        }
        Ok(outputs.draft(JSON, |path| write_json(path, &self.to_json()))?)
    }
}
