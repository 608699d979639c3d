//! The paper's title from d = 64 to 10⁹: the samples needed for overlap² ½, measured, predicted and extrapolated.

use sindex_lab::CellResults;
use sindex_lab::stats::{Estimate, Line};
use sindex_report::{Axis, Color, Datum, Plot, Series, Table, significant};

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::shared::cell_table::cell_table;
use crate::paper::shared::dimensions::wide_d_axis;
use crate::paper::shared::escape::{Calibration, ESCAPES, TARGET, log_constant_at};
use crate::paper::shared::samples_needed::{
    FULL_BATCH_COLORS, ONE_PASS, ONE_PASS_COLOR, QUADRATIC, full_batch_delta, one_pass_deltas,
};
use crate::paper::sources::context::Context;
use crate::paper::sources::gains::PAPERS_PROBLEM;
use crate::paper::sources::ladder::{Ladder, paper_steps};
use crate::reduce::growth_law::GrowthLaw;
use crate::reduce::law::Law;
use crate::reduce::log_fits::SortedPoints;
use crate::reduce::needed::{Needed, NeededAt};
use crate::reduce::points::{datum, spaced};
use crate::reduce::words::bracketed;

pub(crate) const FIGURE: Figure = Figure::new("threshold-samples", draw)
    .reading(&[ONE_PASS, ESCAPES])
    .searching(&[QUADRATIC, DIRECT]);

const DIRECT: &str = "threshold-direct";
const LEAST_D: f64 = 64.0;
const MOST_D: f64 = 1e9;
/// The pieces of a line between them.
const PIECES: u32 = 36;
/// The dimensions of the table.
const LISTED_D: [f64; 4] = [1e3, 1e5, 1e7, MOST_D];
const COLUMNS: [&str; 5] = [
    "d",
    "one-pass SGD, fit",
    "quadratic link, fit",
    "hard:8, within the computed steps",
    "hard:8, extrapolated to T",
];

const PAPER: &str = "One-pass SGD, and full batch with the quadratic link, need δ ≳ log d. Full batch with a \
    truncated link needs only a constant δ, whose size and running time it leaves open.";
const SETTINGS: &str = "Correlation loss on the sphere. Points are measured as in the separation's panels, full batch \
    within T = 1000 ln²d steps of 0.1. The dashed line is the δ at which the computed gain reaches c√d, so it is \
    enough with far fewer steps than T. Dotted lines are extrapolations: of the gain's law to T, and of a + b·ln d for \
    the other two.";

/// The δ that full batch on hard:8 needs, from its gain.
struct Prediction<'a> {
    laws: Vec<GrowthLaw>,
    calibrations: Vec<Calibration<'a>>,
}

fn draw(context: &Context) -> Result<Panel, FigureError> {
    let (one_pass, mut cells) = one_pass_deltas(context, TARGET)?;
    let quadratic = full_batch_deltas(context, QUADRATIC, &mut cells)?;
    let direct = full_batch_deltas(context, DIRECT, &mut cells)?;
    let gains = context.gains()?;
    let prediction = Prediction {
        laws: gains.iter().filter_map(GrowthLaw::fit).collect(),
        calibrations: Calibration::all(gains, &context.results(ESCAPES)?.cells),
    };

    let [quadratic_color, hard_color, _] = FULL_BATCH_COLORS;
    let y_axis = Axis::linear("δ = n/d").with_zero();
    let mut plot = Plot::new("Samples needed to reach overlap² ½", wide_d_axis(), y_axis);
    let fits = [
        add_with_fit(&mut plot, "one-pass SGD, hard:8", ONE_PASS_COLOR, &one_pass),
        add_with_fit(&mut plot, "full batch, quadratic", quadratic_color, &quadratic),
    ];
    prediction.draw(&mut plot, hard_color);
    SortedPoints::new(&direct).draw(&mut plot, "full batch, hard:8", hard_color);
    add_key(&mut plot, context);

    let mut table = Table::new(COLUMNS);
    for d in LISTED_D {
        let [of_one_pass, of_quadratic] = fits.map(|fit| fit.map(|line| line.at(d.ln())));
        let deltas = [
            of_one_pass,
            of_quadratic,
            prediction.computed(d),
            prediction.extrapolated(d),
        ];
        let deltas = deltas.map(|delta| delta.map(bracketed).unwrap_or_default());
        table.push([significant(d, 1)].into_iter().chain(deltas));
    }

    Ok(Panel {
        title: "The samples needed for overlap² ½, up to d = 10⁹".into(),
        plot: Some(plot),
        settings: SETTINGS.into(),
        paper: PAPER.into(),
        measured: describe(&prediction, fits[0]),
        table: Some(table),
        cells: Some(cell_table(&cells, TARGET)),
        ..Panel::default()
    })
}

/// The δ needed in each dimension of an experiment. The cells that were run are added to `cells`.
fn full_batch_deltas(
    context: &Context,
    experiment: &str,
    cells: &mut Vec<CellResults>,
) -> Result<Vec<NeededAt>, FigureError> {
    let mut points = Vec::new();
    for mut ladder in Ladder::all(context, experiment)? {
        points.push(full_batch_delta(&mut ladder, TARGET)?);
        cells.extend(ladder.into_tried());
    }
    Ok(points)
}

/// Draws points and bounds, with a + b·ln d through the points, which is returned.
fn add_with_fit(plot: &mut Plot, label: &str, color: Color, points: &[NeededAt]) -> Option<Line> {
    let points = SortedPoints::new(points);
    let line = points.fit(Law::Log).map(|fitted| fitted.line);
    points.draw(plot, label, color);

    let line = line?;
    let fitted = Series::dotted(against_d(|d| Some(line.at(d.ln()))));
    plot.add(fitted.named(format!("extrapolated, {label}")).colored(color));
    Some(line)
}

fn against_d(delta: impl Fn(f64) -> Option<Estimate>) -> impl Iterator<Item = Datum> {
    let dimensions = spaced(LEAST_D.ln(), MOST_D.ln(), PIECES).into_iter().map(f64::exp);
    dimensions.filter_map(move |d| Some(datum(d, delta(d)?)))
}

fn add_key(plot: &mut Plot, context: &Context) {
    let steps = PAPERS_PROBLEM.effort(context.scale()).steps;
    for key in [
        Series::dashed([]).labelled(format!("theory: within {steps} steps")),
        Series::dotted([]).labelled("extrapolated"),
    ] {
        plot.add(key.colored(Color::Ink));
    }
}

impl Prediction<'_> {
    /// The δ at which half of the trials escape within the steps that G was computed for.
    fn computed(&self, d: f64) -> Option<Estimate> {
        self.crossing(d, |law| law.log_gain)
    }

    /// The same within the paper's T, if each law goes on.
    fn extrapolated(&self, d: f64) -> Option<Estimate> {
        self.crossing(d, |law| law.log_gain_at(paper_steps(d)))
    }

    /// The δ at which G reaches c√d; `None` outside the δ that were computed.
    fn crossing(&self, d: f64, log_gain: impl Fn(&GrowthLaw) -> Estimate) -> Option<Estimate> {
        let mut excesses = Vec::new();
        for law in &self.laws {
            let needed = log_constant_at(&self.calibrations, law.delta)? + d.ln() / 2.0;
            excesses.push((law.delta, log_gain(law).map(|log_gain| log_gain - needed)));
        }
        match Needed::crossing(&excesses, 0.0)? {
            Needed::Measured(delta) => Some(delta),
            Needed::AtLeast(_) | Needed::AtMost(_) => None,
        }
    }

    fn draw(&self, plot: &mut Plot, color: Color) {
        let computed = Series::dashed(against_d(|d| self.computed(d)));
        plot.add(computed.named("predicted, full batch, hard:8").colored(color));
        let extrapolated = Series::dotted(against_d(|d| self.extrapolated(d)));
        plot.add(extrapolated.named("extrapolated, full batch, hard:8").colored(color));
    }
}

fn describe(prediction: &Prediction, one_pass: Option<Line>) -> String {
    let in_words = |delta: Option<Estimate>| delta.map_or("beyond what was computed".into(), bracketed);
    format!(
        "To reach overlap² ½ at d = 10⁹, the δ that is enough for full batch on hard:8 is {} within the computed steps and \
         by extrapolation {} within the paper’s T, where one-pass SGD needs {}. This is numerical evidence, not proof.",
        in_words(prediction.computed(MOST_D)),
        in_words(prediction.extrapolated(MOST_D)),
        in_words(one_pass.map(|line| line.at(MOST_D.ln()))),
    )
}
