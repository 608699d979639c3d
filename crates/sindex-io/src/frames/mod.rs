//! Stacks of PNG and TIFF frames, read as the counts that they store: nothing is scaled, and no gamma is applied.

mod folder;
mod format;
mod imagej;
mod order;
mod palette;
mod png;
mod stack;
mod tiff;
mod view;

pub(crate) use folder::read_folder;
pub(crate) use format::{PictureFormat, read_file};
