//! Numeric arrays in and out of files.
//!
//! ```
//! use sindex_io::{Array, Reader, write_npz};
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("data.npz");
//! write_npz(&path, &[("y", &Array::new(vec![3], vec![1.0, 4.0, 9.0])?)])?;
//! let arrays = Reader::new().read(&path)?;
//! assert_eq!((arrays[0].0.as_str(), arrays[0].1.shape()), ("y", &[3][..]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod array;
mod error;
mod npy;
mod reader;
mod write;

pub use array::{Array, Values};
pub use error::{Fault, IoError};
pub use reader::Reader;
pub use write::{write_atomically, write_csv, write_npy, write_npz};
