//! A folder of frames, in the order that a person would number them.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::format::PictureFormat;
use super::order::natural_order;
use super::stack::Stack;
use crate::error::{Fault, IoError};
use crate::memory::tensor::Tensor;
use crate::refusal::Refusal;

/// A file with one of these endings is a frame, so it is not passed over if it is damaged.
const ENDINGS: [&str; 3] = ["png", "tif", "tiff"];

const NO_FRAMES: Refusal = Refusal::new(
    "a folder with no PNG or TIFF frames",
    "name the file that holds the data",
);

/// Hidden files, and those of other kinds, are passed over.
pub(crate) fn read_folder(folder: &Path, memory: u64) -> Result<Tensor, IoError> {
    let paths = frame_paths(folder).map_err(|fault| fault.in_file(folder))?;

    let mut stack = Stack::new(memory);
    for path in paths {
        add_file(&path, &mut stack).map_err(|fault| fault.in_file(&path))?;
    }
    stack.into_tensor().map_err(|fault| fault.in_file(folder))
}

fn frame_paths(folder: &Path) -> Result<Vec<PathBuf>, Fault> {
    let mut frames = Vec::new();
    for entry in folder.read_dir()? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        if let Some((stem, ending)) = name.rsplit_once('.')
            && ENDINGS.contains(&ending)
            && !name.starts_with('.')
        {
            frames.push((stem.to_string(), entry.path()));
        }
    }

    if frames.is_empty() {
        return Err(NO_FRAMES.of_file());
    }
    // Names that tie by their numbers then have the same order on every system.
    frames.sort();
    let (stems, paths): (Vec<String>, Vec<PathBuf>) = frames.into_iter().unzip();
    Ok(natural_order(&stems)?
        .into_iter()
        .map(|place| paths[place].clone())
        .collect())
}

fn add_file(path: &Path, stack: &mut Stack) -> Result<(), Fault> {
    let mut head = Vec::new();
    File::open(path)?
        .take(PictureFormat::SIGNATURE_BYTES)
        .read_to_end(&mut head)?;

    let format = PictureFormat::of(&head).ok_or_else(|| Fault::damaged("PNG or TIFF", "it does not begin as one"))?;
    format.read(path, stack)
}
