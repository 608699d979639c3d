//! The pictures of a network's path: a line for each direction or neuron.

use sindex_lab::{MeanFieldPath, NetworkState, PathPoint, TrialResult};
use sindex_report::{Axis, Color, Datum, Plot, Series};

use crate::plots::trajectory::limit_name;

/// More trials would hide each other.
const MOST_TRIALS: usize = 16;
/// The neurons whose overlaps with each other are drawn: their pairs grow as the square.
const MOST_PAIRED_NEURONS: usize = 16;
/// The colours that [`Color::Category`] has before they repeat.
const COLORS: usize = 8;

/// What a picture of a network shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum NetworkQuantity {
    /// The squared principal cosines; the loss where the teacher is unknown.
    Cosines,
    /// The population risk; the loss where that is unknown.
    Risk,
    /// Each neuron's overlap with each of the teacher's directions.
    M,
    /// The neurons' overlaps with each other.
    Q,
    /// The output weights.
    Readout,
}

type Reader = dyn Fn(&PathPoint, &NetworkState) -> Option<f64>;

/// One line of a picture. Lines of one `kind` share a colour and an entry in the legend.
struct Line {
    kind: usize,
    label: String,
    value: Box<Reader>,
}

impl Line {
    fn new(
        kind: usize,
        label: impl Into<String>,
        value: impl Fn(&PathPoint, &NetworkState) -> Option<f64> + 'static,
    ) -> Self {
        Self {
            kind,
            label: label.into(),
            value: Box::new(value),
        }
    }

    fn along(&self, points: &[PathPoint], states: &[NetworkState]) -> Vec<Datum> {
        let datum = |(point, state): (&PathPoint, _)| Some(Datum::new(point.step as f64, (self.value)(point, state)?));
        points.iter().zip(states).filter_map(datum).collect()
    }
}

impl NetworkQuantity {
    /// Those that `sindex plot` takes as y, by name. The risk is a result like any other there.
    pub(crate) const NAMED: [(&str, Self); 4] = [
        ("cosines_sq", Self::Cosines),
        ("m", Self::M),
        ("q", Self::Q),
        ("readouts", Self::Readout),
    ];

    /// Whether it has so many lines that only the first trial is drawn.
    fn is_of_neurons(self) -> bool {
        !matches!(self, Self::Cosines | Self::Risk)
    }

    /// The vertical axis, and the lines of a trial that starts so.
    fn lines(self, point: &PathPoint, state: &NetworkState) -> (Axis, Vec<Line>) {
        let (width, indices) = (state.readout.len(), state.m.first().map_or(0, Vec::len));
        let mut lines = Vec::new();
        let axis = match self {
            Self::Cosines if !state.cosines_sq.is_empty() => {
                // Of a wide teacher's directions, the first, second, fourth and so on.
                let is_wide = state.cosines_sq.len() > COLORS;
                let places = (0..state.cosines_sq.len()).filter(|place| !is_wide || (place + 1).is_power_of_two());
                for (kind, place) in places.enumerate() {
                    let label = format!("cosine² {}", place + 1);
                    lines.push(Line::new(kind, label, move |_, state| {
                        state.cosines_sq.get(place).copied()
                    }));
                }
                let of = if indices == 0 {
                    "cosine² with the nearest neuron"
                } else {
                    "squared principal cosines"
                };
                Axis::linear(of).with_zero()
            }
            Self::Risk if point.risk.is_some() => {
                lines.push(Line::new(0, "risk", |point, _| point.risk));
                Axis::log10("risk ½E(f − g)²")
            }
            Self::Cosines | Self::Risk => {
                lines.push(Line::new(0, "loss", |point, _| point.loss));
                Axis::linear("loss")
            }
            Self::M => {
                for (neuron, index) in pairs(width, indices) {
                    let value = move |_: &_, state: &NetworkState| Some(state.m.get(neuron)?[index]);
                    lines.push(Line::new(index, format!("direction {}", index + 1), value));
                }
                Axis::linear("M: each neuron along each direction")
            }
            Self::Q => {
                let is_drawn = |&(i, j): &(usize, usize)| i == j || (i < j && j < MOST_PAIRED_NEURONS);
                for (i, j) in pairs(width, width).filter(is_drawn) {
                    let label = if i == j { "a neuron with itself" } else { "two neurons" };
                    lines.push(Line::new(usize::from(i != j), label, move |_, state| {
                        Some(state.q.get(i)?[j])
                    }));
                }
                Axis::linear("Q: products of the neurons")
            }
            Self::Readout => {
                for neuron in 0..width {
                    let (kind, label) = match width {
                        ..=COLORS => (neuron, format!("neuron {}", neuron + 1)),
                        _ => (0, "a neuron".into()),
                    };
                    lines.push(Line::new(kind, label, move |_, state| {
                        state.readout.get(neuron).copied()
                    }));
                }
                Axis::linear("readout")
            }
        };
        (axis, lines)
    }
}

fn pairs(rows: usize, columns: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..rows).flat_map(move |row| (0..columns).map(move |column| (row, column)))
}

/// `quantity` against steps, with any `limit` on top. M, Q and the readout are those of the first trial.
pub fn network_plot(
    title: &str,
    quantity: NetworkQuantity,
    trials: &[TrialResult],
    limit: Option<&MeanFieldPath>,
) -> Plot {
    let x_axis = Axis::linear("steps");
    let start = trials
        .first()
        .and_then(|trial| trial.path.first().zip(trial.network_path.first()));
    let Some((point, state)) = start else {
        return Plot::new(title, x_axis, Axis::linear(""));
    };
    let (y_axis, lines) = quantity.lines(point, state);
    let mut plot = Plot::new(title, x_axis, y_axis);

    let mut listed = Vec::new();
    for trial in trials
        .iter()
        .take(if quantity.is_of_neurons() { 1 } else { MOST_TRIALS })
    {
        for line in &lines {
            let curve = Series::curve(line.along(&trial.path, &trial.network_path)).colored(Color::Category(line.kind));
            // The first line of a kind stands for all in the legend.
            if listed.contains(&line.kind) {
                plot.add(curve.named(&line.label));
            } else {
                plot.add(curve.labelled(&line.label));
                listed.push(line.kind);
            }
        }
    }

    if let Some(limit) = limit {
        for line in &lines {
            let dashed = Series::dashed(line.along(&limit.points, &limit.network_path));
            plot.add(
                dashed
                    .named(format!("{}, {}", limit_name(limit), line.label))
                    .colored(Color::Ink),
            );
        }
        plot.add(Series::dashed([]).labelled(limit_name(limit)).colored(Color::Ink));
    }
    plot
}
