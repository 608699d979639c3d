//! Going on in a folder with the engines that began it.
//!
//! A cell is what the user asked for; the folder records what `auto` chose for it. Engines agree only in law or to a
//! tolerance, so a cell that is begun keeps its engine and design, whatever `auto` would choose today.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::cells::{Cell, KeptDefaults, Request, Sweep};
use super::digest::question;
use super::kept_defaults::BegunCells;
use super::manifest::{Entry, Given, Manifest};
use crate::engines::{REVISION, settle};
use crate::run::Run;
use crate::settings::{AUTO, DesignKind, EngineKind};

impl Sweep {
    /// Whether `folder` was begun by this very sweep, on whichever engines of today's revision.
    pub fn began(&self, folder: &Path) -> bool {
        let Ok(Some(stored)) = Manifest::read(folder) else {
            return false;
        };
        if stored.revision != REVISION {
            return false;
        }
        let stored_digests = stored.cells.iter().map(|entry| &entry.digest);
        self.adopting(&stored)
            .cells
            .iter()
            .map(|cell| &cell.digest)
            .eq(stored_digests)
    }

    /// This sweep, with each default and each `auto` settled as `stored` records it.
    pub(super) fn adopting(&self, stored: &Manifest) -> Cow<'_, Self> {
        let mut by_question: HashMap<String, Vec<&Entry>> = HashMap::new();
        // Many series may repeat one cell, and each of them would search all the repeats.
        let mut seen = HashSet::new();
        for entry in &stored.cells {
            if seen.insert((&entry.digest, left_to_auto(&entry.given))) {
                by_question.entry(question(&entry.settings)).or_default().push(entry);
            }
        }

        let (begun, mut kept_defaults) = (BegunCells::new(stored), KeptDefaults::new());
        let mut adopted = Vec::new();
        for Request { cell, .. } in &self.requests {
            let with_old_defaults = begun.with_old_defaults(cell, &mut kept_defaults);
            let cell = with_old_defaults.as_ref().unwrap_or(cell);
            let entries = by_question.get(&question(cell.run.settings()));
            adopted.push(entries.and_then(|entries| cell.as_begun(entries)).or(with_old_defaults));
        }
        if adopted.iter().all(Option::is_none) {
            return Cow::Borrowed(self);
        }

        let updated = |(request, adopted): (&Request, Option<Cell>)| Request {
            cell: adopted.unwrap_or_else(|| request.cell.clone()),
            tuned_series: request.tuned_series,
        };
        Cow::Owned(Self {
            kept_defaults,
            inputs: self.inputs.clone(),
            replace: self.replace,
            ..Self::new(
                self.requests.iter().zip(adopted).map(updated).collect(),
                self.searches.clone(),
            )
        })
    }
}

impl Cell {
    /// The cell as one of `entries` began it, if that was on another engine or design.
    fn as_begun(&self, entries: &[&Entry]) -> Option<Self> {
        let same_request = || {
            entries
                .iter()
                .filter(|entry| left_to_auto(&entry.given) == left_to_auto(&self.given))
        };
        if same_request().any(|entry| entry.digest == self.digest) {
            return None;
        }
        same_request().find_map(|entry| {
            let begun = self.on(entry.settings.engine, entry.settings.design)?;
            (begun.digest == entry.digest).then_some(begun)
        })
    }

    /// The cell on this engine and design, if they serve it and the user did not ask for others.
    fn on(&self, engine: EngineKind, design: DesignKind) -> Option<Self> {
        let plan = &self.run.plan;
        if plan.asked.engine.unwrap_or(engine) != engine || plan.asked.design.unwrap_or(design) != design {
            return None;
        }
        let plan = settle(plan.clone(), engine, design).ok()?;
        Some(self.with_run(Run { plan }))
    }
}

/// Whether the engine, and whether the design, was left to `auto`.
fn left_to_auto(given: &Given) -> [bool; 2] {
    ["engine", "design"].map(|key| {
        given
            .get(key)
            .is_none_or(|value| value.trim().eq_ignore_ascii_case(AUTO))
    })
}
