//! One line of a part: a finished trial.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::seal::Seal;
use crate::point::{NetworkState, PathPoint};
use crate::run::TrialResult;

/// How the name of a part of format 2 ends. Every line of such a part must have its checksum, so one that has lost it
/// cannot pass for a line of format 1.
pub(super) const SEALED_ENDING: &str = ".v2.jsonl";
const OPENING: &[u8] = b"{\"cell\":\"";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored<'a> {
    #[serde(borrow)]
    cell: Cow<'a, str>,
    result: TrialResult,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    path: Vec<PathPoint>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    network_path: Vec<NetworkState>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    observed_path: ObservedPath,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    coarse: Option<Coarse>,
    #[serde(default, skip_serializing, borrow)]
    crc32: Option<Cow<'a, str>>,
}

type ObservedPath = BTreeMap<String, Vec<Option<f64>>>;

/// The coarse run of a repeat at d = ∞.
#[derive(Serialize, Deserialize)]
struct Coarse {
    result: Box<TrialResult>,
    path: Vec<PathPoint>,
    observed_path: ObservedPath,
}

impl Coarse {
    fn new(mut result: Box<TrialResult>) -> Self {
        Self {
            path: std::mem::take(&mut result.path),
            observed_path: std::mem::take(&mut result.observed_path),
            result,
        }
    }

    fn into_result(mut self) -> Box<TrialResult> {
        self.result.path = self.path;
        self.result.observed_path = self.observed_path;
        self.result
    }
}

/// Appends the line of a trial of the cell `digest`.
pub(super) fn write_record(digest: &str, mut result: TrialResult, bytes: &mut Vec<u8>) -> io::Result<()> {
    let stored = Stored {
        cell: digest.into(),
        path: std::mem::take(&mut result.path),
        network_path: std::mem::take(&mut result.network_path),
        observed_path: std::mem::take(&mut result.observed_path),
        coarse: result.coarse.take().map(Coarse::new),
        result,
        crc32: None,
    };
    Seal::Line.write(&stored, bytes)
}

/// A line as it was read.
pub(super) struct Line<'a> {
    pub(super) bytes: &'a [u8],
    needs_seal: bool,
}

#[expect(clippy::large_enum_variant, reason = "nearly every line is a trial")]
pub(super) enum Content<'a> {
    Trial {
        digest: Cow<'a, str>,
        result: TrialResult,
    },
    /// A blank line, or a last line that is unfinished: it is being written, or a kill has torn it.
    Nothing,
    Damaged,
}

impl<'a> Line<'a> {
    pub(super) fn is_finished(&self) -> bool {
        self.bytes.ends_with(b"\n")
    }

    /// The digest that it opens with. That is quick to find, but unchecked.
    pub(super) fn claimed_digest(&self) -> Option<&str> {
        let mut texts = self.bytes.strip_prefix(OPENING)?.split(|&byte| byte == b'"');
        str::from_utf8(texts.next()?).ok()
    }

    pub(super) fn content(&self) -> Content<'a> {
        let is_sound = |stored: &Stored| match stored.crc32 {
            Some(_) => Seal::Line.is_intact(self.bytes),
            None => !self.needs_seal,
        };
        match serde_json::from_slice(self.bytes).ok().filter(is_sound) {
            Some(stored) => Content::Trial {
                digest: stored.cell,
                result: TrialResult {
                    path: stored.path,
                    network_path: stored.network_path,
                    observed_path: stored.observed_path,
                    coarse: stored.coarse.map(Coarse::into_result),
                    ..stored.result
                },
            },
            None if !self.is_finished() || self.bytes.trim_ascii().is_empty() => Content::Nothing,
            None => Content::Damaged,
        }
    }
}

/// Shows `visit` each line of `part` from byte `start` on.
pub(super) fn read_lines(part: &Path, start: u64, mut visit: impl FnMut(Line)) -> io::Result<()> {
    let needs_seal = part.to_string_lossy().ends_with(SEALED_ENDING);
    let mut reader = BufReader::new(File::open(part)?);
    reader.seek(SeekFrom::Start(start))?;

    let mut bytes = Vec::new();
    while reader.read_until(b'\n', &mut bytes)? > 0 {
        let line = Line {
            bytes: &bytes,
            needs_seal,
        };
        let is_finished = line.is_finished();
        visit(line);

        // What its writer adds after this would be the rest of that line, and not a new one.
        if !is_finished {
            break;
        }
        bytes.clear();
    }
    Ok(())
}

/// The damaged lines of a folder.
#[derive(Debug, Clone, Default)]
pub(super) struct Damage {
    lines: usize,
    /// The part and line of the first.
    first: Option<(PathBuf, usize)>,
}

impl Damage {
    pub(super) fn add(&mut self, part: &Path, line: usize) {
        self.lines += 1;
        self.first.get_or_insert_with(|| (part.into(), line));
    }

    /// What the user is told while trials are missing. Once they are made up for, the damage no longer matters.
    pub(super) fn note(&self) -> Option<String> {
        let (part, line) = self.first.as_ref()?;
        let place = format!("line {line} of {}", part.display());
        let subject = match self.lines {
            1 => format!("{place} is damaged and is not used"),
            lines => format!("{lines} lines are damaged and are not used, the first being {place}"),
        };
        Some(format!("{subject}; a run of the sweep computes the lost trials again"))
    }
}
