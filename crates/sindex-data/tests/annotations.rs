//! Counts and groups, as they are read.

use sindex_data::{Annotation, DataError, Dataset, ReadOptions};
use sindex_model::Matrix;

fn read(text: &str, options: &ReadOptions) -> Result<Dataset, DataError> {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("table.csv");
    std::fs::write(&file, text).unwrap();
    Dataset::read_with(&file, None, None, options)
}

/// A table whose first column has this name and these cells.
fn beside(name: &str, cells: &str) -> String {
    let rows = cells.split(' ').enumerate();
    let rows = rows.map(|(row, cell)| format!("{cell},{row}.5,{}.25\n", row * row));
    format!("{name},a,y\n{}", rows.collect::<String>())
}

fn groups_from(column: &str) -> ReadOptions {
    ReadOptions::new().with_annotation(Annotation::Groups, column)
}

#[test]
fn groups_are_numbers_or_words() {
    for cells in [
        "oak ash oak elm ash",
        "7 2.5 7.0 -1 2.50",
        "A1 12 A1 B1 12",
        "9007199254740993 9007199254740992 9007199254740993 3 9007199254740992",
    ] {
        let data = read(&beside("plot", cells), &groups_from("PLOT")).unwrap();
        assert_eq!(
            data.annotations().groups.as_deref(),
            Some(&[0, 1, 0, 2, 1][..]),
            "{cells}"
        );
        assert_eq!(data.columns().unwrap(), ["a"]);
    }
}

#[test]
fn annotations_lose_the_rows_that_x_loses() {
    let text = "g,n,w,a,y\np,1,5,NA,1\nq,2,6,1.5,2\n,3,7,2.5,3\nr,NA,8,3.5,4\np,2.5,9,4.5,5\nq,6,10,5.5,7\n";
    let options = groups_from("g")
        .with_annotation(Annotation::Counts, "n")
        .with_annotation(Annotation::Weights, "w");

    let data = read(text, &options.with_drop_missing()).unwrap();
    assert_eq!(data.labels(), [2.0, 5.0, 7.0]);
    assert_eq!(data.annotations().counts.as_deref(), Some(&[2.0, 2.5, 6.0][..]));
    assert_eq!(data.annotations().weights.as_deref(), Some(&[6.0, 9.0, 10.0][..]));
    assert_eq!(data.annotations().groups.as_deref(), Some(&[0, 1, 0][..]));

    let message = read(text, &groups_from("g")).unwrap_err().to_string();
    assert!(message.contains("names no group in row 3"), "{message}");
}

#[test]
fn only_an_identifier_that_repeats_gives_groups() {
    let groups = |name, cells, options| {
        let data = read(&beside(name, cells), &options).unwrap();
        assert_eq!(data.columns().unwrap(), ["a"], "{name}");
        data.annotations().groups.as_deref().map(<[usize]>::to_vec)
    };

    for name in ["id", "Subject", "patient_id"] {
        assert_eq!(groups(name, "4 4 9 4 2", ReadOptions::new()), Some(vec![0, 0, 1, 0, 2]));
    }
    assert_eq!(
        groups("id", "p NA q p NA", ReadOptions::new()),
        Some(vec![0, 1, 2, 0, 3])
    );
    assert_eq!(groups("id", "4 4 9 4 2", groups_from("none")), None);
    assert_eq!(groups("id", "4 5 9 1 2", ReadOptions::new()), None);
    assert_eq!(groups("run_id", "4 4 4 4 4", ReadOptions::new()), None);
    assert_eq!(groups("", "0 1 2 0 1", ReadOptions::new()), None);
    assert_eq!(groups("notes", "ok ok dim ok dim", ReadOptions::new()), None);
}

#[test]
fn of_several_identifiers_the_coarsest_with_ample_groups_is_taken() {
    let rows = (0..48).map(|row| format!("{},{},{},{row}.5,1.5\n", row % 3, row / 2, row / 4));
    let text = format!("site_id,sample,subject,a,y\n{}", rows.collect::<String>());

    let subjects: Vec<usize> = (0..48).map(|row| row / 4).collect();
    assert_eq!(
        read(&text, &ReadOptions::new())
            .unwrap()
            .annotations()
            .groups
            .as_deref(),
        Some(&subjects[..])
    );
}

#[test]
fn a_column_that_could_be_data_is_kept_whatever_its_name() {
    for (name, cells) in [
        ("t", "0 1 2 3 4"),
        ("trial", "1 2 3 4 5"),
        ("X", "1 2 3 4 5"),
        ("NO", "31 12 57 40 8"),
        ("index", "3 5 5 2 4"),
        ("row", "1 1 2 2 3"),
        ("obs", "10 25 70 180 460"),
        ("patient", "0 1 1 0 1"),
    ] {
        let data = read(&beside(name, cells), &ReadOptions::new()).unwrap();
        assert_eq!(
            (data.columns().unwrap(), data.annotations().groups.as_deref()),
            (&[name.to_string(), "a".into()][..], None)
        );
    }
}

#[test]
fn groups_in_memory_are_numbered_and_checked() {
    let data = || Dataset::new(Matrix::from_f64(3, 1, vec![1.0, 2.0, 3.0]).unwrap(), vec![0.0; 3]).unwrap();

    assert_eq!(
        data()
            .with_annotation(Annotation::Groups, vec![7.0, 2.0, 7.0])
            .unwrap()
            .annotations()
            .groups
            .as_deref(),
        Some(&[0, 1, 0][..])
    );
    assert!(data().with_annotation(Annotation::Groups, vec![1.0, 2.0]).is_err());
    assert!(
        data()
            .with_annotation(Annotation::Counts, vec![1.0, f64::NAN, 2.0])
            .is_err()
    );
}
