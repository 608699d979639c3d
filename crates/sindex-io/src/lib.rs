//! Numeric arrays in and out of files: `.npy`, `.npz`, MAT 5 and 7, and delimited text.
//!
//! ```
//! use sindex_io::{Array, Contents, Reader, write_npz};
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("data.npz");
//! write_npz(&path, &[("y", &Array::new(vec![3], vec![1.0, 4.0, 9.0])?)])?;
//! let Contents::Archive(archive) = Reader::new().open(&path)? else { panic!("an .npz is an archive") };
//! let y = &archive.variables()[0];
//! assert_eq!((y.name(), y.shape()), ("y", &[3][..]));
//! assert_eq!(archive.load(y)?.into_values().into_f64(), [1.0, 4.0, 9.0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod archive;
mod array;
mod binary;
mod error;
mod kind;
mod mat;
mod npy;
mod npz;
mod reader;
mod table;
mod text;
mod write;

pub use archive::{Archive, Variable};
pub use array::{Array, Values};
pub use error::{Fault, IoError};
pub use reader::{Contents, Reader};
pub use table::Table;
pub use write::{write_atomically, write_csv, write_npy, write_npz};
