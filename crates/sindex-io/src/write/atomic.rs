//! Replacing a file in one step, so that an interruption leaves no half of one.

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::error::{Fault, IoError};

/// Makes `path`, and any folder above it, from what `fill` writes. On any failure an older file stays as it was.
pub fn write_atomically(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> Result<(), IoError> {
    write_and_rename(path, fill).map_err(|error| Fault::System(error).in_file(path))
}

/// An empty file that can be renamed to `path`, and is removed unless it is.
pub(super) fn draft_beside(path: &Path) -> io::Result<NamedTempFile> {
    let folder = match path.parent() {
        Some(parent) if !parent.as_os_str().is_empty() => parent,
        _ => Path::new("."),
    };
    std::fs::create_dir_all(folder)?;

    // A rename is atomic only within one file system. `create_new` gives the usual permissions, not private ones.
    tempfile::Builder::new().make_in(folder, |path| File::create_new(path))
}

fn write_and_rename(path: &Path, fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>) -> io::Result<()> {
    let draft = draft_beside(path)?;
    let mut writer = BufWriter::new(draft.as_file());
    fill(&mut writer)?;
    writer.into_inner()?.sync_all()?;

    draft.persist(path)?;
    Ok(())
}
