//! The share of complex problems that message passing and its two peers solve exactly, against δ.

use rayon::prelude::*;
use sindex_lab::stats::Sample;
use sindex_lab::{Control, Scale};
use sindex_model::Stream;
use sindex_phase::{Complex, Peer, Retrieval, Sensing, relative_error};
use sindex_report::{Axis, Color, Datum, Plot, Series};
use sindex_theory::{ComplexEvolution, Ensemble};

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::shared::solvers::{RECOVERED, Tally, share_axis};
use crate::paper::sources::attempts::Size;
use crate::paper::sources::context::Context;
use crate::paper::sources::kept::{Rows, Task};
use crate::reduce::points::with_error;

pub(crate) const FIGURE: Figure = Figure::new("recovery-complex", draw).keeping(tasks);

/// Closest together just above 2, where message passing starts to succeed.
const DELTAS: [f64; 14] = [1.75, 2.0, 2.1, 2.2, 2.3, 2.4, 2.5, 2.75, 3.0, 3.25, 3.5, 4.0, 4.5, 5.0];
/// The default solver, and then its peers.
const SOLVERS: [(&str, Option<Peer>); 3] = [
    ("message passing (auto)", None),
    ("RAAR", Some(Peer::Raar)),
    ("Wirtinger flow", Some(Peer::WirtingerFlow)),
];
/// The typical seconds of a fit, over d². It only paces the progress bar.
const SECONDS_PER_D_SQUARED: f64 = 6e-6;

fn size_at(scale: Scale) -> Size {
    match scale {
        Scale::Quick => Size { d: 16, trials: 4 },
        Scale::Full => Size { d: 256, trials: 64 },
        _ => Size { d: 64, trials: 48 },
    }
}

fn draw(context: &Context) -> Result<Panel, FigureError> {
    let Size { d, trials } = size_at(context.scale());
    let errors = context.rows(&tasks(context.scale()))?;

    let mut plot = Plot::new(
        format!("Exact recovery of a complex θ*, d = {d}"),
        Axis::linear("δ = n/d"),
        share_axis(),
    );
    let mut tally = Tally::new();
    for (index, ((name, _), errors)) in SOLVERS.into_iter().zip(errors.chunks(DELTAS.len())).enumerate() {
        let shares = shares(errors);
        tally.add(name, &shares);
        plot.add(Series::curve(shares).labelled(name).colored(Color::Category(index)));
    }
    let threshold = ComplexEvolution::new(Ensemble::Gaussian).exact_threshold();
    plot.mark_x(threshold, format!("{threshold:.3}: AMP"));

    Ok(Panel {
        title: "Rows needed to recover a complex θ* exactly".into(),
        plot: Some(plot),
        settings: format!(
            "Intensities, complex Gaussian X and θ*, no noise, d = {d}; {trials} problems at each δ, the same for every \
             solver. The default solver restarts as it does in `sindex fit`; the others start once, on the whitened X, \
             and take up to 2500 steps. As d → ∞ the labels determine θ* above δ = 2, and message passing finds it above \
             {threshold:.3}."
        ),
        paper: "The paper treats real data only.".into(),
        measured: tally.sentence(),
        table: Some(tally.table),
        ..Panel::default()
    })
}

fn seconds_of_a_fit(d: usize) -> f64 {
    SECONDS_PER_D_SQUARED * (d * d) as f64
}

/// Each solver's errors at each δ.
fn tasks(scale: Scale) -> Vec<Task> {
    let Size { d, trials } = size_at(scale);
    let task = |solver: usize, delta: f64| {
        let (peer, n) = (SOLVERS[solver].1, (delta * d as f64).round() as usize);
        let name = format!("recovery-complex-{solver}-{d}-{delta}-{trials}");
        Task::new(name, seconds_of_a_fit(d) * trials as f64, move |control| {
            let with_seed = |seed: u64| Ok(vec![error(peer, n, d, seed, control)?]);
            (0..trials as u64).into_par_iter().map(with_seed).collect()
        })
    };
    (0..SOLVERS.len())
        .flat_map(|solver| DELTAS.map(|delta| task(solver, delta)))
        .collect()
}

/// The share of one solver's `errors` at each δ that count as recovered.
fn shares(errors: &[Rows]) -> Vec<Datum> {
    let share = |(delta, errors): (f64, &Rows)| {
        let recovered = errors.iter().flatten().map(|&error| f64::from(error < RECOVERED));
        Some(with_error(delta, Sample::independent(recovered).fractions().mean()?))
    };
    DELTAS.into_iter().zip(errors).filter_map(share).collect()
}

/// The relative error of one solver on the problem that `seed` draws.
fn error(peer: Option<Peer>, n: usize, d: usize, seed: u64, control: &Control) -> Result<f64, FigureError> {
    let mut stream = Stream::new("complex recovery", &[seed, n as u64, d as u64]);
    let mut normals = |count: usize| -> Vec<Complex> {
        (0..count)
            .map(|_| Complex::new(stream.normal(), stream.normal()))
            .collect()
    };
    let (x, teacher) = (Sensing::complex(n, d, normals(n * d))?, normals(d));
    let labels: Vec<f64> = x.apply(&teacher)?.iter().map(Complex::norm_sqr).collect();

    let observer = |_: f64| control.flow();
    let retrieval = Retrieval::new().with_seed(seed).with_observer(&observer);
    let theta = match peer {
        Some(peer) => retrieval.estimate_by(peer, &x, &labels),
        None => retrieval.estimate(&x, &labels),
    };
    control.check()?;
    control.advance(seconds_of_a_fit(d));
    Ok(relative_error(&theta?, &teacher))
}
