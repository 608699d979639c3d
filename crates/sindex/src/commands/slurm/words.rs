//! Paths, options and commands as the words of a script.

use std::path::Path;

use sindex_lab::Scale;

use crate::commands::error::SlurmError;

/// A path that means the same in the job's working directory. The empty path is the current directory.
pub(crate) fn absolute(path: &Path) -> Result<String, SlurmError> {
    let path = std::path::absolute(Path::new(".").join(path))?;
    match path.to_str() {
        Some(text) => Ok(text.into()),
        None => Err(SlurmError::NotUnicode { path }),
    }
}

/// The flag that asks for `scale`, if it needs one.
pub(crate) fn scale_flag(scale: Scale) -> Option<String> {
    (scale != Scale::Standard).then(|| format!("--{scale}"))
}

/// One line that a shell splits into exactly these words.
pub(super) fn quoted(words: &[String]) -> Result<String, SlurmError> {
    shlex::try_join(words.iter().map(String::as_str)).map_err(|_| SlurmError::NulCharacter)
}

/// Increasing indices as Slurm's ranges, such as `0-3,7`.
pub(super) fn ranges(indices: &[usize]) -> String {
    let range = |consecutive: &[usize]| match consecutive {
        [first, .., last] => format!("{first}-{last}"),
        single => single[0].to_string(),
    };
    let ranges: Vec<String> = indices.chunk_by(|index, next| index + 1 == *next).map(range).collect();
    ranges.join(",")
}
