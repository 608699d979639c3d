//! MAT files. Those built here follow MathWorks' “MAT-File Format”, whose names the constants keep.

use sindex_io::Values;

use crate::common::*;

const MI_INT8: u32 = 1;
const MI_UINT8: u32 = 2;
const MI_INT32: u32 = 5;
const MI_UINT32: u32 = 6;
const MI_MATRIX: u32 = 14;
const MX_DOUBLE_CLASS: u32 = 6;
const MX_OPAQUE_CLASS: u32 = 17;

#[derive(Debug, Clone, Copy)]
enum Endian {
    Little,
    Big,
}

impl Endian {
    /// One number's bytes, given big-endian, in this order.
    fn arrange(self, big: &[u8]) -> Vec<u8> {
        match self {
            Self::Little => big.iter().rev().copied().collect(),
            Self::Big => big.to_vec(),
        }
    }

    fn words(self, words: &[u32]) -> Vec<u8> {
        words
            .iter()
            .flat_map(|word| self.arrange(&word.to_be_bytes()))
            .collect()
    }

    /// A tag and its data, padded to eight bytes. Up to four bytes of data share the tag's eight.
    fn element(self, data_type: u32, data: &[u8]) -> Vec<u8> {
        let length = data.len() as u32;
        let mut bytes = match length {
            1..=4 => self.words(&[(length << 16) | data_type]),
            _ => self.words(&[data_type, length]),
        };
        bytes.extend(data);
        bytes.resize(bytes.len().next_multiple_of(8), 0);
        bytes
    }

    fn variable(self, name: &str, class: u32, shape: [u32; 2], numbers: Vec<u8>) -> Vec<u8> {
        let flags = self.element(MI_UINT32, &self.words(&[class, 0]));
        let shape = self.element(MI_INT32, &self.words(&shape));
        let name = self.element(MI_INT8, name.as_bytes());
        self.element(MI_MATRIX, &[flags, shape, name, numbers].concat())
    }

    /// A double matrix stored as bytes, as MATLAB saves small whole numbers.
    fn narrowed(self, name: &str, shape: [u32; 2], bytes: &[u8]) -> Vec<u8> {
        self.variable(name, MX_DOUBLE_CLASS, shape, self.element(MI_UINT8, bytes))
    }

    fn file(self, variables: &[Vec<u8>]) -> Vec<u8> {
        let banner = format!("{:124}", "MATLAB 5.0 MAT-file").into_bytes();
        [banner, self.arrange(&[1, 0]), self.arrange(b"MI"), variables.concat()].concat()
    }
}

#[test]
fn an_appended_variable_replaces_its_namesake_with_or_without_a_second_header() {
    let endian = Endian::Little;
    let first = endian.file(&[endian.narrowed("y", [1, 2], &[1, 2])]);
    let later = [
        endian.narrowed("X", [1, 1], &[5]),
        endian.narrowed("y", [1, 2], &[3, 4]),
    ];

    for appended in [later.concat(), endian.file(&later)] {
        let archive = open_archive([first.clone(), appended].concat());

        assert_eq!(real_names(&archive), ["X", "y"]);
        assert_eq!(load(&archive, "y").unwrap().into_values().into_f64(), [3.0, 4.0]);
    }
}

#[test]
fn files_from_scipy_are_listed_and_loaded() {
    for file in SCIPY_ARCHIVES {
        let archive = open_archive(file);

        assert_eq!(
            listing(&archive),
            "`X` (2 × 3), `y` (1 × 2), `mask` (2 × 3), `z` (2 × 3), `cube` (2 × 2 × 2), `note`, \
             `sparse` (2 × 2), `info`, `cells`"
        );
        assert_eq!(real_names(&archive), ["X", "y", "mask"]);

        let mask = array(&[2, 3], vec![1f32, 0.0, 1.0, 1.0, 1.0, 0.0]);
        assert_eq!(load(&archive, "mask").unwrap(), mask);
        assert_eq!(load(&archive, "X").unwrap(), fixture_x());
        assert_eq!(load(&archive, "y").unwrap(), array(&[1, 2], vec![7f32, -8.0]));

        for (name, cause) in [
            ("z", "`z` is complex"),
            ("cube", "more than two dimensions"),
            ("note", "`note` is text"),
            ("sparse", "save full() of it"),
            ("info", "`info` is a struct"),
            ("cells", "`cells` is a cell array"),
        ] {
            assert_refused(load(&archive, name), cause);
        }
    }
}

#[test]
fn every_class_is_read_in_both_byte_orders() {
    let single = |value: f32| Values::F32(vec![value]);
    let double = |value: f64| Values::F64(vec![value]);
    // The class, the type of its element, and one number's big-endian bytes.
    let cases: [(u32, u32, &[u8], Values); 10] = [
        (6, 9, &[0xc0, 0x04, 0, 0, 0, 0, 0, 0], double(-2.5)),
        (7, 7, &[0xc0, 0x20, 0, 0], single(-2.5)),
        (8, 1, &[0x81], single(-127.0)),
        (9, 2, &[0x81], single(129.0)),
        (10, 3, &[0x80, 1], single(-32_767.0)),
        (11, 4, &[0x80, 1], single(32_769.0)),
        (12, 5, &[0x80, 0, 0, 1], double(-2_147_483_647.0)),
        (13, 6, &[0x80, 0, 0, 1], double(2_147_483_649.0)),
        (14, 12, &[0x80, 0, 0, 0, 0, 0, 0, 0], double(-(2f64.powi(63)))),
        (15, 13, &[0x80, 0, 0, 0, 0, 0, 0, 0], double(2f64.powi(63))),
    ];

    for (class, data_type, bytes, expected) in cases {
        for endian in [Endian::Little, Endian::Big] {
            let number = endian.element(data_type, &endian.arrange(bytes));
            let file = endian.file(&[endian.variable("a_long_name", class, [1, 1], number)]);

            let read = load(&open_archive(file), "a_long_name").unwrap();
            assert_eq!(read.values(), &expected, "class {class}, {endian:?}");
        }
    }
}

#[test]
fn narrowed_doubles_are_doubles_and_columns_become_rows() {
    for endian in [Endian::Little, Endian::Big] {
        let archive = open_archive(endian.file(&[endian.narrowed("X", [2, 3], &[1, 4, 2, 5, 3, 200])]));

        let expected = array(&[2, 3], vec![1.0, 2.0, 3.0, 4.0, 5.0, 200.0]);
        assert_eq!(load(&archive, "X").unwrap(), expected);
    }
}

#[test]
fn objects_and_their_nameless_insides_are_stepped_over() {
    let endian = Endian::Little;
    let flags = endian.element(MI_UINT32, &endian.words(&[MX_OPAQUE_CLASS, 0]));
    let table = endian.element(MI_MATRIX, &[flags, endian.element(MI_INT8, b"T")].concat());
    let insides = endian.narrowed("", [1, 1], &[0]);

    let archive = open_archive(endian.file(&[table, insides, endian.narrowed("y", [1, 1], &[3])]));

    assert_eq!(listing(&archive), "`T`, `y` (1 × 1)");
    assert_refused(load(&archive, "T"), "table2array");
}

#[test]
fn numbers_that_do_not_fit_their_header_are_refused() {
    let endian = Endian::Little;
    let of_unknown_type = endian.variable("X", MX_DOUBLE_CLASS, [1, 1], endian.element(8, &[0]));

    for (variable, cause) in [
        (endian.narrowed("X", [1, 2], &[0; 3]), "more numbers than its shape"),
        (
            endian.narrowed("X", [2, 2], &[0; 3]),
            "promises 4 bytes, but the file holds 3",
        ),
        (endian.narrowed("X", [u32::MAX; 2], &[0]), "it was cut short"),
        (of_unknown_type, "8 is not a type of number"),
    ] {
        assert_refused(load(&open_archive(endian.file(&[variable])), "X"), cause);
    }
}

#[test]
fn a_changed_checksum_is_noticed() {
    // The first variable's tag follows the header. Its second word is the length, and zlib's checksum comes last.
    let mut file = SCIPY_ARCHIVES[1].to_vec();
    let length = u32::from_le_bytes(file[132..136].try_into().unwrap()) as usize;
    file[136 + length - 1] ^= 1;

    let loaded = open(file).and_then(|contents| match contents {
        sindex_io::Contents::Archive(archive) => load(&archive, "X"),
        other => panic!("not an archive: {other:?}"),
    });
    assert_refused(loaded, "not a readable MAT file");
}

#[test]
fn files_that_cannot_be_listed_are_refused() {
    let endian = Endian::Little;
    let variable = endian.narrowed("X", [1, 8], &[0; 8]);
    let whole = endian.file(std::slice::from_ref(&variable));
    let long_name = endian.narrowed(&"X".repeat(5000), [1, 1], &[0]);

    for (file, cause) in [
        (whole[..100].to_vec(), "its header is incomplete"),
        (whole[..whole.len() - 1].to_vec(), "the header of `X` promises"),
        (
            endian.file(&[endian.element(MI_INT8, &[0; 8])]),
            "no variable at byte 128",
        ),
        (endian.file(&[long_name]), "longer than 4096 bytes"),
        (endian.file(&vec![variable; 10_001]), "more than 10,000 variables"),
    ] {
        assert_refused(open(file), cause);
    }
}
