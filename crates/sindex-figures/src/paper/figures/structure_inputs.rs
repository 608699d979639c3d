//! The paper's separation on rows that are not Gaussian.

use sindex_report::{Axis, Color, Plot};

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::shared::dimensions::paper_d_axis;
use crate::paper::shared::samples_needed::{delta_of_one_pass, found_by};
use crate::paper::sources::context::Context;
use crate::reduce::group::group_by;
use crate::reduce::log_fits::{LogFits, slope_in_log_d};
use crate::reduce::needed::NeededAt;

pub(crate) const FIGURE: Figure = Figure::new("structure-inputs", draw).reading(&[ONE_PASS, FULL_BATCH]);

const ONE_PASS: &str = "structure-inputs-sgd";
const FULL_BATCH: &str = "structure-inputs";
const TARGET: f64 = 0.5;

const SETTINGS: &str = "Link hard:8, correlation loss on the sphere. Each point is the δ at which half of the trials reach \
    overlap² ½, with its 95% interval. One pass has the step 0.125/d. Full batch has a stored X, and up to 100 ln²d steps of \
    0.1. The two are separated if the interval of one pass's slope lies above that of full batch.";

fn draw(context: &Context) -> Result<Panel, FigureError> {
    let (of_one_pass, of_full_batch) = (context.results(ONE_PASS)?, context.results(FULL_BATCH)?);
    let y_axis = Axis::linear("δ = n/d").with_zero();
    let mut fits = LogFits::new(Plot::new(
        "Samples needed, on three laws of inputs",
        paper_d_axis(),
        y_axis,
    ));

    let (mut separated, mut undecided) = (Vec::new(), Vec::new());
    let laws = group_by(&of_one_pass.cells, |cell| cell.settings.inputs.as_str());
    let count = laws.len();
    for (place, (law, cells)) in laws.into_iter().enumerate() {
        let one_pass: Vec<NeededAt> = cells.iter().map(|cell| delta_of_one_pass(cell, TARGET)).collect();
        let full_batch = found_by(
            of_full_batch
                .thresholds
                .iter()
                .filter(|search| search.point.settings.inputs == law),
        );
        fits.add(&format!("one pass, {law}"), Color::Category(place), &one_pass);
        fits.add(
            &format!("full batch, {law}"),
            Color::Category(count + place),
            &full_batch,
        );

        match slope_in_log_d(&one_pass).zip(slope_in_log_d(&full_batch)) {
            Some((one_pass, full_batch)) if one_pass.low > full_batch.high => separated.push(law),
            _ => undecided.push(law),
        }
    }

    let summary = fits.finish();
    let listed = |laws: &[&str]| {
        if laws.is_empty() {
            "none".into()
        } else {
            laws.join(", ")
        }
    };
    Ok(Panel {
        title: "The separation on signs and on heavy tails".into(),
        plot: Some(summary.plot),
        settings: SETTINGS.into(),
        paper: "All its results are for Gaussian rows.".into(),
        measured: format!(
            "The inputs on which one pass's need clearly grows faster with ln d than full batch's are {}; those on which it \
             does not are {}. {}",
            listed(&separated),
            listed(&undecided),
            summary.slopes
        ),
        table: Some(summary.table),
        ..Panel::default()
    })
}
