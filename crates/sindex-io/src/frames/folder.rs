//! A folder of frames, in the order that a person would number them.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::format::PictureFormat;
use super::stack::Stack;
use crate::error::{Fault, IoError};
use crate::memory::tensor::Tensor;
use crate::refusal::Refusal;

/// A file with one of these endings is a frame, so it is not passed over if it is damaged.
const ENDINGS: [&str; 3] = ["png", "tif", "tiff"];
/// No count of frames has more digits.
const MOST_DIGITS: usize = 20;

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
        let is_frame = name
            .rsplit_once('.')
            .is_some_and(|(_, ending)| ENDINGS.contains(&ending));
        if is_frame && !name.starts_with('.') {
            frames.push((with_padded_numbers(&name), entry.path()));
        }
    }

    if frames.is_empty() {
        return Err(NO_FRAMES.of_file());
    }
    frames.sort();
    Ok(frames.into_iter().map(|(_, path)| path).collect())
}

/// A key under which `frame2` comes before `frame10`.
fn with_padded_numbers(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    let runs = letters.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let padded = |run: &[char]| match String::from_iter(run) {
        number if run[0].is_ascii_digit() => format!("{number:0>MOST_DIGITS$}"),
        words => words,
    };
    runs.map(padded).collect()
}

fn add_file(path: &Path, stack: &mut Stack) -> Result<(), Fault> {
    let mut head = Vec::new();
    File::open(path)?
        .take(PictureFormat::SIGNATURE_BYTES)
        .read_to_end(&mut head)?;

    let format = PictureFormat::of(&head).ok_or_else(|| Fault::damaged("PNG or TIFF", "it does not begin as one"))?;
    format.read(path, stack)
}
