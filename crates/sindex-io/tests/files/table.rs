//! Choosing and checking the columns of a table, and the entries of an array.

use sindex_io::{Array, Table};

use crate::common::*;

#[test]
fn columns_are_taken_in_any_order_and_only_those_are_checked() {
    let table = open_table("a,name,b,y\n1.5,p,2,NA\n3,q,4,5");

    let taken = table.clone().into_array(&[2, 0]).unwrap();
    assert_eq!(taken, array(&[2, 2], vec![2.0, 1.5, 4.0, 3.0]));

    assert_refused(table.check(&[3, 1]), "line 2, column 2 (`name`)");
    assert_refused(table.into_array(&[4]), "cannot hold");
}

#[test]
fn columns_keep_the_numbers_that_they_have_in_the_file() {
    let table = open_table(",a,,y\n,1.5,,2\n,3,,4");

    assert_eq!(table.width(), 2);
    assert_eq!(table.describe(1), "column 4 (`y`)");
    assert_eq!(
        [1, 2, 3, 4].map(|number| table.numbered(number)),
        [None, Some(0), None, Some(1)]
    );
    assert_eq!(table.column(2).count(), 0);
}

#[test]
fn a_value_that_is_not_finite_is_refused_with_its_place() {
    let matrix = array(&[2, 3], vec![1.0, 2.0, 3.0, 4.0, f64::NAN, f64::INFINITY]);
    assert_refused(matrix.check_finite("X"), "`X` holds NaN at row 2, column 2");

    let table = Table::from(matrix);
    assert!(table.check(&[0]).is_ok());
    assert_refused(table.check(&[0, 2]), "holds inf at row 2, column 3");

    let vector = Array::vector(vec![1.0, f64::NAN]);
    assert_refused(vector.check_finite("y"), "`y` holds NaN at row 2 (counting from 1)");
}

#[test]
fn a_shape_must_fit_its_values() {
    assert_refused(Array::new(vec![2, 2], vec![0.0; 3]), "[2, 2] cannot hold 3 values");
    assert_refused(Array::new(vec![usize::MAX, 2], vec![0.0; 2]), "cannot hold");
}
