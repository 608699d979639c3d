//! Which trials a folder holds, learned from the indices of its parts.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use super::index::{Index, WORTH_INDEXING};
use super::parts::{Finished, list_parts};
use super::record::{Content, Damage, read_lines};
use super::trial_set::TrialSet;
use crate::error::LabError;

/// The parts whose bytes are compared with their index. The others' indices are taken at their word.
#[derive(Clone, Copy)]
pub(super) enum Verify<'a> {
    All,
    Holding(&'a TrialSet),
    None,
}

/// A part, with an index that is up to date.
struct Indexed {
    path: PathBuf,
    index: Index,
    /// The trial of a last line that is sound but for its line break. No index covers such a line.
    unfinished: TrialSet,
    /// Whether this index is enough of an advance on the saved one to replace it.
    is_worth_saving: bool,
}

impl Indexed {
    fn read(folder: &Path, path: &Path, verify: Verify) -> io::Result<Self> {
        let mut index = Index::load(folder, path).unwrap_or_default();
        let must_verify = match verify {
            Verify::All => true,
            Verify::Holding(trials) => index.trials.meets(trials),
            Verify::None => false,
        };
        let is_wrong = index.length > path.metadata()?.len() || must_verify && !index.is_true_of(path)?;
        if is_wrong {
            index = Index::default();
        }

        let start = index.length;
        let mut unfinished = TrialSet::default();
        read_lines(path, start, |line| {
            if line.is_finished() {
                index.pass(line.bytes);
            }
            match line.content() {
                Content::Trial { digest, result } if line.is_finished() => index.trials.add(&digest, result.trial),
                Content::Trial { digest, result } => unfinished.add(&digest, result.trial),
                Content::Damaged => index.damaged_lines.push(index.lines),
                Content::Nothing => {}
            }
        })?;

        Ok(Self {
            path: path.into(),
            is_worth_saving: is_wrong || index.length - start > WORTH_INDEXING,
            index,
            unfinished,
        })
    }
}

#[derive(Default)]
pub(super) struct Inventory {
    parts: Vec<Indexed>,
    pub(super) trials: TrialSet,
    pub(super) damage: Damage,
}

impl Inventory {
    /// Nothing is written.
    pub(super) fn take(folder: &Path, verify: Verify) -> Result<Self, LabError> {
        let mut inventory = Self::default();
        for path in list_parts(folder)? {
            let part = Indexed::read(folder, &path, verify).map_err(|error| LabError::folder(&path, error))?;
            inventory.trials.add_all(&part.index.trials);
            inventory.trials.add_all(&part.unfinished);
            for &line in &part.index.damaged_lines {
                inventory.damage.add(&path, line);
            }
            inventory.parts.push(part);
        }
        inventory.trials.tidy();
        Ok(inventory)
    }

    /// Spares later readers the parsing that this one had to do.
    pub(super) fn save_indices(&mut self, folder: &Path) {
        for part in self.parts.iter_mut().filter(|part| part.is_worth_saving) {
            part.index.save(folder, &part.path);
        }
    }

    /// The finished trials of the cells with these digests, read from just the parts that have any.
    pub(super) fn read_cells(&self, digests: &HashSet<&str>) -> Result<Finished, LabError> {
        let has_any = |part: &&Indexed| {
            let mut held = part.index.trials.digests().chain(part.unfinished.digests());
            held.any(|digest| digests.contains(digest))
        };
        let parts: Vec<PathBuf> = self
            .parts
            .iter()
            .filter(has_any)
            .map(|part| part.path.clone())
            .collect();
        Finished::read_cells(&parts, |digest| digests.contains(digest))
    }
}
