//! The paper's open problem: the samples that each method needs on links of information exponent 3 and 4.

use sindex_report::{Axis, Color, Plot};

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::shared::dimensions::paper_d_axis;
use crate::paper::shared::provenance::listed;
use crate::paper::shared::samples_needed::{delta_of_one_pass, found_by};
use crate::paper::sources::context::Context;
use crate::reduce::group::group_by;
use crate::reduce::law::Law;
use crate::reduce::log_fits::LogFits;
use crate::reduce::needed::NeededAt;

pub(crate) const FIGURE: Figure = Figure::new("structure-exponents", draw).reading(&[ONE_PASS, FULL_BATCH]);

const ONE_PASS: &str = "structure-exponents-sgd";
const FULL_BATCH: &str = "structure-exponents";
const TARGET: f64 = 0.5;

const PAPER: &str = "It asks whether reusing data helps more on harder links. One pass needs δ ∝ d^(k − 2) at the information \
    exponent k (Ben Arous, Gheissari and Jagannath).";

fn draw(context: &Context) -> Result<Panel, FigureError> {
    let (of_one_pass, of_full_batch) = (context.results(ONE_PASS)?, context.results(FULL_BATCH)?);
    let plot = Plot::new("Samples needed on harder links", paper_d_axis(), Axis::log10("δ = n/d"));
    let mut fits = LogFits::new(plot).with_law(Law::Power);

    for (place, (label, cells)) in group_by(&of_one_pass.cells, |cell| &cell.label).into_iter().enumerate() {
        let one_pass: Vec<NeededAt> = cells.iter().map(|cell| delta_of_one_pass(cell, TARGET)).collect();
        let full_batch = found_by(
            of_full_batch
                .thresholds
                .iter()
                .filter(|search| search.point.label == *label),
        );
        let link = label.as_deref().unwrap_or_default();
        fits.add(&format!("one pass, {link}"), Color::Category(2 * place + 1), &one_pass);
        fits.add(&format!("full batch, {link}"), Color::Category(2 * place), &full_batch);
    }

    let summary = fits.finish();
    Ok(Panel {
        title: "The samples needed at the information exponents 3 and 4".into(),
        plot: Some(summary.plot),
        settings: format!(
            "Links {}. Correlation loss on the sphere, from the overlap 1/√d. Each point is the δ at which half of the trials \
             reach overlap² ½, with its 95% interval. One pass has the best of four steps, chosen on other seeds. Full batch has \
             up to {} steps of size 9 on the fast design, which has been compared with a Gaussian X up to δ = 30 only.",
            listed(&of_full_batch, |settings| settings.link.clone()),
            listed(&of_full_batch, |settings| settings.steps)
        ),
        paper: PAPER.into(),
        measured: summary.slopes,
        table: Some(summary.table),
        ..Panel::default()
    })
}
