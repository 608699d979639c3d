//! A grid of runs, computed into a folder.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use sha2::{Digest, Sha256};

use crate::contest::{PILOT_SEED_BIT, Role, winners};
use crate::grid::Grid;
use crate::resolve::MAX_TRIALS;
use crate::schedule::{Job, deal, run_jobs};
use crate::store::{self, Entry, Finished, Log, Manifest};
use crate::{Control, LabError, Results, Run, Scale, available_memory};

const MAX_FILE_BYTES: u64 = 4 << 20;

/// One point of a grid.
#[derive(Clone)]
#[non_exhaustive]
pub struct Cell {
    /// The label of its series.
    pub label: Option<String>,
    /// Its settings.
    pub run: Run,
    /// Names everything that its trials depend on.
    pub(crate) digest: String,
    role: Option<Role>,
    given: std::collections::BTreeMap<String, String>,
}

/// What one cell still costs.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct CellPlan {
    /// The label of its series.
    pub label: Option<String>,
    /// Its settings, the engine among them.
    pub settings: crate::Resolved,
    /// Whether it is a pilot of `best_of`.
    pub pilot: bool,
    /// The trials still to run.
    pub remaining: usize,
    /// The most bytes that one of its jobs takes.
    pub memory: f64,
    /// A rough estimate of the seconds still needed, on one core.
    pub seconds: f64,
}

impl Cell {
    /// A name for everything that the cell's trials depend on.
    pub fn digest(&self) -> &str {
        &self.digest
    }

    /// The sweep of this cell alone.
    pub fn alone(&self) -> Sweep {
        Sweep { cells: vec![Self { label: None, role: None, ..self.clone() }] }
    }
}

/// Part `index` of `count`, from 0. Parts are of about equal cost.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// The most shards that a sweep is cut into.
    pub const MOST: usize = 100_000;
    /// The only part of one.
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// The part `by` places on. Sweeps that are sharded together use it, so that their largest jobs fall apart.
    pub fn rotated(self, by: usize) -> Self {
        Self { index: (self.index + by % self.count) % self.count, ..self }
    }
}

impl std::str::FromStr for Shard {
    type Err = LabError;

    fn from_str(text: &str) -> Result<Self, LabError> {
        match text.split_once('/').map(|(index, count)| (index.trim().parse(), count.trim().parse())) {
            Some((Ok(index), Ok(count))) if index < count && count <= Self::MOST => Ok(Self { index, count }),
            _ => Err(LabError::setting(
                "shard",
                format!("`{text}` is not i/N with i from 0 to N − 1 and N at most {}", Self::MOST),
            )),
        }
    }
}

/// The cells of a sweep file, each checked.
#[derive(Clone)]
pub struct Sweep {
    pub(crate) cells: Vec<Cell>,
}

fn digest(run: &Run, data: &[u8]) -> String {
    let mut settings = run.settings.to_map();
    // Keys that are unset or neutral are left out, so that a key added later does not orphan stored results.
    settings.retain(|key, value| match key.as_str() {
        "trials" | "data" | "success" => false,
        "student" => *value != run.settings.link,
        "noise" => *value != 0.0,
        "init" => *value != "random",
        _ => !value.is_null(),
    });
    settings.sort_keys();
    let hash =
        Sha256::new().chain_update(serde_json::Value::Object(settings).to_string()).chain_update(data).finalize();
    hash[..10].iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Sweep {
    /// Reads a sweep file. A relative `data` path is taken from the file's folder.
    pub fn read(path: &Path, scale: Scale) -> Result<Self, LabError> {
        Self::read_copy(path, scale, path.parent().unwrap_or(Path::new("")))
    }

    /// Reads a copy of a sweep file whose original lies in `home`.
    pub fn read_copy(path: &Path, scale: Scale, home: &Path) -> Result<Self, LabError> {
        let fail = |problem: String| LabError::Data { path: path.into(), problem };
        if path.metadata().is_ok_and(|metadata| metadata.len() > MAX_FILE_BYTES) {
            return Err(fail("a sweep file is at most 4 MB".into()));
        }
        let text = std::fs::read_to_string(path)
            .map_err(|error| fail(format!("{error}; a sweep file is TOML, saved as UTF-8")))?;
        Self::parse_in(&text, scale, home).map_err(|error| fail(error.to_string()))
    }

    /// Parses the text of a sweep file.
    pub fn parse(text: &str, scale: Scale) -> Result<Self, LabError> {
        Self::parse_in(text, scale, Path::new(""))
    }

    fn parse_in(text: &str, scale: Scale, folder: &Path) -> Result<Self, LabError> {
        let Grid { series, cells: grid } = Grid::parse(text, scale)?;
        let (mut cells, mut seen, mut files) = (Vec::new(), HashSet::new(), HashMap::new());
        let mut contests = HashMap::new();
        for (index, settings) in grid {
            let mut resolve = || -> Result<(Run, Vec<u8>), LabError> {
                let file = (settings.get("data").map(String::from), settings.get("precision").map(String::from));
                if !files.contains_key(&file) {
                    let located = file
                        .0
                        .iter()
                        .try_fold(settings.clone(), |all, path| all.with("data", folder.join(path).display()))?;
                    let data = located.load_data()?;
                    files
                        .insert(file.clone(), (data.as_ref().map(|data| data.fingerprint()).unwrap_or_default(), data));
                }
                let (fingerprint, data) = &files[&file];
                Ok((settings.resolve_with(data.clone())?, fingerprint.clone()))
            };
            let (mut run, fingerprint) = resolve().map_err(|error| series[index].locate(error))?;
            let given = settings
                .0
                .iter()
                .filter(|&(&key, _)| Some(key) != series[index].best_of)
                .map(|(key, value)| (key.to_string(), value.clone()));
            let given: std::collections::BTreeMap<String, String> = given.collect();
            let cell = |run: &Run, role: Option<Role>| Cell {
                given: given.clone(),
                label: series[index].label.clone(),
                digest: digest(run, &fingerprint),
                run: run.clone(),
                role,
            };
            if !seen.insert((series[index].label.clone(), digest(&run, &fingerprint), run.settings.trials)) {
                continue;
            }
            if series[index].best_of.is_none() {
                cells.push(cell(&run, None));
                continue;
            }
            let contest = *contests.entry((index, given.clone())).or_insert(cells.len());
            cells.push(cell(&run, Some(Role { contest, is_pilot: false })));
            run.settings.seed ^= PILOT_SEED_BIT;
            run.settings.record_every = 0;
            cells.push(cell(&run, Some(Role { contest, is_pilot: true })));
        }
        if cells.iter().map(|cell| cell.run.settings.trials as u64).sum::<u64>() > MAX_TRIALS {
            return Err(LabError::SweepFile(format!(
                "the sweep has more than {MAX_TRIALS} trials; split it into several"
            )));
        }
        Ok(Self { cells })
    }

    /// The cells, in the order of the file. Under `best_of`, each candidate is followed by its pilot.
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    fn manifest(&self) -> Manifest {
        let entry = |cell: &Cell| Entry {
            digest: cell.digest.clone(),
            label: cell.label.clone(),
            settings: cell.run.settings.clone(),
            role: cell.role,
            given: cell.given.clone(),
        };
        Manifest::new(self.cells.iter().map(entry).collect())
    }

    /// The jobs of each of `count` shards, whether done or not, so that shards do not move as work gets done. A
    /// contest goes whole to one shard, which then needs no other's pilots.
    fn hands(&self, count: usize) -> Vec<Vec<Job>> {
        let (mut planned, mut bundles, mut contests) = (HashSet::new(), Vec::<Vec<Job>>::new(), HashMap::new());
        for (index, cell) in self.cells.iter().enumerate() {
            for mut job in cell.run.jobs(index) {
                job.trials.retain(|&trial| cell.role.is_some() || planned.insert((&cell.digest, trial)));
                let bundle =
                    cell.role.map_or(bundles.len(), |role| *contests.entry(role.contest).or_insert(bundles.len()));
                bundles.resize_with(bundles.len().max(bundle + 1), Vec::new);
                bundles[bundle].push(job);
            }
        }
        deal(bundles, count)
    }

    /// Those of `jobs` that are still to do. Until a contest is decided its first candidate stands in for the winner.
    fn unfinished(&self, jobs: Vec<Job>, finished: &Finished, winners: &HashMap<usize, usize>) -> Vec<Job> {
        let is_wanted = |job: &Job| {
            self.cells[job.cell]
                .role
                .is_none_or(|role| role.is_pilot || job.cell == *winners.get(&role.contest).unwrap_or(&role.contest))
        };
        let unfinished = |Job { cell, mut trials, .. }: Job| {
            let done = finished.get(&self.cells[cell].digest);
            trials.retain(|trial| done.is_none_or(|done| !done.contains_key(trial)));
            (!trials.is_empty()).then(|| self.cells[cell].run.job(cell, trials))
        };
        jobs.into_iter().filter(is_wanted).filter_map(unfinished).collect()
    }

    fn jobs(&self, finished: &Finished, shard: Shard) -> Vec<Job> {
        self.unfinished(
            self.hands(shard.count).swap_remove(shard.index),
            finished,
            &winners(&self.manifest().cells, finished),
        )
    }

    fn finished_in(&self, folder: Option<&Path>) -> Result<Finished, LabError> {
        folder.map_or(Ok(Finished::new()), |folder| self.manifest().check(folder).and_then(|_| store::finished(folder)))
    }

    /// What each cell costs, beyond what `folder` holds. Nothing is written.
    pub fn plan(&self, folder: Option<&Path>) -> Result<Vec<CellPlan>, LabError> {
        let plan = |cell: &Cell| {
            let (label, settings, pilot) =
                (cell.label.clone(), cell.run.settings.clone(), cell.role.is_some_and(|role| role.is_pilot));
            CellPlan { label, settings, pilot, remaining: 0, memory: cell.run.memory(), seconds: 0.0 }
        };
        let mut plans: Vec<CellPlan> = self.cells.iter().map(plan).collect();
        for job in self.jobs(&self.finished_in(folder)?, Shard::WHOLE) {
            plans[job.cell].remaining += job.trials.len();
            plans[job.cell].seconds += job.seconds;
        }
        Ok(plans)
    }

    /// The likely seconds, on one core, of what `folder` still lacks.
    pub fn remaining_seconds(&self, folder: &Path) -> Result<f64, LabError> {
        Ok(self.plan(Some(folder))?.iter().map(|plan| plan.seconds).sum())
    }

    /// The indices of those of `count` shards that `folder` lacks something of.
    pub fn unfinished_shards(&self, folder: &Path, count: usize) -> Result<Vec<usize>, LabError> {
        let finished = self.finished_in(Some(folder))?;
        let winners = winners(&self.manifest().cells, &finished);
        let hands = self.hands(count.min(Shard::MOST)).into_iter().enumerate();
        Ok(hands
            .filter_map(|(index, jobs)| (!self.unfinished(jobs, &finished, &winners).is_empty()).then_some(index))
            .collect())
    }

    /// Computes what `folder` lacks of `shard`, then writes its tables from all that it holds.
    pub fn execute(&self, folder: &Path, shard: Shard, control: &Control) -> Result<Results, LabError> {
        let (results, available) =
            (self.cells.iter().map(|cell| cell.run.result_memory(false)).sum(), available_memory() as f64);
        let jobs = self.jobs(&store::finished(folder)?, shard);
        jobs.iter().try_for_each(|job| self.cells[job.cell].run.check_memory(results, available))?;
        self.manifest().claim(folder)?;
        if !jobs.is_empty() {
            let log = Mutex::new(Log::create(folder)?);
            let work = |job: &Job| {
                let cell = &self.cells[job.cell];
                let trials = cell.run.train(&job.trials, control)?;
                log.lock().unwrap_or_else(PoisonError::into_inner).append(&cell.digest, trials)
            };
            control.expect(jobs.iter().map(|job| job.seconds).sum());
            let (waiting, ready): (Vec<Job>, Vec<Job>) =
                jobs.into_iter().partition(|job| self.cells[job.cell].role.is_some_and(|role| !role.is_pilot));
            let has_contests = !waiting.is_empty() || ready.iter().any(|job| self.cells[job.cell].role.is_some());
            run_jobs(ready, control, work)?;
            if has_contests {
                run_jobs(self.jobs(&store::finished(folder)?, shard), control, work)?;
            }
        }
        self.merge(folder)
    }

    /// Writes the tables from what `folder` holds, and computes nothing.
    pub fn merge(&self, folder: &Path) -> Result<Results, LabError> {
        let manifest = self.manifest();
        manifest.claim(folder)?;
        let gather = || store::finished(folder).map(|finished| Results::gather(&manifest, &finished));
        let results = gather()?;
        results.write(folder)?;
        if !results.is_complete() {
            // Another process may have finished meanwhile, and these tables may just have replaced its full ones.
            let latest = gather()?;
            if latest.is_complete() {
                latest.write(folder)?;
                return Ok(latest);
            }
        }
        Ok(results)
    }
}
