//! Following a sweep's searches through the trials that are finished.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::threshold::Threshold;
use crate::stats::{Finding, Probe, Search, Trend};
use crate::sweep::cell_results::CellResults;
use crate::sweep::manifest::{Entry, Manifest, SearchEntry};
use crate::sweep::parts::Finished;

/// Settings of which more usually helps, and those of which more harms.
const HELPFUL: [&str; 7] = ["delta", "n", "steps", "time", "passes", "repeat", "width"];
const HARMFUL: [&str; 2] = ["d", "noise"];

/// Trials that a search waits for.
pub(in crate::sweep) struct Wanted {
    pub(in crate::sweep) cell: usize,
    pub(in crate::sweep) trials: Vec<usize>,
}

/// One search on its way.
pub(in crate::sweep) struct Climb<'a> {
    pub(in crate::sweep) entry: &'a SearchEntry,
    /// The indices of its cells, in increasing value.
    pub(in crate::sweep) rungs: Vec<usize>,
    search: Search,
    /// Empty once it is over.
    round: Vec<Probe>,
}

impl<'a> Climb<'a> {
    /// `None` if the manifest describes no search.
    fn new(entry: &'a SearchEntry, rungs: Vec<(usize, f64)>) -> Option<Self> {
        let expected = match entry.key.as_str() {
            key if HELPFUL.contains(&key) => Some(Trend::Rising),
            key if HARMFUL.contains(&key) => Some(Trend::Falling),
            _ => None,
        };
        let (rungs, values): (Vec<usize>, Vec<f64>) = rungs.into_iter().unzip();
        let search = Search::new(&values, entry.within, entry.trials)?.expecting(expected);
        Some(Self {
            entry,
            rungs,
            round: search.next_round(),
            search,
        })
    }

    fn catch_up(&mut self, cells: &[Entry], finished: &Finished) {
        let has_succeeded = |place: usize, trial: usize| {
            let Entry { digest, settings, .. } = &cells[self.rungs[place]];
            let result = finished.get(digest, trial)?;
            Some(result.has_succeeded(settings) == Some(true))
        };
        while !self.round.is_empty() && self.search.advance(has_succeeded) {
            self.round = self.search.next_round();
        }
    }

    pub(in crate::sweep) fn is_over(&self) -> bool {
        self.round.is_empty()
    }

    /// The trials of its finished rounds.
    pub(in crate::sweep) fn spent(&self) -> usize {
        self.search.trials()
    }

    /// Smaller is better: how much of the setting it takes for half of the trials to succeed.
    fn difficulty(&self) -> f64 {
        let falls = self.search.trend() == Some(Trend::Falling);
        match (self.search.finding(), falls) {
            (Finding::Measured(found), false) => found.value,
            (Finding::Measured(found), true) => -found.value,
            (Finding::AtMost(bound), false) => bound,
            (Finding::AtLeast(bound), true) => -bound,
            _ => f64::INFINITY,
        }
    }
}

/// Some searches of a sweep, by their indices.
pub(in crate::sweep) struct Replay<'a> {
    cells: &'a [Entry],
    climbs: BTreeMap<usize, Climb<'a>>,
}

impl<'a> Replay<'a> {
    /// The searches whose [leader](SearchEntry::leader) `is_wanted`, before any trial.
    pub(in crate::sweep) fn new(manifest: &'a Manifest, is_wanted: impl Fn(usize) -> bool) -> Self {
        let is_listed = |search: usize| {
            manifest
                .searches
                .get(search)
                .is_some_and(|entry| is_wanted(entry.leader(search)))
        };
        let mut rungs: BTreeMap<usize, Vec<(usize, f64)>> = BTreeMap::new();
        // Most sweeps have no search, and may have many cells and shards.
        let cells = if manifest.searches.is_empty() {
            &[][..]
        } else {
            &manifest.cells
        };
        for (index, cell) in cells.iter().enumerate() {
            if let Some(rung) = cell.rung.filter(|rung| is_listed(rung.search)) {
                rungs.entry(rung.search).or_default().push((index, rung.value));
            }
        }

        let climb = |(index, rungs): (usize, _)| Some((index, Climb::new(&manifest.searches[index], rungs)?));
        Self {
            cells: &manifest.cells,
            climbs: rungs.into_iter().filter_map(climb).collect(),
        }
    }

    /// Those of the cells that it may read.
    pub(in crate::sweep) fn digests(&self) -> HashSet<&'a str> {
        let rungs = self.climbs.values().flat_map(|climb| &climb.rungs);
        rungs.map(|&cell| self.cells[cell].digest.as_str()).collect()
    }

    /// Takes each search as far as the `finished` trials go.
    pub(in crate::sweep) fn catch_up(&mut self, finished: &Finished) {
        // A candidate that has not won has no trials, unless another search shares them. Those do no harm.
        for climb in self.climbs.values_mut() {
            climb.catch_up(self.cells, finished);
        }
    }

    /// The searches that count: each pilot, and each that is reported. Until a tuning is decided, its first candidate
    /// stands in for the winner, and is marked as not ready.
    pub(in crate::sweep) fn current(&self) -> Vec<(&Climb<'a>, Readiness)> {
        let mut best: BTreeMap<usize, (f64, usize)> = BTreeMap::new();
        let mut undecided = BTreeSet::new();
        for (&index, pilot) in self.climbs.iter().filter(|(_, climb)| climb.entry.is_pilot()) {
            // Each pilot follows its candidate, and of equals the first wins.
            let (leader, score) = (pilot.entry.leader(index), (pilot.difficulty(), index.saturating_sub(1)));
            let so_far = best.entry(leader).or_insert(score);
            if score.0 < so_far.0 {
                *so_far = score;
            }
            undecided.extend((!pilot.is_over()).then_some(leader));
        }

        let readiness = |index: usize, entry: &SearchEntry| {
            let leader = entry.leader(index);
            match best.get(&leader).filter(|_| !entry.is_pilot()) {
                None => Some(Readiness::Ready),
                Some(_) if undecided.contains(&leader) => (index == leader).then_some(Readiness::Waiting),
                Some(&(_, winner)) => (index == winner).then_some(Readiness::Ready),
            }
        };
        let mut current = Vec::new();
        for (&index, climb) in &self.climbs {
            current.extend(readiness(index, climb.entry).map(|readiness| (climb, readiness)));
        }
        current
    }

    /// The trials of each search's next round that are not `finished`, each once.
    pub(in crate::sweep) fn wanted(&self, finished: &Finished) -> Vec<Wanted> {
        let mut seen = HashSet::new();
        let mut wanted = Vec::new();
        for (climb, _) in self.current().into_iter().filter(|(_, is)| *is == Readiness::Ready) {
            for probe in &climb.round {
                let cell = climb.rungs[probe.place];
                let digest = &self.cells[cell].digest;
                let is_new = |&trial: &usize| finished.get(digest, trial).is_none() && seen.insert((digest, trial));
                let trials: Vec<usize> = probe.trials.clone().filter(is_new).collect();
                wanted.extend((!trials.is_empty()).then_some(Wanted { cell, trials }));
            }
        }
        wanted
    }

    /// What each reported search has found, and the cells that it has asked for. `results_of` gives a cell with so many
    /// trials planned, and with those of them that are finished.
    pub(in crate::sweep) fn results(
        &self,
        results_of: impl Fn(&Entry, usize) -> CellResults,
    ) -> (Vec<Threshold>, Vec<CellResults>) {
        let (mut thresholds, mut cells) = (Vec::new(), Vec::new());
        for (climb, readiness) in self.current().into_iter().filter(|(climb, _)| !climb.entry.is_pilot()) {
            let is_over = climb.is_over() && readiness == Readiness::Ready;
            for (place, &cell) in climb.rungs.iter().enumerate() {
                let pending = climb.round.iter().find(|probe| probe.place == place);
                let planned = pending.map_or(climb.search.trials_at(place), |probe| probe.trials.end);
                cells.extend((planned > 0).then(|| results_of(&self.cells[cell], planned)));
            }

            let mut point = results_of(&self.cells[climb.rungs[0]], 0);
            point.given = climb.entry.given.clone();
            thresholds.push(Threshold {
                point,
                key: climb.entry.key.clone(),
                tuned: climb.entry.tuned.clone().filter(|_| readiness == Readiness::Ready),
                finding: is_over.then(|| climb.search.finding()),
                trials: climb.spent(),
                is_cut_short: is_over && climb.search.is_cut_short(),
            });
        }
        (thresholds, cells)
    }
}

/// Whether a search may run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::sweep) enum Readiness {
    Ready,
    /// Its pilots have not named the winner.
    Waiting,
}
