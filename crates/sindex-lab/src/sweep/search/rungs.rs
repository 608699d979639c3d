//! The cells and the entries of a sweep's searches.

use std::collections::HashMap;

use super::range::{Find, Range};
use crate::error::LabError;
use crate::settings::Settings;
use crate::stats::Within;
use crate::sweep::cells::{Cell, Request};
use crate::sweep::manifest::{Given, Role, Rung, SearchEntry};
use crate::sweep::tuning::PILOT_SEED_BIT;

/// A pilot only ranks its rivals, so its interval may be this many times as wide, which takes the square of that fewer
/// trials.
const PILOT_COARSENESS: f64 = 2.0;
/// A pilot's survey and first rounds.
const LEAST_PILOT_TRIALS: usize = 40;
/// A rung's seed differs from the sweep's in these bits, which leave a small seed exact as a double.
const RUNG_SEED_BITS: u64 = 0x000F_FFFF_0000_0000;

/// A point of the grid at which a search is asked for.
pub(in crate::sweep) struct SearchPoint<'a> {
    pub(in crate::sweep) find: &'a Find,
    pub(in crate::sweep) settings: &'a Settings,
    /// The index of its series, and the key under `best_of`.
    pub(in crate::sweep) series: usize,
    pub(in crate::sweep) best_of: Option<&'static str>,
}

/// Makes the cell of some settings.
pub(in crate::sweep) type MakeCell<'a> = &'a mut dyn FnMut(&Settings) -> Result<Cell, LabError>;

/// The searches of a sweep that is being read.
#[derive(Default)]
pub(in crate::sweep) struct Searches {
    pub(in crate::sweep) entries: Vec<SearchEntry>,
    first_candidates: HashMap<(usize, Given), usize>,
}

impl Searches {
    /// Adds the search at `point`, under `best_of` with its pilot, and returns their rungs.
    pub(in crate::sweep) fn add(&mut self, point: &SearchPoint, make: MakeCell) -> Result<Vec<Request>, LabError> {
        let mut settings = point.settings.clone();
        settings.values.entry("block").or_insert_with(|| "1".into());
        let range = point.find.range(&settings, |settings| Ok(make(settings)?.run))?;

        let is_other = |key: &str| key != point.find.key && Some(key) != point.best_of;
        let others = point.settings.values.iter().filter(|(key, _)| is_other(key));
        let given: Given = others.map(|(key, value)| (key.to_string(), value.clone())).collect();
        let role = point.best_of.map(|_| {
            let first = self.first_candidates.entry((point.series, given.clone()));
            Role {
                first_candidate: *first.or_insert(self.entries.len()),
                is_pilot: false,
            }
        });
        let entry = SearchEntry {
            key: point.find.key.into(),
            within: range.within,
            trials: range.trials,
            given,
            role,
            tuned: point
                .best_of
                .and_then(|key| Some((key.into(), settings.get(key)?.into()))),
        };

        let mut requests = Vec::new();
        let pilot = pilot_of(&entry);
        for entry in [entry].into_iter().chain(pilot) {
            requests.extend(self.rungs(&entry, &range, &settings, point.find.key, make)?);
            self.entries.push(entry);
        }
        Ok(requests)
    }

    /// Those of the search that is to be added next.
    fn rungs(
        &self,
        entry: &SearchEntry,
        range: &Range,
        settings: &Settings,
        key: &str,
        make: MakeCell,
    ) -> Result<Vec<Request>, LabError> {
        let (coarseness, seed_bit) = if entry.is_pilot() {
            (PILOT_COARSENESS, PILOT_SEED_BIT)
        } else {
            (1.0, 0)
        };
        let settings = settings.clone().with("trials", 1)?;

        let mut rungs: Vec<Request> = Vec::new();
        for text in range.texts(coarseness) {
            let mut cell = make(&settings.clone().with(key, &text)?)?;
            let last = rungs.last().and_then(|request| request.cell.rung);
            let is_new = |value: &f64| last.is_none_or(|last| *value > last.value);
            let Some(value) = range.value_in(&cell.run, &text).filter(is_new) else {
                continue;
            };

            // With one seed for all values their trials would be paired, and the interval needs them independent.
            let text = range.text_of(value);
            let own_bits = (u64::from(crc32fast::hash(text.as_bytes())) << 32) & RUNG_SEED_BITS;
            cell = cell.with_seed(cell.run.settings().seed ^ own_bits ^ seed_bit);
            cell.given = entry.given.clone();
            cell.given.insert(key.into(), text);
            cell.rung = Some(Rung {
                search: self.entries.len(),
                value,
            });
            rungs.push(Request {
                cell,
                tuned_series: None,
            });
        }
        Ok(rungs)
    }
}

fn pilot_of(candidate: &SearchEntry) -> Option<SearchEntry> {
    let trials = (candidate.trials as f64 / PILOT_COARSENESS.powi(2)) as usize;
    Some(SearchEntry {
        within: match candidate.within {
            Within::Absolute(width) => Within::Absolute(PILOT_COARSENESS * width),
            Within::Relative(share) => Within::Relative((1.0 + share).powf(PILOT_COARSENESS) - 1.0),
        },
        trials: trials.max(LEAST_PILOT_TRIALS).min(candidate.trials),
        role: Some(Role {
            is_pilot: true,
            ..candidate.role?
        }),
        ..candidate.clone()
    })
}
