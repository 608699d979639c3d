//! Telling a file's kind from its first bytes.

use std::ops::{Range, RangeInclusive};

use crate::binary::archive::Format;
use crate::binary::npy;
use crate::binary::scalar::ByteOrder;
use crate::error::Fault;
use crate::frames::PictureFormat;
use crate::refusal::{EXPORT, Refusal, UNPACK};

/// The bytes that are looked at. They reach past the HDF5 signature of a MAT 7.3 file.
pub(super) const HEAD_BYTES: u64 = 520;

/// A ZIP archive opens with its first member, or if it is empty with the end of its directory.
const ZIP_SIGNATURES: [&[u8]; 2] = [b"PK\x03\x04", b"PK\x05\x06"];
const GZIP_SIGNATURE: &[u8] = b"\x1f\x8b";
/// A MAT file's banner is free text. These bytes follow it: the version, then `MI` as a number of 16 bits.
const MAT_VERSION_AND_ORDER: Range<usize> = 124..128;
/// A pickle opens with this opcode, and then the number of its protocol.
const PICKLE_OPCODE: u8 = 0x80;
const PICKLE_PROTOCOLS: RangeInclusive<u8> = 2..=5;

const SAVE_AS_V7: &str = "load it in MATLAB or Octave and save it again with save('data.mat', 'X', 'y', '-v7')";

const EMPTY: Refusal = Refusal::new("an empty file", "save the data again");
const MAT_4: Refusal = Refusal::new("a MAT 4 file", SAVE_AS_V7);
const PICKLE: Refusal = Refusal::new(
    "a Python pickle",
    "load it in Python and use numpy.savez(file, X=X, y=y)",
);

/// A format that is known by how it opens, and is not read.
struct Foreign {
    signature: &'static [u8],
    kind: &'static str,
    remedy: &'static str,
}

const FOREIGN: &[Foreign] = &[
    Foreign {
        signature: b"\x89HDF\r\n\x1a\n",
        kind: "an HDF5 file",
        remedy: "read it with h5py and write it with numpy.savez(file, X=X, y=y)",
    },
    Foreign {
        signature: b"\xd0\xcf\x11\xe0",
        kind: "an Excel .xls workbook",
        remedy: "save the sheet as .xlsx or CSV",
    },
    Foreign {
        signature: b"BZh91AY",
        kind: "a bzip2 file",
        remedy: UNPACK,
    },
    Foreign {
        signature: b"\xfd7zXZ",
        kind: "an xz file",
        remedy: UNPACK,
    },
    Foreign {
        signature: b"\x28\xb5\x2f\xfd",
        kind: "a Zstandard file",
        remedy: UNPACK,
    },
    Foreign {
        signature: b"PAR1\x15",
        kind: "a Parquet file",
        remedy: "convert it with pandas.read_parquet(file).to_csv('data.csv')",
    },
    Foreign {
        signature: b"ARROW1",
        kind: "a Feather file",
        remedy: "convert it with pandas.read_feather(file).to_csv('data.csv')",
    },
    Foreign {
        signature: b"# Created by Octave",
        kind: "a file in Octave's own text format",
        remedy: SAVE_AS_V7,
    },
    Foreign {
        signature: b"Octave-1-",
        kind: "a file in Octave's own binary format",
        remedy: SAVE_AS_V7,
    },
    Foreign {
        signature: b"%%MatrixMarket",
        kind: "a Matrix Market file",
        remedy: "read it with scipy.io.mmread, and if sparse save its .toarray()",
    },
    Foreign {
        signature: b"\xff\xd8\xff",
        kind: "a JPEG picture, whose compression has changed the counts",
        remedy: "save the frames as PNG or TIFF",
    },
    Foreign {
        signature: b"%PDF",
        kind: "a PDF document",
        remedy: EXPORT,
    },
];

/// The kinds of file that are read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Npy,
    Zip,
    Mat(ByteOrder),
    MatHdf5,
    Picture(PictureFormat),
    Text,
    /// Only text is read through it.
    Gzip,
}

impl Kind {
    /// Whatever has no known signature is taken for text.
    pub(super) fn of(head: &[u8]) -> Result<Self, Fault> {
        if let Some(refusal) = foreign_format(head) {
            return Err(refusal.of_file());
        }
        if head.starts_with(npy::SIGNATURE) {
            return Ok(Self::Npy);
        }
        if head.starts_with(GZIP_SIGNATURE) {
            return Ok(Self::Gzip);
        }
        if ZIP_SIGNATURES.iter().any(|signature| head.starts_with(signature)) {
            return Ok(Self::Zip);
        }
        if let Some(format) = PictureFormat::of(head) {
            return Ok(Self::Picture(format));
        }
        Ok(mat_version(head)?.unwrap_or(Self::Text))
    }

    pub(super) fn archive_format(self) -> Option<Format> {
        match self {
            Self::Zip => Some(Format::Npz),
            Self::Mat(order) => Some(Format::Mat(order)),
            Self::MatHdf5 => Some(Format::MatHdf5),
            Self::Npy | Self::Picture(_) | Self::Text | Self::Gzip => None,
        }
    }
}

fn foreign_format(head: &[u8]) -> Option<Refusal> {
    match head {
        [] => Some(EMPTY),
        [PICKLE_OPCODE, protocol, ..] if PICKLE_PROTOCOLS.contains(protocol) => Some(PICKLE),
        _ => {
            let foreign = FOREIGN.iter().find(|foreign| head.starts_with(foreign.signature))?;
            Some(Refusal::new(foreign.kind, foreign.remedy))
        }
    }
}

/// The kind of a MAT 5, 7 or 7.3 file, a fault for any other MAT file, and otherwise `None`.
fn mat_version(head: &[u8]) -> Result<Option<Kind>, Fault> {
    match head.get(MAT_VERSION_AND_ORDER) {
        Some(b"\0\x01IM") => Ok(Some(Kind::Mat(ByteOrder::Little))),
        Some(b"\x01\0MI") => Ok(Some(Kind::Mat(ByteOrder::Big))),
        Some(b"\0\x02IM" | b"\x02\0MI") => Ok(Some(Kind::MatHdf5)),
        _ if head.starts_with(b"MATLAB 5.0 MAT-file") => Err(Fault::damaged("MAT", "its header is incomplete")),
        _ if is_mat_4(head, ByteOrder::Little) || is_mat_4(head, ByteOrder::Big) => Err(MAT_4.of_file()),
        _ => Ok(None),
    }
}

/// MAT 4 has no signature, so this asks whether the first five words make sense as a variable's header.
fn is_mat_4(head: &[u8], order: ByteOrder) -> bool {
    let [type_code, _rows, _columns, is_complex, name_bytes, ..] = order.words(head)[..] else {
        return false;
    };

    // In decimal: the byte order (0 or 1), a zero, the precision (0 to 5), and full, text or sparse (0 to 2).
    let is_type_code = matches!(type_code, 0..=52 | 1000..=1052);
    // MATLAB's names have 1 to 63 characters, and are stored with a zero at the end.
    let is_name_length = matches!(name_bytes, 2..=64);
    is_type_code && is_complex <= 1 && is_name_length
}
