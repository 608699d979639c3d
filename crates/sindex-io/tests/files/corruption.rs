//! No file makes a reader panic, however it was cut short or damaged.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use sindex_io::{Array, Contents, Reader, Table};

use crate::common::*;

/// Bytes for one array, so that a damaged size cannot take the machine's memory.
const MEMORY: u64 = 1 << 20;

const TEXTS: [&str; 3] = [
    "Title;;\r\nµ;\"b\n\"\"c\"\"\";y\r\n1.234,5;−2;TRUE\r\n;;\r\n4,25;NA;1e3\r\nSource: the lab\r\n",
    "# a b y\n 1.5 2 3\n#N/A 5 6\n1 1 1\n2 2 2\n4.5 10 12\n",
    "sep=,\n,0,1,2\n0,1.5,2,3,\n1,4,5,6,\n",
];

/// Pieces that mean something to the reader of text.
const TOKENS: &[&str] = &[
    "0", "1", "2", "3", "1.5", "1,234", "e", "-", "−", "y", "é", "NA", "total", "#", "\"", "\"\"", ",", ",", ";", "\t",
    "|", " ", "\u{a0}", "\n", "\n", "\n", "\r", "sep=", "%", "#N/D", "####", "#AB", "[V]", "400",
];

fn binary_files() -> Vec<&'static [u8]> {
    [&[NUMPY_MATRIX][..], &NUMPY_ARCHIVES, &SCIPY_ARCHIVES].concat()
}

fn all_files() -> Vec<&'static [u8]> {
    binary_files().into_iter().chain(TEXTS.map(str::as_bytes)).collect()
}

/// Does all that a caller could do with a file, and returns the arrays that loaded.
fn read_everything(bytes: &[u8]) -> Vec<Array> {
    read_everything_with(Reader::new(), bytes)
}

fn read_everything_with(reader: Reader, bytes: &[u8]) -> Vec<Array> {
    match open_with(&reader.with_memory(MEMORY), bytes) {
        Ok(Contents::Array(array)) => vec![array],
        Ok(Contents::Archive(archive)) => {
            let variables = archive.variables().iter();
            variables.filter_map(|variable| archive.load(variable).ok()).collect()
        }
        Ok(Contents::Table(table)) => {
            check_consistent(table);
            Vec::new()
        }
        _ => Vec::new(),
    }
}

/// A table has the size that it states, and passes its check exactly if every cell is finite.
fn check_consistent(table: Table) {
    let all: Vec<usize> = (0..table.width()).collect();
    if let Some(names) = table.names() {
        assert_eq!(names.len(), table.width());
    }

    let cells: Vec<f64> = all.iter().flat_map(|&column| table.column(column)).collect();
    assert_eq!(cells.len(), table.rows() * table.width());
    assert_eq!(
        table.into_array(&all).is_ok(),
        cells.iter().all(|cell| cell.is_finite())
    );
}

#[test]
fn a_file_cut_short_anywhere_gives_whole_arrays_or_none() {
    for file in all_files() {
        let whole = read_everything(file);
        for length in 0..file.len() {
            for array in read_everything(&file[..length]) {
                assert!(whole.contains(&array), "cut at {length}: {array:?}");
            }
        }
    }
}

#[derive(Debug, Clone, Copy)]
enum Edit {
    Overwrite(u8),
    Insert(u8),
    Delete,
    /// Makes a length or a size as large as it can be.
    Saturate,
}

impl Edit {
    fn any() -> impl Strategy<Value = Self> {
        // Most edits keep the length, since after any other a binary file is refused at once.
        prop_oneof![
            4 => any::<u8>().prop_map(Self::Overwrite),
            4 => select(&b"\0\x01\x02\x07\x0e\x0f\x119,\"\n"[..]).prop_map(Self::Overwrite),
            2 => Just(Self::Saturate),
            1 => any::<u8>().prop_map(Self::Insert),
            1 => Just(Self::Delete),
        ]
    }

    fn apply(self, file: &mut Vec<u8>, place: usize) {
        match self {
            Self::Overwrite(byte) => file[place] = byte,
            Self::Insert(byte) => file.insert(place, byte),
            Self::Delete => drop(file.remove(place)),
            Self::Saturate => file[place..].iter_mut().take(4).for_each(|byte| *byte = u8::MAX),
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 4000,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_file_never_panics(
        file in select(all_files()),
        edits in prop::collection::vec((Edit::any(), any::<Index>()), 1..6),
    ) {
        let mut file = file.to_vec();
        for (edit, place) in edits {
            let place = place.index(file.len());
            edit.apply(&mut file, place);
        }
        read_everything(&file);
    }

    #[test]
    fn any_text_gives_a_consistent_table_or_a_refusal(
        tokens in prop::collection::vec(select(TOKENS), 0..40),
        skip in 0..3usize,
        header in any::<Option<bool>>(),
    ) {
        let text = tokens.concat();
        read_everything(text.as_bytes());

        let reader = Reader::new().with_skip(skip).with_empty_rows();
        let reader = header.into_iter().fold(reader, Reader::with_header);
        read_everything_with(reader, text.as_bytes());
    }
}
