//! How many rows each solver of `sindex fit` needs.

use rayon::prelude::*;
use sindex_fit::{Estimator, Solver};
use sindex_lab::{Control, LabError, Scale, stats};
use sindex_links::Quadratic;
use sindex_model::{GaussianModel, Precision, error_sq, overlap_sq};
use sindex_report::{Axis, Color, Datum, Plot, Series, Table};
use sindex_theory::{LabelPosterior, StateEvolution};

use crate::FigureError;
use crate::overlay::spaced;
use crate::panel::Panel;
use crate::reduce::unit_datum;
use crate::reproduction::Context;

const DELTAS: [f64; 17] = [
    0.5, 0.75, 1.0, 1.1, 1.15, 1.2, 1.25, 1.3, 1.5, 1.75, 2.0, 2.25, 2.5, 3.0, 4.0, 5.0, 6.0,
];
const RECOVERED: f64 = 1e-6;

/// One solver's trials at each of [`DELTAS`]: the error, and the overlap².
pub(crate) struct Attempts {
    solver: Solver,
    trials: Vec<Vec<(f64, f64)>>,
}

/// d, and the number of trials.
fn size(context: &Context) -> (usize, usize) {
    match context.scale() {
        Scale::Quick => (48, 8),
        Scale::Full => (512, 64),
        _ => (160, 24),
    }
}

fn trial(solver: Solver, n: usize, d: usize, seed: u64, control: &Control) -> Result<(f64, f64), LabError> {
    let model = GaussianModel::new(n, d, seed)?;
    let (x, teacher, mut labels) = (model.matrix(0, Precision::F64)?, model.teacher(0), vec![0.0; n]);
    x.design().mul(&teacher, &mut labels)?;
    labels.iter_mut().for_each(|z| *z *= *z);
    let observer = |_: f64| control.flow();
    let estimator = Estimator::parse("quadratic")?
        .with_solver(solver)
        .with_seed(seed)
        .with_observer(&observer);
    let theta = if solver == Solver::Auto {
        estimator
    } else {
        estimator.with_restarts(1)
    }
    .estimate(&x, &labels);
    let theta = control.check().and(theta.map_err(LabError::from))?;
    Ok((error_sq(&theta, &teacher, true).sqrt(), overlap_sq(&theta, &teacher)))
}

pub(crate) fn attempts(context: &Context) -> Result<Vec<Attempts>, LabError> {
    let ((d, trials), control) = (size(context), context.control);
    let seconds = 2e-6 * (d * d) as f64;
    control.expect(seconds * (Solver::ALL.len() * DELTAS.len() * trials) as f64);
    let cell = |solver: Solver, delta: f64| {
        let one = |seed: u64| {
            trial(solver, (delta * d as f64).round() as usize, d, seed, control).inspect(|_| control.advance(seconds))
        };
        (0..trials as u64).into_par_iter().map(one).collect::<Result<_, _>>()
    };
    let solver = |&solver: &Solver| {
        Ok(Attempts {
            solver,
            trials: DELTAS
                .iter()
                .map(|&delta| cell(solver, delta))
                .collect::<Result<_, LabError>>()?,
        })
    };
    Solver::ALL.iter().map(solver).collect()
}

fn label(solver: Solver) -> &'static str {
    match solver {
        Solver::Auto => "message passing (auto)",
        Solver::Gd => "the paper's GD",
        Solver::AmplitudeFlow => "reweighted amplitude flow",
        Solver::Spectral => "spectral",
        _ => "optimal spectral",
    }
}

fn settings(context: &Context) -> String {
    let (d, trials) = size(context);
    format!(
        "Quadratic link, Gaussian X, no noise, d = {d}; {trials} problems at each δ, the same for every solver. The \
         default solver restarts as it does in `sindex fit`; the others start once, as published."
    )
}

fn delta_axis() -> Axis {
    Axis::log2("δ = n/d").between(0.45, 6.4)
}

pub(crate) fn success(context: &Context) -> Result<Panel, FigureError> {
    let exact = StateEvolution::new(&Quadratic)
        .map_err(LabError::from)?
        .exact_threshold()
        .unwrap_or(f64::NAN);
    let y = Axis::linear("share of trials with error below 10⁻⁶").between(-0.02, 1.1);
    let mut plot = Plot::new(format!("Exact recovery, d = {}", size(context).0), delta_axis(), y);
    let (mut table, mut measured) = (Table::new(["solver", "δ for 50%", "δ for 90%"]), Vec::new());
    for (color, Attempts { solver, trials }) in context.recovery()?.iter().enumerate() {
        let share = |(&delta, trials): (&f64, &Vec<(f64, f64)>)| {
            let recovered = trials.iter().filter(|trial| trial.0 < RECOVERED).count();
            Some(unit_datum(delta, stats::fraction(recovered, trials.len())?))
        };
        let shares: Vec<Datum> = DELTAS.iter().zip(trials).filter_map(share).collect();
        let [half, most] = [0.5, 0.9].map(|level| {
            shares
                .iter()
                .rev()
                .take_while(|share| share.y >= level)
                .last()
                .map(|share| share.x)
        });
        table.push(
            [label(*solver).into()]
                .into_iter()
                .chain([half, most].map(|delta| delta.map_or("none".into(), |delta| delta.to_string()))),
        );
        measured.extend(most.map(|delta| format!("{} from δ = {delta}", label(*solver))));
        plot.add(
            Series::curve(shares)
                .labelled(label(*solver))
                .colored(Color::Category(color)),
        );
    }
    plot.mark_x(0.5, "½: weak recovery");
    plot.mark_x(1.0, "1");
    plot.mark_x(exact, format!("{exact:.3}: AMP"));
    plot.mark_x(2.0, "2: injective");
    Ok(Panel {
        title: "Rows needed to recover θ* exactly".into(),
        plot: Some(plot),
        settings: settings(context)
            + &format!(
                " Lines mark limits for d → ∞: no estimate overlaps θ* below δ = ½, the labels determine it above 1, \
                 message passing finds it above {exact:.3}, and above 2 they determine every θ* at once."
            ),
        paper: "Theorem 4.1 gives exact recovery by gradient descent at δ ≥ CM⁴, without a value of C.".into(),
        measured: format!(
            "Nine trials in ten succeed for {}. A spectral estimate is never exact.",
            measured.join(", ")
        ),
        table: Some(table),
        cells: None,
    })
}

pub(crate) fn overlap(context: &Context) -> Result<Panel, FigureError> {
    let (evolution, posterior) = (StateEvolution::new(&Quadratic), LabelPosterior::new(&Quadratic));
    let (evolution, posterior) = (evolution.map_err(LabError::from)?, posterior.map_err(LabError::from)?);
    let y = Axis::linear("overlap²").between(0.0, 1.05);
    let (mut plot, mut at_two) = (
        Plot::new(format!("Overlap with θ*, d = {}", size(context).0), delta_axis(), y),
        Vec::new(),
    );
    for (color, Attempts { solver, trials }) in context.recovery()?.iter().enumerate() {
        let mean = |(&delta, trials): (&f64, &Vec<(f64, f64)>)| {
            Some(unit_datum(
                delta,
                stats::mean(&trials.iter().map(|trial| trial.1).collect::<Vec<_>>())?,
            ))
        };
        let means: Vec<Datum> = DELTAS.iter().zip(trials).filter_map(mean).collect();
        at_two.extend(
            means
                .iter()
                .find(|mean| mean.x == 2.0)
                .map(|mean| format!("{:.2} for {}", mean.y, label(*solver))),
        );
        plot.add(
            Series::curve(means)
                .labelled(label(*solver))
                .colored(Color::Category(color)),
        );
    }
    let theory = |overlap_sq: &(dyn Fn(f64) -> Result<f64, sindex_theory::TheoryError> + Sync)| {
        let deltas = spaced(0.5f64.ln(), 6f64.ln(), 150).into_par_iter().map(f64::exp);
        deltas
            .map(|delta| Ok(Datum::new(delta, overlap_sq(delta)?)))
            .collect::<Result<Vec<_>, LabError>>()
    };
    plot.add(
        Series::dashed(theory(&|delta| evolution.overlap_sq(delta))?)
            .labelled("state evolution")
            .colored(Color::Ink),
    );
    plot.add(
        Series::dotted(theory(&|delta| posterior.optimal_overlap_sq(delta))?)
            .labelled("best spectral, d → ∞")
            .colored(Color::Ink),
    );
    Ok(Panel {
        title: "The overlap that each solver reaches".into(),
        plot: Some(plot),
        settings: settings(context)
            + " Just above δ = 1 the default solver lies far under state evolution: it ends with least squares, not \
               at the posterior mean.",
        paper: "Section 3 measures weak recovery by this overlap.".into(),
        measured: format!("At δ = 2 the mean overlap² is {}.", at_two.join(", ")),
        table: None,
        cells: None,
    })
}
