//! Named streams of random numbers.

use rand::seq::SliceRandom;
use rand::{Rng, RngExt, SeedableRng};
use rand_distr::{Distribution, StandardNormal};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};

use crate::vector::normalize;

/// Random numbers determined by a purpose and a list of integers, and by nothing drawn elsewhere.
#[derive(Debug, Clone)]
pub struct Stream(Xoshiro256PlusPlus);

fn absorb(state: u64, word: u64) -> u64 {
    SplitMix64::seed_from_u64(state ^ word).next_u64()
}

impl Stream {
    /// The stream for `purpose` at `key`, such as a seed and a trial's index.
    pub fn new(purpose: &str, key: &[u64]) -> Self {
        let words = purpose.bytes().map(u64::from).chain(key.iter().copied());
        Self(Xoshiro256PlusPlus::seed_from_u64(words.fold(0, absorb)))
    }

    /// An independent stream for each `index`, so that parallel work need not share one.
    pub fn branch(&self, index: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(absorb(
            self.0.clone().next_u64(),
            index,
        )))
    }

    /// A standard normal number.
    #[inline]
    pub fn normal(&mut self) -> f64 {
        self.0.sample(StandardNormal)
    }

    /// Fills `values` with standard normal numbers.
    pub fn fill_normal(&mut self, values: &mut [f64]) {
        // Nothing else samples through a reference, so this sampler is inlined, and the local copy stays in registers.
        let mut local = self.0.clone();
        let mut generator = &mut local;
        for value in values {
            *value = StandardNormal.sample::<&mut Xoshiro256PlusPlus>(&mut generator);
        }
        self.0 = local;
    }

    /// Fills `values` with ±1.
    pub(crate) fn fill_signs(&mut self, values: &mut [f64]) {
        for values in values.chunks_mut(u64::BITS as usize) {
            let bits = self.0.next_u64();
            for (place, value) in values.iter_mut().enumerate() {
                *value = if bits >> place & 1 == 1 { 1.0 } else { -1.0 };
            }
        }
    }

    /// Fills `values` with Student's t at the variance 1; with NaN if these `degrees` give it none.
    pub(crate) fn fill_student(&mut self, degrees: f64, values: &mut [f64]) {
        let scale = (1.0 - 2.0 / degrees).sqrt();
        match rand_distr::StudentT::new(degrees) {
            Ok(law) => values.fill_with(|| scale * self.0.sample(law)),
            Err(_) => values.fill(f64::NAN),
        }
    }

    /// A χ² number; 0 for no degrees of freedom.
    #[inline]
    pub fn chi_squared(&mut self, degrees: f64) -> f64 {
        rand_distr::ChiSquared::new(degrees).map_or(0.0, |law| self.0.sample(law))
    }

    /// A uniform number in [0, 1).
    pub fn uniform(&mut self) -> f64 {
        self.0.random()
    }

    /// A uniform index below `length`; 0 if there is none.
    pub fn index(&mut self, length: usize) -> usize {
        self.0.random_range(0..length.max(1))
    }

    /// A uniform point of the unit sphere in dimension `d`.
    pub fn direction(&mut self, d: usize) -> Vec<f64> {
        let mut direction = vec![0.0; d];
        self.fill_normal(&mut direction);
        normalize(&mut direction);
        direction
    }

    /// Puts `items` in a uniform order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        items.shuffle(&mut self.0);
    }
}
