//! Telling a file's kind from its first bytes.

use crate::Fault;
use crate::binary::ByteOrder;

/// Reaches past the HDF5 signature of a MAT 7.3 file.
pub(crate) const HEAD_BYTES: u64 = 520;

pub(crate) enum Kind {
    Npy,
    Zip,
    Mat(ByteOrder),
    Text,
}

pub(crate) const EXPORT: &str = "save the numbers as CSV, .npy, .npz or MAT 7";
pub(crate) const SAVE_AS_CSV: &str = "save the sheet as CSV";
pub(crate) const UNPACK: &str = "unpack it first";
const SAVE_AS_V7: &str = "load it in MATLAB or Octave and save it again with save('data.mat', 'X', 'y', '-v7')";
const HDF5: &[u8] = b"\x89HDF\r\n\x1a\n";

/// Signature, kind and remedy.
const UNREADABLE: &[(&[u8], &str, &str)] = &[
    (
        HDF5,
        "an HDF5 file",
        "read it with h5py and write it with numpy.savez(file, X=X, y=y)",
    ),
    (b"\xd0\xcf\x11\xe0", "an Excel .xls workbook", SAVE_AS_CSV),
    (
        b"\x1f\x8b",
        "a gzip file",
        "unpack it with gunzip; if it is R's .rds or .RData, use write.csv",
    ),
    (b"BZh91AY", "a bzip2 file", UNPACK),
    (b"\xfd7zXZ", "an xz file", UNPACK),
    (b"\x28\xb5\x2f\xfd", "a Zstandard file", UNPACK),
    (
        b"PAR1\x15",
        "a Parquet file",
        "convert it with pandas.read_parquet(file).to_csv('data.csv')",
    ),
    (
        b"ARROW1",
        "a Feather file",
        "convert it with pandas.read_feather(file).to_csv('data.csv')",
    ),
    (b"# Created by Octave", "a file in Octave's own text format", SAVE_AS_V7),
    (b"Octave-1-", "a file in Octave's own binary format", SAVE_AS_V7),
    (
        b"%%MatrixMarket",
        "a Matrix Market file",
        "read it with scipy.io.mmread, and if sparse save its .toarray()",
    ),
    (b"%PDF", "a PDF document", EXPORT),
];

pub(crate) fn of(head: &[u8]) -> Result<Kind, Fault> {
    let refuse = |kind, remedy| Err(Fault::Format { kind, remedy });
    if let Some(&(_, kind, remedy)) = UNREADABLE.iter().find(|(signature, ..)| head.starts_with(signature)) {
        return refuse(kind, remedy);
    }
    // A MAT file's banner is free text; the version and the byte order follow it.
    match (head, head.get(124..128)) {
        ([], _) => refuse("an empty file", "save the data again"),
        ([0x93, b'N', b'U', b'M', b'P', b'Y', ..], _) => Ok(Kind::Npy),
        ([b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..], _) => Ok(Kind::Zip),
        ([0x80, 2..=5, ..], _) => refuse(
            "a Python pickle",
            "load it in Python and use numpy.savez(file, X=X, y=y)",
        ),
        (_, Some(b"\0\x02IM" | b"\x02\0MI")) => refuse("a MAT 7.3 file, which is HDF5", SAVE_AS_V7),
        (_, Some(b"\0\x01IM")) => Ok(Kind::Mat(ByteOrder::Little)),
        (_, Some(b"\x01\0MI")) => Ok(Kind::Mat(ByteOrder::Big)),
        _ if head.starts_with(b"MATLAB 5.0 MAT-file") => Err(Fault::damaged("MAT", "its header is incomplete")),
        _ if is_mat4(head) => refuse("a MAT 4 file", SAVE_AS_V7),
        _ => Ok(Kind::Text),
    }
}

/// MAT 4 has no signature. It opens with a type code, rows, columns, a complex flag and the length of a name.
fn is_mat4(head: &[u8]) -> bool {
    [ByteOrder::Little, ByteOrder::Big].into_iter().any(|order| {
        let words: Vec<u32> = head
            .as_chunks()
            .0
            .iter()
            .take(5)
            .map(|&word| order.word(word))
            .collect();
        matches!(words[..], [0..=52 | 1000..=1052, _, _, 0 | 1, 2..=64])
    })
}
