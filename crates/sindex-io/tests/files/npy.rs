//! `.npy` files.

use sindex_io::{Reader, Values};

use crate::common::*;

#[test]
fn a_matrix_from_numpy_is_read() {
    assert_eq!(open_array(NUMPY_MATRIX), fixture_x());
}

#[test]
fn every_dtype_is_read_in_both_byte_orders_and_the_narrowest_exact_precision() {
    let single = |value: f32| Values::F32(vec![value; 2]);
    let double = |value: f64| Values::F64(vec![value; 2]);
    // The bytes are big-endian. Each integer has its top bit set, which tells signed from unsigned.
    let cases: [(&str, &[u8], Values); 12] = [
        ("f8", &[0xc0, 0x04, 0, 0, 0, 0, 0, 0], double(-2.5)),
        ("f4", &[0xc0, 0x20, 0, 0], single(-2.5)),
        ("f2", &[0xc1, 0], single(-2.5)),
        ("i8", &[0xff, 0xff, 0xff, 0, 0, 0, 0, 1], double(1.0 - 2f64.powi(40))),
        ("i4", &[0x80, 0, 0, 1], double(-2_147_483_647.0)),
        ("i2", &[0x80, 1], single(-32_767.0)),
        ("i1", &[0x81], single(-127.0)),
        ("u8", &[0x80, 0, 0, 0, 0, 0, 0, 0], double(2f64.powi(63))),
        ("u4", &[0x80, 0, 0, 1], double(2_147_483_649.0)),
        ("u2", &[0x80, 1], single(32_769.0)),
        ("u1", &[0x81], single(129.0)),
        ("b1", &[1], single(1.0)),
    ];

    for (code, big, expected) in cases {
        let little: Vec<u8> = big.iter().rev().copied().collect();
        for (order, bytes) in [('>', big), ('<', &little), ('|', &little)] {
            let dtype = format!("{order}{code}");
            let read = open_array(npy(&dtype, "(2,)", &bytes.repeat(2)));
            assert_eq!(read.values(), &expected, "{dtype}");
        }
    }
}

#[test]
fn fortran_order_is_laid_down_in_rows() {
    // One block; several blocks and a narrower last one; columns that come in pieces; a row; a column.
    for (rows, columns) in [(3, 2), (700, 70), (9000, 50), (20_000, 3), (1, 5), (5, 1)] {
        let entry = |row: usize, column: usize| (row * columns + column) as f64;
        let by_columns: Vec<f64> = (0..columns)
            .flat_map(|column| (0..rows).map(move |row| entry(row, column)))
            .collect();
        let header = format!("{{'descr': '<f8', 'fortran_order': True, 'shape': ({rows}, {columns}), }}");

        let read = open_array(npy_with_header(&header, &little_endian(&by_columns)));

        let counting: Vec<f64> = (0..rows * columns).map(|index| index as f64).collect();
        assert!(read == array(&[rows, columns], counting), "{rows} × {columns}");
    }
}

#[test]
fn scalars_and_empty_arrays_keep_their_shape() {
    assert_eq!(open_array(npy("|u1", "()", &[7])), array(&[], vec![7f32]));
    assert_eq!(open_array(npy("<f8", "(0, 3)", &[])), array(&[0, 3], Vec::<f64>::new()));
}

#[test]
fn headers_of_every_version_and_writer_are_understood() {
    let expected = array(&[1, 2], vec![3f32, 4.0]);
    let header = r#"{"shape" : (1L,2L), "fortran_order":False, "descr":"|u1"}"#;
    assert_eq!(open_array(npy_with_header(header, &[3, 4])), expected);

    for version in [2, 3] {
        let length = (header.len() as u32).to_le_bytes();
        let file = [&b"\x93NUMPY"[..], &[version, 0], &length, header.as_bytes(), &[3, 4]].concat();
        assert_eq!(open_array(file), expected);
    }
}

#[test]
fn refusals_name_their_cause() {
    let structured = "{'descr': [('shape', '<f8')], 'fortran_order': False, 'shape': (1,), }";
    let largest = format!("({0}, {0})", u64::MAX);

    for (file, cause) in [
        (npy("<c16", "(1,)", &[0; 16]), "`data` is complex"),
        (npy("|O", "(1,)", &[]), "an object array"),
        (npy("<U3", "(1,)", &[0; 12]), "not an array of ordinary numbers"),
        (npy_with_header(structured, &[0; 8]), "a structured array"),
        (npy("|u1", "(1, 1, 1)", &[0]), "more than two dimensions"),
        (
            npy("<f8", "(2, 3)", &[0; 47]),
            "promises 48 bytes, but the file holds 47",
        ),
        (npy("<f8", &largest, &[]), "it was cut short"),
        (npy("|u1", "(1,)", &[0; 2]), "followed by more data"),
        (npy("|u1", "(-1,)", &[]), "does not give a type, an order and a shape"),
        (npy_with_header("{}", &[]), "does not give a type, an order and a shape"),
        (b"\x93NUMPY\x04\0\0\0".to_vec(), "version is unknown"),
        (b"\x93NUMPY\x02\0\xff\xff\xff\xff".to_vec(), "longer than 1 MB"),
        (NUMPY_MATRIX[..40].to_vec(), "not a readable NumPy file"),
    ] {
        assert_refused(open(file), cause);
    }
}

#[test]
fn the_memory_limit_counts_the_loaded_numbers() {
    // Ten bytes in the file are ten numbers of four bytes in memory.
    let file = npy("|u1", "(10,)", &[0; 10]);

    assert!(open_with(&Reader::new().with_memory(40), &file).is_ok());
    assert_refused(open_with(&Reader::new().with_memory(39), &file), "GB of memory");
}
