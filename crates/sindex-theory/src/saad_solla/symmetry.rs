//! The exchanges of neurons and indices that leave a start as it is. The equations keep them for ever, even where the
//! least error of a rule would grow until it broke them.

use sindex_network::{Overlaps, Teacher};

/// The entries of M, S and a, in a row, that those exchanges carry into each other.
pub(super) struct Symmetry {
    orbits: Vec<Vec<usize>>,
}

/// Where each neuron and each index goes.
struct Exchange {
    neurons: Vec<usize>,
    indices: Vec<usize>,
}

impl Symmetry {
    /// `entries` are those of `start`.
    pub(super) fn of(start: &Overlaps, entries: &[f64], teacher: &Teacher) -> Self {
        let keeps = |exchange: &Exchange| (0..entries.len()).all(|at| entries[exchange.carry(at)] == entries[at]);
        let of_neuron = |j| (0..j).map(|i| Exchange::of_neurons(start, i, j)).find(keeps);
        let of_index = |b| {
            let alike = (0..b).filter(|&a| teacher.is_symmetric_in(a, b));
            alike.filter_map(|a| Exchange::of_indices(start, a, b)).find(keeps)
        };
        let mut exchanges: Vec<Exchange> = (0..start.width()).filter_map(of_neuron).collect();
        exchanges.extend((0..start.indices()).filter_map(of_index));

        let (mut is_reached, mut orbits) = (vec![false; entries.len()], Vec::new());
        for first in 0..entries.len() {
            let (mut orbit, mut waiting) = (Vec::new(), vec![first]);
            while let Some(at) = waiting.pop() {
                if !std::mem::replace(&mut is_reached[at], true) {
                    orbit.push(at);
                    let images = exchanges.iter().map(|exchange| exchange.carry(at));
                    waiting.extend(images.filter(|&image| !is_reached[image]));
                }
            }
            orbits.extend((orbit.len() > 1).then_some(orbit));
        }
        Self { orbits }
    }

    /// Replaces each entry by the mean of its orbit.
    pub(super) fn impose(&self, entries: &mut [f64]) {
        for orbit in &self.orbits {
            let mean = orbit.iter().map(|&at| entries[at]).sum::<f64>() / orbit.len() as f64;
            orbit.iter().for_each(|&at| entries[at] = mean);
        }
    }
}

impl Exchange {
    fn of_neurons(state: &Overlaps, i: usize, j: usize) -> Self {
        Self {
            neurons: swapped(state.width(), i, j),
            indices: (0..state.indices()).collect(),
        }
    }

    /// Each neuron goes to one that leans as it would after the swap; `None` if there is none.
    fn of_indices(state: &Overlaps, a: usize, b: usize) -> Option<Self> {
        let (m, indices) = (state.parts().0, swapped(state.indices(), a, b));
        let mut free: Vec<usize> = (0..state.width()).collect();
        let image = |j: usize| {
            let leans_alike = |i: usize| {
                indices
                    .iter()
                    .zip(m.row(j))
                    .all(|(&index, &entry)| m[(i, index)] == entry)
            };
            let is_image = |&i: &usize| leans_alike(i) && state.readout()[i] == state.readout()[j];
            Some(free.remove(free.iter().position(is_image)?))
        };
        let neurons = (0..state.width()).map(image).collect::<Option<_>>()?;
        Some(Self { neurons, indices })
    }

    /// Where the entry at this place goes.
    fn carry(&self, place: usize) -> usize {
        let (width, indices) = (self.neurons.len(), self.indices.len());
        let (s_start, readout_start) = (width * indices, width * (indices + width));
        if place < s_start {
            self.neurons[place / indices] * indices + self.indices[place % indices]
        } else if place < readout_start {
            let within = place - s_start;
            s_start + self.neurons[within / width] * width + self.neurons[within % width]
        } else {
            readout_start + self.neurons[place - readout_start]
        }
    }
}

fn swapped(count: usize, one: usize, other: usize) -> Vec<usize> {
    let mut places: Vec<usize> = (0..count).collect();
    places.swap(one, other);
    places
}
