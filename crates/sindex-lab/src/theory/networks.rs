//! The table of the equations of Saad and Solla.

use serde_json::{Map, Value};
use sindex_network::{Dense, Overlaps};
use sindex_theory::{NetworkMoment, SaadSolla};

use super::inputs::Inputs;
use super::rows::Rows;
use crate::error::LabError;
use crate::point::NetworkState;
use crate::settings::Readout;

/// The equations have a variable for each pair of neurons, and past this width a simulation is quicker.
const MOST_WIDTH: usize = 64;

/// Wider networks get no column for each entry of M and Q.
const MOST_LISTED_WIDTH: usize = 8;

pub(super) fn saad_solla(inputs: &Inputs) -> Rows {
    let start = start(inputs)?;
    let equations = SaadSolla::new(inputs.teacher, inputs.student, inputs.get("eta"))
        .with_readout_rate(inputs.optional("eta_readout").unwrap_or(0.0))
        .with_noise(inputs.noise());

    let path = equations.follow(&start, inputs.times, |_| inputs.control.flow())?;
    inputs.control.check()?;
    if let (Some(end), Some(time)) = (path.end, inputs.times.get(path.moments.len())) {
        inputs.note(format!("a path ends early, before time {time}: {end}"));
    }
    Ok(path.moments.iter().map(|moment| row(inputs, moment)).collect())
}

/// That of a run from `overlap:X` as d → ∞: neuron j leans to direction j mod k, and the rest are orthogonal.
fn start(inputs: &Inputs) -> Result<Overlaps, LabError> {
    let indices = inputs.teacher.indices();
    let width = inputs.optional("width").unwrap_or(indices as f64);
    let (radius, cosine) = (inputs.get("init_radius"), inputs.get("overlap"));
    if width.fract() != 0.0 || !(1.0..=MOST_WIDTH as f64).contains(&width) {
        let problem = format!(
            "must be a whole number from 1 to {MOST_WIDTH}, not {width}; for a wider network, simulate one-pass SGD at a large d"
        );
        return Err(LabError::setting("width", problem));
    }
    if radius <= 0.0 {
        return Err(LabError::setting(
            "init_radius",
            format!("must be positive, not {radius}"),
        ));
    }
    if cosine.abs() > 1.0 {
        return Err(LabError::setting(
            "overlap",
            format!("must be from -1 to 1, not {cosine}"),
        ));
    }

    let parse = |text| Readout::parse(text, &[("width", width)]);
    let readout = inputs.readout.map_or(Ok(Readout::default()), parse)?;
    let width = width as usize;
    let (along, across_sq) = (radius * cosine, radius * radius * (1.0 - cosine * cosine));
    Ok(Overlaps::from_parts(
        Dense::from_fn(width, indices, |neuron, index| {
            along * f64::from(neuron % indices == index)
        }),
        Dense::from_fn(width, width, |neuron, other| across_sq * f64::from(neuron == other)),
        readout.weights(width),
    ))
}

fn row(inputs: &Inputs, moment: &NetworkMoment) -> Value {
    let overlaps = &moment.overlaps;
    let mut row = Map::new();
    let mut put = |name: String, value: f64| row.insert(name, value.into());

    for &(name, value) in inputs.values.iter().filter(|(name, _)| !["M", "noise"].contains(name)) {
        put(name.into(), value);
    }
    put("time".into(), moment.time);
    let cosines_sq = overlaps.cosines_sq();
    for (name, value) in NetworkState::columns(cosines_sq.len()).zip([moment.risk].into_iter().chain(cosines_sq)) {
        put(name, value);
    }

    if overlaps.width() <= MOST_LISTED_WIDTH {
        for (neuron, entries) in (1..).zip(overlaps.m()) {
            (1..)
                .zip(entries)
                .for_each(|(index, entry)| _ = put(format!("M{neuron}{index}"), entry));
        }
        for (neuron, entries) in (1..).zip(overlaps.q()) {
            let upper = (1..).zip(entries).skip(neuron - 1);
            upper.for_each(|(other, entry)| _ = put(format!("Q{neuron}{other}"), entry));
        }
        let trained = overlaps
            .readout()
            .iter()
            .filter(|_| inputs.optional("eta_readout").is_some());
        (1..)
            .zip(trained)
            .for_each(|(neuron, &a)| _ = put(format!("a{neuron}"), a));
    }
    row.into()
}
