//! Numeric arrays in and out of files: `.npy`, `.npz`, MAT 5 to 7.3, delimited text, spreadsheets, and PNG and TIFF frames.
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
//!
//! This crate knows formats, and not what the numbers mean. No file makes it panic, a [`Reader`] bounds the memory
//! of each array, and a refusal names its cause and a remedy. An option that would mend it stands in the message as `⟦key⟧` or `⟦key=value⟧`, which the
//! caller spells as its own users give it.
//!
//! # The source
//!
//! | Part | Its job |
//! |---|---|
//! | `memory/` | arrays and tables |
//! | `binary/`, `frames/` | the formats of arrays and of pictures |
//! | `text/` | the delimiter, the decimal mark and the header of a table; `csv` splits its rows |
//! | `open/` | which format a file has, and a sheet as text |
//! | `write/` | whole files, and the receipts and seals that show which are sindex's |

mod binary;
mod error;
mod frames;
mod memory;
mod open;
mod refusal;
mod text;
mod write;

pub use binary::archive::Archive;
pub use binary::variable::Variable;
pub use error::{Fault, IoError, Obstacle};
pub use memory::array::{Array, Values};
pub use memory::cell::{Cell, Column};
pub use memory::facts::{EmptyRows, TextFacts};
pub use memory::key::Key;
pub use memory::table::Table;
pub use memory::tensor::{Entries, Tensor};
pub use open::reader::{Contents, Reader};
pub use text::{Encoding, is_caption};
pub use write::atomic::write_atomically;
pub use write::csv::write_csv;
pub use write::ledger::{RECORDS, checksum, is_recorded};
pub use write::named::NamedFile;
pub use write::numpy::{write_npy, write_npy_tensor, write_npz, write_npz_with_texts};
pub use write::outputs::Outputs;
pub use write::seal::sealed_svg;
pub use write::standing::Replace;
