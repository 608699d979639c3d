//! What sweeps still need, and how far they have come.

use serde_json::{Value, json};
use sindex_data::FreeMemory;
use sindex_lab::{CellPlan, FORMAT};

use crate::commands::outcome::Outcome;

/// The cells of some sweeps, each with its engine, memory and time: what `--dry-run` prints.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Plan {
    /// What each cell still costs.
    pub cells: Vec<CellPlan>,
    /// The threads that the time is reckoned for.
    pub threads: usize,
    pub(super) caveats: Vec<String>,
}

impl Plan {
    pub(super) fn new(cells: Vec<CellPlan>) -> Self {
        Self {
            cells,
            threads: rayon::current_num_threads(),
            caveats: Vec::new(),
        }
    }

    /// The trials still to run.
    pub fn remaining(&self) -> usize {
        count_remaining(&self.cells)
    }

    /// A rough estimate of the seconds that they take.
    pub fn seconds(&self) -> f64 {
        let on_one_thread: f64 = self.cells.iter().map(|cell| cell.seconds).sum();
        on_one_thread / self.threads as f64
    }

    /// The most bytes that one job takes.
    pub fn memory(&self) -> f64 {
        self.cells.iter().map(|cell| cell.memory).fold(0.0, f64::max)
    }

    /// The plan for a program.
    pub fn to_json(&self) -> Value {
        json!({
            "format": FORMAT,
            "cells": self.cells,
            "remaining": self.remaining(),
            "seconds": self.seconds(),
            "memory": self.memory(),
        })
    }

    /// What the reader of the plan should be warned of.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        let free = FreeMemory::now();
        if self.memory() > free.bytes() as f64 {
            notes.push(format!("the largest job does not fit in {}", free.limit()));
        }
        if self.cells.iter().any(|cell| cell.find.is_some() && cell.remaining > 0) {
            notes.push("a search is counted with all its `trials`, and ends sooner once its interval is narrow".into());
        }
        notes.extend_from_slice(&self.caveats);
        notes
    }
}

fn count_remaining(cells: &[CellPlan]) -> usize {
    cells.iter().map(|cell| cell.remaining).sum()
}

/// How many trials of some sweeps are done, pilots included: what `--status` prints.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Status {
    /// All trials.
    pub trials: usize,
    /// Those still to run.
    pub remaining: usize,
    /// The cells that they belong to.
    pub unfinished_cells: usize,
    pub(super) caveats: Vec<String>,
}

impl Status {
    /// Compares the plan for an empty folder with the plan for what is left.
    pub(super) fn new(from_scratch: &[CellPlan], left: &[CellPlan]) -> Self {
        let spared: usize = left.iter().map(|cell| cell.spared).sum();
        Self {
            trials: count_remaining(from_scratch).saturating_sub(spared),
            remaining: count_remaining(left),
            unfinished_cells: left.iter().filter(|cell| cell.remaining > 0).count(),
            caveats: Vec::new(),
        }
    }

    /// The trials that are finished.
    pub fn done(&self) -> usize {
        self.trials.saturating_sub(self.remaining)
    }
}

impl Outcome for Status {
    fn summary(&self) -> String {
        let progress = format!("{} of {} trials are done", self.done(), self.trials);
        if self.remaining == 0 {
            return progress;
        }
        format!(
            "{progress}; {} in {} cells are missing, and the same command runs only those",
            self.remaining, self.unfinished_cells
        )
    }

    fn to_json(&self) -> Value {
        json!({
            "format": FORMAT,
            "trials": self.trials,
            "done": self.done(),
            "remaining": self.remaining,
            "complete": self.remaining == 0,
        })
    }

    fn notes(&self) -> Vec<String> {
        self.caveats.clone()
    }
}
