//! The fits of complex measurements, and the files that hold them.

use serde_json::{Map, Value, json};
use sindex_data::{FreeMemory, Measurements};
use sindex_io::{Entries, Fault, Outputs, Tensor, write_npy_tensor};
use sindex_lab::{Control, FORMAT, write_json};
use sindex_phase::{Complex, ComplexFit, Retrieval, Rows, Sensing, Verdict, relative_error};

use crate::commands::error::CommandError;
use crate::commands::fit::files::{JSON, PREDICTION_ARRAY, THETA_ARRAY};
use crate::commands::fit::remarks::{Remarks, ceiling_advice};

/// So many rows of the first fit are kept, to be drawn.
const ROWS_KEPT: usize = 3000;
/// Neighbouring pixels of a picture are alike. A correlation below this says that their signs alternate.
const ALTERNATING: f64 = -0.5;

/// A fit for each list of labels.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Retrieved {
    /// One fit, or one for each column of a matrix of labels.
    pub fits: Vec<ComplexFit>,
    /// The shape of θ: d, or a picture's height and width, or for K fits K × d.
    pub shape: Vec<usize>,
    /// Whether X was masks and an FFT.
    pub has_masks: bool,
    /// For each fit ‖θ − θ*‖/‖θ*‖, up to what cannot be known, if the data holds θ*.
    pub relative_errors: Option<Vec<f64>>,
    /// |⟨x, θ⟩| and the label of evenly spaced rows of the first fit, without its outliers.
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
        retrieval: &Retrieval,
        control: &Control,
    ) -> Result<Self, CommandError> {
        let needed = Retrieval::memory(x, data.labels.len());
        FreeMemory::for_dense_algebra().check(needed, || "use fewer rows, columns or threads".into())?;

        let labels: Vec<&[f64]> = data.labels.iter().map(Vec::as_slice).collect();
        let fits =
            control.following(|observer| retrieval.with_observer(observer).fit_rows(x, &labels, rows_of(data)))??;

        let errors = |teacher: &Vec<Complex>| {
            fits.iter()
                .zip(teacher.chunks(data.d))
                .map(|(fit, truth)| error_of(fit, truth))
                .collect()
        };
        let may_be_clipped = fits[0].link == "quadratic" && fits[0].held_out_r_squared.is_some();
        let advice = [
            centring_advice(data, &fits[0]),
            ceiling_advice(&data.labels[0]).filter(|_| may_be_clipped),
        ];
        let advice: Vec<String> = advice.into_iter().flatten().collect();
        Ok(Self {
            shape: data.shape_of_all(),
            has_masks: data.has_masks,
            relative_errors: data.teacher.as_ref().map(errors),
            rows: some_rows(x, data, &fits[0])?,
            columns: data.columns().map(<[String]>::to_vec),
            remarks: Remarks {
                target: data.target.clone(),
                dropped_rows: data.dropped_rows.clone(),
                notes: [data.notes(), &advice].concat(),
            },
            fits: fits.into_iter().map(|fit| numbered_as_in_file(data, fit)).collect(),
        })
    }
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

fn some_rows(x: &Sensing, data: &Measurements, fit: &ComplexFit) -> Result<Vec<(f64, f64)>, CommandError> {
    let z = x.apply(&fit.theta)?;
    let has_weight = |row: usize| data.annotations.share_of(row) > 0.0;
    let is_fitted = |&row: &usize| has_weight(row) && fit.outliers.binary_search(&(row + 1)).is_err();

    let rows = (0..z.len()).step_by(z.len().div_ceil(ROWS_KEPT)).filter(is_fitted);
    Ok(rows.map(|row| (z[row].norm(), data.labels[0][row])).collect())
}

/// Frames that are shifted by half their size fit exactly, with θ times a pattern of alternating signs.
fn centring_advice(data: &Measurements, fit: &ComplexFit) -> Option<String> {
    let neighbours: f64 = fit.theta.windows(2).map(|pair| (pair[0].conj() * pair[1]).re).sum();
    let energy: f64 = fit.theta.iter().map(Complex::norm_sqr).sum();

    let advice = "the sign of θ alternates from pixel to pixel; if the frames have the frequency 0 at their centre, \
                      as a camera sees them, move it to the first pixel with ifftshift";
    (data.has_masks && neighbours < ALTERNATING * energy).then(|| advice.into())
}

fn error_of(fit: &ComplexFit, truth: &[Complex]) -> f64 {
    let direct = relative_error(&fit.theta, truth);
    if !fit.conjugate_ambiguous {
        return direct;
    }
    let twin: Vec<Complex> = fit.theta.iter().map(Complex::conj).collect();
    direct.min(relative_error(&twin, truth))
}

impl Retrieved {
    /// The worst of the fits' verdicts.
    pub fn verdict(&self) -> Verdict {
        let is_given = |verdict: &Verdict| self.count(*verdict) > 0;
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
        match (1..).zip(&self.fits).find(|(_, fit)| fit.verdict == verdict) {
            Some((column, fit)) if self.fits.len() > 1 => {
                let [recovered, approximate, failed] =
                    [Verdict::Recovered, Verdict::Approximate, Verdict::Failed].map(|verdict| self.count(verdict));
                let columns = self.fits.len();
                format!(
                    "of {columns} columns of labels, {recovered} are recovered, {approximate} approximate and {failed} failed; in column {column}, {}",
                    fit.reason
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

    /// The labels that each fit predicts for `rows`: a vector, or a column for each fit.
    pub fn predict(&self, rows: &Sensing) -> Result<Tensor, CommandError> {
        let columns = self
            .fits
            .iter()
            .map(|fit| fit.predict(rows))
            .collect::<Result<Vec<_>, _>>()?;
        let entries = (0..rows.n()).flat_map(|row| columns.iter().map(move |column| column[row]));

        let shape = if columns.len() > 1 {
            vec![rows.n(), columns.len()]
        } else {
            vec![rows.n()]
        };
        Tensor::new(shape, Entries::Real(entries.collect())).map_err(|fault| CommandError::option("predict", fault))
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
            _ => json!({ "verdict": self.verdict(), "reason": self.reason(), "fits": fits }),
        };
        let mut object = Map::from_iter([
            ("shape".into(), json!(self.shape)),
            ("masks".into(), json!(self.has_masks)),
            ("columns".into(), json!(self.columns)),
        ]);
        if let Value::Object(fields) = fields {
            object.extend(fields);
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
