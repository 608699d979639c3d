//! The formats of frames.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use super::stack::Stack;
use super::{png, tiff};
use crate::error::Fault;
use crate::memory::tensor::Tensor;

const PNG_SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
/// Either byte order, and then 42 for TIFF or 43 for BigTIFF.
const TIFF_SIGNATURES: [&[u8]; 4] = [b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"];

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum PictureFormat {
    Png,
    Tiff,
}

impl PictureFormat {
    pub(super) const SIGNATURE_BYTES: u64 = PNG_SIGNATURE.len() as u64;

    pub(crate) fn of(head: &[u8]) -> Option<Self> {
        if head.starts_with(PNG_SIGNATURE) {
            return Some(Self::Png);
        }
        TIFF_SIGNATURES
            .iter()
            .any(|signature| head.starts_with(signature))
            .then_some(Self::Tiff)
    }

    /// Adds the frames of a file to `stack`.
    pub(super) fn read(self, path: &Path, stack: &mut Stack) -> Result<(), Fault> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let stream = BufReader::new(File::open(path)?);
        match self {
            Self::Png => png::read(&name, stream, stack),
            Self::Tiff => tiff::read(&name, stream, stack),
        }
    }
}

pub(crate) fn read_file(path: &Path, format: PictureFormat, memory: u64) -> Result<Tensor, Fault> {
    let mut stack = Stack::new(memory);
    format.read(path, &mut stack)?;
    stack.into_tensor()
}
